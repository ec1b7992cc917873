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
    bool may_split_edges;
    ValueVector postponed; // loads that would go if an edge could be split
} LoadForwarder;

LoadForwarder create_load_forwarder(Function *function);

// Returns whether the load was replaced.
bool forward_load(LoadForwarder *forwarder, Value load);

// Whether a store writes what its location holds already.
bool is_redundant_store(LoadForwarder *forwarder, Value store);

// Tries the postponed loads again, changing the graph. Returns whether any went.
bool forward_postponed_loads(LoadForwarder *forwarder);
