// Simplifies the operands of an instruction that uses only some of their bits. It walks down values that have one use
// and makes them anew, with no flags, so no existing value changes its meaning. A shared value can only be bypassed.
#include "opt/combine/sweep.h"

enum { MOST_DEPTH = 4 };

static Value trim(Builder *builder, Value value, uint64_t demanded, unsigned depth);

// The instruction over simpler operands, or none.
static Value trim_operands(Builder *builder, Instruction instruction, uint64_t demanded, unsigned depth) {
    Function *function = builder->function;
    uint64_t demands[3] = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
    if (!find_demands(builder, &instruction, demanded, demands)) return NO_VALUE;
    bool changed = false;
    for (unsigned position = 0; position < OPCODE_INFO[instruction.opcode].operand_count; position++) {
        Value input = instruction.operands[position];
        if (is_constant(function, input)) continue;
        Type type = type_of(function, input);
        if (!type_has_integers(type) || type_width(type) > 64) continue;
        uint64_t all = low_mask(type_width(type));
        Value simpler = all & ~demands[position] ? trim(builder, input, all & demands[position], depth) : NO_VALUE;
        if (!simpler.index) continue;
        instruction.operands[position] = simpler;
        changed = true;
    }
    if (!changed) return NO_VALUE;
    instruction.flags &= (uint16_t)~PROMISE_FLAGS;
    return build(builder, instruction);
}

// A simpler value that equals `value` in the demanded bits, or none.
static Value trim(Builder *builder, Value value, uint64_t demanded, unsigned depth) {
    Function *function = builder->function;
    if (!opcode_has(opcode_of(function, value), TRAIT_PURE) || opcode_of(function, value) > OP_SELECT) return NO_VALUE;
    Facts facts = cached_facts(function, builder->facts, value);
    if (!(demanded & ~(facts.zeros | facts.ones)))
        return integer_constant(function, type_of(function, value), facts.ones & demanded);
    Instruction instruction = resolved_instruction(function, value);
    bool is_owned = use_count(function, value) == 1 && SAME(block_of(function, value), builder->block);
    builder->is_combining = is_owned;
    Value result = rewrite_demanded(builder, &instruction, demanded);
    builder->is_combining = false;
    return !result.index && is_owned && depth ? trim_operands(builder, instruction, demanded, depth - 1) : result;
}

Value combine_demanded_bits(Builder *builder, Value value) {
    Function *function = builder->function;
    if (type_width(type_of(function, value)) > 64) return NO_VALUE;
    return trim_operands(builder, resolved_instruction(function, value), low_mask(type_width(type_of(function, value))),
                         MOST_DEPTH);
}
