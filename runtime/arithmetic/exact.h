// The functions of <math.h> that are operations of IEEE 754, in the format `F`. Many processors have
// instructions for them, so programs use them without a thought of a library. None sets `errno`.

#ifndef EXACT_H
#define EXACT_H
enum direction { TO_ZERO, UPWARD, DOWNWARD, TIES_AWAY, TIES_TO_EVEN };
#endif

INLINE Bits OWN(to_integer)(Bits x, enum direction direction) {
  Bits magnitude = OWN(magnitude)(x);
  int32_t exponent = (int32_t)(magnitude >> FRACTION_BITS) - BIAS;
  if (exponent >= FRACTION_BITS) return OWN(is_nan)(x) ? x | QUIET : x;
  // Below 1, whole numbers stand in for the bits below the point.
  Bits unit = exponent < 0 ? ONE : BIT(FRACTION_BITS - exponent);
  Bits half = exponent < 0 ? ONE - BIT(FRACTION_BITS) : unit >> 1;
  Bits dropped = exponent < 0 ? magnitude : magnitude & (unit - 1);
  Bits kept = magnitude - dropped;
  bool is_outward = direction == (x & SIGN ? DOWNWARD : UPWARD);
  bool grows = direction == TIES_AWAY      ? dropped >= half
               : direction == TIES_TO_EVEN ? dropped + ((kept & unit) != 0) > half
                                           : is_outward && dropped != 0;
  return (x & SIGN) | (grows ? kept + unit : kept);
}

INLINE Bits OWN(square_root)(Bits a) {
  Parts x = OWN(unpack)(a);
  if (x.kind == NOT_A_NUMBER) return a | QUIET;
  if (x.is_negative && x.kind != ZERO) return NAN;
  if (x.kind != FINITE) return a;
  // The root is found bit by bit, with so many below its point.
  const int places = FRACTION_BITS + 2;
  int32_t exponent = x.scale + (WIDTH(F) - 1);
  int is_odd = exponent & 1;
  Bits rest = x.digits >> (WIDTH(F) - 1 - places) << is_odd;
  Bits root = 0;
  for (Bits bit = BIT(places); bit != 0; bit >>= 1, rest <<= 1) {
    if (rest >= 2 * root + bit) {
      rest -= 2 * root + bit;
      root += bit;
    }
  }
  return ROUND(false, (exponent - is_odd) / 2 - places - 1, root << 1 | (rest != 0));
}

INLINE Bits OWN(remainder)(Bits a, Bits b) {
  if (OWN(are_unordered)(a, b)) return OWN(first_nan)(a, b);
  Parts x = OWN(unpack)(a);
  Parts y = OWN(unpack)(b);
  if (x.kind == INFINITE || y.kind == ZERO) return NAN;
  if (OWN(magnitude)(a) < OWN(magnitude)(b)) return a;
  Bits rest = x.digits >> 1;
  Bits divisor = y.digits >> 1;
  for (int32_t steps = x.scale - y.scale; steps >= 0; steps--) rest = (rest >= divisor ? rest - divisor : rest) << 1;
  return rest == 0 ? a & SIGN : ROUND(x.is_negative, y.scale, rest);
}

// `b` if it compares with `a` as `order` says, or if `a` is a NaN.
INLINE Bits OWN(extreme)(Bits a, Bits b, int order) {
  return OWN(is_nan)(a) || JOIN(__compare_, F)(b, a, 0) == order ? b : a;
}

UNARY("trunc" MATH_SUFFIX, F, F, OWN(to_integer)(a, TO_ZERO))
UNARY("ceil" MATH_SUFFIX, F, F, OWN(to_integer)(a, UPWARD))
UNARY("floor" MATH_SUFFIX, F, F, OWN(to_integer)(a, DOWNWARD))
UNARY("round" MATH_SUFFIX, F, F, OWN(to_integer)(a, TIES_AWAY))
UNARY("roundeven" MATH_SUFFIX, F, F, OWN(to_integer)(a, TIES_TO_EVEN))
UNARY("rint" MATH_SUFFIX, F, F, OWN(to_integer)(a, TIES_TO_EVEN))
UNARY("nearbyint" MATH_SUFFIX, F, F, OWN(to_integer)(a, TIES_TO_EVEN))
UNARY("sqrt" MATH_SUFFIX, F, F, OWN(square_root)(a))
BINARY("fmod" MATH_SUFFIX, F, F, F, OWN(remainder)(a, b))
BINARY("fmin" MATH_SUFFIX, F, F, F, OWN(extreme)(a, b, -1))
BINARY("fmax" MATH_SUFFIX, F, F, F, OWN(extreme)(a, b, 1))
BINARY("copysign" MATH_SUFFIX, F, F, F, OWN(magnitude)(a) | (b & SIGN))
