// Turns calls of a function to itself, whose result it returns, into jumps back to its start. If one associative
// operation stands between such a call and the return, a phi accumulates its other operands. One walk over the
// returns, and one over the instructions if any call qualifies.
#include "analysis/alias.h"
#include "ir/debug_records.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "ir/salvage.h"
#include "opt/scalar/flow/flow.h"
#include "opt/scalar/scalar.h"

typedef struct {
    Value call;
    Value operation; // or none
} TailCall;

typedef struct {
    Function *function;
    VECTOR(TailCall) calls;
    ValueVector returns;
    Opcode accumulation; // OP_ERASED if no call has an operation
} Eliminator;

static Value previous_code(const Function *function, Value value) {
    do value = previous_instruction(function, value);
    while (opcode_of(function, value) == OP_LIFETIME_END);
    return value;
}

static bool is_self_call(const Function *function, Value value) {
    if (opcode_of(function, value) != OP_CALL || direct_callee(function, value) != function->symbol) return false;
    const Signature *call = call_signature(function, value);
    const Signature *own = function->symbol->signature;
    if (call->count != own->count || call->convention != own->convention || !SAME(call->result.type, own->result.type))
        return false;
    for (uint32_t position = 0; position < own->count; position++)
        if (!SAME(call->parameters[position].type, own->parameters[position].type)) return false;
    return !(instruction_of(function, value)->flags & FLAG_NO_TAIL);
}

static bool is_accumulation(const Eliminator *eliminator, Value value) {
    Opcode opcode = opcode_of(eliminator->function, value);
    bool is_associative =
        opcode == OP_ADD || opcode == OP_MUL || opcode == OP_AND || opcode == OP_OR || opcode == OP_XOR;
    return is_associative && (eliminator->accumulation == OP_ERASED || eliminator->accumulation == opcode);
}

// `result` is what the function returns after `block`, or none.
static void find_tail_call(Eliminator *eliminator, Block block, Value result) {
    Function *function = eliminator->function;
    TailCall tail = {previous_code(function, terminator_of(function, block))};
    if (SAME(tail.call, result) && is_accumulation(eliminator, result) && use_count(function, result) == 1) {
        tail = (TailCall){previous_code(function, result), result};
        if (!SAME(operand(function, result, 0), tail.call) && !SAME(operand(function, result, 1), tail.call)) return;
    } else if (result.index && !SAME(result, tail.call)) {
        return;
    }
    if (!is_self_call(function, tail.call) || use_count(function, tail.call) > 1) return;
    if (tail.operation.index) eliminator->accumulation = opcode_of(function, tail.operation);
    vector_push(function->scratch, &eliminator->calls, tail);
}

static void find_tail_calls(Eliminator *eliminator, Block block) {
    Function *function = eliminator->function;
    Value end = terminator_of(function, block);
    vector_push(function->scratch, &eliminator->returns, end);
    Value result = operand_count(function, end) ? operand(function, end, 0) : NO_VALUE;
    Value before = previous_code(function, end);
    if (before.index && opcode_of(function, before) != OP_PHI) {
        find_tail_call(eliminator, block, result);
        return;
    }
    for (uint32_t position = 0; position < predecessor_count(function, block); position++) {
        Block from = predecessor(function, block, position);
        if (!jump_target(function, from).index) continue;
        find_tail_call(eliminator, from,
                       SAME(block_of(function, result), block) ? operand(function, result, position) : result);
    }
}

// The next pass reuses the frame, so no pointer into it may be passed on. Promises about an argument that last for
// one call would not hold for a phi of it either.
static bool can_reuse_frame(const Eliminator *eliminator) {
    Function *function = eliminator->function;
    const Signature *signature = function->symbol->signature;
    if (has_parameter_with(signature, PARAMETER_BYVAL | PARAMETER_NOALIAS)) return false;
    Aliasing aliasing = {function};
    for (Value value = {1}; value.index < function->value_count; value.index++) {
        if (returns_twice(function, value)) return false;
        if (opcode_of(function, value) == OP_ALLOCA && !is_private_object(&aliasing, value)) return false;
    }
    FOR_EACH(tail, &eliminator->calls)
        FOR_EACH_OPERAND(input, function, tail->call)
            if (opcode_of(function, underlying_object(&aliasing, input)) == OP_ALLOCA) return false;
    return !signature->is_variadic;
}

// Nothing may come between such a call and its return, so neither may the accumulation.
static bool has_must_tail_call(const Function *function) {
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (is_must_tail_call(function, value)) return true;
    return false;
}

// Makes all but the entry's allocas a loop's header, with a phi for each argument; those are consecutive values.
static Block create_header(Function *function, Value *first_phi) {
    Block header = function->entry;
    Block entry = create_block(function);
    FOR_EACH_INSTRUCTION(value, function, header)
        if (is_static_alloca(function, value)) place_at_end(function, value, entry);
    function->entry = entry;
    append_jump(function, entry, header);
    *first_phi = (Value){function->value_count};
    for (uint32_t position = 0; position < function->argument_count; position++)
        set_operand(function, insert_phi(function, header, type_of(function, argument_value(position))), 0,
                    argument_value(position));
    for (Value user = {1}; user.index < first_phi->index; user.index++) {
        drop_scopes(function, user); // they held for one call
        FOR_EACH_OPERAND(input, function, user)
            if (opcode_of(function, input) == OP_ARGUMENT)
                set_operand(function, user, input_at.index,
                            (Value){first_phi->index + instruction_of(function, input)->extra});
    }
    FOR_EACH(record, &function->debug_records) {
        *record = salvage_record(function, *record);
        if (opcode_of(function, record->value) != OP_ARGUMENT) continue;
        record->value = (Value){first_phi->index + instruction_of(function, record->value)->extra};
        // A record among the allocas would have left the header with them.
        if (SAME(block_of(function, record_anchor(function, record)), entry)) record->before = record->value;
    }
    return header;
}

static Value create_accumulator(const Eliminator *eliminator, Block header) {
    Function *function = eliminator->function;
    Type type = function->symbol->signature->result.type;
    Opcode opcode = eliminator->accumulation;
    Value phi = insert_phi(function, header, type);
    set_operand(function, phi, 0, signed_constant(function, type, opcode == OP_AND ? -1 : opcode == OP_MUL));
    return phi;
}

static void jump_instead(Function *function, TailCall tail, Block header, Value first_phi, Value accumulator) {
    Block block = block_of(function, tail.call);
    remove_terminator(function, block);
    append_jump(function, block, header);
    uint32_t edge = predecessor_count(function, header) - 1;
    for (uint32_t position = 0; position < function->argument_count; position++)
        set_operand(function, (Value){first_phi.index + position}, edge, call_argument(function, tail.call, position));
    if (accumulator.index)
        set_operand(function, accumulator, edge, tail.operation.index ? tail.operation : accumulator);
    if (tail.operation.index) instruction_of(function, tail.operation)->flags = 0;
    if (use_count(function, tail.call))
        replace_value(function, tail.call,
                      tail.operation.index ? accumulator : poison_constant(function, type_of(function, tail.call)));
    else
        erase_instruction(function, tail.call);
}

bool remove_tail_recursion(Function *function) {
    if (!symbol_has_final_meaning(function->symbol)) return false;
    Eliminator eliminator = {function};
    FOR_EACH_BLOCK(block, function)
        if (opcode_of(function, terminator_of(function, block)) == OP_RETURN) find_tail_calls(&eliminator, block);
    if (!eliminator.calls.count || !can_reuse_frame(&eliminator)) return false;
    if (eliminator.accumulation != OP_ERASED && has_must_tail_call(function)) return false;
    Value first_phi;
    Block header = create_header(function, &first_phi);
    Value accumulator = eliminator.accumulation == OP_ERASED ? NO_VALUE : create_accumulator(&eliminator, header);
    FOR_EACH(tail, &eliminator.calls) jump_instead(function, *tail, header, first_phi, accumulator);
    remove_unreachable_blocks(function);
    FOR_EACH(end, &eliminator.returns) {
        if (!accumulator.index || opcode_of(function, *end) != OP_RETURN) continue;
        Builder builder = builder_before(function, *end);
        set_operand(function, *end, 0,
                    build_binary(&builder, eliminator.accumulation, accumulator, operand(function, *end, 0)));
    }
    return true;
}
