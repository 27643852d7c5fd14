// Module-level assembly, naked functions, `asm goto`, symbols, unique numbers and empty templates work on each target.
#include "check.h"

#if defined __x86_64__
#define ADD_ARGUMENTS "leaq (%rdi,%rsi), %rax\n\tret"
#define JUMP(to) "jmp " to
#define NOP "nop"
#define SET(to, number) "movq $" #number ", " to
#define STACK "rsp"
#elif defined __aarch64__
#define ADD_ARGUMENTS "add x0, x0, x1\n\tret"
#define JUMP(to) "b " to
#define NOP "nop"
#define SET(to, number) "mov " to ", #" #number
#define STACK "sp"
#elif defined __riscv
#define ADD_ARGUMENTS "add a0, a0, a1\n\tret"
#define JUMP(to) "j " to
#define NOP "nop"
#define SET(to, number) "addi " to ", zero, " #number
#define STACK "sp"
#elif defined __or1k__
#define ADD_ARGUMENTS "l.jr r9\n\tl.add r11, r3, r4"
#define JUMP(to) "l.j " to "\n\tl.nop"
#define NOP "l.nop"
#define SET(to, number) "l.addi " to ", r0, " #number
#elif defined __arm__
#define ADD_ARGUMENTS "adds r0, r0, r1\n\tbx lr"
#define JUMP(to) "b " to
// No jump reaches far.
#define TAIL_CALL(to) "push {r4, lr}\n\tbl " to "\n\tpop {r4, pc}"
#define NOP "nop"
#define SET(to, number) "movs " to ", #" #number
#define STACK "sp"
#elif defined __MSP430__
#define ADD_ARGUMENTS "add r13, r12\n\tret"
#define JUMP(to) "br #" to
#define NOP "nop"
#define SET(to, number) "mov #" #number ", " to
#define STACK "r1"
#else
#define ADD_ARGUMENTS "r0 = add(r0,r1)\n\tjumpr r31"
#define JUMP(to) "jump " to
#define NOP "nop"
#define SET(to, number) to " = #" #number
#define STACK "r29"
#endif

#ifndef TAIL_CALL
#define TAIL_CALL JUMP
#endif

typedef intptr_t word;

// Only assembly defines these, and only assembly names `named_by_text`.
word sum_in_text(word, word);
extern const int32_t number_in_text __attribute__((visibility("hidden")));
asm(".text\n\t.p2align 2\n\t.globl sum_in_text\n\t.type sum_in_text,%function\nsum_in_text:\n\t" ADD_ARGUMENTS);
asm(".section .rodata\n\t.p2align 2\n\t.globl number_in_text\nnumber_in_text:\n\t.long 1234\n\t.text");
__attribute__((used)) static word named_by_text(void) { return 77; }

__attribute__((naked)) static word naked_sum(word a, word b) { asm(ADD_ARGUMENTS); }
__attribute__((naked)) static word naked_jump(void) { asm(TAIL_CALL("named_by_text")); }

CASE whole_functions(void) {
  CHECK(sum_in_text(HIDE((word)3), 4) == 7 && number_in_text == 1234);
  CHECK(naked_sum(HIDE(30L), 12) == 42 && naked_jump() == 77);
}

__attribute__((noinline)) static word by_label(int way) {
  word out, kept = HIDE(100L);
  if (way == 0) asm goto(SET("%0", 1) : "=r"(out) : : : first, second);
  else if (way == 1) asm goto(SET("%0", 2) "\n\t" JUMP("%l[first]") : "=r"(out) : : : first, second);
  else asm goto(SET("%0", 3) "\n\t" JUMP("%l[second]") : "=r"(out) : : : first, second);
  return kept + out;
first:
  return kept + out * 10;
second:
  return kept + sum_in_text(out, 0) * 100;
}

CASE labels(void) {
  CHECK(by_label(HIDE(0)) == 101 && by_label(HIDE(1)) == 120 && by_label(HIDE(2)) == 400);
  int turns = 0;
again:
  if (++turns < HIDE(5)) asm goto(JUMP("%l0") : : : : again);
  CHECK(turns == 5);
}

static inline __attribute__((always_inline)) void with_own_label(void) { asm volatile(JUMP(".Lover%=") "\n.Lover%=:" :); }

// No conditional branch of a short form reaches over this.
CASE far_across(int skips) {
  if (!skips) asm volatile(".rept 10000\n\t" NOP "\n\t.endr");
  with_own_label();
  with_own_label();
}

// A borrowed front end knows only its own processor's registers.
#ifdef STACK
register char *stack_pointer asm(STACK);

CASE stack(void) {
  char local[8];
  asm volatile("" : : "r"(local) : "memory");
  CHECK(stack_pointer <= local && local - stack_pointer < 256);
  register char *here asm(STACK);
  asm volatile("" : "=r"(here));
  CHECK(here == stack_pointer);
  asm volatile(NOP : "+r"(stack_pointer));
}
#else
CASE stack(void) {}
#endif

CASE empty_templates(void) {
  word x = HIDE(9L), y = 0;
  asm("" : "=rm"(y) : "0"(x));
  CHECK(y == 9);
  asm volatile("" : "+g"(y), "+m"(x) : "X"(1.5), "i"(3) : "memory", "cc");
  CHECK(x == 9 && y == 9);
  asm goto("" : : : : never);
  return;
never:
  CHECK(0);
}

CASE constants_in_data(void) {
  extern const int32_t recorded[2] __attribute__((visibility("hidden")));
  asm volatile(".pushsection .rodata\n\t.p2align 2\nrecorded:\n\t.long %c0, %n1\n\t.popsection" : : "i"(6 * 7), "n"(5));
  CHECK(recorded[0] == 42 && recorded[1] == -5);
}

int main(void) {
  whole_functions();
  labels();
  far_across(HIDE(0));
  far_across(HIDE(1));
  stack();
  empty_templates();
  constants_in_data();
  return 0;
}
