// Writes the assignment into the code: registers into operands, and moves between instructions and on edges.
//
// The moves of a critical edge go before the branch if they harm nothing on the other paths and that is cheaper.
// Otherwise they get a block of their own.
#include "base/sort.h"
#include "codegen/allocate/occupancy.h"

typedef struct {
    Allocator *allocator;
    MoveResolver *resolver;
    MachineBlock **edge_blocks; // by target, the new blocks on the edges of `branching`
    BlockSpan *branching;
} Rewriter;

static void rewrite_operands(Allocator *allocator) {
    FOR_EACH(item, &allocator->mentions) {
        const Mention *mention = *item;
        if (mention->kind != MENTION_OPERAND) continue;
        Operand *operand = mention->operand;
        Register reg = mention->piece->reg;
        if (!reg) {
            InstructionSite definition = {span_at(allocator, mention->point)->block,
                                          mention->piece->variable->definition};
            vector_push(allocator->arena, &allocator->obsolete, definition);
            continue;
        }
        if (operand->detail && operand->flags & OPERAND_UNDEFINED)
            allocator->function->undefined |= allocator->file->units[reg];
        operand->value = (int32_t)(operand->detail ? allocator->file->sub_register(reg, operand->detail) : reg);
        operand->detail = 0;
    }
}

// The registers that hold nothing on either side of the moves, and that may change without being saved.
static RegisterMask spare_units(const Allocator *allocator, const Move *move) {
    RegisterMask units = allocator->in_play & (allocator->saved | ~allocator->file->callee_saved);
    units = units_free_between(allocator->taken, move->from_point, move->from_point, units);
    return units_free_between(allocator->taken, move->to_point, move->to_point, units);
}

static void emit_moves(Rewriter *rewriter, const Move *moves, uint32_t count, MachineBlock *block,
                       MachineInstruction *before) {
    bool may_need_spare = count > 1 || (!moves->from->reg && !moves->to->reg);
    RegisterMask spare = may_need_spare ? spare_units(rewriter->allocator, moves) : 0;
    emit_parallel_moves(rewriter->resolver, moves, count, spare, block, before);
}

static MachineInstruction *terminator_of_span(const Allocator *allocator, const BlockSpan *span) {
    return allocator->steps.items[span->last / 2].first;
}

// Takes the destinations at the end of the block, if they are free there and the moves are cheapest there.
static bool reserve_before_branch(Allocator *allocator, const Move *moves, uint32_t count) {
    const FlowEdge *edge = moves->edge;
    Point last = edge->from->last;
    RegisterMask written = 0;
    float before_branch = 0;
    float on_edge = transfer_price(allocator, (Cost){0}, edge, 0);
    for (const Move *move = moves; move < moves + count; move++) {
        if (!move->to->reg) return false;
        Cost cost =
            move->from->reg ? class_of_piece(allocator, move->to)->move : reload_cost(allocator, move->from->variable);
        written |= allocator->file->units[move->to->reg];
        before_branch += price_at(allocator, cost, last);
        on_edge += price_of(allocator, cost, edge->cycle_price);
    }
    const MachineInstruction *terminator = terminator_of_span(allocator, edge->from);
    if (before_branch > on_edge || terminator->call) return false;
    for (const Move *move = moves; move < moves + count; move++)
        if (move->from->reg && !range_contains(&move->from->range, last - 1)) return false;
    if (units_free_between(allocator->taken, last - 1, last, written) != written) return false;
    FOR_EACH_BIT(unit, written) mark_points(allocator->taken, (unsigned)unit, last - 1, last);
    return true;
}

static void finish_edge_blocks(Rewriter *rewriter) {
    if (!rewriter->branching) return;
    Allocator *allocator = rewriter->allocator;
    redirect_edges(allocator->function, allocator->file, rewriter->branching->block, rewriter->edge_blocks);
    for (const FlowEdge *edge = rewriter->branching->out; edge; edge = edge->next_out)
        rewriter->edge_blocks[edge->to->block->index] = NULL;
    rewriter->branching = NULL;
}

static float edge_frequency(const MachineBlock *from, const MachineBlock *to) {
    if (from->successors.count <= 8)
        FOR_EACH(edge, &from->successors)
            if (edge->target == to) return from->frequency * (float)edge->probability / CERTAIN;
    return from->frequency / (float)from->successors.count;
}

static MachineBlock *split_edge(Rewriter *rewriter, const FlowEdge *edge) {
    Allocator *allocator = rewriter->allocator;
    MachineFunction *function = allocator->function;
    MachineBlock *from = edge->from->block;
    MachineBlock *to = edge->to->block;
    if (rewriter->branching != edge->from) finish_edge_blocks(rewriter);
    // Every block that redirect_edges can meet is one of these, or is on an edge that leaves one of them.
    if (!rewriter->edge_blocks)
        rewriter->edge_blocks =
            NEW_ARRAY(allocator->arena, MachineBlock *, function->blocks_by_index.count + allocator->moves.count);
    MachineBlock *block = create_jump_block(function, allocator->file, to, edge_frequency(from, to));
    block->loop_depth = MIN(from->loop_depth, to->loop_depth);
    block->is_landing_pad = to->is_landing_pad;
    block->landing_pad = to->landing_pad;
    block->live_in = to->live_in;
    if (to->address_label && allocator->file->is_computed_goto(from->last))
        SWAP(block->address_label, to->address_label);
    vector_push(function->arena, &block->predecessors, from);
    to->predecessors.items[edge->position] = block;
    rewriter->edge_blocks[to->index] = block;
    rewriter->branching = edge->from;
    return block;
}

static void emit_on_edge(Rewriter *rewriter, const Move *moves, uint32_t count) {
    Allocator *allocator = rewriter->allocator;
    const FlowEdge *edge = moves->edge;
    MachineBlock *from = edge->from->block;
    MachineBlock *to = edge->to->block;
    MachineInstruction *terminator = terminator_of_span(allocator, edge->from);
    bool is_jump = from->successors.count == 1 && terminator && terminator->mc.opcode == allocator->file->jump_opcode;
    if (to->predecessors.count == 1) {
        emit_moves(rewriter, moves, count, to, to->first);
    } else if (!to->is_landing_pad && (is_jump || reserve_before_branch(allocator, moves, count))) {
        emit_moves(rewriter, moves, count, from, terminator);
    } else {
        MachineBlock *block = split_edge(rewriter, edge);
        emit_moves(rewriter, moves, count, block, block->first);
    }
}

// By source point, which is the order of the code, and then by destination point.
static Move *sort_moves(Allocator *allocator) {
    uint32_t count = allocator->moves.count;
    uint64_t *keys = NEW_UNINITIALIZED(allocator->arena, uint64_t, count);
    const Move *moves = allocator->moves.items;
    for (uint32_t index = 0; index < count; index++) keys[index] = pair_key(moves[index].from_point, index);
    sort_keys(allocator->arena, keys, count);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        for (uint64_t point = keys[first] >> 32; end < count && keys[end] >> 32 == point; end++)
            keys[end] = pair_key(moves[(uint32_t)keys[end]].to_point, (uint32_t)keys[end]);
        sort_keys(allocator->arena, keys + first, end - first);
    }
    Move *sorted = NEW_UNINITIALIZED(allocator->arena, Move, count);
    for (uint32_t index = 0; index < count; index++) sorted[index] = moves[(uint32_t)keys[index]];
    return sorted;
}

void rewrite_function(Allocator *allocator) {
    rewrite_operands(allocator);
    if (!allocator->moves.count) return;
    Rewriter rewriter = {allocator, create_move_resolver(allocator)};
    const Move *moves = sort_moves(allocator);
    for (const Move *end = moves + allocator->moves.count, *next = moves; moves < end; moves = next) {
        while (next < end && next->from_point == moves->from_point && next->to_point == moves->to_point) next++;
        const Step *step = &allocator->steps.items[moves->to_point / 2];
        if (moves->edge)
            emit_on_edge(&rewriter, moves, (uint32_t)(next - moves));
        else
            emit_moves(&rewriter, moves, (uint32_t)(next - moves), step->span->block, step->first);
    }
    finish_edge_blocks(&rewriter);
}
