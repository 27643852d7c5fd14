// clang compiles this, and so calls the helpers of Arm's run-time ABI. The runtime must have them.

#define CHECK(condition) if (!(condition)) return __LINE__ % 255 + 1

volatile int i = -1000, j = 7;
volatile unsigned u = 4000000000u, v = 9;
volatile long long k = -0x123456789abcLL, l = 0x10001;
volatile unsigned long long m = 0xfedcba9876543210u, n = 0x1234567890u;
volatile float f = 2.5f, g = -4, not_a_float = __builtin_nanf("");
volatile double d = 1e10, e = -0.25, not_a_double = __builtin_nan("");
volatile __fp16 half;
volatile unsigned length = 37;
unsigned words[10];
char bytes[40];

int main(void) {
  int a = i, b = j;
  unsigned c = u, w = v;
  CHECK(i / j == -142 && a % b == -6 && u / v == 444444444 && c % w == 4);
  CHECK(k / l == -0x123456789abcLL / 0x10001 && k % l == -0x123456789abcLL % 0x10001);
  CHECK(m / n == 0xfedcba9876543210u / 0x1234567890u && m % n == 0xfedcba9876543210u % 0x1234567890u);
  CHECK(m * n == 0xfedcba9876543210u * 0x1234567890u);
  CHECK(m << length == 0xfedcba9876543210u << 37 && m >> length == 0xfedcba9876543210u >> 37 && k >> j == -0x2468acf136);

  CHECK(f + g == -1.5f && f - g == 6.5f && f * g == -10 && f / g == -0.625f);
  CHECK(d + e == 9999999999.75 && d - e == 10000000000.25 && d * e == -2.5e9 && d / e == -4e10);
  CHECK(g < f && g <= g && f > g && f >= f && !(f < f) && !(f <= g) && !(g > g) && !(g >= f));
  CHECK(e < d && e <= e && d > e && d >= d && !(d < d) && !(d <= e) && !(e > e) && !(e >= d));
  CHECK(!(not_a_float < f) && !(not_a_float <= f) && !(not_a_float > f) && !(not_a_float >= f) && not_a_float != f);
  CHECK(!(not_a_double < d) && !(not_a_double <= d) && !(not_a_double > d) && !(not_a_double >= d));
  CHECK(__builtin_isunordered(f, not_a_float) && __builtin_isunordered(d, not_a_double) && !__builtin_isunordered(d, e));
  CHECK((int)g == -4 && (unsigned)f == 2 && (long long)g == -4 && (unsigned long long)f == 2);
  CHECK((int)e == 0 && (unsigned)-e == 0 && (long long)-d == -10000000000 && (unsigned long long)d == 10000000000);
  CHECK((float)i == -1000 && (float)u == 4e9f && (float)l == 65537 && (float)n == (float)0x1234567890u);
  CHECK((double)i == -1000 && (double)u == 4e9 && (double)k == -0x123456789abcLL && (double)n == 0x1234567890u);
  CHECK((double)f * d == 2.5e10 && (float)e == -0.25f);
  half = f;
  CHECK(half == 2.5f);
  half = e;
  CHECK(half == -0.25f);

  __builtin_memset(bytes + 1, j, length);
  CHECK(bytes[0] == 0 && bytes[1] == 7 && bytes[37] == 7 && bytes[38] == 0);
  __builtin_memcpy(words, bytes, length);
  CHECK(words[0] == 0x07070700 && words[9] == 7);
  __builtin_memmove(bytes + 1, bytes, length);
  CHECK(bytes[1] == 0 && bytes[2] == 7);
  __builtin_memset(words, 0, length - 1);
  CHECK(words[8] == 0 && words[9] == 7);
  return 0;
}
