// Numbers and writes types and attributes. A type is numbered after those that it contains.
#include "llvm/spell.h"
#include "llvm/text/parser.h"
#include "llvm/write/writer.h"

void add_characters(Writer *writer, String string) {
    for (size_t index = 0; index < string.length; index++) add_field(writer, (uint8_t)string.data[index]);
}

void finish_record(Writer *writer, unsigned code, uint32_t start) {
    write_record(&writer->bits, code, writer->stack.items + start, writer->stack.count - start);
    writer->stack.count = start;
}

uint32_t finish_table_record(Writer *writer, RecordTable *table, unsigned code, uint32_t start) {
    add_field(writer, code);
    uint32_t count = writer->stack.count - start;
    String key = {(const char *)(writer->stack.items + start), count * sizeof(uint64_t)};
    writer->stack.count = start;
    uint32_t number = string_map_get(&table->numbers, key);
    if (number) return number - 1;
    uint64_t *fields = arena_copy(writer->arena, key.data, key.length);
    vector_push(writer->arena, &table->records, (Fields){fields, count - 1});
    *string_map_slot(writer->arena, &table->numbers, (String){(const char *)fields, key.length}) = table->records.count;
    return table->records.count - 1;
}

uint32_t string_number(Writer *writer, RecordTable *table, unsigned code, String string) {
    uint32_t start = begin_record(writer);
    add_characters(writer, string);
    return finish_table_record(writer, table, code, start);
}

void write_table(Writer *writer, const RecordTable *table) {
    FOR_EACH(record, &table->records) write_record(&writer->bits, stored_code(record), record->items, record->count);
}

// Returns the record's code. An opaque type's fields are its name.
static unsigned add_type_fields(Writer *writer, Type type) {
    const Module *module = writer->module;
    if (type_is_vector(type) || type_kind(type) == KIND_ARRAY) {
        add_field(writer, type_member_count(module, type));
        add_field(writer, type_number(writer, type_member(module, type, 0).type));
        if (type_is_scalable(type)) add_field(writer, true);
        return type_is_vector(type) ? TYPE_CODE_VECTOR : TYPE_CODE_ARRAY;
    }
    switch (type_kind(type)) {
    case KIND_VOID: return TYPE_CODE_VOID;
    case KIND_INTEGER: add_field(writer, type_width(type)); return TYPE_CODE_INTEGER;
    case KIND_POINTER: add_field(writer, type_address_space(type)); return TYPE_CODE_POINTER;
    case KIND_OPAQUE: add_characters(writer, opaque_type_name(module, type)); return TYPE_CODE_NAME;
    case KIND_STRUCT:
        add_field(writer, aggregate_of(module, type)->is_packed);
        for (uint64_t index = 0; index < type_member_count(module, type); index++)
            add_field(writer, type_number(writer, type_member(module, type, index).type));
        return TYPE_CODE_STRUCT;
    default: {
        unsigned code = 0;
        while (SIMPLE_TYPES[code] != type.index) code++;
        return code;
    }
    }
}

uint32_t type_number(Writer *writer, Type type) {
    uint32_t known = integer_map_get(&writer->type_numbers, type.index);
    if (known) return known - 1;
    uint32_t start = begin_record(writer);
    uint32_t number = finish_table_record(writer, &writer->types, add_type_fields(writer, type), start);
    *integer_map_slot(writer->arena, &writer->type_numbers, type.index) = number + 1;
    return number;
}

uint32_t function_type_number(Writer *writer, const Signature *signature) {
    uint32_t start = begin_record(writer);
    add_field(writer, signature->is_variadic);
    add_field(writer, type_number(writer, signature->result.type));
    for (uint32_t position = 0; position < signature->fixed_count; position++)
        add_field(writer, type_number(writer, signature->parameters[position].type));
    return finish_table_record(writer, &writer->types, TYPE_CODE_FUNCTION, start);
}

void write_types(Writer *writer) {
    begin_bit_block(&writer->bits, BLOCK_TYPES);
    write_record(&writer->bits, TYPE_CODE_COUNT, &(uint64_t){writer->types.records.count}, 1);
    FOR_EACH(record, &writer->types.records) {
        write_record(&writer->bits, stored_code(record), record->items, record->count);
        if (stored_code(record) == TYPE_CODE_NAME) write_record(&writer->bits, TYPE_CODE_OPAQUE, &(uint64_t){0}, 1);
    }
    end_bit_block(&writer->bits);
}

static void add_terminated(Writer *writer, String string) {
    add_characters(writer, string);
    add_field(writer, 0);
}

static void add_attribute_fields(Writer *writer, const Attribute *attribute) {
    if (attribute->kind == ATTRIBUTE_STRING) {
        add_field(writer, attribute->value.length ? GROUP_KEY_AND_VALUE : GROUP_KEY);
        add_terminated(writer, attribute->key);
        if (attribute->value.length) add_terminated(writer, attribute->value);
        return;
    }
    AttributeArgument argument = attribute_argument(attribute->kind);
    bool is_range = attribute->kind == ATTRIBUTE_RANGE;
    add_field(writer, is_range                    ? GROUP_RANGE
                      : argument == ARGUMENT_NONE ? GROUP_FLAG
                      : argument == ARGUMENT_TYPE ? GROUP_TYPE
                                                  : GROUP_NUMBER);
    add_field(writer, attribute->kind);
    if (is_range) {
        unsigned width = type_width(attribute->type);
        add_field(writer, width);
        add_field(writer, encode_signed(sign_extend(attribute->range.lower, width)));
        add_field(writer, encode_signed(sign_extend(attribute->range.upper, width)));
    } else if (argument != ARGUMENT_NONE) {
        add_field(writer, argument == ARGUMENT_TYPE ? type_number(writer, attribute->type) : attribute->number);
    }
}

// Adds the group's number, from 1, to the list in the making.
static void add_group(Writer *writer, uint32_t target, AttributeVector *list, Interned other) {
    if (other.index)
        parse_attribute_text(writer->module, interned_string(writer->module, other), writer->scratch, list);
    if (!list->count) return;
    uint32_t start = begin_record(writer);
    add_field(writer, target);
    FOR_EACH(attribute, list) add_attribute_fields(writer, attribute);
    add_field(writer, finish_table_record(writer, &writer->groups, ATTRIBUTES_GROUP, start) + 1);
    list->count = 0;
}

uint32_t attribute_list_number(Writer *writer, const Signature *signature) {
    uint32_t start = begin_record(writer);
    Attribute room[16];
    AttributeVector list = {room, 0, COUNT_OF(room)};
    list_function_attributes(writer->module, &signature->attributes, writer->scratch, &list);
    add_group(writer, GROUP_FOR_FUNCTION, &list, signature->attributes.other);
    for (uint32_t target = 0; target <= signature->count; target++) {
        const Parameter *parameter = target ? &signature->parameters[target - 1] : &signature->result;
        list_parameter_attributes(writer->module, parameter, writer->scratch, &list);
        add_group(writer, target, &list, parameter->other);
    }
    return writer->stack.count == start
               ? 0
               : finish_table_record(writer, &writer->attribute_lists, ATTRIBUTES_LIST, start) + 1;
}

void write_numbered_table(Writer *writer, BlockKind kind, const RecordTable *table, uint32_t first) {
    begin_bit_block(&writer->bits, kind);
    FOR_EACH(record, &table->records) {
        uint32_t start = begin_record(writer);
        add_field(writer, first++);
        FOR_EACH(field, record) add_field(writer, *field);
        finish_record(writer, stored_code(record), start);
    }
    end_bit_block(&writer->bits);
}

void write_attributes(Writer *writer) {
    write_numbered_table(writer, BLOCK_ATTRIBUTE_GROUPS, &writer->groups, 1);
    begin_bit_block(&writer->bits, BLOCK_ATTRIBUTE_LISTS);
    write_table(writer, &writer->attribute_lists);
    end_bit_block(&writer->bits);
}
