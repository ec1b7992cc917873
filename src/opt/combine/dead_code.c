// Removes dead code by marking from the instructions that have side effects, so dead cycles of phis go too. Markers
// alone do not keep an alloca. One walk.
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

// A sweep goes down the indices, so it meets most operands after their users. The others wait on a stack.
typedef struct {
    const Function *function;
    bool *is_live;
    ValueVector passed; // found live after the sweep went by
} Marker;

static inline void mark_operands(Marker *marker, Value user, Value sweep) {
    const Function *function = marker->function;
    OperandSlots operands = operand_slots(function, instruction_of(function, user));
    for (uint32_t position = 0; position < operands.count; position++) {
        Value input = resolve(function, operands.slots[position]);
        marker->passed.items[marker->passed.count] = input;
        marker->passed.count += !marker->is_live[input.index] & (input.index > sweep.index);
        marker->is_live[input.index] = true;
    }
}

bool remove_dead_code(Function *function) {
    Arena *scratch = function->scratch;
    Marker marker = {function, NEW_ARRAY(scratch, bool, function->value_count)};
    vector_reserve(scratch, &marker.passed, function->value_count);
    ValueVector suspects = {0};
    for (Value value = {function->value_count - 1}; value.index; value.index--) {
        if (!block_of(function, value).index) continue;
        if (!marker.is_live[value.index] && !is_root(function, value)) {
            vector_push(scratch, &suspects, value);
            continue;
        }
        marker.is_live[value.index] = true;
        mark_operands(&marker, value, value);
        while (marker.passed.count) mark_operands(&marker, vector_pop(&marker.passed), value);
    }
    bool changed = false;
    while (suspects.count) {
        Value value = vector_pop(&suspects);
        if (marker.is_live[(is_lifetime_marker(function, value) ? operand(function, value, 0) : value).index]) continue;
        erase_instruction(function, value);
        changed = true;
    }
    return changed;
}
