// Additions, subtractions and comparisons of several words, which pass the carry from each word to the next.
#include "arch/arm/isa/encoder.h"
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

// Such as the upper word of a sign extension.
static bool emit_shifted_link(Selector *selector, unsigned opcode, unsigned modifiers, Register result, Value left,
                              Value right, uint32_t part) {
    const Function *function = selector->function;
    Value word = bundled_part(function, right, part);
    if (is_thumb1(selector) || !is_constant_shift(function, word) || use_count(function, right) != 1 ||
        !can_fold(selector, word))
        return false;
    uint64_t amount = constant_bits(function, operand(function, word, 1));
    if (amount < 1 || amount > 31) return false;
    Opcode shift = opcode_of(function, word);
    ArmShiftKind kind = shift == OP_SHL ? ARM_SHIFT_LSL : shift == OP_LSHR ? ARM_SHIFT_LSR : ARM_SHIFT_ASR;
    EMIT_WITH(selector, opcode, modifiers, definition_of(result), use_of(part_register(selector, left, part)),
              value_operand(selector, operand(function, word, 0)), immediate_operand(ARM_SHIFT(kind, amount)));
    return true;
}

// One word of a chain. Subtracting a number is adding its negation, or with a carry its inverse.
static void emit_link(Selector *selector, bool subtracts, unsigned modifiers, Register result, Value left, Value right,
                      uint32_t part) {
    static const uint16_t OPCODES[2][2][3] = {
        {{ARM_ADD_REGISTER, ARM_ADD_IMMEDIATE, ARM_ADD_SHIFTED},
         {ARM_SUB_REGISTER, ARM_SUB_IMMEDIATE, ARM_SUB_SHIFTED}},
        {{ARM_ADC_REGISTER, ARM_ADC_IMMEDIATE, ARM_ADC_SHIFTED},
         {ARM_SBC_REGISTER, ARM_SBC_IMMEDIATE, ARM_SBC_SHIFTED}},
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
    if (!is_immediate &&
        emit_shifted_link(selector, OPCODES[part != 0][subtracts][2], modifiers, result, left, right, part))
        return;
    Operand second = is_immediate ? immediate_operand((int32_t)number) : use_of(part_register(selector, right, part));
    EMIT_WITH(selector, OPCODES[part != 0][subtracts][is_immediate], modifiers, definition_of(result),
              use_of(part_register(selector, left, part)), second);
}

// The instruction that gives both words of `value`, if the root is all that needs it; or none.
static Value foldable_whole(Selector *selector, Value value) {
    const Function *function = selector->function;
    Value whole = value;
    if (opcode_of(function, value) == OP_BUNDLE) {
        Value low = operand(function, value, 0), high = operand(function, value, 1);
        if (opcode_of(function, low) != OP_PART || opcode_of(function, high) != OP_PART) return NO_VALUE;
        whole = operand(function, low, 0);
        if (instruction_of(function, low)->extra != 0 || instruction_of(function, high)->extra != 1 ||
            !SAME(operand(function, high, 0), whole) || use_count(function, whole) != 2 ||
            use_count(function, low) != 1 || use_count(function, high) != 1)
            return NO_VALUE;
    }
    bool is_near = SAME(block_of(function, whole), block_of(function, selector->root));
    return is_near && use_count(function, value) == 1 ? whole : NO_VALUE;
}

static void emit_accumulation(Selector *selector, unsigned opcode, Value sum, Value product, Register low,
                              Register high) {
    const Function *function = selector->function;
    EMIT(selector, opcode, result_operand(selector, sum), definition_of(result_register(selector, sum, 1)),
         value_operand(selector, operand(function, product, 0)), value_operand(selector, operand(function, product, 1)),
         use_of(low), use_of(high));
}

// The half that `value` extends by its sign, or none.
static Value signed_half(const Function *function, Value value) {
    bool is_half =
        opcode_of(function, value) == OP_SEXT && SAME(type_of(function, operand(function, value, 0)), TYPE_I16);
    return is_half ? operand(function, value, 0) : NO_VALUE;
}

// `term` may be a product of two halves, extended to two words.
static bool select_half_accumulate(Selector *selector, Value sum, Value term, Value addend) {
    const Function *function = selector->function;
    Value product = bundled_part(function, term, 0), sign = bundled_part(function, term, 1);
    if (opcode_of(function, product) != OP_MUL || use_count(function, product) != 2 || use_count(function, term) != 1 ||
        opcode_of(function, sign) != OP_ASHR || !SAME(operand(function, sign, 0), product) ||
        !is_constant_equal_to(function, operand(function, sign, 1), 31) ||
        !SAME(block_of(function, product), block_of(function, sum)) || is_thumb1(selector) ||
        !arm_has_opcode(subtarget_of(selector), ARM_SMLALBB))
        return false;
    Value left = signed_half(function, operand(function, product, 0));
    Value right = signed_half(function, operand(function, product, 1));
    if (!left.index || !right.index) return false;
    EMIT(selector, ARM_SMLALBB, result_operand(selector, sum), definition_of(result_register(selector, sum, 1)),
         value_operand(selector, left), value_operand(selector, right), value_operand(selector, addend),
         use_of(part_register(selector, addend, 1)));
    return true;
}

static bool select_multiply_accumulate(Selector *selector, Value sum, Value term, Value addend) {
    Value product = foldable_whole(selector, term);
    Opcode opcode = opcode_of(selector->function, product);
    if (opcode != OP_UMUL_WIDE && opcode != OP_SMUL_WIDE) return select_half_accumulate(selector, sum, term, addend);
    emit_accumulation(selector, opcode == OP_UMUL_WIDE ? ARM_UMLAL : ARM_SMLAL, sum, product,
                      value_register(selector, addend), part_register(selector, addend, 1));
    return true;
}

static bool is_extended_word(const Function *function, Value value) {
    uint32_t upper;
    return is_number_part(function, value, 1, &upper) && !upper;
}

// a * b + c + d cannot overflow two words, and is one instruction.
static bool select_double_accumulate(Selector *selector, Value sum, Value term, Value addend) {
    const Function *function = selector->function;
    Value inner = is_extended_word(function, addend) ? foldable_whole(selector, term) : NO_VALUE;
    if (opcode_of(function, inner) != OP_ADD || !arm_has_opcode(subtarget_of(selector), ARM_UMAAL)) return false;
    for (uint32_t side = 0; side < 2; side++) {
        Value product = foldable_whole(selector, operand(function, inner, side)),
              other = operand(function, inner, !side);
        if (opcode_of(function, product) != OP_UMUL_WIDE || !is_extended_word(function, other)) continue;
        emit_accumulation(selector, ARM_UMAAL, sum, product, value_register(selector, other),
                          value_register(selector, addend));
        return true;
    }
    return false;
}

void select_wide_arithmetic(Selector *selector, Value value) {
    const Function *function = selector->function;
    Value left = operand(function, value, 0), right = operand(function, value, 1);
    bool subtracts = opcode_of(function, value) == OP_SUB;
    uint32_t count = type_width(type_of(function, value)) / 32, number;
    if (!subtracts && count == 2 &&
        (select_double_accumulate(selector, value, left, right) ||
         select_double_accumulate(selector, value, right, left) ||
         select_multiply_accumulate(selector, value, left, right) ||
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
