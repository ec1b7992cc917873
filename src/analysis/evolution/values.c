// Finds the expression of a value from those of its operands, down to a fixed depth. A header's phi is a recurrence if
// the value that comes round the loop is the phi plus terms that do not depend on it. What is computed from a value
// that changes in the focus in no known way is given up at once, with no algebra.
#include "analysis/conditions.h"
#include "analysis/evolution/evolution.h"
#include "analysis/value_facts.h"
#include "ir/dominators.h"
#include "ir/edges.h"

enum { DEEPEST_SEARCH = 64, LONGEST_INCREMENT = 40, HIGHEST_DEGREE = 15 };

// The position of a value that is not looked into, or whose search has not finished.
static const uint32_t UNDESCRIBED = UINT32_MAX;

static unsigned width_of(const Evolution *evolution, Value value) {
    return range_width(evolution->function, type_of(evolution->function, value));
}

static const Expression *opaque(Evolution *evolution, Value value) {
    unsigned width = width_of(evolution, value);
    return width ? opaque_expression(evolution, value, width, type_is_pointer(type_of(evolution->function, value)))
                 : NULL;
}

static bool has_left_its_loop(const Evolution *evolution, Value value, Block user) {
    const Loop *loop = loop_of(evolution->loops, block_of(evolution->function, value));
    return loop && !loop_contains(evolution->loops, loop, user);
}

// Null for a value of the focus.
static const Expression *undescribed(Evolution *evolution, Value value) {
    const Loop *focus = evolution->focus;
    return focus && loop_contains(evolution->loops, focus, block_of(evolution->function, value))
               ? NULL
               : opaque(evolution, value);
}

static const Expression *search(Evolution *evolution, Value value);

static const Expression *input_of(Evolution *evolution, Value user, Value input) {
    return has_left_its_loop(evolution, input, block_of(evolution->function, user)) ? undescribed(evolution, input)
                                                                                    : search(evolution, input);
}

// The way from a header's phi to the value that comes round the loop.
typedef struct {
    const Loop *loop;
    Value start;
    Value terms[LONGEST_INCREMENT];
    uint64_t negated; // by term
    uint32_t count;
    unsigned flags; // that all its instructions have
} Increment;

static bool is_addition(const Instruction *instruction) {
    return instruction->opcode == OP_ADD || instruction->opcode == OP_PTRADD ||
           (instruction->opcode == OP_OR && (instruction->flags & FLAG_DISJOINT));
}

// Of an addition in the loop, the operand that is the more likely to lead to `phi`.
static unsigned continuing_operand(const Evolution *evolution, const Loop *loop, Value sum, Value phi) {
    const Function *function = evolution->function;
    Opcode opcode = opcode_of(function, sum);
    Value left = operand(function, sum, 0);
    Value right = operand(function, sum, 1);
    if (opcode == OP_SUB || opcode == OP_PTRADD || SAME(left, phi)) return 0;
    return SAME(right, phi) || !loop_contains(evolution->loops, loop, block_of(function, left));
}

// Casts on the way do no harm while every type is at least as wide as the phi's.
static bool find_increment(const Evolution *evolution, Value phi, Increment *increment) {
    const Function *function = evolution->function;
    Block header = block_of(function, phi);
    const Loop *loop = increment->loop = loop_of(evolution->loops, header);
    if (!is_loop_header(evolution->loops, header) || (evolution->focus && loop != evolution->focus)) return false;
    Value sides[2] = {0};
    FOR_EACH_OPERAND(input, function, phi) {
        Value *side = &sides[loop_contains(evolution->loops, loop, predecessor(function, header, input_at.index))];
        if (side->index && !SAME(*side, input)) return false;
        *side = input;
    }
    increment->start = sides[0];
    increment->count = 0;
    increment->negated = 0;
    increment->flags = PROMISE_FLAGS;
    Value value = sides[1];
    for (unsigned steps = 0; !SAME(value, phi); steps++) {
        const Instruction *instruction = instruction_of(function, value);
        if (steps == LONGEST_INCREMENT || !loop_contains(evolution->loops, loop, block_of(function, value)) ||
            width_of(evolution, value) < width_of(evolution, phi))
            return false;
        if (instruction->opcode >= OP_TRUNC && instruction->opcode <= OP_SEXT) {
            increment->flags = 0;
            value = operand(function, value, 0);
            continue;
        }
        if (!is_addition(instruction) && instruction->opcode != OP_SUB) return false;
        unsigned position = continuing_operand(evolution, loop, value, phi);
        increment->flags &= instruction->opcode == OP_OR ? FLAG_NUW | FLAG_NSW : instruction->flags;
        increment->negated |= (uint64_t)(instruction->opcode == OP_SUB) << increment->count;
        increment->terms[increment->count++] = operand(function, value, !position);
        value = operand(function, value, position);
    }
    return true;
}

// `is_nonnegative` is of the amount that an instruction with these flags adds or subtracts.
static unsigned no_wrap_of(unsigned flags, bool is_pointer, bool is_nonnegative) {
    bool keeps_unsigned = ((flags & FLAG_NUW) && is_nonnegative) || (is_pointer && (flags & FLAG_NSW));
    return (keeps_unsigned ? NO_UNSIGNED_WRAP : 0) | (!is_pointer && (flags & FLAG_NSW) ? NO_SIGNED_WRAP : 0);
}

static const Expression *phi_expression(Evolution *evolution, Value phi) {
    Function *function = evolution->function;
    if (operand_count(function, phi) == 1) return input_of(evolution, phi, operand(function, phi, 0));
    Increment increment;
    if (!find_increment(evolution, phi, &increment)) return NULL;
    unsigned width = width_of(evolution, phi);
    const Expression *step = constant_expression(evolution, width, 0);
    uint64_t magnitude = 0; // a bound on the terms' sum, so that it is known not to wrap itself
    bool is_nonnegative = true;
    for (uint32_t index = 0; index < increment.count; index++) {
        const Expression *term =
            resized(evolution, EXPRESSION_SIGN_EXTEND, input_of(evolution, phi, increment.terms[index]), width);
        if (!term) return NULL;
        step = sum_of(evolution, step, increment.negated >> index & 1 ? times_number(evolution, term, -1) : term);
        if (!(increment.flags & (FLAG_NUW | FLAG_NSW))) continue;
        Range range = expression_range(evolution, term);
        is_nonnegative &= signed_minimum(range) >= 0;
        magnitude |= (uint64_t)signed_maximum(range) | -(uint64_t)MIN(signed_minimum(range), 0);
    }
    const Expression *operands[HIGHEST_DEGREE + 1] = {input_of(evolution, phi, increment.start), step};
    if (!is_invariant(operands[0], increment.loop)) return NULL;
    if (is_recurrence_of(step, increment.loop) && step->count < COUNT_OF(operands)) {
        memcpy(operands + 1, step->operands, step->count * sizeof(const Expression *));
        return recurrence_of(evolution, increment.loop, operands, step->count + 1, 0);
    }
    bool is_true_step =
        (increment.count == 1 && !increment.negated) || bit_length(magnitude) + bit_length(increment.count) < width;
    unsigned no_wrap = is_true_step ? no_wrap_of(increment.flags, operands[0]->is_pointer, is_nonnegative) : 0;
    return is_invariant(step, increment.loop) ? recurrence_of(evolution, increment.loop, operands, 2, no_wrap) : NULL;
}

static bool is_nonnegative_number(Evolution *evolution, const Expression *expression) {
    return !expression->is_pointer && signed_minimum(expression_range(evolution, expression)) >= 0;
}

// Whether no pass of the loop can follow one in which `value` is poison, or is not computed.
static bool is_demanded_in_every_pass(Evolution *evolution, const Loop *loop, Value value) {
    Function *function = evolution->function;
    Block latch = loop_latch(function, evolution->loops, loop);
    return latch.index && dominates(dominators_of(function), block_of(function, value), latch) &&
           poison_is_undefined_in_block(function, value);
}

// An instruction promises nothing for the passes that skip it or ignore its result. If it would wrap in the first, a
// later value lies across the boundary from the start. Returns those of the flags for which that cannot be, where
// `value` applies `opcode` to `moving` and the invariant `other`.
static unsigned kept_from_start(Evolution *evolution, Value value, Opcode opcode, const Expression *moving,
                                const Expression *other, unsigned no_wrap) {
    if (!no_wrap) return 0;
    const Expression *start = moving->operands[0];
    // Then the start can only be too high, and so would every later value be.
    if (is_nonnegative_number(evolution, moving->operands[1]) &&
        (is_nonnegative_number(evolution, start) || (opcode == OP_ADD && is_nonnegative_number(evolution, other))))
        return no_wrap;
    if (is_demanded_in_every_pass(evolution, recurrence_loop(evolution, moving), value)) return no_wrap;
    if (start->is_pointer || other->is_pointer) return 0;
    Range left = expression_range(evolution, start), right = expression_range(evolution, other);
    return no_wrap & ((range_may_overflow(opcode, true, left, right) ? 0 : NO_SIGNED_WRAP) |
                      (range_may_overflow(opcode, false, left, right) ? 0 : NO_UNSIGNED_WRAP));
}

// Adding an invariant to a recurrence that does not wrap, by an instruction that does not, gives another such.
static const Expression *added(Evolution *evolution, Value sum, const Expression *left, const Expression *right) {
    const Instruction *instruction = instruction_of(evolution->function, sum);
    const Expression *moving = left->latest >= right->latest ? left : right, *other = moving == left ? right : left;
    const Loop *loop = moving->kind == EXPRESSION_RECURRENCE ? recurrence_loop(evolution, moving) : NULL;
    if (!loop || !is_affine(moving, loop) || !is_invariant(other, loop)) return sum_of(evolution, left, right);
    bool is_pointer = left->is_pointer || right->is_pointer;
    unsigned flags = instruction->opcode == OP_OR ? FLAG_NUW | FLAG_NSW : instruction->flags;
    unsigned no_wrap = no_wrap_of(flags, is_pointer, true) & moving->no_wrap;
    if (is_pointer && moving == right)
        no_wrap = (flags & FLAG_NSW) && (moving->no_wrap & NO_SIGNED_WRAP) ? NO_UNSIGNED_WRAP : 0;
    const Expression *operands[] = {sum_of(evolution, moving->operands[0], other), moving->operands[1]};
    return recurrence_of(evolution, loop, operands, 2, kept_from_start(evolution, sum, OP_ADD, moving, other, no_wrap));
}

static const Expression *scaled(Evolution *evolution, Value product, const Expression *left, const Expression *right) {
    if (left->kind != EXPRESSION_RECURRENCE || left->count != 2 || !is_constant_expression(right) ||
        signed_number(right) < 0)
        return product_of(evolution, left, right);
    const Expression *step = left->operands[1];
    unsigned no_wrap = no_wrap_of(instruction_of(evolution->function, product)->flags, false, true) & left->no_wrap;
    if (no_wrap &&
        range_may_overflow(OP_MUL, true, expression_range(evolution, step), expression_range(evolution, right)))
        no_wrap = 0;
    const Expression *operands[] = {product_of(evolution, right, left->operands[0]),
                                    product_of(evolution, right, step)};
    return recurrence_of(evolution, recurrence_loop(evolution, left), operands, 2,
                         kept_from_start(evolution, product, OP_MUL, left, right, no_wrap));
}

static const Expression *power_of_two(Evolution *evolution, const Expression *exponent) {
    if (!is_constant_expression(exponent) || exponent->number >= exponent->width) return NULL;
    return constant_expression(evolution, exponent->width, UINT64_C(1) << exponent->number);
}

// What is left when the remainder is taken away.
static const Expression *rounded_down(Evolution *evolution, const Expression *dividend, const Expression *divisor) {
    return product_of(evolution, quotient_of(evolution, dividend, divisor), divisor);
}

static const Expression *masked(Evolution *evolution, const Expression *value, const Expression *mask) {
    if (!is_constant_expression(mask) || !mask->number) return NULL;
    unsigned low = count_trailing_zeros(mask->number);
    unsigned high = bit_length(mask->number);
    if (mask->number != (low_mask(high) & ~low_mask(low))) return NULL;
    value =
        resized(evolution, EXPRESSION_ZERO_EXTEND, resized(evolution, EXPRESSION_TRUNCATE, value, high), mask->width);
    if (value && expression_trailing_zeros(evolution, value) >= low) return value;
    return rounded_down(evolution, value, constant_expression(evolution, mask->width, UINT64_C(1) << low));
}

static const Expression *binary_expression(Evolution *evolution, Value value, const Expression *left,
                                           const Expression *right) {
    if (!right || left->width != right->width) return NULL;
    switch (opcode_of(evolution->function, value)) {
    case OP_OR:
    case OP_ADD:
    case OP_PTRADD: return added(evolution, value, left, right);
    case OP_SUB: return difference_of(evolution, left, right);
    case OP_MUL: return scaled(evolution, value, left, right);
    case OP_SHL: return scaled(evolution, value, left, power_of_two(evolution, right));
    case OP_LSHR: return quotient_of(evolution, left, power_of_two(evolution, right));
    case OP_UDIV: return quotient_of(evolution, left, right);
    case OP_UREM: return difference_of(evolution, left, rounded_down(evolution, left, right));
    case OP_AND: return masked(evolution, left, right);
    case OP_XOR: return difference_of(evolution, right, left);
    case OP_UMAX: return extreme_of(evolution, EXPRESSION_UMAX, left, right);
    case OP_SMAX: return extreme_of(evolution, EXPRESSION_SMAX, left, right);
    case OP_UMIN: return extreme_of(evolution, EXPRESSION_UMIN, left, right);
    case OP_SMIN: return extreme_of(evolution, EXPRESSION_SMIN, left, right);
    default: return NULL;
    }
}

// A select between the operands of its own comparison is a minimum or a maximum.
static const Expression *select_expression(Evolution *evolution, Value select) {
    const Function *function = evolution->function;
    Value test = operand(function, select, 0);
    if (opcode_of(function, test) != OP_ICMP || !type_is_integer(type_of(function, select))) return NULL;
    unsigned predicate = instruction_of(function, test)->detail;
    Value left = operand(function, select, 1);
    Value right = operand(function, select, 2);
    bool is_swapped = SAME(operand(function, test, 0), right);
    if (predicate_is_equality(predicate) || !SAME(operand(function, test, is_swapped), left) ||
        !SAME(operand(function, test, !is_swapped), right))
        return NULL;
    bool is_maximum = !(predicate & OUTCOME_GREATER) == is_swapped;
    ExpressionKind kind = (is_maximum ? EXPRESSION_UMAX : EXPRESSION_UMIN) + !!(predicate & PREDICATE_SIGNED);
    return extreme_of(evolution, kind, input_of(evolution, select, left), input_of(evolution, select, right));
}

static const Expression *global_expression(Evolution *evolution, Value global) {
    Function *function = evolution->function;
    int32_t offset = global_offset(function, global);
    return plus_number(evolution, opaque(evolution, global_constant(function, global_symbol(function, global), 0)),
                       offset);
}

// Passes, which have a focus, may compute an expression where a divisor could be zero.
static bool is_modelled(const Evolution *evolution, Value value) {
    const Function *function = evolution->function;
    const Instruction *instruction = instruction_of(function, value);
    switch (instruction->opcode) {
    case OP_GLOBAL:
    case OP_PHI:
    case OP_SELECT:
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_PTRTOINT:
    case OP_SUB:
    case OP_MUL:
    case OP_UMAX:
    case OP_SMAX:
    case OP_UMIN:
    case OP_SMIN: return true;
    case OP_SHL:
    case OP_LSHR:
    case OP_AND: return is_integer_constant(function, operand(function, value, 1));
    case OP_XOR:
        return is_constant_equal_to(function, operand(function, value, 1), low_mask(width_of(evolution, value)));
    case OP_UDIV: return !evolution->focus || is_integer_constant(function, operand(function, value, 1));
    case OP_UREM: return !evolution->focus;
    default: return is_addition(instruction);
    }
}

static const Expression *describe(Evolution *evolution, Value value) {
    Function *function = evolution->function;
    Instruction instruction = *instruction_of(function, value);
    if (instruction.opcode == OP_GLOBAL) return global_expression(evolution, value);
    if (instruction.opcode == OP_PHI) return phi_expression(evolution, value);
    if (instruction.opcode == OP_SELECT) return select_expression(evolution, value);
    const Expression *first = input_of(evolution, value, operand(function, value, 0));
    if (!first) return NULL;
    if (!opcode_has(instruction.opcode, TRAIT_CAST))
        return binary_expression(evolution, value, first, input_of(evolution, value, operand(function, value, 1)));
    return resized(evolution, instruction.opcode == OP_SEXT ? EXPRESSION_SIGN_EXTEND : EXPRESSION_ZERO_EXTEND,
                   as_integer(evolution, first), width_of(evolution, value));
}

static const Expression *describe_and_record(Evolution *evolution, Value value) {
    Function *function = evolution->function;
    if (!evolution->depth) vector_push(function->arena, &evolution->questions, value);
    evolution->depth++;
    const Expression *expression = describe(evolution, value);
    evolution->depth--;
    if (!expression) return undescribed(evolution, value);
    *integer_map_slot(function->arena, &evolution->by_value, value.index) = expression->serial;
    Expression *node = node_of(evolution, expression);
    if (!node->value.index && node->count && node->is_pointer == type_is_pointer(type_of(function, value)))
        node->value = value;
    return expression;
}

// Null for a type that has no expressions, and for a value of the focus that has no description.
static const Expression *search(Evolution *evolution, Value value) {
    Function *function = evolution->function;
    unsigned width = width_of(evolution, value);
    if (!width) return NULL;
    if (opcode_of(function, value) == OP_CONSTANT && type_is_integer(type_of(function, value)))
        return constant_expression(evolution, width, constant_bits(function, value));
    if (!is_modelled(evolution, value)) return undescribed(evolution, value);
    uint32_t *position = integer_map_slot(function->arena, &evolution->by_value, value.index);
    if (*position && *position != UNDESCRIBED) return evolution->expressions.items[*position - 1];
    if (*position || evolution->depth == DEEPEST_SEARCH) return undescribed(evolution, value);
    *position = UNDESCRIBED;
    return describe_and_record(evolution, value);
}

const Expression *evolution_of(Evolution *evolution, Value value) {
    const Expression *expression = search(evolution, value);
    return expression ? expression : opaque(evolution, value);
}

const Expression *affine_evolution_of(Evolution *evolution, Value value) {
    const Expression *expression = search(evolution, value);
    return is_affine(expression, evolution->focus) ? expression : NULL;
}

const Expression *evolution_at(Evolution *evolution, Value value, Block block) {
    return has_left_its_loop(evolution, value, block) ? opaque(evolution, value) : evolution_of(evolution, value);
}
