// Initializers as bytes and relocations.
#pragma once

#include "codegen/emit/emitter.h"

// What a scalar of at most 64 bits comes to. Refuses an expression that no relocation can stand for.
StreamValue evaluate_constant(Emitter *emitter, const Function *pool, Value constant);

// Writes as many bytes as the constant's type takes, padding included.
void emit_constant(Emitter *emitter, const Function *pool, Value constant);

typedef enum { CONTENTS_ZERO, CONTENTS_NUMBERS, CONTENTS_ADDRESSES } Contents;

// What is undefined counts as zero.
Contents constant_contents(const Function *pool, Value constant);

// The size of its characters if the constant is an array whose only zero is its last element, or else 0.
unsigned string_character_size(const Function *pool, Value constant);

// The symbol that a pointer, or casts of one, points into; null if there is none.
Symbol *pointed_symbol(const Function *pool, Value pointer);
