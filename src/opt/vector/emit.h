// Turns a lane graph, whose widths are chosen, into instructions. With a vector unit those are IR on vectors. Without
// one the lanes are packed into a word, and the target's intrinsics work on them.
#pragma once

#include "opt/combine/builder.h"
#include "opt/vector/graph.h"
#include "target/target.h"

typedef struct Emitter Emitter;

struct Emitter {
    Graph *graph;
    unsigned lanes;
    Builder entry; // for what is invariant
    Builder body;
    Value (*supply)(Emitter *emitter, Node *node); // the lanes of a node that the graph's owner provides
    bool is_pricing;                               // packed.c then builds nothing
    unsigned cost;
};

static inline bool packs_lanes(const Function *function) {
    return !function->target->vector_bits;
}

static inline unsigned register_bits(const Function *function) {
    return packs_lanes(function) ? function->target->word_bits : function->target->vector_bits;
}

static inline unsigned registers_for(const Function *function, unsigned lanes, unsigned width) {
    return (lanes * width - 1) / register_bits(function) + 1;
}

// The type that holds `lanes` of `lane`.
static inline Type lanes_type(const Function *function, Type lane, unsigned lanes) {
    return packs_lanes(function) ? integer_type(function->target->word_bits) : vector_type(lane, lanes);
}

// emit.c

// The node's lanes, for an integer in that width. Each node is built when it is first asked for.
Value lanes_of(Emitter *emitter, Node *node, unsigned width);

// Truncates or extends a scalar or each lane; floats stay as they are.
Value with_lane_width(Builder *builder, bool is_signed, Value value, unsigned width);

// So that the nodes are built anew for other lanes.
void forget_vectors(Graph *graph, bool keeps_invariants);

// totals.c

// The term that changes no total of this kind.
Node *identity_node(Graph *graph, Opcode join, Type type);

void start_total(Emitter *emitter, Total *total);
void add_to_total(Emitter *emitter, Total *total);

// All terms joined, as a scalar.
Value finish_total(Builder *builder, const Total *total);

// The same, joined with `start`.
Value join_total(Builder *builder, const Total *total, Value start);

// packed.c. What it cannot do adds NOT_VECTORIZABLE to the emitter's cost.

Value packed_lanes(Emitter *emitter, Node *node);
Value add_packed_terms(Emitter *emitter, Value accumulator, Type type, Node *term);
