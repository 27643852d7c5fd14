// What newlib's `configure` would write: one thread, one locale, and all of C99's formats.

#pragma once

#include <_newlib_version.h>

#define _WANT_IO_C99_FORMATS 1
#define _WANT_IO_LONG_LONG 1
#define _WANT_IO_LONG_DOUBLE 1
#define _MB_LEN_MAX 1
#define _ATEXIT_DYNAMIC_ALLOC 1
#define _FVWRITE_IN_STREAMIO 1
#define _FSEEK_OPTIMIZATION 1
#define _WIDE_ORIENT 1
#define _UNBUF_STREAM_OPT 1
#define _HAVE_LONG_DOUBLE 1
#if __LDBL_MANT_DIG__ == __DBL_MANT_DIG__
#define _LDBL_EQ_DBL 1
#endif
