// The vectorizers. Each returns whether it changed anything.
#pragma once

#include "opt/loop/shape.h"
#include "target/target.h"

// Whether the function may use a vector unit, or else instructions on lanes that are packed into a word.
static inline bool has_lanes(const Function *function) {
    if (!function->target->vector_bits) return function->target->packed_intrinsic;
    return !function_has(function, FUNCTION_NOIMPLICITFLOAT);
}

// Joins like operations within a block, starting from adjoining stores and from reductions.
bool vectorize_straight_lines(Function *function);

// The same for one block, and only from stores that fill a vector register.
bool vectorize_whole_registers(Function *function, Block block);

// Whether the loop would be vectorized, behind checks for overlap that its unrolled passes could not have.
bool needs_vector_loop(LoopShape *shape);

// Puts before each counted innermost loop, where that pays, one that makes several of its passes at once.
bool vectorize_loops(Function *function);
