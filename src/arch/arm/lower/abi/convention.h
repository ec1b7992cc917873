// Where AAPCS puts the arguments and results of a signature, in its base and its VFP variant.
#pragma once

#include "arch/arm/lower/target.h"

typedef enum {
    ARM_PIECE_PLAIN,  // one part, in one register or in memory
    ARM_PIECE_SPLIT,  // one double, in a core register and the next
    ARM_PIECE_JOINED, // two words, in one double register
    ARM_PIECE_BYVAL,  // what the part points to: its first words in `register_count` registers, and the rest in memory
} ArmPieceKind;

typedef struct {
    uint32_t parameter, part;
    uint8_t kind;
    uint8_t reg; // 0 for memory
    uint8_t register_count;
    uint8_t half;    // 1 or 2 if the piece is the low or the high half of a quad
    Type type;       // of the access to memory
    uint32_t offset; // in the stack arguments, or in a result that is returned in memory
    uint32_t size;   // of a byval argument
} ArmPiece;

typedef struct {
    VECTOR(ArmPiece) pieces;
    uint32_t memory_size;
    uint32_t core_count; // of the registers that are used or passed over
    bool is_in_memory;   // of a result: the caller passes its address in r0
} ArmAssignment;

// Both allocate in the function's scratch arena, and refuse conventions and attributes that are not supported.
ArmAssignment arm_assign_results(const Function *function, const Signature *signature);
ArmAssignment arm_assign_parameters(const Function *function, const Signature *signature, bool has_result_address);
