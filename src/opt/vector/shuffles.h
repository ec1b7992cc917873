// Builds the shuffles that the vectorizers need.
#pragma once

#include "opt/combine/builder.h"

enum { LARGEST_STRIDE = 16 };

// Lane i of the result is lane `sources[i]` of the two vectors in a row. `second` may be none.
Value build_lanes(Builder *builder, Value first, Value second, const int32_t *sources, unsigned count);

// The lanes `start`, `start + step` and so on.
Value build_lane_run(Builder *builder, Value first, Value second, int start, int step, unsigned count);

Value build_splat(Builder *builder, Value scalar, unsigned lanes);
Value build_gather(Builder *builder, const Value *scalars, unsigned lanes);

// Vector units load and store structures of two, three or four members. A longer stride is one of those, of this many
// members, times a power of two.
static inline unsigned structure_members(unsigned stride) {
    return stride % 3 == 0 ? 3 : MIN(stride, 4U);
}

static inline bool is_supported_stride(uint64_t stride) {
    return stride && stride <= LARGEST_STRIDE && is_power_of_two(stride % 3 ? stride : stride / 3);
}

// Sets each of the `stride` members to every `stride`th lane of `whole`, from its own place on.
void deinterleave(Builder *builder, Value whole, unsigned stride, Value *members);

// The reverse. It overwrites the members.
Value interleave(Builder *builder, Value *members, unsigned stride);
