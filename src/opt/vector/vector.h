// The vectorizers. Each returns whether it changed anything, and does nothing for a target with no vector unit.
#pragma once

#include "ir/function.h"

// Joins like operations within a block, starting from adjoining stores and from reductions.
bool vectorize_straight_lines(Function *function);

// Puts before each counted innermost loop, where that pays, one that makes several of its passes at once.
bool vectorize_loops(Function *function);
