// Prints a function's header and attributes, and numbers and prints its blocks.
#include "ir/metadata.h"
#include "llvm/print/printer.h"

static void put_attributes(Printer *printer, const AttributeVector *list, Interned other, bool is_group) {
    FOR_EACH(attribute, list) {
        put(printer, " ");
        if (is_group && attribute->kind == ATTRIBUTE_ALIGNSTACK)
            put_number(printer, "alignstack=", attribute->number);
        else
            spell_attribute(printer->module, attribute, printer->output);
    }
    if (!other.index) return;
    put(printer, " ");
    buffer_append_string(printer->output, interned_string(printer->module, other));
}

void put_parameter_attributes(Printer *printer, const Parameter *parameter) {
    Attribute room[8];
    AttributeVector list = {room, 0, COUNT_OF(room)};
    list_parameter_attributes(printer->module, parameter, printer->scratch, &list);
    put_attributes(printer, &list, parameter->other, false);
}

void put_function_attributes(Printer *printer, const FunctionAttributes *attributes) {
    AttributeVector list = {0};
    list_function_attributes(printer->module, attributes, printer->scratch, &list);
    put_attributes(printer, &list, attributes->other, true);
}

void put_attribute_group(Printer *printer, const FunctionAttributes *attributes) {
    if (printer->is_dump || !memcmp(attributes, &(FunctionAttributes){0}, sizeof *attributes)) return;
    String key = {(const char *)attributes, sizeof *attributes};
    if (!string_map_get(&printer->group_numbers, key)) {
        vector_push(printer->arena, &printer->groups, arena_copy(printer->arena, attributes, sizeof *attributes));
        key.data = (const char *)vector_last(&printer->groups);
        *string_map_slot(printer->arena, &printer->group_numbers, key) = printer->groups.count;
    }
    put_number(printer, " #", string_map_get(&printer->group_numbers, key) - 1);
}

// Where the data layout names a space for code, that is what an omitted one means.
static void put_code_address_space(Printer *printer, uint32_t space) {
    if (space || string_contains(printer->module->layout.text, STRING("P")))
        buffer_format(printer->output, " addrspace(%u)", space);
}

void put_signature_start(Printer *printer, const Signature *signature, Type callee) {
    const char *convention = word_for(WORDS_CONVENTION, signature->convention);
    if (!convention)
        put_number(printer, " cc ", signature->convention);
    else if (signature->convention != CONVENTION_C)
        buffer_format(printer->output, " %s", convention);
    put_parameter_attributes(printer, &signature->result);
    if (type_is_pointer(callee)) put_code_address_space(printer, type_address_space(callee));
    put(printer, " ");
    put_type(printer, signature->result.type);
}

void put_parameter_types(Printer *printer, const Signature *signature) {
    put(printer, " (");
    for (uint32_t position = 0; position < signature->fixed_count; position++) {
        if (position) put(printer, ", ");
        put_type(printer, signature->parameters[position].type);
    }
    put(printer, !signature->is_variadic ? ")" : signature->fixed_count ? ", ...)" : "...)");
}

void put_block(const Printer *printer, Block block) {
    put(printer, "%");
    buffer_append_string(printer->output, printer->block_names[block.index].length ? printer->block_names[block.index]
                                                                                   : STRING("erased"));
}

// Empty unless the block has a name that is its alone, and unlike those that the printer makes up.
static String name_block(Printer *printer, const BasicBlock *block, IntegerMap *used) {
    if (block->address_label) return string_format(printer->scratch, "address.%u", block->address_label);
    String name = interned_string(printer->module, block->name);
    if (!name.length || string_starts_with(name, STRING("address.")) || string_starts_with(name, STRING("pair.")) ||
        (*integer_map_slot(printer->scratch, used, block->name.index))++)
        return (String){0};
    Buffer spelled = {.arena = printer->scratch};
    spell_name(name, &spelled);
    return buffer_string(&spelled);
}

static void number_values(Printer *printer, const BlockVector *blocks) {
    const Function *function = printer->function;
    printer->value_numbers = NEW_ARRAY(printer->scratch, uint32_t, function->value_count);
    printer->block_names = NEW_ARRAY(printer->scratch, String, function->blocks.count);
    IntegerMap used_names = {0};
    uint32_t next = 0;
    for (; next < function->argument_count; next++) printer->value_numbers[argument_value(next).index] = next;
    FOR_EACH(block, blocks) {
        String *name = &printer->block_names[block->index];
        *name = name_block(printer, block_at(function, *block), &used_names);
        if (!name->length) {
            Buffer digits = {.arena = printer->scratch};
            buffer_append_unsigned(&digits, next++);
            *name = buffer_string(&digits);
        }
        FOR_EACH_INSTRUCTION(value, function, *block)
            if (!type_is_void(type_of(function, value))) printer->value_numbers[value.index] = next++;
    }
}

static void put_body(Printer *printer, const Function *function) {
    printer->function = function;
    printer->subprogram = symbol_attachment(printer->module, function->symbol, STRING("dbg"));
    printer->edge_counts = count_switch_edges(function, printer->scratch);
    BlockVector blocks = exported_blocks(function, printer->scratch);
    RecordIndex records = index_debug_records(function, printer->scratch);
    number_values(printer, &blocks);
    put(printer, " {\n");
    FOR_EACH(block, &blocks) {
        if (block != blocks.items) put(printer, "\n");
        if (block != blocks.items || block_at(function, *block)->name.index) {
            buffer_append_string(printer->output, printer->block_names[block->index]);
            put(printer, ":\n");
        }
        FOR_EACH_INSTRUCTION(value, function, *block) {
            for (uint32_t place = records.starts[value.index]; place < records.starts[value.index + 1]; place++)
                put_debug_record(printer, &function->debug_records.items[records.order[place]]);
            put_instruction(printer, value);
        }
    }
    put(printer, "}");
}

static void put_parameters(Printer *printer, const Signature *signature, const Function *body) {
    uint32_t count = body ? body->argument_count : signature->count;
    put(printer, "(");
    for (uint32_t position = 0; position < count; position++) {
        if (position) put(printer, ", ");
        put_type(printer, body ? type_of(body, argument_value(position)) : signature->parameters[position].type);
        if (position < signature->count) put_parameter_attributes(printer, &signature->parameters[position]);
        if (body) put_number(printer, " %", position);
    }
    put(printer, !signature->is_variadic ? ")" : count ? ", ...)" : "...)");
}

void put_function(Printer *printer, const Symbol *symbol, const Function *body) {
    Symbol shown = exported_function(symbol, body);
    const Signature *signature = shown.signature;
    put(printer, body ? "define " : "declare");
    if (!body) {
        put_symbol_attachments(printer, &shown, " ");
        put(printer, " ");
    }
    put_linkage(printer, &shown);
    printer->output->count--; // the space
    put_signature_start(printer, signature, TYPE_VOID);
    put(printer, " ");
    put_symbol(printer, symbol);
    put_parameters(printer, signature, body);
    if (symbol->address_significance)
        buffer_format(printer->output, " %s", word_for(WORDS_ADDRESS_SIGNIFICANCE, symbol->address_significance));
    put_code_address_space(printer, symbol->address_space);
    put_attribute_group(printer, &signature->attributes);
    put_placement(printer, &shown, " ");
    if (shown.personality) {
        put(printer, " personality ptr ");
        put_symbol(printer, shown.personality);
    }
    if (body) {
        put_symbol_attachments(printer, symbol, " ");
        put_body(printer, body);
    }
    put(printer, "\n");
}
