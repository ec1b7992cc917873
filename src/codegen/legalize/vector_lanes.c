// What moves lanes within, into and out of vectors that are held in parts: insertions, shuffles, bitcasts, reductions
// and memory accesses.
#include "codegen/legalize/vectors.h"

enum { MOST_PART_LANES = 32 };

static Value extract_from_part(Legalizer *legalizer, Value part, uint32_t lane) {
    Function *function = legalizer->function;
    Type type = type_of(function, part);
    if (type_width(type) > legalizer->word_bits) {
        Value bits = reinterpret(legalizer, part, bits_type(lane_type(type)));
        Vector wide = {type, 1, &bits};
        return build_vector(legalizer, make_unary(OP_BITCAST, lane_type(type), half_of_vector(legalizer, wide, lane)));
    }
    if (!is_native(legalizer, OP_EXTRACT_ELEMENT, type)) {
        Value bits = extract_from_part(legalizer, reinterpret(legalizer, part, bits_type(lane_type(type))), lane);
        return build_cast(legalizer->builder, OP_BITCAST, lane_type(type), bits);
    }
    // A lane that was just put in comes straight back.
    for (unsigned steps = 0; steps < type_lanes(type) && opcode_of(function, part) == OP_INSERT_ELEMENT &&
                             is_integer_constant(function, operand(function, part, 2));
         steps++) {
        if (is_constant_equal_to(function, operand(function, part, 2), lane)) return operand(function, part, 1);
        part = operand(function, part, 0);
    }
    return build_vector(legalizer,
                        make_binary(OP_EXTRACT_ELEMENT, lane_type(type), part, word_constant(legalizer, lane)));
}

Value read_lane(Legalizer *legalizer, Value value, uint32_t lane) {
    Value part = part_with_lane(legalizer, value, lane);
    Value member = extract_from_part(legalizer, part, lane % type_lanes(type_of(legalizer->function, part)));
    return is_mask_type(type_of(legalizer->function, value)) ? compare_with_constant(legalizer, ICMP_NE, member, 0)
                                                             : member;
}

static Value insert_into_part(Legalizer *legalizer, Value part, uint32_t lane, Value member) {
    Function *function = legalizer->function;
    Type type = type_of(function, part);
    if (SAME(type_of(function, member), TYPE_I1))
        member = build_cast(legalizer->builder, OP_SEXT, lane_type(type), member);
    if (is_native(legalizer, OP_INSERT_ELEMENT, type))
        return build_vector(legalizer,
                            make_ternary(OP_INSERT_ELEMENT, type, part, member, word_constant(legalizer, lane)));
    Type integer = bits_type(lane_type(type));
    Value bits = reinterpret(legalizer, part, integer);
    if (type_width(type) <= legalizer->word_bits)
        return reinterpret(legalizer, insert_into_part(legalizer, bits, lane, build_bits(legalizer, member)),
                           lane_type(type));
    Value halves[2];
    halves[lane] = build_vector(legalizer, make_unary(OP_BITCAST, vector_type(integer, 1), member));
    if (type_lanes(type) == 1) return halves[0];
    halves[!lane] = half_of_vector(legalizer, (Vector){bits_type(type), 1, &bits}, !lane);
    return reinterpret(legalizer, join_halves(legalizer, halves[0], halves[1]), lane_type(type));
}

static void write_lane(Legalizer *legalizer, Vector vector, uint32_t lane, Value member) {
    unsigned lanes = type_lanes(part_type(legalizer, vector));
    vector.parts[lane / lanes] = insert_into_part(legalizer, vector.parts[lane / lanes], lane % lanes, member);
}

Value vector_from_lanes(Legalizer *legalizer, Type type, const Value *lanes) {
    type = without_pointers(legalizer->function, type);
    Vector vector = split_vector(legalizer, undef_constant(legalizer->function, type));
    for (uint32_t lane = 0; lane < type_lanes(type); lane++) write_lane(legalizer, vector, lane, lanes[lane]);
    return join_vector(legalizer, vector, type);
}

Value lower_lane_insertion(Legalizer *legalizer, Instruction insertion) {
    if (!is_integer_constant(legalizer->function, insertion.operands[2])) return NO_VALUE;
    Vector vector = split_vector(legalizer, insertion.operands[0]);
    write_lane(legalizer, vector,
               constant_bits(legalizer->function, insertion.operands[2]) % type_lanes(insertion.type),
               insertion.operands[1]);
    return join_vector(legalizer, vector, insertion.type);
}

// Where a lane of a shuffle's result comes from. The part is none if any value will do.
typedef struct {
    Value part;
    int32_t lane;
} Source;

// Takes in one more source part at each step. Only the last step makes a register of the result's size.
static Value gather_lanes(Legalizer *legalizer, Source *sources, Type result) {
    unsigned count = type_lanes(result);
    for (;;) {
        Value inputs[2] = {0};
        bool is_last = true;
        for (unsigned lane = 0; lane < count; lane++) {
            Value part = sources[lane].part;
            if (!part.index || SAME(part, inputs[0]) || SAME(part, inputs[1])) continue;
            if (inputs[1].index)
                is_last = false;
            else
                inputs[inputs[0].index != 0] = part;
        }
        if (!inputs[0].index) return undef_constant(legalizer->function, result);
        int32_t width = (int32_t)type_lanes(type_of(legalizer->function, inputs[0]));
        int32_t lanes[MOST_PART_LANES];
        memset(lanes, -1, sizeof lanes);
        for (unsigned lane = 0; lane < count; lane++)
            for (int32_t side = 0; side < 2; side++)
                if (inputs[side].index && SAME(sources[lane].part, inputs[side]))
                    lanes[lane] = sources[lane].lane + side * width;
        Value gathered = build_shuffle(legalizer, inputs[0], inputs[1], lanes, is_last ? count : (unsigned)width);
        if (is_last) return gathered;
        for (unsigned lane = 0; lane < count; lane++)
            if (lanes[lane] >= 0) sources[lane] = (Source){gathered, (int32_t)lane};
    }
}

Value lower_shuffle(Legalizer *legalizer, Instruction shuffle) {
    Function *function = legalizer->function;
    uint32_t input_lanes = type_lanes(type_of(function, shuffle.operands[0]));
    const int32_t *mask = interned_data(function->module, (Interned){shuffle.extra});
    Vector inputs[2] = {split_vector(legalizer, shuffle.operands[0])};
    inputs[1] = split_to_width(legalizer, shuffle.operands[1], type_width(inputs[0].type));
    Vector result = new_vector(legalizer, type_with_lane(shuffle.type, lane_type(inputs[0].type)));
    Type part = vector_shape(function, result.type).part;
    uint32_t part_lanes = type_lanes(part_type(legalizer, inputs[0]));
    for (uint32_t index = 0, lane = 0; index < result.count; index++) {
        Source sources[MOST_PART_LANES] = {0};
        for (unsigned place = 0; place < type_lanes(part) && lane < type_lanes(result.type); place++, lane++) {
            if (mask[lane] < 0) continue;
            uint32_t chosen = (uint32_t)mask[lane] % input_lanes;
            Value source = inputs[(uint32_t)mask[lane] / input_lanes].parts[chosen / part_lanes];
            if (!is_undefined(function, source)) sources[place] = (Source){source, (int32_t)(chosen % part_lanes)};
        }
        result.parts[index] = gather_lanes(legalizer, sources, part);
    }
    return join_vector(legalizer, result, shuffle.type);
}

static Vector reinterpret_vector(Legalizer *legalizer, Vector vector, Type lane) {
    for (uint32_t index = 0; index < vector.count; index++)
        vector.parts[index] = reinterpret(legalizer, vector.parts[index], lane);
    return vector;
}

static Value scalar_to_vector(Legalizer *legalizer, Value scalar, Type type) {
    Function *function = legalizer->function;
    if (is_register_type(function, type_of(function, scalar)) && type_is_float(type_of(function, scalar)))
        return build_cast(legalizer->builder, OP_BITCAST, type, build_bits(legalizer, scalar));
    ValueVector words = parts_of(legalizer, scalar);
    Vector vector =
        reinterpret_vector(legalizer, split_vector(legalizer, undef_constant(function, type)), legalizer->word);
    for (uint32_t index = 0; index < words.count; index++) write_lane(legalizer, vector, index, words.items[index]);
    return join_vector(legalizer, reinterpret_vector(legalizer, vector, lane_type(type)), type);
}

static Value vector_to_scalar(Legalizer *legalizer, Value value, Type type) {
    Function *function = legalizer->function;
    Vector vector = reinterpret_vector(legalizer, split_vector(legalizer, value), legalizer->word);
    uint32_t count = type_part_count(function, bits_type(type));
    uint32_t lanes = type_lanes(part_type(legalizer, vector));
    Value *words = NEW_UNINITIALIZED(function->scratch, Value, count);
    for (uint32_t index = 0; index < count; index++)
        words[index] = extract_from_part(legalizer, vector.parts[index / lanes], index % lanes);
    return build_cast(legalizer->builder, OP_BITCAST, type, from_parts(legalizer, bits_type(type), words, count));
}

// Each true lane adds its own bit to a sum.
static Value mask_to_integer(Legalizer *legalizer, Value mask, Type type) {
    Function *function = legalizer->function;
    unsigned count = type_width(type);
    if (!type_is_integer(type) || !is_power_of_two(count) || count > 16) return NO_VALUE;
    Type lane = integer_type(MAX(count, 8U));
    Value bits[16];
    for (unsigned index = 0; index < count; index++)
        bits[index] = integer_constant(function, lane, UINT64_C(1) << index);
    Value wide = build_cast(legalizer->builder, OP_SEXT, vector_type(lane, count), mask);
    Value chosen = build_binary(legalizer->builder, OP_AND, wide,
                                aggregate_constant(function, vector_type(lane, count), bits, count));
    return build_cast(legalizer->builder, OP_TRUNC, type,
                      build(legalizer->builder, (Instruction){OP_REDUCE, OP_ADD, .type = lane, .operands = {chosen}}));
}

Value lower_vector_bitcast(Legalizer *legalizer, Instruction cast) {
    const Function *function = legalizer->function;
    Value source = cast.operands[0];
    Type from = type_of(function, source);
    if (is_mask_type(cast.type)) return NO_VALUE;
    if (is_mask_type(from)) return mask_to_integer(legalizer, source, cast.type);
    if (!type_is_vector(from)) return scalar_to_vector(legalizer, source, cast.type);
    if (!type_is_vector(cast.type)) return vector_to_scalar(legalizer, source, cast.type);
    if (!is_held_in_parts(function, from) || !is_held_in_parts(function, cast.type)) return NO_VALUE;
    return join_vector(legalizer, reinterpret_vector(legalizer, split_vector(legalizer, source), lane_type(cast.type)),
                       cast.type);
}

// What joins lanes of all ones or none as `join` does their lowest bits.
static Opcode mask_join(Opcode join) {
    if (join == OP_XOR || join == OP_ADD) return OP_ADD;
    return join == OP_OR || join == OP_UMAX || join == OP_SMIN ? OP_UMAX : OP_UMIN;
}

// Halves the number of lanes that count. Neighbours are joined where targets have an instruction for that.
static Value fold_lanes(Legalizer *legalizer, Opcode join, unsigned flags, Value half, unsigned count) {
    unsigned lanes = type_lanes(type_of(legalizer->function, half));
    bool is_pairwise = join != OP_MUL && join != OP_FMUL && (join < OP_AND || join > OP_XOR);
    Value sides[2];
    for (unsigned side = 0; side < 2; side++) {
        int32_t mask[MOST_PART_LANES];
        for (unsigned lane = 0; lane < lanes; lane++)
            mask[lane] = lane >= count / 2 ? -1 : (int32_t)(is_pairwise ? 2 * lane + side : lane + side * count / 2);
        sides[side] = build_shuffle(legalizer, half, NO_VALUE, mask, lanes);
    }
    return build_flagged(legalizer->builder, join, flags, sides[0], sides[1]);
}

Value lower_reduction(Legalizer *legalizer, Instruction reduction) {
    Builder *builder = legalizer->builder;
    Vector vector = split_vector(legalizer, reduction.operands[0]);
    Opcode join = is_mask_type(reduction.type) ? mask_join(reduction.detail) : reduction.detail;
    unsigned count = type_lanes(vector.type);
    if (!is_power_of_two(count) || !is_native(legalizer, join, part_type(legalizer, vector))) return NO_VALUE;
    for (; vector.count > 1; count /= 2) {
        vector.count /= 2;
        for (uint32_t index = 0; index < vector.count; index++)
            vector.parts[index] =
                build_flagged(builder, join, reduction.flags, vector.parts[index], vector.parts[vector.count + index]);
    }
    Value half = half_of_vector(legalizer, vector, 0);
    if (count > type_lanes(type_of(legalizer->function, half))) {
        half = build_flagged(builder, join, reduction.flags, half, half_of_vector(legalizer, vector, 1));
        count /= 2;
    }
    for (; count > 1; count /= 2) half = fold_lanes(legalizer, join, reduction.flags, half, count);
    return build_cast(builder, OP_TRUNC, reduction.type, extract_from_part(legalizer, half, 0));
}

// Moves `size` bytes of a part, from its start, in the largest pieces: half a register, and then single lanes.
static Value access_part(Legalizer *legalizer, const Instruction *access, uint64_t start, uint64_t size, Value part) {
    Type type = type_of(legalizer->function, part);
    bool is_store = access->opcode == OP_STORE;
    if (size * 8 >= type_lanes(type) * type_width(type)) return access_at(legalizer, access, start, type, part);
    for (uint64_t offset = 0, step; offset < size; offset += step) {
        step = UINT64_C(1) << (bit_length(size - offset) - 1);
        Type piece = integer_type(8 * (unsigned)step);
        Value bits = reinterpret(legalizer, part, piece);
        Vector pieces = {piece, 1, &bits};
        uint32_t lane = (uint32_t)(offset / step);
        if (8 * step > legalizer->word_bits) {
            Value half = half_of_vector(legalizer, pieces, 0);
            half = access_at(legalizer, access, start, type_of(legalizer->function, half), half);
            if (!is_store) part = join_halves(legalizer, half, NO_VALUE);
        } else if (is_store) {
            access_at(legalizer, access, start + offset, piece, extract_from_part(legalizer, pieces.parts[0], lane));
        } else {
            part = insert_into_part(legalizer, pieces.parts[0], lane,
                                    access_at(legalizer, access, start + offset, piece, NO_VALUE));
        }
    }
    return is_store ? NO_VALUE : reinterpret(legalizer, part, lane_type(type));
}

Value access_vector(Legalizer *legalizer, Instruction access, Type type) {
    Function *function = legalizer->function;
    bool is_store = access.opcode == OP_STORE;
    Vector vector = split_vector(legalizer, is_store ? access.operands[1] : undef_constant(function, type));
    uint64_t size = type_store_size(function->module, type);
    uint64_t step = type_store_size(function->module, part_type(legalizer, vector));
    for (uint32_t index = 0; index < vector.count; index++)
        vector.parts[index] = access_part(legalizer, &access, index * step, size - index * step, vector.parts[index]);
    return is_store ? NO_VALUE : join_vector(legalizer, vector, type);
}
