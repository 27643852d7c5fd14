// Calls functions on a stack with a guard page, and prints what each returns or where in it a signal arises.
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

typedef long long function(long long, long long);
function checked, probed, unprobed;

enum { GUARD = 64 << 10, STACK = 64 << 10, BELOW = 1 << 20 };

static sigjmp_buf back;
static function *running;
static long long arguments[2];

static void report(int signal, siginfo_t *info, void *context) {
    mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
#if defined __x86_64__
    char *address = (char *)registers->gregs[REG_RIP];
#elif defined __aarch64__
    char *address = (char *)registers->pc;
#else
    char *address = (char *)registers->__gregs[REG_PC];
#endif
    printf("fault %td\n", address - (char *)running);
    siglongjmp(back, 1);
}

static void start(void) { printf("gives %lld\n", running(arguments[0], arguments[1])); }

static void run(char *stack, function *callee, long long a, long long b) {
    ucontext_t own, other;
    running = callee;
    arguments[0] = a;
    arguments[1] = b;
    getcontext(&other);
    other.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
    other.uc_link = &own;
    makecontext(&other, start, 0);
    if (!sigsetjmp(back, 1))
        swapcontext(&own, &other);
}

int main(void) {
    static char for_signals[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = for_signals, .ss_size = sizeof for_signals}, 0);
    int signals[] = {SIGSEGV, SIGILL, SIGTRAP, SIGFPE, SIGBUS};
    for (int index = 0; index < 5; index++)
        sigaction(signals[index], &(struct sigaction){.sa_sigaction = report, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);
    char *memory = mmap(0, BELOW + GUARD + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *guard = memory + BELOW, *stack = guard + GUARD;
    mprotect(guard, GUARD, PROT_NONE);

    run(stack, unprobed, 5, 0);
    run(stack, probed, 5, 0);
    for (int kind = 0; kind < 6; kind++)
        run(stack, checked, kind, (long long)guard);
    run(stack, checked, 6, 0);
    run(stack, checked, 6, -1);
    run(stack, checked, 6, 1LL << 62);
}
