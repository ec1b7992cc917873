// Finds debug records by their instructions, and puts back those that moved with one. All of it is linear.
#include "opt/scalar/moved_records.h"

#include "ir/debug_records.h"

RecordLists *list_records(Function *function) {
    RecordLists *lists = NEW(function->scratch, RecordLists);
    vector_resize(function->scratch, &lists->next, function->debug_records.count);
    for (uint32_t number = function->debug_records.count; number; number--) {
        const DebugRecord *record = &function->debug_records.items[number - 1];
        if (record->kind != DEBUG_VALUE) continue;
        uint32_t *first = integer_map_slot(function->scratch, &lists->first, record_anchor(function, record).index);
        lists->next.items[number - 1] = *first;
        *first = number;
    }
    return lists;
}

void duplicate_records(Function *function, RecordLists *lists, Value original, Value copy) {
    uint32_t last = 0;
    FOR_EACH_RECORD_BEFORE(number, lists, original) {
        DebugRecord record = function->debug_records.items[number - 1];
        record.before = copy;
        vector_push(function->arena, &function->debug_records, record);
        vector_resize(function->scratch, &lists->next, function->debug_records.count);
        uint32_t *link =
            last ? &lists->next.items[last - 1] : integer_map_slot(function->scratch, &lists->first, copy.index);
        last = *link = function->debug_records.count;
    }
}

Placement *pin_records(Function *function) {
    FOR_EACH(record, &function->debug_records) {
        Value anchor = record_anchor(function, record);
        if (anchor.index) record->before = anchor;
    }
    return arena_copy(function->scratch, function->placements, function->value_count * sizeof(Placement));
}

static bool has_left(const Function *function, const Placement *pinned, Value value) {
    return pinned[value.index].block.index && !SAME(pinned[value.index].block, block_of(function, value));
}

void restore_records(Function *function, Placement *pinned) {
    FOR_EACH(record, &function->debug_records) {
        Value stayed = record->before;
        while (has_left(function, pinned, stayed)) stayed = pinned[stayed.index].next;
        if (!stayed.index) continue;
        // Shortening the links spares later records the same walk.
        for (Value value = record->before, next; !SAME(value, stayed); value = next) {
            next = pinned[value.index].next;
            pinned[value.index].next = stayed;
        }
        record->before = stayed;
    }
}
