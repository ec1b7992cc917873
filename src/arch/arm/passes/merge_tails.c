// Cross-jumping. Blocks that end alike are found by sorting on a hash of their last instruction, then of the one
// before, and so on, which walks a trie of their tails. Each set of blocks keeps one copy of its common tail, and the
// others jump to it. Merging can empty blocks and so make new tails meet, which a few more rounds pick up. A round
// costs the instructions that match, times a logarithm.
//
// The mirror image, instructions that both successors of a branch start with, moves above the branch.
#include "arch/arm/passes/costs.h"
#include "arch/arm/passes/passes.h"
#include "base/sort.h"

enum { MOST_ROUNDS = 6, MEMBERS_AHEAD = 12 };

typedef struct {
    MachineBlock *block;
    MachineInstruction *before; // the instruction before the tail that is known to match; null if all of it does
} Member;

// Members whose tails match, and the bytes that sharing them would save for each but one.
typedef struct {
    uint32_t first, count;
    int32_t saving;
} Group;

typedef struct {
    MachineFunction *function;
    Member *members, *sorted;
    uint64_t *keys;
    VECTOR(Group) pending;
    MachineBlockVector sources; // of the new blocks, in their order
    int32_t jump_size;
    bool has_merged;
} Merger;

static MachineInstruction *tail_of(Member member) {
    return member.before ? member.before->next : member.block->first;
}

// Members lie anywhere in memory, so in a huge function a walk over them would wait at each.
static ALWAYS_INLINE void fetch_member(const Member *members, uint32_t index, uint32_t count) {
    if (index >= count) return; // as is one that has wrapped below 0
    __builtin_prefetch(members[index].block);
    fetch_near(members[index].before, -FETCHED_LINES * CACHE_LINE);
    fetch_near(members[index].before, 0);
}

// Symbols count by their names, because their indices depend on threads.
static uint32_t hash_instruction(const MachineFunction *function, const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    uint64_t hash = (uint64_t)mc->opcode << 8 | mc->condition;
    for (unsigned position = 0; position < mc->operand_count; position++) {
        Operand operand = mc->operands[position];
        uint64_t value = (uint32_t)operand.value;
        if (operand.kind == OPERAND_EXPRESSION || operand.kind == OPERAND_LITERAL) {
            const MachineConstant *constant = &function->constants.items[operand.value];
            value = (uint64_t)constant->addend + (constant->symbol ? string_hash(constant->symbol->name) : 0);
        }
        hash = hash_mix(hash, value);
    }
    return (uint32_t)hash_mix(hash, 0);
}

// Keeps the tail in a block of its own: that of a member that is nothing else, or else a new one.
static MachineBlock *isolate_tail(Merger *merger, Member *members, uint32_t count) {
    MachineFunction *function = merger->function;
    Member *hottest = members;
    for (Member *member = members; member < members + count; member++) {
        if (!member->before && !is_entered_otherwise(function, member->block)) return member->block;
        if (member->block->frequency >= hottest->block->frequency) hottest = member;
    }
    MachineBlock *shared = create_machine_block(function, 0), *source = hottest->block;
    shared->loop_depth = source->loop_depth;
    vector_push(function->scratch, &merger->sources, source);
    for (const MachineInstruction *instruction = tail_of(*hottest); instruction; instruction = instruction->next)
        insert_machine_instruction(shared, NULL, copy_machine_instruction(function, instruction));
    copy_successors(function, shared, source);
    arm_update_live_in(function, shared);
    return shared;
}

// Returns the number of members that go on; each now ends in a jump to the shared tail.
static uint32_t share_tail(Merger *merger, Member *members, uint32_t count) {
    MachineFunction *function = merger->function;
    MachineBlock *shared = isolate_tail(merger, members, count);
    uint32_t kept = 0;
    for (uint32_t index = 0; index < count; index++) {
        fetch_member(members, index + MEMBERS_AHEAD, count);
        MachineBlock *block = members[index].block;
        if (block == shared) continue;
        MachineInstruction *tail = tail_of(members[index]);
        MachineInstruction *jump = MACHINE_INSTRUCTION(function, ARM_B, block_operand(shared));
        jump->location = tail->location;
        for (MachineInstruction *dropped = tail, *keeper = shared->first; dropped;
             dropped = dropped->next, keeper = keeper->next)
            merge_attributes(keeper, dropped);
        move_machine_instructions(&(MachineBlock){0}, block, tail);
        insert_machine_instruction(block, NULL, jump);
        set_only_successor(function, block, shared);
        shared->frequency += block->frequency;
        members[kept++] = (Member){block, jump->previous};
    }
    merger->has_merged = true;
    return kept;
}

static bool all_go_on_alike(const Merger *merger, const Member *members, uint32_t count) {
    const MachineInstruction *model = members[0].before;
    if (!model || !arm_may_be_copied(model)) return false;
    for (uint32_t index = 1; index < count; index++) {
        fetch_member(members, index + MEMBERS_AHEAD, count);
        const MachineInstruction *other = members[index].before;
        if (!other || !arm_may_be_copied(other) || !machine_instructions_equal(merger->function, model, other))
            return false;
    }
    return true;
}

// Moves the members that are nothing but the tail to the front, and counts them.
static uint32_t gather_whole_blocks(Member *members, uint32_t count) {
    uint32_t whole = 0;
    for (uint32_t index = 0; index < count; index++) {
        if (members[index].before) continue;
        SWAP(members[index], members[whole]);
        whole++;
    }
    return whole;
}

// Splits a group by the instruction before its tail.
static void split(Merger *merger, Group group) {
    Member *members = merger->members + group.first;
    uint32_t count = 0;
    for (uint32_t index = 0; index < group.count; index++) {
        fetch_member(members, index + MEMBERS_AHEAD, group.count);
        const MachineInstruction *instruction = members[index].before;
        if (instruction && arm_may_be_copied(instruction))
            merger->keys[count++] = pair_key(hash_instruction(merger->function, instruction), index);
    }
    sort_keys(merger->function->scratch, merger->keys, count);
    for (uint32_t rank = 0; rank < count; rank++) merger->sorted[rank] = members[(uint32_t)merger->keys[rank]];
    memcpy(members, merger->sorted, count * sizeof *members);
    for (uint32_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && merger->keys[end] >> 32 == merger->keys[start] >> 32;) end++;
        if (end - start > 1)
            vector_push(merger->function->scratch, &merger->pending,
                        (Group){group.first + start, end - start, group.saving});
    }
}

static bool has_branches_left(const MachineFunction *function, const Member *members, uint32_t count) {
    for (uint32_t index = 0; index < count; index++)
        if (branch_target(function, members[index].before)) return true;
    return false;
}

static void merge_group(Merger *merger, Group group) {
    Member *members = merger->members + group.first;
    const MachineInstruction *start = NULL;
    while (all_go_on_alike(merger, members, group.count)) {
        start = members[0].before;
        for (uint32_t index = 0; index < group.count; index++) members[index].before = members[index].before->previous;
        group.saving += (int32_t)arm_estimated_size(merger->function, start);
        // A jump after a conditional branch is most often left out anyway.
        if (start->mc.opcode == ARM_B && start->mc.condition) group.saving -= merger->jump_size;
    }
    if (!start) return;
    if (group.saving > 0 && !has_branches_left(merger->function, members, group.count)) {
        group.count = share_tail(merger, members, group.count);
        group.saving = 0;
    } else if (start->mc.opcode != ARM_B) {
        uint32_t whole = gather_whole_blocks(members, group.count);
        if (whole > 1) share_tail(merger, members, whole);
        group = (Group){group.first + whole, group.count - whole, group.saving};
    }
    if (group.count > 1) split(merger, group);
}

// Its branches, or its lack of any, must account for all its successors.
static bool is_candidate(const MachineFunction *function, const MachineBlock *block) {
    if (!block->last || (function->goal != GOAL_MINIMUM_SIZE && favours_speed(function, block))) return false;
    return !block->successors.count || jump_target(function, block) || arm_two_way_branch(function, block);
}

// New blocks go after the member that they came from, so that placement keeps them near.
static void order_new_blocks(MachineFunction *function, MachineBlockVector sources) {
    uint32_t old_count = function->blocks.count - sources.count;
    MachineBlock **blocks =
        arena_copy(function->scratch, function->blocks.items, function->blocks.count * sizeof *blocks);
    MachineBlock **next = NEW_ARRAY(function->scratch, MachineBlock *, function->blocks_by_index.count);
    for (uint32_t position = old_count; position < function->blocks.count; position++) {
        MachineBlock *block = blocks[position], *source = sources.items[position - old_count];
        next[block->index] = next[source->index];
        next[source->index] = block;
    }
    function->blocks.count = 0;
    for (uint32_t position = 0; position < old_count; position++)
        for (MachineBlock *block = blocks[position]; block; block = next[block->index])
            function->blocks.items[function->blocks.count++] = block;
}

static bool merge_once(MachineFunction *function) {
    uint32_t block_count = function->blocks.count, count = 0;
    Merger merger = {function, NEW_UNINITIALIZED(function->scratch, Member, block_count),
                     NEW_UNINITIALIZED(function->scratch, Member, block_count),
                     NEW_UNINITIALIZED(function->scratch, uint64_t, block_count),
                     .jump_size = arm_is_thumb(arm_subtarget_of(function->target)) ? 2 : 4};
    FOR_EACH_BLOCK_END(block, function)
        if (is_candidate(function, *block)) merger.members[count++] = (Member){*block, (*block)->last};
    if (count < 2) return false;
    split(&merger, (Group){0, count, -merger.jump_size});
    while (merger.pending.count) {
        Group group = vector_pop(&merger.pending);
        fetch_member(merger.members, group.first - MEMBERS_AHEAD, count);
        fetch_member(merger.members, group.first - MEMBERS_AHEAD + 1, count);
        merge_group(&merger, group);
    }
    if (!merger.has_merged) return false;
    order_new_blocks(function, merger.sources);
    fold_and_refresh(function);
    return true;
}

// The instruction goes above the compare, where it may set flags, so it must be independent of that.
static bool hoist_common_start(const MachineFunction *function, MachineBlock *block, MachineInstruction *compare) {
    MachineBlock *left = block->successors.items[0].target, *right = block->successors.items[1].target;
    MachineInstruction *first = left->first, *second = right->first;
    if (!first || !second || !arm_may_be_copied(first) || first->call || arm_has_property(first, PROPERTY_TERMINATOR) ||
        first->mc.attributes & ATTRIBUTE_FRAME_TEARDOWN || !machine_instructions_equal(function, first, second))
        return false;
    ResourceEffects effects = arm_effects(function, first), tested = arm_effects(function, compare);
    if (first->mc.flag_mode == FLAGS_ANY) effects.writes.flags = 0;
    if (!arm_are_independent(effects, tested) || tested.reads.flags || (tested.writes.flags & FLAG_NZCV) != FLAG_NZCV)
        return false;
    merge_attributes(first, second);
    remove_machine_instruction(left, first);
    remove_machine_instruction(right, second);
    insert_machine_instruction(block, compare, first);
    FOR_EACH(edge, &block->successors) {
        edge->target->live_in |= effects.writes.registers;
        edge->target->live_flags |= (uint8_t)effects.writes.flags;
    }
    return true;
}

static void hoist_common_starts(const MachineFunction *function, MachineBlock *block) {
    const MachineInstruction *branch = arm_two_way_branch(function, block);
    if (!branch || !branch->previous || !arm_is_computation(branch->previous)) return;
    FOR_EACH(edge, &block->successors)
        if (edge->target->predecessors.count != 1 || is_entered_otherwise(function, edge->target)) return;
    while (hoist_common_start(function, block, branch->previous)) continue;
}

void arm_merge_tails(MachineFunction *function) {
    if (function->blocks.count < 3) return;
    unsigned rounds = function->goal == GOAL_SPEED ? 1 : MOST_ROUNDS;
    for (unsigned round = 0; round < rounds && merge_once(function); round++) continue;
    for (uint32_t position = function->blocks.count; position--;)
        hoist_common_starts(function, function->blocks.items[position]);
}
