// Growable arrays in an arena. A zeroed vector is empty. Growth moves the items, so hold indices across a push.
// The macros evaluate `vector`, a pointer, more than once.
#pragma once

#include "base/arena.h"

#define VECTOR(Type)                                                                                                   \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

typedef VECTOR(uint32_t) IndexVector;

// Returns `items` moved to room for at least `needed`, and updates `capacity`.
void *vector_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t needed, size_t item_size);

// Makes room for `needed` items in all.
#define vector_reserve(arena, vector, needed)                                                                          \
    (UNLIKELY((size_t)(needed) > (vector)->capacity)                                                                   \
         ? (void)((vector)->items = vector_grow(arena, (vector)->items, (vector)->count, &(vector)->capacity, needed,  \
                                                sizeof *(vector)->items))                                              \
         : (void)0)

#define vector_push(arena, vector, ...)                                                                                \
    do {                                                                                                               \
        __typeof__(*(vector)->items) pushed_ = (__VA_ARGS__);                                                          \
        vector_reserve(arena, vector, (size_t)(vector)->count + 1);                                                    \
        (vector)->items[(vector)->count++] = pushed_;                                                                  \
    } while (0)

// Sets the count. New items are zeroed.
#define vector_resize(arena, vector, new_count)                                                                        \
    do {                                                                                                               \
        size_t resized_ = (new_count);                                                                                 \
        vector_reserve(arena, vector, resized_);                                                                       \
        if (resized_ > (vector)->count)                                                                                \
            memset((vector)->items + (vector)->count, 0, (resized_ - (vector)->count) * sizeof *(vector)->items);      \
        (vector)->count = (uint32_t)resized_;                                                                          \
    } while (0)

// Removes one item and keeps the order of the rest.
#define vector_remove(vector, index)                                                                                   \
    do {                                                                                                               \
        uint32_t removed_ = (index);                                                                                   \
        (vector)->count--;                                                                                             \
        memmove((vector)->items + removed_, (vector)->items + removed_ + 1,                                            \
                ((vector)->count - removed_) * sizeof *(vector)->items);                                               \
    } while (0)

#define vector_pop(vector) ((vector)->items[--(vector)->count])
#define vector_last(vector) ((vector)->items[(vector)->count - 1])

// Points `item` at each item in turn. The vector must not change size meanwhile.
#define FOR_EACH(item, vector)                                                                                         \
    for (__typeof__(*(vector)->items) *item = (vector)->items, *end_##item = item ? item + (vector)->count : item;     \
         item != end_##item; item++)
