// Loops, recursion, a switch, soft floats and calls of the runtime.
#include <string.h>
#include <unistd.h>

static void print(const char *text) { write(1, text, strlen(text)); }

static void print_number(long long number) {
  if (number >= 10) print_number(number / 10);
  write(1, &"0123456789"[number % 10], 1);
}

static long long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int main(int argc, char **argv) {
  for (int n = argc; n <= 17; n += 4) {
    switch (n % 5) {
    case 0: print("a multiple of five"); break;
    case 1: print_number(fibonacci(n)); break;
    case 2: print("two more"); break;
    case 3: print_number(1e9 * fibonacci(n) / fibonacci(n - 1)); break;
    default: print(fibonacci(n) % 2 ? "odd" : "even");
    }
    print("\n");
  }
}
