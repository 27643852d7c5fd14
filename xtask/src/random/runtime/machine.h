// Shows and sets every register on either side of a call, without any help from a compiler.
//
// `probe` can be called by any convention. It gives `at_probe` the registers, and reloads them all on return.
// `enter` calls a function with every register chosen. When that returns, at `returned`, it calls `probe`.
// `detour` is the target of a patched jump. It calls `probe` too, but leaves the link register alone.
#include "driver.h"
#include <sys/mman.h>

#define TEXT(macro) QUOTED(macro)
#define QUOTED(text) #text
#define ALL_32 "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#define FOR(numbers, line) ".irp n," numbers "\n" line "\n.endr\n"

// Registers go by their DWARF numbers. FIXED are those that no function may change. A frame pointer has the return
// address RECORD_LINK words above it, and the caller's frame pointer one word below that. C preserves neither
// SPARE nor the register after it.
#if defined __x86_64__
enum { GENERALS = 17, FLOATS = 16, FIRST_FLOAT = 17, FLOAT_BYTES = 16, SP = 7, FP = 6, LINK = 16, RESULT = 0 };
enum { FIXED = 0, PUSHED_BY_CALL = 8, DETOUR_FRAME = 128, RECORD_LINK = 1, JUMP_BYTES = 5, SPARE = 10 };
#define EACH(line) ".set n, 0\n.irp r,rax,rdx,rcx,rbx,rsi,rdi,rbp,rsp,r8,r9,r10,r11,r12,r13,r14,r15\n" \
                   ".if n != 7\n" line "\n.endif\n.set n, n + 1\n.endr\n"
#define XMM "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"
#define SAVE "sub $400, %rsp\n.cfi_def_cfa_offset 408\n" FOR(XMM, "movups %xmm\\n, 16 + 16 * \\n(%rsp)") \
             EACH("mov %\\r, 272 + 8 * n(%rsp)\n.cfi_rel_offset %\\r, 272 + 8 * n") \
             "lea 408(%rsp), %rax\n mov %rax, 328(%rsp)\n"
#define DISPATCH "mov %rsp, %rbx\n.cfi_def_cfa_register %rbx\n mov %rsp, %rdi\n and $-16, %rsp\n call at_probe\n" \
                 "mov %rbx, %rsp\n"
#define RESTORE FOR(XMM, "movups 16 + 16 * \\n(%rsp), %xmm\\n") EACH("mov 272 + 8 * n(%rsp), %\\r") \
                "add $400, %rsp\n pushf\n push %rax\n mov trap_flag(%rip), %rax\n or %rax, 8(%rsp)\n pop %rax\n popf\n"
#define RETURN "ret\n"
#define POP_AND_RETURN "add %r10, %rsp\n jmp *%r11\n"
#define ENTER "mov %rdi, %rsp\n" RESTORE "add $8, %rsp\n call *-8(%rsp)\n"
#define CALL_PROBE "call probe\n"
#define BEFORE_DETOUR "lea -128(%rsp), %rsp\n"
#define AFTER_DETOUR "lea 128(%rsp), %rsp\n"
// With 0x100 here, each instruction after `probe` or `enter` raises SIGTRAP.
uintptr_t trap_flag;
#elif defined __aarch64__
enum { GENERALS = 32, FLOATS = 32, FIRST_FLOAT = 64, FLOAT_BYTES = 16, SP = 31, FP = 29, LINK = 30, RESULT = 0 };
enum { FIXED = 0, PUSHED_BY_CALL = 0, DETOUR_FRAME = 16, RECORD_LINK = 1, JUMP_BYTES = 4, SPARE = 10 };
#define X "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30"
#define SAVE "sub sp, sp, 784\n.cfi_def_cfa_offset 784\n" FOR(ALL_32, "str q\\n, [sp, 16 + 16 * \\n]") \
             FOR(X, "str x\\n, [sp, 528 + 8 * \\n]\n.cfi_rel_offset \\n, 528 + 8 * \\n") \
             "add x0, sp, 784\n str x0, [sp, 776]\n"
#define DISPATCH "mov x0, sp\n bl at_probe\n"
#define RESTORE FOR(ALL_32, "ldr q\\n, [sp, 16 + 16 * \\n]") FOR(X, "ldr x\\n, [sp, 528 + 8 * \\n]") "add sp, sp, 784\n"
#define RETURN "ret\n"
#define POP_AND_RETURN "add sp, sp, x10\n br x11\n"
#define ENTER "mov sp, x0\n" RESTORE "blr x30\n"
#define CALL_PROBE "bl probe\n"
#define BEFORE_DETOUR "str x30, [sp, -16]!\n"
#define AFTER_DETOUR "ldr x30, [sp], 16\n"
#elif defined __riscv
enum { GENERALS = 32, FLOATS = 32, FIRST_FLOAT = 32, FLOAT_BYTES = 8, SP = 2, FP = 8, LINK = 1, RESULT = 10 };
enum { FIXED = 0x19, PUSHED_BY_CALL = 0, DETOUR_FRAME = 16, RECORD_LINK = -1, JUMP_BYTES = 4, SPARE = 28 };
#if __riscv_xlen == 64
#define STORE "sd "
#define LOAD "ld "
#else
#define STORE "sw "
#define LOAD "lw "
#endif
#if __riscv_flen == 64
#define EACH_FLOAT(mnemonic) FOR(ALL_32, mnemonic " f\\n, 16 + 16 * \\n(sp)")
#else
#define EACH_FLOAT(mnemonic)
#endif
#define X "1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#define AT(n) "528 + " TEXT(__SIZEOF_POINTER__) " * " n
#define SAVE "addi sp, sp, -(" AT("32") ")\n.cfi_def_cfa_offset " AT("32") "\n" EACH_FLOAT("fsd") \
             FOR(X, STORE "x\\n, " AT("\\n") "(sp)\n.cfi_rel_offset \\n, " AT("\\n")) \
             STORE "x0, 528(sp)\n addi a0, sp, " AT("32") "\n" STORE "a0, " AT("2") "(sp)\n"
#define DISPATCH "mv a0, sp\n call at_probe\n"
#define RESTORE EACH_FLOAT("fld") FOR(X, LOAD "x\\n, " AT("\\n") "(sp)") "addi sp, sp, " AT("32") "\n"
#define RETURN "ret\n"
#define POP_AND_RETURN "add sp, sp, x28\n jr x29\n"
#define ENTER "mv sp, a0\n" RESTORE "jalr ra\n"
#define CALL_PROBE "call probe\n"
#define BEFORE_DETOUR "addi sp, sp, -16\n" STORE "ra, 0(sp)\n"
#define AFTER_DETOUR LOAD "ra, 0(sp)\n addi sp, sp, 16\n"
#elif defined __hexagon__
enum { GENERALS = 32, FLOATS = 0, FIRST_FLOAT = 32, FLOAT_BYTES = 0, SP = 29, FP = 30, LINK = 31, RESULT = 0 };
enum { FIXED = 0, PUSHED_BY_CALL = 0, DETOUR_FRAME = 8, RECORD_LINK = 1, JUMP_BYTES = 4, SPARE = 10 };
#define R "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,30,31"
#define SAVE "r29 = add(r29, #-144)\n" FOR(R, "memw(r29 + #(16 + 4 * \\n)) = r\\n") \
             "r0 = p3:0\n memw(r29 + #0) = r0\n r0 = add(r29, #144)\n memw(r29 + #132) = r0\n"
#define DISPATCH "r0 = r29\n call at_probe\n"
#define RESTORE "r0 = memw(r29 + #0)\n p3:0 = r0\n" FOR(R, "r\\n = memw(r29 + #(16 + 4 * \\n))") "r29 = add(r29, #144)\n"
#define RETURN "jumpr r31\n"
#define POP_AND_RETURN "r29 = add(r29, r10)\n jumpr r11\n"
#define ENTER "r29 = r0\n" RESTORE "callr r31\n"
#define CALL_PROBE "call probe\n"
#define BEFORE_DETOUR "r29 = add(r29, #-8)\n memw(r29 + #0) = r31\n"
#define AFTER_DETOUR "r31 = memw(r29 + #0)\n r29 = add(r29, #8)\n"
#elif defined __or1k__
enum { GENERALS = 32, FLOATS = 0, FIRST_FLOAT = 32, FLOAT_BYTES = 0, SP = 1, FP = 2, LINK = 9, RESULT = 11 };
enum { FIXED = 0x401, PUSHED_BY_CALL = 0, DETOUR_FRAME = 4, RECORD_LINK = -1, JUMP_BYTES = 8, SPARE = 12 };
#define STACK_ALIGNMENT 4
#define PAGE_BYTES 8192
#define R "2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#define SAVE "l.addi r1, r1, -144\n" FOR("0," R, "l.sw 16 + 4 * \\n(r1), r\\n") "l.addi r3, r1, 144\n l.sw 20(r1), r3\n"
#define DISPATCH "l.jal at_probe\n l.ori r3, r1, 0\n"
#define RESTORE FOR(R, "l.lwz r\\n, 16 + 4 * \\n(r1)") "l.addi r1, r1, 144\n"
#define RETURN "l.jr r9\n l.nop\n"
#define POP_AND_RETURN "l.jr r13\n l.add r1, r1, r12\n"
// The link register cannot be the operand of a call.
#define ENTER "l.ori r1, r3, 0\n" RESTORE "l.ori r13, r9, 0\n l.jalr r13\n l.nop\n"
#define CALL_PROBE "l.jal probe\n l.nop\n"
#define BEFORE_DETOUR "l.addi r1, r1, -4\n l.sw 0(r1), r9\n"
#define AFTER_DETOUR "l.lwz r9, 0(r1)\n l.addi r1, r1, 4\n"
#elif defined __arm__
enum { GENERALS = 16, FLOATS = 0, FIRST_FLOAT = 64, FLOAT_BYTES = 0, SP = 13, FP = 7, LINK = 14, RESULT = 0 };
enum { FIXED = 0x8000, PUSHED_BY_CALL = 0, DETOUR_FRAME = 8, RECORD_LINK = 1, JUMP_BYTES = 4, SPARE = 2 };
#define CODE_BIT 1
#define LOW "0,1,2,3,4,5,6,7"
#define HIGH "8,9,10,11,12,14"
#define SAVE "sub sp, #80\n" FOR(LOW, "str r\\n, [sp, #16 + 4 * \\n]") \
             FOR(HIGH, "mov r0, r\\n\n str r0, [sp, #16 + 4 * \\n]") "add r0, sp, #80\n str r0, [sp, #68]\n"
#define DISPATCH "mov r0, sp\n bl at_probe\n"
#define RESTORE FOR(HIGH, "ldr r0, [sp, #16 + 4 * \\n]\n mov r\\n, r0") \
                FOR(LOW, "ldr r\\n, [sp, #16 + 4 * \\n]") "add sp, #80\n"
#define RETURN "bx lr\n"
#define POP_AND_RETURN "add sp, r2\n bx r3\n"
#define ENTER "mov sp, r0\n" RESTORE "blx lr\n"
#define CALL_PROBE "bl probe\n"
#define BEFORE_DETOUR "sub sp, #4\n push {lr}\n"
#define AFTER_DETOUR "str r0, [sp, #4]\n pop {r0}\n mov lr, r0\n pop {r0}\n"
#elif defined __MSP430__
enum { GENERALS = 17, FLOATS = 0, FIRST_FLOAT = 32, FLOAT_BYTES = 0, SP = 1, FP = 4, LINK = 16, RESULT = 12 };
enum { FIXED = 0xd, PUSHED_BY_CALL = 2, DETOUR_FRAME = 0, RECORD_LINK = 1, JUMP_BYTES = 4, SPARE = 14 };
#define STACK_ALIGNMENT 2
// LLVM's assembler would drop an instruction whose offset starts with a parenthesis.
#define R "4,5,6,7,8,9,10,11,12,13,14,15"
#define SAVE "sub #48, r1\n" FOR(R, "mov r\\n, 16 + 2 * \\n(r1)") "mov r1, r12\n add #50, r12\n mov r12, 18(r1)\n"
#define DISPATCH "mov r1, r12\n call #at_probe\n"
#define RESTORE FOR(R, "mov 16 + 2 * \\n(r1), r\\n") "add #48, r1\n"
#define RETURN "ret\n"
#define POP_AND_RETURN "add r14, r1\n br r15\n"
#define ENTER "mov r12, r1\n" RESTORE "pop r11\n call r11\n"
#define CALL_PROBE "call #probe\n"
#define BEFORE_DETOUR
#define AFTER_DETOUR
#endif

#ifndef STACK_ALIGNMENT
#define STACK_ALIGNMENT (2 * sizeof(void *))
#endif
#ifndef PAGE_BYTES
#define PAGE_BYTES 4096
#endif
// What every pointer to code has set, besides the address.
#ifndef CODE_BIT
#define CODE_BIT 0
#endif

// It ends where the stack pointer stood before the call, which is also the value of `general[SP]`.
struct registers {
  uint8_t predicates[16];
  uint8_t floats[FLOATS][16];
  uintptr_t general[GENERALS];
};

void at_probe(struct registers *);
// Calls `general[LINK]`, on the stack that the structure lies on.
_Noreturn void enter(struct registers *);
extern char probe[], pop_and_return[], returned[], detour[], detour_returned[], detour_end[];

#ifdef IS_BARE
#define UNWOUND(code) code
#else
#define UNWOUND(code) ".cfi_startproc\n" code ".cfi_endproc\n"
#endif
#define LABEL(name) ".globl " name "\n.type " name ", %function\n" name ":\n"
__asm__(".text\n.p2align 4\n" LABEL("probe") UNWOUND(SAVE DISPATCH RESTORE RETURN)
        LABEL("pop_and_return") POP_AND_RETURN LABEL("enter") ENTER LABEL("returned") CALL_PROBE
        LABEL("detour") BEFORE_DETOUR CALL_PROBE LABEL("detour_returned") AFTER_DETOUR LABEL("detour_end") ".zero 8\n");

// Has `probe` free some bytes of the stack as it returns.
static void pop_on_return(struct registers *registers, size_t bytes) {
  registers->general[SPARE] = bytes;
  registers->general[SPARE + 1] = registers->general[LINK];
  registers->general[LINK] = (uintptr_t)pop_and_return;
}

static void write_code(uintptr_t address, const void *bytes, size_t size) {
  address &= ~CODE_BIT;
  uintptr_t page = address & -PAGE_BYTES;
  CHECK(!mprotect((void *)page, address + size - page, PROT_READ | PROT_WRITE | PROT_EXEC));
  memcpy((void *)address, bytes, size);
#if !defined __hexagon__ && !defined IS_BARE
  __builtin___clear_cache((char *)address, (char *)address + size);
#endif
}

// Writes a jump of JUMP_BYTES that changes no register.
static void write_jump(uintptr_t from, uintptr_t to) {
  uint32_t far = to - from;
#if defined __x86_64__
  uint64_t jump = 0xe9 | (uint64_t)(far - JUMP_BYTES) << 8;
#elif defined __aarch64__
  uint32_t jump = 0x14000000 | (far >> 2 & 0x3ffffff);
#elif defined __riscv
  CHECK(far + 0x100000 < 0x200000);
  uint32_t jump = 0x6f | (far & 0x100000) << 11 | (far & 0x7fe) << 20 | (far & 0x800) << 9 | (far & 0xff000);
#elif defined __hexagon__
  uint32_t jump = 0x5800c000 | (far >> 15 & 0x1ff) << 16 | (far >> 2 & 0x1fff) << 1;
#elif defined __or1k__
  uint32_t jump[] = {far >> 2 & 0x3ffffff, 0x15000000};
#elif defined __arm__
  // `b.w`, which only qemu's processor has. No jump of ARMv6-M reaches so far and changes no register.
  far -= JUMP_BYTES;
  CHECK(far + 0x400000 < 0x800000);
  uint16_t jump[] = {0xf000 | (far >> 12 & 0x7ff), 0xb800 | (far >> 1 & 0x7ff)};
#elif defined __MSP430__
  uint16_t jump[] = {0x4030, to};
#endif
  write_code(from, &jump, JUMP_BYTES);
}

// Runs `handler` on the registers as they were at the jump to `detour`. It says where to go on.
static void take_detour(struct registers *registers, uintptr_t (*handler)(struct registers *)) {
  uintptr_t *link = (uintptr_t *)registers->general[SP];
  registers->general[SP] += DETOUR_FRAME;
  if (!PUSHED_BY_CALL) registers->general[LINK] = *link;
  write_jump((uintptr_t)detour_end, handler(registers));
  if (!PUSHED_BY_CALL) *link = registers->general[LINK];
  registers->general[LINK] = (uintptr_t)detour_returned;
}
