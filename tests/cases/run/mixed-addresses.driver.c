#include <stdint.h>

extern int32_t table[4];
uint32_t inverted(void);
uint64_t shadow(_Bool);

int main(void) {
  uint64_t start = (uintptr_t)table;
  uint64_t far = ((start + 8) ^ 0x500000000000) + 0x100000000000;
  return inverted() != (uint32_t)~start || shadow(1) != far || shadow(0) != (start ^ 5);
}
