// 64-bit arithmetic in pairs of registers, on a number that clang cannot know.
int main(int argc, char **argv) {
  unsigned long long x = (argc + 7ull) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 31) * 0xbf58476d1ce4e5b9;
  int high = x >> 32;
  return (high / (argc + 2) + (signed char)x) & 127;
}
