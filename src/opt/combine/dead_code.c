// Removes dead code by marking from the instructions that have side effects, so dead cycles of phis go too. Markers
// alone do not keep an alloca. Two walks.
#include "base/bitset.h"
#include "ir/effects.h"
#include "opt/combine/combine.h"

static bool is_lifetime_marker(const Function *function, Value value) {
    return opcode_of(function, value) == OP_LIFETIME_START || opcode_of(function, value) == OP_LIFETIME_END;
}

static bool is_root(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (opcode_has(opcode, TRAIT_PURE) || is_lifetime_marker(function, value)) return false;
    if (opcode == OP_ASSUME) return !is_constant_equal_to(function, operand(function, value, 0), 1);
    return has_side_effects(function, value);
}

static BitSet find_live_values(Function *function) {
    BitSet live = bitset_create(function->scratch, function->value_count);
    Value *pending = NEW_UNINITIALIZED(function->scratch, Value, function->value_count);
    for (Value root = {1}; root.index < function->value_count; root.index++) {
        if (!block_of(function, root).index || !is_root(function, root) || !bitset_add(live, root.index)) continue;
        uint32_t count = 0;
        pending[count++] = root;
        while (count) {
            OperandSlots operands = operand_slots(function, instruction_of(function, pending[--count]));
            for (uint32_t position = 0; position < operands.count; position++) {
                Value input = resolve(function, operands.slots[position]);
                if (bitset_add(live, input.index)) pending[count++] = input;
            }
        }
    }
    return live;
}

bool remove_dead_code(Function *function) {
    BitSet live = find_live_values(function);
    bool changed = false;
    for (Value value = {1}; value.index < function->value_count; value.index++) {
        if (!block_of(function, value).index || bitset_contains(live, value.index)) continue;
        if (is_lifetime_marker(function, value) && bitset_contains(live, operand(function, value, 0).index)) continue;
        erase_instruction(function, value);
        changed = true;
    }
    return changed;
}
