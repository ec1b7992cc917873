// Builds the instructions of a vector loop.
#pragma once

#include "opt/vector/loop_plan.h"

typedef struct {
    LoopPlan *plan;
    Builder entry; // before the vector loop, for what is invariant
    Builder body;  // at the end of its one block
    Value index;   // of the first pass in this round
    Value *masks;  // by the position of a block in the loop: the lanes that run it, or none for all
} VectorBody;

// Truncates or extends a scalar or each lane; floats stay as they are.
Value with_lane_width(Builder *builder, Opcode extension, Value value, unsigned width);

// The lanes of a value that ends a pattern with a shorter form, or none.
Value build_idiom(VectorBody *body, const LoopValue *value);

// The lanes of any value, for an integer in that width.
Value lanes_of(VectorBody *body, Value value, unsigned width);

// Builds the values and the accesses, from the phis that the header's values carry.
void build_vector_body(VectorBody *body);
