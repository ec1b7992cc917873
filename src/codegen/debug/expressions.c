// Checks and translates debug expressions. One that names several values, or converts between types, is not supported.
#include "codegen/debug/expressions.h"

#include "obj/dwarf_entries.h"
#include "obj/leb128.h"

enum { UNSUPPORTED = -1 };

static int argument_count(uint64_t operation) {
    if (operation == EXPRESSION_FRAGMENT) return 2;
    if (operation == DW_OP_constu || operation == DW_OP_consts || operation == DW_OP_plus_uconst ||
        operation == DW_OP_deref_size)
        return 1;
    bool is_plain = operation == DW_OP_deref || operation == DW_OP_stack_value ||
                    (operation >= DW_OP_and && operation <= DW_OP_xor) ||
                    (operation >= DW_OP_eq && operation <= DW_OP_ne) ||
                    (operation >= DW_OP_lit0 && operation < DW_OP_reg0);
    return is_plain ? 0 : UNSUPPORTED;
}

ExpressionShape expression_shape(const Module *module, Metadata expression) {
    const MetadataNode *node = metadata_at(module, expression);
    ExpressionShape shape = {.is_supported = true};
    if (node->kind != DI_EXPRESSION) return shape;
    for (uint32_t position = 1; position < node->count; position++) {
        const uint64_t *operation = &node->fields[position];
        int count = argument_count(*operation);
        shape.is_supported &= count != UNSUPPORTED && position + (uint32_t)count < node->count;
        if (!shape.is_supported) break;
        position += (uint32_t)count;
        shape.is_computed |= *operation == DW_OP_stack_value;
        shape.has_operations |= *operation != EXPRESSION_FRAGMENT && *operation != DW_OP_stack_value;
        if (*operation == EXPRESSION_FRAGMENT) {
            shape.bit_offset = (uint32_t)operation[1];
            shape.bit_size = (uint32_t)operation[2];
        } else {
            shape.ends_in_load = *operation == DW_OP_deref;
        }
    }
    return shape;
}

void append_operations(const Module *module, Metadata expression, Buffer *out) {
    const MetadataNode *node = metadata_at(module, expression);
    for (uint32_t position = 1; node->kind == DI_EXPRESSION && position < node->count; position++) {
        uint64_t operation = node->fields[position];
        if (operation == EXPRESSION_FRAGMENT || operation == DW_OP_stack_value) return;
        buffer_append_byte(out, (char)operation);
        if (!argument_count(operation)) continue;
        uint64_t argument = node->fields[++position];
        if (operation == DW_OP_consts)
            buffer_append_sleb128(out, (int64_t)argument);
        else
            buffer_append_uleb128(out, argument);
    }
}
