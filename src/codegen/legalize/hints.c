// Removes the intrinsics that only inform the optimizer. Programs rely on branches on is.constant and objectsize being
// folded even at -O0, since the side not taken may not assemble or link.
#include "codegen/legalize/legalize.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "ir/intrinsics.h"
#include "opt/combine/builder.h"

static Value default_value(Function *function, Value call, Intrinsic intrinsic) {
    Type type = type_of(function, call);
    switch (intrinsic) {
    case INTRINSIC_OBJECTSIZE:
        return signed_constant(function, type, is_zero_constant(function, call_argument(function, call, 1)) ? -1 : 0);
    case INTRINSIC_IS_CONSTANT: {
        Value argument = call_argument(function, call, 0);
        return integer_constant(function, type,
                                is_constant(function, argument) && opcode_of(function, argument) != OP_GLOBAL);
    }
    case INTRINSIC_ALLOW_RUNTIME_CHECK:
    case INTRINSIC_ALLOW_UBSAN_CHECK: return integer_constant(function, type, 1);
    case INTRINSIC_INVARIANT_START: return zero_constant(function, type);
    default: return call_argument(function, call, 0);
    }
}

static void fold_what_is_constant(Function *function) {
    Builder builder = {.function = function};
    BlockVector order = block_order(function);
    FOR_EACH(block, &order) {
        FOR_EACH_INSTRUCTION(value, function, *block) {
            Opcode opcode = opcode_of(function, value);
            if (opcode == OP_PHI && operand_count(function, value) == 1 && !SAME(operand(function, value, 0), value))
                replace_value(function, value, operand(function, value, 0));
            if (opcode_has(opcode, TRAIT_PURE)) simplify(&builder, value);
            if ((opcode == OP_BRANCH || opcode == OP_SWITCH) &&
                is_integer_constant(function, operand(function, value, 0)))
                fold_to_jump(function, *block,
                             taken_successor(function, *block, constant_bits(function, operand(function, value, 0))));
        }
    }
}

// With its fences gone, the function must not be rearranged at all.
static void forbid_rearranging(Function *function) {
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (type_has_floats(type_of(function, value)))
            instruction_of(function, value)->flags &= ~(FLAG_REASSOCIATE | FLAG_RECIPROCAL | FLAG_CONTRACT);
}

bool lower_hints(Function *function) {
    bool changed = false;
    bool decides_branches = false;
    bool had_fence = false;
    FOR_EACH(call, &function->calls) {
        Value value = *call;
        Intrinsic intrinsic = called_intrinsic(function, value);
        if (intrinsic == INTRINSIC_NONE || intrinsic > INTRINSIC_ARITHMETIC_FENCE) continue;
        if (opcode_of(function, value) == OP_INVOKE) invoke_to_call(function, value);
        if (type_is_void(type_of(function, value)))
            erase_instruction(function, value);
        else
            replace_value(function, value, default_value(function, value, intrinsic));
        changed = true;
        decides_branches |= intrinsic == INTRINSIC_OBJECTSIZE || intrinsic == INTRINSIC_IS_CONSTANT;
        had_fence |= intrinsic == INTRINSIC_ARITHMETIC_FENCE;
    }
    if (had_fence) forbid_rearranging(function);
    enum { MOST_ROUNDS = 8 };
    for (unsigned round = 0; decides_branches && round < MOST_ROUNDS; round++) {
        fold_what_is_constant(function);
        decides_branches = remove_unreachable_blocks(function);
    }
    return changed;
}
