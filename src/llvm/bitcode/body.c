// Reads the block of one function, handing each record to the importer as it comes.
//
// Operands are written as distances back from the next value's number. One that lies ahead is followed by its type,
// unless the instruction implies that.
#include "ir/debug_info.h"
#include "llvm/bitcode/reader.h"

enum { RECENT_CONSTANTS = 32 };

// A value of the module, as the body has it.
typedef struct {
    uint32_t number;
    Value value;
} RecentConstant;

typedef struct {
    Scope scope;
    Importer *importer;
    Record record;
    uint32_t block_count, next_block;
    ValueVector instructions; // what each became, for attachments
    ValueVector operands;     // of the current instruction, as are the targets
    LabelVector targets;
    Interned location;       // the last one given
    String bundle;           // for the next call
    bool is_named_elsewhere; // another function takes the address of some of the blocks
    RecentConstant recent[RECENT_CONSTANTS];
} Body;

static NEVER_INLINE Value value_ahead(Body *body, uint32_t number, Type type) {
    uint32_t *slot = integer_map_slot(body->importer->scratch, &body->scope.forward_values, number);
    if (!*slot) *slot = forward_value(body->importer, type).index;
    return (Value){*slot};
}

static Value value_or_forward(Body *body, uint32_t number, Type type) {
    if (number >= next_value_number(&body->scope)) return value_ahead(body, number, type);
    RecentConstant *recent = &body->recent[number % RECENT_CONSTANTS];
    if (recent->number != number || !recent->value.index)
        *recent = (RecentConstant){number, value_numbered(&body->scope, number)};
    return recent->value;
}

static inline Type take_type(Body *body) {
    return type_numbered(body->scope.file, take_field(&body->record));
}

static inline uint32_t take_value_number(Body *body) {
    return next_value_number(&body->scope) - (uint32_t)take_field(&body->record);
}

static NEVER_INLINE Value take_distant_value(Body *body, uint32_t distance) {
    uint32_t number = next_value_number(&body->scope) - distance;
    return value_or_forward(body, number, number < next_value_number(&body->scope) ? TYPE_VOID : take_type(body));
}

static ALWAYS_INLINE Value take_value(Body *body) {
    const ValueVector *values = &body->scope.values;
    uint32_t distance = (uint32_t)take_field(&body->record);
    return distance - 1 < values->count ? values->items[values->count - distance] : take_distant_value(body, distance);
}

static ALWAYS_INLINE Value take_value_of_type(Body *body, Type type) {
    const ValueVector *values = &body->scope.values;
    uint32_t distance = (uint32_t)take_field(&body->record);
    return distance - 1 < values->count ? values->items[values->count - distance]
                                        : value_or_forward(body, next_value_number(&body->scope) - distance, type);
}

static Value take_value_like(Body *body, Value model) {
    return take_value_of_type(body, type_of(body->importer->function, model));
}

static inline Label take_label(Body *body) {
    uint64_t number = take_field(&body->record);
    if (number >= body->block_count) fail_malformed("a block is not defined");
    return (Label){(uint32_t)number};
}

static void take_target(Body *body) {
    vector_push(body->importer->scratch, &body->targets, take_label(body));
}

static inline void add_operand(Body *body, Value value) {
    vector_push(body->importer->scratch, &body->operands, value);
}

static uint64_t read_alignment(uint64_t field) {
    if (field > 33) fail_malformed("an impossible alignment");
    return UINT64_C(1) << field >> 1;
}

static unsigned take_ordering(Body *body, unsigned shift) {
    uint64_t ordering = take_field(&body->record);
    if (ordering == ORDERING_NONE || ordering > ORDERING_SEQUENTIAL) fail_malformed("an unknown ordering");
    return (unsigned)ordering << shift;
}

// An ordering and a scope.
static unsigned take_atomic_flags(Body *body) {
    unsigned flags = take_ordering(body, ORDERING_SHIFT);
    uint64_t scope = take_field(&body->record);
    if (scope > SCOPE_SYSTEM) fail_input("a syncscope other than \"singlethread\" is not supported");
    return flags | (scope == SCOPE_SINGLE_THREAD ? FLAG_SINGLE_THREAD : 0);
}

static ALWAYS_INLINE Value read_load_or_store(Body *body, Opcode opcode, bool is_atomic) {
    Instruction access = {(uint8_t)opcode, .operands = {take_value(body)}};
    if (opcode == OP_LOAD)
        access.type = take_type(body);
    else
        access.operands[1] = take_value(body);
    uint64_t alignment = read_alignment(take_field(&body->record));
    if (take_field(&body->record)) access.flags = FLAG_VOLATILE;
    if (is_atomic) access.flags |= (uint16_t)take_atomic_flags(body);
    return import_load_or_store(body->importer, access, alignment);
}

static Value read_exchange(Body *body, Opcode opcode) {
    Record *record = &body->record;
    Instruction access = {(uint8_t)opcode, .operands = {take_value(body)}};
    access.operands[1] = take_value(body);
    if (opcode == OP_CMPXCHG)
        access.operands[2] = take_value_like(body, access.operands[1]);
    else
        access.extra = (uint32_t)take_field(record);
    if (take_field(record)) access.flags = FLAG_VOLATILE;
    access.flags |= (uint16_t)take_atomic_flags(body);
    if (opcode == OP_CMPXCHG) {
        access.flags |= (uint16_t)take_ordering(body, FAILURE_ORDERING_SHIFT);
        if (take_field(record)) access.flags |= FLAG_WEAK;
    }
    return import_access(body->importer, access, read_alignment(take_optional_field(record)));
}

static Value read_alloca(Body *body) {
    Record *record = &body->record;
    Type type = take_type(body);
    Type count_type = take_type(body);
    Value count = value_or_forward(body, (uint32_t)take_field(record), count_type);
    uint64_t flags = take_field(record);
    if (!(flags & ALLOCA_HAS_TYPE)) fail_malformed("an alloca does not give its type");
    if (flags & ALLOCA_IN_ARGUMENTS) fail_input("'inalloca' is not supported");
    if (flags & ALLOCA_SWIFT_ERROR) fail_input("'swifterror' is not supported");
    uint64_t alignment = read_alignment((flags & 31) | (flags >> ALLOCA_HIGH_SHIFT & 7) << 5);
    return import_alloca(body->importer, type, count, alignment, take_optional_field(record));
}

static Value read_getelementptr(Body *body) {
    unsigned flags = read_address_flags(take_field(&body->record));
    Type element = take_type(body);
    do add_operand(body, take_value(body));
    while (fields_left(&body->record));
    return import_getelementptr(body->importer, flags, element, body->operands.items, body->operands.count);
}

static Value read_phi(Body *body) {
    Record *record = &body->record;
    Type type = take_type(body);
    bool has_flags = fields_left(record) % 2 && type_has_floats(type);
    Value phi = import_phi(body->importer, type, has_flags ? read_float_flags(record->fields[record->count - 1]) : 0);
    while (fields_left(record) > 1) {
        uint32_t number = next_value_number(&body->scope) - (uint32_t)decode_signed(take_field(record));
        Value input = value_or_forward(body, number, type);
        add_phi_entry(body->importer, phi, input, take_label(body));
    }
    return phi;
}

static Value read_landingpad(Body *body) {
    Type type = take_type(body);
    bool is_cleanup = take_field(&body->record);
    for (uint64_t count = take_field(&body->record); count; count--) {
        take_field(&body->record); // a catch or a filter, as its type tells
        add_operand(body, take_value(body));
    }
    Instruction pad =
        make_list(body->importer->function, OP_LANDINGPAD, type, body->operands.items, body->operands.count);
    pad.detail = is_cleanup;
    return import_instruction(body->importer, pad);
}

static Value metadata_operand_value(Body *body, uint64_t number) {
    const MetadataEntry *entry = metadata_entry(&body->scope, number);
    return entry->node.index ? metadata_argument(body->importer, entry->node)
                             : value_or_forward(body, entry->value_number, entry->type);
}

static Interned call_signature_for(Body *body, uint64_t attributes, uint64_t type_number, unsigned convention) {
    Bitcode *file = body->scope.file;
    const FunctionType *type = file->types.items[type_number].function;
    uint32_t count = body->operands.count - 1;
    bool is_cached = count == type->count && !((attributes | type_number) >> 16);
    uint64_t key = attributes << 16 | type_number;
    _Atomic uint64_t *slot = &file->signatures[hash_mix(0, key) % SIGNATURE_CACHE_SIZE];
    uint64_t cached = atomic_load_explicit(slot, memory_order_acquire);
    Interned signature = {(uint32_t)cached};
    if (is_cached && cached >> 32 == key && signature.index &&
        ((const Signature *)interned_data(body->importer->module, signature))->convention == convention)
        return signature;
    signature = import_signature(body->importer, convention, type, attribute_list_numbered(file, attributes),
                                 body->operands.items + 1, count);
    if (is_cached) atomic_store_explicit(slot, key << 32 | signature.index, memory_order_release);
    return signature;
}

static unsigned take_call_flags(Body *body, uint64_t bits) {
    unsigned flags = bits & CALL_HAS_FLOAT_FLAGS ? read_float_flags(take_field(&body->record)) : 0;
    if (bits & CALL_MUST_TAIL) return flags | FLAG_MUST_TAIL | FLAG_TAIL;
    return flags | (bits & CALL_NO_TAIL ? FLAG_NO_TAIL : bits & CALL_TAIL ? FLAG_TAIL : 0);
}

static Value read_call(Body *body, Opcode opcode) {
    Record *record = &body->record;
    uint64_t attributes = take_field(record);
    uint64_t bits = take_field(record);
    if (!(bits & (opcode == OP_INVOKE ? INVOKE_HAS_TYPE : CALL_HAS_TYPE)))
        fail_malformed("a call does not give its type");
    Call call = {opcode, opcode == OP_CALL ? take_call_flags(body, bits) : 0, .bundle = body->bundle};
    body->bundle = (String){0};
    if (opcode != OP_CALL) {
        take_target(body);
        for (uint64_t count = opcode == OP_INVOKE ? 1 : take_field(record); count; count--) take_target(body);
    }
    uint64_t type_number = take_field(record);
    const FunctionType *type = function_type_numbered(body->scope.file, type_number);
    add_operand(body, take_value(body));
    for (uint32_t position = 0; position < type->count; position++) {
        Type parameter = type->parameters[position];
        add_operand(body, type_kind(parameter) == KIND_METADATA ? metadata_operand_value(body, take_value_number(body))
                                                                : take_value_of_type(body, parameter));
    }
    while (fields_left(record)) add_operand(body, take_value(body));
    unsigned convention = (opcode == OP_INVOKE ? bits : bits >> CALL_CONVENTION_SHIFT) & CALL_CONVENTION_MASK;
    call.signature = call_signature_for(body, attributes, type_number, convention);
    call.operands = body->operands.items;
    call.targets = body->targets.items;
    call.target_count = body->targets.count;
    return import_call(body->importer, &call);
}

static void read_switch(Body *body) {
    Value condition = take_value_of_type(body, take_type(body));
    add_operand(body, NO_VALUE);
    take_target(body);
    while (fields_left(&body->record)) {
        add_operand(body, value_numbered(&body->scope, take_field(&body->record)));
        take_target(body);
    }
    import_switch(body->importer, condition, body->operands.items, body->targets.items, body->targets.count);
}

static inline Value read_branch(Body *body) {
    Label first = take_label(body);
    if (!fields_left(&body->record)) return import_jump(body->importer, first);
    Label targets[] = {first, take_label(body)};
    Instruction branch = make_unary(OP_BRANCH, TYPE_VOID, take_value_of_type(body, TYPE_I1));
    return import_terminator(body->importer, branch, targets, 2);
}

static Instruction read_terminator(Body *body) {
    Record *record = &body->record;
    switch (record->code) {
    case CODE_RETURN:
        if (fields_left(record)) add_operand(body, take_value(body));
        return make_list(body->importer->function, OP_RETURN, TYPE_VOID, body->operands.items, body->operands.count);
    case CODE_INDIRECT_BRANCH: {
        Value address = take_value_of_type(body, take_type(body));
        while (fields_left(record)) take_target(body);
        return make_unary(OP_INDIRECT_BRANCH, TYPE_VOID, address);
    }
    case CODE_RESUME: return make_unary(OP_RESUME, TYPE_VOID, take_value(body));
    default: return (Instruction){OP_UNREACHABLE};
    }
}

// The instructions whose record starts with an operand.
static Value read_operation(Body *body) {
    Importer *importer = body->importer;
    Record *record = &body->record;
    Value first = take_value(body);
    Type type = type_of(importer->function, first);
    switch (record->code) {
    case CODE_BINARY:
    case CODE_COMPARE: {
        Value second = take_value_of_type(body, type);
        uint64_t code = take_field(record);
        return (record->code == CODE_BINARY ? read_binary : read_compare)(importer, code, take_optional_field(record),
                                                                          first, second);
    }
    case CODE_CAST: {
        Type result = take_type(body);
        uint64_t code = take_field(record);
        return read_cast(importer, code, take_optional_field(record), first, result);
    }
    case CODE_SELECT: {
        Value second = take_value_of_type(body, type);
        Value condition = take_value(body);
        return import_select(importer, read_float_flags(take_optional_field(record)), condition, first, second);
    }
    case CODE_UNARY:
        if (take_field(record)) fail_malformed("an unknown unary operator");
        return import_instruction(importer,
                                  (Instruction){OP_FNEG, 0, (uint16_t)read_float_flags(take_optional_field(record)),
                                                type, .operands = {first}});
    case CODE_EXTRACT_VALUE:
        return import_extract_value(importer, first, record->fields + record->next, fields_left(record));
    case CODE_INSERT_VALUE: {
        Value member = take_value(body);
        return import_insert_value(importer, first, member, record->fields + record->next, fields_left(record));
    }
    case CODE_EXTRACT_ELEMENT: return import_extract_element(importer, first, take_value(body));
    case CODE_INSERT_ELEMENT: {
        Value lane = take_value_of_type(body, lane_type(type));
        return import_insert_element(importer, first, lane, take_value(body));
    }
    case CODE_SHUFFLE: {
        Value second = take_value_of_type(body, type);
        return import_shuffle(importer, first, second, take_value(body));
    }
    default: return import_instruction(importer, make_unary(OP_FREEZE, type, first));
    }
}

static ALWAYS_INLINE Value read_instruction(Body *body) {
    Importer *importer = body->importer;
    uint32_t code = body->record.code;
    switch (code) {
    case CODE_LOAD: return read_load_or_store(body, OP_LOAD, false);
    case CODE_STORE: return read_load_or_store(body, OP_STORE, false);
    case CODE_ATOMIC_LOAD:
    case CODE_ATOMIC_STORE: return read_load_or_store(body, code == CODE_ATOMIC_LOAD ? OP_LOAD : OP_STORE, true);
    case CODE_CMPXCHG: return read_exchange(body, OP_CMPXCHG);
    case CODE_ATOMICRMW: return read_exchange(body, OP_ATOMICRMW);
    case CODE_FENCE:
        return import_instruction(importer, (Instruction){OP_FENCE, .flags = (uint16_t)take_atomic_flags(body)});
    case CODE_ALLOCA: return read_alloca(body);
    case CODE_GETELEMENTPTR: return read_getelementptr(body);
    case CODE_PHI: return read_phi(body);
    case CODE_LANDINGPAD: return read_landingpad(body);
    case CODE_CALL: return read_call(body, OP_CALL);
    case CODE_INVOKE: return read_call(body, OP_INVOKE);
    case CODE_CALLBR: return read_call(body, OP_CALLBR);
    case CODE_SWITCH: read_switch(body); return NO_VALUE;
    case CODE_VA_ARG: {
        Value list = take_value_of_type(body, take_type(body));
        return import_instruction(importer, make_unary(OP_VA_ARG, take_type(body), list));
    }
    case CODE_BRANCH: return read_branch(body);
    case CODE_RETURN:
    case CODE_INDIRECT_BRANCH:
    case CODE_RESUME:
    case CODE_UNREACHABLE: {
        Instruction terminator = read_terminator(body);
        return import_terminator(importer, terminator, body->targets.items, body->targets.count);
    }
    case CODE_BINARY:
    case CODE_CAST:
    case CODE_UNARY:
    case CODE_FREEZE:
    case CODE_EXTRACT_ELEMENT ... CODE_SHUFFLE:
    case CODE_EXTRACT_VALUE ... CODE_SELECT: return read_operation(body);
    case CODE_FIRST_FUNCLET ... CODE_LAST_FUNCLET:
        fail_input("exception handling by funclets (catchswitch, cleanuppad) is not supported");
    default: fail_input("instruction record %u is unknown to LLVM 14 to 22 and to Thimble", code);
    }
}

static ALWAYS_INLINE void add_instruction(Body *body) {
    Importer *importer = body->importer;
    Scope *scope = &body->scope;
    if (!importer->block.index) {
        if (body->next_block >= body->block_count) fail_malformed("an instruction lies in no block");
        begin_block(importer, (Label){body->next_block++});
    }
    begin_instruction(importer);
    body->operands.count = body->targets.count = 0;
    Value value = read_instruction(body);
    vector_push(importer->scratch, &body->instructions, current_instruction(importer));
    if (type_is_void(type_of(importer->function, value))) return;
    if (importer->forward_count) {
        Value forward = {integer_map_get(&scope->forward_values, next_value_number(scope))};
        if (forward.index) resolve_forward_value(importer, forward, value);
    }
    vector_push(importer->scratch, &scope->values, value);
}

static void read_location(Body *body) {
    Record *record = &body->record;
    SourceLocation location = {(uint32_t)field_at(record, 0), (uint32_t)field_at(record, 1),
                               optional_metadata(&body->scope, field_at(record, 2))};
    set_inlined_at(body->importer->module, &location,
                   import_location(body->importer, optional_metadata(&body->scope, field_at(record, 3))));
    body->location =
        location.scope.index ? add_record(body->importer->module, &location, sizeof location) : (Interned){0};
}

// It follows the record of the instruction that it precedes.
static void read_debug_record(Body *body) {
    Importer *importer = body->importer;
    Record *record = &body->record;
    DebugRecordKind kind = record->code == CODE_DEBUG_LABEL     ? DEBUG_LABEL
                           : record->code == CODE_DEBUG_DECLARE ? DEBUG_DECLARE
                                                                : DEBUG_VALUE;
    DebugRecord debug = {kind, importer->first_value};
    debug.location = import_location(importer, metadata_numbered(&body->scope, take_field(record)));
    debug.variable = metadata_numbered(&body->scope, take_field(record));
    if (kind != DEBUG_LABEL) {
        debug.expression = metadata_numbered(&body->scope, take_field(record));
        debug.value = record->code == CODE_DEBUG_SIMPLE_VALUE ? take_value(body)
                                                              : metadata_operand_value(body, take_field(record));
    }
    if (debug.location.index) import_debug_record(importer, debug);
}

static void declare_blocks(Body *body, const Cursor *cursor) {
    uint64_t count = take_field(&body->record);
    uint64_t bits = cursor->end - MIN(cursor->position, cursor->end);
    if (body->block_count || count > bits / 2 || count >> 30)
        fail_malformed("a function has an impossible number of blocks");
    body->block_count = (uint32_t)count;
    new_labels(body->importer, body->block_count);
    Function *function = body->importer->function;
    Arena *scratch = body->importer->scratch;
    uint32_t guess = (uint32_t)MIN(bits / 32 + 64, 1U << 24); // few instructions take fewer bits
    vector_reserve(function->arena, &function->blocks, count + count / 4 + 2);
    vector_reserve(scratch, &body->importer->block_labels, count + 1);
    vector_reserve(scratch, &body->instructions, guess);
    vector_reserve(scratch, &body->scope.values, guess);
    function_reserve(function, guess);
}

static void read_record(Body *body, const Cursor *cursor) {
    const Bitcode *file = body->scope.file;
    switch (body->record.code) {
    case CODE_BLOCK_COUNT: declare_blocks(body, cursor); break;
    case CODE_LOCATION: read_location(body); // fall through
    case CODE_SAME_LOCATION: locate_instruction(body->importer, body->location); break;
    case CODE_DEBUG_VALUE ... CODE_DEBUG_DECLARE_VALUE: read_debug_record(body); break;
    case CODE_BLOCK_ADDRESS_USERS: body->is_named_elsewhere = true; break;
    case CODE_BUNDLE:
        if (take_field(&body->record) >= file->bundle_tags.count) fail_malformed("an operand bundle has no tag");
        body->bundle = file->bundle_tags.items[body->record.fields[0]];
        break;
    default: add_instruction(body);
    }
}

static BasicBlock *block_numbered(const Body *body, uint64_t number) {
    if (number >= body->next_block) fail_malformed("a block is not defined");
    return block_at(body->importer->function, body->importer->labels.items[number].block);
}

static void read_block_names(Body *body, uint64_t block) {
    Importer *importer = body->importer;
    Record record;
    for (Cursor cursor = enter_block(&body->scope.file->stream, importer->scratch, BLOCK_VALUE_NAMES, block);
         next_record(&cursor, &record);) {
        if (record.code != NAMES_BLOCK_ENTRY) continue;
        BasicBlock *named = block_numbered(body, take_field(&record));
        named->name = intern_string(importer->module, take_string(&record, fields_left(&record), importer->scratch));
    }
}

static void read_inner_block(Body *body) {
    uint64_t block = body->record.block;
    switch (body->record.code) {
    case BLOCK_CONSTANTS:
        if (body->instructions.count) fail_malformed("constants follow instructions");
        read_constants(&body->scope, block);
        break;
    case BLOCK_METADATA: read_metadata(&body->scope, block, NULL, NULL); break;
    case BLOCK_ATTACHMENTS: read_attachments(&body->scope, block, &body->instructions); break;
    case BLOCK_VALUE_NAMES:
        if (body->importer->input->options.keeps_block_names) read_block_names(body, block);
        break;
    default: break;
    }
}

static void label_taken_blocks(const Body *body, const BodySource *source) {
    FOR_EACH(number, &source->taken_blocks) block_numbered(body, *number)->address_label = *number + 1;
    FOR_EACH(number, &body->scope.taken_blocks) block_numbered(body, *number)->address_label = *number + 1;
    for (uint32_t number = 1; body->is_named_elsewhere && number < body->next_block; number++)
        block_numbered(body, number)->address_label = number + 1;
}

void read_bitcode_body(Importer *importer, const BodySource *source) {
    Body body = {{importer->input->reader, importer}, importer};
    for (uint32_t position = 0; position < importer->function->argument_count; position++)
        vector_push(importer->scratch, &body.scope.values, argument_value(position));
    Cursor cursor = enter_block(&body.scope.file->stream, importer->scratch, BLOCK_FUNCTION, source->start);
    while (next_entry(&cursor, &body.record)) {
        if (body.record.block)
            read_inner_block(&body);
        else
            read_record(&body, &cursor);
    }
    label_taken_blocks(&body, source);
    *cursor.reported_offset = (uint32_t)(source->start / 8);
}
