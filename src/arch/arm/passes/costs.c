// Estimates of size and time. Sizes come from the encoder wherever an instruction is real.
#include "arch/arm/passes/costs.h"

#include "arch/arm/isa/encoder.h"

static unsigned size_in_mode(const ArmSubtarget *subtarget, McInstruction mc, FlagMode mode) {
    if (mc.flag_mode != FLAGS_SET && arm_opcode_info[mc.opcode].flags_settable) mc.flag_mode = (uint8_t)mode;
    return arm_instruction_size(subtarget, &mc);
}

unsigned arm_estimated_size(const MachineFunction *function, const MachineInstruction *instruction) {
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    if (!arm_is_thumb(subtarget)) return 4;
    switch (instruction->mc.opcode) {
    case ARM_RETURN:
    case ARM_TAIL_CALL_REGISTER: return 2;
    case ARM_POP_RETURN: return arm_operand(instruction, 0) & ~(ARM_LOW_UNITS | ARM_CORE_BIT(ARM_PC)) ? 4 : 2;
    case ARM_LOAD_CONSTANT: {
        bool is_large_number =
            instruction->mc.operands[1].kind == OPERAND_IMMEDIATE && arm_operand(instruction, 1) > 255;
        return arm_is_low_register(arm_operand(instruction, 0)) && !is_large_number ? 2 : 4;
    }
    default: {
        unsigned size = size_in_mode(subtarget, instruction->mc, FLAGS_ANY);
        return size ? size : 4;
    }
    }
}

bool arm_needs_dead_flags(const MachineFunction *function, const MachineInstruction *instruction) {
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    const McInstruction *mc = &instruction->mc;
    if (mc->opcode == ARM_LOAD_CONSTANT) return arm_is_thumb1(subtarget) && mc->operands[1].kind == OPERAND_IMMEDIATE;
    if (mc->condition || mc->flag_mode == FLAGS_SET || !arm_has_property(instruction, PROPERTY_NARROW_SETS_FLAGS) ||
        !arm_is_thumb(subtarget))
        return false;
    return size_in_mode(subtarget, *mc, FLAGS_ANY) == 2 && size_in_mode(subtarget, *mc, FLAGS_PRESERVE) != 2;
}
