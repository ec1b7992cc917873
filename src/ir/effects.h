// What calls and other instructions may do besides giving a value.
#pragma once

#include "ir/constant.h"

static inline bool is_call(const Function *function, Value value) {
    return opcode_has(opcode_of(function, value), TRAIT_CALL);
}

static inline bool is_must_tail_call(const Function *function, Value value) {
    return opcode_of(function, value) == OP_CALL && instruction_of(function, value)->flags & FLAG_MUST_TAIL;
}

static inline const Signature *call_signature(const Function *function, Value call) {
    return extra_data(function, call);
}

static inline uint32_t call_argument_count(const Function *function, Value call) {
    return operand_count(function, call) - 1;
}

static inline Value call_argument(const Function *function, Value call, uint32_t position) {
    return operand(function, call, position + 1);
}

// The function that a call names, or null. Its signature may differ from the call's.
static inline Symbol *direct_callee(const Function *function, Value call) {
    Value callee = operand(function, call, 0);
    if (opcode_of(function, callee) != OP_GLOBAL || global_offset(function, callee)) return NULL;
    Symbol *symbol = global_symbol(function, callee);
    return symbol->kind == SYMBOL_FUNCTION ? symbol : NULL;
}

// The direct callee, if the call passes and receives just what that declares; or else null.
Symbol *matching_callee(const Function *function, Value call);

// The Intrinsic that `value` calls; 0 for any other call or instruction.
static inline uint32_t called_intrinsic(const Function *function, Value value) {
    const Symbol *callee = is_call(function, value) ? direct_callee(function, value) : NULL;
    return callee ? callee->intrinsic : 0;
}

// A call of anything but an intrinsic.
static inline bool is_real_call(const Function *function, Value value) {
    return is_call(function, value) && !called_intrinsic(function, value);
}

// Nor of inline assembly.
static inline bool is_function_call(const Function *function, Value value) {
    return is_real_call(function, value) && opcode_of(function, operand(function, value, 0)) != OP_INLINE_ASSEMBLY;
}

// The operands of a masked load, store, gather or scatter. A load's data are the values of its idle lanes.
typedef struct {
    Value data, mask, addresses;
} MaskedAccess;

static inline MaskedAccess masked_access_of(const Function *function, Value call) {
    uint32_t last = call_argument_count(function, call) - 1;
    bool is_store = type_is_void(type_of(function, call));
    return (MaskedAccess){call_argument(function, call, is_store ? 0 : last),
                          call_argument(function, call, last - !is_store), call_argument(function, call, is_store)};
}

// An OP_CALL, ready for create_value.
Instruction make_call(Function *function, Value callee, Interned signature, const Value *arguments);

// The same for a target's intrinsic that has no effects, which is declared if need be.
Instruction make_target_call(Function *function, String name, Type result, const Value *arguments, uint32_t count);

// What is known of a call, from its own attributes and from those declared for and inferred of its callee.
typedef struct {
    uint32_t flags;  // FunctionFlag bits
    uint32_t memory; // MemoryPromise bits
} CallEffects;

CallEffects call_effects(const Function *function, Value call);

static inline bool returns_twice(const Function *function, Value value) {
    return is_call(function, value) && call_effects(function, value).flags & FUNCTION_RETURNS_TWICE;
}

// ParameterFlag bits, merged in the same way.
uint32_t call_argument_flags(const Function *function, Value call, uint32_t position);
uint32_t call_result_flags(const Function *function, Value call);

// A volatile or ordered access counts as both reading and writing.
bool may_read_memory(const Function *function, Value value);
bool may_write_memory(const Function *function, Value value);

// Whether control surely reaches the next instruction: no unwinding, exit, endless call or volatile store.
bool always_continues(const Function *function, Value value);

// Whether the function's loops that have no effects may be taken to end. That says nothing of its callees' loops.
static inline bool loops_must_end(const Function *function) {
    return known_signature(function->symbol)->attributes.flags & (FUNCTION_MUSTPROGRESS | FUNCTION_WILLRETURN);
}

// Whether the instruction must stay though nothing uses its result.
bool has_side_effects(const Function *function, Value value);

// Whether it may run where it did not before. False for every load and phi.
bool is_speculatable(const Function *function, Value value);

// Erases `value` if it is an unused instruction with no side effects, then in turn its operands.
void erase_if_dead(Function *function, Value value);

// An alloca of constant size in the entry block.
static inline bool is_static_alloca(const Function *function, Value value) {
    return opcode_of(function, value) == OP_ALLOCA && SAME(block_of(function, value), function->entry) &&
           is_integer_constant(function, operand(function, value, 0));
}
