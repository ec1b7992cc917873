// The library's sqrt differs from the instruction only in setting errno for a negative argument. So the instruction
// gives the result, and the call stays, on a cold path, for that effect alone.
#include "ir/edges.h"
#include "ir/effects.h"
#include "opt/combine/combine.h"
#include "opt/combine/sweep.h"
#include "target/target.h"

enum { USUAL_WEIGHT = 2000 };

// The argument whose root `value` is, in the type of `value`, and the call that computes it; or none.
static Value radicand_of(const Function *function, Value value, Value *call) {
    bool narrows = opcode_of(function, value) == OP_FPTRUNC && use_count(function, operand(function, value, 0)) == 1;
    *call = narrows ? operand(function, value, 0) : value;
    if (opcode_of(function, *call) != OP_CALL || !is_library_square_root(function, *call)) return NO_VALUE;
    if (is_must_tail_call(function, *call)) return NO_VALUE;
    Value argument = call_argument(function, *call, 0);
    if (narrows) argument = opcode_of(function, argument) == OP_FPEXT ? operand(function, argument, 0) : NO_VALUE;
    return SAME(type_of(function, argument), type_of(function, value)) ? argument : NO_VALUE;
}

static void guard_call(Function *function, Value value, Value call, Value radicand) {
    Builder builder = builder_before(function, call);
    Value root = build_unary(&builder, OP_SQRT, radicand);
    Value is_negative =
        build_compare(&builder, FCMP_OLT, radicand, zero_constant(function, type_of(function, radicand)));
    Block rest = block_of(function, call);
    Block head = split_off_head(function, call);
    Block cold = create_block(function);
    append_branch(function, head, is_negative, cold, rest);
    block_at(function, head)->successors.items[0].weight = 1;
    block_at(function, head)->successors.items[1].weight = USUAL_WEIGHT;
    Value effect = append_instruction(function, cold, *instruction_of(function, call));
    *origin_of(function, effect) = *origin_of(function, call);
    append_jump(function, cold, rest);
    replace_value(function, value, root);
    if (!SAME(value, call)) erase_instruction(function, call);
}

bool inline_square_roots(Function *function) {
    bool changed = false;
    for (Value value = {1}, end = {function->value_count}; function->goal == GOAL_SPEED && value.index < end.index;
         value.index++) {
        Type type = type_of(function, value);
        if (!type_is_float(type) || !use_count(function, value)) continue;
        Value call;
        Value radicand = radicand_of(function, value, &call);
        if (!radicand.index || !function->target->is_native(function->target, OP_SQRT, type)) continue;
        guard_call(function, value, call, radicand);
        changed = true;
    }
    return changed;
}
