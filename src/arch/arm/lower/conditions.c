// Truth values: comparisons that set the flags for a branch or a conditional move, and their 0 or 1 in a register.
//
// The flags never outlive one user's code, so each user of a comparison repeats it; the peepholes remove a repetition
// that finds the flags unchanged. Thumb-1 gets conditional moves too, and a later pass branches around them.
#include "arch/arm/lower/selection.h"

enum { MOST_CHAINED = 3 };

ArmCondition integer_condition(IntegerPredicate predicate) {
    static const uint8_t CONDITIONS[] = {
        [ICMP_EQ] = ARM_EQ,  [ICMP_NE] = ARM_NE,  [ICMP_UGT] = ARM_HI, [ICMP_UGE] = ARM_HS, [ICMP_ULT] = ARM_LO,
        [ICMP_ULE] = ARM_LS, [ICMP_SGT] = ARM_GT, [ICMP_SGE] = ARM_GE, [ICMP_SLT] = ARM_LT, [ICMP_SLE] = ARM_LE,
    };
    return CONDITIONS[predicate];
}

ArmCondition read_float_comparison(Selector *selector, FloatPredicate predicate) {
    static const uint8_t CONDITIONS[] = {
        [FCMP_OEQ] = ARM_EQ, [FCMP_OGT] = ARM_GT, [FCMP_OGE] = ARM_GE,  [FCMP_OLT] = ARM_MI,
        [FCMP_OLE] = ARM_LS, [FCMP_ONE] = ARM_NE, [FCMP_ORD] = ARM_VC,  [FCMP_UNO] = ARM_VS,
        [FCMP_UEQ] = ARM_EQ, [FCMP_UGT] = ARM_HI, [FCMP_UGE] = ARM_PL,  [FCMP_ULT] = ARM_LT,
        [FCMP_ULE] = ARM_LE, [FCMP_UNE] = ARM_NE, [FCMP_TRUE] = ARM_EQ, [FCMP_FALSE] = ARM_NE,
    };
    emit_arm(selector, ARM_VMRS_FLAGS, 0, NULL, 0);
    // No one condition covers these, so the flags are made to say "equal" for the other outcomes.
    bool is_constant = predicate == FCMP_TRUE || predicate == FCMP_FALSE;
    if (is_constant || predicate == FCMP_ONE || predicate == FCMP_UEQ) {
        EMIT_WITH(selector, ARM_CMP_IMMEDIATE, is_constant ? ARM_ALWAYS : ARM_VS, use_of(number_register(selector, 0)),
                  immediate_operand(0));
    }
    return CONDITIONS[predicate];
}

typedef struct {
    IntegerPredicate predicate;
    uint32_t right;
} Comparison;

// The same test with the bound moved by one, such as <= 255 for < 256. Unchanged if there is none.
static Comparison with_other_bound(Comparison given) {
    if (predicate_is_equality(given.predicate)) return given;
    bool is_inclusive = given.predicate & OUTCOME_EQUAL, is_less = given.predicate & OUTCOME_LESS;
    bool goes_up = is_inclusive == is_less;
    uint32_t lowest = given.predicate & PREDICATE_SIGNED ? UINT32_C(1) << 31 : 0;
    if (given.right == (goes_up ? lowest - 1 : lowest)) return given;
    return (Comparison){given.predicate ^ OUTCOME_EQUAL, goes_up ? given.right + 1 : given.right - 1};
}

// Adding the negation sets the flags as subtracting would, for all numbers but these two.
static bool can_negate(uint32_t value) {
    return value != 0 && value != UINT32_C(1) << 31;
}

// Zero is cheapest, since the instruction that made the other operand can often set the flags itself.
static unsigned comparison_cost(Selector *selector, uint32_t right) {
    if (right < 256) return right ? 2 : 1;
    if (is_modified(selector, right)) return 4;
    if (can_negate(right) && (-right < 256 || is_modified(selector, -right))) return 4;
    return 4 + arm_constant_size(subtarget_of(selector), right);
}

// An unsigned comparison with a power of two is a test of the bits above it.
static ArmCondition compare_by_shift(Selector *selector, Comparison comparison, Register left) {
    if (comparison.predicate == ICMP_ULE || comparison.predicate == ICMP_UGT) comparison = with_other_bound(comparison);
    bool is_below = comparison.predicate == ICMP_ULT;
    if ((!is_below && comparison.predicate != ICMP_UGE) || !is_power_of_two(comparison.right)) return ARM_ALWAYS;
    EMIT_WITH(selector, ARM_LSR_IMMEDIATE, SETS_FLAGS, definition_of(new_core_register(selector)), use_of(left),
              immediate_operand((int32_t)count_trailing_zeros(comparison.right)));
    return is_below ? ARM_EQ : ARM_NE;
}

ArmCondition compare_with_constant(Selector *selector, IntegerPredicate predicate, Register left, uint32_t right) {
    Comparison comparison = {predicate, right}, other = with_other_bound(comparison);
    if (comparison_cost(selector, other.right) < comparison_cost(selector, right)) comparison = other;
    right = comparison.right;
    bool is_short =
        is_thumb1(selector) || (arm_is_thumb(subtarget_of(selector)) && optimizes_for_size(selector->function));
    ArmCondition shifted = right > 255 && (is_short || comparison_cost(selector, right) > 4)
                               ? compare_by_shift(selector, comparison, left)
                               : ARM_ALWAYS;
    if (shifted) return shifted;
    Operand negated = immediate_operand((int32_t)-right);
    if (can_negate(right) && -right < (is_thumb1(selector) ? 256 : 8) && is_short)
        EMIT_WITH(selector, ARM_ADD_IMMEDIATE, SETS_FLAGS, definition_of(new_core_register(selector)), use_of(left),
                  negated);
    else if (right < 256 || is_modified(selector, right))
        EMIT(selector, ARM_CMP_IMMEDIATE, use_of(left), immediate_operand((int32_t)right));
    else if (can_negate(right) && is_modified(selector, -right))
        EMIT(selector, ARM_CMN_IMMEDIATE, use_of(left), negated);
    else
        EMIT(selector, ARM_CMP_REGISTER, use_of(left), use_of(number_register(selector, right)));
    if (right) return integer_condition(comparison.predicate);
    // These read only the flags that any instruction sets from its result.
    switch (comparison.predicate) {
    case ICMP_SLT: return ARM_MI;
    case ICMP_SGE: return ARM_PL;
    case ICMP_UGT: return ARM_NE;
    case ICMP_ULE: return ARM_EQ;
    default: return integer_condition(comparison.predicate);
    }
}

static bool is_comparison(Opcode opcode) {
    return opcode == OP_ICMP || opcode == OP_FCMP || (opcode >= OP_SADD_OVERFLOW && opcode <= OP_USUB_OVERFLOW);
}

static bool is_negation(const Function *function, Value value) {
    return opcode_of(function, value) == OP_XOR && is_constant_equal_to(function, operand(function, value, 1), 1) &&
           is_comparison(opcode_of(function, operand(function, value, 0)));
}

bool is_recomputed(Selector *selector, Value value) {
    const Function *function = selector->function;
    if (is_negation(function, value)) value = operand(function, value, 0);
    Opcode opcode = opcode_of(function, value);
    if (!is_comparison(opcode)) return false;
    Block home = block_of(function, value), here = block_of(function, selector->root);
    if (SAME(home, here)) return true;
    if (opcode == OP_ICMP && SAME(type_of(function, operand(function, value, 0)), TYPE_I32))
        return is_constant(function, operand(function, value, 1)) || optimizes_for_size(function) ||
               loop_of(selector->loops, home) == loop_of(selector->loops, here);
    return loop_of(selector->loops, home) == loop_of(selector->loops, here);
}

static ArmCondition emit_comparison(Selector *selector, Value value) {
    const Function *function = selector->function;
    if (is_negation(function, value))
        return arm_invert_condition(emit_comparison(selector, operand(function, value, 0)));
    if (arm_selector(selector)->avoids_branches && opcode_of(function, selector->root) != OP_BRANCH)
        return compare_into_carry(selector, value);
    Value user = selector->root;
    selector->root = value;
    ArmCondition condition =
        compare_by_rules(selector, value) ? arm_selector(selector)->condition : compare_wide(selector, value);
    selector->root = user;
    return condition;
}

ArmCondition emit_test(Selector *selector, Value value) {
    if (is_recomputed(selector, value)) return emit_comparison(selector, value);
    bool needs_carry = arm_selector(selector)->avoids_branches;
    EMIT(selector, ARM_CMP_IMMEDIATE, value_operand(selector, value), immediate_operand(needs_carry));
    return needs_carry ? ARM_HS : ARM_NE;
}

void select_branch(Selector *selector, Value branch) {
    ArmCondition condition = emit_test(selector, operand(selector->function, branch, 0));
    EMIT_WITH(selector, ARM_B, condition, block_operand(successor_block(selector, branch, 0)));
    keep_with_previous(EMIT(selector, ARM_B, block_operand(successor_block(selector, branch, 1))));
}

static bool is_movable_number(Selector *selector, uint32_t number) {
    if (number < 256) return true;
    return !is_thumb1(selector) && arm_constant_size(subtarget_of(selector), number) == 4;
}

static bool is_movable(Selector *selector, Value value) {
    return is_integer_constant(selector->function, value) &&
           is_movable_number(selector, (uint32_t)constant_bits(selector->function, value));
}

static void move_number_if(Selector *selector, ArmCondition condition, Register result, uint32_t number, Register old) {
    if (arm_selector(selector)->avoids_branches)
        return move_by_carry(selector, condition, result, number_register(selector, number), old);
    bool inverts = number > 255 && !is_modified(selector, number) && is_modified(selector, ~number);
    EMIT_WITH(selector, inverts ? ARM_MVN_IMMEDIATE : ARM_MOV_IMMEDIATE, condition, definition_of(result),
              immediate_operand((int32_t)(inverts ? ~number : number)), use_of(old));
}

static MachineInstruction *move_if(Selector *selector, ArmCondition condition, Register result, Value chosen,
                                   Register old) {
    if (is_movable(selector, chosen)) {
        move_number_if(selector, condition, result, (uint32_t)constant_bits(selector->function, chosen), old);
        return last_emitted(selector);
    }
    if (arm_selector(selector)->avoids_branches) {
        move_by_carry(selector, condition, result, value_register(selector, chosen), old);
        return last_emitted(selector);
    }
    unsigned register_class = virtual_register(selector->machine, result)->register_class;
    unsigned opcode = register_class == ARM_CLASS_CORE     ? ARM_MOV_REGISTER
                      : register_class == ARM_CLASS_SINGLE ? ARM_VMOV_F32
                                                           : ARM_VMOV_F64;
    return EMIT_WITH(selector, opcode, condition, definition_of(result), value_operand(selector, chosen), use_of(old));
}

// A register that holds `number` unless `condition` holds. In Thumb-2 a conditional move costs no more than a plain
// one, and it leaves the result free to take the place of what was compared.
static Register number_unless(Selector *selector, ArmCondition condition, uint32_t number) {
    if (!arm_is_thumb2(subtarget_of(selector))) return number_register(selector, number);
    Register result = new_core_register(selector);
    move_number_if(selector, arm_invert_condition(condition), result, number,
                   undefined_register(selector, ARM_CLASS_CORE));
    return result;
}

void emit_truth_value(Selector *selector, ArmCondition condition, Register result) {
    if (condition == ARM_HS && is_thumb1(selector)) {
        Operand zero = use_of(number_register(selector, 0));
        EMIT(selector, ARM_ADC_REGISTER, definition_of(result), zero, zero);
    } else {
        move_number_if(selector, condition, result, 1, number_unless(selector, condition, 0));
    }
}

void select_truth_value(Selector *selector, Value value) {
    const Function *function = selector->function;
    Register result = result_register(selector, value, 0);
    if (!is_comparison(opcode_of(function, value)) && !is_negation(function, value)) {
        ASSERT(opcode_of(function, value) == OP_XOR);
        EMIT(selector, ARM_EOR_REGISTER, definition_of(result), value_operand(selector, operand(function, value, 0)),
             value_operand(selector, operand(function, value, 1)));
        return;
    }
    emit_truth_value(selector, emit_comparison(selector, value), result);
}

static bool feeds_phi(Selector *selector, Value value) {
    return selector->values[value.index].uses & USE_PHI;
}

// Later users have been selected already, so a value that none of them has asked for dies here.
bool outlives(Selector *selector, Value one, Value other) {
    const Function *function = selector->function;
    if (is_constant(function, one) != is_constant(function, other)) return is_constant(function, one);
    bool one_lives = selector->values[one.index].first && opcode_of(function, one) != OP_PHI;
    bool other_lives = selector->values[other.index].first && opcode_of(function, other) != OP_PHI;
    if (one_lives != other_lives) return one_lives;
    return opcode_of(function, other) == OP_PHI && opcode_of(function, one) != OP_PHI &&
           feeds_phi(selector, selector->root);
}

// Splits `condition` into the terms of one `and` or one `or`, and returns how many there are.
static unsigned collect_terms(Selector *selector, Value condition, Opcode opcode, Value *terms) {
    const Function *function = selector->function;
    unsigned count = 0;
    while (count + 1 < MOST_CHAINED && opcode_of(function, condition) == opcode && can_fold(selector, condition)) {
        bool nests_left = opcode_of(function, operand(function, condition, 0)) == opcode;
        terms[count++] = operand(function, condition, nests_left);
        condition = operand(function, condition, !nests_left);
    }
    terms[count] = condition;
    return count + 1;
}

// Any term that decides a compound condition moves the value for that outcome over the other.
static bool select_compound_choice(Selector *selector, Value select) {
    const Function *function = selector->function;
    Value condition = operand(function, select, 0), terms[MOST_CHAINED];
    bool is_conjunction = opcode_of(function, condition) == OP_AND;
    unsigned count = collect_terms(selector, condition, is_conjunction ? OP_AND : OP_OR, terms);
    if (count == 1) return false;
    Register held = value_register(selector, operand(function, select, is_conjunction ? 1 : 2));
    while (count--) {
        ArmCondition holds = emit_test(selector, terms[count]);
        Register result = count ? new_register(selector, register_class_of(type_of(function, select)))
                                : result_register(selector, select, 0);
        move_if(selector, is_conjunction ? arm_invert_condition(holds) : holds, result,
                operand(function, select, is_conjunction ? 2 : 1), held);
        held = result;
    }
    return true;
}

void select_choice(Selector *selector, Value select) {
    const Function *function = selector->function;
    if (select_compound_choice(selector, select)) return;
    Value chosen = operand(function, select, 1), other = operand(function, select, 2);
    bool is_swapped = is_movable(selector, chosen) != is_movable(selector, other) ? is_movable(selector, other)
                                                                                  : outlives(selector, other, chosen);
    ArmCondition condition = emit_test(selector, operand(function, select, 0));
    if (is_swapped) {
        SWAP(chosen, other);
        condition = arm_invert_condition(condition);
    }
    Register old = is_movable(selector, other)
                       ? number_unless(selector, condition, (uint32_t)constant_bits(function, other))
                       : value_register(selector, other);
    MachineInstruction *move = move_if(selector, condition, result_register(selector, select, 0), chosen, old);
    if (instruction_of(function, select)->flags & FLAG_UNPREDICTABLE) move->mc.attributes |= ATTRIBUTE_UNPREDICTABLE;
}
