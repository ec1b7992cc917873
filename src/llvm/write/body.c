// Writes the block of one function. A record is built field by field on the writer's stack. An operand is a distance
// back from the next value's number, with its type only if it lies ahead. An overflow test becomes two records: the
// intrinsic's call, and the extraction of its flag.
#include "ir/debug_records.h"
#include "ir/effects.h"
#include "llvm/write/writer.h"

typedef struct {
    Writer *writer;
    const Function *function;
    Metadata subprogram;
    IntegerMap edge_counts;
    uint32_t *value_numbers; // of arguments and instructions, and once known of constants, plus 1
    uint32_t *block_numbers;
    uint32_t next_value, next_instruction;
    uint32_t start;             // of the current record
    VECTOR(Fields) attachments; // their records
} Body;

static bool is_overflow_test(Opcode opcode) {
    return opcode >= OP_SADD_OVERFLOW && opcode <= OP_UMUL_OVERFLOW;
}

static uint32_t number_of(const Body *body, Value value) {
    uint32_t *number = &body->value_numbers[value.index];
    if (!*number) *number = constant_number(body->writer, body->function, value) + 1;
    return *number - 1;
}

static void add(const Body *body, uint64_t field) {
    add_field(body->writer, field);
}

static void add_type(const Body *body, Type type) {
    add(body, type_number(body->writer, type));
}

static void add_number(const Body *body, uint32_t number) {
    add(body, body->next_value - number);
}

static void add_value(const Body *body, Value value) {
    if (opcode_of(body->function, value) == OP_METADATA)
        add_number(body, metadata_number(body->writer, (Metadata){instruction_of(body->function, value)->extra}));
    else
        add_number(body, number_of(body, value));
}

// The first pass does not know yet which values lie ahead, so it numbers every type.
static void add_typed_value(const Body *body, Value value) {
    uint32_t type = type_number(body->writer, type_of(body->function, value));
    add_value(body, value);
    if (number_of(body, value) >= body->next_value) add(body, type);
}

// Which operands are written with their types.
enum { NONE_TYPED = 0, FIRST_TYPED = 1 << 0, SECOND_TYPED = 1 << 1, THIRD_TYPED = 1 << 2 };

static void add_operands(const Body *body, Value value, unsigned typed) {
    FOR_EACH_OPERAND(input, body->function, value)
        (typed >> input_at.index & 1 ? add_typed_value : add_value)(body, input);
}

static void add_successors(const Body *body, Value terminator, uint32_t first, uint32_t end) {
    const BasicBlock *block = block_at(body->function, block_of(body->function, terminator));
    for (uint32_t position = first; position < MIN(end, block->successors.count); position++)
        add(body, body->block_numbers[block->successors.items[position].target.index]);
}

static void add_flags(const Body *body, const Instruction *instruction) {
    if (encoded_flags(instruction)) add(body, encoded_flags(instruction));
}

static void add_ordering(const Body *body, const Instruction *access) {
    add(body, access_ordering(access));
    add(body, access->flags & FLAG_SINGLE_THREAD ? SCOPE_SINGLE_THREAD : SCOPE_SYSTEM);
}

// These return the record's code.
static unsigned add_access(const Body *body, Value value) {
    const Instruction *access = instruction_of(body->function, value);
    Opcode opcode = access->opcode;
    add_operands(body, value, FIRST_TYPED | SECOND_TYPED);
    if (opcode == OP_LOAD) add_type(body, access->type);
    if (opcode == OP_ATOMICRMW) add(body, access->extra);
    if (opcode <= OP_STORE) add(body, access->detail + 1U);
    add(body, !!(access->flags & FLAG_VOLATILE));
    if (!access_ordering(access)) return opcode == OP_LOAD ? CODE_LOAD : CODE_STORE;
    add_ordering(body, access);
    if (opcode <= OP_STORE) return opcode == OP_LOAD ? CODE_ATOMIC_LOAD : CODE_ATOMIC_STORE;
    if (opcode == OP_CMPXCHG) {
        add(body, failure_ordering(access));
        add(body, !!(access->flags & FLAG_WEAK));
    }
    add(body, access->detail + 1U);
    return opcode == OP_CMPXCHG ? CODE_CMPXCHG : CODE_ATOMICRMW;
}

static unsigned add_alloca(const Body *body, Value value) {
    const Function *function = body->function;
    const Instruction *allocation = instruction_of(function, value);
    Value size = operand(function, value, 0);
    bool is_fixed = is_integer_constant(function, size);
    add_type(body, is_fixed ? array_type(function->module, TYPE_I8, constant_bits(function, size)) : TYPE_I8);
    add_type(body, is_fixed ? TYPE_I32 : type_of(function, size));
    add(body, is_fixed ? integer_number(body->writer, TYPE_I32, 1) : number_of(body, size));
    unsigned alignment = allocation->detail + 1U;
    add(body, (alignment & 31) | ALLOCA_HAS_TYPE | alignment >> 5 << ALLOCA_HIGH_SHIFT);
    add(body, type_address_space(allocation->type));
    return CODE_ALLOCA;
}

static unsigned add_phi(const Body *body, Value phi) {
    const Function *function = body->function;
    Block block = block_of(function, phi);
    add_type(body, type_of(function, phi));
    FOR_EACH_OPERAND(input, function, phi) {
        Block from = predecessor(function, block, input_at.index);
        for (uint32_t count = exported_edge_count(&body->edge_counts, from, block); count; count--) {
            add(body, encode_signed((int64_t)body->next_value - number_of(body, input)));
            add(body, body->block_numbers[from.index]);
        }
    }
    add_flags(body, instruction_of(function, phi));
    return CODE_PHI;
}

static unsigned add_landingpad(const Body *body, Value pad) {
    const Function *function = body->function;
    add_type(body, type_of(function, pad));
    add(body, instruction_of(function, pad)->detail);
    add(body, operand_count(function, pad));
    FOR_EACH_OPERAND(clause, function, pad) {
        add(body, type_kind(type_of(function, clause)) == KIND_ARRAY);
        add_typed_value(body, clause);
    }
    return CODE_LANDINGPAD;
}

static void add_call_start(const Body *body, const Instruction *call, const Signature *signature) {
    unsigned flags = call->opcode == OP_CALL ? call->flags : 0;
    uint64_t float_flags = type_has_floats(call->type) ? encoded_flags(call) : 0;
    add(body, attribute_list_number(body->writer, signature));
    if (call->opcode == OP_INVOKE)
        add(body, signature->convention | (unsigned)INVOKE_HAS_TYPE);
    else
        add(body, (unsigned)signature->convention << CALL_CONVENTION_SHIFT | CALL_HAS_TYPE |
                      (flags & FLAG_TAIL ? CALL_TAIL : 0) | (flags & FLAG_MUST_TAIL ? CALL_MUST_TAIL : 0) |
                      (flags & FLAG_NO_TAIL ? CALL_NO_TAIL : 0) | (float_flags ? CALL_HAS_FLOAT_FLAGS : 0));
    if (float_flags) add(body, float_flags);
}

static unsigned add_call(const Body *body, Value call) {
    const Function *function = body->function;
    Opcode opcode = opcode_of(function, call);
    const Signature *signature = exported_call_signature(function, call, body->writer->scratch);
    add_call_start(body, instruction_of(function, call), signature);
    if (opcode != OP_CALL) {
        add_successors(body, call, 0, 1);
        if (opcode == OP_CALLBR) add(body, successor_count(function, block_of(function, call)) - 1);
        add_successors(body, call, 1, UINT32_MAX);
    }
    add(body, function_type_number(body->writer, signature));
    FOR_EACH_OPERAND(input, function, call) {
        if (opcode_of(function, input) == OP_INLINE_ASSEMBLY)
            add_number(body, assembly_number(body->writer, extra_data(function, input), signature));
        else
            (input_at.index && input_at.index <= signature->fixed_count ? add_value : add_typed_value)(body, input);
    }
    return opcode == OP_CALL ? CODE_CALL : opcode == OP_INVOKE ? CODE_INVOKE : CODE_CALLBR;
}

Signature *intrinsic_call_signature(const Function *function, const IntrinsicCall *call, Arena *arena) {
    Signature *signature = arena_allocate_zeroed(arena, signature_size(COUNT_OF(call->arguments) + 1));
    signature->result.type = call->result;
    if (!type_is_void(call->start)) signature->parameters[signature->count++].type = call->start;
    for (uint32_t position = 0; position < call->count; position++)
        signature->parameters[signature->count++] =
            (Parameter){type_of(function, call->arguments[position]), .alignment = call->alignments[position]};
    if (call->has_flag) signature->parameters[signature->count++].type = TYPE_I1;
    signature->fixed_count = signature->count;
    return signature;
}

// -0 for a sum, and 1 for a product.
static uint32_t reduction_start(Writer *writer, Type type, Opcode join) {
    static const uint8_t FRACTION_BITS[] = {[KIND_HALF] = 10, [KIND_BFLOAT] = 7, [KIND_FLOAT] = 23, [KIND_DOUBLE] = 52};
    if (type_kind(type) > KIND_DOUBLE)
        fail_input("writing a reduction of such wide floats as bitcode is not supported");
    unsigned fraction_bits = FRACTION_BITS[type_kind(type)];
    uint64_t bits = join == OP_FADD ? UINT64_C(1) << (type_width(type) - 1)
                                    : low_mask(type_width(type) - 2) & ~low_mask(fraction_bits);
    return constant_number(writer, writer->pool, float_constant(writer->pool, type, bits));
}

static unsigned add_intrinsic_call(Body *body, Value value) {
    Writer *writer = body->writer;
    Instruction instruction = *instruction_of(body->function, value);
    IntrinsicCall call = export_intrinsic(body->function, value, writer->scratch);
    const Signature *signature = intrinsic_call_signature(body->function, &call, writer->scratch);
    if (!type_is_void(call.start)) instruction.flags |= FLAG_REASSOCIATE;
    add_call_start(body, &instruction, signature);
    add(body, function_type_number(writer, signature));
    add_number(body, string_map_get(&writer->intrinsic_numbers, call.name) - 1);
    if (!type_is_void(call.start)) add_number(body, reduction_start(writer, call.start, instruction.detail));
    add_operands(body, value, NONE_TYPED);
    if (call.has_flag) add_number(body, integer_number(writer, TYPE_I1, call.flag));
    if (!is_overflow_test(instruction.opcode)) return CODE_CALL;
    finish_record(writer, CODE_CALL, body->start);
    body->next_instruction++;
    add_number(body, body->next_value++);
    add(body, 1);
    return CODE_EXTRACT_VALUE;
}

static unsigned add_terminator(const Body *body, Value value) {
    const Function *function = body->function;
    Opcode opcode = opcode_of(function, value);
    if (opcode >= OP_RETURN) {
        add_operands(body, value, FIRST_TYPED);
        return opcode == OP_RETURN ? CODE_RETURN : opcode == OP_RESUME ? CODE_RESUME : CODE_UNREACHABLE;
    }
    if (opcode <= OP_BRANCH) {
        add_successors(body, value, 0, 2);
        add_operands(body, value, NONE_TYPED);
        return CODE_BRANCH;
    }
    Type type = type_of(function, operand(function, value, 0));
    add_type(body, type);
    add_operands(body, value, NONE_TYPED);
    add_successors(body, value, 0, opcode == OP_SWITCH ? 1 : UINT32_MAX);
    FOR_EACH(item, &block_at(function, block_of(function, value))->cases) {
        add(body, integer_number(body->writer, type, item->value));
        add(body, body->block_numbers[item->target.index]);
    }
    return opcode == OP_SWITCH ? CODE_SWITCH : CODE_INDIRECT_BRANCH;
}

static unsigned operation_code(const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    if (opcode == OP_FCMP) return instruction->detail;
    if (opcode == OP_ICMP) return FIRST_INTEGER_PREDICATE + code_for(INTEGER_PREDICATES, instruction->detail);
    if (opcode == OP_FNEG) return 0; // the only unary operation
    if (opcode_has(opcode, TRAIT_CAST)) return code_for(CAST_OPCODES, opcode);
    return code_for(opcode >= OP_FADD ? FLOAT_OPCODES : INTEGER_OPCODES, opcode);
}

// Arithmetic, comparisons and casts: operands, a code, and flags.
static unsigned add_operation(const Body *body, Value value) {
    const Instruction *instruction = instruction_of(body->function, value);
    Opcode opcode = instruction->opcode;
    bool is_cast = opcode_has(opcode, TRAIT_CAST);
    bool is_comparison = opcode == OP_ICMP || opcode == OP_FCMP;
    add_operands(body, value, FIRST_TYPED);
    if (is_cast) add_type(body, instruction->type);
    add(body, operation_code(instruction));
    add_flags(body, instruction);
    return is_cast ? CODE_CAST : is_comparison ? CODE_COMPARE : opcode == OP_FNEG ? CODE_UNARY : CODE_BINARY;
}

static unsigned add_instruction_fields(Body *body, Value value) {
    const Function *function = body->function;
    const Instruction *instruction = instruction_of(function, value);
    Opcode opcode = instruction->opcode;
    if (is_exported_as_call(opcode)) return add_intrinsic_call(body, value);
    if (is_call(function, value)) return add_call(body, value);
    if (opcode_has(opcode, TRAIT_TERMINATOR)) return add_terminator(body, value);
    switch (opcode) {
    case OP_LOAD ... OP_ATOMICRMW: return add_access(body, value);
    case OP_FENCE: add_ordering(body, instruction); return CODE_FENCE;
    case OP_ALLOCA: return add_alloca(body, value);
    case OP_PHI: return add_phi(body, value);
    case OP_LANDINGPAD: return add_landingpad(body, value);
    case OP_FREEZE: add_operands(body, value, FIRST_TYPED); return CODE_FREEZE;
    case OP_EXTRACT_ELEMENT: add_operands(body, value, FIRST_TYPED | SECOND_TYPED); return CODE_EXTRACT_ELEMENT;
    case OP_INSERT_ELEMENT: add_operands(body, value, FIRST_TYPED | THIRD_TYPED); return CODE_INSERT_ELEMENT;
    case OP_SHUFFLE:
        add_operands(body, value, FIRST_TYPED);
        add_number(body, shuffle_mask_number(body->writer, function, value));
        return CODE_SHUFFLE;
    case OP_EXTRACT_VALUE:
    case OP_INSERT_VALUE:
        add_operands(body, value, FIRST_TYPED | SECOND_TYPED);
        add(body, instruction->extra);
        return opcode == OP_EXTRACT_VALUE ? CODE_EXTRACT_VALUE : CODE_INSERT_VALUE;
    case OP_SELECT:
        add_typed_value(body, operand(function, value, 1));
        add_value(body, operand(function, value, 2));
        add_typed_value(body, operand(function, value, 0));
        add_flags(body, instruction);
        return CODE_SELECT;
    case OP_PTRADD:
        add(body, encoded_flags(instruction));
        add_type(body, TYPE_I8);
        add_operands(body, value, FIRST_TYPED | SECOND_TYPED);
        return CODE_GETELEMENTPTR;
    case OP_VA_ARG:
        add_type(body, type_of(function, operand(function, value, 0)));
        add_operands(body, value, NONE_TYPED);
        add_type(body, instruction->type);
        return CODE_VA_ARG;
    default: return add_operation(body, value);
    }
}

static void write_location(const Body *body, Interned interned) {
    Writer *writer = body->writer;
    const SourceLocation *location = interned_data(writer->module, interned);
    uint64_t fields[] = {
        location->line, location->column, metadata_number(writer, location->scope) + 1,
        location->inlined_at.index ? metadata_number(writer, location_node(writer, location->inlined_at)) + 1 : 0};
    write_record(&writer->bits, CODE_LOCATION, fields, COUNT_OF(fields));
}

static void note_attachments(Body *body, Value value) {
    Writer *writer = body->writer;
    HintVector hints = exported_hints(body->function, value, &body->edge_counts, writer->scratch);
    Fields record = {0};
    FOR_EACH(hint, &hints) {
        Metadata node = hint_node(writer, hint);
        if (!node.index) continue;
        if (!record.count) vector_push(writer->scratch, &record, body->next_instruction);
        vector_push(writer->scratch, &record, kind_number(writer, string_from(attachment_name(hint->kind))));
        vector_push(writer->scratch, &record, metadata_number(writer, node));
    }
    if (record.count) vector_push(writer->scratch, &body->attachments, record);
}

// The values of the records are the function's own metadata, one for each record, in their order.
static void write_record_values(const Body *body) {
    Writer *writer = body->writer;
    const Function *function = body->function;
    begin_bit_block(&writer->bits, BLOCK_METADATA);
    FOR_EACH(record, &function->debug_records) {
        Value value = exported_record_value(function, record);
        Value stand_in = gives_constant(function->module, record) ? zero_constant(writer->pool, TYPE_POINTER)
                                                                  : poison_constant(writer->pool, TYPE_POINTER);
        add_type(body, value.index ? type_of(function, value) : TYPE_POINTER);
        add(body, value.index ? number_of(body, value) : constant_number(writer, writer->pool, stand_in));
        finish_record(writer, METADATA_CODE_VALUE, body->start);
    }
    end_bit_block(&writer->bits);
}

static void write_debug_record(const Body *body, uint32_t place) {
    Writer *writer = body->writer;
    const DebugRecord *record = &body->function->debug_records.items[place];
    add(body, metadata_number(writer, location_node(writer, record->location)));
    add(body, metadata_number(writer, record->variable));
    if (record->kind != DEBUG_LABEL) {
        add(body, metadata_number(writer, record->expression));
        add(body, writer->leaves.count + writer->nodes.count + place);
    }
    finish_record(writer,
                  record->kind == DEBUG_LABEL     ? CODE_DEBUG_LABEL
                  : record->kind == DEBUG_DECLARE ? CODE_DEBUG_DECLARE
                                                  : CODE_DEBUG_VALUE,
                  body->start);
}

static void write_instruction(Body *body, Value value, const RecordIndex *records) {
    finish_record(body->writer, add_instruction_fields(body, value), body->start);
    note_attachments(body, value);
    body->next_instruction++;
    body->next_value += !type_is_void(type_of(body->function, value));
    Interned location = exported_location(body->function, value, body->subprogram);
    if (location.index) write_location(body, location);
    for (uint32_t place = records->starts[value.index];
         body->subprogram.index && place < records->starts[value.index + 1]; place++)
        write_debug_record(body, records->order[place]);
}

static void number_values(Body *body, const BlockVector *blocks) {
    const Function *function = body->function;
    Writer *writer = body->writer;
    body->value_numbers = NEW_ARRAY(writer->scratch, uint32_t, function->value_count);
    body->block_numbers = NEW_ARRAY(writer->scratch, uint32_t, function->blocks.count);
    uint32_t count = writer->globals.count + writer->constants.records.count;
    for (uint32_t position = 0; position < function->argument_count; position++)
        body->value_numbers[argument_value(position).index] = ++count;
    body->next_value = count;
    FOR_EACH(block, blocks) {
        body->block_numbers[block->index] = (uint32_t)(block - blocks->items);
        FOR_EACH_INSTRUCTION(value, function, *block) {
            count += is_overflow_test(opcode_of(function, value)); // the call comes first
            if (!type_is_void(type_of(function, value))) body->value_numbers[value.index] = ++count;
        }
    }
}

static void write_attachments(const Body *body) {
    Writer *writer = body->writer;
    begin_bit_block(&writer->bits, BLOCK_ATTACHMENTS);
    add_symbol_attachments(writer, body->function->symbol);
    if (writer->stack.count > body->start) finish_record(writer, METADATA_CODE_ATTACHMENT, body->start);
    FOR_EACH(record, &body->attachments)
        write_record(&writer->bits, METADATA_CODE_ATTACHMENT, record->items, record->count);
    end_bit_block(&writer->bits);
}

static void write_block_names(const Body *body, const BlockVector *blocks) {
    Writer *writer = body->writer;
    begin_bit_block(&writer->bits, BLOCK_VALUE_NAMES);
    FOR_EACH(block, blocks) {
        Interned name = block_at(body->function, *block)->name;
        if (!name.index) continue;
        add(body, body->block_numbers[block->index]);
        add_characters(writer, interned_string(writer->module, name));
        finish_record(writer, NAMES_BLOCK_ENTRY, body->start);
    }
    end_bit_block(&writer->bits);
}

void write_body(Writer *writer, const Function *function) {
    Body body = {writer, function, symbol_attachment(writer->module, function->symbol, STRING("dbg")),
                 count_switch_edges(function, writer->scratch), .start = begin_record(writer)};
    BlockVector blocks = exported_blocks(function, writer->scratch);
    RecordIndex records = index_debug_records(function, writer->scratch);
    number_values(&body, &blocks);
    begin_bit_block(&writer->bits, BLOCK_FUNCTION);
    write_record(&writer->bits, CODE_BLOCK_COUNT, &(uint64_t){blocks.count}, 1);
    if (body.subprogram.index) write_record_values(&body);
    FOR_EACH(block, &blocks)
        FOR_EACH_INSTRUCTION(value, function, *block) write_instruction(&body, value, &records);
    write_block_names(&body, &blocks);
    write_attachments(&body);
    end_bit_block(&writer->bits);
}
