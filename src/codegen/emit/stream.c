// The two forms of each thing that can be written. The text is GNU syntax for a target whose comments start with '@'.
#include "codegen/emit/stream.h"

#include "base/bits.h"

enum { BYTES_PER_LINE = 64 };

static bool needs_quotes(String name) {
    if (!name.length || (name.data[0] >= '0' && name.data[0] <= '9') || name.data[0] == '$' || string_is(name, "."))
        return true;
    for (size_t position = 0; position < name.length; position++)
        if (!is_symbol_character(name.data[position])) return true;
    return false;
}

// Within a quoted name, assemblers know no escapes but those of the quote and the backslash.
void print_symbol_name(Buffer *text, String name) {
    if (!needs_quotes(name)) return buffer_append_string(text, name);
    buffer_append_byte(text, '"');
    for (size_t position = 0; position < name.length; position++) {
        char character = name.data[position];
        if (character == '\n' || character == '\r' || !character)
            fail_input("a name that holds a line break or a zero byte cannot be written as assembly");
        if (character == '"' || character == '\\') buffer_append_byte(text, '\\');
        buffer_append_byte(text, character);
    }
    buffer_append_byte(text, '"');
}

void print_quoted(Buffer *text, String bytes) {
    buffer_append_byte(text, '"');
    for (size_t position = 0; position < bytes.length; position++) {
        uint8_t byte = (uint8_t)bytes.data[position];
        if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\')
            buffer_append_byte(text, (char)byte);
        else
            buffer_append(text, (char[]){'\\', '0' + (byte >> 6), '0' + (byte >> 3 & 7), '0' + (byte & 7)}, 4);
    }
    buffer_append_byte(text, '"');
}

void print_stream_value(const Stream *stream, Buffer *text, StreamValue value) {
    if (value.symbol) print_symbol_name(text, value.symbol->name);
    if (value.specifier) buffer_format(text, "(%s)", stream->specifier_name(value.specifier));
    if (value.symbol && value.addend > 0) buffer_append_byte(text, '+');
    if (value.addend || !value.symbol) buffer_append_signed(text, value.addend);
    if (!value.subtracted) return;
    buffer_append_byte(text, '-');
    print_symbol_name(text, value.subtracted->name);
}

static void print_directive(Buffer *text, const char *directive, String name) {
    buffer_append_byte(text, '\t');
    buffer_append_text(text, directive);
    buffer_append_byte(text, '\t');
    print_symbol_name(text, name);
}

static const char *section_type_name(uint32_t type) {
    switch (type) {
    case ELF_SECTION_NOBITS: return "nobits";
    case ELF_SECTION_NOTE: return "note";
    case ELF_SECTION_INIT_ARRAY: return "init_array";
    case ELF_SECTION_FINI_ARRAY: return "fini_array";
    case ELF_SECTION_PREINIT_ARRAY: return "preinit_array";
    default: return "progbits";
    }
}

static void print_section_flags(Buffer *text, uint32_t flags) {
    static const struct {
        uint32_t flag;
        char letter;
    } LETTERS[] = {{ELF_FLAG_ALLOC, 'a'},   {ELF_FLAG_WRITE, 'w'}, {ELF_FLAG_EXECUTE, 'x'}, {ELF_FLAG_MERGE, 'M'},
                   {ELF_FLAG_STRINGS, 'S'}, {ELF_FLAG_GROUP, 'G'}, {ELF_FLAG_TLS, 'T'},     {ELF_FLAG_RETAIN, 'R'}};
    // Assemblers disagree on this flag's letter, but all take a number.
    if (flags & ELF_FLAG_ARM_PURECODE) return buffer_format(text, "0x%x", flags);
    for (size_t index = 0; index < COUNT_OF(LETTERS); index++)
        if (flags & LETTERS[index].flag) buffer_append_byte(text, LETTERS[index].letter);
}

void stream_section(Stream *stream, McSection *section) {
    if (stream->section == section) return;
    stream->section = section;
    Buffer *text = stream->text;
    if (!text) return;
    const SectionDescription *description = &section->description;
    print_directive(text, ".section", description->name);
    buffer_append_text(text, ",\"");
    print_section_flags(text, description->flags | (description->group ? ELF_FLAG_GROUP : 0));
    buffer_format(text, "\",%%%s", section_type_name(description->type));
    if (description->flags & ELF_FLAG_MERGE) buffer_format(text, ",%u", description->entry_size);
    if (description->group) {
        buffer_append_byte(text, ',');
        print_symbol_name(text, description->group->name);
        if (!description->is_plain_group) buffer_append_text(text, ",comdat");
    }
    if (description->unique_id) buffer_format(text, ",unique,%u", description->unique_id);
    buffer_append_byte(text, '\n');
}

void stream_align(Stream *stream, uint32_t alignment) {
    if (alignment <= 1) return;
    if (stream->text)
        buffer_format(stream->text, "\t.p2align\t%u, 0\n", count_trailing_zeros(alignment));
    else
        mc_align(stream->section, alignment);
}

void stream_zeros(Stream *stream, uint64_t count) {
    if (!count) return;
    if (stream->text)
        buffer_format(stream->text, "\t.zero\t%llu\n", (unsigned long long)count);
    else
        mc_append_zeros(stream->section, count);
}

void stream_bytes(Stream *stream, String bytes) {
    if (!stream->text) return buffer_append_string(&stream->section->contents.bytes, bytes);
    while (bytes.length) {
        size_t length = MIN(bytes.length, BYTES_PER_LINE);
        bool is_terminated = length == bytes.length && !bytes.data[length - 1];
        buffer_append_text(stream->text, is_terminated ? "\t.asciz\t" : "\t.ascii\t");
        print_quoted(stream->text, (String){bytes.data, length - is_terminated});
        buffer_append_byte(stream->text, '\n');
        bytes = string_drop(bytes, length);
    }
}

void stream_value(Stream *stream, StreamValue value, unsigned size) {
    bool is_number = !value.symbol && !value.subtracted;
    if (stream->text) {
        static const char *const DIRECTIVES[] = {"\t.byte\t", "\t.short\t", "\t.long\t", "\t.quad\t"};
        value.addend = is_number ? (int64_t)(value.addend & low_mask(size * 8)) : (int32_t)value.addend;
        buffer_append_text(stream->text, DIRECTIVES[count_trailing_zeros(size)]);
        print_stream_value(stream, stream->text, value);
        return buffer_append_byte(stream->text, '\n');
    }
    McSection *section = stream->section;
    if (!is_number)
        mc_add_fixup(section,
                     (McFixup){mc_section_size(section), (uint8_t)(FIXUP_DATA8 + count_trailing_zeros(size)),
                               value.specifier, .addend = (int32_t)value.addend, value.symbol, value.subtracted});
    buffer_append_little_endian(&section->contents.bytes, is_number ? (uint64_t)value.addend : 0, size);
}

void stream_declare(Stream *stream, McSymbol *symbol, unsigned binding, unsigned visibility, unsigned type) {
    static const char *const BINDINGS[] = {[ELF_BINDING_GLOBAL] = ".globl", [ELF_BINDING_WEAK] = ".weak"};
    static const char *const VISIBILITIES[] = {
        [ELF_VISIBILITY_HIDDEN] = ".hidden", [ELF_VISIBILITY_PROTECTED] = ".protected"};
    static const char *const TYPES[] = {[ELF_SYMBOL_OBJECT] = "object",
                                        [ELF_SYMBOL_FUNCTION] = "function",
                                        [ELF_SYMBOL_TLS] = "tls_object",
                                        [ELF_SYMBOL_IFUNC] = "gnu_indirect_function"};
    if (binding) mc_bind_symbol(symbol, binding);
    if (visibility) symbol->visibility = (uint8_t)visibility;
    if (type) symbol->type = (uint8_t)type;
    Buffer *text = stream->text;
    if (!text) return;
    const char *directives[] = {BINDINGS[binding], VISIBILITIES[visibility]};
    for (size_t index = 0; index < COUNT_OF(directives); index++) {
        if (!directives[index]) continue;
        print_directive(text, directives[index], symbol->name);
        buffer_append_byte(text, '\n');
    }
    if (!type) return;
    print_directive(text, ".type", symbol->name);
    buffer_format(text, ",%%%s\n", TYPES[type]);
}

void stream_label(Stream *stream, McSymbol *symbol) {
    if (!stream->text) return mc_define_symbol(symbol, stream->section, mc_section_size(stream->section));
    print_symbol_name(stream->text, symbol->name);
    buffer_append_text(stream->text, ":\n");
}

void stream_equate(Stream *stream, McSymbol *symbol, StreamValue value) {
    if (stream->text) {
        print_directive(stream->text, ".set", symbol->name);
        buffer_append_text(stream->text, ", ");
        print_stream_value(stream, stream->text, value);
        return buffer_append_byte(stream->text, '\n');
    }
    if (symbol->definition != SYMBOL_UNDEFINED) fail_input("'%.*s' is defined twice", STRING_ARGUMENTS(symbol->name));
    symbol->definition = value.symbol ? SYMBOL_EQUATED : SYMBOL_ABSOLUTE;
    symbol->aliased = value.symbol;
    symbol->value = (uint32_t)value.addend;
}

void stream_common(Stream *stream, McSymbol *symbol, uint32_t size, uint32_t alignment) {
    if (stream->text) {
        print_directive(stream->text, ".comm", symbol->name);
        return buffer_format(stream->text, ",%u,%u\n", size, alignment);
    }
    symbol->definition = SYMBOL_COMMON;
    symbol->value = alignment;
    symbol->size = size;
}

void stream_size(Stream *stream, McSymbol *symbol, uint32_t size) {
    symbol->size = size;
    if (!stream->text) return;
    print_directive(stream->text, ".size", symbol->name);
    buffer_format(stream->text, ", %u\n", size);
}

void stream_end_symbol(Stream *stream, McSymbol *symbol) {
    if (!stream->text) return stream_size(stream, symbol, mc_section_size(stream->section) - symbol->value);
    print_directive(stream->text, ".size", symbol->name);
    buffer_append_text(stream->text, ", .-");
    print_symbol_name(stream->text, symbol->name);
    buffer_append_byte(stream->text, '\n');
}
