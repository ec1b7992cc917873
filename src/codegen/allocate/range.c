// Operations on sets of program points.
#include "codegen/allocate/range.h"

void range_append(Arena *arena, Range *range, Point first, Point last) {
    uint32_t word_count = last / 64 - first / 64 + 1;
    if (!range->capacity) *range = (Range){NEW_UNINITIALIZED(arena, Chunk, word_count), 0, word_count};
    for (uint32_t word = first / 64; word <= last / 64; word++) {
        uint64_t bits = bits_between(word, first, last);
        if (range->count && vector_last(range).word == word)
            vector_last(range).bits |= bits;
        else
            vector_push(arena, range, (Chunk){bits, word});
    }
}

// The index of the first chunk at or after `word`, which is known to be `low` or more.
static uint32_t find_word(const Range *range, uint32_t low, uint32_t word) {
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
    for (uint32_t end = range->count; end > kept;) {
        Chunk chunk = other->items[added - 1];
        if (kept && range->items[kept - 1].word >= chunk.word) {
            added -= range->items[kept - 1].word == chunk.word;
            range->items[--end] = range->items[--kept];
        } else {
            range->items[--end] = chunk;
            added--;
        }
    }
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

bool next_run(RunCursor *cursor) {
    const Range *range = cursor->range;
    if (!cursor->rest) {
        if (cursor->next_chunk == range->count) return false;
        cursor->rest = range->items[cursor->next_chunk++].bits;
    }
    uint32_t word = range->items[cursor->next_chunk - 1].word;
    cursor->first = word * 64 + count_trailing_zeros(cursor->rest);
    for (;; word++) {
        uint64_t carried = cursor->rest + (cursor->rest & -cursor->rest); // the carry stops just past the lowest run
        cursor->last = word * 64 + count_trailing_zeros(carried) - 1;
        cursor->rest &= carried;
        if (carried || cursor->next_chunk == range->count) return true;
        Chunk next = range->items[cursor->next_chunk];
        if (next.word != word + 1 || !(next.bits & 1)) return true;
        cursor->rest = next.bits;
        cursor->next_chunk++;
    }
}
