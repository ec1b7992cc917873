// Takes values apart into registers and puts them together again. Recursion is on the nesting of a type, which the
// readers limit.
#include "base/fuzzing.h"
#include "codegen/legalize/vectors.h"
#include "ir/effects.h"

enum { MOST_PARTS = IS_FUZZED ? 1 << 11 : 1 << 16 };

Type without_pointers(const Function *function, Type type) {
    return type_has_pointers(type) ? type_with_width(type, type_lane_bits(function->module, type)) : type;
}

static bool has_members(const Function *function, Type type) {
    return type_is_aggregate(type) || (type_is_vector(type) && !is_held_in_parts(function, type));
}

uint32_t type_part_count(const Function *function, Type type) {
    const Module *module = function->module;
    if (type_is_integer(type)) return (type_width(type) - 1) / function->target->word_bits + 1;
    type = without_pointers(function, type);
    if (is_register_type(function, type)) return 1;
    if (is_held_in_parts(function, type)) return vector_shape(function, type).count;
    if (!has_members(function, type))
        return (uint32_t)(type_bits(module, type) + function->target->word_bits - 1) / function->target->word_bits;
    uint64_t members = type_member_count(module, type);
    uint64_t count = 0;
    if (type_kind(type) == KIND_STRUCT)
        for (uint64_t index = 0; index < members; index++)
            count += type_part_count(function, type_member(module, type, index).type);
    else if (members)
        count = MIN(members, MOST_PARTS + 1U) * type_part_count(function, type_member(module, type, 0).type);
    if (count > MOST_PARTS || members > MOST_PARTS)
        fail_input("a value has more than the limit of %d words or members", MOST_PARTS);
    return (uint32_t)count;
}

void type_parts(const Function *function, Type type, TypeVector *parts) {
    type = without_pointers(function, type);
    uint32_t count = type_part_count(function, type);
    if (has_members(function, type)) {
        for (uint64_t index = 0; count && index < type_member_count(function->module, type); index++)
            type_parts(function, type_member(function->module, type, index).type, parts);
        return;
    }
    Type part = type_is_vector(type)               ? vector_shape(function, type).part
                : is_register_type(function, type) ? type
                                                   : word_type(function);
    while (count--) vector_push(function->scratch, parts, part);
}

// What the ABI promises of the bits above a narrow argument or result.
static Extension promised_extension(const Function *function, Value value) {
    Type type = type_of(function, value);
    if (!type_is_integer(type) || type_width(type) >= function->target->word_bits) return EXTENSION_NONE;
    uint32_t flags = 0;
    if (opcode_of(function, value) == OP_ARGUMENT)
        flags = function->symbol->signature->parameters[instruction_of(function, value)->extra].flags;
    if (is_call(function, value)) flags = call_signature(function, value)->result.flags;
    return extension_of_flags(flags);
}

Value abi_part(Legalizer *legalizer, Value value, uint32_t index, Type type) {
    Instruction part = make_unary(OP_PART, type, value);
    part.detail = (uint8_t)promised_extension(legalizer->function, value);
    part.extra = index;
    return build(legalizer->builder, part);
}

static void append_parts(Legalizer *legalizer, Value value, ValueVector *parts);

static void append_constant_parts(Legalizer *legalizer, Value constant, ValueVector *parts) {
    Function *function = legalizer->function;
    Type type = type_of(function, constant);
    uint32_t count = type_part_count(function, type);
    if (has_members(function, type)) {
        for (uint64_t index = 0; count && index < type_member_count(function->module, type); index++)
            append_parts(legalizer, member_of(legalizer, constant, index), parts);
        return;
    }
    for (uint32_t index = 0; index < count; index++) {
        unsigned bit = index * legalizer->word_bits;
        Value word = is_undefined(function, constant)
                         ? undef_constant(function, legalizer->word)
                         : word_constant(legalizer, constant_word(function, constant, bit / 64) >> bit % 64);
        vector_push(function->scratch, parts, word);
    }
}

static bool is_abi_value(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    return opcode == OP_ARGUMENT || opcode == OP_ATOMICRMW || is_call(function, value);
}

static void append_parts(Legalizer *legalizer, Value value, ValueVector *parts) {
    Function *function = legalizer->function;
    Type type = type_of(function, value);
    Opcode opcode = opcode_of(function, value);
    if (is_register_type(function, type)) {
        vector_push(function->scratch, parts, value);
    } else if (type_is_vector(type) && is_held_in_parts(function, type)) {
        Vector vector = split_canonically(legalizer, value);
        for (uint32_t index = 0; index < vector.count; index++)
            vector_push(function->scratch, parts, vector.parts[index]);
    } else if (opcode == OP_BUNDLE || opcode == OP_TRUNC) {
        FOR_EACH_OPERAND(part, function, value) vector_push(function->scratch, parts, part);
    } else if (is_constant(function, value)) {
        append_constant_parts(legalizer, value, parts);
    } else if (type_is_integer(type) && type_width(type) < legalizer->word_bits && !is_abi_value(function, value)) {
        vector_push(function->scratch, parts, build_cast(legalizer->builder, OP_ZEXT, legalizer->word, value));
    } else if (type_is_integer(type)) {
        for (uint32_t index = 0; index * legalizer->word_bits < type_width(type); index++)
            vector_push(function->scratch, parts, abi_part(legalizer, value, index, legalizer->word));
    } else {
        TypeVector types = {0};
        type_parts(function, type, &types);
        for (uint32_t index = 0; index < types.count; index++)
            vector_push(function->scratch, parts, abi_part(legalizer, value, index, types.items[index]));
    }
}

ValueVector parts_of(Legalizer *legalizer, Value value) {
    enum { USUAL_PARTS = 2 };
    ValueVector parts = {NEW_UNINITIALIZED(legalizer->function->scratch, Value, USUAL_PARTS), 0, USUAL_PARTS};
    append_parts(legalizer, resolve(legalizer->function, value), &parts);
    return parts;
}

// The value of `type` that the parts were all taken from, or none.
static Value common_source(const Function *function, Type type, const Value *parts, uint32_t count) {
    if (count < 2 || opcode_of(function, parts[0]) != OP_PART) return NO_VALUE;
    Value source = operand(function, parts[0], 0);
    for (uint32_t index = 0; index < count; index++)
        if (opcode_of(function, parts[index]) != OP_PART || instruction_of(function, parts[index])->extra != index ||
            !SAME(operand(function, parts[index], 0), source))
            return NO_VALUE;
    return SAME(type_of(function, source), type) ? source : NO_VALUE;
}

Value place_bundle(Legalizer *legalizer, Type type, const Value *parts, uint32_t count) {
    Function *function = legalizer->function;
    Value bundle = create_value(function, make_list(function, OP_BUNDLE, type, parts, count));
    if (legalizer->builder->before.index)
        place_before(function, bundle, legalizer->builder->before);
    else
        place_at_end(function, bundle, legalizer->builder->block);
    return bundle;
}

Value from_parts(Legalizer *legalizer, Type type, const Value *parts, uint32_t count) {
    Function *function = legalizer->function;
    type = without_pointers(function, type);
    Value first = count ? resolve(function, parts[0]) : NO_VALUE;
    if (count == 1 && SAME(type_of(function, first), type)) return first;
    if (SAME(type, TYPE_I1) && SAME(type_of(function, first), legalizer->word))
        return compare_with_constant(legalizer, ICMP_NE, build_with_constant(legalizer->builder, OP_AND, first, 1), 0);
    Value source = common_source(function, type, parts, count);
    return source.index ? source : place_bundle(legalizer, type, parts, count);
}

Value lower_bundle(Legalizer *legalizer, Value bundle) {
    Function *function = legalizer->function;
    Type type = type_of(function, bundle);
    bool is_flat = !is_register_type(function, type) && !SAME(type, TYPE_I1);
    FOR_EACH_OPERAND(member, function, bundle) is_flat &= is_register_type(function, type_of(function, member));
    if (is_flat) return bundle;
    ValueVector parts = {0};
    FOR_EACH_OPERAND(member, function, bundle) append_parts(legalizer, member, &parts);
    return from_parts(legalizer, type, parts.items, parts.count);
}

Value as_whole_operand(Legalizer *legalizer, Value value) {
    Function *function = legalizer->function;
    if (!is_constant(function, value) && !is_mask_type(type_of(function, value)) &&
        type_part_count(function, type_of(function, value)) != 1)
        return value;
    ValueVector parts = parts_of(legalizer, value);
    return parts.count == 1 ? parts.items[0]
                            : place_bundle(legalizer, type_of(function, value), parts.items, parts.count);
}
