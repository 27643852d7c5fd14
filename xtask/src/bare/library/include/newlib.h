// What newlib's `configure` would write.
#pragma once

#define __NEWLIB__ 3
#define _WANT_REENT_SMALL 1
#define _WANT_IO_C99_FORMATS 1
#define _WANT_IO_LONG_LONG 1
#define _HAVE_LONG_DOUBLE 1
#define _LDBL_EQ_DBL 1
#define _MB_LEN_MAX 1
#define __OBSOLETE_MATH 1
