// What the files of the vector legalizer share.
//
// A vector whose lanes suit the target's registers is held in parts: in one half or whole register if it fits, with
// unspecified lanes after its own, or else in as many whole registers as it fills. A vector of i1 is a mask, whose true
// lanes are all ones. A mask has whatever lane width its producer gave it, and only crosses a phi or a call in the one
// width that its type implies. Other vectors are held lane by lane.
#pragma once

#include "codegen/legalize/legalizer.h"

typedef struct {
    Type type; // of the whole; for a mask, with the integer lanes that it has now
    uint32_t count;
    Value *parts;
} Vector;

static inline bool is_mask_type(Type type) {
    return SAME(lane_type(type), TYPE_I1);
}

static inline bool is_held_in_parts(const Function *function, Type type) {
    return vector_shape(function, type).count != 0;
}

static inline Type part_type(const Legalizer *legalizer, Vector vector) {
    return type_of(legalizer->function, vector.parts[0]);
}

// Whether the result and the first operand each take one register.
static inline bool is_single_register(const Legalizer *legalizer, const Instruction *instruction) {
    const Function *function = legalizer->function;
    return is_register_type(function, instruction->type) &&
           is_register_type(function, type_of(function, instruction->operands[0]));
}

// vector_parts.c

// With parts that are not set.
Vector new_vector(const Legalizer *legalizer, Type type);

Vector split_vector(Legalizer *legalizer, Value value);

// One of the parts that split_vector gives for a vector that is no constant, at the cost of one.
Value part_with_lane(Legalizer *legalizer, Value value, uint32_t lane);

// A mask gets lanes of `width` bits. Any other vector is as split_vector gives it.
Vector split_to_width(Legalizer *legalizer, Value value, unsigned width);

// The parts in which a vector crosses a phi or a call.
Vector split_canonically(Legalizer *legalizer, Value value);

// The value of `type`, which is that of `vector` or a mask of its length.
Value join_vector(Legalizer *legalizer, Vector vector, Type type);

// As `build`, which leaves vectors alone in a legalized function, but it folds numbers.
Value build_vector(Legalizer *legalizer, Instruction instruction);

// The same bits as a register of another type.
Value reinterpret(Legalizer *legalizer, Value part, Type lane);

Value build_shuffle(Legalizer *legalizer, Value first, Value second, const int32_t *lanes, unsigned count);

// Half `index` of the parts, counted in half registers.
Value half_of_vector(Legalizer *legalizer, Vector vector, uint32_t index);

// `high` may be none.
Value join_halves(Legalizer *legalizer, Value low, Value high);

// Truncates the lanes, or widens them with `extension`.
Vector resize_lanes(Legalizer *legalizer, Vector vector, Opcode extension, unsigned width);

// vector_lanes.c

Value read_lane(Legalizer *legalizer, Value value, uint32_t lane);
Value vector_from_lanes(Legalizer *legalizer, Type type, const Value *lanes);

// These return none where the operation is better done lane by lane.
Value lower_lane_insertion(Legalizer *legalizer, Instruction insertion);
Value lower_shuffle(Legalizer *legalizer, Instruction shuffle);
Value lower_vector_bitcast(Legalizer *legalizer, Instruction cast);
Value lower_reduction(Legalizer *legalizer, Instruction reduction);

// A plain or volatile load or store of a vector that is held in parts, and is no mask.
Value access_vector(Legalizer *legalizer, Instruction access, Type type);

// vector_arithmetic.c

// Returns what lower_vector_operation does.
Value lower_vector_arithmetic(Legalizer *legalizer, Value value, Instruction instruction);

// vectors.c

// Does the instruction on each part of its operands. Its result has lanes of type `lane`, or if that is void, theirs.
Value apply_to_parts(Legalizer *legalizer, Instruction instruction, Type lane);

// `value` itself if it is legal, and none if it is to be done lane by lane.
Value lower_vector_operation(Legalizer *legalizer, Value value);
