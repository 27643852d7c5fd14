// Arithmetic and comparisons in the format `F`.

#define ROUND JOIN(__round_, F)
#define NAMED(stem, operands) "__" stem STRING(F) operands

// The result of an operation of which an operand is a NaN.
INLINE Bits OWN(first_nan)(Bits a, Bits b) { return (OWN(is_nan)(a) ? a : b) | QUIET; }
INLINE bool OWN(are_unordered)(Bits a, Bits b) { return OWN(is_nan)(a) || OWN(is_nan)(b); }

SHARED Bits JOIN(__add_, F)(Bits a, Bits b) {
  if (OWN(are_unordered)(a, b)) return OWN(first_nan)(a, b);
  bool is_ordered = OWN(magnitude)(a) >= OWN(magnitude)(b);
  Bits greater = is_ordered ? a : b;
  Parts x = OWN(unpack)(greater);
  Parts y = OWN(unpack)(is_ordered ? b : a);
  bool subtracts = x.is_negative != y.is_negative;
  if (x.kind == INFINITE) return y.kind == INFINITE && subtracts ? NAN : greater;
  if (y.kind == ZERO) return x.kind == ZERO ? a & b : greater;
  // One bit of room for the carry.
  Bits first = x.digits >> 1;
  Bits second = OWN(shift_sticky)(y.digits >> 1, x.scale - y.scale);
  Bits digits = subtracts ? first - second : first + second;
  return digits == 0 ? 0 : ROUND(x.is_negative, x.scale + 1, digits);
}

// The upper half of a product, with a sticky bit for the lower.
INLINE Bits OWN(upper_product)(Bits a, Bits b) {
  const int half = WIDTH(F) / 2;
  Bits lows = (Bits)(HALF)a * (HALF)b;
  Bits middle = (a >> half) * (HALF)b + (lows >> half);
  Bits other_middle = (HALF)a * (b >> half) + (HALF)middle;
  Bits upper = (a >> half) * (b >> half) + (middle >> half) + (other_middle >> half);
  return upper | ((HALF)(other_middle | lows) != 0);
}

SHARED Bits JOIN(__multiply_, F)(Bits a, Bits b) {
  if (OWN(are_unordered)(a, b)) return OWN(first_nan)(a, b);
  Parts x = OWN(unpack)(a);
  Parts y = OWN(unpack)(b);
  bool is_negative = x.is_negative != y.is_negative;
  bool has_zero = x.kind == ZERO || y.kind == ZERO;
  if (x.kind == INFINITE || y.kind == INFINITE) return has_zero ? NAN : OWN(infinity)(is_negative);
  if (has_zero) return OWN(zero)(is_negative);
  return ROUND(is_negative, x.scale + y.scale + WIDTH(F), OWN(upper_product)(x.digits, y.digits));
}

SHARED Bits JOIN(__divide_, F)(Bits a, Bits b) {
  if (OWN(are_unordered)(a, b)) return OWN(first_nan)(a, b);
  Parts x = OWN(unpack)(a);
  Parts y = OWN(unpack)(b);
  bool is_negative = x.is_negative != y.is_negative;
  if (x.kind != FINITE && x.kind == y.kind) return NAN;
  if (x.kind == INFINITE || y.kind == ZERO) return OWN(infinity)(is_negative);
  if (x.kind == ZERO || y.kind == INFINITE) return OWN(zero)(is_negative);
  // Besides the fraction: the leading digit, one to round by, and a first that may be 0.
  const int steps = FRACTION_BITS + 3;
  Bits rest = x.digits >> 1;
  Bits divisor = y.digits >> 1;
  Bits quotient = 0;
  for (int step = 0; step < steps; step++) {
    if (rest >= divisor) {
      rest -= divisor;
      quotient |= 1;
    }
    quotient <<= 1;
    rest <<= 1;
  }
  return ROUND(is_negative, x.scale - y.scale - steps, quotient | (rest != 0));
}

// -1, 0 or 1 as `a` is less than, equal to or greater than `b`, or else `unordered`.
SHARED int JOIN(__compare_, F)(Bits a, Bits b, int unordered) {
  if (OWN(are_unordered)(a, b)) return unordered;
  if (a == b || OWN(magnitude)(a | b) == 0) return 0;
  bool is_less = (a | b) & SIGN ? a > b : a < b;
  return is_less ? -1 : 1;
}

INLINE Bits OWN(power)(Bits base, si_bits exponent) {
  Bits product = ONE;
  for (si_bits rest = si_magnitude(exponent); rest != 0; rest >>= 1) {
    if (rest & 1) product = JOIN(__multiply_, F)(product, base);
    base = JOIN(__multiply_, F)(base, base);
  }
  return si_is_negative(exponent) ? JOIN(__divide_, F)(ONE, product) : product;
}

BINARY(NAMED("add", "3"), F, F, F, JOIN(__add_, F)(a, b))
BINARY(NAMED("sub", "3"), F, F, F, JOIN(__add_, F)(a, b ^ SIGN))
BINARY(NAMED("mul", "3"), F, F, F, JOIN(__multiply_, F)(a, b))
BINARY(NAMED("div", "3"), F, F, F, JOIN(__divide_, F)(a, b))
BINARY(NAMED("powi", "2"), F, F, INT, OWN(power)(a, (int)b))
UNARY(NAMED("neg", "2"), F, F, a ^ SIGN)

// With a NaN, each gives what makes its own test false.
BINARY(NAMED("eq", "2"), ORDER, F, F, JOIN(__compare_, F)(a, b, 1))
BINARY(NAMED("ne", "2"), ORDER, F, F, JOIN(__compare_, F)(a, b, 1))
BINARY(NAMED("lt", "2"), ORDER, F, F, JOIN(__compare_, F)(a, b, 1))
BINARY(NAMED("le", "2"), ORDER, F, F, JOIN(__compare_, F)(a, b, 1))
BINARY(NAMED("gt", "2"), ORDER, F, F, JOIN(__compare_, F)(a, b, -1))
BINARY(NAMED("ge", "2"), ORDER, F, F, JOIN(__compare_, F)(a, b, -1))
BINARY(NAMED("unord", "2"), ORDER, F, F, OWN(are_unordered)(a, b))
