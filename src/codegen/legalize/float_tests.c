// Comparisons and class tests of floats that the target cannot compare. Floats of one sign are in the order of their
// bits, so a few integer comparisons do what the runtime's routines take dozens of instructions for.
#include "codegen/legalize/legalizer.h"

// The bits of `classes` are those of llvm.is.fpclass: two of NaN, then from negative infinity up to positive infinity.
// Each class is a range of magnitudes, and neighbouring ones are tested together.
Value lower_float_class_test(Legalizer *legalizer, Value value, uint64_t classes) {
    enum { ZERO, SUBNORMAL, NORMAL, INFINITE, SIGNALING, QUIET, CLASS_COUNT };
    static const uint8_t CLASS_BITS[2][CLASS_COUNT] = {{6, 7, 8, 9, 0, 1}, {5, 4, 3, 2, 0, 1}};
    Builder *builder = legalizer->builder;
    Type type = type_of(legalizer->function, value);
    unsigned fraction = fraction_bits(type);
    unsigned top = type_width(type) - 1;
    Value infinity = bit_range(legalizer, type, fraction, top);
    Value starts[] = {zero_constant(legalizer->function, bits_type(type)),
                      bit_range(legalizer, type, 0, 1),
                      bit_range(legalizer, type, fraction, fraction + 1),
                      infinity,
                      build_with_constant(builder, OP_ADD, infinity, 1),
                      bit_range(legalizer, type, fraction - 1, top),
                      bit_range(legalizer, type, top, top + 1)};
    unsigned wanted[2] = {0};
    for (unsigned sign = 0; sign < 2; sign++)
        for (unsigned class = 0; class < CLASS_COUNT; class ++)
            wanted[sign] |= (classes >> CLASS_BITS[sign][class] & 1) << class;
    bool ignores_sign = wanted[0] == wanted[1];
    Value bits = ignores_sign ? magnitude_bits(legalizer, value) : build_bits(legalizer, value);
    Value result = boolean_constant(legalizer->function, false);
    for (unsigned sign = 0; sign < (ignores_sign ? 1U : 2U); sign++) {
        for (unsigned rest = wanted[sign]; rest;) {
            unsigned first = count_trailing_zeros(rest);
            unsigned end = first + count_trailing_zeros(~(rest >> first));
            rest &= ~low_mask(end);
            Value start = sign ? build_binary(builder, OP_OR, starts[first], starts[CLASS_COUNT]) : starts[first];
            Value length = build_binary(builder, OP_SUB, starts[end], starts[first]);
            result = build_binary(builder, OP_OR, result,
                                  build_compare(builder, ICMP_ULT, build_binary(builder, OP_SUB, bits, start), length));
        }
    }
    return result;
}

static Value call_comparison(Legalizer *legalizer, Instruction compare, FloatPredicate predicate) {
    compare.detail = (uint8_t)predicate;
    Value call = call_runtime_routine(legalizer, compare);
    if (!call.index) refuse_operation(&compare, type_of(legalizer->function, compare.operands[0]));
    if (!SAME(type_of(legalizer->function, compare.operands[0]), TYPE_FP128) || predicate == FCMP_UNO)
        return compare_with_constant(legalizer, ICMP_NE, call, 0);
    // The routines for fp128 give a number that compares with 0 as the operands do.
    return compare_with_constant(legalizer, predicate == FCMP_OEQ ? ICMP_EQ : predicate | PREDICATE_SIGNED, call, 0);
}

static Value infinity_bits(Legalizer *legalizer, Type type, bool is_negative) {
    return bit_range(legalizer, type, fraction_bits(type), type_width(type) - !is_negative);
}

// What lies beyond a constant, seen from zero, is one range of bits. What lies before it is the smaller numbers of its
// sign and all of the other sign, which come next to them in the signed order for a positive bound and in the unsigned
// order for a negative one. The other order then cuts off the NaNs.
static Value compare_with_bound(Legalizer *legalizer, FloatPredicate predicate, Value value, uint64_t bound) {
    Builder *builder = legalizer->builder;
    Type type = type_of(legalizer->function, value);
    uint64_t sign = UINT64_C(1) << (type_width(type) - 1);
    bool is_less = predicate & OUTCOME_LESS, is_inclusive = predicate & OUTCOME_EQUAL;
    if (!(bound & ~sign)) bound = is_less != is_inclusive ? sign : 0; // the zero that puts both on the same side
    bool is_negative = bound & sign;
    Value bits = build_bits(legalizer, value);
    Value limit = integer_constant(legalizer->function, bits_type(type), bound);
    if (predicate == FCMP_OEQ) return build_compare(builder, ICMP_EQ, bits, limit);
    if (is_less == is_negative) {
        Value first = build_with_constant(builder, OP_ADD, limit, !is_inclusive);
        Value end = build_with_constant(builder, OP_ADD, infinity_bits(legalizer, type, is_negative), 1);
        return build_compare(builder, ICMP_ULT, build_binary(builder, OP_SUB, bits, first),
                             build_binary(builder, OP_SUB, end, first));
    }
    unsigned before = (is_inclusive ? ICMP_ULE : ICMP_ULT) | (is_negative ? 0 : PREDICATE_SIGNED);
    Value is_before = build_compare(builder, before, bits, limit);
    return build_binary(
        builder, OP_AND, is_before,
        build_compare(builder, is_negative ? ICMP_SLE : ICMP_ULE, bits, infinity_bits(legalizer, type, !is_negative)));
}

// The magnitude with the value's sign, as a signed integer. Both zeros have the same, and NaNs lie at both ends.
static Value rank_of(Legalizer *legalizer, Value value) {
    Builder *builder = legalizer->builder;
    Value sign = build_with_constant(builder, OP_ASHR, build_bits(legalizer, value), width_of(legalizer, value) - 1);
    return build_binary(builder, OP_SUB, build_binary(builder, OP_XOR, magnitude_bits(legalizer, value), sign), sign);
}

// Two ranks in order are both numbers if the lower is not below -infinity and the higher not above infinity.
static Value compare_ranks(Legalizer *legalizer, FloatPredicate predicate, Value left, Value right) {
    Builder *builder = legalizer->builder;
    Value infinity = infinity_bits(legalizer, type_of(legalizer->function, left), false);
    if (predicate & OUTCOME_GREATER) SWAP(left, right);
    Value lower = rank_of(legalizer, left), higher = rank_of(legalizer, right);
    Value result = build_compare(builder, predicate & OUTCOME_EQUAL ? ICMP_SLE : ICMP_SLT, lower, higher);
    result =
        build_binary(builder, OP_AND, result, build_compare(builder, ICMP_SGE, lower, build_negate(builder, infinity)));
    return build_binary(builder, OP_AND, result, build_compare(builder, ICMP_SLE, higher, infinity));
}

static Value compare_for_equality(Legalizer *legalizer, Value left, Value right) {
    Builder *builder = legalizer->builder;
    Type type = type_of(legalizer->function, left);
    Value left_bits = build_bits(legalizer, left), right_bits = build_bits(legalizer, right);
    Value are_alike = build_compare(builder, ICMP_EQ, left_bits, right_bits);
    Value is_number =
        build_compare(builder, ICMP_ULE, magnitude_bits(legalizer, left), infinity_bits(legalizer, type, false));
    Value are_same = build_binary(builder, OP_AND, are_alike, is_number);
    Value either = build_binary(builder, OP_AND, build_binary(builder, OP_OR, left_bits, right_bits),
                                bit_range(legalizer, type, 0, type_width(type) - 1));
    return build_binary(builder, OP_OR, are_same, compare_with_constant(legalizer, ICMP_EQ, either, 0));
}

static bool is_number_constant(Legalizer *legalizer, Value value) {
    const Function *function = legalizer->function;
    Type type = type_of(function, value);
    return opcode_of(function, value) == OP_FLOAT_CONSTANT && !SAME(type, TYPE_FP128) &&
           (constant_bits(function, value) & low_mask(type_width(type) - 1)) <=
               constant_bits(function, infinity_bits(legalizer, type, false));
}

// `predicate` is FCMP_UNO, or one of those from FCMP_OEQ to FCMP_OLE.
static Value lower_simple_comparison(Legalizer *legalizer, Instruction compare, FloatPredicate predicate) {
    enum { NAN_CLASSES = 3, ZERO_CLASSES = 3 << 5 };
    const Function *function = legalizer->function;
    Value left = compare.operands[0], right = compare.operands[1];
    bool is_for_speed = function->goal == GOAL_SPEED && !SAME(type_of(function, left), TYPE_FP128);
    bool has_bound = is_number_constant(legalizer, right);
    bool is_with_zero = is_zero_constant(function, right) ||
                        (has_bound && is_zero_constant(function, magnitude_bits(legalizer, right)));
    if (predicate == FCMP_UNO && (is_with_zero || has_bound || SAME(left, right)))
        return lower_float_class_test(legalizer, left, NAN_CLASSES);
    if (predicate == FCMP_OEQ && is_with_zero) return lower_float_class_test(legalizer, left, ZERO_CLASSES);
    if (!is_for_speed || predicate == FCMP_UNO) return call_comparison(legalizer, compare, predicate);
    if (has_bound) return compare_with_bound(legalizer, predicate, left, constant_bits(function, right));
    return predicate == FCMP_OEQ ? compare_for_equality(legalizer, left, right)
                                 : compare_ranks(legalizer, predicate, left, right);
}

Value lower_float_comparison(Legalizer *legalizer, Instruction compare) {
    Builder *builder = legalizer->builder;
    FloatPredicate predicate = compare.detail;
    if (predicate == FCMP_FALSE || predicate == FCMP_TRUE) return boolean_constant(legalizer->function, predicate);
    bool is_inverted = predicate == FCMP_ORD || predicate == FCMP_ONE || predicate > FCMP_UEQ;
    if (is_inverted) predicate = inverse_float_predicate(predicate);
    Value result = lower_simple_comparison(legalizer, compare, predicate == FCMP_UEQ ? FCMP_OEQ : predicate);
    if (predicate == FCMP_UEQ)
        result = build_binary(builder, OP_OR, result, lower_simple_comparison(legalizer, compare, FCMP_UNO));
    return is_inverted ? build_not(builder, result) : result;
}
