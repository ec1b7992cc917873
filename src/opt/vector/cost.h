// The cost model that the vectorizers share, in the target's rough cycles.
#pragma once

#include "opt/vector/graph.h"

typedef struct {
    unsigned round;  // NOT_VECTORIZABLE or more if it cannot be done
    unsigned setup;  // of what is invariant
    unsigned finish; // of the totals
} LaneCost;

// Whether the function may use a vector unit, or else instructions on lanes that are packed into a word.
bool has_lanes(const Function *function);

unsigned scalar_cost(const Function *function, Value value);

// Of computing the roots and totals in `lanes` lanes, once the widths are chosen. Inputs are the owner's to price.
LaneCost graph_cost(Graph *graph, unsigned lanes);

// Of loading or storing `stride` interleaved vectors, of which `members` are needed.
unsigned access_cost(const Function *function, bool is_store, Type element, unsigned lanes, unsigned stride,
                     unsigned members);
