// One instruction: its opcode, flags and operands, apart from any function.
#pragma once

#include "ir/type.h"

typedef enum {
#define OPCODE(identifier, name, operand_count, traits) OP_##identifier,
#include "ir/opcodes.def"
#undef OPCODE
    OPCODE_COUNT
} Opcode;

typedef enum {
    TRAIT_CONSTANT = 1 << 0,
    TRAIT_PURE = 1 << 1, // the result depends on the operands alone, and there is no effect
    TRAIT_COMMUTATIVE = 1 << 2,
    TRAIT_MAY_TRAP = 1 << 3, // undefined for some operands, so not freely speculated
    TRAIT_CAST = 1 << 4,
    TRAIT_READS = 1 << 5,
    TRAIT_WRITES = 1 << 6,
    TRAIT_MARKER = 1 << 7, // states a fact and becomes no code
    TRAIT_CALL = 1 << 8,
    TRAIT_TERMINATOR = 1 << 9,
    TRAIT_INTRINSIC = 1 << 10, // LLVM spells it as a call to llvm.<name>
} Trait;

enum { OPERAND_LIST = 255 };

typedef struct {
    uint8_t operand_count; // or OPERAND_LIST
    uint16_t traits;
} OpcodeShape;

extern const OpcodeShape OPCODE_INFO[OPCODE_COUNT];
const char *opcode_name(Opcode opcode);

static inline bool opcode_has(Opcode opcode, unsigned traits) {
    return OPCODE_INFO[opcode].traits & traits;
}

// A constant integer, pointer or float of any width, or a splat of one.
static inline bool opcode_is_number(Opcode opcode) {
    return opcode == OP_CONSTANT || opcode == OP_FLOAT_CONSTANT || opcode == OP_WIDE_CONSTANT;
}

static inline bool opcode_is_shift(Opcode opcode) {
    return opcode == OP_SHL || opcode == OP_LSHR || opcode == OP_ASHR;
}

static inline bool opcode_is_transfer(Opcode opcode) {
    return opcode == OP_MEMCPY || opcode == OP_MEMMOVE || opcode == OP_MEMSET;
}

typedef enum {
    // The low seven bits are promises. Dropping one is always right, and merged instructions keep those they share.
    FLAG_NUW = 1 << 0,
    FLAG_NSW = 1 << 1, // on ptradd, nusw
    FLAG_EXACT = 1 << 2,
    FLAG_DISJOINT = 1 << 3,
    FLAG_NONNEGATIVE = 1 << 4, // on zext and uitofp
    FLAG_SAME_SIGN = 1 << 4,   // on icmp
    FLAG_INBOUNDS = 1 << 5,    // always comes with FLAG_NSW
    FLAG_EDGE_POISON = 1 << 6, // ctlz or cttz of zero, or abs of the lowest number, is poison
    // Floating point uses the same bits.
    FLAG_REASSOCIATE = 1 << 0,
    FLAG_NO_NANS = 1 << 1,
    FLAG_NO_INFINITIES = 1 << 2,
    FLAG_NO_SIGNED_ZEROS = 1 << 3,
    FLAG_RECIPROCAL = 1 << 4,
    FLAG_CONTRACT = 1 << 5,
    FLAG_APPROXIMATE = 1 << 6,
    PROMISE_FLAGS = (1 << 7) - 1,

    // Memory accesses.
    FLAG_VOLATILE = 1 << 7,
    ORDERING_SHIFT = 8,          // three bits of Ordering
    FAILURE_ORDERING_SHIFT = 11, // three more on cmpxchg
    FLAG_WEAK = 1 << 14,         // on cmpxchg
    FLAG_INLINE = 1 << 14,       // on memcpy and memset: never a call
    FLAG_SINGLE_THREAD = 1 << 15,

    // Calls.
    FLAG_TAIL = 1 << 8,      // the callee does not touch the caller's allocas
    FLAG_MUST_TAIL = 1 << 9, // always comes with FLAG_TAIL
    FLAG_NO_TAIL = 1 << 10,

    // Selects, branches and switches.
    FLAG_UNPREDICTABLE = 1 << 14,
} InstructionFlag;

typedef enum {
    ORDERING_NONE,
    ORDERING_UNORDERED,
    ORDERING_MONOTONIC,
    ORDERING_ACQUIRE,
    ORDERING_RELEASE,
    ORDERING_ACQUIRE_RELEASE,
    ORDERING_SEQUENTIAL,
} Ordering;

// In the order of their bitcode numbers.
typedef enum {
    ATOMIC_XCHG,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_AND,
    ATOMIC_NAND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MAX,
    ATOMIC_MIN,
    ATOMIC_UMAX,
    ATOMIC_UMIN,
    ATOMIC_FADD,
    ATOMIC_FSUB,
    ATOMIC_FMAX,
    ATOMIC_FMIN,
    ATOMIC_UINC_WRAP,
    ATOMIC_UDEC_WRAP,
    ATOMIC_USUB_COND,
    ATOMIC_USUB_SAT,
    ATOMIC_FMAXIMUM,
    ATOMIC_FMINIMUM,
    ATOMIC_OPERATION_COUNT
} AtomicOperation;

// A predicate is the set of outcomes that make it true.
enum { OUTCOME_EQUAL = 1, OUTCOME_GREATER = 2, OUTCOME_LESS = 4, OUTCOME_UNORDERED = 8, PREDICATE_SIGNED = 8 };

typedef enum {
    ICMP_EQ = 1,
    ICMP_UGT,
    ICMP_UGE,
    ICMP_ULT,
    ICMP_ULE,
    ICMP_NE,
    ICMP_SGT = PREDICATE_SIGNED | ICMP_UGT,
    ICMP_SGE,
    ICMP_SLT,
    ICMP_SLE,
} IntegerPredicate;

typedef enum {
    FCMP_FALSE,
    FCMP_OEQ,
    FCMP_OGT,
    FCMP_OGE,
    FCMP_OLT,
    FCMP_OLE,
    FCMP_ONE,
    FCMP_ORD,
    FCMP_UNO,
    FCMP_UEQ,
    FCMP_UGT,
    FCMP_UGE,
    FCMP_ULT,
    FCMP_ULE,
    FCMP_UNE,
    FCMP_TRUE,
} FloatPredicate;

// The predicate, of either kind, for exchanged operands.
static inline unsigned swapped_predicate(unsigned predicate) {
    return (predicate & ~6U) | (predicate & OUTCOME_GREATER) << 1 | (predicate & OUTCOME_LESS) >> 1;
}

static inline IntegerPredicate inverse_integer_predicate(IntegerPredicate predicate) {
    return (IntegerPredicate)(predicate ^ 7);
}

static inline FloatPredicate inverse_float_predicate(FloatPredicate predicate) {
    return (FloatPredicate)(predicate ^ 15);
}

static inline bool predicate_is_equality(IntegerPredicate predicate) {
    return predicate == ICMP_EQ || predicate == ICMP_NE;
}

// Unused fields are zero, so that equal instructions have equal bytes.
typedef struct {
    uint8_t opcode;
    uint8_t detail;
    uint16_t flags;
    Type type;
    union {
        Value operands[3]; // may be stale once the instruction is in a function: read them with operand()
        struct {
            uint32_t low;   // of a constant's bits; for a list, its start in the function's operand pool
            uint32_t high;  // for a list, its length
            uint32_t extra; // free unless there are three operands; opcodes.def gives its meanings
        };
    };
} Instruction;

static inline Instruction make_unary(Opcode opcode, Type type, Value value) {
    return (Instruction){.opcode = (uint8_t)opcode, .type = type, .operands = {value}};
}

static inline Instruction make_binary(Opcode opcode, Type type, Value left, Value right) {
    return (Instruction){.opcode = (uint8_t)opcode, .type = type, .operands = {left, right}};
}

static inline Instruction make_ternary(Opcode opcode, Type type, Value first, Value second, Value third) {
    return (Instruction){.opcode = (uint8_t)opcode, .type = type, .operands = {first, second, third}};
}

static inline Instruction make_load(Type type, Value address, uint64_t alignment) {
    return (Instruction){OP_LOAD, (uint8_t)__builtin_ctzll(alignment), .type = type, .operands = {address}};
}

static inline Instruction make_store(Value address, Value value, uint64_t alignment) {
    return (Instruction){OP_STORE, (uint8_t)__builtin_ctzll(alignment), .operands = {address, value}};
}

static inline uint64_t access_alignment(const Instruction *access) {
    return UINT64_C(1) << access->detail;
}

// The alignment that is left `offset` bytes from an address with `alignment`.
static inline uint64_t alignment_at_offset(uint64_t alignment, uint64_t offset) {
    return (alignment | offset) & -(alignment | offset);
}

static inline Ordering access_ordering(const Instruction *access) {
    return (Ordering)(access->flags >> ORDERING_SHIFT & 7);
}

static inline Ordering failure_ordering(const Instruction *exchange) {
    return (Ordering)(exchange->flags >> FAILURE_ORDERING_SHIFT & 7);
}

// Neither volatile nor atomic.
static inline bool access_is_plain(const Instruction *access) {
    return !(access->flags & (FLAG_VOLATILE | 7 << ORDERING_SHIFT));
}

// The detail of a memcpy, memmove or memset.
static inline uint8_t transfer_detail(uint64_t destination_alignment, uint64_t source_alignment) {
    return (uint8_t)(__builtin_ctzll(destination_alignment | 1 << 15) | __builtin_ctzll(source_alignment | 1 << 15)
                                                                            << 4);
}

static inline uint64_t destination_alignment(const Instruction *transfer) {
    return UINT64_C(1) << (transfer->detail & 15);
}

static inline uint64_t source_alignment(const Instruction *transfer) {
    return UINT64_C(1) << (transfer->detail >> 4);
}
