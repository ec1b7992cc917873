// The vectorizers. Each returns whether it changed anything.
#pragma once

#include "opt/loop/shape.h"

// Joins like operations within a block, starting from adjoining stores and from reductions.
bool vectorize_straight_lines(Function *function);

// The same for one block, and only from stores that fill a vector register.
bool vectorize_whole_registers(Function *function, Block block);

// Whether the loop would be vectorized, behind checks for overlap that its unrolled passes could not have.
bool needs_vector_loop(LoopShape *shape);

// Puts before each counted innermost loop, where that pays, one that makes several of its passes at once.
bool vectorize_loops(Function *function);
