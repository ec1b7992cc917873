// Code for an edge of a computed goto goes in a new block that takes over the target's address, which works for one
// such edge only. So a later goto to the same target tests for it and branches directly. Front ends make one computed
// goto a function, so that is rare.
#include "codegen/legalize/computed_gotos.h"

#include "base/bitset.h"
#include "ir/constant.h"
#include "ir/edges.h"

// Returns the block that the computed goto is in afterwards.
static Block branch_directly(Function *function, Block block, Block target) {
    if (successor_count(function, block) == 1) {
        fold_to_jump(function, block, target);
        return block;
    }
    Value address = operand(function, terminator_of(function, block), 0);
    Instruction label = {OP_BLOCK_ADDRESS, .type = type_of(function, address), .low = function->symbol->index};
    label.extra = block_at(function, target)->address_label;
    Block rest = split_block_before(function, terminator_of(function, block));
    Instruction test = make_binary(OP_ICMP, TYPE_I1, address, unique_constant(function, label));
    test.detail = ICMP_EQ;
    append_branch(function, block, append_instruction(function, block, test), target, rest);
    uint32_t position = predecessor_position(function, target, block);
    FOR_EACH_PHI(phi, function, target) set_operand(function, phi, position, phi_input(function, phi, rest));
    remove_edge(function, rest, target);
    return rest;
}

bool separate_computed_gotos(Function *function) {
    BlockVector sources = {0};
    FOR_EACH_BLOCK(block, function)
        if (opcode_of(function, terminator_of(function, block)) == OP_INDIRECT_BRANCH)
            vector_push(function->scratch, &sources, block);
    if (sources.count < 2) return false;
    BitSet is_target = bitset_create(function->scratch, function->blocks.count);
    FOR_EACH(source, &sources) {
        BlockVector shared = {0};
        FOR_EACH(edge, &block_at(function, *source)->successors)
            if (block_at(function, edge->target)->address_label && !bitset_add(is_target, edge->target.index))
                vector_push(function->scratch, &shared, edge->target);
        FOR_EACH(target, &shared) *source = branch_directly(function, *source, *target);
    }
    return true;
}
