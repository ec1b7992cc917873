// Worst-case stack depths over an image's call graph.
#pragma once

#include "report/frames.h"

enum { NO_ROUTINE = UINT32_MAX };

typedef struct {
    StackFrame frame;
    int64_t depth;           // with its callees'
    uint32_t deepest_callee; // or NO_ROUTINE
} RoutineStack;

typedef struct {
    uint32_t routine;
    uint32_t exception_frame; // what the processor pushes before an interrupt handler; otherwise 0
    int64_t depth;
    IndexVector doubts[DOUBT_COUNT]; // the routines reached that have each. With none, `depth` is an upper bound.
} EntryPoint;

typedef struct {
    RoutineStack *routines; // as in the image
    VECTOR(EntryPoint) entries;
} StackReport;

// What the user knows and the image does not show. Both are lists with commas.
typedef struct {
    String entries;
    String calls; // CALLER:CALLEE for each target of a function's indirect calls, or CALLER: if there is none
} StackHints;

// The entry points are the image's own, the handlers of a Cortex-M vector table, `main`, and those of the hints.
StackReport analyse_stack(const Image *image, StackHints hints);

// Whether nothing casts doubt on the depth.
bool entry_is_bounded(const EntryPoint *entry);

// As "recursion".
extern const char *const doubt_names[DOUBT_COUNT];

// The file that -fstack-usage asks for: a line for each function of an object, with the size of its own frame.
void write_stack_usage(Buffer *out, const Image *object, const char *source);
