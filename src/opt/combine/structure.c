// Sees through chains of insertions, extractions, shuffles and bitcasts, with walks of bounded length.
#include "opt/combine/structure.h"

#include "opt/combine/fold.h"
#include "opt/combine/rewrite.h"
#include "target/target.h"

enum { LONGEST_CHAIN = 32, MOST_SHUFFLED_LANES = 64 };

static Value rebuild(Builder *builder, Instruction instruction) {
    return builder->may_create && !builder->may_create(builder, &instruction) ? NO_VALUE : build(builder, instruction);
}

// An undefined arm may become the other only if that adds no poison.
static Value select_with_undefined(const Function *function, const Value *operands) {
    if (is_undefined(function, operands[0])) return operands[is_constant(function, operands[2]) ? 2 : 1];
    for (unsigned arm = 1; arm <= 2; arm++) {
        Opcode opcode = opcode_of(function, operands[arm]);
        if (opcode == OP_POISON || (opcode == OP_UNDEF && is_never_poison(function, operands[3 - arm])))
            return operands[3 - arm];
    }
    return NO_VALUE;
}

Value simplify_undefined(Builder *builder, const Instruction *instruction) {
    Function *function = builder->function;
    if (instruction->opcode == OP_SELECT) return select_with_undefined(function, instruction->operands);
    if (instruction->opcode == OP_INSERT_VALUE || instruction->opcode == OP_INSERT_ELEMENT)
        return opcode_of(function, instruction->operands[1]) == OP_POISON ? instruction->operands[0] : NO_VALUE;
    if (!propagates_poison(instruction->opcode)) return NO_VALUE;
    Instruction defined = *instruction;
    for (unsigned position = 0; position < OPCODE_INFO[defined.opcode].operand_count; position++) {
        Value *input = &defined.operands[position];
        if (opcode_of(function, *input) == OP_POISON && folds_to_poison(defined.opcode))
            return poison_constant(function, defined.type);
        if (is_undefined(function, *input)) *input = zero_constant(function, type_of(function, *input));
    }
    return rebuild(builder, defined);
}

static Value simplify_select(const Function *function, const Value *operands) {
    if (is_integer_constant(function, operands[0])) return operands[constant_bits(function, operands[0]) ? 1 : 2];
    return SAME(operands[1], operands[2]) ? operands[1] : NO_VALUE;
}

static Value simplify_bitcast(Builder *builder, const Instruction *cast) {
    const Function *function = builder->function;
    Value source = cast->operands[0];
    if (SAME(type_of(function, source), cast->type)) return source;
    if (opcode_of(function, source) != OP_BITCAST) return NO_VALUE;
    source = operand(function, source, 0);
    return SAME(type_of(function, source), cast->type) ? source
                                                       : rebuild(builder, make_unary(OP_BITCAST, cast->type, source));
}

static Value simplify_extract_value(Builder *builder, Instruction extraction) {
    Function *function = builder->function;
    Value aggregate = extraction.operands[0];
    for (unsigned steps = 0; steps < LONGEST_CHAIN && opcode_of(function, aggregate) == OP_INSERT_VALUE; steps++) {
        if (instruction_of(function, aggregate)->extra == extraction.extra) return operand(function, aggregate, 1);
        aggregate = operand(function, aggregate, 0);
    }
    if (SAME(aggregate, extraction.operands[0]) || opcode_of(function, aggregate) == OP_INSERT_VALUE) return NO_VALUE;
    extraction.operands[0] = aggregate;
    return rebuild(builder, extraction);
}

// The aggregate from whose member `index` the value was taken, or none.
static Value extracted_from(const Function *function, Value member, uint32_t index) {
    bool matches = opcode_of(function, member) == OP_EXTRACT_VALUE && instruction_of(function, member)->extra == index;
    return matches ? operand(function, member, 0) : NO_VALUE;
}

// Finds an aggregate that is being put together again from its own members.
static Value simplify_insert_value(const Function *function, const Instruction *insertion) {
    Value source = extracted_from(function, insertion->operands[1], insertion->extra);
    uint64_t count = type_member_count(function->module, insertion->type);
    if (!source.index || !SAME(type_of(function, source), insertion->type) || count > LONGEST_CHAIN) return NO_VALUE;
    uint64_t missing = low_mask((unsigned)count) & ~(UINT64_C(1) << insertion->extra);
    Value rest = insertion->operands[0];
    for (unsigned steps = 0; missing && steps < LONGEST_CHAIN && opcode_of(function, rest) == OP_INSERT_VALUE;
         steps++) {
        uint32_t index = instruction_of(function, rest)->extra;
        if (!SAME(extracted_from(function, operand(function, rest, 1), index), source)) return NO_VALUE;
        missing &= ~(UINT64_C(1) << index);
        rest = operand(function, rest, 0);
    }
    return !missing || SAME(rest, source) || opcode_of(function, rest) == OP_POISON ? source : NO_VALUE;
}

// Where a lane's value comes from: a scalar, or else a lane of a vector, or with neither, poison.
typedef struct {
    Value scalar, vector;
    int32_t lane;
} LaneSource;

static LaneSource shuffled_lane(const Function *function, const Instruction *shuffle, int32_t lane) {
    lane = ((const int32_t *)interned_data(function->module, (Interned){shuffle->extra}))[lane];
    int32_t lanes = (int32_t)type_lanes(type_of(function, shuffle->operands[0]));
    return lane < 0 ? (LaneSource){0}
                    : (LaneSource){.vector = resolve(function, shuffle->operands[lane >= lanes]), lane % lanes};
}

// A shuffle of several registers says how lanes are interleaved or split, and merging it with another would hide that.
static bool spans_registers(const Function *function, const Instruction *shuffle) {
    unsigned lanes = MAX(type_lanes(shuffle->type), type_lanes(type_of(function, shuffle->operands[0])));
    return function->target->vector_bits && lanes * type_width(shuffle->type) > function->target->vector_bits;
}

// Follows shuffles too if `crosses_shuffles`.
static LaneSource trace_lane(const Function *function, LaneSource source, bool crosses_shuffles) {
    for (unsigned steps = 0; steps < LONGEST_CHAIN && source.vector.index; steps++) {
        Value vector = source.vector;
        Opcode opcode = opcode_of(function, vector);
        if (opcode == OP_POISON) return (LaneSource){0};
        if (opcode == OP_SHUFFLE && crosses_shuffles && !spans_registers(function, instruction_of(function, vector))) {
            source = shuffled_lane(function, instruction_of(function, vector), source.lane);
            continue;
        }
        if (opcode != OP_INSERT_ELEMENT || !is_integer_constant(function, operand(function, vector, 2))) break;
        if (constant_bits(function, operand(function, vector, 2)) == (uint64_t)source.lane) {
            source.scalar = operand(function, vector, 1);
            break;
        }
        source.vector = operand(function, vector, 0);
    }
    return source;
}

// The lane that a constant index names; -1 if it is not constant, and the lane count if it is beyond the vector.
static int32_t lane_index(const Function *function, Value index, Type vector) {
    if (!is_integer_constant(function, index) || type_is_scalable(vector)) return -1;
    return (int32_t)MIN(constant_bits(function, index), type_lanes(vector));
}

static Value simplify_extract_element(Builder *builder, const Instruction *extraction) {
    Function *function = builder->function;
    Value vector = extraction->operands[0];
    Type type = type_of(function, vector);
    if (opcode_of(function, vector) == OP_INSERT_ELEMENT && SAME(operand(function, vector, 2), extraction->operands[1]))
        return operand(function, vector, 1);
    if (is_foldable_number(function, vector)) return constant_member(function, function, vector, 0);
    int32_t lane = lane_index(function, extraction->operands[1], type);
    if (lane < 0) return NO_VALUE;
    LaneSource source = lane < (int32_t)type_lanes(type)
                            ? trace_lane(function, (LaneSource){.vector = vector, lane}, true)
                            : (LaneSource){0};
    if (source.scalar.index) return source.scalar;
    if (!source.vector.index) return poison_constant(function, extraction->type);
    if (SAME(source.vector, vector)) return NO_VALUE;
    Value index = integer_constant(function, TYPE_I32, (uint64_t)source.lane);
    return rebuild(builder, make_binary(OP_EXTRACT_ELEMENT, extraction->type, source.vector, index));
}

static Value simplify_insert_element(Builder *builder, Instruction insertion) {
    Function *function = builder->function;
    Value vector = insertion.operands[0];
    Value element = insertion.operands[1];
    Value index = insertion.operands[2];
    if (lane_index(function, index, insertion.type) == (int32_t)type_lanes(insertion.type))
        return poison_constant(function, insertion.type);
    if (opcode_of(function, element) == OP_EXTRACT_ELEMENT && SAME(operand(function, element, 0), vector) &&
        SAME(operand(function, element, 1), index))
        return vector;
    if (opcode_of(function, vector) != OP_INSERT_ELEMENT || !SAME(operand(function, vector, 2), index)) return NO_VALUE;
    insertion.operands[0] = operand(function, vector, 0);
    return rebuild(builder, insertion);
}

// A shuffle that gives these lanes, or the vector that has them already. None if they come from over two vectors.
static Value gather_lanes(Builder *builder, const Instruction *shuffle, const LaneSource *sources) {
    Function *function = builder->function;
    Value inputs[2] = {0};
    int32_t mask[MOST_SHUFFLED_LANES];
    unsigned count = type_lanes(shuffle->type);
    bool is_identity = true;
    for (unsigned lane = 0; lane < count; lane++) {
        Value vector = sources[lane].vector;
        mask[lane] = -1;
        if (!vector.index) continue;
        unsigned side = inputs[0].index && !SAME(inputs[0], vector);
        if (side && ((inputs[1].index && !SAME(inputs[1], vector)) ||
                     !SAME(type_of(function, vector), type_of(function, inputs[0]))))
            return NO_VALUE;
        inputs[side] = vector;
        mask[lane] = sources[lane].lane + (int32_t)(side * type_lanes(type_of(function, vector)));
        is_identity &= mask[lane] == (int32_t)lane && !side;
    }
    if (!inputs[0].index) return poison_constant(function, shuffle->type);
    if (is_identity && SAME(type_of(function, inputs[0]), shuffle->type)) return inputs[0];
    if (!inputs[1].index) inputs[1] = poison_constant(function, type_of(function, inputs[0]));
    Instruction gathered = make_binary(OP_SHUFFLE, shuffle->type, inputs[0], inputs[1]);
    gathered.extra = intern(function->module, mask, count * sizeof *mask).index;
    return memcmp(&gathered, shuffle, sizeof gathered) == 0 ? NO_VALUE : rebuild(builder, gathered);
}

static Value simplify_shuffle(Builder *builder, const Instruction *shuffle) {
    unsigned count = type_lanes(shuffle->type);
    if (count > MOST_SHUFFLED_LANES || type_is_scalable(shuffle->type) || builder->function->is_legalized)
        return NO_VALUE;
    LaneSource sources[MOST_SHUFFLED_LANES];
    for (unsigned crosses_shuffles = 2 - spans_registers(builder->function, shuffle); crosses_shuffles--;) {
        for (unsigned lane = 0; lane < count; lane++)
            sources[lane] = trace_lane(builder->function, shuffled_lane(builder->function, shuffle, (int32_t)lane),
                                       crosses_shuffles);
        Value result = gather_lanes(builder, shuffle, sources);
        if (result.index) return result;
    }
    return NO_VALUE;
}

Value simplify_structure(Builder *builder, const Instruction *instruction) {
    const Function *function = builder->function;
    Value first = instruction->operands[0];
    switch (instruction->opcode) {
    case OP_SELECT: return simplify_select(function, instruction->operands);
    case OP_BITCAST: return simplify_bitcast(builder, instruction);
    case OP_FREEZE: return is_never_poison(function, first) ? first : NO_VALUE;
    case OP_EXTRACT_VALUE: return simplify_extract_value(builder, *instruction);
    case OP_INSERT_VALUE: return simplify_insert_value(function, instruction);
    case OP_EXTRACT_ELEMENT: return simplify_extract_element(builder, instruction);
    case OP_INSERT_ELEMENT: return simplify_insert_element(builder, *instruction);
    case OP_SHUFFLE: return simplify_shuffle(builder, instruction);
    default: return NO_VALUE;
    }
}
