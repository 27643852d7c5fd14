// How far two rows of pixels are apart, as a video encoder asks all the time.
#include <stdint.h>

#ifdef CUSTOM
uint64_t distance(uint64_t a, uint64_t b) __asm__("llvm.mine.distance");
#else
static uint64_t distance(uint64_t a, uint64_t b) {
  uint64_t total = 0;
  for (int low = 0; low < 64; low += 8) {
    int difference = (int)(a >> low & 255) - (int)(b >> low & 255);
    total += difference < 0 ? -difference : difference;
  }
  return total;
}
#endif

int main(int argc, char **argv) {
  uint64_t previous = argc, total = 0;
  for (int i = 0; i < 10000; i++) {
    uint64_t next = previous * 6364136223846793005 + 1;
    total += distance(previous, next);
    previous = next;
  }
  return total % 251;
}
