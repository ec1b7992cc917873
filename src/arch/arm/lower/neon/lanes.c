// Moves scalars into and out of lanes. A chain of insertions is selected as a whole, one half register at a time.
// Floats move as the single registers that make up d0-d15, and never pass through the core registers.
#include "arch/arm/lower/neon/neon.h"

enum { MOST_LANES = 16 };

static unsigned constant_lane(const Function *function, Value value, uint32_t position) {
    return (unsigned)constant_bits(function, operand(function, value, position));
}

Value inserted_scalar(const Function *function, Value vector, unsigned lane) {
    for (unsigned steps = 0; steps < MOST_LANES && opcode_of(function, vector) == OP_INSERT_ELEMENT; steps++) {
        if (constant_lane(function, vector, 2) == lane) return operand(function, vector, 1);
        vector = operand(function, vector, 0);
    }
    return NO_VALUE;
}

static Operand single_of(Register holder, int32_t index) {
    return (Operand){OPERAND_REGISTER, 0, SUB_REGISTER(index, 1), (int32_t)holder};
}

static Operand lane_as_single(Selector *selector, Lane lane) {
    Operand half = in_low_class(selector, lane.half, ARM_CLASS_DOUBLE_LOW16);
    return single_of((Register)half.value, (int32_t)sub_register_first_word(half.detail) + lane.index);
}

static Lane extracted_lane(Selector *selector, Value extraction) {
    return lane_of(selector, operand(selector->function, extraction, 0),
                   constant_lane(selector->function, extraction, 1));
}

Lane float_as_lane(Selector *selector, Value scalar) {
    if (opcode_of(selector->function, scalar) == OP_EXTRACT_ELEMENT) return extracted_lane(selector, scalar);
    Register holder = new_register(selector, ARM_CLASS_DOUBLE_LOW16);
    emit_partial_copy(selector, single_of(holder, 0), value_operand(selector, scalar), true);
    return (Lane){use_of(holder), 0};
}

// The root is the extraction itself, or an extension or bitcast of it to a word.
void select_lane_extraction(Selector *selector, Value root, Value extraction) {
    static const uint16_t OPCODES[][2] = {{ARM_VMOV_FROM_LANE_U8, ARM_VMOV_FROM_LANE_S8},
                                          {ARM_VMOV_FROM_LANE_U16, ARM_VMOV_FROM_LANE_S16},
                                          {ARM_VMOV_FROM_LANE_32, ARM_VMOV_FROM_LANE_32}};
    const Function *function = selector->function;
    Lane lane = extracted_lane(selector, extraction);
    if (type_is_float(type_of(function, root))) {
        Operand single = lane_as_single(selector, lane);
        emit_machine_instruction(
            selector, MACHINE_INSTRUCTION(selector->machine, MACHINE_COPY, result_operand(selector, root), single));
        return;
    }
    unsigned opcode = OPCODES[lane_size_log(type_of(function, extraction))][opcode_of(function, root) == OP_SEXT];
    EMIT_NEON(selector, opcode, result_operand(selector, root), lane.half, immediate_operand(lane.index));
}

// One half register in the making.
typedef struct {
    Type type;
    const Value *scalars; // for each of its lanes; none where `old` stays
    unsigned count;
    Value base;
    unsigned first_lane; // in the base
} Half;

static Operand old_half(Selector *selector, const Half *half) {
    if (is_undefined(selector->function, half->base)) return use_of(undefined_register(selector, ARM_CLASS_DOUBLE));
    return lane_of(selector, half->base, half->first_lane).half;
}

static Operand build_floats(Selector *selector, const Half *half) {
    const Function *function = selector->function;
    Operand singles[2] = {0};
    for (int32_t lane = 0; lane < 2; lane++) {
        Value scalar = half->scalars[lane];
        if (scalar.index && opcode_of(function, scalar) == OP_EXTRACT_ELEMENT)
            singles[lane] = lane_as_single(selector, extracted_lane(selector, scalar));
        else if (scalar.index)
            singles[lane] = value_operand(selector, scalar);
        else if (!is_undefined(function, half->base))
            singles[lane] = lane_as_single(selector, (Lane){old_half(selector, half), lane});
    }
    Register made = new_register(selector, ARM_CLASS_DOUBLE_LOW16);
    for (int32_t lane = 0; lane < 2; lane++)
        if (singles[lane].value)
            emit_partial_copy(selector, single_of(made, lane), singles[lane], !lane || !singles[0].value);
    return use_of(made);
}

static Operand build_half(Selector *selector, const Half *half) {
    static const uint16_t OPCODES[] = {SIZES(VMOV_TO_LANE_, )};
    unsigned given = 0, loaded = 0;
    for (unsigned lane = 0; lane < half->count; lane++) {
        given += half->scalars[lane].index != 0;
        loaded += half->scalars[lane].index && can_fold_load(selector, half->scalars[lane]);
    }
    if (!given) return old_half(selector, half);
    if (type_has_floats(half->type) && loaded < given) return build_floats(selector, half);
    if (half->count == 2 && given == 2 && !loaded) {
        Register pair = new_register(selector, ARM_CLASS_DOUBLE);
        EMIT(selector, ARM_VMOV_TO_DOUBLE, definition_of(pair), value_operand(selector, half->scalars[0]),
             value_operand(selector, half->scalars[1]));
        return use_of(pair);
    }
    Operand current =
        given == half->count ? use_of(undefined_register(selector, ARM_CLASS_DOUBLE)) : old_half(selector, half);
    for (unsigned lane = 0; lane < half->count; lane++) {
        Value scalar = half->scalars[lane];
        if (!scalar.index) continue;
        Register next = new_register(selector, ARM_CLASS_DOUBLE);
        if (can_fold_load(selector, scalar))
            emit_lane_load(selector, next, as_register(selector, current, ARM_CLASS_DOUBLE), lane, scalar);
        else
            EMIT_NEON(selector, OPCODES[lane_size_log(half->type)], definition_of(next), current,
                      immediate_operand((int32_t)lane), value_operand(selector, scalar));
        current = use_of(next);
    }
    return current;
}

void select_lane_insertion(Selector *selector, Value insertion) {
    const Function *function = selector->function;
    Type type = type_of(function, insertion);
    Value scalars[MOST_LANES] = {0};
    Value base = insertion;
    do {
        Value *scalar = &scalars[constant_lane(function, base, 2)];
        if (!scalar->index) *scalar = operand(function, base, 1);
        base = operand(function, base, 0);
    } while (opcode_of(function, base) == OP_INSERT_ELEMENT && can_fold(selector, base));
    unsigned count = 64 / type_width(type);
    Register result = result_register(selector, insertion, 0);
    Operand low = build_half(selector, &(Half){type, scalars, count, base, 0});
    if (!is_quad(type)) {
        emit_copy(selector, result, as_register(selector, low, ARM_CLASS_DOUBLE));
        return;
    }
    Operand high = build_half(selector, &(Half){type, scalars + count, count, base, count});
    emit_partial_copy(selector, half_of(result, 0), low, true);
    emit_partial_copy(selector, half_of(result, 1), high, false);
}
