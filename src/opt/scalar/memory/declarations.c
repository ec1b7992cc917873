// Rewrites the debug records that declare allocas. A function without records pays one test for each call.
#include "opt/scalar/memory/declarations.h"

#include "ir/constant.h"
#include "ir/debug_records.h"

Declarations find_declarations(Function *function) {
    Declarations declarations = {function,
                                 .next = NEW_ARRAY(function->scratch, uint32_t, function->debug_records.count)};
    for (uint32_t number = function->debug_records.count; number; number--) {
        const DebugRecord *record = &function->debug_records.items[number - 1];
        Value alloca = resolve(function, record->value);
        if (record->kind != DEBUG_DECLARE || opcode_of(function, alloca) != OP_ALLOCA ||
            !is_plain_expression(metadata_at(function->module, record->expression)))
            continue;
        uint32_t *first = integer_map_slot(function->scratch, &declarations.first, alloca.index);
        declarations.next[number - 1] = *first;
        *first = number;
    }
    return declarations;
}

static uint32_t first_declaration(const Declarations *declarations, Value alloca) {
    return declarations->first.count ? integer_map_get(&declarations->first, alloca.index) : 0;
}

void declare_value(const Declarations *declarations, Value alloca, Value value, Value before) {
    Function *function = declarations->function;
    for (uint32_t number = first_declaration(declarations, alloca); number; number = declarations->next[number - 1]) {
        const DebugRecord *record = &function->debug_records.items[number - 1];
        vector_push(function->arena, &function->debug_records,
                    (DebugRecord){DEBUG_VALUE, before, value, record->variable, record->expression, record->location});
    }
}

void declare_piece(const Declarations *declarations, Value alloca, Value piece, uint32_t offset, uint32_t size) {
    Function *function = declarations->function;
    for (uint32_t number = first_declaration(declarations, alloca); number; number = declarations->next[number - 1]) {
        DebugRecord record = function->debug_records.items[number - 1];
        const MetadataNode *whole = metadata_at(function->module, record.expression);
        uint64_t start = whole->count == FRAGMENT_FIELDS ? whole->fields[2] : 0;
        const uint64_t fields[FRAGMENT_FIELDS] = {0, EXPRESSION_FRAGMENT, start + UINT64_C(8) * offset,
                                                  UINT64_C(8) * size};
        if (size != constant_bits(function, operand(function, alloca, 0)))
            record.expression =
                add_metadata(function->module, &(MetadataNode){DI_EXPRESSION, .count = FRAGMENT_FIELDS}, fields);
        record.value = piece;
        vector_push(function->arena, &function->debug_records, record);
    }
}

void drop_erased_declarations(const Declarations *declarations) {
    Function *function = declarations->function;
    uint32_t kept = 0;
    FOR_EACH(record, &function->debug_records) {
        Value place = resolve(function, record->value);
        bool is_of_phi = record->kind == DEBUG_VALUE && SAME(record->before, record->value);
        bool is_of_alloca = record->kind == DEBUG_DECLARE && first_declaration(declarations, place);
        bool is_gone = (is_of_phi || is_of_alloca) && opcode_of(function, place) == OP_ERASED;
        if (!is_gone) function->debug_records.items[kept++] = *record;
    }
    function->debug_records.count = kept;
}
