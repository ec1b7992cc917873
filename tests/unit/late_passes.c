// Runs single late passes on small pieces of allocated code, and shows the machine verifier faulty ones.
#include "unit.h"

#include "arch/arm/emit/emit.h"
#include "arch/arm/passes/liveness.h"
#include "arch/arm/passes/passes.h"
#include "ir/metadata.h"

static Module module;
static Arena arena, scratch;
static MachineFunction *function;
static MachineBlock *block;

#define R(number) use_of(ARM_R0 + (number))
#define D(number) definition_of(ARM_R0 + (number))
#define N(value) immediate_operand(value)
#define ADD(opcode, ...)                                                                                               \
    insert_machine_instruction(block, NULL, MACHINE_INSTRUCTION(function, ARM_##opcode, __VA_ARGS__))

enum { R12 = 12, SP, LR, PC, WORD_ALIGNED = 2 };

static void start(const char *triple, Goal goal) {
    module_destroy(&module);
    module = (Module){0};
    module_initialize(&module);
    metadata_initialize(&module);
    module.triple = string_from(triple);
    Interned signature = simple_signature(&module, TYPE_VOID, NULL, 0, (FunctionAttributes){FUNCTION_NOUNWIND});
    Function *source = function_create(&module, declare_function(&module, STRING("f"), signature), &arena, &scratch);
    source->target = arm_configure(&module, &(TargetOptions){0}, NULL);
    source->goal = goal;
    function = machine_function_create(source);
    function->is_allocated = true;
    function->clobbers = ARM_CALLER_SAVED;
    block = create_machine_block(function, 1);
}

static void start_m4(void) {
    start("thumbv7em-none-eabi", GOAL_MINIMUM_SIZE);
}

static MachineInstruction *with_call(MachineInstruction *instruction, CallInfo call) {
    instruction->call = arena_copy(&arena, &call, sizeof call);
    return instruction;
}

static void add_return(RegisterMask reads) {
    with_call(insert_machine_instruction(block, NULL, create_machine_instruction(function, ARM_RETURN, NULL, 0)),
              (CallInfo){reads});
}

static void add_call(void) {
    Operand callee = constant_operand(function, OPERAND_EXPRESSION, (MachineConstant){function->symbol});
    with_call(ADD(BL, callee), (CallInfo){.results = 1, .clobbers = ARM_CALLER_SAVED});
}

static void add_push(void) {
    function->frame.saved = 1 << 4 | 1 << LR;
    ADD(PUSH, register_list_operand(1 << 4 | 1 << LR))->mc.attributes = ATTRIBUTE_FRAME_SETUP;
}

static void add_pop(void) {
    with_call(ADD(POP_RETURN, register_list_operand(1 << 4 | 1 << PC)), (CallInfo){1});
}

static void add_branch(MachineBlock *target, ArmCondition condition) {
    ADD(B, block_operand(target))->mc.condition = (uint8_t)condition;
    add_machine_edge(function, block, target, CERTAIN / 2);
}

static void add_access(unsigned opcode, unsigned value, unsigned base, int offset, unsigned attributes) {
    MachineInstruction *access =
        MACHINE_INSTRUCTION(function, opcode, opcode == ARM_LDR_IMMEDIATE ? D(value) : R(value), R(base), N(offset));
    insert_machine_instruction(block, NULL, access)->mc.attributes = (uint16_t)attributes;
}

// Runs the pass, and compares the names of the opcodes, each with its condition or an S if it sets flags.
static void expect(void (*pass)(MachineFunction *), const char *expected) {
    arm_prepare_late_passes(function);
    if (pass != arm_reuse_values) arm_find_liveness(function);
    pass(function);
    arm_verify(function);
    Buffer text = {.arena = &arena};
    FOR_EACH(each, &function->blocks)
        FOR_EACH_MACHINE_INSTRUCTION(instruction, *each) {
            const McInstruction *mc = &instruction->mc;
            buffer_format(&text, "%s%s%s%s%s", text.count ? " " : "", arm_opcode_name(mc->opcode),
                          mc->condition ? "." : "", mc->condition ? arm_condition_names[mc->condition] : "",
                          mc->flag_mode == FLAGS_SET   ? ".S"
                          : mc->flag_mode == FLAGS_ANY ? ".any"
                                                       : "");
        }
    assert_string_equal(string_copy(&arena, buffer_string(&text)).data, expected);
}

static void finish(void *unused) {
    (void)unused;
    arm_prepare_late_passes(function);
    arm_find_liveness(function);
    arm_finish(function, &(TargetOptions){0}, OUTPUT_OBJECT, &arena);
}

static void expect_fault(const char *fault) {
    Failure failure;
    assert_false(attempt(finish, NULL, &failure));
    assert_int_equal(failure.kind, FAILURE_INTERNAL);
    if (!strstr(failure.message, fault)) fail_msg("%s", failure.message);
}

static void add_conditional_move(ArmCondition condition) {
    ADD(IT, N(condition), N(arm_it_mask(&(uint8_t){condition}, 1)));
    ADD(MOV_IMMEDIATE, D(0), N(1))->mc.condition = (uint8_t)condition;
}

TEST(verifier_follows_flags) {
    for (int fault = 0; fault < 3; fault++) {
        start_m4();
        add_push();
        if (fault == 2)
            ADD(TST_REGISTER, R(0), R(1)); // leaves V alone
        else
            ADD(CMP_REGISTER, R(0), R(1));
        if (fault == 0) add_call();
        if (fault == 1) ADD(MOV_IMMEDIATE, D(0), N(0))->mc.flag_mode = FLAGS_ANY;
        add_conditional_move(ARM_LT);
        add_pop();
        expect_fault("flags are read");
    }
}

TEST(verifier_checks_it_blocks) {
    start_m4();
    ADD(CMP_REGISTER, R(0), R(1));
    ADD(MOV_IMMEDIATE, D(0), N(1))->mc.condition = ARM_EQ;
    add_return(1);
    expect_fault("IT block");

    start_m4();
    ADD(CMP_REGISTER, R(0), R(1));
    add_conditional_move(ARM_EQ);
    block->last->mc.condition = ARM_NE;
    add_return(1);
    expect_fault("IT block");
}

TEST(verifier_follows_lr_and_saved_registers) {
    start_m4();
    MachineBlock *scratching = create_machine_block(function, 1), *exit = create_machine_block(function, 1);
    ADD(CMP_IMMEDIATE, R(0), N(0));
    add_branch(exit, ARM_EQ);
    add_branch(scratching, ARM_ALWAYS);
    block = scratching;
    ADD(MOV_IMMEDIATE, D(LR), N(0));
    add_branch(exit, ARM_ALWAYS);
    block = exit;
    add_return(0);
    expect_fault("lr may not hold");

    start_m4();
    ADD(MOV_IMMEDIATE, D(5), N(0));
    add_return(0);
    expect_fault("not saved");

    start_m4();
    add_push();
    add_call();
    ADD(MOV_REGISTER, D(0), R(2));
    add_pop();
    expect_fault("a call has destroyed");
}

TEST(verifier_follows_sp) {
    start_m4();
    add_push();
    ADD(SUB_IMMEDIATE, D(SP), R(SP), N(8));
    add_pop();
    expect_fault("sp is not restored");

    start_m4();
    add_access(ARM_STR_IMMEDIATE, 0, SP, -4, 0);
    add_return(0);
    expect_fault("below sp");
}

TEST(verifier_knows_the_processor) {
    start_m4();
    ADD(LDREXD, D(0), D(1), R(2));
    add_return(3);
    expect_fault("no such instruction");

    start_m4();
    ADD(MUL, D(0), R(SP), R(1));
    add_return(1);
    expect_fault("no such instruction");
}

TEST(short_forms_need_dead_flags) {
    start_m4();
    ADD(ADD_IMMEDIATE, D(2), R(2), N(1));
    ADD(CMP_REGISTER, R(0), R(1));
    ADD(ADD_IMMEDIATE, D(3), R(3), N(1));
    ADD(MOV_IMMEDIATE, D(0), N(1))->mc.condition = ARM_EQ;
    ADD(MOV_IMMEDIATE, D(0), N(2))->mc.condition = ARM_NE;
    add_return(15);
    expect(arm_narrow, "ADD_IMMEDIATE.any CMP_REGISTER ADD_IMMEDIATE IT MOV_IMMEDIATE.eq MOV_IMMEDIATE.ne RETURN");
}

static void compare_after_and(ArmCondition condition, const char *expected) {
    start_m4();
    ADD(AND_REGISTER, D(0), R(0), R(1));
    ADD(CMP_IMMEDIATE, R(0), N(0));
    ADD(MOV_IMMEDIATE, D(0), N(1))->mc.condition = (uint8_t)condition;
    add_return(1);
    expect(arm_improve_compares, expected);
}

TEST(compares_go_only_if_the_flags_agree) {
    compare_after_and(ARM_EQ, "AND_REGISTER.S MOV_IMMEDIATE.eq RETURN");
    compare_after_and(ARM_LT, "AND_REGISTER.S MOV_IMMEDIATE.mi RETURN");
    compare_after_and(ARM_GT, "AND_REGISTER CMP_IMMEDIATE MOV_IMMEDIATE.gt RETURN");
}

static void join_two_loads(const char *triple, unsigned attributes, RegisterMask live, const char *expected) {
    start(triple, GOAL_SPEED);
    add_access(ARM_LDR_IMMEDIATE, 0, 2, 0, attributes);
    add_access(ARM_LDR_IMMEDIATE, 1, 2, 4, attributes);
    add_return(live);
    expect(arm_join_accesses, expected);
}

TEST(only_plain_aligned_accesses_join) {
    const char *apart = "LDR_IMMEDIATE LDR_IMMEDIATE RETURN";
    join_two_loads("thumbv7em-none-eabi", WORD_ALIGNED, 3, "LDM_UPDATE RETURN");
    join_two_loads("thumbv7em-none-eabi", WORD_ALIGNED, 7, "LDM RETURN");
    join_two_loads("thumbv6m-none-eabi", WORD_ALIGNED, 7, apart); // its only form would change the live base
    join_two_loads("thumbv7em-none-eabi", 0, 3, apart);
    join_two_loads("thumbv7em-none-eabi", WORD_ALIGNED | ATTRIBUTE_VOLATILE, 3, apart);
}

TEST(joined_float_loads_leave_their_base) {
    start("thumbv7em-none-eabihf", GOAL_SPEED);
    for (int word = 0; word < 3; word++)
        ADD(VLDR_F32, definition_of(ARM_S0 + word), R(0), N(4 * word))->mc.attributes = WORD_ALIGNED;
    add_access(ARM_LDR_IMMEDIATE, 0, 0, 16, 0);
    add_return(1 | arm_register_units[ARM_Q0]);
    expect(arm_join_accesses, "VLDM_F32 LDR_IMMEDIATE RETURN");
}

TEST(steps_fold_into_accesses) {
    start_m4();
    add_access(ARM_LDR_IMMEDIATE, 2, 0, 0, 0);
    ADD(ADD_IMMEDIATE, D(1), R(1), N(4));
    add_access(ARM_STR_IMMEDIATE, 2, 1, 0, 0);
    ADD(ADD_IMMEDIATE, D(0), R(0), N(4));
    add_return(3);
    expect(arm_update_bases, "LDR_POST_INDEX STR_PRE_INDEX RETURN");
}

TEST(calls_end_what_is_known) {
    start_m4();
    add_push();
    for (int round = 0; round < 2; round++) {
        ADD(MOV_IMMEDIATE, D(4), N(7));
        ADD(MOV_IMMEDIATE, D(1), N(7));
        add_call();
    }
    add_pop();
    expect(arm_reuse_values, "PUSH MOV_IMMEDIATE MOV_IMMEDIATE BL MOV_IMMEDIATE BL POP_RETURN");
}

// Each side sets r0 to its own number, and then perhaps does the same as the other.
static void add_diamond(bool has_common_tail) {
    MachineBlock *sides[] = {create_machine_block(function, 0.5F), create_machine_block(function, 0.5F)};
    MachineBlock *exit = create_machine_block(function, 1);
    ADD(CMP_REGISTER, R(0), R(1));
    add_branch(sides[0], ARM_EQ);
    add_branch(sides[1], ARM_ALWAYS);
    for (int side = 0; side < 2; side++) {
        block = sides[side];
        ADD(MOV_IMMEDIATE, D(0), N(side));
        if (has_common_tail) add_access(ARM_STR_IMMEDIATE, 0, 2, 0, 0);
        add_branch(exit, ARM_ALWAYS);
    }
    block = exit;
    add_return(1);
}

TEST(diamonds_shrink) {
    start_m4();
    add_diamond(false);
    expect(arm_convert_ifs, "CMP_REGISTER MOV_IMMEDIATE.ne MOV_IMMEDIATE.eq RETURN");
    start_m4();
    add_diamond(true);
    expect(arm_merge_tails, "CMP_REGISTER B.eq B MOV_IMMEDIATE B MOV_IMMEDIATE B STR_IMMEDIATE RETURN");
}

TEST(hoisted_flags_stay_live) {
    start_m4();
    MachineBlock *sides[] = {create_machine_block(function, 0.5F), create_machine_block(function, 0.5F)};
    ADD(CMP_REGISTER, R(0), R(1));
    add_branch(sides[0], ARM_EQ);
    add_branch(sides[1], ARM_ALWAYS);
    for (int side = 0; side < 2; side++) {
        block = sides[side];
        ADD(VCMP_ZERO_F32, use_of(ARM_S0));
        insert_machine_instruction(block, NULL, create_machine_instruction(function, ARM_VMRS_FLAGS, NULL, 0));
        ADD(MOV_IMMEDIATE, D(0), N(side))->mc.condition = ARM_MI;
        add_return(1);
    }
    expect(arm_merge_tails,
           "VCMP_ZERO_F32 CMP_REGISTER B.eq B VMRS_FLAGS MOV_IMMEDIATE.mi RETURN VMRS_FLAGS MOV_IMMEDIATE.mi RETURN");
    arm_verify_flow(function, true);
}

TEST(loads_move_up_but_not_past_stores) {
    for (unsigned base = 1; base <= 2; base++) {
        start("armv7a-linux-gnueabihf", GOAL_SPEED);
        add_access(ARM_STR_IMMEDIATE, 3, base, 4, 0);
        add_access(ARM_LDR_IMMEDIATE, 0, 1, 0, 0);
        ADD(ADD_IMMEDIATE, D(0), R(0), N(1));
        add_return(1);
        expect(arm_schedule, base == 1 ? "LDR_IMMEDIATE STR_IMMEDIATE ADD_IMMEDIATE RETURN"
                                       : "STR_IMMEDIATE LDR_IMMEDIATE ADD_IMMEDIATE RETURN");
    }
}

static int set_up(void **state) {
    (void)state;
    module_initialize(&module);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verifier_follows_flags),
        cmocka_unit_test(verifier_checks_it_blocks),
        cmocka_unit_test(verifier_follows_lr_and_saved_registers),
        cmocka_unit_test(verifier_follows_sp),
        cmocka_unit_test(verifier_knows_the_processor),
        cmocka_unit_test(short_forms_need_dead_flags),
        cmocka_unit_test(compares_go_only_if_the_flags_agree),
        cmocka_unit_test(only_plain_aligned_accesses_join),
        cmocka_unit_test(joined_float_loads_leave_their_base),
        cmocka_unit_test(steps_fold_into_accesses),
        cmocka_unit_test(calls_end_what_is_known),
        cmocka_unit_test(diamonds_shrink),
        cmocka_unit_test(hoisted_flags_stay_live),
        cmocka_unit_test(loads_move_up_but_not_past_stores),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
