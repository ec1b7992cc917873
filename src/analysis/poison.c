// Finds where poison cannot arise, by looking a few definitions deep.
#include "analysis/value_facts.h"

#include "ir/annotations.h"
#include "ir/effects.h"

enum { POISON_DEPTH = 3 };

// Whether the instruction can give poison though no operand is.
static bool may_create_poison(const Function *function, Value value) {
    const Instruction *instruction = instruction_of(function, value);
    Opcode opcode = instruction->opcode;
    if (instruction->flags & PROMISE_FLAGS) return true;
    if (opcode_is_shift(opcode)) {
        Value amount = operand(function, value, 1);
        return !is_integer_constant(function, amount) ||
               constant_bits(function, amount) >= type_width(instruction->type);
    }
    if (opcode == OP_SSHL_SAT || opcode == OP_USHL_SAT || opcode == OP_FPTOUI || opcode == OP_FPTOSI) return true;
    return !(opcode >= OP_ADD && opcode < OP_PHI) && opcode != OP_SELECT && opcode != OP_AGGREGATE;
}

static bool is_poisoned_by(const Function *function, Value value, Value source, unsigned depth) {
    if (SAME(value, source)) return true;
    Opcode opcode = opcode_of(function, value);
    if (depth && opcode == OP_SELECT) return is_poisoned_by(function, operand(function, value, 0), source, depth - 1);
    if (!depth || opcode < OP_ADD || opcode >= OP_PHI || opcode == OP_BITCAST) return false;
    FOR_EACH_OPERAND(input, function, value)
        if (is_poisoned_by(function, input, source, depth - 1)) return true;
    return false;
}

// Takes `sound`, if there is one, not to be poison.
static bool is_defined(const Function *function, Value value, Value sound, unsigned depth) {
    if (sound.index && !is_constant(function, value) && is_poisoned_by(function, sound, value, 2)) return true;
    const Instruction *instruction = instruction_of(function, value);
    switch (instruction->opcode) {
    case OP_UNDEF:
    case OP_POISON: return false;
    case OP_FREEZE:
    case OP_ALLOCA: return true;
    case OP_ARGUMENT: return function->symbol->signature->parameters[instruction->extra].flags & PARAMETER_NOUNDEF;
    case OP_LOAD: return annotations_of(function, value).flags & ANNOTATION_NOUNDEF;
    case OP_CALL:
    case OP_INVOKE: return call_result_flags(function, value) & PARAMETER_NOUNDEF;
    default:
        if (is_constant(function, value) && instruction->opcode != OP_AGGREGATE) return true;
        if (!depth || may_create_poison(function, value) || (sound.index && instruction->opcode == OP_BITCAST))
            return false;
        FOR_EACH_OPERAND(input, function, value)
            if (!is_defined(function, input, sound, depth - 1)) return false;
        return true;
    }
}

bool is_never_poison(const Function *function, Value value) {
    return is_defined(function, value, NO_VALUE, POISON_DEPTH);
}

bool poison_implies(const Function *function, Value value, Value other) {
    return is_defined(function, value, other, POISON_DEPTH);
}

static bool is_among(const Value *values, uint32_t count, Value wanted) {
    for (uint32_t index = 0; index < count; index++)
        if (SAME(values[index], wanted)) return true;
    return false;
}

static bool demands_first_operand(Opcode opcode) {
    return opcode == OP_LOAD || opcode == OP_STORE || opcode == OP_BRANCH || opcode == OP_SWITCH;
}

bool poison_is_undefined_in_block(const Function *function, Value value) {
    enum { FARTHEST_USE = 32 };
    Value poisoned[FARTHEST_USE + 1] = {value};
    uint32_t count = 1;
    Value user = next_instruction(function, value);
    for (unsigned steps = 0; steps < FARTHEST_USE && user.index; steps++, user = next_instruction(function, user)) {
        Opcode opcode = opcode_of(function, user);
        if (demands_first_operand(opcode) && is_among(poisoned, count, operand(function, user, 0))) return true;
        if (!propagates_poison(opcode)) continue;
        bool is_poisoned = false;
        FOR_EACH_OPERAND(input, function, user) is_poisoned |= is_among(poisoned, count, input);
        if (is_poisoned) poisoned[count++] = user;
    }
    return false;
}
