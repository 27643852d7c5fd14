// Operands of 256 bits reach the templates of x86-64, in both dialects, beside the narrower names of their registers.
// targets: x86_64
// cflags: -march=x86-64-v3
#include "check.h"

typedef int Ints __attribute__((vector_size(32)));
typedef int Half __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(32)));
static volatile Ints source = {1, 2, 3, 4, 5, 6, 7, 8};
static int table[9] = {0, 10, 20, 30, 40, 50, 60, 70, 80};

CASE classes(void) {
  Ints a = source, sum;
  asm("vpaddd %2, %1, %0" : "=x"(sum) : "v"(a), "xm"(a + 1));
  CHECK(sum[0] == 3 && sum[7] == 17);
  Floats f = __builtin_convertvector(a, Floats);
  asm("vfmadd231ps %1, %1, %0" : "+x"(f) : "x"(f));
  CHECK(f[7] == 72);
  register Ints own asm("ymm2") = a;
  asm(".intel_syntax noprefix\n\tvpsubd ymm2, ymm2, ymmword ptr [rax + 4]\n\t.att_syntax"
      : "+x"(own) : "a"(table), "m"(table));
  CHECK(own[7] == -72);
}

CASE lengths(void) {
  Ints a = source;
  Half high;
  asm("vextracti128 $1, %1, %0\n\tvpaddd %x1, %0, %0" : "=&x"(high) : "x"(a));
  CHECK(high[0] == 6 && high[3] == 12);
  asm("vinserti128 $1, %1, %t1, %0" : "=x"(a) : "x"(high));
  CHECK(a[0] == 6 && a[7] == 12);
}

CASE named_registers(void) {
  Ints live = source + 1;
  register Ints fixed asm("ymm9") = source;
  register Ints factor asm("ymm3") = source;
  asm volatile("vpmulld %%ymm3, %%ymm9, %%ymm9\n\tvpxor %%ymm0, %%ymm0, %%ymm0\n\tvpxor %%xmm1, %%xmm1, %%xmm1"
               : "+x"(fixed) : "x"(factor) : "ymm0", "xmm1");
  CHECK(fixed[7] == 64 && live[7] == 9);
  Ints first;
  asm("vpaddd %%ymm0, %%ymm0, %0" : "=x"(first) : "Yz"(live));
  CHECK(first[7] == 18);
}

CASE gather(void) {
  Ints found, mask = source != 0;
  asm("vpgatherdd %1, (%2,%3,4), %0" : "=&x"(found), "+&x"(mask) : "r"(table), "x"(source), "m"(table));
  CHECK(found[0] == 10 && found[7] == 80 && mask[7] == 0);
}

int main(void) {
  classes();
  lengths();
  named_registers();
  gather();
  return 0;
}
