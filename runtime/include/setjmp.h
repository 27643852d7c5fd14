#pragma once

#include <machine/setjmp.h>

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((__returns_twice__)) int setjmp(jmp_buf);
__attribute__((__noreturn__)) void longjmp(jmp_buf, int);

#ifdef __cplusplus
}
#endif
