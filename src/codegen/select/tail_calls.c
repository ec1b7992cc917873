// Finds the calls whose result the function returns with nothing left to do, and decides which become jumps. Linear.
#include "codegen/select/prepare.h"
#include "codegen/select/selector.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "ir/intrinsics.h"

enum { MOST_SKIPPED = 16 };

static bool is_skippable(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    return opcode == OP_PHI || opcode_has(opcode, TRAIT_PURE | TRAIT_MARKER);
}

// The last instruction before the terminator that does anything, or none. A long search gives the terminator.
static Value last_effect(const Function *function, Block block) {
    Value value = previous_instruction(function, terminator_of(function, block));
    for (unsigned skipped = 0; value.index && is_skippable(function, value); skipped++) {
        if (skipped == MOST_SKIPPED) return terminator_of(function, block);
        value = previous_instruction(function, value);
    }
    return value;
}

// A way to a return with nothing left to do: from the end of `block`, which holds the return or jumps to it.
typedef struct {
    Block block;
    Value leaving;
    uint32_t position; // if it jumps: among the predecessors there
} Exit;

static bool is_part_of_result(const Function *function, Value value, Value call, uint32_t part, Exit exit) {
    Block last = block_of(function, exit.leaving);
    if (opcode_of(function, value) == OP_PHI && SAME(block_of(function, value), last) && !SAME(exit.block, last))
        value = operand(function, value, exit.position);
    if (opcode_of(function, value) == OP_PART && instruction_of(function, value)->extra == part)
        value = operand(function, value, 0);
    return SAME(value, call) || is_undefined(function, value);
}

static bool returns_result_of(const Function *function, Exit exit, Value call) {
    if (!operand_count(function, exit.leaving)) return true;
    Value returned = operand(function, exit.leaving, 0);
    if (opcode_of(function, returned) != OP_BUNDLE) return is_part_of_result(function, returned, call, 0, exit);
    FOR_EACH_OPERAND(part, function, returned)
        if (!is_part_of_result(function, part, call, part_at.index, exit)) return false;
    return true;
}

static void note_final_call(const Function *function, Exit exit, ValueVector *calls) {
    Value call = last_effect(function, exit.block);
    if (!call.index || opcode_of(function, call) != OP_CALL || !is_function_call(function, call)) return;
    unsigned flags = instruction_of(function, call)->flags;
    if (flags & FLAG_NO_TAIL) return;
    if (flags & FLAG_MUST_TAIL || returns_result_of(function, exit, call)) vector_push(function->scratch, calls, call);
}

// The calls in tail position. A return's last predecessor comes first, as that edge is the cheapest to remove.
static ValueVector find_final_calls(const Function *function) {
    ValueVector calls = {0};
    FOR_EACH_BLOCK(block, function) {
        Value leaving = terminator_of(function, block);
        if (opcode_of(function, leaving) != OP_RETURN) continue;
        note_final_call(function, (Exit){block, leaving}, &calls);
        if (last_effect(function, block).index) continue;
        for (uint32_t position = predecessor_count(function, block); position--;) {
            Block from = predecessor(function, block, position);
            if (opcode_of(function, terminator_of(function, from)) == OP_JUMP)
                note_final_call(function, (Exit){from, leaving, position}, &calls);
        }
    }
    return calls;
}

typedef struct {
    uint32_t call_count;
    bool may_expose_frame;
    bool must_keep_frame;
} Census;

static Census take_census(const Function *function) {
    const Signature *signature = function->symbol->signature;
    Census census = {.may_expose_frame = signature->is_variadic || has_parameter_with(signature, PARAMETER_BYVAL)};
    FOR_EACH_BLOCK(block, function) {
        FOR_EACH_INSTRUCTION(value, function, block) {
            census.may_expose_frame |= opcode_of(function, value) == OP_ALLOCA;
            if (!is_call(function, value)) continue;
            census.must_keep_frame |=
                called_intrinsic(function, value) == INTRINSIC_FRAMEADDRESS || returns_twice(function, value);
            census.call_count += is_function_call(function, value);
        }
    }
    return census;
}

static void mark_tail_call(Function *function, Value call) {
    Block block = block_of(function, call);
    instruction_of(function, call)->detail = true;
    remove_terminator(function, block);
    Instruction leaving = make_list(function, OP_RETURN, TYPE_VOID, NULL, 0);
    leaving.detail = true;
    append_instruction(function, block, leaving);
}

void choose_tail_calls(Function *function, bool (*is_possible)(const Function *function, Value call)) {
    ValueVector calls = find_final_calls(function);
    if (!calls.count) return;
    Census census = take_census(function);
    ValueVector chosen = {0};
    FOR_EACH(call, &calls) {
        unsigned flags = instruction_of(function, *call)->flags;
        bool is_allowed =
            function->goal != GOAL_NONE && !census.must_keep_frame && (flags & FLAG_TAIL || !census.may_expose_frame);
        if ((is_allowed || flags & FLAG_MUST_TAIL) && is_possible(function, *call))
            vector_push(function->scratch, &chosen, *call);
    }
    // Where another call makes the function save its return address, a call and a shared return take fewer bytes.
    bool is_worthwhile = !optimizes_for_size(function) || chosen.count == census.call_count;
    FOR_EACH(call, &chosen) {
        if (is_worthwhile || is_must_tail_call(function, *call)) mark_tail_call(function, *call);
    }
}
