// Stores metadata nodes, finds canonical ones by hashing their contents, and looks up names.
#include "ir/metadata.h"

enum { DEEPEST_CANONICAL_NODE = 100, WIDEST_CANONICAL_NODE = 256 };

void metadata_initialize(Module *module) {
    module->metadata = NEW(&module->shared_arena, MetadataTable);
    shared_table_append(&module->shared_arena, &module->metadata->nodes, NEW(&module->shared_arena, MetadataNode));
}

typedef struct {
    Module *module;
    Metadata node;
    uint32_t count;
    const MetadataNode *model;
    const uint64_t *fields;
    String key;
} Request;

static void reserve_locked(void *argument) {
    Request *request = argument;
    SharedTable *nodes = &request->module->metadata->nodes;
    request->node.index = nodes->count;
    for (uint32_t index = 0; index < request->count; index++)
        shared_table_append(&request->module->shared_arena, nodes, shared_table_get(nodes, 0));
}

Metadata reserve_metadata(Module *module, uint32_t count) {
    Request request = {module, .count = count};
    with_lock(&module->lock, reserve_locked, &request);
    return request.node;
}

static void define_locked(void *argument) {
    Request *request = argument;
    if (request->count) reserve_locked(request);
    size_t size = request->model->count * sizeof *request->fields;
    MetadataNode *node = arena_grow(&request->module->shared_arena, request->model, sizeof *node, sizeof *node + size);
    if (size) memcpy(node->fields, request->fields, size);
    request->module->metadata->nodes.items[request->node.index] = node;
}

void define_metadata(Module *module, Metadata node, const MetadataNode *model, const uint64_t *fields) {
    with_lock(&module->lock, define_locked, &(Request){module, node, 0, model, fields});
}

Metadata add_metadata(Module *module, const MetadataNode *model, const uint64_t *fields) {
    Request request = {module, NO_METADATA, 1, model, fields};
    with_lock(&module->lock, define_locked, &request);
    return request.node;
}

// Finds the node with the request's key, or adds the model under it.
static void find_canonical_locked(void *argument) {
    Request *request = argument;
    Arena *arena = &request->module->shared_arena;
    StringMap *indices = &request->module->metadata->canonical_indices;
    request->node.index = string_map_get(indices, request->key);
    if (request->node.index) return;
    define_locked(request);
    *string_map_slot(arena, indices, string_copy(arena, request->key)) = request->node.index;
}

static bool has_identity(const MetadataNode *node, Metadata name) {
    if (node->kind == METADATA_TUPLE) return node->is_distinct || (node->count && node->fields[0] == name.index);
    return node->kind != METADATA_STRING && node->kind != METADATA_CONSTANT;
}

static Metadata find_canonical(Module *module, Metadata name, unsigned depth);

// For a node whose operands have their canonical forms. The large key stays out of the frames that recurse.
static NEVER_INLINE Metadata make_canonical(Module *module, MetadataNode *node) {
    MetadataNode model = {.kind = node->kind, .count = node->count, .constant = node->constant};
    uint64_t key[WIDEST_CANONICAL_NODE + 1];
    size_t size = node->count * sizeof *key;
    key[0] = node->kind;
    if (node->kind == METADATA_STRING) key[0] |= (uint64_t)intern_string(module, node->string).index << 8;
    if (node->kind == METADATA_CONSTANT) memcpy(key + 1, &node->constant, size = sizeof node->constant);
    for (uint32_t position = 0; position < node->count; position++)
        key[position + 1] = find_canonical(module, (Metadata){(uint32_t)node->fields[position]}, 0).index;
    Request request = {module, NO_METADATA, 1, &model, key + 1, {(const char *)key, sizeof *key + size}};
    with_lock(&module->lock, find_canonical_locked, &request);
    node->canonical = request.node.index;
    return request.node;
}

static Metadata find_canonical(Module *module, Metadata name, unsigned depth) {
    MetadataNode *node = shared_table_get(&module->metadata->nodes, name.index);
    if (has_identity(node, name)) return name;
    if (node->canonical) return (Metadata){node->canonical};
    if (depth > DEEPEST_CANONICAL_NODE || node->count > WIDEST_CANONICAL_NODE) return NO_METADATA;
    for (uint32_t position = 0; position < node->count; position++) {
        Metadata field = {(uint32_t)node->fields[position]};
        if (field.index && !find_canonical(module, field, depth + 1).index) return NO_METADATA;
    }
    return make_canonical(module, node);
}

Metadata canonical_metadata(Module *module, Metadata node) {
    return find_canonical(module, node, 0);
}

const NamedMetadata *find_named_metadata(const Module *module, String name) {
    uint32_t number = string_map_get(&module->metadata->named_indices, name);
    return number ? &module->metadata->named.items[number - 1] : NULL;
}

NamedMetadata *named_metadata(Module *module, String name) {
    MetadataTable *table = module->metadata;
    if (!find_named_metadata(module, name)) {
        name = string_copy(&module->arena, name);
        vector_push(&module->arena, &table->named, (NamedMetadata){name});
        *string_map_slot(&module->arena, &table->named_indices, name) = table->named.count;
    }
    return &table->named.items[string_map_get(&table->named_indices, name) - 1];
}

bool operand_is_string(const Module *module, Metadata tuple, uint32_t position, String string) {
    return string_equals(metadata_string(module, metadata_operand(module, tuple, position)), string);
}

Metadata module_flag(const Module *module, String name) {
    const NamedMetadata *flags = find_named_metadata(module, STRING("llvm.module.flags"));
    if (!flags) return NO_METADATA;
    FOR_EACH(flag, &flags->nodes)
        if (operand_is_string(module, *flag, 1, name)) return metadata_operand(module, *flag, 2);
    return NO_METADATA;
}

Metadata loop_property(const Module *module, Metadata loop, String name) {
    for (uint32_t position = 1; position < metadata_count(module, loop); position++) {
        Metadata property = metadata_operand(module, loop, position);
        if (operand_is_string(module, property, 0, name)) return property;
    }
    return NO_METADATA;
}

Metadata symbol_attachment(const Module *module, const Symbol *symbol, String kind) {
    String bytes = interned_string(module, symbol->attachments);
    const Attachment *attachments = interned_data(module, symbol->attachments);
    for (size_t index = 0; index < bytes.length / sizeof *attachments; index++)
        if (string_equals(interned_string(module, attachments[index].kind), kind)) return attachments[index].node;
    return NO_METADATA;
}
