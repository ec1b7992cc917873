// Sorts the bindings by position, and finds an interval of positions for each variable, as linear-scan allocation does.
// Forgetting a variable after its interval keeps the tracker's sets small. An interval that is too short would only
// lose a location. Linear.
#include "codegen/debug/schedule.h"

#include "codegen/debug/scopes.h"

enum { LONGEST_SEARCH = 64 };

typedef struct {
    const MachineFunction *function;
    BindingSchedule schedule;
    IntegerMap positions;     // by instruction
    uint32_t *ranks;          // by position: its block's place in the layout
    uint32_t *latest_entries; // by place in the layout: the last position that control comes from
    uint32_t *first_bindings; // by variable: the earliest position of one
} Scheduler;

static void number_instructions(Scheduler *scheduler) {
    const MachineFunction *function = scheduler->function;
    uint32_t *ends = NEW_ARRAY(function->scratch, uint32_t, function->blocks_by_index.count);
    uint32_t position = 1;
    for (uint32_t rank = 0; rank < function->blocks.count; rank++) {
        const MachineBlock *block = function->blocks.items[rank];
        scheduler->schedule.starts[block->index] = position;
        for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            scheduler->ranks[position] = rank;
            *integer_map_slot(function->scratch, &scheduler->positions, (uintptr_t)instruction) = position++;
        }
        ends[block->index] = position;
    }
    for (uint32_t rank = 0; rank < function->blocks.count; rank++)
        FOR_EACH(from, &function->blocks.items[rank]->predecessors)
            scheduler->latest_entries[rank] = MAX(scheduler->latest_entries[rank], ends[(*from)->index]);
}

// A removed instruction still knows the one that was before it. If it made the value, the value is gone with it.
// Returns 0 for the start of the binding's block.
static uint32_t find_position(const Scheduler *scheduler, DebugBinding *binding) {
    const MachineInstruction *instruction = binding->instruction;
    for (unsigned steps = 0; instruction; instruction = instruction->previous, steps++) {
        uint32_t position = integer_map_get(&scheduler->positions, (uintptr_t)instruction);
        if (position) return position;
        if (binding->needs_instruction || steps == LONGEST_SEARCH) binding->reg = binding->slot = 0;
        if (steps == LONGEST_SEARCH) break;
    }
    return 0;
}

static void place_address(const MachineFunction *function, Where *where) {
    if (where->kind != WHERE_FRAME_ADDRESS) return;
    const FrameSlot *slot = &function->frame.slots.items[where->number];
    *where = (Where){slot->kind == SLOT_INCOMING ? WHERE_INCOMING_ADDRESS : WHERE_FRAME_ADDRESS, slot->offset};
}

static void list_bindings(Scheduler *scheduler, const DebugBindings *debug) {
    BindingSchedule *schedule = &scheduler->schedule;
    for (uint32_t number = debug->bindings.count; number; number--) {
        DebugBinding *binding = &debug->bindings.items[number - 1];
        place_address(scheduler->function, &binding->lasting);
        if (!binding->block) continue;
        uint32_t position = find_position(scheduler, binding);
        uint32_t *first = position ? &schedule->after[position] : &schedule->at_start[binding->block->index];
        schedule->next[number] = *first;
        *first = number;
        if (!position) position = schedule->starts[binding->block->index];
        uint32_t *earliest = &scheduler->first_bindings[debug->subjects.items[binding->subject].variable];
        if (position && (!*earliest || position < *earliest)) *earliest = position;
    }
}

// The end of the scope, or the last jump back to a point between the first binding and there.
static uint32_t find_expiry(const Scheduler *scheduler, const DebugScope *scope, uint32_t first_binding) {
    uint32_t expiry = vector_last(&scope->spans).end;
    uint32_t first = scheduler->ranks[MIN(first_binding, scope->spans.items[0].first)];
    uint32_t last = scheduler->ranks[expiry - 1];
    if (first_binding >= expiry || last - first > LONGEST_SEARCH) return UINT32_MAX;
    for (uint32_t rank = first + 1; rank <= last; rank++)
        if (scheduler->latest_entries[rank] >= expiry) expiry = scheduler->latest_entries[rank] + 1;
    return expiry;
}

BindingSchedule schedule_bindings(const MachineFunction *function, const DebugBindings *debug,
                                  const FunctionNotes *notes) {
    Arena *scratch = function->scratch;
    Scheduler scheduler = {function,
                           {.starts = NEW_ARRAY(scratch, uint32_t, function->blocks_by_index.count),
                            .at_start = NEW_ARRAY(scratch, uint32_t, function->blocks_by_index.count),
                            .after = NEW_ARRAY(scratch, uint32_t, notes->notes.count),
                            .next = NEW_ARRAY(scratch, uint32_t, debug->bindings.count + 1),
                            .expiries = NEW_ARRAY(scratch, uint32_t, debug->subjects.count)},
                           .ranks = NEW_ARRAY(scratch, uint32_t, notes->notes.count + 1),
                           .latest_entries = NEW_ARRAY(scratch, uint32_t, function->blocks.count),
                           .first_bindings = NEW_ARRAY(scratch, uint32_t, debug->variables.count)};
    integer_map_reserve(scratch, &scheduler.positions, notes->notes.count);
    number_instructions(&scheduler);
    list_bindings(&scheduler, debug);
    for (uint32_t index = 0; index < debug->variables.count; index++) {
        const DebugVariable *variable = &debug->variables.items[index];
        const DebugScope *scope =
            scope_of_variable(function->module, &notes->scopes, variable->node, variable->inlined_at);
        uint32_t expiry = scope ? find_expiry(&scheduler, scope, scheduler.first_bindings[index]) : 0;
        for (uint32_t subject = variable->first_subject; subject; subject = debug->subjects.items[subject].next)
            scheduler.schedule.expiries[subject] = expiry;
    }
    return scheduler.schedule;
}
