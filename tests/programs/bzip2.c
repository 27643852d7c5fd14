// Compresses text with small and large blocks, and expands it again by both methods.
#include <bzlib.h>

#include "workload.h"

// The library calls this when it is built without files.
void bz_internal_error(int code) { REQUIRE(code == 0); }

static void round_trip(char *text, unsigned size, int blocks, int saves_memory) {
  unsigned packed_size = size + size / 100 + 600, copy_size = size;
  char *packed = malloc(packed_size), *copy = malloc(size);
  REQUIRE(BZ2_bzBuffToBuffCompress(packed, &packed_size, text, size, blocks, 0, 0) == BZ_OK);
  REQUIRE(BZ2_bzBuffToBuffDecompress(copy, &copy_size, packed, packed_size, saves_memory, 0) == BZ_OK);
  REQUIRE(copy_size == size && memcmp(text, copy, size) == 0);
  printf("blocks of %d: %u bytes, sum %08x\n", blocks, packed_size, (unsigned)checksum(0, packed, packed_size));
  free(packed);
  free(copy);
}

int main(int argc, char **argv) {
  unsigned size = 15000 * scale_from(argc, argv);
  char *text = prose(size);
  round_trip(text, size, 1, 1);
  round_trip(text, size, 9, 0);
}
