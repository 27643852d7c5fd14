// Usage: helpers COUNT
// Holds each arithmetic helper, under the name `ours_NAME`, against the host's instructions and libraries.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 bits;
typedef int32_t si;
typedef int64_t di;
typedef __int128 ti;
typedef uint32_t unsi;
typedef uint64_t undi;
typedef bits unti;
typedef _Float16 hf;
typedef float sf;
typedef double df;
#if __LDBL_MANT_DIG__ == 64
typedef long double xf;
typedef __float128 tf;
#define WITH_XF(...) __VA_ARGS__
#else
typedef long double tf;
#define WITH_XF(...)
#endif

static long count;
static int helpers, failures;

static uint64_t draw(void) {
  static uint64_t state;
  uint64_t mixed = state += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
  mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
  return mixed ^ mixed >> 32;
}

static bits ones(int width) { return width == 0 ? 0 : ~(bits)0 >> (128 - width); }

// Few bits, long runs and their neighbours make ties, carries and exact results, which random bits hardly ever do.
static bits pattern(int width) {
  bits noise = (bits)draw() << 64 | draw();
  bits low = ones(draw() % (width + 1));
  bits other = ones(draw() % (width + 1));
  bits choices[] = {noise,       noise & low, noise & ~low, noise | low,
                    low ^ other, draw() % 3,  low + draw() % 3, (low + 1) | (other + 1) | (draw() & 1)};
  bits chosen = choices[draw() % 8];
  return (draw() % 4 == 0 ? ~chosen : chosen) & ones(width);
}

static bits float_pattern(int exponent_bits, int fraction_bits, bool stores_leading_bit) {
  static int previous;
  // Where a narrower format or an integer ends, or its subnormals do.
  static const int edges[] = {0, 15, -14, -24, 31, 63, 127, -126, -149, 1023, -1022, -1074};
  int most = (1 << exponent_bits) - 1;
  int near = (int)(draw() % 5) - 2;
  int within = (int)(draw() % (2 * fraction_bits + 9)) - fraction_bits - 4;
  int choices[] = {draw(),          near,         previous + near,   previous + within,
                   most / 2 + within, most / 2 + edges[draw() % 12] + near, most / 2 - previous + within,
                   draw() % 2 * most};
  int field = previous = choices[draw() % 8] & most;
  bits value = (bits)(draw() & 1) << exponent_bits | field;
  if (stores_leading_bit) value = value << 1 | (field != 0);
  return value << fraction_bits | pattern(fraction_bits);
}

// The hosts that run this are little-endian.
#define TYPE(T, size, drawn)                                                                     \
  static T draw_##T(void) { bits value = drawn; T x; memcpy(&x, &value, sizeof x); return x; }   \
  static bits bits_##T(T x) { bits value = 0; memcpy(&value, &x, size); return value; }          \
  static bool same_##T(T x, T y) { return bits_##T(x) == bits_##T(y) || (x != x && y != y); }
TYPE(si, 4, pattern(32)) TYPE(di, 8, pattern(64)) TYPE(ti, 16, pattern(128))
TYPE(unsi, 4, pattern(32)) TYPE(undi, 8, pattern(64)) TYPE(unti, 16, pattern(128))
TYPE(hf, 2, float_pattern(5, 10, false)) TYPE(sf, 4, float_pattern(8, 23, false))
TYPE(df, 8, float_pattern(11, 52, false)) TYPE(tf, 16, float_pattern(15, 112, false))
WITH_XF(TYPE(xf, 10, float_pattern(15, 63, true)))

static void report(const char *name, bits a, bits b, bits actual, bits expected) {
  bits all[] = {a, b, actual, expected};
  const char *titles[] = {"of", "and", "gives", "and not"};
  printf("%s", name);
  for (int i = 0; i < 4; i++) printf(" %s %lx_%016lx", titles[i], (uint64_t)(all[i] >> 64), (uint64_t)all[i]);
  printf("\n");
  failures++;
}

// `actual` and `expected` are expressions in `a` and `b`, and `ours` is the helper. Only defined cases count.
#define CHECK(name, prototype, R, A, B, is_defined, actual, expected)                  \
  {                                                                                    \
    extern __typeof__(prototype) ours_##name;                                          \
    __typeof__(prototype) *ours = ours_##name;                                         \
    helpers++;                                                                         \
    for (long done = 0; done < count;) {                                               \
      A a = draw_##A();                                                                \
      B b = draw_##B();                                                                \
      if (!(is_defined)) continue;                                                     \
      done++;                                                                          \
      R got = actual, wanted = expected;                                               \
      if (same_##R(got, wanted)) continue;                                             \
      report(#name, bits_##A(a), bits_##B(b), bits_##R(got), bits_##R(wanted));        \
      break;                                                                           \
    }                                                                                  \
  }
#define UNARY(name, R, A, is_defined, expected) CHECK(name, R(A), R, A, si, is_defined, ours(a), expected)
#define BINARY(name, T, is_defined, expected) CHECK(name, T(T, T), T, T, T, is_defined, ours(a, b), expected)
#define WIDTH(T) (8 * (int)sizeof(T))

#define SHIFT(name, T, operator) \
  CHECK(name, T(T, int), T, T, si, true, ours(a, b & (WIDTH(T) - 1)), a operator (b & (WIDTH(T) - 1)))
#define DIVIDES(I) (b != 0 && (b != -1 || a != (I)((un##I)1 << (WIDTH(I) - 1))))
#define INTEGER(I)                                                                     \
  BINARY(__mul##I##3, un##I, true, a * b)                                              \
  BINARY(__udiv##I##3, un##I, b != 0, a / b)                                           \
  BINARY(__umod##I##3, un##I, b != 0, a % b)                                           \
  BINARY(__div##I##3, I, DIVIDES(I), a / b)                                            \
  BINARY(__mod##I##3, I, DIVIDES(I), a % b)                                            \
  SHIFT(__ashl##I##3, un##I, <<) SHIFT(__lshr##I##3, un##I, >>) SHIFT(__ashr##I##3, I, >>) \
  UNARY(__clz##I##2, si, un##I, a != 0, __builtin_clzg(a))                             \
  UNARY(__ctz##I##2, si, un##I, a != 0, __builtin_ctzg(a))                             \
  UNARY(__popcount##I##2, si, un##I, true, __builtin_popcountg(a))

// A third of the comparisons are of a number with itself.
#define COMPARE(stem, F, operator) \
  CHECK(__##stem##F##2, long(F, F), si, F, F, (b = draw() % 3 ? b : a, true), ours(a, b) operator 0, a operator b)
#define LIMIT(width) ((tf)((bits)1 << ((width) - 1)))
#define WITH_INTEGER(F, I)                                                             \
  UNARY(__fix##F##I, I, F, (tf)a >= -LIMIT(WIDTH(I)) && (tf)a < LIMIT(WIDTH(I)), (I)(tf)a) \
  UNARY(__fixuns##F##I, un##I, F, a > -1 && (tf)a < 2 * LIMIT(WIDTH(I)), (un##I)(tf)a)  \
  UNARY(__float##I##F, F, I, true, (F)a)                                               \
  UNARY(__floatun##I##F, F, un##I, true, (F)a)
#define FLOAT(F)                                                                       \
  BINARY(__add##F##3, F, true, a + b) BINARY(__sub##F##3, F, true, a - b)              \
  BINARY(__mul##F##3, F, true, a * b) BINARY(__div##F##3, F, true, a / b)              \
  UNARY(__neg##F##2, F, F, true, -a)                                                   \
  COMPARE(eq, F, ==) COMPARE(ne, F, !=) COMPARE(lt, F, <)                              \
  COMPARE(le, F, <=) COMPARE(gt, F, >) COMPARE(ge, F, >=)                              \
  CHECK(__unord##F##2, long(F, F), si, F, F, true, ours(a, b) != 0, a != a || b != b)  \
  WITH_INTEGER(F, si) WITH_INTEGER(F, di) WITH_INTEGER(F, ti)
#define BETWEEN(A, B) UNARY(__extend##A##B##2, B, A, true, (B)a) UNARY(__trunc##B##A##2, A, B, true, (A)a)

#define MATH_1(name, F) { F name(F); UNARY(name, F, F, true, name(a)) }
#define MATH_2(name, F, is_defined) { F name(F, F); BINARY(name, F, is_defined, name(a, b)) }
// C leaves open which of two zeros is the lesser, and what a signalling NaN gives.
#define ARE_ORDERED (a < b || a > b)
#define MATH(F, suffix)                                                                \
  MATH_1(trunc##suffix, F) MATH_1(ceil##suffix, F) MATH_1(floor##suffix, F) MATH_1(round##suffix, F) \
  MATH_1(roundeven##suffix, F) MATH_1(rint##suffix, F) MATH_1(nearbyint##suffix, F) MATH_1(sqrt##suffix, F) \
  MATH_2(copysign##suffix, F, true) MATH_2(fmin##suffix, F, ARE_ORDERED) MATH_2(fmax##suffix, F, ARE_ORDERED) \
  /* Each bit of a quotient is a step. */                                              \
  MATH_2(fmod##suffix, F, !(a / b > 0x1p200 || a / b < -0x1p200) || draw() % 256 == 0) \
  { F __powi##F##2(F, int); CHECK(__powi##F##2, F(F, int), F, F, si, true, ours(a, b % 40), __powi##F##2(a, b % 40)) }

int main(int argc, char **argv) {
  count = argc == 2 ? atol(argv[1]) : 0;
  INTEGER(si) INTEGER(di) INTEGER(ti)
  FLOAT(hf) FLOAT(sf) FLOAT(df) FLOAT(tf)
  BETWEEN(hf, sf) BETWEEN(hf, df) BETWEEN(hf, tf) BETWEEN(sf, df) BETWEEN(sf, tf) BETWEEN(df, tf)
  MATH(sf, f) MATH(df, ) MATH(tf, f128)
  WITH_XF(FLOAT(xf) MATH(xf, l) BETWEEN(hf, xf) BETWEEN(sf, xf) BETWEEN(df, xf) BETWEEN(xf, tf))
  printf("%d helpers, %ld cases each, %d failed\n", helpers, count, failures);
  return failures != 0 || count == 0;
}
