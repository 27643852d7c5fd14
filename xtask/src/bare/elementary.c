// The elementary functions that newlib has only under other names, or behind wrappers that set `errno`.

#define UNARY(T, name) T __ieee754_##name(T); T name(T a) { return __ieee754_##name(a); }
#define OF_TYPE(T, suffix)                                                                   \
  UNARY(T, acos##suffix) UNARY(T, asin##suffix) UNARY(T, cosh##suffix) UNARY(T, sinh##suffix) \
  UNARY(T, exp##suffix) UNARY(T, log##suffix) UNARY(T, log10##suffix)                        \
  T __ieee754_atan2##suffix(T, T), __ieee754_pow##suffix(T, T);                              \
  T atan2##suffix(T a, T b) { return __ieee754_atan2##suffix(a, b); }                        \
  T exp2##suffix(T a) { return __ieee754_pow##suffix(2, a); }                                \
  T exp10##suffix(T a) { return __ieee754_pow##suffix(10, a); }                              \
  T log2##suffix(T a) { return log##suffix(a) / log##suffix(2); }

OF_TYPE(float, f)
OF_TYPE(double, )

float powf(float a, float b) { return __ieee754_powf(a, b); }

// What newlib's own functions give at an overflow, and for no number.
double __math_oflow(unsigned long is_negative) { return is_negative ? -__builtin_inf() : __builtin_inf(); }
float __math_oflowf(unsigned long is_negative) { return __math_oflow(is_negative); }
float nanf(const char *text) { return __builtin_nanf(""); }
