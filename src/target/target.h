// What the optimizer and the legalizer may ask about the machine that a function is compiled for.
#pragma once

#include "ir/function.h"

// An address of the form base + index * scale + offset. A scale of 0 means no index.
typedef struct {
    int64_t offset;
    int64_t scale;
    bool updates_base; // the access also adds `offset` to the base, before or after
} AddressMode;

// Operations on bytes or halves that are packed into a word. Most take two words and work lane by lane.
typedef enum {
    PACKED_SUM,
    PACKED_DIFFERENCE,
    PACKED_SATURATED_SUM,
    PACKED_SATURATED_DIFFERENCE,
    PACKED_HALVED_SUM,
    PACKED_HALVED_DIFFERENCE,
    PACKED_EVEN_LANES, // of one word, extended to twice their width
    // These add to a third operand, which for the long one has two words.
    PACKED_SUM_OF_DISTANCES,
    PACKED_SUM_OF_PRODUCTS,
    PACKED_LONG_SUM_OF_PRODUCTS,
    PACKED_OPERATION_COUNT
} PackedOperation;

typedef struct Target Target;

// An architecture embeds this at the start of its own description of a CPU, mode and ABI. Every function has one;
// for an architecture that Thimble does not know, it is the generic one.
struct Target {
    const struct Backend *backend; // null for the generic target
    uint8_t word_bits;
    uint8_t register_count;       // general registers that most instructions can use freely
    uint8_t float_register_count; // 0 if floats live in general registers
    uint8_t vector_bits;          // 0 without a vector unit
    uint8_t widest_atomic_bits;   // for exchanges done without a call; 0 if none are
    bool allows_unaligned_access; // for single words and halves
    bool has_conditional_execution;
    bool allows_data_in_code; // false for execute-only code

    // Whether instruction selection takes `opcode` as it is. `type` is the result's, except that a comparison, an
    // overflow test, a store and a conversion from or between floats give their operand's.
    bool (*is_native)(const Target *target, Opcode opcode, Type type);

    // Whether one instruction loads or stores `type` at such an address.
    bool (*has_address_mode)(const Target *target, Type type, AddressMode mode);

    // The extra bytes of code that a constant second operand of `opcode` takes: 0 if it fits in the instruction.
    // With OP_CONSTANT, the bytes that put it in a register.
    unsigned (*immediate_size)(const Target *target, Opcode opcode, int64_t immediate);

    // Rough cycles for an operation on `type`, with its expansion or helper call if it is not native. An add is 1.
    unsigned (*operation_cost)(const Target *target, Opcode opcode, Type type);

    // The name of the intrinsic for an operation, or null. It is null itself unless there are some, and a word may be
    // accessed at any address.
    const char *(*packed_intrinsic)(PackedOperation operation, unsigned lane_bits, bool is_signed);

    // Whether code written for `callee` may become part of a function compiled for `target`.
    bool (*can_inline)(const Target *target, const Target *callee);
};

// A plain load-store machine of 32 or 64 bits.
const Target *generic_target(const Module *module);
