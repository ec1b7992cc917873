// The last rewrites of the IR before selection: what becomes a call or needs arithmetic is spelled out, so that the
// general mechanisms serve it, and then control flow takes its final shape.
#include "codegen/select/prepare.h"

#include "arch/arm/lower/selection.h"
#include "ir/edges.h"
#include "ir/intrinsics.h"

enum { MOST_TABLE_ENTRIES = 16384 };

Instruction make_runtime_call(Function *function, const char *name, const Value *arguments, uint32_t count,
                              uint32_t flags) {
    Type words[] = {TYPE_I32, TYPE_I32, TYPE_I32};
    Interned signature = simple_signature(function->module, TYPE_VOID, words, count,
                                          (FunctionAttributes){.flags = flags | FUNCTION_NOUNWIND});
    Symbol *callee = declare_function(function->module, string_from(name), signature);
    return make_call(function, global_constant(function, callee, 0), signature, arguments);
}

// The ABI's own routines are quicker or take fewer arguments. But only the C library's are sure to exist in
// freestanding code, and on Linux the ABI's merely call those.
static bool has_abi_routines(const Function *function) {
    return function->goal != GOAL_NONE && !arm_subtarget_of(function->target)->is_linux &&
           !function_has(function, FUNCTION_NO_BUILTINS);
}

static void call_transfer_routine(Function *function, Value transfer) {
    const Instruction *instruction = instruction_of(function, transfer);
    Opcode opcode = instruction->opcode;
    bool is_aligned =
        destination_alignment(instruction) >= 4 && (opcode == OP_MEMSET || source_alignment(instruction) >= 4);
    bool for_speed = has_abi_routines(function) && function->goal == GOAL_SPEED;
    Value arguments[] = {operand(function, transfer, 0), operand(function, transfer, 1),
                         operand(function, transfer, 2)};
    const char *name = opcode_name(opcode);
    uint32_t count = COUNT_OF(arguments);
    if (opcode == OP_MEMSET && is_integer_constant(function, arguments[1]))
        arguments[1] = integer_constant(function, TYPE_I32, constant_bits(function, arguments[1]));
    if (opcode == OP_MEMSET && has_abi_routines(function) && is_constant_equal_to(function, arguments[1], 0)) {
        name = is_aligned && for_speed ? "__aeabi_memclr4" : "__aeabi_memclr";
        arguments[1] = arguments[--count];
    } else if (opcode == OP_MEMSET && for_speed) {
        name = is_aligned ? "__aeabi_memset4" : "__aeabi_memset";
        SWAP(arguments[1], arguments[2]);
    } else if (opcode == OP_MEMMOVE && for_speed) {
        name = is_aligned ? "__aeabi_memmove4" : "__aeabi_memmove";
    }
    rewrite_instruction(function, transfer, make_runtime_call(function, name, arguments, count, 0));
}

// The call keeps what its callee was declared with, such as that it returns twice.
static void turn_into_assembly(Function *function, Value call, const char *text, String constraints) {
    Signature *signature = copy_signature(function->scratch, call_signature(function, call));
    signature->attributes.flags = call_effects(function, call).flags;
    instruction_of(function, call)->extra = intern_signature(function->module, signature).index;
    InlineAssembly assembly = {intern_string(function->module, string_from(text)),
                               intern_string(function->module, constraints), .has_side_effects = true};
    Instruction callee = {OP_INLINE_ASSEMBLY, .type = TYPE_POINTER,
                          .extra = intern(function->module, &assembly, sizeof assembly).index};
    set_operand(function, call, 0, unique_constant(function, callee));
}

// The buffer holds the frame pointer, the place to resume at, the stack pointer, and r6, which a frame may need as its
// base. Nothing else survives the jump.
static void spell_out_jump(Function *function, Value call) {
    bool is_thumb = arm_is_thumb(arm_subtarget_of(function->target)), sets = !type_is_void(type_of(function, call));
    const char *text = "ldr r1, [r2]; mov r7, r1; mov r11, r1; ldr r1, [r2, #8]; ldr r3, [r2, #4]; mov sp, r1; bx r3";
    if (sets && is_thumb)
        text = "adr r1, 1f; adds r1, #1; str r1, [r2, #4]; str r6, [r2, #12]; movs r0, #0; b 2f; .p2align 2\n"
               "1: ldr r6, [r2, #12]; movs r0, #1; 2:";
    else if (sets)
        text =
            "adr r1, 1f; str r1, [r2, #4]; str r6, [r2, #12]; mov r0, #0; b 2f; 1: ldr r6, [r2, #12]; mov r0, #1; 2:";
    Buffer constraints = {.arena = function->scratch};
    buffer_append_text(&constraints, sets ? "={r0},{r2}" : "{r2}");
    for (unsigned reg = ARM_R1; sets && reg < ARM_Q0; reg++)
        if (reg != ARM_R6 && reg != arm_frame_pointer(arm_subtarget_of(function->target)))
            buffer_format(&constraints, ",~{%s}", arm_register_names[reg]);
    turn_into_assembly(function, call, text, buffer_string(&constraints));
}

// These are no constants to the machine: a thread's variable, an address with an offset that no relocation holds, and
// a float that would have to be read from code that cannot be.
static bool is_computed_constant(const Function *function, Value value) {
    if (opcode_of(function, value) == OP_FLOAT_CONSTANT && !type_is_vector(type_of(function, value)) &&
        !function->target->allows_data_in_code)
        return !float_immediate(arm_subtarget_of(function->target), constant_bits(function, value),
                                SAME(type_of(function, value), TYPE_DOUBLE));
    if (opcode_of(function, value) != OP_GLOBAL || !use_count(function, value)) return false;
    const Symbol *symbol = global_symbol(function, value);
    return symbol->thread_local_model ||
           !arm_is_relocatable_offset(arm_target(function->target), symbol, (int32_t)global_offset(function, value));
}

static Value compute_address(Function *function, Value address, Value before) {
    const Symbol *symbol = global_symbol(function, address);
    Value offset = signed_constant(function, TYPE_I32, global_offset(function, address));
    Value base = global_constant(function, symbol, 0);
    if (symbol->thread_local_model) base = insert_thread_local_address(function, before, base, ARM_SPECIFIER_NONE);
    return is_zero_constant(function, offset)
               ? base
               : insert_instruction(function, before, make_binary(OP_ADD, TYPE_I32, base, offset));
}

static Value compute_float(Function *function, Value constant, Value before) {
    uint64_t bits = constant_bits(function, constant);
    Type type = type_of(function, constant);
    Value words[] = {integer_constant(function, TYPE_I32, bits), integer_constant(function, TYPE_I32, bits >> 32)};
    Value whole = SAME(type, TYPE_FLOAT)
                      ? words[0]
                      : insert_instruction(function, before, make_list(function, OP_BUNDLE, TYPE_I64, words, 2));
    return insert_instruction(function, before, make_unary(OP_BITCAST, type, whole));
}

static void compute_constants(Function *function, Value user) {
    if (called_intrinsic(function, user) == INTRINSIC_THREADLOCAL_ADDRESS) return;
    FOR_EACH_OPERAND(input, function, user) {
        if (!is_computed_constant(function, input)) continue;
        Value before = user;
        if (opcode_of(function, user) == OP_PHI)
            before = terminator_of(function, predecessor(function, block_of(function, user), input_at.index));
        bool is_address = opcode_of(function, input) == OP_GLOBAL;
        set_operand(function, user, input_at.index,
                    (is_address ? compute_address : compute_float)(function, input, before));
    }
}

// A truth value in a register is 0 or 1 even if it is poison, so a select is no longer needed to hold that back.
static void spell_out_logic(Function *function, Value select) {
    Value condition = operand(function, select, 0), if_true = operand(function, select, 1),
          if_false = operand(function, select, 2);
    if (is_constant_equal_to(function, if_false, 0))
        rewrite_instruction(function, select, make_binary(OP_AND, TYPE_I1, condition, if_true));
    else if (is_constant_equal_to(function, if_true, 1))
        rewrite_instruction(function, select, make_binary(OP_OR, TYPE_I1, condition, if_false));
}

static void spell_out_operations(Function *function) {
    bool has_computed_constants = false;
    for (Value value = {function->value_count}; --value.index;) {
        Opcode opcode = opcode_of(function, value);
        if (!block_of(function, value).index) {
            has_computed_constants |= is_computed_constant(function, value);
        } else if (opcode_is_transfer(opcode) && !is_inline_transfer(function, value)) {
            call_transfer_routine(function, value);
        } else if (opcode == OP_SELECT) {
            if (instruction_of(function, value)->flags & FLAG_UNPREDICTABLE) function->has_unpredictable_choice = true;
            if (SAME(type_of(function, value), TYPE_I1)) spell_out_logic(function, value);
        } else if (opcode == OP_CALL) {
            uint32_t intrinsic = called_intrinsic(function, value);
            if (intrinsic == INTRINSIC_BUILTIN_SETJMP || intrinsic == INTRINSIC_BUILTIN_LONGJMP)
                spell_out_jump(function, value);
            else if (intrinsic == INTRINSIC_TARGET && string_is(direct_callee(function, value)->name, "llvm.arm.space"))
                turn_into_assembly(function, value, ".space ${1:c}", STRING("=r,i,X"));
        }
    }
    if (!has_computed_constants) return;
    FOR_EACH_BLOCK(block, function)
        FOR_EACH_INSTRUCTION(user, function, block) compute_constants(function, user);
    if (arm_target(function->target)->relocation_model == RELOCATION_PIC) share_thread_local_block(function);
}

static uint32_t most_table_entries(const ArmTarget *target) {
    bool has_no_place = ARM_HAS(&target->subtarget, EXECUTE_ONLY) && !ARM_HAS(&target->subtarget, V8M_BASELINE);
    return target->avoids_jump_tables || has_no_place ? 0 : MOST_TABLE_ENTRIES;
}

void prepare_for_selection(Function *function) {
    protect_stack(function);
    spell_out_operations(function);
    if (function->goal != GOAL_NONE) split_branch_conditions(function);
    lower_switches(function, most_table_entries(arm_target(function->target)));
    choose_tail_calls(function, is_possible_tail_call);
    remove_unreachable_blocks(function);
    shape_constant_edges(function);
    if (function->goal != GOAL_NONE) shape_loop_values(function); // last, so that its analyses serve selection too
}
