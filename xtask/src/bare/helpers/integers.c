// Multiplication, division, shifts and counts of bits, for a compiler that brings none. Each goes a bit at a time.
#include "helpers.h"
#include <string.h>

// Keeps the compiler from seeing what a loop does, and calling the helper that it is in.
#define OPAQUE() __asm__ volatile("")

#define OF_WIDTH(mode, S, U)                                                                 \
  U __mul##mode##3(U a, U b) {                                                               \
    U product = 0;                                                                           \
    for (; b; b >>= 1, a <<= 1)                                                              \
      if (b & 1) { product += a; OPAQUE(); }                                                 \
    return product;                                                                          \
  }                                                                                          \
  __attribute__((noinline)) U __udivmod##mode##4(U a, U b, U *rest) {                        \
    U bit = 1, quotient = 0;                                                                 \
    for (; b && b < a && (S)b > 0; b <<= 1) bit <<= 1;                                       \
    for (; bit; bit >>= 1, b >>= 1)                                                          \
      if (a >= b) a -= b, quotient |= bit;                                                   \
    if (rest) *rest = a;                                                                     \
    return quotient;                                                                         \
  }                                                                                          \
  static U size_##mode(S a) { return a < 0 ? -(U)a : a; }                                    \
  U __udiv##mode##3(U a, U b) { return __udivmod##mode##4(a, b, 0); }                        \
  U __umod##mode##3(U a, U b) { return __udivmod##mode##4(a, b, &a), a; }                    \
  S __div##mode##3(S a, S b) {                                                               \
    U quotient = __udiv##mode##3(size_##mode(a), size_##mode(b));                            \
    return (a < 0) != (b < 0) ? -quotient : quotient;                                        \
  }                                                                                          \
  S __mod##mode##3(S a, S b) {                                                               \
    U rest = __umod##mode##3(size_##mode(a), size_##mode(b));                                \
    return a < 0 ? -rest : rest;                                                             \
  }                                                                                          \
  U __ashl##mode##3(U a, int count) { for (; count > 0; count--, a <<= 1) OPAQUE(); return a; } \
  U __lshr##mode##3(U a, int count) { for (; count > 0; count--, a >>= 1) OPAQUE(); return a; } \
  S __ashr##mode##3(S a, int count) { for (; count > 0; count--, a >>= 1) OPAQUE(); return a; } \
  int __clz##mode##2(U a) { int count = 8 * sizeof a; for (; a; a >>= 1, count--) OPAQUE(); return count; } \
  int __ctz##mode##2(U a) { int count = 8 * sizeof a; for (; a; a <<= 1, count--) OPAQUE(); return count; } \
  int __popcount##mode##2(U a) { int count = 0; for (; a; a &= a - 1, count++) OPAQUE(); return count; }

OF_WIDTH(si, int32_t, uint32_t)
OF_WIDTH(di, int64_t, uint64_t)
NAMES(__divsi3, idiv, divli)
NAMES(__udivsi3, uidiv, divul)
WIDE_NAMES(__muldi3, lmul, mpyll)

#ifdef __arm__
ALIAS(__aeabi_llsl, __ashldi3)
ALIAS(__aeabi_llsr, __lshrdi3)
ALIAS(__aeabi_lasr, __ashrdi3)

// A vector comes back in as many registers as it takes.
#define BOTH(name, T, quotient)                                                              \
  T __attribute__((vector_size(2 * sizeof(T)))) name(T a, T b) {                             \
    T result = quotient(a, b);                                                               \
    return (T __attribute__((vector_size(2 * sizeof(T))))){result, a - result * b};          \
  }
BOTH(__aeabi_idivmod, uint32_t, __divsi3)
BOTH(__aeabi_uidivmod, uint32_t, __udivsi3)
BOTH(__aeabi_ldivmod, uint64_t, __divdi3)
BOTH(__aeabi_uldivmod, uint64_t, __udivdi3)

#define OF_ALIGNMENT(bytes)                                                                  \
  void __aeabi_memcpy##bytes(void *to, void *from, size_t size) { memcpy(to, from, size); }  \
  void __aeabi_memmove##bytes(void *to, void *from, size_t size) { memmove(to, from, size); } \
  void __aeabi_memset##bytes(void *to, size_t size, int value) { memset(to, value, size); }  \
  void __aeabi_memclr##bytes(void *to, size_t size) { memset(to, 0, size); }
OF_ALIGNMENT()
OF_ALIGNMENT(4)
OF_ALIGNMENT(8)
#else
OF_WIDTH(hi, int16_t, uint16_t)
ALIAS(__mspabi_mpyi, __mulhi3)
ALIAS(__mspabi_divi, __divhi3)
ALIAS(__mspabi_divu, __udivhi3)
ALIAS(__mspabi_remi, __modhi3)
ALIAS(__mspabi_remu, __umodhi3)
ALIAS(__mspabi_slli, __ashlhi3)
ALIAS(__mspabi_srli, __lshrhi3)
ALIAS(__mspabi_srai, __ashrhi3)
ALIAS(__mspabi_mpyl, __mulsi3)
ALIAS(__mspabi_remli, __modsi3)
ALIAS(__mspabi_remul, __umodsi3)
ALIAS(__mspabi_slll, __ashlsi3)
ALIAS(__mspabi_srll, __lshrsi3)
ALIAS(__mspabi_sral, __ashrsi3)
// A shift has its count in r12.
#define WIDE_SHIFT(original, name)                                                           \
  __asm__(".section .text." #name ",\"ax\",@progbits\n.globl " #name "\n" #name ":\n"        \
          "push r12\n mov r8, r12\n mov r9, r13\n mov r10, r14\n mov r11, r15\n"              \
          "call #" #original "\n add #2, r1\n ret\n");
WIDE_SHIFT(__ashldi3, __mspabi_sllll)
WIDE_SHIFT(__lshrdi3, __mspabi_srlll)
WIDE_SHIFT(__ashrdi3, __mspabi_srall)
WIDE_NAMES(__divdi3, , divlli)
WIDE_NAMES(__udivdi3, , divull)
WIDE_NAMES(__moddi3, , remlli)
WIDE_NAMES(__umoddi3, , remull)
#endif
