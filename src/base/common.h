// The standard types and the few macros that every file uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b))) // -1, 0 or 1, as qsort wants
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define PRINTF_LIKE(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))

enum { CACHE_LINE = 64 }; // the host's, in bytes

#define SWAP(a, b)                                                                                                     \
    do {                                                                                                               \
        __typeof__(a) swapped_ = (a);                                                                                  \
        (a) = (b);                                                                                                     \
        (b) = swapped_;                                                                                                \
    } while (0)
