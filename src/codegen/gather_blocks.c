// For size, once blocks are placed: moves runs of blocks that nothing falls into toward the blocks that they branch to
// or from, so that more conditional branches are short. Each short run tries the places beside a few of its
// neighbours, on estimated offsets. A round is kept only if it lowers the count of long branches; it costs a sort.
#include "base/sort.h"
#include "codegen/flow.h"

enum { MOST_ROUNDS = 4, MOST_EDGES = 12, LONGEST_RUN = 160, PLACE_SPACING = 8 };

// A branch from or to a run. Its ends are indices of blocks.
typedef struct {
    uint32_t from, to;
    bool is_conditional;
} Branch;

typedef struct {
    uint32_t first, count; // positions in the placed order
    uint32_t size, offset;
    uint32_t place; // sorts it: its rank times PLACE_SPACING, or one beside a neighbour's
    uint32_t branch_count;
    Branch *branches; // null if the run is fixed
} Run;

typedef struct {
    MachineFunction *function;
    BranchReach reach;
    VECTOR(Run) runs;
    VECTOR(Branch) branches;          // between different runs
    uint32_t *run_of, *starts, *ends; // by block index; offsets are within the run
} Gathering;

static Run *run_of(const Gathering *gathering, uint32_t block) {
    return &gathering->runs.items[gathering->run_of[block]];
}

static bool falls_into(const MachineFunction *function, const MachineBlock *block, const MachineBlock *next) {
    return branch_target(function, block->last) &&
           (branch_target(function, block->last) == next || branch_target(function, block->last->previous) == next);
}

static void find_runs(Gathering *gathering) {
    const MachineFunction *function = gathering->function;
    for (uint32_t position = 0; position < function->blocks.count; position++) {
        const MachineBlock *block = function->blocks.items[position];
        if (!position || !falls_into(function, function->blocks.items[position - 1], block))
            vector_push(function->scratch, &gathering->runs, (Run){position});
        Run *run = &vector_last(&gathering->runs);
        gathering->run_of[block->index] = gathering->runs.count - 1;
        gathering->starts[block->index] = run->size;
        for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
            if (instruction != block->last || position + 1 == function->blocks.count ||
                !falls_into(function, block, function->blocks.items[position + 1]))
                run->size += gathering->reach.size_of(function, instruction);
        gathering->ends[block->index] = run->size;
        run->count++;
    }
}

// Jump tables reach only forward.
static bool may_move(const MachineFunction *function, const Run *run) {
    for (uint32_t position = run->first; position < run->first + run->count; position++) {
        const MachineBlock *block = function->blocks.items[position];
        if (block->successors.count > 2) return false;
        FOR_EACH(predecessor, &block->predecessors)
            if ((*predecessor)->successors.count > 2) return false;
    }
    return run->first && run->size <= LONGEST_RUN;
}

static void add_branch(Run *run, Branch branch) {
    if (run->branch_count == MOST_EDGES) run->branches = NULL;
    if (run->branches) run->branches[run->branch_count++] = branch;
}

static void find_branches(Gathering *gathering) {
    const MachineFunction *function = gathering->function;
    FOR_EACH(run, &gathering->runs)
        if (may_move(function, run)) run->branches = NEW_UNINITIALIZED(function->scratch, Branch, MOST_EDGES);
    for (uint32_t position = 0; position < function->blocks.count; position++) {
        const MachineBlock *block = function->blocks.items[position], *target;
        bool falls =
            position + 1 < function->blocks.count && falls_into(function, block, function->blocks.items[position + 1]);
        for (const MachineInstruction *branch = block->last; (target = branch_target(function, branch));
             branch = branch->previous) {
            Run *ends[] = {run_of(gathering, block->index), run_of(gathering, target->index)};
            if (ends[0] == ends[1]) continue;
            Branch found = {block->index, target->index, falls || branch->mc.condition};
            vector_push(function->scratch, &gathering->branches, found);
            add_branch(ends[0], found);
            add_branch(ends[1], found);
        }
    }
}

// How many of the branches are long.
static uint64_t cost_of(const Gathering *gathering, const Branch *branches, uint32_t count) {
    uint64_t cost = 0;
    for (uint32_t index = 0; index < count; index++) {
        const Branch *branch = &branches[index];
        uint32_t from = run_of(gathering, branch->from)->offset + gathering->ends[branch->from];
        uint32_t to = run_of(gathering, branch->to)->offset + gathering->starts[branch->to];
        uint32_t distance = from > to ? from - to : to - from;
        cost += distance > (branch->is_conditional ? gathering->reach.conditional : gathering->reach.unconditional);
    }
    return cost;
}

static void choose_place(const Gathering *gathering, Run *run) {
    uint32_t best_offset = run->offset;
    uint64_t best_cost = cost_of(gathering, run->branches, run->branch_count);
    for (uint32_t index = 0; index < 2 * run->branch_count && best_cost; index++) {
        const Branch *branch = &run->branches[index / 2];
        const Run *other = run_of(gathering, run_of(gathering, branch->from) == run ? branch->to : branch->from);
        bool goes_before = index % 2;
        if (goes_before && other->offset < run->size + 1) continue;
        run->offset = goes_before ? other->offset - run->size : other->offset + other->size;
        uint64_t cost = cost_of(gathering, run->branches, run->branch_count);
        if (cost >= best_cost) continue;
        best_cost = cost;
        best_offset = run->offset;
        run->place = goes_before ? other->place - 1 : other->place + 1;
    }
    run->offset = best_offset;
}

// Gives the runs offsets in the order of the low halves of `keys`, and returns the number of long branches.
static uint64_t arrange(const Gathering *gathering, const uint64_t *keys) {
    for (uint32_t rank = 0, offset = 0; rank < gathering->runs.count; rank++) {
        Run *run = &gathering->runs.items[(uint32_t)keys[rank]];
        run->offset = offset;
        run->place = PLACE_SPACING * rank;
        offset += run->size;
    }
    return cost_of(gathering, gathering->branches.items, gathering->branches.count);
}

// Each key of the result has a run's index in its low half.
static const uint64_t *find_best_order(Gathering *gathering) {
    Arena *scratch = gathering->function->scratch;
    uint32_t count = gathering->runs.count;
    uint64_t *best = NEW_UNINITIALIZED(scratch, uint64_t, count), *trial = NEW_UNINITIALIZED(scratch, uint64_t, count);
    for (uint32_t index = 0; index < count; index++) best[index] = index;
    uint64_t best_cost = arrange(gathering, best);
    for (unsigned round = 0; round < MOST_ROUNDS && best_cost; round++) {
        // The later rounds move only short runs, which disturb the others less.
        uint32_t longest = round < MOST_ROUNDS / 2 ? LONGEST_RUN : LONGEST_RUN / 4;
        FOR_EACH(run, &gathering->runs)
            if (run->branches && run->size <= longest) choose_place(gathering, run);
        for (uint32_t index = 0; index < count; index++)
            trial[index] = pair_key(gathering->runs.items[index].place, index);
        sort_keys(scratch, trial + 1, count - 1);
        uint64_t cost = arrange(gathering, trial);
        if (cost >= best_cost) {
            arrange(gathering, best);
            continue;
        }
        best_cost = cost;
        SWAP(best, trial);
    }
    return best;
}

void gather_blocks(MachineFunction *function, BranchReach reach) {
    Arena *scratch = function->scratch;
    uint32_t bound = function->blocks_by_index.count;
    Gathering gathering = {function, reach, .run_of = NEW_UNINITIALIZED(scratch, uint32_t, bound),
                           NEW_UNINITIALIZED(scratch, uint32_t, bound), NEW_UNINITIALIZED(scratch, uint32_t, bound)};
    find_runs(&gathering);
    find_branches(&gathering);
    const uint64_t *best = find_best_order(&gathering);
    MachineBlock **blocks = arena_copy(scratch, function->blocks.items, function->blocks.count * sizeof *blocks);
    for (uint32_t rank = 0, position = 0; rank < gathering.runs.count; rank++) {
        const Run *run = &gathering.runs.items[(uint32_t)best[rank]];
        memcpy(function->blocks.items + position, blocks + run->first, run->count * sizeof *blocks);
        position += run->count;
    }
}
