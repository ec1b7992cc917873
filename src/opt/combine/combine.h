// The combiner's sweep over a function.
#pragma once

#include "ir/function.h"

// Applies every rule, with true use counts and value facts, and erases dead instructions. It changes no edge but to
// exchange a branch's two, and passes over unreachable blocks. In a legalized function it makes only what is legal.
// Returns whether it changed anything.
bool combine(Function *function);

// The same for just the values that the symbol's body lacks; or after legalization, for those that it has made or
// touched.
bool combine_new_values(Function *function);

// Takes square roots by the target's instruction, and calls the library only to report a negative argument.
bool inline_square_roots(Function *function);

// Erases all that no side effect depends on, cycles of phis included.
bool remove_dead_code(Function *function);
