// Legalizes operations on vectors that are held in parts. The target's is_native is the action table: what it has for a
// part is done part by part, some of the rest is restated in other vector operations, and what remains is left to be
// done lane by lane. That choice is made for the whole vector, so nothing that may trap sees an unspecified lane.
#include "codegen/legalize/vectors.h"

// The lane width in which the operands are worked on. Among masks it is that of the first that is no constant.
static unsigned working_width(Legalizer *legalizer, const Instruction *instruction) {
    const Function *function = legalizer->function;
    Value model = NO_VALUE;
    for (unsigned position = OPCODE_INFO[instruction->opcode].operand_count; position--;) {
        Value input = instruction->operands[position];
        if (!is_mask_type(type_of(function, input))) return width_of(legalizer, input);
        if (!model.index || !is_constant(function, input)) model = input;
    }
    return type_width(split_vector(legalizer, model).type);
}

Value apply_to_parts(Legalizer *legalizer, Instruction instruction, Type lane) {
    unsigned count = OPCODE_INFO[instruction.opcode].operand_count;
    unsigned width = working_width(legalizer, &instruction);
    Vector inputs[3] = {0};
    for (unsigned position = 0; position < count; position++)
        inputs[position] = split_to_width(legalizer, instruction.operands[position], width);
    Vector model = inputs[count - 1];
    Vector result = new_vector(legalizer, type_is_void(lane) ? model.type : type_with_lane(model.type, lane));
    Type type = instruction.type;
    bool is_whole = !is_mask_type(type) && type_lanes(type) % type_lanes(part_type(legalizer, model)) == 0;
    instruction.type = type_with_lane(part_type(legalizer, model), lane_type(result.type));
    instruction.flags =
        type_has_floats(instruction.type) || (instruction.opcode == OP_ADD && is_whole) ? instruction.flags : 0;
    for (uint32_t index = 0; index < result.count; index++) {
        for (unsigned position = 0; position < count; position++)
            instruction.operands[position] = inputs[position].parts[index];
        result.parts[index] = build_vector(legalizer, instruction);
    }
    return join_vector(legalizer, result, type);
}

// Comparisons.

static Value build_mask(Legalizer *legalizer, unsigned predicate, Value left, Value right) {
    Type type = bits_type(type_of(legalizer->function, left));
    return build(legalizer->builder,
                 (Instruction){OP_LANE_MASK, (uint8_t)predicate, .type = type, .operands = {left, right}});
}

// Lanes of two words are equal if both words are. A saturating difference has the sign of the true one.
static Value compare_wide_lanes(Legalizer *legalizer, unsigned predicate, Value left, Value right) {
    Builder *builder = legalizer->builder;
    Type lane = lane_type(type_of(legalizer->function, left));
    if (predicate == ICMP_EQ) {
        Value words = build_mask(legalizer, ICMP_EQ, reinterpret(legalizer, left, legalizer->word),
                                 reinterpret(legalizer, right, legalizer->word));
        Value swapped = build_shuffle(legalizer, words, NO_VALUE, (int32_t[]){1, 0, 3, 2},
                                      type_lanes(type_of(legalizer->function, words)));
        return reinterpret(legalizer, build_binary(builder, OP_AND, words, swapped), lane);
    }
    if (predicate & OUTCOME_EQUAL)
        return build_not(builder, build_mask(legalizer, predicate - OUTCOME_EQUAL, right, left));
    if (predicate == ICMP_UGT) {
        left = build_with_constant(builder, OP_XOR, left, INT64_MIN);
        right = build_with_constant(builder, OP_XOR, right, INT64_MIN);
    }
    return build_with_constant(builder, OP_ASHR, build_binary(builder, OP_SSUB_SAT, right, left), type_width(lane) - 1);
}

// Selection takes equal, greater, and greater or equal, which on floats are false for NaNs.
static Value lower_lane_mask(Legalizer *legalizer, Value value, Instruction compare) {
    Builder *builder = legalizer->builder;
    Value left = compare.operands[0], right = compare.operands[1];
    Type type = type_of(legalizer->function, left);
    unsigned predicate = compare.detail;
    unsigned orders = predicate & (OUTCOME_GREATER | OUTCOME_LESS);
    bool is_float = type_has_floats(type);
    if (is_float ? predicate & OUTCOME_UNORDERED : predicate == ICMP_NE)
        return build_not(builder,
                         build_mask(legalizer, is_float ? inverse_float_predicate(predicate) : ICMP_EQ, left, right));
    if (predicate == FCMP_FALSE) return zero_constant(legalizer->function, compare.type);
    if (orders == OUTCOME_LESS) return build_mask(legalizer, swapped_predicate(predicate), right, left);
    if (orders & OUTCOME_LESS) {
        Value is_less = build_mask(legalizer, FCMP_OGT, right, left);
        return build_binary(builder, OP_OR, is_less, build_mask(legalizer, predicate - OUTCOME_LESS, left, right));
    }
    return is_native(legalizer, OP_LANE_MASK, type) ? value : compare_wide_lanes(legalizer, predicate, left, right);
}

static Value lower_comparison(Legalizer *legalizer, Instruction compare) {
    Type part = vector_shape(legalizer->function, type_of(legalizer->function, compare.operands[0])).part;
    if (type_has_floats(part) && !is_native(legalizer, OP_LANE_MASK, part)) return NO_VALUE;
    compare.opcode = OP_LANE_MASK;
    return apply_to_parts(legalizer, compare, integer_type(working_width(legalizer, &compare)));
}

// A condition for all lanes becomes a mask, so that there is no branch.
static Value lower_select(Legalizer *legalizer, Instruction select) {
    Function *function = legalizer->function;
    if (type_is_vector(type_of(function, select.operands[0]))) return apply_to_parts(legalizer, select, TYPE_VOID);
    Vector chosen = split_vector(legalizer, select.operands[1]);
    Vector other = split_to_width(legalizer, select.operands[2], type_width(chosen.type));
    Type part = part_type(legalizer, chosen);
    Value words = reinterpret(legalizer, undef_constant(function, part), legalizer->word);
    Type word_vector = type_of(function, words);
    Value word = build_cast(legalizer->builder, OP_SEXT, legalizer->word, select.operands[0]);
    Value first = build(legalizer->builder,
                        make_ternary(OP_INSERT_ELEMENT, word_vector, words, word, word_constant(legalizer, 0)));
    Value mask =
        reinterpret(legalizer, build_shuffle(legalizer, first, NO_VALUE, (int32_t[4]){0}, type_lanes(word_vector)),
                    bits_type(lane_type(part)));
    for (uint32_t index = 0; index < chosen.count; index++)
        chosen.parts[index] = build_select(legalizer->builder, mask, chosen.parts[index], other.parts[index]);
    return join_vector(legalizer, chosen, select.type);
}

// Casts.

static Value lower_resize(Legalizer *legalizer, Value value, Instruction cast) {
    Builder *builder = legalizer->builder;
    Value source = cast.operands[0];
    Type from = type_of(legalizer->function, source);
    if (is_single_register(legalizer, &cast)) return value;
    if (is_mask_type(cast.type))
        return compare_with_constant(legalizer, ICMP_NE, build_with_constant(builder, OP_AND, source, 1), 0);
    if (is_mask_type(from) && cast.opcode == OP_ZEXT)
        return build_with_constant(builder, OP_LSHR, build_cast(builder, OP_SEXT, cast.type, source),
                                   type_width(cast.type) - 1);
    return join_vector(legalizer,
                       resize_lanes(legalizer, split_vector(legalizer, source), cast.opcode, type_width(cast.type)),
                       cast.type);
}

// Narrower integers go by way of those as wide as the floats.
static Value lower_float_cast(Legalizer *legalizer, Value value, Instruction cast) {
    Builder *builder = legalizer->builder;
    Value source = cast.operands[0];
    bool to_float = type_has_floats(cast.type);
    Type floats = to_float ? cast.type : type_of(legalizer->function, source);
    Type integers = to_float ? type_of(legalizer->function, source) : cast.type;
    if (!is_native(legalizer, cast.opcode, vector_shape(legalizer->function, floats).part) ||
        type_width(integers) > type_width(floats))
        return NO_VALUE;
    if (type_width(integers) == type_width(floats))
        return is_single_register(legalizer, &cast) ? value : apply_to_parts(legalizer, cast, lane_type(cast.type));
    if (to_float)
        return build_cast(builder, cast.opcode, floats,
                          build_cast(builder, cast.opcode == OP_SITOFP ? OP_SEXT : OP_ZEXT, bits_type(floats), source));
    Value wide = build_cast(builder, cast.opcode, bits_type(floats), source);
    int64_t highest = (int64_t)low_mask(type_width(integers) - (cast.opcode == OP_FPTOSI_SAT));
    if (cast.opcode == OP_FPTOUI_SAT) wide = build_with_constant(builder, OP_UMIN, wide, highest);
    if (cast.opcode == OP_FPTOSI_SAT)
        wide = build_with_constant(builder, OP_SMAX, build_with_constant(builder, OP_SMIN, wide, highest), ~highest);
    return build_cast(builder, OP_TRUNC, integers, wide);
}

// The result and the operands are all held in parts.
static Value lower_in_parts(Legalizer *legalizer, Value value, Instruction instruction) {
    switch (instruction.opcode) {
    case OP_SHUFFLE: return is_single_register(legalizer, &instruction) ? value : lower_shuffle(legalizer, instruction);
    case OP_ICMP:
    case OP_FCMP: return lower_comparison(legalizer, instruction);
    case OP_TRUNC ... OP_SEXT: return lower_resize(legalizer, value, instruction);
    case OP_FPTRUNC:
    case OP_FPEXT: return NO_VALUE;
    case OP_FPTOUI ... OP_SITOFP:
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT: return lower_float_cast(legalizer, value, instruction);
    default: return lower_vector_arithmetic(legalizer, value, instruction);
    }
}

static bool names_native_lane(const Legalizer *legalizer, const Instruction *instruction, Value index) {
    const Function *function = legalizer->function;
    Type type = type_of(function, instruction->operands[0]);
    return is_register_type(function, type) && is_native(legalizer, instruction->opcode, type) &&
           SAME(type_of(function, index), legalizer->word) && is_integer_constant(function, index) &&
           constant_bits(function, index) < type_lanes(type);
}

Value lower_vector_operation(Legalizer *legalizer, Value value) {
    Function *function = legalizer->function;
    Instruction instruction = read_instruction(function, value);
    bool is_single = is_single_register(legalizer, &instruction);
    switch (instruction.opcode) {
    case OP_BITCAST: return is_single ? value : lower_vector_bitcast(legalizer, instruction);
    case OP_EXTRACT_ELEMENT:
        return names_native_lane(legalizer, &instruction, instruction.operands[1]) ? value : NO_VALUE;
    case OP_INSERT_ELEMENT:
        if (!names_native_lane(legalizer, &instruction, instruction.operands[2]))
            return lower_lane_insertion(legalizer, instruction);
        narrow_stored_value(legalizer, value);
        return value;
    case OP_REDUCE: return lower_reduction(legalizer, instruction);
    case OP_SELECT:
        if (is_single) return value;
        return type_lanes(type_of(function, instruction.operands[0])) == 1 ? NO_VALUE
                                                                           : lower_select(legalizer, instruction);
    case OP_LANE_MASK: return lower_lane_mask(legalizer, value, instruction);
    case OP_UMUL_WIDE:
    case OP_SMUL_WIDE: return value;
    default: break;
    }
    if (!is_held_in_parts(function, instruction.type) ||
        !is_held_in_parts(function, type_of(function, instruction.operands[0])))
        return NO_VALUE;
    return lower_in_parts(legalizer, value, instruction);
}
