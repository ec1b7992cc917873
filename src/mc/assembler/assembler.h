// The part of a GNU-syntax assembler that is the same for every processor: statements, macros, conditionals,
// expressions, sections, symbols, data, and layout. A target adds instructions and its own directives.
//
// While a text is read, each section collects bytes, with fragments between them for what has no size yet. When the
// text ends, the fragments are sized until nothing changes, and everything is appended to the object.
#pragma once

#include "mc/assembler/expression.h"
#include "mc/assembler/options.h"
#include "mc/assembler/scanner.h"
#include "mc/call_frames.h"
#include "mc/line_table.h"

typedef struct Assembler Assembler;

// For the parameters that a directive has no use for.
#define UNUSED __attribute__((unused))

typedef struct {
    const char *name; // with its dot
    void (*run)(Assembler *assembler, int variant);
    int variant;
} Directive;

typedef enum { FRAGMENT_ALIGN, FRAGMENT_FILL, FRAGMENT_ORIGIN, FRAGMENT_LEB128, FRAGMENT_INSTRUCTION } FragmentKind;

typedef struct {
    uint8_t kind;
    bool is_signed; // FRAGMENT_LEB128
    bool pads_code; // FRAGMENT_ALIGN: with instructions that do nothing, rather than with `fill`
    uint8_t fill_size;
    uint32_t offset;  // how many of the section's collected bytes come before it
    uint32_t address; // in the section, by the latest layout
    uint32_t size;
    uint32_t alignment, most_padding;
    uint64_t fill;
    uint64_t features;            // the target's, where it stands
    const Expression *expression; // a count, an address, a number or an operand
    void *instruction;            // the target's
    Position position;
} Fragment;

// A point in a section whose address is not known yet.
typedef struct {
    uint32_t fragment_count; // how many come before it
    uint32_t offset;         // how many collected bytes do
} Place;

typedef struct {
    Place place;
    McSymbol *symbol; // null for a mark of content
    char content;
} PendingLabel;

typedef struct {
    Place place;
    uint8_t kind;
    const Expression *expression;
    Position position;
} PendingFixup;

// What the current text adds to one section.
typedef struct {
    McSection *section;
    Buffer bytes;
    VECTOR(Fragment) fragments;
    VECTOR(PendingLabel) labels;
    VECTOR(PendingFixup) fixups;
    char content; // what was marked last
    bool is_touched;
    void *literals; // the target's
} Draft;

typedef struct {
    // Reads the operands of an instruction. Returns false if there is no such mnemonic.
    bool (*read_instruction)(Assembler *assembler, String mnemonic);

    // The size that an instruction's fragment needs in the present layout, or the largest that it can have.
    uint32_t (*measure_instruction)(Assembler *assembler, const Fragment *fragment, const McSection *section,
                                    bool takes_largest);

    // Writes the instruction at that size. Returns the kind of fixup that its expression needs, if any.
    unsigned (*write_instruction)(Assembler *assembler, const Fragment *fragment, char *code);

    void (*write_padding)(uint64_t features, char *code, uint32_t size);

    // The number of the specifier in "symbol(name)", or with `is_prefix` in ":name:expression"; 0 if there is none.
    unsigned (*find_specifier)(String name, bool is_prefix);

    // DWARF's number for a register's name, or -1.
    int (*dwarf_register)(Assembler *assembler, String name);

    // Runs before the layout of each text.
    void (*end_text)(Assembler *assembler);

    const Directive *directives[2]; // each list ends with a null name
} AssemblerTarget;

typedef struct {
    Position position; // of the next line
    const char *next, *end, *line_start;
    uint32_t conditional_depth; // where it began
    bool is_macro;
    uint32_t first_line, repeated_lines; // of a text that is copies of one body
} Source;

typedef struct {
    String name, fallback;
    bool is_required, takes_rest;
} MacroParameter;

typedef struct {
    VECTOR(MacroParameter) parameters;
    String body;
    Position position;
} Macro;

typedef enum { BRANCH_TAKEN, BRANCH_SOUGHT, BRANCH_DONE } BranchState;

typedef struct {
    BranchState state;
    bool has_else;
    Position position;
} Conditional;

typedef struct {
    const Expression *expression; // what `.set` gave it last
    const String *formula;        // the text that `.eqv` gave it
    uint32_t fragment_count;      // of a label in the current text
    bool is_pending;              // its value is still to be settled
    bool is_in_thumb;             // a label in Thumb code
    bool is_declared_local;
    bool is_weak_reference; // a relocation names its target instead
} SymbolState;

typedef struct {
    McSymbol *symbol;
    const Expression *size; // null if its value is what waits
    Position position;
} PendingSymbol;

// The labels that a number stands for, backwards and forwards.
typedef struct {
    McSymbol *previous, *next;
} NumberedLabel;

typedef struct {
    Draft *current, *previous;
} SectionChoice;

struct Assembler {
    Arena *arena;
    McObject *object;
    const AssemblerTarget *target;
    AssemblerOptions options;
    uint64_t features;     // the target's
    ContentKind code_kind; // the instruction set
    bool next_label_is_thumb;
    bool is_measuring; // only sizes matter, and each is taken at its largest

    Scanner scanner;              // the rest of the current statement
    const char *statement_source; // where it starts in its source
    const char *statement_start;  // and where for the scanner, which differs if a comment was cut out of it
    uint32_t statement_column;
    VECTOR(Source) sources;
    VECTOR(Conditional) conditionals;
    VECTOR(const Directive *) directives;
    VECTOR(Macro) macros;
    StringMap directive_names, macro_names;
    uint32_t conditional_directive_count;
    uint32_t expansion_count;
    uint64_t expanded_bytes;

    SectionChoice sections;
    VECTOR(SectionChoice) section_stack;
    VECTOR(Draft *) drafts; // by the section's index
    VECTOR(Draft *) touched;

    VECTOR(SymbolState) symbols; // by the symbol's number
    VECTOR(PendingSymbol) pending_symbols;
    VECTOR(NumberedLabel) numbered_labels;
    bool has_named_number; // a numbered label, since this was last cleared
    IntegerMap label_numbers;

    CallFrame *frame; // between .cfi_startproc and .cfi_endproc
    Position frame_position;
    int32_t frame_offset;
    IndexVector remembered_offsets;
    uint8_t line_flags; // those of `.loc` that last
};

// assembler.c

void asm_initialize(Assembler *assembler, McObject *object, const AssemblerTarget *target, AssemblerOptions options);

// Reads `text`, starting in .text, and leaves the result in the drafts.
void asm_read(Assembler *assembler, Position start, String text);

// sources.c

// Drops a byte-order mark, and refuses what is not text.
String asm_checked_text(Position start, String text);

// Makes `text` the source of statements until it ends.
void asm_push_source(Assembler *assembler, Position start, String text, bool is_macro);

// Points the scanner, and the position of diagnostics, at the next statement of the innermost source.
bool asm_next_statement(Assembler *assembler);

// Skips labels, and reads the word after them, without acting on either.
String scan_first_word(Scanner *scanner);

// Reads a file's name, and returns its contents.
String asm_read_named_file(Assembler *assembler, const char **path);

// macros.c, conditionals.c

extern const Directive asm_macro_directives[], asm_conditional_directives[];

void asm_ignore_directive(Assembler *assembler, int variant);

// Counts one expansion to so many bytes of text against the limit on all of them.
void asm_charge_expansion(Assembler *assembler, uint64_t bytes);

// Returns false if there is no such macro.
bool asm_expand_macro(Assembler *assembler, String name);

static inline bool is_skipping(const Assembler *assembler) {
    return assembler->conditionals.count && vector_last(&assembler->conditionals).state != BRANCH_TAKEN;
}

// symbols.c

extern const Directive asm_symbol_directives[];

SymbolState *asm_symbol_state(Assembler *assembler, const McSymbol *symbol);

// Reads a name, which may be in quotes.
McSymbol *asm_read_symbol(Assembler *assembler);

// A word after '%' or '#', or in quotes.
String asm_read_tagged_word(Assembler *assembler);

// Reads "name, expression".
McSymbol *asm_read_assignment(Assembler *assembler);

// Both define the symbol here, but only the second can make it a Thumb function.
void asm_place_label(Assembler *assembler, McSymbol *symbol);
void asm_define_label(Assembler *assembler, McSymbol *symbol);

McSymbol *asm_label_here(Assembler *assembler);
void asm_define_numbered_label(Assembler *assembler, uint64_t number);
McSymbol *asm_find_numbered_label(Assembler *assembler, uint64_t number, bool is_forward);

// Returns the symbol that has the name from now on, which is a new one if something refers to the old value.
McSymbol *asm_assign_symbol(Assembler *assembler, McSymbol *symbol, const Expression *expression);

// Gives symbols the values and sizes that waited for the layout.
void asm_settle_symbols(Assembler *assembler);

// sections.c

extern const Directive asm_section_directives[];

void asm_switch_section(Assembler *assembler, McSection *section);

// data.c

extern const Directive asm_data_directives[];

// Appends `size` bytes to the current section, for the caller to fill.
char *asm_emit_bytes(Assembler *assembler, size_t size, ContentKind content);

// Asks for a fixup at the bytes that come next.
void asm_emit_fixup(Assembler *assembler, unsigned kind, const Expression *expression);

void asm_emit_value(Assembler *assembler, const Expression *expression, unsigned size);
void asm_emit_fragment(Assembler *assembler, Fragment fragment, ContentKind content);
void asm_emit_alignment(Assembler *assembler, uint32_t alignment, bool pads_code);
void asm_emit_fill(Assembler *assembler, const Expression *count, unsigned size, uint64_t value);
void asm_emit_origin(Assembler *assembler, const Expression *address, uint8_t fill);

// An alignment in bytes.
uint32_t asm_read_alignment(Assembler *assembler);

// Fills `size` bytes with copies of the low bytes of `value`.
void asm_store_repeated(char *bytes, uint64_t size, uint64_t value, unsigned value_size);

static inline Place place_in(const Draft *draft) {
    return (Place){draft->fragments.count, draft->bytes.count};
}

// debug.c

extern const Directive asm_debug_directives[];

// layout.c

// How many bytes an alignment adds at `address`.
uint32_t asm_padding_size(const Fragment *fragment, uint32_t address);

// Writes the bytes of an alignment, a fill or an origin.
void asm_write_fill(const Assembler *assembler, const Fragment *fragment, char *bytes);

// Sizes the fragments, and appends the drafts to the object's sections.
void asm_flush(Assembler *assembler);
