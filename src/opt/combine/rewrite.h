// What code generated from `combine`, `trim` and `expand` rules needs. Include it before the generated file.
#pragma once

#define RULE_FACTS(builder, value) cached_facts((builder)->function, (builder)->facts, value)

#include "analysis/rule_functions.h"
#include "opt/combine/builder.h"
#include "opt/combine/rule_step.h"

// Builds a rule's result. Gives none, having placed nothing, if the builder's may_create refuses a part of it.
Value apply_rule(Builder *builder, const char *name, const RuleStep *steps, const Type *types, const Value *values,
                 const uint64_t *numbers);

// The result of the first `combine` rule that applies to an instruction with resolved operands, or none.
Value rewrite(Builder *builder, const Instruction *instruction);
