// Settles where the constants are made that edges bring to phis. Left alone, they are made before the branch, on both
// of its ways. An edge may instead reuse the value that its branch has found equal, or get a block of its own,
// which for size it shares with the edges that have the same inputs. Once registers are known, a back end may move the
// constants up again where that saves a jump. Each edge is compared with a bounded number of others.
#include "codegen/select/prepare.h"
#include "ir/constant.h"
#include "ir/edges.h"

enum { MOST_KINDS = 8 };

// On the edge where `x == k` holds, x serves for k, unless so much else needs x that it would have to be copied.
static void reuse_compared_value(Function *function, Block block, uint32_t position) {
    Block from = predecessor(function, block, position);
    Value branch = terminator_of(function, from);
    if (opcode_of(function, branch) != OP_BRANCH) return;
    Value condition = operand(function, branch, 0);
    const Instruction *comparison = instruction_of(function, condition);
    if (comparison->opcode != OP_ICMP || !predicate_is_equality(comparison->detail) ||
        !SAME(successor(function, from, comparison->detail == ICMP_NE), block))
        return;
    Value compared = operand(function, condition, 0), constant = operand(function, condition, 1);
    if (use_count(function, compared) > 2) return;
    FOR_EACH_PHI(phi, function, block) {
        if (!SAME(operand(function, phi, position), constant) || !is_constant(function, constant)) continue;
        set_operand(function, phi, position, compared);
        return;
    }
}

static bool brings_constant(const Function *function, Block block, uint32_t position) {
    FOR_EACH_PHI(phi, function, block) {
        Value input = operand(function, phi, position);
        if (is_constant(function, input) && !is_undefined(function, input)) return true;
    }
    return false;
}

static bool brings_the_same(const Function *function, Block block, uint32_t one, uint32_t other) {
    FOR_EACH_PHI(phi, function, block)
        if (!SAME(operand(function, phi, one), operand(function, phi, other))) return false;
    return true;
}

typedef struct {
    uint32_t first; // the position of the first edge of this kind
    BlockVector others;
} EdgeKind;

static void share_blocks(Function *function, Block block, const EdgeKind *kinds, unsigned count) {
    Block shared[MOST_KINDS] = {0};
    for (unsigned index = 0; index < count; index++)
        if (kinds[index].others.count || optimizes_for_size(function))
            shared[index] = split_edge(function, predecessor(function, block, kinds[index].first), block);
    for (unsigned index = 0; index < count; index++)
        for (uint32_t other = kinds[index].others.count; shared[index].index && other--;)
            redirect_edge(function, kinds[index].others.items[other], block, shared[index], NO_BLOCK);
}

static void shape_edges_into(Function *function, Block block) {
    EdgeKind kinds[MOST_KINDS];
    unsigned count = 0;
    for (uint32_t position = 0; position < predecessor_count(function, block); position++) {
        if (function->goal != GOAL_NONE) reuse_compared_value(function, block, position);
        Block from = predecessor(function, block, position);
        Opcode leaving = opcode_of(function, terminator_of(function, from));
        if ((leaving != OP_BRANCH && leaving != OP_SWITCH) || !brings_constant(function, block, position)) continue;
        if (leaving == OP_SWITCH || function->goal == GOAL_SPEED) {
            split_edge(function, from, block);
            continue;
        }
        unsigned index = 0;
        while (index < count && !brings_the_same(function, block, kinds[index].first, position)) index++;
        if (index < count)
            vector_push(function->scratch, &kinds[index].others, from);
        else if (count < MOST_KINDS)
            kinds[count++] = (EdgeKind){position};
    }
    share_blocks(function, block, kinds, count);
}

void shape_constant_edges(Function *function) {
    FOR_EACH_BLOCK(block, function)
        if (opcode_of(function, block_at(function, block)->first) == OP_PHI) shape_edges_into(function, block);
}
