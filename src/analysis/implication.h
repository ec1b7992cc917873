// What one comparison says about another.
#pragma once

#include "ir/constant.h"

// Whether `premise`, when it has the value `truth`, settles `question`: 1 or 0 if so, and otherwise -1. It holds of
// each lane where neither is poison.
int implied_truth(Function *function, Value premise, bool truth, Value question);
