// The runtime, as one unit. Each function and variable becomes an archive member of its own, so a
// variable cannot be `static`. docs/runtime.md lists the macros that tell of the target.

#include "common.h"

#include "arithmetic/arithmetic.c"
#include "atomics.c"
#include "memory.c"
#include "process.c"
#include "start.c"
