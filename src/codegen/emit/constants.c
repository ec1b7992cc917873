// Evaluates and writes initializers, in time linear in their written size. A run of zeros costs nothing by itself.
#include "codegen/emit/constants.h"

#include "ir/constant.h"

enum { DEEPEST_NESTING = 1024, MOST_EXPRESSION_STEPS = 1024 };

static void check_nesting(unsigned depth) {
    if (depth > DEEPEST_NESTING) fail_input("an initializer is nested more than %d deep", DEEPEST_NESTING);
}

static bool is_number(StreamValue value) {
    return !value.symbol && !value.subtracted;
}

static StreamValue add_values(StreamValue left, StreamValue right) {
    if (left.symbol && left.symbol == right.subtracted) left.symbol = right.subtracted = NULL;
    if (right.symbol && right.symbol == left.subtracted) right.symbol = left.subtracted = NULL;
    if ((left.symbol && right.symbol) || (left.subtracted && right.subtracted))
        fail_input("an initializer adds two addresses, which no relocation can do");
    return (StreamValue){left.symbol ? left.symbol : right.symbol, left.subtracted ? left.subtracted : right.subtracted,
                         (int64_t)((uint64_t)left.addend + (uint64_t)right.addend)};
}

static bool widens_part_of_address(const Function *pool, Value cast) {
    unsigned bits = type_lane_bits(pool->module, type_of(pool, operand(pool, cast, 0)));
    return bits < pool->module->layout.pointer_bits && bits < type_lane_bits(pool->module, type_of(pool, cast));
}

static StreamValue evaluate(Emitter *emitter, const Function *pool, Value value, unsigned *steps) {
    if (++*steps > MOST_EXPRESSION_STEPS)
        fail_input("a constant expression has more than %d parts", MOST_EXPRESSION_STEPS);
    Opcode opcode = opcode_of(pool, value);
    StreamValue inputs[2] = {0};
    if (!is_constant(pool, value))
        for (uint32_t position = 0; position < MIN(operand_count(pool, value), 2); position++)
            inputs[position] = evaluate(emitter, pool, operand(pool, value, position), steps);

    StreamValue left = inputs[0], right = inputs[1];
    uint64_t left_bits = (uint64_t)left.addend, right_bits = (uint64_t)right.addend;
    bool has_numbers = is_number(left) && is_number(right);
    switch (opcode) {
    case OP_UNDEF:
    case OP_POISON: return left;
    case OP_CONSTANT:
    case OP_FLOAT_CONSTANT: return (StreamValue){.addend = (int64_t)constant_bits(pool, value)};
    case OP_GLOBAL:
        return add_values(address_value(emitter, global_symbol(pool, value), 0),
                          (StreamValue){.addend = global_offset(pool, value)});
    case OP_BLOCK_ADDRESS:
        return address_value(emitter, global_symbol(pool, value), instruction_of(pool, value)->extra);
    case OP_WIDE_CONSTANT: fail_input("an initializer that computes with more than 64 bits is not supported");
    case OP_TRUNC:
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_BITCAST:
    case OP_ADDRSPACECAST:
        if (!is_number(left) && widens_part_of_address(pool, value)) break;
        if (is_number(left)) left.addend &= (int64_t)low_mask(type_lane_bits(pool->module, type_of(pool, value)));
        return left;
    case OP_ADD:
    case OP_PTRADD: return add_values(left, right);
    case OP_SUB: return add_values(left, (StreamValue){right.subtracted, right.symbol, (int64_t)-right_bits});
    case OP_MUL:
        if (has_numbers) return (StreamValue){.addend = (int64_t)(left_bits * right_bits)};
        break;
    case OP_XOR:
        if (has_numbers) return (StreamValue){.addend = (int64_t)(left_bits ^ right_bits)};
        break;
    default: break;
    }
    fail_input("an initializer applies '%s' to an address, which no relocation can do", opcode_name(opcode));
}

StreamValue evaluate_constant(Emitter *emitter, const Function *pool, Value constant) {
    StreamValue value = evaluate(emitter, pool, constant, &(unsigned){0});
    if (value.subtracted && !value.symbol) fail_input("an initializer negates an address, which no relocation can do");
    return value;
}

static String data_bytes(const Function *pool, Value data) {
    return interned_string(pool->module, (Interned){instruction_of(pool, data)->extra});
}

// Writes `size` bytes of a scalar, or of one lane of a splat.
static void emit_scalar(Emitter *emitter, const Function *pool, Value value, uint64_t size) {
    Stream *stream = &emitter->stream;
    StreamValue result =
        opcode_is_number(opcode_of(pool, value)) ? (StreamValue){0} : evaluate_constant(emitter, pool, value);
    if (!is_number(result)) {
        bool needs_upper_word = result.subtracted || result.addend < INT32_MIN || result.addend > UINT32_MAX;
        if (size == 3 || (size > 4 && needs_upper_word))
            fail_input("an initializer holds an address in %u bytes, which no relocation can fill", (unsigned)size);
        stream_value(stream, result, (unsigned)MIN(size, 4));
        return stream_zeros(stream, size - MIN(size, 4));
    }
    for (uint64_t offset = 0; offset < size;) {
        unsigned piece = size - offset >= 4 ? 4 : size - offset >= 2 ? 2 : 1;
        uint64_t word = opcode_is_number(opcode_of(pool, value)) ? constant_word(pool, value, (uint32_t)(offset / 8))
                        : offset < 8                             ? (uint64_t)result.addend
                                                                 : 0;
        stream_integer(stream, word >> offset % 8 * 8, piece);
        offset += piece;
    }
}

// Lanes lie bit against bit, whatever their own alignment.
static void emit_vector(Emitter *emitter, const Function *pool, Value vector) {
    Type type = type_of(pool, vector);
    unsigned width = type_lane_bits(pool->module, type), filled = 0, byte = 0;
    bool has_members = opcode_of(pool, vector) == OP_AGGREGATE;
    if (!has_members && !opcode_is_number(opcode_of(pool, vector)))
        fail_input("an initializer applies '%s' to a vector of addresses", opcode_name(opcode_of(pool, vector)));
    for (unsigned lane = 0; lane < type_lanes(type); lane++) {
        Value member = has_members ? operand(pool, vector, lane) : vector;
        if (width % 8 == 0) {
            emit_scalar(emitter, pool, member, width / 8);
            continue;
        }
        if (!opcode_is_number(opcode_of(pool, member)) && !is_undefined(pool, member))
            fail_input("an initializer holds an address in %u bits, which no relocation can fill", width);
        for (unsigned bit = 0; bit < width; bit++) {
            if (!is_undefined(pool, member)) byte |= (constant_word(pool, member, bit / 64) >> bit % 64 & 1) << filled;
            if (++filled < 8) continue;
            stream_integer(&emitter->stream, byte, 1);
            filled = byte = 0;
        }
    }
    if (filled) stream_integer(&emitter->stream, byte, 1);
}

static void emit_nested(Emitter *emitter, const Function *pool, Value value, unsigned depth) {
    check_nesting(depth);
    const Module *module = pool->module;
    Type type = type_of(pool, value);
    uint64_t written = 0;
    if (opcode_of(pool, value) == OP_DATA) {
        stream_bytes(&emitter->stream, data_bytes(pool, value));
        written = data_bytes(pool, value).length;
    } else if (type_is_aggregate(type)) {
        FOR_EACH_OPERAND(member, pool, value) {
            Field field = type_member(module, type, member_at.index);
            stream_zeros(&emitter->stream, field.offset - written);
            emit_nested(emitter, pool, member, depth + 1);
            written = field.offset + type_size(module, field.type);
        }
    } else if (!is_undefined(pool, value)) {
        written = type_store_size(module, type);
        if (type_is_vector(type))
            emit_vector(emitter, pool, value);
        else
            emit_scalar(emitter, pool, value, written);
    }
    stream_zeros(&emitter->stream, type_size(module, type) - written);
}

void emit_constant(Emitter *emitter, const Function *pool, Value constant) {
    emit_nested(emitter, pool, constant, 0);
}

static Contents nested_contents(const Function *pool, Value value, unsigned depth) {
    check_nesting(depth);
    if (is_undefined(pool, value) || is_zero_constant(pool, value)) return CONTENTS_ZERO;
    if (opcode_is_number(opcode_of(pool, value)) || opcode_of(pool, value) == OP_DATA) return CONTENTS_NUMBERS;
    if (opcode_of(pool, value) != OP_AGGREGATE) return CONTENTS_ADDRESSES;
    Contents contents = CONTENTS_ZERO;
    FOR_EACH_OPERAND(member, pool, value) {
        Contents inner = nested_contents(pool, member, depth + 1);
        if (inner == CONTENTS_ADDRESSES) return inner;
        contents = MAX(contents, inner);
    }
    return contents;
}

Contents constant_contents(const Function *pool, Value constant) {
    return nested_contents(pool, constant, 0);
}

unsigned string_character_size(const Function *pool, Value constant) {
    Type type = type_of(pool, constant);
    if (type_kind(type) != KIND_ARRAY || !type_member_count(pool->module, type)) return 0;
    Type element = type_member(pool->module, type, 0).type;
    if (!SAME(element, TYPE_I8) && !SAME(element, TYPE_I16) && !SAME(element, TYPE_I32)) return 0;
    unsigned size = type_width(element) / 8;
    if (opcode_of(pool, constant) == OP_ZERO) return type_member_count(pool->module, type) == 1 ? size : 0;
    if (opcode_of(pool, constant) != OP_DATA) return 0;
    String bytes = data_bytes(pool, constant);
    for (size_t offset = 0; offset < bytes.length; offset += size)
        if (!bytes.data[offset] && memcmp(bytes.data + offset, "\0\0\0", size) == 0)
            return offset + size == bytes.length ? size : 0;
    return 0;
}

Symbol *pointed_symbol(const Function *pool, Value pointer) {
    while (opcode_has(opcode_of(pool, pointer), TRAIT_CAST) || opcode_of(pool, pointer) == OP_PTRADD)
        pointer = operand(pool, pointer, 0);
    return opcode_of(pool, pointer) == OP_GLOBAL ? global_symbol(pool, pointer) : NULL;
}
