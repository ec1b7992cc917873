// The last rewrites of the IR before selection: what becomes a call or needs arithmetic is spelled out, so that the
// general mechanisms serve it, and then control flow takes its final shape.
#include "codegen/select/prepare.h"

#include "arch/arm/lower/selection.h"
#include "ir/edges.h"
#include "ir/intrinsics.h"

enum { MOST_TABLE_ENTRIES = 16384 };

static Instruction make_word_call(Function *function, const char *name, Type result, const Value *arguments,
                                  uint32_t count) {
    Type words[] = {TYPE_I32, TYPE_I32, TYPE_I32};
    Interned signature =
        simple_signature(function->module, result, words, count, (FunctionAttributes){.flags = FUNCTION_NOUNWIND});
    Symbol *callee = declare_function(function->module, string_from(name), signature);
    return make_call(function, global_constant(function, callee, 0), signature, arguments);
}

// Only the C library's own routines are sure to exist, so the ABI's shorter call is kept for the smallest code.
static void call_transfer_routine(Function *function, Value transfer) {
    Opcode opcode = opcode_of(function, transfer);
    Value arguments[] = {operand(function, transfer, 0), operand(function, transfer, 1),
                         operand(function, transfer, 2)};
    if (opcode == OP_MEMSET && is_integer_constant(function, arguments[1]))
        arguments[1] = integer_constant(function, TYPE_I32, constant_bits(function, arguments[1]));
    bool clears = opcode == OP_MEMSET && is_constant_equal_to(function, arguments[1], 0) &&
                  function->goal == GOAL_MINIMUM_SIZE && !arm_subtarget_of(function->target)->is_linux &&
                  !function_has(function, FUNCTION_NO_BUILTINS);
    if (clears) arguments[1] = arguments[2];
    rewrite_instruction(
        function, transfer,
        make_word_call(function, clears ? "__aeabi_memclr" : opcode_name(opcode), TYPE_VOID, arguments, 3 - clears));
}

// A thread's variable, and an offset from an address that is read from a table, are no constants to the machine.
static bool is_computed_address(const Function *function, Value value) {
    if (opcode_of(function, value) != OP_GLOBAL || !use_count(function, value)) return false;
    const Symbol *symbol = global_symbol(function, value);
    return symbol->thread_local_model ||
           (global_offset(function, value) && needs_table_entry(arm_target(function->target), symbol));
}

static Value compute_address(Function *function, Value address, Value before) {
    const Symbol *symbol = global_symbol(function, address);
    Value offset = signed_constant(function, TYPE_I32, global_offset(function, address));
    Value base = global_constant(function, symbol, 0);
    if (symbol->thread_local_model) {
        Interned signature = simple_signature(function->module, TYPE_I32, &TYPE_I32, 1, (FunctionAttributes){0});
        Symbol model = {.name = STRING("llvm.threadlocal.address.i32"),
                        .signature = interned_data(function->module, signature),
                        .intrinsic = INTRINSIC_THREADLOCAL_ADDRESS};
        Value callee = global_constant(function, add_symbol(function->module, &model), 0);
        base = insert_instruction(function, before, make_call(function, callee, signature, &base));
    }
    return is_zero_constant(function, offset)
               ? base
               : insert_instruction(function, before, make_binary(OP_ADD, TYPE_I32, base, offset));
}

static void compute_addresses(Function *function, Value user) {
    if (called_intrinsic(function, user) == INTRINSIC_THREADLOCAL_ADDRESS) return;
    FOR_EACH_OPERAND(input, function, user) {
        if (!is_computed_address(function, input)) continue;
        Value before = user;
        if (opcode_of(function, user) == OP_PHI)
            before = terminator_of(function, predecessor(function, block_of(function, user), input_at.index));
        set_operand(function, user, input_at.index, compute_address(function, input, before));
    }
}

static void spell_out_operations(Function *function) {
    bool has_computed_addresses = false;
    for (Value value = {function->value_count}; --value.index;) {
        Opcode opcode = opcode_of(function, value);
        has_computed_addresses |= is_computed_address(function, value);
        if (opcode >= OP_MEMCPY && opcode <= OP_MEMSET && block_of(function, value).index &&
            !is_inline_transfer(function, value))
            call_transfer_routine(function, value);
    }
    if (!has_computed_addresses) return;
    FOR_EACH_BLOCK(block, function)
        FOR_EACH_INSTRUCTION(user, function, block) compute_addresses(function, user);
}

static uint32_t most_table_entries(const ArmTarget *target) {
    bool has_no_place = ARM_HAS(&target->subtarget, EXECUTE_ONLY) && !ARM_HAS(&target->subtarget, V8M_BASELINE);
    return target->avoids_jump_tables || has_no_place ? 0 : MOST_TABLE_ENTRIES;
}

void prepare_for_selection(Function *function) {
    spell_out_operations(function);
    if (function->goal != GOAL_NONE) split_branch_conditions(function);
    lower_switches(function, most_table_entries(arm_target(function->target)));
    choose_tail_calls(function, is_possible_tail_call);
    remove_unreachable_blocks(function);
    split_constant_edges(function);
}
