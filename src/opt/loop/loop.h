// The passes that work on loops. Each returns whether it changed anything, and expects and leaves a function with no
// unreachable blocks.
#pragma once

#include "ir/function.h"

// Moves the test at the top of a loop to its bottom, and leaves a copy as a guard.
bool rotate_loops(Function *function);

// Hoists invariant instructions and loads, and keeps memory that a loop updates in a register.
bool hoist_invariants(Function *function);

// Settles the comparisons and exits that trip counts decide, computes the values that loops leave behind, and deletes
// the loops that then do nothing.
bool simplify_induction(Function *function);

// Replaces loops that fill or copy memory, count bits or compute a CRC by one operation.
bool recognize_idioms(Function *function);

// Gives a loop with an invariant branch one version for each side, and peels a first pass that differs from the rest.
bool specialize_loops(Function *function);

// Replaces loops of few passes by that many copies.
bool unroll_fully(Function *function);

// Puts before each small counted loop one that makes several of its passes at a time.
bool unroll_partially(Function *function);

// Chooses each loop's induction variables for the target's addressing modes and registers. It comes last, since the
// combiner would undo its forms.
bool reduce_strength(Function *function);

// Builds a product from an earlier one that differs from it by a multiple of one factor.
bool reduce_straight_line(Function *function);
