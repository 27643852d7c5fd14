// The atomic operations, on one thread.
#include "library.h"
#include "../../../../runtime/atomics.c"
