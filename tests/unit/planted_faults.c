// Compiles a function, and at each stage after its frame is laid out plants in turn each fault that a late pass could
// make at each instruction. The machine verifier must reject them all.
#include "unit.h"

#include "arch/arm/backend.h"
#include "arch/arm/passes/liveness.h"
#include "codegen/legalize/legalize.h"
#include "ir/metadata.h"
#include "llvm/read.h"

static const char TEXT[] = "declare i32 @g(i32, ptr)\n"
                           "define i32 @f(i32 %a, i32 %b) nounwind {\n"
                           "entry:\n"
                           "  %room = alloca [100 x i32]\n"
                           "  br label %loop\n"
                           "loop:\n"
                           "  %sum = phi i32 [%a, %entry], [%next, %loop]\n"
                           "  %x = call i32 @g(i32 %sum, ptr %room)\n"
                           "  %low = icmp slt i32 %x, %b\n"
                           "  %y = select i1 %low, i32 %a, i32 %x\n"
                           "  store volatile i32 %y, ptr %room\n"
                           "  %next = xor i32 %sum, %y\n"
                           "  %z = call i32 @g(i32 %next, ptr %room)\n"
                           "  %again = icmp ugt i32 %z, %b\n"
                           "  br i1 %again, label %loop, label %done\n"
                           "done:\n"
                           "  ret i32 %next\n"
                           "}\n";

// Each of these spoils the instruction, and returns false if it is not of the right kind.
typedef bool Fault(MachineInstruction *instruction);

static bool reads_sp(const McInstruction *mc) {
    return mc->operand_count == 3 && mc->operands[1].kind == OPERAND_REGISTER && mc->operands[1].value == ARM_SP;
}

static bool drop_comparison(MachineInstruction *instruction) {
    if (instruction->mc.opcode != ARM_CMP_REGISTER) return false;
    instruction->mc = (McInstruction){ARM_MOV_REGISTER, .operand_count = 2, .operands = instruction->mc.operands};
    instruction->mc.operands[0] = definition_of(ARM_R0);
    return true;
}

static bool misadjust_sp(MachineInstruction *instruction) {
    if (!reads_sp(&instruction->mc) || instruction->mc.operands[0].value != ARM_SP) return false;
    instruction->mc.operands[2].value += 8;
    return true;
}

static bool store_below_sp(MachineInstruction *instruction) {
    if (instruction->mc.opcode != ARM_STR_IMMEDIATE || !reads_sp(&instruction->mc)) return false;
    instruction->mc.operands[2].value = -4;
    return true;
}

static bool forget_saved_register(MachineInstruction *instruction) {
    if (instruction->mc.opcode != ARM_PUSH && instruction->mc.opcode != ARM_POP_RETURN) return false;
    instruction->mc.operands[0].value &= instruction->mc.operands[0].value - 1;
    return true;
}

static bool write_unsaved_register(MachineInstruction *instruction) {
    if (instruction->mc.opcode != ARM_MOV_REGISTER) return false;
    instruction->mc.operands[0].value = ARM_R11;
    return true;
}

static bool read_destroyed_register(MachineInstruction *instruction) {
    if (instruction->mc.opcode != ARM_CMP_REGISTER) return false;
    instruction->mc.operands[1].value = ARM_R12;
    return true;
}

static bool invert_it_block(MachineInstruction *instruction) {
    if (instruction->mc.opcode != ARM_IT) return false;
    instruction->mc.operands[0].value ^= 1;
    return true;
}

static bool branch_elsewhere(MachineInstruction *instruction) {
    if (instruction->mc.opcode != ARM_B) return false;
    instruction->mc.operands[0].value = 0;
    return true;
}

static Fault *const FAULTS[] = {drop_comparison,       misadjust_sp,           store_below_sp,
                                forget_saved_register, write_unsaved_register, read_destroyed_register,
                                invert_it_block,       branch_elsewhere};

static void verify(void *function) {
    ARM_BACKEND.verify(function);
}

static void plant_each_fault(MachineFunction *function, MachineInstruction *instruction, const char *stage,
                             unsigned *planted) {
    McInstruction sound = instruction->mc;
    for (size_t index = 0; index < COUNT_OF(FAULTS); index++) {
        instruction->mc.operands = arena_copy(function->arena, sound.operands, sound.operand_count * sizeof(Operand));
        Failure failure;
        if (FAULTS[index](instruction)) {
            forget_effects(instruction);
            if (attempt(verify, function, &failure)) fail_msg("fault %zu passes after '%s'", index, stage);
            assert_int_equal(failure.kind, FAILURE_INTERNAL);
            planted[index]++;
        }
        instruction->mc = sound;
        forget_effects(instruction);
    }
}

typedef struct {
    const char *triple;
    unsigned planted[COUNT_OF(FAULTS)];
} Trial;

static void compile_with_faults(void *context) {
    Trial *trial = context;
    Module module = {0};
    Arena arena = {0}, scratch = {0};
    module_initialize(&module);
    metadata_initialize(&module);
    String name = string_from(trial->triple);
    read_module(&module, "text", string_from(TEXT), &(ReadOptions){name, string_from(ARM_BACKEND.data_layout(name))});
    Function *source = read_body(find_symbol(&module, STRING("f")), &arena, &scratch);
    source->target = ARM_BACKEND.configure(&module, &(TargetOptions){0}, NULL);
    source->goal = GOAL_SPEED;
    legalize(source);
    MachineFunction *function = ARM_BACKEND.select(source);
    for (const MachinePass *pass = ARM_BACKEND.passes; pass->name; pass++) {
        pass->run(function);
        verify(function);
        if (!function->has_frame) continue;
        FOR_EACH(block, &function->blocks)
            FOR_EACH_MACHINE_INSTRUCTION(instruction, *block)
                plant_each_fault(function, instruction, pass->name, trial->planted);
    }
    arena_destroy(&arena);
    arena_destroy(&scratch);
    module_destroy(&module);
}

TEST(the_verifier_catches_faults_after_every_late_pass) {
    static const char *const TRIPLES[] = {"thumbv7em-none-eabi", "thumbv6m-none-eabi", "armv7a-linux-gnueabihf"};
    Trial trial = {0};
    for (size_t index = 0; index < COUNT_OF(TRIPLES); index++) {
        Failure failure;
        trial.triple = TRIPLES[index];
        if (!attempt(compile_with_faults, &trial, &failure)) fail_msg("%s", failure.message);
    }
    for (size_t index = 0; index < COUNT_OF(FAULTS); index++)
        if (!trial.planted[index]) fail_msg("fault %zu found no place", index);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_verifier_catches_faults_after_every_late_pass)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
