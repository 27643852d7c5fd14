#include <string.h>
#include <unistd.h>

static void print(const char *text) { write(1, text, strlen(text)); }

static void print_number(unsigned long long number) {
  if (number >= 10) print_number(number / 10);
  write(1, &"0123456789"[number % 10], 1);
}

static unsigned long long factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

int main(int argc, char **argv) {
  print("20! = ");
  print_number(factorial(19 + argc));
  print("\n");
}
