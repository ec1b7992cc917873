// Small fixed sets of places, so every operation takes constant time.
#include "codegen/debug/copies.h"

enum { WORD_SIZE = 4 };

static bool is_stored_at(const Copies *copies, int32_t offset) {
    for (unsigned index = 0; index < copies->slot_count; index++)
        if (copies->slots[index] == offset) return true;
    return false;
}

static void remove_register(Copies *copies, unsigned index, const RegisterMask *units) {
    for (; index + 1 < MOST_REGISTER_COPIES; index++) copies->registers[index] = copies->registers[index + 1];
    copies->registers[index] = 0;
    copies->units = units[copies->registers[0]] | units[copies->registers[1]];
}

static void remove_slot(Copies *copies, unsigned index) {
    for (copies->slot_count--; index < copies->slot_count; index++) copies->slots[index] = copies->slots[index + 1];
}

// In a full set the newest gives way.
void add_register_copy(Copies *copies, Register reg, const RegisterMask *units) {
    if (!reg || is_held_in(copies, reg)) return;
    if (copies->registers[MOST_REGISTER_COPIES - 1]) remove_register(copies, MOST_REGISTER_COPIES - 1, units);
    unsigned index = 0;
    while (copies->registers[index]) index++;
    copies->registers[index] = (uint8_t)reg;
    copies->units |= units[reg];
}

void add_slot_copy(Copies *copies, int32_t offset) {
    if (is_stored_at(copies, offset)) return;
    copies->slot_count = (uint8_t)MIN(copies->slot_count + 1, MOST_SLOT_COPIES);
    copies->slots[copies->slot_count - 1] = offset;
}

void add_copies(Copies *copies, const Copies *more, const RegisterMask *units) {
    for (unsigned index = 0; index < MOST_REGISTER_COPIES && !copies->registers[MOST_REGISTER_COPIES - 1]; index++)
        add_register_copy(copies, more->registers[index], units);
    for (unsigned index = 0; index < more->slot_count && copies->slot_count < MOST_SLOT_COPIES; index++)
        add_slot_copy(copies, more->slots[index]);
}

bool keep_common_copies(Copies *copies, const Copies *other, const RegisterMask *units) {
    Copies before = *copies;
    for (unsigned index = copies->units ? MOST_REGISTER_COPIES : 0; index--;)
        if (copies->registers[index] && !is_held_in(other, copies->registers[index]))
            remove_register(copies, index, units);
    for (unsigned index = copies->slot_count; index--;)
        if (!is_stored_at(other, copies->slots[index])) remove_slot(copies, index);
    return copies->units != before.units || copies->slot_count != before.slot_count;
}

static Where made_by(const DebugEffect *effect) {
    return (Where){effect->made, effect->made == WHERE_CONSTANT ? (int64_t)(uint32_t)effect->offset : effect->offset};
}

void apply_effect(Copies *copies, Where lasting, const DebugEffect *effect, const RegisterMask *units) {
    bool has_first = effect->is_reload ? is_stored_at(copies, effect->offset)
                     : effect->made    ? is_same_where(lasting, made_by(effect))
                                       : is_held_in(copies, effect->source);
    bool has_second = effect->second && (effect->is_reload ? is_stored_at(copies, effect->offset + WORD_SIZE)
                                                           : is_held_in(copies, effect->second));
    for (unsigned index = MOST_REGISTER_COPIES; copies->units & effect->written && index--;)
        if (units[copies->registers[index]] & effect->written) remove_register(copies, index, units);
    for (unsigned index = effect->stored_size ? copies->slot_count : 0; index--;)
        if ((uint32_t)copies->slots[index] - (uint32_t)effect->offset < effect->stored_size) remove_slot(copies, index);
    if (effect->is_spill) {
        if (has_first) add_slot_copy(copies, effect->offset);
        if (has_second) add_slot_copy(copies, effect->offset + WORD_SIZE);
    } else {
        if (has_first) add_register_copy(copies, effect->destination, units);
        if (has_second) add_register_copy(copies, effect->second, units);
    }
}

// Goes back through moves to where the value was made, and follows it forward from there.
Copies trace_copies(Register reg, Where *lasting, const DebugEffect *first, const DebugEffect *end,
                    const RegisterMask *units) {
    Copies copies = {0};
    const DebugEffect *effect = reg ? end : first;
    for (; effect > first; effect--) {
        const DebugEffect *maker = effect - 1;
        if (!(maker->written & units[reg])) continue;
        if (maker->destination != reg) break;
        if (maker->is_reload) add_slot_copy(&copies, maker->offset);
        if (maker->made) *lasting = made_by(maker);
        if (!maker->source) break;
        reg = maker->source;
    }
    add_register_copy(&copies, reg, units);
    for (; effect < end; effect++) {
        RegisterMask touched = effect->written | units[effect->source] | units[effect->second];
        if (copies.units & touched || copies.slot_count || effect->made) apply_effect(&copies, *lasting, effect, units);
    }
    return copies;
}
