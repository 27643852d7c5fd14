// A helper has libgcc's name, and that which the processor's ABI gives it.
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define QUOTED(text) #text
#define ALIAS(name, original) __typeof__(original) name __attribute__((alias(QUOTED(original))));
#ifdef __arm__
#define NAMES(original, arm, msp430) ALIAS(__aeabi_##arm, original)
#else
#define NAMES(original, arm, msp430) ALIAS(__mspabi_##msp430, original)
#endif

#ifdef __MSP430__
// A helper with two operands of 64 bits has the first in r8 to r11, and the second in r12 to r15.
#define WIDE_NAMES(original, arm, msp430)                                                    \
  __asm__(".section .text.__mspabi_" #msp430 ",\"ax\",@progbits\n.globl __mspabi_" #msp430 "\n__mspabi_" #msp430 ":\n" \
          "push r15\n push r14\n push r13\n push r12\n mov r8, r12\n mov r9, r13\n mov r10, r14\n mov r11, r15\n" \
          "call #" #original "\n add #8, r1\n ret\n");
#else
#define WIDE_NAMES NAMES
#endif
