// The machine verifier. At every stage it checks the shape of the graph and of instructions. Once there is a frame,
// it follows the code forward, and checks IT blocks, flags, lr, sp, and reads of what a
// call has destroyed. A block is walked again only when less is known on entry, so the cost is about one walk.
//
// Two more checks come where their facts are: finishing refuses an instruction that the processor lacks, and the
// writer a branch or load that does not reach.
#include "arch/arm/passes/liveness.h"
#include "arch/arm/passes/passes.h"

#define REQUIRE(condition, fault) (UNLIKELY(!(condition)) ? arm_fail_on(function, instruction, fault) : (void)0)

static void check_operands(const MachineFunction *function, const MachineInstruction *instruction) {
    const OpcodeInfo *info = arm_info(instruction);
    REQUIRE(instruction->mc.operand_count >= info->operand_count, "operands are missing");
    for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
        Operand operand = instruction->mc.operands[position];
        REQUIRE(operand.kind != OPERAND_FRAME_SLOT || !function->has_frame, "a frame slot has no address");
        if (operand.kind != OPERAND_REGISTER) continue;
        REQUIRE(operand.value < ARM_REGISTER_COUNT || (!function->is_allocated && is_virtual_register(operand.value)),
                "a register is not allocated");
        if (position < info->operand_count)
            REQUIRE(!(operand.flags & OPERAND_DEFINED) == !(info->operands[position].role & ROLE_DEFINITION),
                    "an operand is not marked as its opcode says");
    }
}

static void check_kept_effects(const MachineFunction *function, const MachineInstruction *instruction) {
    const KeptEffects *kept = &instruction->effects;
    if (kept->form != arm_form_of(&instruction->mc)) return;
    MachineInstruction fresh = *instruction;
    arm_keep_effects(function, &fresh);
    REQUIRE(kept->reads == fresh.effects.reads && kept->writes == fresh.effects.writes &&
                kept->flags_written == fresh.effects.flags_written,
            "its effects have changed, and were not forgotten");
}

static void check_shape(const MachineFunction *function, const MachineBlock *block) {
    for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        REQUIRE((instruction->next ? instruction->next->previous : block->last) == instruction, "the list is broken");
        check_operands(function, instruction);
        check_kept_effects(function, instruction);
    }
    FOR_EACH(edge, &block->successors)
        if (!edge->target->predecessors.count) fail_internal("block%u lacks its predecessor", edge->target->index);
}

// Stack depths that are not numbers.
enum { DEPTH_VARIABLE = INT32_MAX, DEPTH_CONFLICTING = INT32_MAX - 1 };

// What is known at a point, over all the paths to it that have been followed.
typedef struct {
    RegisterMask destroyed; // by a call on every path
    int32_t depth;          // of sp below its value at entry
    uint8_t defined_flags;
    bool has_return_address; // in lr
    bool is_reached, is_pending;
} State;

typedef struct {
    const MachineFunction *function;
    bool trusts_liveness; // it then forgets what is not live, which spares most second walks
    RegisterMask writable;
    State *states; // at the start of each block, by index
    MachineBlockVector pending;
} Verifier;

static int32_t depth_after(const MachineInstruction *instruction, int32_t depth) {
    const OpcodeInfo *info = arm_info(instruction);
    if (depth >= DEPTH_CONFLICTING || instruction->mc.condition) return DEPTH_VARIABLE;
    if (info->implicit_writes & ARM_SP_UNIT) {
        int32_t size = (int32_t)count_ones(arm_operand(instruction, 0)) * info->access_size;
        return info->properties & PROPERTY_STORES ? depth + size : depth - size;
    }
    unsigned opcode = instruction->mc.opcode;
    if ((opcode != ARM_ADD_IMMEDIATE && opcode != ARM_SUB_IMMEDIATE) || arm_operand(instruction, 1) != ARM_SP)
        return DEPTH_VARIABLE;
    return (int32_t)((uint32_t)depth + (opcode == ARM_SUB_IMMEDIATE ? 1U : -1U) * arm_operand(instruction, 2));
}

static void check_return(const MachineFunction *function, const MachineInstruction *instruction, State state) {
    if (instruction->mc.opcode == ARM_POP_RETURN) {
        MachineInstruction taken = *instruction;
        taken.mc.condition = ARM_ALWAYS;
        state.depth = depth_after(&taken, state.depth);
        REQUIRE(arm_operand(instruction, 0) & ARM_CORE_BIT(ARM_PC), "a return does not load the pc");
    } else {
        REQUIRE(state.has_return_address, "lr may not hold the return address");
    }
    REQUIRE(state.depth == 0 || state.depth == DEPTH_VARIABLE, "sp is not restored");
}

static void check_stack_access(const MachineFunction *function, const MachineInstruction *instruction, State state) {
    REQUIRE(state.depth != DEPTH_CONFLICTING, "sp differs between the paths to here");
    const OpcodeInfo *info = arm_info(instruction);
    unsigned count = info->operand_count;
    if (count < 2 || info->operands[count - 1].type != ARM_TYPE_OFFSET || info->properties & PROPERTY_WRITEBACK) return;
    REQUIRE(arm_operand(instruction, count - 2) != ARM_SP || (int32_t)arm_operand(instruction, count - 1) >= 0,
            "an interrupt may overwrite memory below sp");
}

static void check_reads(const MachineFunction *function, const MachineInstruction *instruction, Resources reads,
                        State state) {
    if (reads.registers & ARM_SP_UNIT) check_stack_access(function, instruction, state);
    // An instruction with side effects may save the flags, whatever they are, and `sel` reads what the source says.
    REQUIRE(!(reads.flags & ~state.defined_flags & ~FLAG_LANES) || arm_has_property(instruction, PROPERTY_SIDE_EFFECTS),
            "flags are read that no instruction has set");
    RegisterMask suspect = reads.registers & state.destroyed & ~function->undefined;
    if (!suspect || instruction->mc.opcode == ARM_PUSH) return;
    if (instruction->call) suspect &= instruction->call->reads;
    for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
        Operand operand = instruction->mc.operands[position];
        if (operand.kind == OPERAND_REGISTER && operand.flags & OPERAND_UNDEFINED)
            suspect &= ~arm_register_units[operand.value];
    }
    REQUIRE(!suspect, "a register is read that a call has destroyed");
}

static void apply_writes(const Verifier *verifier, const MachineInstruction *instruction, Resources writes,
                         State *state) {
    const MachineFunction *function = verifier->function;
    const McInstruction *mc = &instruction->mc;
    bool is_call = arm_has_property(instruction, PROPERTY_CALL);
    if (is_call || mc->flag_mode == FLAGS_ANY)
        state->defined_flags &= (uint8_t)~writes.flags;
    else if (!mc->condition)
        state->defined_flags |= (uint8_t)writes.flags;

    state->destroyed &= ~writes.registers;
    if (is_call && !mc->condition) state->destroyed |= writes.registers & ~instruction->call->results;
    if (writes.registers & ARM_LR_UNIT)
        state->has_return_address = mc->opcode == ARM_POP || mc->attributes & ATTRIBUTE_FRAME_TEARDOWN;
    if (writes.registers & ARM_SP_UNIT && !instruction->call) state->depth = depth_after(instruction, state->depth);
    REQUIRE(!(writes.registers & ~verifier->writable) || instruction->call, "a register is changed that is not saved");
}

static void check_it_block(const MachineFunction *function, const MachineInstruction *it) {
    const MachineInstruction *instruction = it;
    int32_t mask = (int32_t)arm_operand(it, 1);
    for (unsigned position = 0; position < arm_it_length(mask); position++) {
        REQUIRE(instruction->next && !arm_has_property(instruction, PROPERTY_BRANCH | PROPERTY_CALL | PROPERTY_RETURN),
                "an IT block goes on after this");
        instruction = instruction->next;
        REQUIRE(instruction->mc.condition == arm_it_condition(arm_operand(it, 0), mask, position) &&
                    instruction->mc.opcode != ARM_B,
                "the condition is not that of the IT block");
    }
}

// Facts only ever weaken, so each block is queued a bounded number of times.
static void reach(Verifier *verifier, MachineBlock *block, State state) {
    State *known = &verifier->states[block->index];
    if (block->is_landing_pad) state.destroyed = 0;
    if (verifier->trusts_liveness) {
        state.defined_flags &= block->live_flags;
        state.destroyed &= block->live_in;
        state.has_return_address &= (block->live_in & ARM_LR_UNIT) != 0;
    }
    if (known->is_reached) {
        state.destroyed &= known->destroyed;
        state.defined_flags &= known->defined_flags;
        state.has_return_address &= known->has_return_address;
        if (state.depth != known->depth) state.depth = MAX(MAX(state.depth, known->depth), DEPTH_CONFLICTING);
        if (state.depth == known->depth && state.defined_flags == known->defined_flags &&
            state.has_return_address == known->has_return_address && state.destroyed == known->destroyed)
            return;
    }
    if (!known->is_pending) vector_push(verifier->function->scratch, &verifier->pending, block);
    state.is_reached = state.is_pending = true;
    *known = state;
}

static void check_exit(const MachineFunction *function, const MachineBlock *block) {
    const MachineInstruction *instruction = block->last;
    if (!block->successors.count) return;
    if (!instruction) fail_internal("block%u has successors but no branch", block->index);
    REQUIRE((arm_has_property(instruction, PROPERTY_BRANCH) && !instruction->mc.condition) ||
                (block->successors.count == 1 && block->successors.items[0].target->is_landing_pad),
            "a block with successors ends in this");
    for (; branch_target(function, instruction); instruction = instruction->previous) {
        bool is_listed = false;
        FOR_EACH(edge, &block->successors) is_listed |= edge->target == branch_target(function, instruction);
        REQUIRE(is_listed, "a branch has no edge");
    }
}

static void follow_if_pending(Verifier *verifier, const MachineBlock *block) {
    const MachineFunction *function = verifier->function;
    if (!verifier->states[block->index].is_pending) return;
    verifier->states[block->index].is_pending = false;
    State state = verifier->states[block->index];
    for (const MachineInstruction *instruction = block->first; instruction; instruction = step_forward(instruction)) {
        ResourceEffects effects = arm_effects(function, instruction);
        REQUIRE(!instruction->mc.condition || !arm_has_property(instruction, PROPERTY_UNPREDICABLE),
                "this cannot be conditional");
        if (instruction->mc.opcode == ARM_IT) check_it_block(function, instruction);
        check_reads(function, instruction, effects.reads, state);
        if (arm_has_property(instruction, PROPERTY_RETURN))
            check_return(function, instruction, state);
        else
            apply_writes(verifier, instruction, effects.writes, &state);
    }
    check_exit(function, block);
    FOR_EACH(edge, &block->successors) reach(verifier, edge->target, state);
}

static bool has_return(const MachineFunction *function) {
    for (uint32_t position = function->blocks.count; position--;) {
        const MachineInstruction *last = function->blocks.items[position]->last;
        if (last && arm_has_property(last, PROPERTY_RETURN)) return true;
    }
    return false;
}

void arm_verify_flow(const MachineFunction *function, bool trusts_liveness) {
    Verifier verifier = {function, trusts_liveness,
                         .states = NEW_ARRAY(function->scratch, State, function->blocks_by_index.count)};
    // A function that never returns need save nothing.
    verifier.writable = has_return(function) ? function->clobbers | function->frame.saved | function->frame.borrowed |
                                                   arm_target(function->target)->reserved | ARM_SP_UNIT | ARM_LR_UNIT
                                             : ~(RegisterMask)0;
    reach(&verifier, function->blocks.items[0], (State){.has_return_address = true});
    // In the order of the layout most blocks come after all their predecessors, and next to each other in memory.
    FOR_EACH_BLOCK_END(block, function) follow_if_pending(&verifier, *block);
    for (uint32_t next = 0; next < verifier.pending.count; next++)
        follow_if_pending(&verifier, verifier.pending.items[next]);
}

void arm_verify(MachineFunction *function) {
    FOR_EACH(block, &function->blocks) check_shape(function, *block);
    if (function->has_frame) arm_verify_flow(function, false);
}
