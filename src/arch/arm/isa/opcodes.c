// Conditions and IT masks.
#include "arch/arm/isa/opcodes.h"

const char arm_condition_names[ARM_CONDITION_COUNT][3] = {"al", "eq", "ne", "hs", "lo", "mi", "pl", "vs",
                                                          "vc", "hi", "ls", "ge", "lt", "gt", "le"};

const uint8_t arm_condition_flags[ARM_CONDITION_COUNT] = {
    [ARM_EQ] = FLAG_Z,
    [ARM_NE] = FLAG_Z,
    [ARM_HS] = FLAG_C,
    [ARM_LO] = FLAG_C,
    [ARM_MI] = FLAG_N,
    [ARM_PL] = FLAG_N,
    [ARM_VS] = FLAG_V,
    [ARM_VC] = FLAG_V,
    [ARM_HI] = FLAG_C | FLAG_Z,
    [ARM_LS] = FLAG_C | FLAG_Z,
    [ARM_GE] = FLAG_N | FLAG_V,
    [ARM_LT] = FLAG_N | FLAG_V,
    [ARM_GT] = FLAG_N | FLAG_V | FLAG_Z,
    [ARM_LE] = FLAG_N | FLAG_V | FLAG_Z,
};

// A mask holds the lowest bit of each later instruction's condition code, from the top down, and then a one.
int32_t arm_it_mask(const uint8_t *conditions, unsigned count) {
    uint32_t mask = 16u >> count;
    for (unsigned position = 1; position < count; position++)
        mask |= (arm_condition_code(conditions[position]) & 1) << (4 - position);
    return (int32_t)mask;
}

ArmCondition arm_it_condition(ArmCondition first, int32_t mask, unsigned position) {
    if (position == 0) return first;
    return arm_condition_from_code((arm_condition_code(first) & 14) | ((uint32_t)mask >> (4 - position) & 1));
}
