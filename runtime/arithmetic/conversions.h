// Conversions between two formats, and between a format and the integers.

// By how many bits the digits of an `A` are too wide for a `B`.
#define EXCESS(A, B) (WIDTH(A) > WIDTH(B) ? WIDTH(A) - WIDTH(B) : 0)

// Rounds digits of an `A`, whose top bit is set, to a `B`.
#define ROUND_DIGITS(A, B, is_negative, scale, digits)                                       \
  __round_##B(is_negative, (scale) + EXCESS(A, B),                                           \
              (B##_bits)((digits) >> EXCESS(A, B)) | ((digits) >> EXCESS(A, B) << EXCESS(A, B) != (digits)))

#define FLOAT_TO_FLOAT(stem, A, B)                                                           \
  INLINE B##_bits A##_to_##B(A##_bits a) {                                                   \
    struct A##_parts x = A##_unpack(a);                                                      \
    if (x.kind == ZERO) return B##_zero(x.is_negative);                                      \
    if (x.kind == INFINITE) return B##_infinity(x.is_negative);                              \
    if (x.kind == FINITE) return ROUND_DIGITS(A, B, x.is_negative, x.scale, x.digits);       \
    return B##_nan(x.is_negative, (B##_bits)(x.digits >> EXCESS(A, B)) << EXCESS(B, A));     \
  }                                                                                          \
  UNARY("__" stem #A #B "2", B, A, A##_to_##B(a))

#define BETWEEN_FLOATS(narrow, wide)                                                         \
  FLOAT_TO_FLOAT("extend", narrow, wide)                                                     \
  FLOAT_TO_FLOAT("trunc", wide, narrow)

// C leaves open what is out of range. Here it gives the nearest integer, and a NaN counts as an infinity.
#define FLOAT_TO_INTEGER(F, I)                                                               \
  INLINE I##_bits F##_to_##I(F##_bits a, bool is_signed) {                                   \
    struct F##_parts x = F##_unpack(a);                                                      \
    int32_t length = x.scale + WIDTH(F);                                                     \
    if (x.kind == ZERO || length <= 0 || (x.is_negative && !is_signed)) return 0;            \
    if (x.kind != FINITE || length > WIDTH(I) - is_signed)                                   \
      return (~(I##_bits)0 >> is_signed) + x.is_negative;                                    \
    I##_bits magnitude = x.scale < 0 ? x.digits >> -x.scale : (I##_bits)x.digits << x.scale; \
    return I##_negated_if(x.is_negative, magnitude);                                         \
  }                                                                                          \
  UNARY("__fix" #F #I, I, F, F##_to_##I(a, true))                                            \
  UNARY("__fixuns" #F #I, I, F, F##_to_##I(a, false))

#define INTEGER_TO_FLOAT(I, F)                                                               \
  INLINE F##_bits I##_to_##F(bool is_negative, I##_bits magnitude) {                         \
    if (magnitude == 0) return 0;                                                            \
    /* Digits that fit need not start at the top. */                                         \
    int shift = EXCESS(I, F) > 0 ? __builtin_clzg(magnitude) : 0;                            \
    return ROUND_DIGITS(I, F, is_negative, -shift, magnitude << shift);                      \
  }                                                                                          \
  UNARY("__float" #I #F, F, I, I##_to_##F(I##_is_negative(a), I##_magnitude(a)))             \
  UNARY("__floatun" #I #F, F, I, I##_to_##F(false, a))

#define WITH_INTEGER(F, I) FLOAT_TO_INTEGER(F, I) INTEGER_TO_FLOAT(I, F)
#define WITH_INTEGERS(F) WITH_INTEGER(F, si) WITH_INTEGER(F, di) WITH_INTEGER(F, ti)
