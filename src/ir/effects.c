// Answers what an instruction may do, from its opcode, its flags and the attributes of calls.
#include "ir/effects.h"

#include "ir/bottom_up.h"
#include "ir/intrinsics.h"

Instruction make_call(Function *function, Value callee, Interned signature, const Value *arguments) {
    const Signature *record = interned_data(function->module, signature);
    Instruction call = make_list(function, OP_CALL, record->result.type, NULL, record->count + 1);
    call.extra = signature.index;
    Value *slots = operand_slots(function, &call).slots;
    slots[0] = callee;
    for (uint32_t position = 0; position < record->count; position++) slots[position + 1] = arguments[position];
    return call;
}

Instruction make_target_call(Function *function, String name, Type result, const Value *arguments, uint32_t count) {
    Module *module = function->module;
    Type *types = NEW_UNINITIALIZED(function->scratch, Type, count);
    for (uint32_t position = 0; position < count; position++) types[position] = type_of(function, arguments[position]);
    FunctionAttributes attributes = {FUNCTION_NOUNWIND | FUNCTION_WILLRETURN, NEVER_READS | NEVER_WRITES};
    Interned signature = simple_signature(module, result, types, count, attributes);
    Symbol model = {.name = name, .signature = interned_data(module, signature), .intrinsic = INTRINSIC_TARGET};
    return make_call(function, global_constant(function, add_symbol(module, &model), 0), signature, arguments);
}

static bool is_passed_alike(const Parameter *given, const Parameter *declared) {
    return SAME(given->type, declared->type) && !((given->flags ^ declared->flags) & PARAMETER_BYVAL) &&
           (!(given->flags & PARAMETER_BYVAL) || SAME(given->pointee, declared->pointee));
}

Symbol *matching_callee(const Function *function, Value call) {
    Symbol *callee = direct_callee(function, call);
    if (!callee) return NULL;
    const Signature *given = call_signature(function, call);
    const Signature *declared = callee->signature;
    if (given->convention != declared->convention || given->is_variadic != declared->is_variadic ||
        given->fixed_count != declared->fixed_count || !is_passed_alike(&given->result, &declared->result))
        return NULL;
    for (uint32_t position = 0; position < given->fixed_count; position++)
        if (!is_passed_alike(&given->parameters[position], &declared->parameters[position])) return NULL;
    return callee;
}

// The callee's side of a direct call, or else the call's own signature.
static const Signature *callee_signature(const Function *function, Value call) {
    const Symbol *callee = direct_callee(function, call);
    if (!callee) return call_signature(function, call);
    return await_symbol(function, callee) ? known_signature(callee) : callee->signature;
}

CallEffects call_effects(const Function *function, Value call) {
    const FunctionAttributes *own = &call_signature(function, call)->attributes;
    const FunctionAttributes *other = &callee_signature(function, call)->attributes;
    CallEffects effects = {own->flags | other->flags, own->memory | other->memory};
    // Such a call reads the rounding mode and raises exception flags, whatever else its callee promises.
    if (own->flags & FUNCTION_STRICTFP) effects.memory &= ~(NEVER_READS_INACCESSIBLE | NEVER_WRITES_INACCESSIBLE);
    Value callee = operand(function, call, 0);
    if (opcode_of(function, callee) != OP_INLINE_ASSEMBLY) return effects;
    const InlineAssembly *assembly = extra_data(function, callee);
    if (!assembly->may_unwind) effects.flags |= FUNCTION_NOUNWIND;
    if (assembly->has_side_effects) effects.memory = 0;
    if (!assembly->has_side_effects) effects.flags |= FUNCTION_WILLRETURN;
    return effects;
}

uint32_t call_argument_flags(const Function *function, Value call, uint32_t position) {
    const Signature *callee = callee_signature(function, call);
    uint32_t flags = call_signature(function, call)->parameters[position].flags;
    return position < callee->count ? flags | callee->parameters[position].flags : flags;
}

uint32_t call_result_flags(const Function *function, Value call) {
    return call_signature(function, call)->result.flags | callee_signature(function, call)->result.flags;
}

// The caller copies a by-value argument, whatever the callee promises.
static bool passes_by_value(const Function *function, Value call) {
    return has_parameter_with(call_signature(function, call), PARAMETER_BYVAL);
}

static bool is_ordered_access(const Instruction *instruction) {
    return opcode_has(instruction->opcode, TRAIT_READS | TRAIT_WRITES) &&
           ((instruction->flags & FLAG_VOLATILE) || access_ordering(instruction) > ORDERING_UNORDERED);
}

bool may_read_memory(const Function *function, Value value) {
    if (is_call(function, value))
        return (call_effects(function, value).memory & NEVER_READS) != NEVER_READS || passes_by_value(function, value);
    return opcode_has(opcode_of(function, value), TRAIT_READS) || is_ordered_access(instruction_of(function, value));
}

bool may_write_memory(const Function *function, Value value) {
    if (is_call(function, value)) return (call_effects(function, value).memory & NEVER_WRITES) != NEVER_WRITES;
    return opcode_has(opcode_of(function, value), TRAIT_WRITES) || is_ordered_access(instruction_of(function, value));
}

static bool call_continues(CallEffects effects) {
    const uint32_t needed = FUNCTION_WILLRETURN | FUNCTION_NOUNWIND;
    return (effects.flags & (needed | FUNCTION_NORETURN)) == needed;
}

bool always_continues(const Function *function, Value value) {
    const Instruction *instruction = instruction_of(function, value);
    if (is_call(function, value)) return call_continues(call_effects(function, value));
    return !(opcode_has(instruction->opcode, TRAIT_WRITES) && (instruction->flags & FLAG_VOLATILE));
}

bool has_side_effects(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_LOAD) return is_ordered_access(instruction_of(function, value));
    if (opcode != OP_CALL) return opcode_has(opcode, TRAIT_WRITES | TRAIT_MARKER | TRAIT_TERMINATOR);
    if (is_must_tail_call(function, value)) return true; // it is how the function returns
    CallEffects effects = call_effects(function, value);
    return (effects.memory & NEVER_WRITES) != NEVER_WRITES || !call_continues(effects);
}

static bool division_is_safe(const Function *function, Value division) {
    Value divisor = operand(function, division, 1);
    if (!is_integer_constant(function, divisor) || !constant_bits(function, divisor)) return false;
    Opcode opcode = opcode_of(function, division);
    return opcode == OP_UDIV || opcode == OP_UREM || constant_signed(function, divisor) != -1;
}

bool is_speculatable(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_CALL)
        return (call_effects(function, value).flags & FUNCTION_SPECULATABLE) && !may_read_memory(function, value) &&
               !has_side_effects(function, value);
    return opcode_has(opcode, TRAIT_PURE) && (!opcode_has(opcode, TRAIT_MAY_TRAP) || division_is_safe(function, value));
}

static bool is_dead(const Function *function, Value value) {
    return !use_count(function, value) && block_of(function, value).index && !has_side_effects(function, value);
}

void erase_if_dead(Function *function, Value value) {
    if (!is_dead(function, value)) return;
    Value room[32];
    ValueVector pending = {room, 0, COUNT_OF(room)};
    vector_push(function->scratch, &pending, value);
    while (pending.count) {
        Value next = vector_pop(&pending);
        if (!is_dead(function, next)) continue;
        FOR_EACH_OPERAND(input, function, next) vector_push(function->scratch, &pending, input);
        erase_instruction(function, next);
    }
}
