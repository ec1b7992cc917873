// The passes that work on one function's scalars, memory and control flow. Each returns whether it changed anything.
// All expect a function with no unreachable blocks, and leave it so, except where a comment says otherwise.
#pragma once

#include "ir/function.h"

// Turns allocas that are only loaded and stored whole into SSA values. Accepts unreachable blocks.
bool promote_allocas(Function *function);

// Splits allocas into the pieces that are accessed, and promotes those.
bool split_allocas(Function *function);

// Folds branches, merges and bypasses blocks, and turns small diamonds into selects. Accepts unreachable blocks.
bool simplify_control_flow(Function *function);

// Erases all that no side effect depends on, cycles of phis included.
bool remove_dead_code(Function *function);

// Reuses equal values, forwards stores and loads to loads, and applies the conditions that dominate each block.
bool number_values(Function *function);

// Erases stores that are overwritten or never read.
bool remove_dead_stores(Function *function);
