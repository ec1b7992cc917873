// Sorting and heaps of 64-bit keys. A key is most often `pair_key(order, index)`.
#pragma once

#include "base/bits.h"
#include "base/vector.h"

// Sorts into increasing order. `scratch` is left as it was.
void sort_keys(Arena *scratch, uint64_t *keys, uint32_t count);

// A number with the order of `value`, which is not negative.
static inline uint32_t float_key(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// The greatest key comes out first. A zeroed heap is empty.
typedef VECTOR(uint64_t) KeyHeap;

void heap_push(Arena *arena, KeyHeap *heap, uint64_t key);
uint64_t heap_pop(KeyHeap *heap);
