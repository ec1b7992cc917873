// Additions, subtractions and comparisons of several words, which pass the carry from each word to the next.
#include "arch/arm/lower/selection.h"

// Sets `number` if that part of `value` is a constant.
static bool is_number_part(const Function *function, Value value, uint32_t part, uint32_t *number) {
    Value word = bundled_part(function, value, part);
    if (!word.index || !is_integer_constant(function, word)) return false;
    *number = (uint32_t)constant_bits(function, word);
    return true;
}

static bool is_zero(const Function *function, Value value, uint32_t part_count) {
    uint32_t number = 0;
    for (uint32_t part = 0; part < part_count; part++)
        if (!is_number_part(function, value, part, &number) || number) return false;
    return true;
}

static bool fits(Selector *selector, uint32_t number, bool is_first) {
    return is_modified(selector, number) || (is_first && number < 256);
}

// One word of a chain. Subtracting a number is adding its negation, or with a carry its inverse.
static void emit_link(Selector *selector, bool subtracts, unsigned modifiers, Register result, Value left, Value right,
                      uint32_t part) {
    static const uint16_t OPCODES[2][2][2] = {
        {{ARM_ADD_REGISTER, ARM_ADD_IMMEDIATE}, {ARM_SUB_REGISTER, ARM_SUB_IMMEDIATE}},
        {{ARM_ADC_REGISTER, ARM_ADC_IMMEDIATE}, {ARM_SBC_REGISTER, ARM_SBC_IMMEDIATE}},
    };
    const Function *function = selector->function;
    uint32_t number;
    if (subtracts && !part && is_number_part(function, left, 0, &number) &&
        (!number || is_modified(selector, number))) {
        EMIT_WITH(selector, ARM_RSB_IMMEDIATE, modifiers, definition_of(result), value_operand(selector, right),
                  immediate_operand((int32_t)number));
        return;
    }
    bool is_immediate = is_number_part(function, right, part, &number);
    if (is_immediate && !fits(selector, number, !part)) {
        number = part ? ~number : -number;
        is_immediate = fits(selector, number, !part);
        subtracts ^= is_immediate;
    }
    Operand second = is_immediate ? immediate_operand((int32_t)number) : use_of(part_register(selector, right, part));
    EMIT_WITH(selector, OPCODES[part != 0][subtracts][is_immediate], modifiers, definition_of(result),
              use_of(part_register(selector, left, part)), second);
}

// The widening multiplication that `value` is, if the root is all that needs it; or none.
static Value foldable_product(Selector *selector, Value value) {
    const Function *function = selector->function;
    Value product = value;
    if (opcode_of(function, value) == OP_BUNDLE) {
        Value low = operand(function, value, 0), high = operand(function, value, 1);
        if (opcode_of(function, low) != OP_PART || opcode_of(function, high) != OP_PART) return NO_VALUE;
        product = operand(function, low, 0);
        if (instruction_of(function, low)->extra != 0 || instruction_of(function, high)->extra != 1 ||
            !SAME(operand(function, high, 0), product) || use_count(function, product) != 2 ||
            use_count(function, low) != 1 || use_count(function, high) != 1)
            return NO_VALUE;
    }
    Opcode opcode = opcode_of(function, product);
    bool is_near = SAME(block_of(function, product), block_of(function, selector->root));
    return (opcode == OP_UMUL_WIDE || opcode == OP_SMUL_WIDE) && is_near && use_count(function, value) == 1 ? product
                                                                                                            : NO_VALUE;
}

static bool select_multiply_accumulate(Selector *selector, Value sum, Value term, Value addend) {
    const Function *function = selector->function;
    Value product = foldable_product(selector, term);
    if (!product.index) return false;
    EMIT(selector, opcode_of(function, product) == OP_UMUL_WIDE ? ARM_UMLAL : ARM_SMLAL, result_operand(selector, sum),
         definition_of(result_register(selector, sum, 1)), value_operand(selector, operand(function, product, 0)),
         value_operand(selector, operand(function, product, 1)), value_operand(selector, addend),
         use_of(part_register(selector, addend, 1)));
    return true;
}

void select_wide_arithmetic(Selector *selector, Value value) {
    const Function *function = selector->function;
    Value left = operand(function, value, 0), right = operand(function, value, 1);
    bool subtracts = opcode_of(function, value) == OP_SUB;
    uint32_t count = type_width(type_of(function, value)) / 32, number;
    if (!subtracts && count == 2 &&
        (select_multiply_accumulate(selector, value, left, right) ||
         select_multiply_accumulate(selector, value, right, left)))
        return;
    while (count > 1 && !is_part_read(selector, value, count - 1)) count--;
    for (uint32_t part = 0; part < count; part++) {
        if (!subtracts && is_number_part(function, left, part, &number)) SWAP(left, right);
        emit_link(selector, subtracts, part + 1 < count ? SETS_FLAGS : 0, result_register(selector, value, part), left,
                  right, part);
    }
}

static void compare_part(Selector *selector, ArmCondition condition, Value left, Value right, uint32_t part) {
    Operand first = use_of(part_register(selector, left, part));
    uint32_t number;
    if (is_number_part(selector->function, right, part, &number) && fits(selector, number, true))
        EMIT_WITH(selector, ARM_CMP_IMMEDIATE, condition, first, immediate_operand((int32_t)number));
    else
        EMIT_WITH(selector, ARM_CMP_REGISTER, condition, first, use_of(part_register(selector, right, part)));
}

// A word that is zero only if that part of the two values is the same.
static Register part_difference(Selector *selector, Value left, Value right, uint32_t part) {
    uint32_t number;
    Register first = part_register(selector, left, part);
    if (is_number_part(selector->function, right, part, &number) && !number) return first;
    return emit_operation(selector, ARM_SUB_REGISTER, first, use_of(part_register(selector, right, part)));
}

static void compare_for_equality(Selector *selector, Value left, Value right, uint32_t count) {
    if (!is_thumb1(selector) && !is_zero(selector->function, right, count)) {
        for (uint32_t part = count; part--;)
            compare_part(selector, part + 1 < count ? ARM_EQ : ARM_ALWAYS, left, right, part);
        return;
    }
    Register all = part_difference(selector, left, right, 0);
    for (uint32_t part = 1; part < count; part++)
        all = emit_operation(selector, ARM_ORR_REGISTER, all, use_of(part_difference(selector, left, right, part)));
    last_emitted(selector)->mc.flag_mode = FLAGS_SET;
}

// A subtraction tells only "less" from "greater or equal", so the other two exchange their operands.
ArmCondition compare_wide(Selector *selector, Value comparison) {
    const Function *function = selector->function;
    ASSERT(opcode_of(function, comparison) == OP_ICMP);
    IntegerPredicate predicate = instruction_of(function, comparison)->detail;
    Value left = operand(function, comparison, 0), right = operand(function, comparison, 1);
    uint32_t count = type_width(type_of(function, left)) / 32;
    ASSERT(count > 1);
    if (predicate_is_equality(predicate)) {
        compare_for_equality(selector, left, right, count);
        return integer_condition(predicate);
    }
    if (!(predicate & OUTCOME_LESS) != !!(predicate & OUTCOME_EQUAL)) {
        SWAP(left, right);
        predicate = swapped_predicate(predicate);
    }
    compare_part(selector, ARM_ALWAYS, left, right, 0);
    for (uint32_t part = 1; part < count; part++)
        emit_link(selector, true, SETS_FLAGS, new_core_register(selector), left, right, part);
    return integer_condition(predicate);
}
