// Finds, by walking back through a block, what last gave a location its contents.
#pragma once

#include "analysis/alias.h"

typedef enum {
    DEPENDENCE_NONE,    // nothing in the block before the starting point
    DEPENDENCE_COVERS,  // a plain load, store, memset or memcpy of all of the location
    DEPENDENCE_FRESH,   // the object has just come into being
    DEPENDENCE_UNKNOWN, // something else may have written it, or the budget ran out
} DependenceKind;

typedef struct {
    DependenceKind kind;
    Value instruction;
    uint64_t offset; // of the location, in what a covering instruction accesses
} Dependence;

// Looks at `last`, which may be none, and at the instructions before it in its block. Each costs a step of `budget`.
// The walk ends at the definition of the location's root or index, unless that is a phi.
Dependence find_dependence(Aliasing *aliasing, const Location *location, Value last, uint32_t *budget);
