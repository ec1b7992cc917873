// Names and arguments of the intrinsics that opcodes stand for, and the other ways in which LLVM's IR differs.
#include "llvm/export.h"

#include "ir/annotations.h"
#include "ir/constant.h"
#include "ir/debug_records.h"
#include "ir/intrinsics.h"
#include "ir/metadata.h"
#include "ir/symbol_order.h"
#include "llvm/spell.h"

unsigned legal_promises(const Instruction *instruction) {
    switch (instruction->opcode) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_SHL:
    case OP_TRUNC: return FLAG_NUW | FLAG_NSW;
    case OP_UDIV:
    case OP_SDIV:
    case OP_LSHR:
    case OP_ASHR: return FLAG_EXACT;
    case OP_OR: return FLAG_DISJOINT;
    case OP_ZEXT:
    case OP_UITOFP: return FLAG_NONNEGATIVE;
    case OP_ICMP: return FLAG_SAME_SIGN;
    case OP_PTRADD: return FLAG_INBOUNDS | FLAG_NSW | FLAG_NUW;
    case OP_FADD ... OP_ROUNDEVEN:
    case OP_FPTRUNC:
    case OP_FPEXT: return PROMISE_FLAGS;
    case OP_PHI:
    case OP_SELECT:
    case OP_REDUCE:
    case OP_CALL: return type_has_floats(instruction->type) ? PROMISE_FLAGS : 0;
    default: return 0;
    }
}

void check_constant_expression(Opcode opcode) {
    bool exists = opcode == OP_ADD || opcode == OP_SUB || opcode == OP_XOR || opcode == OP_PTRADD ||
                  opcode == OP_TRUNC || (opcode >= OP_PTRTOINT && opcode <= OP_ADDRSPACECAST) ||
                  (opcode >= OP_EXTRACT_ELEMENT && opcode <= OP_SHUFFLE);
    if (!exists) fail_input("an initializer holds a constant '%s', which LLVM 22 cannot express", opcode_name(opcode));
}

static void add_suffix(Buffer *name, Type type) {
    buffer_append_byte(name, '.');
    spell_type_suffix(type, name);
}

static void export_transfer(const Function *function, const Instruction *transfer, IntrinsicCall *call, Buffer *name) {
    if ((transfer->flags & FLAG_INLINE) && transfer->opcode != OP_MEMMOVE) buffer_append_text(name, ".inline");
    for (uint32_t position = 0; position < call->count; position++)
        if (position != 1 || transfer->opcode != OP_MEMSET)
            add_suffix(name, type_of(function, call->arguments[position]));
    call->alignments[0] = (uint32_t)destination_alignment(transfer);
    if (transfer->opcode != OP_MEMSET) call->alignments[1] = (uint32_t)source_alignment(transfer);
    call->has_flag = true;
    call->flag = transfer->flags & FLAG_VOLATILE;
}

IntrinsicCall export_intrinsic(const Function *function, Value value, Arena *arena) {
    const Instruction *instruction = instruction_of(function, value);
    Opcode opcode = instruction->opcode;
    IntrinsicCall call = {.result = instruction->type, .count = operand_count(function, value)};
    FOR_EACH_OPERAND(input, function, value) call.arguments[input_at.index] = input;
    Type first = type_of(function, call.arguments[0]);
    Buffer name = {.arena = arena};
    buffer_append_text(&name, "llvm.");
    buffer_append_text(&name, opcode_name(opcode));
    if (opcode == OP_REDUCE) {
        buffer_format(&name, ".%s", reduction_name(instruction->detail));
        if (instruction->detail == OP_FADD || instruction->detail == OP_FMUL) call.start = instruction->type;
    }
    if (opcode == OP_SCMP || opcode == OP_UCMP || opcode_has(opcode, TRAIT_CAST)) add_suffix(&name, instruction->type);
    if (opcode_is_transfer(opcode))
        export_transfer(function, instruction, &call, &name);
    else if (opcode != OP_ASSUME)
        add_suffix(&name, first);
    if (opcode >= OP_SADD_OVERFLOW && opcode <= OP_UMUL_OVERFLOW)
        call.result = struct_type(function->module, (Type[]){first, instruction->type}, 2, false);
    if (opcode >= OP_ABS && opcode <= OP_CTTZ) {
        call.has_flag = true;
        call.flag = instruction->flags & FLAG_EDGE_POISON;
    }
    call.name = buffer_string(&name);
    return call;
}

BlockVector exported_blocks(const Function *function, Arena *arena) {
    BlockVector blocks = {0};
    vector_push(arena, &blocks, function->entry);
    FOR_EACH_BLOCK(block, function)
        if (!SAME(block, function->entry)) vector_push(arena, &blocks, block);
    return blocks;
}

static Value record_place(const Function *function, const DebugRecord *record) {
    Value before = record_anchor(function, record);
    bool is_too_early = opcode_of(function, before) == OP_PHI || opcode_of(function, before) == OP_LANDINGPAD;
    return is_too_early ? first_insertion_point(function, block_of(function, before)) : before;
}

// A counting sort.
RecordIndex index_debug_records(const Function *function, Arena *arena) {
    RecordIndex index = {NEW_ARRAY(arena, uint32_t, function->value_count + 2),
                         NEW_UNINITIALIZED(arena, uint32_t, function->debug_records.count)};
    FOR_EACH(record, &function->debug_records) index.starts[record_place(function, record).index + 2]++;
    for (uint32_t value = 0; value < function->value_count; value++) index.starts[value + 2] += index.starts[value + 1];
    FOR_EACH(record, &function->debug_records)
        index.order[index.starts[record_place(function, record).index + 1]++] =
            (uint32_t)(record - function->debug_records.items);
    return index;
}

IntegerMap count_switch_edges(const Function *function, Arena *arena) {
    IntegerMap counts = {0};
    FOR_EACH_BLOCK(block, function)
        FOR_EACH(item, &block_at(function, block)->cases)
            ++*integer_map_slot(arena, &counts, pair_key(block.index, item->target.index));
    return counts;
}

// An edge's weight is shared equally among its cases.
static Hint weights_hint(const Function *function, Block block, const IntegerMap *edge_counts, Arena *arena) {
    const BasicBlock *source = block_at(function, block);
    VECTOR(uint64_t) weights = {0};
    IntegerMap totals = {0};
    FOR_EACH(edge, &source->successors) {
        *integer_map_slot(arena, &totals, edge->target.index) = edge->weight;
        if (!source->cases.count || edge == source->successors.items) vector_push(arena, &weights, edge->weight);
    }
    FOR_EACH(item, &source->cases)
        vector_push(arena, &weights,
                    integer_map_get(&totals, item->target.index) /
                        exported_edge_count(edge_counts, block, item->target));
    return (Hint){ATTACHMENT_PROF, .type = TYPE_I32, .count = weights.count, .numbers = weights.items};
}

static void add_node_hint(Arena *arena, HintVector *hints, AttachmentKind kind, Metadata node) {
    if (node.index) vector_push(arena, hints, (Hint){kind, node});
}

// With void for the type, the tuple is empty.
static void add_number_hint(Arena *arena, HintVector *hints, AttachmentKind kind, Type type, uint64_t number) {
    if (number)
        vector_push(arena, hints,
                    (Hint){kind, NO_METADATA, type, !type_is_void(type), arena_copy(arena, &number, sizeof number)});
}

static void add_annotation_hints(const Function *function, Value value, Arena *arena, HintVector *hints) {
    Annotations annotations = annotations_of(function, value);
    Opcode opcode = opcode_of(function, value);
    Type type = type_of(function, value);
    if (opcode_has(opcode, TRAIT_TERMINATOR)) add_node_hint(arena, hints, ATTACHMENT_LOOP, annotations.loop);
    if (!opcode_has(opcode, TRAIT_READS | TRAIT_WRITES)) return;
    if (opcode <= OP_CALL && opcode != OP_FENCE) add_node_hint(arena, hints, ATTACHMENT_TBAA, annotations.tbaa);
    add_node_hint(arena, hints, ATTACHMENT_TBAA_STRUCT, annotations.tbaa_struct);
    add_node_hint(arena, hints, ATTACHMENT_ALIAS_SCOPE, annotations.alias_scope);
    add_node_hint(arena, hints, ATTACHMENT_NOALIAS, annotations.noalias);
    add_node_hint(arena, hints, ATTACHMENT_SRCLOC, annotations.srcloc);
    add_number_hint(arena, hints, ATTACHMENT_NONTEMPORAL, TYPE_I32, !!(annotations.flags & ANNOTATION_NONTEMPORAL));
    if (annotations.range.index && type_has_integers(type) && (opcode == OP_LOAD || opcode_has(opcode, TRAIT_CALL)))
        vector_push(arena, hints,
                    (Hint){ATTACHMENT_RANGE, NO_METADATA, lane_type(type), 2,
                           interned_data(function->module, annotations.range)});
    if (opcode != OP_LOAD) return;
    add_number_hint(arena, hints, ATTACHMENT_NOUNDEF, TYPE_VOID, annotations.flags & ANNOTATION_NOUNDEF);
    add_number_hint(arena, hints, ATTACHMENT_INVARIANT_LOAD, TYPE_VOID, annotations.flags & ANNOTATION_INVARIANT_LOAD);
    if (!type_is_pointer(type)) return;
    add_number_hint(arena, hints, ATTACHMENT_NONNULL, TYPE_VOID, annotations.flags & ANNOTATION_NONNULL);
    add_number_hint(arena, hints, ATTACHMENT_ALIGN, TYPE_I64, annotations.alignment);
    add_number_hint(arena, hints, ATTACHMENT_DEREFERENCEABLE, TYPE_I64, annotations.dereferenceable);
}

HintVector exported_hints(const Function *function, Value value, const IntegerMap *edge_counts, Arena *arena) {
    HintVector hints = {0};
    if (origin_of(function, value)->annotations.index) add_annotation_hints(function, value, arena, &hints);
    Opcode opcode = opcode_of(function, value);
    if (opcode != OP_BRANCH && opcode != OP_SWITCH && opcode != OP_SELECT) return hints;
    add_number_hint(arena, &hints, ATTACHMENT_UNPREDICTABLE, TYPE_VOID,
                    instruction_of(function, value)->flags & FLAG_UNPREDICTABLE);
    const BasicBlock *block = block_at(function, block_of(function, value));
    if (opcode != OP_SELECT && block->successors.count && block->successors.items[0].weight)
        vector_push(arena, &hints, weights_hint(function, block_of(function, value), edge_counts, arena));
    return hints;
}

Interned exported_location(const Function *function, Value value, Metadata subprogram) {
    if (!subprogram.index) return (Interned){0};
    Interned location = origin_of(function, value)->location;
    if (location.index || !opcode_has(opcode_of(function, value), TRAIT_CALL)) return location;
    return intern(function->module, &(SourceLocation){.scope = subprogram}, sizeof(SourceLocation));
}

static bool names_removed_symbol(const Module *module, const Instruction *constant) {
    return (constant->opcode == OP_GLOBAL || constant->opcode == OP_BLOCK_ADDRESS) &&
           !is_exported(symbol_at(module, constant->low));
}

// Recurses on the nesting of the constant, which the readers limit.
static bool holds_removed_symbol(const Function *function, Value constant) {
    FOR_EACH_OPERAND(member, function, constant)
        if (holds_removed_symbol(function, member)) return true;
    return names_removed_symbol(function->module, instruction_of(function, constant));
}

Value exported_record_value(const Function *function, const DebugRecord *record) {
    Value value = resolve(function, record->value);
    if (is_constant(function, value)) return holds_removed_symbol(function, value) ? NO_VALUE : value;
    return block_of(function, value).index || opcode_of(function, value) == OP_ARGUMENT ? value : NO_VALUE;
}

bool is_exported_as_null(const Module *module, Metadata name) {
    const MetadataNode *node = metadata_at(module, name);
    if (node->kind == METADATA_EXPRESSION) return holds_removed_symbol(node->expression.pool, node->expression.value);
    return node->kind == METADATA_NULL ||
           (node->kind == METADATA_CONSTANT && names_removed_symbol(module, &node->constant));
}

bool is_exported(const Symbol *symbol) {
    return !symbol->is_removed && symbol->intrinsic <= INTRINSIC_UNKNOWN;
}

Symbol exported_function(const Symbol *symbol, const Function *body) {
    Symbol shown = *symbol;
    shown.signature = known_signature(symbol);
    if (symbol->personality && !is_exported(symbol->personality)) shown.personality = NULL;
    if (body || !symbol->is_definition) return shown;
    shown.linkage = LINKAGE_EXTERNAL;
    shown.comdat = NULL;
    shown.personality = NULL;
    shown.attachments = (Interned){0};
    return shown;
}

SymbolVector exported_symbols(const Module *module, Arena *arena) {
    static const SymbolKind KINDS[] = {SYMBOL_VARIABLE, SYMBOL_ALIAS, SYMBOL_IFUNC, SYMBOL_FUNCTION};
    SymbolVector all = symbols_in_fixed_order(module, arena);
    SymbolVector symbols = {0};
    for (size_t index = 0; index < COUNT_OF(KINDS); index++)
        FOR_EACH(symbol, &all)
            if ((*symbol)->kind == KINDS[index] && is_exported(*symbol)) vector_push(arena, &symbols, *symbol);
    return symbols;
}

const Signature *exported_call_signature(const Function *function, Value call, Arena *arena) {
    const Signature *signature = extra_data(function, call);
    if (!(signature->attributes.flags & FUNCTION_SPECULATABLE)) return signature;
    Signature *copy = copy_signature(arena, signature);
    copy->attributes.flags &= ~(uint32_t)FUNCTION_SPECULATABLE;
    return copy;
}
