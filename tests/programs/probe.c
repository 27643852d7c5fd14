// A little of all that a flag of the code generator may change. `cargo xtask flags` compiles it, and nothing runs it.

typedef int four __attribute__((vector_size(16)));
struct __attribute__((packed)) odd { char tag; long value; };
struct pair { int first, second; };

// With 16-bit pointers, clang has no thread-local variables.
#if __SIZEOF_POINTER__ == 2
#define __thread
#endif

extern int outside;
extern __thread int theirs;
static __thread int mine;
int zero;
int one = 1;
int *const address = &one;
__attribute__((section("named"))) int left = 2;
__attribute__((section("named"))) int right = 3;

void use(void *);
int print(const char *, ...);
void leave(void) __attribute__((noreturn));

__attribute__((constructor)) static void start(void) { print("start %f", 1.5); }
int variables(void) { return outside + theirs + mine++ + zero; }
int indirect(int (*function)(void)) { return function() + 1; }
int last(int (*function)(void)) { return function(); }
long unaligned(struct odd *odd) { return odd->value; }
struct pair swap(struct pair pair) { return (struct pair){pair.second, pair.first}; }
void copy(long *to, long *from, unsigned size) { __builtin_memcpy(to, from, size); }
int count(int *counter) { return __atomic_fetch_add(counter, 1, __ATOMIC_SEQ_CST); }
float real(float a, float b, float c) { float product = a * b; return (product + c) / __builtin_sqrtf(b); }
long double wide(long double a) { return a + 1; }
four lanes(four *a, four *b) { return *a * *b; }
long bits(long a, long b) { return __builtin_popcountl(a) + (a & ~b) / b + (a << 3); }
void trap(int which) { if (which) __builtin_trap(); leave(); }

void frame(int size) {
  char large[9000] __attribute__((cleanup(use)));
  use(large);
  use(__builtin_alloca(size));
}

int sum(int *values, int count) {
  int total = 0;
  for (int index = 0; index < count; index++) total += print("%d", values[index]);
  return total;
}

#define CASE(n) case n: { void step##n(void); step##n(); break; }
void choose(int which) {
  switch (which) { CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) CASE(9) CASE(10) CASE(11) CASE(12) }
}

// More values are live at once than there are registers.
#define ROW(does, r) does(r##0) does(r##1) does(r##2) does(r##3) does(r##4) does(r##5) does(r##6) does(r##7)
#define ALL(does) ROW(does, 1) ROW(does, 2) ROW(does, 3) ROW(does, 4)
#define LOAD(n) long v##n = cells[n];
#define STORE(n) cells[n] = v##n;
void crowded(volatile long *cells) { ALL(LOAD) ALL(STORE) }
