// Sets of program points, kept as the nonzero words of a bit vector. Most live ranges fit in one word, and a test
// for overlap takes 64 points at a step.
#pragma once

#include "base/bits.h"
#include "base/vector.h"

typedef uint32_t Point;

typedef struct {
    uint64_t bits;
    uint32_t word;
} Chunk;

// By increasing word. A zeroed range is empty.
typedef VECTOR(Chunk) Range;

// The bits of `word` that stand for the points from `first` to `last`, which must reach into it.
static inline uint64_t bits_between(uint32_t word, Point first, Point last) {
    uint64_t bits = UINT64_MAX;
    if (first / 64 == word) bits <<= first % 64;
    if (last / 64 == word) bits &= UINT64_MAX >> (63 - last % 64);
    return bits;
}

// Adds the points from `first` to `last`, which come after all those in the range.
void range_append(Arena *arena, Range *range, Point first, Point last);

// Likewise, but only those that `other` has.
void range_append_part(Arena *arena, Range *range, const Range *other, Point first, Point last);

// Takes time for the words of `other`, and for those that have to make room.
void range_unite(Arena *arena, Range *range, const Range *other);

// Gives the range all the first `word_count` words, even those that are zero, so that none ever has to make room.
// Until it is trimmed again, it may only be united, and tested by the two functions after these.
void range_pad(Arena *arena, Range *range, uint32_t word_count);
void range_trim(Range *range);

bool range_contains(const Range *range, Point point);
bool ranges_overlap(const Range *a, const Range *b);
uint32_t range_length(const Range *range);

static inline Point range_first(const Range *range) {
    return range->items[0].word * 64 + count_trailing_zeros(range->items[0].bits);
}

static inline Point range_last(const Range *range) {
    return vector_last(range).word * 64 + 63 - count_leading_zeros(vector_last(range).bits);
}

// The points of `range` that are not in `other`.
Range range_difference(Arena *arena, const Range *range, const Range *other);

// Finds runs of consecutive points, from low to high. Start it as `(RunCursor){range}`.
typedef struct {
    const Range *range;
    uint32_t chunk;
    Point first, last;
} RunCursor;

// Finds the first run from `from` to `limit`, cut off at both.
bool find_run(RunCursor *cursor, Point from, Point limit);
