// Open addressing, at most half full. A stored hash is never 0, which marks a free entry.
#include "base/map.h"

#include "base/probing.h"

enum { SMALLEST_CAPACITY = 16 };

typedef struct IntegerMapEntry {
    uint64_t key;
    uint32_t hash;
    uint32_t value;
} IntegerMapEntry;

typedef struct StringMapEntry {
    String key;
    uint32_t hash;
    uint32_t value;
} StringMapEntry;

static uint32_t stored_hash(uint64_t hash) {
    return (uint32_t)hash | UINT32_C(1) << 31;
}

static IntegerMapEntry *find_integer(const IntegerMap *map, uint64_t key, uint32_t hash) {
    for (uint32_t index = hash;; index += NEIGHBOUR_STEP) {
        IntegerMapEntry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->hash || entry->key == key) return entry;
    }
}

static void grow_integer_map(Arena *arena, IntegerMap *map) {
    IntegerMap old = *map;
    map->capacity = MAX(old.capacity * 2, (uint32_t)SMALLEST_CAPACITY);
    map->entries = NEW_ARRAY(arena, IntegerMapEntry, map->capacity);
    for (uint32_t index = 0; index < old.capacity; index++) {
        IntegerMapEntry entry = old.entries[index];
        if (entry.hash) *find_integer(map, entry.key, entry.hash) = entry;
    }
}

uint32_t integer_map_get(const IntegerMap *map, uint64_t key) {
    return map->count ? find_integer(map, key, stored_hash(hash_among_neighbours(0, key)))->value : 0;
}

uint32_t *integer_map_slot(Arena *arena, IntegerMap *map, uint64_t key) {
    if (map->count >= map->capacity / 2) grow_integer_map(arena, map);
    uint32_t hash = stored_hash(hash_among_neighbours(0, key));
    IntegerMapEntry *entry = find_integer(map, key, hash);
    if (!entry->hash) {
        *entry = (IntegerMapEntry){key, hash, 0};
        map->count++;
    }
    return &entry->value;
}

static StringMapEntry *find_string(const StringMap *map, String key, uint32_t hash) {
    for (uint32_t index = hash;; index++) {
        StringMapEntry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->hash || (entry->hash == hash && string_equals(entry->key, key))) return entry;
    }
}

static void grow_string_map(Arena *arena, StringMap *map) {
    StringMap old = *map;
    map->capacity = MAX(old.capacity * 2, (uint32_t)SMALLEST_CAPACITY);
    map->entries = NEW_ARRAY(arena, StringMapEntry, map->capacity);
    for (uint32_t index = 0; index < old.capacity; index++) {
        StringMapEntry entry = old.entries[index];
        if (entry.hash) *find_string(map, entry.key, entry.hash) = entry;
    }
}

uint32_t string_map_get(const StringMap *map, String key) {
    return map->count ? find_string(map, key, stored_hash(string_hash(key)))->value : 0;
}

uint32_t *string_map_slot(Arena *arena, StringMap *map, String key) {
    if (map->count >= map->capacity / 2) grow_string_map(arena, map);
    uint32_t hash = stored_hash(string_hash(key));
    StringMapEntry *entry = find_string(map, key, hash);
    if (!entry->hash) {
        *entry = (StringMapEntry){key, hash, 0};
        map->count++;
    }
    return &entry->value;
}
