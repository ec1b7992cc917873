// Finds from machine code, whoever compiled it, how much stack one routine takes and what it calls.
#pragma once

#include "report/image.h"

// Why a depth is only a lower bound.
typedef enum {
    DOUBT_RECURSION,
    DOUBT_INDIRECT_CALL,
    DOUBT_VARIABLE_FRAME,
    DOUBT_UNKNOWN_CODE,
    DOUBT_COUNT,
} Doubt;

typedef struct {
    uint32_t callee; // an index among the image's routines
    int32_t depth;   // bytes of the caller's that are on the stack meanwhile
} CallSite;

typedef struct {
    uint32_t size;
    unsigned doubts;        // a bit for each Doubt
    int32_t indirect_depth; // the most of any indirect call
    bool uses_floats;
    VECTOR(CallSite) calls;
} StackFrame;

// The calls are allocated in the image's arena. Nothing stays in `scratch`.
StackFrame measure_frame(const Image *image, const Routine *routine, Arena *scratch);
