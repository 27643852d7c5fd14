// __builtin_longjmp comes back through deeper frames, by a copy of its buffer, with the caller's values intact.
// targets: x86_64
void *buffer[5];
volatile long seed = 3;

__attribute__((noinline)) void leave(int depth) {
  void *copy[5];
  __builtin_memcpy(copy, buffer, sizeof copy);
  if (depth == 0) __builtin_longjmp(copy, 1);
  leave(depth - 1);
  seed = 0;
}

__attribute__((noinline)) long come_back(long a, long b) {
  long product = a * b;
  if (__builtin_setjmp(buffer)) return product + a;
  leave(seed);
  return 0;
}

int main(void) {
  long a = seed, b = seed + 1;
  return come_back(a, b) + a * b != 27;
}
