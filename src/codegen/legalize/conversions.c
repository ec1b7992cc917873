// Conversions to, from and between floats. The runtime has routines for integers of one and two words; narrower ones
// go through those, and wider ones are worked on as bits.
#include "codegen/legalize/legalizer.h"

static unsigned exponent_bias(Type type) {
    return (unsigned)low_mask(type_width(type) - fraction_bits(type) - 2);
}

static Value call_conversion(Legalizer *legalizer, Instruction cast) {
    Value call = call_runtime_routine(legalizer, cast);
    if (!call.index) refuse_operation(&cast, cast.type);
    return call;
}

// Made without the builder's rules, which would join the two steps again.
static Value convert_twice(Legalizer *legalizer, Opcode first, Type middle, Opcode second, Instruction cast) {
    Function *function = legalizer->function;
    Value before = legalizer->builder->before;
    Value step = insert_instruction(function, before, make_unary(first, middle, cast.operands[0]));
    return insert_instruction(function, before, make_unary(second, cast.type, step));
}

// 2 to the power of a word that is not negative, or infinity if that is too large.
static Value power_of_two(Legalizer *legalizer, Type type, Value exponent) {
    Builder *builder = legalizer->builder;
    unsigned bias = exponent_bias(type);
    Value biased =
        build_with_constant(builder, OP_UMIN, build_with_constant(builder, OP_ADD, exponent, bias), 2 * bias + 1);
    Value bits = build_with_constant(builder, OP_SHL, build_resize(builder, OP_ZEXT, bits_type(type), biased),
                                     fraction_bits(type));
    return build_cast(builder, OP_BITCAST, type, bits);
}

// Keeps the leading `kept` bits, with the lowest set if any after them is, so that they round as the whole would.
// Gives the number of bits dropped in `*dropped`.
static Value leading_bits(Legalizer *legalizer, Value value, Type kept, Value *dropped) {
    Builder *builder = legalizer->builder;
    Type type = type_of(legalizer->function, value);
    Value zeros = build_cast(builder, OP_TRUNC, legalizer->word, build_unary(builder, OP_CTLZ, value));
    *dropped = build_binary(builder, OP_USUB_SAT, word_constant(legalizer, type_width(type) - type_width(kept)), zeros);
    Value amount = build_cast(builder, OP_ZEXT, type, *dropped);
    Value leading = build_binary(builder, OP_LSHR, value, amount);
    Value is_inexact = build_compare(builder, ICMP_NE, build_binary(builder, OP_SHL, leading, amount), value);
    return build_binary(builder, OP_OR, build_cast(builder, OP_TRUNC, kept, leading),
                        build_cast(builder, OP_ZEXT, kept, is_inexact));
}

// An fp128 holds either half of 128 bits exactly, so only their sum rounds.
static Value two_halves_to_fp128(Legalizer *legalizer, Value value) {
    Builder *builder = legalizer->builder;
    Value high = build_cast(builder, OP_TRUNC, TYPE_I64, build_with_constant(builder, OP_LSHR, value, 64));
    Value upper = build_cast(builder, OP_UITOFP, TYPE_FP128, high);
    upper = build_binary(builder, OP_FMUL, upper, power_of_two(legalizer, TYPE_FP128, word_constant(legalizer, 64)));
    return build_binary(builder, OP_FADD, upper,
                        build_cast(builder, OP_UITOFP, TYPE_FP128, build_cast(builder, OP_TRUNC, TYPE_I64, value)));
}

static Value wide_integer_to_float(Legalizer *legalizer, Instruction cast) {
    Builder *builder = legalizer->builder;
    Value value = cast.operands[0];
    if (cast.opcode == OP_SITOFP) {
        Value magnitude = build_cast(builder, OP_UITOFP, cast.type, build_unary(builder, OP_ABS, value));
        Value negated = build_unary(builder, OP_FNEG, magnitude);
        return build_select(builder, compare_with_constant(legalizer, ICMP_SLT, value, 0), negated, magnitude);
    }
    bool is_fp128 = SAME(cast.type, TYPE_FP128);
    if (is_fp128 && width_of(legalizer, value) <= 128) return two_halves_to_fp128(legalizer, value);
    Value dropped;
    Value leading = build_cast(builder, OP_UITOFP, cast.type,
                               leading_bits(legalizer, value, integer_type(is_fp128 ? 128 : 64), &dropped));
    return build_binary(builder, OP_FMUL, leading, power_of_two(legalizer, cast.type, dropped));
}

static Value lower_integer_to_float(Legalizer *legalizer, Instruction cast) {
    unsigned width = width_of(legalizer, cast.operands[0]);
    // An integer that a float does not hold exactly is beyond the range of a half.
    if (SAME(cast.type, TYPE_HALF)) return convert_twice(legalizer, cast.opcode, TYPE_FLOAT, OP_FPTRUNC, cast);
    if (width > 64) return wide_integer_to_float(legalizer, cast);
    if (width % legalizer->word_bits == 0) return call_conversion(legalizer, cast);
    cast.operands[0] =
        extend_to_words(legalizer, cast.operands[0], cast.opcode == OP_SITOFP ? EXTENSION_SIGN : EXTENSION_ZERO);
    return build(legalizer->builder, cast);
}

// Shifts the significand by the exponent, in a type that holds both it and the result.
static Value float_to_wide_integer(Legalizer *legalizer, Instruction cast) {
    Builder *builder = legalizer->builder;
    Function *function = legalizer->function;
    Type type = type_of(function, cast.operands[0]);
    Type wide = integer_type(MAX(type_width(cast.type), type_width(type)));
    unsigned fraction = fraction_bits(type);
    Value bits = build_bits(legalizer, cast.operands[0]);
    Value field =
        build_resize(builder, OP_ZEXT, legalizer->word, build_with_constant(builder, OP_LSHR, bits, fraction));
    Value exponent = build_with_constant(
        builder, OP_SUB, build_with_constant(builder, OP_AND, field, 2 * exponent_bias(type) + 1), exponent_bias(type));
    // The significand with its leading one in the top bit.
    Value significand =
        build_with_constant(builder, OP_SHL, build_cast(builder, OP_ZEXT, wide, bits), type_width(wide) - 1 - fraction);
    significand =
        build_binary(builder, OP_OR, significand,
                     build_with_constant(builder, OP_SHL, integer_constant(function, wide, 1), type_width(wide) - 1));
    Value amount = build_binary(builder, OP_SUB, word_constant(legalizer, type_width(wide) - 1), exponent);
    Value magnitude =
        build_cast(builder, OP_TRUNC, cast.type,
                   build_binary(builder, OP_LSHR, significand, build_cast(builder, OP_ZEXT, wide, amount)));
    magnitude = build_select(builder, compare_with_constant(legalizer, ICMP_SLT, exponent, 0),
                             zero_constant(function, cast.type), magnitude);
    if (cast.opcode == OP_FPTOUI) return magnitude;
    Value negated = build_negate(builder, magnitude);
    return build_select(builder, compare_with_constant(legalizer, ICMP_SLT, bits, 0), negated, magnitude);
}

static Value lower_float_to_integer(Legalizer *legalizer, Instruction cast) {
    unsigned width = type_width(cast.type);
    if (width > 64) return float_to_wide_integer(legalizer, cast);
    if (width % legalizer->word_bits == 0) return call_conversion(legalizer, cast);
    Value whole = build_cast(legalizer->builder, cast.opcode,
                             integer_type((unsigned)align_up(width, legalizer->word_bits)), cast.operands[0]);
    return from_parts(legalizer, cast.type, &whole, 1);
}

// The bounds are powers of two, which every float holds exactly or has infinity for.
static Value lower_saturating_conversion(Legalizer *legalizer, Instruction cast) {
    Builder *builder = legalizer->builder;
    Function *function = legalizer->function;
    Value value = cast.operands[0];
    Type type = type_of(function, value);
    bool is_signed = cast.opcode == OP_FPTOSI_SAT;
    Value zero = zero_constant(function, cast.type);
    Value highest =
        build_with_constant(builder, OP_LSHR, build_not(builder, zero), is_signed && type_width(cast.type) > 1);
    if (is_signed && type_width(cast.type) == 1) highest = zero;
    Value limit = power_of_two(legalizer, type, word_constant(legalizer, type_width(cast.type) - is_signed));
    Value result = build_cast(builder, is_signed ? OP_FPTOSI : OP_FPTOUI, cast.type, value);
    result = build_select(builder, build_compare(builder, FCMP_OGE, value, limit), highest, result);
    if (!is_signed)
        return build_select(builder, build_compare(builder, FCMP_OGT, value, zero_constant(function, type)), result,
                            zero);
    Value is_low = build_compare(builder, FCMP_OLE, value, build_unary(builder, OP_FNEG, limit));
    result = build_select(builder, is_low, build_not(builder, highest), result);
    return build_select(builder, build_compare(builder, FCMP_UNO, value, value), zero, result);
}

// By way of a float, without rounding twice: the bits that a float lacks only set its lowest, far below a half's.
static Value double_to_half(Legalizer *legalizer, Instruction cast) {
    Builder *builder = legalizer->builder;
    int64_t lost = (int64_t)low_mask(fraction_bits(TYPE_DOUBLE) - fraction_bits(TYPE_FLOAT));
    Value bits = build_bits(legalizer, cast.operands[0]);
    Value sticky = build_with_constant(builder, OP_ADD, build_with_constant(builder, OP_AND, bits, lost), lost);
    bits = build_with_constant(builder, OP_AND, build_binary(builder, OP_OR, bits, sticky), ~lost);
    cast.operands[0] = build_cast(builder, OP_BITCAST, TYPE_DOUBLE, bits);
    return convert_twice(legalizer, OP_FPTRUNC, TYPE_FLOAT, OP_FPTRUNC, cast);
}

Value lower_conversion(Legalizer *legalizer, Instruction instruction) {
    Type source = type_of(legalizer->function, instruction.operands[0]);
    if (SAME(source, TYPE_DOUBLE) && SAME(instruction.type, TYPE_HALF)) return double_to_half(legalizer, instruction);
    if (SAME(source, TYPE_HALF) && !SAME(instruction.type, TYPE_FLOAT))
        return convert_twice(legalizer, OP_FPEXT, TYPE_FLOAT, instruction.opcode, instruction);
    switch (instruction.opcode) {
    case OP_UITOFP:
    case OP_SITOFP: return lower_integer_to_float(legalizer, instruction);
    case OP_FPTOUI:
    case OP_FPTOSI: return lower_float_to_integer(legalizer, instruction);
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT: return lower_saturating_conversion(legalizer, instruction);
    default: return call_conversion(legalizer, instruction);
    }
}
