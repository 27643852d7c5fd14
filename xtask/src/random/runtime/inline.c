// Runs the functions of random inline assembly. Each gives 0, or the number of its first value that is wrong.
#include "driver.h"

extern int (*const subjects[])(void);
extern const size_t subject_count;

static void run(size_t index) {
  int wrong = subjects[index]();
  REQUIRE(!wrong, "value %d is wrong", wrong);
}

int main(int argc, char **argv) { return run_cases(argv, subject_count, run); }
