// Turns the metadata of instructions into annotations, edge weights, source locations and debug records. A hint that
// is malformed or does not suit its instruction is dropped.
#include "ir/debug_info.h"
#include "llvm/import/importer.h"

MetadataNode constant_metadata(Function *function, Value constant) {
    if (is_constant(function, constant) && !operand_count(function, constant))
        return (MetadataNode){METADATA_CONSTANT, .constant = *instruction_of(function, constant)};
    if (function->symbol) return (MetadataNode){METADATA_NULL};
    return (MetadataNode){METADATA_EXPRESSION, .expression = {function, constant}};
}

static uint64_t integer_operand(const Module *module, Metadata tuple, uint32_t position) {
    return metadata_integer(module, metadata_operand(module, tuple, position), 0);
}

static void import_weights(Importer *importer, Value terminator, Metadata node) {
    const Module *module = importer->module;
    Opcode opcode = opcode_of(importer->function, terminator);
    if (opcode != OP_BRANCH && opcode != OP_SWITCH) return;
    if (!string_is(metadata_string(module, metadata_operand(module, node, 0)), "branch_weights")) return;
    uint32_t first = metadata_string(module, metadata_operand(module, node, 1)).data ? 2 : 1; // after "expected"
    static const uint32_t BRANCH_ORDER[] = {2, 0, 1};
    const uint32_t *order = BRANCH_ORDER;
    if (opcode == OP_SWITCH)
        order = importer->case_positions.items + integer_map_get(&importer->switch_orders, terminator.index) - 1;
    if (metadata_count(module, node) - first != order[0]) return;
    Edge *edges = block_at(importer->function, block_of(importer->function, terminator))->successors.items;
    for (uint32_t index = 0; index < order[0]; index++) {
        uint32_t *weight = &edges[order[index + 1]].weight;
        uint64_t sum = *weight + (uint32_t)integer_operand(module, node, first + index) * UINT64_C(1);
        *weight = (uint32_t)MAX(MIN(sum, UINT32_MAX), 1);
    }
}

// The pairs of a range are in rising signed order, so the first bound and the last cover them all.
static Interned import_range(Module *module, Type type, Metadata node) {
    uint32_t count = metadata_count(module, node);
    if (!type_has_integers(type) || type_width(type) > 64 || count < 2) return (Interned){0};
    uint64_t mask = low_mask(type_width(type));
    RangeFact range = {integer_operand(module, node, 0) & mask, integer_operand(module, node, count - 1) & mask};
    return range.lower == range.upper ? (Interned){0} : intern(module, &range, sizeof range);
}

static void annotate_load(Annotations *annotations, Type type, AttachmentKind kind, uint64_t number) {
    if (kind == ATTACHMENT_NOUNDEF) annotations->flags |= ANNOTATION_NOUNDEF;
    if (kind == ATTACHMENT_INVARIANT_LOAD) annotations->flags |= ANNOTATION_INVARIANT_LOAD;
    if (!type_is_pointer(type)) return;
    if (kind == ATTACHMENT_NONNULL) annotations->flags |= ANNOTATION_NONNULL;
    if (kind == ATTACHMENT_ALIGN && is_power_of_two(number)) annotations->alignment = (uint32_t)number;
    if (kind == ATTACHMENT_DEREFERENCEABLE) annotations->dereferenceable = (uint32_t)MIN(number, UINT32_MAX);
}

// An access tag starts with a type node. A bare type, which old IR used as a tag, starts with its name.
static Metadata import_access_tag(Module *module, Metadata tag) {
    if (metadata_count(module, tag) < 3 || !metadata_count(module, metadata_operand(module, tag, 0)))
        return NO_METADATA;
    return canonical_metadata(module, tag);
}

// Inlining would have to rewrite a loop's source range. The promise to end could pass, with the branch that carries it,
// to an endless loop around this one.
static bool is_kept_property(const Module *module, Metadata property) {
    return metadata_at(module, property)->kind != DI_LOCATION &&
           !operand_is_string(module, property, 0, STRING("llvm.loop.mustprogress"));
}

static Metadata import_loop(Importer *importer, Metadata loop) {
    Module *module = importer->module;
    uint32_t count = metadata_count(module, loop), kept = 1;
    while (kept < count && is_kept_property(module, metadata_operand(module, loop, kept))) kept++;
    if (kept >= count) return loop;
    uint32_t *known = integer_map_slot(importer->scratch, &importer->loops, loop.index);
    if (*known) return (Metadata){*known};
    uint64_t *fields = NEW_UNINITIALIZED(importer->scratch, uint64_t, count);
    kept = 1;
    for (uint32_t position = 1; position < count; position++) {
        Metadata property = metadata_operand(module, loop, position);
        if (is_kept_property(module, property)) fields[kept++] = property.index;
    }
    if (kept == 1) return NO_METADATA;
    fields[0] = *known = reserve_metadata(module, 1).index;
    define_metadata(module, (Metadata){*known}, &(MetadataNode){METADATA_TUPLE, true, kept}, fields);
    return (Metadata){*known};
}

static void annotate(Importer *importer, Value value, AttachmentKind kind, Metadata node) {
    Module *module = importer->module;
    Function *function = importer->function;
    Opcode opcode = opcode_of(function, value);
    Annotations annotations = annotations_of(function, value);
    if (kind == ATTACHMENT_LOOP && opcode_has(opcode, TRAIT_TERMINATOR))
        annotations.loop = import_loop(importer, node);
    else if (!opcode_has(opcode, TRAIT_READS | TRAIT_WRITES))
        return;
    switch (kind) {
    case ATTACHMENT_TBAA: annotations.tbaa = import_access_tag(module, node); break;
    case ATTACHMENT_TBAA_STRUCT: annotations.tbaa_struct = canonical_metadata(module, node); break;
    case ATTACHMENT_ALIAS_SCOPE: annotations.alias_scope = canonical_metadata(module, node); break;
    case ATTACHMENT_NOALIAS: annotations.noalias = canonical_metadata(module, node); break;
    case ATTACHMENT_SRCLOC: annotations.srcloc = node; break;
    case ATTACHMENT_NONTEMPORAL: annotations.flags |= ANNOTATION_NONTEMPORAL; break;
    case ATTACHMENT_RANGE: annotations.range = import_range(module, type_of(function, value), node); break;
    default:
        if (opcode == OP_LOAD)
            annotate_load(&annotations, type_of(function, value), kind, integer_operand(module, node, 0));
    }
    if (annotations.alias_scope.index || annotations.noalias.index) function->symbol->has_scope_metadata = true;
    set_annotations(function, value, annotations);
}

void import_any_attachment(Importer *importer, Value instruction, AttachmentKind kind, Metadata node) {
    if (!instruction.index || kind <= ATTACHMENT_DBG) return;
    Function *function = importer->function;
    MetadataNode *tuple = shared_table_get(&importer->module->metadata->nodes, node.index);
    if (tuple->kind != METADATA_TUPLE) return;
    Opcode opcode = opcode_of(function, instruction);
    Interned *annotations = &origin_of(function, instruction)->annotations;
    if (kind == ATTACHMENT_TBAA && !annotations->index && (opcode == OP_LOAD || opcode == OP_STORE)) {
        annotate(importer, instruction, kind, node);
        tuple->imported = annotations->index;
    } else if (kind == ATTACHMENT_PROF) {
        import_weights(importer, instruction, node);
    } else if (kind != ATTACHMENT_UNPREDICTABLE) {
        annotate(importer, instruction, kind, node);
    } else if (opcode == OP_SELECT || opcode == OP_BRANCH || opcode == OP_SWITCH) {
        instruction_of(function, instruction)->flags |= FLAG_UNPREDICTABLE;
    }
}

static Interned import_nested_location(Importer *importer, Metadata node, unsigned depth) {
    MetadataNode *record = shared_table_get(&importer->module->metadata->nodes, node.index);
    if (record->kind != DI_LOCATION) return (Interned){0};
    Interned interned = {record->imported};
    if (interned.index) return interned;
    if (depth > DEEPEST_INLINING) fail_input("a source location is inlined more than %d deep", DEEPEST_INLINING);
    const uint64_t *fields = record->fields;
    SourceLocation location = {(uint32_t)fields[DI_LOCATION_LINE],
                               (uint32_t)fields[DI_LOCATION_COLUMN],
                               {(uint32_t)fields[DI_LOCATION_SCOPE]},
                               .instance = record->is_distinct ? node.index : 0};
    set_inlined_at(importer->module, &location,
                   import_nested_location(importer, (Metadata){(uint32_t)fields[DI_LOCATION_INLINED_AT]}, depth + 1));
    interned = intern(importer->module, &location, sizeof location);
    atomic_store_explicit(&record->imported, interned.index, memory_order_release);
    return interned;
}

Interned import_location(Importer *importer, Metadata node) {
    return import_nested_location(importer, node, 0);
}

void locate_instruction(Importer *importer, Interned location) {
    Function *function = importer->function;
    for (Value value = importer->first_value; value.index < function->value_count; value.index++)
        if (block_of(function, value).index) origin_of(function, value)->location = location;
    DebugRecord *record = function->debug_records.count ? &vector_last(&function->debug_records) : NULL;
    if (record && !record->location.index && record->before.index == function->value_count) record->location = location;
}

void import_debug_record(Importer *importer, DebugRecord record) {
    Function *function = importer->function;
    const Module *module = importer->module;
    bool is_label = record.kind == DEBUG_LABEL;
    if (metadata_at(module, record.variable)->kind != (is_label ? DI_LABEL : DI_LOCAL_VARIABLE)) return;
    if (!is_label && metadata_at(module, record.expression)->kind != DI_EXPRESSION) return;
    if (opcode_of(function, record.value) == OP_METADATA) {
        const MetadataNode *node = metadata_at(module, (Metadata){instruction_of(function, record.value)->extra});
        record.value = node->kind == METADATA_CONSTANT ? unique_constant(function, node->constant) : NO_VALUE;
    }
    vector_push(function->arena, &function->debug_records, record);
}
