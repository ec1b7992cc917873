// A record names the instruction after it, which does not exist yet when it is copied. So a copy first names the one
// before it, and is put right when its block is complete.
#include "opt/loop/copy_records.h"

RecordCopier *create_record_copier(Function *function) {
    uint32_t count = function->debug_records.count;
    if (!count) return NULL;
    RecordCopier *copier = NEW(function->scratch, RecordCopier);
    *copier = (RecordCopier){list_records(function), count};
    return copier;
}

void copy_records_before(Cloner *cloner, Value original) {
    Function *function = cloner->builder.function;
    FOR_EACH_RECORD_BEFORE(number, cloner->records->lists, original) {
        DebugRecord record = function->debug_records.items[number - 1];
        record.value = resolve(function, record.value);
        if (record.value.index < cloner->value_room && cloner->values[record.value.index].index)
            record.value = cloner->values[record.value.index];
        record.before = block_at(function, cloner->builder.block)->last;
        vector_push(function->arena, &function->debug_records, record);
    }
}

void place_copied_records(Cloner *cloner, Block copy) {
    Function *function = cloner->builder.function;
    for (RecordCopier *copier = cloner->records; copier->placed < function->debug_records.count; copier->placed++) {
        Value *before = &function->debug_records.items[copier->placed].before;
        *before = before->index ? next_instruction(function, *before) : block_at(function, copy)->first;
    }
}

void reopen_copied_records(Cloner *cloner, Value terminator) {
    Function *function = cloner->builder.function;
    DebugRecord *records = function->debug_records.items;
    for (RecordCopier *copier = cloner->records;
         copier->placed && SAME(records[copier->placed - 1].before, terminator);)
        records[--copier->placed].before = previous_instruction(function, terminator);
}
