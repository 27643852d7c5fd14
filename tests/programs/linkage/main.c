// Symbols of every kind mean the same on both sides of a link.
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

#include "library.h"

int from_main = 99;
_Thread_local int thread_number_in_main = 10000;
_Alignas(4096) char page[1 << 20];
int *volatile pointers[] = {&numbers[3], &missing_number, &from_main};

int replaceable(int x) { return x + 100; }
int callback(int x) { return x + 1000; }

// Every thread finds its variables fresh.
static void *use_thread_variables(void *unused) {
  REQUIRE(thread_number_address() == &thread_number && thread_number++ == 7);
  REQUIRE((uintptr_t)opaque(thread_zeros) % 64 == 0 && thread_zeros[4999]++ == 0);
  REQUIRE(count_in_thread() == 11102);
  thread_number_in_main = 0;
  REQUIRE(count_in_thread() == 1104);
  errno = 0;
  REQUIRE(!fopen("", "r") && errno == ENOENT);
  return &thread_number;
}

int main(void) {
  REQUIRE(constructed == 123 && strcmp(greeting, "hello") == 0);
  REQUIRE(third_number == &numbers[2] && single_alias == 5 && twice_alias(4) == 8);
  REQUIRE(functions[0] == twice && functions[1](1) == 2 && functions[2] == callback);
  REQUIRE(*pointers[0] == 40 && !pointers[1] && pointers[2] == &from_main);
  REQUIRE((missing_function ? missing_function() : 3) == 3 && !opaque(&missing_number));
  REQUIRE((uintptr_t)opaque(page) % 4096 == 0 && page[sizeof page - 1] == 0);
  numbers[1]++;
  common_number += 8;
  check_from_library(numbers, twice, puts);

  void *ours = use_thread_variables(NULL), *theirs;
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, use_thread_variables, NULL) == 0 && pthread_join(thread, &theirs) == 0);
  REQUIRE(ours != theirs && thread_number == 8);
  fputs("main\n", stdout);
}
