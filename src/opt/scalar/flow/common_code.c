// Hoists the instructions that all successors of a block begin with, and sinks those that predecessors end with. A
// step looks at a few instructions in each of the blocks involved, and removes at least one.
#include "analysis/address.h"
#include "ir/effects.h"
#include "opt/edit/duplicate.h"
#include "opt/edit/equality.h"
#include "opt/scalar/flow/flow.h"

enum { MOST_BLOCKS = 64, MOST_SKIPPED = 4, MOST_PHIS = 64 };

static void merge_instruction(Function *function, Value kept, Value other) {
    merge_promises(function, kept, other);
    replace_value(function, other, kept);
}

// Hoisting.

static bool may_pass(const Function *function, Value moved, Value passed) {
    return (!has_side_effects(function, passed) && !has_side_effects(function, moved)) ||
           is_speculatable(function, passed) || is_speculatable(function, moved);
}

static Value find_equal_near_start(const Function *function, Block block, Value model) {
    Value value = block_at(function, block)->first;
    for (unsigned skipped = 0; skipped <= MOST_SKIPPED && value.index; skipped++) {
        if (have_same_operation(function, model, value) && have_same_operands(function, model, value)) return value;
        value = next_instruction(function, value);
    }
    return NO_VALUE;
}

// An instruction of `block` that equals `model` and may move to the block's start.
static Value find_hoistable(const Function *function, Block block, Value model) {
    Value equal = find_equal_near_start(function, block, model);
    if (!equal.index) return NO_VALUE;
    for (Value value = block_at(function, block)->first; !SAME(value, equal); value = next_instruction(function, value))
        if (!may_pass(function, model, value)) return NO_VALUE;
    return equal;
}

static bool hoist_instruction(Function *function, Block block, Value model) {
    uint32_t count = successor_count(function, block);
    Value copies[MOST_BLOCKS];
    for (uint32_t position = count; position--;) {
        copies[position] = find_hoistable(function, successor(function, block, position), model);
        if (!copies[position].index) return false;
    }
    Value terminator = terminator_of(function, block);
    place_before(function, copies[0], terminator);
    for (uint32_t position = 1; position < count; position++) merge_instruction(function, copies[0], copies[position]);
    // It may have passed a call that does not return.
    if (is_call(function, copies[0]) && is_speculatable(function, copies[0])) prepare_to_speculate(function, copies[0]);
    return true;
}

bool hoist_common_code(Function *function, Block block) {
    if (is_call(function, terminator_of(function, block)) || successor_count(function, block) > MOST_BLOCKS)
        return false;
    FOR_EACH(edge, &block_at(function, block)->successors)
        if (!is_private_successor(function, edge->target)) return false;
    bool changed = false;
    unsigned skipped = 0;
    FOR_EACH_INSTRUCTION(value, function, successor(function, block, 0)) {
        if (opcode_has(opcode_of(function, value), TRAIT_TERMINATOR) || skipped > MOST_SKIPPED) break;
        bool is_hoisted = hoist_instruction(function, block, value);
        changed |= is_hoisted;
        skipped += !is_hoisted;
    }
    return changed;
}

// Sinking.

// The last instructions of some predecessors, all of one operation.
typedef struct {
    Value members[MOST_BLOCKS];
    uint32_t count;
} Group;

static Value last_before_jump(const Function *function, Block block) {
    return jump_target(function, block).index ? previous_instruction(function, terminator_of(function, block))
                                              : NO_VALUE;
}

// The phi of `join` that is the only user of `value`, as the input at `position`; or none.
static Value receiving_phi(const Function *function, Block join, Value value, uint32_t position) {
    if (use_count(function, value) != 1) return NO_VALUE;
    FOR_EACH_PHI(phi, function, join)
        if (SAME(operand(function, phi, position), value)) return phi;
    return NO_VALUE;
}

// Whether a phi may stand in for this operand without loss: not for a callee, a constant that the instruction needs
// or folds in, or the address of a local object.
static bool may_vary(Function *function, Value user, uint32_t position) {
    Value input = operand(function, user, position);
    Opcode opcode = opcode_of(function, user);
    if (opcode == OP_CALL)
        return position && !called_intrinsic(function, user) && type_kind(type_of(function, input)) < KIND_TOKEN &&
               !(call_argument_flags(function, user, position - 1) & PARAMETER_BYVAL);
    if (opcode == OP_STORE && position) return true;
    if (is_constant(function, input) || opcode_has(opcode, TRAIT_MARKER)) return false;
    if (!type_is_pointer(type_of(function, input))) return true;
    // An address with an offset is free only beside its access.
    return opcode_of(function, input) != OP_ALLOCA && (opcode_of(function, input) != OP_PTRADD || opcode == OP_PTRADD);
}

// The operands in which the two differ, as a mask; all ones if they cannot be merged.
static uint32_t differing_operands(Function *function, Value a, Value b) {
    if (!have_same_operation(function, a, b) || operand_count(function, a) > 31) return UINT32_MAX;
    uint32_t mask = 0;
    FOR_EACH_OPERAND(input, function, a) {
        if (SAME(input, operand(function, b, input_at.index))) continue;
        if (!may_vary(function, a, input_at.index) || !may_vary(function, b, input_at.index)) return UINT32_MAX;
        mask |= 1U << input_at.index;
    }
    return mask;
}

static void gather_group(Function *function, Block join, uint32_t first, Group *group) {
    Value model = last_before_jump(function, predecessor(function, join, first));
    group->count = 0;
    if (!model.index) return;
    Value receiver = receiving_phi(function, join, model, first);
    if (use_count(function, model) && !receiver.index) return;
    uint32_t varying = 0;
    for (uint32_t position = first; position < predecessor_count(function, join) && group->count < MOST_BLOCKS;
         position++) {
        Value value = last_before_jump(function, predecessor(function, join, position));
        if (opcode_of(function, value) != opcode_of(function, model) ||
            use_count(function, value) != use_count(function, model))
            continue;
        if (receiver.index && !SAME(operand(function, receiver, position), value)) continue;
        uint32_t mask = varying | differing_operands(function, model, value);
        if (mask == UINT32_MAX || (count_ones(mask) > 1 && opcode_of(function, model) != OP_CALL)) continue;
        varying = mask;
        group->members[group->count++] = value;
    }
}

// Makes the group's blocks reach `join` through a new block, and returns that.
static Block gather_predecessors(Function *function, Block join, const Group *group) {
    Block sources[MOST_BLOCKS];
    for (uint32_t member = 0; member < group->count; member++)
        sources[member] = block_of(function, group->members[member]);
    return gather_edges(function, join, (BlockVector){sources, group->count});
}

// The group has a member for each predecessor, in their order.
static void sink_group(Function *function, Block join, const Group *group) {
    Value kept = group->members[0];
    Value receiver = receiving_phi(function, join, kept, 0);
    FOR_EACH_OPERAND(input, function, kept) {
        bool varies = false;
        for (uint32_t member = 1; member < group->count; member++)
            varies |= !SAME(input, operand(function, group->members[member], input_at.index));
        if (!varies) continue;
        Value phi = insert_phi(function, join, type_of(function, input));
        for (uint32_t member = 0; member < group->count; member++)
            set_operand(function, phi, member, operand(function, group->members[member], input_at.index));
        set_operand(function, kept, input_at.index, phi);
    }
    place_before(function, kept, first_insertion_point(function, join));
    for (uint32_t member = 1; member < group->count; member++)
        merge_instruction(function, kept, group->members[member]);
    if (receiver.index) replace_value(function, receiver, kept);
}

// Each step looks at all the phis, and may add one that must then be kept in a register or spilled.
static bool has_many_phis(const Function *function, Block join) {
    unsigned count = 0;
    FOR_EACH_PHI(phi, function, join)
        if (++count == MOST_PHIS) return true;
    return false;
}

bool sink_common_code(Function *function, Block join) {
    uint32_t count = predecessor_count(function, join);
    Group group;
    for (uint32_t first = 0; first + 1 < count && first < (optimizes_for_size(function) ? MOST_BLOCKS : 1); first++) {
        gather_group(function, join, first, &group);
        if (group.count < 2 || has_many_phis(function, join)) continue;
        if (group.count < count && (!optimizes_for_size(function) || !instruction_size(function, group.members[0])))
            continue;
        sink_group(function, group.count < count ? gather_predecessors(function, join, &group) : join, &group);
        return true;
    }
    return false;
}
