// A chain of calls for a debugger to walk. Each callee prints how far from main it returns to.
#include <stdio.h>

#define REPORT() printf("%ld\n", (long)((char *)__builtin_return_address(0) - (char *)main))

int main(int argc, char **argv);
volatile int sink;

__attribute__((noinline)) int inner(int depth) {
  REPORT();
  sink = depth; // in inner
  return sink;
}

__attribute__((noinline)) int middle(int depth) {
  REPORT();
  volatile char grown[depth + 100];
  grown[depth] = 1;
  int result = inner(depth + 1); // in middle
  return result + grown[depth];
}

__attribute__((noinline)) int outer(int depth) {
  REPORT();
  int total = 0;
  for (int i = 0; i < depth; i++) {
    total += middle(depth + 1); // in outer
  }
  return total;
}

int main(int argc, char **argv) {
  int result = outer(argc); // in main
  return result != 4;
}
