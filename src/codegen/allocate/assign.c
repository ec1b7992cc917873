// The greedy assignment. Pieces that span blocks go first, the longest first, as they are the hardest to fit; those
// within a block then fill the holes in the order of the code. A piece that finds no register evicts lighter ones if
// it can. Otherwise it waits until all others are placed, so that it is split around what is really there.
//
// This ends because a piece evicts only lighter ones or has them split at once, and splitting soon comes down to
// minimal pieces.
#include "base/sort.h"
#include "codegen/allocate/occupancy.h"

enum { MAX_EVICTED = 10, MAX_EVICTIONS_OF_A_PIECE = 8 };
enum { MOVES_PER_SPILL = 3 }; // the time of a store and a load

// Splitting the tenants has costs that are not foreseen, so what is foreseen may be only this share of the gain.
static const float TAKEOVER_SHARE = 0.2F;

typedef struct {
    Allocator *allocator;
    KeyHeap ready;   // pieces to place now
    KeyHeap waiting; // pieces to split, the heaviest first
    PieceVector victims, best_victims;
} Assigner;

static void push_piece(Assigner *assigner, KeyHeap *heap, const Piece *piece, uint32_t priority) {
    heap_push(assigner->allocator->arena, heap, pair_key(priority, ~piece->index));
}

static Piece *pop_piece(Assigner *assigner, KeyHeap *heap) {
    return assigner->allocator->pieces.items[~(uint32_t)heap_pop(heap)];
}

static bool has_one_choice(const Piece *piece) {
    return is_power_of_two(piece->allowed) || piece->variable->pin;
}

static void make_ready(Assigner *assigner, const Piece *piece) {
    bool is_by_weight = assigner->allocator->strategy.takes_heaviest_first;
    uint32_t priority = is_by_weight ? float_key(piece->weight) : range_length(&piece->range);
    push_piece(assigner, &assigner->ready, piece, (uint32_t)has_one_choice(piece) << 31 | priority);
}

// Takes a free register, unless saving it in the prologue costs more than the piece would in memory.
static bool try_free_register(Allocator *allocator, Piece *piece) {
    Register reg = choose_register(allocator, piece, piece->allowed);
    RegisterMask unopened = allocator->file->callee_saved & ~allocator->saved;
    if (allocator->file->units[reg] & unopened && !piece->is_minimal && !has_one_choice(piece) &&
        !allocator->strategy.opens_freely && opening_price(allocator, allocator->file->units[reg]) > piece->spill_price)
        reg = choose_register(allocator, piece, piece->allowed & ~unopened);
    if (reg) occupy(allocator, piece, reg);
    return reg;
}

// The weight of the heaviest tenant of `units` in the piece's way, as far as that is below `bound`. Lists the victims.
static float eviction_weight(Assigner *assigner, const Piece *piece, RegisterMask units, float bound) {
    Allocator *allocator = assigner->allocator;
    allocator->stamp++;
    assigner->victims.count = 0;
    float heaviest = 0;
    TenantCursor cursor = start_tenants(&piece->range, units);
    for (Piece *tenant; (tenant = next_tenant(allocator, &cursor));) {
        if (assigner->victims.count == MAX_EVICTED || tenant->weight >= bound) return bound;
        vector_push(allocator->arena, &assigner->victims, tenant);
        heaviest = MAX(heaviest, tenant->weight);
    }
    return heaviest;
}

// Finds the register whose heaviest tenant is lightest. The tenants are left in best_victims.
static Register choose_victims(Assigner *assigner, Piece *piece) {
    Allocator *allocator = assigner->allocator;
    const RegisterClass *class = class_of_piece(allocator, piece);
    RegisterMask usable = possible_units(allocator, piece);
    Register best = 0;
    float bound = piece->weight;
    for (unsigned index = 0; index < class->count && bound > 0; index++) {
        RegisterMask units = allocator->file->units[class->registers[index]];
        if (units & ~usable) continue;
        float weight = eviction_weight(assigner, piece, units, bound);
        if (weight >= bound || !assigner->victims.count) continue;
        bound = weight;
        best = class->registers[index];
        SWAP(assigner->victims, assigner->best_victims);
    }
    return best;
}

static bool try_eviction(Assigner *assigner, Piece *piece) {
    // A victim was the lightest where it stood, so it hardly ever finds a lighter one.
    unsigned most = assigner->allocator->function->goal >= GOAL_SIZE ? MAX_EVICTIONS_OF_A_PIECE : 1;
    if (piece->evictions >= most && !piece->is_minimal) return false;
    Register reg = choose_victims(assigner, piece);
    if (!reg) return false;
    FOR_EACH(victim, &assigner->best_victims) {
        vacate(assigner->allocator, *victim);
        (*victim)->evictions += (*victim)->evictions < MAX_EVICTIONS_OF_A_PIECE;
        make_ready(assigner, *victim);
    }
    occupy(assigner->allocator, piece, reg);
    return true;
}

static void place(Assigner *assigner, Piece *piece) {
    fetch_later_piece(assigner->allocator, piece);
    if (try_free_register(assigner->allocator, piece) || try_eviction(assigner, piece)) return;
    if (piece->is_minimal) fail_input("an instruction or inline assembly needs more registers than are available");
    push_piece(assigner, &assigner->waiting, piece, float_key(piece->weight));
}

static void place_ready_pieces(Assigner *assigner) {
    while (assigner->ready.count) place(assigner, pop_piece(assigner, &assigner->ready));
}

static void split(Assigner *assigner, Piece *piece) {
    Allocator *allocator = assigner->allocator;
    uint32_t first_new = allocator->pieces.count;
    allocator->has_split = true;
    bool may_split_loops = allocator->function->goal == GOAL_SPEED || allocator->function->goal == GOAL_SIZE;
    if (!may_split_loops || !split_off_loops(allocator, piece)) split_around_others(allocator, piece);
    for (uint32_t index = first_new; index < allocator->pieces.count; index++)
        make_ready(assigner, allocator->pieces.items[index]);
}

// The price of one move each time that the piece's range is entered.
static float entry_price(const Allocator *allocator, const Piece *piece) {
    float price = 0;
    FOR_EACH(partner, &piece->partners) {
        const Mention *mention = *partner;
        if (mention->kind == MENTION_TRANSFER && mention->writes && mention->other->piece->variable == piece->variable)
            price += mention->weight;
    }
    return price > 0 ? price : price_at(allocator, class_of_piece(allocator, piece)->move, range_first(&piece->range));
}

// What the mentions of `tenant` within `range` would cost in memory, as far as that is below `bound`.
static float yielding_price(const Allocator *allocator, const Piece *tenant, const Range *range, float bound) {
    float each = (float)reload_cost(allocator, tenant->variable).cycles;
    float price = 0;
    Point first = range_first(range);
    Point last = range_last(range);
    for (const Mention *mention = tenant->mentions; mention && mention->point <= last && price < bound;
         mention = mention->next)
        if (mention->point >= first && is_in_instruction(mention))
            price += each * span_at(allocator, mention->point)->cycle_price;
    return price;
}

// The price of the tenants of `units` giving way to the piece, as far as that is below `bound`. Lists them as victims.
static float takeover_price(Assigner *assigner, const Piece *piece, RegisterMask units, float entry, float bound) {
    Allocator *allocator = assigner->allocator;
    allocator->stamp++;
    assigner->victims.count = 0;
    float price = 0;
    TenantCursor cursor = start_tenants(&piece->range, units);
    for (Piece *tenant; price < bound && (tenant = next_tenant(allocator, &cursor));) {
        if (assigner->victims.count == MAX_EVICTED || tenant->weight >= UNAFFORDABLE) return bound;
        vector_push(allocator->arena, &assigner->victims, tenant);
        price += entry * (tenant->variable->definition ? 1 : MOVES_PER_SPILL);
        price += yielding_price(allocator, tenant, &piece->range, bound - price);
    }
    return price;
}

// A tenant that is heavy as a whole may have little use for its register within a loop. It then gives way just there.
static bool try_taking_over(Assigner *assigner, Piece *piece) {
    Allocator *allocator = assigner->allocator;
    float entry = entry_price(allocator, piece);
    float bound = piece->spill_price * TAKEOVER_SHARE - entry;
    if (allocator->function->goal != GOAL_SPEED || bound <= entry || piece->evictions >= MAX_EVICTIONS_OF_A_PIECE)
        return false;
    const RegisterClass *class = class_of_piece(allocator, piece);
    RegisterMask usable = possible_units(allocator, piece);
    Register best = 0;
    for (unsigned index = 0; index < class->count; index++) {
        RegisterMask units = allocator->file->units[class->registers[index]];
        if (units & ~usable) continue;
        float price = takeover_price(assigner, piece, units, entry, bound);
        if (price >= bound || !assigner->victims.count) continue;
        bound = price;
        best = class->registers[index];
        SWAP(assigner->victims, assigner->best_victims);
    }
    if (!best) return false;
    FOR_EACH(victim, &assigner->best_victims) vacate(allocator, *victim);
    occupy(allocator, piece, best);
    FOR_EACH(victim, &assigner->best_victims)
        if (!try_free_register(allocator, *victim)) split(assigner, *victim);
    return true;
}

// Whether nothing reads the result of a rematerializable instruction, which can then go.
static bool is_unused_constant(const Piece *piece) {
    return piece->is_minimal && piece->variable->definition && !piece->mentions->next;
}

static bool has_fixed_partner(const Piece *piece) {
    FOR_EACH(partner, &piece->partners)
        if ((*partner)->kind == MENTION_TRANSFER && is_fixed((*partner)->other->piece->variable)) return true;
    return false;
}

// Gives the first choice to those of `pieces` that are copied to or from a physical register, and takes them out.
static void place_hinted_pieces(Allocator *allocator, PieceVector *pieces) {
    uint32_t kept = 0;
    FOR_EACH(piece, pieces)
        if (!has_fixed_partner(*piece) || !try_free_register(allocator, *piece)) pieces->items[kept++] = *piece;
    pieces->count = kept;
}

void assign_registers(Allocator *allocator) {
    Assigner assigner = {allocator};
    PieceVector local = {0};
    create_occupancy(allocator);
    uint32_t whole_count = allocator->file->prologue_block ? allocator->pieces.count : 0;
    for (uint32_t index = 0; index < whole_count; index++) split_at_prologue(allocator, allocator->pieces.items[index]);
    vector_reserve(allocator->arena, &local, allocator->pieces.count);
    FOR_EACH(item, &allocator->pieces) {
        Piece *piece = *item;
        if (piece->is_split) continue;
        if (is_unused_constant(piece))
            piece->mentions->piece = memory_of(allocator, piece->variable);
        else if (allocator->strategy.takes_heaviest_first || has_one_choice(piece) ||
                 range_last(&piece->range) > span_at(allocator, range_first(&piece->range))->last)
            make_ready(&assigner, piece);
        else
            local.items[local.count++] = piece;
    }
    place_ready_pieces(&assigner);
    if (allocator->function->goal >= GOAL_SIZE) place_hinted_pieces(allocator, &local);
    FOR_EACH(piece, &local) {
        place(&assigner, *piece);
        place_ready_pieces(&assigner);
    }
    while (assigner.waiting.count) {
        Piece *piece = pop_piece(&assigner, &assigner.waiting);
        if (!try_free_register(allocator, piece) && !try_taking_over(&assigner, piece)) split(&assigner, piece);
        place_ready_pieces(&assigner);
    }
}
