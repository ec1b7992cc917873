// The expander. An instruction that computes an expression already is used again if it comes before the loop. It may
// have made promises that held only where it was used, so it loses them.
#include "opt/loop/expand.h"

#include "target/target.h"

enum { MOST_PROMISES = 512, RECIPROCAL_COST = 7, LIBRARY_CALL_COST = 40 };

static Value existing_value(Evolution *evolution, const Expression *expression) {
    Function *function = evolution->function;
    Value value = resolve(function, expression->value);
    Block block = block_of(function, value);
    Block header = evolution->focus->header;
    return block.index && !SAME(block, header) && dominates(dominators_of(function), block, header) ? value : NO_VALUE;
}

static bool is_negated(const Expression *term) {
    return term->kind == EXPRESSION_PRODUCT && is_constant_expression(term->operands[0]) &&
           signed_number(term->operands[0]) < 0;
}

// A shift comes free with the addition that takes it.
static bool is_shifted_term(const Expression *term) {
    if (term->kind != EXPRESSION_PRODUCT || term->count != 2 || !is_constant_expression(term->operands[0]))
        return false;
    int64_t factor = signed_number(term->operands[0]);
    return is_power_of_two(magnitude_of(factor));
}

unsigned expansion_cost(Evolution *evolution, const Expression *expression) {
    if (!expression->count || existing_value(evolution, expression).index) return 0;
    const Target *target = evolution->function->target;
    unsigned cost = expression->count - 1;
    if (expression->kind >= EXPRESSION_UMAX) cost *= 3;
    if (expression->kind == EXPRESSION_QUOTIENT &&
        !(is_constant_expression(expression->operands[1]) && is_power_of_two(expression->operands[1]->number)))
        cost =
            MIN(target->operation_cost(target, OP_UDIV, integer_type(expression->width)), (unsigned)LIBRARY_CALL_COST);
    if (expression->kind == EXPRESSION_QUOTIENT && is_constant_expression(expression->operands[1]) &&
        !optimizes_for_size(evolution->function) &&
        target->is_native(target, OP_UMUL_WIDE, integer_type(expression->width)) &&
        expression->width <= target->word_bits)
        cost = MIN(cost, (unsigned)RECIPROCAL_COST);
    if (expression->width > target->word_bits) cost *= 2;
    for (uint32_t index = 0; index < expression->count; index++) {
        const Expression *operand = expression->operands[index];
        cost += expansion_cost(
            evolution, expression->kind == EXPRESSION_SUM && is_shifted_term(operand) ? operand->operands[1] : operand);
    }
    return cost;
}

// Follows the instructions that the expression has looked through. Returns false if they are too many to follow.
static bool drop_promises(Evolution *evolution, Value value, unsigned *budget) {
    Function *function = evolution->function;
    Instruction *instruction = instruction_of(function, value);
    const Expression *expression = evolution_of(evolution, value);
    if (!opcode_has(instruction->opcode, TRAIT_PURE) || !expression ||
        (expression->kind == EXPRESSION_OPAQUE && expression->number == value.index))
        return true;
    if (!--*budget) return false;
    instruction = instruction_of(function, value);
    if (instruction->opcode == OP_OR && (instruction->flags & FLAG_DISJOINT)) instruction->opcode = OP_ADD;
    instruction->flags &= ~PROMISE_FLAGS;
    FOR_EACH_OPERAND(input, function, value)
        if (!drop_promises(evolution, input, budget)) return false;
    return true;
}

// Adds the terms in an order that leaves constants, which fold into addresses, and subtractions for last.
static Value expand_sum(Evolution *evolution, Builder *builder, const Expression *sum) {
    Value total = NO_VALUE;
    for (unsigned round = 0; round < 4; round++) {
        for (uint32_t index = 0; index < sum->count; index++) {
            const Expression *term = sum->operands[index];
            if (round != (term->is_pointer ? 0U : is_constant_expression(term) ? 3U : 1U + is_negated(term))) continue;
            bool subtracts = total.index && !sum->is_pointer && is_negated(term);
            Value value = expand(evolution, builder, subtracts ? times_number(evolution, term, -1) : term);
            total = total.index ? build_binary(builder,
                                               sum->is_pointer ? OP_PTRADD
                                               : subtracts     ? OP_SUB
                                                               : OP_ADD,
                                               total, value)
                                : value;
        }
    }
    return total;
}

// A stride that is known to be positive may still be poison, in a loop that ends before it takes a step.
static Value safe_divisor(Builder *builder, Value divisor) {
    if (is_integer_constant(builder->function, divisor)) return divisor;
    return build_with_constant(builder, OP_UMAX, build_unary(builder, OP_FREEZE, divisor), 1);
}

static Value expand_operation(Evolution *evolution, Builder *builder, const Expression *expression) {
    Opcode opcode = expression_opcode(expression);
    const Expression *const *operands = expression->operands;
    if (expression->kind == EXPRESSION_SUM) return expand_sum(evolution, builder, expression);
    if (expression->kind == EXPRESSION_PRODUCT && is_constant_expression(operands[0])) {
        Value rest = expand(evolution, builder, product_of_all(evolution, operands + 1, expression->count - 1));
        return build_with_constant(builder, OP_MUL, rest, signed_number(operands[0]));
    }
    Value result = expand(evolution, builder, operands[0]);
    if (expression->count == 1) return build_cast(builder, opcode, integer_type(expression->width), result);
    for (uint32_t index = 1; index < expression->count; index++) {
        Value next = expand(evolution, builder, operands[index]);
        if (expression->kind == EXPRESSION_SEQUENTIAL_UMIN) next = build_unary(builder, OP_FREEZE, next);
        if (expression->kind == EXPRESSION_QUOTIENT) next = safe_divisor(builder, next);
        result = build_binary(builder, opcode, result, next);
    }
    return result;
}

Value expand(Evolution *evolution, Builder *builder, const Expression *expression) {
    Function *function = evolution->function;
    Type type = expression->is_pointer ? TYPE_POINTER : integer_type(expression->width);
    if (expression->kind == EXPRESSION_CONSTANT) return integer_constant(function, type, expression->number);
    if (expression->kind == EXPRESSION_OPAQUE)
        return build_cast(builder, OP_PTRTOINT, type, resolve(function, (Value){(uint32_t)expression->number}));
    ASSERT(expression->kind != EXPRESSION_RECURRENCE);
    Value existing = existing_value(evolution, expression);
    if (existing.index && drop_promises(evolution, existing, &(unsigned){MOST_PROMISES})) return existing;
    return expand_operation(evolution, builder, expression);
}

Value expand_as(Evolution *evolution, Builder *builder, const Expression *expression, Type type) {
    return build_cast(builder, type_is_pointer(type) ? OP_INTTOPTR : OP_PTRTOINT, type,
                      expand(evolution, builder, expression));
}
