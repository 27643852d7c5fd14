// Compresses text at several levels and with each strategy, and expands it again in small pieces.
#include <zlib.h>

#include "workload.h"

static void round_trip(Bytef *text, uInt size, int level, int strategy, int window) {
  z_stream in = {.next_in = text, .avail_in = size};
  REQUIRE(deflateInit2(&in, level, Z_DEFLATED, window, 8, strategy) == Z_OK);
  in.avail_out = deflateBound(&in, size);
  Bytef *packed = in.next_out = malloc(in.avail_out), *copy = malloc(size + 4096);
  REQUIRE(deflate(&in, Z_FINISH) == Z_STREAM_END);

  z_stream out = {.next_in = packed, .avail_in = in.total_out, .next_out = copy};
  REQUIRE(inflateInit2(&out, window) == Z_OK);
  int status;
  do {
    out.avail_out = 4096;
    status = inflate(&out, Z_NO_FLUSH);
  } while (status == Z_OK);
  REQUIRE(status == Z_STREAM_END && out.total_out == size && memcmp(text, copy, size) == 0);
  printf("level %d, strategy %d: %lu bytes, crc %08lx, check %08lx\n", level, strategy, in.total_out,
         crc32(0, packed, in.total_out), out.adler);

  deflateEnd(&in);
  inflateEnd(&out);
  free(packed);
  free(copy);
}

int main(int argc, char **argv) {
  enum { ZLIB = 15, GZIP = 31, RAW = -12 };
  uInt size = 20000 * scale_from(argc, argv);
  Bytef *text = (Bytef *)prose(size);
  round_trip(text, size, 0, Z_DEFAULT_STRATEGY, ZLIB);
  round_trip(text, size, 1, Z_DEFAULT_STRATEGY, GZIP);
  round_trip(text, size, 6, Z_DEFAULT_STRATEGY, ZLIB);
  round_trip(text, size, 9, Z_FILTERED, RAW);
  round_trip(text, size, 6, Z_HUFFMAN_ONLY, GZIP);
  round_trip(text, size, 6, Z_RLE, ZLIB);
  round_trip(text, size, 4, Z_FIXED, ZLIB);
}
