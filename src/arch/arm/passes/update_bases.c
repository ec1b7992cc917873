// Folds a step of a base register into a nearby load or store, as pre- or post-indexing. Selection forms most of
// these; allocation brings together the rest. Each step looks a few instructions each way.
#include "arch/arm/isa/encoder.h"
#include "arch/arm/passes/costs.h"
#include "arch/arm/passes/passes.h"

enum { WINDOW = 8 };

#define INDEXED_FORMS(NAME)                                                                                            \
    case ARM_##NAME##_IMMEDIATE: return is_before ? ARM_##NAME##_PRE_INDEX : ARM_##NAME##_POST_INDEX

// `is_before` is for an access at the new value of the base. 0 if there is no such form.
static unsigned indexed_opcode(unsigned opcode, bool is_before) {
    switch (opcode) {
        INDEXED_FORMS(LDR);
        INDEXED_FORMS(LDRB);
        INDEXED_FORMS(LDRH);
        INDEXED_FORMS(LDRSB);
        INDEXED_FORMS(LDRSH);
        INDEXED_FORMS(LDRD);
        INDEXED_FORMS(STR);
        INDEXED_FORMS(STRB);
        INDEXED_FORMS(STRH);
        INDEXED_FORMS(STRD);
    default: return 0;
    }
}

// A list of one register, which can only go up after the access or down before it.
static MachineInstruction *updating_float_access(MachineFunction *function, const MachineInstruction *access,
                                                 int32_t step, bool is_before) {
    static const uint16_t OPCODES[2][2][2] = {
        {{ARM_VSTM_UPDATE_F32, ARM_VSTMDB_UPDATE_F32}, {ARM_VLDM_UPDATE_F32, ARM_VLDMDB_UPDATE_F32}},
        {{ARM_VSTM_UPDATE_F64, ARM_VSTMDB_UPDATE_F64}, {ARM_VLDM_UPDATE_F64, ARM_VLDMDB_UPDATE_F64}}};
    int32_t size = arm_info(access)->access_size;
    if (step != (is_before ? -size : size) || access->mc.attributes & ATTRIBUTE_VOLATILE) return NULL;
    Register base = arm_operand(access, 1);
    uint32_t list = 1U << (arm_operand(access, 0) - (size == 8 ? ARM_D0 : ARM_S0));
    return MACHINE_INSTRUCTION(function, OPCODES[size == 8][arm_has_property(access, PROPERTY_LOADS)][is_before],
                               definition_of(base), use_of(base), register_list_operand(list));
}

static MachineInstruction *updating_access(MachineFunction *function, const MachineInstruction *access, int32_t step,
                                           bool is_before) {
    unsigned opcode = access->mc.opcode;
    if (opcode == ARM_VLDR_F32 || opcode == ARM_VLDR_F64 || opcode == ARM_VSTR_F32 || opcode == ARM_VSTR_F64)
        return updating_float_access(function, access, step, is_before);
    if (!indexed_opcode(opcode, is_before)) return NULL;
    // The new base comes after the values that are loaded, and before those that are stored.
    const OpcodeInfo *info = arm_info(access);
    Operand operands[MAX_FIXED_OPERANDS];
    unsigned count = 0;
    for (unsigned position = 0; position + 1 < info->operand_count; position++) {
        if (position == info->definition_count)
            operands[count++] = definition_of(arm_operand(access, info->operand_count - 2U));
        operands[count++] = access->mc.operands[position];
    }
    operands[count++] = immediate_operand(step);
    return create_machine_instruction(function, indexed_opcode(opcode, is_before), operands, count);
}

// The nearest instruction on one side of the step that has to do with the base.
static MachineInstruction *find_neighbour(const MachineFunction *function, MachineInstruction *step, bool looks_ahead) {
    RegisterMask base = ARM_CORE_BIT(arm_operand(step, 0));
    MachineInstruction *instruction = step;
    for (unsigned steps = 0; steps < WINDOW && (instruction = looks_ahead ? instruction->next : instruction->previous);
         steps++) {
        if (instruction->call) return NULL;
        ResourceEffects effects = arm_effects(function, instruction);
        if ((effects.reads.registers | effects.writes.registers) & base) return instruction;
    }
    return NULL;
}

static bool fold_step(MachineFunction *function, MachineBlock *block, MachineInstruction *step, bool looks_ahead) {
    MachineInstruction *access = find_neighbour(function, step, looks_ahead);
    if (!access || access->mc.condition || !arm_info(access)->access_size || arm_info(access)->operand_count < 3)
        return false;
    unsigned count = arm_info(access)->operand_count;
    Register base = arm_operand(step, 0);
    if (access->mc.operands[count - 1].kind != OPERAND_IMMEDIATE || arm_operand(access, count - 2) != base ||
        arm_operand(access, 0) == base)
        return false;
    int32_t amount = (int32_t)(step->mc.opcode == ARM_ADD_IMMEDIATE ? arm_operand(step, 2) : -arm_operand(step, 2));
    int64_t from_old_base = (int32_t)arm_operand(access, count - 1) + (looks_ahead ? (int64_t)amount : 0);
    if (from_old_base && from_old_base != amount) return false;
    MachineInstruction *folded = updating_access(function, access, amount, from_old_base);
    if (!folded || !arm_instruction_size(arm_subtarget_of(function->target), &folded->mc)) return false;
    folded->mc.attributes = access->mc.attributes;
    access->mc = folded->mc;
    remove_machine_instruction(block, step);
    return true;
}

static bool is_step(const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    return (mc->opcode == ARM_ADD_IMMEDIATE || mc->opcode == ARM_SUB_IMMEDIATE) &&
           arm_operand(instruction, 0) == arm_operand(instruction, 1) && !mc->condition && mc->flag_mode != FLAGS_SET &&
           arm_is_computation(instruction);
}

void arm_update_bases(MachineFunction *function) {
    if (arm_is_thumb1(arm_subtarget_of(function->target))) return;
    FOR_EACH(block, &function->blocks)
        FOR_EACH_MACHINE_INSTRUCTION(instruction, *block)
            if (is_step(instruction) && !fold_step(function, *block, instruction, false))
                fold_step(function, *block, instruction, true);
}
