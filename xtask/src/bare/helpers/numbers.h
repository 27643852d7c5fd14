// Floats of any format, taken apart and put together again.
#include "helpers.h"

#define SHARED static __attribute__((noinline))

// The value of a finite one is `digits * 2^(exponent - TOP)`. The lowest digit stands for all that were lost.
typedef struct {
  enum { FINITE, INFINITE, NOT_A_NUMBER } kind;
  bool is_negative;
  int exponent;
  uint64_t digits;
} Number;
enum { TOP = 62, UNORDERED = 2 };

// The bits of a format's exponent and fraction.
#define hf 5, 10
#define sf 8, 23
#define df 11, 52

SHARED uint64_t left(uint64_t digits, int count) { return digits << count; }
SHARED uint64_t right(uint64_t digits, int count) { return count < 64 ? digits >> count : 0; }

SHARED uint64_t right_with_rest(uint64_t digits, int count) {
  uint64_t kept = right(digits, count);
  return kept | (count < 64 ? left(kept, count) != digits : digits != 0);
}

SHARED void normalize(Number *a) {
  if (a->digits >> (TOP + 1)) a->digits = a->digits >> 1 | a->digits & 1, a->exponent++;
  for (; a->digits && !(a->digits >> TOP); a->digits <<= 1) a->exponent--;
}

SHARED Number unpack(uint64_t bits, int exponent_bits, int fraction_bits) {
  int all_ones = (1 << exponent_bits) - 1, high = right(bits, fraction_bits), field = high & all_ones;
  Number a = {.is_negative = high >> exponent_bits, .exponent = (field ? field : 1) - all_ones / 2};
  a.digits = left(bits, 64 - fraction_bits) >> (64 - TOP);
  if (field == all_ones) return a.kind = a.digits ? NOT_A_NUMBER : INFINITE, a;
  if (field) a.digits |= 1ull << TOP;
  normalize(&a);
  return a;
}

SHARED uint64_t pack(Number a, int exponent_bits, int fraction_bits) {
  int all_ones = (1 << exponent_bits) - 1, lost = TOP - fraction_bits;
  uint64_t sign = left(a.is_negative, exponent_bits + fraction_bits), infinity = left(all_ones, fraction_bits);
  if (a.kind == NOT_A_NUMBER) return sign | infinity | right(a.digits | 1ull << (TOP - 1), lost);
  if (a.kind == FINITE && !a.digits) return sign;
  normalize(&a);
  int field = a.exponent + all_ones / 2;
  if (a.kind == INFINITE || field >= all_ones) return sign | infinity;
  if (field < 1) a.digits = right_with_rest(a.digits, 1 - field), field = 1;
  // A carry out of the fraction raises the exponent, as the leading digit does.
  uint64_t rounded = right(a.digits + left(1, lost - 1) - 1 + (right(a.digits, lost) & 1), lost);
  return sign | left(field - 1, fraction_bits) + rounded;
}
