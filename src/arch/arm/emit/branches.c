// Branch forms, from cbz to a jump through the stack, and for size the routing of far branches through near ones.
#include "arch/arm/emit/branches.h"

#include "base/sort.h"

enum {
    THROUGH_STACK_SIZE = 16,
    ROUTING_WINDOW = 8, // how many nearer branches to the same target are tried
    ROUTING_MARGIN = 4,
    MOST_HOPS = 3,
};

BranchShape arm_branch_shape(const Item *branch) {
    static const BranchShape JUMPS[] = {
        [FORM_COMPARE_ZERO] = {0, 2, ARM_FIXUP_THUMB_COMPARE_BRANCH},
        [FORM_CONDITIONAL_SHORT] = {0, 2, ARM_FIXUP_THUMB_BRANCH8},
        [FORM_CONDITIONAL_WIDE] = {0, 4, ARM_FIXUP_THUMB_BRANCH20},
        [FORM_SHORT] = {0, 2, ARM_FIXUP_THUMB_BRANCH11},
        [FORM_WIDE] = {0, 4, ARM_FIXUP_THUMB_BRANCH24},
        [FORM_CALL] = {0, 4, ARM_FIXUP_THUMB_CALL},
        [FORM_THROUGH_STACK] = {0, THROUGH_STACK_SIZE, FIXUP_NONE},
        [FORM_A32] = {0, 4, ARM_FIXUP_BRANCH},
    };
    BranchShape shape = JUMPS[branch->form];
    bool skips = branch->operation.condition && branch->form >= FORM_SHORT && branch->form != FORM_A32;
    if (skips || (branch->operation.reg && branch->form != FORM_COMPARE_ZERO)) shape.prefix_size = 2;
    return shape;
}

void arm_set_branch_form(Item *branch, BranchForm form) {
    branch->form = (uint8_t)form;
    BranchShape shape = arm_branch_shape(branch);
    branch->size = shape.prefix_size + shape.jump_size;
}

static BranchForm next_form(const Layout *layout, const Item *branch) {
    const ArmSubtarget *subtarget = layout->subtarget;
    switch ((BranchForm)branch->form) {
    case FORM_COMPARE_ZERO: return FORM_CONDITIONAL_SHORT;
    case FORM_CONDITIONAL_SHORT:
        // A cbnz over a short jump is smaller than a compare and a wide branch.
        return arm_is_thumb2(subtarget) && !(branch->operation.reg && layout->is_for_size) ? FORM_CONDITIONAL_WIDE
                                                                                           : FORM_SHORT;
    case FORM_CONDITIONAL_WIDE: return FORM_WIDE;
    case FORM_SHORT:
        if (ARM_HAS(subtarget, V8M_BASELINE)) return FORM_WIDE;
        if (branch->traits & ITEM_LR_IS_DEAD) return FORM_CALL;
        if (!ARM_HAS(subtarget, EXECUTE_ONLY)) return FORM_THROUGH_STACK;
        fail_input("an execute-only function that does not save lr is too long for ARMv6-M's branches");
    default: return (BranchForm)branch->form;
    }
}

void arm_stretch_branch(const Layout *layout, Item *branch, uint32_t place, uint32_t target, uint32_t margin) {
    for (;;) {
        BranchShape shape = arm_branch_shape(branch);
        if (!shape.fixup || arm_reaches(shape.fixup, place + shape.prefix_size, target, margin)) return;
        BranchForm form = next_form(layout, branch);
        if (form == branch->form) {
            if (arm_reaches(shape.fixup, place + shape.prefix_size, target, 0)) return;
            fail_input("a function is too long for the processor's branches");
        }
        arm_set_branch_form(branch, form);
    }
}

// Whether control that comes to `hop` from `branch` is sure to take it.
static bool is_sure_to_take(const Item *hop, const Item *branch) {
    return !hop->operation.condition || hop->bits == branch->bits;
}

// `nearer` holds the branches to the same target that lie between this one and it. Returns the number of hops that
// the branch now takes.
static unsigned route(Layout *layout, uint32_t index, const uint64_t *nearer, const uint8_t *hops,
                      uint32_t nearer_count) {
    Item *items = layout->items.items, *branch = &items[index];
    if (branch->size == 2 || branch->traits & (ITEM_IS_GLUED | ITEM_IS_FIXED)) return 0;
    uint32_t best = nearer_count, best_size = branch->size, best_index = 0;
    for (uint32_t rank = nearer_count - MIN(nearer_count, ROUTING_WINDOW); rank < nearer_count; rank++) {
        uint32_t hop = (uint32_t)nearer[rank];
        if (hops[rank] == MOST_HOPS || !is_sure_to_take(&items[hop], branch)) continue;
        Item trial = *branch;
        arm_set_branch_form(&trial, arm_shortest_thumb_form(branch->operation));
        arm_stretch_branch(layout, &trial, layout->offsets[index], layout->offsets[hop], ROUTING_MARGIN);
        if (trial.size >= best_size) continue;
        best = rank;
        best_size = trial.size;
        best_index = hop;
    }
    if (best == nearer_count) return 0;
    if (!items[best_index].own_label) {
        layout->label_items[layout->label_count] = best_index;
        items[best_index].own_label = layout->label_count++;
    }
    branch->target = items[best_index].own_label;
    return hops[best] + 1U;
}

// Sorts the branches by target and by their side of it, and on each side from the nearest out.
static uint32_t sort_branches(const Layout *layout, IndexVector candidates, uint64_t *keys) {
    uint32_t count = 0;
    FOR_EACH(index, &candidates) {
        const Item *item = &layout->items.items[*index];
        if (item->kind != ITEM_BRANCH || item->form == FORM_UNUSED || item->form == FORM_A32) continue;
        bool is_forward = layout->label_items[item->target] > *index;
        keys[count++] = (2 * (uint64_t)item->target + is_forward) << 32 | (is_forward ? ~*index : *index);
    }
    sort_keys(layout->arena, keys, count);
    for (uint32_t rank = 0; rank < count; rank++) keys[rank] ^= keys[rank] >> 32 & 1 ? UINT32_MAX : 0;
    return count;
}

bool arm_route_far_branches(Layout *layout, IndexVector candidates) {
    uint64_t *keys = NEW_UNINITIALIZED(layout->arena, uint64_t, candidates.count);
    uint32_t count = sort_branches(layout, candidates, keys), old_label_count = layout->label_count;
    uint8_t *hops = NEW_UNINITIALIZED(layout->arena, uint8_t, count);
    layout->label_items = arena_grow(layout->arena, layout->label_items, old_label_count * sizeof(uint32_t),
                                     ((size_t)old_label_count + count) * sizeof(uint32_t));
    for (uint32_t rank = 0, first = 0; rank < count; rank++) {
        if (keys[rank] >> 32 != keys[first] >> 32) first = rank;
        hops[rank] = (uint8_t)route(layout, (uint32_t)keys[rank], keys + first, hops + first, rank - first);
    }
    if (layout->label_count == old_label_count) return false;
    for (uint32_t rank = 0; rank < count; rank++) {
        Item *branch = &layout->items.items[(uint32_t)keys[rank]];
        if (!(branch->traits & ITEM_IS_GLUED)) arm_set_branch_form(branch, arm_shortest_thumb_form(branch->operation));
    }
    return true;
}
