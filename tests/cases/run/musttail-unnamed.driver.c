#include <stdarg.h>
#include <stdio.h>

double direct(int, ...), indirect(int, ...);

void disturb(void) {
  char text[99];
  snprintf(text, sizeof text, "%d%d%d%d%d%g%g%g%g%g%g%g%g", 1, 2, 3, 4, 5, 1., 2., 3., 4., 5., 6., 7., 8.);
}

double total(int pairs, ...) {
  va_list list;
  va_start(list, pairs);
  double sum = 0;
  for (int i = 0; i < pairs; i++) {
    sum = 2 * sum + va_arg(list, int);
    sum += va_arg(list, double);
  }
  va_end(list);
  return sum;
}

#define PAIRS 1, .5, 2, 1.5, 3, 2.5, 4, 3.5, 5, 4.5, 6, 5.5, 7, 6.5, 8, 7.5, 9, 8.5, 10, 9.5
int main(void) { return direct(11, PAIRS) != total(10, PAIRS) || indirect(10, PAIRS) != total(10, PAIRS); }
