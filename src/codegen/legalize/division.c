// Division and remainder: by a constant through a multiplication, as in Granlund and Montgomery; by the target's
// instruction or routine; and, beyond what those cover, by a loop that finds one bit at a time.
#include "analysis/value_facts.h"
#include "codegen/legalize/legalizer.h"
#include "ir/edges.h"
#include "ir/sections.h"

static bool is_signed_division(Opcode opcode) {
    return opcode == OP_SDIV || opcode == OP_SREM;
}

static bool is_remainder(Opcode opcode) {
    return opcode == OP_UREM || opcode == OP_SREM;
}

typedef struct {
    unsigned __int128 multiplier; // may need one bit more than the dividend
    unsigned shift;
} Magic;

// The least shift for which multiplying by the rounded-up reciprocal is exact for all dividends of `bits` bits.
static Magic find_magic(uint64_t divisor, unsigned width, unsigned bits) {
    for (unsigned shift = 0;; shift++) {
        unsigned __int128 power = (unsigned __int128)1 << (width + shift);
        unsigned __int128 multiplier = power / divisor + 1;
        if (multiplier * divisor - power <= power >> bits) return (Magic){multiplier, shift};
    }
}

static Value times_magic(Legalizer *legalizer, Opcode wide_multiply, Value dividend, Magic magic) {
    Function *function = legalizer->function;
    return multiply_high(legalizer, wide_multiply, dividend,
                         integer_constant(function, type_of(function, dividend), (uint64_t)magic.multiplier));
}

// A word that is known to be small leaves room for the whole product. None if it may be too large.
static Value small_quotient(Legalizer *legalizer, Value dividend, uint64_t magnitude, bool is_signed) {
    Builder *builder = legalizer->builder;
    unsigned bits = legalizer->word_bits;
    if (!SAME(type_of(legalizer->function, dividend), legalizer->word)) return NO_VALUE;
    Facts facts = value_facts(legalizer->function, dividend);
    is_signed &= facts.signed_lowest < 0;
    uint64_t largest = is_signed ? (uint64_t)MAX(facts.signed_highest, -facts.signed_lowest) : facts.highest;
    for (unsigned shift = bit_length(magnitude); shift < bits; shift++) {
        uint64_t power = UINT64_C(1) << shift, multiplier = power / magnitude + 1;
        if (multiplier * largest >> (bits - is_signed)) break;
        if ((multiplier * magnitude - power) * largest >= power) continue;
        Value product = build_with_constant(builder, OP_MUL, dividend, (int64_t)multiplier);
        if (!is_signed) return build_with_constant(builder, OP_LSHR, product, shift);
        return build_binary(builder, OP_SUB, build_with_constant(builder, OP_ASHR, product, shift),
                            build_with_constant(builder, OP_ASHR, dividend, bits - 1));
    }
    return NO_VALUE;
}

static Value unsigned_quotient(Legalizer *legalizer, Value dividend, uint64_t divisor) {
    Builder *builder = legalizer->builder;
    unsigned bits = width_of(legalizer, dividend);
    if (divisor >> (bits - 1))
        return build_cast(builder, OP_ZEXT, integer_type(bits),
                          compare_with_constant(legalizer, ICMP_UGE, dividend, (int64_t)divisor));
    Magic magic = find_magic(divisor, bits, bits);
    if (magic.multiplier >> bits && divisor % 2 == 0) {
        unsigned zeros = count_trailing_zeros(divisor);
        dividend = build_with_constant(builder, OP_LSHR, dividend, zeros);
        magic = find_magic(divisor >> zeros, bits, bits - zeros);
    }
    Value high = times_magic(legalizer, OP_UMUL_WIDE, dividend, magic);
    if (!(magic.multiplier >> bits)) return build_with_constant(builder, OP_LSHR, high, magic.shift);
    // The multiplier's top bit adds the dividend once more. Halving first keeps that from overflowing.
    Value half = build_with_constant(builder, OP_LSHR, build_binary(builder, OP_SUB, dividend, high), 1);
    return build_with_constant(builder, OP_LSHR, build_binary(builder, OP_ADD, half, high), magic.shift - 1);
}

static Value signed_quotient(Legalizer *legalizer, Value dividend, uint64_t magnitude) {
    Builder *builder = legalizer->builder;
    unsigned bits = width_of(legalizer, dividend);
    Magic magic = find_magic(magnitude, bits, bits - 1);
    Value high = times_magic(legalizer, OP_SMUL_WIDE, dividend, magic);
    if (magic.multiplier >> (bits - 1)) high = build_binary(builder, OP_ADD, high, dividend);
    return build_binary(builder, OP_SUB, build_with_constant(builder, OP_ASHR, high, magic.shift),
                        build_with_constant(builder, OP_ASHR, dividend, bits - 1));
}

// Adds 2^power - 1 to a negative dividend, so that the shift rounds toward zero.
static Value signed_shift_quotient(Legalizer *legalizer, Value dividend, unsigned power) {
    Builder *builder = legalizer->builder;
    unsigned width = width_of(legalizer, dividend);
    Value sign = power > 1 ? build_with_constant(builder, OP_ASHR, dividend, width - 1) : dividend;
    Value bias = build_with_constant(builder, OP_LSHR, sign, width - power);
    return build_with_constant(builder, OP_ASHR, build_binary(builder, OP_ADD, dividend, bias), power);
}

// With no remainder, dividing by an odd number is multiplying by its inverse.
static Value exact_quotient(Legalizer *legalizer, Value dividend, uint64_t magnitude, bool is_signed) {
    unsigned zeros = count_trailing_zeros(magnitude);
    Value shifted = build_with_constant(legalizer->builder, is_signed ? OP_ASHR : OP_LSHR, dividend, zeros);
    return build_with_constant(legalizer->builder, OP_MUL, shifted, (int64_t)inverse_of_odd(magnitude >> zeros));
}

// None if the multiplication would take a call or, for size, too much code.
static Value quotient_by_reciprocal(Legalizer *legalizer, Value dividend, uint64_t magnitude, bool is_signed) {
    Value quotient = small_quotient(legalizer, dividend, magnitude, is_signed);
    unsigned widest = legalizer->function->goal == GOAL_SPEED || avoids_library_calls(legalizer->function)
                          ? 64
                          : legalizer->word_bits;
    if (quotient.index || !has_wide_product(legalizer) || width_of(legalizer, dividend) > widest) return quotient;
    return (is_signed ? signed_quotient : unsigned_quotient)(legalizer, dividend, magnitude);
}

// None if a general division is better.
static Value quotient_by_constant(Legalizer *legalizer, Instruction division) {
    Function *function = legalizer->function;
    Value dividend = division.operands[0];
    bool is_signed = is_signed_division(division.opcode);
    bool is_negative = is_signed && constant_signed(function, division.operands[1]) < 0;
    uint64_t magnitude = is_negative ? -(uint64_t)constant_signed(function, division.operands[1])
                                     : constant_bits(function, division.operands[1]);
    if (!magnitude) return undef_constant(function, division.type);
    bool has_instruction = is_native(legalizer, OP_SDIV, division.type);
    bool prefers_instruction = has_instruction && function->goal == GOAL_MINIMUM_SIZE;
    Value quotient = NO_VALUE;
    if (is_power_of_two(magnitude) && (!is_signed || magnitude == 1))
        quotient = build_with_constant(legalizer->builder, OP_LSHR, dividend, count_trailing_zeros(magnitude));
    else if ((division.flags & FLAG_EXACT) && (is_power_of_two(magnitude) || !prefers_instruction))
        quotient = exact_quotient(legalizer, dividend, magnitude, is_signed);
    else if (is_power_of_two(magnitude) && !prefers_instruction)
        quotient = signed_shift_quotient(legalizer, dividend, count_trailing_zeros(magnitude));
    else if (!is_power_of_two(magnitude) &&
             (function->goal == GOAL_SPEED ||
              ((function->goal == GOAL_SIZE || avoids_library_calls(function)) && !has_instruction)))
        quotient = quotient_by_reciprocal(legalizer, dividend, magnitude, is_signed);
    return quotient.index && is_negative ? build_negate(legalizer->builder, quotient) : quotient;
}

typedef struct {
    Value quotient, remainder;
} Division;

// Shifts the dividend into the remainder from the top, and the quotient's bits into the room that this leaves.
static Division divide_bit_by_bit(Legalizer *legalizer, Value dividend, Value divisor) {
    Function *function = legalizer->function;
    Builder *builder = legalizer->builder;
    Type type = type_of(function, dividend);
    unsigned width = type_width(type);
    Value resume;
    Block head = interrupt_block(legalizer, &resume);
    Block loop = start_block(legalizer);
    append_jump(function, head, loop);
    add_edge(function, loop, loop, NO_BLOCK);
    add_edge(function, loop, block_of(function, resume), NO_BLOCK);
    Value phis[] = {insert_phi(function, loop, type), insert_phi(function, loop, type),
                    insert_phi(function, loop, legalizer->word)};
    Value remainder = build_binary(builder, OP_OR, build_with_constant(builder, OP_SHL, phis[1], 1),
                                   build_with_constant(builder, OP_LSHR, phis[0], width - 1));
    Value fits = build_binary(builder, OP_OR, compare_with_constant(legalizer, ICMP_SLT, phis[1], 0),
                              build_compare(builder, ICMP_UGE, remainder, divisor));
    Value initial[] = {dividend, zero_constant(function, type), word_constant(legalizer, width)};
    Value next[] = {build_binary(builder, OP_OR, build_with_constant(builder, OP_SHL, phis[0], 1),
                                 build_cast(builder, OP_ZEXT, type, fits)),
                    build_select(builder, fits, build_binary(builder, OP_SUB, remainder, divisor), remainder),
                    build_with_constant(builder, OP_ADD, phis[2], -1)};
    append_instruction(function, loop,
                       make_unary(OP_BRANCH, TYPE_VOID, compare_with_constant(legalizer, ICMP_NE, next[2], 0)));
    for (size_t index = 0; index < COUNT_OF(phis); index++) {
        set_operand(function, phis[index], 0, initial[index]);
        set_operand(function, phis[index], 1, next[index]);
    }
    builder_move_before(builder, resume);
    return (Division){next[0], next[1]};
}

// `sign` is all zeros or all ones.
static Value apply_sign(Builder *builder, Value value, Value sign) {
    return build_binary(builder, OP_SUB, build_binary(builder, OP_XOR, value, sign), sign);
}

static Value divide_in_loop(Legalizer *legalizer, Instruction instruction) {
    Builder *builder = legalizer->builder;
    Value signs[2];
    for (unsigned position = 0; position < 2; position++) {
        Value *input = &instruction.operands[position];
        signs[position] = is_signed_division(instruction.opcode)
                              ? build_with_constant(builder, OP_ASHR, *input, type_width(instruction.type) - 1)
                              : zero_constant(legalizer->function, instruction.type);
        *input = apply_sign(builder, *input, signs[position]);
    }
    Division result = divide_bit_by_bit(legalizer, instruction.operands[0], instruction.operands[1]);
    if (is_remainder(instruction.opcode)) return apply_sign(builder, result.remainder, signs[0]);
    return apply_sign(builder, result.quotient, build_binary(builder, OP_XOR, signs[0], signs[1]));
}

Value lower_division(Legalizer *legalizer, Instruction instruction) {
    Builder *builder = legalizer->builder;
    Value dividend = instruction.operands[0];
    Value divisor = instruction.operands[1];
    Value quotient =
        is_integer_constant(legalizer->function, divisor) ? quotient_by_constant(legalizer, instruction) : NO_VALUE;
    if (!quotient.index && is_native(legalizer, instruction.opcode, instruction.type)) return builder->before;
    Opcode divide = is_signed_division(instruction.opcode) ? OP_SDIV : OP_UDIV;
    if (!quotient.index && is_native(legalizer, divide, instruction.type))
        quotient = build_binary(builder, divide, dividend, divisor);
    if (quotient.index)
        return is_remainder(instruction.opcode)
                   ? build_binary(builder, OP_SUB, dividend, build_binary(builder, OP_MUL, quotient, divisor))
                   : quotient;
    Value call = call_runtime_routine(legalizer, instruction);
    return call.index ? call : divide_in_loop(legalizer, instruction);
}
