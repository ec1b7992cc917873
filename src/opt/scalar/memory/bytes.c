// Reads and writes parts of values through an integer of their stored size, or through lanes where they fit.
#include "opt/scalar/memory/bytes.h"

enum { WIDEST_IMAGE = 64 }; // bytes

bool has_byte_image(const Module *module, Type type) {
    if (type_has_pointers(type)) return SAME(type, TYPE_POINTER);
    if (!type_has_integers(type) && !type_has_floats(type)) return false;
    return !type_is_scalable(type) && type_store_size(module, type) <= WIDEST_IMAGE;
}

static Type image_type(const Module *module, Type type) {
    return integer_type((unsigned)type_store_size(module, type) * 8);
}

static Value to_image(Builder *builder, Value value) {
    const Module *module = builder->function->module;
    Type type = type_of(builder->function, value);
    Type exact = integer_type((unsigned)type_bits(module, type));
    value = build_cast(builder, type_is_pointer(type) ? OP_PTRTOINT : OP_BITCAST, exact, value);
    return build_cast(builder, OP_ZEXT, image_type(module, type), value);
}

// Takes the low bits of `image`.
static Value from_image(Builder *builder, Value image, Type type) {
    Type exact = integer_type((unsigned)type_bits(builder->function->module, type));
    image = build_cast(builder, OP_TRUNC, exact, image);
    return build_cast(builder, type_is_pointer(type) ? OP_INTTOPTR : OP_BITCAST, type, image);
}

static int64_t shift_of_part(const Module *module, Type whole, uint64_t offset, Type part) {
    if (module->layout.is_big_endian) offset = type_store_size(module, whole) - type_store_size(module, part) - offset;
    return (int64_t)offset * 8;
}

// The lane of the vector `whole` that is just the part, or none.
static Value matching_lane(Function *function, Type whole, uint64_t offset, Type part) {
    if (!type_is_vector(whole) || type_width(whole) % 8) return NO_VALUE;
    uint64_t size = type_width(whole) / 8;
    if (offset % size || type_store_size(function->module, part) != size) return NO_VALUE;
    return integer_constant(function, TYPE_I32, offset / size);
}

static Value reinterpret(Builder *builder, Value value, Type type) {
    return SAME(type_of(builder->function, value), type) ? value : from_image(builder, to_image(builder, value), type);
}

Value extract_bytes(Builder *builder, Value value, uint64_t offset, Type type) {
    Function *function = builder->function;
    Type whole = type_of(function, value);
    if (SAME(whole, type)) return value;
    if (opcode_of(function, value) == OP_UNDEF) return undef_constant(function, type);
    Value lane = matching_lane(function, whole, offset, type);
    if (lane.index)
        return reinterpret(builder, build(builder, make_binary(OP_EXTRACT_ELEMENT, lane_type(whole), value, lane)),
                           type);
    Value image = to_image(builder, value);
    int64_t shift = shift_of_part(function->module, whole, offset, type);
    return from_image(builder, shift ? build_with_constant(builder, OP_LSHR, image, shift) : image, type);
}

Value insert_bytes(Builder *builder, Value whole, uint64_t offset, Value part) {
    Function *function = builder->function;
    const Module *module = function->module;
    Type type = type_of(function, whole);
    Type part_type = type_of(function, part);
    if (type_store_size(module, type) == type_store_size(module, part_type)) return reinterpret(builder, part, type);
    Value lane = matching_lane(function, type, offset, part_type);
    if (lane.index)
        return build(builder,
                     make_ternary(OP_INSERT_ELEMENT, type, whole, reinterpret(builder, part, lane_type(type)), lane));
    Type wide = image_type(module, type);
    Value shift = integer_constant(function, wide, (uint64_t)shift_of_part(module, type, offset, part_type));
    Value placed = build_cast(builder, OP_ZEXT, wide, to_image(builder, part));
    placed = build_flagged(builder, OP_SHL, FLAG_NUW, placed, shift);
    if (is_undefined(function, whole)) return from_image(builder, placed, type);
    Value ones = build_cast(builder, OP_ZEXT, wide, signed_constant(function, image_type(module, part_type), -1));
    Value mask = build_not(builder, build_binary(builder, OP_SHL, ones, shift));
    Value kept = build_binary(builder, OP_AND, to_image(builder, whole), mask);
    return from_image(builder, build_flagged(builder, OP_OR, FLAG_DISJOINT, kept, placed), type);
}

Value repeat_byte(Builder *builder, Value byte, Type type) {
    Function *function = builder->function;
    if (is_constant_equal_to(function, byte, 0)) return zero_constant(function, type);
    uint64_t ones[WIDEST_IMAGE / 8];
    memset(ones, 1, sizeof ones);
    Type wide = image_type(function->module, type);
    Value widened = build_cast(builder, OP_ZEXT, wide, byte);
    return from_image(builder, build_binary(builder, OP_MUL, widened, constant_from_words(function, wide, ones)), type);
}

Value build_address(Builder *builder, const Address *address) {
    Value pointer = address->root;
    if (address->index.index)
        pointer =
            build_ptradd(builder, pointer, build_with_constant(builder, OP_MUL, address->index, address->scale), 0);
    return build_offset(builder, pointer, address->offset, 0);
}
