// Replaces loads by the values that earlier stores and loads have at hand.
#pragma once

#include "analysis/alias.h"

#include "ir/dominators.h"

typedef struct {
    Function *function;
    Aliasing aliasing;
    const Dominators *dominators; // as they were at the start
    uint32_t block_count;         // at the start
    IndexVector visit_numbers;    // by block, into `visits`; stale unless that visit names the block
    VECTOR(struct Visit) visits;
    // By a hash of a word's address, or of a root that a large memset writes: when it was last accessed, on a clock
    // that counts accesses.
    uint32_t *access_times;
    uint32_t hash_mask, clock;
    bool may_split_edges;
    ValueVector postponed; // loads that would go if an edge could be split
} LoadForwarder;

LoadForwarder create_load_forwarder(Function *function);

// Show these two each load and each write in reverse postorder. This one returns whether the load was replaced.
bool forward_load(LoadForwarder *forwarder, Value load);

// Takes a store or a memset. Returns whether it writes what its location holds already.
bool is_redundant_write(LoadForwarder *forwarder, Value write);

// Tries the postponed loads again, changing the graph. Returns whether any went.
bool forward_postponed_loads(LoadForwarder *forwarder);
