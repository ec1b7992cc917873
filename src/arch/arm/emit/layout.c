// Branch relaxation and literal placement, as one fixed point over real sizes.
//
// Everything starts in its shortest form. A round places all pools afresh and gives every item its offset; then each
// branch, table or load that does not reach takes its next longer form. Forms never shrink, so the rounds end, and
// the last one has checked exactly what will be written. From the eighth round on, a growing margin stops chains of
// branches that push each other out of range one by one. So there are O(log n) rounds, each linear.
//
// A pool goes as late as its loads allow: best at the end of a function, else after a jump, and else in the path of
// control with a branch around it.
#include "arch/arm/emit/layout.h"

#include "arch/arm/emit/branches.h"
#include "arch/arm/lower/target.h"
#include "ir/techniques.h"

enum {
    EXACT_ROUNDS = 8,
    HUGE_FUNCTION = 1 << 18, // in items
    AVALANCHE = 128,         // so many items growing in a late round
    LARGEST_MARGIN = 1 << 24,
    // Assembly may be shorter than its bound. That can only lengthen a distance by way of padding.
    ASSEMBLY_MARGIN = 4,
    POOL_OVERHEAD = 6,     // a branch around it, and padding
    LARGEST_POOL = 1700,   // a short branch must reach over it, and over the literals of one more IT block
    ALWAYS_IN_REACH = 240, // of any branch but a cbz
    NEAR_ITEMS = 400,      // about as many as a short load reaches over
};

// What is known of each distinct constant.
typedef struct {
    uint32_t size;
    uint32_t literal; // one more than the index of its latest literal in this round, or 0
    uint32_t search;  // the last search for a pool's place that counted it
} PooledConstant;

typedef struct {
    Layout *layout;
    uint32_t margin; // that every distance must have to spare
    VECTOR(PooledConstant) constants;
    uint32_t *constant_of; // by item
    bool *is_loaded_again_soon;
    IndexVector variable_items, loads;
    uint32_t next_load; // the first of `loads` that is after the pools of this round
    uint32_t search;
} Relaxation;

static bool relax_branch(const Relaxation *relaxation, uint32_t index) {
    const Layout *layout = relaxation->layout;
    Item *branch = &layout->items.items[index];
    unsigned form = branch->form;
    uint32_t place = layout->offsets[index], target = label_offset(layout, branch->target);
    if (form != FORM_COMPARE_ZERO && magnitude_of((int64_t)target - place) + relaxation->margin <= ALWAYS_IN_REACH)
        return false;
    arm_stretch_branch(layout, branch, place, target, relaxation->margin);
    return branch->form != form;
}

static void set_entry_size(const Layout *layout, Item *table, unsigned size) {
    table->form = (uint8_t)size;
    table->size =
        arm_table_prefix_size(layout->subtarget, table) + (uint32_t)align_up((uint64_t)table->target * size, 2);
}

static Item *relay_of(const Layout *layout, const Item *entry) {
    return &layout->items.items[layout->label_items[entry->bits] + 1];
}

static bool entry_reaches(const Relaxation *relaxation, uint32_t table, const Item *entry, unsigned size) {
    const Layout *layout = relaxation->layout;
    uint32_t distance = label_offset(layout, entry->target) - arm_table_origin(layout, table);
    uint32_t margin = entry->target == entry->bits ? 0 : relaxation->margin;
    return layout->label_items[entry->target] > table && (uint64_t)distance + margin <= 2 * low_mask(8 * size);
}

// Whether doubling the entries beats sending the far ones through relays.
static bool needs_halves(const Relaxation *relaxation, uint32_t index) {
    const Layout *layout = relaxation->layout;
    const Item *table = &layout->items.items[index];
    uint32_t far_count = 0;
    for (const Item *entry = table + 1; entry <= table + table->target; entry++) {
        if (layout->label_items[entry->target] < index || entry_reaches(relaxation, index, entry, 1)) continue;
        if (entry->target == entry->bits || !layout->is_for_size) return true;
        far_count++;
    }
    return far_count * 4 > table->target;
}

static bool relax_table(const Relaxation *relaxation, uint32_t index) {
    const Layout *layout = relaxation->layout;
    Item *table = &layout->items.items[index];
    bool has_grown = table->form == 1 && needs_halves(relaxation, index);
    if (has_grown) set_entry_size(layout, table, 2);
    for (Item *entry = table + 1; entry <= table + table->target; entry++) {
        if (entry_reaches(relaxation, index, entry, table->form)) continue;
        if (entry->target == entry->bits) {
            if (has_grown) continue;
            fail_input("a jump table has too many distant targets");
        }
        entry->target = entry->bits;
        if (relay_of(layout, entry)->form == FORM_UNUSED) arm_set_branch_form(relay_of(layout, entry), FORM_SHORT);
        has_grown = true;
    }
    return has_grown;
}

static bool can_widen(const Layout *layout, const Item *load) {
    return load->form == LOAD_SHORT && arm_is_thumb2(layout->subtarget);
}

static unsigned widest_fixup(const Layout *layout, const Item *load) {
    return can_widen(layout, load) ? ARM_FIXUP_THUMB_LITERAL12 : load->fixup;
}

static bool relax_load(const Relaxation *relaxation, uint32_t index) {
    const Layout *layout = relaxation->layout;
    Item *load = &layout->items.items[index];
    uint32_t target = layout->literals.items[layout->loaded[index]].offset;
    if (load->size == 4 || !can_widen(layout, load) ||
        arm_reaches(load->fixup, layout->offsets[index], target, relaxation->margin))
        return false;
    load->fixup = ARM_FIXUP_THUMB_LITERAL12;
    load->form = LOAD_WIDE;
    return true;
}

// The highest offset that a literal may have, for a load at `place`.
static int64_t literal_limit(const Relaxation *relaxation, unsigned fixup, uint32_t place) {
    uint32_t reach = fixup == ARM_FIXUP_THUMB_LITERAL12 || fixup == ARM_FIXUP_LITERAL12 ? 4092
                     : fixup == ARM_FIXUP_LITERAL8                                      ? 252
                                                                                        : 1020;
    return (int64_t)arm_fixup_origin(fixup, place) + reach - relaxation->margin;
}

// A wide load of an earlier literal takes four bytes, and a short load with a new literal six.
static bool reuses_literal(const Relaxation *relaxation, uint32_t index) {
    const Layout *layout = relaxation->layout;
    const Item *load = &layout->items.items[index];
    const PooledConstant *constant = &relaxation->constants.items[relaxation->constant_of[index]];
    if (!constant->literal || constant->search == relaxation->search) return false;
    if (load->form == LOAD_SHORT && (!can_widen(layout, load) || relaxation->is_loaded_again_soon[index])) return false;
    return arm_reaches(widest_fixup(layout, load), layout->offsets[index],
                       layout->literals.items[constant->literal - 1].offset, relaxation->margin);
}

// The state of a search for the place of the next pool. Places are the indices of the items that would follow it.
typedef struct {
    uint32_t size;
    int64_t limit;      // on the pool's offset, for the loads in their present forms
    int64_t wide_limit; // if the short ones were widened
    uint32_t at_function_end, after_jump, in_path;
} PoolSearch;

enum { NEW_LITERAL = UINT32_MAX };

static void count_load(Relaxation *relaxation, PoolSearch *search, uint32_t index) {
    Layout *layout = relaxation->layout;
    Item *load = &layout->items.items[index];
    PooledConstant *constant = &relaxation->constants.items[relaxation->constant_of[index]];
    bool reuses = reuses_literal(relaxation, index);
    layout->loaded[index] = reuses ? constant->literal - 1 : NEW_LITERAL;
    load->size = reuses || load->form == LOAD_WIDE ? 4 : 2;
    if (reuses) return;
    // A constant that is in the pool already lies no further than its end.
    uint32_t place = layout->offsets[index];
    search->limit = MIN(search->limit, literal_limit(relaxation, load->fixup, place) - search->size);
    search->wide_limit =
        MIN(search->wide_limit, literal_limit(relaxation, widest_fixup(layout, load), place) - search->size);
    if (constant->search != relaxation->search) search->size += constant->size;
    constant->search = relaxation->search;
    if (search->size > LARGEST_POOL) search->limit = search->wide_limit = 0;
}

// Notes that the pool could come before this item. Returns whether to look no further.
static bool consider_place(const Relaxation *relaxation, PoolSearch *search, uint32_t index) {
    const Layout *layout = relaxation->layout;
    const Item *item = &layout->items.items[index];
    bool is_end = item->kind == ITEM_END, is_free = is_end || item[-1].traits & ITEM_IS_BARRIER;
    int64_t offset = (int64_t)(is_free ? align_up(layout->offsets[index], 4) : layout->offsets[index] + POOL_OVERHEAD);
    if (offset > search->limit && (search->after_jump || offset > search->wide_limit)) return true;
    if (!is_free) {
        if (offset <= search->limit || !search->in_path) search->in_path = index;
        return false;
    }
    search->after_jump = index;
    if (is_end) search->at_function_end = index;
    return offset > search->limit || (is_end && (!layout->is_for_size || index + 1 == layout->items.count));
}

static uint32_t checked_offset(uint64_t offset) {
    if (offset > UINT32_MAX) fail_input("a section holds more than 4 GiB of code");
    return (uint32_t)offset;
}

// Gives offsets to the items from `index` on that the search need not see, and returns the first that it must. Most
// are such: no pool is due, or a place outside the path of control is known.
static uint32_t pass_items(const Layout *layout, const PoolSearch *search, uint32_t index, uint32_t *offset) {
    if (search->size && !search->after_jump) return index;
    unsigned stopping = search->size ? ITEM_IS_BARRIER : 0;
    uint64_t next = *offset;
    for (const Item *item = &layout->items.items[index];
         item->kind != ITEM_LITERAL_LOAD && item->kind != ITEM_END && !(item->traits & stopping); item++) {
        layout->offsets[index++] = (uint32_t)next;
        next += item->size;
    }
    *offset = checked_offset(next);
    return index;
}

// Gives offsets to the items from `first` on, at least up to the place of the next pool, which it returns.
static uint32_t find_pool_place(Relaxation *relaxation, uint32_t first, uint32_t offset) {
    Layout *layout = relaxation->layout;
    PoolSearch search = {.limit = INT64_MAX, .wide_limit = INT64_MAX};
    relaxation->search++;
    for (uint32_t index = first; index < layout->items.count; index++) {
        if (!search.size || !(layout->items.items[index - 1].traits & ITEM_IS_BARRIER))
            index = pass_items(layout, &search, index, &offset);
        const Item *item = &layout->items.items[index];
        layout->offsets[index] = offset;
        if (search.size && !(item->traits & ITEM_IS_GLUED) && item->kind != ITEM_START &&
            consider_place(relaxation, &search, index)) {
            uint32_t place = search.at_function_end ? search.at_function_end
                             : search.after_jump    ? search.after_jump
                                                    : search.in_path;
            ASSERT(place);
            return place;
        }
        if (item->kind == ITEM_LITERAL_LOAD) count_load(relaxation, &search, index);
        offset = checked_offset((uint64_t)offset + item->size);
    }
    layout->offsets[layout->items.count] = offset;
    return layout->items.count;
}

// Makes the pool for the loads since the last one, up to `place`, and returns the offset after it.
static uint32_t fill_pool(Relaxation *relaxation, uint32_t place) {
    Layout *layout = relaxation->layout;
    const Item *items = layout->items.items;
    Pool pool = {place, layout->literals.count};
    pool.is_in_path = items[place].kind != ITEM_END && !(items[place - 1].traits & ITEM_IS_BARRIER);
    uint32_t branch_size = !pool.is_in_path ? 0 : arm_is_thumb(layout->subtarget) ? 2 : 4;
    pool.end = (uint32_t)align_up(layout->offsets[place] + branch_size, 4);
    while (relaxation->next_load < relaxation->loads.count && relaxation->loads.items[relaxation->next_load] < place) {
        uint32_t index = relaxation->loads.items[relaxation->next_load++];
        if (layout->loaded[index] != NEW_LITERAL) continue;
        PooledConstant *constant = &relaxation->constants.items[relaxation->constant_of[index]];
        if (constant->literal <= pool.first_literal) {
            uint32_t relative_load = items[index].traits & ITEM_IS_RELATIVE ? index + 1 : 0;
            vector_push(layout->arena, &layout->literals, (Literal){items[index].target, pool.end, relative_load});
            constant->literal = layout->literals.count;
            pool.end += constant->size;
        }
        layout->loaded[index] = constant->literal - 1;
    }
    pool.literal_count = layout->literals.count - pool.first_literal;
    vector_push(layout->arena, &layout->pools, pool);
    return pool.end;
}

static void place_everything(Relaxation *relaxation) {
    Layout *layout = relaxation->layout;
    layout->literals.count = layout->pools.count = relaxation->next_load = 0;
    FOR_EACH(constant, &relaxation->constants) constant->literal = 0;
    for (uint32_t first = 0, offset = layout->start;;) {
        uint32_t place = find_pool_place(relaxation, first, offset);
        if (place == layout->items.count) return;
        offset = fill_pool(relaxation, place);
        first = place;
    }
}

// Returns how many items have grown.
static uint32_t relax_everything(const Relaxation *relaxation) {
    uint32_t grown = 0;
    FOR_EACH(index, &relaxation->variable_items) {
        unsigned kind = relaxation->layout->items.items[*index].kind;
        grown += kind == ITEM_BRANCH  ? relax_branch(relaxation, *index)
                 : kind == ITEM_TABLE ? relax_table(relaxation, *index)
                                      : relax_load(relaxation, *index);
    }
    return grown;
}

// Strings the functions' items together, with labels that are distinct.
static void gather_items(Layout *layout) {
    size_t total = 0;
    for (uint32_t member = 0; member < layout->member_count; member++)
        total += layout->members[member]->code->items.count + 2;
    vector_reserve(layout->arena, &layout->items, total);
    layout->functions = NEW_UNINITIALIZED(layout->arena, LaidFunction, layout->member_count);
    for (uint32_t member = 0; member < layout->member_count; member++) {
        const FinishedCode *code = layout->members[member]->code;
        uint32_t base = layout->label_count;
        layout->functions[member] = (LaidFunction){layout->members[member], base, base + code->label_count};
        layout->label_count += code->label_count + 1;
        layout->items.items[layout->items.count++] = (Item){ITEM_START, .target = member};
        Item *items =
            memcpy(layout->items.items + layout->items.count, code->items.items, code->items.count * sizeof *items);
        layout->items.count += code->items.count;
        for (Item *item = items; base && item < items + code->items.count; item++) {
            if (item->kind == ITEM_BRANCH || item->kind == ITEM_LABEL || item->kind == ITEM_ENTRY) item->target += base;
            if (item->kind == ITEM_ENTRY) item->bits += base;
        }
        layout->items.items[layout->items.count++] = (Item){ITEM_END, .target = member};
    }
}

// A tail call of a function that is laid out here, and that no linker will replace, is a plain branch.
static void localize_tail_branch(const Layout *layout, const IntegerMap *members, Item *branch) {
    const CodeConstant *callee = code_constant(layout->module, branch->target);
    uint32_t member = integer_map_get(members, callee->symbol);
    if (!member || callee->addend || !symbol_is_exact(symbol_at(layout->module, callee->symbol))) return;
    *branch = (Item){ITEM_BRANCH, .traits = branch->traits, .operation = {ARM_B},
                     .target = layout->functions[member - 1].entry_label};
    layout->functions[member - 1].is_branched_to = true;
    // A function may run on into its callee, as long as the two do not start at one address.
    bool runs_on = branch[1].kind == ITEM_END && branch[1].target + 2 == member && branch[-1].size;
    arm_set_branch_form(branch, runs_on ? FORM_UNUSED : FORM_SHORT);
    if (runs_on) branch[1].traits |= ITEM_IS_GLUED;
}

static void note_load(Relaxation *relaxation, IntegerMap *latest_loads, uint32_t index) {
    Layout *layout = relaxation->layout;
    const Item *load = &layout->items.items[index];
    uint32_t *latest =
        load->traits & ITEM_IS_RELATIVE ? &(uint32_t){0} : integer_map_slot(layout->arena, latest_loads, load->target);
    if (*latest) {
        relaxation->constant_of[index] = relaxation->constant_of[*latest];
        relaxation->is_loaded_again_soon[*latest] = index - *latest < NEAR_ITEMS;
    } else {
        relaxation->constant_of[index] = relaxation->constants.count;
        vector_push(layout->arena, &relaxation->constants,
                    (PooledConstant){code_constant(layout->module, load->target)->size});
    }
    relaxation->is_loaded_again_soon[index] = false;
    *latest = index;
    vector_push(layout->arena, &relaxation->loads, index);
}

static void index_items(Relaxation *relaxation) {
    Layout *layout = relaxation->layout;
    IntegerMap members = {0}, latest_loads = {0};
    for (uint32_t member = 0; member < layout->member_count; member++)
        *integer_map_slot(layout->arena, &members, layout->members[member]->symbol->index) = member + 1;
    for (uint32_t index = 0; index < layout->items.count; index++) {
        Item *item = &layout->items.items[index];
        if (item->kind == ITEM_INSTRUCTION) continue;
        if (item->kind == ITEM_TAIL_BRANCH) localize_tail_branch(layout, &members, item);
        if (item->kind == ITEM_LABEL) layout->label_items[item->target] = index;
        if (item->kind == ITEM_START) layout->label_items[layout->functions[item->target].entry_label] = index;
        if (item->kind == ITEM_TABLE) set_entry_size(layout, item, 1);
        if (item->kind == ITEM_LITERAL_LOAD) note_load(relaxation, &latest_loads, index);
        // A cbz cannot go to the next instruction, and assembly may turn out to be empty.
        if (item->kind == ITEM_BRANCH && item->form == FORM_COMPARE_ZERO && relaxation->margin &&
            item[1].kind != ITEM_INSTRUCTION)
            arm_set_branch_form(item, FORM_CONDITIONAL_SHORT);
        if (item->kind == ITEM_BRANCH || item->kind == ITEM_TABLE || item->kind == ITEM_LITERAL_LOAD)
            vector_push(layout->arena, &relaxation->variable_items, index);
    }
}

static bool has_huge_function(const Layout *layout) {
    for (uint32_t member = 0; member < layout->member_count; member++)
        if (layout->members[member]->code->items.count > HUGE_FUNCTION) return true;
    return false;
}

// In a huge function, growth that hardly abates is stopped only by a wide margin, so the narrow ones are not tried.
static void settle(Relaxation *relaxation) {
    uint32_t least_margin = relaxation->margin;
    bool is_hasty = false;
    for (uint32_t round = 1, margin = 0, last_grown = 0;; round++) {
        relaxation->margin = least_margin;
        place_everything(relaxation);
        uint32_t grown = relax_everything(relaxation);
        if (!grown) return;
        is_hasty |= round >= EXACT_ROUNDS / 2 && grown >= AVALANCHE && grown > last_grown / 2 &&
                    has_huge_function(relaxation->layout);
        last_grown = grown;
        if (!is_hasty && round < EXACT_ROUNDS) continue;
        margin = is_hasty ? MAX(margin * 8, 256U) : MAX(margin * 2, 4U);
        relaxation->margin = margin = MIN(margin, (uint32_t)LARGEST_MARGIN);
        relax_everything(relaxation);
    }
}

void arm_lay_out(Layout *layout) {
    const MachineFunction *first = layout->members[0];
    layout->module = first->module;
    layout->subtarget = arm_subtarget_of(first->target);
    layout->is_for_size = first->goal >= GOAL_SIZE;
    gather_items(layout);
    uint32_t count = layout->items.count;
    layout->offsets = NEW_UNINITIALIZED(layout->arena, uint32_t, count + 1);
    layout->loaded = NEW_UNINITIALIZED(layout->arena, uint32_t, count);
    layout->label_items = NEW_UNINITIALIZED(layout->arena, uint32_t, layout->label_count);
    Relaxation relaxation = {layout, first->code->has_assembly ? ASSEMBLY_MARGIN : 0,
                             .constant_of = NEW_UNINITIALIZED(layout->arena, uint32_t, count),
                             .is_loaded_again_soon = NEW_UNINITIALIZED(layout->arena, bool, count)};
    index_items(&relaxation);

    settle(&relaxation);
    if (layout->is_for_size && !first->code->has_assembly && uses_technique(layout->module, TECHNIQUE_ROUTE_BRANCHES) &&
        arm_route_far_branches(layout, relaxation.variable_items))
        settle(&relaxation);
}
