// Loads of bytes that are joined, extensions that move to their loads, carries, arithmetic that sinks, rotated loops
// and comparisons that are dropped all keep their values.
#include <stdint.h>

#define APART __attribute__((noinline))
#define CHECK(holds) do { if (!(holds)) return __LINE__; } while (0)

APART uint32_t big32(const uint8_t *p) {
  return (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
}
APART uint32_t big16(const uint8_t *p) { return (uint32_t)p[1] << 8 | p[2]; }
APART uint64_t big64(const uint8_t *p) {
  uint64_t value = 0;
#if __clang__
#pragma clang loop unroll(full)
#endif
  for (int i = 0; i < 8; i++) value |= (uint64_t)p[i] << (56 - 8 * i);
  return value;
}
// These are not one access.
APART uint32_t with_gap(const uint8_t *p) { return (uint32_t)p[0] << 8 | p[2]; }
APART uint32_t mixed(const uint8_t *p) {
  return (uint32_t)p[1] << 24 | (uint32_t)p[0] << 16 | (uint32_t)p[2] << 8 | p[3];
}
APART uint32_t across_store(const uint8_t *p, uint8_t *other) {
  uint32_t high = p[0];
  *other = 0x77;
  return high << 8 | p[1];
}

APART int64_t bump(int32_t *count, int32_t *same) {
  int32_t old = *count;
  *same = old + 1;
  return old;
}

APART uint64_t carry_into(uint64_t *low, uint64_t term, uint64_t high) {
  *low += term;
  return high + (*low < term);
}

APART int order(int32_t a, int32_t b, volatile int *seen) {
  if (a == b) return *seen = 1;
  if (a < b) return *seen + 2;
  *seen = 3;
  return *seen;
}
// The difference overflows, so its sign is not the order of the operands.
APART int32_t clamp(uint32_t a, uint32_t b, int32_t *difference) {
  int32_t wrapped = (int32_t)(a - b);
  *difference = wrapped;
  return wrapped > 0 ? 1 : wrapped;
}

APART int last_below(const uint16_t *p, int limit) {
  int at = 0;
  while (p[at + 1] <= limit) at++;
  return at;
}

int main(void) {
  uint8_t bytes[] = {1, 0x82, 3, 0x84, 5, 6, 7, 8, 0xf9};
  CHECK(big32(bytes + 1) == 0x82038405 && big16(bytes) == 0x8203 && big64(bytes + 1) == 0x82038405060708f9);
  CHECK(with_gap(bytes) == 0x0103 && mixed(bytes) == 0x82010384);
  CHECK(across_store(bytes, bytes + 1) == 0x0177 && across_store(bytes, bytes) == 0x0177);

  int32_t count = -5;
  CHECK(bump(&count, &count) == -5 && count == -4);

  uint64_t low = UINT64_MAX;
  CHECK(carry_into(&low, 2, 7) == 8 && low == 1 && carry_into(&low, 2, 7) == 7);

  volatile int seen = 0;
  CHECK(order(4, 4, &seen) == 1 && order(INT32_MIN, 4, &seen) == 3 && seen == 1);
  CHECK(order(4, -4, &seen) == 3 && seen == 3);
  int32_t difference;
  CHECK(clamp(0x80000000, 1, &difference) == 1 && clamp(0x7fffffff, 0xffffffff, &difference) == INT32_MIN);

  static const uint16_t steps[] = {0, 2, 4, 9, 1000};
  CHECK(last_below(steps, 1) == 0 && last_below(steps, 8) == 2);
  return 0;
}
