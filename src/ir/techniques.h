// The techniques that are not optional passes over a function, so that --disable can turn them off and their worth be
// measured.
#pragma once

#include "ir/module.h"

#define FOR_EACH_TECHNIQUE(X)                                                                                          \
    X(TRIALS, "trials")                                                                                                \
    X(INLINE, "inline")                                                                                                \
    X(MEASURED_CALLEES, "measured-callees")                                                                            \
    X(LOOP_CALLS, "loop-calls")                                                                                        \
    X(RESIDENT, "resident")                                                                                            \
    X(EXACT_CLOBBERS, "exact-clobbers")                                                                                \
    X(SHARED_BASES, "shared-bases")                                                                                    \
    X(ALLOCATION_PLANS, "allocation-plans")                                                                            \
    X(EXCHANGE_REGISTERS, "exchange-registers")                                                                        \
    X(FOLDED_FRAMES, "folded-frames")                                                                                  \
    X(GATHER_BLOCKS, "gather-blocks")                                                                                  \
    X(FOLD_FUNCTIONS, "fold-functions")                                                                                \
    X(OUTLINE, "outline")                                                                                              \
    X(EMBED_CONSTANTS, "embed-constants")                                                                              \
    X(JOINT_LAYOUT, "joint-layout")                                                                                    \
    X(ROUTE_BRANCHES, "route-branches")

typedef enum {
#define TECHNIQUE(identifier, name) TECHNIQUE_##identifier,
    FOR_EACH_TECHNIQUE(TECHNIQUE)
#undef TECHNIQUE
} Technique;

static inline bool uses_technique(const Module *module, Technique technique) {
    return !(module->disabled_techniques >> technique & 1);
}
