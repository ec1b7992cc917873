// One way to write both objects and assembly text: each call either appends to an object's section or prints the
// directive that would. Symbols and sections are the object's in both cases.
#pragma once

#include "mc/object.h"

typedef struct {
    McObject *object;
    McSection *section; // the current one; null after foreign text, which may have changed it
    Buffer *text;       // null when writing the object
    const char *(*specifier_name)(unsigned specifier);
    bool is_assembled_here; // the text is no output, but goes to the assembler for the sake of inline assembly
} Stream;

// `symbol + addend - subtracted`, by way of the relocation that `specifier` names. Both symbols may be null.
typedef struct {
    McSymbol *symbol, *subtracted;
    int64_t addend;
    uint8_t specifier;
} StreamValue;

void stream_section(Stream *stream, McSection *section);

// Pads with zeros, in code too.
void stream_align(Stream *stream, uint32_t alignment);

void stream_zeros(Stream *stream, uint64_t count);
void stream_bytes(Stream *stream, String bytes);

// `size` is 1, 2 or 4, or 8 for a plain number.
void stream_value(Stream *stream, StreamValue value, unsigned size);

static inline void stream_integer(Stream *stream, uint64_t number, unsigned size) {
    stream_value(stream, (StreamValue){.addend = (int64_t)number}, size);
}

// Gives `symbol` its ELF binding, visibility and type.
void stream_declare(Stream *stream, McSymbol *symbol, unsigned binding, unsigned visibility, unsigned type);

void stream_label(Stream *stream, McSymbol *symbol);
void stream_equate(Stream *stream, McSymbol *symbol, StreamValue value);
void stream_common(Stream *stream, McSymbol *symbol, uint32_t size, uint32_t alignment);
void stream_size(Stream *stream, McSymbol *symbol, uint32_t size);

// The symbol reaches from its label to here.
void stream_end_symbol(Stream *stream, McSymbol *symbol);

// For targets that print more than these. A name is quoted if it needs to be.
void print_symbol_name(Buffer *text, String name);
void print_quoted(Buffer *text, String bytes);
void print_stream_value(const Stream *stream, Buffer *text, StreamValue value);
