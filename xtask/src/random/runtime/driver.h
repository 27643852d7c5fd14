// What all drivers share: checks, random bytes, and the loop over a batch of cases.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(holds, ...) ((holds) ? (void)0 : (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), _Exit(1)))
#define CHECK(holds) REQUIRE(holds, "%s:%d: %s", __FILE_NAME__, __LINE__, #holds)

// The tests' small C library has newlib's headers.
#ifdef __NEWLIB__
#define IS_BARE
#endif
// The whole program must fit in 64 KiB.
#define IS_TINY (__SIZEOF_POINTER__ == 2)

#define ALIGN_UP(value, bytes) ((typeof(value))(((uintptr_t)(value) + (bytes) - 1) & -(uintptr_t)(bytes)))

// Where the lowest bytes of a number are.
static inline void *low_part(void *number, size_t size, size_t part_size) {
  return (char *)number + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ && size > part_size ? size - part_size : 0);
}

static uint32_t random_state;

static void fill_randomly(void *start, size_t size) {
  for (uint8_t *byte = start; size--;) *byte++ = (random_state = random_state * 1664525 + 1013904223) >> 24;
}

// Runs the cases from the one that the command line names, and prints a line for each that passes.
// A failure ends the process, so the number of lines tells where to start again.
static int run_cases(char **argv, size_t count, void (*run)(size_t)) {
  for (size_t index = atoi(argv[1]); index < count; index++) {
    run(index);
    puts("ok");
    fflush(stdout);
  }
  return 0;
}
