// What canonicalize_loops shares with rotation.
#pragma once

#include "analysis/loops.h"

// The predecessors of `block` on one side of the loop; none if one of their edges cannot be moved.
BlockVector movable_predecessors(const Function *function, const Loops *loops, const Loop *loop, Block block,
                                 bool are_inside);
