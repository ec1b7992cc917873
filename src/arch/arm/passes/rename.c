// Allocation reuses a register as soon as it is free, so a load cannot move above the last reader of the value before.
// Here a value that lives for a few instructions within a block moves to the free register that has been idle the
// longest. Each instruction looks a bounded way ahead.
#include "arch/arm/passes/rename.h"

enum { LONGEST_LIFE = 12, RECENT = 6, UNIT_COUNT = 64 };

// Whether every mention of `reg` is an operand that names just that register, and that could name another.
static bool mentions_freely(const MachineInstruction *instruction, Register reg) {
    const OpcodeInfo *info = arm_info(instruction);
    if (instruction->call || instruction->mc.condition ||
        info->properties & (PROPERTY_WRITEBACK | PROPERTY_SIDE_EFFECTS) || info->access_size == 8 ||
        instruction->mc.opcode == ARM_VMOV_FROM_SINGLES)
        return false;
    for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
        Operand operand = instruction->mc.operands[position];
        if (operand.kind == OPERAND_REGISTER_LIST) return false;
        if (operand.kind != OPERAND_REGISTER || !(arm_register_units[operand.value] & arm_register_units[reg]))
            continue;
        if ((Register)operand.value != reg || position >= info->operand_count ||
            info->operands[position].tied != NOT_TIED)
            return false;
    }
    return true;
}

// The last reader of what `definition` writes, if the value can be renamed. `touched` gets all that is used up to it.
static MachineInstruction *find_end_of_life(const MachineFunction *function, const MachineBlock *block,
                                            MachineInstruction *definition, RegisterMask *touched) {
    Register reg = arm_operand(definition, 0);
    RegisterMask unit = arm_register_units[reg], passed = 0;
    MachineInstruction *last = NULL, *instruction = definition->next;
    for (unsigned steps = 0; instruction && steps < LONGEST_LIFE; steps++, instruction = instruction->next) {
        ResourceEffects effects = arm_effects(function, instruction);
        passed |= effects.reads.registers | effects.writes.registers;
        if (!((effects.reads.registers | effects.writes.registers) & unit)) continue;
        if (instruction->mc.condition) return NULL;
        if (effects.reads.registers & unit) {
            if (!mentions_freely(instruction, reg)) return NULL;
            last = instruction;
            *touched = passed;
        }
        if (effects.writes.registers & unit) return last;
    }
    return last && !arm_live_after(function, block, last, (Resources){unit}).registers ? last : NULL;
}

static void rename_value(MachineInstruction *definition, const MachineInstruction *last, Register replacement) {
    int32_t old = definition->mc.operands[0].value;
    definition->mc.operands[0].value = (int32_t)replacement;
    for (MachineInstruction *instruction = definition->next; instruction != last->next; instruction = instruction->next)
        for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
            Operand *operand = &instruction->mc.operands[position];
            if (operand->kind == OPERAND_REGISTER && operand->value == old && !(operand->flags & OPERAND_DEFINED))
                operand->value = (int32_t)replacement;
        }
}

// `times` says, by unit, when each was last used. Core registers and singles are numbered as their units are.
static void rename_result(const MachineFunction *function, const MachineBlock *block, MachineInstruction *definition,
                          const uint32_t *times, uint32_t now) {
    Register reg = arm_operand(definition, 0);
    if (reg >= ARM_D0 || reg == ARM_SP || !times[reg - ARM_R0] || now - times[reg - ARM_R0] > RECENT ||
        !mentions_freely(definition, reg) ||
        definition->mc.attributes & (ATTRIBUTE_FRAME_SETUP | ATTRIBUTE_FRAME_TEARDOWN) ||
        reg == function->frame.pointer)
        return;
    RegisterMask touched = 0, bank = arm_is_core_register(reg) ? low_mask(13) : low_mask(32) << 16;
    // A value that is made from the register's last one has to wait for it anyway.
    if (arm_effects(function, definition).reads.registers & arm_register_units[reg] ||
        arm_register_units[reg] & arm_target(function->target)->reserved)
        return;
    const MachineInstruction *last = find_end_of_life(function, block, definition, &touched);
    if (!last) return;
    RegisterMask candidates =
        arm_scratch_registers(function) & bank & ~touched & ~arm_effects(function, definition).reads.registers;
    if (!candidates) return;
    uint64_t best = reg - ARM_R0;
    FOR_EACH_BIT(unit, candidates & ~arm_live_after(function, block, last, (Resources){candidates}).registers)
        if (times[unit] < times[best]) best = unit;
    rename_value(definition, last, ARM_R0 + (Register)best);
}

void arm_rename_registers(const MachineFunction *function, MachineBlock *block) {
    uint32_t times[UNIT_COUNT] = {0}, now = 0;
    FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
        if (arm_info(instruction)->definition_count == 1) rename_result(function, block, instruction, times, now);
        now++;
        if (instruction->call) continue;
        ResourceEffects effects = arm_effects(function, instruction);
        FOR_EACH_BIT(unit, effects.reads.registers | effects.writes.registers) times[unit] = now;
    }
}
