// Finds where each variable is at each finished instruction. A value is followed through moves, spills and reloads
// until its last copy is overwritten; where paths meet, only the copies that all of them have remain.
//
// It is a forward data-flow problem whose facts only shrink. Both the facts at a point and the rounds are bounded, so
// it takes linear time, and past the bounds variables are only lost, never wrong.
#include "codegen/debug/bindings.h"

enum { MOST_FACTS = 128, MOST_ROUNDS = 12, COPIES = 3, SLOTS = 2, HISTORY = 16, WORD_SIZE = 4 };

// All that is known of a subject's value. A constant is also followed into registers, so that it can meet a path on
// which the value is none.
typedef struct {
    uint32_t subject;
    uint8_t registers[COPIES]; // the oldest first, then zeros
    uint8_t slot_count;
    int32_t slots[SLOTS]; // offsets in the frame, the oldest first
    Where where;          // a constant or an address, if the value is one; otherwise of the kind WHERE_UNKNOWN
} Fact;

typedef struct {
    Fact *items;
    uint32_t count;
    bool is_reached;
} Facts;

typedef struct {
    const MachineFunction *function;
    const TrackingTarget *target;
    Arena *scratch, *arena;
    IntegerMap after;   // by instruction: one more than its first binding, or NO_BINDING
    uint32_t *at_start; // the same, by block
    uint32_t *next;     // by binding
    Facts *entries;     // by block
    Fact facts[MOST_FACTS];
    uint32_t count;
    DebugEffect history[HISTORY]; // a ring of the block's latest effects
    uint32_t history_count;

    bool is_reporting;
    uint32_t position;
    DebugChanges changes;
} Tracker;

#define NO_BINDING UINT32_MAX

static Where best_place(const Fact *fact) {
    Where where = fact->where;
    if (where.kind != WHERE_UNKNOWN) return where;
    where.reg = fact->registers[0];
    where.number = where.reg ? 0 : fact->slots[0];
    where.kind = where.reg ? WHERE_REGISTER : fact->slot_count ? WHERE_MEMORY : WHERE_UNKNOWN;
    return where;
}

static void report(Tracker *tracker, uint32_t subject, Where where) {
    if (tracker->is_reporting)
        vector_push(tracker->arena, &tracker->changes, (DebugChange){tracker->position, subject, where});
}

static void drop_fact(Tracker *tracker, uint32_t index) {
    report(tracker, tracker->facts[index].subject, (Where){0});
    memmove(&tracker->facts[index], &tracker->facts[index + 1], (--tracker->count - index) * sizeof(Fact));
}

static bool overlap(const DebugSubject *a, const DebugSubject *b) {
    if (!SAME(a->variable, b->variable) || !SAME(a->inlined_at, b->inlined_at)) return false;
    return !a->bit_size || !b->bit_size ||
           (a->bit_offset < b->bit_offset + b->bit_size && b->bit_offset < a->bit_offset + a->bit_size);
}

// The oldest fact about an inlined call, which is likely to be over; failing that, the oldest of all.
static uint32_t least_needed(const Tracker *tracker) {
    for (uint32_t index = 0; index < tracker->count; index++)
        if (tracker->function->debug->subjects.items[tracker->facts[index].subject].inlined_at.index) return index;
    return 0;
}

static bool is_held_in(const Fact *fact, Register reg) {
    return reg && memchr(fact->registers, (int)reg, COPIES);
}

static bool is_stored_at(const Fact *fact, int32_t offset) {
    for (unsigned index = 0; index < fact->slot_count; index++)
        if (fact->slots[index] == offset) return true;
    return false;
}

static void apply_effect(const Tracker *tracker, Fact *fact, const DebugEffect *effect) {
    bool is_copied = is_held_in(fact, effect->source);
    bool is_loaded = effect->is_reload && is_stored_at(fact, effect->offset);
    is_loaded |=
        effect->is_constant && fact->where.kind == WHERE_CONSTANT && fact->where.number == (uint32_t)effect->offset;
    uint8_t kept[COPIES] = {0};
    unsigned count = 0;
    for (unsigned index = 0; index < COPIES; index++)
        if (fact->registers[index] && !(tracker->target->units[fact->registers[index]] & effect->written))
            kept[count++] = fact->registers[index];
    if ((is_copied || is_loaded) && effect->destination) kept[MIN(count, COPIES - 1)] = (uint8_t)effect->destination;
    memcpy(fact->registers, kept, COPIES);
    count = 0;
    for (unsigned index = 0; index < fact->slot_count; index++)
        if ((uint32_t)fact->slots[index] - (uint32_t)effect->offset >= effect->stored_size)
            fact->slots[count++] = fact->slots[index];
    if (is_copied && effect->is_spill) {
        count = MIN(count + 1, SLOTS);
        fact->slots[count - 1] = effect->offset;
    }
    fact->slot_count = (uint8_t)count;
}

static void apply_instruction(const Tracker *tracker, Fact *fact, const DebugEffect *effect) {
    apply_effect(tracker, fact, effect);
    if (!effect->second) return;
    DebugEffect second = {
        .is_spill = effect->is_spill, .is_reload = effect->is_reload, .offset = effect->offset + WORD_SIZE};
    *(effect->is_spill ? &second.source : &second.destination) = effect->second;
    apply_effect(tracker, fact, &second);
}

static void add_copies(Fact *fact, const Fact *other) {
    for (unsigned index = 0; index < COPIES; index++) {
        uint8_t *vacant = memchr(fact->registers, 0, COPIES);
        if (vacant && !is_held_in(fact, other->registers[index])) *vacant = other->registers[index];
    }
    for (unsigned index = 0; index < other->slot_count && fact->slot_count < SLOTS; index++)
        if (!is_stored_at(fact, other->slots[index])) fact->slots[fact->slot_count++] = other->slots[index];
}

// A value may have been copied before it is bound. This goes back to where the block's latest instructions got it, and
// follows it from there.
static Fact replay_history(const Tracker *tracker, Where where) {
    Fact fact = {.registers = {(uint8_t)where.reg}, .where = where};
    uint32_t start = tracker->history_count;
    for (; start && tracker->history_count - start < HISTORY; start--) {
        const DebugEffect *effect = &tracker->history[(start - 1) % HISTORY];
        if (!(effect->written & tracker->target->units[fact.registers[0]])) continue;
        if (effect->destination != fact.registers[0]) break;
        if (effect->is_reload) fact.slots[fact.slot_count++] = effect->offset;
        if (!effect->source) break;
        fact.registers[0] = (uint8_t)effect->source;
    }
    for (; start < tracker->history_count; start++)
        apply_instruction(tracker, &fact, &tracker->history[start % HISTORY]);
    return fact;
}

static void find_earlier_copies(const Tracker *tracker, Fact *fact) {
    if (!fact->where.reg && fact->where.kind != WHERE_CONSTANT) return;
    for (const Fact *other = tracker->facts; other < tracker->facts + tracker->count; other++)
        if (is_held_in(other, fact->where.reg)) add_copies(fact, other);
    Fact replayed = replay_history(tracker, fact->where);
    add_copies(fact, &replayed);
}

static void bind(Tracker *tracker, const DebugBinding *binding) {
    const DebugSubject *subjects = tracker->function->debug->subjects.items;
    Fact fact = {binding->subject,
                 {(uint8_t)binding->where.reg},
                 binding->where.is_spilled,
                 {(int32_t)binding->where.number},
                 binding->where};
    find_earlier_copies(tracker, &fact);
    for (uint32_t index = tracker->count; index--;)
        if (overlap(&subjects[tracker->facts[index].subject], &subjects[binding->subject])) drop_fact(tracker, index);
    if (fact.where.kind == WHERE_UNKNOWN) return;
    if (fact.where.is_spilled || fact.where.reg) fact.where.kind = WHERE_UNKNOWN;
    if (tracker->count == MOST_FACTS) drop_fact(tracker, least_needed(tracker));
    tracker->facts[tracker->count++] = fact;
    report(tracker, fact.subject, best_place(&fact));
}

static void bind_all(Tracker *tracker, uint32_t number) {
    for (; number && number != NO_BINDING; number = tracker->next[number - 1])
        bind(tracker, &tracker->function->debug->bindings.items[number - 1]);
}

static void step(Tracker *tracker, const MachineInstruction *instruction) {
    DebugEffect effect = tracker->target->effect_of(tracker->function, instruction);
    tracker->history[tracker->history_count++ % HISTORY] = effect;
    const RegisterMask *units = tracker->target->units;
    RegisterMask touched = effect.written | units[effect.source] | units[effect.second];
    bool uses_frame = effect.is_reload || effect.stored_size;
    tracker->position++;
    for (uint32_t index = tracker->count; index--;) {
        Fact *fact = &tracker->facts[index];
        RegisterMask held = units[fact->registers[0]] | units[fact->registers[1]] | units[fact->registers[2]];
        if (!(held & touched) && !(fact->slot_count && uses_frame) &&
            !(effect.is_constant && fact->where.kind == WHERE_CONSTANT))
            continue;
        Where before = best_place(fact);
        apply_instruction(tracker, fact, &effect);
        Where after = best_place(fact);
        if (after.kind == WHERE_UNKNOWN)
            drop_fact(tracker, index);
        else if (after.reg != before.reg || after.number != before.number)
            report(tracker, fact->subject, after);
    }
    bind_all(tracker, integer_map_get(&tracker->after, (uintptr_t)instruction));
}

static void run_block(Tracker *tracker, const MachineBlock *block) {
    const Facts *entry = &tracker->entries[block->index];
    tracker->history_count = 0;
    while (tracker->count) drop_fact(tracker, tracker->count - 1);
    for (; tracker->count < entry->count; tracker->count++) {
        const Fact *fact = &entry->items[tracker->count];
        tracker->facts[tracker->count] = *fact;
        report(tracker, fact->subject, best_place(fact));
    }
    bind_all(tracker, tracker->at_start[block->index]);
    for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
        step(tracker, instruction);
}

// Keeps what `fact` has in common with the tracker's own. Returns whether anything is left.
static bool meet(const Tracker *tracker, Fact *fact, bool *has_changed) {
    const Fact *other = tracker->facts;
    while (other < tracker->facts + tracker->count && other->subject != fact->subject) other++;
    if (other == tracker->facts + tracker->count || other->where.is_indirect != fact->where.is_indirect ||
        other->where.addend != fact->where.addend || !SAME(other->where.expression, fact->where.expression))
        return false;
    uint8_t kept[COPIES] = {0};
    for (unsigned index = 0, count = 0; index < COPIES; index++)
        if (is_held_in(other, fact->registers[index])) kept[count++] = fact->registers[index];
    uint8_t slot_count = 0;
    for (unsigned index = 0; index < fact->slot_count; index++)
        if (is_stored_at(other, fact->slots[index])) fact->slots[slot_count++] = fact->slots[index];
    uint8_t kind = other->where.kind == fact->where.kind && other->where.number == fact->where.number ? fact->where.kind
                                                                                                      : WHERE_UNKNOWN;
    *has_changed |=
        slot_count != fact->slot_count || kind != fact->where.kind || memcmp(kept, fact->registers, COPIES) != 0;
    memcpy(fact->registers, kept, COPIES);
    fact->slot_count = slot_count;
    fact->where.kind = kind;
    return best_place(fact).kind != WHERE_UNKNOWN;
}

// Returns whether the facts at the start of `block` have changed.
static bool flow_into(Tracker *tracker, const MachineBlock *block) {
    Facts *entry = &tracker->entries[block->index];
    if (!entry->is_reached) {
        *entry =
            (Facts){arena_copy(tracker->scratch, tracker->facts, tracker->count * sizeof(Fact)), tracker->count, true};
        return true;
    }
    bool has_changed = false;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < entry->count; index++)
        if (meet(tracker, &entry->items[index], &has_changed)) entry->items[kept++] = entry->items[index];
    has_changed |= kept != entry->count;
    entry->count = kept;
    return has_changed;
}

static void solve(Tracker *tracker) {
    const MachineFunction *function = tracker->function;
    bool *is_stale = NEW_ARRAY(tracker->scratch, bool, function->blocks_by_index.count);
    is_stale[function->blocks.items[0]->index] = tracker->entries[function->blocks.items[0]->index].is_reached = true;
    for (unsigned round = 0, is_changing = true; is_changing; round++) {
        is_changing = false;
        // Past the limit nothing is assumed at a block's start, which is always right.
        if (round == MOST_ROUNDS) {
            memset(tracker->entries, 0, function->blocks_by_index.count * sizeof(Facts));
            return;
        }
        FOR_EACH(block, &function->blocks) {
            if (!is_stale[(*block)->index]) continue;
            is_stale[(*block)->index] = false;
            run_block(tracker, *block);
            FOR_EACH(edge, &(*block)->successors)
                if (flow_into(tracker, edge->target)) is_changing = is_stale[edge->target->index] = true;
        }
    }
}

// A removed instruction still knows the one that was before it. If it made the value, the value is gone with it.
static uint32_t *list_for(Tracker *tracker, DebugBinding *binding) {
    enum { LONGEST_SEARCH = 64 };
    const MachineInstruction *instruction = binding->instruction;
    for (unsigned steps = 0; instruction && steps < LONGEST_SEARCH; instruction = instruction->previous, steps++) {
        if (integer_map_get(&tracker->after, (uintptr_t)instruction))
            return integer_map_slot(tracker->scratch, &tracker->after, (uintptr_t)instruction);
        if (binding->needs_instruction) binding->where = (Where){0};
    }
    if (instruction) binding->where = (Where){0};
    return &tracker->at_start[binding->block->index];
}

static void index_bindings(Tracker *tracker) {
    const MachineFunction *function = tracker->function;
    FOR_EACH(block, &function->blocks)
        for (const MachineInstruction *instruction = (*block)->first; instruction; instruction = instruction->next)
            *integer_map_slot(tracker->scratch, &tracker->after, (uintptr_t)instruction) = NO_BINDING;
    for (uint32_t number = function->debug->bindings.count; number; number--) {
        DebugBinding *binding = &function->debug->bindings.items[number - 1];
        uint32_t *first = list_for(tracker, binding);
        if (binding->where.is_spilled || binding->where.kind == WHERE_ADDRESS)
            binding->where.number =
                slot_offset_from_base(function, (uint32_t)binding->where.number) + binding->where.offset;
        tracker->next[number - 1] = *first;
        *first = number;
    }
}

DebugChanges track_variables(const MachineFunction *function, const TrackingTarget *target, Arena *arena) {
    if (!function->debug || !function->debug->bindings.count) return (DebugChanges){0};
    Arena *scratch = function->scratch;
    uint32_t block_count = function->blocks_by_index.count;
    Tracker tracker = {function,
                       target,
                       scratch,
                       arena,
                       .at_start = NEW_ARRAY(scratch, uint32_t, block_count),
                       .next = NEW_ARRAY(scratch, uint32_t, function->debug->bindings.count),
                       .entries = NEW_ARRAY(scratch, Facts, block_count)};
    index_bindings(&tracker);
    solve(&tracker);
    tracker.count = tracker.position = 0;
    tracker.is_reporting = true;
    FOR_EACH(block, &function->blocks) run_block(&tracker, *block);
    return tracker.changes;
}
