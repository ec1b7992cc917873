// Liveness of physical registers and of each flag. One walk sums up every block, and the sums are then iterated to a
// fixed point, which costs a few word operations for each visit of an edge.
#include "arch/arm/passes/liveness.h"

#include "arch/arm/passes/passes.h"

enum { LOOKAHEAD = 24 };

// Those of a return or an invoke depend on more than the instruction, so they get no form.
static void add_call_effects(const MachineFunction *function, const MachineInstruction *instruction,
                             KeptEffects *effects) {
    const CallInfo *call = instruction->call;
    RegisterMask reads = call->reads | ARM_SP_UNIT;
    if (arm_has_property(instruction, PROPERTY_RETURN)) {
        // A return that pops hands over what it has just loaded.
        reads |= ~function->clobbers | (instruction->mc.opcode == ARM_POP_RETURN ? 0 : ARM_LR_UNIT);
        effects->reads |= reads & ~effects->writes;
        effects->form = 0;
        return;
    }
    if (call->landing_pad) {
        reads |= call->landing_pad->live_in & ~call->clobbers;
        effects->form = 0;
    }
    effects->reads |= reads;
    effects->writes |= call->clobbers;
    effects->flags_written = ARM_ALL_FLAGS;
}

void arm_keep_effects(const MachineFunction *function, MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    const OpcodeInfo *info = arm_info(instruction);
    KeptEffects effects = {info->implicit_reads, info->implicit_writes, arm_form_of(mc), (uint8_t)arm_flags_read(mc),
                           (uint8_t)arm_flags_written(mc)};
    if (mc->opcode == ARM_B) {
        instruction->effects = effects;
        return;
    }
    for (const Operand *operand = mc->operands, *end = operand + mc->operand_count; operand < end; operand++) {
        RegisterMask units = arm_register_units[operand->value & -(operand->kind == OPERAND_REGISTER)];
        bool is_written = operand->flags & OPERAND_DEFINED;
        if (UNLIKELY(operand->kind == OPERAND_REGISTER_LIST)) {
            const OperandInfo *list = &info->operands[operand - mc->operands];
            units = arm_list_units(list->register_class, (uint32_t)operand->value);
            is_written = list->role & ROLE_DEFINITION;
        }
        effects.writes |= units & -(RegisterMask)is_written;
        effects.reads |= units & ~-(RegisterMask)is_written;
    }
    if (instruction->call) add_call_effects(function, instruction, &effects);
    effects.reads &= ~ARM_FLAGS_UNIT;
    effects.writes &= ~ARM_FLAGS_UNIT;
    instruction->effects = effects;
}

Resources arm_live_after(const MachineFunction *function, const MachineBlock *block,
                         const MachineInstruction *instruction, Resources asked) {
    Resources live = {0};
    for (unsigned steps = 0; (instruction = instruction->next); steps++) {
        if (steps == LOOKAHEAD) return (Resources){live.registers | asked.registers, live.flags | asked.flags};
        ResourceEffects effects = arm_effects(function, instruction);
        live.registers |= asked.registers & effects.reads.registers;
        live.flags |= asked.flags & effects.reads.flags;
        if (!instruction->mc.condition) {
            asked.registers &= ~effects.writes.registers;
            asked.flags &= ~effects.writes.flags;
        }
        if (!(asked.registers & ~live.registers) && !(asked.flags & ~live.flags)) return live;
    }
    Resources out = arm_live_out(block);
    return (Resources){live.registers | (asked.registers & out.registers), live.flags | (asked.flags & out.flags)};
}

void arm_update_live_in(const MachineFunction *function, MachineBlock *block) {
    Resources live = arm_live_out(block);
    for (const MachineInstruction *instruction = block->last; instruction; instruction = step_backward(instruction))
        live = arm_live_before(instruction, arm_effects(function, instruction), live);
    arm_set_live_in(block, live);
}

static BlockSummary sum_up(const MachineFunction *function, const MachineBlock *block) {
    BlockSummary summary = {0};
    for (const MachineInstruction *instruction = block->last; instruction; instruction = step_backward(instruction)) {
        ResourceEffects effects = arm_effects(function, instruction);
        if (UNLIKELY(instruction->call)) {
            if (instruction->call->landing_pad) summary.killed = (Resources){0};
        } else {
            RegisterMask unread = effects.writes.registers & ~summary.reads.registers & ~ARM_SP_UNIT;
            summary.unread |= unread;
            summary.has_waste |= (unread & summary.killed.registers) != 0;
            summary.has_waste |=
                !effects.writes.registers & (effects.writes.flags != 0) & !(effects.writes.flags & summary.reads.flags);
        }
        summary.reads = arm_live_before(instruction, effects, summary.reads);
        if (instruction->mc.condition) continue;
        summary.killed.registers |= effects.writes.registers;
        summary.killed.flags |= effects.writes.flags;
    }
    return summary;
}

BlockSummary *arm_find_liveness(MachineFunction *function) {
    uint32_t bound = function->blocks_by_index.count;
    BlockSummary *summaries = NEW_UNINITIALIZED(function->scratch, BlockSummary, bound);
    bool *is_pending = NEW_UNINITIALIZED(function->scratch, bool, bound);
    MachineBlock **pending = NEW_UNINITIALIZED(function->scratch, MachineBlock *, bound);
    uint32_t count = function->blocks.count, first = 0, end = count;
    FOR_EACH(block, &function->blocks) {
        summaries[(*block)->index] = sum_up(function, *block);
        arm_set_live_in(*block, summaries[(*block)->index].reads);
        is_pending[(*block)->index] = true;
        pending[--end] = *block;
    }
    // In a queue, a block with many successors waits until they have all changed.
    for (uint32_t waiting = count; waiting;) {
        MachineBlock *block = pending[first];
        first = first + 1 < count ? first + 1 : 0;
        waiting--;
        is_pending[block->index] = false;
        Resources old = arm_live_in(block), live = arm_live_at_start(&summaries[block->index], arm_live_out(block));
        if (live.registers == old.registers && live.flags == old.flags) continue;
        arm_set_live_in(block, live);
        FOR_EACH(predecessor, &block->predecessors) {
            if (is_pending[(*predecessor)->index]) continue;
            is_pending[(*predecessor)->index] = true;
            pending[end] = *predecessor;
            end = end + 1 < count ? end + 1 : 0;
            waiting++;
        }
    }
    return summaries;
}

// On a path that only throws, a saved register may look dead before it is saved.
RegisterMask arm_scratch_registers(const MachineFunction *function) {
    RegisterMask usable = function->clobbers;
    if (function_has(function->source, FUNCTION_NOUNWIND))
        usable |= function->frame.saved & ~arm_register_units[arm_frame_pointer(arm_subtarget_of(function->target))];
    return usable & ~(arm_target(function->target)->reserved | ARM_LR_UNIT | ARM_FLAGS_UNIT);
}

void arm_prepare_late_passes(MachineFunction *function) {
    // Floating-point latencies are long, and hiding them takes more registers than allocation needed.
    RegisterMask singles = low_mask(16) << 16;
    if (arm_is_scheduled(function) && arm_subtarget_of(function->target)->tuning >= ARM_TUNE_M7 &&
        count_ones(function->clobbers & singles) > 2 && !arm_target(function->target)->interrupt)
        function->clobbers |= singles;
}
