// Finishes a body: connects its blocks, verifies it, and clears away what only the importer needed.
#include "llvm/import/importer.h"

#include "ir/edges.h"
#include "ir/verify.h"

void mark_position(Importer *importer) {
    Position position = current_activity()->position;
    vector_push(importer->scratch, &importer->positions,
                (PositionMark){{importer->function->value_count}, position.line, position.column});
}

_Noreturn void fail_at_value(const Importer *importer, Value value, const char *message) {
    Position *position = &current_activity()->position;
    FOR_EACH(mark, &importer->positions)
        if (mark->first.index <= value.index) *position = (Position){position->file, mark->line, mark->column};
    if (!value.index) fail_input("%s", message);
    fail_input("in '%s': %s", opcode_name(opcode_of(importer->function, value)), message);
}

// Values were made in the order of the code, so a record's instruction is the first in a block from its mark on.
static void place_debug_records(Function *function) {
    FOR_EACH(record, &function->debug_records) {
        Value *before = &record->before;
        while (before->index < function->value_count &&
               (!block_of(function, *before).index || opcode_of(function, *before) == OP_PHI ||
                opcode_of(function, *before) == OP_LANDINGPAD))
            before->index++;
        if (before->index == function->value_count) *before = NO_VALUE;
    }
}

static void drop_lost_debug_records(Function *function) {
    uint32_t kept = 0;
    FOR_EACH(record, &function->debug_records) {
        record->before = skip_erased(function, record->before);
        record->value = resolve(function, record->value);
        if (opcode_of(function, record->value) == OP_ERASED) record->value = NO_VALUE;
        if (record->before.index && record->location.index) function->debug_records.items[kept++] = *record;
    }
    function->debug_records.count = kept;
}

// A pair is two insertions, of the arithmetic and of the test.
static void erase_unused_overflow_pairs(const Importer *importer) {
    Function *function = importer->function;
    FOR_EACH(pair, &importer->overflow_pairs) {
        instruction_of(function, *pair)->detail = 0;
        Value half = operand(function, *pair, 0);
        Value parts[] = {*pair, half, operand(function, *pair, 1), operand(function, half, 1)};
        for (size_t index = 0; index < COUNT_OF(parts); index++)
            if (!use_count(function, parts[index])) erase_instruction(function, parts[index]);
    }
}

static void erase_lifetime_markers(Function *function) {
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (opcode_of(function, value) == OP_LIFETIME_START || opcode_of(function, value) == OP_LIFETIME_END)
            erase_instruction(function, value);
}

void finish_body(Importer *importer) {
    Function *function = importer->function;
    if (importer->forward_count) fail_input("a value is used and never defined");
    connect_blocks(importer);
    place_debug_records(function);
    if (importer->has_expressions) expand_constant_expressions(importer);
    Fault fault = find_fault(function);
    if (fault.message) fail_at_value(importer, fault.value, fault.message);
    erase_unused_overflow_pairs(importer);
    if (importer->has_stray_lifetime) erase_lifetime_markers(function);
    remove_unreachable_blocks(function);
    drop_lost_debug_records(function);
}
