// Paints noise, resizes it, and takes it through JPEG and PNG. The library lives in its headers.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#include <stb_image.h>
#include <stb_image_resize.h>
#include <stb_image_write.h>
#include <stb_perlin.h>

#include "workload.h"

enum { SMALL = 40, LARGE = 88, CHANNELS = 3 };

typedef struct {
  int size;
  uint8_t bytes[LARGE * LARGE * CHANNELS * 2];
} File;

static void append(void *context, void *data, int size) {
  File *file = context;
  memcpy(file->bytes + file->size, data, size);
  file->size += size;
}

static uint8_t *decode(const File *file) {
  int width, height, channels;
  uint8_t *pixels = stbi_load_from_memory(file->bytes, file->size, &width, &height, &channels, CHANNELS);
  REQUIRE(pixels && width == LARGE && height == LARGE);
  return pixels;
}

int main(int argc, char **argv) {
  static uint8_t small[SMALL * SMALL * CHANNELS], large[LARGE * LARGE * CHANNELS];
  static File jpeg, png;
  uint32_t sum = 0;
  for (int frame = scale_from(argc, argv); frame > 0; frame--) {
    for (int i = 0; i < SMALL * SMALL * CHANNELS; i++) {
      float x = i / CHANNELS % SMALL, y = i / CHANNELS / SMALL, z = i % CHANNELS + frame * 0.1f;
      small[i] = 128 + (int)(70 * stb_perlin_fbm_noise3(x / 9, y / 9, z, 2, 0.5f, 2));
    }
    REQUIRE(stbir_resize_uint8(small, SMALL, SMALL, 0, large, LARGE, LARGE, 0, CHANNELS));
    jpeg.size = png.size = 0;
    REQUIRE(stbi_write_jpg_to_func(append, &jpeg, LARGE, LARGE, CHANNELS, large, 85));
    uint8_t *lossy = decode(&jpeg);
    REQUIRE(stbi_write_png_to_func(append, &png, LARGE, LARGE, CHANNELS, lossy, 0));
    uint8_t *exact = decode(&png);
    REQUIRE(memcmp(lossy, exact, sizeof large) == 0);
    sum = checksum(sum, png.bytes, png.size);
    free(lossy);
    free(exact);
  }
  printf("jpeg %d bytes, png %d bytes, sum %08x\n", jpeg.size, png.size, sum);
}
