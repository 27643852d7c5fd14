// A program for any processor, with each kind of reference that an assembler and a linker must resolve.
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[] = {"none", "one", "two", "three", "four", "five"};
static long totals[6] = {1, 10, 100, 1000, 10000, 100000};
static volatile int started;
static jmp_buf way_out;
extern int absent(void) __attribute__((weak));

__attribute__((constructor)) static void start(void) { started = 6; }

__attribute__((noinline)) static long step(int way, long value) {
  switch (way) {
    case 0: return value + 0x12345;
    case 1: return value * totals[3];
    case 2: return value / 7;
    case 3: return value ^ (long)strlen(names[value % 6]);
    case 4: return (long)floor(value * 0.37);
    case 5: return -value;
    default: longjmp(way_out, way);
  }
}

static int descending(const void *a, const void *b) { return (*(long *)a < *(long *)b) - (*(long *)a > *(long *)b); }

int main(void) {
  for (int way = 0; way < started; way++) totals[way] = step(way, totals[way]);
  qsort(totals, started, sizeof *totals, descending);
  for (int index = 0; index < started; index++) printf("%-6s%ld\n", names[index], totals[index]);
  if (!setjmp(way_out)) step(started, 0);
  return absent != 0 || totals[0] != 74566;
}
