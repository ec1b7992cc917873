// Finds a record's place along the links that erased instructions keep. Each walk shortens the links that it passes,
// without changing where they lead, so that many records on one long run of erased code take linear time.
#include "ir/debug_records.h"

static Value *link_of(const Function *function, Value value, bool is_forward) {
    Placement *placement = &function->placements[value.index];
    return is_forward ? &placement->next : &placement->previous;
}

static Value last_erased(const Function *function, Value erased, bool is_forward) {
    Value last = erased;
    for (Value next; (next = *link_of(function, last, is_forward)).index && !block_of(function, next).index;)
        last = next;
    while (!SAME(erased, last)) {
        Value *link = link_of(function, erased, is_forward);
        erased = *link;
        *link = last;
    }
    return last;
}

Value record_anchor(const Function *function, const DebugRecord *record) {
    if (!record->before.index || block_of(function, record->before).index) return record->before;
    Value last = last_erased(function, record->before, true);
    if (next_instruction(function, last).index) return next_instruction(function, last);
    Value previous = previous_instruction(function, last_erased(function, record->before, false));
    if (previous.index) return next_instruction(function, previous);
    // remove_terminator leaves an erased `unreachable` that names the block, which may have been filled again.
    const Instruction *end = instruction_of(function, last);
    return end->opcode == OP_ERASED && end->detail == OP_UNREACHABLE ? block_at(function, (Block){end->extra})->first
                                                                     : NO_VALUE;
}
