// Replaces loads and stores of small arrays and structs by those of their scalar members, which the other passes
// understand. A value's members are limited, and so is the depth of the recursion.
#include "opt/scalar/slices.h"

enum { MOST_MEMBERS = 32 }; // at all depths together

static bool has_few_members(const Module *module, Type type, uint64_t *budget) {
    if (!type_is_aggregate(type)) return !type_is_scalable(type);
    uint64_t count = type_member_count(module, type);
    if (count > *budget) return false;
    *budget -= count;
    for (uint64_t index = 0; index < count; index++)
        if (!has_few_members(module, type_member(module, type, index).type, budget)) return false;
    return true;
}

// With a `value` this stores it, and otherwise it loads and returns one.
static Value access_members(Builder *builder, Value address, uint64_t alignment, Type type, Value value) {
    if (!type_is_aggregate(type))
        return build(builder,
                     value.index ? make_store(address, value, alignment) : make_load(type, address, alignment));
    const Module *module = builder->function->module;
    Value loaded = poison_constant(builder->function, type);
    for (uint32_t index = 0; index < type_member_count(module, type); index++) {
        Field field = type_member(module, type, index);
        Value member = NO_VALUE;
        if (value.index)
            member =
                build(builder, (Instruction){OP_EXTRACT_VALUE, .type = field.type, .operands = {value, {0}, {index}}});
        Value place = build_offset(builder, address, (int64_t)field.offset, FLAG_INBOUNDS | FLAG_NSW);
        member = access_members(builder, place, alignment_at_offset(alignment, field.offset), field.type, member);
        if (!value.index)
            loaded =
                build(builder, (Instruction){OP_INSERT_VALUE, .type = type, .operands = {loaded, member, {index}}});
    }
    return loaded;
}

bool unpack_aggregate_accesses(Function *function) {
    bool changed = false;
    for (Value access = {1}, end = {function->value_count}; access.index < end.index; access.index++) {
        Opcode opcode = opcode_of(function, access);
        if (opcode != OP_LOAD && opcode != OP_STORE) continue;
        Value stored = opcode == OP_STORE ? operand(function, access, 1) : NO_VALUE;
        Type type = type_of(function, stored.index ? stored : access);
        if (!type_is_aggregate(type) || !access_is_plain(instruction_of(function, access))) continue;
        if (!has_few_members(function->module, type, &(uint64_t){MOST_MEMBERS})) continue;
        Builder builder = builder_before(function, access);
        uint64_t alignment = access_alignment(instruction_of(function, access));
        Value loaded = access_members(&builder, operand(function, access, 0), alignment, type, stored);
        if (stored.index)
            erase_instruction(function, access);
        else
            replace_value(function, access, loaded);
        changed = true;
    }
    return changed;
}
