// Where a debug record stands, and the forms of DI_EXPRESSION that passes make. A record that has no value, and whose
// expression is a constant, EXPRESSION_VALUE and perhaps a fragment, gives its variable that constant.
#pragma once

#include "ir/debug_info.h"

// DW_OP_constu, DW_OP_stack_value and DW_OP_LLVM_fragment.
enum { EXPRESSION_CONSTANT = 0x10, EXPRESSION_VALUE = 0x9f, EXPRESSION_FRAGMENT = 0x1000 };

// Of an expression that only names a piece: the unused first, the operation, an offset and a size in bits.
enum { FRAGMENT_FIELDS = 4 };

// Whether it does nothing, or only names a piece of its variable.
static inline bool is_plain_expression(const MetadataNode *expression) {
    return expression->kind == DI_EXPRESSION &&
           (expression->count == 1 ||
            (expression->count == FRAGMENT_FIELDS && expression->fields[1] == EXPRESSION_FRAGMENT));
}

// LLVM takes poison for a lost value, so for it such a record is given a null pointer that the expression ignores.
static inline bool gives_constant(const Module *module, const DebugRecord *record) {
    const MetadataNode *expression = metadata_at(module, record->expression);
    return expression->kind == DI_EXPRESSION && expression->count >= 4 &&
           expression->fields[1] == EXPRESSION_CONSTANT && expression->fields[3] == EXPRESSION_VALUE;
}

// The instruction that a record now precedes, or none if its code is gone. An erased terminator leads nowhere, so a
// record that stood before one follows what came before it.
Value record_anchor(const Function *function, const DebugRecord *record);
