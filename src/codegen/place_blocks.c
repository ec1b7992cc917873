// Block placement. Edges are taken from the most valuable down, and each joins two chains of blocks if it leads from
// the end of one to the start of the other (Pettis and Hansen). That also rotates loops, which break at their
// lightest edge. The chains then keep the order that the blocks had, which keeps branches short. The cost is a sort
// of the edges.
#include "base/sort.h"
#include "codegen/flow.h"

// Below this share of its hottest predecessor's frequency, a chain goes to the end of the function.
static const float COLD_SHARE = 1.0F / 64;

// Blocks go by their positions before placement, so that joining chains reads none of them.
enum { NO_LINK = UINT32_MAX };

typedef struct {
    uint32_t next, previous; // in its chain
    uint32_t other_end;      // valid at the ends of a chain
    bool is_placed;
} Link;

typedef struct {
    uint32_t from, to;
} Candidate;

typedef struct {
    MachineFunction *function;
    MachineBlock **blocks;
    uint32_t *positions; // by block index
    Link *links;
    Candidate *candidates;
    uint64_t *keys;
    uint32_t count;
} BlockPlacement;

// Positive floats are in the order of their bits.
static uint32_t ordered_bits(float number) {
    uint32_t bits = 0;
    if (number > 0) memcpy(&bits, &number, sizeof bits);
    return bits;
}

// The cycles that falling through saves for each run of `from`. A jump takes three, and a branch two more if taken;
// a block that falls through to neither successor branches to the likelier and jumps to the other.
static float cycles_saved(const MachineBlock *from, const MachineBlock *to, bool is_only_way) {
    if (is_only_way) return 3;
    float chance = successor_chance(from, to);
    return chance > 0.5F ? 1 + chance : 3 * chance;
}

// For size each such edge saves one branch, so those go first that can keep no better choice from being made.
static uint32_t edge_value(const BlockPlacement *placement, const MachineBlock *from, const MachineBlock *to,
                           bool is_only_way) {
    const MachineFunction *function = placement->function;
    uint32_t start = placement->positions[from->index], end = placement->positions[to->index];
    uint32_t speed = ordered_bits(from->frequency * cycles_saved(from, to, is_only_way));
    if (function->goal == GOAL_SPEED ||
        (from->loop_depth && favours_speed(function, from) && favours_speed(function, to)))
        return 1U << 31 | (speed & ~1U) | (end > start);
    bool is_uncontested = is_only_way || to->predecessors.count == 1;
    return (uint32_t)(end > start) << 30 | (uint32_t)is_uncontested << 29 | (uint32_t)(end == start + 1) << 28 |
           speed >> 3;
}

static void add_candidate(BlockPlacement *placement, MachineBlock *from, MachineBlock *to, bool is_only_way) {
    if (!to || to == from || to == placement->function->blocks.items[0]) return;
    placement->keys[placement->count] = pair_key(~edge_value(placement, from, to, is_only_way), placement->count);
    placement->candidates[placement->count++] =
        (Candidate){placement->positions[from->index], placement->positions[to->index]};
}

static void join_chains(Link *links, Candidate edge) {
    Link *from = &links[edge.from], *to = &links[edge.to];
    if (from->next != NO_LINK || to->previous != NO_LINK || from->other_end == edge.to) return;
    uint32_t head = from->other_end, tail = to->other_end;
    from->next = edge.to;
    to->previous = edge.from;
    links[head].other_end = tail;
    links[tail].other_end = head;
}

static bool is_cold_entry(const MachineBlock *block) {
    FOR_EACH(predecessor, &block->predecessors)
        if ((*predecessor)->successors.count == 2 && block->frequency < (*predecessor)->frequency * COLD_SHARE)
            return !block->successors.count || block->loop_depth == (*predecessor)->loop_depth;
    return block->is_landing_pad;
}

static void place_chain(BlockPlacement *placement, uint32_t member) {
    MachineBlockVector *order = &placement->function->blocks;
    Link *links = placement->links;
    while (links[member].previous != NO_LINK) member = links[member].previous;
    for (; member != NO_LINK; member = links[member].next) {
        links[member].is_placed = true;
        order->items[order->count++] = placement->blocks[member];
    }
}

void place_blocks(MachineFunction *function) {
    uint32_t count = function->blocks.count;
    if (count < 3) return;
    Arena *scratch = function->scratch;
    MachineBlock **blocks = arena_copy(scratch, function->blocks.items, count * sizeof *blocks);
    Link *links = NEW_UNINITIALIZED(scratch, Link, count);
    BlockPlacement placement = {function,
                                blocks,
                                NEW_UNINITIALIZED(scratch, uint32_t, function->blocks_by_index.count),
                                links,
                                NEW_UNINITIALIZED(scratch, Candidate, 2 * (size_t)count),
                                NEW_UNINITIALIZED(scratch, uint64_t, 2 * (size_t)count)};
    for (uint32_t position = 0; position < count; position++) {
        placement.positions[blocks[position]->index] = position;
        links[position] = (Link){NO_LINK, NO_LINK, position};
    }

    FOR_EACH_BLOCK_END(place, function) {
        MachineBlock *block = *place, *last = branch_target(function, block->last);
        MachineBlock *taken = last ? branch_target(function, block->last->previous) : NULL;
        add_candidate(&placement, block, last, !taken);
        add_candidate(&placement, block, taken, false);
    }
    sort_keys(scratch, placement.keys, placement.count);
    for (uint32_t rank = 0; rank < placement.count; rank++)
        join_chains(links, placement.candidates[(uint32_t)placement.keys[rank]]);

    function->blocks.count = 0;
    for (uint32_t position = 0; position < count; position++)
        if (!links[position].is_placed &&
            (!position || function->goal != GOAL_SPEED || !is_cold_entry(blocks[position])))
            place_chain(&placement, position);
    for (uint32_t position = 0; position < count; position++)
        if (!links[position].is_placed) place_chain(&placement, position);
}
