// The module's symbol table and its interned records.
#include "ir/module.h"

#include "ir/metadata.h"

void module_initialize(Module *module) {
    module->lock = LOCK_INITIALIZER;
    module->memory = CHUNK_POOL_INITIALIZER;
    module->arena = module->shared_arena = arena_for(module);
    shared_table_append(&module->shared_arena, &module->symbols, NULL);
    void *empty = arena_allocate_zeroed(&module->shared_arena, sizeof(InternedRecord) + 1);
    shared_table_append(&module->shared_arena, &module->records, empty);
    module->layout = parse_data_layout(&module->arena, STRING(""));
    metadata_initialize(module);
}

void module_destroy(Module *module) {
    arena_destroy(&module->arena);
    arena_destroy(&module->shared_arena);
    destroy_chunk_pool(&module->memory);
}

typedef struct {
    Module *module;
    String key;
    const Symbol *model;
    uint32_t index;
} Lookup;

static void add_record_locked(void *argument) {
    Lookup *lookup = argument;
    Module *module = lookup->module;
    size_t size = lookup->key.length;
    if (module->records.count >> (32 - TYPE_WIDTH_SHIFT)) fail_memory();
    InternedRecord *record = arena_allocate(&module->shared_arena, sizeof *record + size + 1);
    record->size = size;
    lookup->key.data = memcpy(record->bytes, lookup->key.data, size);
    record->bytes[size] = '\0';
    lookup->index = shared_table_append(&module->shared_arena, &module->records, record);
}

static void intern_locked(void *argument) {
    Lookup *lookup = argument;
    Module *module = lookup->module;
    lookup->index = string_map_get(&module->record_indices, lookup->key);
    if (lookup->index) return;
    add_record_locked(lookup);
    *string_map_slot(&module->shared_arena, &module->record_indices, lookup->key) = lookup->index;
}

Interned add_record(Module *module, const void *bytes, size_t size) {
    Lookup lookup = {module, {bytes, size}};
    with_lock(&module->lock, add_record_locked, &lookup);
    return (Interned){lookup.index};
}

Interned intern(Module *module, const void *bytes, size_t size) {
    Lookup lookup = {module, {bytes, size}};
    if (size) with_lock(&module->lock, intern_locked, &lookup);
    return (Interned){lookup.index};
}

typedef struct {
    Module *module;
    const char *records;
    size_t size;
    uint32_t count;
    Interned *results;
} Batch;

static String record_in(const Batch *batch, uint32_t position) {
    return (String){batch->records + position * batch->size, batch->size};
}

static void intern_batch_locked(void *argument) {
    enum { AHEAD = 16 };
    const Batch *batch = argument;
    for (uint32_t position = 0; position < batch->count; position++) {
        if (position + AHEAD < batch->count)
            string_map_fetch(&batch->module->record_indices, record_in(batch, position + AHEAD));
        Lookup lookup = {batch->module, record_in(batch, position)};
        intern_locked(&lookup);
        batch->results[position] = (Interned){lookup.index};
    }
}

void intern_each(Module *module, const void *records, size_t size, uint32_t count, Interned *results) {
    with_lock(&module->lock, intern_batch_locked, &(Batch){module, records, size, count, results});
}

Interned simple_signature(Module *module, Type result, const Type *parameters, uint32_t count,
                          FunctionAttributes attributes) {
    enum { MOST_PARAMETERS = 8 };
    ASSERT(count <= MOST_PARAMETERS);
    union {
        Signature signature;
        char room[sizeof(Signature) + MOST_PARAMETERS * sizeof(Parameter)];
    } record = {.signature = {.attributes = attributes, .fixed_count = count, .count = count, .result = {result}}};
    for (uint32_t index = 0; index < count; index++)
        record.signature.parameters[index] = (Parameter){parameters[index]};
    return intern_signature(module, &record.signature);
}

String string_attribute(const Module *module, const FunctionAttributes *attributes, String key) {
    for (String rest = interned_string(module, attributes->strings); rest.length;) {
        String name = string_split(&rest, '\0');
        String value = string_split(&rest, '\0');
        if (string_equals(name, key)) return value;
    }
    return (String){0};
}

Symbol *next_symbol(const Module *module, uint32_t index) {
    while (++index < module->symbols.count)
        if (!symbol_at(module, index)->is_removed) return symbol_at(module, index);
    return NULL;
}

static void look_up_symbol_locked(void *argument) {
    Lookup *lookup = argument;
    Module *module = lookup->module;
    lookup->index = string_map_get(&module->symbol_indices, lookup->key);
    if (lookup->index || !lookup->model) return;
    Symbol *symbol = arena_copy(&module->shared_arena, lookup->model, sizeof *symbol);
    symbol->name = string_copy(&module->shared_arena, lookup->key);
    symbol->index = lookup->index = module->symbols.count;
    shared_table_append(&module->shared_arena, &module->symbols, symbol);
    if (symbol->name.length)
        *string_map_slot(&module->shared_arena, &module->symbol_indices, symbol->name) = symbol->index;
}

static Symbol *look_up_symbol(Module *module, String name, const Symbol *model) {
    Lookup lookup = {module, name, model};
    with_lock(&module->lock, look_up_symbol_locked, &lookup);
    return symbol_at(module, lookup.index);
}

Symbol *find_symbol(Module *module, String name) {
    return look_up_symbol(module, name, NULL);
}

Symbol *add_symbol(Module *module, const Symbol *model) {
    return look_up_symbol(module, model->name, model);
}

Symbol *declare_function(Module *module, String name, Interned signature) {
    return add_symbol(module, &(Symbol){.name = name, .signature = interned_data(module, signature)});
}

String unused_symbol_name(Module *module, Arena *arena, String name, uint32_t suffix) {
    for (;; suffix++) {
        String candidate = string_format(arena, "%.*s.%u", STRING_ARGUMENTS(name), suffix);
        if (!find_symbol(module, candidate)) return candidate;
    }
}

void rename_symbol(Module *module, Symbol *symbol, String name) {
    Arena *arena = &module->shared_arena;
    if (symbol->name.length) *string_map_slot(arena, &module->symbol_indices, symbol->name) = 0;
    if (!symbol->original_name.length) symbol->original_name = symbol->name;
    symbol->name = string_copy(arena, name);
    if (name.length) *string_map_slot(arena, &module->symbol_indices, symbol->name) = symbol->index;
}

void remove_symbol(Module *module, Symbol *symbol) {
    if (symbol->name.length) *string_map_slot(&module->shared_arena, &module->symbol_indices, symbol->name) = 0;
    symbol->is_removed = true;
}

uint64_t symbol_alignment(const Module *module, const Symbol *symbol) {
    if (symbol->kind != SYMBOL_VARIABLE) return 1; // a Thumb function's address is odd
    return symbol->alignment ? symbol->alignment : type_alignment(module, symbol->value_type);
}
