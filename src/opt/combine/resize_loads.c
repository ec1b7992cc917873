// Makes loads as wide as what is used of them: joins those of neighbouring bytes, and narrows one of which only a byte
// or a half is wanted. Both are for little-endian layouts.
#include "analysis/address.h"
#include "opt/combine/bit_map.h"
#include "opt/combine/sweep.h"
#include "target/target.h"

enum { LONGEST_LOAD_SPAN = 64 };

static bool is_private_load(const Function *function, Value value) {
    const Instruction *load = instruction_of(function, value);
    return load->opcode == OP_LOAD && access_is_plain(load) && use_count(function, value) == 1 &&
           type_is_integer(load->type) && type_width(load->type) % 8 == 0 && !function->module->layout.is_big_endian;
}

// The last of the map's loads, if all are shortly before the insertion point with no write between them.
static Value last_of_loads(const Builder *builder, const BitMap *map) {
    const Function *function = builder->function;
    unsigned missing = map->source_count;
    Value last = NO_VALUE;
    Value value = builder->before;
    for (unsigned steps = 0;
         missing && steps < LONGEST_LOAD_SPAN && (value = previous_instruction(function, value)).index; steps++) {
        if (last.index && (may_write_memory(function, value) || opcode_of(function, value) == OP_LIFETIME_END))
            return NO_VALUE;
        for (unsigned source = 0; source < map->source_count; source++) {
            if (!SAME(map->sources[source], value)) continue;
            missing--;
            if (!last.index) last = value;
        }
    }
    return missing ? NO_VALUE : last;
}

// 1 if the bits from `start` on are those of rising addresses, -1 if of falling ones, and otherwise 0.
static int direction_in_memory(Function *function, const BitMap *map, unsigned start, unsigned width) {
    int64_t offsets[MOST_BIT_SOURCES];
    Address base;
    for (unsigned source = 0; source < map->source_count; source++) {
        if (!is_private_load(function, map->sources[source])) return 0;
        Address address = decompose_address(function, operand(function, map->sources[source], 0));
        if (!source) base = address;
        if (!have_same_base(&base, &address)) return 0;
        offsets[source] = address_distance(function, &base, &address);
    }
    const BitOrigin *bits = map->bits + start;
    uint64_t first = (uint64_t)offsets[bits[0].source] + bits[0].bit / 8U;
    int direction = (uint64_t)offsets[bits[8].source] + bits[8].bit / 8U == first + 1 ? 1 : -1;
    for (unsigned bit = 0; bit < width; bit++) {
        uint64_t byte = (uint64_t)offsets[bits[bit].source] + bits[bit].bit / 8U;
        if (bits[bit].bit % 8 != bit % 8 || byte != first + (uint64_t)(direction * (int)(bit / 8))) return 0;
    }
    return direction;
}

Value merge_loads(Builder *builder, const BitMap *map, Type type) {
    Function *function = builder->function;
    const Target *target = function->target;
    unsigned start = count_trailing_zeros(map->present);
    unsigned width = count_ones(map->present);
    if (map->shared || !rule_is_shifted_mask(map->present) || width < 16 || !is_power_of_two(width)) return NO_VALUE;
    int direction = direction_in_memory(function, map, start, width);
    if (!direction || (direction < 0 && !target->is_native(target, OP_BSWAP, TYPE_I32))) return NO_VALUE;
    BitOrigin lowest = map->bits[direction < 0 ? start + width - 8 : start];
    Value first = map->sources[lowest.source];
    uint64_t alignment = alignment_at_offset(access_alignment(instruction_of(function, first)), lowest.bit / 8);
    Value last =
        alignment >= MIN(width / 8, 4) || target->allows_unaligned_access ? last_of_loads(builder, map) : NO_VALUE;
    if (!last.index) return NO_VALUE;
    Builder at_load = builder_before(function, last);
    Value address = build_offset(&at_load, operand(function, first, 0), lowest.bit / 8, 0);
    Value whole = build(&at_load, make_load(integer_type(width), address, alignment));
    if (direction < 0) whole = build_unary(builder, OP_BSWAP, whole);
    return build_with_constant(builder, OP_SHL, build_cast(builder, OP_ZEXT, type, whole), start);
}

// Some bits of a value, extended.
typedef struct {
    Value source;
    unsigned start, width;
    Opcode extension;
} BitField;

static BitField field_of(const Function *function, Value value) {
    unsigned word = type_width(type_of(function, value));
    Opcode opcode = opcode_of(function, value);
    BitField field = {operand(function, value, 0),
                      .extension = opcode == OP_ASHR || opcode == OP_SEXT ? OP_SEXT : OP_ZEXT};
    if (opcode == OP_LSHR || opcode == OP_ASHR) {
        field.start = (unsigned)constant_operand(function, value, opcode);
        field.width = field.start ? word - field.start : 0;
        return field;
    }
    if (opcode == OP_AND && rule_is_mask(constant_operand(function, value, OP_AND)))
        field.width = count_ones(constant_operand(function, value, OP_AND));
    if (opcode == OP_SEXT && opcode_of(function, field.source) == OP_TRUNC && use_count(function, field.source) == 1) {
        field.width = type_width(type_of(function, field.source));
        field.source = operand(function, field.source, 0);
    }
    field.start =
        use_count(function, field.source) == 1 ? (unsigned)constant_operand(function, field.source, OP_LSHR) : 0;
    if (field.start) field.source = operand(function, field.source, 0);
    return field;
}

Value narrow_load(Builder *builder, Value value) {
    Function *function = builder->function;
    BitField field = field_of(function, value);
    Value load = field.source;
    if (opcode_of(function, load) == OP_ZEXT && use_count(function, load) == 1 && field.extension == OP_ZEXT)
        load = operand(function, load, 0);
    if (!is_private_load(function, load) || field.start >= type_width(type_of(function, load))) return NO_VALUE;
    unsigned available = type_width(type_of(function, load)) - field.start;
    if (field.extension == OP_ZEXT) field.width = MIN(field.width, available);
    if ((field.width != 8 && field.width != 16) || field.width > available || field.start % field.width)
        return NO_VALUE;
    Value address = operand(function, load, 0);
    int64_t offset = (int32_t)constant_operand(function, address, OP_ADD);
    Type type = integer_type(field.width);
    // The new offset must not cost what the narrow load saves.
    if (field.start && !offset && (opcode_of(function, address) == OP_ADD || opcode_of(function, address) == OP_GLOBAL))
        return NO_VALUE;
    if (!function->target->has_address_mode(function->target, type, (AddressMode){offset + field.start / 8}))
        return NO_VALUE;
    Builder at_load = builder_before(function, load);
    at_load.may_create = builder->may_create;
    address = build_with_constant(&at_load, OP_ADD, address, field.start / 8);
    Value narrow = build(
        &at_load, make_load(type, address,
                            alignment_at_offset(access_alignment(instruction_of(function, load)), field.start / 8)));
    return build_cast(&at_load, field.extension, type_of(function, value), narrow);
}
