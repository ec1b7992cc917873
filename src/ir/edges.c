// Edits of the control-flow graph. Each costs time in proportion to the edges and phis of the blocks that it names.
#include "ir/edges.h"

#include "ir/dominators.h"

static void forget_graph_analyses(Function *function) {
    function->dominators = NULL;
    function->loops = NULL;
}

// Both searches run backward, so that removing a block's edges from the last to the first is linear.
uint32_t predecessor_position(const Function *function, Block block, Block wanted) {
    uint32_t position = predecessor_count(function, block), guess = block_at(function, wanted)->arrival;
    if (guess < position && SAME(predecessor(function, block, guess), wanted)) return guess;
    while (position-- && !SAME(predecessor(function, block, position), wanted)) continue;
    return position;
}

uint32_t successor_position(const Function *function, Block block, Block wanted) {
    uint32_t position = successor_count(function, block);
    while (position-- && !SAME(successor(function, block, position), wanted)) continue;
    return position;
}

// A phi's `extra` is the room that it has in the operand pool, which doubles as needed.
static void append_phi_operand(Function *function, Value phi, Value input) {
    Instruction *instruction = instruction_of(function, phi);
    uint32_t count = instruction->high;
    if (count >= instruction->extra) {
        instruction->extra = count * 2 + 2;
        uint32_t start = make_list(function, OP_PHI, instruction->type, NULL, instruction->extra).low;
        Value *pool = function->operand_pool.items;
        memcpy(pool + start, pool + instruction->low, count * sizeof *pool);
        instruction->low = start;
    }
    function->operand_pool.items[instruction->low + instruction->high++] = input;
    function->use_counts[input.index]++;
}

static void add_predecessor(Function *function, Block block, Block from, Block model) {
    uint32_t position = model.index ? predecessor_position(function, block, model) : NOT_FOUND;
    ASSERT(!model.index || position != NOT_FOUND);
    FOR_EACH_PHI(phi, function, block)
        append_phi_operand(function, phi, model.index ? operand(function, phi, position) : NO_VALUE);
    vector_push(function->arena, &block_at(function, block)->predecessors, from);
    note_arrival(function->blocks.items, block_at(function, block), predecessor_count(function, block) - 1);
    forget_graph_analyses(function);
}

static void remove_predecessor(Function *function, Block block, Block from) {
    uint32_t position = predecessor_position(function, block, from);
    ASSERT(position != NOT_FOUND);
    BlockVector *predecessors = &block_at(function, block)->predecessors;
    Block last = vector_pop(predecessors);
    predecessors->items[position] = last;
    note_arrival(function->blocks.items, block_at(function, block), position);
    FOR_EACH_PHI(phi, function, block) {
        function->use_counts[operand(function, phi, position).index]--;
        Instruction *instruction = instruction_of(function, phi);
        Value *slots = operand_slots(function, instruction).slots;
        slots[position] = slots[--instruction->high];
    }
    forget_graph_analyses(function);
}

// Cases that would go to the default, or to NO_BLOCK, are dropped.
static void retarget_cases(BasicBlock *block, Block old_target, Block new_target) {
    uint32_t kept = 0;
    FOR_EACH(item, &block->cases) {
        if (SAME(item->target, old_target)) item->target = new_target;
        if (item->target.index && !SAME(item->target, block->successors.items[0].target))
            block->cases.items[kept++] = *item;
    }
    block->cases.count = kept;
}

void add_edge(Function *function, Block from, Block to, Block model) {
    vector_push(function->arena, &block_at(function, from)->successors, (Edge){to});
    add_predecessor(function, to, from, model);
}

void remove_edge(Function *function, Block from, Block to) {
    remove_predecessor(function, to, from);
    retarget_cases(block_at(function, from), to, NO_BLOCK);
    vector_remove(&block_at(function, from)->successors, successor_position(function, from, to));
}

Value append_jump(Function *function, Block from, Block to) {
    add_edge(function, from, to, NO_BLOCK);
    return append_instruction(function, from, (Instruction){OP_JUMP});
}

Value append_branch(Function *function, Block from, Value condition, Block if_true, Block if_false) {
    if (SAME(if_true, if_false)) return append_jump(function, from, if_true);
    add_edge(function, from, if_true, NO_BLOCK);
    add_edge(function, from, if_false, NO_BLOCK);
    return append_instruction(function, from, make_unary(OP_BRANCH, TYPE_VOID, condition));
}

static void remove_edges_except(Function *function, Block block, Block kept) {
    BasicBlock *source = block_at(function, block);
    FOR_EACH(edge, &source->successors)
        if (!SAME(edge->target, kept)) remove_predecessor(function, edge->target, block);
    source->cases.count = 0;
    source->successors.count = 0;
    if (kept.index) source->successors.items[source->successors.count++] = (Edge){kept};
}

void remove_terminator(Function *function, Block block) {
    remove_edges_except(function, block, NO_BLOCK);
    Value terminator = terminator_of(function, block);
    erase_instruction(function, terminator);
    if (UNLIKELY(function->debug_records.count)) // see ir/debug_records.c
        *instruction_of(function, terminator) = (Instruction){OP_ERASED, OP_UNREACHABLE, .extra = block.index};
}

void fold_to_jump(Function *function, Block block, Block kept) {
    remove_edges_except(function, block, kept);
    rewrite_instruction(function, terminator_of(function, block), (Instruction){OP_JUMP});
}

void invoke_to_call(Function *function, Value invoke) {
    Block block = block_of(function, invoke);
    remove_edge(function, block, successor(function, block, 1));
    instruction_of(function, invoke)->opcode = OP_CALL;
    append_instruction(function, block, (Instruction){OP_JUMP});
}

void swap_successors(Function *function, Block block) {
    Edge *edges = block_at(function, block)->successors.items;
    SWAP(edges[0], edges[1]);
    // An order should have the true side first, but that is not worth a new tree. So no pass may ask for one only under
    // -g or --verify.
    if (!has_dominator_tree(function)) function->dominators = NULL;
}

Block switch_target(const Function *function, Block block, uint64_t value) {
    const SwitchCase *cases = block_at(function, block)->cases.items;
    for (uint32_t low = 0, high = block_at(function, block)->cases.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (cases[middle].value == value) return cases[middle].target;
        if (cases[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return successor(function, block, 0);
}

// The earlier position survives, since it may be a switch's default.
static void merge_successors(BasicBlock *block, uint32_t one, uint32_t other, Block target) {
    Edge *edges = block->successors.items;
    uint64_t weight = (uint64_t)edges[one].weight + edges[other].weight;
    edges[MIN(one, other)] = (Edge){target, (uint32_t)MIN(weight, UINT32_MAX)};
    vector_remove(&block->successors, MAX(one, other));
}

void redirect_edge(Function *function, Block from, Block old_target, Block new_target, Block model) {
    if (SAME(old_target, new_target)) return;
    BasicBlock *source = block_at(function, from);
    uint32_t position = successor_position(function, from, old_target);
    uint32_t existing = successor_position(function, from, new_target);
    if (existing == NOT_FOUND) {
        source->successors.items[position].target = new_target;
        add_predecessor(function, new_target, from, model);
    } else {
        Opcode opcode = opcode_of(function, source->last);
        ASSERT(opcode == OP_BRANCH || opcode == OP_SWITCH);
        merge_successors(source, position, existing, new_target);
        if (source->successors.count == 1) fold_to_jump(function, from, new_target);
    }
    retarget_cases(source, old_target, new_target);
    remove_predecessor(function, old_target, from);
}

bool can_split_edge(const Function *function, Block from, Block to) {
    Opcode opcode = opcode_of(function, terminator_of(function, from));
    return opcode != OP_INDIRECT_BRANCH && (opcode != OP_INVOKE || SAME(successor(function, from, 0), to));
}

static void rename_predecessor(Function *function, Block block, Block old_name, Block new_name) {
    uint32_t position = predecessor_position(function, block, old_name);
    block_at(function, block)->predecessors.items[position] = new_name;
    note_arrival(function->blocks.items, block_at(function, block), position);
}

static void rename_successor(Function *function, Block block, Block old_name, Block new_name) {
    block_at(function, block)->successors.items[successor_position(function, block, old_name)].target = new_name;
    retarget_cases(block_at(function, block), old_name, new_name);
}

Block split_edge(Function *function, Block from, Block to) {
    Block middle = create_block(function);
    rename_predecessor(function, to, from, middle);
    rename_successor(function, from, to, middle);
    vector_push(function->arena, &block_at(function, middle)->predecessors, from);
    vector_push(function->arena, &block_at(function, middle)->successors, (Edge){to});
    append_instruction(function, middle, (Instruction){OP_JUMP});
    return middle;
}

// Moves `first` and all after it, with the outgoing edges, to the end of a block that has no successors.
static void move_tail(Function *function, Value first, Block to) {
    Block from = block_of(function, first);
    place_tail_at_end(function, first, to);
    BasicBlock *destination = block_at(function, to);
    SWAP(destination->successors, block_at(function, from)->successors);
    SWAP(destination->cases, block_at(function, from)->cases);
    FOR_EACH(edge, &destination->successors) rename_predecessor(function, edge->target, from, to);
}

Block split_block_before(Function *function, Value first) {
    Block tail = create_block(function);
    move_tail(function, first, tail);
    return tail;
}

Block split_off_head(Function *function, Value rest) {
    Block block = block_of(function, rest);
    Block head = create_block(function);
    while (!SAME(block_at(function, block)->first, rest))
        place_at_end(function, block_at(function, block)->first, head);
    BasicBlock *moved = block_at(function, head);
    SWAP(moved->predecessors, block_at(function, block)->predecessors);
    SWAP(moved->address_label, block_at(function, block)->address_label);
    SWAP(moved->name, block_at(function, block)->name);
    FOR_EACH(from, &moved->predecessors) rename_successor(function, *from, block, head);
    if (SAME(function->entry, block)) function->entry = head;
    return head;
}

void merge_with_successor(Function *function, Block block) {
    Block next = successor(function, block, 0);
    FOR_EACH_PHI(phi, function, next) replace_value(function, phi, operand(function, phi, 0));
    Value jump = terminator_of(function, block);
    remove_edges_except(function, block, NO_BLOCK);
    move_tail(function, block_at(function, next)->first, block);
    erase_instruction(function, jump); // last, so that its link leads on to the moved instructions
    block_at(function, next)->is_erased = true;
}

void erase_block(Function *function, Block block) {
    remove_edges_except(function, block, NO_BLOCK);
    FOR_EACH_INSTRUCTION_REVERSE(value, function, block) erase_instruction(function, value);
    block_at(function, block)->is_erased = true;
    forget_graph_analyses(function);
}

static uint32_t unerased_block_count(const Function *function) {
    uint32_t count = 0;
    FOR_EACH(block, &function->blocks) count += !block->is_erased;
    return count;
}

// The order and the dominators of the other blocks stay as they are.
bool remove_unreachable_blocks(Function *function) {
    BlockVector order = block_order(function);
    if (order.count + 1 == function->blocks.count || order.count == unerased_block_count(function)) return false;
    const Dominators *dominators = function->dominators;
    bool *is_reached = NEW_ARRAY(function->scratch, bool, function->blocks.count);
    FOR_EACH(block, &order) is_reached[block->index] = true;
    for (Block block = {function->blocks.count - 1}; block.index; block.index--)
        if (!is_reached[block.index] && !block_at(function, block)->is_erased) erase_block(function, block);
    function->dominators = dominators;
    return true;
}
