// The parts of the algebra that depend on ranges: division, truncation and extension.
#include "analysis/evolution/evolution.h"
#include "analysis/value_facts.h"

static Range opaque_range(Evolution *evolution, const Expression *opaque) {
    Facts facts = value_facts(evolution->function, (Value){(uint32_t)opaque->number});
    Range as_unsigned = range_between(facts.lowest, facts.highest, opaque->width);
    return range_intersection(
        as_unsigned, range_between((uint64_t)facts.signed_lowest, (uint64_t)facts.signed_highest, opaque->width));
}

static Range recurrence_range(Evolution *evolution, const Expression *recurrence) {
    unsigned width = recurrence->width;
    if (!recurrence->no_wrap) return full_range(width);
    Range start = expression_range(evolution, recurrence->operands[0]);
    Range step = expression_range(evolution, recurrence->operands[1]);
    bool rises = signed_minimum(step) >= 0;
    if (!rises && signed_maximum(step) > 0) return full_range(width);
    uint64_t highest = low_mask(width - 1);
    if (recurrence->no_wrap & NO_SIGNED_WRAP)
        return rises ? range_between((uint64_t)signed_minimum(start), highest, width)
                     : range_between(highest + 1, (uint64_t)signed_maximum(start), width);
    return rises ? range_between(unsigned_minimum(start), UINT64_MAX, width)
                 : range_between(0, unsigned_maximum(start), width);
}

Opcode expression_opcode(const Expression *expression) {
    static const uint8_t OPCODES[EXPRESSION_RECURRENCE + 1] = {
        [EXPRESSION_TRUNCATE] = OP_TRUNC, [EXPRESSION_ZERO_EXTEND] = OP_ZEXT,    [EXPRESSION_SIGN_EXTEND] = OP_SEXT,
        [EXPRESSION_SUM] = OP_ADD,        [EXPRESSION_PRODUCT] = OP_MUL,         [EXPRESSION_QUOTIENT] = OP_UDIV,
        [EXPRESSION_UMAX] = OP_UMAX,      [EXPRESSION_SMAX] = OP_SMAX,           [EXPRESSION_UMIN] = OP_UMIN,
        [EXPRESSION_SMIN] = OP_SMIN,      [EXPRESSION_SEQUENTIAL_UMIN] = OP_UMIN};
    return OPCODES[expression->kind];
}

static Range find_range(Evolution *evolution, const Expression *expression) {
    if (expression->kind == EXPRESSION_CONSTANT) return single_range(expression->number, expression->width);
    if (expression->kind == EXPRESSION_OPAQUE) return opaque_range(evolution, expression);
    if (expression->kind == EXPRESSION_RECURRENCE) return recurrence_range(evolution, expression);
    Opcode opcode = expression_opcode(expression);
    Range range = expression_range(evolution, expression->operands[0]);
    if (expression->count == 1) return range_of_operation(opcode, 0, expression->width, range, range);
    for (uint32_t index = 1; index < expression->count; index++)
        range = range_of_operation(opcode, 0, expression->width, range,
                                   expression_range(evolution, expression->operands[index]));
    return range;
}

Range expression_range(Evolution *evolution, const Expression *expression) {
    if (!expression->range.width) node_of(evolution, expression)->range = find_range(evolution, expression);
    return expression->range;
}

unsigned expression_trailing_zeros(Evolution *evolution, const Expression *expression) {
    unsigned zeros = expression->kind == EXPRESSION_PRODUCT || expression->kind == EXPRESSION_QUOTIENT ? 0 : 64;
    if (expression->kind == EXPRESSION_CONSTANT) zeros = count_trailing_zeros(expression->number);
    if (expression->kind == EXPRESSION_OPAQUE)
        zeros = count_trailing_zeros(~value_facts(evolution->function, (Value){(uint32_t)expression->number}).zeros);
    for (uint32_t index = 0; index < expression->count && expression->kind != EXPRESSION_QUOTIENT; index++) {
        unsigned own = expression_trailing_zeros(evolution, expression->operands[index]);
        zeros = expression->kind == EXPRESSION_PRODUCT ? zeros + own : MIN(zeros, own);
    }
    return MIN(zeros, (unsigned)expression->width);
}

Range range_over_passes(Evolution *evolution, const Expression *recurrence, uint64_t maximum) {
    unsigned width = recurrence->width;
    const Expression *step = recurrence->operands[1];
    if (!is_constant_expression(step)) return full_range(width);
    Range start = range_on_entry(evolution, recurrence_loop(evolution, recurrence), recurrence->operands[0]);
    bool falls = signed_number(step) < 0;
    uint64_t stride = falls ? -step->number & low_mask(width) : step->number;
    if (maximum > (low_mask(width) - start.span) / stride) return full_range(width);
    uint64_t distance = stride * maximum;
    return (Range){(start.low - (falls ? distance : 0)) & low_mask(width), start.span + distance, width};
}

static const Expression *unary_node(Evolution *evolution, ExpressionKind kind, const Expression *operand,
                                    unsigned width) {
    return unique_expression(evolution, (Expression){(uint8_t)kind, (uint8_t)width, .count = 1, .operands = &operand});
}

const Expression *quotient_of(Evolution *evolution, const Expression *dividend, const Expression *divisor) {
    if (!dividend || !divisor || is_number(divisor, 0)) return NULL;
    if (is_number(divisor, 1) || is_number(dividend, 0)) return dividend;
    unsigned width = dividend->width;
    if (is_constant_expression(divisor)) {
        Range range = expression_range(evolution, dividend);
        uint64_t lowest = unsigned_minimum(range) / divisor->number;
        if (lowest == unsigned_maximum(range) / divisor->number) return constant_expression(evolution, width, lowest);
    }
    return unique_expression(evolution, (Expression){EXPRESSION_QUOTIENT, (uint8_t)width, .count = 2,
                                                     .operands = (const Expression *[]){dividend, divisor}});
}

// The node of the same kind on operands that are resized one by one.
static const Expression *resize_operands(Evolution *evolution, ExpressionKind extension, const Expression *node,
                                         unsigned width) {
    const Expression **operands = NEW_UNINITIALIZED(evolution->function->arena, const Expression *, node->count);
    for (uint32_t index = 0; index < node->count; index++)
        operands[index] = resized(evolution, extension, node->operands[index], width);
    if (node->kind == EXPRESSION_SUM) return sum_of_all(evolution, operands, node->count);
    if (node->kind == EXPRESSION_PRODUCT) return product_of_all(evolution, operands, node->count);
    return recurrence_of(evolution, recurrence_loop(evolution, node), operands, node->count, 0);
}

static const Expression *truncated(Evolution *evolution, const Expression *expression, unsigned width) {
    switch (expression->kind) {
    case EXPRESSION_TRUNCATE:
    case EXPRESSION_ZERO_EXTEND:
    case EXPRESSION_SIGN_EXTEND: return resized(evolution, expression->kind, expression->operands[0], width);
    case EXPRESSION_SUM:
    case EXPRESSION_PRODUCT:
    case EXPRESSION_RECURRENCE: return resize_operands(evolution, EXPRESSION_TRUNCATE, expression, width);
    default: return unary_node(evolution, EXPRESSION_TRUNCATE, expression, width);
    }
}

// Whether the range lies on one side of the point where such numbers wrap.
static bool stays_in_bounds(Range range, bool is_signed) {
    uint64_t boundary = is_signed ? UINT64_C(1) << (range.width - 1) : 0;
    return !range_is_full(range) && (!range_holds(range, boundary) || range.low == boundary);
}

static bool recurrence_cannot_wrap(Evolution *evolution, const Expression *recurrence, bool is_signed) {
    if (recurrence->no_wrap & (is_signed ? NO_SIGNED_WRAP : NO_UNSIGNED_WRAP)) return true;
    if (recurrence->no_wrap && signed_minimum(expression_range(evolution, recurrence)) >= 0) return true;
    uint64_t maximum = trip_count_of(evolution, recurrence_loop(evolution, recurrence))->maximum;
    return stays_in_bounds(range_over_passes(evolution, recurrence, maximum), is_signed);
}

static bool operation_cannot_wrap(Evolution *evolution, const Expression *node, bool is_signed) {
    return node->count == 2 &&
           !range_may_overflow(expression_opcode(node), is_signed, expression_range(evolution, node->operands[0]),
                               expression_range(evolution, node->operands[1]));
}

static const Expression *extended(Evolution *evolution, ExpressionKind extension, const Expression *expression,
                                  unsigned width) {
    bool is_signed = extension == EXPRESSION_SIGN_EXTEND;
    ExpressionKind kind = expression->kind;
    if (kind == EXPRESSION_ZERO_EXTEND || kind == extension)
        return resized(evolution, kind, expression->operands[0], width);
    if (kind == EXPRESSION_RECURRENCE && expression->count == 2 &&
        recurrence_cannot_wrap(evolution, expression, is_signed)) {
        const Expression *operands[] = {resized(evolution, extension, expression->operands[0], width),
                                        resized(evolution, EXPRESSION_SIGN_EXTEND, expression->operands[1], width)};
        return recurrence_of(evolution, recurrence_loop(evolution, expression), operands, 2,
                             NO_SIGNED_WRAP | (is_signed ? 0 : NO_UNSIGNED_WRAP));
    }
    if ((kind == EXPRESSION_SUM || kind == EXPRESSION_PRODUCT) &&
        operation_cannot_wrap(evolution, expression, is_signed))
        return resize_operands(evolution, extension, expression, width);
    if (is_signed && signed_minimum(expression_range(evolution, expression)) >= 0)
        return extended(evolution, EXPRESSION_ZERO_EXTEND, expression, width);
    return unary_node(evolution, extension, expression, width);
}

const Expression *resized(Evolution *evolution, ExpressionKind extension, const Expression *expression,
                          unsigned width) {
    if (!expression || expression->width == width) return expression;
    if (expression->kind == EXPRESSION_CONSTANT)
        return constant_expression(evolution, width,
                                   extension == EXPRESSION_SIGN_EXTEND ? (uint64_t)signed_number(expression)
                                                                       : expression->number);
    expression = as_integer(evolution, expression);
    if (!expression) return NULL;
    return width < expression->width ? truncated(evolution, expression, width)
                                     : extended(evolution, extension, expression, width);
}
