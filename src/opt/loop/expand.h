// Turns invariant expressions back into instructions.
#pragma once

#include "analysis/evolution/evolution.h"
#include "opt/combine/builder.h"

// Roughly the instructions that computing the expression before the evolution's focus would add.
unsigned expansion_cost(Evolution *evolution, const Expression *expression);

// The builder stands at the end of the focus's preheader, or somewhere that this dominates. The result is a pointer if
// the expression is one.
Value expand(Evolution *evolution, Builder *builder, const Expression *expression);

// Converts between integers and pointers as `type` needs.
Value expand_as(Evolution *evolution, Builder *builder, const Expression *expression, Type type);
