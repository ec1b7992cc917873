// Adds up what a plan would cost beyond the instructions themselves, so that plans can be compared. Linear.
#include "codegen/allocate/occupancy.h"

static bool is_long(const Allocator *allocator, const Piece *piece) {
    return allocator->file->units[piece->reg] & allocator->long_units;
}

static Cost move_cost(const Allocator *allocator, const Move *move) {
    const RegisterClass *class = class_of_piece(allocator, move->to);
    Cost cost = move->from->reg && move->to->reg ? class->move : (Cost){0};
    if (!move->from->reg) cost = reload_cost(allocator, move->from->variable);
    if (!move->to->reg) cost = add_costs(cost, class->store);
    if ((!move->from->reg && is_long(allocator, move->to)) || (!move->to->reg && is_long(allocator, move->from)))
        cost = add_costs(cost, allocator->file->long_encoding);
    return cost;
}

static float price_of_moves(Allocator *allocator) {
    float price = 0;
    FOR_EACH(move, &allocator->moves) {
        FlowEdge *edge = move->edge;
        Cost cost = move_cost(allocator, move);
        if (edge && edge->has_moves)
            price += price_of(allocator, cost, edge->cycle_price);
        else
            price += transfer_price(allocator, cost, edge, move->to_point);
        if (edge) edge->has_moves = true;
    }
    return price;
}

// An instruction is long if any operand is out of reach, or if it has hints and meets none.
static float price_of_steps(const Allocator *allocator) {
    float price = 0;
    Mention *const *end = allocator->mentions.items + allocator->mentions.count;
    for (Mention *const *item = allocator->mentions.items; item < end;) {
        Point point = (*item)->point;
        bool is_out_of_reach = false;
        bool meets_hint = false;
        float hint_price = 0;
        for (; item < end && (*item)->point / 2 == point / 2; item++) {
            const Mention *mention = *item;
            if (mention->kind == MENTION_OPERAND && !mention->piece->reg)
                price -= price_at(allocator, mention->piece->variable->recomputation, point);
            if (mention->kind == MENTION_OPERAND)
                is_out_of_reach |= mention->prefers_short && is_long(allocator, mention->piece);
            if (mention->kind != MENTION_HINT) continue;
            hint_price = mention->weight;
            meets_hint |= mention->piece->reg == mention->other->piece->reg;
        }
        price += is_out_of_reach ? price_at(allocator, allocator->file->long_encoding, point)
                 : meets_hint    ? 0
                                 : hint_price;
    }
    return price;
}

float price_of_plan(Allocator *allocator) {
    uint32_t spilled = 0;
    FOR_EACH(piece, &allocator->pieces) spilled += !(*piece)->next && needs_slot((*piece)->variable);
    Cost frame = spilled && !allocator->function->frame.slots.count ? (Cost){spilled > 2 ? 4 : 1, 2} : (Cost){0};
    return price_of_moves(allocator) + price_of_steps(allocator) + saving_price(allocator) +
           price_at(allocator, frame, 0);
}
