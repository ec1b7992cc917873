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
__attribute__((noinline)) static ResourceEffects with_lists_and_call(const MachineFunction *function,
                                                                     const MachineInstruction *instruction,
                                                                     RegisterMask reads, RegisterMask writes) {
    const McInstruction *mc = &instruction->mc;
    for (unsigned position = 0; position < mc->operand_count; position++) {
        if (mc->operands[position].kind != OPERAND_REGISTER_LIST) continue;
        const OperandInfo *list = &arm_info(instruction)->operands[position];
        *(list->role & ROLE_DEFINITION ? &writes : &reads) |=
            arm_list_units(list->register_class, arm_operand(instruction, position));
    }
    ResourceEffects effects = {{reads, arm_flags_read(mc)}, {writes, arm_flags_written(mc)}};
    if (instruction->call) add_call_effects(function, instruction, &effects);
    effects.reads.registers &= ~ARM_FLAGS_UNIT;
    effects.writes.registers &= ~ARM_FLAGS_UNIT;
    return effects;
}

ResourceEffects arm_effects(const MachineFunction *function, const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    RegisterMask reads = arm_info(instruction)->implicit_reads, writes = arm_info(instruction)->implicit_writes;
    bool is_unusual = instruction->call;
    for (const Operand *operand = mc->operands, *end = operand + mc->operand_count; operand != end; operand++) {
        if (operand->kind != OPERAND_REGISTER)
            is_unusual |= operand->kind == OPERAND_REGISTER_LIST;
        else if (operand->flags & OPERAND_DEFINED)
            writes |= arm_register_units[operand->value];
        else
            reads |= arm_register_units[operand->value];
    }
    if (UNLIKELY(is_unusual)) return with_lists_and_call(function, instruction, reads, writes);
    return (ResourceEffects){{reads & ~ARM_FLAGS_UNIT, arm_flags_read(mc)},
                             {writes & ~ARM_FLAGS_UNIT, arm_flags_written(mc)}};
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

static void set_live_in(MachineBlock *block, Resources live) {
    block->live_in = live.registers;
    block->live_flags = (uint8_t)live.flags;
}

void arm_update_live_in(const MachineFunction *function, MachineBlock *block) {
    Resources live = arm_live_out(block);
    for (const MachineInstruction *instruction = block->last; instruction; instruction = instruction->previous)
        live = arm_live_before(instruction, arm_effects(function, instruction), live);
    set_live_in(block, live);
}

// Sets the block's live_in to what it reads itself, and returns what it surely overwrites on every way out.
static Resources sum_up(const MachineFunction *function, MachineBlock *block) {
    Resources live = {0}, killed = {0};
    for (const MachineInstruction *instruction = block->last; instruction; instruction = instruction->previous) {
        ResourceEffects effects = arm_effects(function, instruction);
        live = arm_live_before(instruction, effects, live);
        if (UNLIKELY(instruction->call) && instruction->call->landing_pad) killed = (Resources){0};
        if (instruction->mc.condition) continue;
        killed.registers |= effects.writes.registers;
        killed.flags |= effects.writes.flags;
    }
    set_live_in(block, live);
    return killed;
}

void arm_find_liveness(MachineFunction *function) {
    uint32_t bound = function->blocks_by_index.count;
    Resources *killed = NEW_UNINITIALIZED(function->scratch, Resources, bound);
    bool *is_pending = NEW_UNINITIALIZED(function->scratch, bool, bound);
    MachineBlock **pending = NEW_UNINITIALIZED(function->scratch, MachineBlock *, bound);
    uint32_t count = 0;
    FOR_EACH(block, &function->blocks) {
        killed[(*block)->index] = sum_up(function, *block);
        is_pending[(*block)->index] = true;
        pending[count++] = *block;
    }
    while (count) {
        MachineBlock *block = pending[--count];
        is_pending[block->index] = false;
        Resources out = arm_live_out(block), old = arm_live_in(block);
        Resources live = {old.registers | (out.registers & ~killed[block->index].registers),
                          old.flags | (out.flags & ~killed[block->index].flags)};
        if (live.registers == old.registers && live.flags == old.flags) continue;
        set_live_in(block, live);
        FOR_EACH(predecessor, &block->predecessors) {
            if (is_pending[(*predecessor)->index]) continue;
            is_pending[(*predecessor)->index] = true;
            pending[count++] = *predecessor;
        }
    }
}

// On a path that only throws, a saved register may look dead before it is saved.
RegisterMask arm_scratch_registers(const MachineFunction *function) {
    RegisterMask usable = function->clobbers;
    if (function_has(function->source, FUNCTION_NOUNWIND))
        usable |= function->frame.saved & ~arm_register_units[arm_frame_pointer(arm_subtarget_of(function->target))];
    return usable & ~(arm_target(function->target)->reserved | ARM_LR_UNIT | ARM_FLAGS_UNIT);
}

static void remove_markers(MachineFunction *function, MachineBlock *block) {
    FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
        unsigned opcode = instruction->mc.opcode;
        if (opcode == MACHINE_UNDEFINED) function->undefined |= arm_register_units[arm_operand(instruction, 0)];
        if (opcode == MACHINE_UNDEFINED || opcode == MACHINE_LIFETIME_START || opcode == MACHINE_LIFETIME_END)
            remove_machine_instruction(block, instruction);
    }
}

void arm_prepare_late_passes(MachineFunction *function) {
    FOR_EACH(block, &function->blocks) remove_markers(function, *block);
    refresh_machine_graph(function);
    function->has_frame = true;
    // Floating-point latencies are long, and hiding them takes more registers than allocation needed.
    RegisterMask singles = low_mask(16) << 16;
    if (arm_is_scheduled(function) && arm_subtarget_of(function->target)->tuning >= ARM_TUNE_M7 && count_ones(function->clobbers & singles) > 2 &&
        !arm_target(function->target)->interrupt)
        function->clobbers |= singles;
}
