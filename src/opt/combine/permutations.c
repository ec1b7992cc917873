// Finds trees of shifts, masks and ors that only move bits. Those of one value may be a shift, a rotation, a byte swap
// or a bit reversal, and those of several loads may be one load. Each bit is traced through a tree of bounded size.
#include "opt/combine/bit_map.h"
#include "opt/combine/sweep.h"
#include "target/target.h"

enum { MOST_NODES = 40 };

typedef struct {
    Value value;
    unsigned uses; // within the tree
    bool is_source;
    uint64_t present;
    BitOrigin bits[64]; // only those that are present have meaning
} Traced;

typedef struct {
    const Function *function;
    BitMap *map;
    unsigned count, visits;
    Traced nodes[MOST_NODES];
} Tracer;

// 0 unless the value is an integer of up to 64 bits.
static unsigned traced_width(const Function *function, Value value) {
    Type type = type_of(function, value);
    return type_has_integers(type) && type_width(type) <= 64 ? type_width(type) : 0;
}

static bool moves_bits(const Function *function, Value value) {
    switch (opcode_of(function, value)) {
    case OP_OR:
    case OP_ADD: return !is_constant(function, operand(function, value, 1));
    case OP_AND: return is_integer_constant(function, operand(function, value, 1));
    case OP_SHL:
    case OP_LSHR:
    case OP_FSHL: {
        Value amount = operand(function, value, operand_count(function, value) - 1);
        return is_integer_constant(function, amount) && constant_bits(function, amount) < traced_width(function, value);
    }
    case OP_BSWAP:
    case OP_BITREVERSE:
    case OP_ZEXT:
    case OP_TRUNC: return traced_width(function, operand(function, value, 0));
    default: return false;
    }
}

// Where `opcode` puts a bit.
static unsigned permuted(Opcode opcode, unsigned bit, unsigned width) {
    return opcode == OP_BSWAP ? (width - 8 - (bit & ~7U)) | (bit & 7) : opcode == OP_BITREVERSE ? width - 1 - bit : bit;
}

// Adds the bits of `from`, moved left by `distance` and masked. Returns false if two would meet.
static bool add_bits(Traced *to, const Traced *from, int distance, uint64_t mask) {
    uint64_t added =
        mask & (distance < 0 ? rule_shift_right(from->present, (uint64_t)-distance) : from->present << distance);
    if (added & to->present) return false;
    if (!to->present)
        memcpy(to->bits + MAX(distance, 0), from->bits - MIN(distance, 0),
               (size_t)(64 - MAX(distance, -distance)) * sizeof *to->bits);
    else
        FOR_EACH_BIT(bit, added) to->bits[bit] = from->bits[(int)bit - distance];
    to->present |= added;
    return true;
}

static void permute_bits(Traced *to, const Traced *from, Opcode opcode, unsigned width) {
    FOR_EACH_BIT(bit, from->present) {
        unsigned position = permuted(opcode, (unsigned)bit, width);
        to->present |= UINT64_C(1) << position;
        to->bits[position] = from->bits[bit];
    }
}

static const Traced *trace(Tracer *tracer, Value value);

static bool trace_operation(Tracer *tracer, Traced *node, unsigned width) {
    const Function *function = tracer->function;
    Opcode opcode = opcode_of(function, node->value);
    Value last = operand(function, node->value, operand_count(function, node->value) - 1);
    uint64_t number = is_integer_constant(function, last) ? constant_bits(function, last) : 0;
    int distance = opcode == OP_SHL || opcode == OP_FSHL ? (int)number : opcode == OP_LSHR ? -(int)number : 0;
    const Traced *first = trace(tracer, operand(function, node->value, 0));
    if (!first) return false;
    if (opcode == OP_BSWAP || opcode == OP_BITREVERSE)
        permute_bits(node, first, opcode, width);
    else
        add_bits(node, first, distance, opcode == OP_AND ? number : low_mask(width));
    if (opcode != OP_OR && opcode != OP_ADD && opcode != OP_FSHL) return true;
    const Traced *second = trace(tracer, operand(function, node->value, 1));
    return second && add_bits(node, second, opcode == OP_FSHL ? distance - (int)width : 0, low_mask(width));
}

// Null if the tree is too large.
static const Traced *trace(Tracer *tracer, Value value) {
    for (Traced *node = tracer->nodes; node < tracer->nodes + tracer->count; node++)
        if (SAME(node->value, value)) return node->uses++, node;
    if (tracer->visits++ >= MOST_NODES) return NULL;
    BitMap *map = tracer->map;
    unsigned width = traced_width(tracer->function, value);
    unsigned count = ++tracer->count;
    unsigned source_count = map->source_count;
    Traced *node = &tracer->nodes[count - 1];
    node->value = value, node->uses = 1, node->is_source = false, node->present = 0;
    if (moves_bits(tracer->function, value) && trace_operation(tracer, node, width)) return node;
    tracer->count = count;
    map->source_count = source_count;
    if (source_count == MOST_BIT_SOURCES) return NULL;
    map->sources[map->source_count++] = value;
    node->is_source = true;
    node->present = low_mask(width);
    for (uint8_t bit = 0; bit < 64; bit++) node->bits[bit] = (BitOrigin){(uint8_t)source_count, bit};
    return node;
}

static bool map_bits(const Function *function, Value root, BitMap *map) {
    Tracer tracer;
    tracer.function = function, tracer.map = map, tracer.count = tracer.visits = 0;
    map->source_count = map->dying = map->shared = 0;
    const Traced *top = trace(&tracer, root);
    if (!top || top->is_source || !top->present) return false;
    map->present = top->present;
    memcpy(map->bits, top->bits, sizeof map->bits);
    for (const Traced *node = top; node < tracer.nodes + tracer.count; node++)
        if (!node->is_source)
            ++*(node == top || node->uses >= use_count(function, node->value) ? &map->dying : &map->shared);
    return true;
}

// A permutation in the wider of the source's and the result's types, then a shift or a rotation, then a mask.
static Value try_permutation(Builder *builder, const BitMap *map, Opcode opcode, Type type) {
    Function *function = builder->function;
    Value value = map->sources[0];
    Type source = type_of(function, value);
    Type wide = type_width(source) > type_width(type) ? source : type;
    unsigned width = type_width(wide);
    if (opcode == OP_BSWAP && width % 16) return NO_VALUE;
    unsigned first = count_trailing_zeros(map->present) % 64;
    int distance = (int)first - (int)permuted(opcode, map->bits[first].bit, width);
    uint64_t kept = 0; // by the permutation and the shift
    for (unsigned bit = 0; bit < type_width(source); bit++) {
        unsigned position = permuted(opcode, bit, width) + (unsigned)distance;
        if (opcode == OP_FSHL) position = (position + width) % width;
        if (position >= type_width(type)) continue;
        kept |= UINT64_C(1) << position;
        if (map->present >> position & 1 && map->bits[position].bit != bit) return NO_VALUE;
    }
    unsigned cost = !SAME(source, type) + (opcode == OP_BSWAP || opcode == OP_BITREVERSE) + (distance != 0) +
                    (kept != map->present);
    if (map->present & ~kept || cost >= map->dying) return NO_VALUE;
    if (opcode != OP_SHL && function->target->backend &&
        !function->target->is_native(function->target, opcode, TYPE_I32))
        return NO_VALUE;
    value = build_cast(builder, OP_ZEXT, wide, value);
    if (opcode == OP_BSWAP || opcode == OP_BITREVERSE) value = build_unary(builder, opcode, value);
    value =
        opcode == OP_FSHL
            ? build(builder, make_ternary(OP_FSHL, wide, value, value,
                                          integer_constant(function, wide, ((unsigned)distance + width) % width)))
            : build_with_constant(builder, distance < 0 ? OP_LSHR : OP_SHL, value, distance < 0 ? -distance : distance);
    value = build_cast(builder, OP_TRUNC, type, value);
    return kept == map->present ? value
                                : build_binary(builder, OP_AND, value, integer_constant(function, type, map->present));
}

Value combine_permutation(Builder *builder, Value value) {
    static const Opcode PERMUTATIONS[] = {OP_SHL, OP_FSHL, OP_BSWAP, OP_BITREVERSE};
    Function *function = builder->function;
    Value join = opcode_of(function, value) == OP_TRUNC ? operand(function, value, 0) : value;
    if (function->is_legalized || (opcode_of(function, join) != OP_OR && opcode_of(function, join) != OP_ADD) ||
        !moves_bits(function, operand(function, join, 0)) || !moves_bits(function, operand(function, join, 1)) ||
        !traced_width(function, join))
        return NO_VALUE;
    BitMap map;
    if (!map_bits(function, value, &map)) return NO_VALUE;
    if (map.source_count > 1) return merge_loads(builder, &map, type_of(function, value));
    Value result = NO_VALUE;
    for (unsigned index = 0; index < COUNT_OF(PERMUTATIONS) && !result.index; index++)
        result = try_permutation(builder, &map, PERMUTATIONS[index], type_of(function, value));
    return result;
}
