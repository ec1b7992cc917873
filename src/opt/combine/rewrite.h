// What code generated from `combine`, `trim` and `expand` rules needs. Include it before the generated file.
#pragma once

#define RULE_FACTS(builder, value) cached_facts((builder)->function, (builder)->facts, value)

#include "analysis/rule_functions.h"
#include "opt/combine/builder.h"
#include "opt/combine/rule_step.h"

// Builds a rule's result. Gives none, having placed nothing, if the builder's may_create refuses a part of it.
Value apply_rule(Builder *builder, const Instruction *root, const RuleStep *steps, const Value *values,
                 const uint64_t *numbers);

// The two halves of `simplify`, in order: each gives what could replace `value`, or none. The builder stands before it.
Value find_simpler(Builder *builder, Value value);
Value find_equal(Builder *builder, Value value);

// The result of the first `combine` rule that applies to an instruction with resolved operands, or none.
Value rewrite(Builder *builder, const Instruction *instruction);

// Likewise by `trim` rules, whose result need be equal only in the `demanded` bits.
Value rewrite_demanded(Builder *builder, const Instruction *instruction, uint64_t demanded);

// Lowers `demands`, by operand, to the bits that the `demanded` ones of the result depend on if the instruction has no
// flags. Returns false if it knows of none.
bool find_demands(Builder *builder, const Instruction *instruction, uint64_t demanded, uint64_t *demands);
