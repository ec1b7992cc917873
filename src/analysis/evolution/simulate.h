// Bounds for the exits that algebra cannot solve. Both give UNBOUNDED if they find none.
#pragma once

#include "analysis/evolution/evolution.h"

// The back edges taken before `condition` is no longer `continues_if`, if it depends on constants and the header's
// phis alone, and that happens soon.
uint64_t simulate_passes(Evolution *evolution, const Loop *loop, Value condition, bool continues_if);

// The most back edges taken while `value`, which each pass shifts further, compares so with `bound`.
uint64_t passes_to_shift_out(Evolution *evolution, const Loop *loop, Value value, IntegerPredicate predicate,
                             const Expression *bound);
