// Shuffles, conversions and shifts of vectors give each lane its value, with each of x86-64's sets of instructions.
// targets: x86_64
// cflags: -Wno-psabi
#include <stdint.h>
#include <stdio.h>

static _Alignas(128) unsigned char first[128], second[128], out[256];
static int failures;

#define VECTOR(T, N) T __attribute__((vector_size(sizeof(T) * N), may_alias))
// The expected value reads each lane by itself.
#define LANE(T, bytes, i) ((volatile T __attribute__((may_alias)) *)bytes)[i]
#define HOLDS(T, count, expected)                                                                                      \
  __asm__ volatile("" ::: "memory");                                                                                   \
  _Pragma("nounroll") for (int i = 0; i < count; i++) if (LANE(T, out, i) != (T)(expected)) {                          \
    failures += printf("%s, line %d, lane %d\n", set, __LINE__, i);                                                    \
    break;                                                                                                             \
  }

#define PICKS(T, N, other, of_other, ...) {                                                                            \
    static const int picks[] = {__VA_ARGS__};                                                                          \
    enum { count = sizeof picks / sizeof *picks };                                                                     \
    typedef VECTOR(T, N) V;                                                                                            \
    *(VECTOR(T, count) *)out = __builtin_shufflevector(*(V *)first, other, __VA_ARGS__);                               \
    HOLDS(T, count, picks[i] < 0 ? LANE(T, out, i) : picks[i] < N ? LANE(T, first, picks[i]) : of_other)               \
  }
// With a second vector, and with zeros.
#define SHUFFLE(T, N, ...)                                                                                             \
  PICKS(T, N, *(V *)second, LANE(T, second, picks[i] - N), __VA_ARGS__) PICKS(T, N, (V){0}, 0, __VA_ARGS__)
#define CONVERT(T, N, U)                                                                                               \
  *(VECTOR(U, N) *)out = __builtin_convertvector(*(VECTOR(T, N) *)first, VECTOR(U, N));                                \
  HOLDS(U, N, LANE(T, first, i))
#define EACH(T, N, formula) {                                                                                          \
    VECTOR(T, N) a = *(VECTOR(T, N) *)first, b = *(VECTOR(T, N) *)second;                                              \
    *(VECTOR(T, N) *)out = formula;                                                                                    \
    HOLDS(T, N, ({ T a = LANE(T, first, i), b = LANE(T, second, i); formula; }))                                       \
  }
#define RUN4(n) n, n + 1, n + 2, n + 3
#define RUN8(n) RUN4(n), RUN4(n + 4)

static inline __attribute__((always_inline)) void all(const char *set) {
  SHUFFLE(uint8_t, 16, RUN8(3), RUN8(11))
  SHUFFLE(uint8_t, 16, 0, 17, 2, 3, 20, 5, 6, 23, RUN8(8))
  SHUFFLE(uint8_t, 16, 7, 30, 1, 1, 18, 9, 15, 4, RUN8(20))
  SHUFFLE(uint16_t, 8, 3, 0, 2, 2, RUN4(4))
  SHUFFLE(uint16_t, 8, RUN4(0), 7, 5, -1, 4)
  SHUFFLE(uint16_t, 8, 0, 9, 10, 3, 4, 13, 6, 7)
  SHUFFLE(uint32_t, 4, RUN4(1))
  SHUFFLE(uint32_t, 4, RUN4(4), RUN4(0))
  SHUFFLE(uint32_t, 8, 0, 8, 1, 9, 4, 12, 5, 13)
  SHUFFLE(uint32_t, 8, 0, 8, 1, 9, 2, 10, 3, 11)
  SHUFFLE(uint32_t, 8, 0, 2, 4, 6, 8, 10, 12, 14)
  SHUFFLE(uint32_t, 8, 7, 6, 5, 4, 3, 2, 1, 0)
  SHUFFLE(uint32_t, 8, 0, 9, 2, 3, 12, 13, 6, 15)
  SHUFFLE(uint32_t, 8, RUN4(4), RUN4(8))
  SHUFFLE(uint32_t, 8, -1, -1, -1, 7, -1, -1, -1, 11)
  SHUFFLE(uint32_t, 8, 5, 1, 14, 9)
  SHUFFLE(uint64_t, 4, 1, 4, 3, 6)
  SHUFFLE(uint64_t, 4, 3, 0, 1, 2)
  SHUFFLE(uint64_t, 4, 2, 2, 2, 2)
  SHUFFLE(uint16_t, 16, RUN8(1), RUN8(9))
  SHUFFLE(uint16_t, 16, 0, 17, 2, 3, RUN4(20), RUN8(8))
  SHUFFLE(uint8_t, 32, RUN8(5), 13, 14, 15, 32, RUN4(33), RUN8(21), 29, 30, 31, 48, RUN4(49))
  SHUFFLE(uint8_t, 32, RUN8(31), RUN8(9), RUN8(50), RUN8(3))

  CONVERT(uint8_t, 16, uint16_t) CONVERT(int8_t, 32, int16_t) CONVERT(int8_t, 8, int64_t) CONVERT(uint16_t, 4, uint32_t)
  CONVERT(int32_t, 12, int64_t) CONVERT(uint32_t, 16, uint8_t) CONVERT(uint64_t, 4, uint32_t)
  CONVERT(int32_t, 4, double) CONVERT(int32_t, 8, float) CONVERT(uint8_t, 8, float) CONVERT(int16_t, 2, double)

  EACH(uint32_t, 8, a << 8 | a >> 24) EACH(uint64_t, 4, a << 13 | b >> 51) EACH(uint16_t, 8, a << 8 | a >> 8)
  EACH(int8_t, 32, a >> 3) EACH(int64_t, 4, a >> 37) EACH(uint32_t, 8, a << (b & 31)) EACH(uint64_t, 8, a * b)
}

#define WITH(name, features) __attribute__((target(features), noinline)) static void name(void) { all(features); }
WITH(sse2, "sse2") WITH(ssse3, "ssse3") WITH(sse4, "sse4.2") WITH(avx, "avx") WITH(avx2, "avx2")

int main(void) {
  for (int i = 0; i < 128; i++) {
    first[i] = 37 * i + 11;
    second[i] = 250 - 101 * i;
  }
  sse2(), ssse3(), sse4(), avx(), avx2();
  return failures != 0;
}
