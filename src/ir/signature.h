// The type, convention and attributes of a function or of one call. Signatures are interned as bytes, so these
// structs have no padding, and unused fields are zero.
#pragma once

#include "ir/type.h"

typedef enum {
    PARAMETER_ZEROEXT = 1 << 0,
    PARAMETER_SIGNEXT = 1 << 1,
    PARAMETER_BYVAL = 1 << 2,
    PARAMETER_SRET = 1 << 3,
    PARAMETER_ELEMENTTYPE = 1 << 4,
    PARAMETER_INREG = 1 << 5,
    PARAMETER_NEST = 1 << 6,
    PARAMETER_RETURNED = 1 << 7,
    PARAMETER_IMMARG = 1 << 8,
    PARAMETER_UNSUPPORTED_ABI = 1 << 9, // `other` holds an attribute that changes the ABI, such as swifterror
    PARAMETER_NOUNDEF = 1 << 10,
    PARAMETER_NONNULL = 1 << 11,
    PARAMETER_NOALIAS = 1 << 12,
    PARAMETER_NOCAPTURE = 1 << 13,
    PARAMETER_NO_READ = 1 << 14,  // writeonly; with the next, readnone
    PARAMETER_NO_WRITE = 1 << 15, // readonly
    PARAMETER_WRITABLE = 1 << 16,
    PARAMETER_DEAD_ON_UNWIND = 1 << 17,
    PARAMETER_DEAD_ON_RETURN = 1 << 18,
    PARAMETER_RESIDENT = 1 << 19, // passed in a callee-saved register; set on the function alone, and never in IR
} ParameterFlag;

// The numbers from `lower` up to but excluding `upper`, wrapping, for a type of at most 64 bits.
typedef struct {
    uint64_t lower, upper;
} RangeFact;

typedef struct {
    Type type;
    uint32_t flags;
    Type pointee;             // of byval, sret or elementtype
    uint32_t alignment;       // in bytes; 0 if not given
    uint32_t stack_alignment; // alignstack
    uint32_t dereferenceable;
    Interned range; // a RangeFact
    Interned other; // the attributes not modelled above, as LLVM 22 spells them
} Parameter;

typedef enum {
    FUNCTION_NOUNWIND = 1 << 0,
    FUNCTION_NORETURN = 1 << 1,
    FUNCTION_WILLRETURN = 1 << 2,
    FUNCTION_MUSTPROGRESS = 1 << 3,
    FUNCTION_NORECURSE = 1 << 4,
    FUNCTION_NOSYNC = 1 << 5,
    FUNCTION_NOFREE = 1 << 6,
    FUNCTION_SPECULATABLE = 1 << 7,
    FUNCTION_RETURNS_TWICE = 1 << 8,
    FUNCTION_NOINLINE = 1 << 9,
    FUNCTION_ALWAYSINLINE = 1 << 10,
    FUNCTION_INLINEHINT = 1 << 11,
    FUNCTION_OPTNONE = 1 << 12,
    FUNCTION_OPTSIZE = 1 << 13,
    FUNCTION_MINSIZE = 1 << 14,
    FUNCTION_COLD = 1 << 15,
    FUNCTION_HOT = 1 << 16,
    FUNCTION_NAKED = 1 << 17,
    FUNCTION_BUILTIN = 1 << 18,
    FUNCTION_NOBUILTIN = 1 << 19,
    FUNCTION_NO_BUILTINS = 1 << 20, // "no-builtins", or any "no-builtin-NAME"
    FUNCTION_NOMERGE = 1 << 21,
    FUNCTION_NODUPLICATE = 1 << 22,
    FUNCTION_CONVERGENT = 1 << 23,
    FUNCTION_NULL_POINTER_IS_VALID = 1 << 24,
    FUNCTION_STRICTFP = 1 << 25,
    FUNCTION_UWTABLE = 1 << 26,
    FUNCTION_SSP = 1 << 27,
    FUNCTION_SSPSTRONG = 1 << 28,
    FUNCTION_SSPREQ = 1 << 29,
    FUNCTION_NOIMPLICITFLOAT = 1 << 30,
    FUNCTION_CALL_IS_ERROR = 1U << 31, // "dontcall-error"
} FunctionFlag;

// What a function promises not to do to memory, so that 0 promises nothing and two sets of promises combine by `|`.
typedef enum {
    NEVER_READS_ARGUMENTS = 1 << 0,
    NEVER_WRITES_ARGUMENTS = 1 << 1,
    NEVER_READS_INACCESSIBLE = 1 << 2,
    NEVER_WRITES_INACCESSIBLE = 1 << 3,
    NEVER_READS_OTHER = 1 << 4, // errno included
    NEVER_WRITES_OTHER = 1 << 5,
    NEVER_READS = NEVER_READS_ARGUMENTS | NEVER_READS_INACCESSIBLE | NEVER_READS_OTHER,
    NEVER_WRITES = NEVER_READS << 1,
} MemoryPromise;

typedef struct {
    uint32_t flags;
    uint32_t memory;          // MemoryPromise bits
    uint32_t stack_alignment; // alignstack, in bytes
    Interned strings;         // the "key"="value" attributes, as key, zero byte, value, zero byte, and so on
    Interned other;           // the remaining attributes, as LLVM 22 spells them
} FunctionAttributes;

// LLVM's numbers.
enum {
    CONVENTION_C = 0,
    CONVENTION_FAST = 8,
    CONVENTION_COLD = 9,
    CONVENTION_ARM_APCS = 66,
    CONVENTION_ARM_AAPCS = 67,
    CONVENTION_ARM_AAPCS_VFP = 68,
};

typedef struct {
    FunctionAttributes attributes;
    uint16_t convention;
    uint16_t is_variadic;
    uint32_t fixed_count;
    uint32_t count; // a call's signature also covers its variadic arguments
    Parameter result;
    Parameter parameters[];
} Signature;

static inline size_t signature_size(uint32_t parameter_count) {
    return sizeof(Signature) + parameter_count * sizeof(Parameter);
}

// Whether some parameter has one of these ParameterFlag bits.
static inline bool has_parameter_with(const Signature *signature, uint32_t flags) {
    for (uint32_t position = 0; position < signature->count; position++)
        if (signature->parameters[position].flags & flags) return true;
    return false;
}

// To change, and then to intern.
static inline Signature *copy_signature(Arena *arena, const Signature *signature) {
    return arena_copy(arena, signature, signature_size(signature->count));
}

typedef struct {
    Interned text;
    Interned constraints;
    uint8_t has_side_effects, aligns_stack, is_intel_dialect, may_unwind;
} InlineAssembly;
