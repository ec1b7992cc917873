// The passes that work on loops. Each returns whether it changed anything, and expects and leaves a function with no
// unreachable blocks.
#pragma once

#include "ir/function.h"

// Gives each loop a preheader, one latch, and exit blocks that only it reaches, but where an edge cannot be moved.
// The other loop passes call it; simplify_control_flow removes the blocks that stay empty.
bool canonicalize_loops(Function *function);

// Moves the test at the top of a loop to its bottom, and leaves a copy as a guard.
bool rotate_loops(Function *function);

// Hoists invariant instructions and loads, and keeps memory that a loop updates in a register.
bool hoist_invariants(Function *function);
