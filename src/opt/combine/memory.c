// Simplifies single accesses: loads from constants, alignments, casts at either end, and short copies and fills.
#include "analysis/address.h"
#include "ir/annotations.h"
#include "opt/combine/constant_memory.h"
#include "opt/combine/sweep.h"
#include "target/target.h"

enum { MOST_USEFUL_ALIGNMENT = 8, LONGEST_SCANNED_SOURCE = 256 };

static uint64_t improved_alignment(Builder *builder, Value address, uint64_t alignment) {
    uint64_t zeros = cached_facts(builder->function, builder->facts, address).zeros;
    return MAX(alignment, MIN(~zeros & (zeros + 1), (uint64_t)MOST_USEFUL_ALIGNMENT));
}

// Only an access that is less than naturally aligned has anything to gain: a volatile one then keeps its width. An
// atomic one must go on using the library's lock, as other accesses to its object do.
static Value raise_alignment(Builder *builder, Value access, Type type) {
    Function *function = builder->function;
    uint64_t old = access_alignment(instruction_of(function, access));
    if (access_ordering(instruction_of(function, access))) return NO_VALUE;
    if (old >= 4 || (type_is_integer(type) && old * 8 >= type_width(type))) return NO_VALUE;
    uint64_t alignment = improved_alignment(builder, operand(function, access, 0), old);
    instruction_of(function, access)->detail = (uint8_t)count_trailing_zeros(alignment);
    return alignment == old ? NO_VALUE : access;
}

static bool is_plain_bitcast(const Function *function, Value cast) {
    if (opcode_of(function, cast) != OP_BITCAST || function->is_legalized) return false;
    return type_lane_bits(function->module, type_of(function, cast)) % 8 == 0 &&
           type_lane_bits(function->module, type_of(function, operand(function, cast, 0))) % 8 == 0;
}

// A load whose one use is the bitcast after it loads that type.
static Value load_cast_type(Builder *builder, Value load) {
    Function *function = builder->function;
    Value cast = next_instruction(function, load);
    if (!is_plain_bitcast(function, cast) || use_count(function, load) != 1 || !SAME(operand(function, cast, 0), load))
        return NO_VALUE;
    Instruction retyped = *instruction_of(function, load);
    retyped.type = type_of(function, cast);
    replace_value(function, cast, build(builder, retyped));
    return discard(function, load);
}

Value combine_load(Builder *builder, Value load) {
    Function *function = builder->function;
    Type type = type_of(function, load);
    if (!access_is_plain(instruction_of(function, load))) return raise_alignment(builder, load, type);
    Value address = operand(function, load, 0);
    Value result = opcode_of(function, address) == OP_GLOBAL ? load_from_constant(function, address, type) : NO_VALUE;
    if (opcode_of(function, address) == OP_POISON) result = poison_constant(function, type);
    if (!result.index) result = raise_alignment(builder, load, type);
    return result.index ? result : load_cast_type(builder, load);
}

Value combine_store(Builder *builder, Value store) {
    Function *function = builder->function;
    Value value = operand(function, store, 1);
    if (!access_is_plain(instruction_of(function, store)))
        return raise_alignment(builder, store, type_of(function, value));
    if (is_undefined(function, value)) return discard(function, store);
    if (!is_plain_bitcast(function, value)) return raise_alignment(builder, store, type_of(function, value));
    set_operand(function, store, 1, operand(function, value, 0));
    erase_if_dead(function, value);
    return store;
}

// Whether one access moves `size` bytes at that alignment. A wider integer would hide the pointers that it holds.
static bool is_one_access(const Function *function, uint64_t size, uint64_t alignment) {
    return is_power_of_two(size) && size * 8 <= function->target->word_bits &&
           (alignment >= MIN(size, 4) || function->target->allows_unaligned_access);
}

// The byte that fills a short constant source, or -1.
static int uniform_byte(const Function *function, Value source, uint64_t size) {
    uint8_t bytes[LONGEST_SCANNED_SOURCE];
    if (size > sizeof bytes || read_constant_bytes(function, source, bytes, size) != size) return -1;
    return memcmp(bytes, bytes + 1, size - 1) == 0 ? bytes[0] : -1;
}

static Value shorten_transfer(Builder *builder, Value value, const Instruction *transfer, uint64_t size) {
    Function *function = builder->function;
    Value source = transfer->operands[1];
    bool is_fill = transfer->opcode == OP_MEMSET;
    uint64_t alignment = destination_alignment(transfer);
    if (!is_one_access(function, size, is_fill ? alignment : MIN(alignment, source_alignment(transfer)))) {
        int byte = is_fill ? -1 : uniform_byte(function, source, size);
        if (byte < 0) return NO_VALUE;
        Instruction fill = *transfer;
        fill.opcode = OP_MEMSET;
        fill.detail = transfer_detail(alignment, 1);
        fill.operands[1] = integer_constant(function, TYPE_I8, (uint64_t)byte);
        build(builder, fill);
        return discard(function, value);
    }
    Type type = integer_type((unsigned)size * 8);
    if (is_fill && !is_integer_constant(function, source) && size > 1) return NO_VALUE;
    Value moved = !is_fill    ? build(builder, make_load(type, source, source_alignment(transfer)))
                  : size == 1 ? source
                              : integer_constant(function, type, constant_bits(function, source) * (UINT64_MAX / 255));
    build(builder, make_store(transfer->operands[0], moved, alignment));
    return discard(function, value);
}

Value combine_transfer(Builder *builder, Value value) {
    Function *function = builder->function;
    Instruction transfer = resolved_instruction(function, value);
    if (function->is_legalized) return NO_VALUE;
    bool is_plain = access_is_plain(&transfer);
    Value source = transfer.operands[1];
    Value size = transfer.operands[2];
    if (is_plain &&
        (is_zero_constant(function, size) || SAME(transfer.operands[0], source) || is_undefined(function, source)))
        return discard(function, value);
    bool is_fill = transfer.opcode == OP_MEMSET;
    transfer.detail = transfer_detail(
        improved_alignment(builder, transfer.operands[0], destination_alignment(&transfer)),
        is_fill ? source_alignment(&transfer) : improved_alignment(builder, source, source_alignment(&transfer)));
    if (!is_fill && is_constant_object(function, source)) transfer.opcode = OP_MEMCPY;
    Value result = is_plain && is_integer_constant(function, size)
                       ? shorten_transfer(builder, value, &transfer, constant_bits(function, size))
                       : NO_VALUE;
    if (result.index || memcmp(&transfer, instruction_of(function, value), offsetof(Instruction, type)) == 0)
        return result;
    rewrite_instruction(function, value, transfer);
    return value;
}
