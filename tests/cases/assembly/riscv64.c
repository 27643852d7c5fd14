// The letters and the modifiers of RISC-V do what GCC's manual says.
// targets: riscv64
#include "check.h"

static long table[2] = {10, 20};

CASE constants(void) {
  long x = HIDE(1L), y;
  asm("add%i1 %0, %0, %1\n\tadd%i2 %0, %0, %2\n\tslli %0, %0, %3" : "+r"(x) : "rI"(-2048), "rI"(4096), "K"(1));
  CHECK(x == 4098);
  asm("sd %z1, %0" : "=m"(y) : "rJ"(0L));
  asm("add %0, %z1, %z2" : "=r"(x) : "rJ"(0L), "rJ"(6L));
  CHECK(y == 0 && x == 6);
  asm("lla %0, %1\n\tld %0, 0(%0)" : "=r"(y) : "S"(&table[1]));
  CHECK(y == 20);
  // `add` by its bits.
  asm(".word 0x33 | %N0 << 7 | %N1 << 15 | %N1 << 20" : "=r"(x) : "r"(y));
  asm("c.and %0, %1" : "+cr"(x) : "cr"(HIDE(12L)));
  CHECK(x == 8);
}

CASE memory(void) {
  int cell = HIDE(5), old;
  asm volatile("amoadd.w %0, %2, %1" : "=r"(old), "+A"(cell) : "r"(2) : "memory");
  CHECK(old == 5 && cell == 7);
  // An `int` is extended by its sign, as every instruction leaves one.
  long whole;
  asm("mv %0, %1" : "=r"(whole) : "r"((int)HIDE(0x1ffffffffL)));
  CHECK(whole == -1);
}

CASE floats(void) {
  float single;
  asm("fsqrt.d %0, %1\n\tfcvt.s.d %0, %0" : "=f"(single) : "cf"(HIDE(16.0)) : "fs0", "f9", "v0", "vl", "vtype");
  long bits;
  asm("mv %0, %1" : "=r"(bits) : "r"(HIDE(4.0)));
  register double fa3 asm("fa3") = 2.5;
  asm("fadd.d fa3, fa3, fa3" : "+f"(fa3));
  CHECK(single == 4 && bits == 0x4010000000000000 && fa3 == 5);
}

__attribute__((used)) static long twice(long x) { return 2 * x; }

// A leaf, but for its assembly.
__attribute__((noinline)) static long calls(long x) {
  register long a0 asm("a0") = x;
  asm volatile("call twice" : "+r"(a0) : : "ra", "t0", "t1", "a1", "a2", "memory");
  return a0;
}

register void *thread_pointer asm("tp");

CASE named_registers(void) {
  register long number asm("a7") = 172, process asm("a0");
  asm volatile("ecall" : "=r"(process) : "r"(number) : "memory");
  CHECK(process > 0 && calls(HIDE(21)) == 42);
  register long t1 asm("t1") = HIDE(3L);
  asm("addi t1, t1, 4" : "+r"(t1));
  CHECK(t1 == 7 && thread_pointer == __builtin_thread_pointer());
}

int main(void) {
  constants();
  memory();
  floats();
  named_registers();
  return 0;
}
