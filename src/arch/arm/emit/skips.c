// A conditional branch over a few plain instructions needs no label: its distance is known. Made a skip, and glued to
// those instructions as an IT block is, it can be outlined with them. That is how Thumb-1 writes every choice. Linear.
#include "arch/arm/emit/share.h"

enum { MOST_SKIPPED = 4 };

static bool may_be_skipped(const Item *item) {
    unsigned unfit = ITEM_IS_BARRIER | ITEM_IS_CALL | ITEM_LEAVES_FRAME | ITEM_IS_FIXED;
    return item->kind == ITEM_INSTRUCTION && !item->fixup && !(item->traits & unfit);
}

// The label that the branch skips to, or null.
static Item *end_of_skip(Item *branch, const Item *end) {
    if (branch->kind != ITEM_BRANCH || !branch->operation.condition || branch->traits & (ITEM_IS_GLUED | ITEM_IS_FIXED))
        return NULL;
    Item *item = branch + 1;
    while (item < end && item <= branch + MOST_SKIPPED && may_be_skipped(item)) item++;
    return item < end && item > branch + 1 && item->kind == ITEM_LABEL && item->target == branch->target ? item : NULL;
}

static void make_skip(Item *branch, const Item *label) {
    branch->kind = ITEM_SKIP;
    branch->target = 0;
    branch->traits = (branch->traits & branch[1].traits & ITEM_LR_IS_DEAD) | ITEM_SCRATCH_IS_LIVE;
    for (Item *item = branch + 1; item < label; item++) {
        item->traits |= ITEM_IS_GLUED;
        branch->target += item->size;
    }
}

void arm_form_skips(FinishedCode *code, Arena *scratch) {
    ItemVector *items = &code->items;
    uint32_t *mentions = NEW_ARRAY(scratch, uint32_t, code->label_count), kept = 0;
    FOR_EACH(item, items)
        if (item->kind == ITEM_BRANCH || item->kind == ITEM_ENTRY) mentions[item->target]++;
    const Item *dropped = NULL;
    FOR_EACH(item, items) {
        const Item *label = end_of_skip(item, items->items + items->count);
        if (label && mentions[label->target] == 1) {
            make_skip(item, label);
            dropped = label;
        }
        if (item != dropped) items->items[kept++] = *item;
    }
    items->count = kept;
}
