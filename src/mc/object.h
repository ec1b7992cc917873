// An object file under construction: sections that only grow, symbols, and fixups. The compiler and the assembler
// both append finished bytes. When the object is written, each fixup is either resolved or made a relocation.
// An object belongs to one thread.
#pragma once

#include "base/failure.h"
#include "base/map.h"
#include "base/sparse.h"
#include "obj/elf.h"

typedef struct McSection McSection;
typedef struct McSymbol McSymbol;

typedef enum {
    SYMBOL_UNDEFINED,
    SYMBOL_IN_SECTION, // `value` is its offset
    SYMBOL_ABSOLUTE,
    SYMBOL_COMMON,  // `value` is its alignment
    SYMBOL_EQUATED, // stands `value` bytes after `aliased`, which may be defined later
} SymbolDefinition;

// The strongest way in which something refers to a symbol. A weak use is one through `.weakref`.
typedef enum { USE_NONE, USE_WEAK, USE_DIRECT } SymbolUse;

// Set the type, visibility, size and is_thumb directly. A local symbol that is never defined becomes global, or weak if
// its use is. One whose name is empty or starts with ".L" stays out of the symbol table unless a relocation needs it.
struct McSymbol {
    String name;
    McSection *section;
    McSymbol *aliased;
    const String *source_name; // in an object that is made from several files, or null
    uint32_t value;
    uint32_t size;
    uint8_t definition;
    uint8_t binding, type, visibility; // ELF_BINDING_, ELF_SYMBOL_, ELF_VISIBILITY_
    bool is_thumb;                     // a Thumb function: its address has bit 0 set, though `value` has not
    bool is_in_relocation;
    bool is_unlisted; // treated as if its name started with ".L"
    uint8_t use;
    uint32_t number;      // in the object's list
    uint32_t table_index; // set on writing
};

typedef enum { FIXUP_NONE, FIXUP_DATA8, FIXUP_DATA16, FIXUP_DATA32, FIRST_TARGET_FIXUP } FixupKind;

// Asks for `symbol + addend - subtracted` at a place whose field is zero. Branches and pc-relative loads name just
// their target: the distance, and the pipeline's bias, follow from the kind.
typedef struct {
    uint32_t offset;
    uint8_t kind;
    uint8_t specifier; // the target's
    bool is_relative;  // the place itself is subtracted too
    int32_t addend;
    McSymbol *symbol;
    McSymbol *subtracted;     // null, or in the section of `symbol` or of the fixup
    const Position *position; // for diagnostics; may be null
} McFixup;

// What the bytes from some offset on are. Each is the letter of its mapping symbol.
typedef enum { CONTENT_ARM = 'a', CONTENT_DATA = 'd', CONTENT_THUMB = 't' } ContentKind;

typedef struct {
    uint32_t offset;
    char kind;
} ContentMark;

// Sections are the same if name, group, link and unique_id are.
typedef struct {
    String name;
    uint32_t type, flags; // ELF_SECTION_, ELF_FLAG_; the flags for a group and a link are added
    uint32_t entry_size;
    uint32_t unique_id;
    McSymbol *group;     // the signature of its group, or null
    bool is_plain_group; // the group is not a COMDAT
    McSymbol *link;      // for ELF_FLAG_LINK_ORDER: a symbol in the section that this one follows
} SectionDescription;

struct McSection {
    SectionDescription description;
    uint32_t alignment;
    SparseBuffer contents; // one gap, in an ELF_SECTION_NOBITS
    VECTOR(McFixup) fixups;
    VECTOR(ContentMark) marks;
    VECTOR(struct LineRow) lines;
    McSymbol *symbol;    // stands for its start
    McSection *same_key; // the next one in its hash chain
    uint32_t index;      // in the object's list
};

// What a fixup comes to. The target fills in the field, and says which relocation it needs, if any.
typedef struct {
    bool is_needed;
    uint8_t type;
    McSymbol *symbol;
} McRelocation;

typedef struct {
    uint16_t machine;
    uint16_t stack_register, return_register; // by DWARF's numbers
    // `fixup` has no subtracted symbol any more, and its symbol is null for a plain number.
    McRelocation (*resolve_fixup)(McSection *section, const McFixup *fixup);
} McTarget;

// A further name for `symbol`, such as "open@V1". It replaces the symbol's own if that is undefined, or on request.
typedef struct {
    McSymbol *symbol;
    String name, version;
    uint8_t at_signs; // 2 marks the default version; 3 does so only for a definition
    bool replaces;
} McVersion;

typedef struct {
    Arena *arena;
    const McTarget *target;
    uint32_t flags;     // for the ELF header
    String source_name; // for the file symbol; may be empty
    VECTOR(McSection *) sections;
    VECTOR(McSymbol *) symbols;
    VECTOR(McVersion) versions;
    VECTOR(struct LineFile) line_files; // by number
    VECTOR(struct CallFrame *) call_frames;
    IntegerMap section_keys;
    StringMap symbol_names;
} McObject;

McObject *mc_object_create(Arena *arena, const McTarget *target);

// Finds or adds. The name is copied.
McSection *mc_section(McObject *object, const SectionDescription *description);
McSymbol *mc_symbol(McObject *object, String name);

// Null if nothing has named it yet.
McSymbol *mc_find_symbol(const McObject *object, String name);

// The type and flags that a section has by its name alone, such as ".bss.x" or ".init_array".
SectionDescription mc_default_section(String name);

// A new symbol that has no name.
McSymbol *mc_temporary_symbol(McObject *object);

// Passes the name and the attributes of `old` to a new, undefined symbol. What refers to `old` keeps its value.
McSymbol *mc_supersede_symbol(McObject *object, McSymbol *old);

// As in GNU as, weak wins over global in either order.
static inline void mc_bind_symbol(McSymbol *symbol, unsigned binding) {
    if (binding != ELF_BINDING_GLOBAL || symbol->binding == ELF_BINDING_LOCAL) symbol->binding = (uint8_t)binding;
}

// Refuses a second definition.
void mc_define_symbol(McSymbol *symbol, McSection *section, uint32_t offset);

static inline uint32_t mc_section_size(const McSection *section) {
    return sparse_size(&section->contents);
}

// Refuses a section that would be too large with `count` more bytes.
void mc_check_room(const McSection *section, uint64_t count);

void mc_append_zeros(McSection *section, uint64_t count);

// Pads with zeros to a multiple of `alignment`, a power of two, and raises the section's own alignment to it.
void mc_align(McSection *section, uint32_t alignment);

static inline void mc_add_fixup(McSection *section, McFixup fixup) {
    vector_push(section->contents.bytes.arena, &section->fixups, fixup);
}

// Appends a word that holds `symbol + addend`.
void mc_append_address(McSection *section, McSymbol *symbol, int32_t addend);

// Says what the bytes from `offset` on are. Offsets must not decrease. Repeats cost nothing, and a section that holds
// no code gets no mapping symbols.
void mc_mark_content(McSection *section, uint32_t offset, ContentKind kind);

// Resolves the fixups and writes the ELF file to `output`, which is empty.
void mc_object_write(McObject *object, SparseBuffer *output);
