// Jump threading: where an edge into a block decides that block's branch, the edge gets a copy of the block that
// jumps straight on. Edges are judged during the walk of propagate_conditions, and threaded together after it.
#pragma once

#include "analysis/conditions.h"

typedef struct {
    Function *function;
    const Dominators *dominators;
    uint8_t *verdicts; // by block: whether it may be copied, found on first need
    VECTOR(struct Thread) threads;
} Threader;

Threader create_threader(Function *function);

// Whether edges into `block` are worth judging.
bool may_thread_through(Threader *threader, Block block);

// Notes the edge if `conditions`, which hold on it, decide where its target goes.
void judge_edge(Threader *threader, Conditions *conditions, Block from, Arrival arrival);

// Returns whether there were any. It leaves blocks to be merged.
bool thread_noted_edges(Threader *threader);
