// Finds where each variable is at each finished instruction. A value is followed through moves, spills and reloads
// until its last copy is overwritten; where paths meet, only the copies that all of them have remain. At a call, the
// same facts tell where the arguments can be found again.
//
// It is a forward data-flow problem whose facts only shrink. Both the facts at a point and the rounds are bounded, so
// it takes linear time, and past the bounds variables are only lost, never wrong.
#include "codegen/debug/track.h"

#include "codegen/debug/copies.h"
#include "codegen/debug/schedule.h"

// HISTORY is how many instructions before a binding or a call are searched for copies.
enum { MOST_FACTS = 192, MOST_ROUNDS = 12, HISTORY = 16 };

// All that is known of a subject's value. A lasting value is also followed into registers, so that it can meet a path
// on which the value is another.
typedef struct {
    Copies copies;
    const DebugBinding *binding;
    uint32_t subject;
    int16_t lead;    // the copies hold this much more than the value
    bool is_lasting; // the binding's lasting place holds
} Fact;

typedef struct {
    Fact *items;
    uint32_t count;
    bool is_reached;
} Facts;

typedef struct {
    const MachineFunction *function;
    const TrackingTarget *target;
    const DebugEffect *effects;
    FunctionNotes *notes;
    Arena *arena;
    BindingSchedule schedule;
    Facts *entries; // by block

    uint32_t block_start, position; // the latter is that of the next instruction
    uint32_t next_expiry;
    RegisterMask intact; // the registers that are sure to be as they were on entry
    Fact *facts;
    uint32_t count;
    uint8_t *indices; // by subject: the place of its fact, if it has one

    bool is_reporting; // the facts are final
    bool is_within_call;
} Tracker;

static Fact *fact_about(Tracker *tracker, uint32_t subject) {
    uint32_t index = tracker->indices[subject];
    return index < tracker->count && tracker->facts[index].subject == subject ? &tracker->facts[index] : NULL;
}

static Where lasting_place(const Fact *fact) {
    return fact->is_lasting ? fact->binding->lasting : (Where){0};
}

static bool is_empty(const Fact *fact) {
    return !fact->is_lasting && !fact->copies.units && !fact->copies.slot_count;
}

// An entry value comes last, since the caller may not have kept it.
static Where best_place(const Copies *copies, Where lasting) {
    if (lasting.kind != WHERE_UNKNOWN && lasting.kind != WHERE_ENTRY_VALUE) return lasting;
    if (copies->registers[0]) return (Where){WHERE_REGISTER, copies->registers[0]};
    return copies->slot_count ? (Where){WHERE_FRAME, copies->slots[0]} : lasting;
}

static Where place_of(const Fact *fact) {
    return best_place(&fact->copies, lasting_place(fact));
}

static bool is_derived_alike(const Fact *fact, const Fact *other) {
    return fact->lead == other->lead &&
           memcmp(&fact->binding->derivation, &other->binding->derivation, sizeof(Derivation)) == 0;
}

static Where with_dwarf_number(const Tracker *tracker, Where where) {
    if (where.kind != WHERE_REGISTER && where.kind != WHERE_ENTRY_VALUE) return where;
    uint16_t number;
    return tracker->target->find_dwarf_number((Register)where.number, &number) ? (Where){where.kind, number}
                                                                               : (Where){0};
}

static void report(Tracker *tracker, const Fact *fact, Where where) {
    DebugChange change = {2 * tracker->position - tracker->is_within_call, fact->subject,
                          with_dwarf_number(tracker, where), fact->binding->derivation};
    change.derivation.addend = (int32_t)((uint32_t)change.derivation.addend - (uint32_t)fact->lead);
    vector_push(tracker->arena, &tracker->notes->changes, change);
    need_address(tracker->notes, tracker->position);
}

// The last fact takes its place.
static void drop_fact(Tracker *tracker, Fact *fact) {
    if (tracker->is_reporting) report(tracker, fact, (Where){0});
    *fact = tracker->facts[--tracker->count];
    tracker->indices[fact->subject] = (uint8_t)(fact - tracker->facts);
}

static void add_fact(Tracker *tracker, const Fact *fact) {
    tracker->indices[fact->subject] = (uint8_t)tracker->count;
    tracker->facts[tracker->count++] = *fact;
    tracker->next_expiry = MIN(tracker->next_expiry, tracker->schedule.expiries[fact->subject]);
}

static void drop_expired_facts(Tracker *tracker) {
    tracker->next_expiry = UINT32_MAX;
    for (Fact *fact = tracker->facts + tracker->count; fact-- > tracker->facts;) {
        uint32_t expiry = tracker->schedule.expiries[fact->subject];
        if (expiry <= tracker->position)
            drop_fact(tracker, fact);
        else
            tracker->next_expiry = MIN(tracker->next_expiry, expiry);
    }
}

// The copies of what a register holds, or with none of a lasting value. Fills in `lasting` if it learns that.
static Copies find_copies(const Tracker *tracker, Register reg, Where *lasting) {
    const RegisterMask *units = tracker->target->units;
    uint32_t length = MIN(tracker->position - tracker->block_start, (uint32_t)HISTORY);
    const DebugEffect *end = &tracker->effects[tracker->position];
    Copies traced = trace_copies(reg, lasting, end - length, end, units);
    Copies copies = {0};
    add_register_copy(&copies, reg, units);
    for (const Fact *other = tracker->facts; reg && other < tracker->facts + tracker->count; other++) {
        if (!(other->copies.units & units[reg]) || !is_held_in(&other->copies, reg)) continue;
        add_copies(&copies, &other->copies, units);
        if (!other->is_lasting) continue;
        *lasting = other->binding->lasting;
        break;
    }
    add_copies(&copies, &traced, units);
    return copies;
}

static bool overlap(const DebugSubject *a, const DebugSubject *b) {
    return !a->bit_size || !b->bit_size ||
           (a->bit_offset < b->bit_offset + b->bit_size && b->bit_offset < a->bit_offset + a->bit_size);
}

static void drop_overlapping_facts(Tracker *tracker, uint32_t subject) {
    const DebugBindings *debug = tracker->function->debug;
    const DebugSubject *subjects = debug->subjects.items;
    for (uint32_t other = debug->variables.items[subjects[subject].variable].first_subject; other;
         other = subjects[other].next) {
        Fact *fact = fact_about(tracker, other);
        if (fact && overlap(&subjects[other], &subjects[subject])) drop_fact(tracker, fact);
    }
}

static Fact fact_from(const Tracker *tracker, const DebugBinding *binding) {
    Where lasting = binding->lasting;
    Fact fact = {.binding = binding, binding->subject, .is_lasting = lasting.kind != WHERE_UNKNOWN};
    Register reg = binding->reg;
    if (!reg && lasting.kind == WHERE_ENTRY_VALUE && tracker->target->units[lasting.number] & tracker->intact)
        reg = (Register)lasting.number;
    if (reg || lasting.kind == WHERE_CONSTANT) fact.copies = find_copies(tracker, reg, &lasting);
    if (binding->slot) add_slot_copy(&fact.copies, tracker->function->frame.slots.items[binding->slot - 1].offset);
    return fact;
}

static void bind_all(Tracker *tracker, uint32_t number) {
    for (; number; number = tracker->schedule.next[number]) {
        const DebugBinding *binding = &tracker->function->debug->bindings.items[number - 1];
        if (tracker->schedule.expiries[binding->subject] <= tracker->position) continue;
        Fact fact = fact_from(tracker, binding);
        drop_overlapping_facts(tracker, binding->subject);
        if (is_empty(&fact) || tracker->count == MOST_FACTS) continue;
        add_fact(tracker, &fact);
        if (tracker->is_reporting) report(tracker, &fact, place_of(&fact));
    }
}

// The place of an argument that a debugger can read while the callee runs. A tail call leaves nothing of the frame.
static Where find_argument(const Tracker *tracker, Register reg, const DebugEffect *call) {
    const RegisterMask *units = tracker->target->units;
    Where lasting = units[reg] & tracker->intact ? (Where){WHERE_ENTRY_VALUE, reg} : (Where){0};
    Copies copies = find_copies(tracker, reg, &lasting);
    if (call->is_tail_call)
        return lasting.kind == WHERE_CONSTANT || lasting.kind == WHERE_ENTRY_VALUE ? lasting : (Where){0};
    apply_effect(&copies, lasting, call, units);
    return best_place(&copies, lasting);
}

static void report_call(Tracker *tracker, const CallInfo *info, const DebugEffect *effect) {
    const TrackingTarget *target = tracker->target;
    if (!info->callee && !effect->is_tail_call) return;
    DebugCall call = {tracker->position, effect->is_tail_call, info->callee};
    RegisterMask rest = info->callee ? info->reads : 0;
    for (Register reg = target->first_word_register; rest && reg <= target->last_word_register; reg++) {
        if (!(rest & target->units[reg])) continue;
        rest &= ~target->units[reg];
        DebugArgument argument = {.where = with_dwarf_number(tracker, find_argument(tracker, reg, effect))};
        if (argument.where.kind != WHERE_UNKNOWN && target->find_dwarf_number(reg, &argument.number))
            vector_push(tracker->arena, &call.arguments, argument);
    }
    vector_push(tracker->arena, &tracker->notes->calls, call);
    need_address(tracker->notes, call.position + 1);
}

// A value whose last copy is stepped, as a loop's counter is before the pass ends, can still be computed from that.
static void update_fact(Tracker *tracker, Fact *fact, const DebugEffect *effect) {
    Where before = tracker->is_reporting ? place_of(fact) : (Where){0};
    int lead = fact->lead + effect->step;
    bool can_follow = is_held_in(&fact->copies, effect->stepped) && lead == (int16_t)lead;
    apply_effect(&fact->copies, lasting_place(fact), effect, tracker->target->units);
    if (is_empty(fact) && can_follow) {
        add_register_copy(&fact->copies, effect->stepped, tracker->target->units);
        fact->lead = (int16_t)lead;
        before = (Where){0};
    }
    if (is_empty(fact))
        drop_fact(tracker, fact);
    else if (tracker->is_reporting && !is_same_where(before, place_of(fact)))
        report(tracker, fact, place_of(fact));
}

static bool is_concerned(const Fact *fact, const DebugEffect *effect) {
    if (effect->made) return fact->is_lasting && (int32_t)fact->binding->lasting.number == effect->offset;
    for (unsigned index = 0; index < fact->copies.slot_count; index++)
        if ((uint32_t)fact->copies.slots[index] - (uint32_t)effect->offset < MAX(effect->stored_size, 8U)) return true;
    return false;
}

// A debugger shows a frame for a tail call, but that has neither registers nor slots. The call may be conditional.
static void report_tail_call(Tracker *tracker) {
    for (const Fact *fact = tracker->facts; fact < tracker->facts + tracker->count; fact++)
        report(tracker, fact, lasting_place(fact));
    tracker->is_within_call = false;
    for (const Fact *fact = tracker->facts; fact < tracker->facts + tracker->count; fact++)
        report(tracker, fact, place_of(fact));
}

static void step(Tracker *tracker) {
    const DebugEffect *effect = &tracker->effects[tracker->position++];
    const RegisterMask *units = tracker->target->units;
    RegisterMask touched = effect->written | units[effect->source] | units[effect->second];
    Fact *fact = tracker->facts + tracker->count;
    tracker->intact &= ~effect->written;
    tracker->is_within_call = effect->is_call;
    if (effect->is_reload || effect->stored_size || effect->made) {
        while (fact-- > tracker->facts)
            if (fact->copies.units & touched || is_concerned(fact, effect)) update_fact(tracker, fact, effect);
    } else if (touched) {
        while (fact-- > tracker->facts)
            if (fact->copies.units & touched) update_fact(tracker, fact, effect);
    }
    if (effect->is_tail_call && tracker->is_reporting) report_tail_call(tracker);
    tracker->is_within_call = false;
    if (tracker->position >= tracker->next_expiry) drop_expired_facts(tracker);
    bind_all(tracker, tracker->schedule.after[tracker->position - 1]);
}

// Reports how a block's first facts differ from the last ones of the block before it, and forgets those.
static void report_differences(Tracker *tracker, const Facts *entry) {
    bool is_kept[MOST_FACTS] = {0};
    FOR_EACH(fact, entry) {
        const Fact *old = fact_about(tracker, fact->subject);
        if (old) is_kept[old - tracker->facts] = true;
        if (!old || !is_same_where(place_of(old), place_of(fact)) || !is_derived_alike(old, fact))
            report(tracker, fact, place_of(fact));
    }
    for (uint32_t index = 0; index < tracker->count; index++)
        if (!is_kept[index]) report(tracker, &tracker->facts[index], (Where){0});
}

static void run_block(Tracker *tracker, const MachineBlock *block) {
    const Facts *entry = &tracker->entries[block->index];
    tracker->block_start = tracker->position = tracker->schedule.starts[block->index];
    tracker->intact = block == tracker->function->blocks.items[0] && !block->predecessors.count ? UINT64_MAX : 0;
    if (tracker->is_reporting) report_differences(tracker, entry);
    tracker->count = 0;
    tracker->next_expiry = UINT32_MAX;
    FOR_EACH(fact, entry) add_fact(tracker, fact);
    bind_all(tracker, tracker->schedule.at_start[block->index]);
    for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        const DebugEffect *effect = &tracker->effects[tracker->position];
        if (tracker->is_reporting && effect->is_call) report_call(tracker, instruction->call, effect);
        step(tracker);
    }
}

// Keeps what `fact` has in common with the tracker's own. Returns whether anything is left.
static bool meet(Tracker *tracker, Fact *fact, bool *has_changed) {
    const Fact *other = fact_about(tracker, fact->subject);
    if (!other || !is_derived_alike(fact, other)) return false;
    *has_changed |= keep_common_copies(&fact->copies, &other->copies, tracker->target->units);
    if (fact->is_lasting && !is_same_where(fact->binding->lasting, lasting_place(other))) {
        fact->is_lasting = false;
        *has_changed = true;
    }
    return !is_empty(fact);
}

// Returns whether the facts at the start of `block` have changed.
static bool flow_into(Tracker *tracker, const MachineBlock *block) {
    Facts *entry = &tracker->entries[block->index];
    if (!entry->is_reached) {
        *entry = (Facts){NEW_UNINITIALIZED(tracker->function->scratch, Fact, tracker->count), .is_reached = true};
        for (const Fact *fact = tracker->facts; fact < tracker->facts + tracker->count; fact++)
            if (tracker->schedule.expiries[fact->subject] > tracker->schedule.starts[block->index])
                entry->items[entry->count++] = *fact;
        return true;
    }
    bool has_changed = false;
    for (Fact *fact = entry->items + entry->count; fact-- > entry->items;) {
        if (meet(tracker, fact, &has_changed)) continue;
        *fact = vector_pop(entry);
        has_changed = true;
    }
    return has_changed;
}

// The reachable blocks. In this order facts settle in about as many rounds as loops are deep.
static MachineBlockVector in_reverse_postorder(const MachineFunction *function) {
    uint32_t start = function->blocks.count;
    MachineBlock **order = NEW_UNINITIALIZED(function->scratch, MachineBlock *, start);
    uint32_t *visits = NEW_ARRAY(function->scratch, uint32_t, function->blocks_by_index.count);
    MachineBlockVector path = {0};
    vector_push(function->scratch, &path, function->blocks.items[0]);
    while (path.count) {
        const MachineBlock *block = vector_last(&path);
        uint32_t taken = visits[block->index]++;
        if (taken == block->successors.count)
            order[--start] = vector_pop(&path);
        else if (!visits[block->successors.items[taken].target->index])
            vector_push(function->scratch, &path, block->successors.items[taken].target);
    }
    return (MachineBlockVector){order + start, function->blocks.count - start};
}

static void solve(Tracker *tracker) {
    const MachineFunction *function = tracker->function;
    MachineBlockVector order = in_reverse_postorder(function);
    bool *is_stale = NEW_ARRAY(function->scratch, bool, function->blocks_by_index.count);
    is_stale[order.items[0]->index] = tracker->entries[order.items[0]->index].is_reached = true;
    for (unsigned round = 0, is_changing = true; is_changing; round++) {
        is_changing = false;
        // Past the limit nothing is assumed at a block's start, which is always right.
        if (round == MOST_ROUNDS) {
            memset(tracker->entries, 0, function->blocks_by_index.count * sizeof(Facts));
            return;
        }
        FOR_EACH(block, &order) {
            if (!is_stale[(*block)->index] || !(*block)->successors.count) continue;
            is_stale[(*block)->index] = false;
            run_block(tracker, *block);
            FOR_EACH(edge, &(*block)->successors)
                if (flow_into(tracker, edge->target)) is_changing = is_stale[edge->target->index] = true;
        }
    }
}

void track_values(const MachineFunction *function, const TrackingTarget *target, const DebugEffect *effects,
                  FunctionNotes *notes, Arena *arena) {
    const DebugBindings *debug = function->debug ? function->debug : &(DebugBindings){0};
    Fact facts[MOST_FACTS];
    Tracker tracker = {function,
                       target,
                       effects,
                       notes,
                       arena,
                       schedule_bindings(function, debug, notes),
                       NEW_ARRAY(function->scratch, Facts, function->blocks_by_index.count),
                       .facts = facts,
                       .indices = NEW_ARRAY(function->scratch, uint8_t, debug->subjects.count)};
    if (debug->bindings.count) solve(&tracker);

    FOR_EACH(variable, &debug->variables) vector_push(arena, &notes->variables, *variable);
    FOR_EACH(subject, &debug->subjects) vector_push(arena, &notes->subjects, *subject);
    tracker.count = tracker.position = 0;
    tracker.is_reporting = true;
    FOR_EACH(binding, &debug->bindings)
        if (!binding->block) report(&tracker, &(Fact){.binding = binding, binding->subject}, binding->lasting);
    FOR_EACH(block, &function->blocks) run_block(&tracker, *block);
}
