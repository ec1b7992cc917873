// Spells types, strings and names. Structs are spelled by their members, since their names are not kept.
#include "llvm/spell.h"

#include "llvm/words.h"

static bool is_bare_name(String name) {
    if (!name.length || (name.data[0] >= '0' && name.data[0] <= '9')) return false;
    for (size_t index = 0; index < name.length; index++)
        if (!is_name_character(name.data[index])) return false;
    return true;
}

static void spell_escape(char character, Buffer *output) {
    static const char DIGITS[] = "0123456789ABCDEF";
    buffer_append(output, (char[]){'\\', DIGITS[character >> 4 & 15], DIGITS[character & 15]}, 3);
}

void spell_string(String string, Buffer *output) {
    buffer_append_byte(output, '"');
    for (size_t index = 0; index < string.length; index++) {
        char character = string.data[index];
        if (character >= ' ' && character <= '~' && character != '"' && character != '\\')
            buffer_append_byte(output, character);
        else
            spell_escape(character, output);
    }
    buffer_append_byte(output, '"');
}

void spell_name(String name, Buffer *output) {
    if (is_bare_name(name))
        buffer_append_string(output, name);
    else
        spell_string(name, output);
}

void spell_metadata_name(String name, Buffer *output) {
    for (size_t index = 0; index < name.length; index++) {
        char character = name.data[index];
        if (is_name_character(character) && (index || character < '0' || character > '9'))
            buffer_append_byte(output, character);
        else
            spell_escape(character, output);
    }
}

Type opaque_type(Module *module, String name) {
    return (Type){KIND_OPAQUE | intern_string(module, name.length ? name : STRING("opaque")).index << TYPE_WIDTH_SHIFT};
}

String opaque_type_name(const Module *module, Type type) {
    return interned_string(module, (Interned){type.index >> TYPE_WIDTH_SHIFT});
}

static void spell_struct(const Module *module, const Aggregate *aggregate, Buffer *output) {
    buffer_append_text(output, aggregate->is_packed ? "<{" : "{");
    for (uint64_t index = 0; index < aggregate->count; index++) {
        buffer_append_text(output, index ? ", " : " ");
        spell_type(module, aggregate->fields[index].type, output);
    }
    if (aggregate->count) buffer_append_byte(output, ' ');
    buffer_append_text(output, aggregate->is_packed ? "}>" : "}");
}

static void spell_sequence(const Module *module, Type type, const char *open, char close, Buffer *output) {
    buffer_append_text(output, open);
    buffer_append_unsigned(output, type_member_count(module, type));
    buffer_append_text(output, " x ");
    spell_type(module, type_member(module, type, 0).type, output);
    buffer_append_byte(output, close);
}

void spell_type(const Module *module, Type type, Buffer *output) {
    if (type_is_vector(type)) {
        spell_sequence(module, type, type_is_scalable(type) ? "<vscale x " : "<", '>', output);
        return;
    }
    switch (type_kind(type)) {
    case KIND_INTEGER:
        buffer_append_byte(output, 'i');
        buffer_append_unsigned(output, type_width(type));
        break;
    case KIND_POINTER:
        buffer_append_text(output, "ptr");
        if (type_address_space(type)) buffer_format(output, " addrspace(%u)", type_address_space(type));
        break;
    case KIND_ARRAY: spell_sequence(module, type, "[", ']', output); break;
    case KIND_STRUCT: spell_struct(module, aggregate_of(module, type), output); break;
    case KIND_OPAQUE:
        buffer_append_byte(output, '%');
        spell_name(opaque_type_name(module, type), output);
        break;
    default: buffer_append_text(output, word_for(WORDS_TYPE, type.index));
    }
}

void spell_type_suffix(Type type, Buffer *output) {
    if (type_is_vector(type)) {
        buffer_append_text(output, type_is_scalable(type) ? "nxv" : "v");
        buffer_append_unsigned(output, type_lanes(type));
    }
    switch (type_kind(type)) {
    case KIND_INTEGER: buffer_append_byte(output, 'i'); break;
    case KIND_POINTER: buffer_append_byte(output, 'p'); break;
    case KIND_BFLOAT: buffer_append_text(output, "bf"); break;
    case KIND_PPC_FP128: buffer_append_text(output, "ppcf"); break;
    default: buffer_append_byte(output, 'f');
    }
    buffer_append_unsigned(output, type_width(type));
}
