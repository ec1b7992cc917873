// The combiner's sweep over a function.
#pragma once

#include "ir/function.h"

// Applies all rules, with true use counts, and erases dead instructions. Returns whether it changed anything.
bool combine(Function *function);
