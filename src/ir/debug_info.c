// The table of debug nodes and their fields.
#include "ir/debug_info.h"

enum { REQUIRED = 256 };

static const DebugField FIELDS[] = {
#define NODE(identifier, name, record, version) {name, FORMAT_IGNORED, false, 0, record, version},
#define FIELD(node, identifier, name, format, presence)                                                                \
    {name, FORMAT_##format, (presence) == REQUIRED, (presence) % REQUIRED},
#include "ir/debug_info.def"
#undef NODE
#undef FIELD
};

enum {
#define NODE(identifier, name, record, version) START_OF_##identifier,
#define FIELD(node, identifier, name, format, presence) PLACE_OF_##node##_##identifier,
#include "ir/debug_info.def"
#undef NODE
#undef FIELD
};

DebugSchema debug_schema(DebugKind kind) {
    static const uint16_t STARTS[] = {
#define NODE(identifier, name, record, version) START_OF_##identifier,
#define FIELD(node, identifier, name, format, presence)
#include "ir/debug_info.def"
#undef NODE
#undef FIELD
        COUNT_OF(FIELDS)};
    const uint16_t *start = &STARTS[kind - METADATA_FIRST_DEBUG_KIND];
    return (DebugSchema){&FIELDS[start[0]], start[1] - start[0]};
}

bool field_is_node(const MetadataNode *node, uint32_t position) {
    if (node->kind == METADATA_TUPLE) return true;
    return node->kind != DI_EXPRESSION && format_is_node(debug_schema(node->kind).fields[position].format);
}

void set_inlined_at(const Module *module, SourceLocation *location, Interned call) {
    if (!call.index) return;
    const SourceLocation *outer = interned_data(module, call);
    location->inlined_at = outer->depth < DEEPEST_INLINING ? call : outer->inlined_at;
    location->depth = MIN(outer->depth + 1, (uint32_t)DEEPEST_INLINING);
}
