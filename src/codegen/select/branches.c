// Splits branches on compound conditions, so that each comparison has a branch of its own. Linear.
#include "codegen/select/prepare.h"
#include "ir/edges.h"
#include "ir/effects.h"

enum { MOST_SUNK_DEPTH = 4 };

typedef struct {
    Value first, second; // none unless the condition is compound
    bool is_conjunction;
} Compound;

static Compound compound_of(const Function *function, Value condition) {
    Opcode opcode = opcode_of(function, condition);
    if (use_count(function, condition) != 1) return (Compound){0};
    if (opcode != OP_AND && opcode != OP_OR) return (Compound){0};
    Value first = operand(function, condition, 0), second = operand(function, condition, 1);
    if (first.index > second.index) SWAP(first, second);
    return (Compound){first, second, opcode == OP_AND};
}

// Moves to the start of `to` what `from` computes for the sake of `value` alone.
static void sink_computation(Function *function, Value value, Block from, Block to, unsigned depth) {
    if (depth > MOST_SUNK_DEPTH || !SAME(block_of(function, value), from) || use_count(function, value) != 1 ||
        !opcode_has(opcode_of(function, value), TRAIT_PURE))
        return;
    place_at_start(function, value, to);
    FOR_EACH_OPERAND(input, function, value) sink_computation(function, input, from, to, depth + 1);
}

// Each half is taken to settle the outcome equally often.
static void share_weights(Edge *first, Edge *second, unsigned settled) {
    uint32_t passing = second[!settled].weight, settling = second[settled].weight;
    if (!passing || !settling) return;
    second[settled].weight = first[settled].weight = MAX(settling / 2, 1);
    first[!settled].weight = (uint32_t)MIN((uint64_t)passing + settling / 2, UINT32_MAX);
}

static void split_branch(Function *function, Block block, Compound compound) {
    Value branch = terminator_of(function, block), condition = operand(function, branch, 0);
    Block rest = split_block_before(function, branch);
    unsigned settled = compound.is_conjunction; // the successor that the first half alone can decide on
    Block shortcut = successor(function, rest, settled);
    add_edge(function, block, settled ? rest : shortcut, settled ? NO_BLOCK : rest);
    add_edge(function, block, settled ? shortcut : rest, settled ? rest : NO_BLOCK);
    Value first = append_instruction(function, block, make_unary(OP_BRANCH, TYPE_VOID, compound.first));
    origin_of(function, first)->location = origin_of(function, branch)->location;
    share_weights(block_at(function, block)->successors.items, block_at(function, rest)->successors.items, settled);
    set_operand(function, branch, 0, compound.second);
    erase_instruction(function, condition);
    sink_computation(function, compound.second, block, rest, 0);
}

static bool simplify_branch(Function *function, Block block) {
    Value branch = terminator_of(function, block);
    if (opcode_of(function, branch) != OP_BRANCH || instruction_of(function, branch)->flags & FLAG_UNPREDICTABLE)
        return false;
    Value condition = operand(function, branch, 0);
    if (opcode_of(function, condition) == OP_XOR &&
        is_constant_equal_to(function, operand(function, condition, 1), 1)) {
        set_operand(function, branch, 0, operand(function, condition, 0));
        erase_if_dead(function, condition);
        swap_successors(function, block);
        return true;
    }
    Compound compound = compound_of(function, condition);
    if (compound.first.index) split_branch(function, block, compound);
    return compound.first.index;
}

void split_branch_conditions(Function *function) {
    FOR_EACH_BLOCK(block, function)
        while (simplify_branch(function, block)) continue;
}
