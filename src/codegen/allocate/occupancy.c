// Keeps the table of taken units, and prices the registers that a piece could have. The table has a word for each unit
// and 64 points, so one pass over a range finds all of its free registers.
#include "codegen/allocate/occupancy.h"

enum { BANK = 16 }; // units

void create_fixed_table(Allocator *allocator, uint32_t step_bound) {
    allocator->unit_count = (uint32_t)align_up(bit_length(allocator->in_play), BANK);
    size_t row_size = sizeof(UnitWords) + allocator->unit_count * sizeof(uint64_t);
    allocator->fixed = (UnitTable){arena_allocate_zeroed(allocator->arena, (step_bound / 32 + 1) * row_size), row_size};
}

UnitTable copy_fixed_table(const Allocator *allocator) {
    UnitTable fixed = allocator->fixed;
    fixed.rows = arena_copy(allocator->arena, fixed.rows, point_word_count(allocator) * fixed.row_size);
    return fixed;
}

// The lowest unit of each of the class's first registers, for as long as those units ascend.
static RegisterMask ascending_units(const RegisterFile *file, const RegisterClass *class) {
    RegisterMask ascending = 0;
    for (unsigned index = 0; index < class->count; index++) {
        RegisterMask units = file->units[class->registers[index]];
        if ((units & -units) <= ascending) break;
        ascending |= units & -units;
    }
    return ascending;
}

void create_occupancy(Allocator *allocator) {
    const RegisterFile *file = allocator->file;
    FOR_EACH_BIT(class, allocator->function->register_classes) {
        unsigned widest = file->classes[class].widest;
        allocator->ascending[widest] = ascending_units(file, &file->classes[widest]);
    }
    size_t word_count = point_word_count(allocator);
    allocator->taken = copy_fixed_table(allocator);
    allocator->tenants = NEW_ARRAY(allocator->arena, Tenancy *, word_count * allocator->unit_count);
    allocator->saved = allocator->given;
}

// The words of two units, as the host's vectors take them.
typedef uint64_t WordPair __attribute__((vector_size(16), aligned(8), may_alias));
typedef int32_t HalfWords __attribute__((vector_size(16)));

// A bit for each unit of a bank that has any of `bits`. It takes no branch.
static inline unsigned taken_in_bank(const uint64_t *points, uint64_t bits) {
    HalfWords taken = {0};
#pragma GCC unroll BANK
    for (int unit = 0; unit < BANK; unit += 2) {
        HalfWords shared = (HalfWords)(*(const WordPair *)&points[unit] & bits);
        taken |= (shared != 0) & (HalfWords){1 << unit, 1 << unit, 2 << unit, 2 << unit};
    }
    uint64_t halves = ((WordPair)taken)[0] | ((WordPair)taken)[1];
    return (uint32_t)(halves | halves >> 32);
}

static inline RegisterMask units_free_in_word(const UnitWords *words, uint64_t bits, RegisterMask units) {
    RegisterMask doubtful = units & words->touched;
    if (doubtful & low_mask(BANK)) units &= ~(RegisterMask)taken_in_bank(words->points, bits);
    for (unsigned first = BANK; (doubtful >>= BANK); first += BANK)
        if (doubtful & low_mask(BANK)) units &= ~((RegisterMask)taken_in_bank(words->points + first, bits) << first);
    return units;
}

RegisterMask units_free_in(UnitTable table, const Range *range, RegisterMask units) {
    for (uint32_t index = 0; index < range->count && units; index++)
        units = units_free_in_word(unit_words(table, range->items[index].word), range->items[index].bits, units);
    return units;
}

RegisterMask units_free_between(UnitTable table, Point first, Point last, RegisterMask units) {
    for (uint32_t word = first / 64; word <= last / 64 && units; word++)
        units = units_free_in_word(unit_words(table, word), bits_between(word, first, last), units);
    return units;
}

static void add_tenant(Allocator *allocator, const Piece *piece, Chunk chunk, unsigned unit) {
    Tenancy **place = tenancy_at(allocator, chunk.word, unit);
    UnitWords *words = unit_words(allocator->taken, chunk.word);
    if (!*place) {
        *place = NEW_UNINITIALIZED(allocator->arena, Tenancy, 1);
        (*place)->run_ends = 0;
        words->touched |= UINT64_C(1) << unit;
    }
    Tenancy *tenancy = *place;
    uint64_t run_ends = chunk.bits & ~(chunk.bits >> 1);
    tenancy->run_ends |= run_ends;
    words->points[unit] |= chunk.bits;
    FOR_EACH_BIT(end, run_ends) tenancy->owners[end] = piece->index;
}

void occupy(Allocator *allocator, Piece *piece, Register reg) {
    RegisterMask units = allocator->file->units[reg];
    piece->reg = (uint8_t)reg;
    allocator->saved |= units & allocator->file->callee_saved;
    FOR_EACH_BIT(unit, units) {
        allocator->tenant_counts[unit]++;
        FOR_EACH(chunk, &piece->range) add_tenant(allocator, piece, *chunk, (unsigned)unit);
    }
}

void vacate(Allocator *allocator, Piece *piece) {
    FOR_EACH_BIT(unit, allocator->file->units[piece->reg]) {
        if (!--allocator->tenant_counts[unit]) allocator->saved &= ~(UINT64_C(1) << unit) | allocator->given;
        FOR_EACH(chunk, &piece->range) {
            (*tenancy_at(allocator, chunk->word, (unsigned)unit))->run_ends &= ~chunk->bits;
            unit_words(allocator->taken, chunk->word)->points[unit] &= ~chunk->bits;
        }
    }
    piece->reg = 0;
}

float opening_price(const Allocator *allocator, RegisterMask units) {
    RegisterMask added = units & allocator->file->callee_saved & ~allocator->saved;
    if (!added) return 0;
    return price_at(
        allocator,
        allocator->file->saving_cost(allocator->function, allocator->saved & ~allocator->file->holds_argument, added),
        0);
}

float saving_price(const Allocator *allocator) {
    const RegisterFile *file = allocator->file;
    RegisterMask added = allocator->saved & ~allocator->given;
    return added ? price_at(allocator, file->saving_cost(allocator->function, file->always_saved, added), 0) : 0;
}

static Register part_of(const RegisterFile *file, Register reg, unsigned part) {
    return part && reg ? file->sub_register(reg, part) : reg;
}

// The register that the other end of a transfer or hint has, or 0.
static Register partner_register(const RegisterFile *file, const Mention *mention) {
    return part_of(file, mention->other->piece->reg, mention->other->part);
}

float assignment_price(const Allocator *allocator, const Piece *piece) {
    const RegisterFile *file = allocator->file;
    RegisterMask own = file->units[piece->reg];
    float price = price_if(own & allocator->long_units, piece->long_price) +
                  price_if(own & file->callee_saved, piece->saved_price);
    FOR_EACH(partner, &piece->partners) {
        const Mention *mention = *partner;
        Register wanted = partner_register(file, mention);
        price += price_if((wanted != 0) & (wanted != part_of(file, piece->reg, mention->part)), mention->weight);
    }
    return price;
}

typedef struct {
    RegisterMask units;       // of the registers that have a saving
    RegisterMask first_units; // the lowest of each
    float savings[64];        // by that unit
} Preferences;

static void add_preference(Preferences *preferences, RegisterMask units, float weight) {
    unsigned unit = count_trailing_zeros(units);
    preferences->savings[unit] = weight + (preferences->first_units >> unit & 1 ? preferences->savings[unit] : 0);
    preferences->first_units |= units & -units;
    preferences->units |= units;
}

static void find_preferences(const Allocator *allocator, const Piece *piece, Preferences *preferences) {
    const RegisterFile *file = allocator->file;
    const RegisterClass *class = class_of_piece(allocator, piece);
    preferences->units = preferences->first_units = 0;
    FOR_EACH(partner, &piece->partners) {
        const Mention *mention = *partner;
        Register wanted = partner_register(file, mention);
        if (!wanted) continue;
        if (!mention->part) add_preference(preferences, file->units[wanted], mention->weight);
        for (unsigned index = 0; mention->part && index < class->count; index++)
            if (file->sub_register(class->registers[index], mention->part) == wanted)
                add_preference(preferences, file->units[class->registers[index]], mention->weight);
    }
}

// The first place from `index` on in the order of the piece's class whose register might lie within `units`.
static unsigned next_candidate(const Allocator *allocator, const Piece *piece, RegisterMask units, unsigned index) {
    RegisterMask ascending = allocator->ascending[piece->variable->register_class], offered = ascending & units;
    return MAX(index, count_ones(ascending & ((offered & -offered) - 1)));
}

// Prices here are relative to meeting no preference.
Register choose_register(const Allocator *allocator, const Piece *piece, RegisterMask units) {
    const RegisterFile *file = allocator->file;
    const RegisterClass *class = class_of_piece(allocator, piece);
    units = units_free_in(allocator->taken, &piece->range, units & piece->unfixed);
    if (!units) return 0;
    Register best = 0;
    float lowest = UNAFFORDABLE;
    Preferences preferences;
    find_preferences(allocator, piece, &preferences);
    for (unsigned index = 0; units; index++) {
        index = next_candidate(allocator, piece, units, index);
        if (index == class->count) break;
        RegisterMask own = file->units[class->registers[index]];
        if (own & ~units) continue;
        units &= ~own;
        unsigned unit = count_trailing_zeros(own);
        float price = preferences.first_units >> unit & 1 ? -preferences.savings[unit] : 0;
        price += price_if(own & allocator->long_units, piece->long_price);
        if (own & file->callee_saved && price < lowest) price += piece->saved_price + opening_price(allocator, own);
        if (price >= lowest) continue;
        best = class->registers[index];
        lowest = price;
        // With nothing to pay, only a preference can do better.
        if (price <= 0) units &= preferences.units;
    }
    return best;
}
