// A read walks down the initializer to the member at its offset. A number that is no single member is put together from
// bytes.
#include "opt/combine/constant_memory.h"

#include "opt/combine/fold.h"

// A place in an initializer.
typedef struct {
    const Function *pool;
    Value value;
    uint64_t offset;
} Place;

static const Symbol *constant_variable(const Function *function, Value address) {
    if (opcode_of(function, address) != OP_GLOBAL || global_offset(function, address) < 0) return NULL;
    const Symbol *symbol = global_symbol(function, address);
    return symbol->kind == SYMBOL_VARIABLE && symbol->is_constant && symbol_has_final_meaning(symbol) ? symbol : NULL;
}

// The last member that starts at or before `offset`.
static uint64_t member_at(const Module *module, Type type, uint64_t offset) {
    uint64_t low = 0;
    uint64_t high = type_member_count(module, type);
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        *(type_member(module, type, middle).offset <= offset ? &low : &high) = middle;
    }
    return low;
}

static bool has_whole_bytes(const Module *module, Type type) {
    return type_is_aggregate(type) || (!type_is_scalable(type) && type_lane_bits(module, type) % 8 == 0);
}

// Goes down through aggregates until it meets a value of type `wanted` at offset 0, or a leaf.
static Place descend(Place place, Type wanted) {
    const Module *module = place.pool->module;
    for (;;) {
        place.value = resolve(place.pool, place.value);
        Type type = type_of(place.pool, place.value);
        if (opcode_of(place.pool, place.value) != OP_AGGREGATE || (!place.offset && SAME(type, wanted)) ||
            !has_whole_bytes(module, type) || !type_member_count(module, type))
            return place;
        uint64_t index = member_at(module, type, place.offset);
        place.offset -= type_member(module, type, index).offset;
        place.value = operand(place.pool, place.value, (uint32_t)index);
    }
}

// -1 if the byte is part of an address or an expression. Padding and undefined bytes read as zero.
static int read_byte(Place place) {
    place = descend(place, TYPE_VOID);
    const Function *pool = place.pool;
    Type type = type_of(pool, place.value);
    if (is_undefined(pool, place.value) || is_zero_constant(pool, place.value) ||
        place.offset >= type_store_size(pool->module, type))
        return 0;
    bool is_data = opcode_of(pool, place.value) == OP_DATA;
    if (!is_data && (!is_foldable_number(pool, place.value) || !has_whole_bytes(pool->module, type))) return -1;
    uint64_t size = type_lane_bits(pool->module, is_data ? type_member(pool->module, type, 0).type : type) / 8;
    uint64_t within = pool->module->layout.is_big_endian ? size - 1 - place.offset % size : place.offset % size;
    if (is_data) return ((const uint8_t *)extra_data(pool, place.value))[place.offset / size * size + within];
    return (uint8_t)(constant_word(pool, place.value, (uint32_t)within / 8) >> within % 8 * 8);
}

static Value read_number(Function *function, Place place, Type type) {
    const Module *module = function->module;
    uint64_t size = type_store_size(module, type);
    if (type_is_aggregate(type) || !has_whole_bytes(module, type) || size > WIDE_BITS / 8) return NO_VALUE;
    uint64_t words[WIDE_WORDS] = {0};
    for (uint64_t index = 0; index < size; index++, place.offset++) {
        int byte = read_byte(place);
        if (byte < 0) return NO_VALUE;
        uint64_t position = module->layout.is_big_endian ? size - 1 - index : index;
        words[position / 8] |= (uint64_t)byte << position % 8 * 8;
    }
    if (!type_is_vector(type)) return constant_from_words(function, type, words);
    Value bits = constant_from_words(function, integer_type((unsigned)size * 8), words);
    return fold_constants(function, make_unary(OP_BITCAST, type, bits));
}

Value read_initializer(Function *function, const Symbol *variable, uint64_t offset, Type type) {
    const Module *module = function->module;
    Place whole = {variable->initializer.pool, variable->initializer.value, offset};
    if (!whole.pool || type_is_scalable(type) ||
        offset + type_store_size(module, type) > type_size(module, variable->value_type))
        return NO_VALUE;
    Place member = descend(whole, type);
    Type member_type = type_of(member.pool, member.value);
    if (!member.offset && SAME(member_type, type)) return import_constant(function, member.pool, member.value);
    bool is_within = member.offset + type_store_size(module, type) <= type_store_size(module, member_type);
    if (is_within && is_zero_constant(member.pool, member.value)) return zero_constant(function, type);
    return read_number(function, is_within ? member : whole, type);
}

Value load_from_constant(Function *function, Value address, Type type) {
    const Symbol *variable = constant_variable(function, address);
    return variable ? read_initializer(function, variable, (uint64_t)global_offset(function, address), type) : NO_VALUE;
}

size_t read_constant_bytes(const Function *function, Value address, uint8_t *bytes, size_t size) {
    const Symbol *variable = constant_variable(function, address);
    if (!variable || !variable->initializer.pool) return 0;
    Place place = {variable->initializer.pool, variable->initializer.value, (uint64_t)global_offset(function, address)};
    uint64_t end = type_size(function->module, variable->value_type);
    size_t count = 0;
    for (int byte; count < size && place.offset < end && (byte = read_byte(place)) >= 0; place.offset++)
        bytes[count++] = (uint8_t)byte;
    return count;
}
