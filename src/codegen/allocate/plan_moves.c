// Turns transfers into a list of moves, places the stores of the variables that are spilled, and gives them slots.
//
// A piece is clean if the variable's slot holds its value too. Leaving a clean piece for memory costs nothing, but each
// definition in it must be stored. A minimum cut between definitions and memory chooses the clean pieces, so a value
// is stored once where it is made, or else only on the cold paths that need it.
#include "codegen/allocate/allocator.h"
#include "codegen/allocate/cut.h"

enum { MAX_SLOTS_TRIED = 64 };

// A frame slot, and where its variables are live.
typedef struct {
    Range range;
    uint32_t slot, size;
} SharedSlot;

typedef struct {
    Allocator *allocator;
    Network network; // a node for each piece; the demand side is clean
    VECTOR(SharedSlot) slots;
} Planner;

static bool is_within_variable(const Mention *mention) {
    return mention->kind == MENTION_TRANSFER && mention->other->piece->variable == mention->piece->variable;
}

// Whether the mention gives the piece a new value that outlives its step. The copy before a tied operand does not.
static bool is_lasting_definition(const Allocator *allocator, const Mention *mention) {
    if (!mention->writes || is_within_variable(mention)) return false;
    const BlockSpan *span = span_at(allocator, mention->point);
    if (mention->kind == MENTION_TRANSFER && mention->point % 2 == 0 && mention->point != span->first) return false;
    return (mention->point | 1) == span->last ||
           range_contains(&mention->piece->variable->range, (mention->point | 1) + 1);
}

// Returns the price of a store after each definition, and adds the stores if asked to.
static float store_definitions(Allocator *allocator, const Piece *piece, bool adds_stores) {
    float price = 0;
    Point previous = 0;
    for (const Mention *mention = piece->mentions; mention; mention = mention->next) {
        Point end = mention->point | 1;
        if (end == previous || !is_lasting_definition(allocator, mention)) continue;
        if (end == span_at(allocator, end)->last) return UNAFFORDABLE;
        previous = end;
        price += price_at(allocator, class_of_piece(allocator, piece)->store, end);
        if (adds_stores)
            vector_push(allocator->arena, &allocator->moves,
                        (Move){end, end + 1, NULL, piece, piece->variable->memory});
    }
    return price;
}

static void find_clean_pieces(Planner *planner) {
    Allocator *allocator = planner->allocator;
    Network *network = &planner->network;
    *network = create_network(allocator->arena, allocator->pieces.count);
    FOR_EACH(piece, &allocator->pieces)
        if ((*piece)->reg && needs_slot((*piece)->variable))
            network->nodes[(*piece)->index].supply = store_definitions(allocator, *piece, false);
    FOR_EACH(item, &allocator->transfers) {
        const Transfer *transfer = *item;
        if (!is_within_variable(&transfer->from)) continue;
        const Piece *from = transfer->from.piece;
        const Piece *to = transfer->to.piece;
        if (!from->reg || !needs_slot(from->variable)) continue;
        float price =
            transfer_price(allocator, class_of_piece(allocator, from)->store, transfer->edge, transfer->to.point);
        if (to->reg)
            add_arc(network, from->index, to->index, price);
        else
            network->nodes[from->index].demand += price;
    }
    find_minimum_cut(network);
    FOR_EACH(piece, &allocator->pieces)
        if (network->nodes[(*piece)->index].is_on_demand_side) store_definitions(allocator, *piece, true);
}

static bool is_clean(const Planner *planner, const Piece *piece) {
    return !piece->reg || planner->network.nodes[piece->index].is_on_demand_side;
}

static void plan_transfer(Planner *planner, const Transfer *transfer) {
    Allocator *allocator = planner->allocator;
    Move move = {transfer->from.point, transfer->to.point, transfer->edge, transfer->from.piece, transfer->to.piece};
    bool is_within = is_within_variable(&transfer->from);
    if (move.to->reg ? move.to->reg != move.from->reg : !is_within)
        vector_push(allocator->arena, &allocator->moves, move);
    if (is_within && needs_slot(move.to->variable) && !is_clean(planner, move.from) && is_clean(planner, move.to)) {
        move.to = move.to->variable->memory;
        vector_push(allocator->arena, &allocator->moves, move);
    }
}

// After longjmp a slot must still hold what it did, so such a function shares none.
static void assign_slot(Planner *planner, Variable *variable) {
    Allocator *allocator = planner->allocator;
    uint32_t size = allocator->file->classes[variable->register_class].size;
    uint32_t count = planner->slots.count;
    uint32_t index = allocator->function->frame.calls_returns_twice ? count : count - MIN(count, MAX_SLOTS_TRIED);
    while (index < count && (planner->slots.items[index].size != size ||
                             ranges_overlap(&planner->slots.items[index].range, &variable->range)))
        index++;
    if (index == count)
        vector_push(allocator->arena, &planner->slots,
                    (SharedSlot){.slot = (uint32_t)create_spill_slot(allocator->function, size).value, size});
    range_unite(allocator->arena, &planner->slots.items[index].range, &variable->range);
    variable->slot = planner->slots.items[index].slot + 1;
}

void assign_slots(Allocator *allocator) {
    if (!allocator->has_split) return; // only a split puts in memory what cannot be recomputed
    Planner planner = {allocator};
    FOR_EACH(piece, &allocator->pieces)
        if (needs_slot((*piece)->variable) && !(*piece)->variable->slot) assign_slot(&planner, (*piece)->variable);
}

void plan_moves(Allocator *allocator) {
    Planner planner = {allocator};
    vector_reserve(allocator->arena, &allocator->moves, allocator->transfers.count);
    if (allocator->has_split) find_clean_pieces(&planner);
    FOR_EACH(transfer, &allocator->transfers)
        if ((*transfer)->from.kind != MENTION_DROPPED) plan_transfer(&planner, *transfer);
}
