// Loops, calls, a switch and memory that overlaps. It exits with 0 if their checksum is what every compiler gives.

#define APART __attribute__((noinline))

static unsigned cells[64];

APART static unsigned mix(unsigned sum, unsigned value) { return (sum ^ value) * 16777619u + (sum >> 7) + 1; }

APART static void sort(unsigned *all, int count) {
  for (int i = 1; i < count; i++) {
    unsigned value = all[i];
    int j = i;
    for (; j > 0 && all[j - 1] > value; j--) all[j] = all[j - 1];
    all[j] = value;
  }
}

APART static unsigned overlap(unsigned *a, unsigned *b, unsigned x, unsigned y) {
  unsigned old = *b;
  *a = x * y;
  *b += x * old;
  return *a - old * y;
}

APART static unsigned step(unsigned op, unsigned a, unsigned b) {
  switch (op % 7) {
  case 0: return a + b;
  case 1: return a > b ? a - b : mix(b, a);
  case 2: return a << (b & 7);
  case 3: return b ? a / b : 3;
  case 4: return overlap(&cells[a & 3], &cells[b & 3], a, b);
  case 5: return a & 1 ? step(a >> 1, b, a >> 3) : b;
  default: return (unsigned)(((unsigned long long)a * b) >> 20);
  }
}

int main(void) {
  unsigned sum = 1;
  for (int round = 0; round < 40; round++) {
    for (int i = 0; i < 64; i++) cells[i] = sum = mix(sum, step(sum >> 9, sum, cells[i] >> (i & 31)));
    sort(cells, 64);
  }
  return mix(sum, cells[17]) != 0xed9b7234u;
}
