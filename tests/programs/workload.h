// Repeatable input for the drivers, and a checksum for their output.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

// Each driver takes one argument, with which its work grows.
static inline int scale_from(int argc, char **argv) {
  REQUIRE(argc == 2);
  return atoi(argv[1]);
}

static inline uint32_t draw(uint32_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 33) % limit;
}

static inline uint32_t checksum(uint32_t sum, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++) sum = (sum ^ ((const uint8_t *)data)[i]) * 16777619u;
  return sum;
}

// Lines of words, some far more common than others, with a few numbers and addresses.
static inline char *prose(size_t size) {
  static const char *const syllables[] = {"ta", "ble", "smi", "th", "re", "gis", "ter", "on", "a", "ing", "co", "de"};
  char *text = malloc(size + 64), *end = text;
  while (end < text + size) {
    for (uint32_t count = 1 + draw(3); count > 0; count--) end = stpcpy(end, syllables[draw(1 + draw(12))]);
    uint32_t kind = draw(40), number = draw(100000);
    if (kind == 0) end += sprintf(end, " %u.%02u", number / 100, number % 100);
    if (kind == 1) end = stpcpy(end, "@example.org");
    *end++ = kind < 5 ? '\n' : ' ';
  }
  text[size] = 0;
  return text;
}
