// The cost model that the vectorizers share, in the target's rough cycles.
#pragma once

#include "ir/function.h"

enum { NOT_VECTORIZABLE = 1 << 16 };

// Whether vectors of this type are worth considering.
bool is_lane_type(Type type);

unsigned scalar_cost(const Function *function, Value value);

// Of doing what a load, a store or a pure instruction does in `lanes` lanes at once; or NOT_VECTORIZABLE.
unsigned vector_cost(const Function *function, Value value, unsigned lanes);

// Of an operation that has no scalar counterpart, such as a shuffle or a reduction, on a vector type.
unsigned lane_operation_cost(const Function *function, Opcode opcode, Type vector);
