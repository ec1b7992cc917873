// Makes the results of rules through the builder.
#include "opt/combine/rewrite.h"

static Value constant_of_step(Function *function, const RuleStep *step, Type type, const uint64_t *numbers) {
    if (step->opcode == OP_POISON) return poison_constant(function, type);
    uint64_t number = numbers[step->argument];
    if (type_has_integers(type)) return signed_constant(function, type, (int64_t)number);
    return integer_constant(function, type, number);
}

static Instruction instruction_of_step(const RuleStep *step, Type type, const uint64_t *numbers, const Value *made) {
    uint64_t number = numbers[step->argument];
    return (Instruction){step->opcode, (uint8_t)number, (uint16_t)(number >> 8), type,
                         .operands = {made[step->operands[0]], made[step->operands[1]], made[step->operands[2]]}};
}

static bool is_idle_cast(const Function *function, const Instruction *instruction) {
    return opcode_has(instruction->opcode, TRAIT_CAST) &&
           SAME(instruction->type, type_of(function, instruction->operands[0]));
}

// Undef stands in for each value that is not made yet. Gives none if the instruction is refused.
static Value try_instruction(Builder *builder, const Instruction *instruction) {
    Value constant = fold_constants(builder->function, *instruction);
    if (constant.index && !is_undefined(builder->function, constant)) return constant;
    return builder->may_create(builder, instruction) ? undef_constant(builder->function, instruction->type) : NO_VALUE;
}

static Value run_steps(Builder *builder, const RuleStep *steps, const Type *types, const Value *values,
                       const uint64_t *numbers, bool is_trial) {
    Function *function = builder->function;
    Value made[MOST_RULE_STEPS + 1];
    Value *last = made;
    *last = NO_VALUE;
    for (const RuleStep *step = steps; step->opcode; step++) {
        Type type = types[step->type];
        if (step->opcode == OP_FORWARD) {
            *++last = values[step->argument];
        } else if (opcode_has(step->opcode, TRAIT_CONSTANT)) {
            *++last = constant_of_step(function, step, type, numbers);
        } else {
            Instruction instruction = instruction_of_step(step, type, numbers, made);
            *++last = is_idle_cast(function, &instruction) ? instruction.operands[0]
                      : is_trial                           ? try_instruction(builder, &instruction)
                                                           : build(builder, instruction);
            if (!last->index) break;
        }
    }
    return *last;
}

Value apply_rule(Builder *builder, const char *name, const RuleStep *steps, const Type *types, const Value *values,
                 const uint64_t *numbers) {
    if (builder->may_create && !run_steps(builder, steps, types, values, numbers, true).index) return NO_VALUE;
    if (builder->on_rule) builder->on_rule(builder, name);
    // The instruction being replaced still holds its uses, so within the result they are not true.
    bool is_combining = builder->is_combining;
    builder->is_combining = false;
    builder->steps = builder->depth++ ? builder->steps + 1 : 0;
    Value result = run_steps(builder, steps, types, values, numbers, false);
    builder->depth--;
    builder->is_combining = is_combining;
    return result;
}
