// Reads a block of constants. Those that name other constants may name later ones, so they wait for the block's end,
// and are then made on demand.
#include "llvm/bitcode/reader.h"

unsigned read_float_flags(uint64_t flags) {
    if (flags & 1) return PROMISE_FLAGS; // the one flag of old, which allowed everything
    return (flags & PROMISE_FLAGS) | (flags & FLOAT_FLAG_REASSOCIATE ? FLAG_REASSOCIATE : 0);
}

unsigned read_address_flags(uint64_t flags) {
    return (flags & ADDRESS_INBOUNDS ? FLAG_INBOUNDS | FLAG_NSW : 0) | (flags & ADDRESS_NUSW ? FLAG_NSW : 0) |
           (flags & ADDRESS_NUW ? FLAG_NUW : 0);
}

static unsigned read_flags(Opcode opcode, uint64_t flags) {
    switch (opcode) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_SHL:
    case OP_TRUNC: return flags & (FLAG_NUW | FLAG_NSW);
    case OP_UDIV:
    case OP_SDIV:
    case OP_LSHR:
    case OP_ASHR: return flags & 1 ? FLAG_EXACT : 0;
    case OP_OR: return flags & 1 ? FLAG_DISJOINT : 0;
    case OP_ZEXT:
    case OP_UITOFP: return flags & 1 ? FLAG_NONNEGATIVE : 0;
    case OP_FADD ... OP_FREM:
    case OP_FPTRUNC:
    case OP_FPEXT: return read_float_flags(flags);
    default: return 0;
    }
}

Value read_binary(Importer *importer, uint64_t code, uint64_t flags, Value left, Value right) {
    const uint8_t *opcodes = type_has_floats(type_of(importer->function, left)) ? FLOAT_OPCODES : INTEGER_OPCODES;
    if (code >= COUNT_OF(INTEGER_OPCODES) || !opcodes[code]) fail_malformed("an unknown binary operator");
    return import_binary(importer, opcodes[code], flags ? read_flags(opcodes[code], flags) : 0, left, right);
}

Value read_cast(Importer *importer, uint64_t code, uint64_t flags, Value value, Type type) {
    if (code == CAST_POINTER_TO_ADDRESS) return import_address_cast(importer, value, type);
    if (code >= COUNT_OF(CAST_OPCODES)) fail_malformed("an unknown cast");
    return import_cast(importer, CAST_OPCODES[code], flags ? read_flags(CAST_OPCODES[code], flags) : 0, value, type);
}

Value read_compare(Importer *importer, uint64_t predicate, uint64_t flags, Value left, Value right) {
    if (predicate <= FCMP_TRUE)
        return import_compare(importer, OP_FCMP, (unsigned)predicate, read_float_flags(flags), left, right);
    predicate -= FIRST_INTEGER_PREDICATE;
    if (predicate >= COUNT_OF(INTEGER_PREDICATES)) fail_malformed("an unknown predicate");
    return import_compare(importer, OP_ICMP, INTEGER_PREDICATES[predicate], flags & 1 ? FLAG_SAME_SIGN : 0, left,
                          right);
}

static Value read_number(Importer *importer, Type type, Record *record) {
    bool is_float = record->code == CONSTANT_FLOAT;
    if (is_float ? !type_has_floats(type) : !type_has_integers(type)) fail_malformed("a number has the wrong type");
    if (record->code == CONSTANT_INTEGER)
        return signed_constant(importer->function, type, (int64_t)decode_signed(take_field(record)));
    unsigned count = (type_width(type) + 63) / 64;
    uint64_t *words = NEW_UNINITIALIZED(importer->scratch, uint64_t, count);
    for (unsigned index = 0; index < count; index++)
        words[index] = is_float ? take_field(record) : decode_signed(take_optional_field(record));
    if (type_kind(type) == KIND_X86_FP80) {
        uint64_t top = words[0] >> 48;
        words[0] = words[0] << 16 | (words[1] & 0xffff);
        words[1] = top;
    }
    return constant_from_words(importer->function, type, words);
}

static Value read_data(Importer *importer, Type type, Record *record) {
    if (type_kind(type) != KIND_ARRAY && !type_is_vector(type)) fail_malformed("data has the wrong type");
    Type element = type_member(importer->module, type, 0).type;
    if ((!type_is_integer(element) && !type_is_float(element)) || type_width(element) > 64)
        fail_malformed("data has the wrong type");
    if (type_is_vector(type) || type_size(importer->module, element) * 8 != type_width(element)) {
        Value *members = NEW_UNINITIALIZED(importer->scratch, Value, record->count);
        for (uint32_t index = 0; index < record->count; index++)
            members[index] = constant_from_words(importer->function, element, &record->fields[index]);
        return import_aggregate(importer, type, members, record->count);
    }
    Buffer bytes = {.arena = importer->scratch};
    for (uint32_t index = 0; index < record->count; index++)
        buffer_append_little_endian(&bytes, record->fields[index], type_width(element) / 8);
    if (record->code == CONSTANT_TERMINATED_STRING) buffer_append_byte(&bytes, '\0');
    return import_data(importer, type, buffer_string(&bytes));
}

static Value read_assembly(Importer *importer, Record *record) {
    if (record->code == CONSTANT_ASSEMBLY) take_field(record); // its type, which each call repeats
    uint64_t flags = take_field(record);
    String text = take_string(record, take_field(record), importer->scratch);
    String constraints = take_string(record, take_field(record), importer->scratch);
    return import_inline_assembly(importer, text, constraints,
                                  (InlineAssembly){.has_side_effects = flags & 1,
                                                   .aligns_stack = flags >> 1 & 1,
                                                   .is_intel_dialect = flags >> 2 & 1,
                                                   .may_unwind = flags >> 3 & 1});
}

// A block's address label is one more than its number.
static Value read_block_address(Scope *scope, Record *record) {
    Importer *importer = scope->importer;
    uint64_t number = field_at(record, 1);
    uint32_t block = (uint32_t)MIN(field_at(record, 2), UINT32_MAX - 1);
    BodySource *source = number < scope->file->sources.count ? scope->file->sources.items[number] : NULL;
    if (!source) fail_malformed("blockaddress names no function with a body");
    const Symbol *symbol = global_symbol(importer->function, value_numbered(scope, number));
    if (!importer->function->symbol) vector_push(&importer->module->arena, &source->taken_blocks, block);
    if (importer->function->symbol == symbol) vector_push(importer->scratch, &scope->taken_blocks, block);
    return import_block_address(importer, symbol, block + 1);
}

// None for a constant that names others.
static Value read_simple_constant(Scope *scope, Type type, Record *record) {
    Importer *importer = scope->importer;
    switch (record->code) {
    case CONSTANT_NULL: return zero_constant(importer->function, type);
    case CONSTANT_UNDEF: return undef_constant(importer->function, type);
    case CONSTANT_POISON: return poison_constant(importer->function, type);
    case CONSTANT_INTEGER:
    case CONSTANT_WIDE_INTEGER:
    case CONSTANT_FLOAT: return read_number(importer, type, record);
    case CONSTANT_STRING:
    case CONSTANT_TERMINATED_STRING:
    case CONSTANT_DATA: return read_data(importer, type, record);
    case CONSTANT_ASSEMBLY:
    case CONSTANT_UNTYPED_ASSEMBLY: return read_assembly(importer, record);
    case CONSTANT_BLOCK_ADDRESS: return read_block_address(scope, record);
    default: return NO_VALUE;
    }
}

// Bounds every walk over a constant, whose operands may be shared so that it doubles at each level.
enum { MAXIMUM_CONSTANT_WEIGHT = 1 << 26 };

typedef struct {
    uint32_t depth;  // of the nesting
    uint64_t weight; // the operands at all depths
} Extent;

typedef struct {
    Record record;
    Type type;
    uint32_t place; // in the scope's values
    Extent extent;  // once it is made
} Compound;

typedef struct {
    Scope *scope;
    VECTOR(Compound) compounds;
    IntegerMap places; // from a value's number to its compound, plus 1
    unsigned level;    // of the recursion
    Extent extent;     // of the operands so far
} ConstantReader;

static Value make_compound(ConstantReader *reader, Compound *compound);

static Value take_constant(ConstantReader *reader, Record *record) {
    uint64_t number = take_field(record);
    uint32_t place = integer_map_get(&reader->places, number);
    reader->extent.weight++;
    if (!place) return value_numbered(reader->scope, number);
    Compound *compound = &reader->compounds.items[place - 1];
    Value value = make_compound(reader, compound);
    reader->extent.depth = MAX(reader->extent.depth, compound->extent.depth);
    reader->extent.weight += compound->extent.weight;
    return value;
}

static Value take_typed_constant(ConstantReader *reader, Record *record) {
    take_field(record);
    return take_constant(reader, record);
}

static Value read_address(ConstantReader *reader, Record *record) {
    Importer *importer = reader->scope->importer;
    Type element = type_numbered(reader->scope->file, take_field(record));
    uint64_t flags = record->code == CONSTANT_INBOUNDS_ADDRESS ? ADDRESS_INBOUNDS : 0;
    if (record->code >= CONSTANT_ADDRESS_WITH_RANGE_INDEX) flags = take_field(record);
    if (record->code == CONSTANT_ADDRESS_WITH_RANGE_INDEX) flags &= ADDRESS_INBOUNDS;
    if (record->code == CONSTANT_ADDRESS_WITH_RANGE) take_range(record, take_field(record));
    ValueVector operands = {0};
    do vector_push(importer->scratch, &operands, take_typed_constant(reader, record));
    while (fields_left(record));
    return import_getelementptr(importer, read_address_flags(flags), element, operands.items, operands.count);
}

static Value read_three_operands(ConstantReader *reader, Record *record) {
    Importer *importer = reader->scope->importer;
    Value first =
        record->code == CONSTANT_RESIZING_SHUFFLE ? take_typed_constant(reader, record) : take_constant(reader, record);
    Value second = take_constant(reader, record);
    if (record->code == CONSTANT_INSERT_ELEMENT)
        return import_insert_element(importer, first, second, take_typed_constant(reader, record));
    Value third = take_constant(reader, record);
    return record->code == CONSTANT_SELECT ? import_select(importer, 0, first, second, third)
                                           : import_shuffle(importer, first, second, third);
}

static Value read_compound(ConstantReader *reader, Type type, Record *record) {
    Importer *importer = reader->scope->importer;
    switch (record->code) {
    case CONSTANT_AGGREGATE: {
        Value *members = NEW_UNINITIALIZED(importer->scratch, Value, record->count);
        for (uint32_t index = 0; index < record->count; index++) members[index] = take_constant(reader, record);
        return import_aggregate(importer, type, members, record->count);
    }
    case CONSTANT_CAST: {
        uint64_t code = take_field(record);
        return read_cast(importer, code, 0, take_typed_constant(reader, record), type);
    }
    case CONSTANT_BINARY:
    case CONSTANT_COMPARE: {
        uint64_t code = take_field(record);
        Value left = take_constant(reader, record);
        Value right = take_constant(reader, record);
        uint64_t last = take_optional_field(record);
        return record->code == CONSTANT_BINARY ? read_binary(importer, code, last, left, right)
                                               : read_compare(importer, last, 0, left, right);
    }
    case CONSTANT_UNARY:
        return import_instruction(importer, make_unary(OP_FNEG, type, take_typed_constant(reader, record)));
    case CONSTANT_EXTRACT_ELEMENT: {
        Value vector = take_typed_constant(reader, record);
        return import_extract_element(importer, vector, take_typed_constant(reader, record));
    }
    case CONSTANT_SELECT:
    case CONSTANT_INSERT_ELEMENT:
    case CONSTANT_SHUFFLE:
    case CONSTANT_RESIZING_SHUFFLE: return read_three_operands(reader, record);
    case CONSTANT_PLAIN_ADDRESS:
    case CONSTANT_INBOUNDS_ADDRESS:
    case CONSTANT_ADDRESS_WITH_RANGE_INDEX:
    case CONSTANT_ADDRESS_WITH_RANGE:
    case CONSTANT_ADDRESS: return read_address(reader, record);
    case CONSTANT_DSO_LOCAL_EQUIVALENT: fail_input("the constant 'dso_local_equivalent' is not supported");
    case CONSTANT_NO_CFI: fail_input("the constant 'no_cfi' is not supported");
    case CONSTANT_POINTER_AUTHENTICATION: fail_input("the constant 'ptrauth' is not supported");
    default: fail_malformed("an unknown kind of constant");
    }
}

static Value make_compound(ConstantReader *reader, Compound *compound) {
    Value *value = &reader->scope->values.items[compound->place];
    if (value->index) return *value;
    Extent outer = reader->extent;
    reader->extent = (Extent){0};
    Record record = compound->record;
    if (++reader->level <= MAXIMUM_NESTING) *value = read_compound(reader, compound->type, &record);
    if (!value->index || reader->extent.depth > MAXIMUM_NESTING)
        fail_input("a constant contains itself, or is nested more than %d deep", MAXIMUM_NESTING);
    if (reader->extent.weight > MAXIMUM_CONSTANT_WEIGHT)
        fail_input("a constant has more than the limit of %d operands", MAXIMUM_CONSTANT_WEIGHT);
    compound->extent = (Extent){reader->extent.depth + 1, reader->extent.weight};
    reader->extent = outer;
    reader->level--;
    return *value;
}

void read_constants(Scope *scope, uint64_t block) {
    Importer *importer = scope->importer;
    Arena *scratch = importer->scratch;
    ConstantReader reader = {scope};
    Type type = TYPE_I32;
    Record record;
    for (Cursor cursor = enter_block(&scope->file->stream, scratch, BLOCK_CONSTANTS, block);
         next_record(&cursor, &record);) {
        if (record.code == CONSTANT_SET_TYPE) {
            type = type_numbered(scope->file, take_field(&record));
            if (type_is_void(type) || type_kind(type) == KIND_LABEL || type_kind(type) == KIND_METADATA)
                fail_malformed("a constant has an impossible type");
            continue;
        }
        Value value = read_simple_constant(scope, type, &record);
        if (!value.index) {
            vector_push(scratch, &reader.compounds,
                        (Compound){copy_record(&record, scratch), type, scope->values.count});
            *integer_map_slot(scratch, &reader.places, next_value_number(scope)) = reader.compounds.count;
        }
        vector_push(scratch, &scope->values, value);
    }
    bool made_constants = importer->makes_constant;
    importer->makes_constant = true;
    FOR_EACH(compound, &reader.compounds) make_compound(&reader, compound);
    importer->makes_constant = made_constants;
}
