// Prepares loads and stores for scalar replacement. Those of small arrays and structs become those of their members,
// and a load through a choice of allocas becomes a choice of loads. One walk, with bounded work for each access.
#include "ir/effects.h"
#include "opt/scalar/memory/bytes.h"
#include "opt/scalar/memory/slices.h"

enum {
    MOST_MEMBERS = 32, // at all depths together, which also bounds the recursion
    MOST_CHOICES = 8,
    DEEPEST_CHOICE = 3,
    LARGEST_SLOT = 16,
};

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

static bool unpack_aggregate(Function *function, Value access) {
    Value stored = opcode_of(function, access) == OP_STORE ? operand(function, access, 1) : NO_VALUE;
    Type type = type_of(function, stored.index ? stored : access);
    if (!type_is_aggregate(type) || !has_few_members(function->module, type, &(uint64_t){MOST_MEMBERS})) return false;
    Builder builder = builder_before(function, access);
    uint64_t alignment = access_alignment(instruction_of(function, access));
    Value loaded = access_members(&builder, operand(function, access, 0), alignment, type, stored);
    if (stored.index)
        erase_instruction(function, access);
    else
        replace_value(function, access, loaded);
    return true;
}

// Whether `load` may read each place that `pointer` may be. Sets `has_slot` if one is a small alloca.
static bool may_load_all(Function *function, Value load, Value pointer, unsigned depth, bool *has_slot) {
    Opcode opcode = opcode_of(function, pointer);
    if (depth && (opcode == OP_SELECT || (opcode == OP_PHI && depth == DEEPEST_CHOICE))) {
        for (uint32_t position = opcode == OP_SELECT; position < operand_count(function, pointer); position++)
            if (!may_load_all(function, load, operand(function, pointer, position), depth - 1, has_slot)) return false;
        return true;
    }
    uint64_t size = type_store_size(function->module, type_of(function, load));
    Address address = decompose_address(function, pointer);
    if (!is_dereferenceable(function, &address, size, access_alignment(instruction_of(function, load)))) return false;
    *has_slot |= opcode_of(function, address.root) == OP_ALLOCA &&
                 constant_bits(function, operand(function, address.root, 0)) <= LARGEST_SLOT;
    return true;
}

static bool can_load_in_predecessors(const Function *function, Value load, Value phi) {
    Block block = block_of(function, phi);
    if (!SAME(block_of(function, load), block) || predecessor_count(function, block) > MOST_CHOICES) return false;
    FOR_EACH(from, &block_at(function, block)->predecessors)
        if (is_call(function, terminator_of(function, *from))) return false;
    Value value = previous_instruction(function, load);
    for (unsigned step = 0; step < MOST_CHOICES && !may_write_memory(function, value); step++) {
        if (opcode_of(function, value) == OP_PHI) return true;
        value = previous_instruction(function, value);
    }
    return false;
}

static Value load_choice(Function *function, Value load, Value choice, uint32_t position, Value before) {
    Instruction instruction = *instruction_of(function, load);
    instruction.operands[0] = operand(function, choice, position);
    return insert_instruction(function, before, instruction);
}

static bool choose_after_loading(Function *function, Value load) {
    Value choice = operand(function, load, 0);
    Opcode opcode = opcode_of(function, choice);
    if (opcode != OP_SELECT && (opcode != OP_PHI || !can_load_in_predecessors(function, load, choice))) return false;
    bool has_slot = false;
    if (type_is_scalable(type_of(function, load)) || !may_load_all(function, load, choice, DEEPEST_CHOICE, &has_slot) ||
        !has_slot)
        return false;
    Value chosen;
    if (opcode == OP_SELECT) {
        Value if_true = load_choice(function, load, choice, 1, load);
        Value if_false = load_choice(function, load, choice, 2, load);
        Builder builder = builder_before(function, load);
        chosen = build_select(&builder, operand(function, choice, 0), if_true, if_false);
    } else {
        Block block = block_of(function, load);
        chosen = insert_phi(function, block, type_of(function, load));
        for (uint32_t position = 0; position < predecessor_count(function, block); position++) {
            Value end = terminator_of(function, predecessor(function, block, position));
            set_operand(function, chosen, position, load_choice(function, load, choice, position, end));
        }
    }
    replace_value(function, load, chosen);
    erase_if_dead(function, choice);
    return true;
}

bool expose_accesses(Function *function) {
    bool changed = false;
    for (Value access = {1}; access.index < function->value_count; access.index++) {
        Opcode opcode = opcode_of(function, access);
        if ((opcode != OP_LOAD && opcode != OP_STORE) || !access_is_plain(instruction_of(function, access))) continue;
        changed |= unpack_aggregate(function, access) || (opcode == OP_LOAD && choose_after_loading(function, access));
    }
    return changed;
}
