// Conversions to and from floats of 16 bits.
#include "numbers.h"

uint32_t __extendhfsf2(uint16_t a) { return pack(unpack(a, hf), sf); }
uint64_t __extendhfdf2(uint16_t a) { return pack(unpack(a, hf), df); }
uint16_t __truncsfhf2(uint32_t a) { return pack(unpack(a, sf), hf); }
uint16_t __truncdfhf2(uint64_t a) { return pack(unpack(a, df), hf); }

#ifdef __arm__
ALIAS(__aeabi_h2f, __extendhfsf2)
ALIAS(__aeabi_f2h, __truncsfhf2)
ALIAS(__aeabi_d2h, __truncdfhf2)
#endif
