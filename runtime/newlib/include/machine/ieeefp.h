// The form of floats. newlib's own header tells it by the processor's name.

#pragma once

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define __IEEE_BIG_ENDIAN
#else
#define __IEEE_LITTLE_ENDIAN
#endif

#if __DBL_MANT_DIG__ == __FLT_MANT_DIG__
#define _DOUBLE_IS_32BITS
#endif

// The functions that need no fused multiplication, and no wider type.
#define __OBSOLETE_MATH_DEFAULT 1
#define __OBSOLETE_MATH 1
