// Converts between LLVM's attributes, one at a time, and the fields of a Signature.
#pragma once

#include "ir/module.h"

typedef enum {
    ATTRIBUTE_STRING, // "key"="value"
#define ATTRIBUTE(identifier, name, argument, function_flag, parameter_flags) ATTRIBUTE_##identifier,
#include "llvm/attributes.def"
#undef ATTRIBUTE
    ATTRIBUTE_COUNT
} AttributeKind;

typedef enum { ARGUMENT_NONE, ARGUMENT_NUMBER, ARGUMENT_TYPE, ARGUMENT_SPECIAL } AttributeArgument;

typedef struct {
    AttributeKind kind;
    uint64_t number; // as bitcode encodes it
    Type type;       // the argument, or that of the range
    RangeFact range; // empty if it is too wide to keep
    String key, value;
} Attribute;

// The number of memory(...) holds two bits, read and write, for each of these, and a version in its top byte.
enum { MEMORY_ARGUMENTS, MEMORY_INACCESSIBLE, MEMORY_ERRNO, MEMORY_OTHER, MEMORY_TARGET, MEMORY_KIND_COUNT = 6 };
#define MEMORY_VERSION (UINT64_C(1) << 56)

// ATTRIBUTE_STRING if there is no such attribute.
AttributeKind attribute_named(String name);
AttributeArgument attribute_argument(AttributeKind kind);

// Gathers the attributes of a function, or those of one parameter or result.
typedef struct {
    Module *module;
    bool is_function;
    FunctionAttributes function;
    Parameter parameter;
    Buffer strings, other;
} AttributeSet;

static inline AttributeSet attribute_set(Module *module, Arena *scratch, bool is_function) {
    return (AttributeSet){module, is_function, .strings = {.arena = scratch}, .other = {.arena = scratch}};
}

void add_attribute(AttributeSet *set, const Attribute *attribute);
void add_function_attributes(AttributeSet *set, const FunctionAttributes *attributes);

// Completes the set's `function` or `parameter`.
void finish_attributes(AttributeSet *set);

typedef VECTOR(Attribute) AttributeVector;

// The attributes that the fields stand for, but for those that `other` holds as text.
void list_function_attributes(const Module *module, const FunctionAttributes *attributes, Arena *arena,
                              AttributeVector *list);
void list_parameter_attributes(const Module *module, const Parameter *parameter, Arena *arena, AttributeVector *list);

// As LLVM 22 spells it.
void spell_attribute(const Module *module, const Attribute *attribute, Buffer *output);
