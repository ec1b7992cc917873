// Floating-point operations that the target lacks: sign operations on the bits, halves through float, and the rest by
// calls.
#include "ir/floats.h"
#include "codegen/legalize/legalizer.h"

unsigned fraction_bits(Type type) {
    static const uint8_t BITS[] = {[KIND_HALF] = 10, [KIND_FLOAT] = 23, [KIND_DOUBLE] = 52, [KIND_FP128] = 112};
    return BITS[type_kind(type)];
}

Value bit_range(Legalizer *legalizer, Type type, unsigned low, unsigned high) {
    Builder *builder = legalizer->builder;
    Value ones = signed_constant(legalizer->function, bits_type(type), -1);
    return build_with_constant(builder, OP_SHL,
                               build_with_constant(builder, OP_LSHR, ones, type_width(type) - (high - low)), low);
}

Value magnitude_bits(Legalizer *legalizer, Value value) {
    Type type = type_of(legalizer->function, value);
    return build_binary(legalizer->builder, OP_AND, build_bits(legalizer, value),
                        bit_range(legalizer, type, 0, type_width(type) - 1));
}

static Value lower_sign_operation(Legalizer *legalizer, Instruction instruction) {
    Builder *builder = legalizer->builder;
    Type type = instruction.type;
    Value sign = bit_range(legalizer, type, type_width(type) - 1, type_width(type));
    Value bits = instruction.opcode == OP_FNEG
                     ? build_binary(builder, OP_XOR, build_bits(legalizer, instruction.operands[0]), sign)
                     : magnitude_bits(legalizer, instruction.operands[0]);
    if (instruction.opcode == OP_COPYSIGN)
        bits = build_binary(builder, OP_OR, bits,
                            build_binary(builder, OP_AND, build_bits(legalizer, instruction.operands[1]), sign));
    return build_cast(builder, OP_BITCAST, type, bits);
}

// Unlike minnum and maxnum, these give a NaN if either operand is one, and put -0 below +0.
static Value lower_minimum_or_maximum(Legalizer *legalizer, Instruction instruction) {
    Builder *builder = legalizer->builder;
    Value left = instruction.operands[0];
    Value right = instruction.operands[1];
    bool is_minimum = instruction.opcode == OP_MINIMUM;
    Value chosen =
        build_select(builder, build_compare(builder, is_minimum ? FCMP_OLT : FCMP_OGT, left, right), left, right);
    Value left_bits = build_bits(legalizer, left);
    Value merged = build_binary(builder, is_minimum ? OP_OR : OP_AND, left_bits, build_bits(legalizer, right));
    Value if_equal = build_cast(builder, OP_BITCAST, instruction.type, merged);
    chosen = build_select(builder, build_compare(builder, FCMP_OEQ, left, right), if_equal, chosen);
    Value not_a_number = build_cast(
        builder, OP_BITCAST, instruction.type,
        bit_range(legalizer, instruction.type, fraction_bits(instruction.type) - 1, type_width(instruction.type) - 1));
    return build_select(builder, build_compare(builder, FCMP_UNO, left, right), not_a_number, chosen);
}

// A float has more than twice the precision of a half, so rounding twice does no harm, except in a fused operation.
static Value promote_half(Legalizer *legalizer, Instruction instruction) {
    Type wide = instruction.opcode == OP_FMA ? TYPE_DOUBLE : TYPE_FLOAT;
    for (unsigned position = 0; position < OPCODE_INFO[instruction.opcode].operand_count; position++)
        instruction.operands[position] = build_cast(legalizer->builder, OP_FPEXT, wide, instruction.operands[position]);
    if (instruction.opcode == OP_FCMP) return build(legalizer->builder, instruction);
    instruction.type = wide;
    return build_cast(legalizer->builder, OP_FPTRUNC, TYPE_HALF, build(legalizer->builder, instruction));
}

// Without NaNs, minnum and maxnum are a comparison.
static Value choose_by_comparison(Builder *builder, Instruction extreme) {
    const Value *sides = extreme.operands;
    return build_select(builder,
                        build_compare(builder, extreme.opcode == OP_MINNUM ? FCMP_OLT : FCMP_OGT, sides[0], sides[1]),
                        sides[0], sides[1]);
}

Value lower_float_operation(Legalizer *legalizer, Instruction instruction) {
    if ((instruction.opcode == OP_MINNUM || instruction.opcode == OP_MAXNUM) && instruction.flags & FLAG_NO_NANS &&
        is_native(legalizer, OP_FCMP, instruction.type))
        return choose_by_comparison(legalizer->builder, instruction);
    Opcode opcode = instruction.opcode;
    const Value *operands = instruction.operands;
    Type type = type_of(legalizer->function, operands[0]);
    if (opcode == OP_FNEG || opcode == OP_FABS || opcode == OP_COPYSIGN)
        return lower_sign_operation(legalizer, instruction);
    if (opcode == OP_FMULADD) {
        Value product =
            build_flagged(legalizer->builder, OP_FMUL, instruction.flags | FLAG_CONTRACT, operands[0], operands[1]);
        return build_flagged(legalizer->builder, OP_FADD, instruction.flags | FLAG_CONTRACT, product, operands[2]);
    }
    if (SAME(type, TYPE_HALF)) return promote_half(legalizer, instruction);
    if (opcode == OP_FCMP) return lower_float_comparison(legalizer, instruction);
    if (opcode == OP_MINIMUM || opcode == OP_MAXIMUM) return lower_minimum_or_maximum(legalizer, instruction);
    const char *name = math_function_name(opcode);
    Value call = name ? call_math_function(legalizer, name, type, operands, OPCODE_INFO[opcode].operand_count)
                      : call_runtime_routine(legalizer, instruction);
    if (!call.index) refuse_operation(&instruction, type);
    return call;
}
