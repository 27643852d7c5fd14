// The helpers for the integers `I`, whose halves are `HALF`. None uses its own operation at its own width.

#define OWN(name) JOIN(I, _##name)
#define NAMED(stem, operands) "__" stem STRING(I) operands
#define Bits OWN(bits)
#define HALF_WIDTH (WIDTH(I) / 2)

INLINE Bits OWN(load)(Bits value) { return value; }
INLINE Bits OWN(store)(Bits value) { return value; }
INLINE bool OWN(is_negative)(Bits value) { return value >> (WIDTH(I) - 1); }
INLINE Bits OWN(negated_if)(bool condition, Bits value) { return condition ? -value : value; }
INLINE Bits OWN(magnitude)(Bits value) { return OWN(negated_if)(OWN(is_negative)(value), value); }

INLINE Bits OWN(multiply)(Bits a, Bits b) {
  Bits product = 0;
  for (; b != 0; b >>= 1, a <<= 1)
    if (b & 1) product += a;
  return product;
}

// Gives the quotient or the remainder. For a divisor of 0 they are all ones and the dividend.
SHARED Bits JOIN(__divide_, I)(Bits rest, Bits divisor, bool wants_rest) {
  if (divisor == 0) return wants_rest ? rest : ~(Bits)0;
  if (divisor > rest) return wants_rest ? rest : 0;
  // The processor may have a divider for halves. No helper divides what is narrower than 32 bits.
  if (HALF_WIDTH >= 32 && rest >> HALF_WIDTH == 0)
    return wants_rest ? (HALF)rest % (HALF)divisor : (HALF)rest / (HALF)divisor;
  int steps = __builtin_clzg(divisor) - __builtin_clzg(rest);
  Bits quotient = 0;
  for (divisor <<= steps; steps >= 0; steps--, divisor >>= 1) {
    quotient <<= 1;
    if (rest >= divisor) {
      rest -= divisor;
      quotient |= 1;
    }
  }
  return wants_rest ? rest : quotient;
}

INLINE Bits OWN(divide_signed)(Bits a, Bits b, bool wants_rest) {
  Bits magnitude = JOIN(__divide_, I)(OWN(magnitude)(a), OWN(magnitude)(b), wants_rest);
  return OWN(negated_if)(OWN(is_negative)(wants_rest ? a : a ^ b), magnitude);
}

INLINE Bits OWN(of_halves)(HALF high, HALF low) { return (Bits)high << HALF_WIDTH | low; }

INLINE Bits OWN(shift_left)(Bits value, unsigned count) {
  HALF high = value >> HALF_WIDTH;
  HALF low = value;
  if (count == 0) return value;
  if (count >= HALF_WIDTH) return OWN(of_halves)(low << (count - HALF_WIDTH), 0);
  return OWN(of_halves)(high << count | low >> (HALF_WIDTH - count), low << count);
}

INLINE Bits OWN(shift_right)(Bits value, unsigned count) {
  HALF high = value >> HALF_WIDTH;
  HALF low = value;
  if (count == 0) return value;
  if (count >= HALF_WIDTH) return high >> (count - HALF_WIDTH);
  return OWN(of_halves)(high >> count, low >> count | high << (HALF_WIDTH - count));
}

INLINE Bits OWN(shift_right_signed)(Bits value, unsigned count) {
  Bits sign = OWN(is_negative)(value) ? ~(Bits)0 : 0;
  return OWN(shift_right)(value ^ sign, count) ^ sign;
}

BINARY(NAMED("mul", "3"), I, I, I, OWN(multiply)(a, b))
BINARY(NAMED("udiv", "3"), I, I, I, JOIN(__divide_, I)(a, b, false))
BINARY(NAMED("umod", "3"), I, I, I, JOIN(__divide_, I)(a, b, true))
BINARY(NAMED("div", "3"), I, I, I, OWN(divide_signed)(a, b, false))
BINARY(NAMED("mod", "3"), I, I, I, OWN(divide_signed)(a, b, true))

// Only other compilers call these, and a description that asks for them.
BINARY(NAMED("ashl", "3"), I, I, INT, OWN(shift_left)(a, b))
BINARY(NAMED("lshr", "3"), I, I, INT, OWN(shift_right)(a, b))
BINARY(NAMED("ashr", "3"), I, I, INT, OWN(shift_right_signed)(a, b))
UNARY(NAMED("clz", "2"), INT, I, __builtin_clzg(a, WIDTH(I)))
UNARY(NAMED("ctz", "2"), INT, I, __builtin_ctzg(a, WIDTH(I)))
UNARY(NAMED("popcount", "2"), INT, I, __builtin_popcountg(a))

#undef I
#undef HALF
#undef HALF_WIDTH
#undef OWN
#undef NAMED
#undef Bits
