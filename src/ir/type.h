// Types, and their sizes under a module's data layout. Scalars and vectors are spelled out in the 32 bits of a Type;
// arrays and structs are interned by structure, so struct names are not kept. Compare types with SAME.
#pragma once

#include "ir/names.h"

typedef enum {
    KIND_VOID,
    KIND_INTEGER,
    KIND_POINTER,
    KIND_HALF,
    KIND_BFLOAT,
    KIND_FLOAT,
    KIND_DOUBLE,
    KIND_FP128,
    KIND_X86_FP80,
    KIND_PPC_FP128,
    KIND_TOKEN,
    KIND_METADATA,
    KIND_LABEL,
    KIND_ARRAY,
    KIND_STRUCT,
    KIND_OPAQUE, // unsized, and known only by its interned spelling
} TypeKind;

// Bits 0-3 hold the kind. Above them is either an interned index, or: 14 bits of width (for a pointer, its address
// space), 13 bits of lane count (0 for a scalar), and a bit that makes the vector scalable.
typedef struct {
    uint32_t index;
} Type;

enum {
    TYPE_WIDTH_SHIFT = 4,
    TYPE_LANES_SHIFT = 18,
    TYPE_SCALABLE_SHIFT = 31,
    MAXIMUM_INTEGER_WIDTH = (1 << 14) - 1,
    MAXIMUM_ADDRESS_SPACE = MAXIMUM_INTEGER_WIDTH,
    MAXIMUM_LANES = (1 << 13) - 1,
};

#define SCALAR_TYPE_INDEX(kind, width) ((uint32_t)(kind) | (uint32_t)(width) << TYPE_WIDTH_SHIFT)
#define SCALAR_TYPE(kind, width) ((Type){SCALAR_TYPE_INDEX(kind, width)})
#define TYPE_VOID SCALAR_TYPE(KIND_VOID, 0)
#define TYPE_I1 SCALAR_TYPE(KIND_INTEGER, 1)
#define TYPE_I8 SCALAR_TYPE(KIND_INTEGER, 8)
#define TYPE_I16 SCALAR_TYPE(KIND_INTEGER, 16)
#define TYPE_I32 SCALAR_TYPE(KIND_INTEGER, 32)
#define TYPE_I64 SCALAR_TYPE(KIND_INTEGER, 64)
#define TYPE_POINTER SCALAR_TYPE(KIND_POINTER, 0)
#define TYPE_HALF SCALAR_TYPE(KIND_HALF, 16)
#define TYPE_FLOAT SCALAR_TYPE(KIND_FLOAT, 32)
#define TYPE_DOUBLE SCALAR_TYPE(KIND_DOUBLE, 64)
#define TYPE_FP128 SCALAR_TYPE(KIND_FP128, 128)

_Noreturn void refuse_integer_width(unsigned width);

// Widening an integer that is near the limit takes it past, which refuses the input.
static inline Type integer_type(unsigned width) {
    if (UNLIKELY(width > MAXIMUM_INTEGER_WIDTH)) refuse_integer_width(width);
    return SCALAR_TYPE(KIND_INTEGER, width);
}

// The kind of a vector is that of its lanes.
static inline TypeKind type_kind(Type type) {
    return (TypeKind)(type.index & 15);
}

static inline bool type_is_void(Type type) {
    return type.index == 0;
}

static inline bool type_is_aggregate(Type type) {
    return type_kind(type) == KIND_ARRAY || type_kind(type) == KIND_STRUCT;
}

// 0 unless `type` is a vector.
static inline unsigned type_lanes(Type type) {
    return type_kind(type) >= KIND_ARRAY ? 0 : type.index >> TYPE_LANES_SHIFT & MAXIMUM_LANES;
}

static inline bool type_is_vector(Type type) {
    return type_lanes(type) != 0;
}

// Scalable vectors pass through the optimizer and the printer. Their lane count and size are only lower bounds.
static inline bool type_is_scalable(Type type) {
    return type_is_vector(type) && type.index >> TYPE_SCALABLE_SHIFT;
}

// The `has` tests accept vectors too; the `is` tests accept scalars alone.
static inline bool type_has_integers(Type type) {
    return type_kind(type) == KIND_INTEGER;
}

static inline bool type_has_pointers(Type type) {
    return type_kind(type) == KIND_POINTER;
}

static inline bool type_has_floats(Type type) {
    return type_kind(type) >= KIND_HALF && type_kind(type) <= KIND_PPC_FP128;
}

static inline bool type_is_integer(Type type) {
    return type_has_integers(type) && !(type.index >> TYPE_LANES_SHIFT);
}

static inline bool type_is_pointer(Type type) {
    return type_has_pointers(type) && !(type.index >> TYPE_LANES_SHIFT);
}

static inline bool type_is_float(Type type) {
    return type_has_floats(type) && !(type.index >> TYPE_LANES_SHIFT);
}

// The bits in an integer or float, or in one lane of them. For pointers see type_lane_bits.
static inline unsigned type_width(Type type) {
    return type.index >> TYPE_WIDTH_SHIFT & MAXIMUM_INTEGER_WIDTH;
}

static inline unsigned type_address_space(Type pointer) {
    return type_width(pointer);
}

// The type of one lane of a vector; a scalar stays as it is.
static inline Type lane_type(Type type) {
    return (Type){type.index & ((1U << TYPE_LANES_SHIFT) - 1)};
}

static inline Type vector_type(Type lane, unsigned lanes) {
    return (Type){lane.index | lanes << TYPE_LANES_SHIFT};
}

// The scalar or vector that has the shape of `shape` and lanes of type `lane`.
static inline Type type_with_lane(Type shape, Type lane) {
    return (Type){(shape.index ^ lane_type(shape).index) | lane.index};
}

// The same, with lanes of integers.
static inline Type type_with_width(Type shape, unsigned width) {
    return type_with_lane(shape, integer_type(width));
}

typedef struct {
    uint64_t offset;
    Type type;
    uint32_t unused;
} Field;

typedef struct {
    uint64_t size;  // with tail padding
    uint64_t count; // of elements or fields
    uint32_t alignment;
    uint32_t is_packed;
    Field fields[]; // an array has one, for its element
} Aggregate;

Type array_type(Module *module, Type element, uint64_t count);
Type struct_type(Module *module, const Type *fields, uint32_t count, bool is_packed);
const Aggregate *aggregate_of(const Module *module, Type type);

// The members of an array, struct or vector. Lanes that are not whole bytes have no meaningful offset.
uint64_t type_member_count(const Module *module, Type type);
Field type_member(const Module *module, Type type, uint64_t index);

// The bits in a scalar or in one lane, pointers included.
unsigned type_lane_bits(const Module *module, Type type);

// The bits in a whole scalar or vector.
uint64_t type_bits(const Module *module, Type type);

// The bytes that a store writes.
uint64_t type_store_size(const Module *module, Type type);

// The distance between array elements.
uint64_t type_size(const Module *module, Type type);

uint32_t type_alignment(const Module *module, Type type);

// The integer type, with the same shape, of offsets from `pointer`.
Type offset_type(const Module *module, Type pointer);
