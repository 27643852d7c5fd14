// After ten million tail calls the stack is where it is after two, and every argument has gone round as it should.
#include "../../xtask/src/random/runtime/driver.h"

#define TWELVE int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l

int bounce(int calls, TWELVE);
static int turns;
static void *level;

// Each turn moves the first argument to the end, and adds one to it.
int arrive(TWELVE) {
  int got[12] = {a, b, c, d, e, f, g, h, i, j, k, l};
  for (int n = 0; n < 12; n++) CHECK(got[n] == (n + turns) % 12 * 1000 + (n + turns) / 12);
  CHECK(!level || level == __builtin_frame_address(0));
  level = __builtin_frame_address(0);
  return turns;
}

int main(void) {
  for (turns = 1; turns <= 5000000; turns += 4999999)
    CHECK(bounce(2 * turns, 0, 1000, 2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000, 10000, 11000) == turns);
  return 0;
}
