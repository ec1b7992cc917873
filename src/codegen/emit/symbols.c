// The names and linkage that a module's symbols have in its object.
//
// Names that start with ".L" stay out of the symbol table. Those that go on with a digit are the compiler's own
// labels, so a private symbol never gets one.
#include "codegen/emit/emitter.h"
#include "ir/constant.h"

static String object_name(const Emitter *emitter, const Symbol *symbol) {
    String name = symbol->name;
    // By LLVM's convention, this byte asks for the rest exactly as it is.
    if (string_starts_with(name, STRING("\1"))) return string_drop(name, 1);
    bool is_private = symbol->linkage == LINKAGE_PRIVATE && !symbol->comdat;
    if (!name.length)
        return string_format(emitter->arena, is_private ? ".L%u_" : "__unnamed_%u",
                             emitter->symbols[symbol->index].ordinal);
    if (!is_private) return name;
    bool needs_separator = (name.data[0] >= '0' && name.data[0] <= '9') || name.data[0] == '$';
    return string_format(emitter->arena, ".L%s%.*s", needs_separator ? "$" : "", STRING_ARGUMENTS(name));
}

McSymbol *object_symbol(Emitter *emitter, const Symbol *symbol) {
    EmittedSymbol *emitted = &emitter->symbols[symbol->index];
    if (emitted->symbol) return emitted->symbol;
    if (symbol->is_removed && symbol->is_definition && symbol_is_local(symbol))
        fail_internal("'%.*s' was removed but is referred to", STRING_ARGUMENTS(symbol->name));
    emitted->symbol = mc_symbol(emitter->stream.object, object_name(emitter, symbol));
    emitted->symbol->use = USE_DIRECT;
    return emitted->symbol;
}

static BlockLabel *block_label(Emitter *emitter, const Symbol *function, uint32_t address_label) {
    uint32_t ordinal = emitter->symbols[function->index].ordinal;
    uint32_t *slot = integer_map_slot(emitter->arena, &emitter->block_label_indices, pair_key(ordinal, address_label));
    if (!*slot) {
        String name = string_format(emitter->arena, ".L%u_%u", ordinal, address_label);
        vector_push(emitter->arena, &emitter->block_labels,
                    (BlockLabel){mc_symbol(emitter->stream.object, name), function});
        *slot = emitter->block_labels.count;
    }
    return &emitter->block_labels.items[*slot - 1];
}

StreamValue address_value(Emitter *emitter, const Symbol *symbol, uint32_t address_label) {
    if (!address_label) return (StreamValue){object_symbol(emitter, symbol)};
    return (StreamValue){block_label(emitter, symbol, address_label)->label,
                         .addend = symbol->machine_code && symbol->machine_code->has_odd_address};
}

void define_block_label(Emitter *emitter, const Symbol *function, uint32_t address_label) {
    BlockLabel *label = block_label(emitter, function, address_label);
    label->is_defined = true;
    stream_label(&emitter->stream, label->label);
}

static unsigned binding_of(const Symbol *symbol) {
    if (symbol_is_local(symbol)) return ELF_BINDING_LOCAL;
    bool is_weak = symbol->linkage == LINKAGE_EXTERN_WEAK ||
                   (symbol->linkage >= LINKAGE_LINKONCE && symbol->linkage <= LINKAGE_WEAK_ODR);
    return is_weak ? ELF_BINDING_WEAK : ELF_BINDING_GLOBAL;
}

bool names_code(const Symbol *symbol) {
    while (symbol->kind == SYMBOL_ALIAS && !symbol->signature) {
        Initializer target = symbol->initializer;
        if (opcode_of(target.pool, target.value) != OP_GLOBAL || global_offset(target.pool, target.value)) return false;
        symbol = global_symbol(target.pool, target.value);
    }
    return symbol->signature;
}

static unsigned type_of_symbol(const Symbol *symbol) {
    if (symbol->thread_local_model) return ELF_SYMBOL_TLS;
    if (!is_emitted(symbol)) return ELF_SYMBOL_NOTYPE;
    if (symbol->kind == SYMBOL_IFUNC) return ELF_SYMBOL_IFUNC;
    return names_code(symbol) ? ELF_SYMBOL_FUNCTION : ELF_SYMBOL_OBJECT;
}

McSymbol *declare_symbol(Emitter *emitter, const Symbol *symbol) {
    static const uint8_t VISIBILITIES[] = {
        [VISIBILITY_HIDDEN] = ELF_VISIBILITY_HIDDEN, [VISIBILITY_PROTECTED] = ELF_VISIBILITY_PROTECTED};
    McSymbol *result = object_symbol(emitter, symbol);
    unsigned binding = binding_of(symbol);
    // An undefined symbol is global by itself, and one that assembly defines keeps the binding given there.
    if (binding == ELF_BINDING_GLOBAL && !is_emitted(symbol)) binding = ELF_BINDING_LOCAL;
    stream_declare(&emitter->stream, result, binding, VISIBILITIES[symbol->visibility], type_of_symbol(symbol));
    return result;
}

void finish_emission(Emitter *emitter) {
    // No branch reaches a block that was removed, but its address must still be some address in its function.
    FOR_EACH(label, &emitter->block_labels)
        if (!label->is_defined)
            stream_equate(&emitter->stream, label->label,
                          is_emitted(label->function) && !label->function->is_removed
                              ? address_value(emitter, label->function, 0)
                              : (StreamValue){.addend = 2});
    FOR_EACH(symbol, &emitter->order)
        if (!is_emitted(*symbol) && emitter->symbols[(*symbol)->index].symbol) declare_symbol(emitter, *symbol);
}
