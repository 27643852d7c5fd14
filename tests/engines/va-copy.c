// A copy of an argument list goes on by itself from where it was made, in registers or on the stack.
#include <stdarg.h>

enum { PAIRS = 11 };
#define PAIR(n) n * 0x100000001LL, n + 0.5
#define ALL PAIR(0), PAIR(1), PAIR(2), PAIR(3), PAIR(4), PAIR(5), PAIR(6), PAIR(7), PAIR(8), PAIR(9), PAIR(10)
#define READS(list, n) (va_arg(list, long long) == n * 0x100000001LL && va_arg(list, double) == n + 0.5)

#define DEFINE(name, va) \
  __attribute__((noinline)) int name(int skipped, ...) { \
    va##_list list, copy; \
    int good = 1; \
    va##_start(list, skipped); \
    for (int n = 0; n < skipped; n++) good &= READS(list, n); \
    va##_copy(copy, list); \
    for (int n = skipped; n < PAIRS; n++) good &= READS(list, n); \
    va##_end(list); \
    for (int n = skipped; n < PAIRS; n++) good &= READS(copy, n); \
    va##_end(copy); \
    return good; \
  }

DEFINE(reads_twice, __builtin_va)
#ifdef __x86_64__
__attribute__((ms_abi)) DEFINE(reads_twice_as_windows, __builtin_ms_va)
#endif

int main(void) {
  for (int skipped = 0; skipped < PAIRS; skipped++) {
    if (!reads_twice(skipped, ALL)) return 1;
#ifdef __x86_64__
    if (!reads_twice_as_windows(skipped, ALL)) return 2;
#endif
  }
  return 0;
}
