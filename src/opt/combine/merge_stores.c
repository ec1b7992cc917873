// Joins two neighbouring stores of bytes or halves, if they are constants or parts of one word in either byte order. A
// joined store is visited again, so four bytes become a word. It runs on legalized, little-endian functions, after the
// passes that would rather see each field apart.
#include "opt/combine/sweep.h"
#include "target/legality.h"

enum { LOOK_BACK = 12 };

typedef struct {
    Value store;
    Value base; // none for a symbol
    uint32_t symbol;
    int64_t offset;
    unsigned size;
} Access;

// The bits of `word`, or of its byte swap, from `start` up.
typedef struct {
    Value word;
    unsigned start;
    bool is_swapped;
} Piece;

// The size is 0 unless it is a plain store of an integer.
static Access access_of(const Function *function, Value store) {
    if (opcode_of(function, store) != OP_STORE || !access_is_plain(instruction_of(function, store))) return (Access){0};
    Value address = operand(function, store, 0);
    Type type = type_of(function, operand(function, store, 1));
    Access access = {store, address, .size = type_is_integer(type) ? type_width(type) / 8 : 0};
    if (opcode_of(function, address) == OP_GLOBAL)
        return (Access){store, NO_VALUE, global_symbol(function, address)->index, global_offset(function, address),
                        access.size};
    access.offset = (int32_t)constant_operand(function, address, OP_ADD);
    if (access.offset) access.base = operand(function, address, 0);
    return access;
}

static Piece piece_of(const Function *function, Value stored) {
    if (opcode_of(function, stored) != OP_TRUNC) return (Piece){0};
    Piece piece = {operand(function, stored, 0)};
    piece.start =
        (unsigned)(constant_operand(function, piece.word, OP_LSHR) | constant_operand(function, piece.word, OP_ASHR));
    if (piece.start) piece.word = operand(function, piece.word, 0);
    piece.is_swapped = opcode_of(function, piece.word) == OP_BSWAP;
    if (piece.is_swapped) piece.word = operand(function, piece.word, 0);
    return piece;
}

static Value join_constants(Function *function, Value low, Value high, Type type) {
    const Target *target = function->target;
    uint64_t bits[] = {constant_bits(function, low), constant_bits(function, high), 0};
    bits[2] = bits[0] | bits[1] << type_width(type) / 2;
    unsigned sizes[3];
    for (unsigned index = 0; index < 3; index++)
        sizes[index] = target->immediate_size(target, OP_CONSTANT, (int32_t)bits[index]);
    // The store that goes saves as much as a short constant takes. The two may share a register with others.
    return sizes[2] <= MAX(sizes[0], sizes[1]) + (bits[0] && bits[1] && bits[0] != bits[1] ? 2 : 0)
               ? integer_constant(function, type, bits[2])
               : NO_VALUE;
}

static Value join_values(Builder *builder, Value low_value, Value high_value, Type type) {
    Function *function = builder->function;
    if (is_integer_constant(function, low_value) && is_integer_constant(function, high_value))
        return join_constants(function, low_value, high_value, type);
    Piece low = piece_of(function, low_value);
    Piece high = piece_of(function, high_value);
    unsigned half = type_width(type) / 2;
    unsigned word = function->target->word_bits;
    if (!low.word.index || !SAME(low.word, high.word) || low.is_swapped != high.is_swapped ||
        MAX(low.start, high.start) + half > word)
        return NO_VALUE;
    if (half == 8 && low.start == high.start + 8 && low.start % 8 == 0 &&
        function->target->is_native(function->target, OP_BSWAP, word_type(function)))
        low = (Piece){low.word, word - 8 - low.start, !low.is_swapped};
    else if (high.start != low.start + half)
        return NO_VALUE;
    Value whole = low.is_swapped ? build_unary(builder, OP_BSWAP, low.word) : low.word;
    return build_cast(builder, OP_TRUNC, type, build_with_constant(builder, OP_LSHR, whole, low.start));
}

static bool join(Builder *builder, Access low, Access high) {
    Function *function = builder->function;
    uint64_t alignment = access_alignment(instruction_of(function, low.store));
    if (alignment < 2 * low.size && !function->target->allows_unaligned_access) return false;
    Value whole = join_values(builder, operand(function, low.store, 1), operand(function, high.store, 1),
                              integer_type(low.size * 16));
    if (whole.index) build(builder, make_store(operand(function, low.store, 0), whole, alignment));
    return whole.index;
}

// The earlier store moves down past pure instructions, and past stores that are surely elsewhere.
Value merge_stores(Builder *builder, Value store) {
    Function *function = builder->function;
    Access later = access_of(function, store);
    if (!later.size || later.size > 2 || function->module->layout.is_big_endian) return NO_VALUE;
    bool is_blocked[2] = {false, false}; // the place above `later`, and the one below
    Value value = store;
    for (unsigned steps = 0; steps < LOOK_BACK && (value = previous_instruction(function, value)).index; steps++) {
        if (opcode_has(opcode_of(function, value), TRAIT_PURE)) continue;
        Access earlier = access_of(function, value);
        if (!earlier.size || !SAME(earlier.base, later.base) || earlier.symbol != later.symbol) break;
        for (unsigned is_below = 0; is_below < 2; is_below++) {
            int64_t wanted = is_below ? later.offset - later.size : later.offset + later.size;
            if (!is_blocked[is_below] && earlier.size == later.size && earlier.offset == wanted &&
                (is_below ? join(builder, earlier, later) : join(builder, later, earlier))) {
                discard(function, value);
                return discard(function, store);
            }
            is_blocked[is_below] |= earlier.offset < wanted + later.size && wanted < earlier.offset + earlier.size;
        }
    }
    return NO_VALUE;
}
