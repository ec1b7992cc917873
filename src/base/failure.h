// Errors. A failure unwinds to the nearest `attempt` on its thread. Nothing leaks on the way, because all memory
// belongs to arenas whose owners sit above that point.
#pragma once

#include "base/common.h"

typedef enum {
    FAILURE_NONE,
    FAILURE_INPUT,    // malformed or unsupported input, or a file that cannot be read or written
    FAILURE_USAGE,    // options that make no sense
    FAILURE_MEMORY,   // the system refused an allocation
    FAILURE_INTERNAL, // a bug in Thimble
} FailureKind;

typedef struct {
    FailureKind kind;
    char message[1024]; // one complete diagnostic, with no final newline
} Failure;

// A place in an input file. Bitcode has no lines: there `line` is 0 and `column` is a byte offset, or 0.
typedef struct {
    const char *file;
    uint32_t line;
    uint32_t column;
} Position;

// What a thread is working on. Diagnostics that know no better quote it.
typedef struct {
    Position position;
    const char *function;
    const char *pass;
} Activity;

// Runs `action`. Returns false, with `failure` filled in, if it fails. Attempts nest.
bool attempt(void (*action)(void *), void *argument, Failure *failure);

// The activity of the innermost attempt, for the caller to update. It starts as a copy of the enclosing one.
Activity *current_activity(void);

// Rejects the input at a known place.
_Noreturn void fail_at(Position position, const char *format, ...) PRINTF_LIKE(2, 3);

// Rejects the input at the current activity's place, naming its function.
_Noreturn void fail_input(const char *format, ...) PRINTF_LIKE(1, 2);

_Noreturn void fail_usage(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void fail_memory(void);

// Reports a bug in Thimble, naming the current pass and function.
_Noreturn void fail_internal(const char *format, ...) PRINTF_LIKE(1, 2);

// Passes on a failure that an inner attempt or another thread caught.
_Noreturn void fail_again(const Failure *failure);

// Assertions stay on in every build: stopping is better than miscompiling.
#define ASSERT(condition)                                                                                              \
    (UNLIKELY(!(condition)) ? fail_internal("%s:%d: %s does not hold", __FILE_NAME__, __LINE__, #condition) : (void)0)
#define UNREACHABLE() fail_internal("%s:%d: unreachable code was reached", __FILE_NAME__, __LINE__)
