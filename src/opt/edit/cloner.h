// Copies part of a graph through the builder, following branches on constants, so that what they make dead is never
// copied. The inliner copies a callee with it, and loop passes a pass through a loop.
#pragma once

#include "opt/combine/builder.h"

// The caller copies the blocks that have a start, in reverse postorder, and then calls fill_cloned_phis.
typedef struct {
    Builder builder; // in the function that receives the copy
    const Function *source;
    const uint32_t *positions;       // of the source's blocks in that order; null if their indices are
    bool is_irreducible;             // a block may be reached from a later one alone, so no branch may be folded
    Value *values;                   // by source value; within one function, a value that has none stands for itself
    Block *starts;                   // by source block: where its copy starts, once something leads there
    Block *ends;                     // and where it ends, once it is copied
    ValueVector phis;                // of the source, whose copies await their operands
    uint32_t value_room, block_room; // the lengths of the maps, for a caller that reuses them
    struct RecordCopier *records;    // for loop passes; null without debug records
} Cloner;

Value cloned(Cloner *cloner, Value value);

// An instruction of the source, ready to be built.
Instruction with_cloned_operands(Cloner *cloner, Value original);

// The one input that a phi is left with, or else a new phi.
Value clone_phi(Cloner *cloner, Value phi);

// Ends the copy of `block` with a jump to that of `target`.
void clone_jump(Cloner *cloner, Block block, Block target);

// If the terminator of `block` now has one target, ends the copy with a jump there.
bool clone_as_jump(Cloner *cloner, Block block);

// Gives the copy, which has its terminator, the edges of `block`.
void clone_edges(Cloner *cloner, Block block);

void fill_cloned_phis(Cloner *cloner);
