// The parts of the combine sweep that are written in C. Each is given an instruction with the builder just before it.
// It returns none if it changed nothing, the instruction itself if it changed or erased that, or else a replacement.
#pragma once

#include "ir/effects.h"
#include "opt/combine/rewrite.h"

Value combine_demanded_bits(Builder *builder, Value value);
Value combine_logic(Builder *builder, Value value);
Value combine_permutation(Builder *builder, Value value);

// For a shift, a mask or a sext of a word, in a legalized function.
Value narrow_load(Builder *builder, Value value);

// The one value that a phi gives, or none.
Value single_phi_input(Function *function, Value phi);

// For an operation on constants and one select or phi.
Value combine_over_choice(Builder *builder, Value value);

// For a shuffle of two like operations with constants.
Value combine_shuffle(Builder *builder, Value value);

Value combine_load(Builder *builder, Value load);
Value combine_store(Builder *builder, Value store);
Value merge_stores(Builder *builder, Value store);
Value combine_transfer(Builder *builder, Value value);

Value combine_intrinsic(Builder *builder, Value call);
Value combine_library_call(Builder *builder, Value value);

// The bytes that a call of malloc or calloc with constant arguments gives, or -1.
int64_t allocated_size(const Function *function, Value call);

// Erases an instruction that has no uses, and then the operands that are dead. Returns it.
Value discard(Function *function, Value value);

// A copy of an instruction with a fixed number of operands, with those resolved.
static inline Instruction resolved_instruction(const Function *function, Value value) {
    Instruction instruction = *instruction_of(function, value);
    for (unsigned position = 0; position < OPCODE_INFO[instruction.opcode].operand_count; position++)
        instruction.operands[position] = resolve(function, instruction.operands[position]);
    return instruction;
}

// Whether a call is of the C library's sqrt or sqrtf.
bool is_library_square_root(const Function *function, Value call);

// The constant second operand of an instruction with that opcode, or 0.
static inline uint64_t constant_operand(const Function *function, Value value, Opcode opcode) {
    bool matches = opcode_of(function, value) == opcode && is_integer_constant(function, operand(function, value, 1));
    return matches ? constant_bits(function, operand(function, value, 1)) : 0;
}
