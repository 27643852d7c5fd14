// Loops whose counters become pointers visit the same elements, stop at the same turn, and leave the same values.
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#if __clang__
#define PLAIN _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)")
#else
#define PLAIN
#endif

// Each loop is made twice. A volatile counter keeps the second as it is written.
#define LOOP(name, ...) \
  __attribute__((noinline)) long name(int32_t *a, int16_t *b, long n, long k) { \
    long i, sum = 0; __VA_ARGS__; return sum; } \
  __attribute__((noinline)) long name##_as_written(int32_t *a, int16_t *b, long n, long k) { \
    volatile long i; long sum = 0; __VA_ARGS__; return sum; }

LOOP(forwards, PLAIN for (i = 0; i < n; i++) a[i] += b[i + 1] - b[i])
LOOP(backwards, PLAIN for (i = n; i != 0; i--) a[i] = a[i - 1] + b[20 - i])
LOOP(strided, PLAIN for (i = 1; i < n; i++) sum += a[i * k] * b[i * 2 + k])
LOOP(sometimes, PLAIN for (i = 0; i < n; i++) if (b[i] & 1) a[i * 3] = b[i + 2]; else sum += a[i + 1])
LOOP(left_early, PLAIN for (i = 0; i != n; i++) { if (a[i] % 7 == k) break; b[i * 2] = 5; } sum = i)
LOOP(left_in_the_middle, PLAIN for (i = k;; i++) { sum += a[i]; if (i == n + k) break; b[i] = sum; })
LOOP(counter_used, PLAIN for (i = 0; i < n; i++) a[i * 2] = a[i * 2 + 1] + i)
LOOP(nested, for (long j = 0; j < k; j++) { PLAIN for (i = j; i < n; i++) a[i + j * 16] ^= b[i - j]; })
// The limit, scaled, is 0 again. Only the other way out ends the loop.
LOOP(far_limit, long limit = (long)((SIZE_MAX >> 2) + 1) + n;
     PLAIN for (i = 0; i != limit; i++) { sum += a[i]; if (b[i] == -1) break; })

#define BOTH(name) {name, name##_as_written}
static long (*const loops[][2])(int32_t *, int16_t *, long, long) = {
  BOTH(forwards), BOTH(backwards), BOTH(strided), BOTH(sometimes), BOTH(left_early), BOTH(left_in_the_middle),
  BOTH(counter_used), BOTH(nested), BOTH(far_limit),
};

enum { LENGTH = 64 };
static int32_t words[2][LENGTH];
static int16_t halves[2][LENGTH];

int main(void) {
  for (unsigned which = 0; which < sizeof loops / sizeof *loops; which++)
    for (long n = 0; n < 14; n += n < 2 ? 1 : 5)
      for (long k = 0; k < 4; k++) {
        long sums[2];
        for (int side = 0; side < 2; side++) {
          for (int i = 0; i < LENGTH; i++) {
            words[side][i] = i * 37 % 101;
            halves[side][i] = i == 40 ? -1 : i * 11 % 29;
          }
          sums[side] = loops[which][side](words[side], halves[side], n, k);
        }
        if (sums[0] != sums[1]) abort();
        for (int i = 0; i < LENGTH; i++)
          if (words[0][i] != words[1][i] || halves[0][i] != halves[1][i]) abort();
      }
  return 0;
}
