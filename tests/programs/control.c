// Loops, recursion, a switch, soft floats and the C library.
#include <stdio.h>

static long long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int main(int argc, char **argv) {
  for (int n = argc; n <= 25; n += 4) {
    switch (n % 5) {
    case 0: puts("a multiple of five"); break;
    case 1: printf("%d: %lld\n", n, fibonacci(n)); break;
    case 2: putchar('\n'); break;
    case 3: printf("%d: the ratio is %.9f\n", n, (double)fibonacci(n) / fibonacci(n - 1)); break;
    default: printf("%d: %s\n", n, fibonacci(n) % 2 ? "odd" : "even");
    }
  }
}
