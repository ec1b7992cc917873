// Changes to the control-flow graph that keep edges, phis and switch cases in step.
#pragma once

#include "ir/function.h"

enum { NOT_FOUND = UINT32_MAX };

uint32_t predecessor_position(const Function *function, Block block, Block wanted);
uint32_t successor_position(const Function *function, Block block, Block wanted);

static inline bool has_edge(const Function *function, Block from, Block to) {
    return successor_count(function, from) < predecessor_count(function, to)
               ? successor_position(function, from, to) != NOT_FOUND
               : predecessor_position(function, to, from) != NOT_FOUND;
}

// What `phi` gives when control comes from `from`.
static inline Value phi_input(const Function *function, Value phi, Block from) {
    return operand(function, phi, predecessor_position(function, block_of(function, phi), from));
}

// Adds an edge that does not exist yet, as the last successor and the last predecessor. Each phi of `to` gains an
// operand: the one it has for its predecessor `model`, or with NO_BLOCK a NO_VALUE for the caller to set.
void add_edge(Function *function, Block from, Block to, Block model);

// Removes an edge, its phi operands and its switch cases, and leaves the terminator to the caller. The last
// predecessor of `to` takes the freed position.
void remove_edge(Function *function, Block from, Block to);

// End a block that has no terminator. The targets' phis gain NO_VALUE operands. Equal targets give a jump.
Value append_jump(Function *function, Block from, Block to);
Value append_branch(Function *function, Block from, Value condition, Block if_true, Block if_false);

// Erases the terminator and all edges out of `block`.
void remove_terminator(Function *function, Block block);

// Replaces the terminator by a jump to `kept`, one of the successors.
void fold_to_jump(Function *function, Block block, Block kept);

// Makes it a call and a jump, with no edge to the landing pad.
void invoke_to_call(Function *function, Value invoke);

// Exchanges the targets of a branch; the caller inverts the condition.
void swap_successors(Function *function, Block block);

// Where a switch at the end of `block` goes for a value.
Block switch_target(const Function *function, Block block, uint64_t value);

// Where the branch or switch at the end of `block` goes when its operand is `value`.
static inline Block taken_successor(const Function *function, Block block, uint64_t value) {
    bool is_switch = opcode_of(function, terminator_of(function, block)) == OP_SWITCH;
    return is_switch ? switch_target(function, block, value) : successor(function, block, !value);
}

// The landingpad instruction of a block that has one.
static inline Value landingpad_of(const Function *function, Block pad) {
    return previous_instruction(function, first_insertion_point(function, pad));
}

// Makes the edge to `old_target` go to `new_target`, with phi operands as for add_edge. If that edge exists already,
// the two merge and keep its phi operands, and a branch or switch with one target left becomes a jump.
void redirect_edge(Function *function, Block from, Block old_target, Block new_target, Block model);

// False for edges of indirectbr, and for unwind edges, whose target is fixed.
bool can_split_edge(const Function *function, Block from, Block to);

// Puts a new block, holding only a jump, on an edge. Positions among successors and predecessors stay.
Block split_edge(Function *function, Block from, Block to);

// Moves `first`, all after it and the outgoing edges to a new block. The old block is left with no terminator.
Block split_block_before(Function *function, Value first);

// Moves all that precedes `rest`, and the incoming edges, to a new block with no terminator. Splitting a long block
// again and again this way, from its start, moves each instruction only once.
Block split_off_head(Function *function, Value rest);

// Appends to `block`, which ends in a jump, its successor, which has no other predecessor.
void merge_with_successor(Function *function, Block block);

// Erases a block with its instructions and outgoing edges. Its predecessors and its values' users must go too.
void erase_block(Function *function, Block block);

// Returns whether there were any.
bool remove_unreachable_blocks(Function *function);
