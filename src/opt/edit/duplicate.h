// Gives some of a block's predecessors a copy of it. Jump threading and loop rotation are both this.
#pragma once

#include "opt/edit/ssa_repair.h"

enum { CANNOT_DUPLICATE = UINT32_MAX };

// Roughly the machine instructions that `value` becomes.
unsigned instruction_size(const Function *function, Value value);

// Whether the instruction may exist twice.
bool can_duplicate(const Function *function, Value value);

// The size of a copy of `block`, or CANNOT_DUPLICATE if that is above `limit` or the block must stay unique. Without
// `keeps_terminator`, the instructions that only feed the terminator do not count.
unsigned duplication_size(const Function *function, Block block, bool keeps_terminator, unsigned limit);

// Whether the edges out of `block` may be given new targets.
static inline bool can_redirect_from(const Function *function, Block block) {
    Opcode opcode = opcode_of(function, terminator_of(function, block));
    return opcode != OP_INDIRECT_BRANCH && opcode != OP_CALLBR;
}

// A copy of an instruction, with the same operands and origin, in no block.
Value copy_instruction(Function *function, Value value);

// Makes `sources`, predecessors of `block`, reach it through a new block, which has them in that order.
Block gather_edges(Function *function, Block block, BlockVector sources);

// Makes `sources`, predecessors of `block`, go to a new copy of it, phis included. The copy jumps to `only_target` if
// that is given, and otherwise ends as the block does. The function needs `repair_ssa` afterwards; until then other
// blocks may be duplicated, but not the copy.
Block duplicate_block(Function *function, SsaRepair *repair, Block block, BlockVector sources, Block only_target);
