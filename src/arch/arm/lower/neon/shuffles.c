// Selects shuffles. Lanes are first joined into the widest that move together. A shuffle of quads is one instruction if
// it has the pattern of one; otherwise each half of the result is made by itself, at worst by a table lookup.
//
// vzip, vuzp and vtrn give two results. A shuffle that is one of them looks a short way back for the other, and leaves
// it to that one to define both.
#include "arch/arm/lower/neon/neon.h"

enum { MOST_LANES = 16, LOOK_BACK = 12 };

typedef struct {
    unsigned count, size_log; // of the result's lanes
    int32_t lanes[MOST_LANES];
} Mask;

typedef enum {
    MOVE_COPY,
    MOVE_DUPLICATE,
    MOVE_REVERSE,
    MOVE_EXTRACT,
    MOVE_TRANSPOSE,
    MOVE_ZIP,
    MOVE_UNZIP,
    MOVE_NONE
} MoveKind;

// An instruction on two registers of the result's size. `detail` is the lane, the base-2 logarithm of the lanes that
// are reversed together, the lanes shifted out, or which of two results is meant.
typedef struct {
    MoveKind kind;
    int32_t detail;
    uint8_t inputs[2]; // each 0 or 1
} Move;

static bool join_lanes(Mask *mask) {
    if (mask->size_log == 3) return false;
    Mask wide = {mask->count / 2, mask->size_log + 1};
    for (unsigned lane = 0; lane < wide.count; lane++) {
        int32_t low = mask->lanes[2 * lane], high = mask->lanes[2 * lane + 1];
        if ((low >= 0 && low % 2) || (high >= 0 && high % 2 == 0) || (low >= 0 && high >= 0 && high != low + 1))
            return false;
        wide.lanes[lane] = MAX(low, high) < 0 ? -1 : MAX(low, high) / 2;
    }
    *mask = wide;
    return true;
}

static Mask mask_of(const Function *function, Value shuffle) {
    Type type = type_of(function, shuffle);
    Mask mask = {type_lanes(type), lane_size_log(type)};
    memcpy(mask.lanes, extra_data(function, shuffle), mask.count * sizeof *mask.lanes);
    return mask;
}

int32_t repeated_lane(const Function *function, Value value) {
    if (opcode_of(function, value) != OP_SHUFFLE) return -1;
    Mask mask = mask_of(function, value);
    int32_t repeated = -1;
    for (unsigned lane = 0; lane < mask.count; lane++) {
        if (mask.lanes[lane] >= 0 && repeated >= 0 && mask.lanes[lane] != repeated) return -1;
        repeated = MAX(repeated, mask.lanes[lane]);
    }
    return repeated;
}

// Which lane of its first input, followed by its second, a move puts in `lane`.
static int32_t moved_lane(Move move, int32_t lane, int32_t count) {
    switch (move.kind) {
    case MOVE_COPY: return lane;
    case MOVE_DUPLICATE: return move.detail;
    case MOVE_REVERSE: return lane ^ ((1 << move.detail) - 1);
    case MOVE_EXTRACT: return lane + move.detail;
    case MOVE_TRANSPOSE: return lane % 2 * count + lane / 2 * 2 + move.detail;
    case MOVE_ZIP: return lane % 2 * count + lane / 2 + move.detail * count / 2;
    default: return 2 * lane + move.detail;
    }
}

// If the mask has the move's pattern, sets the move's inputs.
static bool fits(const Mask *mask, Move *move) {
    int32_t count = (int32_t)mask->count, inputs[2] = {-1, -1};
    for (int32_t lane = 0; lane < count; lane++) {
        int32_t wanted = mask->lanes[lane], given = moved_lane(*move, lane, count);
        if (wanted < 0) continue;
        if (wanted % count != given % count || (inputs[given / count] >= 0 && inputs[given / count] != wanted / count))
            return false;
        inputs[given / count] = wanted / count;
    }
    move->inputs[0] = (uint8_t)MAX(inputs[0] < 0 ? inputs[1] : inputs[0], 0);
    move->inputs[1] = inputs[1] < 0 ? move->inputs[0] : (uint8_t)inputs[1];
    return true;
}

static Move find_move(const Mask *mask) {
    int32_t count = (int32_t)mask->count;
    bool has_lanes = mask->size_log < 3;
    const int32_t first[] = {[MOVE_REVERSE] = 1, [MOVE_EXTRACT] = 1, [MOVE_UNZIP] = 0};
    const int32_t end[] = {
        1, has_lanes ? count : 0, 4 - (int32_t)mask->size_log, count, 2 * has_lanes, 2 * has_lanes, 2 * has_lanes};
    for (Move move = {MOVE_COPY}; move.kind < MOVE_NONE; move.kind++)
        for (move.detail = first[move.kind]; move.detail < end[move.kind]; move.detail++)
            if (fits(mask, &move)) return move;
    return (Move){MOVE_NONE};
}

// Widens the mask's lanes as far as they go, and then looks for a move at that width and each one below.
static Move find_widest_move(Mask *mask) {
    Mask wide = *mask;
    Move move = join_lanes(&wide) ? find_widest_move(&wide) : (Move){MOVE_NONE};
    if (move.kind == MOVE_NONE) return find_move(mask);
    *mask = wide;
    return move;
}

static bool is_quad_mask(const Mask *mask) {
    return mask->count << mask->size_log == 16;
}

static unsigned move_opcode(const Mask *mask, Move move) {
    static const LaneForms OPCODES[] = {[MOVE_DUPLICATE] = UP_TO_32(VDUP_LANE_),
                                        [MOVE_EXTRACT] = {{SIZES(VEXT_, _D)}, {SIZES(VEXT_, _Q), ARM_VEXT_64_Q}},
                                        [MOVE_TRANSPOSE] = UP_TO_32(VTRN_),
                                        [MOVE_ZIP] = UP_TO_32(VZIP_),
                                        [MOVE_UNZIP] = UP_TO_32(VUZP_)};
    static const LaneForms REVERSALS[] = {{{ARM_VREV16_8_D}, {ARM_VREV16_8_Q}},
                                          {{ARM_VREV32_8_D, ARM_VREV32_16_D}, {ARM_VREV32_8_Q, ARM_VREV32_16_Q}},
                                          UP_TO_32(VREV64_)};
    const LaneForms *forms =
        move.kind == MOVE_REVERSE ? &REVERSALS[mask->size_log + (unsigned)move.detail - 1] : &OPCODES[move.kind];
    return (*forms)[is_quad_mask(mask)][mask->size_log];
}

// `other` is for the result of a two-result move that was not asked for; 0 if nothing wants it.
static void emit_move(Selector *selector, const Mask *mask, Move move, Register result, Register other,
                      const Operand *inputs) {
    Operand first = inputs[move.inputs[0]], second = inputs[move.inputs[1]];
    unsigned opcode = move_opcode(mask, move);
    int32_t half_lanes = 8 >> mask->size_log;
    if (move.kind == MOVE_COPY) {
        emit_machine_instruction(selector,
                                 MACHINE_INSTRUCTION(selector->machine, MACHINE_COPY, definition_of(result), first));
    } else if (move.kind == MOVE_DUPLICATE) {
        if (is_quad_mask(mask)) first = half_of((Register)first.value, (unsigned)(move.detail / half_lanes));
        EMIT_NEON(selector, opcode, definition_of(result), first, immediate_operand(move.detail % half_lanes));
    } else if (move.kind == MOVE_REVERSE) {
        EMIT_NEON(selector, opcode, definition_of(result), first);
    } else if (move.kind == MOVE_EXTRACT) {
        EMIT_NEON(selector, opcode, definition_of(result), first, second, immediate_operand(move.detail));
    } else {
        unsigned register_class = is_quad_mask(mask) ? ARM_CLASS_QUAD : ARM_CLASS_DOUBLE;
        Register results[2];
        results[move.detail] = result;
        results[!move.detail] = other ? other : new_register(selector, register_class);
        if (first.value == second.value && first.detail == second.detail) { // the two registers must differ
            second = use_of(new_register(selector, register_class));
            EMIT_NEON(selector, is_quad_mask(mask) ? ARM_VMOV_Q : ARM_VMOV_D, second, first);
        }
        EMIT_NEON(selector, opcode, definition_of(results[0]), definition_of(results[1]), first, second);
    }
}

// Half `index` of the four, or two, that a shuffle's operands have.
static Operand source_half(Selector *selector, Value shuffle, int32_t index) {
    const Function *function = selector->function;
    Type type = type_of(function, operand(function, shuffle, 0));
    if (!is_quad(type)) return vector_operand(selector, operand(function, shuffle, (uint32_t)index));
    return lane_of(selector, operand(function, shuffle, (uint32_t)index / 2),
                   (unsigned)index % 2 * type_lanes(type) / 2)
        .half;
}

// A table of byte indices into one operand of the shuffle, with those of other operands out of range.
static Value index_table(Selector *selector, const Mask *mask, int32_t first_byte, int32_t table_size) {
    Value bytes[8];
    for (int32_t byte = 0; byte < 8; byte++) {
        int32_t lane = mask->lanes[byte >> mask->size_log];
        int32_t index = lane * (1 << mask->size_log) + byte % (1 << mask->size_log) - first_byte;
        bytes[byte] = integer_constant(selector->function, TYPE_I8,
                                       lane < 0 || index < 0 || index >= table_size ? UINT8_MAX : (uint64_t)index);
    }
    return aggregate_constant(selector->function, vector_type(TYPE_I8, 8), bytes, 8);
}

static Register look_up_half(Selector *selector, Value shuffle, const Mask *mask) {
    const Function *function = selector->function;
    Type type = type_of(function, operand(function, shuffle, 0));
    int32_t table_size = is_quad(type) ? 16 : 8;
    Register current = 0;
    for (int32_t side = 0; side < 2; side++) {
        Value indices = index_table(selector, mask, side * table_size, table_size);
        if (is_constant_equal_to(function, indices, UINT8_MAX)) continue;
        Operand table = value_operand(selector, operand(function, shuffle, (uint32_t)side));
        Register next = new_register(selector, ARM_CLASS_DOUBLE);
        if (current)
            EMIT_NEON(selector, ARM_VTBX, definition_of(next), use_of(current), table,
                      value_operand(selector, indices));
        else
            EMIT_NEON(selector, ARM_VTBL, definition_of(next), table, value_operand(selector, indices));
        current = next;
    }
    return current;
}

// How a register comes from at most two of its size. `sources` number those among the operands, or their halves.
typedef struct {
    Mask mask; // over those two
    Move move;
    int32_t sources[2];
} Plan;

static Plan plan_move(const Mask *mask) {
    int32_t count = (int32_t)mask->count;
    Plan plan = {*mask, {MOVE_NONE}, {-1, -1}};
    for (int32_t lane = 0; lane < count; lane++) {
        if (mask->lanes[lane] < 0) continue;
        int32_t half = mask->lanes[lane] / count;
        int32_t side = plan.sources[0] >= 0 && plan.sources[0] != half;
        if (plan.sources[side] >= 0 && plan.sources[side] != half) return plan;
        plan.sources[side] = half;
        plan.mask.lanes[lane] = side * count + mask->lanes[lane] % count;
    }
    plan.move = find_widest_move(&plan.mask);
    return plan;
}

static bool are_two_results(const Plan *one, const Plan *other) {
    return one->move.kind >= MOVE_TRANSPOSE && one->move.kind < MOVE_NONE && one->move.kind == other->move.kind &&
           one->move.detail != other->move.detail && one->mask.size_log == other->mask.size_log &&
           one->sources[one->move.inputs[0]] == other->sources[other->move.inputs[0]] &&
           one->sources[one->move.inputs[1]] == other->sources[other->move.inputs[1]];
}

static void emit_plan(Selector *selector, Value shuffle, const Plan *plan, Register result, Register other) {
    Operand inputs[2] = {0};
    for (unsigned side = 0; side < 2; side++) {
        if (plan->sources[side] < 0) continue;
        inputs[side] =
            is_quad_mask(&plan->mask)
                ? value_operand(selector, operand(selector->function, shuffle, (uint32_t)plan->sources[side]))
                : source_half(selector, shuffle, plan->sources[side]);
    }
    emit_move(selector, &plan->mask, plan->move, result, other, inputs);
}

static Operand make_half(Selector *selector, Value shuffle, const Mask *mask, const Plan *plan, Register other) {
    if (plan->sources[0] < 0) return use_of(undefined_register(selector, ARM_CLASS_DOUBLE));
    if (plan->move.kind == MOVE_COPY) return source_half(selector, shuffle, plan->sources[plan->move.inputs[0]]);
    if (plan->move.kind == MOVE_NONE) return use_of(look_up_half(selector, shuffle, mask));
    Register result = new_register(selector, ARM_CLASS_DOUBLE);
    emit_plan(selector, shuffle, plan, result, other);
    return use_of(result);
}

static void select_by_halves(Selector *selector, Value shuffle, const Mask *whole) {
    Register result = result_register(selector, shuffle, 0);
    if (!is_quad_mask(whole)) {
        Plan plan = plan_move(whole);
        emit_copy(selector, result,
                  as_register(selector, make_half(selector, shuffle, whole, &plan, 0), ARM_CLASS_DOUBLE));
        return;
    }
    Mask masks[2] = {{whole->count / 2, whole->size_log}, {whole->count / 2, whole->size_log}};
    for (unsigned lane = 0; lane < whole->count; lane++)
        masks[lane / masks->count].lanes[lane % masks->count] = whole->lanes[lane];
    Plan plans[] = {plan_move(&masks[0]), plan_move(&masks[1])};
    Register second = are_two_results(&plans[0], &plans[1]) ? new_register(selector, ARM_CLASS_DOUBLE) : 0;
    Operand low = make_half(selector, shuffle, &masks[0], &plans[0], second);
    Operand high = second ? use_of(second) : make_half(selector, shuffle, &masks[1], &plans[1], 0);
    emit_partial_copy(selector, half_of(result, 0), low, true);
    if (plans[1].sources[0] >= 0) emit_partial_copy(selector, half_of(result, 1), high, false);
}

// Whole shuffles.

// Its kind is MOVE_NONE unless the shuffle is one instruction.
static Plan plan_whole(const Function *function, Value shuffle) {
    Mask mask = mask_of(function, shuffle);
    if (is_quad_mask(&mask) && !is_quad(type_of(function, operand(function, shuffle, 0))))
        return (Plan){mask, {MOVE_NONE}};
    return plan_move(&mask);
}

// The shuffle, a short way back, that is the other result of the same instruction.
static Value find_partner(const Function *function, Value shuffle, const Plan *plan) {
    Value other = shuffle;
    for (unsigned steps = 0; steps < LOOK_BACK; steps++) {
        other = previous_instruction(function, other);
        if (!other.index) break;
        if (opcode_of(function, other) != OP_SHUFFLE || !SAME(type_of(function, other), type_of(function, shuffle)) ||
            !SAME(operand(function, other, 0), operand(function, shuffle, 0)) ||
            !SAME(operand(function, other, 1), operand(function, shuffle, 1)))
            continue;
        Plan its = plan_whole(function, other);
        if (are_two_results(plan, &its)) return other;
    }
    return NO_VALUE;
}

static void select_move(Selector *selector, Value shuffle, const Plan *plan) {
    const Function *function = selector->function;
    IntegerMap *partners = &arm_selector(selector)->shuffle_partners;
    Register result = result_register(selector, shuffle, 0);
    Register other = integer_map_get(partners, shuffle.index);
    Value earlier = plan->move.kind >= MOVE_TRANSPOSE && !other ? find_partner(function, shuffle, plan) : NO_VALUE;
    if (!earlier.index || integer_map_get(partners, earlier.index)) {
        emit_plan(selector, shuffle, plan, result, other);
        return;
    }
    result_register(selector, earlier, 0); // so that it is selected
    *integer_map_slot(function->scratch, partners, earlier.index) = result;
}

static bool select_splat(Selector *selector, Value shuffle) {
    static const LaneForms FROM_CORE = UP_TO_32(VDUP_), FROM_LANE = UP_TO_32(VDUP_LANE_);
    const Function *function = selector->function;
    int32_t repeated = repeated_lane(function, shuffle);
    Type type = type_of(function, shuffle);
    Type bits = type_with_width(type, type_width(type));
    if (repeated < 0 || type_width(type) == 64) return false;
    unsigned count = type_lanes(type_of(function, operand(function, shuffle, 0)));
    Value source = operand(function, shuffle, (uint32_t)repeated / count);
    Value scalar = inserted_scalar(function, source, (unsigned)repeated % count);
    Operand result = result_operand(selector, shuffle);
    if (scalar.index && can_fold(selector, source) && can_fold_load(selector, scalar)) {
        emit_repeating_load(selector, (Register)result.value, scalar);
    } else if (scalar.index && !type_has_floats(type)) {
        EMIT_NEON(selector, form_for(FROM_CORE, bits), result, value_operand(selector, scalar));
    } else {
        Lane lane =
            scalar.index ? float_as_lane(selector, scalar) : lane_of(selector, source, (unsigned)repeated % count);
        EMIT_NEON(selector, form_for(FROM_LANE, bits), result, lane.half, immediate_operand(lane.index));
    }
    return true;
}

void select_shuffle(Selector *selector, Value shuffle) {
    if (!integer_map_get(&arm_selector(selector)->shuffle_partners, shuffle.index) && select_splat(selector, shuffle))
        return;
    Plan plan = plan_whole(selector->function, shuffle);
    if (plan.move.kind != MOVE_NONE && plan.sources[0] >= 0) {
        select_move(selector, shuffle, &plan);
    } else {
        Mask mask = mask_of(selector->function, shuffle);
        select_by_halves(selector, shuffle, &mask);
    }
}
