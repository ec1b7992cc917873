// Prints metadata. A node is numbered when it is first mentioned and defined later from a queue, so nothing recurses.
#include "ir/debug_records.h"
#include "llvm/print/printer.h"

static void put_numbered(Printer *printer, uint64_t key) {
    uint32_t *number = integer_map_slot(printer->arena, &printer->node_numbers, key);
    if (!*number) {
        vector_push(printer->arena, &printer->nodes, key);
        *number = printer->nodes.count;
    }
    put_number(printer, "!", *number - 1);
}

// The operations of an expression that take arguments, beside those that debug_records.h names.
enum {
    EXPRESSION_SIGNED_CONSTANT = 0x11,
    EXPRESSION_PLUS_CONSTANT = 0x23,
    EXPRESSION_REGISTER = 0x90,
    EXPRESSION_BASE_REGISTER = 0x92,
    EXPRESSION_SIZED_LOAD = 0x94,
    EXPRESSION_CONVERT = 0x1001,
    EXPRESSION_TAG_OFFSET = 0x1002,
    EXPRESSION_ENTRY_VALUE = 0x1003,
    EXPRESSION_ARGUMENT = 0x1005,
    EXPRESSION_SIGNED_BITS = 0x1006,
    EXPRESSION_UNSIGNED_BITS = 0x1007,
};

static unsigned operation_argument_count(uint64_t operation) {
    switch (operation) {
    case EXPRESSION_BASE_REGISTER:
    case EXPRESSION_FRAGMENT:
    case EXPRESSION_CONVERT:
    case EXPRESSION_SIGNED_BITS:
    case EXPRESSION_UNSIGNED_BITS: return 2;
    case EXPRESSION_CONSTANT:
    case EXPRESSION_SIGNED_CONSTANT:
    case EXPRESSION_PLUS_CONSTANT:
    case EXPRESSION_REGISTER:
    case EXPRESSION_SIZED_LOAD:
    case EXPRESSION_TAG_OFFSET:
    case EXPRESSION_ENTRY_VALUE:
    case EXPRESSION_ARGUMENT: return 1;
    default: return 0;
    }
}

static void put_word_or_number(const Printer *printer, Vocabulary vocabulary, uint64_t number) {
    const char *word = word_for(vocabulary, number);
    if (word)
        put(printer, word);
    else
        put_number(printer, "", number);
}

static void put_debug_expression(const Printer *printer, const MetadataNode *node) {
    put(printer, "!DIExpression(");
    for (uint32_t position = 1, arguments = 0; position < node->count; position++) {
        if (position > 1) put(printer, ", ");
        if (arguments) {
            put_number(printer, "", node->fields[position]);
            arguments--;
        } else {
            put_word_or_number(printer, WORDS_DWARF_OPERATION, node->fields[position]);
            arguments = operation_argument_count(node->fields[position]);
        }
    }
    put(printer, ")");
}

void put_metadata(Printer *printer, Metadata name) {
    const MetadataNode *node = metadata_at(printer->module, name);
    if (is_exported_as_null(printer->module, name)) {
        put(printer, "null");
    } else if (node->kind == METADATA_STRING) {
        put(printer, "!");
        spell_string(node->string, printer->output);
    } else if (node->kind == METADATA_CONSTANT) {
        Function *pool = function_create(printer->module, NULL, printer->scratch, printer->scratch);
        put_typed_value(printer, pool, create_value(pool, node->constant));
    } else if (node->kind == METADATA_EXPRESSION) {
        put_typed_value(printer, node->expression.pool, node->expression.value);
    } else if (node->kind == DI_EXPRESSION) {
        put_debug_expression(printer, node);
    } else {
        put_numbered(printer, name.index);
    }
}

static void put_flag_set(const Printer *printer, Vocabulary vocabulary, uint64_t flags) {
    uint64_t rest = append_flag_words(printer->output, vocabulary, flags, " | ");
    if (rest || !flags) put_number(printer, rest == flags ? "" : " | ", rest);
}

static void put_debug_field(Printer *printer, DebugFormat format, uint64_t number) {
    Metadata name = {(uint32_t)number};
    const MetadataNode *node = metadata_at(printer->module, format_is_node(format) ? name : NO_METADATA);
    if (format == FORMAT_STRING)
        spell_string(metadata_string(printer->module, name), printer->output);
    else if (format == FORMAT_BOUND && node->kind == METADATA_CONSTANT && type_is_integer(node->constant.type) &&
             node->constant.opcode == OP_CONSTANT)
        buffer_append_signed(printer->output,
                             sign_extend(metadata_integer(printer->module, name, 0), type_width(node->constant.type)));
    else if (format_is_node(format))
        put_metadata(printer, name);
    else if (format == FORMAT_SIGNED)
        buffer_append_signed(printer->output, (int64_t)number);
    else if (format == FORMAT_BOOLEAN || format == FORMAT_HEADER_BIT)
        put(printer, number ? "true" : "false");
    else if (format >= FORMAT_FLAGS)
        put_flag_set(printer, vocabulary_of_format(format), number);
    else if (format >= FORMAT_TAG)
        put_word_or_number(printer, vocabulary_of_format(format), number);
    else
        put_number(printer, "", number - (format == FORMAT_SUCCESSOR));
}

static void put_debug_node(Printer *printer, const MetadataNode *node) {
    DebugSchema schema = debug_schema(node->kind);
    put(printer, "!");
    put(printer, schema.fields[0].name);
    put(printer, "(");
    const char *separator = "";
    for (uint32_t position = 1; position < schema.count; position++) {
        const DebugField *field = &schema.fields[position];
        if (!field->is_required && node->fields[position] == field->absent) continue;
        put(printer, separator);
        put(printer, field->name);
        put(printer, ": ");
        bool is_unsigned =
            node->kind == DI_ENUMERATOR && field->format == FORMAT_SIGNED && node->fields[DI_ENUMERATOR_IS_UNSIGNED];
        put_debug_field(printer, is_unsigned ? FORMAT_NUMBER : field->format, node->fields[position]);
        separator = ", ";
    }
    put(printer, ")");
}

static void put_node(Printer *printer, const MetadataNode *node) {
    if (node->is_distinct) put(printer, "distinct ");
    if (node->kind != METADATA_TUPLE) {
        put_debug_node(printer, node);
        return;
    }
    put(printer, "!{");
    for (uint32_t position = 0; position < node->count; position++) {
        if (position) put(printer, ", ");
        put_metadata(printer, (Metadata){(uint32_t)node->fields[position]});
    }
    put(printer, "}");
}

static void put_location_node(Printer *printer, const SourceLocation *location) {
    put_number(printer, location->instance ? "distinct !DILocation(line: " : "!DILocation(line: ", location->line);
    if (location->column) put_number(printer, ", column: ", location->column);
    put(printer, ", scope: ");
    put_metadata(printer, location->scope);
    if (location->inlined_at.index) {
        put(printer, ", inlinedAt: ");
        put_numbered(printer, LOCATION_KEY | location->inlined_at.index);
    }
    put(printer, ")");
}

static void put_named_metadata(Printer *printer, const NamedMetadata *list) {
    put(printer, "!");
    spell_metadata_name(list->name, printer->output);
    put(printer, " = !{");
    FOR_EACH(node, &list->nodes) {
        if (node != list->nodes.items) put(printer, ", ");
        put_metadata(printer, *node);
    }
    put(printer, "}\n");
}

void put_metadata_definitions(Printer *printer) {
    Module *module = printer->module;
    if (module->metadata->named.count || printer->nodes.count) put(printer, "\n");
    FOR_EACH(list, &module->metadata->named) put_named_metadata(printer, list);
    for (uint32_t number = 0; number < printer->nodes.count; number++) {
        uint64_t key = printer->nodes.items[number];
        put_number(printer, "!", number);
        put(printer, " = ");
        if (key & LOCATION_KEY)
            put_location_node(printer, interned_data(module, (Interned){(uint32_t)key}));
        else
            put_node(printer, metadata_at(module, (Metadata){(uint32_t)key}));
        put(printer, "\n");
        arena_reset(printer->scratch);
    }
}

void put_symbol_attachments(Printer *printer, const Symbol *symbol, const char *separator) {
    const Attachment *attachments = interned_data(printer->module, symbol->attachments);
    size_t count = interned_string(printer->module, symbol->attachments).length / sizeof *attachments;
    for (size_t index = 0; index < count; index++) {
        put(printer, separator);
        put(printer, "!");
        spell_metadata_name(interned_string(printer->module, attachments[index].kind), printer->output);
        put(printer, " ");
        put_metadata(printer, attachments[index].node);
    }
}

static void put_hint(Printer *printer, const Hint *hint) {
    put(printer, ", !");
    put(printer, attachment_name(hint->kind));
    put(printer, " ");
    if (hint->node.index) {
        put_metadata(printer, hint->node);
        return;
    }
    put(printer, hint->kind == ATTACHMENT_PROF ? "!{!\"branch_weights\", " : "!{");
    for (uint32_t index = 0; index < hint->count; index++) {
        if (index) put(printer, ", ");
        put_type(printer, hint->type);
        put(printer, " ");
        buffer_append_signed(printer->output, sign_extend(hint->numbers[index], type_width(hint->type)));
    }
    put(printer, "}");
}

void put_instruction_attachments(Printer *printer, Value value) {
    Interned location = exported_location(printer->function, value, printer->subprogram);
    if (location.index) {
        put(printer, ", !dbg ");
        put_numbered(printer, LOCATION_KEY | location.index);
    }
    HintVector hints = exported_hints(printer->function, value, &printer->edge_counts, printer->scratch);
    FOR_EACH(hint, &hints) put_hint(printer, hint);
}

void put_debug_record(Printer *printer, const DebugRecord *record) {
    if (!printer->subprogram.index) return;
    put(printer, record->kind == DEBUG_LABEL     ? "    #dbg_label("
                 : record->kind == DEBUG_DECLARE ? "    #dbg_declare("
                                                 : "    #dbg_value(");
    if (record->kind != DEBUG_LABEL) {
        Value value = exported_record_value(printer->function, record);
        if (value.index)
            put_typed_value(printer, printer->function, value);
        else
            put(printer, gives_constant(printer->function->module, record) ? "ptr null" : "ptr poison");
        put(printer, ", ");
    }
    put_metadata(printer, record->variable);
    if (record->kind != DEBUG_LABEL) {
        put(printer, ", ");
        put_metadata(printer, record->expression);
    }
    put(printer, ", ");
    put_numbered(printer, LOCATION_KEY | record->location.index);
    put(printer, ")\n");
}
