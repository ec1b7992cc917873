// What the parts of the legalizer share.
//
// Each `lower` function takes one instruction whose operands are already legal, builds an equivalent before it, and
// returns that. What it builds need only be closer to legal, since it is visited in turn.
#pragma once

#include "codegen/legalize/legalize.h"
#include "ir/intrinsics.h"
#include "opt/combine/builder.h"

typedef struct {
    Function *function;
    const Target *target;
    Builder *builder;
    Type word;
    unsigned word_bits;
    BlockVector new_blocks; // made while lowering the current instruction, in an order fit for visiting
} Legalizer;

static inline bool is_native(const Legalizer *legalizer, Opcode opcode, Type type) {
    return legalizer->target->is_native(legalizer->target, opcode, type);
}

static inline Value word_constant(const Legalizer *legalizer, uint64_t bits) {
    return integer_constant(legalizer->function, legalizer->word, bits);
}

static inline unsigned width_of(const Legalizer *legalizer, Value value) {
    return type_width(type_of(legalizer->function, value));
}

// The integer, or vector of them, with the same bits.
static inline Type bits_type(Type type) {
    return type_with_width(type, type_width(type));
}

static inline Value build_bits(Legalizer *legalizer, Value value) {
    return build_cast(legalizer->builder, OP_BITCAST, bits_type(type_of(legalizer->function, value)), value);
}

static inline Value compare_with_constant(Legalizer *legalizer, IntegerPredicate predicate, Value value,
                                          int64_t number) {
    Function *function = legalizer->function;
    return build_compare(legalizer->builder, predicate, value,
                         signed_constant(function, type_of(function, value), number));
}

static inline Extension extension_of_flags(uint32_t parameter_flags) {
    if (parameter_flags & PARAMETER_SIGNEXT) return EXTENSION_SIGN;
    return parameter_flags & PARAMETER_ZEROEXT ? EXTENSION_ZERO : EXTENSION_NONE;
}

// A copy of an instruction with resolved operands. Not for one with a list.
Instruction read_instruction(const Function *function, Value value);

// Refuses the instruction by name.
_Noreturn void refuse_operation(const Instruction *instruction, Type type);

// prepare.c: the changes that need the whole function at once. Returns whether any is worth cleaning up after.
bool prepare_for_legalization(Function *function);

// parts.c

// `type` with its pointers as words. Those within aggregates stay.
Type without_pointers(const Function *function, Type type);

// One part of an argument, a result or a carry chain.
Value abi_part(Legalizer *legalizer, Value value, uint32_t index, Type type);

// The parts of a legal value, in the scratch arena.
ValueVector parts_of(Legalizer *legalizer, Value value);

// The value of `type` that has these parts. They may also be values of any type that have, in order, those parts.
Value from_parts(Legalizer *legalizer, Type type, const Value *parts, uint32_t count);

// A bundle of exactly these parts.
Value place_bundle(Legalizer *legalizer, Type type, const Value *parts, uint32_t count);

// Returns the bundle itself if it holds registers alone.
Value lower_bundle(Legalizer *legalizer, Value bundle);

// A legal value in the form that a call, a return or a carry chain takes.
Value as_whole_operand(Legalizer *legalizer, Value value);

// integers.c

// An integer's words, or the one value that they make, with the bits above it as asked.
ValueVector extended_words(Legalizer *legalizer, Value value, Extension extension);
Value extend_to_words(Legalizer *legalizer, Value value, Extension extension);

Value lower_integer_operation(Legalizer *legalizer, Instruction instruction);

// words.c

// Operations on integers of several whole words. None if the instruction is a legal carry chain, or is to be expanded.
Value split_into_words(Legalizer *legalizer, Instruction instruction);

// Whether the product of two words is made without a call.
bool has_wide_product(const Legalizer *legalizer);

// The upper half of the product of two integers of whole words.
Value multiply_high(Legalizer *legalizer, Opcode wide_multiply, Value left, Value right);

// division.c
Value lower_division(Legalizer *legalizer, Instruction instruction);

// expand.c

// Restates an operation in simpler ones of its own width or twice that, by the rules. None if none applies.
Value expand_operation(Legalizer *legalizer, Instruction instruction);

// floats.c and conversions.c
unsigned fraction_bits(Type type);
Value lower_float_operation(Legalizer *legalizer, Instruction instruction);
Value lower_conversion(Legalizer *legalizer, Instruction instruction);

// In the integer type of a float's representation: the bits from `low` up to but excluding `high`, and a value's bits
// without its sign.
Value bit_range(Legalizer *legalizer, Type type, unsigned low, unsigned high);
Value magnitude_bits(Legalizer *legalizer, Value value);

// float_tests.c
Value lower_float_class_test(Legalizer *legalizer, Value value, uint64_t classes);
Value lower_float_comparison(Legalizer *legalizer, Instruction compare);

// members.c: vectors and aggregates
Value member_of(Legalizer *legalizer, Value value, uint64_t index);
Value from_members(Legalizer *legalizer, Type type, const Value *members, uint32_t count);
Value lower_aggregate_operation(Legalizer *legalizer, Instruction instruction);
Value scalarize(Legalizer *legalizer, Instruction instruction);
Value lower_bitcast(Legalizer *legalizer, Instruction instruction);

// The rest return `value` itself if it is legal, perhaps after a change of operands, and none if it is simply to go.

// memory.c
Value lower_access(Legalizer *legalizer, Value value);
Value lower_transfer(Legalizer *legalizer, Value value);
Value lower_va_arg(Legalizer *legalizer, Value value);

// Loads a piece of `access`, or stores `value` as one.
Value access_at(Legalizer *legalizer, const Instruction *access, uint64_t offset, Type type, Value value);

// Gives a store, or an insertion, of a byte, a half or a register a value in one of the forms that selection takes.
void narrow_stored_value(Legalizer *legalizer, Value store);

// Memory in the frame, for routines that take an address.
Value create_temporary(Legalizer *legalizer, Type type);
Value copy_to_temporary(Legalizer *legalizer, Value value);
Value load_temporary(Legalizer *legalizer, Value temporary, Type type);

// atomics.c
Value lower_atomic(Legalizer *legalizer, Value value);

// intrinsics.c
Value lower_intrinsic(Legalizer *legalizer, Value value);

// For those from INTRINSIC_SIN to INTRINSIC_POWI, on scalars.
Value lower_math_intrinsic(Legalizer *legalizer, Intrinsic intrinsic, Type type, const Value *arguments,
                           uint32_t count);

// constrained.c
Value lower_constrained(Legalizer *legalizer, Value call);
// The same value, of which no later pass knows anything.
Value hide_value(Legalizer *legalizer, Value value);

// runtime.c

// Calls a function that does not unwind. `memory` holds its MemoryPromise bits.
Value call_function(Legalizer *legalizer, String name, Type result, const Value *arguments, uint32_t count,
                    uint32_t memory);

// Calls the C library's function for the type of the first argument, given the name of the one for double.
Value call_math_function(Legalizer *legalizer, const char *name, Type result, const Value *arguments, uint32_t count);

// Calls the target's routine for an operation. None if there is none.
Value call_runtime_routine(Legalizer *legalizer, Instruction instruction);

// legalize.c: control flow within the lowering of one instruction

// Ends the code built so far, and returns its block, which has no terminator. The block of the instruction being
// lowered then has no predecessors, and the builder is at the end of the returned one.
Block interrupt_block(Legalizer *legalizer, Value *resume_before);

// Starts a block, and moves the builder to its end.
Block start_block(Legalizer *legalizer);
