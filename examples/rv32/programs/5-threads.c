// A variable of this thread's own, and one that all threads share.
#include <stdatomic.h>

_Thread_local volatile int own = 3;
atomic_short shared;

int main(void) {
  for (int i = 0; i < 10; i++) atomic_fetch_add(&shared, own++);
  return shared;
}
