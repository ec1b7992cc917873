// Patterns that C writes in wide arithmetic, and that a vector unit does in one narrow operation.
#include "opt/vector/loop_body.h"

static bool is_difference(const Function *function, Value value, Value left, Value right) {
    return opcode_of(function, value) == OP_SUB && SAME(operand(function, value, 0), left) &&
           SAME(operand(function, value, 1), right);
}

// a > b ? a - b : b - a, as the maximum less the minimum.
static Value build_distance(VectorBody *body, Value select) {
    const Function *function = body->body.function;
    const LoopValue *test = loop_value(body->plan, operand(function, select, 0));
    if (!test || opcode_of(function, test->value) != OP_ICMP) return NO_VALUE;
    unsigned predicate = instruction_of(function, test->value)->detail;
    Value high = operand(function, test->value, !(predicate & OUTCOME_GREATER));
    Value low = operand(function, test->value, !!(predicate & OUTCOME_GREATER));
    if (predicate_is_equality(predicate) || !is_difference(function, operand(function, select, 1), high, low) ||
        !is_difference(function, operand(function, select, 2), low, high))
        return NO_VALUE;
    bool is_signed = (predicate & PREDICATE_SIGNED) && test->extension == OP_SEXT;
    if (!is_signed && test->extension == OP_SEXT && test->width < type_width(type_of(function, high))) return NO_VALUE;
    high = lanes_of(body, high, test->width);
    low = lanes_of(body, low, test->width);
    Value maximum = build_binary(&body->body, is_signed ? OP_SMAX : OP_UMAX, high, low);
    return build_binary(&body->body, OP_SUB, maximum,
                        build_binary(&body->body, is_signed ? OP_SMIN : OP_UMIN, high, low));
}

// A sum or difference of two signed numbers of some width, clamped to that width.
static Value build_saturation(VectorBody *body, Value clamp) {
    const Function *function = body->body.function;
    bool caps = opcode_of(function, clamp) == OP_SMIN;
    Value inner = operand(function, clamp, 0);
    if (opcode_of(function, inner) != (caps ? OP_SMAX : OP_SMIN)) return NO_VALUE;
    Value highest = operand(function, caps ? clamp : inner, 1);
    Value lowest = operand(function, caps ? inner : clamp, 1);
    Value sum = operand(function, inner, 0);
    Opcode opcode = opcode_of(function, sum);
    if (!is_integer_constant(function, highest) || !is_integer_constant(function, lowest) ||
        (opcode != OP_ADD && opcode != OP_SUB))
        return NO_VALUE;
    unsigned width = bit_length(constant_bits(function, highest)) + 1;
    if (constant_bits(function, highest) != low_mask(width - 1) ||
        constant_signed(function, lowest) != ~constant_signed(function, highest))
        return NO_VALUE;
    const LoopValue *wide = loop_value(body->plan, sum);
    FOR_EACH_OPERAND(input, function, sum) {
        const LoopValue *term = loop_value(body->plan, input);
        if (!wide || !term || term->width != width || term->extension != OP_SEXT || wide->width <= width)
            return NO_VALUE;
    }
    Value left = lanes_of(body, operand(function, sum, 0), width);
    return build_binary(&body->body, opcode == OP_ADD ? OP_SADD_SAT : OP_SSUB_SAT, left,
                        lanes_of(body, operand(function, sum, 1), width));
}

Value build_idiom(VectorBody *body, const LoopValue *value) {
    Opcode opcode = opcode_of(body->body.function, value->value);
    Value narrow = opcode == OP_SELECT                      ? build_distance(body, value->value)
                   : opcode == OP_SMIN || opcode == OP_SMAX ? build_saturation(body, value->value)
                                                            : NO_VALUE;
    return narrow.index ? with_lane_width(&body->body, opcode == OP_SELECT ? OP_ZEXT : OP_SEXT, narrow, value->width)
                        : NO_VALUE;
}
