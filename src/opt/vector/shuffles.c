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
