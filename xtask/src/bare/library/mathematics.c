// The functions of <math.h> that newlib has under other names, and a few small ones.
#include "library.h"

// newlib's sum of exponents may overflow.
#define LIMITED(exponent) ((exponent) > 9999 ? 9999 : (exponent) < -9999 ? -9999 : (exponent))

// On MSP430 clang makes `a > b` true of a NaN, so `fmax` does without it. newlib's `trunc` and `round`
// need an `int` of 32 bits.
#define OF_TYPE(T, suffix)                                                                   \
  T __ieee754_sqrt##suffix(T), __ieee754_fmod##suffix(T, T), scalbn##suffix(T, int), rint##suffix(T); \
  T floor##suffix(T), fabs##suffix(T), copysign##suffix(T, T);                               \
  WEAK T sqrt##suffix(T a) { return __ieee754_sqrt##suffix(a); }                             \
  WEAK T fmod##suffix(T a, T b) { return __ieee754_fmod##suffix(a, b); }                     \
  WEAK T ldexp##suffix(T a, int exponent) { return scalbn##suffix(a, LIMITED(exponent)); }   \
  WEAK T trunc##suffix(T a) { return copysign##suffix(floor##suffix(fabs##suffix(a)), a); }  \
  WEAK T round##suffix(T a) {                                                                \
    T whole = trunc##suffix(a);                                                              \
    return whole + copysign##suffix(fabs##suffix(a - whole) < 0.5f ? 0 : 1, a);              \
  }                                                                                          \
  WEAK T nearbyint##suffix(T a) { return rint##suffix(a); }                                  \
  WEAK T roundeven##suffix(T a) { return rint##suffix(a); }                                  \
  WEAK T fmin##suffix(T a, T b) { return a < b || b != b ? a : b; }                          \
  WEAK T fmax##suffix(T a, T b) { return -fmin##suffix(-a, -b); }

OF_TYPE(float, f)
OF_TYPE(double, )

double __ieee754_pow(double, double);
WEAK double pow(double a, double b) { return __ieee754_pow(a, b); }
WEAK double nan(const char *text) { return __builtin_nan(""); }
