// The names of IR objects: 32-bit indices in distinct types, where 0 means none.
#pragma once

#include "base/common.h"

typedef struct Module Module;
typedef struct Function Function;
typedef struct Symbol Symbol;

// An instruction, constant or argument of one function.
typedef struct {
    uint32_t index;
} Value;

typedef struct {
    uint32_t index;
} Block;

// Immutable bytes that the module has uniqued: equal contents have equal indices. The index depends on thread order,
// so it may be compared for equality and hashed, but never sorted by.
typedef struct {
    uint32_t index;
} Interned;

// A node of the module's metadata.
typedef struct {
    uint32_t index;
} Metadata;

#define NO_VALUE ((Value){0})
#define NO_BLOCK ((Block){0})

// Equality of two names of one kind.
#define SAME(a, b) ((a).index == (b).index)
