// Merges blocks that do the same to the same values and go on to the same places. Blocks are hashed from last to first,
// so that merging two can make their predecessors equal in the same sweep.
#include "ir/dominators.h"
#include "opt/edit/duplicate.h"
#include "opt/edit/equality.h"
#include "opt/scalar/flow/flow.h"
#include "opt/scalar/scalar.h"

enum { LONGEST_BLOCK = 64, LONGEST_IN_HASTE = 6 };

typedef struct {
    Function *function;
    uint8_t *ranks;  // by value: its position in its block, for blocks that were hashed
    bool *is_hashed; // by block
    IntegerMap blocks;
} Merger;

// Equal for values that correspond in equal blocks.
static uint64_t operand_key(const Merger *merger, Block block, Value value) {
    return SAME(block_of(merger->function, value), block) ? (uint64_t)1 << 32 | merger->ranks[value.index]
                                                          : value.index;
}

// Equal blocks share their successors, or will once those are merged.
static bool may_have_twin(const Merger *merger, Block block) {
    FOR_EACH(edge, &block_at(merger->function, block)->successors)
        if (predecessor_count(merger->function, edge->target) == 1 && !merger->is_hashed[edge->target.index])
            return false;
    return true;
}

static bool is_short_without_phis(const Function *function, Block block) {
    Value value = block_at(function, block)->first;
    if (opcode_of(function, value) == OP_PHI) return false;
    for (unsigned left = deserves_full_effort(function) ? LONGEST_BLOCK : LONGEST_IN_HASTE; left && value.index; left--)
        value = next_instruction(function, value);
    return !value.index;
}

// 0 if the block cannot be merged: its values may be used only in it, and in its successors' phis.
static uint64_t hash_block(Merger *merger, Block block) {
    const Function *function = merger->function;
    if (block_at(function, block)->address_label || successor_count(function, block) > 2 ||
        !may_have_twin(merger, block) || !is_short_without_phis(function, block) ||
        is_beside_wide_block(function, block))
        return 0;
    uint64_t hash = 1;
    uint32_t rank = 0;
    uint32_t uses = 0;
    FOR_EACH_INSTRUCTION(value, function, block) {
        merger->ranks[value.index] = (uint8_t)rank++;
        uses += use_count(function, value);
        hash = hash_mix(hash, opcode_of(function, value));
        FOR_EACH_OPERAND(input, function, value) {
            uses -= SAME(block_of(function, input), block);
            hash = hash_mix(hash, operand_key(merger, block, input));
        }
    }
    FOR_EACH(edge, &block_at(function, block)->successors) {

        hash = hash_mix(hash, edge->target.index);
        if (opcode_of(function, block_at(function, edge->target)->first) != OP_PHI) continue;
        uint32_t position = predecessor_position(function, edge->target, block);
        FOR_EACH_PHI(phi, function, edge->target) {
            uses -= SAME(block_of(function, operand(function, phi, position)), block);
            hash = hash_mix(hash, operand_key(merger, block, operand(function, phi, position)));
        }
    }
    return uses ? 0 : hash;
}

static bool are_identical(const Merger *merger, Block a, Block b) {
    const Function *function = merger->function;
    Value other = block_at(function, b)->first;
    FOR_EACH_INSTRUCTION(value, function, a) {
        if (opcode_of(function, value) == OP_SWITCH || !have_same_operation(function, value, other)) return false;
        FOR_EACH_OPERAND(input, function, value)
            if (operand_key(merger, a, input) != operand_key(merger, b, operand(function, other, input_at.index)))
                return false;
        other = next_instruction(function, other);
    }
    if (successor_count(function, a) != successor_count(function, b)) return false;
    for (uint32_t position = 0; position < successor_count(function, a); position++) {
        Block target = successor(function, a, position);
        if (!SAME(target, successor(function, b, position))) return false;
        FOR_EACH_PHI(phi, function, target)
            if (operand_key(merger, a, phi_input(function, phi, a)) !=
                operand_key(merger, b, phi_input(function, phi, b)))
                return false;
    }
    return true;
}

static bool can_move_edges(const Function *function, Block block) {
    FOR_EACH(from, &block_at(function, block)->predecessors)
        if (!can_redirect_from(function, *from) || SAME(*from, block) || is_wide(function, *from)) return false;
    return predecessor_count(function, block) != 0;
}

static void merge_into(Function *function, Block kept, Block block) {
    Value other = block_at(function, block)->first;
    FOR_EACH_INSTRUCTION(value, function, kept) {
        merge_promises(function, value, other);
        other = next_instruction(function, other);
    }
    while (predecessor_count(function, block))
        redirect_edge(function, vector_last(&block_at(function, block)->predecessors), block, kept, NO_BLOCK);
    erase_block(function, block);
}

bool merge_identical_blocks(Function *function) {
    BlockVector order = block_order(function);
    Merger merger = {function, NEW_UNINITIALIZED(function->scratch, uint8_t, function->value_count),
                     NEW_ARRAY(function->scratch, bool, function->blocks.count)};
    bool changed = false;
    for (uint32_t position = order.count; position--;) {
        Block block = order.items[position];
        uint64_t hash = hash_block(&merger, block);
        if (!hash) continue;
        merger.is_hashed[block.index] = true;
        uint32_t *slot = integer_map_slot(function->scratch, &merger.blocks, hash);
        if (*slot && are_identical(&merger, (Block){*slot}, block) && can_move_edges(function, block)) {
            merge_into(function, (Block){*slot}, block);
            changed = true;
        } else {
            *slot = block.index;
        }
    }
    return changed;
}
