// The helpers for arithmetic, under libgcc's names: each generic file, for each of its types.

#include "entries.h"

#if __SIZEOF_INT__ == 2
#define I hi
#define HALF uint8_t
#include "integer.h"
#endif

#define I si
#define HALF uint16_t
#include "integer.h"

#define I di
#define HALF uint32_t
#include "integer.h"

#define I ti
#define HALF uint64_t
#include "integer.h"

#define F sf
#define HALF uint16_t
#define EXPONENT_BITS 8
#define FRACTION_BITS 23
#define MATH_SUFFIX "f"
#include "format.h"

#define F df
#define HALF uint32_t
#define EXPONENT_BITS 11
#define FRACTION_BITS 52
#define MATH_SUFFIX ""
#include "format.h"

#define F tf
#define HALF uint64_t
#define EXPONENT_BITS 15
#define FRACTION_BITS 112
#define MATH_SUFFIX "f128"
#include "format.h"

#include "conversions.h"

BETWEEN_FLOATS(sf, df)
BETWEEN_FLOATS(sf, tf)
BETWEEN_FLOATS(df, tf)
WITH_INTEGERS(sf)
WITH_INTEGERS(df)
WITH_INTEGERS(tf)

#ifdef PASSES_F16
#define F hf
#define HALF uint16_t
#define EXPONENT_BITS 5
#define FRACTION_BITS 10
#include "format.h"

BETWEEN_FLOATS(hf, sf)
BETWEEN_FLOATS(hf, df)
BETWEEN_FLOATS(hf, tf)
WITH_INTEGERS(hf)
#endif

#ifdef PASSES_F80
#define F xf
#define HALF uint64_t
#define EXPONENT_BITS 15
#define FRACTION_BITS 63
#define STORES_LEADING_BIT
#define MATH_SUFFIX "l"
#include "format.h"

BETWEEN_FLOATS(sf, xf)
BETWEEN_FLOATS(df, xf)
BETWEEN_FLOATS(xf, tf)
WITH_INTEGERS(xf)
#ifdef PASSES_F16
BETWEEN_FLOATS(hf, xf)
#endif
#endif

#include "complex.h"
