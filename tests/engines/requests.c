// Holds the functions of requests.ll against plain C.
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

void copy(char *to, const char *from);
int32_t ones(uint64_t word);
uint32_t packed(char *p);
int32_t sum(int32_t count, ...);
int32_t eager(int32_t a);
int32_t choose(int32_t which);
uintptr_t aligned(void);
void add_lanes(char *to, const char *from);

int32_t twice(int32_t a) { return 2 * a; }

int32_t sum_list(int32_t count, va_list *list) {
  int total = 0;
  while (count--) total += va_arg(*list, int);
  return total;
}

#define CHECK(holds) if (!(holds)) return __LINE__

int main(void) {
  _Alignas(16) char from[96], to[96] = {0}, expected[96] = {0};
  for (int i = 0; i < 96; i++) from[i] = 3 * i + 1;
  copy(to + 1, from + 1);
  memcpy(expected + 1, from + 1, 7);
  memcpy(expected + 16, from + 16, 44);
  memset(expected + 64, 9, 32);
  CHECK(!memcmp(to, expected, 96));

  CHECK(ones(0) == 0 && ones(-1) == 0x402008 && ones(0x8000f00170000105) == 0x0c0602);
  int is_big = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
  CHECK(packed(to + 1) == (is_big ? 0x04070a0d : 0x0d0a0704) && to[1] == 1 && to[2] == 2 && to[3] == 10);
  CHECK(sum(10, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10) == 55);
  CHECK(eager(5) == 20);
  for (int i = -1; i < 8; i++) CHECK(choose(i) == (i >= 0 && i < 6 ? 10 + 3 * i : 0));
  CHECK(aligned() % 64 == 0);

  add_lanes(to + 2, from + 1);
  memcpy(expected, from + 1, 24);
  for (int i = 0; i < 16; i += 4) expected[is_big ? i + 3 : i]++;
  expected[is_big ? 16 : 23] ^= 0x80;
  CHECK(!memcmp(to + 2, expected, 24));
  return 0;
}
