// Removes edges that are never taken: after calls that do not return or unwind, out of branches on constants, and
// into undefined behaviour. Each step is linear in the block that it looks at.
#include "ir/effects.h"
#include "opt/scalar/flow/flow.h"

void keep_only_successor(Function *function, Block block, Block kept) {
    Value condition = operand(function, terminator_of(function, block), 0);
    fold_to_jump(function, block, kept);
    erase_if_dead(function, condition);
}

static void discard(Function *function, Value value) {
    if (use_count(function, value))
        replace_value(function, value, poison_constant(function, type_of(function, value)));
    else
        erase_instruction(function, value);
}

// Replaces `first` and all after it by `unreachable`.
static void end_block_at(Function *function, Value first) {
    Block block = block_of(function, first);
    Value terminator = terminator_of(function, block);
    while (!SAME(first, terminator)) {
        Value next = next_instruction(function, first);
        discard(function, first);
        first = next;
    }
    Origin origin = {origin_of(function, terminator)->location};
    Type type = type_of(function, terminator);
    remove_terminator(function, block);
    if (use_count(function, terminator)) replace_value(function, terminator, poison_constant(function, type));
    Value end = append_instruction(function, block, (Instruction){OP_UNREACHABLE});
    *origin_of(function, end) = origin;
}

static bool is_invalid_pointer(const Function *function, Value pointer) {
    return is_undefined(function, pointer) ||
           (is_constant_equal_to(function, pointer, 0) && SAME(type_of(function, pointer), TYPE_POINTER) &&
            !function_has(function, FUNCTION_NULL_POINTER_IS_VALID));
}

static bool is_undefined_behaviour(const Function *function, Value value) {
    const Instruction *instruction = instruction_of(function, value);
    if (instruction->opcode == OP_ASSUME) return is_constant_equal_to(function, operand(function, value, 0), 0);
    return (instruction->opcode == OP_CALL || access_is_plain(instruction)) &&
           is_invalid_pointer(function, operand(function, value, 0));
}

bool cut_dead_ends(Function *function, Block block) {
    Value last = terminator_of(function, block);
    bool changed = opcode_of(function, last) == OP_INVOKE && (call_effects(function, last).flags & FUNCTION_NOUNWIND);
    if (changed) invoke_to_call(function, last);
    for (Value value = block_at(function, block)->first; value.index; value = next_instruction(function, value)) {
        Opcode opcode = opcode_of(function, value);
        if (opcode != OP_CALL && opcode != OP_STORE && opcode != OP_ASSUME) continue;
        if (!is_undefined_behaviour(function, value)) {
            if (opcode != OP_CALL || !(call_effects(function, value).flags & FUNCTION_NORETURN)) continue;
            if (is_must_tail_call(function, value)) continue;
            value = next_instruction(function, value);
            if (opcode_of(function, value) == OP_UNREACHABLE) break;
        }
        end_block_at(function, value);
        return true;
    }
    return changed;
}

static bool clear_before_unreachable(Function *function, Value end) {
    bool changed = false;
    for (Value value; (value = previous_instruction(function, end)).index; changed = true) {
        if (opcode_of(function, value) == OP_LANDINGPAD || !always_continues(function, value)) break;
        if (opcode_of(function, value) == OP_LOAD && has_side_effects(function, value)) break;
        discard(function, value);
    }
    return changed;
}

// A switch keeps a dead default, which tells the back end that it needs no range check.
static bool remove_edge_to_dead_end(Function *function, Block from, Block end) {
    Value terminator = terminator_of(function, from);
    bool is_first = SAME(successor(function, from, 0), end);
    switch (opcode_of(function, terminator)) {
    case OP_JUMP: end_block_at(function, terminator); return true;
    case OP_BRANCH: keep_only_successor(function, from, successor(function, from, is_first)); return true;
    case OP_SWITCH:
        if (is_first) return false;
        remove_edge(function, from, end);
        tidy_switch(function, from);
        return true;
    default: return false;
    }
}

bool remove_edges_to_dead_end(Function *function, Block block) {
    bool changed = clear_before_unreachable(function, terminator_of(function, block));
    if (!is_dead_end(function, block)) return changed;
    for (uint32_t position = predecessor_count(function, block); position--;)
        changed |= remove_edge_to_dead_end(function, predecessor(function, block, position), block);
    return changed;
}

static Block labelled_successor(const Function *function, Block block, Value address) {
    if (global_symbol(function, address) != function->symbol) return NO_BLOCK;
    FOR_EACH(edge, &block_at(function, block)->successors)
        if (block_at(function, edge->target)->address_label == instruction_of(function, address)->extra)
            return edge->target;
    return NO_BLOCK;
}

static Block known_successor(const Function *function, Block block, Opcode opcode, Value value) {
    if (is_undefined(function, value))
        return successor_count(function, block) ? successor(function, block, 0) : NO_BLOCK;
    if (opcode == OP_INDIRECT_BRANCH)
        return opcode_of(function, value) == OP_BLOCK_ADDRESS ? labelled_successor(function, block, value) : NO_BLOCK;
    if (!is_integer_constant(function, value)) return NO_BLOCK;
    uint64_t bits = constant_bits(function, value);
    return opcode == OP_BRANCH ? successor(function, block, !bits) : switch_target(function, block, bits);
}

bool fold_terminator(Function *function, Block block) {
    Value terminator = terminator_of(function, block);
    Opcode opcode = opcode_of(function, terminator);
    if (opcode != OP_BRANCH && opcode != OP_SWITCH && opcode != OP_INDIRECT_BRANCH) return false;
    Value value = operand(function, terminator, 0);
    if (opcode == OP_BRANCH && opcode_of(function, value) == OP_XOR &&
        is_constant_equal_to(function, operand(function, value, 1), 1)) {
        set_operand(function, terminator, 0, operand(function, value, 0));
        swap_successors(function, block);
        erase_if_dead(function, value);
        return true;
    }
    Block target = known_successor(function, block, opcode, value);
    if (target.index) keep_only_successor(function, block, target);
    return target.index;
}
