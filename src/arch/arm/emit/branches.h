// The forms that a branch can take, and the choice among them.
#pragma once

#include "arch/arm/emit/layout.h"

// What a branch of some form consists of: perhaps two bytes that compare or skip, and then the jump.
typedef struct {
    uint8_t prefix_size, jump_size;
    uint8_t fixup; // of the jump; none if it reaches everywhere
} BranchShape;

BranchShape arm_branch_shape(const Item *branch);

void arm_set_branch_form(Item *branch, BranchForm form);

// Whether an instruction at `place` would reach `target` even if that were `margin` bytes further.
static inline bool arm_reaches(unsigned fixup, uint32_t place, uint32_t target, uint32_t margin) {
    return arm_fixup_reaches(fixup, place, target) &&
           (!margin || arm_fixup_reaches(fixup, place, target > place ? target + margin : target - margin));
}

// Gives a branch at `place` the first form, from its present one on, that reaches `target`.
void arm_stretch_branch(const Layout *layout, Item *branch, uint32_t place, uint32_t target, uint32_t margin);

// In a settled layout, sends long branches by way of near ones to the same target. If it returns true, the branches
// among the items `candidates` are back in their shortest forms, and the layout must be settled again.
bool arm_route_far_branches(Layout *layout, IndexVector candidates);
