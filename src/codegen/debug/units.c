// Writes the compile units, each with its functions, its global variables and the types that they need.
#include "codegen/debug/expressions.h"
#include "codegen/debug/unit.h"
#include "obj/dwarf.h"

enum { EMISSION_FULL = 1 };

// What the module holds of the things that units describe.
typedef struct {
    IntegerMap variable_symbols; // by the node of a global expression: the symbol's index
    IntegerMap unit_numbers;     // by node: one more than the place in `functions`
    NotesVector *functions;
} Contents;

static Contents find_contents(const DebugWriter *writer, const NamedMetadata *units) {
    const Emitter *emitter = writer->emitter;
    const Module *module = emitter->module;
    Contents contents = {.functions = NEW_ARRAY(emitter->arena, NotesVector, units->nodes.count)};
    for (uint32_t index = 0; index < units->nodes.count; index++)
        *integer_map_slot(emitter->arena, &contents.unit_numbers, units->nodes.items[index].index) = index + 1;
    FOR_EACH(notes, &writer->functions) {
        uint32_t number = integer_map_get(
            &contents.unit_numbers, debug_node(module, (*notes)->subprogram, DI_SUBPROGRAM, DI_SUBPROGRAM_UNIT).index);
        if (number) vector_push(emitter->arena, &contents.functions[number - 1], *notes);
    }
    FOR_EACH(symbol, &emitter->order) {
        Metadata node = is_emitted(*symbol) ? symbol_attachment(module, *symbol, STRING("dbg")) : NO_METADATA;
        if (node.index) *integer_map_slot(emitter->arena, &contents.variable_symbols, node.index) = (*symbol)->index;
    }
    return contents;
}

static void locate_global(DebugUnit *unit, Entry *entry, const Symbol *symbol, Metadata expression) {
    DebugWriter *writer = unit->tables->writer;
    ExpressionShape shape = expression_shape(unit->module, expression);
    if (!shape.is_supported || shape.bit_size || (!symbol && !shape.is_computed)) return;
    Buffer bytes = {.arena = unit->tables->arena};
    StreamValue address = {0};
    if (symbol) {
        address = address_value(writer->emitter, symbol, 0);
        buffer_append_little_endian(&bytes, symbol->thread_local_model ? DW_OP_const4u : DW_OP_addr,
                                    1 + DWARF_ADDRESS_SIZE);
        if (symbol->thread_local_model) buffer_append_byte(&bytes, (char)DW_OP_GNU_push_tls_address);
        if (symbol->thread_local_model) address.specifier = writer->tls_specifier;
    }
    append_operations(unit->module, expression, &bytes);
    if (shape.is_computed) buffer_append_byte(&bytes, (char)DW_OP_stack_value);
    add_expression(unit->tables, entry, DW_AT_location, buffer_string(&bytes), address);
}

// A static variable of a function goes inside that function's entry, if it has one.
static void describe_globals(DebugUnit *unit, Metadata list, const Contents *contents,
                             const IntegerMap *function_numbers, Entry *const *functions) {
    const Module *module = unit->module;
    IntegerMap located = {0};
    for (uint32_t index = 0; index < metadata_count(module, list); index++) {
        Metadata global = metadata_operand(module, list, index);
        Metadata variable = debug_node(module, global, DI_GLOBAL_EXPRESSION, DI_GLOBAL_EXPRESSION_VARIABLE);
        Entry *entry = entry_for(unit, variable);
        if (!entry || (*integer_map_slot(unit->tables->arena, &located, variable.index))++) continue;
        uint32_t owner = integer_map_get(
            function_numbers, debug_node(module, variable, DI_GLOBAL_VARIABLE, DI_GLOBAL_VARIABLE_SCOPE).index);
        if (owner && !entry->parent) adopt_entry(functions[owner - 1], entry);
        uint32_t symbol = integer_map_get(&contents->variable_symbols, global.index);
        locate_global(unit, entry, symbol ? symbol_at(module, symbol) : NULL,
                      debug_node(module, global, DI_GLOBAL_EXPRESSION, DI_GLOBAL_EXPRESSION_EXPRESSION));
    }
}

static void describe_root(DebugUnit *unit, Metadata node, const NotesVector *functions) {
    DebugTables *tables = unit->tables;
    const Module *module = unit->module;
    Metadata file = debug_node(module, node, DI_COMPILE_UNIT, DI_COMPILE_UNIT_FILE);
    describe_node(unit, unit->root, node);
    add_string(tables, unit->root, DW_AT_name,
               metadata_string(module, debug_node(module, file, DI_FILE, DI_FILE_NAME)));
    add_string(tables, unit->root, DW_AT_comp_dir,
               metadata_string(module, debug_node(module, file, DI_FILE, DI_FILE_DIRECTORY)));
    add_address(tables, unit->root, DW_AT_stmt_list, DW_FORM_sec_offset, tables->lines);
    if (!functions->count) return;
    add_address(tables, unit->root, DW_AT_low_pc, DW_FORM_addr, (StreamValue){0});
    add_address(tables, unit->root, DW_AT_ranges, DW_FORM_sec_offset, next_in(&tables->ranges));
    FOR_EACH(notes, functions)
        append_absolute_range(tables, &tables->ranges, (*notes)->addresses[0],
                              (*notes)->addresses[(*notes)->notes.count]);
    end_list(tables, &tables->ranges);
}

static void describe_unit(DebugTables *tables, Metadata node, const NotesVector *functions, const Contents *contents) {
    static const unsigned kept_lists[] = {DI_COMPILE_UNIT_ENUMS, DI_COMPILE_UNIT_RETAINED_TYPES,
                                          DI_COMPILE_UNIT_IMPORTS};
    const Module *module = tables->writer->emitter->module;
    uint64_t emission = debug_number(module, node, DI_COMPILE_UNIT, DI_COMPILE_UNIT_EMISSION_KIND);
    if (!emission) return;
    DebugUnit unit = {tables, module, create_entry(tables, DW_TAG_compile_unit, NULL), emission == EMISSION_FULL,
                      .expressions = {{.arena = tables->arena}, {.arena = tables->arena}}};
    describe_root(&unit, node, functions);
    Entry **entries = NEW_ARRAY(tables->arena, Entry *, functions->count);
    IntegerMap numbers = {0};
    for (uint32_t index = 0; index < functions->count; index++) {
        entries[index] = describe_function(&unit, functions->items[index]);
        *integer_map_slot(tables->arena, &numbers, functions->items[index]->subprogram.index) = index + 1;
    }
    describe_calls(&unit, functions);
    describe_globals(&unit, debug_node(module, node, DI_COMPILE_UNIT, DI_COMPILE_UNIT_GLOBALS), contents, &numbers,
                     entries);
    for (size_t which = 0; which < COUNT_OF(kept_lists); which++) {
        Metadata list = debug_node(module, node, DI_COMPILE_UNIT, kept_lists[which]);
        for (uint32_t index = 0; index < metadata_count(module, list); index++)
            entry_for(&unit, metadata_operand(module, list, index));
    }
    complete_entries(&unit);
    write_unit(tables, unit.root);
}

void finish_debug_information(DebugWriter *writer) {
    const NamedMetadata *units = find_named_metadata(writer->emitter->module, STRING("llvm.dbg.cu"));
    Contents contents = find_contents(writer, units);
    DebugTables *tables = create_debug_tables(writer);
    for (uint32_t index = 0; index < units->nodes.count; index++)
        describe_unit(tables, units->nodes.items[index], &contents.functions[index], &contents);
    write_debug_tables(tables);
}
