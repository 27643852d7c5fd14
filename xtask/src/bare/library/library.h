// What the parts of the library share.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A test may define any of these functions itself.
#define WEAK __attribute__((weak))

#ifdef __arm__
enum { HOST_EXIT = 1, HOST_WRITE = 4, HOST_BRK = 45, HOST_MPROTECT = 125 };
enum { HOST_SIGACTION = 174, HOST_SIGALTSTACK = 186 };
#else
enum { HOST_EXIT = 93, HOST_WRITE = 64, HOST_BRK = 214, HOST_MPROTECT = 226 };
enum { HOST_SIGACTION = 134, HOST_SIGALTSTACK = 132 };
#endif
// Under Linux the fourth argument is 8, the size of a set of signals.
intptr_t __host(intptr_t first, intptr_t second, intptr_t third, intptr_t number);
