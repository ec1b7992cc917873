// Liveness of physical registers and of each flag. One walk sums up every block, and the sums are then iterated to a
// fixed point, which costs a few word operations for each visit of an edge.
#include "arch/arm/passes/liveness.h"

#include "arch/arm/passes/passes.h"

enum { LOOKAHEAD = 24 };

static void add_call_effects(const MachineFunction *function, const MachineInstruction *instruction,
                             ResourceEffects *effects) {
    const CallInfo *call = instruction->call;
    RegisterMask reads = call->reads | ARM_SP_UNIT;
    if (arm_has_property(instruction, PROPERTY_RETURN)) {
        // A return that pops hands over what it has just loaded.
        reads |= ~function->clobbers | (instruction->mc.opcode == ARM_POP_RETURN ? 0 : ARM_LR_UNIT);
        effects->reads.registers |= reads & ~effects->writes.registers;
        return;
    }
    if (call->landing_pad) reads |= call->landing_pad->live_in & ~call->clobbers;
    effects->reads.registers |= reads;
    effects->writes.registers |= call->clobbers;
    effects->writes.flags = ARM_ALL_FLAGS;
}

// Kept out of line, so that the usual instruction costs no saving of registers.
__attribute__((noinline)) static ResourceEffects unusual_effects(const MachineFunction *function,
                                                                 const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    RegisterMask reads = arm_info(instruction)->implicit_reads, writes = arm_info(instruction)->implicit_writes;
    for (unsigned position = 0; position < mc->operand_count; position++) {
        Operand operand = mc->operands[position];
        if (operand.kind == OPERAND_REGISTER)
            *(operand.flags & OPERAND_DEFINED ? &writes : &reads) |= arm_register_units[operand.value];
        if (operand.kind != OPERAND_REGISTER_LIST) continue;
        const OperandInfo *list = &arm_info(instruction)->operands[position];
        *(list->role & ROLE_DEFINITION ? &writes : &reads) |=
            arm_list_units(list->register_class, (uint32_t)operand.value);
    }
    ResourceEffects effects = {{reads, arm_flags_read(mc)}, {writes, arm_flags_written(mc)}};
    if (instruction->call) add_call_effects(function, instruction, &effects);
    effects.reads.registers &= ~ARM_FLAGS_UNIT;
    effects.writes.registers &= ~ARM_FLAGS_UNIT;
    return effects;
}

typedef struct {
    RegisterMask reads, writes;
    unsigned kinds; // a bit for each
} OperandEffects;

static inline void add_operand(OperandEffects *sum, const Operand *operand) {
    RegisterMask units = arm_register_units[operand->value & -(operand->kind == OPERAND_REGISTER)];
    RegisterMask written = units & -(RegisterMask)(operand->flags & OPERAND_DEFINED);
    sum->writes |= written;
    sum->reads |= units ^ written;
    sum->kinds |= 1U << operand->kind;
}

// A branch on the number or kinds of operands would often be mispredicted, so there is none for up to four of them:
// where there are fewer, some count twice.
ResourceEffects arm_effects(const MachineFunction *function, const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    OperandEffects sum = {arm_info(instruction)->implicit_reads, arm_info(instruction)->implicit_writes};
    unsigned count = mc->operand_count;
    if (count) {
        add_operand(&sum, &mc->operands[0]);
        add_operand(&sum, &mc->operands[count > 1]);
        add_operand(&sum, &mc->operands[count / 2]);
        add_operand(&sum, &mc->operands[count - 1]);
    }
    if (UNLIKELY(count > 4 || instruction->call || sum.kinds & 1U << OPERAND_REGISTER_LIST))
        return unusual_effects(function, instruction);
    return (ResourceEffects){{sum.reads & ~ARM_FLAGS_UNIT, arm_flags_read(mc)},
                             {sum.writes & ~ARM_FLAGS_UNIT, arm_flags_written(mc)}};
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
    for (const MachineInstruction *instruction = block->last; instruction; instruction = instruction->previous)
        live = arm_live_before(instruction, arm_effects(function, instruction), live);
    arm_set_live_in(block, live);
}

static BlockSummary sum_up(const MachineFunction *function, const MachineBlock *block) {
    BlockSummary summary = {0};
    for (const MachineInstruction *instruction = block->last; instruction; instruction = instruction->previous) {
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
