// What all parts of the runtime share.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
// For what several members call, so that a program has one copy of it.
#define SHARED __attribute__((noinline))
#define WEAK __attribute__((weak))

#define JOIN_AS_IS(a, b) a##b
#define JOIN(a, b) JOIN_AS_IS(a, b)
#define STRING_AS_IS(a) #a
#define STRING(a) STRING_AS_IS(a)

// Makes a call that the description's `Host` lists, in which case `HOST_name` is defined.
#define HOST_CALL(name, ...) HOST_CALL_PADDED(__host_##name, __VA_ARGS__, 0, 0, 0, 0, 0)
#define HOST_CALL_PADDED(function, a, b, c, d, e, ...)                                       \
  ({                                                                                         \
    intptr_t function(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t);                     \
    function((intptr_t)(a), (intptr_t)(b), (intptr_t)(c), (intptr_t)(d), (intptr_t)(e));     \
  })

// Whether the result of such a call is the negated number of an error.
INLINE bool is_error(intptr_t result) { return result < 0 && result >= -4095; }
