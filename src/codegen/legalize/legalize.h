// Rewrites a function so that instruction selection can take it.
//
// In a legalized function:
// - The register types are the word (i32), which pointers have become, and the float and vector types for which the
//   target has a native OP_PHI. An operation on them is there only if the target calls it native. There is no ptradd,
//   pointer cast, freeze, aggregate or unsupported vector operation, va_arg, resume, assume or hint.
// - i1 is the result of a comparison, a native overflow test, and, or, xor, select, phi or a constant, and is used by
//   those, by zext and sext to a word, and by branches. Comparisons and switches never take i1, i8 or i16.
// - i8 and i16 come only from a load or from a trunc of a word, and go only to a store (which may also be given a
//   constant), or to a zext or sext to a word.
// - A value of any other type is a sequence of parts, each of a register type (see type_parts). OP_BUNDLE makes one
//   from all its parts, and OP_PART takes one out; neither is code. Only these have or take such a value:
//     arguments, calls, returns and landingpads, whose signatures keep the original types for the ABI's sake. A
//       value of one part may be given as that part. A narrow integer is extended as its attributes ask;
//     add, sub and icmp on a whole number of words, which are carry chains, where the target calls them native;
//     OP_UMUL_WIDE and OP_SMUL_WIDE, from two words to two;
//     a bitcast between a register type and an integer of the same size;
//     atomic and volatile accesses of two words that the target calls native, and the result of cmpxchg, whose
//       operands are words even if its result's type is narrower. So are those of atomicrmw.
// - Vectors of register types have the target's native operations, OP_LANE_MASK with a predicate of equal, greater,
//   or greater or equal, select by such a mask, any shuffle, insertion and extraction at a constant lane, extensions
//   and wide products from half a register to a whole one, and the reverse truncation. An i8 or i16 lane is extracted
//   as if loaded, and inserted as if stored. Nothing simplifies vector operations any more.
// - No access is less aligned than the target allows. A memcpy, memmove or memset that remains is the selector's to
//   expand or call. An intrinsic that remains concerns the frame, the target, exceptions or thread-local storage.
// - Operands are registers or constants: OP_CONSTANT, OP_FLOAT_CONSTANT, OP_GLOBAL, OP_BLOCK_ADDRESS, OP_UNDEF or
//   OP_POISON of a register type or i1, or OP_AGGREGATE of a native vector type.
#pragma once

#include "target/legality.h"

typedef VECTOR(Type) TypeVector;

// The registers that hold a vector; see vectors.h. The count is 0 for one that is held lane by lane, and for a scalar.
typedef struct {
    Type part;
    uint32_t count;
} VectorShape;

VectorShape vector_shape(const Function *function, Type type);

// Appends the parts of `type` to `parts`, which lives in the function's scratch arena. Aggregates, and vectors
// that have no shape, give their members' parts in order. Any other type that is not a register type gives as many
// words as hold its bits, lowest first, with unspecified bits above.
void type_parts(const Function *function, Type type, TypeVector *parts);
uint32_t type_part_count(const Function *function, Type type);

// Gives the hints that the optimizer has not settled their default values, and folds the branches that depend on them.
bool lower_hints(Function *function);

// Returns whether it did more than turn pointers into words, so that there may be something to clean up.
bool legalize(Function *function);
