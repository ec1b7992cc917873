// Register allocation, and what it needs to know of a target. docs/register-allocation.md explains the method.
//
// The input is machine IR in SSA form. Two things go beyond SSA: an operand that defines a sub-register also reads
// the rest of its register, unless it is marked OPERAND_UNDEFINED; and a run of copies to physical registers, or from
// them, happens at once. No two computed gotos may lead to the same block.
//
// The output has no phis and no virtual registers. A spill or reload is a MACHINE_COPY with a frame slot for one
// operand. The allocator knows nothing of condition flags, so the target must expand copies, and the instructions
// that it calls rematerializable, without changing flags that are live.
#pragma once

#include "codegen/machine.h"

typedef struct {
    uint8_t bytes, cycles;
} Cost;

typedef struct {
    const uint8_t *registers; // the best first
    uint8_t count;
    uint8_t size;   // of a register, in bytes
    uint8_t widest; // the class that has every register of this kind; moves stay within it
    RegisterMask units;
    Cost move, load, store;
} RegisterClass;

// The masks have a bit for each operand position.
typedef struct {
    uint8_t needs_short;   // operands that must be in the short class
    uint8_t prefers_short; // operands that make the encoding longer if they are not
    uint8_t prefers_tie;   // inputs of which one should share the register of operand 0, for a short encoding
    uint8_t commutes;      // two inputs that may trade places
    uint8_t tuple_start, tuple_count; // operands of one class that need registers with consecutive numbers
    bool is_terminator;
    bool is_rematerializable; // it defines operand 0 alone, and gives the same value wherever it stands
    Cost cost;                // if so
} InstructionTraits;

enum { MAX_REGISTER_CLASSES = 16, LONGEST_TUPLE = 4 };

// A target's registers as one function may use them.
typedef struct {
    const RegisterMask *units; // of each physical register
    const RegisterClass *classes;
    RegisterMask allocatable;
    RegisterMask callee_saved;   // the registers that the prologue must save if they are used
    RegisterMask always_saved;   // those that it saves in any case
    RegisterMask holds_argument; // those that need no saving while they keep the value that they arrive with
    uint8_t short_class;         // the registers that short encodings reach; 0 if all encodings are alike
    Cost long_encoding;          // what it costs to miss a short encoding
    bool loads_need_short;       // a reload reaches other registers only by way of a short one
    uint16_t jump_opcode;
    const MachineBlock *prologue_block; // if not null, callee-saved registers are best left alone before it

    InstructionTraits (*traits)(const MachineFunction *function, const MachineInstruction *instruction);

    // What the prologue and epilogue gain if they save `added` as well as `saved`.
    Cost (*saving_cost)(const MachineFunction *function, RegisterMask saved, RegisterMask added);

    Register (*sub_register)(Register whole, unsigned part);
    unsigned (*class_of)(Register reg);

    // The table that a terminator branches through, or null.
    JumpTable *(*jump_table)(const MachineFunction *function, const MachineInstruction *terminator);
    bool (*is_computed_goto)(const MachineInstruction *terminator);
} RegisterFile;

// Checks its own result if the function asks for verification.
void allocate_registers(MachineFunction *function, const RegisterFile *file);
