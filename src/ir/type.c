// Builds aggregate types and answers questions of size.
#include "ir/type.h"

#include "base/bits.h"
#include "ir/module.h"

// Keeps sums and bit counts of sizes from overflowing.
static const uint64_t MAXIMUM_TYPE_SIZE = UINT64_C(1) << 60;

static _Noreturn void reject_size(void) {
    fail_input("a type is larger than the limit of 2^60 bytes");
}

// Follows the fields of an aggregate. Its limits bound every walk over a type, whose members may be shared so that it
// doubles at each level.
typedef struct {
    uint32_t depth;  // of the nesting of arrays and structs, this one included
    uint32_t weight; // the fields within it at all depths, with an array's element counted once
} Extent;

enum { MAXIMUM_DEPTH = 256, MAXIMUM_WEIGHT = (1 << 22) - 1 };

static Extent measure_fields(const Module *module, const Field *fields, size_t count) {
    uint64_t weight = count;
    uint32_t depth = 0;
    for (size_t index = 0; index < count; index++) {
        if (!type_is_aggregate(fields[index].type)) continue;
        const Aggregate *member = aggregate_of(module, fields[index].type);
        Extent extent;
        memcpy(&extent, member->fields + (type_kind(fields[index].type) == KIND_ARRAY ? 1 : member->count),
               sizeof extent);
        weight += extent.weight;
        depth = MAX(depth, extent.depth);
    }
    if (depth >= MAXIMUM_DEPTH) fail_input("a type is nested more than %d deep", MAXIMUM_DEPTH);
    if (weight > MAXIMUM_WEIGHT) fail_input("a type has more than the limit of %d fields", MAXIMUM_WEIGHT);
    return (Extent){depth + 1, (uint32_t)weight};
}

// `aggregate` has room for its extent.
static Type intern_aggregate(Module *module, TypeKind kind, Aggregate *aggregate, size_t field_count) {
    Extent extent = measure_fields(module, aggregate->fields, field_count);
    memcpy(aggregate->fields + field_count, &extent, sizeof extent);
    Interned interned = intern(module, aggregate, sizeof *aggregate + field_count * sizeof(Field) + sizeof extent);
    return (Type){kind | interned.index << TYPE_WIDTH_SHIFT};
}

Type array_type(Module *module, Type element, uint64_t count) {
    uint64_t element_size = type_size(module, element);
    if (element_size && count > MAXIMUM_TYPE_SIZE / element_size) reject_size();
    union {
        Aggregate array;
        char room[sizeof(Aggregate) + sizeof(Field) + sizeof(Extent)];
    } record = {.array = {.size = element_size * count, .count = count, .alignment = type_alignment(module, element)}};
    record.array.fields[0] = (Field){.type = element};
    return intern_aggregate(module, KIND_ARRAY, &record.array, 1);
}

typedef struct {
    Module *module;
    const Type *fields;
    uint32_t count;
    bool is_packed;
    Arena arena;
    Type result;
} StructRequest;

static void lay_out_struct(void *argument) {
    StructRequest *request = argument;
    Module *module = request->module;
    Aggregate *record =
        arena_allocate(&request->arena, sizeof *record + request->count * sizeof(Field) + sizeof(Extent));
    *record = (Aggregate){.count = request->count, .alignment = 1, .is_packed = request->is_packed};
    for (uint32_t index = 0; index < request->count; index++) {
        Type type = request->fields[index];
        uint32_t alignment = request->is_packed ? 1 : type_alignment(module, type);
        record->fields[index] = (Field){.offset = align_up(record->size, alignment), .type = type};
        record->size = record->fields[index].offset + type_size(module, type);
        record->alignment = MAX(record->alignment, alignment);
        if (record->size > MAXIMUM_TYPE_SIZE) reject_size();
    }
    record->size = align_up(record->size, record->alignment);
    if (!request->is_packed)
        record->alignment = MAX(record->alignment, layout_rule(&module->layout, 'a', 0)->alignment);
    request->result = intern_aggregate(module, KIND_STRUCT, record, request->count);
}

Type struct_type(Module *module, const Type *fields, uint32_t count, bool is_packed) {
    StructRequest request = {module, fields, count, is_packed, arena_for(module)};
    with_arena(&request.arena, lay_out_struct, &request);
    return request.result;
}

const Aggregate *aggregate_of(const Module *module, Type type) {
    return interned_data(module, (Interned){type.index >> TYPE_WIDTH_SHIFT});
}

uint64_t type_member_count(const Module *module, Type type) {
    return type_is_aggregate(type) ? aggregate_of(module, type)->count : type_lanes(type);
}

Field type_member(const Module *module, Type type, uint64_t index) {
    if (!type_is_aggregate(type)) return (Field){index * type_lane_bits(module, type) / 8, lane_type(type)};
    const Aggregate *aggregate = aggregate_of(module, type);
    if (type_kind(type) == KIND_STRUCT) return aggregate->fields[index];
    Type element = aggregate->fields[0].type;
    return (Field){index * type_size(module, element), element};
}

unsigned type_lane_bits(const Module *module, Type type) {
    if (!type_has_pointers(type)) return type_kind(type) < KIND_TOKEN ? type_width(type) : 0;
    unsigned space = type_address_space(type);
    return space ? layout_rule(&module->layout, 'p', space)->bits : module->layout.pointer_bits;
}

uint64_t type_bits(const Module *module, Type type) {
    return (uint64_t)type_lane_bits(module, type) * MAX(type_lanes(type), 1U);
}

uint64_t type_store_size(const Module *module, Type type) {
    return type_is_aggregate(type) ? aggregate_of(module, type)->size : (type_bits(module, type) + 7) / 8;
}

uint64_t type_size(const Module *module, Type type) {
    return align_up(type_store_size(module, type), type_alignment(module, type));
}

uint32_t type_alignment(const Module *module, Type type) {
    if (type_is_aggregate(type)) return aggregate_of(module, type)->alignment;
    const DataLayout *layout = &module->layout;
    if (type_is_pointer(type)) return layout_rule(layout, 'p', type_address_space(type))->alignment;
    uint32_t bits = (uint32_t)type_bits(module, type);
    if (!bits) return 1;
    const LayoutRule *rule = layout_rule(layout, type_is_vector(type) ? 'v' : type_is_integer(type) ? 'i' : 'f', bits);
    return rule ? rule->alignment : 1U << bit_length((bits - 1) / 8);
}

Type offset_type(const Module *module, Type pointer) {
    unsigned bits = layout_rule(&module->layout, 'p', type_address_space(pointer))->index_bits;
    return type_with_width(pointer, bits);
}

_Noreturn void refuse_integer_width(unsigned width) {
    fail_input("an operation needs an integer of %u bits, and more than %d are not supported", width,
               MAXIMUM_INTEGER_WIDTH);
}
