// Products and quotients of complex numbers, which the front end calls with C's own types.

// A part of an infinite number as 0 or 1, which keeps its direction.
#define DIRECTION(T, part) ((T)(__builtin_isinf(part) ? 1 : 0) * (__builtin_signbit(part) ? -1 : 1))
#define ABSOLUTE(part) ((part) < 0 ? -(part) : (part))
#define IS_INFINITE(real, imaginary) (__builtin_isinf(real) || __builtin_isinf(imaginary))
#define IS_FINITE(real, imaginary) (__builtin_isfinite(real) && __builtin_isfinite(imaginary))
#define NUMBER_OR_ZERO(part) (__builtin_isnan(part) ? 0 : (part))

// A number is infinite if either part is, so where both parts of a result are NaNs, it is looked at again.
#define COMPLEX(T, letters)                                                                  \
  _Complex T JOIN(JOIN(__mul, letters), 3)(T a, T b, T c, T d) {                             \
    T real = a * c - b * d;                                                                  \
    T imaginary = a * d + b * c;                                                             \
    bool has_infinity = IS_INFINITE(a, b) || IS_INFINITE(c, d);                              \
    if (!__builtin_isnan(real) || !__builtin_isnan(imaginary) || !has_infinity)              \
      return __builtin_complex(real, imaginary);                                             \
    T p = IS_INFINITE(a, b) ? DIRECTION(T, a) : NUMBER_OR_ZERO(a);                           \
    T q = IS_INFINITE(a, b) ? DIRECTION(T, b) : NUMBER_OR_ZERO(b);                           \
    T r = IS_INFINITE(c, d) ? DIRECTION(T, c) : NUMBER_OR_ZERO(c);                           \
    T s = IS_INFINITE(c, d) ? DIRECTION(T, d) : NUMBER_OR_ZERO(d);                           \
    T infinity = __builtin_inff();                                                           \
    return __builtin_complex(infinity * (p * r - q * s), infinity * (p * s + q * r));        \
  }                                                                                          \
                                                                                             \
  _Complex T JOIN(JOIN(__div, letters), 3)(T a, T b, T c, T d) {                             \
    if (c == 0 && d == 0) return __builtin_complex(a / c, b / c);                            \
    T factor = 1;                                                                            \
    if (IS_INFINITE(a, b) && IS_FINITE(c, d)) {                                              \
      a = DIRECTION(T, a);                                                                   \
      b = DIRECTION(T, b);                                                                   \
      factor = __builtin_inff();                                                             \
    } else if (IS_INFINITE(c, d) && IS_FINITE(a, b)) {                                       \
      c = DIRECTION(T, c);                                                                   \
      d = DIRECTION(T, d);                                                                   \
      factor = 0;                                                                            \
    }                                                                                        \
    /* Dividing through by the divisor's greater part avoids its squares, which overflow. */ \
    bool is_steep = ABSOLUTE(c) < ABSOLUTE(d);                                               \
    T ratio = is_steep ? c / d : d / c;                                                      \
    T divisor = is_steep ? c * ratio + d : d * ratio + c;                                    \
    T real = is_steep ? a * ratio + b : b * ratio + a;                                       \
    T imaginary = is_steep ? b * ratio - a : b - a * ratio;                                  \
    return __builtin_complex(factor * (real / divisor), factor * (imaginary / divisor));     \
  }

COMPLEX(float, sc)
#if __DBL_MANT_DIG__ == 53
COMPLEX(double, dc)
#endif
#if __LDBL_MANT_DIG__ == 64
COMPLEX(long double, xc)
#elif __LDBL_MANT_DIG__ == 113
COMPLEX(long double, tc)
#endif
