// Builds the shuffles that the vectorizers need.
#pragma once

#include "opt/combine/builder.h"

// Lane i of the result is lane `sources[i]` of the two vectors in a row. `second` may be none.
Value build_lanes(Builder *builder, Value first, Value second, const int32_t *sources, unsigned count);

// The lanes `start`, `start + step` and so on.
Value build_lane_run(Builder *builder, Value first, Value second, int start, int step, unsigned count);

Value build_splat(Builder *builder, Value scalar, unsigned lanes);
