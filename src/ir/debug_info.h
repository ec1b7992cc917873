// The debug nodes of a module's metadata. debug_info.def lists their kinds and fields: a node of kind DI_FILE holds
// its name in field DI_FILE_NAME. Field 0 is unused.
#pragma once

#include "ir/annotations.h"
#include "ir/metadata.h"

typedef enum {
    DI_BEFORE_FIRST = METADATA_FIRST_DEBUG_KIND - 1,
#define NODE(identifier, name, record, version) DI_##identifier,
#define FIELD(node, identifier, name, format, presence)
#include "ir/debug_info.def"
#undef NODE
#undef FIELD
    DI_AFTER_LAST
} DebugKind;

enum {
#define NODE(identifier, name, record, version) DI_##identifier##_HEADER = 0,
#define FIELD(node, identifier, name, format, presence) DI_##node##_##identifier,
#include "ir/debug_info.def"
#undef NODE
#undef FIELD
    MOST_DEBUG_FIELDS = 32
};

typedef enum {
    // These three hold a node's index.
    FORMAT_NODE,
    FORMAT_STRING,
    FORMAT_BOUND, // an integer constant, or a variable or expression that gives one

    FORMAT_NUMBER,
    FORMAT_SIGNED,
    FORMAT_SIZE,      // in bits; 0 if it is known only at run time
    FORMAT_SUCCESSOR, // one more than a number, or 0 for none
    FORMAT_BOOLEAN,
    FORMAT_HEADER_BIT, // a boolean that bitcode keeps in the record's first word
    FORMAT_IGNORED,    // always 0

    // Numbers that text spells as words.
    FORMAT_TAG,
    FORMAT_ENCODING,
    FORMAT_LANGUAGE,
    FORMAT_CONVENTION,
    FORMAT_EMISSION_KIND,
    FORMAT_NAME_TABLE_KIND,
    FORMAT_CHECKSUM_KIND,
    FORMAT_MACRO_TYPE,
    FORMAT_FLAGS,
    FORMAT_SUBPROGRAM_FLAGS,
} DebugFormat;

typedef struct {
    char name[28];
    uint8_t format;
    bool is_required;
    uint8_t absent; // the value of a field that is left out
    uint8_t record, version;
} DebugField;

// A kind's fields by position. Field 0 describes the node itself: its name, its bitcode record and that one's version.
typedef struct {
    const DebugField *fields;
    uint32_t count;
} DebugSchema;

DebugSchema debug_schema(DebugKind kind);

static inline bool format_is_node(DebugFormat format) {
    return format <= FORMAT_BOUND;
}

// Whether a field of any node holds a node's index.
bool field_is_node(const MetadataNode *node, uint32_t position);

enum { DEEPEST_INLINING = 256 };

// `call` may be none. Beyond DEEPEST_INLINING it is passed over, so that walks of a location's calls may recurse.
void set_inlined_at(const Module *module, SourceLocation *location, Interned call);

// A field of `node`; 0 if it is not of that kind.
static inline uint64_t debug_number(const Module *module, Metadata node, DebugKind kind, unsigned field) {
    const MetadataNode *record = metadata_at(module, node);
    return record->kind == kind ? record->fields[field] : 0;
}

static inline Metadata debug_node(const Module *module, Metadata node, DebugKind kind, unsigned field) {
    return (Metadata){(uint32_t)debug_number(module, node, kind, field)};
}
