// Writes a bitcode file: the module's header and globals, and in their places its tables and bodies.
#include "llvm/write.h"
#include "llvm/write/writer.h"

typedef struct {
    Writer writer;
    Buffer *output;
    Buffer names; // the string table
    IntegerMap comdat_numbers;
    VECTOR(const Comdat *) comdats;
} ModuleWriter;

static const Function *body_of(const Symbol *symbol) {
    return symbol->kind == SYMBOL_FUNCTION && symbol->is_definition ? symbol->body : NULL;
}

static void declare_intrinsic_call(Writer *writer, const Function *function, Value value) {
    IntrinsicCall call = export_intrinsic(function, value, writer->scratch);
    if (string_map_get(&writer->intrinsic_numbers, call.name)) return;
    Signature *signature = intrinsic_call_signature(function, &call, writer->arena);
    for (uint32_t position = 0; position < signature->count; position++) signature->parameters[position].alignment = 0;
    Symbol symbol = {string_copy(writer->arena, call.name), .signature = signature};
    const Symbol *declared = find_symbol(writer->module, call.name);
    if (!declared || !is_exported(declared))
        vector_push(writer->arena, &writer->globals, arena_copy(writer->arena, &symbol, sizeof symbol));
    *string_map_slot(writer->arena, &writer->intrinsic_numbers, symbol.name) =
        declared && is_exported(declared) ? symbol_number(writer, declared) + 1 : writer->globals.count;
}

// Constants are numbered after the globals, and may name blocks, so both must be known first.
static void survey_body(Writer *writer, const Function *function) {
    BlockVector blocks = exported_blocks(function, writer->scratch);
    FOR_EACH(block, &blocks) {
        uint32_t label = block_at(function, *block)->address_label;
        if (label)
            *integer_map_slot(writer->arena, &writer->block_numbers, pair_key(function->symbol->index, label)) =
                (uint32_t)(block - blocks.items) + 1;
        FOR_EACH_INSTRUCTION(value, function, *block)
            if (is_exported_as_call(opcode_of(function, value))) declare_intrinsic_call(writer, function, value);
    }
    arena_reset(writer->scratch);
}

static void add_name(ModuleWriter *file, String name) {
    add_field(&file->writer, file->names.count);
    add_field(&file->writer, name.length);
    if (file->writer.bits.output) buffer_append_string(&file->names, name);
}

static uint64_t comdat_field(ModuleWriter *file, const Comdat *comdat) {
    if (!comdat) return 0;
    uint32_t *number = integer_map_slot(file->writer.arena, &file->comdat_numbers, comdat->index);
    if (!*number) {
        vector_push(file->writer.arena, &file->comdats, comdat);
        *number = file->comdats.count;
    }
    return *number;
}

static void set_object_fields(ModuleWriter *file, const Symbol *symbol, const ObjectFields *places, uint64_t *fields) {
    Writer *writer = &file->writer;
    fields[places->alignment] = bit_length(symbol->alignment);
    if (symbol->section.length)
        fields[places->section] = string_number(writer, &writer->sections, MODULE_SECTION_NAME, symbol->section) + 1;
    fields[places->visibility] = symbol_is_local(symbol) ? VISIBILITY_DEFAULT : symbol->visibility;
    fields[places->unnamed] = symbol->address_significance;
    fields[places->dll_storage] = symbol_is_local(symbol) ? DLL_DEFAULT : symbol->dll_storage;
    fields[places->comdat] = comdat_field(file, symbol->comdat);
    fields[places->dso_local] = symbol->is_dso_local;
}

static void set_variable_fields(ModuleWriter *file, const Symbol *symbol, uint64_t *fields) {
    Writer *writer = &file->writer;
    fields[GLOBAL_TYPE] = type_number(writer, symbol->value_type);
    fields[VARIABLE_FLAGS] = symbol->address_space << 2 | VARIABLE_HAS_TYPE | symbol->is_constant;
    if (symbol->is_definition)
        fields[VARIABLE_INITIALIZER] = constant_number(writer, symbol->initializer.pool, symbol->initializer.value) + 1;
    fields[VARIABLE_THREAD_LOCAL] = symbol->thread_local_model;
    fields[VARIABLE_EXTERNALLY_INITIALIZED] = symbol->is_externally_initialized;
    set_object_fields(file, symbol, &VARIABLE_FIELDS, fields);
}

static void set_function_fields(ModuleWriter *file, const Symbol *symbol, uint64_t *fields) {
    Writer *writer = &file->writer;
    Symbol shown = exported_function(symbol, body_of(symbol));
    fields[GLOBAL_TYPE] = function_type_number(writer, shown.signature);
    fields[GLOBAL_LINKAGE] = LINKAGE_CODES[shown.linkage];
    fields[PROCEDURE_CONVENTION] = shown.signature->convention;
    fields[PROCEDURE_IS_DECLARATION] = !body_of(symbol);
    fields[PROCEDURE_ATTRIBUTES] = attribute_list_number(writer, shown.signature);
    if (shown.personality) fields[PROCEDURE_PERSONALITY] = symbol_number(writer, shown.personality) + 1;
    fields[PROCEDURE_ADDRESS_SPACE] = shown.address_space;
    set_object_fields(file, &shown, &PROCEDURE_FIELDS, fields);
}

static void set_alias_fields(Writer *writer, const Symbol *symbol, uint64_t *fields) {
    fields[GLOBAL_TYPE] =
        symbol->signature ? function_type_number(writer, symbol->signature) : type_number(writer, symbol->value_type);
    fields[ALIAS_ADDRESS_SPACE] = symbol->address_space;
    fields[ALIAS_TARGET] = constant_number(writer, symbol->initializer.pool, symbol->initializer.value);
    fields[ALIAS_VISIBILITY] = symbol_is_local(symbol) ? VISIBILITY_DEFAULT : symbol->visibility;
    fields[ALIAS_DLL_STORAGE] = symbol->dll_storage;
    fields[ALIAS_THREAD_LOCAL] = symbol->thread_local_model;
    fields[ALIAS_UNNAMED] = symbol->address_significance;
    fields[symbol->kind == SYMBOL_ALIAS ? ALIAS_DSO_LOCAL : IFUNC_DSO_LOCAL] = symbol->is_dso_local;
}

static void write_global(ModuleWriter *file, const Symbol *symbol) {
    static const struct {
        uint8_t code, field_count;
    } RECORDS[] = {[SYMBOL_FUNCTION] = {MODULE_FUNCTION, PROCEDURE_FIELD_COUNT},
                   [SYMBOL_VARIABLE] = {MODULE_VARIABLE, VARIABLE_FIELD_COUNT},
                   [SYMBOL_ALIAS] = {MODULE_ALIAS, ALIAS_FIELD_COUNT},
                   [SYMBOL_IFUNC] = {MODULE_IFUNC, IFUNC_DSO_LOCAL + 1}};
    Writer *writer = &file->writer;
    uint64_t fields[PROCEDURE_FIELD_COUNT] = {[GLOBAL_LINKAGE] = LINKAGE_CODES[symbol->linkage]};
    if (symbol->kind > SYMBOL_VARIABLE)
        set_alias_fields(writer, symbol, fields);
    else
        (symbol->kind == SYMBOL_VARIABLE ? set_variable_fields : set_function_fields)(file, symbol, fields);
    uint32_t start = begin_record(writer);
    add_name(file, symbol->name);
    for (unsigned position = GLOBAL_TYPE; position < RECORDS[symbol->kind].field_count; position++)
        add_field(writer, fields[position]);
    finish_record(writer, RECORDS[symbol->kind].code, start);
    arena_reset(writer->scratch);
}

static void write_string(Writer *writer, unsigned code, String string) {
    uint32_t start = begin_record(writer);
    add_characters(writer, string);
    if (string.length) finish_record(writer, code, start);
}

static void write_header(ModuleWriter *file) {
    Writer *writer = &file->writer;
    const Module *module = writer->module;
    write_record(&writer->bits, MODULE_VERSION, &(uint64_t){STRING_TABLE_VERSION}, 1);
    write_types(writer);
    write_attributes(writer);
    write_string(writer, MODULE_TRIPLE, module->triple);
    write_string(writer, MODULE_DATA_LAYOUT, module->layout.text);
    write_string(writer, MODULE_ASSEMBLY, module->assembly);
    write_string(writer, MODULE_SOURCE_FILENAME, module->source_filename);
    write_table(writer, &writer->sections);
    FOR_EACH(comdat, &file->comdats) {
        uint32_t start = begin_record(writer);
        add_name(file, (*comdat)->name);
        add_field(writer, (*comdat)->kind + 1);
        finish_record(writer, MODULE_COMDAT, start);
    }
}

static void write_bodies(Writer *writer) {
    FOR_EACH(symbol, &writer->globals) {
        if (body_of(*symbol)) write_body(writer, body_of(*symbol));
        arena_reset(writer->scratch);
    }
}

static void fill_tables(ModuleWriter *file) {
    Writer *writer = &file->writer;
    writer->pool = function_create(writer->module, NULL, writer->arena, writer->scratch);
    writer->globals = exported_symbols(writer->module, writer->arena);
    uint32_t count = writer->globals.count;
    for (uint32_t number = 0; number < count; number++)
        *integer_map_slot(writer->arena, &writer->symbol_numbers, writer->globals.items[number]->index) = number + 1;
    for (uint32_t number = 0; number < count; number++)
        if (body_of(writer->globals.items[number])) survey_body(writer, body_of(writer->globals.items[number]));
    FOR_EACH(symbol, &writer->globals) write_global(file, *symbol);
    write_bodies(writer);
    write_metadata(writer);
}

static void write_file(void *argument) {
    ModuleWriter *file = argument;
    Writer *writer = &file->writer;
    fill_tables(file);
    writer->bits.output = file->output;
    buffer_append_string(file->output, BITCODE_MAGIC);
    begin_bit_block(&writer->bits, BLOCK_IDENTIFICATION);
    write_string(writer, IDENTIFICATION_PRODUCER, STRING("Thimble"));
    write_record(&writer->bits, IDENTIFICATION_EPOCH, &(uint64_t){0}, 1);
    end_bit_block(&writer->bits);
    begin_bit_block(&writer->bits, BLOCK_MODULE);
    write_header(file);
    FOR_EACH(symbol, &writer->globals) write_global(file, *symbol);
    write_constants(writer);
    write_metadata(writer);
    write_bodies(writer);
    end_bit_block(&writer->bits);
    begin_bit_block(&writer->bits, BLOCK_STRINGS);
    buffer_append_byte(&file->names, '\0'); // LLVM takes an empty table for a missing one
    write_blob_record(&writer->bits, STRINGS_BLOB, buffer_string(&file->names));
    end_bit_block(&writer->bits);
}

static void write_file_with_scratch(void *argument) {
    with_arena(((ModuleWriter *)argument)->writer.scratch, write_file, argument);
}

void write_bitcode(Module *module, Buffer *output) {
    Arena arena = arena_for(module), scratch = arena_for(module);
    with_arena(&arena, write_file_with_scratch, &(ModuleWriter){{module, &arena, &scratch}, output, {.arena = &arena}});
}
