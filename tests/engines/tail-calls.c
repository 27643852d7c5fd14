// After ten million tail calls the stack is where it is after two, and every argument has gone round as it should.
#include "../../xtask/src/random/runtime/driver.h"

#define TWELVE I a, I b, I c, I d, I e, I f, I g, I h, I i, I j, I k, I l

typedef int32_t I;
// On a small processor, a stack that grew would overflow long before this.
#define MOST_TURNS (IS_TINY ? 5000 : 5000000)

I bounce(I calls, TWELVE);
static I turns;
static void *level;

// Each turn moves the first argument to the end, and adds one to it.
I arrive(TWELVE) {
  I got[12] = {a, b, c, d, e, f, g, h, i, j, k, l};
  for (int n = 0; n < 12; n++) CHECK(got[n] == (n + turns) % 12 * 1000 + (n + turns) / 12);
  CHECK(!level || level == __builtin_frame_address(0));
  level = __builtin_frame_address(0);
  return turns;
}

int main(void) {
  for (turns = 1; turns <= MOST_TURNS; turns += MOST_TURNS - 1)
    CHECK(bounce(2 * turns, 0, 1000, 2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000, 10000, 11000) == turns);
  return 0;
}
