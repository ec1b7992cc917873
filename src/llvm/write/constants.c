// Numbers and writes constants. Each is numbered after those that it contains.
#include "llvm/write/writer.h"

uint64_t code_for(const uint8_t *table, unsigned wanted) {
    uint64_t code = 0;
    while (table[code] != wanted) code++;
    return code;
}

uint64_t encoded_flags(const Instruction *instruction) {
    unsigned legal = legal_promises(instruction);
    unsigned flags = instruction->flags & legal;
    if (legal == PROMISE_FLAGS)
        return (flags & ~(unsigned)FLAG_REASSOCIATE) | (flags & FLAG_REASSOCIATE ? FLOAT_FLAG_REASSOCIATE : 0);
    if (instruction->opcode != OP_PTRADD) return is_power_of_two(legal) ? flags != 0 : flags;
    return (flags & FLAG_INBOUNDS ? ADDRESS_INBOUNDS : 0) | (flags & FLAG_NSW ? ADDRESS_NUSW : 0) |
           (flags & FLAG_NUW ? ADDRESS_NUW : 0);
}

// A constant is stored with its type as its first field.
static uint32_t begin_constant(Writer *writer, Type type) {
    uint32_t start = begin_record(writer);
    add_field(writer, type_number(writer, type));
    return start;
}

static uint32_t finish_constant(Writer *writer, unsigned code, uint32_t start) {
    return writer->globals.count + finish_table_record(writer, &writer->constants, code, start);
}

static void add_typed_constant(Writer *writer, Type type, uint32_t number) {
    add_field(writer, type_number(writer, type));
    add_field(writer, number);
}

uint32_t integer_number(Writer *writer, Type type, uint64_t bits) {
    return constant_number(writer, writer->pool, integer_constant(writer->pool, type, bits));
}

static unsigned add_members(Writer *writer, const Function *function, Value constant) {
    uint64_t count = type_member_count(writer->module, type_of(function, constant));
    for (uint64_t index = 0; index < count; index++) {
        if (opcode_of(function, constant) == OP_AGGREGATE)
            add_field(writer, constant_number(writer, function, operand(function, constant, (uint32_t)index)));
        else
            add_field(writer,
                      constant_number(writer, writer->pool, constant_member(writer->pool, function, constant, index)));
    }
    return CONSTANT_AGGREGATE;
}

static unsigned add_pointer_number(Writer *writer, Type type, uint64_t bits) {
    Type integer = integer_type(MIN(type_lane_bits(writer->module, type), 64U));
    add_field(writer, code_for(CAST_OPCODES, OP_INTTOPTR));
    add_typed_constant(writer, integer, integer_number(writer, integer, bits));
    return CONSTANT_CAST;
}

static unsigned add_number(Writer *writer, const Function *function, Value constant) {
    Type type = type_of(function, constant);
    if (is_zero_constant(function, constant)) return CONSTANT_NULL;
    if (type_is_vector(type) && !type_is_scalable(type)) return add_members(writer, function, constant);
    if (type_has_pointers(type)) return add_pointer_number(writer, type, constant_bits(function, constant));
    if (is_integer_constant(function, constant)) {
        add_field(writer, encode_signed(constant_signed(function, constant)));
        return CONSTANT_INTEGER;
    }
    uint64_t low = constant_word(function, constant, 0);
    for (uint32_t index = 0; index * 64 < type_width(type); index++) {
        uint64_t word = constant_word(function, constant, index);
        if (type_kind(type) == KIND_X86_FP80)
            word = index ? low & 0xffff : constant_word(function, constant, 1) << 48 | low >> 16;
        add_field(writer, type_has_floats(type) ? word : encode_signed((int64_t)word));
    }
    return type_has_floats(type) ? CONSTANT_FLOAT : CONSTANT_WIDE_INTEGER;
}

static unsigned add_data(Writer *writer, const Function *function, Value constant) {
    String bytes = interned_string(writer->module, (Interned){instruction_of(function, constant)->extra});
    unsigned size = type_width(type_member(writer->module, type_of(function, constant), 0).type) / 8;
    for (size_t offset = 0; offset < bytes.length; offset += size) {
        uint64_t element = 0;
        for (unsigned byte = size; byte--;) element = element << 8 | (uint8_t)bytes.data[offset + byte];
        add_field(writer, element);
    }
    return CONSTANT_DATA;
}

static unsigned add_block_address(Writer *writer, const Function *function, Value constant) {
    const Symbol *symbol = global_symbol(function, constant);
    uint32_t block =
        integer_map_get(&writer->block_numbers, pair_key(symbol->index, instruction_of(function, constant)->extra));
    if (!block) return add_pointer_number(writer, type_of(function, constant), GONE_BLOCK_ADDRESS);
    add_typed_constant(writer, type_of(function, constant), symbol_number(writer, symbol));
    add_field(writer, block - 1);
    return CONSTANT_BLOCK_ADDRESS;
}

static unsigned add_expression(Writer *writer, const Function *pool, Value value) {
    const Instruction *expression = instruction_of(pool, value);
    Opcode opcode = expression->opcode;
    check_constant_expression(opcode);
    bool is_cast = opcode_has(opcode, TRAIT_CAST);
    bool is_binary = opcode < OP_PTRADD;
    if (opcode == OP_PTRADD) add_field(writer, type_number(writer, TYPE_I8));
    if (opcode == OP_PTRADD) add_field(writer, encoded_flags(expression));
    if (is_cast || is_binary) add_field(writer, code_for(is_cast ? CAST_OPCODES : INTEGER_OPCODES, opcode));
    FOR_EACH_OPERAND(input, pool, value) {
        bool is_typed = opcode == OP_INSERT_ELEMENT ? input_at.index == 2
                        : opcode == OP_SHUFFLE      ? input_at.index == 0
                                                    : !is_binary;
        if (is_typed) add_field(writer, type_number(writer, type_of(pool, input)));
        add_field(writer, constant_number(writer, pool, input));
    }
    if (is_binary) add_field(writer, encoded_flags(expression));
    if (opcode == OP_SHUFFLE) add_field(writer, shuffle_mask_number(writer, pool, value));
    switch (opcode) {
    case OP_PTRADD: return CONSTANT_ADDRESS;
    case OP_EXTRACT_ELEMENT: return CONSTANT_EXTRACT_ELEMENT;
    case OP_INSERT_ELEMENT: return CONSTANT_INSERT_ELEMENT;
    case OP_SHUFFLE: return CONSTANT_RESIZING_SHUFFLE;
    default: return is_cast ? CONSTANT_CAST : CONSTANT_BINARY;
    }
}

// Returns the record's code.
static unsigned add_constant_fields(Writer *writer, const Function *function, Value constant) {
    switch (opcode_of(function, constant)) {
    case OP_CONSTANT ... OP_WIDE_CONSTANT: return add_number(writer, function, constant);
    case OP_ZERO: return CONSTANT_NULL;
    case OP_UNDEF: return CONSTANT_UNDEF;
    case OP_POISON: return CONSTANT_POISON;
    case OP_DATA: return add_data(writer, function, constant);
    case OP_AGGREGATE: return add_members(writer, function, constant);
    case OP_BLOCK_ADDRESS: return add_block_address(writer, function, constant);
    case OP_GLOBAL:
        add_field(writer, type_number(writer, TYPE_I8));
        add_field(writer, 0);
        add_typed_constant(writer, type_of(function, constant),
                           symbol_number(writer, global_symbol(function, constant)));
        add_typed_constant(writer, TYPE_I32,
                           integer_number(writer, TYPE_I32, (uint64_t)global_offset(function, constant)));
        return CONSTANT_ADDRESS;
    default: return add_expression(writer, function, constant);
    }
}

uint32_t constant_number(Writer *writer, const Function *function, Value constant) {
    if (opcode_of(function, constant) == OP_GLOBAL && !global_offset(function, constant))
        return symbol_number(writer, global_symbol(function, constant));
    uint32_t start = begin_constant(writer, type_of(function, constant));
    return finish_constant(writer, add_constant_fields(writer, function, constant), start);
}

uint32_t assembly_number(Writer *writer, const InlineAssembly *assembly, const Signature *signature) {
    uint32_t start = begin_constant(writer, TYPE_POINTER);
    add_field(writer, function_type_number(writer, signature));
    add_field(writer, (uint64_t)(assembly->has_side_effects | assembly->aligns_stack << 1 |
                                 assembly->is_intel_dialect << 2 | assembly->may_unwind << 3));
    String strings[] = {interned_string(writer->module, assembly->text),
                        interned_string(writer->module, assembly->constraints)};
    for (size_t index = 0; index < COUNT_OF(strings); index++) {
        add_field(writer, strings[index].length);
        add_characters(writer, strings[index]);
    }
    return finish_constant(writer, CONSTANT_ASSEMBLY, start);
}

uint32_t shuffle_mask_number(Writer *writer, const Function *function, Value shuffle) {
    Type type = type_with_lane(type_of(function, shuffle), TYPE_I32);
    const int32_t *lanes = extra_data(function, shuffle);
    Value *members = NEW_UNINITIALIZED(writer->scratch, Value, type_lanes(type));
    for (unsigned lane = 0; lane < type_lanes(type); lane++)
        members[lane] = lanes[lane] < 0 ? poison_constant(writer->pool, TYPE_I32)
                                        : integer_constant(writer->pool, TYPE_I32, (uint64_t)lanes[lane]);
    return constant_number(writer, writer->pool, aggregate_constant(writer->pool, type, members, type_lanes(type)));
}

void write_constants(Writer *writer) {
    begin_bit_block(&writer->bits, BLOCK_CONSTANTS);
    FOR_EACH(record, &writer->constants.records) {
        if (record == writer->constants.records.items || record[-1].items[0] != record->items[0])
            write_record(&writer->bits, CONSTANT_SET_TYPE, record->items, 1);
        write_record(&writer->bits, stored_code(record), record->items + 1, record->count - 1);
    }
    end_bit_block(&writer->bits);
}
