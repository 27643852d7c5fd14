// Pairs, memory, packets and named registers work in Hexagon's templates.
// targets: hexagon
#include "check.h"

CASE pairs(void) {
  long long sum = HIDE(0xffffffffLL);
  asm("%0 = add(%0,%1)" : "+r"(sum) : "r"(HIDE(1LL)) : "r1", "r17", "p0", "p1", "usr");
  int high;
  asm("%0 = sub(%H1,%L1)" : "=r"(high) : "r"(sum));
  CHECK(sum == 1LL << 32 && high == 1);
  float twice;
  asm("%0 = sfadd(%1,%1)" : "=r"(twice) : "r"(HIDE(1.5f)));
  CHECK(twice == 3);
}

CASE memory_and_packets(void) {
  int cell = HIDE(5), a = HIDE(1), b = HIDE(2), loaded;
  asm("%0 = memw(%1+#0)\n\tmemw(%1+#0) = %2" : "=&r"(loaded), "+m"(cell) : "r"(9));
  CHECK(loaded == 5 && cell == 9);
  asm("{ %0 = %1; %1 = %0 }" : "+r"(a), "+r"(b));
  asm("%0 = add(%0,#%1)" : "+r"(a) : "i"(40));
  CHECK(a == 42 && b == 1);
}

__attribute__((used)) static long twice(long x) { return 2 * x; }

// A leaf, but for its assembly.
__attribute__((noinline)) static long calls(long x) {
  register long r0 asm("r0") = x;
  asm volatile("call twice" : "+r"(r0) : : "lr", "r1", "r2", "r28", "memory");
  return r0;
}

CASE named_registers(void) {
  register long number asm("r6") = 172, process asm("r0");
  asm volatile("trap0(#1)" : "=r"(process) : "r"(number) : "memory");
  CHECK(process > 0 && calls(HIDE(21)) == 42);
}

int main(void) {
  pairs();
  memory_and_packets();
  named_registers();
  return 0;
}
