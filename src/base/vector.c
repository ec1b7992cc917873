// The slow path of vectors.
#include "base/vector.h"

#include "base/failure.h"

void *vector_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t needed,
                  size_t item_size) {
    if (needed > UINT32_MAX) fail_memory();
    size_t doubled = MIN(MAX((size_t)*capacity * 2, 2), UINT32_MAX);
    size_t new_capacity = MAX(needed, doubled);
    void *grown = arena_grow(arena, items, count * item_size, new_capacity * item_size);
    *capacity = (uint32_t)new_capacity;
    return grown;
}
