// The half that may become a shared library.
#include "library.h"

int numbers[4] = {10, 20, 30, 40}, constructed;
static int single = 5;
extern int single_alias __attribute__((alias("single")));
int *const third_number = &numbers[2];
const char *const greeting = &"well, hello"[6];

_Thread_local int thread_number = 7;
_Thread_local _Alignas(64) char thread_zeros[5000];
static _Thread_local int local_count = 100;
static _Thread_local long exec_count __attribute__((tls_model("initial-exec"))) = 1000;

int twice(int x) { return 2 * x; }
int twice_alias(int) __attribute__((alias("twice")));
__attribute__((weak)) int replaceable(int x) { return -1; }
__attribute__((visibility("hidden"), noinline)) int hidden(int x) { return x + 1; }
__attribute__((visibility("protected"), noinline, section(".text.rare"))) int guarded(int x) { return x + 2; }
int (*const functions[3])(int) = {twice, hidden, callback};

// The linker gathers these, and marks both ends.
__attribute__((section("registry"), used, retain)) static const int first_entry = 5, second_entry = 6;
extern const int __start_registry[], __stop_registry[];

__attribute__((constructor(300))) static void second(void) { constructed = *(volatile int *)&constructed * 10 + 2; }
__attribute__((constructor)) static void third(void) { constructed = *(volatile int *)&constructed * 10 + 3; }
__attribute__((constructor(200))) static void first(void) { constructed = *(volatile int *)&constructed * 10 + 1; }
__attribute__((destructor)) static void last(void) { puts("destructor"); }

int *thread_number_address(void) { return &thread_number; }
int count_in_thread(void) { return ++local_count + ++exec_count + thread_number_in_main; }

void check_from_library(const void *numbers_in_main, const void *twice_in_main, const void *puts_in_main) {
  REQUIRE(numbers_in_main == numbers && twice_in_main == twice && puts_in_main == puts);
  REQUIRE(numbers[1] == 21 && from_main == 99 && common_number == 8);
  REQUIRE(replaceable(1) == 101 && hidden(from_main) == 100 && guarded(from_main) == 101 && callback(1) == 1001);
  REQUIRE(!opaque(&missing_number) && !missing_function);
  const int *entries = opaque(__start_registry);
  REQUIRE(__stop_registry - entries == 2 && entries[0] + entries[1] == 11);
}
