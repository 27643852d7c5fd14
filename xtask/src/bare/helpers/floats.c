// IEEE 754 arithmetic that rounds to nearest, for a compiler that brings none. It is small, and slow.
//
// Operands are taken as their bits, which these processors pass as they pass floats.
#include "numbers.h"

static bool is_zero(const Number *a) { return a->kind == FINITE && !a->digits; }
static const Number INVALID = {NOT_A_NUMBER};

SHARED bool is_smaller(const Number *a, const Number *b) {
  if (a->kind != b->kind) return a->kind < b->kind;
  if (!a->digits || !b->digits || a->exponent == b->exponent) return a->digits < b->digits;
  return a->exponent < b->exponent;
}

SHARED Number add(Number a, Number b) {
  if (is_smaller(&a, &b)) return add(b, a);
  bool is_difference = a.is_negative != b.is_negative;
  if (a.kind != FINITE) return a.kind == INFINITE && b.kind == INFINITE && is_difference ? INVALID : a;
  uint64_t aligned = b.digits ? right_with_rest(b.digits, a.exponent - b.exponent) : 0;
  a.digits = is_difference ? a.digits - aligned : a.digits + aligned;
  if (!a.digits && is_difference) a.is_negative = false;
  return a;
}

static Number sub(Number a, Number b) { return b.is_negative ^= 1, add(a, b); }

SHARED Number mul(Number a, Number b) {
  if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER) return a.kind == NOT_A_NUMBER ? a : b;
  Number product = {a.kind | b.kind, a.is_negative != b.is_negative, a.exponent + b.exponent};
  if (product.kind == INFINITE) return is_zero(&a) || is_zero(&b) ? INVALID : product;
  for (uint64_t rest = b.digits; rest; rest >>= 1)
    product.digits = (product.digits >> 1 | product.digits & 1) + (rest & 1 ? a.digits : 0);
  return product;
}

SHARED Number div(Number a, Number b) {
  if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER) return a.kind == NOT_A_NUMBER ? a : b;
  if (a.kind == INFINITE && b.kind == INFINITE || is_zero(&a) && is_zero(&b)) return INVALID;
  Number quotient = {a.kind == INFINITE || is_zero(&b), a.is_negative != b.is_negative, a.exponent - b.exponent};
  if (quotient.kind == INFINITE || b.kind == INFINITE) return quotient;
  for (int step = 0; step <= TOP; step++, a.digits <<= 1) {
    quotient.digits <<= 1;
    if (a.digits >= b.digits) a.digits -= b.digits, quotient.digits |= 1;
  }
  quotient.digits |= a.digits != 0;
  return quotient;
}

// -1, 0, 1 or UNORDERED.
SHARED int compare(Number a, Number b) {
  if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER) return UNORDERED;
  if (is_zero(&a) && is_zero(&b)) return 0;
  int order = a.is_negative != b.is_negative ? 1 : is_smaller(&b, &a) - is_smaller(&a, &b);
  return a.is_negative ? -order : order;
}

SHARED uint64_t truncate(Number a) {
  uint64_t size = a.exponent > TOP ? a.digits << 1 : right(a.digits, TOP - a.exponent);
  return a.is_negative ? -size : size;
}

static Number of_unsigned(uint64_t a) { return (Number){FINITE, false, TOP, a}; }
static Number of_signed(int64_t a) { return (Number){FINITE, a < 0, TOP, a < 0 ? -(uint64_t)a : a}; }

#define OF_FORMAT(T, F)                                                                      \
  T __add##F##3(T a, T b) { return pack(add(unpack(a, F), unpack(b, F)), F); }               \
  T __sub##F##3(T a, T b) { return pack(sub(unpack(a, F), unpack(b, F)), F); }               \
  T __mul##F##3(T a, T b) { return pack(mul(unpack(a, F), unpack(b, F)), F); }               \
  T __div##F##3(T a, T b) { return pack(div(unpack(a, F), unpack(b, F)), F); }               \
  __attribute__((noinline)) int __cmp##F##2(T a, T b) { return compare(unpack(a, F), unpack(b, F)); } \
  int __unord##F##2(T a, T b) { return __cmp##F##2(a, b) == UNORDERED; }                     \
  int __ge##F##2(T a, T b) { return __unord##F##2(a, b) ? -1 : __cmp##F##2(a, b); }          \
  ALIAS(__gt##F##2, __ge##F##2)                                                              \
  ALIAS(__eq##F##2, __cmp##F##2)                                                             \
  ALIAS(__ne##F##2, __cmp##F##2)                                                             \
  ALIAS(__lt##F##2, __cmp##F##2)                                                             \
  ALIAS(__le##F##2, __cmp##F##2)                                                             \
  uint32_t __fix##F##si(T a) { return truncate(unpack(a, F)); }                              \
  uint64_t __fix##F##di(T a) { return truncate(unpack(a, F)); }                              \
  ALIAS(__fixuns##F##si, __fix##F##si)                                                       \
  ALIAS(__fixuns##F##di, __fix##F##di)                                                       \
  T __floatsi##F(int32_t a) { return pack(of_signed(a), F); }                                \
  T __floatdi##F(int64_t a) { return pack(of_signed(a), F); }                                \
  T __floatunsi##F(uint32_t a) { return pack(of_unsigned(a), F); }                           \
  T __floatundi##F(uint64_t a) { return pack(of_unsigned(a), F); }

OF_FORMAT(uint32_t, sf)
OF_FORMAT(uint64_t, df)
uint64_t __extendsfdf2(uint32_t a) { return pack(unpack(a, sf), df); }
uint32_t __truncdfsf2(uint64_t a) { return pack(unpack(a, df), sf); }

// `letter` is the ABIs' for the format.
#define NAME_FORMAT(F, letter, OF_TWO)                                                       \
  OF_TWO(__add##F##3, letter##add, add##letter)                                              \
  OF_TWO(__sub##F##3, letter##sub, sub##letter)                                              \
  OF_TWO(__mul##F##3, letter##mul, mpy##letter)                                              \
  OF_TWO(__div##F##3, letter##div, div##letter)                                              \
  NAMES(__fix##F##si, letter##2iz, fix##letter##li)                                          \
  NAMES(__fix##F##si, letter##2uiz, fix##letter##ul)                                         \
  NAMES(__fix##F##di, letter##2lz, fix##letter##lli)                                         \
  NAMES(__fix##F##di, letter##2ulz, fix##letter##ull)                                        \
  NAMES(__floatsi##F, i2##letter, fltli##letter)                                             \
  NAMES(__floatunsi##F, ui2##letter, fltul##letter)                                          \
  NAMES(__floatdi##F, l2##letter, fltlli##letter)                                            \
  NAMES(__floatundi##F, ul2##letter, fltull##letter)

NAME_FORMAT(sf, f, NAMES)
NAME_FORMAT(df, d, WIDE_NAMES)
NAMES(__extendsfdf2, f2d, cvtfd)
NAMES(__truncdfsf2, d2f, cvtdf)

#ifdef __arm__
#define COMPARISONS(T, F, letter)                                                            \
  int __aeabi_##letter##cmpeq(T a, T b) { return __eq##F##2(a, b) == 0; }                    \
  int __aeabi_##letter##cmplt(T a, T b) { return __lt##F##2(a, b) < 0; }                     \
  int __aeabi_##letter##cmple(T a, T b) { return __le##F##2(a, b) <= 0; }                    \
  int __aeabi_##letter##cmpgt(T a, T b) { return __gt##F##2(a, b) > 0; }                     \
  int __aeabi_##letter##cmpge(T a, T b) { return __ge##F##2(a, b) >= 0; }                    \
  ALIAS(__aeabi_##letter##cmpun, __unord##F##2)
COMPARISONS(uint32_t, sf, f)
COMPARISONS(uint64_t, df, d)
#else
ALIAS(__mspabi_cmpf, __cmpsf2)
WIDE_NAMES(__cmpdf2, , cmpd)
#endif
