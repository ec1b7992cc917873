// The stack protector: a guard word lies above the function's objects, and is checked before each way out.
#include "arch/arm/lower/selection.h"
#include "ir/edges.h"

enum { INTACT_WEIGHT = 1 << 20 };

// Objects have lost their types by now, so any that is large enough counts as a buffer.
static bool needs_guard(const Function *function) {
    if (function_has(function, FUNCTION_NAKED)) return false;
    if (function_has(function, FUNCTION_SSPREQ)) return true;
    if (!function_has(function, FUNCTION_SSP | FUNCTION_SSPSTRONG)) return false;
    uint64_t least =
        function_has(function, FUNCTION_SSPSTRONG) ? 0 : arm_target(function->target)->protected_buffer_size;
    for (Value value = {function->value_count}; --value.index;) {
        if (opcode_of(function, value) != OP_ALLOCA || !use_count(function, value)) continue;
        if (!is_static_alloca(function, value) || constant_bits(function, operand(function, value, 0)) >= least)
            return true;
    }
    return false;
}

// Volatile, so that the secret is read anew each time, and is kept neither in a register nor in a spill slot.
static Value access_word(Function *function, Value before, Instruction access) {
    access.flags |= FLAG_VOLATILE;
    return insert_instruction(function, before, access);
}

static Value load_secret(Function *function, Value before) {
    Symbol model = {.name = STRING("__stack_chk_guard"), .kind = SYMBOL_VARIABLE, .value_type = TYPE_POINTER};
    Value secret = global_constant(function, add_symbol(function->module, &model), 0);
    return access_word(function, before, make_load(TYPE_I32, secret, 4));
}

// The instruction by which `block` leaves the function, or none.
static Value way_out(const Function *function, Block block) {
    if (opcode_of(function, terminator_of(function, block)) != OP_RETURN) return NO_VALUE;
    FOR_EACH_INSTRUCTION(value, function, block)
        if (is_must_tail_call(function, value)) return value;
    return terminator_of(function, block);
}

static void check_before(Function *function, Value leaving, Value guard, Block failure) {
    Block block = block_of(function, leaving);
    Value found = access_word(function, leaving, make_load(TYPE_I32, guard, 4));
    Instruction comparison = make_binary(OP_ICMP, TYPE_I1, found, load_secret(function, leaving));
    comparison.detail = ICMP_EQ;
    Value is_intact = insert_instruction(function, leaving, comparison);
    append_branch(function, block, is_intact, split_block_before(function, leaving), failure);
    block_at(function, block)->successors.items[0].weight = INTACT_WEIGHT;
    block_at(function, block)->successors.items[1].weight = 1;
}

void protect_stack(Function *function) {
    if (!needs_guard(function)) return;
    Value first = block_at(function, function->entry)->first;
    Value size = integer_constant(function, TYPE_I32, 4);
    Value guard =
        insert_instruction(function, first, (Instruction){OP_ALLOCA, 2, FLAG_GUARD, TYPE_I32, .operands = {size}});
    access_word(function, first, make_store(guard, load_secret(function, first), 4));
    Block failure = create_block(function);
    append_instruction(function, failure, make_runtime_call(function, "__stack_chk_fail", NULL, 0, FUNCTION_NORETURN));
    append_instruction(function, failure, (Instruction){OP_UNREACHABLE});
    for (Block block = next_block(function, NO_BLOCK); !SAME(block, failure); block = next_block(function, block)) {
        Value leaving = way_out(function, block);
        if (leaving.index) check_before(function, leaving, guard, failure);
    }
}
