// Legalizes operations on vectors that are held in parts. The target's is_native is the action table: what it has for a
// part is done part by part, some of the rest is restated in other vector operations, and what remains is left to be
// done lane by lane. That choice is made for the whole vector, so nothing that may trap sees an unspecified lane.
#include "codegen/legalize/vectors.h"

static bool is_single_register(const Legalizer *legalizer, const Instruction *instruction) {
    const Function *function = legalizer->function;
    return is_register_type(function, instruction->type) &&
           is_register_type(function, type_of(function, instruction->operands[0]));
}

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

// Does the instruction on each part of its operands. Its result has lanes of type `lane`, or if that is void, theirs.
static Value apply_to_parts(Legalizer *legalizer, Instruction instruction, Type lane) {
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

// Arithmetic.

// The half register that `part` extends, or none. A constant counts if its lanes fit.
static Value unextended(Legalizer *legalizer, Value part, Opcode extension) {
    Function *function = legalizer->function;
    Type type = type_of(function, part);
    if (opcode_of(function, part) == extension) return operand(function, part, 0);
    if (!is_constant(function, part)) return NO_VALUE;
    Value narrow = fold_constants(function, make_unary(OP_TRUNC, type_with_width(type, type_width(type) / 2), part));
    return narrow.index && SAME(fold_constants(function, make_unary(extension, type, narrow)), part) ? narrow
                                                                                                     : NO_VALUE;
}

// None unless both factors are extended alike.
static Value multiply_long(Legalizer *legalizer, Value left, Value right) {
    Opcode extension = opcode_of(legalizer->function, left);
    if (extension != OP_ZEXT && extension != OP_SEXT) return NO_VALUE;
    Value factor = unextended(legalizer, right, extension);
    if (!factor.index) return NO_VALUE;
    Type type = type_of(legalizer->function, left);
    return build(legalizer->builder, make_binary(extension == OP_ZEXT ? OP_UMUL_WIDE : OP_SMUL_WIDE, type,
                                                 operand(legalizer->function, left, 0), factor));
}

// Lanes of two words: the product of the low words, plus the two cross products shifted up.
static Value multiply_wide_lanes(Legalizer *legalizer, Value left, Value right) {
    Builder *builder = legalizer->builder;
    Type type = type_of(legalizer->function, left);
    Type words = type_with_lane(type, legalizer->word);
    Value lows[2], highs[2];
    for (unsigned side = 0; side < 2; side++) {
        lows[side] = build_cast(builder, OP_TRUNC, words, side ? right : left);
        highs[side] = build_cast(builder, OP_TRUNC, words,
                                 build_with_constant(builder, OP_LSHR, side ? right : left, legalizer->word_bits));
    }
    Value cross = build_binary(builder, OP_MUL, lows[0], highs[1]);
    cross = build_binary(builder, OP_ADD, cross, build_binary(builder, OP_MUL, highs[0], lows[1]));
    Value upper = build_with_constant(builder, OP_SHL, build_cast(builder, OP_ZEXT, type, cross), legalizer->word_bits);
    return build_binary(builder, OP_ADD, upper, build(builder, make_binary(OP_UMUL_WIDE, type, lows[0], lows[1])));
}

static Value lower_product(Legalizer *legalizer, Value value, Instruction product) {
    if (type_lanes(product.type) == 1) return NO_VALUE;
    if (!is_single_register(legalizer, &product)) return apply_to_parts(legalizer, product, TYPE_VOID);
    Value widening = multiply_long(legalizer, product.operands[0], product.operands[1]);
    if (widening.index) return widening;
    return is_native(legalizer, OP_MUL, product.type)
               ? value
               : multiply_wide_lanes(legalizer, product.operands[0], product.operands[1]);
}

// By one constant. With l = ceil(log2 d) and m = 2^width * (2^l - d) / d + 1, the high product t = x * m / 2^width
// gives x / d = (t + (x - t) / 2) / 2^(l - 1), as Granlund and Montgomery show.
static Value divide_unsigned(Legalizer *legalizer, Value dividend, uint64_t divisor) {
    Builder *builder = legalizer->builder;
    Type type = type_of(legalizer->function, dividend);
    unsigned width = type_width(type), log = bit_length(divisor - 1);
    if (is_power_of_two(divisor)) return build_with_constant(builder, OP_LSHR, dividend, log);
    uint64_t factor = (((UINT64_C(1) << log) - divisor) << width) / divisor + 1;
    Value wide = build_cast(builder, OP_ZEXT, type_with_width(type, 2 * width), dividend);
    Value product = build_with_constant(builder, OP_MUL, wide, (int64_t)factor);
    Value high = build_cast(builder, OP_TRUNC, type, build_with_constant(builder, OP_LSHR, product, width));
    Value half = build_with_constant(builder, OP_LSHR, build_binary(builder, OP_SUB, dividend, high), 1);
    return build_with_constant(builder, OP_LSHR, build_binary(builder, OP_ADD, high, half), log - 1);
}

// A signed quotient is that of the magnitudes, with the sign put back.
static Value divide_by_splat(Legalizer *legalizer, Instruction division) {
    Function *function = legalizer->function;
    Builder *builder = legalizer->builder;
    Value dividend = division.operands[0], divisor = division.operands[1];
    if (!is_integer_constant(function, divisor) || !constant_bits(function, divisor)) return NO_VALUE;
    bool is_signed = division.opcode == OP_SDIV || division.opcode == OP_SREM;
    bool is_negative = is_signed && constant_signed(function, divisor) < 0;
    uint64_t magnitude = is_negative ? -(uint64_t)constant_signed(function, divisor) : constant_bits(function, divisor);
    if (type_width(division.type) > legalizer->word_bits && !is_power_of_two(magnitude)) return NO_VALUE;
    if (division.opcode == OP_UREM && is_power_of_two(magnitude))
        return build_with_constant(builder, OP_AND, dividend, (int64_t)(magnitude - 1));
    Value quotient =
        divide_unsigned(legalizer, is_signed ? build_unary(builder, OP_ABS, dividend) : dividend, magnitude);
    if (is_signed) {
        Value sign = build_with_constant(builder, OP_ASHR, dividend, type_width(division.type) - 1);
        if (is_negative) sign = build_not(builder, sign);
        quotient = build_binary(builder, OP_SUB, build_binary(builder, OP_XOR, quotient, sign), sign);
    }
    if (division.opcode == OP_UDIV || division.opcode == OP_SDIV) return quotient;
    return build_binary(builder, OP_SUB, dividend, build_binary(builder, OP_MUL, quotient, divisor));
}

// Reverses the bytes of each lane by a shuffle, and then if asked the bits of each byte.
static Value reverse_lanes(Legalizer *legalizer, Value part, bool reverses_bits) {
    Builder *builder = legalizer->builder;
    Type type = type_of(legalizer->function, part);
    int32_t size = (int32_t)type_width(type) / 8, lanes[32];
    for (int32_t byte = 0; byte < size * (int32_t)type_lanes(type); byte++) lanes[byte] = byte ^ (size - 1);
    Value bytes = build_shuffle(legalizer, reinterpret(legalizer, part, TYPE_I8), NO_VALUE, lanes,
                                (unsigned)size * type_lanes(type));
    for (int64_t step = 4, mask = 0x0f; reverses_bits && step; step /= 2, mask ^= mask << step) {
        Value down = build_with_constant(builder, OP_AND, build_with_constant(builder, OP_LSHR, bytes, step), mask);
        bytes =
            build_binary(builder, OP_OR, down,
                         build_with_constant(builder, OP_SHL, build_with_constant(builder, OP_AND, bytes, mask), step));
    }
    return reinterpret(legalizer, bytes, lane_type(type));
}

// fneg, fabs and copysign.
static Value change_sign(Legalizer *legalizer, Instruction instruction) {
    Builder *builder = legalizer->builder;
    int64_t sign = (int64_t)(UINT64_C(1) << (type_width(instruction.type) - 1));
    Value bits = build_bits(legalizer, instruction.operands[0]);
    bits = instruction.opcode == OP_FNEG ? build_with_constant(builder, OP_XOR, bits, sign)
                                         : build_with_constant(builder, OP_AND, bits, ~sign);
    if (instruction.opcode == OP_COPYSIGN)
        bits = build_binary(builder, OP_OR, bits,
                            build_with_constant(builder, OP_AND, build_bits(legalizer, instruction.operands[1]), sign));
    return build_cast(builder, OP_BITCAST, instruction.type, bits);
}

// minnum and maxnum: a NaN gives way to the other operand.
static Value choose_number(Legalizer *legalizer, Instruction instruction) {
    Builder *builder = legalizer->builder;
    Value left = instruction.operands[0], right = instruction.operands[1];
    if (!(instruction.flags & FLAG_NO_NANS)) {
        left = build_select(builder, build_compare(builder, FCMP_OEQ, left, left), left, right);
        right = build_select(builder, build_compare(builder, FCMP_OEQ, right, right), right, left);
    }
    return build_binary(builder, instruction.opcode == OP_MINNUM ? OP_MINIMUM : OP_MAXIMUM, left, right);
}

// Restates in other vector operations what the target lacks for a part of type `part`.
static Value expand(Legalizer *legalizer, Instruction instruction, Type part) {
    Builder *builder = legalizer->builder;
    const Value *operands = instruction.operands;
    switch (instruction.opcode) {
    case OP_UDIV ... OP_SREM: return divide_by_splat(legalizer, instruction);
    case OP_CTTZ:
        return build_unary(builder, OP_CTPOP,
                           build_binary(builder, OP_AND, build_with_constant(builder, OP_ADD, operands[0], -1),
                                        build_not(builder, operands[0])));
    case OP_BSWAP:
    case OP_BITREVERSE:
        if (!is_single_register(legalizer, &instruction)) return apply_to_parts(legalizer, instruction, TYPE_VOID);
        return reverse_lanes(legalizer, operands[0], instruction.opcode == OP_BITREVERSE);
    case OP_FNEG:
    case OP_FABS:
    case OP_COPYSIGN: return change_sign(legalizer, instruction);
    case OP_FMULADD:
        return build_flagged(builder, OP_FADD, instruction.flags,
                             build_flagged(builder, OP_FMUL, instruction.flags, operands[0], operands[1]), operands[2]);
    case OP_MINNUM:
    case OP_MAXNUM: return is_native(legalizer, OP_MINIMUM, part) ? choose_number(legalizer, instruction) : NO_VALUE;
    case OP_SMIN ... OP_ABS:
    case OP_FSHL ... OP_UMUL_OVERFLOW: return expand_operation(legalizer, instruction);
    default: return NO_VALUE;
    }
}

// On masks only the lowest bit of a sum or product counts.
static Value lower_mask_operation(Legalizer *legalizer, Instruction instruction) {
    if (instruction.opcode == OP_ADD || instruction.opcode == OP_SUB) instruction.opcode = OP_XOR;
    if (instruction.opcode == OP_MUL) instruction.opcode = OP_AND;
    return instruction.opcode >= OP_AND && instruction.opcode <= OP_XOR
               ? apply_to_parts(legalizer, instruction, TYPE_VOID)
               : NO_VALUE;
}

static Value lower_arithmetic(Legalizer *legalizer, Value value, Instruction instruction) {
    Type type = type_of(legalizer->function, instruction.operands[0]);
    if (is_mask_type(type)) return lower_mask_operation(legalizer, instruction);
    if (instruction.opcode == OP_MUL) return lower_product(legalizer, value, instruction);
    Type part = vector_shape(legalizer->function, type).part;
    if (!is_native(legalizer, instruction.opcode, part)) return expand(legalizer, instruction, part);
    return is_single_register(legalizer, &instruction) ? value : apply_to_parts(legalizer, instruction, TYPE_VOID);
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
    switch (instruction.opcode) {
    case OP_SHUFFLE: return is_single ? value : lower_shuffle(legalizer, instruction);
    case OP_ICMP:
    case OP_FCMP: return lower_comparison(legalizer, instruction);
    case OP_TRUNC ... OP_SEXT: return lower_resize(legalizer, value, instruction);
    case OP_FPTRUNC:
    case OP_FPEXT: return NO_VALUE;
    case OP_FPTOUI ... OP_SITOFP:
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT: return lower_float_cast(legalizer, value, instruction);
    default: return lower_arithmetic(legalizer, value, instruction);
    }
}
