// Lays out frame slots. A local's lifetime is found by a walk forward from where it starts, over points that stand
// for the starts of blocks and for the markers. The largest locals then gather smaller ones that they never meet.
#include "codegen/allocate/slots.h"

#include "base/sort.h"
#include "codegen/allocate/range.h"

enum { MAX_HOSTS_TRIED = 64 };

typedef struct Marker {
    struct Marker *next; // of the same slot, in the order of the code
    const MachineBlock *block;
    Point point;
    bool starts;
} Marker;

typedef struct {
    Marker *first_marker, *last_marker;
    Range lifetime; // of it and its guests; empty if it lasts throughout
    float uses;     // likewise
    uint32_t host;  // the slot whose place it has
} SlotUse;

typedef struct {
    Point first, last;
    uint32_t marked_by, entered_by; // one more than the slot
    const Marker *first_marker;     // of the slot `marked_by`
} BlockPoints;

typedef struct {
    MachineFunction *function;
    Arena *arena;
    FrameSlot *slots;
    SlotUse *uses;
    BlockPoints *blocks;
    VECTOR(uint64_t) runs; // the first point, then the last
    VECTOR(const MachineBlock *) pending;
} SlotLayout;

static void add_marker(SlotLayout *layout, const MachineBlock *block, const McInstruction *instruction, Point point) {
    SlotUse *use = &layout->uses[instruction->operands[0].value];
    Marker *marker = NEW(layout->arena, Marker);
    *marker = (Marker){NULL, block, point, instruction->opcode == MACHINE_LIFETIME_START};
    *(use->last_marker ? &use->last_marker->next : &use->first_marker) = marker;
    use->last_marker = marker;
}

// A slot near the stack pointer saves bytes at each use, and only in a huge frame cycles too.
static void find_uses(SlotLayout *layout, SiteVector sites) {
    Point point = 0;
    uint32_t next = 0;
    FOR_EACH(item, &layout->function->blocks) {
        MachineBlock *block = *item;
        float weight = layout->function->goal >= GOAL_SIZE ? 1 : 1 + MIN(block->frequency, 64);
        layout->blocks[block->index].first = point;
        for (; next < sites.count && sites.items[next].block == block; next++) {
            const McInstruction *mc = &sites.items[next].instruction->mc;
            if (is_lifetime_marker(mc)) {
                add_marker(layout, block, mc, ++point);
                continue;
            }
            for (unsigned position = 0; position < mc->operand_count; position++)
                if (mc->operands[position].kind == OPERAND_FRAME_SLOT)
                    layout->uses[mc->operands[position].value].uses += weight;
        }
        layout->blocks[block->index].last = point++;
    }
}

// The slot is live from `first` to its marker `next`, or if that is not in the block, to the end and beyond.
static void add_run(SlotLayout *layout, uint32_t slot, const MachineBlock *block, Point first, const Marker *next) {
    bool ends_here = next && next->block == block;
    Point last = ends_here ? next->point - 1 : layout->blocks[block->index].last;
    vector_push(layout->arena, &layout->runs, pair_key(first, last));
    if (ends_here) return;
    FOR_EACH(edge, &block->successors) {
        BlockPoints *target = &layout->blocks[edge->target->index];
        if (target->entered_by != slot + 1) vector_push(layout->arena, &layout->pending, edge->target);
        target->entered_by = slot + 1;
    }
}

static void find_lifetime(SlotLayout *layout, uint32_t slot) {
    SlotUse *use = &layout->uses[slot];
    layout->runs.count = 0;
    for (const Marker *marker = use->first_marker; marker; marker = marker->next) {
        BlockPoints *block = &layout->blocks[marker->block->index];
        if (block->marked_by != slot + 1) block->first_marker = marker;
        block->marked_by = slot + 1;
        if (marker->starts) add_run(layout, slot, marker->block, marker->point, marker->next);
    }
    while (layout->pending.count) {
        const MachineBlock *block = vector_pop(&layout->pending);
        const BlockPoints *points = &layout->blocks[block->index];
        add_run(layout, slot, block, points->first, points->marked_by == slot + 1 ? points->first_marker : NULL);
    }
    sort_keys(layout->arena, layout->runs.items, layout->runs.count);
    FOR_EACH(run, &layout->runs) range_append(layout->arena, &use->lifetime, (Point)(*run >> 32), (Point)*run);
}

static bool try_sharing(SlotLayout *layout, uint32_t host, uint32_t guest) {
    SlotUse *uses = layout->uses;
    if (ranges_overlap(&uses[host].lifetime, &uses[guest].lifetime)) return false;
    range_unite(layout->arena, &uses[host].lifetime, &uses[guest].lifetime);
    uses[host].uses += uses[guest].uses;
    uses[guest].host = host;
    layout->slots[host].alignment = MAX(layout->slots[host].alignment, layout->slots[guest].alignment);
    return true;
}

static void share_locals(SlotLayout *layout, uint64_t *order) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < layout->function->frame.slots.count; slot++)
        if (layout->uses[slot].first_marker && layout->uses[slot].uses > 0 && layout->slots[slot].kind == SLOT_LOCAL)
            order[count++] = pair_key(~layout->slots[slot].size, slot);
    if (count < 2) return;
    sort_keys(layout->arena, order, count);
    IndexVector hosts = {0};
    for (uint32_t index = 0; index < count; index++) {
        uint32_t slot = (uint32_t)order[index];
        find_lifetime(layout, slot);
        if (!layout->uses[slot].lifetime.count) continue;
        // The latest hosts are the closest in size.
        uint32_t oldest = hosts.count - MIN(hosts.count, MAX_HOSTS_TRIED);
        uint32_t untried = hosts.count;
        while (untried > oldest && !try_sharing(layout, hosts.items[untried - 1], slot)) untried--;
        if (untried == oldest) vector_push(layout->arena, &hosts, slot);
    }
}

// An overflow runs upward, so the guard goes last, and the spills, which hold addresses too, before all locals.
static uint32_t rank_of(const SlotLayout *layout, uint32_t slot, bool has_guard) {
    const FrameSlot *frame_slot = &layout->slots[slot];
    if (frame_slot->kind == SLOT_GUARD) return UINT32_MAX;
    if (has_guard) return frame_slot->kind == SLOT_SPILL ? 0 : MAX(frame_slot->size, 1);
    return ~float_key(layout->uses[slot].uses / (float)MAX(frame_slot->size, 4));
}

static uint64_t place_slots(SlotLayout *layout, uint64_t *order, uint64_t end) {
    const Frame *frame = &layout->function->frame;
    bool has_guard = false;
    FOR_EACH(slot, &frame->slots) has_guard |= slot->kind == SLOT_GUARD;
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < frame->slots.count; slot++)
        if (layout->uses[slot].uses > 0 && layout->uses[slot].host == slot && layout->slots[slot].kind != SLOT_INCOMING)
            order[count++] = pair_key(rank_of(layout, slot, has_guard), slot);
    sort_keys(layout->arena, order, count);
    uint64_t hole = 0; // the latest padding of a word or more
    uint64_t hole_end = 0;
    for (uint32_t index = 0; index < count; index++) {
        FrameSlot *slot = &layout->slots[(uint32_t)order[index]];
        // The short form of an address on the stack needs a multiple of 4.
        uint32_t alignment = MAX(slot->alignment, 4);
        uint64_t offset = align_up(hole, alignment);
        if (offset + slot->size <= hole_end && !has_guard && slot->size) {
            hole = offset + slot->size;
        } else {
            offset = align_up(end, alignment);
            if (offset - end >= 4) hole = end, hole_end = offset;
            end = offset + slot->size;
        }
        slot->offset = (int32_t)offset;
    }
    return end;
}

uint64_t lay_out_slots(MachineFunction *function, SiteVector sites, uint32_t start) {
    uint32_t count = function->frame.slots.count;
    if (!count) return start;
    Arena *arena = function->scratch;
    SlotLayout layout = {function, arena, function->frame.slots.items, NEW_ARRAY(arena, SlotUse, count),
                         NEW_ARRAY(arena, BlockPoints, function->blocks_by_index.count)};
    for (uint32_t slot = 0; slot < count; slot++) layout.uses[slot].host = slot;
    uint64_t *order = NEW_UNINITIALIZED(arena, uint64_t, count);
    find_uses(&layout, sites);
    if (function->goal != GOAL_NONE && !function->frame.calls_returns_twice) share_locals(&layout, order);
    uint64_t end = place_slots(&layout, order, start);
    for (uint32_t slot = 0; slot < count; slot++)
        layout.slots[slot].offset = layout.slots[layout.uses[slot].host].offset;
    return end;
}
