// Chooses the registers of tuples: operands of one instruction that must lie in a row. Each member stays a variable of
// its own, so there is nothing to pack or unpack. Tuples are placed greedily, the most often run first, where their
// members already are or have room for their whole ranges. Each operand is then pinned to its register, and if that
// leaves a variable pinned twice or in another's way, ordinary splitting settles it with a move.
#include "base/sort.h"
#include "codegen/allocate/occupancy.h"

// In moves.
static const float SAVING_PRICE = 0.3F;

typedef struct {
    Allocator *allocator;
    UnitTable planned; // the fixed uses, and the members that are placed
} Placer;

static bool is_free_for(const Placer *placer, const Piece *piece, RegisterMask units) {
    return !(units & ~piece->allowed) && units_free_in(placer->planned, &piece->range, units) == units;
}

// Less for each copy to or from a physical register or another member that it saves.
static float price_of_member(const Placer *placer, const Mention *member, Register reg) {
    const Allocator *allocator = placer->allocator;
    const Piece *piece = member->piece;
    RegisterMask units = allocator->file->units[reg];
    if (units & ~allocator->file->allocatable ||
        units_free_between(allocator->fixed, member->point, member->point, units) != units)
        return UNAFFORDABLE;
    if (piece->variable->pin == reg) return 0;
    float price = units & allocator->file->callee_saved ? SAVING_PRICE : 0;
    if (units_free_between(placer->planned, member->point, member->point, units) != units) price += 2;
    if (piece->variable->pin || !is_free_for(placer, piece, units)) return price + 1;
    for (const Mention *mention = piece->mentions; mention; mention = mention->next) {
        const Piece *partner = mention->kind == MENTION_TRANSFER ? mention->other->piece : NULL;
        if (partner && (partner->reg == reg || partner->variable->pin == reg)) price -= 0.5F;
    }
    return price;
}

static bool is_in_class(const RegisterClass *class, Register reg) {
    return memchr(class->registers, (int)reg, class->count);
}

static Register choose_first_register(const Placer *placer, const Tuple *tuple) {
    const RegisterClass *class = class_of_piece(placer->allocator, tuple->members[0]->piece);
    Register best = 0;
    float lowest = UNAFFORDABLE;
    for (unsigned index = 0; index < class->count; index++) {
        Register first = class->registers[index];
        if (!is_in_class(class, first + tuple->count - 1)) continue;
        float price = 0;
        for (unsigned member = 0; member < tuple->count; member++)
            price += price_of_member(placer, tuple->members[member], first + member);
        if (price >= lowest) continue;
        best = first;
        lowest = price;
    }
    ASSERT(best);
    return best;
}

static void pin_member(Placer *placer, Mention *member, Register reg) {
    Piece *piece = member->piece;
    RegisterMask units = placer->allocator->file->units[reg];
    bool stays = !piece->variable->pin && is_free_for(placer, piece, units);
    if (stays) piece->variable->pin = (uint8_t)reg;
    FOR_EACH_BIT(unit, units) {
        mark_points(placer->planned, (unsigned)unit, member->point, member->point);
        for (const Chunk *chunk = piece->range.items; stays && chunk < piece->range.items + piece->range.count;
             chunk++) {
            unit_words(placer->planned, chunk->word)->touched |= UINT64_C(1) << unit;
            unit_words(placer->planned, chunk->word)->points[unit] |= chunk->bits;
        }
    }
    member->pin = (uint8_t)reg;
}

void place_tuples(Allocator *allocator) {
    uint32_t count = allocator->tuples.count;
    if (!count) return;
    Placer placer = {allocator, copy_fixed_table(allocator)};
    uint64_t *order = NEW_UNINITIALIZED(allocator->arena, uint64_t, count);
    for (uint32_t index = 0; index < count; index++)
        order[index] =
            (uint64_t)~float_key(span_at(allocator, allocator->tuples.items[index].members[0]->point)->cycle_price)
                << 32 |
            index;
    sort_keys(allocator->arena, order, count);
    for (uint32_t index = 0; index < count; index++) {
        const Tuple *tuple = &allocator->tuples.items[(uint32_t)order[index]];
        Register first = choose_first_register(&placer, tuple);
        for (unsigned member = 0; member < tuple->count; member++)
            pin_member(&placer, tuple->members[member], first + member);
    }
    FOR_EACH(tuple, &allocator->tuples)
        for (unsigned member = 0; member < tuple->count; member++) confine_piece(allocator, tuple->members[member]);
}
