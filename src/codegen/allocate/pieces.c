// Makes pieces and transfers, and works out what a piece is worth.
#include "codegen/allocate/occupancy.h"

// About what a frameless path loses if it needs a frame after all.
static const Cost EARLY_PROLOGUE = {0, 4};

Piece *create_piece(Allocator *allocator, Variable *variable) {
    Piece *piece = NEW(allocator->arena, Piece);
    piece->variable = variable;
    piece->next = variable->pieces;
    piece->reach = UINT8_MAX;
    piece->index = allocator->pieces.count;
    variable->pieces = piece;
    vector_push(allocator->arena, &allocator->pieces, piece);
    return piece;
}

Piece *memory_of(Allocator *allocator, Variable *variable) {
    if (!variable->memory) {
        variable->memory = NEW(allocator->arena, Piece);
        variable->memory->variable = variable;
    }
    return variable->memory;
}

Variable *create_recomputed_twin(Allocator *allocator, const Variable *variable) {
    Variable *twin = NEW(allocator->arena, Variable);
    twin->definition = variable->definition;
    twin->recomputation = variable->recomputation;
    twin->register_class = variable->register_class;
    twin->pieces = memory_of(allocator, twin);
    return twin;
}

Transfer *create_transfer(Allocator *allocator, unsigned register_class, Point from, Point to, FlowEdge *edge) {
    Transfer *transfer = NEW_UNINITIALIZED(allocator->arena, Transfer, 1);
    float weight = transfer_price(allocator, allocator->file->classes[register_class].move, edge, to);
    *transfer = (Transfer){{.other = &transfer->to, from, MENTION_TRANSFER, .reads = true, .weight = weight},
                           {.other = &transfer->from, to, MENTION_TRANSFER, .writes = true, .weight = weight},
                           edge};
    vector_push(allocator->arena, &allocator->transfers, transfer);
    return transfer;
}

// What a write and a read of a variable cost more in memory than in a register, by Mention.reads.
typedef struct {
    float fixed[2], cycles[2];
} MemoryPrices;

// A rematerializable value that stays in memory is not computed where it is defined.
static MemoryPrices memory_prices(const Allocator *allocator, const Variable *variable) {
    Cost read = reload_cost(allocator, variable);
    Cost write = variable->definition ? read : allocator->file->classes[variable->register_class].store;
    float sign = variable->definition ? -1 : 1;
    return (MemoryPrices){
        {sign * (float)write.bytes * allocator->byte_price, (float)read.bytes * allocator->byte_price},
        {sign * (float)write.cycles, read.cycles}};
}

// What a mention would cost, more than it does now, if its piece were in memory.
static float price_in_memory(const Allocator *allocator, const MemoryPrices *prices, const Mention *mention) {
    if (mention->kind != MENTION_OPERAND &&
        (mention->kind == MENTION_HINT || mention->other->piece->variable == mention->piece->variable))
        return 0;
    return prices->fixed[mention->reads] +
           prices->cycles[mention->reads] * span_at(allocator, mention->point)->cycle_price;
}

// The tighter its needs, the heavier a minimal piece is, so that it can evict one that has other places to go.
static float minimal_weight(const Allocator *allocator, const Piece *piece, uint32_t length) {
    unsigned tightness = 256 * class_of_piece(allocator, piece)->size + 2 * (64 - count_ones(piece->allowed)) + length;
    return UNAFFORDABLE * (float)tightness;
}

// Returns the units of the physical register that the transfer copies to or from, if any.
static RegisterMask measure_transfer(const Allocator *allocator, Piece *piece, const Mention *end) {
    const Piece *other = end->other->piece;
    if (is_memory(other)) piece->long_price += price_at(allocator, allocator->file->long_encoding, end->point);
    RegisterMask units = is_fixed(other->variable) ? allocator->file->units[other->reg] : 0;
    // A copy that no register can save is a cost of both choices, though a little less in a register.
    if (units && units & ~unfixed_units(allocator, piece)) piece->spill_price -= 0.8F * end->weight;
    return units;
}

static bool is_reloaded(const Piece *piece) {
    for (const Mention *mention = piece->mentions; mention; mention = mention->next)
        if (mention->kind == MENTION_TRANSFER && mention->writes && is_memory(mention->other->piece)) return true;
    return false;
}

static bool is_within_step(const Range *range) {
    const uint64_t FIRST_POINTS = UINT64_MAX / 3;
    uint64_t bits = range->items[0].bits;
    return range->count == 1 && is_power_of_two((bits | bits >> 1) & FIRST_POINTS);
}

void measure_piece(Allocator *allocator, Piece *piece) {
    const RegisterFile *file = allocator->file;
    bool has_operand = false;
    RegisterMask copied = 0; // to or from
    uint32_t first_partner = allocator->partners.count;
    piece->allowed = piece->unfixed = class_of_piece(allocator, piece)->units & file->allocatable;
    piece->knows_unfixed = false;
    MemoryPrices prices = memory_prices(allocator, piece->variable);
    for (Mention *mention = piece->mentions; mention; mention = mention->next) {
        piece->spill_price += price_in_memory(allocator, &prices, mention);
        if (mention->kind == MENTION_OPERAND) {
            has_operand = true;
            piece->allowed &= units_for_operand(file, mention);
            if (mention->prefers_short) piece->long_price += price_at(allocator, file->long_encoding, mention->point);
            continue;
        }
        vector_push(allocator->arena, &allocator->partners, mention);
        if (mention->kind == MENTION_TRANSFER) copied |= measure_transfer(allocator, piece, mention);
    }
    piece->partners = (Partners){allocator->partners.items + first_partner, allocator->partners.count - first_partner};
    if (file->prologue_block && !(copied & file->holds_argument) &&
        span_at(allocator, range_first(&piece->range))->block->is_frameless)
        piece->saved_price = price_at(allocator, EARLY_PROLOGUE, 0);
    piece->is_minimal = has_operand && is_within_step(&piece->range);
    if (file->loads_need_short && piece->is_minimal && is_reloaded(piece)) piece->allowed &= ~allocator->long_units;
    RegisterMask shunned = allocator->long_units & file->callee_saved & ~file->always_saved;
    if (allocator->strategy.shuns_long_saved && !piece->is_minimal) piece->allowed &= ~shunned;
    uint32_t length = range_length(&piece->range);
    piece->weight = piece->is_minimal ? minimal_weight(allocator, piece, length)
                                      : MAX(piece->spill_price, 0) / (float)(length + allocator->strategy.length_bias);
}

void confine_piece(Allocator *allocator, const Mention *operand) {
    Piece *piece = operand->piece;
    piece->allowed &= units_for_operand(allocator->file, operand);
    if (piece->is_minimal) piece->weight = minimal_weight(allocator, piece, range_length(&piece->range));
}
