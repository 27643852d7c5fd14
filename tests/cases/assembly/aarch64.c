// The letters and the modifiers of AArch64 do what GCC's manual says.
// targets: aarch64
#include "check.h"

typedef int Ints __attribute__((vector_size(16)));
typedef short Shorts __attribute__((vector_size(8)));
static long table[2] = {10, 20};

CASE constants(void) {
  long x = HIDE(1L), y;
  int z;
  asm("add %0, %0, %1\n\tsub %0, %0, %n2\n\torr %0, %0, %3" : "+r"(x) : "I"(4096), "J"(-1), "L"(0xff00000000));
  CHECK(x == 0xff00001000);
  asm("mov %0, %2\n\tmov %w1, %3\n\tand %w1, %w1, %4" : "=r"(y), "=r"(z) : "N"(-0x10001L), "M"(0x120000), "K"(0xf0000));
  CHECK(y == -0x10001 && z == 0x20000);
  asm("str %x1, %0" : "=Q"(y) : "rZ"(0L));
  asm("add %w0, %w1, %w2" : "=r"(z) : "rZ"(0), "rZ"(6));
  CHECK(y == 0 && z == 6);
  asm("adrp %0, %1\n\tadd %0, %0, :lo12:%1\n\tldr %0, [%0]" : "=r"(y) : "S"(&table[1]));
  CHECK(y == 20);
}

CASE memory_and_flags(void) {
  int cell = HIDE(5), failed, old;
  asm volatile("1:\tldxr %w0, %2\n\tadd %w0, %w0, #1\n\tstxr %w1, %w0, %2\n\tcbnz %w1, 1b"
               : "=&r"(old), "=&r"(failed), "+Q"(cell));
  CHECK(cell == 6);
  long loaded;
  asm("ldr %0, %a1" : "=r"(loaded) : "p"(HIDE(&table[0])));
  _Bool is_lower, is_equal;
  asm("cmp %2, %3" : "=@cccc"(is_lower), "=@cceq"(is_equal) : "r"(loaded), "I"(11));
  CHECK(is_lower && !is_equal);
}

CASE vectors_and_floats(void) {
  Ints sum = {1, 2, 3, 4};
  asm("add %0.4s, %0.4s, %1.4s" : "+w"(sum) : "x"(HIDE(sum)) : "v0", "v8", "d9", "p0", "z10");
  Shorts shorts = {1, 2, 3, 4};
  asm("add %0.4h, %0.4h, %0.4h" : "+y"(shorts));
  CHECK(sum[3] == 8 && shorts[2] == 6);
  float single;
  asm("fsqrt %d0, %d1\n\tfcvt %s0, %d0" : "=w"(single) : "w"(HIDE(16.0)));
  unsigned char count;
  asm("cnt %0.8b, %1.8b\n\taddv %b0, %0.8b" : "=w"(count) : "w"(HIDE(0x0f0fL)));
  CHECK(single == 4 && count == 8);
  Ints copy;
  asm("ldr %q0, %1" : "=w"(copy) : "m"(sum));
  register double d3 asm("d3") = 2.5;
  register Ints v4 asm("v4") = copy;
  asm("fadd d3, d3, d3\n\tneg v4.4s, v4.4s" : "+w"(d3), "+w"(v4));
  CHECK(d3 == 5 && v4[1] == -4);
}

__attribute__((used)) static long twice(long x) { return 2 * x; }

// A leaf, but for its assembly.
__attribute__((noinline)) static long calls(long x) {
  register long x0 asm("x0") = x;
  asm volatile("bl twice" : "+r"(x0) : : "lr", "x1", "x2", "x8", "x9", "x16", "x17", "memory");
  return x0;
}

CASE named_registers(void) {
  register long number asm("x8") = 172, process asm("x0");
  asm volatile("svc #0" : "=r"(process) : "r"(number) : "memory");
  CHECK(process > 0 && calls(HIDE(21)) == 42);
  register long x16 asm("x16") = HIDE(3L), x17 asm("x17") = 4;
  asm("add x16, x16, x17" : "+r"(x16) : "r"(x17));
  CHECK(x16 == 7);
}

int main(void) {
  constants();
  memory_and_flags();
  vectors_and_floats();
  named_registers();
  return 0;
}
