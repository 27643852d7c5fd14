#include <stdint.h>

void narrow(uint16_t *, double, float, int64_t);
int compute(uint16_t *, const uint16_t *);
extern const uint16_t constants[2];

static double value(uint16_t bits) { return (union { uint32_t bits; float value; }){(uint32_t)bits << 16}.value; }

// By search, among the finite ones.
static uint16_t nearest(double exact) {
  if (exact < 0) return 0x8000 | nearest(-exact);
  uint16_t below = 0;
  for (uint16_t bit = 0x4000; bit; bit >>= 1)
    if (value(below | bit) <= exact) below |= bit;
  double middle = (value(below) + value(below + 1)) / 2;
  return below + (exact > middle || (exact == middle && below & 1));
}

int main(void) {
  uint16_t out[4];
  if (constants[0] != 0x3f81 || constants[1] != 0xc020) return 1;
  // Each lies so little above or below a tie that rounding twice would take it for one.
  narrow(out, 1 + 0x1p-8 + 0x1p-40, 1 + 0x3p-8, -0x4040000000000001);
  if (out[0] != 0x3f81 || out[1] != 0x3f82 || out[2] != 0xde81 || out[3] != 0x5f40) return 2;
  narrow(out, -1 - 0x3p-8 + 0x1p-40, __builtin_nanf("1"), 0x40bfffffffffffff);
  if (out[0] != 0xbf81 || (out[1] & 0x7fc0) != 0x7fc0 || out[2] != 0x5e81 || out[3] != 0x5e81) return 3;
  narrow(out, 1e300, 3.4e38f, 0);
  if (out[0] != 0x7f80 || out[1] != 0x7f80 || out[2] || out[3]) return 4;

  uint32_t seed = 1;
  for (int round = 0; round < 500; round++) {
    seed = seed * 1664525 + 1013904223;
    uint16_t in[2] = {0x4000 | (seed >> 16 & 0x83ff), 0x4400 | (seed >> 4 & 0x83ff)};
    double a = value(in[0]), b = value(in[1]);
    narrow(out, a / b, (float)(a / b), (int32_t)seed);
    if (out[0] != nearest(a / b) || out[1] != nearest((float)(a / b)) || out[2] != nearest((int32_t)seed)) return 5;
    if (compute(out, in) != (int)(a < b ? a : b)) return 6;
    if (out[0] != nearest(a * value(0x3f81)) || out[1] != nearest(b * -2.5)) return 7;
    if (out[2] != (nearest(a + b) ^ 0x8000) || out[3] != nearest(2 * (a < 0 ? -a : a) + b)) return 8;
  }
}
