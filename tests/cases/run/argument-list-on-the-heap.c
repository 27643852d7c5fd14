// The last call of a variadic function reads its arguments through a list that is not in its frame.
#include <stdarg.h>

static va_list list;
static long total;

__attribute__((noinline)) void add_two(void) {
  volatile char cover[512];
  for (int i = 0; i < 512; i++) cover[i] = -1;
  total = va_arg(list, long);
  total += va_arg(list, long);
}

__attribute__((noinline)) void add(int count, ...) {
  va_start(list, count);
  add_two();
}

int main(void) {
  add(2, 30L, 12L);
  return total != 42;
}
