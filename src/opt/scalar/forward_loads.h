// Replaces loads by the values that earlier stores and loads have at hand.
#pragma once

#include "analysis/alias.h"
#include "base/bitset.h"
#include "ir/dominators.h"

typedef struct {
    Function *function;
    Aliasing aliasing;
    const Dominators *dominators; // as they were at the start
    uint32_t block_count;         // at the start
    IndexVector visit_numbers;    // by block, into `visits`; stale unless that visit names the block
    VECTOR(struct Visit) visits;
    BitSet
        accessed; // hashes of the words that stores and earlier loads access, and of roots that a large memset writes
    bool may_split_edges;
    ValueVector postponed; // loads that would go if an edge could be split
} LoadForwarder;

LoadForwarder create_load_forwarder(Function *function);

// Call it before the first loop is entered.
void foresee_stores(LoadForwarder *forwarder);

// Show these two each load and each write in reverse postorder. This one returns whether the load was replaced.
bool forward_load(LoadForwarder *forwarder, Value load);

// Takes a store or a memset. Returns whether it writes what its location holds already.
bool is_redundant_write(LoadForwarder *forwarder, Value write);

// Tries the postponed loads again, changing the graph. Returns whether any went.
bool forward_postponed_loads(LoadForwarder *forwarder);
