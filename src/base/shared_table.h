// Append-only tables that any thread may read without a lock while another, holding the owner's lock, appends.
#pragma once

#include <stdatomic.h>

#include "base/vector.h"

// Growth leaves the old array in its arena, so a reader that still holds it is safe.
typedef struct {
    void **_Atomic items;
    uint32_t count, capacity;
} SharedTable;

static inline void *shared_table_get(const SharedTable *table, uint32_t index) {
    return atomic_load_explicit(&table->items, memory_order_acquire)[index];
}

// Returns the new item's index.
static inline uint32_t shared_table_append(Arena *arena, SharedTable *table, void *item) {
    void **items = table->items;
    if (table->count == table->capacity)
        items = vector_grow(arena, items, table->count, &table->capacity, (size_t)table->count + 1, sizeof *items);
    items[table->count] = item;
    atomic_store_explicit(&table->items, items, memory_order_release);
    return table->count++;
}
