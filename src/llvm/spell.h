// Spells types, strings and names as IR text does.
#pragma once

#include "ir/module.h"

void spell_type(const Module *module, Type type, Buffer *output);

// As in the suffix of an intrinsic's name, without the dot. For scalars and vectors.
void spell_type_suffix(Type type, Buffer *output);

// In quotes, with escapes.
void spell_string(String string, Buffer *output);

// What follows a sigil: bare if it can be, or else in quotes.
void spell_name(String name, Buffer *output);

// What follows the `!` of a metadata name, which has escapes but no quotes.
void spell_metadata_name(String name, Buffer *output);

static inline bool is_name_character(char character) {
    return (unsigned)((character | 32) - 'a') < 26 || (unsigned)(character - '0') < 10 || character == '_' ||
           character == '.' || character == '$' || character == '-';
}

// The type that text calls `%name = type opaque`.
Type opaque_type(Module *module, String name);
String opaque_type_name(const Module *module, Type type);
