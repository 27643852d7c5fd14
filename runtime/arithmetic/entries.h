// How a helper gets the very types that the compiler calls it with.
//
// C may lack such a type, or pass it in another way. So a helper is written on bits, which it takes
// and gives through pointers, and its symbol is `NAME:RESULT:OPERAND...` in the types of LLVM IR.
// The build writes the function `NAME` round it, and clang then makes one of the two.

#pragma once

// Each type goes by libgcc's letters. `_stored` is as large as the type, and `_bits` has room to work in.
typedef uint32_t si_stored, si_bits, sf_stored, sf_bits, hf_bits;
typedef uint64_t di_stored, di_bits, df_stored, df_bits;
typedef unsigned __int128 ti_stored, ti_bits, tf_stored, tf_bits, xf_stored, xf_bits;
typedef uint16_t hi_stored, hi_bits, hf_stored;
#define hi_IR "i16"
#define si_IR "i32"
#define di_IR "i64"
#define ti_IR "i128"
#define hf_IR "half"
#define sf_IR "float"
#define df_IR "double"
#define xf_IR "x86_fp80"
#define tf_IR "fp128"

// C's `int`.
#if __SIZEOF_INT__ == 2
#define INT hi
#else
#define INT si
#endif

// What a comparison returns. We read an `int` of it, and GCC a whole register.
#if __SIZEOF_POINTER__ > 4
#define ORDER di
#else
#define ORDER INT
#endif

#define WIDTH(T) ((int)sizeof(JOIN(T, _bits)) * 8)
#define STORED(T) JOIN(T, _stored)
#define IR(T) ":" JOIN(T, _IR)

#define ENTRY(symbol, ...) NUMBERED_ENTRY(JOIN(entry_, __COUNTER__), symbol, __VA_ARGS__)
#define NUMBERED_ENTRY(function, symbol, ...)                                                \
  __attribute__((always_inline)) void function(__VA_ARGS__) __asm__(symbol);                 \
  void function(__VA_ARGS__)

// A helper from an `A` to an `R`, whose value is an expression in `a`.
#define UNARY(name, R, A, value)                                                             \
  ENTRY(name IR(R) IR(A), STORED(R) * result, STORED(A) * first) {                           \
    JOIN(A, _bits) a = JOIN(A, _load)(*first);                                               \
    *result = JOIN(R, _store)(value);                                                        \
  }

// The same, with a `B` in `b`.
#define BINARY(name, R, A, B, value)                                                         \
  ENTRY(name IR(R) IR(A) IR(B), STORED(R) * result, STORED(A) * first, STORED(B) * second) { \
    JOIN(A, _bits) a = JOIN(A, _load)(*first);                                               \
    JOIN(B, _bits) b = JOIN(B, _load)(*second);                                              \
    *result = JOIN(R, _store)(value);                                                        \
  }
