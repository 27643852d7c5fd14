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

#define LABEL(name) ".globl " name "\n" name ":\n"
__asm__(".text\n.p2align 4\n.type probe, @function\n" LABEL("probe") ".cfi_startproc\n" SAVE DISPATCH RESTORE RETURN
        ".cfi_endproc\n" LABEL("pop_and_return") POP_AND_RETURN LABEL("enter") ENTER LABEL("returned") CALL_PROBE
        LABEL("detour") BEFORE_DETOUR CALL_PROBE LABEL("detour_returned") AFTER_DETOUR LABEL("detour_end") ".zero 8\n");

// Has `probe` free some bytes of the stack as it returns.
static void pop_on_return(struct registers *registers, size_t bytes) {
  registers->general[SPARE] = bytes;
  registers->general[SPARE + 1] = registers->general[LINK];
  registers->general[LINK] = (uintptr_t)pop_and_return;
}

static void write_code(uintptr_t address, const void *bytes, size_t size) {
  uintptr_t page = address & -4096;
  CHECK(!mprotect((void *)page, address + size - page, PROT_READ | PROT_WRITE | PROT_EXEC));
  memcpy((void *)address, bytes, size);
#ifndef __hexagon__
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
