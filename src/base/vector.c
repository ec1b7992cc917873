// The slow path of vectors.
#include "base/vector.h"

#include "base/failure.h"

void *vector_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t needed,
                  size_t item_size) {
    if (needed > UINT32_MAX) fail_memory();
    size_t doubled = MIN(MAX((size_t)*capacity * 2, 4), UINT32_MAX);
    size_t new_capacity = MAX(needed, doubled);
    *capacity = (uint32_t)new_capacity;
    void *grown = arena_allocate(arena, new_capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}
