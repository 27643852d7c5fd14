// With AVX, vectors of 32 bytes are passed and returned as clang does it: in registers, on an aligned stack, among
// `...`, padded, in pieces and by reference.
// targets: x86_64
// cflags: -mavx -Wno-psabi
#include <stdarg.h>

typedef int Ints __attribute__((vector_size(32)));
typedef float Floats4 __attribute__((vector_size(16)));
typedef double Doubles3 __attribute__((ext_vector_type(3)));
typedef long Longs8 __attribute__((vector_size(64)));
typedef struct { Ints only; } Wrapped;

Ints many(Ints a, double b, Ints c, Floats4 d, Ints e, Ints f, Ints g, Ints h, Ints i, double j, Ints k);
Ints unnamed(Ints first, int count, ...);
Doubles3 padded(Doubles3 lanes, Doubles3 more);
Longs8 in_pieces(int by, Longs8 lanes);
Wrapped wrapped(Wrapped a, Ints b);
__attribute__((ms_abi)) Ints by_reference(int by, Ints a, Ints b);

#if CALLEE
Ints many(Ints a, double b, Ints c, Floats4 d, Ints e, Ints f, Ints g, Ints h, Ints i, double j, Ints k) {
  return a + 2 * c + 3 * e + 4 * f + 5 * g + 6 * h + 7 * i + 8 * k + (int)(b + d[3] + j);
}
Ints unnamed(Ints first, int count, ...) {
  va_list list;
  va_start(list, count);
  while (count--) first = 2 * first + va_arg(list, int) + va_arg(list, Ints);
  va_end(list);
  return first;
}
Doubles3 padded(Doubles3 lanes, Doubles3 more) { return lanes - more; }
Longs8 in_pieces(int by, Longs8 lanes) { return lanes + by; }
Wrapped wrapped(Wrapped a, Ints b) { return (Wrapped){a.only - b}; }
__attribute__((ms_abi)) Ints by_reference(int by, Ints a, Ints b) { return by * a - b; }
#else
static volatile Ints source = {1, 2, 3, 4, 5, 6, 7, 8};

int main(void) {
  Ints v = source;
  Ints all = many(v, 1, v + 1, (Floats4){0, 0, 0, 2}, v + 2, v + 3, v + 4, v + 5, v + 6, 4, v + 7);
  if (all[0] != 211 || all[7] != 463) return 1;
  Ints listed = unnamed(v, 2, 1, v, 3, v + 1);
  if (listed[0] != 13 || listed[7] != 62) return 2;
  Doubles3 three = padded((Doubles3){5, 7, 9}, (Doubles3){1, 2, 3});
  if (three[0] != 4 || three[2] != 6) return 3;
  Longs8 eight = in_pieces(2, (Longs8){1, 2, 3, 4, 5, 6, 7, 8});
  if (eight[0] != 3 || eight[3] != 6 || eight[7] != 10) return 4;
  if (wrapped((Wrapped){3 * v}, v).only[7] != 16) return 5;
  // Microsoft's convention preserves only the low halves, and `v` is live across the call.
  Ints kept = by_reference(3, v, v + 1) + v;
  return kept[0] != 2 || kept[7] != 23 ? 6 : 0;
}
#endif
