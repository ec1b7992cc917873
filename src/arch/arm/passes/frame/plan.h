// The shape of an ARM stack frame. From high addresses to low, it has:
//
//     the incoming stack arguments
//     argument registers that belong with them
//     the first push: lr and the core registers, or only those up to r7
//     the second push: r8-r11, in Thumb-1 or below a frame record
//     fpscr, in an exception handler
//     the saved double registers
//     padding, of unknown size if the stack is realigned
//     locals and spills
//     objects of variable size, as they are made
//     the outgoing stack arguments
#pragma once

#include "arch/arm/passes/liveness.h"

enum {
    ARGUMENT_REGISTERS = 0x000f,
    LOW_SAVED_REGISTERS = 0x00f0,
    HIGH_SAVED_REGISTERS = 0x0f00,
    LOW_REGISTERS = 0x00ff,
    CORE_REGISTERS = 0xffff,
    LINK_REGISTER = ARM_CORE_BIT(ARM_LR),
};

// The argument registers that an exit does not hand over.
static inline uint32_t dead_at_exit(InstructionSite exit) {
    return ARGUMENT_REGISTERS & (uint32_t)~exit.instruction->call->reads;
}

typedef struct {
    MachineFunction *function;
    const ArmSubtarget *subtarget;
    SiteVector exits;          // returns and tail calls
    SiteVector unlowered;      // the instructions that lower_frame_accesses has work for, in order
    RegisterMask written;      // by the function's own code and by its callees
    RegisterMask holds_values; // the registers that are operands or that calls take or give
    RegisterMask arguments;    // the registers that hold a value on entry
    bool may_branch_by_call;   // in Thumb-1, where that overwrites lr
    bool is_handler;           // an A- or R-profile exception handler, which must change no register

    uint32_t first_push, second_push; // register lists
    uint32_t saved_doubles;           // likewise
    bool saves_fpscr;
    uint32_t saved_size;    // of all the above, with the argument registers
    uint32_t locals_size;   // from there to the stack pointer, realignment aside
    uint32_t pointer_depth; // of the frame pointer, below the incoming arguments
} FramePlan;

// Where new instructions go, and what they inherit.
typedef struct {
    MachineFunction *function;
    MachineBlock *block;
    MachineInstruction *before;
    uint16_t attributes;
    uint8_t condition;
} Insertion;

MachineInstruction *insert_frame_code(const Insertion *insertion, MachineInstruction *instruction);

#define INSERT(insertion, opcode, ...)                                                                                 \
    insert_frame_code(insertion, MACHINE_INSTRUCTION((insertion)->function, opcode, __VA_ARGS__))

// Sets `target` to `base` plus `offset` and keeps the flags. In Thumb-1 `target` is a low register other than `base`.
MachineInstruction *insert_addition(const Insertion *insertion, Register target, Register base, int32_t offset);

// Thumb-1 moves the stack pointer further than this by way of r4.
enum { THUMB1_STACK_STEP = 508, THUMB1_MAX_STEPPED_SIZE = 3 * THUMB1_STACK_STEP };

// The units that the function must leave as it found them.
RegisterMask preserved_units(const MachineFunction *function);

// Whether the prologue may stand in another block than the entry.
bool may_shrink_wrap(const MachineFunction *function);

void insert_prologue(FramePlan *plan, MachineBlock *block);
void insert_epilogue(FramePlan *plan, InstructionSite exit);

// Whether the instruction is a marker or a copy, or may need rewriting to reach the frame.
bool needs_frame_lowering(const FramePlan *plan, const McInstruction *mc);

// Rewrites copies, frame slots and far offsets from the stack pointer.
void lower_frame_accesses(FramePlan *plan);
