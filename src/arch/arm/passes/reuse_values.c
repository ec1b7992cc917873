// Value numbering on allocated code. It tracks what each core register, a few spill slots and the flags hold, and
// removes the moves, constants, reloads and compares that would change nothing. A long constant is made from a near
// one, and for size a high register gives way to a low one with the same value, for shorter encodings.
//
// A block starts from what its predecessors agree on if all come before it, and else from nothing, so one forward walk
// is enough. Lives grow longer here, so liveness must be found afterwards.
#include "arch/arm/isa/encoder.h"
#include "arch/arm/passes/costs.h"
#include "arch/arm/passes/passes.h"

enum { TRACKED_REGISTERS = 15, TRACKED_SLOTS = 4, MOST_PREDECESSORS = 8 };
enum { HIGH_UNITS = 0x5f00 }; // r8-r12 and lr

// A value is a base in the upper half plus a number in the lower. The base is 0 for a plain number, a symbol's index
// for an address, or OPAQUE with the lower half telling unknown values apart.
typedef uint64_t Content;
#define OPAQUE ((Content)UINT32_MAX << 32)

typedef struct {
    Content registers[TRACKED_REGISTERS];
    Content compared[2];
    bool has_comparison; // the flags are those of `compared`
    uint8_t next_slot;
    int32_t slot_offsets[TRACKED_SLOTS]; // from sp; -1 for none
    Content slots[TRACKED_SLOTS];
} Knowledge;

typedef struct {
    MachineFunction *function;
    const ArmSubtarget *subtarget;
    Knowledge **at_ends; // by block index; null until the block is done
    bool minds_size;     // or is Thumb-1 code, where encodings decide what can be done
    Knowledge *known;
    uint32_t unknown_count;
} Numbering;

static Content unknown(Numbering *numbering) {
    return OPAQUE | numbering->unknown_count++;
}

static bool is_tracked(Register reg) {
    return reg - ARM_R0 < TRACKED_REGISTERS && reg != ARM_SP;
}

static Content *content_of(const Numbering *numbering, Register reg) {
    return &numbering->known->registers[reg - ARM_R0];
}

static void forget_slots(Knowledge *known) {
    for (unsigned slot = 0; slot < TRACKED_SLOTS; slot++) known->slot_offsets[slot] = -1;
}

// The place of a spilled word among the tracked slots, or TRACKED_SLOTS.
static unsigned find_slot(const Knowledge *known, int32_t offset) {
    unsigned slot = 0;
    while (slot < TRACKED_SLOTS && known->slot_offsets[slot] != offset) slot++;
    return slot;
}

static void set_slot(Knowledge *known, int32_t offset, Content content) {
    unsigned slot = find_slot(known, offset);
    if (slot == TRACKED_SLOTS) slot = known->next_slot++ % TRACKED_SLOTS;
    known->slot_offsets[slot] = offset;
    known->slots[slot] = content;
}

static bool is_word_spill(const MachineInstruction *instruction) {
    unsigned opcode = instruction->mc.opcode;
    return instruction->mc.attributes & ATTRIBUTE_SPILL &&
           (opcode == ARM_LDR_IMMEDIATE || opcode == ARM_STR_IMMEDIATE) && arm_operand(instruction, 1) == ARM_SP &&
           is_tracked(arm_operand(instruction, 0)) && !instruction->mc.condition;
}

// The lowest register that holds `content`, or none.
static Register find_holder(const Numbering *numbering, Content content) {
    Register holder = ARM_NO_REGISTER;
#pragma GCC unroll TRACKED_REGISTERS
    for (Register reg = ARM_R12; reg >= ARM_R0; reg--) holder = *content_of(numbering, reg) == content ? reg : holder;
    return holder;
}

// Whether the instruction only puts a known value in its result, and which.
static bool moved_content(Numbering *numbering, const MachineInstruction *instruction, Content *content) {
    Operand source = instruction->mc.operand_count >= 2 ? instruction->mc.operands[1] : (Operand){OPERAND_BLOCK};
    switch (instruction->mc.opcode) {
    case ARM_MOV_REGISTER:
        if (!is_tracked((Register)source.value)) return false;
        *content = *content_of(numbering, (Register)source.value);
        return true;
    case ARM_MVN_IMMEDIATE: *content = ~(uint32_t)source.value; return true;
    case ARM_LOAD_CONSTANT:
        if (source.kind == OPERAND_EXPRESSION) {
            const MachineConstant *constant = &numbering->function->constants.items[source.value];
            *content = (Content)(constant->symbol ? constant->symbol->index : 0) << 32 | (uint32_t)constant->addend;
            return !constant->specifier && !constant->address_label;
        }
        // fall through
    case ARM_MOVW:
    case ARM_MOV_IMMEDIATE: *content = (uint32_t)source.value; return source.kind == OPERAND_IMMEDIATE;
    case ARM_LDR_IMMEDIATE: {
        if (!is_word_spill(instruction)) return false;
        int32_t offset = (int32_t)arm_operand(instruction, 2);
        if (find_slot(numbering->known, offset) == TRACKED_SLOTS)
            set_slot(numbering->known, offset, unknown(numbering));
        *content = numbering->known->slots[find_slot(numbering->known, offset)];
        return true;
    }
    default: return false;
    }
}

static void replace(Numbering *numbering, MachineBlock *block, MachineInstruction *old, McInstruction mc) {
    MachineInstruction *replacement =
        create_machine_instruction(numbering->function, mc.opcode, mc.operands, mc.operand_count);
    replacement->location = old->location;
    insert_machine_instruction(block, old, replacement);
    remove_machine_instruction(block, old);
}

// An add or subtract from a register that holds a near constant. Thumb-1 has none that keeps the flags.
static void derive_constant(Numbering *numbering, MachineBlock *block, MachineInstruction *move, Content content) {
    bool is_literal = move->mc.opcode == ARM_LOAD_CONSTANT;
    if (arm_is_thumb1(numbering->subtarget) || content >= OPAQUE ||
        (!is_literal && numbering->function->goal == GOAL_SPEED))
        return;
    for (Register reg = ARM_R0; reg <= ARM_R12; reg++) {
        Content other = *content_of(numbering, reg);
        int32_t difference = (int32_t)((uint32_t)content - (uint32_t)other);
        if (other >> 32 != content >> 32 || difference < -4095 || difference > 4095) continue;
        Operand operands[] = {move->mc.operands[0], use_of(reg),
                              immediate_operand(difference < 0 ? -difference : difference)};
        McInstruction sum = {difference < 0 ? ARM_SUB_IMMEDIATE : ARM_ADD_IMMEDIATE, .flag_mode = FLAGS_ANY, 3,
                             .operands = operands};
        unsigned size = arm_instruction_size(numbering->subtarget, &sum);
        if (size == 2 || (size && is_literal && (content >> 32 == 0 || numbering->function->goal == GOAL_SPEED)))
            return replace(numbering, block, move, sum);
    }
}

static void visit_move(Numbering *numbering, MachineBlock *block, MachineInstruction *move, Content content) {
    Register result = arm_operand(move, 0);
    if (*content_of(numbering, result) == content) return remove_machine_instruction(block, move);
    bool is_cheapest = move->mc.opcode == ARM_MOV_REGISTER ||
                       (content < 256 && arm_is_low_register(result) && move->mc.opcode != ARM_LDR_IMMEDIATE);
    if (!is_cheapest) {
        Register holder = find_holder(numbering, content);
        Operand operands[] = {definition_of(result), use_of(holder)};
        McInstruction copy = {ARM_MOV_REGISTER, .operand_count = 2, .operands = operands};
        if (holder && arm_instruction_size(numbering->subtarget, &copy))
            replace(numbering, block, move, copy);
        else if (content >= 256)
            derive_constant(numbering, block, move, content);
    }
    *content_of(numbering, result) = content;
}

// Returns false if the instruction is not a compare of tracked values.
static bool visit_compare(Numbering *numbering, MachineBlock *block, MachineInstruction *compare) {
    bool has_register = compare->mc.opcode == ARM_CMP_REGISTER;
    if (!is_tracked(arm_operand(compare, 0)) || (has_register && !is_tracked(arm_operand(compare, 1)))) return false;
    Knowledge *known = numbering->known;
    Content left = *content_of(numbering, arm_operand(compare, 0));
    Content right = has_register ? *content_of(numbering, arm_operand(compare, 1)) : arm_operand(compare, 1);
    if (known->has_comparison && known->compared[0] == left && known->compared[1] == right)
        remove_machine_instruction(block, compare);
    known->has_comparison = true;
    known->compared[0] = left;
    known->compared[1] = right;
    return true;
}

static void prefer_low_registers(const Numbering *numbering, MachineInstruction *instruction) {
    const OpcodeInfo *info = arm_info(instruction);
    for (unsigned position = info->definition_count; position < info->operand_count; position++) {
        Operand *input = &instruction->mc.operands[position];
        if (input->kind != OPERAND_REGISTER || input->value <= ARM_R7 || !is_tracked((Register)input->value) ||
            !(info->operands[position].role & ROLE_NARROW_LOW) || info->operands[position].tied != NOT_TIED ||
            info->properties & PROPERTY_WRITEBACK)
            continue;
        Register holder = find_holder(numbering, *content_of(numbering, (Register)input->value));
        if (!arm_is_low_register(holder)) continue;
        unsigned size = arm_estimated_size(numbering->function, instruction);
        Operand original = *input;
        *input = use_of(holder);
        if (arm_estimated_size(numbering->function, instruction) >= size) *input = original;
        forget_effects(instruction);
    }
}

// A spill slot may be shared with a local, so any other store may change it.
static void visit_other(Numbering *numbering, const MachineInstruction *instruction, ResourceEffects effects) {
    Knowledge *known = numbering->known;
    // A reserved register may be a global variable.
    if (instruction->call) effects.writes.registers |= arm_target(numbering->function->target)->reserved;
    FOR_EACH_BIT(unit, effects.writes.registers & low_mask(TRACKED_REGISTERS))
        known->registers[unit] = unknown(numbering);
    if (effects.writes.flags & FLAG_NZCV) known->has_comparison = false;
    if (instruction->mc.opcode == ARM_STR_IMMEDIATE && is_word_spill(instruction))
        set_slot(known, (int32_t)arm_operand(instruction, 2), *content_of(numbering, arm_operand(instruction, 0)));
    else if (effects.writes.registers & ARM_SP_UNIT || instruction->call ||
             arm_has_property(instruction, PROPERTY_STORES))
        forget_slots(known);
}

static void visit(Numbering *numbering, MachineBlock *block, MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    Knowledge *known = numbering->known;
    if (mc->opcode == ARM_B) return;
    // Keeping the flags over this would cost what the compare does.
    if (mc->flag_mode == FLAGS_ANY ||
        (numbering->minds_size && known->has_comparison && arm_needs_dead_flags(numbering->function, instruction)))
        known->has_comparison = false;
    ResourceEffects effects = arm_effects(numbering->function, instruction);
    if (numbering->minds_size && effects.reads.registers & HIGH_UNITS && arm_is_thumb2(numbering->subtarget))
        prefer_low_registers(numbering, instruction);
    if (!mc->condition && mc->flag_mode != FLAGS_SET &&
        !(mc->attributes & (ATTRIBUTE_FRAME_SETUP | ATTRIBUTE_FRAME_TEARDOWN))) {
        Content content;
        if (moved_content(numbering, instruction, &content) && is_tracked(arm_operand(instruction, 0)))
            return visit_move(numbering, block, instruction, content);
        bool is_compare = mc->opcode == ARM_CMP_IMMEDIATE || mc->opcode == ARM_CMP_REGISTER;
        if (is_compare && visit_compare(numbering, block, instruction)) return;
    }
    visit_other(numbering, instruction, effects);
}

// On the edge where a compare with a number found them equal, the registers that held the one hold the other.
static Content content_on_edge(const Knowledge *known, bool are_equal, unsigned unit) {
    Content content = known->registers[unit];
    return are_equal && content == known->compared[0] ? known->compared[1] : content;
}

static bool edge_means_equal(const Numbering *numbering, const MachineBlock *from, const MachineBlock *to) {
    const Knowledge *known = numbering->at_ends[from->index];
    if (!known->has_comparison || known->compared[1] >> 32) return false;
    const MachineInstruction *branch = arm_two_way_branch(numbering->function, from);
    return branch && branch->mc.condition == (branch_target(numbering->function, branch) == to ? ARM_EQ : ARM_NE);
}

static void meet(Numbering *numbering, const Knowledge *other, bool are_equal, unsigned *disagreeing) {
    Knowledge *known = numbering->known;
    for (unsigned unit = 0; unit < TRACKED_REGISTERS; unit++)
        *disagreeing |= (unsigned)(known->registers[unit] != content_on_edge(other, are_equal, unit)) << unit;
    known->has_comparison &=
        other->has_comparison && known->compared[0] == other->compared[0] && known->compared[1] == other->compared[1];
    for (unsigned slot = 0; slot < TRACKED_SLOTS; slot++)
        if (known->slot_offsets[slot] != other->slot_offsets[slot] || known->slots[slot] != other->slots[slot])
            known->slot_offsets[slot] = -1;
}

static void enter_block(Numbering *numbering, const MachineBlock *block) {
    Knowledge *known = numbering->known = NEW_UNINITIALIZED(numbering->function->scratch, Knowledge, 1);
    bool inherits = !is_entered_otherwise(numbering->function, block) && block->predecessors.count <= MOST_PREDECESSORS;
    for (uint32_t position = 0; inherits && position < block->predecessors.count; position++)
        inherits = numbering->at_ends[block->predecessors.items[position]->index];

    unsigned disagreeing = inherits ? 0 : (unsigned)low_mask(TRACKED_REGISTERS);
    for (uint32_t position = 0; inherits && position < block->predecessors.count; position++) {
        const MachineBlock *predecessor = block->predecessors.items[position];
        const Knowledge *other = numbering->at_ends[predecessor->index];
        bool are_equal = edge_means_equal(numbering, predecessor, block);
        if (position) {
            meet(numbering, other, are_equal, &disagreeing);
            continue;
        }
        *known = *other;
        for (unsigned unit = 0; are_equal && unit < TRACKED_REGISTERS; unit++)
            known->registers[unit] = content_on_edge(other, true, unit);
    }
    if (!inherits) {
        *known = (Knowledge){0};
        forget_slots(known);
    }
    FOR_EACH_BIT(unit, disagreeing) known->registers[unit] = unknown(numbering);
}

void arm_reuse_values(MachineFunction *function) {
    Numbering numbering = {function, arm_subtarget_of(function->target),
                           NEW_ARRAY(function->scratch, Knowledge *, function->blocks_by_index.count)};
    numbering.minds_size = function->goal != GOAL_SPEED || arm_is_thumb1(numbering.subtarget);
    FOR_EACH(place, &function->blocks) {
        MachineBlock *block = *place;
        bool may_leave_early = false;
        enter_block(&numbering, block);
        FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
            may_leave_early |= instruction->mc.opcode == MACHINE_INLINE_ASSEMBLY;
            visit(&numbering, block, instruction);
        }
        if (!may_leave_early) numbering.at_ends[block->index] = numbering.known;
    }
}
