// What target-independent code may know about an opcode. Each target generates these from its instruction table.
#pragma once

#include "mc/instruction.h"

enum { MAX_FIXED_OPERANDS = 6 };

enum {
    PROPERTY_LOADS = 1 << 0,
    PROPERTY_STORES = 1 << 1,
    PROPERTY_BRANCH = 1 << 2,
    PROPERTY_INDIRECT = 1 << 3, // a branch or call through a register
    PROPERTY_CALL = 1 << 4,
    PROPERTY_RETURN = 1 << 5,
    PROPERTY_TERMINATOR = 1 << 6,
    PROPERTY_SIDE_EFFECTS = 1 << 7,
    PROPERTY_COMMUTATIVE = 1 << 8, // in its first two register inputs that are not accumulators
    PROPERTY_WRITEBACK = 1 << 9,   // the last definition is the updated base register
    PROPERTY_UNPREDICABLE = 1 << 10,
    PROPERTY_PSEUDO = 1 << 11,            // has no encoding
    PROPERTY_IMMEDIATE_CARRY = 1 << 12,   // sets the carry flag only with an immediate above 255
    PROPERTY_NARROW_SETS_FLAGS = 1 << 13, // outside an IT block, its usual short encoding has no flag-preserving form
};

enum {
    FLAG_V = 1,
    FLAG_C = 2,
    FLAG_Z = 4,
    FLAG_N = 8,
    FLAG_NZCV = 15,
    FLAG_FLOAT = 16, // the result of a floating-point comparison, before it is copied to the others
    FLAG_LANES = 32, // the per-byte results of packed arithmetic
};

enum {
    ROLE_DEFINITION = 1,
    ROLE_EARLY_CLOBBER = 2, // shares no register with an input, other than one that it is tied to
    ROLE_NARROW_LOW = 4,    // the usual short encoding reaches only the low registers here
};

enum { NOT_TIED = 0xff };

// The "usual short encoding" is a requirement where the processor has no other (Thumb-1), and elsewhere a preference.
typedef struct {
    uint8_t type;           // the target's own, for parsing and printing
    uint8_t register_class; // 0 unless a register or a register list
    uint8_t role;
    uint8_t tied;        // the operand that must be the same register, marked on both
    uint8_t narrow_tied; // likewise, for the usual short encoding
} OperandInfo;

typedef struct {
    uint64_t features; // those that all of its encodings need
    uint16_t properties;
    uint16_t implicit_reads, implicit_writes; // masks of core registers
    uint8_t operand_count;
    uint8_t definition_count; // the leading registers; a register list that is written comes last, and is not counted
    uint8_t flags_read;       // besides those that its condition reads
    uint8_t flags_written;    // in every flag mode
    uint8_t flags_settable;   // written unless the flag mode is FLAGS_PRESERVE
    uint8_t access_size;      // bytes of memory; for a register list, bytes for each register
    uint8_t schedule;         // the target's scheduling class
    OperandInfo operands[MAX_FIXED_OPERANDS];
} OpcodeInfo;
