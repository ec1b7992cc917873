// Numbers and writes metadata. Nodes wait in a queue, so nothing recurses.
#include "ir/debug_info.h"
#include "llvm/write/writer.h"

static bool is_leaf(const MetadataNode *node) {
    return node->kind < METADATA_TUPLE;
}

uint32_t metadata_number(Writer *writer, Metadata name) {
    bool is_first = is_leaf(metadata_at(writer->module, name));
    uint32_t *place = integer_map_slot(writer->arena, &writer->metadata_places, name.index);
    if (!*place) {
        vector_push(writer->arena, is_first ? &writer->leaves : &writer->nodes, name);
        *place = is_first ? writer->leaves.count : writer->nodes.count;
    }
    return *place - 1 + (is_first ? 0 : writer->leaves.count);
}

// Recurses on the calls that the location is inlined into.
Metadata location_node(Writer *writer, Interned interned) {
    Metadata name = {integer_map_get(&writer->location_nodes, interned.index)};
    if (name.index || !interned.index) return name;
    const SourceLocation *location = interned_data(writer->module, interned);
    uint64_t fields[MOST_DEBUG_FIELDS] = {[DI_LOCATION_LINE] = location->line,
                                          [DI_LOCATION_COLUMN] = location->column,
                                          [DI_LOCATION_SCOPE] = location->scope.index,
                                          [DI_LOCATION_INLINED_AT] = location_node(writer, location->inlined_at).index};
    name = add_metadata(writer->module,
                        &(MetadataNode){DI_LOCATION, location->instance != 0, debug_schema(DI_LOCATION).count}, fields);
    *integer_map_slot(writer->arena, &writer->location_nodes, interned.index) = name.index;
    return name;
}

// Canonical, so that both passes get the same node.
Metadata hint_node(Writer *writer, const Hint *hint) {
    if (hint->node.index) return hint->node;
    Module *module = writer->module;
    Fields fields = {0};
    if (hint->kind == ATTACHMENT_PROF)
        vector_push(
            writer->scratch, &fields,
            add_metadata(module, &(MetadataNode){METADATA_STRING, .string = STRING("branch_weights")}, NULL).index);
    for (uint32_t index = 0; index < hint->count; index++) {
        Value number = integer_constant(writer->pool, hint->type, hint->numbers[index]);
        MetadataNode node = {METADATA_CONSTANT, .constant = *instruction_of(writer->pool, number)};
        vector_push(writer->scratch, &fields, add_metadata(module, &node, NULL).index);
    }
    return canonical_metadata(
        module, add_metadata(module, &(MetadataNode){METADATA_TUPLE, .count = fields.count}, fields.items));
}

uint32_t kind_number(Writer *writer, String name) {
    return string_number(writer, &writer->kinds, METADATA_CODE_KIND, name);
}

void add_symbol_attachments(Writer *writer, const Symbol *symbol) {
    const Attachment *attachments = interned_data(writer->module, symbol->attachments);
    for (size_t index = 0; index < interned_string(writer->module, symbol->attachments).length / sizeof *attachments;
         index++) {
        add_field(writer, kind_number(writer, interned_string(writer->module, attachments[index].kind)));
        add_field(writer, metadata_number(writer, attachments[index].node));
    }
}

static void write_leaf(Writer *writer, const MetadataNode *node) {
    uint32_t start = begin_record(writer);
    if (node->kind == METADATA_STRING) {
        add_characters(writer, node->string);
    } else {
        Initializer constant = node->kind == METADATA_EXPRESSION
                                   ? node->expression
                                   : (Initializer){writer->pool, unique_constant(writer->pool, node->constant)};
        add_field(writer, type_number(writer, type_of(constant.pool, constant.value)));
        add_field(writer, constant_number(writer, constant.pool, constant.value));
    }
    finish_record(writer, node->kind == METADATA_STRING ? METADATA_CODE_STRING : METADATA_CODE_VALUE, start);
}

static uint64_t node_field(Writer *writer, const MetadataNode *node, uint32_t position) {
    uint64_t field = node->fields[position];
    if (node->kind == DI_ENUMERATOR && position != DI_ENUMERATOR_NAME)
        return position == DI_ENUMERATOR_WIDTH ? 64 : encode_signed((int64_t)field);
    if (!field_is_node(node, position)) return field;
    Metadata name = {(uint32_t)field};
    if (is_exported_as_null(writer->module, name)) return 0;
    return metadata_number(writer, name) + (node->kind != DI_LOCATION || position != DI_LOCATION_SCOPE);
}

static void write_node(Writer *writer, const MetadataNode *node) {
    uint32_t start = begin_record(writer);
    unsigned code = node->is_distinct ? METADATA_CODE_DISTINCT_TUPLE : METADATA_CODE_TUPLE;
    uint32_t count = node->count;
    if (node->kind != METADATA_TUPLE) {
        const DebugField *fields = debug_schema(node->kind).fields;
        uint64_t header = fields->version | node->is_distinct;
        // The last fields may be left out, and those that Thimble ignores have no value that means nothing.
        for (; node->kind != DI_EXPRESSION && count > 1 &&
               (fields[count - 1].format == FORMAT_HEADER_BIT || fields[count - 1].format == FORMAT_IGNORED);
             count--)
            header |= node->fields[count - 1] << 1;
        add_field(writer, header);
        code = fields->record;
    }
    for (uint32_t position = node->kind != METADATA_TUPLE; position < count; position++)
        add_field(writer, node_field(writer, node, position));
    finish_record(writer, code, start);
}

static void write_uses(Writer *writer) {
    uint32_t start = begin_record(writer);
    FOR_EACH(list, &writer->module->metadata->named) {
        add_characters(writer, list->name);
        finish_record(writer, METADATA_CODE_NAME, start);
        FOR_EACH(node, &list->nodes) add_field(writer, metadata_number(writer, *node));
        finish_record(writer, METADATA_CODE_NAMED_LIST, start);
    }
    for (uint32_t number = 0; number < writer->globals.count; number++) {
        const Symbol *symbol = writer->globals.items[number];
        if (!symbol->attachments.index || (symbol->kind == SYMBOL_FUNCTION && symbol->is_definition)) continue;
        add_field(writer, number);
        add_symbol_attachments(writer, symbol);
        finish_record(writer, METADATA_CODE_GLOBAL_ATTACHMENT, start);
    }
}

static void write_leaves(Writer *writer) {
    FOR_EACH(leaf, &writer->leaves) write_leaf(writer, metadata_at(writer->module, *leaf));
}

static void write_nodes(Writer *writer) {
    for (uint32_t place = 0; place < writer->nodes.count; place++)
        write_node(writer, metadata_at(writer->module, writer->nodes.items[place]));
}

// Users find what they use, so the first pass goes the other way.
void write_metadata(Writer *writer) {
    if (!writer->bits.output) {
        write_uses(writer);
        write_nodes(writer);
        write_leaves(writer);
        return;
    }
    write_numbered_table(writer, BLOCK_METADATA_KINDS, &writer->kinds, 0);
    begin_bit_block(&writer->bits, BLOCK_METADATA);
    write_leaves(writer);
    write_nodes(writer);
    write_uses(writer);
    end_bit_block(&writer->bits);
}
