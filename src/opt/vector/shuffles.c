// Shuffles by lists and by runs of lanes.
#include "opt/vector/shuffles.h"

Value build_lanes(Builder *builder, Value first, Value second, const int32_t *sources, unsigned count) {
    Function *function = builder->function;
    Type type = type_of(function, first);
    Instruction shuffle = make_binary(OP_SHUFFLE, vector_type(lane_type(type), count), first,
                                      second.index ? second : poison_constant(function, type));
    shuffle.extra = intern(function->module, sources, count * sizeof *sources).index;
    return build(builder, shuffle);
}

Value build_lane_run(Builder *builder, Value first, Value second, int start, int step, unsigned count) {
    int32_t *sources = NEW_UNINITIALIZED(builder->function->scratch, int32_t, count);
    for (unsigned lane = 0; lane < count; lane++) sources[lane] = start + step * (int)lane;
    return build_lanes(builder, first, second, sources, count);
}

Value build_splat(Builder *builder, Value scalar, unsigned lanes) {
    Function *function = builder->function;
    Type type = vector_type(type_of(function, scalar), lanes);
    Instruction first = make_ternary(OP_INSERT_ELEMENT, type, poison_constant(function, type), scalar,
                                     zero_constant(function, TYPE_I32));
    return build_lane_run(builder, build(builder, first), NO_VALUE, 0, 0, lanes);
}

Value build_gather(Builder *builder, const Value *scalars, unsigned lanes) {
    Function *function = builder->function;
    Type type = vector_type(type_of(function, scalars[0]), lanes);
    Value *constants = NEW_UNINITIALIZED(function->scratch, Value, lanes);
    for (unsigned lane = 0; lane < lanes; lane++)
        constants[lane] =
            is_constant(function, scalars[lane]) ? scalars[lane] : poison_constant(function, lane_type(type));
    Value vector = aggregate_constant(function, type, constants, lanes);
    for (unsigned lane = 0; lane < lanes; lane++)
        if (!is_constant(function, scalars[lane]))
            vector = build(builder, make_ternary(OP_INSERT_ELEMENT, type, vector, scalars[lane],
                                                 integer_constant(function, TYPE_I32, lane)));
    return vector;
}

static unsigned lanes_in(const Builder *builder, Value vector) {
    return type_lanes(type_of(builder->function, vector));
}

void deinterleave(Builder *builder, Value whole, unsigned stride, Value *members) {
    members[0] = whole;
    for (unsigned done = 1, factor = structure_members(stride); done < stride; done *= factor, factor = 2) {
        for (unsigned index = 0; index < done; index++) {
            Value source = members[index];
            for (unsigned part = 0; part < factor; part++)
                members[index + part * done] = build_lane_run(builder, source, NO_VALUE, (int)part, (int)factor,
                                                              lanes_in(builder, source) / factor);
        }
    }
}

// `first` and `second` hold `count` members in a row, of `lanes` lanes each.
static Value build_zip(Builder *builder, Value first, Value second, unsigned count, unsigned lanes) {
    int32_t *sources = NEW_UNINITIALIZED(builder->function->scratch, int32_t, count * lanes);
    for (unsigned lane = 0; lane < count * lanes; lane++)
        sources[lane] = (int32_t)(lane % count * lanes + lane / count);
    return build_lanes(builder, first, second, sources, count * lanes);
}

Value interleave(Builder *builder, Value *members, unsigned stride) {
    unsigned count = structure_members(stride);
    while (stride > count) {
        stride /= 2;
        for (unsigned index = 0; index < stride; index++)
            members[index] =
                build_zip(builder, members[index], members[stride + index], 2, lanes_in(builder, members[index]));
    }
    unsigned lanes = lanes_in(builder, members[0]);
    if (count <= 2) return count == 1 ? members[0] : build_zip(builder, members[0], members[1], 2, lanes);
    Value first = build_lane_run(builder, members[0], members[1], 0, 1, 2 * lanes);
    Value second = build_lane_run(builder, members[2], count == 4 ? members[3] : NO_VALUE, 0, 1, 2 * lanes);
    return build_zip(builder, first, second, count, lanes);
}
