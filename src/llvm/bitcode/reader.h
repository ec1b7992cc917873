// The bitcode reader. It finds the module's blocks in one pass that skips over their contents, reads them in the order
// in which they depend on each other, and leaves each function's block until its body is asked for.
#pragma once

#include "llvm/bitcode/bitstream.h"
#include "llvm/import/importer.h"

bool is_bitcode(String contents);
void read_bitcode_module(Input *input);

// The rest is shared among the reader's files.

// Metadata is numbered together with the values of a body that calls wrap as metadata.
typedef struct {
    Metadata node; // none for such a value
    Type type;
    uint32_t value_number;
} MetadataEntry;

typedef VECTOR(MetadataEntry) MetadataEntries;

typedef struct {
    String name;
    AttachmentKind kind;
} KindEntry;

enum { SIGNATURE_CACHE_SIZE = 1024 };

typedef struct {
    Bitstream stream;
    VECTOR(AnyType) types;
    VECTOR(AttributeList) attribute_lists; // the first is empty
    VECTOR(KindEntry) kinds;
    VECTOR(String) bundle_tags;
    VECTOR(BodySource *) sources; // by the number of a global; null if it has no body
    ValueVector values;           // the globals and constants, in the module's pool
    MetadataEntries metadata;
    // Recent signatures of calls: the numbers of the attributes and the type, above the interned signature.
    _Atomic uint64_t signatures[SIGNATURE_CACHE_SIZE];
} Bitcode;

// The values and metadata that the module, or one body, numbers after those of `file`.
typedef struct {
    Bitcode *file;
    Importer *importer;
    ValueVector values;
    MetadataEntries metadata;
    IntegerMap forward_values; // by number
    IndexVector taken_blocks;
} Scope;

// types.c

void read_types(Bitcode *file, Input *input, uint64_t block);
void read_attributes(Bitcode *file, Input *input, uint64_t groups_block, uint64_t lists_block);

static inline const AnyType *type_entry(const Bitcode *file, uint64_t number) {
    if (UNLIKELY(number >= file->types.count)) fail_malformed("a type is not defined");
    return &file->types.items[number];
}

static inline Type type_numbered(const Bitcode *file, uint64_t number) {
    const AnyType *entry = type_entry(file, number);
    if (UNLIKELY(entry->function)) fail_malformed("a value has a function's type");
    return entry->type;
}

const FunctionType *function_type_numbered(const Bitcode *file, uint64_t number);
const AttributeList *attribute_list_numbered(const Bitcode *file, uint64_t number);

// constants.c

void read_constants(Scope *scope, uint64_t block);

// Shared by instructions and constant expressions. `flags` is the record's field, or 0.
Value read_binary(Importer *importer, uint64_t code, uint64_t flags, Value left, Value right);
Value read_cast(Importer *importer, uint64_t code, uint64_t flags, Value value, Type type);
Value read_compare(Importer *importer, uint64_t predicate, uint64_t flags, Value left, Value right);
unsigned read_float_flags(uint64_t flags);
unsigned read_address_flags(uint64_t flags);

// Takes a range of the given width. One of more than 64 bits comes back empty.
RangeFact take_range(Record *record, uint64_t width);

static inline uint32_t next_value_number(const Scope *scope) {
    return scope->file->values.count + scope->values.count;
}

// A value that is already defined.
static inline Value value_numbered(const Scope *scope, uint64_t number) {
    const ValueVector *globals = &scope->file->values;
    if (number < globals->count) return import_pool_constant(scope->importer, globals->items[number]);
    if (UNLIKELY(number >= next_value_number(scope))) fail_malformed("a value is not defined");
    return scope->values.items[number - globals->count];
}

// metadata.c

void read_metadata_kinds(Bitcode *file, Input *input, uint64_t block);

// `input` and `globals` are null in a body. Attachments are added to the models in `globals`.
void read_metadata(Scope *scope, uint64_t block, Input *input, Symbol *globals);

static inline const MetadataEntry *metadata_entry(const Scope *scope, uint64_t number) {
    const MetadataEntries *outer = &scope->file->metadata;
    if (number < outer->count) return &outer->items[number];
    if (number - outer->count >= scope->metadata.count) fail_malformed("a metadata node is not defined");
    return &scope->metadata.items[number - outer->count];
}

static inline Metadata metadata_numbered(const Scope *scope, uint64_t number) {
    return metadata_entry(scope, number)->node;
}

// From a field that is 0 for none, or else one more than the number.
static inline Metadata optional_metadata(const Scope *scope, uint64_t field) {
    return field ? metadata_numbered(scope, field - 1) : NO_METADATA;
}

// `instructions` holds what each of the body's instructions became.
void read_attachments(Scope *scope, uint64_t block, const ValueVector *instructions);

// body.c

void read_bitcode_body(Importer *importer, const BodySource *source);
