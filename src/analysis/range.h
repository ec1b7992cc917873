// Intervals of integers of up to 64 bits, which may wrap around. None is empty.
#pragma once

#include "base/bits.h"
#include "ir/instruction.h"

// The numbers low, low + 1, ..., low + span, modulo 2 to the `width`.
typedef struct {
    uint64_t low, span;
    unsigned width;
} Range;

typedef enum { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN } Truth;

static inline Range full_range(unsigned width) {
    return (Range){0, low_mask(width), width};
}

// From `low` up to and including `high`.
static inline Range range_between(uint64_t low, uint64_t high, unsigned width) {
    return (Range){low & low_mask(width), (high - low) & low_mask(width), width};
}

static inline Range single_range(uint64_t number, unsigned width) {
    return range_between(number, number, width);
}

static inline uint64_t range_high(Range range) {
    return (range.low + range.span) & low_mask(range.width);
}

static inline bool range_is_full(Range range) {
    return range.span == low_mask(range.width);
}

static inline bool range_holds(Range range, uint64_t number) {
    return ((number - range.low) & low_mask(range.width)) <= range.span;
}

static inline bool range_includes(Range outer, Range inner) {
    uint64_t start = (inner.low - outer.low) & low_mask(outer.width);
    return range_is_full(outer) || (inner.span <= outer.span && start <= outer.span - inner.span);
}

static inline bool ranges_meet(Range a, Range b) {
    return range_holds(a, b.low) || range_holds(b, a.low);
}

static inline Range range_plus(Range range, uint64_t amount) {
    return (Range){(range.low + amount) & low_mask(range.width), range.span, range.width};
}

// All other numbers. The range must not be full.
static inline Range range_complement(Range range) {
    return range_between(range_high(range) + 1, range.low - 1, range.width);
}

static inline uint64_t unsigned_minimum(Range range) {
    return range_holds(range, 0) ? 0 : range.low;
}

static inline uint64_t unsigned_maximum(Range range) {
    return range_holds(range, UINT64_MAX) ? low_mask(range.width) : range_high(range);
}

static inline int64_t signed_minimum(Range range) {
    uint64_t lowest = UINT64_C(1) << (range.width - 1);
    return sign_extend(range_holds(range, lowest) ? lowest : range.low, range.width);
}

static inline int64_t signed_maximum(Range range) {
    uint64_t highest = low_mask(range.width - 1);
    return sign_extend(range_holds(range, highest) ? highest : range_high(range), range.width);
}

// The smallest range that includes both.
Range range_union(Range a, Range b);

// A smallest range that includes all that they share; `a` if they share nothing.
Range range_intersection(Range a, Range b);

// The numbers that satisfy `predicate` with some number of `right`. Returns false if there are none.
bool range_satisfying(IntegerPredicate predicate, Range right, Range *result);

Truth compare_ranges(IntegerPredicate predicate, Range left, Range right);

// Whether an add, sub or mul of such operands overflows, as signed or as unsigned numbers.
bool range_may_overflow(Opcode opcode, bool is_signed, Range left, Range right);

// The results, other than poison, of an operation on integers; full if the opcode is not modelled. A unary operation
// ignores `right`, and `width` is the result's.
Range range_of_operation(Opcode opcode, unsigned flags, unsigned width, Range left, Range right);
