// Takes vectors apart into registers, puts them together again, and changes the width of their lanes. All that is
// built here is legal as it stands.
#include "codegen/legalize/vectors.h"

// The widest lanes with which a mask fits half a register.
static unsigned canonical_mask_width(unsigned lanes) {
    return lanes <= 2 ? 32 : lanes <= 4 ? 16 : 8;
}

VectorShape vector_shape(const Function *function, Type type) {
    unsigned register_bits = function->target->vector_bits;
    if (!register_bits || !type_is_vector(type)) return (VectorShape){0};
    type = without_pointers(function, type);
    if (is_register_type(function, type)) return (VectorShape){type, 1};
    if (is_mask_type(type)) type = type_with_width(type, canonical_mask_width(type_lanes(type)));
    unsigned width = type_width(type);
    unsigned bits = type_lanes(type) * width;
    unsigned part_bits = bits <= register_bits / 2 ? register_bits / 2 : register_bits;
    if (type_lanes(type) == 1 || width > part_bits) return (VectorShape){0};
    Type part = vector_type(lane_type(type), part_bits / width);
    return is_register_type(function, part) ? (VectorShape){part, (bits + part_bits - 1) / part_bits}
                                            : (VectorShape){0};
}

Vector new_vector(const Legalizer *legalizer, Type type) {
    uint32_t count = vector_shape(legalizer->function, type).count;
    return (Vector){type, count, NEW_ARRAY(legalizer->function->scratch, Value, count)};
}

static Value constant_lane(Function *function, Value constant, uint32_t lane, Type type) {
    Value member = constant_member(function, function, constant, lane);
    if (is_undefined(function, member)) return undef_constant(function, type);
    return SAME(type_of(function, member), type) ? member
                                                 : signed_constant(function, type, constant_signed(function, member));
}

// The lanes after the vector's own repeat its first, so that a splat stays one.
static Vector split_constant(Legalizer *legalizer, Value constant, Type type) {
    Function *function = legalizer->function;
    Vector vector = new_vector(legalizer, type);
    Type part = vector_shape(function, type).part;
    Value *members = NEW_UNINITIALIZED(function->scratch, Value, type_lanes(part));
    for (uint32_t index = 0, lane = 0; index < vector.count; index++) {
        for (unsigned place = 0; place < type_lanes(part); place++, lane++)
            members[place] = constant_lane(function, constant, lane < type_lanes(type) ? lane : 0, lane_type(part));
        vector.parts[index] = aggregate_constant(function, part, members, type_lanes(part));
    }
    return vector;
}

// The detail of a mask's bundle is the width of its lanes, if that is not the canonical one.
static Type held_type(const Function *function, Value value) {
    Type type = type_of(function, value);
    unsigned width = opcode_of(function, value) == OP_BUNDLE ? instruction_of(function, value)->detail : 0;
    return is_mask_type(type) ? type_with_width(type, width ? width : canonical_mask_width(type_lanes(type))) : type;
}

static Value vector_part(Legalizer *legalizer, Value value, uint32_t index, Type type) {
    const Function *function = legalizer->function;
    if (is_register_type(function, type_of(function, value))) return value;
    return opcode_of(function, value) == OP_BUNDLE ? operand(function, value, index)
                                                   : abi_part(legalizer, value, index, type);
}

Vector split_vector(Legalizer *legalizer, Value value) {
    Function *function = legalizer->function;
    value = resolve(function, value);
    Type held = held_type(function, value);
    if (is_constant(function, value) && !is_register_type(function, type_of(function, value)))
        return split_constant(legalizer, value, held);
    Vector vector = new_vector(legalizer, held);
    for (uint32_t index = 0; index < vector.count; index++)
        vector.parts[index] = vector_part(legalizer, value, index, vector_shape(function, held).part);
    return vector;
}

Value part_with_lane(Legalizer *legalizer, Value value, uint32_t lane) {
    Function *function = legalizer->function;
    value = resolve(function, value);
    Type type = vector_shape(function, held_type(function, value)).part;
    return vector_part(legalizer, value, lane / type_lanes(type), type);
}

Vector split_to_width(Legalizer *legalizer, Value value, unsigned width) {
    Vector vector = split_vector(legalizer, value);
    return is_mask_type(type_of(legalizer->function, value)) ? resize_lanes(legalizer, vector, OP_SEXT, width) : vector;
}

Vector split_canonically(Legalizer *legalizer, Value value) {
    return split_to_width(legalizer, value, canonical_mask_width(type_lanes(type_of(legalizer->function, value))));
}

Value join_vector(Legalizer *legalizer, Vector vector, Type type) {
    unsigned width = type_width(vector.type);
    if (!is_mask_type(type) || width == canonical_mask_width(type_lanes(type)))
        return from_parts(legalizer, type, vector.parts, vector.count);
    Value bundle = place_bundle(legalizer, type, vector.parts, vector.count);
    instruction_of(legalizer->function, bundle)->detail = (uint8_t)width;
    return bundle;
}

Value build_vector(Legalizer *legalizer, Instruction instruction) {
    Function *function = legalizer->function;
    bool folds = instruction.opcode < OP_BUNDLE;
    for (unsigned position = 0; position < OPCODE_INFO[instruction.opcode].operand_count; position++) {
        Opcode opcode = opcode_of(function, instruction.operands[position]);
        folds &= opcode_has(opcode, TRAIT_CONSTANT) && opcode != OP_GLOBAL && opcode != OP_BLOCK_ADDRESS;
    }
    Value folded = folds ? fold_constants(function, instruction) : NO_VALUE;
    return folded.index ? folded : build(legalizer->builder, instruction);
}

Value reinterpret(Legalizer *legalizer, Value part, Type lane) {
    Function *function = legalizer->function;
    Type old = type_of(function, part);
    Type type = vector_type(lane, type_lanes(old) * type_width(old) / type_width(lane));
    if (SAME(type, old)) return part;
    if (is_undefined(function, part)) return undef_constant(function, type);
    if (opcode_of(function, part) == OP_BITCAST && SAME(type_of(function, operand(function, part, 0)), type))
        return operand(function, part, 0);
    return build_vector(legalizer, make_unary(OP_BITCAST, type, part));
}

Value build_shuffle(Legalizer *legalizer, Value first, Value second, const int32_t *lanes, unsigned count) {
    Function *function = legalizer->function;
    Type source = type_of(function, first);
    bool is_same = count == type_lanes(source);
    for (unsigned lane = 0; lane < count; lane++) is_same &= lanes[lane] < 0 || lanes[lane] == (int32_t)lane;
    if (is_same) return first;
    Instruction shuffle = make_binary(OP_SHUFFLE, vector_type(lane_type(source), count), first,
                                      second.index ? second : undef_constant(function, source));
    shuffle.extra = intern(function->module, lanes, count * sizeof *lanes).index;
    return build_vector(legalizer, shuffle);
}

enum { MOST_PART_LANES = 32 };

// The lanes from `first` on, of one part followed by the other.
static Value build_run(Legalizer *legalizer, Value low, Value high, unsigned first, unsigned count) {
    int32_t lanes[MOST_PART_LANES];
    for (unsigned lane = 0; lane < count; lane++) lanes[lane] = (int32_t)(first + lane);
    return build_shuffle(legalizer, low, high, lanes, count);
}

static bool is_whole_register(const Legalizer *legalizer, Type type) {
    return type_lanes(type) * type_width(type) == legalizer->target->vector_bits;
}

static bool is_joined(const Function *function, Value part) {
    if (opcode_of(function, part) != OP_SHUFFLE) return false;
    unsigned count = type_lanes(type_of(function, part));
    const int32_t *lanes = extra_data(function, part);
    for (unsigned lane = 0; lane < count; lane++)
        if (lanes[lane] != (int32_t)lane) return false;
    return count == 2 * type_lanes(type_of(function, operand(function, part, 0)));
}

Value half_of_vector(Legalizer *legalizer, Vector vector, uint32_t index) {
    Type type = part_type(legalizer, vector);
    if (!is_whole_register(legalizer, type)) return vector.parts[0];
    Value part = vector.parts[index / 2];
    if (is_joined(legalizer->function, part)) return operand(legalizer->function, part, index % 2);
    return build_run(legalizer, part, NO_VALUE, index % 2 * type_lanes(type) / 2, type_lanes(type) / 2);
}

Value join_halves(Legalizer *legalizer, Value low, Value high) {
    return build_run(legalizer, low, high, 0, 2 * type_lanes(type_of(legalizer->function, low)));
}

static Value build_resized(Legalizer *legalizer, Opcode opcode, Value part, unsigned width) {
    return build_vector(legalizer,
                        make_unary(opcode, type_with_width(type_of(legalizer->function, part), width), part));
}

// Each half register becomes a whole one.
static Vector double_lanes(Legalizer *legalizer, Vector vector, Opcode extension) {
    unsigned width = 2 * type_width(vector.type);
    Vector result = new_vector(legalizer, type_with_width(vector.type, width));
    for (uint32_t index = 0; index < result.count; index++)
        result.parts[index] = build_resized(legalizer, extension, half_of_vector(legalizer, vector, index), width);
    if (!is_whole_register(legalizer, vector_shape(legalizer->function, result.type).part))
        result.parts[0] = half_of_vector(legalizer, result, 0);
    return result;
}

static Vector halve_lanes(Legalizer *legalizer, Vector vector) {
    unsigned width = type_width(vector.type) / 2;
    Vector result = new_vector(legalizer, type_with_width(vector.type, width));
    for (uint32_t index = 0; index < result.count; index++) {
        Value halves[2] = {0};
        for (uint32_t half = 0; half < 2 && 2 * index + half < vector.count; half++) {
            Value part = vector.parts[2 * index + half];
            if (!is_whole_register(legalizer, type_of(legalizer->function, part)))
                part = join_halves(legalizer, part, NO_VALUE);
            halves[half] = build_resized(legalizer, OP_TRUNC, part, width);
        }
        result.parts[index] = vector.count == 1 ? halves[0] : join_halves(legalizer, halves[0], halves[1]);
    }
    return result;
}

Vector resize_lanes(Legalizer *legalizer, Vector vector, Opcode extension, unsigned width) {
    while (type_width(vector.type) < width) vector = double_lanes(legalizer, vector, extension);
    while (type_width(vector.type) > width) vector = halve_lanes(legalizer, vector);
    return vector;
}
