// Simplifies the control-flow graph in a few rounds. A round first removes the edges that are never taken, and the
// blocks that this cuts off. It then reshapes the graph in reverse postorder, coming back to the blocks around each
// change; no step there meets an unreachable block, so none has to fear an instruction that uses itself.
#include "ir/effects.h"
#include "opt/edit/duplicate.h"
#include "opt/edit/moved_records.h"
#include "opt/edit/phis.h"
#include "opt/scalar/flow/flow.h"
#include "opt/scalar/scalar.h"

enum { MOST_ROUNDS = 6, MOST_BYPASS_WORK = 4096 };

typedef enum { EFFORT_TIDY, EFFORT_FIND_DEAD_ENDS, EFFORT_MOVE_CODE } Effort;

typedef struct {
    Function *function;
    bool moves_code;
    uint32_t block_count;
    const bool *is_header; // by block: an edge came back to it when the round began
    BlockVector pending;
} Simplifier;

bool phis_agree(const Function *function, Block target, Block one, Block other) {
    if (opcode_of(function, block_at(function, target)->first) != OP_PHI) return true;
    uint32_t first = predecessor_position(function, target, one);
    uint32_t second = predecessor_position(function, target, other);
    FOR_EACH_PHI(phi, function, target)
        if (!SAME(operand(function, phi, first), operand(function, phi, second))) return false;
    return true;
}

static bool is_header(const Simplifier *simplifier, Block block) {
    return block.index < simplifier->block_count && simplifier->is_header[block.index];
}

// Whether the block holds only a jump, and phis that only its target's phis use.
static bool is_passage(const Function *function, Block block, Block target) {
    uint32_t uses = 0;
    Value value = block_at(function, block)->first;
    for (; opcode_of(function, value) == OP_PHI; value = next_instruction(function, value))
        uses += use_count(function, value);
    if (opcode_of(function, value) != OP_JUMP) return false;
    if (!uses) return true;
    uint32_t position = predecessor_position(function, target, block);
    FOR_EACH_PHI(phi, function, target) uses -= SAME(block_of(function, operand(function, phi, position)), block);
    return !uses;
}

// What `phi` of the passage's target gives when control enters the passage from its predecessor at `position`. The
// passage is the target's predecessor at `arrival`.
static Value input_through(const Function *function, Value phi, Block passage, uint32_t position, uint32_t arrival) {
    Value input = operand(function, phi, arrival);
    return SAME(block_of(function, input), passage) ? operand(function, input, position) : input;
}

static bool bypass_from(Function *function, Block passage, uint32_t position, Block target) {
    Block from = predecessor(function, passage, position);
    if (!can_redirect_from(function, from) || is_wide(function, from)) return false;
    uint32_t arrival = predecessor_position(function, target, passage);
    if (has_edge(function, from, target)) {
        Value terminator = terminator_of(function, from);
        if (is_call(function, terminator)) return false;
        FOR_EACH_PHI(phi, function, target)
            if (!SAME(phi_input(function, phi, from), input_through(function, phi, passage, position, arrival)))
                return false;
        Value condition = operand(function, terminator, 0);
        redirect_edge(function, from, passage, target, passage);
        erase_if_dead(function, condition);
        return true;
    }
    Value room[16];
    ValueVector inputs = {room, 0, COUNT_OF(room)};
    FOR_EACH_PHI(phi, function, target)
        vector_push(function->scratch, &inputs, input_through(function, phi, passage, position, arrival));
    redirect_edge(function, from, passage, target, NO_BLOCK);
    const Value *input = inputs.items;
    FOR_EACH_PHI(phi, function, target) set_operand(function, phi, predecessor_count(function, target) - 1, *input++);
    return true;
}

// Loops keep their headers, and the blocks that gather their entries or their back edges.
static bool bypass_block(Simplifier *simplifier, Block block, Block target) {
    Function *function = simplifier->function;
    uint32_t count = predecessor_count(function, block);
    if (!count || SAME(block, target) || block_at(function, block)->address_label) return false;
    if (is_wide(function, target) || !is_passage(function, block, target)) return false;
    if (is_header(simplifier, block) || (count > 1 && is_header(simplifier, target))) return false;
    bool has_phis = opcode_of(function, block_at(function, target)->first) == OP_PHI;
    if (has_phis && (uint64_t)count * predecessor_count(function, target) > MOST_BYPASS_WORK) return false;
    for (uint32_t position = count; position--;) {
        Block from = predecessor(function, block, position);
        if (!bypass_from(function, block, position, target)) continue;
        vector_push(function->scratch, &simplifier->pending, from);
        // A latch's jump carries its loop's pragmas.
        Interned annotations = origin_of(function, terminator_of(function, block))->annotations;
        Value branch = terminator_of(function, from);
        if (annotations.index && !is_call(function, branch)) origin_of(function, branch)->annotations = annotations;
    }
    if (predecessor_count(function, block) == count) return false;
    if (!predecessor_count(function, block)) erase_bypassed_block(function, block, target);
    return true;
}

static bool move_code(const Simplifier *simplifier, Block block) {
    Function *function = simplifier->function;
    if (is_wide(function, block)) return false;
    if (predecessor_count(function, block) > 1 && !is_header(simplifier, block) && sink_common_code(function, block))
        return true;
    if (successor_count(function, block) < 2) return false;
    return hoist_common_code(function, block) || join_tests(function, block) || branch_to_selects(function, block);
}

static bool reshape_block(Simplifier *simplifier, Block block) {
    Function *function = simplifier->function;
    bool changed = false;
    while (!block_at(function, block)->is_erased) {
        if (opcode_of(function, block_at(function, block)->first) == OP_PHI)
            changed |= simplify_phis(function, NULL, block);
        Block target = jump_target(function, block);
        if (target.index && is_private_successor(function, target)) {
            merge_with_successor(function, block);
        } else if (target.index && bypass_block(simplifier, block, target)) {
            vector_push(function->scratch, &simplifier->pending, target);
        } else if (simplifier->moves_code && move_code(simplifier, block)) {
            FOR_EACH(from, &block_at(function, block)->predecessors)
                vector_push(function->scratch, &simplifier->pending, *from);
            if (successor_count(function, block) == 2)
                FOR_EACH(edge, &block_at(function, block)->successors)
                    vector_push(function->scratch, &simplifier->pending, edge->target);
        } else {
            break;
        }
        changed = true;
    }
    return changed;
}

static bool reshape_graph(Simplifier *simplifier) {
    Function *function = simplifier->function;
    bool changed = remove_unreachable_blocks(function);
    BlockVector order = block_order(function);
    simplifier->block_count = function->blocks.count;
    simplifier->is_header = back_edge_targets(function);
    bool *is_passed = NEW_ARRAY(function->scratch, bool, simplifier->block_count);
    FOR_EACH(block, &order) {
        is_passed[block->index] = true;
        if (!block_at(function, *block)->is_erased) changed |= reshape_block(simplifier, *block);
        while (simplifier->pending.count) {
            Block next = vector_pop(&simplifier->pending);
            if (next.index >= simplifier->block_count || is_passed[next.index]) reshape_block(simplifier, next);
        }
    }
    if (changed && function->debug_records.count) end_bypassed_records(function);
    return changed;
}

static bool remove_edges(Function *function, bool finds_dead_ends) {
    bool changed = false;
    BlockVector ends = {0};
    FOR_EACH_BLOCK(block, function) {
        if (finds_dead_ends) changed |= cut_dead_ends(function, block);
        const Instruction *terminator = instruction_of(function, terminator_of(function, block));
        if (terminator->opcode == OP_UNREACHABLE) vector_push(function->scratch, &ends, block);
        if (terminator->opcode < OP_BRANCH || terminator->opcode > OP_INDIRECT_BRANCH) continue;
        if (terminator->opcode != OP_BRANCH || opcode_of(function, terminator->operands[0]) != OP_ICMP)
            changed |= fold_terminator(function, block) || tidy_switch(function, block);
    }
    FOR_EACH(end, &ends) changed |= remove_edges_to_dead_end(function, *end);
    return changed;
}

static bool simplify_graph(Function *function, Effort effort) {
    Simplifier simplifier = {function, effort == EFFORT_MOVE_CODE};
    bool changed = false;
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        bool lost_edges = remove_edges(function, !round && effort == EFFORT_FIND_DEAD_ENDS);
        if (round && !lost_edges) break;
        bool is_reshaped = reshape_graph(&simplifier);
        changed |= lost_edges || is_reshaped;
        if (!is_reshaped) break;
    }
    return changed;
}

bool tidy_graph(Function *function) {
    return simplify_graph(function, EFFORT_TIDY);
}

bool simplify_control_flow(Function *function) {
    return simplify_graph(function, EFFORT_FIND_DEAD_ENDS);
}

bool flatten_branches(Function *function) {
    return simplify_graph(function, EFFORT_MOVE_CODE);
}
