// Restores SSA form after code has been copied. A pass may copy many blocks and repair once.
//
// Until the repair, an original acts as a variable: it is assigned where it is defined and at the end of each block
// given here, and any instruction or phi may go on using it, copies too. The repair then gives each use the value
// that reaches it.
#pragma once

#include "analysis/distant_uses.h"

// A zeroed one is empty.
typedef struct {
    VECTOR(struct StandIn) stand_ins;
    UseVector uses;           // of the originals, by phis and from other blocks; a local repair finds them itself
    const Dominators *before; // see start_local_repair
    uint32_t block_count;
    struct RecordLists *records; // made when a block with debug records is first copied
} SsaRepair;

// For a pass that will use an original only where its block dominates now, and in copies of those blocks. Phis are
// then tried in fewer places.
static inline SsaRepair start_local_repair(Function *function) {
    return (SsaRepair){.before = dominators_of(function), .block_count = function->blocks.count};
}

// Says that from the end of `block`, `value` stands for `original`, an instruction of another block. The stand-ins of
// one block take effect together, so `value` may itself be an original.
void add_stand_in(Function *function, SsaRepair *repair, Value original, Block block, Value value);

// Rewrites the uses, in one walk over the blocks. The originals must still be in their blocks,
// which may have become unreachable; unreachable blocks are removed.
void repair_ssa(Function *function, SsaRepair *repair);
