// Runs the callers of two halves of a program. Each passes constants to the other half, which has them checked here.
#include "../../xtask/src/random/runtime/driver.h"

_Alignas(64) char original[64];
extern void (*const subject_callers[])(void), (*const reference_callers[])(void);
static const char *direction;
static int signature, checks;

void check_same(const void *got, const void *wanted, size_t size) {
  REQUIRE(!memcmp(got, wanted, size), "signature %d, %s: argument %d differs", signature, direction, checks);
  checks++;
}

// A `byval` argument is an aligned copy, and the callee's to destroy.
void check_copy(char *copy, int32_t align) {
  check_same(copy, original, sizeof original);
  REQUIRE(copy != original && (uintptr_t)copy % align == 0, "signature %d, %s: no aligned copy", signature, direction);
  memset(copy, 0, sizeof original);
}

int main(void) {
  fill_randomly(original, sizeof original);
  for (; subject_callers[signature]; signature++) {
    direction = "calling the reference", checks = 0;
    subject_callers[signature]();
    direction = "called by the reference", checks = 0;
    reference_callers[signature]();
  }
  CHECK(checks);
  return 0;
}
