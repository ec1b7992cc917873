// Makes constants in their one canonical form, and uniques them in a hash set.
#include "ir/constant.h"

#include "base/probing.h"

static uint64_t hash_members(const Function *function, const Instruction *aggregate) {
    uint64_t hash = aggregate->type.index;
    for (uint32_t index = 0; index < aggregate->high; index++)
        hash = hash_mix(hash, function->operand_pool.items[aggregate->low + index].index);
    return hash;
}

static inline uint32_t hash_constant(const Function *function, const Instruction *constant) {
    if (UNLIKELY(constant->opcode == OP_AGGREGATE)) return (uint32_t)hash_members(function, constant);
    return (uint32_t)hash_among_neighbours(hash_mix(constant->opcode, pair_key(constant->extra, constant->type.index)),
                                           pair_key(constant->high, constant->low));
}

static inline bool same_constant(const Function *function, const Instruction *a, const Instruction *b) {
    if (a->opcode != OP_AGGREGATE) return memcmp(a, b, sizeof *a) == 0;
    const Value *pool = function->operand_pool.items;
    return b->opcode == OP_AGGREGATE && SAME(a->type, b->type) &&
           !memcmp(pool + a->low, pool + b->low, a->high * sizeof(Value));
}

// The hash spares a search the reading of other constants, which lie anywhere in memory.
typedef struct ConstantSlot {
    Value value;
    uint32_t hash;
} ConstantSlot;

static inline ConstantSlot *slot_at(const Function *function, uint32_t index) {
    return &function->constant_table[index & (function->constant_capacity - 1)];
}

// The slot that holds or would hold the constant.
static inline ConstantSlot *find_constant(const Function *function, const Instruction *constant, uint32_t hash) {
    for (uint32_t index = hash;; index += NEIGHBOUR_STEP) {
        ConstantSlot *slot = slot_at(function, index);
        if (!slot->value.index ||
            (slot->hash == hash && same_constant(function, constant, instruction_of(function, slot->value))))
            return slot;
    }
}

// A compact copy has constants but no table, so they are found by a scan.
static void rebuild_constant_table(Function *function) {
    enum { AHEAD = 16 };
    ConstantSlot room[64];
    VECTOR(ConstantSlot) constants = {room, 0, COUNT_OF(room)};
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (is_constant(function, value))
            vector_push(function->arena, &constants,
                        (ConstantSlot){value, hash_constant(function, instruction_of(function, value))});
    function->constant_count = constants.count;
    function->constant_capacity = 1U << bit_length(constants.count * 3 + 63);
    function->constant_table = NEW_ARRAY(function->arena, ConstantSlot, function->constant_capacity);
    for (uint32_t position = 0; position < constants.count; position++) {
        if (position + AHEAD < constants.count)
            __builtin_prefetch(slot_at(function, constants.items[position + AHEAD].hash));
        uint32_t index = constants.items[position].hash;
        while (slot_at(function, index)->value.index) index += NEIGHBOUR_STEP;
        *slot_at(function, index) = constants.items[position];
    }
}

Value unique_constant(Function *function, Instruction constant) {
    if (UNLIKELY(function->constant_count >= function->constant_capacity / 2)) rebuild_constant_table(function);
    uint32_t hash = hash_constant(function, &constant);
    ConstantSlot *slot = find_constant(function, &constant, hash);
    if (!slot->value.index) {
        *slot = (ConstantSlot){create_value(function, constant), hash};
        function->constant_count++;
    }
    return slot->value;
}

static Value narrow_constant(Function *function, Opcode opcode, Type type, uint64_t bits) {
    Instruction constant = {(uint8_t)opcode, .type = type, .low = (uint32_t)bits, .high = (uint32_t)(bits >> 32)};
    return unique_constant(function, constant);
}

enum { MOST_WORDS = MAXIMUM_INTEGER_WIDTH / 64 + 1 };

Value constant_from_words(Function *function, Type type, const uint64_t *words) {
    unsigned width = type_lane_bits(function->module, type);
    if (width <= 64 || type_has_pointers(type))
        return narrow_constant(function, type_has_floats(type) ? OP_FLOAT_CONSTANT : OP_CONSTANT, type,
                               words[0] & low_mask(width));
    uint64_t trimmed[MOST_WORDS];
    unsigned count = (width + 63) / 64;
    memcpy(trimmed, words, count * sizeof *words);
    trimmed[count - 1] &= low_mask(width - (count - 1) * 64);
    Interned record = intern(function->module, trimmed, count * sizeof *words);
    return unique_constant(function, (Instruction){OP_WIDE_CONSTANT, .type = type, .extra = record.index});
}

static Value extended_constant(Function *function, Type type, uint64_t low, uint64_t fill) {
    uint64_t words[MOST_WORDS];
    words[0] = low;
    for (unsigned index = 1; index * 64 < type_lane_bits(function->module, type); index++) words[index] = fill;
    return constant_from_words(function, type, words);
}

Value integer_constant(Function *function, Type type, uint64_t bits) {
    if (!type_has_integers(type) || type_width(type) > 64) return extended_constant(function, type, bits, 0);
    return narrow_constant(function, OP_CONSTANT, type, bits & low_mask(type_width(type)));
}

Value signed_constant(Function *function, Type type, int64_t number) {
    if (number >= 0 || type_width(type) <= 64) return integer_constant(function, type, (uint64_t)number);
    return extended_constant(function, type, (uint64_t)number, UINT64_MAX);
}

Value float_constant(Function *function, Type type, uint64_t bits) {
    return narrow_constant(function, OP_FLOAT_CONSTANT, type, bits);
}

Value zero_constant(Function *function, Type type) {
    if (type_kind(type) >= KIND_TOKEN) return unique_constant(function, (Instruction){OP_ZERO, .type = type});
    return integer_constant(function, type, 0);
}

Value global_constant(Function *function, const Symbol *symbol, int32_t offset) {
    Type type = function->is_legalized ? integer_type(function->module->layout.pointer_bits)
                                       : SCALAR_TYPE(KIND_POINTER, symbol->address_space);
    return unique_constant(function,
                           (Instruction){OP_GLOBAL, .type = type, .low = symbol->index, .high = (uint32_t)offset});
}

// A number, undef or poison of a scalar type as a splat, or the other way round.
static Value retyped_constant(Function *function, Instruction constant, Type type) {
    constant.type = type;
    return unique_constant(function, constant);
}

Value aggregate_constant(Function *function, Type type, const Value *members, uint32_t count) {
    bool all_zero = true;
    bool all_alike = true;
    for (uint32_t index = 0; index < count; index++) {
        all_zero &= is_zero_constant(function, members[index]);
        all_alike &= SAME(members[index], members[0]);
    }
    if (all_zero) return zero_constant(function, type);
    if (all_alike && (is_undefined(function, members[0]) ||
                      (type_is_vector(type) && opcode_is_number(opcode_of(function, members[0])))))
        return retyped_constant(function, *instruction_of(function, members[0]), type);
    return unique_constant(function, make_list(function, OP_AGGREGATE, type, members, count));
}

// Recurses on the nesting of the type, which the readers limit.
Value import_constant(Function *function, const Function *source, Value constant) {
    if (!is_constant(source, constant)) return NO_VALUE;
    if (function == source) return constant;
    if (opcode_of(source, constant) != OP_AGGREGATE)
        return unique_constant(function, *instruction_of(source, constant));
    uint32_t count = operand_count(source, constant);
    Value *members = NEW_UNINITIALIZED(function->arena, Value, count);
    for (uint32_t index = 0; index < count; index++) {
        members[index] = import_constant(function, source, operand(source, constant, index));
        if (!members[index].index) return NO_VALUE;
    }
    return aggregate_constant(function, type_of(source, constant), members, count);
}

Value constant_member(Function *function, const Function *source, Value constant, uint64_t index) {
    Field member = type_member(source->module, type_of(source, constant), index);
    switch (opcode_of(source, constant)) {
    case OP_AGGREGATE: return import_constant(function, source, operand(source, constant, (uint32_t)index));
    case OP_ZERO: return zero_constant(function, member.type);
    case OP_DATA: {
        uint64_t bits = 0;
        const uint8_t *bytes = (const uint8_t *)extra_data(source, constant) + member.offset;
        for (unsigned byte = type_width(member.type) / 8; byte--;) bits = bits << 8 | bytes[byte];
        return constant_from_words(function, member.type, &bits);
    }
    default:
        if (!is_constant(source, constant)) return NO_VALUE;
        return retyped_constant(function, *instruction_of(source, constant), member.type);
    }
}

uint64_t constant_word(const Function *function, Value value, uint32_t index) {
    if (opcode_of(function, value) != OP_WIDE_CONSTANT) return index ? 0 : constant_bits(function, value);
    const uint64_t *words = extra_data(function, value);
    return index * 64 < type_width(type_of(function, value)) ? words[index] : 0;
}

bool is_zero_constant(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (!opcode_is_number(opcode)) return opcode == OP_ZERO;
    uint32_t count = opcode == OP_WIDE_CONSTANT ? (type_width(type_of(function, value)) + 63) / 64 : 1;
    for (uint32_t index = 0; index < count; index++)
        if (constant_word(function, value, index)) return false;
    return true;
}
