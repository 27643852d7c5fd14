// The entry point, the call of the host, `setjmp` and `longjmp`.

#define FUNCTION(name, code) \
  ".section .text." name ",\"ax\",%progbits\n.p2align 2\n" \
  ".weak " name "\n.type " name ",%function\n" name ":\n" code "\n"
#define FOR(numbers, line) "\n.irp n," numbers "\n" line "\n.endr\n"

#if defined __or1k__
#define SAVED "1,2,9,14,16,18,20,22,24,26,28,30"
__asm__(FUNCTION("_start", "l.movhi r0, 0\n l.jal __start\n l.ori r3, r1, 0")
        FUNCTION("__host", "l.ori r11, r6, 0\n l.ori r6, r0, 8\n l.sys 1\n l.jr r9\n l.nop")
        FUNCTION("setjmp", FOR(SAVED, "l.sw 0(r3), r\\n\n l.addi r3, r3, 4") "l.jr r9\n l.ori r11, r0, 0")
        FUNCTION("__resume", FOR(SAVED, "l.lwz r\\n, 0(r3)\n l.addi r3, r3, 4") "l.jr r9\n l.ori r11, r4, 0"));
#elif defined __arm__
#define HIGH "8,9,10,11,13,14"
__asm__(FUNCTION("_start", "mov r0, sp\n bl __start")
        FUNCTION("__host", "push {r7, lr}\n movs r7, r3\n movs r3, #8\n svc 0\n pop {r7, pc}")
        FUNCTION("setjmp", "stm r0!, {r4-r7}" FOR(HIGH, "mov r1, r\\n\n stm r0!, {r1}") "movs r0, 0\n bx lr")
        FUNCTION("__resume", "ldm r0!, {r4-r7}" FOR(HIGH, "ldm r0!, {r2}\n mov r\\n, r2") "movs r0, r1\n bx lr"));
#elif defined __MSP430__
#define SAVED "4,5,6,7,8,9,10"
__asm__(FUNCTION("_start", "mov r1, r12\n call #__start")
        FUNCTION("__host", "mov r15, r11\n mov r11, &0x01f0\n ret")
        FUNCTION("setjmp", "mov r1, 0(r12)\n mov @r1, 2(r12)"
                 FOR(SAVED, "mov r\\n, 2 * \\n - 4(r12)") "clr r12\n ret")
        FUNCTION("__resume", "mov @r12+, r1\n mov @r12+, r14\n mov r14, 0(r1)"
                 FOR(SAVED, "mov @r12+, r\\n") "mov r13, r12\n ret"));
#endif
__asm__(".weak _setjmp\n.set _setjmp, setjmp");
