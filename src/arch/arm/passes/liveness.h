// What allocated instructions do to registers and flags, and which of those are live.
#pragma once

#include "arch/arm/isa/opcodes.h"
#include "arch/arm/lower/target.h"
#include "codegen/flow.h"

// Register units, never the pc's, and FLAG_ bits.
typedef struct {
    RegisterMask registers;
    unsigned flags;
} Resources;

typedef struct {
    Resources reads, writes;
} ResourceEffects;

enum { ARM_ALL_FLAGS = FLAG_NZCV | FLAG_FLOAT | FLAG_LANES };

#define ARM_SP_UNIT ((RegisterMask)ARM_CORE_BIT(ARM_SP))
#define ARM_LR_UNIT ((RegisterMask)ARM_CORE_BIT(ARM_LR))
#define ARM_LOW_UNITS ((RegisterMask)0xff)

static inline const OpcodeInfo *arm_info(const MachineInstruction *instruction) {
    return &arm_opcode_info[instruction->mc.opcode];
}

static inline bool arm_has_property(const MachineInstruction *instruction, unsigned properties) {
    return arm_info(instruction)->properties & properties;
}

// The register or number that an operand holds.
static inline uint32_t arm_operand(const MachineInstruction *instruction, unsigned position) {
    return (uint32_t)instruction->mc.operands[position].value;
}

// A return reads all that the caller may rely on, and a call writes all that it clobbers.
void arm_keep_effects(const MachineFunction *function, MachineInstruction *instruction);

static inline uint32_t arm_form_of(const McInstruction *mc) {
    return mc->opcode | (uint32_t)mc->condition << 16 | (uint32_t)mc->flag_mode << 24;
}

// Keeping the answer changes nothing that a caller can see, so the instruction counts as constant.
static inline ResourceEffects arm_effects(const MachineFunction *function, const MachineInstruction *instruction) {
    const KeptEffects *kept = &instruction->effects;
    if (kept->form != arm_form_of(&instruction->mc)) arm_keep_effects(function, (MachineInstruction *)instruction);
    return (ResourceEffects){{kept->reads, kept->flags_read}, {kept->writes, kept->flags_written}};
}

// For a computation whose effects are kept, and stay so.
static inline void arm_set_flag_mode(MachineInstruction *instruction, FlagMode mode) {
    instruction->mc.flag_mode = (uint8_t)mode;
    instruction->effects.form = arm_form_of(&instruction->mc);
    instruction->effects.flags_written = (uint8_t)arm_flags_written(&instruction->mc);
}

static inline Resources arm_live_in(const MachineBlock *block) {
    return (Resources){block->live_in, block->live_flags};
}

static inline void arm_set_live_in(MachineBlock *block, Resources live) {
    block->live_in = live.registers;
    block->live_flags = (uint8_t)live.flags;
}

static inline Resources arm_live_out(const MachineBlock *block) {
    Resources live = {ARM_SP_UNIT};
    FOR_EACH(edge, &block->successors) {
        live.registers |= edge->target->live_in;
        live.flags |= edge->target->live_flags;
    }
    return live;
}

// What is live before an instruction, from what is live after it.
static inline Resources arm_live_before(const MachineInstruction *instruction, ResourceEffects effects,
                                        Resources live) {
    if (!instruction->mc.condition) {
        live.registers &= ~effects.writes.registers;
        live.flags &= ~effects.writes.flags;
    }
    return (Resources){live.registers | effects.reads.registers | ARM_SP_UNIT, live.flags | effects.reads.flags};
}

// Those of `asked` that may be live after `instruction`. It looks a bounded way ahead.
Resources arm_live_after(const MachineFunction *function, const MachineBlock *block,
                         const MachineInstruction *instruction, Resources asked);

static inline bool arm_resources_overlap(Resources left, Resources right) {
    return left.registers & right.registers || left.flags & right.flags;
}

// Whether two instructions, or runs of them, can change places as far as registers and flags go.
static inline bool arm_are_independent(ResourceEffects left, ResourceEffects right) {
    return !arm_resources_overlap(left.writes, right.reads) && !arm_resources_overlap(left.writes, right.writes) &&
           !arm_resources_overlap(left.reads, right.writes);
}

static inline void arm_add_effects(ResourceEffects *sum, ResourceEffects effects) {
    sum->reads = (Resources){sum->reads.registers | effects.reads.registers, sum->reads.flags | effects.reads.flags};
    sum->writes =
        (Resources){sum->writes.registers | effects.writes.registers, sum->writes.flags | effects.writes.flags};
}

// Whether all that the instruction does is to compute registers and flags from others.
static inline bool arm_is_computation(const MachineInstruction *instruction) {
    unsigned effects = PROPERTY_LOADS | PROPERTY_STORES | PROPERTY_CALL | PROPERTY_TERMINATOR | PROPERTY_SIDE_EFFECTS;
    return instruction->mc.opcode >= FIRST_TARGET_OPCODE && !arm_has_property(instruction, effects) &&
           !instruction->call &&
           !(instruction->mc.attributes & (ATTRIBUTE_VOLATILE | ATTRIBUTE_FRAME_SETUP | ATTRIBUTE_FRAME_TEARDOWN)) &&
           !(arm_info(instruction)->definition_count && arm_operand(instruction, 0) == ARM_SP);
}

typedef struct {
    Resources reads;     // before it writes them
    Resources killed;    // surely overwritten on every way out
    RegisterMask unread; // written, other than by a call, and not read after that
    bool has_waste;      // some result may be unused whatever follows the block
} BlockSummary;

static inline Resources arm_live_at_start(const BlockSummary *summary, Resources out) {
    return (Resources){summary->reads.registers | (out.registers & ~summary->killed.registers),
                       summary->reads.flags | (out.flags & ~summary->killed.flags)};
}

// Sets live_in and live_flags of every block. Returns the summaries, by block index, in the scratch arena.
BlockSummary *arm_find_liveness(MachineFunction *function);

// Brings a block's own live_in and live_flags up to date with its instructions and successors.
void arm_update_live_in(const MachineFunction *function, MachineBlock *block);

static inline bool arm_is_scheduled(const MachineFunction *function) {
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    bool has_waits = subtarget->tuning >= ARM_TUNE_M7 || function->clobbers >> (ARM_S0 - ARM_R0);
    return function->goal == GOAL_SPEED && has_waits && !arm_is_thumb1(subtarget);
}

// The registers that a pass may overwrite where they are not live.
RegisterMask arm_scratch_registers(const MachineFunction *function);
