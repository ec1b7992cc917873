// If-conversion: a branch over one short block (a triangle) or to one of two (a diamond) becomes conditional
// instructions, where that is quicker or, for size, shorter. In A32 a branch to a return becomes a conditional return.
// Each block is looked at once, and only a bounded way into its successors.
#include "arch/arm/passes/costs.h"
#include "arch/arm/passes/passes.h"

enum { LONGEST_SIDE = 6, IT_CAPACITY = 4 };

// One way from the branch to where the ways meet.
typedef struct {
    MachineBlock *block; // null if it goes straight there
    MachineBlock *end;
    ArmCondition condition;
    float chance;
    unsigned count, cycles;
} Side;

static bool is_predicable(const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    unsigned unfit = PROPERTY_UNPREDICABLE | PROPERTY_SIDE_EFFECTS | PROPERTY_TERMINATOR;
    if (mc->condition || instruction->call || mc->opcode < FIRST_TARGET_OPCODE ||
        arm_has_property(instruction, unfit) || mc->attributes & (ATTRIBUTE_FRAME_SETUP | ATTRIBUTE_FRAME_TEARDOWN) ||
        mc->opcode == ARM_LOAD_RELATIVE)
        return false;
    const OpcodeInfo *info = arm_info(instruction);
    if (info->features & ARM_FEATURE(NEON)) return false;
    if (info->implicit_writes || (info->definition_count && arm_operand(instruction, 0) == ARM_SP)) return false;
    return !info->flags_written && mc->flag_mode != FLAGS_SET;
}

static Side examine_side(const MachineFunction *function, MachineBlock *target, ArmCondition condition) {
    Side direct = {NULL, target, condition}, side = direct;
    if (target->predecessors.count != 1 || is_entered_otherwise(function, target) || !jump_target(function, target))
        return direct;
    for (const MachineInstruction *instruction = target->first; instruction != target->last;
         instruction = instruction->next)
        if (++side.count > LONGEST_SIDE || !is_predicable(instruction)) return direct;
    side.block = target;
    side.end = jump_target(function, target);
    return side;
}

static void time_side(const MachineFunction *function, const MachineBlock *head, Side *side) {
    side->chance = successor_chance(head, side->block ? side->block : side->end);
    if (!side->block) return;
    for (const MachineInstruction *instruction = side->block->first; instruction != side->block->last;
         instruction = instruction->next)
        side->cycles += arm_timing(function, instruction).cycles;
}

static bool is_worthwhile(const MachineFunction *function, const MachineBlock *head, Side left, Side right) {
    const MachineInstruction *branch = head->last->previous;
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    bool is_diamond = left.block && right.block;
    unsigned it_count = arm_is_thumb(subtarget) ? (left.count + right.count + IT_CAPACITY - 1) / IT_CAPACITY : 0;
    unsigned added = it_count + arm_could_fuse(subtarget, branch->previous, branch);
    if ((function->goal == GOAL_MINIMUM_SIZE || !favours_speed(function, head)) && added != 1U + is_diamond)
        return added < 1U + is_diamond;

    time_side(function, head, &left);
    time_side(function, head, &right);
    float penalty = (float)arm_pipeline(function)->taken_branch_cycles / 4;
    float rarer = MIN(left.chance, right.chance), skipping = left.block ? right.chance : left.chance;
    // The rarer side may go out of line, where it takes a branch and a jump back.
    float in_line = is_diamond ? penalty + rarer : penalty * skipping;
    float out_of_line = (2 * penalty + 1) * (is_diamond ? rarer : 1 - skipping);
    float branching =
        1 + MIN(in_line, out_of_line) + left.chance * (float)left.cycles + right.chance * (float)right.cycles;
    return (float)(added + left.cycles + right.cycles) <= branching;
}

static void predicate_side(MachineBlock *head, Side side) {
    if (!side.block) return;
    remove_machine_instruction(side.block, side.block->last);
    FOR_EACH_MACHINE_INSTRUCTION(instruction, side.block) {
        instruction->mc.condition = (uint8_t)side.condition;
        instruction->mc.flag_mode = FLAGS_PRESERVE;
    }
    move_machine_instructions(head, side.block, side.block->first);
    side.block->successors.count = 0;
}

// Leaves the block with its jump alone, which is returned, in no block and pointed at `target`.
static MachineInstruction *take_branches(MachineFunction *function, MachineBlock *head, MachineBlock *target) {
    MachineInstruction *jump = head->last;
    remove_machine_instruction(head, jump);
    remove_machine_instruction(head, head->last);
    jump->mc.operands[0] = block_operand(target);
    set_only_successor(function, head, target);
    return jump;
}

static bool convert_return(MachineFunction *function, MachineBlock *head, MachineBlock *target, ArmCondition condition,
                           MachineBlock *other) {
    const MachineInstruction *exit = target->first;
    if (other == head) return false; // every pass of the loop would run the return and a jump
    if (!exit || (exit->mc.opcode != ARM_RETURN && exit->mc.opcode != ARM_POP_RETURN) || exit->mc.condition)
        return false;
    MachineInstruction *jump = take_branches(function, head, other);
    insert_machine_instruction(head, NULL, copy_machine_instruction(function, exit))->mc.condition = (uint8_t)condition;
    insert_machine_instruction(head, NULL, jump);
    return true;
}

static bool convert(MachineFunction *function, MachineBlock *head) {
    const MachineInstruction *branch = arm_two_way_branch(function, head);
    if (!branch) return false;
    ArmCondition condition = branch->mc.condition, inverse = arm_invert_condition(condition);
    MachineBlock *taken = branch_target(function, branch), *other = branch_target(function, head->last);
    Side left = examine_side(function, taken, condition), right = examine_side(function, other, inverse);
    if (left.end == right.end && is_worthwhile(function, head, left, right)) {
        MachineInstruction *jump = take_branches(function, head, left.end);
        predicate_side(head, right);
        predicate_side(head, left);
        insert_machine_instruction(head, NULL, jump);
        return true;
    }
    return !arm_is_thumb(arm_subtarget_of(function->target)) &&
           (convert_return(function, head, taken, condition, other) ||
            convert_return(function, head, other, inverse, taken));
}

void arm_convert_ifs(MachineFunction *function) {
    if (arm_is_thumb1(arm_subtarget_of(function->target))) return;
    bool has_converted = false;
    FOR_EACH_BLOCK_END(block, function) has_converted |= convert(function, *block);
    if (has_converted) fold_and_refresh(function);
}
