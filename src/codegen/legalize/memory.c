// Loads and stores that the target cannot do at once: of aggregates and vectors by members, and of everything else as
// integers in pieces that their size and alignment allow, lowest first.
#include "codegen/legalize/vectors.h"

typedef struct {
    Instruction instruction;
    Type type;
} Access;

static bool is_store(const Access *access) {
    return access->instruction.opcode == OP_STORE;
}

// The builder would join the two offsets too, but only after a trial of its rule.
static Value offset_address(Legalizer *legalizer, Value address, uint64_t offset) {
    const Function *function = legalizer->function;
    if (opcode_of(function, address) == OP_ADD && is_integer_constant(function, operand(function, address, 1))) {
        offset += constant_bits(function, operand(function, address, 1));
        address = operand(function, address, 0);
    }
    return build_with_constant(legalizer->builder, OP_ADD, address, (int64_t)offset);
}

Value access_at(Legalizer *legalizer, const Instruction *access, uint64_t offset, Type type, Value value) {
    Value address = access->operands[0];
    if (offset) address = offset_address(legalizer, address, offset);
    uint64_t alignment = alignment_at_offset(access_alignment(access), offset);
    Instruction piece =
        access->opcode == OP_STORE ? make_store(address, value, alignment) : make_load(type, address, alignment);
    piece.flags = access->flags;
    return build(legalizer->builder, piece);
}

static Value access_members(Legalizer *legalizer, const Access *access) {
    Function *function = legalizer->function;
    uint32_t count =
        type_part_count(function, access->type) ? (uint32_t)type_member_count(function->module, access->type) : 0;
    Value *members = NEW_UNINITIALIZED(function->scratch, Value, count);
    for (uint32_t index = 0; index < count; index++) {
        Field field = type_member(function->module, access->type, index);
        Value stored = is_store(access) ? member_of(legalizer, access->instruction.operands[1], index) : NO_VALUE;
        members[index] =
            access_at(legalizer, &access->instruction, field.offset, without_pointers(function, field.type), stored);
    }
    return is_store(access) ? NO_VALUE : from_members(legalizer, access->type, members, count);
}

static Value access_as_integer(Legalizer *legalizer, const Access *access) {
    Builder *builder = legalizer->builder;
    uint64_t bits = type_bits(legalizer->function->module, access->type);
    if (bits > MAXIMUM_INTEGER_WIDTH) refuse_operation(&access->instruction, access->type);
    Type integer = integer_type((unsigned)bits);
    Value stored =
        is_store(access) ? build_cast(builder, OP_BITCAST, integer, access->instruction.operands[1]) : NO_VALUE;
    Value loaded = access_at(legalizer, &access->instruction, 0, integer, stored);
    return is_store(access) ? NO_VALUE : build_cast(builder, OP_BITCAST, access->type, loaded);
}

static uint64_t piece_size(const Legalizer *legalizer, const Access *access, uint64_t offset, uint64_t size) {
    uint64_t limit = MIN(size - offset, legalizer->word_bits / 8);
    if (!legalizer->target->allows_unaligned_access) limit = MIN(limit, access_alignment(&access->instruction));
    return UINT64_C(1) << (bit_length(limit) - 1);
}

static Value access_words(Legalizer *legalizer, const Access *access) {
    Builder *builder = legalizer->builder;
    Function *function = legalizer->function;
    uint64_t size = type_store_size(function->module, access->type);
    unsigned word_size = legalizer->word_bits / 8;
    ValueVector words = {0};
    // The bits that fill up the last byte are stored as zeros.
    if (is_store(access))
        words = extended_words(legalizer, access->instruction.operands[1],
                               type_width(access->type) % 8 ? EXTENSION_ZERO : EXTENSION_NONE);
    for (uint64_t offset = 0, step; offset < size; offset += step) {
        step = piece_size(legalizer, access, offset, size);
        Type type = integer_type((unsigned)step * 8);
        int64_t shift = (int64_t)(offset % word_size * 8);
        if (is_store(access)) {
            Value piece = words.items[offset / word_size];
            if (shift) piece = build_with_constant(builder, OP_LSHR, piece, shift);
            access_at(legalizer, &access->instruction, offset, type, build_cast(builder, OP_TRUNC, type, piece));
            continue;
        }
        Value piece = build_cast(builder, OP_ZEXT, legalizer->word,
                                 access_at(legalizer, &access->instruction, offset, type, NO_VALUE));
        if (shift)
            piece =
                build_binary(builder, OP_OR, vector_pop(&words), build_with_constant(builder, OP_SHL, piece, shift));
        vector_push(function->scratch, &words, piece);
    }
    if (is_store(access)) return NO_VALUE;
    if (SAME(access->type, TYPE_I1)) return compare_with_constant(legalizer, ICMP_NE, words.items[0], 0);
    return from_parts(legalizer, access->type, words.items, words.count);
}

static bool is_single_access(const Legalizer *legalizer, const Access *access) {
    Type type = access->type;
    uint64_t alignment = access_alignment(&access->instruction);
    if (!type_is_integer(type))
        return is_register_type(legalizer->function, type) &&
               (type_is_vector(type) || alignment * 8 >= MIN(type_width(type), legalizer->word_bits));
    unsigned width = type_width(type);
    return width >= 8 && width <= legalizer->word_bits && is_power_of_two(width) &&
           (legalizer->target->allows_unaligned_access || alignment * 8 >= width);
}

void narrow_stored_value(Legalizer *legalizer, Value store) {
    Function *function = legalizer->function;
    Value stored = operand(function, store, 1);
    Type type = type_of(function, stored);
    Opcode opcode = opcode_of(function, stored);
    if (is_register_type(function, type) || opcode == OP_LOAD || opcode == OP_TRUNC || opcode == OP_CONSTANT) return;
    Value word = parts_of(legalizer, stored).items[0];
    stored = is_undefined(function, word) ? zero_constant(function, type)
                                          : build_cast(legalizer->builder, OP_TRUNC, type, word);
    set_operand(function, store, 1, stored);
}

// A volatile access keeps its width where the target has an instruction for two words.
static bool is_volatile_pair(const Legalizer *legalizer, const Access *access) {
    return (access->instruction.flags & FLAG_VOLATILE) && SAME(access->type, integer_type(2 * legalizer->word_bits)) &&
           access_alignment(&access->instruction) * 8 >= legalizer->word_bits &&
           is_native(legalizer, OP_LOAD, access->type);
}

Value lower_access(Legalizer *legalizer, Value value) {
    Function *function = legalizer->function;
    Access access = {read_instruction(function, value)};
    access.type = type_of(function, is_store(&access) ? access.instruction.operands[1] : value);
    bool is_atomic = access_ordering(&access.instruction) != ORDERING_NONE;
    if (is_atomic && type_is_integer(access.type)) return lower_atomic(legalizer, value);
    if (!is_atomic && is_single_access(legalizer, &access)) {
        if (is_store(&access)) narrow_stored_value(legalizer, value);
        return value;
    }
    if (is_volatile_pair(legalizer, &access)) {
        if (is_store(&access))
            set_operand(function, value, 1, as_whole_operand(legalizer, access.instruction.operands[1]));
        return value;
    }
    if (type_is_integer(access.type)) return access_words(legalizer, &access);
    bool has_byte_members =
        type_is_aggregate(access.type) || (type_is_vector(access.type) && type_width(access.type) % 8 == 0);
    if (has_byte_members && !is_atomic && is_held_in_parts(function, access.type))
        return access_vector(legalizer, access.instruction, access.type);
    return has_byte_members && !is_atomic ? access_members(legalizer, &access) : access_as_integer(legalizer, &access);
}

Value lower_transfer(Legalizer *legalizer, Value value) {
    Function *function = legalizer->function;
    for (uint32_t position = 1; position < 3; position++) {
        Value input = operand(function, value, position);
        if (!SAME(type_of(function, input), legalizer->word))
            set_operand(function, value, position, extended_words(legalizer, input, EXTENSION_ZERO).items[0]);
    }
    return value;
}

// The list is one pointer into arguments that lie as they would on the stack.
Value lower_va_arg(Legalizer *legalizer, Value value) {
    Builder *builder = legalizer->builder;
    Function *function = legalizer->function;
    Type type = type_of(function, value);
    Value list = operand(function, value, 0);
    int64_t word_size = legalizer->word_bits / 8;
    int64_t alignment = MIN(MAX((int64_t)type_alignment(function->module, type), word_size), 2 * word_size);
    Value address = build(builder, make_load(legalizer->word, list, (uint64_t)word_size));
    if (alignment > word_size)
        address = build_with_constant(builder, OP_AND, build_with_constant(builder, OP_ADD, address, alignment - 1),
                                      -alignment);
    int64_t size = (int64_t)align_up(type_size(function->module, type), (uint64_t)word_size);
    build(builder, make_store(list, build_with_constant(builder, OP_ADD, address, size), (uint64_t)word_size));
    return build(builder, make_load(type, address, (uint64_t)alignment));
}

Value create_temporary(Legalizer *legalizer, Type type) {
    Function *function = legalizer->function;
    Instruction alloca =
        make_unary(OP_ALLOCA, legalizer->word, word_constant(legalizer, type_size(function->module, type)));
    alloca.detail = (uint8_t)count_trailing_zeros(type_alignment(function->module, type));
    Value temporary = create_value(function, alloca);
    place_at_start(function, temporary, function->entry);
    return temporary;
}

Value load_temporary(Legalizer *legalizer, Value temporary, Type type) {
    return build(legalizer->builder,
                 make_load(type, temporary, access_alignment(instruction_of(legalizer->function, temporary))));
}

Value copy_to_temporary(Legalizer *legalizer, Value value) {
    Value temporary = create_temporary(legalizer, type_of(legalizer->function, value));
    build(legalizer->builder,
          make_store(temporary, value, access_alignment(instruction_of(legalizer->function, temporary))));
    return temporary;
}
