// Runs the callers of two halves of a program. Each passes constants to the other half, which counts the wrong ones.
#include "../../xtask/src/random/runtime/driver.h"

_Alignas(64) char original[64];
extern int (*const subject_callers[])(void), (*const reference_callers[])(void);

int check_same(const void *got, const void *wanted, size_t size) { return memcmp(got, wanted, size) != 0; }

// A `byval` argument is an aligned copy, and the callee's to destroy.
int check_copy(char *copy, const char *source, uintptr_t align) {
  int fault = copy == source || (uintptr_t)copy % (uint32_t)align || memcmp(copy, source, sizeof original);
  memset(copy, 0, sizeof original);
  return fault;
}

int main(void) {
  fill_randomly(original, sizeof original);
  for (int i = 0; subject_callers[i]; i++) {
    REQUIRE(!subject_callers[i](), "signature %d, calling the reference", i);
    REQUIRE(!reference_callers[i](), "signature %d, called by the reference", i);
  }
  return 0;
}
