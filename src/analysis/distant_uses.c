// Use counts are exact, so a sweep knows when it has met all uses of the values behind it, and passes over the blocks
// until the next chosen value.
#include "analysis/distant_uses.h"

#include "analysis/tree_walk.h"
#include "ir/edges.h"

UseSearch start_use_search(const Function *function) {
    return (UseSearch){function, NEW_ARRAY(function->scratch, Block, function->value_count),
                       NEW_ARRAY(function->scratch, uint32_t, function->blocks.count)};
}

// `block` is none for a phi.
static inline void visit_use(UseSearch *search, Use use, Value value, Block block) {
    Block home = search->homes[resolve(search->function, value).index];
    if (!home.index) return;
    search->expected[home.index]--;
    search->outstanding--;
    if (!SAME(home, block)) vector_push(search->function->scratch, &search->uses, use);
}

// A phi's use belongs to the predecessor.
static void visit_block(UseSearch *search, Block block) {
    const Function *function = search->function;
    for (Value user = block_at(function, block)->first; user.index; user = next_instruction(function, user)) {
        if (opcode_of(function, user) == OP_PHI) continue;
        OperandSlots operands = operand_slots(function, instruction_of(function, user));
        for (uint32_t position = 0; position < operands.count; position++)
            visit_use(search, (Use){user, position}, operands.slots[position], block);
    }
    FOR_EACH(edge, &block_at(function, block)->successors) {
        Value phi = block_at(function, edge->target)->first;
        if (opcode_of(function, phi) != OP_PHI) continue;
        uint32_t position = predecessor_position(function, edge->target, block);
        for (; opcode_of(function, phi) == OP_PHI; phi = next_instruction(function, phi))
            visit_use(search, (Use){phi, position}, operand(function, phi, position), NO_BLOCK);
    }
}

UseVector find_distant_uses(UseSearch *search, const Dominators *dominators, uint32_t block_count) {
    for (Block block = {block_count}; block.index < search->function->blocks.count; block.index++)
        visit_block(search, block);
    search->outstanding = 0;
    FOR_EACH_BLOCK_IN_PREORDER(block, dominators) {
        search->outstanding += search->expected[block.index];
        if (search->outstanding) visit_block(search, block);
    }
    ASSERT(!search->outstanding);
    return search->uses;
}

const UseVector *find_leaving_uses(Function *function, const Loops *loops, LoopVector chosen) {
    UseSearch search = start_use_search(function);
    bool *is_chosen = NEW_ARRAY(function->scratch, bool, loops->all.count);
    FOR_EACH(loop, &chosen) {
        is_chosen[(*loop)->index] = true;
        FOR_EACH(block, &(*loop)->blocks) {
            if (search.homes[terminator_of(function, *block).index].index) continue; // with a nested loop
            for (Value value = block_at(function, *block)->first; value.index;
                 value = next_instruction(function, value))
                choose_value(&search, value, *block);
        }
    }
    UseVector uses = find_distant_uses(&search, dominators_of(function), function->blocks.count);
    UseVector *by_loop = NEW_ARRAY(function->scratch, UseVector, loops->all.count);
    FOR_EACH(use, &uses) {
        Block place = block_of(function, use->user);
        const Loop *loop = loop_of(loops, block_of(function, operand(function, use->user, use->position)));
        for (; loop && !loop_contains(loops, loop, place); loop = loop->parent)
            if (is_chosen[loop->index]) vector_push(function->scratch, &by_loop[loop->index], *use);
    }
    return by_loop;
}
