// Runs each random signature both ways round, with random values, and compares what arrives with what was sent.
#include "driver.h"
#include "signatures.h"

_Alignas(64) unsigned char sent[POOL_BYTES], received[POOL_BYTES];
// The callers of either half call the callees of the other.
extern const struct signature subject_signatures[], reference_signatures[];
extern const unsigned reference_signature_count;

// Makes up a value that its type allows, and says what must arrive.
static size_t prepare(const struct leaf *leaf, unsigned char *expected) {
  unsigned char *value = sent + leaf->offset;
  size_t size = leaf->kind == LONG_DOUBLE ? LONG_DOUBLE_BYTES : leaf->size;
  size_t is_widened = leaf->kind >= WIDENED_BOOL && leaf->kind <= UNSIGNED;
  fill_randomly(value, is_widened ? 8 : size);
  if (leaf->kind == BOOL || leaf->kind == WIDENED_BOOL) *value &= 1;
  // The x87 format: a normal number has its integer bit set.
  if (leaf->kind == LONG_DOUBLE && __LDBL_MANT_DIG__ == 64) value[7] |= 0x80, value[8] |= 1, value[9] &= 0xbf;
  if (leaf->kind == QUIET_DOUBLE) value[size - 2] |= 8;
  if (leaf->spare_bits) value[size - 1] &= 0xff >> leaf->spare_bits;
  if (!is_widened) return memcpy(expected, value, size), size;
  // The sender cuts the eight bytes down, unless they are a `_Bool`.
  memset(expected, 0, 8);
  memcpy(low_part(expected, 8, size), leaf->kind == WIDENED_BOOL ? value : low_part(value, 8, size), size);
  uint64_t number, sign = leaf->kind == SIGNED ? 1ull << (8 * size - 1) : 0;
  memcpy(&number, expected, 8);
  number = (number ^ sign) - sign;
  return memcpy(expected, &number, 8), 8;
}

static void call(const struct signature *signature, void (*caller)(void), const char *direction) {
  struct { unsigned char bytes[MAX_LEAF_BYTES], size; } expected[signature->leaf_count + 1];
  for (size_t i = 0; i < signature->leaf_count; i++) {
    expected[i].size = prepare(&signature->leaves[i], expected[i].bytes);
    for (size_t byte = 0; byte < expected[i].size; byte++)
      received[signature->leaves[i].offset + byte] = ~expected[i].bytes[byte];
  }
  caller();
  for (size_t i = 0; i < signature->leaf_count; i++) {
    const struct leaf *leaf = &signature->leaves[i];
    received[leaf->offset + expected[i].size - 1] &= 0xff >> leaf->spare_bits;
    REQUIRE(!memcmp(received + leaf->offset, expected[i].bytes, expected[i].size),
            "%s: argument %d (0 is the result) differs at offset %u", direction, leaf->argument, leaf->offset);
  }
}

static void run_signature(size_t index) {
  const struct signature *signature = &reference_signatures[index];
  random_state = signature->seed;
  for (int round = 0; round < (IS_TINY ? 2 : 8); round++) {
    // Each round has the stack at another alignment, so that no call is right by luck.
    char shift[8 * round + 1];
    __asm__ volatile("" : : "r"(shift));
    call(signature, subject_signatures[index].call, "calling the reference");
    call(signature, signature->call, "called by the reference");
  }
}

int main(int argc, char **argv) { return run_cases(argv, reference_signature_count, run_signature); }
