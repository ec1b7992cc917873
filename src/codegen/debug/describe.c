// Turns debug nodes into entries: types, namespaces, declarations and global variables. Most fields map straight to
// an attribute, by the table below.
#include "codegen/debug/unit.h"
#include "obj/leb128.h"

// Bits of LLVM's `flags` and `spFlags`.
enum {
    NODE_ACCESS = 3,
    NODE_FORWARD = 1 << 2,
    NODE_VIRTUAL = 1 << 5,
    NODE_ARTIFICIAL = 1 << 6,
    NODE_PROTOTYPED = 1 << 8,
    NODE_VECTOR = 1 << 11,
    NODE_STATIC_MEMBER = 1 << 12,
    NODE_BIT_FIELD = 1 << 19,
    NODE_NO_RETURN = 1 << 20,
    NODE_BY_VALUE = 1 << 22,
    NODE_BY_REFERENCE = 1 << 23,
    NODE_ENUM_CLASS = 1 << 24
};
enum { SUBPROGRAM_VIRTUALITY = 3, SUBPROGRAM_LOCAL = 4, SUBPROGRAM_DEFINITION = 8 };

// What becomes of a field. One that is zero gives nothing.
typedef enum { AS_STRING, AS_NUMBER, AS_BYTES, AS_FLAG, AS_FILE, AS_REFERENCE, AS_FLAGS, AS_SCOPE, AS_TAG } Translation;

typedef struct {
    uint8_t field, translation;
    uint16_t attribute;
} FieldUse;

#define NAME(kind)                                                                                                     \
    { DI_##kind##_NAME, AS_STRING, DW_AT_name }
#define LINKAGE_NAME(kind)                                                                                             \
    { DI_##kind##_LINKAGE_NAME, AS_STRING, DW_AT_linkage_name }
#define SOURCE(kind)                                                                                                   \
    {DI_##kind##_FILE, AS_FILE, DW_AT_decl_file}, {                                                                    \
        DI_##kind##_LINE, AS_NUMBER, DW_AT_decl_line                                                                   \
    }
#define TYPE(field)                                                                                                    \
    { DI_##field, AS_REFERENCE, DW_AT_type }
#define USE(field, translation)                                                                                        \
    { DI_##field, AS_##translation }

enum { MOST_USES = 14 };

static const struct {
    uint16_t tag; // unless a field has it
    FieldUse uses[MOST_USES];
} KINDS[DI_AFTER_LAST] = {
    [DI_BASIC_TYPE] =
        {0, {USE(BASIC_TYPE_TAG, TAG), NAME(BASIC_TYPE), {DI_BASIC_TYPE_ENCODING, AS_NUMBER, DW_AT_encoding}}},
    [DI_DERIVED_TYPE] = {0,
                         {USE(DERIVED_TYPE_TAG, TAG), USE(DERIVED_TYPE_SCOPE, SCOPE), NAME(DERIVED_TYPE),
                          TYPE(DERIVED_TYPE_BASE_TYPE), SOURCE(DERIVED_TYPE), USE(DERIVED_TYPE_FLAGS, FLAGS)}},
    [DI_COMPOSITE_TYPE] = {0,
                           {USE(COMPOSITE_TYPE_TAG, TAG),
                            USE(COMPOSITE_TYPE_SCOPE, SCOPE),
                            NAME(COMPOSITE_TYPE),
                            TYPE(COMPOSITE_TYPE_BASE_TYPE),
                            SOURCE(COMPOSITE_TYPE),
                            USE(COMPOSITE_TYPE_FLAGS, FLAGS),
                            {DI_COMPOSITE_TYPE_ALIGNMENT, AS_BYTES, DW_AT_alignment},
                            {DI_COMPOSITE_TYPE_VTABLE_HOLDER, AS_REFERENCE, DW_AT_containing_type}}},
    [DI_SUBROUTINE_TYPE] = {DW_TAG_subroutine_type},
    [DI_SUBRANGE] = {DW_TAG_subrange_type},
    [DI_ENUMERATOR] = {DW_TAG_enumerator, {NAME(ENUMERATOR)}},
    [DI_NAMESPACE] = {DW_TAG_namespace,
                      {USE(NAMESPACE_SCOPE, SCOPE),
                       NAME(NAMESPACE),
                       {DI_NAMESPACE_EXPORTS_SYMBOLS, AS_FLAG, DW_AT_export_symbols}}},
    [DI_TEMPLATE_TYPE] = {DW_TAG_template_type_parameter, {NAME(TEMPLATE_TYPE), TYPE(TEMPLATE_TYPE_TYPE)}},
    [DI_TEMPLATE_VALUE] = {0, {USE(TEMPLATE_VALUE_TAG, TAG), NAME(TEMPLATE_VALUE), TYPE(TEMPLATE_VALUE_TYPE)}},
    [DI_SUBPROGRAM] = {DW_TAG_subprogram,
                       {USE(SUBPROGRAM_SCOPE, SCOPE),
                        LINKAGE_NAME(SUBPROGRAM),
                        NAME(SUBPROGRAM),
                        SOURCE(SUBPROGRAM),
                        {DI_SUBPROGRAM_DECLARATION, AS_REFERENCE, DW_AT_specification},
                        USE(SUBPROGRAM_FLAGS, FLAGS),
                        {DI_SUBPROGRAM_CONTAINING_TYPE, AS_REFERENCE, DW_AT_containing_type}}},
    [DI_GLOBAL_VARIABLE] = {DW_TAG_variable,
                            {USE(GLOBAL_VARIABLE_SCOPE, SCOPE),
                             NAME(GLOBAL_VARIABLE),
                             LINKAGE_NAME(GLOBAL_VARIABLE),
                             TYPE(GLOBAL_VARIABLE_TYPE),
                             SOURCE(GLOBAL_VARIABLE),
                             {DI_GLOBAL_VARIABLE_DECLARATION, AS_REFERENCE, DW_AT_specification}}},
    [DI_LOCAL_VARIABLE] = {DW_TAG_variable,
                           {USE(LOCAL_VARIABLE_SCOPE, SCOPE), NAME(LOCAL_VARIABLE), SOURCE(LOCAL_VARIABLE),
                            TYPE(LOCAL_VARIABLE_TYPE), USE(LOCAL_VARIABLE_FLAGS, FLAGS)}},
    [DI_IMPORTED_ENTITY] = {0,
                            {USE(IMPORTED_ENTITY_TAG, TAG),
                             USE(IMPORTED_ENTITY_SCOPE, SCOPE),
                             NAME(IMPORTED_ENTITY),
                             {DI_IMPORTED_ENTITY_ENTITY, AS_REFERENCE, DW_AT_import}}},
    [DI_COMPILE_UNIT] = {0,
                         {{DI_COMPILE_UNIT_PRODUCER, AS_STRING, DW_AT_producer},
                          {DI_COMPILE_UNIT_LANGUAGE, AS_NUMBER, DW_AT_language}}},
};

// The field of a node that is used in this way, or 0.
static uint64_t field_used_as(const MetadataNode *node, Translation translation) {
    for (const FieldUse *use = KINDS[node->kind].uses; use->field; use++)
        if (use->translation == translation) return node->fields[use->field];
    return 0;
}

static Metadata node_in(const MetadataNode *node, unsigned field) {
    return (Metadata){(uint32_t)node->fields[field]};
}

unsigned variable_tag(const Module *module, Metadata variable) {
    return debug_number(module, variable, DI_LOCAL_VARIABLE, DI_LOCAL_VARIABLE_ARGUMENT) ? DW_TAG_formal_parameter
                                                                                         : DW_TAG_variable;
}

Entry *entry_for(DebugUnit *unit, Metadata node) {
    const MetadataNode *record = metadata_at(unit->module, node);
    unsigned tag = record->kind == DI_LOCAL_VARIABLE ? variable_tag(unit->module, node) : KINDS[record->kind].tag;
    if (!tag) tag = (uint16_t)field_used_as(record, AS_TAG);
    if (!tag) return NULL;
    Arena *arena = unit->tables->arena;
    uint32_t *number = integer_map_slot(arena, &unit->numbers, node.index);
    if (!*number) {
        vector_push(arena, &unit->described, (DescribedNode){node, create_entry(unit->tables, tag, NULL)});
        *number = unit->described.count;
    }
    return unit->described.items[*number - 1].entry;
}

// What a function declares goes to the unit, unless it is a variable of the function's abstract form. So does a
// definition that has a declaration elsewhere.
Entry *parent_for(DebugUnit *unit, Metadata node) {
    const Module *module = unit->module;
    const MetadataNode *record = metadata_at(module, node);
    Metadata scope = {(uint32_t)field_used_as(record, AS_SCOPE)};
    for (unsigned depth = 0; depth < DEEPEST_SCOPE && enclosing_scope(module, scope).index; depth++)
        scope = enclosing_scope(module, scope);
    DebugKind kind = metadata_at(module, scope)->kind;
    bool is_declared = debug_number(module, node, DI_SUBPROGRAM, DI_SUBPROGRAM_DECLARATION) ||
                       debug_number(module, node, DI_GLOBAL_VARIABLE, DI_GLOBAL_VARIABLE_DECLARATION);
    bool nests =
        record->kind == DI_LOCAL_VARIABLE ? kind == DI_SUBPROGRAM : kind == DI_NAMESPACE || kind == DI_COMPOSITE_TYPE;
    Entry *parent = nests && !is_declared && unit->has_types ? entry_for(unit, scope) : NULL;
    return parent ? parent : unit->root;
}

static void adopt_node(DebugUnit *unit, Entry *parent, Metadata node) {
    Entry *child = entry_for(unit, node);
    if (child && !child->parent && child != parent) adopt_entry(parent, child);
}

static void describe_flags(DebugTables *tables, Entry *entry, uint64_t flags) {
    static const struct {
        uint32_t flag;
        uint16_t attribute;
    } plain[] = {{NODE_FORWARD, DW_AT_declaration},    {NODE_ARTIFICIAL, DW_AT_artificial},
                 {NODE_PROTOTYPED, DW_AT_prototyped},  {NODE_VECTOR, DW_AT_GNU_vector},
                 {NODE_NO_RETURN, DW_AT_noreturn},     {NODE_ENUM_CLASS, DW_AT_enum_class},
                 {NODE_STATIC_MEMBER, DW_AT_external}, {NODE_STATIC_MEMBER, DW_AT_declaration}};
    if (entry->tag == DW_TAG_subprogram) flags &= ~(uint64_t)NODE_STATIC_MEMBER;
    for (size_t index = 0; index < COUNT_OF(plain); index++)
        if (flags & plain[index].flag) add_flag(tables, entry, plain[index].attribute);
    // LLVM counts from private to public, and DWARF the other way.
    if (flags & NODE_ACCESS) add_unsigned(tables, entry, DW_AT_accessibility, NODE_ACCESS + 1 - (flags & NODE_ACCESS));
    if (flags & (NODE_BY_VALUE | NODE_BY_REFERENCE))
        add_unsigned(tables, entry, DW_AT_calling_convention,
                     flags & NODE_BY_VALUE ? DW_CC_pass_by_value : DW_CC_pass_by_reference);
}

static void describe_field(DebugUnit *unit, Entry *entry, const FieldUse *use, uint64_t value) {
    DebugTables *tables = unit->tables;
    Metadata node = {(uint32_t)value};
    switch (use->translation) {
    case AS_STRING:
        if (metadata_string(unit->module, node).length)
            add_string(tables, entry, use->attribute, metadata_string(unit->module, node));
        break;
    case AS_NUMBER: add_unsigned(tables, entry, use->attribute, value); break;
    case AS_BYTES: add_unsigned(tables, entry, use->attribute, value / 8); break;
    case AS_FLAG: add_flag(tables, entry, use->attribute); break;
    case AS_FILE: add_unsigned(tables, entry, use->attribute, debug_file_number(tables->writer, node)); break;
    case AS_REFERENCE: add_reference(tables, entry, use->attribute, entry_for(unit, node)); break;
    case AS_FLAGS: describe_flags(tables, entry, value); break;
    default: break;
    }
}

static void describe_constant(DebugUnit *unit, Entry *entry, unsigned attribute, Metadata node) {
    const MetadataNode *constant = metadata_at(unit->module, node);
    if (constant->kind == METADATA_CONSTANT && constant->constant.opcode == OP_CONSTANT)
        add_unsigned(unit->tables, entry, attribute, metadata_integer(unit->module, node, 0));
}

// A virtual base's offset is in the object's table, this far before its start.
static void describe_virtual_base(DebugTables *tables, Entry *entry, uint64_t distance) {
    Buffer bytes = {.arena = tables->arena};
    buffer_append(&bytes, (char[]){DW_OP_dup, DW_OP_deref, DW_OP_constu}, 3);
    buffer_append_uleb128(&bytes, distance);
    buffer_append(&bytes, (char[]){DW_OP_minus, DW_OP_deref, DW_OP_plus}, 3);
    add_expression(tables, entry, DW_AT_data_member_location, buffer_string(&bytes), (StreamValue){0});
    add_unsigned(tables, entry, DW_AT_virtuality, 1);
}

static void describe_derived(DebugUnit *unit, Entry *entry, const MetadataNode *node) {
    DebugTables *tables = unit->tables;
    uint64_t flags = node->fields[DI_DERIVED_TYPE_FLAGS];
    uint64_t offset = node->fields[DI_DERIVED_TYPE_OFFSET];
    Metadata extra = node_in(node, DI_DERIVED_TYPE_EXTRA_DATA);
    if (entry->tag == DW_TAG_ptr_to_member_type)
        add_reference(tables, entry, DW_AT_containing_type, entry_for(unit, extra));
    if (flags & NODE_STATIC_MEMBER) {
        describe_constant(unit, entry, DW_AT_const_value, extra);
    } else if (flags & NODE_BIT_FIELD) {
        add_unsigned(tables, entry, DW_AT_bit_size, node->fields[DI_DERIVED_TYPE_SIZE]);
        add_unsigned(tables, entry, DW_AT_data_bit_offset, offset);
    } else if (entry->tag == DW_TAG_inheritance && flags & NODE_VIRTUAL) {
        describe_virtual_base(tables, entry, offset);
    } else if (entry->tag == DW_TAG_member || entry->tag == DW_TAG_inheritance) {
        add_unsigned(tables, entry, DW_AT_data_member_location, offset / 8);
    }
}

// Each member of a Rust enumeration stands in a variant, which says which value of the discriminant selects it.
static void describe_variants(DebugUnit *unit, Entry *entry, const MetadataNode *node) {
    Metadata members = node_in(node, DI_COMPOSITE_TYPE_ELEMENTS);
    adopt_node(unit, entry, node_in(node, DI_COMPOSITE_TYPE_DISCRIMINATOR));
    add_reference(unit->tables, entry, DW_AT_discr, entry_for(unit, node_in(node, DI_COMPOSITE_TYPE_DISCRIMINATOR)));
    for (uint32_t index = 0; index < metadata_count(unit->module, members); index++) {
        Metadata member = metadata_operand(unit->module, members, index);
        Entry *variant = create_entry(unit->tables, DW_TAG_variant, entry);
        describe_constant(unit, variant, DW_AT_discr_value,
                          debug_node(unit->module, member, DI_DERIVED_TYPE, DI_DERIVED_TYPE_EXTRA_DATA));
        adopt_node(unit, variant, member);
    }
}

// Ranges, enumerators and template parameters are shared between types, so each type gets entries of its own.
static void add_elements(DebugUnit *unit, Entry *parent, Metadata list) {
    for (uint32_t index = 0; index < metadata_count(unit->module, list); index++) {
        Metadata element = metadata_operand(unit->module, list, index);
        const MetadataNode *record = metadata_at(unit->module, element);
        unsigned tag = KINDS[record->kind].tag ? KINDS[record->kind].tag : (uint16_t)field_used_as(record, AS_TAG);
        bool is_shared = record->kind == DI_SUBRANGE || record->kind == DI_ENUMERATOR ||
                         record->kind == DI_TEMPLATE_TYPE || record->kind == DI_TEMPLATE_VALUE;
        if (is_shared && tag)
            describe_node(unit, create_entry(unit->tables, tag, parent), element);
        else
            adopt_node(unit, parent, element);
    }
}

static void describe_composite(DebugUnit *unit, Entry *entry, const MetadataNode *node) {
    if (entry->tag == DW_TAG_variant_part) {
        describe_variants(unit, entry, node);
        return;
    }
    if (!(node->fields[DI_COMPOSITE_TYPE_FLAGS] & NODE_FORWARD) && entry->tag != DW_TAG_array_type)
        add_unsigned(unit->tables, entry, DW_AT_byte_size, node->fields[DI_COMPOSITE_TYPE_SIZE] / 8);
    add_elements(unit, entry, node_in(node, DI_COMPOSITE_TYPE_TEMPLATE_PARAMETERS));
    add_elements(unit, entry, node_in(node, DI_COMPOSITE_TYPE_ELEMENTS));
}

// The first type is the result's, and a last one that is null stands for "...".
static void describe_signature(DebugUnit *unit, Entry *entry, Metadata signature, bool lists_parameters) {
    const Module *module = unit->module;
    Metadata types = debug_node(module, signature, DI_SUBROUTINE_TYPE, DI_SUBROUTINE_TYPE_TYPES);
    add_reference(unit->tables, entry, DW_AT_type, entry_for(unit, metadata_operand(module, types, 0)));
    for (uint32_t index = 1; lists_parameters && index < metadata_count(module, types); index++) {
        Metadata type = metadata_operand(module, types, index);
        Entry *parameter =
            create_entry(unit->tables, type.index ? DW_TAG_formal_parameter : DW_TAG_unspecified_parameters, entry);
        add_reference(unit->tables, parameter, DW_AT_type, entry_for(unit, type));
        describe_flags(unit->tables, parameter,
                       debug_number(module, type, DI_DERIVED_TYPE, DI_DERIVED_TYPE_FLAGS) & NODE_ARTIFICIAL);
    }
}

static void describe_subprogram(DebugUnit *unit, Entry *entry, const MetadataNode *node) {
    DebugTables *tables = unit->tables;
    uint64_t properties = node->fields[DI_SUBPROGRAM_PROPERTIES];
    if (!(properties & SUBPROGRAM_LOCAL)) add_flag(tables, entry, DW_AT_external);
    if (!(properties & SUBPROGRAM_DEFINITION)) add_flag(tables, entry, DW_AT_declaration);
    describe_signature(unit, entry, node_in(node, DI_SUBPROGRAM_TYPE), !(properties & SUBPROGRAM_DEFINITION));
    add_elements(unit, entry, node_in(node, DI_SUBPROGRAM_TEMPLATE_PARAMETERS));
    if (!(properties & SUBPROGRAM_VIRTUALITY)) return;
    Buffer slot = {.arena = tables->arena};
    buffer_append_byte(&slot, DW_OP_constu);
    buffer_append_uleb128(&slot, node->fields[DI_SUBPROGRAM_VIRTUAL_INDEX]);
    add_unsigned(tables, entry, DW_AT_virtuality, properties & SUBPROGRAM_VIRTUALITY);
    add_expression(tables, entry, DW_AT_vtable_elem_location, buffer_string(&slot), (StreamValue){0});
}

void describe_node(DebugUnit *unit, Entry *entry, Metadata node) {
    DebugTables *tables = unit->tables;
    const MetadataNode *record = metadata_at(unit->module, node);
    for (const FieldUse *use = KINDS[record->kind].uses; use->field; use++)
        if (record->fields[use->field]) describe_field(unit, entry, use, record->fields[use->field]);
    switch (record->kind) {
    case DI_BASIC_TYPE:
        if (entry->tag == DW_TAG_base_type)
            add_unsigned(tables, entry, DW_AT_byte_size, (record->fields[DI_BASIC_TYPE_SIZE] + 7) / 8);
        break;
    case DI_DERIVED_TYPE: describe_derived(unit, entry, record); break;
    case DI_COMPOSITE_TYPE: describe_composite(unit, entry, record); break;
    case DI_SUBPROGRAM: describe_subprogram(unit, entry, record); break;
    case DI_SUBROUTINE_TYPE:
        add_flag(tables, entry, DW_AT_prototyped);
        describe_signature(unit, entry, node, true);
        break;
    case DI_SUBRANGE:
        if ((int32_t)metadata_integer(unit->module, node_in(record, DI_SUBRANGE_COUNT), 0) != -1)
            describe_constant(unit, entry, DW_AT_count, node_in(record, DI_SUBRANGE_COUNT));
        break;
    case DI_ENUMERATOR:
        if (record->fields[DI_ENUMERATOR_IS_UNSIGNED])
            add_unsigned(tables, entry, DW_AT_const_value, record->fields[DI_ENUMERATOR_VALUE]);
        else
            add_signed(tables, entry, DW_AT_const_value, (int64_t)record->fields[DI_ENUMERATOR_VALUE]);
        break;
    case DI_TEMPLATE_VALUE:
        describe_constant(unit, entry, DW_AT_const_value, node_in(record, DI_TEMPLATE_VALUE_VALUE));
        break;
    case DI_GLOBAL_VARIABLE:
        if (!record->fields[DI_GLOBAL_VARIABLE_IS_LOCAL]) add_flag(tables, entry, DW_AT_external);
        if (!record->fields[DI_GLOBAL_VARIABLE_IS_DEFINITION]) add_flag(tables, entry, DW_AT_declaration);
        break;
    default: break;
    }
}

void complete_entries(DebugUnit *unit) {
    for (; unit->completed < unit->described.count; unit->completed++) {
        DescribedNode next = unit->described.items[unit->completed];
        if (!next.entry->parent) adopt_entry(parent_for(unit, next.node), next.entry);
        describe_node(unit, next.entry, next.node);
        if (!(debug_number(unit->module, next.node, DI_SUBPROGRAM, DI_SUBPROGRAM_PROPERTIES) & SUBPROGRAM_DEFINITION))
            continue;
        add_unsigned(unit->tables, next.entry, DW_AT_inline, DW_INL_inlined);
        Metadata retained = debug_node(unit->module, next.node, DI_SUBPROGRAM, DI_SUBPROGRAM_RETAINED_NODES);
        for (uint32_t index = 0; index < metadata_count(unit->module, retained); index++) {
            Metadata variable = metadata_operand(unit->module, retained, index);
            if (metadata_at(unit->module, variable)->kind == DI_LOCAL_VARIABLE) adopt_node(unit, next.entry, variable);
        }
    }
}
