// Formats failures and unwinds to the innermost attempt.
#include "base/failure.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Attempt {
    jmp_buf resume;
    Failure *failure;
    Activity activity;
    struct Attempt *outer;
} Attempt;

// The only variable outside a context. It belongs to one thread, and is null between calls into the library.
static _Thread_local Attempt *innermost;

bool attempt(void (*action)(void *), void *argument, Failure *failure) {
    Attempt frame = {.failure = failure, .outer = innermost};
    if (innermost) frame.activity = innermost->activity;
    failure->kind = FAILURE_NONE;
    innermost = &frame;
    if (setjmp(frame.resume) == 0) action(argument);
    innermost = frame.outer;
    return failure->kind == FAILURE_NONE;
}

Activity *current_activity(void) {
    return &innermost->activity;
}

_Noreturn void fail_again(const Failure *failure) {
    if (!innermost) {
        fprintf(stderr, "%s\n", failure->message);
        abort();
    }
    *innermost->failure = *failure;
    longjmp(innermost->resume, 1);
}

static void append_list(Failure *failure, const char *format, va_list arguments) {
    size_t used = strlen(failure->message);
    vsnprintf(failure->message + used, sizeof failure->message - used, format, arguments);
}

PRINTF_LIKE(2, 3) static void append(Failure *failure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_list(failure, format, arguments);
    va_end(arguments);
}

static Failure describe(FailureKind kind, Activity activity, const char *format, va_list arguments) {
    Failure failure = {.kind = kind};
    Position position = activity.position;
    append(&failure, "%s", position.file ? position.file : "thimble");
    if (position.line) append(&failure, ":%u:%u", position.line, position.column);
    if (!position.line && position.column) append(&failure, ": byte %u", position.column);
    append(&failure, kind == FAILURE_INTERNAL ? ": internal error: " : ": error: ");
    if (kind == FAILURE_INTERNAL && activity.pass) append(&failure, "in pass '%s': ", activity.pass);
    if (activity.function) append(&failure, "in function '%.200s': ", activity.function);
    append_list(&failure, format, arguments);
    return failure;
}

static Activity activity_or_none(void) {
    return innermost ? innermost->activity : (Activity){0};
}

#define FAIL_WITH_ARGUMENTS(kind, activity, format)                                                                    \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    Failure failure = describe(kind, activity, format, arguments);                                                     \
    va_end(arguments);                                                                                                 \
    fail_again(&failure)

_Noreturn void fail_at(Position position, const char *format, ...) {
    FAIL_WITH_ARGUMENTS(FAILURE_INPUT, (Activity){.position = position}, format);
}

_Noreturn void fail_input(const char *format, ...) {
    FAIL_WITH_ARGUMENTS(FAILURE_INPUT, activity_or_none(), format);
}

_Noreturn void fail_usage(const char *format, ...) {
    FAIL_WITH_ARGUMENTS(FAILURE_USAGE, (Activity){0}, format);
}

_Noreturn void fail_internal(const char *format, ...) {
    FAIL_WITH_ARGUMENTS(FAILURE_INTERNAL, activity_or_none(), format);
}

_Noreturn void fail_memory(void) {
    fail_again(&(Failure){FAILURE_MEMORY, "thimble: error: out of memory"});
}
