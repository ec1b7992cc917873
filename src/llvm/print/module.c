// Prints a module: its header and globals, and after its functions whatever they mentioned.
#include "llvm/print.h"
#include "llvm/print/printer.h"

void put_linkage(const Printer *printer, const Symbol *symbol) {
    if (symbol->linkage != LINKAGE_EXTERNAL || (symbol->kind == SYMBOL_VARIABLE && !symbol->is_definition))
        put_word(printer, WORDS_LINKAGE, symbol->linkage);
    if (symbol_is_local(symbol)) return;
    bool is_implied = symbol->visibility != VISIBILITY_DEFAULT && symbol->linkage != LINKAGE_EXTERN_WEAK;
    if (symbol->is_dso_local && !is_implied) put(printer, "dso_local ");
    if (symbol->visibility != VISIBILITY_DEFAULT) put_word(printer, WORDS_VISIBILITY, symbol->visibility);
    put_word(printer, WORDS_DLL_STORAGE, symbol->dll_storage);
}

void put_placement(const Printer *printer, const Symbol *symbol, const char *separator) {
    if (symbol->section.length) {
        buffer_format(printer->output, "%ssection ", separator);
        spell_string(symbol->section, printer->output);
    }
    if (symbol->comdat) {
        buffer_format(printer->output, "%scomdat($", separator);
        spell_name(symbol->comdat->name, printer->output);
        put(printer, ")");
    }
    if (!symbol->alignment) return;
    put(printer, separator);
    put_number(printer, "align ", symbol->alignment);
}

static void put_global_start(Printer *printer, const Symbol *symbol) {
    put_symbol(printer, symbol);
    put(printer, " = ");
    put_linkage(printer, symbol);
    const char *model = word_for(WORDS_THREAD_LOCAL_MODEL, symbol->thread_local_model);
    if (model)
        buffer_format(printer->output, "thread_local(%s) ", model);
    else if (symbol->thread_local_model)
        put(printer, "thread_local ");
    put_word(printer, WORDS_ADDRESS_SIGNIFICANCE, symbol->address_significance);
}

static void put_variable(Printer *printer, const Symbol *symbol) {
    put_global_start(printer, symbol);
    if (symbol->address_space) buffer_format(printer->output, "addrspace(%u) ", symbol->address_space);
    if (symbol->is_externally_initialized) put(printer, "externally_initialized ");
    put(printer, symbol->is_constant ? "constant " : "global ");
    if (symbol->is_definition)
        put_typed_value(printer, symbol->initializer.pool, symbol->initializer.value);
    else
        put_type(printer, symbol->value_type);
    put_placement(printer, symbol, ", ");
    put_symbol_attachments(printer, symbol, ", ");
    put(printer, "\n");
}

static void put_alias(Printer *printer, const Symbol *symbol) {
    const Function *pool = symbol->initializer.pool;
    Value target = symbol->initializer.value;
    put_global_start(printer, symbol);
    put(printer, symbol->kind == SYMBOL_ALIAS ? "alias " : "ifunc ");
    put_type(printer, symbol->signature ? symbol->signature->result.type : symbol->value_type);
    if (symbol->signature) put_parameter_types(printer, symbol->signature);
    put(printer, ", ");
    // LLVM reads an expression here without its type.
    bool is_name = opcode_of(pool, target) == OP_GLOBAL && !global_offset(pool, target);
    (is_name ? put_typed_value : put_value)(printer, pool, target);
    put(printer, "\n");
}

static void put_header_line(const Printer *printer, const char *start, String value) {
    put(printer, start);
    spell_string(value, printer->output);
    put(printer, "\n");
}

static void put_header(const Printer *printer) {
    const Module *module = printer->module;
    if (module->source_filename.length) put_header_line(printer, "source_filename = ", module->source_filename);
    if (module->layout.text.length) put_header_line(printer, "target datalayout = ", module->layout.text);
    if (module->triple.length) put_header_line(printer, "target triple = ", module->triple);
    for (String rest = module->assembly; rest.length;)
        put_header_line(printer, "module asm ", string_split(&rest, '\n'));
}

static void put_comdats(const Printer *printer, const SymbolVector *symbols) {
    bool *is_printed = NEW_ARRAY(printer->arena, bool, printer->module->comdats.count);
    FOR_EACH(symbol, symbols) {
        const Comdat *comdat = (*symbol)->comdat;
        if (!comdat || is_printed[comdat->index]) continue;
        is_printed[comdat->index] = true;
        put(printer, "$");
        spell_name(comdat->name, printer->output);
        buffer_format(printer->output, " = comdat %s\n", word_for(WORDS_COMDAT_KIND, comdat->kind));
    }
}

static void put_module(void *argument) {
    Printer *printer = argument;
    SymbolVector symbols = exported_symbols(printer->module, printer->arena);
    uint32_t unnamed_count = 0;
    FOR_EACH(symbol, &symbols)
        if (!(*symbol)->name.length)
            *integer_map_slot(printer->arena, &printer->symbol_numbers, (*symbol)->index) = unnamed_count++;
    put_header(printer);
    put_comdats(printer, &symbols);
    FOR_EACH(symbol, &symbols) {
        if (symbol == symbols.items || (*symbol)->kind == SYMBOL_FUNCTION) put(printer, "\n");
        if ((*symbol)->kind == SYMBOL_FUNCTION)
            put_function(printer, *symbol, (*symbol)->is_definition ? (*symbol)->body : NULL);
        else
            ((*symbol)->kind == SYMBOL_VARIABLE ? put_variable : put_alias)(printer, *symbol);
        arena_reset(printer->scratch);
    }
    if (printer->groups.count) put(printer, "\n");
    for (uint32_t number = 0; number < printer->groups.count; number++) {
        put_number(printer, "attributes #", number);
        put(printer, " = {");
        put_function_attributes(printer, printer->groups.items[number]);
        put(printer, " }\n");
    }
    put_metadata_definitions(printer);
    if (printer->declarations.count) put(printer, "\n");
    buffer_append_string(printer->output, buffer_string(&printer->declarations));
}

static void put_module_with_scratch(void *argument) {
    with_arena(((Printer *)argument)->scratch, put_module, argument);
}

void print_module(Module *module, Buffer *output) {
    Arena arena = arena_for(module), scratch = arena_for(module);
    Printer printer = {module, output, &arena, .declarations = {.arena = &arena}, .scratch = &scratch};
    with_arena(&arena, put_module_with_scratch, &printer);
}

static void put_dump(void *argument) {
    Printer *printer = argument;
    put_function(printer, printer->function->symbol, printer->function);
}

void print_function(const Function *function, Buffer *output) {
    Arena arena = {0};
    Printer printer = {
        function->module,    output, &arena, .is_dump = true, .declarations = {.arena = &arena}, .scratch = &arena,
        .function = function};
    with_arena(&arena, put_dump, &printer);
}
