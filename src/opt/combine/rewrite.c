// Makes the results of rules through the builder.
#include "opt/combine/rewrite.h"

typedef struct {
    Type root_type;
    const RuleStep *steps;
    const Value *values;
    const uint64_t *numbers;
} Match;

static Type type_of_step(const Function *function, const Match *match, const RuleStep *step) {
    if (step->type_source == STEP_TYPE_ROOT) return match->root_type;
    if (step->type_source == STEP_TYPE_FIXED) return type_with_lane(match->root_type, (Type){step->type});
    Type type = type_of(function, match->values[step->type]);
    if (step->type_source == STEP_TYPE_VALUE) return type;
    return type_with_lane(
        type, integer_type(step->type_source == STEP_TYPE_DOUBLED ? type_width(type) * 2 : type_width(type) / 2));
}

// In a trial, undef stands in for each value that is not made yet, and a refused instruction gives none.
static Value make_instruction(Builder *builder, Instruction instruction, bool is_trial) {
    Function *function = builder->function;
    if (opcode_has(instruction.opcode, TRAIT_CAST) &&
        SAME(instruction.type, type_of(function, instruction.operands[0])))
        return instruction.operands[0];
    if (!is_trial) return build(builder, instruction);
    bool has_stand_in = false;
    for (unsigned position = 0; position < COUNT_OF(instruction.operands); position++)
        has_stand_in |= is_undefined(function, instruction.operands[position]);
    Value constant = has_stand_in ? NO_VALUE : fold_constants(function, instruction);
    if (constant.index) return constant;
    return builder->may_create(builder, &instruction) ? undef_constant(function, instruction.type) : NO_VALUE;
}

static Value run_step(Builder *builder, const Match *match, const RuleStep *step, const Value *made, bool is_trial) {
    Function *function = builder->function;
    if (step->opcode == OP_FORWARD) return match->values[step->argument];
    Type type = type_of_step(function, match, step);
    uint64_t number = step->is_computed ? match->numbers[step->argument] : (uint64_t)step->argument;
    if (step->opcode == OP_POISON) return poison_constant(function, type);
    if (step->opcode == OP_CONSTANT)
        return type_has_integers(type) ? signed_constant(function, type, (int64_t)number)
                                       : integer_constant(function, type, number);
    Instruction instruction = {step->opcode, (uint8_t)number, (uint16_t)(number >> 8), type,
                               .operands = {made[step->operands[0]], made[step->operands[1]], made[step->operands[2]]}};
    return make_instruction(builder, instruction, is_trial);
}

static Value run_steps(Builder *builder, const Match *match, bool is_trial) {
    Value made[MOST_RULE_STEPS + 1];
    Value *last = made;
    *last = NO_VALUE;
    for (const RuleStep *step = match->steps; *(const char *)step; step++) {
        Value value = run_step(builder, match, step, made, is_trial);
        if (!value.index) return NO_VALUE;
        *++last = value;
    }
    return *last;
}

static const char *rule_name(const RuleStep *step) {
    while (*(const char *)step) step++;
    return (const char *)step + 1;
}

Value apply_rule(Builder *builder, const Instruction *root, const RuleStep *steps, const Value *values,
                 const uint64_t *numbers) {
    Match match = {root->type, steps, values, numbers};
    if (builder->may_create && !run_steps(builder, &match, true).index) return NO_VALUE;
    if (builder->may_apply && !builder->may_apply(builder, rule_name(steps))) return NO_VALUE;
    const Symbol *symbol = builder->function->symbol;
    if (UNLIKELY(symbol && symbol->rule_log)) buffer_format(symbol->rule_log, "; rule %s\n", rule_name(steps));
    // The instruction being replaced still holds its uses, so within the result they are not true.
    bool is_combining = builder->is_combining;
    builder->is_combining = false;
    builder->steps = builder->depth++ ? builder->steps + 1 : 0;
    Value result = run_steps(builder, &match, false);
    builder->depth--;
    builder->is_combining = is_combining;
    return result;
}
