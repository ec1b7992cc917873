// The builder's simplifications that the rule language cannot state: those on undefined operands, and those that are
// not lane by lane. Each takes an instruction with resolved operands, adds at most one in its place, and gives none if
// nothing applies.
#pragma once

#include "opt/combine/builder.h"

Value simplify_undefined(Builder *builder, const Instruction *instruction);
Value simplify_structure(Builder *builder, const Instruction *instruction);
