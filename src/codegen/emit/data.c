// Writes a module's variables, aliases, ifuncs, and tables of constructors and destructors.
#include "codegen/emit/constants.h"
#include "ir/constant.h"

enum { DEFAULT_PRIORITY = 65535, LARGEST_ALIGNMENT = 1 << 28 };

static uint32_t variable_size(const Module *module, const Symbol *variable) {
    uint64_t size = type_size(module, variable->value_type);
    if (size > UINT32_MAX || symbol_alignment(module, variable) > LARGEST_ALIGNMENT)
        fail_input("'%.*s' is too large, or too strictly aligned, for a 32-bit object",
                   STRING_ARGUMENTS(variable->name));
    return (uint32_t)size;
}

static void emit_variable(Emitter *emitter, const Symbol *variable) {
    Stream *stream = &emitter->stream;
    uint32_t size = variable_size(emitter->module, variable);
    stream_section(stream, section_of(emitter, variable));
    if (!stream->text) mc_mark_content(stream->section, mc_section_size(stream->section), CONTENT_DATA);
    McSymbol *symbol = declare_symbol(emitter, variable);
    bool is_leader = neighbour_of(&emitter->neighbours, variable).leader == variable;
    stream_align(stream, is_leader ? GROUP_ALIGNMENT : (uint32_t)symbol_alignment(emitter->module, variable));
    stream_label(stream, symbol);
    if (stream->section->description.type == ELF_SECTION_NOBITS)
        stream_zeros(stream, size);
    else
        emit_constant(emitter, variable->initializer.pool, variable->initializer.value);
    stream_size(stream, symbol, size);
}

static void emit_common(Emitter *emitter, const Symbol *variable) {
    uint32_t size = variable_size(emitter->module, variable);
    stream_common(&emitter->stream, declare_symbol(emitter, variable), MAX(size, 1),
                  (uint32_t)symbol_alignment(emitter->module, variable));
}

static void emit_alias(Emitter *emitter, const Symbol *alias) {
    StreamValue value = evaluate_constant(emitter, alias->initializer.pool, alias->initializer.value);
    if (value.subtracted) fail_input("the alias '%.*s' is a difference of addresses", STRING_ARGUMENTS(alias->name));
    McSymbol *symbol = declare_symbol(emitter, alias);
    stream_equate(&emitter->stream, symbol, value);
    if (!names_code(alias) && type_kind(alias->value_type) != KIND_OPAQUE)
        stream_size(&emitter->stream, symbol, (uint32_t)type_size(emitter->module, alias->value_type));
}

// Each entry of the list holds a priority, a function, and perhaps a symbol with which the linker may discard it.
static void emit_function_list(Emitter *emitter, String list_name, const char *section_name, uint32_t section_type) {
    const Symbol *list = find_symbol(emitter->module, list_name);
    if (!list || list->kind != SYMBOL_VARIABLE || !list->is_definition) return;
    const Function *pool = list->initializer.pool;
    current_activity()->position = list->position;
    FOR_EACH_OPERAND(entry, pool, list->initializer.value) {
        if (operand_count(pool, entry) < 2 || !is_integer_constant(pool, operand(pool, entry, 0))) continue;
        StreamValue function = evaluate_constant(emitter, pool, operand(pool, entry, 1));
        const Symbol *key = operand_count(pool, entry) > 2 ? pointed_symbol(pool, operand(pool, entry, 2)) : NULL;
        if (!function.symbol || (key && !is_emitted(key))) continue;

        unsigned priority = (unsigned)MIN(constant_bits(pool, operand(pool, entry, 0)), DEFAULT_PRIORITY);
        String name = priority == DEFAULT_PRIORITY ? string_from(section_name)
                                                   : string_format(emitter->arena, "%s.%05u", section_name, priority);
        SectionDescription description = {name, section_type, ELF_FLAG_ALLOC | ELF_FLAG_WRITE};
        stream_section(&emitter->stream, section_in_comdat(emitter, description, key ? key->comdat : NULL));
        unsigned pointer_size = emitter->module->layout.pointer_bits / 8;
        stream_align(&emitter->stream, pointer_size);
        function.specifier = emitter->constructor_specifier;
        stream_value(&emitter->stream, function, pointer_size);
    }
}

void emit_data(Emitter *emitter) {
    Activity *activity = current_activity();
    SymbolVector variables = definitions_by_section(emitter, SYMBOL_VARIABLE);
    FOR_EACH(variable, &variables) {
        activity->position = (*variable)->position;
        emit_variable(emitter, *variable);
    }
    FOR_EACH(place, &emitter->order) {
        const Symbol *symbol = *place;
        if (!is_emitted(symbol) || section_of(emitter, symbol)) continue;
        activity->position = symbol->position;
        if (symbol->kind == SYMBOL_VARIABLE)
            emit_common(emitter, symbol);
        else
            emit_alias(emitter, symbol);
    }
    emit_function_list(emitter, STRING("llvm.global_ctors"), ".init_array", ELF_SECTION_INIT_ARRAY);
    emit_function_list(emitter, STRING("llvm.global_dtors"), ".fini_array", ELF_SECTION_FINI_ARRAY);
}
