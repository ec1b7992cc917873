// The passes that work on one function's scalars, memory and control flow. Each returns whether it changed anything.
// All expect a function with no unreachable blocks, and leave it so, except where a comment says otherwise.
#pragma once

#include "ir/function.h"

// Turns allocas that are only loaded and stored whole into SSA values. Accepts unreachable blocks.
bool promote_allocas(Function *function);

// The same, where the allocas from that index on are a pass's own, and hold nothing across a call that returns twice.
bool promote_with_slots(Function *function, uint32_t first_slot);

// Splits allocas into the pieces that are accessed, and promotes those.
bool split_allocas(Function *function);

// Removes edges that are never taken, and merges and bypasses blocks. Accepts unreachable blocks.
bool simplify_control_flow(Function *function);

// The same, but it looks at terminators alone, not for calls that never return and the like.
bool tidy_graph(Function *function);

// Tidies the graph, and also turns short arms into selects, joins chains of tests, and hoists and sinks common code.
// Jump threading should come first, since it cannot see through selects.
bool flatten_branches(Function *function);

// Simplifies by the ranges and conditions that hold in each block, and threads jumps.
bool propagate_conditions(Function *function);

// Simplifies every instruction, reuses equal values and calls, and forwards stores and loads to loads.
bool number_values(Function *function);

// The same for just what loop passes touch: loops, their preheaders, and the values that the symbol's body lacks.
bool number_loop_values(Function *function);

// Erases stores that are overwritten or never read.
bool remove_dead_stores(Function *function);

// Reads copied memory from where it came from, and builds results where they are copied to.
bool forward_copies(Function *function);

// Moves instructions down to the blocks that need them.
bool sink_instructions(Function *function);

// Turns calls of the function itself, just before it returns, into a loop.
bool remove_tail_recursion(Function *function);

// Lets one block serve for all that do the same and go on to the same places.
bool merge_identical_blocks(Function *function);

// Replaces switches that only choose constants by arithmetic or loads from new tables.
bool switches_to_tables(Function *function);
