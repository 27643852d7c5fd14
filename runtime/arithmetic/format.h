// The IEEE 754 format `F`: how its numbers are taken apart and put together, and then its helpers.
// All round to nearest, with ties to even, and raise no flags.

#ifndef FORMAT_H
#define FORMAT_H

enum kind { ZERO, FINITE, INFINITE, NOT_A_NUMBER };

#define OWN(name) JOIN(F, _##name)
#define Bits OWN(bits)
#define Parts struct OWN(parts)
#define BIT(place) ((Bits)1 << (place))
#define SIGN BIT(EXPONENT_BITS + FRACTION_BITS)
#define FRACTION (BIT(FRACTION_BITS) - 1)
#define QUIET BIT(FRACTION_BITS - 1)
#define MAX_FIELD (((int32_t)1 << EXPONENT_BITS) - 1)
#define BIAS (MAX_FIELD / 2)
#define INFINITY ((Bits)MAX_FIELD << FRACTION_BITS)
#define NAN (INFINITY | QUIET)
#define ONE ((Bits)BIAS << FRACTION_BITS)
// The bits of `Bits` below a number's digits, when those start at its top.
#define SPARE_BITS (WIDTH(F) - 1 - FRACTION_BITS)

#endif

// A finite number is `digits * 2^scale`, and the top bit of `digits` is set. Below that bit, a NaN has its payload.
Parts {
  enum kind kind;
  bool is_negative;
  int32_t scale;
  Bits digits;
};

// All else here takes the leading bit to be implied.
#ifdef STORES_LEADING_BIT
INLINE Bits OWN(load)(Bits stored) { return (stored >> 1 & (SIGN | INFINITY)) | (stored & FRACTION); }
INLINE Bits OWN(store)(Bits x) {
  return (x & ~FRACTION) << 1 | (x & INFINITY ? BIT(FRACTION_BITS) : 0) | (x & FRACTION);
}
#else
INLINE Bits OWN(load)(Bits stored) { return stored; }
INLINE Bits OWN(store)(Bits x) { return x; }
#endif

INLINE Bits OWN(magnitude)(Bits x) { return x & (SIGN - 1); }
INLINE bool OWN(is_nan)(Bits x) { return OWN(magnitude)(x) > INFINITY; }
INLINE Bits OWN(zero)(bool is_negative) { return is_negative ? SIGN : 0; }
INLINE Bits OWN(infinity)(bool is_negative) { return OWN(zero)(is_negative) | INFINITY; }
// `payload` is placed as in `Parts`.
INLINE Bits OWN(nan)(bool is_negative, Bits payload) { return OWN(zero)(is_negative) | NAN | payload >> SPARE_BITS; }

INLINE Parts OWN(unpack)(Bits x) {
  int32_t field = x >> FRACTION_BITS & MAX_FIELD;
  Parts parts = {FINITE, (x & SIGN) != 0, field - BIAS - (WIDTH(F) - 1), (x & FRACTION) << SPARE_BITS};
  if (field == MAX_FIELD) {
    parts.kind = parts.digits != 0 ? NOT_A_NUMBER : INFINITE;
  } else if (field != 0) {
    parts.digits |= BIT(WIDTH(F) - 1);
  } else if (parts.digits != 0) {
    int shift = __builtin_clzg(parts.digits);
    parts.digits <<= shift;
    parts.scale += 1 - shift;
  } else {
    parts.kind = ZERO;
  }
  return parts;
}

// Shifts right, and sets the lowest bit if any bit is lost. That is all that rounding needs to know of them.
INLINE Bits OWN(shift_sticky)(Bits digits, int32_t count) {
  if (count >= WIDTH(F)) return digits != 0;
  Bits kept = digits >> count;
  return kept | (kept << count != digits);
}

// The number nearest to `digits * 2^scale`. `digits` is not 0, and a sticky bit lies below the first that is dropped.
SHARED Bits JOIN(__round_, F)(bool is_negative, int32_t scale, Bits digits) {
  int32_t field = scale + (WIDTH(F) - 1) + BIAS;
  if (digits >> (WIDTH(F) - 1) == 0) {
    int shift = digits >> (WIDTH(F) - 2) != 0 ? 1 : __builtin_clzg(digits);
    digits <<= shift;
    field -= shift;
  }
  if (field >= MAX_FIELD) return OWN(infinity)(is_negative);
  if (field < 1) {
    digits = OWN(shift_sticky)(digits, 1 - field);
    field = 1;
  }
  Bits kept = digits >> SPARE_BITS;
  Bits dropped = digits & (BIT(SPARE_BITS) - 1);
  kept += dropped + (kept & 1) > BIT(SPARE_BITS - 1);
  // The leading bit adds one to the field, and so does a carry out of the digits.
  return OWN(zero)(is_negative) | (((Bits)(field - 1) << FRACTION_BITS) + kept);
}

#include "operations.h"
#ifdef MATH_SUFFIX
#include "exact.h"
#endif

#undef F
#undef HALF
#undef EXPONENT_BITS
#undef FRACTION_BITS
#undef STORES_LEADING_BIT
#undef MATH_SUFFIX
