// Each thread counts in a variable of its own, and all of them in a shared one.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

_Thread_local int own;
atomic_int shared;

static void *count(void *unused) {
  for (int i = 0; i < 10000; i++) {
    own++;
    shared++;
  }
  return (void *)(long)own;
}

int main(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, count, 0);
  for (int i = 0; i < 4; i++) {
    void *counted;
    pthread_join(threads[i], &counted);
    printf("thread %d: %ld\n", i, (long)counted);
  }
  printf("main: %d, shared: %d\n", own, shared);
}
