// The greedy assignment. Pieces that span blocks go first, the longest first, as they are the hardest to fit; those
// within a block then fill the holes in the order of the code. A piece that finds no register evicts lighter ones if
// it can. Otherwise it waits until all others are placed, so that it is split around what is really there.
//
// This ends because a piece evicts only lighter ones, and splitting soon comes down to minimal pieces.
#include "base/sort.h"
#include "codegen/allocate/occupancy.h"

enum { MAX_EVICTED = 10, MAX_EVICTIONS_OF_A_PIECE = 8 };

typedef struct {
    Allocator *allocator;
    KeyHeap ready;   // pieces to place now
    KeyHeap waiting; // pieces to split, the heaviest first
    PieceVector victims, best_victims;
} Assigner;

static void push_piece(Assigner *assigner, KeyHeap *heap, const Piece *piece, uint32_t priority) {
    heap_push(assigner->allocator->arena, heap, (uint64_t)priority << 32 | ~piece->index);
}

static Piece *pop_piece(Assigner *assigner, KeyHeap *heap) {
    return assigner->allocator->pieces.items[~(uint32_t)heap_pop(heap)];
}

static void make_ready(Assigner *assigner, const Piece *piece) {
    push_piece(assigner, &assigner->ready, piece, range_length(&piece->range));
}

// Takes a free register, unless saving it in the prologue costs more than the piece would in memory.
static bool try_free_register(Allocator *allocator, Piece *piece) {
    RegisterMask free = units_free_in(allocator->taken, &piece->range, piece->allowed);
    Choice choice = choose_register(allocator, piece, free);
    RegisterMask unopened = allocator->file->callee_saved & ~allocator->saved;
    if (allocator->file->units[choice.reg] & unopened && !piece->is_minimal &&
        opening_price(allocator, allocator->file->units[choice.reg]) > piece->spill_price)
        choice = choose_register(allocator, piece, free & ~unopened);
    if (choice.reg) occupy(allocator, piece, choice.reg);
    return choice.reg;
}

// Finds the register whose heaviest tenant is lightest. The tenants are left in best_victims.
static Register choose_victims(Assigner *assigner, const Piece *piece) {
    Allocator *allocator = assigner->allocator;
    const RegisterClass *class = class_of_piece(allocator, piece);
    RegisterMask usable = units_free_in(allocator->fixed, &piece->range, piece->allowed);
    Register best = 0;
    float bound = piece->weight;
    for (unsigned index = 0; index < class->count; index++) {
        RegisterMask units = allocator->file->units[class->registers[index]];
        if (units & ~usable) continue;
        allocator->stamp++;
        assigner->victims.count = 0;
        if (!find_tenants(allocator, &piece->range, units, &assigner->victims, MAX_EVICTED, bound)) continue;
        if (!assigner->victims.count) continue;
        bound = 0;
        FOR_EACH(victim, &assigner->victims) bound = MAX(bound, (*victim)->weight);
        best = class->registers[index];
        SWAP(assigner->victims, assigner->best_victims);
    }
    return best;
}

static bool try_eviction(Assigner *assigner, Piece *piece) {
    if (piece->evictions >= MAX_EVICTIONS_OF_A_PIECE && !piece->is_minimal) return false;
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
    if (try_free_register(assigner->allocator, piece) || try_eviction(assigner, piece)) return;
    if (piece->is_minimal) fail_input("an instruction or inline assembly needs more registers than are available");
    push_piece(assigner, &assigner->waiting, piece, float_key(piece->weight));
}

static void place_ready_pieces(Assigner *assigner) {
    while (assigner->ready.count) place(assigner, pop_piece(assigner, &assigner->ready));
}

// Whether nothing reads the result of a rematerializable instruction, which can then go.
static bool is_unused_constant(const Piece *piece) {
    return piece->variable->definition && !piece->mentions->next;
}

static bool has_fixed_partner(const Piece *piece) {
    for (const Mention *mention = piece->mentions; mention; mention = mention->next)
        if (mention->kind == MENTION_TRANSFER && is_fixed(mention->other->piece->variable)) return true;
    return false;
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
        else if (range_last(&piece->range) > span_at(allocator, range_first(&piece->range))->last)
            make_ready(&assigner, piece);
        else
            local.items[local.count++] = piece;
    }
    place_ready_pieces(&assigner);
    uint32_t unhinted = 0;
    FOR_EACH(piece, &local)
        if (!has_fixed_partner(*piece) || !try_free_register(allocator, *piece)) local.items[unhinted++] = *piece;
    local.count = unhinted;
    FOR_EACH(piece, &local) {
        place(&assigner, *piece);
        place_ready_pieces(&assigner);
    }
    while (assigner.waiting.count) {
        Piece *piece = pop_piece(&assigner, &assigner.waiting);
        if (try_free_register(allocator, piece)) continue;
        uint32_t first_new = allocator->pieces.count;
        split_piece(allocator, piece);
        for (uint32_t index = first_new; index < allocator->pieces.count; index++)
            make_ready(&assigner, allocator->pieces.items[index]);
        place_ready_pieces(&assigner);
    }
}
