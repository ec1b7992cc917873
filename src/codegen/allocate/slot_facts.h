// What the allocation checker knows of slots. A function may have thousands, so facts are found without a search.
#pragma once

#include "base/vector.h"

// A fact has two keys.
typedef enum { BY_PLACE, BY_NAME, KEY_COUNT } FactKey;

typedef struct {
    uint32_t keys[KEY_COUNT];
    uint32_t earlier[KEY_COUNT]; // the number of the fact before it that has the same key, or 0
    bool is_forgotten;
} SlotFact;

typedef struct {
    VECTOR(SlotFact) all;        // numbered from 1
    uint32_t *latest[KEY_COUNT]; // by key: the number of a fact, or 0
} SlotFacts;

static inline SlotFacts create_slot_facts(Arena *arena, size_t place_bound, size_t name_bound) {
    return (SlotFacts){.latest = {NEW_ARRAY(arena, uint32_t, place_bound), NEW_ARRAY(arena, uint32_t, name_bound)}};
}

static inline void add_slot_fact(Arena *arena, SlotFacts *facts, uint32_t place, uint32_t name) {
    uint32_t *at_place = &facts->latest[BY_PLACE][place], *of_name = &facts->latest[BY_NAME][name];
    vector_push(arena, &facts->all, (SlotFact){{place, name}, {*at_place, *of_name}});
    *at_place = *of_name = facts->all.count;
}

// The fact of that number, or else the latest before it with the same key, that still holds. Null if there is none.
static inline SlotFact *holding_fact(const SlotFacts *facts, FactKey kind, uint32_t number) {
    while (number && facts->all.items[number - 1].is_forgotten) number = facts->all.items[number - 1].earlier[kind];
    return number ? &facts->all.items[number - 1] : NULL;
}

#define FOR_EACH_SLOT_FACT(fact, facts, kind, key)                                                                     \
    for (SlotFact *fact = holding_fact(facts, kind, (facts)->latest[kind][key]); fact;                                 \
         fact = holding_fact(facts, kind, fact->earlier[kind]))

static inline void forget_slot_facts(SlotFacts *facts, FactKey kind, uint32_t key) {
    FOR_EACH_SLOT_FACT(fact, facts, kind, key) fact->is_forgotten = true;
    facts->latest[kind][key] = 0;
}

static inline void clear_slot_facts(SlotFacts *facts) {
    FOR_EACH(fact, &facts->all)
        for (FactKey kind = 0; kind < KEY_COUNT; kind++) facts->latest[kind][fact->keys[kind]] = 0;
    facts->all.count = 0;
}
