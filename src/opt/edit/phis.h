// Removes phis that choose nothing.
#pragma once

#include "ir/dominators.h"

// The one value that a reachable phi always gives, or none. `dominators`, which may be null, let it pass over more
// undef inputs.
Value only_phi_input(const Function *function, const Dominators *dominators, Value phi);

// Replaces such phis of `block`, and with `dominators` merges equal ones. Returns whether any went.
bool simplify_phis(Function *function, const Dominators *dominators, Block block);
