// Settles the form and place of every item of some functions that follow each other in a section.
#pragma once

#include "arch/arm/emit/code.h"

typedef struct {
    uint32_t constant;
    uint32_t offset;
    uint32_t relative_load; // if its value is relative: one more than the index of the item that loads it
} Literal;

typedef struct {
    uint32_t before; // the item that follows it
    uint32_t first_literal, literal_count;
    uint32_t end;    // its offset, that is
    bool is_in_path; // control must branch around it
} Pool;

typedef struct {
    const MachineFunction *function;
    uint32_t first_label; // the function's own labels are counted from here
    uint32_t entry_label;
    bool is_branched_to; // by that label
} LaidFunction;

// The caller sets the fields up to `start`. Offsets count from a word boundary.
typedef struct {
    Arena *arena;
    const MachineFunction *const *members; // all for one instruction set; one with assembly is alone
    uint32_t member_count;
    uint32_t start;

    const Module *module;
    const ArmSubtarget *subtarget;
    bool is_for_size;
    LaidFunction *functions;
    ItemVector items;
    uint32_t *offsets;     // by item, with one more for the end
    uint32_t *loaded;      // by item: the literal of a load
    uint32_t *label_items; // by label
    uint32_t label_count;
    VECTOR(Literal) literals;
    VECTOR(Pool) pools;
} Layout;

void arm_lay_out(Layout *layout);

static inline uint32_t label_offset(const Layout *layout, uint32_t label) {
    return layout->offsets[layout->label_items[label]];
}

// The bytes of the instructions before a table's entries, and the offset that the entries count from.
static inline uint32_t arm_table_prefix_size(const ArmSubtarget *subtarget, const Item *table) {
    return arm_is_thumb2(subtarget) ? 4 : 6 + 2U * table->form;
}

static inline uint32_t arm_table_origin(const Layout *layout, uint32_t index) {
    const ArmSubtarget *subtarget = layout->subtarget;
    return layout->offsets[index] + arm_table_prefix_size(subtarget, &layout->items.items[index]) +
           (arm_is_thumb2(subtarget) ? 0 : 2);
}
