// Threads jumps. All edges that leave a block by the same way share one copy of it, and one SSA repair follows all
// copies. Loop headers are never copied, so no loop gains a second entry.
#include "opt/scalar/flow/thread_jumps.h"

#include <stdlib.h>

#include "ir/constant.h"
#include "ir/edges.h"
#include "opt/edit/duplicate.h"
#include "opt/scalar/flow/flow.h"

enum { DEEPEST_CONDITION = 3, LARGEST_COPY = 6 };

typedef enum { VERDICT_OPEN, VERDICT_NO, VERDICT_YES } Verdict;

typedef struct Thread {
    Block from, block;
    uint32_t order; // of `block`
    uint32_t exit;  // a position among its successors, or NOT_FOUND to copy the branch as well
} Thread;

Threader create_threader(Function *function) {
    return (Threader){function, dominators_of(function), NEW_ARRAY(function->scratch, uint8_t, function->blocks.count)};
}

// An edge can tell something only of the block's phis, and of values from above that are tested elsewhere too.
static bool may_be_decided(const Function *function, Block block, Value value, unsigned depth) {
    if (is_constant(function, value)) return false;
    bool is_local = SAME(block_of(function, value), block);
    if (is_local ? opcode_of(function, value) == OP_PHI : use_count(function, value) > 1) return true;
    if (!depth || !opcode_has(opcode_of(function, value), TRAIT_PURE)) return false;
    FOR_EACH_OPERAND(input, function, value)
        if (may_be_decided(function, block, input, depth - 1)) return true;
    return false;
}

static bool is_worth_copying(const Threader *threader, Block block) {
    const Function *function = threader->function;
    Opcode ending = opcode_of(function, terminator_of(function, block));
    if ((ending != OP_BRANCH && ending != OP_SWITCH) || predecessor_count(function, block) < 2 ||
        is_beside_wide_block(function, block))
        return false;
    if (threader->dominators->is_back_edge_target[block.index]) return false;
    if (!may_be_decided(function, block, operand(function, terminator_of(function, block), 0), DEEPEST_CONDITION))
        return false;
    return duplication_size(function, block, false, optimizes_for_size(function) ? 0 : LARGEST_COPY) !=
           CANNOT_DUPLICATE;
}

bool may_thread_through(Threader *threader, Block block) {
    uint8_t *verdict = &threader->verdicts[block.index];
    if (*verdict == VERDICT_OPEN) *verdict = is_worth_copying(threader, block) ? VERDICT_YES : VERDICT_NO;
    return *verdict == VERDICT_YES;
}

// A comparison that reaches a branch through a phi would have to be kept in a register.
static bool carries_comparison(const Function *function, Block from, Arrival arrival) {
    Value branch = terminator_of(function, arrival.target);
    Value phi = operand(function, branch, 0);
    if (opcode_of(function, branch) != OP_BRANCH || opcode_of(function, phi) != OP_PHI) return false;
    if (!SAME(block_of(function, phi), arrival.target) || use_count(function, phi) != 1) return false;
    Value input = operand(function, phi, arrival.position);
    return (opcode_of(function, input) == OP_ICMP || opcode_of(function, input) == OP_FCMP) &&
           SAME(block_of(function, input), from) && duplication_size(function, arrival.target, false, 0) == 0;
}

void judge_edge(Threader *threader, Conditions *conditions, Block from, Arrival arrival) {
    const Function *function = threader->function;
    if (!can_redirect_from(function, from)) return;
    conditions->entering = arrival;
    uint32_t exit = decide_successor(conditions, arrival.target);
    conditions->entering = (Arrival){0};
    if (exit == NOT_FOUND && !carries_comparison(function, from, arrival)) return;
    uint32_t order = threader->dominators->nodes[arrival.target.index].order;
    vector_push(function->scratch, &threader->threads, (Thread){from, arrival.target, order, exit});
}

// Later blocks come first, so that a copy of an earlier one inherits its threaded edges.
static int compare_threads(const void *a, const void *b) {
    const Thread *left = a;
    const Thread *right = b;
    if (left->order != right->order) return left->order > right->order ? -1 : 1;
    if (left->exit != right->exit) return left->exit < right->exit ? -1 : 1;
    return left->from.index < right->from.index ? -1 : 1;
}

bool thread_noted_edges(Threader *threader) {
    Function *function = threader->function;
    if (!threader->threads.count) return false;
    qsort(threader->threads.items, threader->threads.count, sizeof(Thread), compare_threads);
    SsaRepair repair = start_local_repair(function);
    BlockVector sources = {0};
    const Thread *last = &vector_last(&threader->threads);
    FOR_EACH(thread, &threader->threads) {
        vector_push(function->scratch, &sources, thread->from);
        bool is_decided = thread->exit != NOT_FOUND;
        if (is_decided && thread != last && SAME(thread[1].block, thread->block) && thread[1].exit == thread->exit)
            continue;
        Block target = is_decided ? successor(function, thread->block, thread->exit) : NO_BLOCK;
        duplicate_block(function, &repair, thread->block, sources, target);
        sources.count = 0;
    }
    repair_ssa(function, &repair);
    return true;
}
