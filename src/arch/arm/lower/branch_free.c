// Thumb-1 has no conditional move, and the one flag that it can turn into a mask is the carry. So where choices must
// not branch, every comparison is restated as an unsigned one.
#include "arch/arm/lower/selection.h"

static Register combine(Selector *selector, unsigned opcode, Register left, Register right) {
    return emit_operation(selector, opcode, left, use_of(right));
}

static ArmCondition test_equality(Selector *selector, Value left, Value right, uint32_t count) {
    Register all = 0;
    for (uint32_t part = 0; part < count; part++) {
        Register difference = combine(selector, ARM_SUB_REGISTER, part_register(selector, left, part),
                                      part_register(selector, right, part));
        all = part ? combine(selector, ARM_ORR_REGISTER, all, difference) : difference;
    }
    EMIT(selector, ARM_CMP_IMMEDIATE, use_of(all), immediate_operand(1));
    return ARM_LO;
}

// With their sign bits flipped, signed numbers are in unsigned order.
static ArmCondition test_less(Selector *selector, Value left, Value right, uint32_t count, bool is_signed) {
    Register tops[] = {part_register(selector, left, count - 1), part_register(selector, right, count - 1)};
    for (unsigned side = 0; side < 2 && is_signed; side++)
        tops[side] = combine(selector, ARM_ADD_REGISTER, tops[side], number_register(selector, UINT32_C(1) << 31));
    for (uint32_t part = 0; part < count; part++) {
        Operand first = use_of(part + 1 < count ? part_register(selector, left, part) : tops[0]);
        Operand second = use_of(part + 1 < count ? part_register(selector, right, part) : tops[1]);
        if (part)
            EMIT_WITH(selector, ARM_SBC_REGISTER, SETS_FLAGS, definition_of(new_core_register(selector)), first,
                      second);
        else
            EMIT(selector, ARM_CMP_REGISTER, first, second);
    }
    return ARM_LO;
}

// A signed sum overflows if its sign is that of neither term, and a difference if it takes the sign of what is
// subtracted against that of the other.
static ArmCondition test_overflow(Selector *selector, Opcode opcode, Register left, Register right) {
    if (opcode == OP_SADD_OVERFLOW || opcode == OP_SSUB_OVERFLOW) {
        bool adds = opcode == OP_SADD_OVERFLOW;
        Register result = combine(selector, adds ? ARM_ADD_REGISTER : ARM_SUB_REGISTER, left, right);
        Register changed = combine(selector, ARM_EOR_REGISTER, result, left);
        Register unlike = combine(selector, ARM_EOR_REGISTER, adds ? result : left, right);
        left = right = combine(selector, ARM_AND_REGISTER, changed, unlike);
    }
    bool subtracts = opcode == OP_USUB_OVERFLOW;
    EMIT(selector, subtracts ? ARM_CMP_REGISTER : ARM_CMN_REGISTER, use_of(left), use_of(right));
    return subtracts ? ARM_LO : ARM_HS;
}

ArmCondition compare_into_carry(Selector *selector, Value comparison) {
    const Function *function = selector->function;
    const Instruction *instruction = instruction_of(function, comparison);
    Value left = operand(function, comparison, 0), right = operand(function, comparison, 1);
    if (instruction->opcode != OP_ICMP)
        return test_overflow(selector, instruction->opcode, value_register(selector, left),
                             value_register(selector, right));
    IntegerPredicate predicate = instruction->detail;
    uint32_t count = (type_width(type_of(function, left)) + 31) / 32;
    if (predicate_is_equality(predicate)) {
        ArmCondition equal = test_equality(selector, left, right, count);
        return predicate == ICMP_EQ ? equal : arm_invert_condition(equal);
    }
    bool is_inclusive = predicate & OUTCOME_EQUAL;
    if (!(predicate & OUTCOME_LESS) != is_inclusive) SWAP(left, right);
    ArmCondition less = test_less(selector, left, right, count, predicate & PREDICATE_SIGNED);
    return is_inclusive ? arm_invert_condition(less) : less;
}

void move_by_carry(Selector *selector, ArmCondition condition, Register result, Register chosen, Register old) {
    ASSERT(condition == ARM_LO || condition == ARM_HS);
    if (condition == ARM_HS) SWAP(chosen, old);
    Register any = number_register(selector, 0), mask = combine(selector, ARM_SBC_REGISTER, any, any);
    Register difference = combine(selector, ARM_AND_REGISTER, combine(selector, ARM_EOR_REGISTER, chosen, old), mask);
    EMIT(selector, ARM_EOR_REGISTER, definition_of(result), use_of(difference), use_of(old));
}
