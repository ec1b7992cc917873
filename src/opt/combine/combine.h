// The passes that rewrite single instructions. Each returns whether it changed anything.
#pragma once

#include "ir/function.h"

// Applies every rule, with true use counts and value facts, and erases dead instructions. It changes no edge but to
// exchange a branch's two, and passes over unreachable blocks. In a legalized function it makes only what is legal.
bool combine(Function *function);

// Gives objectsize and is.constant their last answers, removes expect, and folds the branches that this decides. It is
// required at every level, once no more inlining will follow.
bool lower_hints(Function *function);
