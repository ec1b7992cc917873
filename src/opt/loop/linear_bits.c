// Symbolic execution over the field of two elements. An `and`, a product or a select stays linear only where one side
// is constant, which is what a CRC and a carry-less multiplication by a constant consist of.
#include "opt/loop/linear_bits.h"

#include "ir/edges.h"

static unsigned width_of(const LinearRun *run, Value value) {
    Type type = type_of(run->shape->function, value);
    return type_is_integer(type) && type_width(type) <= MOST_LINEAR_BITS ? type_width(type) : 0;
}

static LinearValue linear_value(LinearRun *run, Value value) {
    const Function *function = run->shape->function;
    for (uint32_t index = 0; index < run->count; index++)
        if (SAME(run->values[index].value, value)) return run->values[index];
    LinearValue result = {value, width_of(run, value) && !is_defined_in_loop(run->shape, value)};
    unsigned input = run->inputs[0].index && !SAME(run->inputs[0], value);
    if (result.is_known && !is_integer_constant(function, value)) {
        result.is_known = !run->inputs[input].index || SAME(run->inputs[input], value);
        if (result.is_known) run->inputs[input] = value;
    }
    for (unsigned bit = 0; result.is_known && bit < width_of(run, value); bit++)
        result.bits[bit] = is_integer_constant(function, value)
                               ? (LinearBit){0, constant_bits(function, value) >> bit & 1}
                               : (LinearBit){UINT64_C(1) << (input * MOST_LINEAR_BITS + bit)};
    return result;
}

static LinearBit exclusive_or(LinearBit a, LinearBit b) {
    return (LinearBit){a.inputs ^ b.inputs, a.is_inverted != b.is_inverted};
}

static LinearBit conjunction(LinearBit a, LinearBit b, bool *is_linear) {
    *is_linear &= !a.inputs || !b.inputs;
    LinearBit fixed = a.inputs ? b : a;
    return fixed.is_inverted ? (a.inputs ? a : b) : (LinearBit){0};
}

static bool as_number(const LinearValue *value, uint64_t *number) {
    *number = 0;
    for (unsigned bit = 0; bit < MOST_LINEAR_BITS; bit++) {
        if (value->bits[bit].inputs) return false;
        *number |= (uint64_t)value->bits[bit].is_inverted << bit;
    }
    return true;
}

// The position of the one bit that is not surely zero, or MOST_LINEAR_BITS.
static unsigned only_bit(const LinearValue *value) {
    uint64_t possible = 0;
    for (unsigned bit = 0; bit < MOST_LINEAR_BITS; bit++)
        possible |= (uint64_t)(value->bits[bit].inputs || value->bits[bit].is_inverted) << bit;
    return is_power_of_two(possible) ? count_trailing_zeros(possible) : MOST_LINEAR_BITS;
}

// A test of the sign, or of one bit against zero.
static LinearBit compare(IntegerPredicate predicate, const LinearValue *left, uint64_t right, unsigned width,
                         bool *is_linear) {
    bool tests_sign = (predicate == ICMP_SLT && right == 0) || (predicate == ICMP_SGT && right == low_mask(width));
    unsigned bit = tests_sign ? width - 1 : only_bit(left);
    *is_linear &= tests_sign || (predicate_is_equality(predicate) && right == 0 && bit < width);
    return exclusive_or(left->bits[bit % MOST_LINEAR_BITS],
                        (LinearBit){0, predicate == ICMP_SGT || predicate == ICMP_EQ});
}

typedef struct {
    const Instruction *instruction;
    LinearValue operands[3];
    unsigned width;  // of the first operand
    uint64_t number; // the second operand, if it is a constant
    bool has_number;
} Operation;

static LinearBit shifted_bit(const Operation *operation, int64_t position, bool fills_with_sign) {
    const LinearBit *bits = operation->operands[0].bits;
    if (position >= operation->width) return fills_with_sign ? bits[operation->width - 1] : (LinearBit){0};
    return position < 0 ? (LinearBit){0} : bits[position];
}

static LinearBit result_bit(const Operation *operation, unsigned bit, bool *is_linear) {
    const LinearValue *operands = operation->operands;
    Opcode opcode = operation->instruction->opcode;
    LinearBit a = operands[0].bits[bit];
    LinearBit b = operands[1].bits[bit];
    switch (opcode) {
    case OP_XOR: return exclusive_or(a, b);
    case OP_AND: return conjunction(a, b, is_linear);
    case OP_OR: return exclusive_or(exclusive_or(a, b), conjunction(a, b, is_linear));
    case OP_SELECT:
        return exclusive_or(operands[2].bits[bit],
                            conjunction(operands[0].bits[0], exclusive_or(b, operands[2].bits[bit]), is_linear));
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT: return shifted_bit(operation, bit, opcode == OP_SEXT);
    case OP_SUB: { // of a lone low bit from zero
        uint64_t minuend;
        *is_linear &= as_number(&operands[0], &minuend) && !minuend && only_bit(&operands[1]) == 0;
        return operands[1].bits[0];
    }
    default: break;
    }
    *is_linear &= operation->has_number;
    switch (opcode) {
    case OP_SHL: return shifted_bit(operation, (int64_t)bit - (int64_t)operation->number, false);
    case OP_LSHR:
    case OP_ASHR: return shifted_bit(operation, bit + (int64_t)operation->number, opcode == OP_ASHR);
    case OP_MUL:
        *is_linear &= only_bit(&operands[0]) == 0;
        return operation->number >> bit & 1 ? operands[0].bits[0] : (LinearBit){0};
    case OP_ICMP:
        return compare(operation->instruction->detail, &operands[0], operation->number, operation->width, is_linear);
    default: *is_linear = false; return (LinearBit){0};
    }
}

static LinearValue evaluate(LinearRun *run, Value value) {
    const Function *function = run->shape->function;
    LinearValue result = {value, width_of(run, value) && opcode_has(opcode_of(function, value), TRAIT_PURE)};
    if (!result.is_known) return result;
    Operation operation = {instruction_of(function, value), .width = width_of(run, operand(function, value, 0))};
    FOR_EACH_OPERAND(input, function, value) {
        operation.operands[input_at.index] = linear_value(run, input);
        result.is_known &= operation.operands[input_at.index].is_known;
    }
    operation.has_number = as_number(&operation.operands[1], &operation.number);
    uint64_t left = 0;
    bool counts =
        operation.instruction->opcode == OP_ADD && operation.has_number && as_number(&operation.operands[0], &left);
    for (unsigned bit = 0; result.is_known && bit < width_of(run, value); bit++)
        result.bits[bit] = counts ? (LinearBit){0, (left + operation.number) >> bit & 1}
                                  : result_bit(&operation, bit, &result.is_known);
    return result;
}

// The phis, which come first among the values, all change at once.
static void enter_pass(LinearRun *run, Block from) {
    const Function *function = run->shape->function;
    LinearValue phis[MOST_LINEAR_VALUES];
    uint32_t count = 0;
    FOR_EACH_PHI(phi, function, run->shape->latch) {
        phis[count] = linear_value(run, phi_input(function, phi, from));
        phis[count++].value = phi;
    }
    memcpy(run->values, phis, count * sizeof *phis);
    run->count = count;
}

const LinearValue *run_linear_loop(LinearRun *run, unsigned passes, Value result) {
    const LoopShape *shape = run->shape;
    for (unsigned pass = 0; pass < passes; pass++) {
        enter_pass(run, pass ? shape->latch : shape->preheader);
        const LinearValue *found = NULL;
        FOR_EACH_INSTRUCTION(value, shape->function, shape->latch) {
            if (opcode_of(shape->function, value) == OP_PHI) continue;
            run->values[run->count] = evaluate(run, value);
            if (SAME(value, result)) found = &run->values[run->count];
            run->count++;
        }
        if (!found || !found->is_known) return NULL;
        if (pass + 1 == passes) return found;
    }
    return NULL;
}
