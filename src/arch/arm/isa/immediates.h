// Which constants fit in an instruction. Each function gives the instruction's field, or ARM_NO_FIT.
#pragma once

#include "arch/arm/isa/subtarget.h"
#include "base/bits.h"

#define ARM_NO_FIT UINT32_MAX

// Thumb-2: a byte, shifted anywhere or repeated.
static inline uint32_t arm_pack_thumb_immediate(uint32_t value) {
    if (value < 256) return value;
    unsigned shift = bit_length(value) - 8;
    if ((value & low_mask(shift)) == 0) return (32 - shift) << 7 | (value >> shift & 0x7f);
    uint32_t first = value & 0xff;
    uint32_t second = value >> 8 & 0xff;
    if (value == first * 0x00010001) return 0x100 | first;
    if (value == second * 0x01000100) return 0x200 | second;
    return value == first * 0x01010101 ? 0x300 | first : ARM_NO_FIT;
}

// A32: a byte, rotated by an even amount.
static inline uint32_t arm_pack_a32_immediate(uint32_t value) {
    if (value < 256) return value;
    unsigned rotation = count_trailing_zeros(value) & ~1u;
    if (rotate_right(value, rotation) > 255) rotation = count_trailing_zeros(value & ~63u) & ~1u;
    uint32_t byte = rotate_right(value, rotation);
    return byte < 256 ? (-rotation & 31) << 7 | byte : ARM_NO_FIT;
}

// vmov: a float with a sign, three bits of exponent and four of fraction.
static inline uint32_t arm_pack_float_immediate(uint32_t bits) {
    uint32_t exponent_top = bits >> 25 & 0x3f;
    if (bits & 0x7ffff || (exponent_top != 0x20 && exponent_top != 0x1f)) return ARM_NO_FIT;
    return (bits >> 24 & 0x80) | (bits >> 19 & 0x7f);
}

// Whether `and`, `orr`, `cmp`, `mov` and their like take `value` in the current instruction set, Thumb-1 aside.
static inline bool arm_is_modified_immediate(const ArmSubtarget *subtarget, uint32_t value) {
    return (arm_is_thumb(subtarget) ? arm_pack_thumb_immediate(value) : arm_pack_a32_immediate(value)) != ARM_NO_FIT;
}
