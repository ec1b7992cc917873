// Finds, before legalization, the vector patterns that splitting would spread over several registers or expand. Those
// that the IR has no operation for become NEON's intrinsics, one call for each register.
#include "analysis/value_facts.h"
#include "arch/arm/lower/lower.h"
#include "arch/arm/lower/neon/neon.h"

enum { MOST_SPLAT_LANES = 32 };

// The left operand of `value` if it is `opcode` with this constant, or else none.
static Value left_of(const Function *function, Value value, Opcode opcode, int64_t number) {
    if (!value.index || opcode_of(function, value) != opcode) return NO_VALUE;
    Value right = operand(function, value, 1);
    return is_integer_constant(function, right) && constant_signed(function, right) == number
               ? operand(function, value, 0)
               : NO_VALUE;
}

static bool is_extension(const Function *function, Value value) {
    return opcode_of(function, value) == OP_ZEXT || opcode_of(function, value) == OP_SEXT;
}

// Of a right shift by a constant, that; or else 0.
static unsigned right_shift(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if ((opcode != OP_LSHR && opcode != OP_ASHR) || !is_integer_constant(function, operand(function, value, 1)))
        return 0;
    uint64_t amount = constant_bits(function, operand(function, value, 1));
    return amount < type_width(type_of(function, value)) ? (unsigned)amount : 0;
}

// Whether it is half a register, or a few whole ones.
static bool fills_registers(Type type) {
    unsigned bits = type_lanes(type) * type_width(type);
    return is_power_of_two(bits) && bits >= 64 && bits <= 128 * MOST_PIECES && type_width(type) >= 8 &&
           type_width(type) <= 64;
}

// Replaces `root` by the intrinsic on each register of `inputs`, with lanes of `width`, truncated if need be. A second
// input may be none.
static bool call_by_pieces(Function *function, Value root, const char *name, const Value inputs[2], unsigned width) {
    Type type = type_of(function, inputs[0]);
    unsigned lanes = MIN(type_lanes(type), 128 / type_width(type)), count = type_lanes(type) / lanes;
    String full = neon_call_name(function, string_from(name), vector_type(lane_type(type), lanes));
    Value pieces[MOST_PIECES];
    for (unsigned piece = 0; piece < count; piece++) {
        Value arguments[2];
        unsigned given = 0;
        for (; given < 2 && inputs[given].index; given++)
            arguments[given] = is_integer_constant(function, inputs[given])
                                   ? integer_constant(function, vector_type(lane_type(type), lanes),
                                                      constant_bits(function, inputs[given]))
                                   : insert_run(function, root, (Value[]){inputs[given], inputs[given]},
                                                (int32_t)(piece * lanes), lanes);
        pieces[piece] = insert_instruction(
            function, root,
            make_target_call(function, full, vector_type(integer_type(width), lanes), arguments, given));
    }
    Value whole = insert_concatenation(function, root, pieces, count), old = operand(function, root, 0);
    if (width > type_width(type_of(function, root)))
        whole = insert_instruction(function, root, make_unary(OP_TRUNC, type_of(function, root), whole));
    replace_value(function, root, whole);
    erase_if_dead(function, old);
    return true;
}

// What `clamp` limits to the numbers from `low` to `high`, or none. A limit that the range makes needless may be
// missing.
static Value clamped(Function *function, Value clamp, int64_t low, int64_t high) {
    Value inner = left_of(function, clamp, OP_SMIN, high);
    if (!inner.index && !low) inner = left_of(function, clamp, OP_UMIN, high);
    Value source = left_of(function, inner, OP_SMAX, low);
    if (source.index) return source;
    if (inner.index) return value_facts(function, inner).signed_lowest >= low ? inner : NO_VALUE;
    inner = left_of(function, clamp, OP_SMAX, low);
    source = left_of(function, inner, OP_SMIN, high);
    return !source.index && inner.index && value_facts(function, inner).signed_highest <= high ? inner : source;
}

// A sum or difference of extended lanes that is clamped to their range and narrowed again saturates.
static bool form_saturating_sum(Function *function, Value narrowing) {
    Type type = type_of(function, narrowing);
    int64_t highest = (int64_t)low_mask(type_width(type) - 1);
    Value sum = clamped(function, operand(function, narrowing, 0), ~highest, highest);
    if (!sum.index || (opcode_of(function, sum) != OP_ADD && opcode_of(function, sum) != OP_SUB)) return false;
    Value inputs[2];
    for (unsigned side = 0; side < 2; side++) {
        Value extension = operand(function, sum, side);
        if (opcode_of(function, extension) != OP_SEXT) return false;
        inputs[side] = operand(function, extension, 0);
        if (!SAME(type_of(function, inputs[side]), type)) return false;
    }
    rewrite_instruction(
        function, narrowing,
        make_binary(opcode_of(function, sum) == OP_ADD ? OP_SADD_SAT : OP_SSUB_SAT, type, inputs[0], inputs[1]));
    return true;
}

// What is rounded before the right shift, if adding the half cannot overflow; or none.
static Value rounded_input(const Function *function, Value shift) {
    Value sum = operand(function, shift, 0);
    unsigned promise = opcode_of(function, shift) == OP_ASHR ? FLAG_NSW : FLAG_NUW;
    if (!(instruction_of(function, sum)->flags & promise) || use_count(function, sum) > 1) return NO_VALUE;
    return left_of(function, sum, OP_ADD, INT64_C(1) << (right_shift(function, shift) - 1));
}

// Lanes that are clamped to half their width and narrowed, perhaps after a shift.
static bool form_saturating_narrowing(Function *function, Value narrowing) {
    static const char *const NAMES[][3] = {{"vqmovns", "vqshiftns", "vqrshiftns"},
                                           {"vqmovnsu", "vqshiftnsu", "vqrshiftnsu"},
                                           {"vqmovnu", "vqshiftnu", "vqrshiftnu"}};
    Value clamp = operand(function, narrowing, 0);
    Type type = type_of(function, clamp);
    unsigned half = type_width(type) / 2, kind = 0;
    int64_t highest = (int64_t)low_mask(half);
    if (type_lanes(type) * half < 64) return false;
    Value source = clamped(function, clamp, ~(highest / 2), highest / 2);
    if (!source.index) source = clamped(function, clamp, 0, highest), kind = 1;
    if (!source.index || opcode_of(function, source) == OP_LSHR)
        source = left_of(function, clamp, OP_UMIN, highest), kind = 2;
    if (!source.index) return false;
    unsigned amount = right_shift(function, source);
    if (amount - 1 >= half || use_count(function, source) > 1 ||
        (opcode_of(function, source) == OP_LSHR) != (kind == 2))
        return call_by_pieces(function, narrowing, NAMES[kind][0], (Value[]){source, NO_VALUE}, half);
    Value rounded = rounded_input(function, source);
    Value inputs[] = {rounded.index ? rounded : operand(function, source, 0),
                      signed_constant(function, type, -(int64_t)amount)};
    return call_by_pieces(function, narrowing, NAMES[kind][rounded.index ? 2 : 1], inputs, half);
}

// Half the sum of two extended vectors, and perhaps 1, fits their lanes.
static bool form_average(Function *function, Value narrowing) {
    Type type = type_of(function, narrowing);
    Value shift = operand(function, narrowing, 0);
    if (right_shift(function, shift) != 1 || !fills_registers(type)) return false;
    Value sum = operand(function, shift, 0), rest = left_of(function, sum, OP_ADD, 1);
    bool rounds = rest.index;
    if (rounds) sum = rest;
    if (opcode_of(function, sum) != OP_ADD) return false;
    Value inputs[2];
    Opcode extensions[2];
    for (unsigned side = 0; side < 2; side++) {
        Value term = operand(function, sum, side);
        rest = rounds ? NO_VALUE : left_of(function, term, OP_ADD, 1);
        rounds |= rest.index != 0;
        if (rest.index) term = rest;
        extensions[side] = opcode_of(function, term);
        if (!is_extension(function, term) || extensions[side] != extensions[0]) return false;
        inputs[side] = operand(function, term, 0);
        if (!SAME(type_of(function, inputs[side]), type)) return false;
    }
    static const char *const NAMES[][2] = {{"vhaddu", "vhadds"}, {"vrhaddu", "vrhadds"}};
    return call_by_pieces(function, narrowing, NAMES[rounds][extensions[0] == OP_SEXT], inputs, type_width(type));
}

// A narrowing shift reaches only half the width, so a longer one is made two.
static bool split_long_shift(Function *function, Value narrowing) {
    Value shift = operand(function, narrowing, 0);
    Type wide = type_of(function, shift), type = type_of(function, narrowing);
    unsigned amount = right_shift(function, shift), half = type_width(wide) / 2;
    if (amount <= half || use_count(function, shift) > 1) return false;
    Opcode opcode = opcode_of(function, shift);
    Type narrow = type_with_width(wide, half);
    Value high = insert_instruction(
        function, narrowing,
        make_binary(opcode, wide, operand(function, shift, 0), integer_constant(function, wide, half)));
    high = insert_instruction(function, narrowing, make_unary(OP_TRUNC, narrow, high));
    Instruction rest = make_binary(opcode, narrow, high, integer_constant(function, narrow, amount - half));
    rewrite_instruction(function, narrowing,
                        SAME(type, narrow) ? rest
                                           : make_unary(OP_TRUNC, type, insert_instruction(function, narrowing, rest)));
    erase_instruction(function, shift);
    return true;
}

static bool combine_narrowing(Function *function, Value narrowing) {
    Type type = type_of(function, narrowing), wide = type_of(function, operand(function, narrowing, 0));
    if (!fills_registers(wide) || type_width(type) < 8 || !is_power_of_two(type_width(type))) return false;
    return form_saturating_sum(function, narrowing) || form_saturating_narrowing(function, narrowing) ||
           form_average(function, narrowing) || split_long_shift(function, narrowing);
}

// A widening instruction extends both sides alike. Beside a signed side, one that is extended from below half the
// width, or that is not negative, can take its last step as a signed one too.
static bool match_extensions(Function *function, Value value, unsigned side) {
    Value own = operand(function, value, side), other = operand(function, value, !side);
    bool is_signed = opcode_of(function, other) == OP_SEXT ||
                     (is_integer_constant(function, other) && constant_signed(function, other) < 0);
    if (opcode_of(function, own) != OP_ZEXT || !is_signed) return false;
    Type type = type_of(function, value), half = type_with_width(type, type_width(type) / 2);
    Value source = operand(function, own, 0);
    if (type_width(type_of(function, source)) - 8 < type_width(half) - 8 && type_width(half) >= 8)
        source = insert_instruction(function, value, make_unary(OP_ZEXT, half, source));
    else if (!SAME(type_of(function, source), half) || !(instruction_of(function, own)->flags & FLAG_NONNEGATIVE))
        return false;
    set_operand(function, value, side, insert_instruction(function, value, make_unary(OP_SEXT, type, source)));
    erase_if_dead(function, own);
    return true;
}

// One scalar that is put in every lane, as arm_neon.h does it, is a splat.
static bool form_splat(Function *function, Value last) {
    Type type = type_of(function, last);
    Value scalar = operand(function, last, 1), old = operand(function, last, 0);
    unsigned lanes = type_lanes(type);
    if (lanes < 2 || lanes > MOST_SPLAT_LANES || type_width(type) > 32 || type_is_scalable(type)) return false;
    Value vector = last;
    for (unsigned lane = lanes; lane--; vector = operand(function, vector, 0))
        if (opcode_of(function, vector) != OP_INSERT_ELEMENT || !SAME(operand(function, vector, 1), scalar) ||
            !is_constant_equal_to(function, operand(function, vector, 2), lane))
            return false;
    Value rest = poison_constant(function, type);
    Value first = insert_instruction(
        function, last, make_ternary(OP_INSERT_ELEMENT, type, rest, scalar, zero_constant(function, TYPE_I32)));
    Instruction splat = make_binary(OP_SHUFFLE, type, first, rest);
    splat.extra = intern(function->module, (int32_t[MOST_SPLAT_LANES]){0}, lanes * sizeof(int32_t)).index;
    rewrite_instruction(function, last, splat);
    erase_if_dead(function, old);
    return true;
}

// The newest values go first, so that a clamp is taken before the narrowing that feeds it.
bool arm_combine_vectors(Function *function) {
    bool changed = false, has_shuffles = false;
    for (Value value = {function->value_count - 1}; value.index; value.index--) {
        if (!type_is_vector(type_of(function, value))) continue;
        Opcode opcode = opcode_of(function, value);
        has_shuffles |= opcode == OP_SHUFFLE;
        if (opcode == OP_TRUNC) changed |= combine_narrowing(function, value);
        if (opcode == OP_INSERT_ELEMENT) changed |= form_splat(function, value);
        if (opcode == OP_MUL) changed |= match_extensions(function, value, 0) || match_extensions(function, value, 1);
    }
    return (has_shuffles && form_structure_accesses(function)) || changed;
}
