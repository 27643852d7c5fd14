/* A program without a C library that needs all of a static linker. It exits with 42, or with the line of a fault. */

#include "machine.h"

#define CHECK(truth) ((truth) ? (void)0 : leave(__LINE__ + 100))

extern int from_archive(void), counter, table[];
extern void absent(void) __attribute__((weak));
extern int only_weakly_wanted __attribute__((weak));
int shared_common[2];
__attribute__((weak)) int overridden(void) { return 1; }
int *shared_common_of_other(void);

__attribute__((tls_model("local-exec"), aligned(64))) __thread int own_local = 7;
__attribute__((tls_model("local-exec"))) __thread long long own_zeros;
__attribute__((tls_model("initial-exec"))) extern __thread int other_local;

volatile int order;
__attribute__((constructor)) static void last(void) { order = order * 10 + 3; }
__attribute__((constructor(200))) static void second(void) { order = order * 10 + 2; }
extern void (*__init_array_start[])(void), (*__init_array_end[])(void);

__attribute__((section("walked"), used)) static const int first_walked = 5;
extern const int __start_walked[], __stop_walked[];

int *volatile pointer = &table[2];
int (*volatile function)(void) = from_archive;
volatile short narrow = -3;
volatile double wide = 2.5;

__attribute__((noinline)) static int choose(int which) {
    switch (which) {
    case 0: return counter;
    case 1: return table[1];
    case 2: return narrow;
    case 3: return overridden();
    case 4: return *pointer;
    case 5: return function();
    default: return 0;
    }
}

__attribute__((noinline)) static void check_all(void) {
    for (void (**each)(void) = __init_array_start; each != __init_array_end; each++) (*each)();
    CHECK(order == 123);
    int sum = 0;
    for (volatile int which = 0; which < 7; which++) sum += choose(which);
    CHECK(sum == 11 + 20 - 3 + 2 + 30 + 9);
    CHECK(function == from_archive && ((volatile int *)&wide)[1] == 0x40040000);
    if (absent) absent();
    CHECK(&only_weakly_wanted == 0);
    CHECK(shared_common_of_other() == shared_common && shared_common[1] == 0);
    CHECK(__stop_walked - __start_walked == 2 && __start_walked[0] + __start_walked[1] == 11);
    CHECK(own_local == 7 && own_zeros == 0 && other_local == 8);
    volatile unsigned long address = (unsigned long)&own_local;
    CHECK(address % 64 == 0);
}

void _start(void) {
    make_thread();
    check_all();
    leave(42);
}
