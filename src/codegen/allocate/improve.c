// Improves a finished assignment without splitting anything. The greedy order serves fitting, so it leaves copies that
// could go, and long ranges in the registers that short encodings need.
//
// A piece that pays for its register tries those that it would prefer. The tenants there either move to any free
// register, or the two registers are exchanged throughout the chain of pieces that overlap in them. A change stays if
// it lowers the total price. Each attempt involves a bounded number of pieces.
#include "codegen/allocate/occupancy.h"

enum { MAX_DISPLACED = 4, MAX_CHAIN = 24, MAX_WORDS = 64 };

static const float NEGLIGIBLE_PRICE = 0.1F; // for speed

typedef struct {
    Allocator *allocator;
    PieceVector moved; // the piece that wants a change, then those in its way
    float margin;      // below which a gain may be a rounding error
} Improver;

// The price of all that depends on the registers of the moved pieces.
static float moved_price(const Improver *improver) {
    const Allocator *allocator = improver->allocator;
    float price = 0;
    FOR_EACH(piece, &improver->moved) price += assignment_price(allocator, *piece);
    return price;
}

static void start_attempt(Improver *improver, Piece *piece) {
    piece->stamp = ++improver->allocator->stamp;
    improver->moved.count = 0;
    vector_push(improver->allocator->arena, &improver->moved, piece);
}

static bool is_gain(const Improver *improver, float before, float after) {
    return after < before * 0.9999f - improver->margin;
}

static bool try_displacing(Improver *improver, Piece *piece, Register target) {
    Allocator *allocator = improver->allocator;
    PieceVector *moved = &improver->moved;
    if (piece->range.count > MAX_WORDS) return false;
    start_attempt(improver, piece);
    TenantCursor cursor = start_tenants(&piece->range, allocator->file->units[target]);
    for (Piece *tenant; (tenant = next_tenant(allocator, &cursor));) {
        if (moved->count > MAX_DISPLACED || tenant->range.count > MAX_WORDS) return false;
        vector_push(allocator->arena, moved, tenant);
    }
    float before = moved_price(improver) + saving_price(allocator);
    Register old[1 + MAX_DISPLACED];
    for (uint32_t index = 0; index < moved->count; index++) {
        old[index] = moved->items[index]->reg;
        vacate(allocator, moved->items[index]);
    }
    occupy(allocator, piece, target);
    uint32_t placed = 1;
    for (; placed < moved->count; placed++) {
        Piece *other = moved->items[placed];
        Register reg = choose_register(allocator, other, other->allowed);
        if (!reg) break;
        occupy(allocator, other, reg);
    }
    if (placed == moved->count && is_gain(improver, before, moved_price(improver) + saving_price(allocator)))
        return true;
    while (placed) vacate(allocator, moved->items[--placed]);
    for (uint32_t index = 0; index < moved->count; index++) occupy(allocator, moved->items[index], old[index]);
    return false;
}

// Whether the piece has one of the two registers, and could have the other.
static bool can_exchange(const Allocator *allocator, Piece *piece, Register a, Register b) {
    return (piece->reg == a || piece->reg == b) &&
           !(allocator->file->units[piece->reg ^ a ^ b] & ~possible_units(allocator, piece));
}

// The piece itself can have either register, as wanted_units offers no other.
static bool find_chain(Improver *improver, Piece *piece, Register a, Register b) {
    Allocator *allocator = improver->allocator;
    PieceVector *chain = &improver->moved;
    start_attempt(improver, piece);
    for (uint32_t index = 0; index < chain->count; index++) {
        const Piece *member = chain->items[index];
        TenantCursor cursor = start_tenants(&member->range, allocator->file->units[member->reg ^ a ^ b]);
        for (Piece *tenant; (tenant = next_tenant(allocator, &cursor));) {
            vector_push(allocator->arena, chain, tenant);
            if (chain->count > MAX_CHAIN || tenant->range.count > MAX_WORDS || !can_exchange(allocator, tenant, a, b))
                return false;
        }
    }
    return true;
}

static void exchange_names(Improver *improver, Register a, Register b) {
    FOR_EACH(member, &improver->moved) (*member)->reg ^= (uint8_t)(a ^ b);
}

static bool try_exchange(Improver *improver, Piece *piece, Register target) {
    Allocator *allocator = improver->allocator;
    Register own = piece->reg;
    if (!find_chain(improver, piece, own, target) || improver->moved.count == 1) return false;
    float before = moved_price(improver);
    exchange_names(improver, own, target);
    float after = moved_price(improver);
    exchange_names(improver, own, target);
    if (!is_gain(improver, before, after)) return false;
    Register exchanged[MAX_CHAIN];
    for (uint32_t index = 0; index < improver->moved.count; index++) {
        exchanged[index] = improver->moved.items[index]->reg ^ own ^ target;
        vacate(allocator, improver->moved.items[index]);
    }
    for (uint32_t index = 0; index < improver->moved.count; index++)
        occupy(allocator, improver->moved.items[index], exchanged[index]);
    return true;
}

// The registers that would take something off the piece's price.
static RegisterMask wanted_units(const Allocator *allocator, Piece *piece) {
    const RegisterFile *file = allocator->file;
    RegisterMask own = file->units[piece->reg];
    RegisterMask wanted = 0;
    FOR_EACH(partner, &piece->partners) wanted |= file->units[(*partner)->other->piece->reg];
    bool minds_long = allocator->function->goal != GOAL_SPEED || file->long_encoding.cycles;
    if (minds_long && own & allocator->long_units && piece->long_price > 0) wanted |= ~allocator->long_units;
    if (own & allocator->saved && (allocator->tenant_counts[count_trailing_zeros(own)] <= 2 || piece->saved_price > 0))
        wanted |= ~file->callee_saved;
    return wanted & ~own & possible_units(allocator, piece);
}

static bool is_worth_improving(const Allocator *allocator, const Piece *piece) {
    if (allocator->function->goal != GOAL_SPEED) return true;
    bool may_pay = piece->partners.count || piece->long_price + piece->saved_price > 0;
    return may_pay && assignment_price(allocator, piece) >= NEGLIGIBLE_PRICE;
}

// Code for speed spends no time on bytes alone, and displaces no other piece, which gains it next to nothing.
static bool improve_piece(Improver *improver, Piece *piece) {
    Allocator *allocator = improver->allocator;
    RegisterMask wanted = wanted_units(allocator, piece);
    const RegisterClass *class = class_of_piece(allocator, piece);
    for (unsigned index = 0; index < class->count && wanted; index++) {
        Register target = class->registers[index];
        RegisterMask units = allocator->file->units[target];
        if (units & ~wanted) continue;
        if (try_exchange(improver, piece, target)) return true;
        bool may_displace = allocator->function->goal != GOAL_SPEED || improver->moved.count == 1;
        if (may_displace && try_displacing(improver, piece, target)) return true;
        wanted &= ~units;
    }
    return false;
}

void improve_assignment(Allocator *allocator) {
    Improver improver = {allocator, .margin = allocator->byte_price / 1024};
    unsigned rounds = allocator->function->goal == GOAL_SPEED ? 1 : 2;
    for (bool has_changed = true; has_changed && rounds--;) {
        has_changed = false;
        FOR_EACH(piece, &allocator->pieces) {
            fetch_later_piece(allocator, *piece);
            if ((*piece)->reg && is_worth_improving(allocator, *piece)) has_changed |= improve_piece(&improver, *piece);
        }
    }
}
