// Arithmetic on vectors that are held in parts. What the target lacks, such as products of 64-bit lanes and division by
// a constant, is restated in vector operations that it has.
#include "codegen/legalize/vectors.h"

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

Value lower_vector_arithmetic(Legalizer *legalizer, Value value, Instruction instruction) {
    Type type = type_of(legalizer->function, instruction.operands[0]);
    if (is_mask_type(type)) return lower_mask_operation(legalizer, instruction);
    if (instruction.opcode == OP_MUL) return lower_product(legalizer, value, instruction);
    Type part = vector_shape(legalizer->function, type).part;
    if (!is_native(legalizer, instruction.opcode, part)) return expand(legalizer, instruction, part);
    return is_single_register(legalizer, &instruction) ? value : apply_to_parts(legalizer, instruction, TYPE_VOID);
}
