// Turns the labels of a finished body into edges, in time linear in the targets and phi entries that were written.
#include "llvm/import/importer.h"

// Whether nothing leads to `next` but the jump that ends `block`.
static bool falls_into(const Importer *importer, const BasicBlock *block, Block next) {
    const Function *function = importer->function;
    if (opcode_of(function, block->last) != OP_JUMP) return false;
    const LabelState *target = &importer->labels.items[block->successors.items->target.index];
    if (!SAME(target->block, next) || target->edge_count != 1) return false;
    Opcode first = opcode_of(function, block_at(function, next)->first);
    return first != OP_PHI && first != OP_LANDINGPAD && !block_at(function, next)->address_label;
}

static void absorb_block(Function *function, BasicBlock *block, const BasicBlock *next) {
    Placement *jump = &function->placements[block->last.index];
    *(jump->previous.index ? &function->placements[jump->previous.index].next : &block->first) = next->first;
    function->placements[next->first.index].previous = jump->previous;
    *jump = (Placement){next->first};
    instruction_of(function, block->last)->opcode = OP_ERASED;
    block->last = next->last;
    block->successors = next->successors;
    block->cases = next->cases;
}

// Macros in `do { } while (0)` can make such blocks the greater part of a body. Those that remain are numbered anew,
// so that no table has room for the others.
static void join_blocks(Importer *importer) {
    Function *function = importer->function;
    BasicBlock *blocks = function->blocks.items;
    Label *labels = importer->block_labels.items;
    Block *numbers = NEW_UNINITIALIZED(importer->scratch, Block, function->blocks.count);
    Block kept = numbers[1] = function->entry;
    numbers[0] = NO_BLOCK;
    for (Block block = {2}; block.index < function->blocks.count; block.index++) {
        if (falls_into(importer, &blocks[kept.index], block))
            absorb_block(function, &blocks[kept.index], &blocks[block.index]);
        else
            blocks[++kept.index] = blocks[block.index];
        labels[kept.index] = labels[block.index];
        state_of(importer, labels[block.index])->block = numbers[block.index] = kept;
    }
    if (function->blocks.count == kept.index + 1) return;
    function->blocks.count = kept.index + 1;
    Placement *end = function->placements + function->value_count;
    for (Placement *placement = function->placements; placement != end; placement++)
        placement->block = numbers[placement->block.index];
}

static void resolve_targets(Importer *importer, BasicBlock *block) {
    FOR_EACH(edge, &block->successors) {
        edge->target = importer->labels.items[edge->target.index].block;
        if (!edge->target.index) fail_at_value(importer, block->last, "a branch names a block that does not exist");
        block_at(importer->function, edge->target)->predecessors.capacity++;
    }
    FOR_EACH(item, &block->cases) item->target = importer->labels.items[item->target.index].block;
}

static void add_predecessors(Function *function) {
    FOR_EACH(block, &function->blocks)
        block->predecessors.items = NEW_UNINITIALIZED(function->arena, Block, block->predecessors.capacity);
    FOR_EACH_BLOCK(block, function) {
        FOR_EACH(edge, &block_at(function, block)->successors) {
            BlockVector *predecessors = &block_at(function, edge->target)->predecessors;
            predecessors->items[predecessors->count++] = block;
            note_arrival(function->blocks.items, block_at(function, edge->target), predecessors->count - 1);
        }
    }
}

// Stamps here lie above all block indices, and differ for each phi.
static void connect_phi(Importer *importer, const PhiEntry *entries, uint32_t count) {
    Function *function = importer->function;
    Value phi = entries->phi;
    uint32_t stamp = importer->labels.count + phi.index;
    uint32_t unmatched = 0;
    for (uint32_t index = 0; index < count; index++) {
        LabelState *state = state_of(importer, entries[index].from);
        if (state->stamp != stamp) {
            unmatched++;
            state->stamp = stamp;
            state->slot = index;
        } else if (is_constant(function, entries[index].input) &&
                   !SAME(entries[state->slot].input, entries[index].input) &&
                   opcode_of(function, entries[index].input) != OP_AGGREGATE) {
            fail_at_value(importer, phi, "a phi has different values for one block");
        }
    }
    const BlockVector *predecessors = &block_at(function, block_of(function, phi))->predecessors;
    Instruction connected = make_list(function, OP_PHI, type_of(function, phi), NULL, predecessors->count);
    connected.flags = instruction_of(function, phi)->flags;
    for (uint32_t position = 0; position < predecessors->count; position++) {
        Label label = importer->block_labels.items[predecessors->items[position].index];
        const LabelState *state = state_of(importer, state_of(importer, label)->phi_label);
        if (state->stamp != stamp)
            fail_at_value(importer, phi, "a phi has no value for one of its block's predecessors");
        function->operand_pool.items[connected.low + position] = entries[state->slot].input;
    }
    if (unmatched > predecessors->count) fail_at_value(importer, phi, "a phi names a block that is not a predecessor");
    rewrite_instruction(function, phi, connected);
}

void connect_blocks(Importer *importer) {
    Function *function = importer->function;
    if (!function->entry.index) fail_input("a function's body needs a block");
    if (importer->block.index) fail_input("the last block has no terminator");
    if (importer->input->options.joins_blocks) join_blocks(importer);
    FOR_EACH(block, &function->blocks) resolve_targets(importer, block);
    add_predecessors(function);
    const PhiEntry *entries = importer->phi_entries.items;
    for (uint32_t start = 0, end = 0; start < importer->phi_entries.count; start = end) {
        while (end < importer->phi_entries.count && SAME(entries[end].phi, entries[start].phi)) end++;
        connect_phi(importer, entries + start, end - start);
    }
}
