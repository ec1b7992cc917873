// A module's metadata: strings, constants, tuples and debug nodes. A node never changes once its reader is done with
// it, and any thread may add nodes at any time. Their indices depend on thread order, like those of interned records.
//
// The nodes that Annotations name for aliasing are canonical, with all below them: equal contents are the same node.
#pragma once

#include "ir/function.h"

#define NO_METADATA ((Metadata){0})

typedef enum {
    METADATA_NULL,
    METADATA_STRING,
    METADATA_CONSTANT,   // one that has no operands, so it needs no pool
    METADATA_EXPRESSION, // any other constant
    METADATA_TUPLE,
    METADATA_FIRST_DEBUG_KIND, // see ir/debug_info.h
} MetadataKind;

typedef struct {
    uint8_t kind;
    bool is_distinct;
    uint32_t count;
    union {
        String string;
        Instruction constant;
        Initializer expression;
    };
    atomic_uint canonical; // a cache for canonical_metadata
    atomic_uint imported;  // a cache for readers: a location's SourceLocation, or Annotations with just this access tag
    uint64_t fields[];     // of a tuple, each a node's index
} MetadataNode;

typedef struct {
    String name;
    VECTOR(Metadata) nodes;
} NamedMetadata;

typedef struct MetadataTable {
    SharedTable nodes; // guarded by the module's lock; index 0 is the null node
    StringMap canonical_indices;
    VECTOR(NamedMetadata) named; // changed only while one thread runs
    StringMap named_indices;
} MetadataTable;

// A symbol's `attachments` are an interned array of these. A function's may be absent until its body is read.
typedef struct {
    Interned kind; // its name, such as "dbg"
    Metadata node;
} Attachment;

void metadata_initialize(Module *module);

// Numbers `count` new nodes in a row, which are null until they are defined, and returns the first.
Metadata reserve_metadata(Module *module, uint32_t count);

// Fills in a reserved node from `model` and its `model->count` fields. A string's bytes are borrowed.
void define_metadata(Module *module, Metadata node, const MetadataNode *model, const uint64_t *fields);

Metadata add_metadata(Module *module, const MetadataNode *model, const uint64_t *fields);

// The one node that stands for all with the contents of `node`. None if it is nested too deeply to tell.
Metadata canonical_metadata(Module *module, Metadata node);

static inline const MetadataNode *metadata_at(const Module *module, Metadata node) {
    return shared_table_get(&module->metadata->nodes, node.index);
}

// The accessors take any node, so that a walk over malformed metadata finds nothing and needs no checks.

// 0 unless `node` is a tuple.
static inline uint32_t metadata_count(const Module *module, Metadata node) {
    const MetadataNode *tuple = metadata_at(module, node);
    return tuple->kind == METADATA_TUPLE ? tuple->count : 0;
}

static inline Metadata metadata_operand(const Module *module, Metadata node, uint32_t position) {
    if (position >= metadata_count(module, node)) return NO_METADATA;
    return (Metadata){(uint32_t)metadata_at(module, node)->fields[position]};
}

// Its data is null unless `node` is a string.
static inline String metadata_string(const Module *module, Metadata node) {
    const MetadataNode *string = metadata_at(module, node);
    return string->kind == METADATA_STRING ? string->string : (String){0};
}

// An integer of up to 64 bits, zero-extended; `absent` for any other node.
static inline uint64_t metadata_integer(const Module *module, Metadata node, uint64_t absent) {
    const MetadataNode *number = metadata_at(module, node);
    if (number->kind != METADATA_CONSTANT || number->constant.opcode != OP_CONSTANT) return absent;
    return (uint64_t)number->constant.high << 32 | number->constant.low;
}

// Null if the module has no such list.
const NamedMetadata *find_named_metadata(const Module *module, String name);

// The list of that name, made empty if it is new. The pointer holds until the next call.
NamedMetadata *named_metadata(Module *module, String name);

// The value of a module flag, or none: `metadata_integer(module, module_flag(module, STRING("PIC Level")), 0)`.
Metadata module_flag(const Module *module, String name);

bool operand_is_string(const Module *module, Metadata tuple, uint32_t position, String string);

// The tuple in a loop's metadata that starts with `name`, such as "llvm.loop.unroll.count", or none.
Metadata loop_property(const Module *module, Metadata loop, String name);

// The first attachment of that kind, or none.
Metadata symbol_attachment(const Module *module, const Symbol *symbol, String kind);
