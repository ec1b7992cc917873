// For size, empties the blocks that only set a few registers on the way from a branch to a join, as those that serve
// phis do. Where the branch's other way needs none of those registers, the instructions go above the branch, and the
// block's jump is saved. Each block is looked at once.
#include "arch/arm/passes/costs.h"
#include "arch/arm/passes/passes.h"

enum { LONGEST_SIDE = 3 };

// A division may trap, and floating point sets its exception flags.
static bool may_run_early(const MachineInstruction *instruction) {
    const OpcodeInfo *info = arm_info(instruction);
    if (instruction->mc.condition || instruction->mc.flag_mode == FLAGS_SET) return false;
    if (instruction->mc.opcode == ARM_LDR_IMMEDIATE) return instruction->mc.attributes & ATTRIBUTE_SPILL;
    return arm_is_computation(instruction) && info->schedule != ARM_SCHEDULE_DIVIDE && info->definition_count == 1 &&
           arm_is_core_register(arm_operand(instruction, 0));
}

// Where the instructions of `side` can go in `head`, or null. Short ones set the flags, so they go above the compare.
static MachineInstruction *find_place(const MachineFunction *function, const MachineBlock *head,
                                      const MachineBlock *side, const MachineBlock *other) {
    ResourceEffects sum = {0};
    bool needs_dead_flags = false;
    unsigned count = 0;
    for (const MachineInstruction *instruction = side->first; instruction != side->last;
         instruction = instruction->next) {
        if (++count > LONGEST_SIDE || !may_run_early(instruction)) return NULL;
        arm_add_effects(&sum, arm_effects(function, instruction));
        needs_dead_flags |= arm_needs_dead_flags(function, instruction);
    }
    // The compare mends only the four condition flags.
    if (sum.reads.flags || sum.writes.flags & ~FLAG_NZCV) return NULL;
    if (sum.writes.registers & (other->live_in | ~arm_scratch_registers(function))) return NULL;
    MachineInstruction *branch = head->last->previous, *compare = branch->previous;
    if (!needs_dead_flags && !sum.writes.flags) return branch;
    if (!compare || !arm_is_computation(compare) || side->live_flags) return NULL;
    ResourceEffects tested = arm_effects(function, compare);
    sum.writes.flags = 0;
    bool sets_all_flags = !tested.reads.flags && (tested.writes.flags & FLAG_NZCV) == FLAG_NZCV;
    return sets_all_flags && arm_are_independent(sum, tested) ? compare : NULL;
}

static bool hoist_side(const MachineFunction *function, MachineBlock *head, unsigned position) {
    MachineBlock *side = head->successors.items[position].target, *other = head->successors.items[!position].target;
    const MachineBlock *join = jump_target(function, side);
    if (!join || side->predecessors.count != 1 || is_entered_otherwise(function, side) || side->first == side->last ||
        join == other || (side->loop_depth < head->loop_depth && favours_speed(function, head)))
        return false;
    MachineInstruction *place = find_place(function, head, side, other);
    if (!place) return false;
    while (side->first != side->last) {
        MachineInstruction *instruction = side->first;
        remove_machine_instruction(side, instruction);
        insert_machine_instruction(head, place, instruction);
    }
    arm_update_live_in(function, side);
    return true;
}

void arm_hoist_moves(MachineFunction *function) {
    if (function->goal < GOAL_SIZE) return;
    bool has_hoisted = false;
    FOR_EACH(block, &function->blocks)
        if (arm_two_way_branch(function, *block))
            has_hoisted |= hoist_side(function, *block, 0) || hoist_side(function, *block, 1);
    if (has_hoisted) fold_branches(function);
}
