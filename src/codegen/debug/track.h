// Follows the values of variables, and of the arguments of calls, through finished code.
#pragma once

#include "codegen/debug/notes.h"

// What the tracker must know of an instruction.
typedef struct {
    RegisterMask written;
    uint8_t source, destination; // of a move; of a spill or a reload, one of them
    uint8_t second;              // of a spill or reload of two words
    bool is_spill, is_reload;
    bool is_call, is_tail_call;
    uint8_t made;    // a WhereKind: the destination is set to the constant `offset`, or to that address
    uint8_t stepped; // a register that only gains `step`
    int16_t step;
    int32_t offset;       // in the frame, from its base
    uint32_t stored_size; // there
} DebugEffect;

typedef struct {
    const RegisterMask *units; // by physical register
    // The registers of one word, which are all that an argument is described in.
    Register first_word_register, last_word_register;
    // Returns false if DWARF has no number for the register.
    bool (*find_dwarf_number)(Register reg, uint16_t *number);
} TrackingTarget;

// Fills in the variables, changes and calls of `notes`, which has its scopes. The effects go by position.
void track_values(const MachineFunction *function, const TrackingTarget *target, const DebugEffect *effects,
                  FunctionNotes *notes, Arena *arena);
