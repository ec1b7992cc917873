// The scheduler's view of a block, and the renaming that lets an instruction rise above the old uses of its register.
#pragma once

#include "arch/arm/passes/schedule/pipelines.h"

// One instruction, or in Thumb a run of conditional ones, which keeps IT blocks whole.
typedef struct ScheduleNode {
    MachineInstruction *first, *last;
    struct ScheduleNode *next; // of those that are not scheduled yet, in their original order
    ResourceEffects effects;   // a conditional instruction also reads its result
    RegisterMask live_after;   // if the nodes that are left run in their original order
    Timing timing;
    bool is_barrier;
    uint32_t height;       // the cycles from its issue to the end of the block
    uint32_t base_version; // of an access at an offset: the same for those whose bases hold the same; or 0
} ScheduleNode;

ResourceEffects arm_node_effects(const MachineFunction *function, const ScheduleNode *node);

// A value's move to another register.
typedef struct {
    Register old, new;  // none if the value cannot move
    ScheduleNode *last; // the last node that has the value
} Renaming;

// Finds a register for the result that `node` puts in `units`, which no node from `front` to the value's end uses.
Renaming arm_find_renaming(const MachineFunction *function, const ScheduleNode *front, ScheduleNode *node,
                           RegisterMask units);

void arm_rename(const MachineFunction *function, ScheduleNode *node, Renaming renaming);
