// The registers and frame slots that hold one value, and what an instruction does to them.
#pragma once

#include "codegen/debug/track.h"

// Further copies are forgotten.
enum { MOST_REGISTER_COPIES = 3, MOST_SLOT_COPIES = 2 };

typedef struct {
    RegisterMask units;                      // of the registers
    int32_t slots[MOST_SLOT_COPIES];         // offsets in the frame, the oldest first
    uint8_t registers[MOST_REGISTER_COPIES]; // the oldest first, then zeros
    uint8_t slot_count;
} Copies;

static inline bool is_held_in(const Copies *copies, Register reg) {
    return reg && (copies->registers[0] == reg || copies->registers[1] == reg || copies->registers[2] == reg);
}

// The functions take the units of each physical register.

void add_register_copy(Copies *copies, Register reg, const RegisterMask *units);
void add_slot_copy(Copies *copies, int32_t offset);
void add_copies(Copies *copies, const Copies *more, const RegisterMask *units);

// Returns whether any copy was lost.
bool keep_common_copies(Copies *copies, const Copies *other, const RegisterMask *units);

// `lasting` is the value itself, if that is known: an instruction that makes it afresh makes a copy.
void apply_effect(Copies *copies, Where lasting, const DebugEffect *effect, const RegisterMask *units);

// The copies that a short run of instructions leaves of the value that `reg` has after it, or with no register of
// `*lasting`. If the run made the register's value from nothing, that is stored in `*lasting`.
Copies trace_copies(Register reg, Where *lasting, const DebugEffect *first, const DebugEffect *end,
                    const RegisterMask *units);
