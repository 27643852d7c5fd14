// Uses all that the runtime offers. It prints the same on every target, and with the host's C library.
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// With 16-bit pointers, clang has no thread-local variables and no `_BitInt`, and the emulator is slow.
#ifdef TINY
#define _Thread_local
#define ROUNDS 12
#else
#define ROUNDS 300
#endif

#define APART __attribute__((noinline))

static void say(const char *text) { write(STDOUT_FILENO, text, strlen(text)); }

static void show(const char *title, uint64_t number) {
  char digits[24] = {[22] = '\n'}, *first = &digits[22];
  do *--first = '0' + number % 10;
  while (number /= 10);
  say(title);
  say(": ");
  say(first);
}

static uint64_t draw(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state ^ state >> 29;
}

static uint64_t sum;
static void add(uint64_t value) { sum = (sum ^ value) * 1099511628211u + (sum >> 40); }
static void add_double(double value) { add(value != value ? 1 : (union { double d; uint64_t u; }){value}.u); }

static void integers(void) {
  for (int i = 0; i < ROUNDS; i++) {
    uint64_t a = draw() >> i % 61, b = draw() >> i % 64 | 1;
    add(a / b), add(a % b), add((int64_t)a / (int64_t)b), add((int64_t)-a % (int64_t)b);
    add((uint32_t)a / (uint32_t)b), add((int32_t)a % (int32_t)b);
#ifndef TINY
    unsigned _BitInt(128) wide = (unsigned _BitInt(128))draw() << 64 | a;
    add(wide / b), add(wide % ((unsigned _BitInt(128))b << 9)), add((_BitInt(128))wide / (int64_t)b >> 64);
#endif
  }
  show("integers", sum);
}

static void floats(void) {
  for (int i = 0; i < ROUNDS; i++) {
    int64_t n = (int64_t)draw() >> i % 64;
    double a = (union { uint64_t u; double d; }){draw()}.d, b = n / 1024.0;
    float c = n, d = (uint32_t)draw() * 0x1p-20f;
    add_double(a + b), add_double(a * b), add_double(a / b), add_double((float)a), add(a < b), add(a >= a);
    add_double(c - d), add_double(c * d), add_double(c / d), add((int64_t)b), add((uint32_t)d);
    add_double(__builtin_floor(b)), add_double(__builtin_sqrt(d)), add_double(__builtin_copysign(b, a));
    // It is exact whatever `long double` is.
    add((int64_t)((long double)(int32_t)n * 3 + 0.5L));
  }
  volatile _Complex double z = __builtin_complex(3.0, -4.0), w = __builtin_complex(2.0, 2.0);
  volatile _Complex double endless = __builtin_complex(__builtin_inf(), __builtin_nan(""));
  _Complex double results[] = {z * w, z / w, endless * w, endless / w, w / endless};
  for (int i = 0; i < 5; i++) add_double(__real__ results[i]), add_double(__imag__ results[i]);
  show("floats", sum);
}

static void memory(void) {
  unsigned char bytes[160];
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = draw();
  for (int i = 0; i < ROUNDS; i++) {
    size_t to = draw() % 40, from = draw() % 40, size = draw() % 40;
    memmove(bytes + to, bytes + from, size);
    memcpy(bytes + 80 + from, bytes + to, size);
    add(memcmp(bytes + to, bytes + 80, size) > 0), add(memchr(bytes + to, bytes[from], size) != NULL);
    for (size_t j = 0; j < sizeof bytes; j++) add(bytes[j]);
    memset(bytes + 2 * to, draw(), size);
    bytes[from] = draw();
  }
  show("memory", sum);
}

struct large { int words[5]; };
struct small { char letter; };

APART static void variadic(const char *kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  for (; *kinds; kinds++) {
    if (*kinds == 'i') add(va_arg(list, int));
    if (*kinds == 'l') add(va_arg(list, long long));
    if (*kinds == 'd') add_double(va_arg(list, double));
    if (*kinds == 'L') add_double(va_arg(list, long double));
    if (*kinds == 'S') add(va_arg(list, struct large).words[4]);
    if (*kinds == 's') add(va_arg(list, struct small).letter);
  }
  add(va_arg(copy, int));
  va_end(copy), va_end(list);
}

static void arguments(void) {
  struct large large = {{1, 2, 3, 4, 5}};
  variadic("ilidlildiil", 1, 2LL << 40, 3, 4.5, 5LL, 6, -7LL, 8.25, 9, 10, 11LL << 33);
  variadic("iildSsLiLSd", -1, 2, 3LL, 4.5, large, (struct small){'s'}, 7.5L, 8, 9.5L, large, 11.0);
  show("arguments", sum);
}

static jmp_buf place;

// It keeps values across its calls, so that it has changed the callee-saved registers when it jumps.
APART static double descend(int depth, int value) {
  if (depth == 0) longjmp(place, value);
  uint64_t a = draw(), b = draw(), c = draw(), d = draw(), e = draw(), f = draw();
  double x = draw(), y = draw(), z = draw();
  return descend(depth - 1, value) * x / y + z + (a ^ sum) * (b ^ sum) / (c ^ sum) * (d ^ sum) / (e ^ sum) * (f ^ sum);
}

APART static int jump(int value) {
  switch (setjmp(place)) {
    case 0: return descend(3, value);
    case 1: return 1;
    case -5: return 5;
    default: return 9;
  }
}

static void jumps(void) {
  uint64_t a = draw(), b = draw(), c = draw(), d = draw(), e = draw();
  double x = draw(), y = draw();
  add(jump(0)), add(jump(-5));
  add(a), add(b), add(c), add(d), add(e), add_double(x), add_double(y);
  show("jumps", sum);
}

_Thread_local int initialized = 7;
_Thread_local _Alignas(64) char zeroed[100];

static void threads(void) {
  static _Atomic uint64_t wide = 5;
  uint64_t expected = 5;
  char *volatile address = zeroed;
  add(initialized++), add(address[99]), add((uintptr_t)address % 64);
  add(atomic_compare_exchange_strong(&wide, &expected, 1ull << 40)), add(wide += 3), add(initialized);
  show("threads", sum);
}

__attribute__((constructor(200))) static void second(void) { say("second constructor\n"); }
__attribute__((constructor(101))) static void first(void) { write(STDOUT_FILENO, "first constructor\n", 18); }
__attribute__((destructor)) static void last(void) { say("destructor\n"); }
static void leaving(void) { say("at exit\n"); }

int main(int count, char **words, char **environment) {
  _Alignas(16) char aligned = 0;
  char *volatile address = &aligned;
  atexit(leaving);
  show("misaligned", (uintptr_t)address % 16);
  show("environment follows", environment == words + count + 1);
  for (int i = 1; i < count; i++) show(words[i], strcmp(words[i], "two") == 0);
  integers(), floats(), memory(), arguments(), jumps(), threads();
  return 42;
}
