// Alias analysis from offsets, objects, escapes, scopes and type tags, tried in that order. A query takes constant
// time, but for the first one that needs to know what escapes.
#include "analysis/objects.h"
#include "analysis/type_tags.h"
#include "ir/annotations.h"
#include "ir/effects.h"

Location location_at(Aliasing *aliasing, Value pointer, uint64_t size) {
    Address address = decompose_address(aliasing->function, pointer);
    return (Location){address, size, underlying_object(aliasing, address.root)};
}

static uint64_t transfer_size(const Function *function, Value transfer) {
    Value size = operand(function, transfer, 2);
    bool is_known = is_integer_constant(function, size) && constant_bits(function, size) <= INT32_MAX;
    return is_known ? constant_bits(function, size) : UNKNOWN_SIZE;
}

typedef struct KnownLocation {
    Value pointer;
    Location location;
} KnownLocation;

static bool is_gone(const Function *function, Value value) {
    return value.index && opcode_of(function, value) <= OP_FORWARD;
}

static const Location *learn_location(Aliasing *aliasing, Value access) {
    Function *function = aliasing->function;
    Type type = type_of(function, opcode_of(function, access) == OP_LOAD ? access : operand(function, access, 1));
    uint64_t size = type_is_scalable(type) ? UNKNOWN_SIZE : type_store_size(function->module, type);
    Value pointer = operand(function, access, 0);
    KnownLocation known = {pointer, location_at(aliasing, pointer, size)};
    Annotations annotations = annotations_of(function, access);
    known.location.tag = annotations.tbaa;
    known.location.scopes = annotations.scopes;
    if (access.index >= aliasing->location_numbers.count)
        vector_resize(function->scratch, &aliasing->location_numbers, function->value_count);
    vector_push(function->scratch, &aliasing->locations, known);
    aliasing->location_numbers.items[access.index] = aliasing->locations.count;
    return &vector_last(&aliasing->locations).location;
}

const Location *known_location(Aliasing *aliasing, Value access) {
    const Function *function = aliasing->function;
    uint32_t number =
        access.index < aliasing->location_numbers.count ? aliasing->location_numbers.items[access.index] : 0;
    if (!number) return learn_location(aliasing, access);
    const KnownLocation *known = &aliasing->locations.items[number - 1];
    const Location *location = &known->location;
    bool is_stale = !SAME(known->pointer, resolve(function, instruction_of(function, access)->operands[0])) ||
                    is_gone(function, location->address.root) || is_gone(function, location->address.index) ||
                    is_gone(function, location->object);
    return is_stale ? learn_location(aliasing, access) : location;
}

Location accessed_location(Aliasing *aliasing, Value access) {
    const Function *function = aliasing->function;
    if (!opcode_has(opcode_of(function, access), TRAIT_INTRINSIC)) return *known_location(aliasing, access);
    return location_at(aliasing, operand(function, access, 0), transfer_size(function, access));
}

Location source_location(Aliasing *aliasing, Value transfer) {
    const Function *function = aliasing->function;
    return location_at(aliasing, operand(function, transfer, 1), transfer_size(function, transfer));
}

// For two sized locations with one root. Indices move them by multiples of a power of two, even if they wrap.
static bool offsets_may_overlap(const Function *function, const Location *a, const Location *b) {
    int64_t distance = address_distance(function, &a->address, &b->address);
    if (have_same_base(&a->address, &b->address))
        return distance >= 0 ? (uint64_t)distance < a->size : -(uint64_t)distance < b->size;
    uint64_t scales = (uint64_t)(a->address.scale | b->address.scale);
    uint64_t period = alignment_at_offset(1 << 15, scales);
    uint64_t phase = (uint64_t)distance & (period - 1);
    return phase < a->size || period - phase < b->size;
}

static bool objects_may_alias(Aliasing *aliasing, Value a, Value b) {
    if (SAME(a, b)) return true;
    ObjectKind kind_of_a = object_kind(aliasing->function, a);
    ObjectKind kind_of_b = object_kind(aliasing->function, b);
    if (kind_of_a > kind_of_b) {
        SWAP(a, b);
        SWAP(kind_of_a, kind_of_b);
    }
    if (kind_of_a != OBJECT_LOCAL) return kind_of_b != OBJECT_GLOBAL;
    if (kind_of_b == OBJECT_FOREIGN) return !is_private_object(aliasing, a);
    return kind_of_b == OBJECT_UNKNOWN;
}

static bool cached_tags_may_alias(Aliasing *aliasing, Metadata a, Metadata b) {
    if (SAME(a, b) || !a.index || !b.index) return true;
    const Function *function = aliasing->function;
    uint64_t pair = pair_key(MIN(a.index, b.index), MAX(a.index, b.index));
    uint32_t *answer = integer_map_slot(function->scratch, &aliasing->tag_answers, pair);
    if (!*answer) *answer = 1 + tags_may_alias(function->module, a, b);
    return *answer == 2;
}

bool may_alias(Aliasing *aliasing, const Location *a, const Location *b) {
    if (SAME(a->address.root, b->address.root) && a->size != UNKNOWN_SIZE && b->size != UNKNOWN_SIZE) {
        if (!offsets_may_overlap(aliasing->function, a, b)) return false;
        // Visible overlap wins over tags, so that type punning in plain sight works.
        if (have_same_base(&a->address, &b->address)) return true;
    }
    return objects_may_alias(aliasing, a->object, b->object) && scopes_may_alias(a->scopes, b->scopes) &&
           cached_tags_may_alias(aliasing, a->tag, b->tag);
}

bool location_covers(const Function *function, const Location *outer, const Location *inner) {
    if (!have_same_base(&outer->address, &inner->address)) return false;
    return outer->size != UNKNOWN_SIZE && inner->size <= outer->size &&
           (uint64_t)address_distance(function, &outer->address, &inner->address) <= outer->size - inner->size;
}

static bool may_point_into(Aliasing *aliasing, Value pointer, const Location *location) {
    return objects_may_alias(aliasing, underlying_object(aliasing, pointer), location->object);
}

static bool call_may_access(Aliasing *aliasing, Value call, const Location *location, bool writes) {
    const Function *function = aliasing->function;
    CallEffects effects = call_effects(function, call);
    if (effects.flags & FUNCTION_RETURNS_TWICE) return true;
    uint32_t promises = effects.memory >> writes;
    if (!(promises & NEVER_READS_OTHER) && !is_private_object(aliasing, location->object)) return true;
    for (uint32_t position = 0; position < call_argument_count(function, call); position++) {
        Value argument = call_argument(function, call, position);
        if (!type_has_pointers(type_of(function, argument))) continue;
        uint32_t flags = call_argument_flags(function, call, position);
        bool is_spared =
            (promises & NEVER_READS_ARGUMENTS) || (flags & (writes ? PARAMETER_NO_WRITE : PARAMETER_NO_READ));
        if (flags & PARAMETER_BYVAL) is_spared = writes;
        if (is_spared) continue;
        if (type_is_vector(type_of(function, argument)) || may_point_into(aliasing, argument, location)) return true;
    }
    return false;
}

static bool access_may_alias(Aliasing *aliasing, Value access, const Location *location) {
    Location accessed = accessed_location(aliasing, access);
    return may_alias(aliasing, &accessed, location);
}

static bool may_access_location(Aliasing *aliasing, Value value, const Location *location, bool writes) {
    const Function *function = aliasing->function;
    Opcode opcode = opcode_of(function, value);
    switch (opcode) {
    case OP_LOAD:
    case OP_STORE:
    case OP_CMPXCHG:
    case OP_ATOMICRMW:
        if (access_ordering(instruction_of(function, value)) > ORDERING_UNORDERED &&
            !is_private_object(aliasing, location->object))
            return true;
        return opcode != (writes ? OP_LOAD : OP_STORE) && access_may_alias(aliasing, value, location);
    case OP_MEMCPY:
    case OP_MEMMOVE: {
        Location accessed = writes ? accessed_location(aliasing, value) : source_location(aliasing, value);
        return may_alias(aliasing, &accessed, location);
    }
    case OP_MEMSET: return writes && access_may_alias(aliasing, value, location);
    case OP_LIFETIME_START:
    case OP_LIFETIME_END: return writes && may_point_into(aliasing, operand(function, value, 0), location);
    case OP_FENCE:
    case OP_VA_ARG: return !is_private_object(aliasing, location->object);
    default: return opcode_has(opcode, TRAIT_CALL) && call_may_access(aliasing, value, location, writes);
    }
}

bool may_write_location(Aliasing *aliasing, Value instruction, const Location *location) {
    return !is_constant_object(aliasing->function, location->object) &&
           may_access_location(aliasing, instruction, location, true);
}

bool may_read_location(Aliasing *aliasing, Value instruction, const Location *location) {
    return may_access_location(aliasing, instruction, location, false);
}
