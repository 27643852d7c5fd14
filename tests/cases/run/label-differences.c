// A table of distances between labels, in each width, leads to the right blocks.
#include <stdint.h>

#define JUMP_BY(type) \
  __attribute__((noinline)) int jump_by_##type(int index) { \
    static const type distances[] = {&&first - &&second, &&second - &&second, &&third - &&second}; \
    goto *(&&second + distances[index]); \
  first: \
    sink += 1; \
  second: \
    sink += 10; \
  third: \
    return sink; \
  }

volatile int sink;

JUMP_BY(int)
JUMP_BY(intptr_t)

int main(void) {
  int (*volatile functions[])(int) = { jump_by_int, jump_by_intptr_t};
  for (int i = 0; i < 2; i++) {
    sink = 0;
    if (functions[i](2) != 0 || functions[i](1) != 10 || functions[i](0) != 21) return 1;
  }
  return 0;
}
