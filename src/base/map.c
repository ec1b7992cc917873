// Open addressing, at most half full. A stored hash is never 0, which marks a free entry.
#include "base/map.h"

#include "base/failure.h"
#include "base/probing.h"

enum { SMALLEST_CAPACITY = 16 };

typedef struct IntegerMapEntry {
    uint64_t key;
    uint32_t hash;
    uint32_t value;
} IntegerMapEntry;

// Only the small slots lie at random, so a large map misses the caches less. Its entries are in the order of addition.
typedef struct StringMapSlot {
    uint32_t hash, entry;
} StringMapSlot;

typedef struct StringMapEntry {
    const char *key;
    uint32_t length, value;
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

void integer_map_reserve(Arena *arena, IntegerMap *map, uint32_t count) {
    if (count <= map->capacity / 2) return;
    if (count > UINT32_C(1) << 30) fail_memory();
    IntegerMap old = *map;
    map->capacity = MAX(UINT32_C(2) << bit_length(count - 1), (uint32_t)SMALLEST_CAPACITY);
    map->entries = NEW_ARRAY(arena, IntegerMapEntry, map->capacity);
    for (uint32_t index = 0; index < old.capacity; index++) {
        IntegerMapEntry entry = old.entries[index];
        if (entry.hash) *find_integer(map, entry.key, entry.hash) = entry;
    }
}

void integer_map_clear(IntegerMap *map) {
    if (map->count) memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}

uint32_t integer_map_get(const IntegerMap *map, uint64_t key) {
    return map->count ? find_integer(map, key, stored_hash(hash_among_neighbours(0, key)))->value : 0;
}

uint32_t *integer_map_slot(Arena *arena, IntegerMap *map, uint64_t key) {
    if (map->count >= map->capacity / 2) integer_map_reserve(arena, map, map->count + 1);
    uint32_t hash = stored_hash(hash_among_neighbours(0, key));
    IntegerMapEntry *entry = find_integer(map, key, hash);
    if (!entry->hash) {
        *entry = (IntegerMapEntry){key, hash, 0};
        map->count++;
    }
    return &entry->value;
}

static StringMapSlot *find_string(const StringMap *map, String key, uint32_t hash) {
    for (uint32_t index = hash;; index++) {
        StringMapSlot *slot = &map->slots[index & (map->capacity - 1)];
        if (!slot->hash) return slot;
        const StringMapEntry *entry = &map->entries[slot->entry];
        if (slot->hash == hash && string_equals((String){entry->key, entry->length}, key)) return slot;
    }
}

static void grow_string_map(Arena *arena, StringMap *map) {
    StringMap old = *map;
    map->capacity = MAX(old.capacity * 2, (uint32_t)SMALLEST_CAPACITY);
    map->entries =
        arena_grow(arena, old.entries, old.count * sizeof *old.entries, map->capacity / 2 * sizeof *old.entries);
    map->slots = NEW_ARRAY(arena, StringMapSlot, map->capacity);
    for (uint32_t index = 0; index < old.capacity; index++) {
        if (!old.slots[index].hash) continue;
        uint32_t place = old.slots[index].hash;
        while (map->slots[place & (map->capacity - 1)].hash) place++;
        map->slots[place & (map->capacity - 1)] = old.slots[index];
    }
}

uint32_t string_map_get(const StringMap *map, String key) {
    if (!map->count) return 0;
    const StringMapSlot *slot = find_string(map, key, stored_hash(string_hash(key)));
    return slot->hash ? map->entries[slot->entry].value : 0;
}

void string_map_fetch(const StringMap *map, String key) {
    if (map->count) __builtin_prefetch(&map->slots[string_hash(key) & (map->capacity - 1)]);
}

uint32_t *string_map_slot(Arena *arena, StringMap *map, String key) {
    if (map->count >= map->capacity / 2) grow_string_map(arena, map);
    uint32_t hash = stored_hash(string_hash(key));
    StringMapSlot *slot = find_string(map, key, hash);
    if (!slot->hash) {
        if (key.length > UINT32_MAX) fail_memory();
        *slot = (StringMapSlot){hash, map->count};
        map->entries[map->count++] = (StringMapEntry){key.data, (uint32_t)key.length};
    }
    return &map->entries[slot->entry].value;
}
