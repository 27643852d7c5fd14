// The part of it that the library has, where Linux or qemu runs the program. A handler leaves by `siglongjmp`.
#pragma once
#include <setjmp.h>
#include <stddef.h>

#define SIGSEGV 11
#define SA_SIGINFO 4
#define SA_ONSTACK 0x8000000
#define SA_NODEFER 0x40000000

typedef int sig_atomic_t;

// These have Linux's layout.
typedef struct { int si_signo, si_errno, si_code; void *si_addr; } siginfo_t;
typedef struct { void *ss_sp; int ss_flags; size_t ss_size; } stack_t;
struct sigaction { void (*sa_sigaction)(int, siginfo_t *, void *); unsigned long sa_flags, unused[3]; };

int sigaction(int number, const struct sigaction *action, struct sigaction *old);
int sigaltstack(const stack_t *stack, stack_t *old);

// No signal is ever blocked, so there is no mask to save.
#define sigjmp_buf jmp_buf
#define sigsetjmp(buffer, saves_mask) setjmp(buffer)
#define siglongjmp longjmp
