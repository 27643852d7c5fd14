// The program of `tests/sim.rs`. It has no library: that test gives it `host`, the numbers of the calls, and a start
// that calls `enter`. Its first argument is a letter that says what it does.
typedef unsigned long word;

enum { CURRENT = -100, WRITE_ONLY = 1, CREATE = 0100, PAGE = 4096, ANONYMOUS = 0x22 };

#define CALL(name, ...) PADDED(CALL_##name, __VA_ARGS__, 0, 0, 0, 0, 0)
#define PADDED(number, a, b, c, d, e, f, ...) host(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), f)
#define APART __attribute__((noinline))

static word length(const char *text) {
  word size = 0;
  while (text[size]) size++;
  return size;
}

static void say(const char *text) { CALL(write, 1, text, length(text)); }

static void show(const char *name, unsigned value) {
  char digits[10];
  for (int i = 0; i < 8; i++) digits[i] = "0123456789abcdef"[value >> (28 - 4 * i) & 15];
  digits[8] = '\n';
  digits[9] = 0;
  say(name);
  say(" ");
  say(digits);
}

static char *map(word size, int rights) { return (char *)CALL(mmap, 0, size, rights, ANONYMOUS, -1); }

APART static unsigned tree(unsigned depth) { return depth < 2 ? depth : tree(depth - 1) * 3 ^ tree(depth - 2); }

APART static unsigned interpret(const unsigned char *code, word size) {
  unsigned a = 1, b = 2;
  for (word i = 0; i < size; i++) switch (code[i] & 7) {
    case 0: a += b; break;
    case 1: b ^= a >> 3; break;
    case 2: a *= 0x9e3779b1; break;
    case 3: b = (int)a < (int)b ? b - a : b + 7; break;
    case 4: a = a << 5 | a >> 27; break;
    case 5: b += (signed char)a; break;
    case 6: a -= (unsigned long long)a * b >> 32; break;
    default: b = ~b;
  }
  return a ^ b;
}

static _Thread_local unsigned own;

static int compute(char **arguments) {
  for (; *arguments; arguments++) show(*arguments, length(*arguments));
  unsigned char *bytes = (unsigned char *)map(5 * PAGE, 3);
  unsigned seed = 1;
  for (word i = 0; i < 5 * PAGE; i++) bytes[i] = (seed = seed * 1103515245 + 12345) >> 20;
  show("interpret", interpret(bytes, 5 * PAGE));
  show("tree", tree(18));
  float sum = 0;
  for (word i = 0; i < PAGE; i++) sum = sum * 0.99f + bytes[i];
  show("floats", (int)(sum * 100));

  char *heap = (char *)CALL(brk, 0);
  show("heap", (char *)CALL(brk, heap + 3 * PAGE) - heap);
  show("unmapped", CALL(munmap, bytes, 5 * PAGE));
  show("fresh", *map(5 * PAGE, 3));
  CALL(write, 2, heap, CALL(read, 0, heap, 3 * PAGE));
  show("bad address", CALL(write, 1, 8, 1));
  show("bad descriptor", CALL(close, 99));
  show("no such call", host(4000, 0, 0, 0, 0, 0, 0));

  long long time[2];
  show("clock", CALL(clock_gettime, 0, time) == 0 && time[0] > 1700000000);
  set_thread_pointer(heap + PAGE);
  *(char **)(heap + PAGE) = heap + PAGE;
  __asm__ volatile("" ::: "memory");
  own = 0x5eed;
  show("thread", *(volatile unsigned *)&own);
  return 42;
}

// Each runs off the end of its memory, long after its loop has become hot.
APART void overwrite(volatile char *bytes) { for (;;) *bytes++ = 1; }
APART void overread(volatile char *bytes) { for (;;) (void)*bytes++; }

// Each is a few words that need no relocation.
APART static unsigned one(unsigned x) { return x + 1; }
APART static unsigned two(unsigned x) { return x + 2; }

// It calls code that it keeps replacing, and that has a counter in its page.
static int rewrite(void) {
  unsigned *page = (unsigned *)map(PAGE, 7);
  volatile unsigned *counter = page + 100;
  for (int round = 0; round < 4; round++) {
    const volatile char *model = (const char *)(round & 1 ? one : two);
    for (int i = 0; i < 64; i++) ((char *)page)[i] = model[i];
    for (int i = 0; i < 2000; i++) *counter = ((unsigned (*)(unsigned))page)(*counter);
  }
  show("counter", *counter);
  return 0;
}

// For each path, what it gets by reading, writing, renaming and removing.
static int use_files(char **paths) {
  for (; *paths; paths++) {
    char text[16];
    long file = CALL(openat, CURRENT, *paths, 0);
    if (file >= 0) CALL(write, 1, text, CALL(read, file, text, sizeof text));
    long written = CALL(openat, CURRENT, *paths, WRITE_ONLY | CREATE, 0644);
    CALL(write, written, "new", 3);
    CALL(close, file);
    CALL(close, written);
    long renamed = CALL(renameat2, CURRENT, *paths, CURRENT, "moved");
    long removed = renamed == 0 ? CALL(renameat2, CURRENT, "moved", CURRENT, *paths) : CALL(unlinkat, CURRENT, *paths);
    show("", (file >= 0) << 12 | (written >= 0) << 8 | (renamed == 0) << 4 | (removed == 0));
  }
  return 0;
}

static int dispatch(char **arguments) {
  char *pages = map(9 * PAGE, 3);
  CALL(mprotect, pages + 8 * PAGE, PAGE, 0);
  switch (arguments[0][0]) {
    case 'c': return compute(arguments + 1);
    case 'f': return use_files(arguments + 1);
    case 's': return rewrite();
    case 'w': overwrite(pages);
    case 'r': overread(pages);
    case 'j': ((void (*)(void))pages)(); return 1;
    case 'm': return (word)map(1 << 30, 3) == (word)-12;
    case 't': return tree(5) & 63;
    default: for (;;) __asm__ volatile("");
  }
}

void enter(char **stack) { CALL(exit, dispatch(stack + 2)); }
