// The names and units of ARM's registers.
#include "arch/arm/isa/registers.h"

#define UNITS(first, count) (((UINT64_C(1) << (count)) - 1) << (first))
#define FOUR(first, count)                                                                                             \
    UNITS(first, count), UNITS((first) + (count), count), UNITS((first) + 2 * (count), count),                         \
        UNITS((first) + 3 * (count), count)
#define EIGHT(first, count) FOUR(first, count), FOUR((first) + 4 * (count), count)
#define SIXTEEN(first, count) EIGHT(first, count), EIGHT((first) + 8 * (count), count)

const uint64_t arm_register_units[ARM_REGISTER_COUNT] = {
    [ARM_R0] = SIXTEEN(0, 1),    [ARM_S0] = SIXTEEN(16, 1),      [ARM_S0 + 16] = SIXTEEN(32, 1),
    [ARM_D0] = SIXTEEN(16, 2),   [ARM_D0 + 16] = SIXTEEN(48, 1), [ARM_Q0] = EIGHT(16, 4),
    [ARM_Q0 + 8] = EIGHT(48, 2),
};

#define TEN(prefix)                                                                                                    \
    prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5", prefix "6", prefix "7", prefix "8",        \
        prefix "9"
#define THIRTY_TWO(prefix) TEN(prefix), TEN(prefix "1"), TEN(prefix "2"), prefix "30", prefix "31"

const char arm_register_names[ARM_REGISTER_COUNT][4] = {
    "",       TEN("r"), "r10", "r11", "r12", "sp",  "lr",  "pc", THIRTY_TWO("s"), THIRTY_TWO("d"),
    TEN("q"), "q10",    "q11", "q12", "q13", "q14", "q15",
};

uint64_t arm_list_units(ArmRegisterClass class, uint32_t list) {
    if (class <= ARM_CLASS_LOW) return list;
    uint64_t units = 0;
    FOR_EACH_BIT(position, list) units |= arm_register_units[arm_first_register(class) + position];
    return units;
}
