// The steps of control-flow simplification. Each looks at one block and returns whether it changed anything.
#pragma once

#include "ir/edges.h"
#include "opt/combine/builder.h"

// These may leave blocks unreachable.

// Ends the block at a call that never returns or at plainly undefined behaviour, and makes an invoke that cannot
// unwind a call.
bool cut_dead_ends(Function *function, Block block);

// Takes a block that ends in `unreachable`, and removes the edges into it if it does nothing else.
bool remove_edges_to_dead_end(Function *function, Block block);

// Folds a branch, switch or indirectbr whose way is known.
bool fold_terminator(Function *function, Block block);

// Removes the edges of a switch that no case takes, and makes a switch that tests one range a branch.
bool tidy_switch(Function *function, Block block);

// These keep every block that they do not erase reachable.

// Joins the tests of one value against constants, at the end of the block and in a successor that does nothing else.
bool join_tests(Function *function, Block block);

// Runs both short arms of the block's branch, and chooses between their results with selects.
bool branch_to_selects(Function *function, Block block);

// Moves what all successors begin with into the block.
bool hoist_common_code(Function *function, Block block);

// Moves what predecessors end with into the block, which is no loop's header.
bool sink_common_code(Function *function, Block block);

// Helpers.

// Editing an edge takes time in proportion to the edges beside it, so optional steps leave such a block alone.
static inline bool is_wide(const Function *function, Block block) {
    enum { MOST_EDGES = 1024 };
    const BasicBlock *record = block_at(function, block);
    return record->predecessors.count > MOST_EDGES || record->cases.count > MOST_EDGES;
}

static inline bool is_beside_wide_block(const Function *function, Block block) {
    FOR_EACH(edge, &block_at(function, block)->successors)
        if (is_wide(function, edge->target)) return true;
    return is_wide(function, block);
}

// Whether the phis of `target` give the same for both predecessors.
bool phis_agree(const Function *function, Block target, Block one, Block other);

// Whether the block has one predecessor and may be merged into it or erased.
static inline bool is_private_successor(const Function *function, Block block) {
    return predecessor_count(function, block) == 1 && !block_at(function, block)->address_label;
}

// The block that `block` jumps to, or none if it ends otherwise.
static inline Block jump_target(const Function *function, Block block) {
    return opcode_of(function, terminator_of(function, block)) == OP_JUMP ? successor(function, block, 0) : NO_BLOCK;
}

// Whether the block does nothing but reach `unreachable`.
static inline bool is_dead_end(const Function *function, Block block) {
    return opcode_of(function, block_at(function, block)->first) == OP_UNREACHABLE;
}

// Replaces a branch or switch by a jump to one successor, and erases its condition if nothing else uses that.
void keep_only_successor(Function *function, Block block, Block kept);
