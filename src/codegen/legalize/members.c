// Aggregates and vectors that suit no register, which are bundles of their members' parts; operations on vectors are
// done lane by lane.
#include "codegen/legalize/vectors.h"

static Type member_type(const Function *function, Type type, uint64_t index) {
    return without_pointers(function, type_member(function->module, type, index).type);
}

static uint32_t first_part_of_member(const Function *function, Type type, uint64_t index) {
    if (type_kind(type) != KIND_STRUCT)
        return (uint32_t)index * type_part_count(function, member_type(function, type, 0));
    uint32_t first = 0;
    while (index--) first += type_part_count(function, member_type(function, type, index));
    return first;
}

static Value member_of_constant(Legalizer *legalizer, Value constant, uint64_t index) {
    Function *function = legalizer->function;
    Type type = member_type(function, type_of(function, constant), index);
    if (opcode_of(function, constant) == OP_AGGREGATE) return operand(function, constant, (uint32_t)index);
    if (opcode_of(function, constant) == OP_ZERO) return zero_constant(function, type);
    return is_undefined(function, constant) ? undef_constant(function, type)
                                            : constant_member(function, function, constant, index);
}

Value member_of(Legalizer *legalizer, Value value, uint64_t index) {
    Function *function = legalizer->function;
    Type type = type_of(function, value);
    Type member = member_type(function, type, index);
    if (is_constant(function, value)) return member_of_constant(legalizer, value, index);
    if (is_held_in_parts(function, type)) return read_lane(legalizer, value, (uint32_t)index);
    uint32_t first = first_part_of_member(function, type, index);
    TypeVector types = {0};
    type_parts(function, member, &types);
    Value *parts = NEW_UNINITIALIZED(function->scratch, Value, types.count);
    for (uint32_t part = 0; part < types.count; part++)
        parts[part] = opcode_of(function, value) == OP_BUNDLE
                          ? operand(function, value, first + part)
                          : abi_part(legalizer, value, first + part, types.items[part]);
    return from_parts(legalizer, member, parts, types.count);
}

Value from_members(Legalizer *legalizer, Type type, const Value *members, uint32_t count) {
    return is_held_in_parts(legalizer->function, type) ? vector_from_lanes(legalizer, type, members)
                                                       : from_parts(legalizer, type, members, count);
}

static Value replace_member(Legalizer *legalizer, Value whole, uint64_t index, Value member) {
    Type type = type_of(legalizer->function, whole);
    ValueVector parts = parts_of(legalizer, whole);
    ValueVector replacements = parts_of(legalizer, member);
    uint32_t first = first_part_of_member(legalizer->function, type, index);
    for (uint32_t part = 0; part < replacements.count; part++) parts.items[first + part] = replacements.items[part];
    return from_parts(legalizer, type, parts.items, parts.count);
}

static Value select_parts(Legalizer *legalizer, Instruction select) {
    ValueVector parts = parts_of(legalizer, select.operands[1]);
    ValueVector others = parts_of(legalizer, select.operands[2]);
    Type type = select.type;
    select.flags &= FLAG_UNPREDICTABLE;
    for (uint32_t index = 0; index < parts.count; index++) {
        select.type = type_of(legalizer->function, parts.items[index]);
        select.operands[1] = parts.items[index];
        select.operands[2] = others.items[index];
        parts.items[index] = build(legalizer->builder, select);
    }
    return from_parts(legalizer, type, parts.items, parts.count);
}

Value lower_aggregate_operation(Legalizer *legalizer, Instruction instruction) {
    switch (instruction.opcode) {
    case OP_EXTRACT_VALUE: return member_of(legalizer, instruction.operands[0], instruction.extra);
    case OP_INSERT_VALUE:
        return replace_member(legalizer, instruction.operands[0], instruction.extra, instruction.operands[1]);
    case OP_SELECT: return select_parts(legalizer, instruction);
    default: UNREACHABLE();
    }
}

static Value is_lane(Legalizer *legalizer, Value index, uint32_t lane) {
    if (bit_length(lane) > width_of(legalizer, index)) return boolean_constant(legalizer->function, false);
    return compare_with_constant(legalizer, ICMP_EQ, index, lane);
}

static Value extract_lane(Legalizer *legalizer, Value vector, Value index) {
    Function *function = legalizer->function;
    uint32_t lanes = type_lanes(type_of(function, vector));
    if (is_integer_constant(function, index))
        return member_of(legalizer, vector, constant_bits(function, index) % lanes);
    Value result = member_of(legalizer, vector, 0);
    for (uint32_t lane = 1; lane < lanes; lane++) {
        Value candidate = member_of(legalizer, vector, lane);
        result = build_select(legalizer->builder, is_lane(legalizer, index, lane), candidate, result);
    }
    return result;
}

static Value reduce_lanes(Legalizer *legalizer, Instruction reduce) {
    Value vector = reduce.operands[0];
    Value result = member_of(legalizer, vector, 0);
    for (uint32_t lane = 1; lane < type_lanes(type_of(legalizer->function, vector)); lane++)
        result =
            build_flagged(legalizer->builder, reduce.detail, reduce.flags, result, member_of(legalizer, vector, lane));
    return result;
}

static Value compute_lane(Legalizer *legalizer, Instruction instruction, uint32_t lane) {
    Function *function = legalizer->function;
    Value *operands = instruction.operands;
    if (instruction.opcode == OP_SHUFFLE) {
        int32_t source = ((const int32_t *)interned_data(function->module, (Interned){instruction.extra}))[lane];
        uint32_t lanes = type_lanes(type_of(function, operands[0]));
        return source < 0 ? undef_constant(function, lane_type(instruction.type))
                          : member_of(legalizer, operands[(uint32_t)source / lanes], (uint32_t)source % lanes);
    }
    if (instruction.opcode == OP_INSERT_ELEMENT) {
        Value old = member_of(legalizer, operands[0], lane);
        return build_select(legalizer->builder, is_lane(legalizer, operands[2], lane), operands[1], old);
    }
    for (unsigned position = 0; position < OPCODE_INFO[instruction.opcode].operand_count; position++)
        if (type_is_vector(type_of(function, operands[position])))
            operands[position] = member_of(legalizer, operands[position], lane);
    instruction.type = lane_type(instruction.type);
    return build(legalizer->builder, instruction);
}

Value scalarize(Legalizer *legalizer, Instruction instruction) {
    Function *function = legalizer->function;
    const Value *operands = instruction.operands;
    if (instruction.opcode == OP_EXTRACT_ELEMENT) return extract_lane(legalizer, operands[0], operands[1]);
    if (instruction.opcode == OP_REDUCE) return reduce_lanes(legalizer, instruction);
    uint32_t lanes = type_lanes(instruction.type);
    if (instruction.opcode == OP_INSERT_ELEMENT && is_integer_constant(function, operands[2]))
        return replace_member(legalizer, operands[0], constant_bits(function, operands[2]) % lanes, operands[1]);
    Value *members = NEW_UNINITIALIZED(function->scratch, Value, lanes);
    for (uint32_t lane = 0; lane < lanes; lane++) members[lane] = compute_lane(legalizer, instruction, lane);
    return from_members(legalizer, instruction.type, members, lanes);
}

// The `width` bits of a vector or scalar from bit `start` on, as an integer.
static Value gather_bits(Legalizer *legalizer, Value source, uint64_t start, unsigned width) {
    Builder *builder = legalizer->builder;
    Type source_type = type_of(legalizer->function, source);
    Type type = integer_type(width);
    unsigned lane_width = type_width(source_type);
    Value result = zero_constant(legalizer->function, type);
    for (uint64_t lane = start / lane_width; lane * lane_width < start + width; lane++) {
        Value piece = build_bits(legalizer, type_is_vector(source_type) ? member_of(legalizer, source, lane) : source);
        int64_t distance = (int64_t)(lane * lane_width - start);
        piece = build_resize(builder, OP_ZEXT, type,
                             distance < 0 ? build_with_constant(builder, OP_LSHR, piece, -distance) : piece);
        result = build_binary(builder, OP_OR, result,
                              distance > 0 ? build_with_constant(builder, OP_SHL, piece, distance) : piece);
    }
    return result;
}

Value lower_bitcast(Legalizer *legalizer, Instruction instruction) {
    Function *function = legalizer->function;
    Value source = instruction.operands[0];
    Type type = instruction.type;
    if (SAME(type, type_of(function, source))) return source;
    if (!type_is_vector(type) && !type_is_vector(type_of(function, source))) {
        ValueVector words = parts_of(legalizer, source);
        return from_parts(legalizer, type, words.items, words.count);
    }
    uint32_t lanes = MAX(type_lanes(type), 1U);
    Value *members = NEW_UNINITIALIZED(function->scratch, Value, lanes);
    for (uint32_t lane = 0; lane < lanes; lane++)
        members[lane] = build_cast(legalizer->builder, OP_BITCAST, lane_type(type),
                                   gather_bits(legalizer, source, (uint64_t)lane * type_width(type), type_width(type)));
    return type_is_vector(type) ? from_members(legalizer, type, members, lanes) : members[0];
}
