// ARM's registers, and the 64 units that they are made of: 16 core registers, 32 singles and the 16 upper doubles.
#pragma once

#include "base/bits.h"

enum {
    ARM_NO_REGISTER,
    ARM_R0,
    ARM_R1,
    ARM_R2,
    ARM_R3,
    ARM_R4,
    ARM_R5,
    ARM_R6,
    ARM_R7,
    ARM_R8,
    ARM_R9,
    ARM_R10,
    ARM_R11,
    ARM_R12,
    ARM_SP,
    ARM_LR,
    ARM_PC,
    ARM_S0,
    ARM_D0 = ARM_S0 + 32,
    ARM_Q0 = ARM_D0 + 32,
    ARM_REGISTER_COUNT = ARM_Q0 + 16,
};

typedef enum {
    ARM_CLASS_NONE,
    ARM_CLASS_CORE,
    ARM_CLASS_LOW, // r0-r7
    ARM_CLASS_SINGLE,
    ARM_CLASS_DOUBLE,
    ARM_CLASS_QUAD,
    ARM_CLASS_DOUBLE_LOW8,  // d0-d7, for a 16-bit scalar
    ARM_CLASS_DOUBLE_LOW16, // d0-d15, for a 32-bit scalar
    ARM_CLASS_QUAD_LOW4,    // the quads that are made of those two
    ARM_CLASS_QUAD_LOW8,
    ARM_CLASS_COUNT,
} ArmRegisterClass;

// A core register's bit, in a register list and in a mask of units alike.
#define ARM_CORE_BIT(number) (1u << ((number)-ARM_R0))

// The pc is never allocated, so its unit stands for the flags.
#define ARM_FLAGS_UNIT ((uint64_t)ARM_CORE_BIT(ARM_PC))

extern const uint64_t arm_register_units[ARM_REGISTER_COUNT];
extern const char arm_register_names[ARM_REGISTER_COUNT][4];

static inline bool arm_is_core_register(uint32_t number) {
    return number - ARM_R0 < 16;
}

static inline bool arm_is_low_register(uint32_t number) {
    return number - ARM_R0 < 8;
}

// One of CORE, SINGLE, DOUBLE and QUAD.
static inline ArmRegisterClass arm_class_of_register(uint32_t number) {
    return number < ARM_S0   ? ARM_CLASS_CORE
           : number < ARM_D0 ? ARM_CLASS_SINGLE
           : number < ARM_Q0 ? ARM_CLASS_DOUBLE
                             : ARM_CLASS_QUAD;
}

// The register that bit 0 of a list stands for.
static inline uint32_t arm_first_register(ArmRegisterClass class) {
    return class <= ARM_CLASS_LOW      ? ARM_R0
           : class == ARM_CLASS_SINGLE ? ARM_S0
           : class == ARM_CLASS_QUAD   ? ARM_Q0
                                       : ARM_D0;
}

// The units of a register list.
uint64_t arm_list_units(ArmRegisterClass class, uint32_t list);
