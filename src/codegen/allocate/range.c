// Operations on sets of program points.
#include "codegen/allocate/range.h"

static void append_chunk(Range *range, Chunk chunk) {
    if (range->count && vector_last(range).word == chunk.word)
        vector_last(range).bits |= chunk.bits;
    else
        range->items[range->count++] = chunk;
}

static void make_room(Arena *arena, Range *range, uint32_t word_count) {
    if (range->capacity)
        vector_reserve(arena, range, range->count + word_count);
    else
        *range = (Range){NEW_UNINITIALIZED(arena, Chunk, word_count), 0, word_count};
}

void range_append(Arena *arena, Range *range, Point first, Point last) {
    make_room(arena, range, last / 64 - first / 64 + 1);
    uint64_t bits = UINT64_MAX << first % 64;
    for (uint32_t word = first / 64; word < last / 64; word++, bits = UINT64_MAX)
        append_chunk(range, (Chunk){bits, word});
    append_chunk(range, (Chunk){bits & UINT64_MAX >> (63 - last % 64), last / 64});
}

// The index of the first chunk at or after `word`, which is known to be `low` or more.
static inline uint32_t find_word(const Range *range, uint32_t low, uint32_t word) {
    if (low == range->count || range->items[low].word >= word) return low;
    uint32_t high = MIN(range->count, low + (word - range->items[low].word));
    if (range->items[high - 1].word < word) return high;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (range->items[middle].word < word)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void range_append_part(Arena *arena, Range *range, const Range *other, Point first, Point last) {
    uint32_t start = find_word(other, 0, first / 64), end = find_word(other, start, last / 64 + 1);
    make_room(arena, range, end - start);
    for (const Chunk *chunk = other->items + start; chunk < other->items + end; chunk++) {
        uint64_t bits = chunk->bits & bits_between(chunk->word, first, last);
        if (bits) append_chunk(range, (Chunk){bits, chunk->word});
    }
}

void range_unite(Arena *arena, Range *range, const Range *other) {
    uint32_t missing = 0;
    uint32_t index = 0;
    FOR_EACH(chunk, other) {
        index = find_word(range, index, chunk->word);
        if (index < range->count && range->items[index].word == chunk->word)
            range->items[index].bits |= chunk->bits;
        else
            missing++;
    }
    uint32_t kept = range->count;
    uint32_t added = other->count;
    vector_reserve(arena, range, kept + missing);
    range->count += missing;
    while (missing) {
        Chunk chunk = other->items[--added];
        uint32_t place = find_word(&(Range){range->items, kept}, 0, chunk.word);
        if (place < kept && range->items[place].word == chunk.word) continue;
        memmove(range->items + place + missing, range->items + place, (kept - place) * sizeof chunk);
        range->items[place + --missing] = chunk;
        kept = place;
    }
}

void range_pad(Arena *arena, Range *range, uint32_t word_count) {
    Chunk *padded = NEW_UNINITIALIZED(arena, Chunk, word_count);
    for (uint32_t word = 0; word < word_count; word++) padded[word] = (Chunk){0, word};
    FOR_EACH(chunk, range) padded[chunk->word] = *chunk;
    *range = (Range){padded, word_count, word_count};
}

void range_trim(Range *range) {
    uint32_t kept = 0;
    FOR_EACH(chunk, range)
        if (chunk->bits) range->items[kept++] = *chunk;
    range->count = kept;
}

bool range_contains(const Range *range, Point point) {
    uint32_t index = find_word(range, 0, point / 64);
    return index < range->count && range->items[index].word == point / 64 && range->items[index].bits >> point % 64 & 1;
}

bool ranges_overlap(const Range *a, const Range *b) {
    if (a->count > b->count) SWAP(a, b);
    uint32_t index = 0;
    FOR_EACH(chunk, a) {
        index = find_word(b, index, chunk->word);
        if (index == b->count) return false;
        if (b->items[index].word == chunk->word && b->items[index].bits & chunk->bits) return true;
    }
    return false;
}

uint32_t range_length(const Range *range) {
    uint32_t length = 0;
    FOR_EACH(chunk, range) length += count_ones(chunk->bits);
    return length;
}

Range range_difference(Arena *arena, const Range *range, const Range *other) {
    Range result = {NEW_UNINITIALIZED(arena, Chunk, range->count), 0, range->count};
    uint32_t index = 0;
    FOR_EACH(chunk, range) {
        index = find_word(other, index, chunk->word);
        bool is_shared = index < other->count && other->items[index].word == chunk->word;
        uint64_t bits = is_shared ? chunk->bits & ~other->items[index].bits : chunk->bits;
        if (bits) result.items[result.count++] = (Chunk){bits, chunk->word};
    }
    return result;
}

bool find_run(RunCursor *cursor, Point from, Point limit) {
    const Range *range = cursor->range;
    cursor->chunk = find_word(range, cursor->chunk, from / 64);
    const Chunk *end = range->items + range->count;
    const Chunk *chunk = range->items + cursor->chunk;
    uint64_t bits = 0;
    for (; from <= limit && chunk < end && chunk->word <= limit / 64; chunk++)
        if ((bits = chunk->bits & bits_between(chunk->word, from, limit))) break;
    if (!bits) return false;
    cursor->first = chunk->word * 64 + count_trailing_zeros(bits);
    uint64_t carried = bits + (bits & -bits); // the carry stops just past the lowest run
    while (!carried && chunk + 1 < end && chunk[1].word == chunk->word + 1 && chunk[1].word <= limit / 64)
        carried = (++chunk)->bits + 1;
    cursor->last = MIN(chunk->word * 64 + count_trailing_zeros(carried) - 1, limit);
    return true;
}
