// Allocation reuses a register as soon as it is free, so an instruction could not rise above the last reader of the
// value before. Its result therefore moves to a register that is free from the first unscheduled node to the end of the
// value's life. The nodes that are left can then still run in their original order, so scheduling never gets stuck.
// Each search looks a bounded way ahead.
#include "arch/arm/passes/schedule/rename.h"

enum { LONGEST_LIFE = 40 };

ResourceEffects arm_node_effects(const MachineFunction *function, const ScheduleNode *node) {
    ResourceEffects sum = {0};
    for (const MachineInstruction *member = node->first; member != node->last->next; member = member->next) {
        ResourceEffects effects = arm_effects(function, member);
        if (member->mc.condition) effects.reads.registers |= effects.writes.registers;
        arm_add_effects(&sum, effects);
    }
    return sum;
}

static RegisterMask touched_by(const ScheduleNode *node) {
    return node->effects.reads.registers | node->effects.writes.registers;
}

// Whether every mention of `reg` is an operand that names just that register, and that could name another of its kind.
static bool mentions_freely(const MachineInstruction *instruction, Register reg) {
    const OpcodeInfo *info = arm_info(instruction);
    unsigned opcode = instruction->mc.opcode;
    bool is_pair = opcode == ARM_VMOV_FROM_SINGLES || opcode == ARM_VMOV_TO_SINGLES ||
                   (info->access_size == 8 && info->operands[0].register_class == ARM_CLASS_CORE);
    bool must_be_short = opcode == ARM_MUL && instruction->mc.flag_mode == FLAGS_SET;
    if (is_pair || must_be_short) return false;
    for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
        Operand operand = instruction->mc.operands[position];
        if (operand.kind == OPERAND_REGISTER_LIST) return false;
        if (operand.kind != OPERAND_REGISTER || !(arm_register_units[operand.value] & arm_register_units[reg]))
            continue;
        unsigned class = info->operands[position < info->operand_count ? position : 0].register_class;
        if ((Register)operand.value != reg || class != arm_class_of_register(reg)) return false;
    }
    return true;
}

static bool node_mentions_freely(const ScheduleNode *node, Register reg) {
    for (const MachineInstruction *member = node->first; member != node->last->next; member = member->next)
        if (!mentions_freely(member, reg)) return false;
    return true;
}

// Whether the node gives `reg` a value that could as well go in another register than the one that it reads.
static bool starts_value(const ScheduleNode *node, Register reg) {
    const MachineInstruction *instruction = node->first;
    const OpcodeInfo *info = arm_info(instruction);
    if (instruction->mc.condition || instruction->mc.operand_count != info->operand_count) return false;
    for (unsigned position = 0; position < info->definition_count; position++)
        if (arm_operand(instruction, position) == reg) return info->operands[position].tied == NOT_TIED;
    return false;
}

// The last node that has the value which `definition` puts in `reg`, if all of them can do with another register.
static ScheduleNode *find_end_of_life(ScheduleNode *definition, Register reg) {
    RegisterMask units = arm_register_units[reg];
    ScheduleNode *node = definition;
    for (unsigned steps = 0; node && !node->is_barrier && steps < LONGEST_LIFE; steps++, node = node->next) {
        if (touched_by(node) & units && !node_mentions_freely(node, reg)) return NULL;
        if (!(node->live_after & units) || (node != definition && starts_value(node, reg))) return node;
    }
    return NULL;
}

// The first register of the same kind as `reg` that lies within `free`.
static Register pick_register(Register reg, RegisterMask free) {
    Register first = reg >= ARM_Q0 ? ARM_Q0 : reg >= ARM_D0 ? ARM_D0 : reg >= ARM_S0 ? ARM_S0 : ARM_R0;
    unsigned count = first == ARM_R0 ? 13 : first == ARM_Q0 ? 16 : 32;
    for (Register other = first; other < first + count; other++)
        if (!(arm_register_units[other] & ~free)) return other;
    return ARM_NO_REGISTER;
}

Renaming arm_find_renaming(const MachineFunction *function, const ScheduleNode *front, ScheduleNode *node,
                           RegisterMask units) {
    RegisterMask reserved = arm_target(function->target)->reserved | arm_register_units[function->frame.pointer];
    Register old = ARM_NO_REGISTER;
    for (unsigned position = 0; position < arm_info(node->first)->definition_count; position++)
        if (!(units & ~arm_register_units[arm_operand(node->first, position)]))
            old = arm_operand(node->first, position);
    if (!old || units & reserved || !starts_value(node, old)) return (Renaming){0};
    ScheduleNode *last = find_end_of_life(node, old);
    if (!last) return (Renaming){0};
    RegisterMask taken = reserved | last->live_after;
    for (; front != last->next; front = front->next) taken |= touched_by(front);
    return (Renaming){old, pick_register(old, arm_scratch_registers(function) & ~taken), last};
}

static void rename_operands(const MachineFunction *function, ScheduleNode *node, Renaming renaming, bool in_inputs,
                            bool in_results) {
    for (MachineInstruction *member = node->first; member != node->last->next; member = member->next) {
        forget_effects(member);
        for (unsigned position = 0; position < member->mc.operand_count; position++) {
            Operand *operand = &member->mc.operands[position];
            if (operand->kind == OPERAND_REGISTER && (Register)operand->value == renaming.old &&
                (operand->flags & OPERAND_DEFINED ? in_results : in_inputs))
                operand->value = (int32_t)renaming.new;
        }
    }
    node->effects = arm_node_effects(function, node);
}

void arm_rename(const MachineFunction *function, ScheduleNode *node, Renaming renaming) {
    rename_operands(function, node, renaming, false, true);
    while (node != renaming.last) {
        node->live_after = (node->live_after & ~arm_register_units[renaming.old]) | arm_register_units[renaming.new];
        node = node->next;
        if (touched_by(node) & arm_register_units[renaming.old])
            rename_operands(function, node, renaming, true, !starts_value(node, renaming.old));
    }
}
