// Variables of every kind that C has. A debugger prints them at each call of stop_here.
#include <stdarg.h>

typedef unsigned char byte;
enum colour { red, green = 5, blue = -3 };
struct flags { unsigned low : 3; int middle : 11; unsigned long long high : 40; _Bool last : 1; };
struct node { struct node *next; union { int whole; byte bytes[4]; }; const char *name; };
struct large { long words[6]; double weight; };
typedef int four __attribute__((vector_size(16)));

struct node tail = {0, {0x01020304}, "tail"};
static const short table[2][3] = {{1, 2, 3}, {-4, -5, -6}};
volatile int sink;
#if defined __linux__ && !defined __hexagon__
__thread int first_own = 11, second_own = 12;
#endif

__attribute__((noinline)) void stop_here(void) { sink++; }

static inline __attribute__((always_inline)) int twice(int half) {
  static int calls = 40;
  int whole = half * 2;
  calls++;
  stop_here();
  return whole;
}

static int varying(int rows, int columns) {
  int grid[rows][columns];
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++) grid[row][column] = 10 * row + column;
  int corner = grid[rows - 1][columns - 1];
  stop_here();
  return corner;
}

static struct large by_value(struct large given, char a, short b, int c, long d, long long e, float f, double g,
                             int h) {
  _Alignas(64) struct large made = given;
  made.words[0] = a + b + c + d + e + h;
  made.weight = f + g;
  stop_here();
  return made;
}

static int sum(int count, ...) {
  int total = 0;
  {
    va_list rest;
    va_start(rest, count);
    while (count--) total += va_arg(rest, int);
    va_end(rest);
  }
  stop_here();
  return total;
}

int main(void) {
  enum colour colour = blue;
  struct flags flags = {5, -700, 0x123456789aull, 1};
  struct node head = {&tail, {-2}, "head"};
  struct large large = {{1, 2, 3, 4, 5, 6}, 0.5};
  long double precise = 1.25;
  _Complex float complex = 3;
  four lanes = {1, -2, 3, -4};
  int (*call)(int, ...) = sum;
  int shadowed = table[1][2];
  {
    static long shadowed = 77;
    shadowed++;
    stop_here();
  }
  sink = twice(shadowed) + twice(colour);
  sink = varying(2, 3) + varying(3, 2);
  large = by_value(large, 'a', -2, 3, -4, 1ll << 40, 1.5f, -2.25, 9);
  sink = call(3, 10, 20, 30);
  stop_here();
  return 0;
}
