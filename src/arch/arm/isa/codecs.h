// The operand codecs that the instruction table names. pack_NAME gives the field for a value; a result that is wider
// than the field, such as ARM_NO_FIT, refuses it. unpack_NAME is its inverse, and need not detect invalid fields.
// Only the generated encoder includes this.
#pragma once

#include "arch/arm/isa/immediates.h"
#include "arch/arm/isa/operand_names.h"

typedef struct {
    int32_t value;
    unsigned width;
    const Operand *operand; // for the few codecs that look at a neighbour
} Value;

typedef struct {
    uint32_t bits;
    unsigned width;
    int32_t previous; // the operand before
} Bits;

// Defines a codec by two expressions. The first sees `value`, the second `bits`, and both `in` for the rest.
#define CODEC(name, packed, unpacked)                                                                                  \
    static inline uint32_t pack_##name(Value in) {                                                                     \
        uint32_t value = (uint32_t)in.value;                                                                           \
        return packed;                                                                                                 \
    }                                                                                                                  \
    static inline int32_t unpack_##name(Bits in) {                                                                     \
        __attribute__((unused)) uint32_t bits = in.bits;                                                               \
        return (int32_t)(unpacked);                                                                                    \
    }

static inline uint32_t only_if(bool is_valid, uint32_t field) {
    return is_valid ? field : ARM_NO_FIT;
}

// Registers.

CODEC(any, value - ARM_R0, bits + ARM_R0)
CODEC(no_pc, only_if(value != ARM_PC, value - ARM_R0), bits + ARM_R0)
CODEC(no_sp_or_pc, only_if(value != ARM_PC && value != ARM_SP, value - ARM_R0), bits + ARM_R0)
CODEC(high, only_if(value >= ARM_R8, value - ARM_R0), bits + ARM_R0)
CODEC(stack_result, only_if(value != ARM_PC && (value != ARM_SP || in.operand[1].value == ARM_SP), value - ARM_R0),
      bits + ARM_R0)
CODEC(even, only_if((value - ARM_R0) % 2 == 0 && value != ARM_LR, value - ARM_R0), bits + ARM_R0)
CODEC(next, only_if(value == (uint32_t)in.operand[-1].value + 1 && value != ARM_D0, 0), in.previous + 1)

// The fifth bit of a single's number is its lowest.
static inline uint32_t single_field(uint32_t number) {
    return only_if(number < 32, number >> 1 | (number & 1) << 4);
}

static inline uint32_t single_number(uint32_t field) {
    return (field & 15) << 1 | field >> 4;
}

CODEC(single, single_field(value - ARM_S0), single_number(bits) + ARM_S0)
CODEC(double, value - ARM_D0, bits + ARM_D0)
CODEC(quad, only_if(value - ARM_Q0 < 16, (value - ARM_Q0) * 2), bits / 2 + ARM_Q0)

static inline bool is_upper_double(int32_t number) {
    return number >= ARM_D0 + 16;
}

// Lists of core registers. A base register is the operand before its list.

enum { LIST_SP = ARM_CORE_BIT(ARM_SP), LIST_LR = ARM_CORE_BIT(ARM_LR), LIST_PC = ARM_CORE_BIT(ARM_PC) };

static inline bool holds_base(Value in) {
    return in.value >> ((in.operand[-1].value - ARM_R0) & 15) & 1;
}

static inline bool is_load_list(uint32_t list) {
    return list & (list - 1) && !(list & LIST_SP) && (list & (LIST_LR | LIST_PC)) != (LIST_LR | LIST_PC);
}

static inline bool is_store_list(uint32_t list) {
    return list & (list - 1) && !(list & (LIST_SP | LIST_PC));
}

static inline uint32_t low_list_and(uint32_t list, uint32_t extra) {
    return only_if(list && !(list & ~(0xff | extra)), (list & 0xff) | (list & extra ? 0x100 : 0));
}

CODEC(low_and_lr, low_list_and(value, LIST_LR), (bits & 0xff) | (bits >> 8) * LIST_LR)
CODEC(low_and_pc, low_list_and(value, LIST_PC), (bits & 0xff) | (bits >> 8) * LIST_PC)
CODEC(one_register, only_if(is_power_of_two(value) && value != LIST_SP, count_trailing_zeros(value)), 1u << bits)
CODEC(list_with_base, only_if(holds_base(in), value), bits)
CODEC(list_without_base, only_if(value && !holds_base(in), value), bits)
CODEC(load_list, only_if(is_load_list(value), value), bits)
CODEC(store_list, only_if(is_store_list(value), value), bits)
CODEC(load_list_without_base, only_if(is_load_list(value) && !holds_base(in), value), bits)
CODEC(store_list_without_base, only_if(is_store_list(value) && !holds_base(in), value), bits)

// Lists of consecutive VFP registers: the first one, then eight bits that count words.

static inline bool is_run(uint32_t list) {
    return list && is_power_of_two(((uint64_t)list >> count_trailing_zeros(list)) + 1);
}

static inline bool has_upper_double(int32_t list) {
    return (uint32_t)list >> 16;
}

CODEC(single_list, only_if(is_run(value), single_field(count_trailing_zeros(value)) << 8 | count_ones(value)),
      low_mask(bits & 0xff) << single_number(bits >> 8))
CODEC(double_list,
      only_if(is_run(value) && count_ones(value) <= 16, count_trailing_zeros(value) << 8 | count_ones(value) * 2),
      low_mask((bits & 0xff) / 2) << (bits >> 8))

// Numbers.

static inline uint32_t signed_field(int32_t value, unsigned scale, unsigned width) {
    int32_t scaled = value >> scale;
    return only_if(!(value & low_mask(scale)) && scaled == sign_extend((uint32_t)scaled, width),
                   (uint32_t)scaled & (uint32_t)low_mask(width));
}

// The top bit says that the magnitude is added.
static inline uint32_t sign_magnitude_field(int32_t value, unsigned scale, unsigned width) {
    uint32_t magnitude = value == ARM_MINUS_ZERO ? 0 : (uint32_t)(value < 0 ? -value : value);
    magnitude = rotate_right(magnitude, scale);
    return only_if(magnitude >> (width - 1) == 0, (uint32_t)(value >= 0) << (width - 1) | magnitude);
}

static inline int32_t negated_offset(uint32_t magnitude) {
    return magnitude ? -(int32_t)magnitude : ARM_MINUS_ZERO;
}

static inline int32_t sign_magnitude_value(Bits in, unsigned scale) {
    uint32_t magnitude = (in.bits & (uint32_t)low_mask(in.width - 1)) << scale;
    return in.bits >> (in.width - 1) ? (int32_t)magnitude : negated_offset(magnitude);
}

CODEC(unsigned, value, bits)
CODEC(nonzero, only_if(value, value), bits)
CODEC(minus_one, value - 1, bits + 1)
CODEC(one_to_32, only_if(value - 1 < 32, value & 31), bits ? bits : 32)
CODEC(below_16, only_if(value <= 16, 16 - value), 16 - bits)
CODEC(below_32, 32 - value, 32 - bits)
CODEC(halves, rotate_right(value, 1), bits << 1)
CODEC(words, rotate_right(value, 2), bits << 2)
CODEC(bytes, rotate_right(value, 3), bits << 3)
CODEC(negative, only_if(in.value < 0, in.value == ARM_MINUS_ZERO ? 0 : -value), negated_offset(bits))
CODEC(sign_magnitude, sign_magnitude_field((int32_t)value, 0, in.width), sign_magnitude_value(in, 0))
CODEC(signed_words, sign_magnitude_field((int32_t)value, 2, in.width), sign_magnitude_value(in, 2))
CODEC(field_width, only_if(value &&value + (uint32_t)in.operand[-1].value <= 32, value - 1), bits + 1)
CODEC(field_end, only_if(value - 1 < 32, (uint32_t)in.operand[-1].value + value - 1), bits + 1 - (uint32_t)in.previous)
CODEC(condition, only_if(value < ARM_CONDITION_COUNT, arm_condition_code(value)), arm_condition_from_code(bits))
CODEC(status_fields, only_if(value & 15, value), bits)

// A system register exists if it has a name.
#define NAMED_CODEC(name, type) CODEC(name, only_if(arm_operand_name(type, in.value), value), bits)

NAMED_CODEC(special_read, ARM_TYPE_SPECIAL_READ)
NAMED_CODEC(special_write, ARM_TYPE_SPECIAL_WRITE)
NAMED_CODEC(banked, ARM_TYPE_BANKED)
NAMED_CODEC(float_system, ARM_TYPE_FLOAT_SYSTEM)

// Coprocessors 10 and 11 are the floating-point unit, which has instructions of its own.
CODEC(coprocessor, only_if((value | 1) != 11, value), bits)

static inline uint32_t thumb_immediate_value(uint32_t field) {
    static const uint32_t repeats[] = {1, 0x00010001, 0x01000100, 0x01010101};
    return field < 0x400 ? (field & 0xff) * repeats[field >> 8] : rotate_right(0x80 | (field & 0x7f), field >> 7);
}

static inline uint32_t a32_immediate_value(uint32_t field) {
    return rotate_right(field & 0xff, (field >> 8 & 15) * 2);
}

CODEC(modified, arm_pack_thumb_immediate(value), thumb_immediate_value(bits))
CODEC(rotated, arm_pack_a32_immediate(value), a32_immediate_value(bits))
CODEC(float, arm_pack_float_immediate(value),
      (bits & 0x80) << 24 | (bits & 0x40 ? 0x1f : 0x20) << 25 | (bits & 0x3f) << 19)

// adr is an addition to the pc, or a subtraction from it. Two bits above the magnitude say which.

static inline uint32_t address_field(uint32_t value) {
    uint32_t added = arm_pack_a32_immediate(value);
    uint32_t subtracted = value == (uint32_t)ARM_MINUS_ZERO ? 0 : arm_pack_a32_immediate(-value);
    return added != ARM_NO_FIT && ((int32_t)value >= 0 || subtracted == ARM_NO_FIT) ? 0x2000 | added
                                                                                    : 0x1000 | subtracted;
}

CODEC(address, address_field(value),
      bits & 0x2000 ? (int32_t)a32_immediate_value(bits) : negated_offset(a32_immediate_value(bits) & INT32_MAX))
CODEC(thumb_address,
      in.value >= 0 ? only_if(value < 0x1000, value) : only_if(pack_negative(in) < 0x1000, 0x3000 | pack_negative(in)),
      bits >> 12 ? negated_offset(bits & 0xfff) : (int32_t)bits)

// Branch distances. Thumb-2 keeps two high bits swapped in the conditional form, and inverted for forward branches in
// the other.

static inline uint32_t branch20_field(uint32_t halves) {
    uint32_t j1 = halves >> 17 & 1;
    uint32_t j2 = halves >> 18 & 1;
    return only_if(halves != ARM_NO_FIT,
                   (halves & 0x80000) | (halves & 0x1f800) << 2 | j1 << 12 | j2 << 11 | (halves & 0x7ff));
}

static inline uint32_t branch20_halves(uint32_t field) {
    return (field & 0x80000) | (field >> 11 & 1) << 18 | (field >> 12 & 1) << 17 | (field >> 2 & 0x1f800) |
           (field & 0x7ff);
}

static inline uint32_t branch24_field(uint32_t halves) {
    uint32_t j_bits = (halves >> 21 & 3) ^ (halves >> 23 ? 0 : 3);
    return only_if(halves != ARM_NO_FIT,
                   (halves & 0x800000) | (halves & 0x1ff800) << 2 | j_bits << 11 | (halves & 0x7ff));
}

static inline uint32_t branch24_halves(uint32_t field) {
    uint32_t i_bits = (field >> 11 & 3) ^ (field >> 23 ? 0 : 3);
    return (field & 0x800000) | i_bits << 21 | (field >> 2 & 0x1ff800) | (field & 0x7ff);
}

CODEC(signed_halves, signed_field((int32_t)value, 1, in.width), sign_extend(bits, in.width) * 2)
CODEC(branch_words, signed_field((int32_t)value, 2, in.width), sign_extend(bits, in.width) * 4)
CODEC(branch20, branch20_field(signed_field((int32_t)value, 1, 20)), sign_extend(branch20_halves(bits), 20) * 2)
CODEC(branch24, branch24_field(signed_field((int32_t)value, 1, 24)), sign_extend(branch24_halves(bits), 24) * 2)
CODEC(branch24_words, only_if(value % 4 == 0, pack_branch24(in)), unpack_branch24(in))

// Shifts: five bits of amount, then two of kind. Right shifts write 32 as 0, and rrx is a rotation by 0.

static inline uint32_t shift_field(uint32_t shift) {
    uint32_t amount = shift & 0xff;
    switch (shift >> 8) {
    case ARM_SHIFT_LSL: return only_if(amount < 32, amount << 2);
    case ARM_SHIFT_LSR:
    case ARM_SHIFT_ASR: return only_if(amount - 1 < 32, (amount & 31) << 2 | shift >> 8);
    case ARM_SHIFT_ROR: return only_if(amount - 1 < 31, amount << 2 | ARM_SHIFT_ROR);
    case ARM_SHIFT_RRX: return ARM_SHIFT_ROR;
    default: return ARM_NO_FIT;
    }
}

static inline int32_t shift_value(uint32_t field) {
    uint32_t kind = field & 3;
    uint32_t amount = field >> 2 & 31;
    if (amount || kind == ARM_SHIFT_LSL) return ARM_SHIFT(kind, amount);
    return kind == ARM_SHIFT_ROR ? ARM_SHIFT(ARM_SHIFT_RRX, 0) : ARM_SHIFT(kind, 32);
}

// Saturation takes lsl or asr: one bit for which, then the amount.
static inline uint32_t saturation_field(uint32_t shift) {
    uint32_t field = shift_field(shift);
    return only_if(!(field & 1), (field & 2) << 4 | field >> 2);
}

CODEC(shift, shift_field(value), shift_value(bits))
CODEC(shift_kind, rotate_right(value, 8), bits << 8)
CODEC(saturation_shift, saturation_field(value), shift_value((bits & 31) << 2 | (bits >> 4 & 2)))
CODEC(thumb_saturation_shift, only_if(value != ARM_SHIFT(ARM_SHIFT_ASR, 32), pack_saturation_shift(in)),
      unpack_saturation_shift(in))
CODEC(index_shift, (value & ARM_INDEX_SUBTRACT ? 0 : 0x80) | shift_field(value & ~(uint32_t)ARM_INDEX_SUBTRACT),
      (bits & 0x80 ? 0 : ARM_INDEX_SUBTRACT) | shift_value(bits))
CODEC(index_sign, only_if(!(value & ~(uint32_t)ARM_INDEX_SUBTRACT), !value), bits ? 0 : ARM_INDEX_SUBTRACT)

// NEON.

// A list of the shape `pattern`, as its first register.
#define DOUBLES_CODEC(name, pattern)                                                                                   \
    CODEC(name, only_if(value &&value >> count_trailing_zeros(value) == (pattern), count_trailing_zeros(value)),       \
          (uint32_t)(pattern) << bits)

DOUBLES_CODEC(one_double, 0x1)
DOUBLES_CODEC(two_doubles, 0x3)
DOUBLES_CODEC(three_doubles, 0x7)
DOUBLES_CODEC(four_doubles, 0xf)
DOUBLES_CODEC(two_spaced, 0x5)
DOUBLES_CODEC(three_spaced, 0x15)
DOUBLES_CODEC(four_spaced, 0x55)

// One bit that promises an alignment of `size` bits.
#define ALIGNED_CODEC(size) CODEC(aligned_##size, only_if(!value || value == (size), value != 0), bits ? (size) : 0)

ALIGNED_CODEC(16)
ALIGNED_CODEC(32)
ALIGNED_CODEC(64)

CODEC(alignment, value ? only_if(value >= 64 && is_power_of_two(value), count_trailing_zeros(value) - 5) : 0,
      bits ? 32u << bits : 0)
CODEC(alignment_to_128, only_if(value <= 128, pack_alignment(in)), unpack_alignment(in))
CODEC(right_shift, (1u << in.width) - value, (1u << in.width) - bits)

// Which byte of an element is set, then that byte.
static inline uint32_t placed_byte_field(uint32_t value) {
    uint32_t place = value ? count_trailing_zeros(value) / 8 : 0;
    return only_if(value >> 8 * place < 256, place << 8 | value >> 8 * place);
}

// The same, for the second or third byte with ones below it.
static inline uint32_t byte_above_ones_field(uint32_t value) {
    if ((value & 0xffff00ff) == 0xff) return value >> 8;
    return only_if((value & 0xff00ffff) == 0xffff, 0x100 | value >> 16);
}

CODEC(placed_byte, placed_byte_field(value), (bits & 0xff) << 8 * (bits >> 8))
CODEC(byte_above_ones, byte_above_ones_field(value), bits >> 8 ? (bits & 0xff) << 16 | 0xffff : bits << 8 | 0xff)
