// Hash maps to 32-bit values, where 0 means absent. A zeroed map is empty. There is no iteration, so that hash order
// can decide nothing.
#pragma once

#include "base/text.h"

typedef struct {
    struct IntegerMapEntry *entries;
    uint32_t count, capacity;
} IntegerMap;

// Makes room for `count` keys in all, which spares the map from growing step by step.
void integer_map_reserve(Arena *arena, IntegerMap *map, uint32_t count);

// Removes all keys, and keeps the room.
void integer_map_clear(IntegerMap *map);

uint32_t integer_map_get(const IntegerMap *map, uint64_t key);

// The value of `key`, added as 0 if absent. The pointer holds until the next addition.
uint32_t *integer_map_slot(Arena *arena, IntegerMap *map, uint64_t key);

// Keys are borrowed: their bytes must outlive the map.
typedef struct {
    struct StringMapSlot *slots;
    struct StringMapEntry *entries;
    uint32_t count, capacity;
} StringMap;

uint32_t string_map_get(const StringMap *map, String key);

// Says that `key` will soon be looked up, which in a large map would wait for memory.
void string_map_fetch(const StringMap *map, String key);

// The value of `key`, added as 0 if absent. The pointer holds until the next addition.
uint32_t *string_map_slot(Arena *arena, StringMap *map, String key);
