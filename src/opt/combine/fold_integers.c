// Evaluates integer operations on numbers of up to 256 bits. Wrapping flags are ignored, since any number refines
// poison.
#include "opt/combine/fold.h"

Wide wide_of(const Function *function, Value number) {
    Wide wide = {{constant_word(function, number, 0)}, type_lane_bits(function->module, type_of(function, number))};
    for (unsigned index = 1; index * 64 < wide.width; index++)
        wide.words[index] = constant_word(function, number, index);
    return wide;
}

static bool compare(IntegerPredicate predicate, Wide a, Wide b) {
    if (wide_equals(a, b)) return predicate & OUTCOME_EQUAL;
    return predicate & (wide_is_less(a, b, predicate & PREDICATE_SIGNED) ? OUTCOME_LESS : OUTCOME_GREATER);
}

static bool add_overflows(Wide a, Wide b, bool is_signed) {
    return wide_is_less(wide_add(a, b), a, is_signed) != (is_signed && wide_is_negative(b));
}

static bool subtract_overflows(Wide a, Wide b, bool is_signed) {
    return wide_is_less(a, wide_subtract(a, b), is_signed) != (is_signed && wide_is_negative(b));
}

static bool multiply_overflows(Wide a, Wide b, bool is_signed) {
    if (wide_is_zero(a)) return false;
    if (is_signed && wide_is_zero(wide_not(a))) return wide_equals(b, wide_lowest(b.width, true));
    return !wide_equals(wide_divide(wide_multiply(a, b), a, is_signed).quotient, b);
}

// A signed operation that overflows always does so on the side of its first operand.
static Wide saturate_signed(Wide a, Wide wrapped, bool overflows) {
    if (!overflows) return wrapped;
    return wide_is_negative(a) ? wide_lowest(a.width, true) : wide_highest(a.width, true);
}

static Wide shift(Opcode opcode, Wide a, unsigned amount) {
    if (opcode == OP_LSHR || opcode == OP_ASHR) return wide_shift_right(a, amount, opcode == OP_ASHR);
    Wide shifted = wide_shift_left(a, amount);
    if (opcode == OP_SHL) return shifted;
    bool overflows = !wide_equals(wide_shift_right(shifted, amount, opcode == OP_SSHL_SAT), a);
    if (opcode == OP_SSHL_SAT) return saturate_signed(a, shifted, overflows);
    return overflows ? wide_highest(a.width, false) : shifted;
}

static Wide funnel_shift(Opcode opcode, Wide high, Wide low, Wide by) {
    unsigned width = high.width;
    unsigned amount = (unsigned)wide_divide(by, wide_from(width, width), false).remainder.words[0];
    if (opcode == OP_FSHR) amount = width - amount;
    return wide_or(wide_shift_left(high, amount), wide_shift_right(low, width - amount, false));
}

static Wide order(Wide a, Wide b, bool is_signed, unsigned width) {
    return wide_is_less(a, b, is_signed) ? wide_highest(width, false) : wide_from(!wide_equals(a, b), width);
}

// Gives a width of 0 for an operation that it does not know.
static Wide evaluate(const Instruction *instruction, const Wide *operands, unsigned width) {
    Wide a = operands[0];
    Wide b = operands[1];
    Opcode opcode = instruction->opcode;
    switch (opcode) {
    case OP_ADD: return wide_add(a, b);
    case OP_SUB: return wide_subtract(a, b);
    case OP_MUL: return wide_multiply(a, b);
    case OP_UDIV:
    case OP_SDIV: return wide_divide(a, b, opcode == OP_SDIV).quotient;
    case OP_UREM:
    case OP_SREM: return wide_divide(a, b, opcode == OP_SREM).remainder;
    case OP_AND: return wide_and(a, b);
    case OP_OR: return wide_or(a, b);
    case OP_XOR: return wide_xor(a, b);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_SSHL_SAT:
    case OP_USHL_SAT: return shift(opcode, a, (unsigned)b.words[0]);
    case OP_ICMP: return wide_from(compare(instruction->detail, a, b), 1);
    case OP_SMIN:
    case OP_UMIN: return wide_is_less(a, b, opcode == OP_SMIN) ? a : b;
    case OP_SMAX:
    case OP_UMAX: return wide_is_less(a, b, opcode == OP_SMAX) ? b : a;
    case OP_ABS: return wide_magnitude(a);
    case OP_CTLZ: return wide_from(width - wide_bit_length(a), width);
    case OP_CTTZ: return wide_from(wide_trailing_zeros(a), width);
    case OP_CTPOP: return wide_from(wide_count_ones(a), width);
    case OP_BSWAP: return wide_reverse(a, 8);
    case OP_BITREVERSE: return wide_reverse(a, 1);
    case OP_FSHL:
    case OP_FSHR: return funnel_shift(opcode, a, b, operands[2]);
    case OP_SCMP:
    case OP_UCMP: return order(a, b, opcode == OP_SCMP, width);
    case OP_SADD_SAT: return saturate_signed(a, wide_add(a, b), add_overflows(a, b, true));
    case OP_SSUB_SAT: return saturate_signed(a, wide_subtract(a, b), subtract_overflows(a, b, true));
    case OP_UADD_SAT: return add_overflows(a, b, false) ? wide_highest(width, false) : wide_add(a, b);
    case OP_USUB_SAT: return subtract_overflows(a, b, false) ? wide_from(0, width) : wide_subtract(a, b);
    case OP_SADD_OVERFLOW:
    case OP_UADD_OVERFLOW: return wide_from(add_overflows(a, b, opcode == OP_SADD_OVERFLOW), 1);
    case OP_SSUB_OVERFLOW:
    case OP_USUB_OVERFLOW: return wide_from(subtract_overflows(a, b, opcode == OP_SSUB_OVERFLOW), 1);
    case OP_SMUL_OVERFLOW:
    case OP_UMUL_OVERFLOW: return wide_from(multiply_overflows(a, b, opcode == OP_SMUL_OVERFLOW), 1);
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_PTRTOINT:
    case OP_INTTOPTR: return wide_resize(a, width);
    case OP_SEXT: return wide_sign_extend(a, width);
    case OP_PTRADD: return a.width == b.width ? wide_add(a, b) : (Wide){0};
    default: return (Wide){0};
    }
}

static bool gives_poison(Opcode opcode, Wide right) {
    if (opcode_has(opcode, TRAIT_MAY_TRAP)) return wide_is_zero(right);
    bool shifts = opcode_is_shift(opcode) || opcode == OP_SSHL_SAT || opcode == OP_USHL_SAT;
    return shifts && !wide_is_less(right, wide_from(right.width, right.width), false);
}

Value fold_integers(Function *function, const Instruction *instruction) {
    Type type = instruction->type;
    if (!type_has_integers(type) && !type_has_pointers(type)) return NO_VALUE;
    unsigned width = type_lane_bits(function->module, type);
    if (width > (type_has_pointers(type) ? 64 : WIDE_BITS)) return NO_VALUE;
    Wide operands[3] = {0};
    for (unsigned position = 0; position < OPCODE_INFO[instruction->opcode].operand_count; position++)
        operands[position] = wide_of(function, instruction->operands[position]);
    if (gives_poison(instruction->opcode, operands[1])) return poison_constant(function, type);
    Wide result = evaluate(instruction, operands, width);
    return result.width ? constant_from_words(function, type, result.words) : NO_VALUE;
}
