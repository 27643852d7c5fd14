// What the two halves of the program share.
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))

// Keeps the optimiser from deciding what the linker should.
static inline const void *opaque(const void *pointer) {
  const void *volatile copy = pointer;
  return copy;
}

extern int numbers[4], single_alias, from_main, constructed;
extern int *const third_number;
extern const char *const greeting;
extern int (*const functions[3])(int);
extern _Thread_local int thread_number, thread_number_in_main;
extern _Thread_local _Alignas(64) char thread_zeros[5000];
extern int missing_number __attribute__((weak));
int missing_function(void) __attribute__((weak));
int common_number;

int twice(int), twice_alias(int), replaceable(int), callback(int);
int *thread_number_address(void);
int count_in_thread(void);
void check_from_library(const void *numbers_in_main, const void *twice_in_main, const void *puts_in_main);
