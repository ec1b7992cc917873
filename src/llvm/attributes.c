// Attributes that Thimble understands become flags and fields. Hints that it could not keep true (initializes, and
// partial captures) are dropped, and all others are kept as text.
#include "llvm/attributes.h"

#include <wchar.h>

#include "base/bits.h"
#include "llvm/spell.h"
#include "llvm/words.h"

static const struct {
    char name[34];
    uint8_t argument;
    uint32_t function_flag, parameter_flags;
} ATTRIBUTES[] = {
    {""},
#define ATTRIBUTE(identifier, name, argument, function_flag, parameter_flags)                                          \
    {name, ARGUMENT_##argument, function_flag, parameter_flags},
#include "llvm/attributes.def"
#undef ATTRIBUTE
};

enum {
    NEVER_TOUCHES_ARGUMENTS = NEVER_READS_ARGUMENTS | NEVER_WRITES_ARGUMENTS,
    NEVER_TOUCHES_INACCESSIBLE = NEVER_READS_INACCESSIBLE | NEVER_WRITES_INACCESSIBLE,
    NEVER_TOUCHES_OTHER = NEVER_READS_OTHER | NEVER_WRITES_OTHER,
    NEVER_TOUCHES = NEVER_READS | NEVER_WRITES,
    ASYNCHRONOUS_UNWIND_TABLE = 2,
};

// Most words that are asked about are no attribute, so the search goes by keys, which wmemchr does quickly.
AttributeKind attribute_named(String name) {
    static const wchar_t KEYS[] = {
        0,
#define ATTRIBUTE(identifier, name, argument, function_flag, parameter_flags) WORD_KEY(name, sizeof(name) - 1),
#include "llvm/attributes.def"
#undef ATTRIBUTE
    };
    wchar_t key = WORD_KEY(name.data, name.length);
    const wchar_t *end = KEYS + ATTRIBUTE_COUNT;
    for (const wchar_t *at = KEYS + 1; (at = wmemchr(at, key, (size_t)(end - at))); at++)
        if (string_is(name, ATTRIBUTES[at - KEYS].name)) return (AttributeKind)(at - KEYS);
    return ATTRIBUTE_STRING;
}

AttributeArgument attribute_argument(AttributeKind kind) {
    return ATTRIBUTES[kind].argument;
}

static unsigned memory_access(uint64_t number, unsigned kind) {
    return number >> 2 * kind & 3;
}

// Before there were versions, other memory stood where errno does. A target's own state is inaccessible memory.
static uint32_t promises_of_memory(uint64_t number) {
    unsigned other = memory_access(number, MEMORY_ERRNO) | memory_access(number, MEMORY_OTHER);
    unsigned inaccessible = memory_access(number, MEMORY_INACCESSIBLE);
    for (unsigned kind = MEMORY_TARGET; kind < MEMORY_KIND_COUNT; kind++) inaccessible |= memory_access(number, kind);
    return ~(memory_access(number, MEMORY_ARGUMENTS) | inaccessible << 2 | other << 4) & NEVER_TOUCHES;
}

static uint64_t memory_of_promises(uint32_t promises) {
    uint64_t allowed = ~promises & NEVER_TOUCHES;
    uint64_t number = MEMORY_VERSION | allowed | (allowed >> 4) << 2 * MEMORY_OTHER;
    for (unsigned kind = MEMORY_TARGET; kind < MEMORY_KIND_COUNT; kind++) number |= (allowed >> 2 & 3) << 2 * kind;
    return number;
}

static uint32_t checked_alignment(uint64_t alignment) {
    if (!is_power_of_two(alignment)) fail_input("an alignment must be a power of two");
    return (uint32_t)MIN(alignment, UINT32_C(1) << 31);
}

static void add_string_attribute(AttributeSet *set, String key, String value) {
    if (memchr(key.data, 0, key.length) || (value.length && memchr(value.data, 0, value.length)))
        fail_input("an attribute holds a zero byte");
    if (string_is(key, "no-builtins") || string_starts_with(key, STRING("no-builtin-")))
        set->function.flags |= FUNCTION_NO_BUILTINS;
    if (string_is(key, "dontcall-error")) set->function.flags |= FUNCTION_CALL_IS_ERROR;
    if (string_is(key, "null-pointer-is-valid") && string_is(value, "true"))
        set->function.flags |= FUNCTION_NULL_POINTER_IS_VALID;
    buffer_append_string(&set->strings, key);
    buffer_append_byte(&set->strings, '\0');
    buffer_append_string(&set->strings, value);
    buffer_append_byte(&set->strings, '\0');
}

// These two return whether a field now holds the attribute.
static bool model_function_attribute(AttributeSet *set, const Attribute *attribute) {
    FunctionAttributes *function = &set->function;
    switch (attribute->kind) {
    case ATTRIBUTE_STRING: add_string_attribute(set, attribute->key, attribute->value); return true;
    case ATTRIBUTE_ALIGN: set->parameter.alignment = checked_alignment(attribute->number); return true;
    case ATTRIBUTE_ALIGNSTACK: function->stack_alignment = checked_alignment(attribute->number); return true;
    case ATTRIBUTE_MEMORY: function->memory |= promises_of_memory(attribute->number); return true;
    case ATTRIBUTE_READNONE: function->memory |= NEVER_TOUCHES; return true;
    case ATTRIBUTE_READONLY: function->memory |= NEVER_WRITES; return true;
    case ATTRIBUTE_WRITEONLY: function->memory |= NEVER_READS; return true;
    case ATTRIBUTE_ARGMEMONLY: function->memory |= NEVER_TOUCHES & ~NEVER_TOUCHES_ARGUMENTS; return true;
    case ATTRIBUTE_INACCESSIBLEMEMONLY: function->memory |= NEVER_TOUCHES & ~NEVER_TOUCHES_INACCESSIBLE; return true;
    case ATTRIBUTE_INACCESSIBLEMEM_OR_ARGMEMONLY: function->memory |= NEVER_TOUCHES_OTHER; return true;
    default:
        function->flags |= ATTRIBUTES[attribute->kind].function_flag;
        return ATTRIBUTES[attribute->kind].function_flag;
    }
}

static bool model_parameter_attribute(AttributeSet *set, const Attribute *attribute) {
    Parameter *parameter = &set->parameter;
    switch (attribute->kind) {
    case ATTRIBUTE_ALIGN: parameter->alignment = checked_alignment(attribute->number); return true;
    case ATTRIBUTE_ALIGNSTACK: parameter->stack_alignment = checked_alignment(attribute->number); return true;
    case ATTRIBUTE_DEREFERENCEABLE:
        parameter->dereferenceable = (uint32_t)MIN(attribute->number, UINT32_MAX);
        return true;
    case ATTRIBUTE_CAPTURES: parameter->flags |= attribute->number ? 0 : PARAMETER_NOCAPTURE; return true;
    case ATTRIBUTE_RANGE:
        if (attribute->range.lower != attribute->range.upper)
            parameter->range = intern(set->module, &attribute->range, sizeof attribute->range);
        return true;
    default: break;
    }
    uint32_t flags = ATTRIBUTES[attribute->kind].parameter_flags;
    parameter->flags |= flags;
    if (!flags || flags == PARAMETER_UNSUPPORTED_ABI) return false;
    if (attribute_argument(attribute->kind) == ARGUMENT_TYPE) parameter->pointee = attribute->type;
    return true;
}

void add_attribute(AttributeSet *set, const Attribute *attribute) {
    if (attribute->kind == ATTRIBUTE_INITIALIZES) return;
    if (attribute->kind == ATTRIBUTE_RANGE && set->is_function)
        fail_input("the attribute 'range' applies only to parameters and results");
    if (set->is_function ? model_function_attribute(set, attribute) : model_parameter_attribute(set, attribute)) return;
    if (set->other.count) buffer_append_byte(&set->other, ' ');
    spell_attribute(set->module, attribute, &set->other);
}

void add_function_attributes(AttributeSet *set, const FunctionAttributes *attributes) {
    set->function.flags |= attributes->flags;
    set->function.memory |= attributes->memory;
    set->function.stack_alignment = MAX(set->function.stack_alignment, attributes->stack_alignment);
    buffer_append_string(&set->strings, interned_string(set->module, attributes->strings));
    if (set->other.count && attributes->other.index) buffer_append_byte(&set->other, ' ');
    buffer_append_string(&set->other, interned_string(set->module, attributes->other));
}

void finish_attributes(AttributeSet *set) {
    if (!set->strings.count && !set->other.count) return;
    set->function.strings = intern_string(set->module, buffer_string(&set->strings));
    set->function.other = set->parameter.other = intern_string(set->module, buffer_string(&set->other));
}

static void list_number(Arena *arena, AttributeVector *list, AttributeKind kind, uint64_t number) {
    if (number) vector_push(arena, list, (Attribute){kind, number});
}

void list_function_attributes(const Module *module, const FunctionAttributes *attributes, Arena *arena,
                              AttributeVector *list) {
    for (AttributeKind kind = ATTRIBUTE_STRING + 1; kind < ATTRIBUTE_COUNT; kind++)
        if (attributes->flags & ATTRIBUTES[kind].function_flag)
            vector_push(arena, list, (Attribute){kind, kind == ATTRIBUTE_UWTABLE ? ASYNCHRONOUS_UNWIND_TABLE : 0});
    list_number(arena, list, ATTRIBUTE_ALIGNSTACK, attributes->stack_alignment);
    if (attributes->memory) list_number(arena, list, ATTRIBUTE_MEMORY, memory_of_promises(attributes->memory));
    for (String rest = interned_string(module, attributes->strings); rest.length;) {
        String key = string_split(&rest, '\0');
        vector_push(arena, list, (Attribute){.key = key, .value = string_split(&rest, '\0')});
    }
}

void list_parameter_attributes(const Module *module, const Parameter *parameter, Arena *arena, AttributeVector *list) {
    uint32_t rest = parameter->flags & ~(uint32_t)PARAMETER_UNSUPPORTED_ABI;
    if (rest & PARAMETER_NO_WRITE) rest &= ~(uint32_t)PARAMETER_WRITABLE; // LLVM rejects the pair
    for (AttributeKind kind = ATTRIBUTE_STRING + 1; rest && kind < ATTRIBUTE_COUNT; kind++) {
        uint32_t flags = ATTRIBUTES[kind].parameter_flags;
        if (!flags || (rest & flags) != flags) continue;
        rest &= ~flags;
        vector_push(arena, list,
                    (Attribute){kind == ATTRIBUTE_NOCAPTURE ? ATTRIBUTE_CAPTURES : kind, .type = parameter->pointee});
    }
    list_number(arena, list, ATTRIBUTE_ALIGN, parameter->alignment);
    list_number(arena, list, ATTRIBUTE_ALIGNSTACK, parameter->stack_alignment);
    list_number(arena, list, ATTRIBUTE_DEREFERENCEABLE, parameter->dereferenceable);
    if (!parameter->range.index) return;
    const RangeFact *range = interned_data(module, parameter->range);
    vector_push(arena, list, (Attribute){ATTRIBUTE_RANGE, .type = lane_type(parameter->type), .range = *range});
}

static void spell_memory(uint64_t number, Buffer *output) {
    unsigned allowed = ~promises_of_memory(number) & NEVER_TOUCHES;
    unsigned other = allowed >> 4;
    const char *separator = other || !allowed ? ", " : "";
    if (*separator) buffer_append_text(output, word_for(WORDS_MEMORY_ACCESS, other));
    for (unsigned kind = MEMORY_ARGUMENTS; kind <= MEMORY_INACCESSIBLE; kind++) {
        if (memory_access(allowed, kind) == other) continue;
        buffer_format(output, "%s%s: %s", separator, kind == MEMORY_ARGUMENTS ? "argmem" : "inaccessiblemem",
                      word_for(WORDS_MEMORY_ACCESS, memory_access(allowed, kind)));
        separator = ", ";
    }
}

static void spell_argument(const Module *module, const Attribute *attribute, Buffer *output) {
    uint64_t number = attribute->number;
    switch (attribute->kind) {
    case ATTRIBUTE_MEMORY: spell_memory(number, output); return;
    case ATTRIBUTE_CAPTURES: buffer_append_text(output, "none"); return;
    case ATTRIBUTE_NOFPCLASS: append_flag_words(output, WORDS_FLOAT_CLASS, number, " "); return;
    case ATTRIBUTE_ALLOCKIND:
        buffer_append_byte(output, '"');
        append_flag_words(output, WORDS_ALLOCATION_KIND, number, ",");
        buffer_append_byte(output, '"');
        return;
    case ATTRIBUTE_ALLOCSIZE:
    case ATTRIBUTE_VSCALE_RANGE:
        buffer_append_unsigned(output, number >> 32);
        if ((uint32_t)number != UINT32_MAX) buffer_format(output, ",%u", (uint32_t)number);
        return;
    case ATTRIBUTE_RANGE:
        spell_type(module, attribute->type, output);
        unsigned width = type_width(attribute->type);
        buffer_format(output, " %lld, %lld", (long long)sign_extend(attribute->range.lower, width),
                      (long long)sign_extend(attribute->range.upper, width));
        return;
    default:
        if (attribute_argument(attribute->kind) == ARGUMENT_TYPE)
            spell_type(module, attribute->type, output);
        else
            buffer_append_unsigned(output, number);
    }
}

void spell_attribute(const Module *module, const Attribute *attribute, Buffer *output) {
    AttributeKind kind = attribute->kind;
    buffer_append_text(output, ATTRIBUTES[kind].name);
    if (kind == ATTRIBUTE_STRING) {
        spell_string(attribute->key, output);
        if (!attribute->value.length) return;
        buffer_append_byte(output, '=');
        spell_string(attribute->value, output);
    } else if (kind == ATTRIBUTE_ALIGN) {
        buffer_append_byte(output, ' ');
        buffer_append_unsigned(output, attribute->number);
    } else if (attribute_argument(kind) != ARGUMENT_NONE && kind != ATTRIBUTE_UWTABLE) {
        buffer_append_byte(output, '(');
        spell_argument(module, attribute, output);
        buffer_append_byte(output, ')');
    }
}
