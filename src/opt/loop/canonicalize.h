// The form of loops that loop passes expect.
#pragma once

#include "analysis/loops.h"

// Gives each tuned loop a preheader, one latch, and exit blocks that only it reaches, but where an edge cannot be moved
// or an exit has very many edges. It costs nothing until the graph changes again. tidy_graph removes the blocks that
// stay empty.
const Loops *canonical_loops_of(Function *function);

// The predecessors of `block` on one side of the loop; none if one of their edges cannot be moved.
BlockVector movable_predecessors(const Function *function, const Loops *loops, const Loop *loop, Block block,
                                 bool are_inside);
