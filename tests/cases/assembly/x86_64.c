// The letters, the modifiers and the dialects of x86-64 do what GCC's manual says.
// targets: x86_64
// cflags: -fasm-blocks
#include "check.h"
#include <cpuid.h>

typedef int Ints __attribute__((vector_size(16)));
static long table[4] = {10, 20, 30, 40};

CASE fixed_registers(void) {
  uint64_t low, high;
  asm("mulq %3" : "=a"(low), "=d"(high) : "%0"(HIDE(1ul << 63)), "rm"(HIDE(6ul)) : "cc");
  CHECK(low == 0 && high == 3);
  unsigned __int128 wide;
  asm("mulq %2" : "=A"(wide) : "a"(HIDE(1ul << 63)), "r"(HIDE(5ul)));
  CHECK(wide == (unsigned __int128)5 << 63);
  char from[5] = "text", to[5], *source = from, *destination = to;
  size_t count = 5;
  asm volatile("rep movsb" : "+S"(source), "+D"(destination), "+c"(count) : : "memory");
  CHECK(to[3] == 't' && count == 0 && source == from + 5);
  register long r10 asm("r10") = 5, r11 asm("r11") = 6;
  asm("addq %%r10, %%r11\n\taddq %%rbx, %%r11" : "+r"(r11) : "r"(r10), "b"(7L));
  CHECK(r11 == 18);
  long process;
  asm volatile("syscall" : "=a"(process) : "a"(39L) : "rcx", "r11", "memory");
  CHECK(process > 0);
  unsigned a, b, c, d;
  CHECK(__get_cpuid(1, &a, &b, &c, &d) && d & bit_SSE2 && __get_cpuid_max(0, 0) >= 1);
}

CASE modifiers(void) {
  uint16_t half = HIDE(0x1234);
  asm("xchgb %b0, %h0" : "+Q"(half));
  CHECK(half == 0x3412);
  uint64_t word = HIDE(-1ul);
  asm("movl %k0, %k0\n\tmovw $1, %w0\n\taddq %q1, %0" : "+R"(word) : "q"((char)0 * 0L));
  CHECK(word == 0xffff0001);
  char byte = HIDE(3);
  asm("addb %1, %0" : "+q"(byte) : "K"(-1));
  CHECK(byte == 2);
  long loaded;
  asm("movq %H1, %0\n\taddq %c2(%3), %0\n\taddq %a3, %0\n\taddq %a4, %0"
      : "=&r"(loaded) : "m"(table[0]), "i"(16), "r"(table), "i"(&table[3]));
  CHECK(loaded == 20 + 30 + 10 + 40);
  asm("leaq %a1, %0" : "=r"(loaded) : "p"(HIDE(&table[0]) + 1));
  CHECK(loaded == (long)&table[1]);
  asm("movq $%n1, %%%V0" : "=r"(loaded) : "n"(8));
  CHECK(loaded == -8);
}

CASE constants(void) {
  uint64_t x = HIDE(1ul);
  asm("shlq %1, %0\n\tshlq %2, %0\n\torq %3, %0\n\tleaq (,%0,%c4), %0\n\taddq %5, %0"
      : "+r"(x) : "I"(3), "J"(33), "N"(0x80), "M"(2), "e"(-2));
  CHECK(x == (((1ul << 36) | 0x80) << 1) - 2);
  asm("andl %1, %k0\n\tandl %2, %k0" : "+r"(x) : "L"(0xffff), "Z"(0xfffffff0u));
  CHECK(x == 0xf0);
  asm("addq %1, %0" : "+r,m"(x) : "m,r"(table[1]));
  asm("addq %1, %0" : "+rm"(x) : "g"(4));
  CHECK(x == 0xf0 + 24);
}

CASE memory_and_flags(void) {
  int cell = HIDE(5);
  _Bool is_equal;
  int seen = 5, below, sign;
  asm volatile("lock cmpxchgl %3, %1" : "=@ccz"(is_equal), "+m"(cell), "+a"(seen) : "r"(9) : "memory");
  CHECK(is_equal && cell == 9);
  asm("cmpl %3, %2" : "=@ccb"(below), "=@ccns"(sign) : "r"(HIDE(1)), "ir"(2));
  CHECK(below == 1 && sign == 0);
  struct { short a, b; } pair = {1, 2};
  asm("roll $16, %0" : "+r"(pair));
  CHECK(pair.a == 2 && pair.b == 1);
}

__attribute__((noinline)) static int flags_on_each_way(long x) {
  int is_negative;
  float bits;
  asm goto("movl $0x40000000, %1\n\ttestq %2, %2\n\tjnz %l[nonzero]" : "=@ccs"(is_negative), "=&r"(bits) : "r"(x) : : nonzero);
  return is_negative + (int)bits;
nonzero:
  return 10 + is_negative + (int)bits;
}

CASE vectors_and_floats(void) {
  Ints sum = {1, 2, 3, 4};
  asm("paddd %1, %0" : "+x"(sum) : "xm"(HIDE(sum)) : "xmm0", "xmm1", "mm0", "xmm20");
  CHECK(sum[3] == 8);
  double root;
  asm("sqrtsd %1, %0" : "=x"(root) : "x"(HIDE(16.0)));
  long bits;
  asm("movq %1, %0" : "=r"(bits) : "r"(root));
  CHECK(bits == 0x4010000000000000);
  asm("psllq $1, %x0" : "+Yz"(bits));
  CHECK(bits == (long)0x8020000000000000);
}

CASE float_stack(void) {
  // More turns than the stack has places, so that none may leave anything there.
  for (int turn = 0; turn < 10; turn++) {
    long double root, scaled;
    double sum;
    float top, next;
    int rounded;
    asm("fsqrt" : "=t"(root) : "0"(HIDE(81.0L)));
    asm("fscale" : "=t"(scaled) : "0"(root), "u"(HIDE(2.0L)));
    asm("faddp" : "=t"(sum) : "0"(HIDE(1.5)), "u"(HIDE(2.0)) : "st(1)");
    asm("fistpl %0" : "=m"(rounded) : "t"(scaled) : "st");
    asm("fldz\n\tfld1" : "=t"(top), "=u"(next));
    asm("fsub %2, %0" : "=t"(root) : "0"(root), "f"(HIDE(4.0L)));
    CHECK(root == 5 && scaled == 36 && sum == 3.5 && rounded == 36 && top == 1 && next == 0);
  }
}

static long twice(long x) { return 2 * x; }

CASE calls_and_pushes(void) {
  long result, argument = 21, kept = HIDE(5L);
  asm volatile("movq %%rsp, %%rbx\n\tandq $-16, %%rsp\n\tcall %P2\n\tmovq %%rbx, %%rsp"
               : "=a"(result), "+D"(argument) : "i"(twice)
               : "rbx", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "memory");
  CHECK(result == 42);
  // Functions and data of the C library.
  argument = -7;
  asm volatile("movq %%rsp, %%rbx\n\tandq $-16, %%rsp\n\tcall labs@PLT\n\tmovq %%rbx, %%rsp"
               : "=a"(result), "+D"(argument) : : "rbx", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11");
  FILE **stream;
  asm("movq stderr@GOTPCREL(%%rip), %0" : "=r"(stream));
  CHECK(result == 7 && *stream == stderr);
  volatile long local = 8;
  asm volatile("pushq $0\n\tpushq $0\n\taddq $16, %%rsp" : : : "memory");
  CHECK(local + kept == 13);
}

CASE dialects(void) {
  int x = HIDE(1);
  asm("{addl %1, %0|add %0, %1}" : "+r"(x) : "i"(2));
  __asm { mov eax, x
          add eax, 4
          mov x, eax }
  CHECK(x == 7);
}

int main(void) {
  fixed_registers();
  modifiers();
  constants();
  memory_and_flags();
  CHECK(flags_on_each_way(HIDE(0)) == 2 && flags_on_each_way(HIDE(4)) == 12 && flags_on_each_way(HIDE(-4)) == 13);
  vectors_and_floats();
  float_stack();
  calls_and_pushes();
  dialects();
  return 0;
}
