// Optimistic constant and range propagation round loops.
#pragma once

#include "analysis/range.h"
#include "ir/function.h"

// By value, in the function's scratch arena: a range that a phi never leaves, or one of width 0. Null if there are
// none.
const Range *find_loop_ranges(Function *function);
