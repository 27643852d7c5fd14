#pragma once

#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

#ifdef __cplusplus
extern "C" {
#endif

int atexit(void (*)(void));
__attribute__((__noreturn__)) void exit(int);
__attribute__((__noreturn__)) void abort(void);

#ifdef __cplusplus
}
#endif
