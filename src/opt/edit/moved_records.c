// Finds debug records by their instructions, and puts back those that moved with one. All of it is linear.
#include "opt/edit/moved_records.h"

#include "ir/debug_records.h"
#include "ir/edges.h"
#include "ir/salvage.h"

enum { LONGEST_BYPASS = 64 };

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

// The erased jump keeps the join's first instruction, in an operand that it has no other use for.
void erase_bypassed_block(Function *function, Block block, Block join) {
    Value jump = terminator_of(function, block);
    erase_block(function, block);
    if (function->debug_records.count) instruction_of(function, jump)->operands[0] = block_at(function, join)->first;
}

// Where control goes on, for a record whose block has been bypassed.
static Value bypass_end(const Function *function, Value value) {
    for (unsigned steps = 0; value.index && steps < LONGEST_BYPASS; steps++) {
        if (block_of(function, value).index) return value;
        Instruction former = former_instruction(function, value);
        Value next = next_instruction(function, value);
        value = !next.index && former.opcode == OP_JUMP ? former.operands[0] : next;
    }
    return NO_VALUE;
}

static DebugRecord without_value(Module *module, DebugRecord record, Value before) {
    if (gives_constant(module, &record)) {
        // Only the piece stays, which follows the constant's three fields.
        const MetadataNode *old = metadata_at(module, record.expression);
        uint64_t fields[FRAGMENT_FIELDS] = {0};
        uint32_t count = old->count == FRAGMENT_FIELDS + 3 ? FRAGMENT_FIELDS : 1;
        memcpy(fields + 1, old->fields + 4, (count - 1) * sizeof *fields);
        record.expression = add_metadata(module, &(MetadataNode){DI_EXPRESSION, .count = count}, fields);
    }
    record.before = before;
    record.value = NO_VALUE;
    return record;
}

// Equal for the records of one variable at one place. The phis of a block and the instruction after them are one place.
static uint64_t place_key(const Function *function, const DebugRecord *record, Value anchor) {
    Value previous = previous_instruction(function, anchor);
    if (opcode_of(function, previous) == OP_PHI) anchor = block_at(function, block_of(function, anchor))->first;
    uint64_t subject = hash_mix(hash_mix(record->variable.index, record->location.index), record->expression.index);
    return hash_mix(subject, anchor.index);
}

// An ending goes last, to overrule what stood before the branch. None is needed where a phi had the variable's value.
void end_bypassed_records(Function *function) {
    VECTOR(DebugRecord) endings = {0};
    uint32_t kept = 0;
    FOR_EACH(record, &function->debug_records) {
        bool is_adrift = record->kind == DEBUG_VALUE && !record_anchor(function, record).index;
        Value end = is_adrift ? bypass_end(function, record->before) : NO_VALUE;
        if (end.index)
            vector_push(function->scratch, &endings, without_value(function->module, *record, end));
        else
            function->debug_records.items[kept++] = *record;
    }
    function->debug_records.count = kept;
    if (!endings.count) return;
    IntegerMap joined = {0};
    FOR_EACH(record, &function->debug_records) {
        Value anchor = SAME(record->before, record->value) ? record_anchor(function, record) : NO_VALUE;
        if (anchor.index) *integer_map_slot(function->scratch, &joined, place_key(function, record, anchor)) = true;
    }
    FOR_EACH(ending, &endings)
        if (!integer_map_get(&joined, place_key(function, ending, ending->before)))
            vector_push(function->arena, &function->debug_records, *ending);
}
