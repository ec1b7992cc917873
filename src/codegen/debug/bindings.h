// What the source's variables hold, on the way from selection to finished code. All of it stands beside the machine
// instructions and is never read by a pass, so it cannot change them. docs/debug-information.md tells the whole way.
#pragma once

#include "codegen/machine.h"

// A variable of one inlined call, or a piece of one.
typedef struct {
    Metadata variable;
    Interned inlined_at;
    uint32_t bit_offset, bit_size; // the size is 0 for all of it
} DebugSubject;

typedef enum {
    WHERE_UNKNOWN,
    WHERE_REGISTER,
    WHERE_MEMORY, // `number` is a frame slot, and in finished code an offset from the frame's base
    WHERE_CONSTANT,
    WHERE_ADDRESS, // the value is the address of such a place in memory
} WhereKind;

// Where a value is, and how the variable follows from it.
typedef struct {
    uint8_t kind;
    bool is_indirect; // the value is the variable's address
    bool is_spilled;  // a register's value is in the frame slot `number` too
    Register reg;
    int32_t addend;      // is added to the value first
    Metadata expression; // none if it has no operations
    int64_t number;
    int32_t offset; // in the frame slot
} Where;

// From some point on, a subject has a new value.
typedef struct {
    uint32_t subject;
    Where where;
    MachineBlock *block;
    // Until allocation the instruction that it precedes. Then the one that it follows, or null at the block's start.
    const MachineInstruction *instruction;
    bool needs_instruction; // that is what makes the value
} DebugBinding;

// A subject that stays in one frame slot.
typedef struct {
    uint32_t subject;
    Where where;
} DebugHome;

typedef struct DebugBindings {
    VECTOR(DebugSubject) subjects;
    VECTOR(DebugBinding) bindings;
    VECTOR(DebugHome) homes;
} DebugBindings;

// What the tracker must know of an instruction.
typedef struct {
    RegisterMask written;
    Register source, destination; // of a move; of a spill or a reload, one of them
    Register second;              // of a spill or reload of two words
    bool is_spill, is_reload;
    bool is_constant;     // it sets the destination to `offset`
    int32_t offset;       // in the frame, from its base
    uint32_t stored_size; // there
} DebugEffect;

typedef struct {
    const RegisterMask *units; // by physical register
    DebugEffect (*effect_of)(const MachineFunction *function, const MachineInstruction *instruction);
} TrackingTarget;

// A subject's place changes just before the instruction at a position, counted through the blocks in their order.
typedef struct {
    uint32_t position;
    uint32_t subject;
    Where where;
} DebugChange;

typedef VECTOR(DebugChange) DebugChanges;

// Follows each binding through the finished code. The changes are in the order of their positions.
DebugChanges track_variables(const MachineFunction *function, const TrackingTarget *target, Arena *arena);

// Once the frame is lowered.
static inline int32_t slot_offset_from_base(const MachineFunction *function, uint32_t number) {
    const FrameSlot *slot = &function->frame.slots.items[number];
    return slot->offset + (slot->kind == SLOT_INCOMING ? (int32_t)function->frame.size : 0);
}
