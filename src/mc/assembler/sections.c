// The directives that choose a section.
#include "mc/assembler/assembler.h"

void asm_switch_section(Assembler *assembler, McSection *section) {
    if (section->index >= assembler->drafts.count)
        vector_resize(assembler->arena, &assembler->drafts, section->index + 1);
    Draft **draft = &assembler->drafts.items[section->index];
    if (!*draft) {
        *draft = NEW(assembler->arena, Draft);
        **draft = (Draft){section, {.arena = assembler->arena}};
    }
    if (!(*draft)->is_touched) vector_push(assembler->arena, &assembler->touched, *draft);
    (*draft)->is_touched = true;
    assembler->sections = (SectionChoice){*draft, assembler->sections.current};
}

static void read_subsection(Assembler *assembler, UNUSED int variant) {
    if (scan_peek(&assembler->scanner) && asm_read_number(assembler, 0, INT32_MAX))
        fail_input("subsections are not supported");
}

enum { TEXT, DATA, BSS, RODATA };

static void read_usual_section(Assembler *assembler, int which) {
    static const char *const names[] = {[TEXT] = ".text", [DATA] = ".data", [BSS] = ".bss", [RODATA] = ".rodata"};
    read_subsection(assembler, 0);
    SectionDescription description = mc_default_section(string_from(names[which]));
    asm_switch_section(assembler, mc_section(assembler->object, &description));
}

static uint32_t flag_of_letter(char letter) {
    switch (letter) {
    case 'a': return ELF_FLAG_ALLOC;
    case 'w': return ELF_FLAG_WRITE;
    case 'x': return ELF_FLAG_EXECUTE;
    case 'e': return ELF_FLAG_EXCLUDE;
    case 'o': return ELF_FLAG_LINK_ORDER;
    case 'y': return ELF_FLAG_ARM_PURECODE;
    case 'G': return ELF_FLAG_GROUP;
    case 'M': return ELF_FLAG_MERGE;
    case 'R': return ELF_FLAG_RETAIN;
    case 'S': return ELF_FLAG_STRINGS;
    case 'T': return ELF_FLAG_TLS;
    case '?': return 0;
    default: fail_input("unknown section flag '%c'", letter);
    }
}

// Letters, or a number; '?' joins the group of the current section.
static void read_flags(Assembler *assembler, SectionDescription *description) {
    String letters = scan_string(&assembler->scanner, assembler->arena);
    Scanner number = {letters.data + 2, letters.data + letters.length};
    if (string_starts_with(letters, STRING("0x"))) {
        description->flags |= (uint32_t)scan_digits(&number, 16);
        letters = scan_rest(&number);
    }
    for (size_t index = 0; index < letters.length; index++) description->flags |= flag_of_letter(letters.data[index]);
    if (!string_contains(letters, STRING("?"))) return;
    description->group = assembler->sections.current->section->description.group;
    description->is_plain_group = assembler->sections.current->section->description.is_plain_group;
}

static uint32_t read_section_type(Assembler *assembler) {
    static const struct {
        const char *name;
        uint32_t type;
    } types[] = {
        {"progbits", ELF_SECTION_PROGBITS},
        {"nobits", ELF_SECTION_NOBITS},
        {"note", ELF_SECTION_NOTE},
        {"init_array", ELF_SECTION_INIT_ARRAY},
        {"fini_array", ELF_SECTION_FINI_ARRAY},
        {"preinit_array", ELF_SECTION_PREINIT_ARRAY},
        {"exidx", ELF_SECTION_ARM_EXIDX},
    };
    scan_accept(&assembler->scanner, '%');
    if (is_decimal_digit(scan_peek(&assembler->scanner))) return (uint32_t)asm_read_number(assembler, 0, UINT32_MAX);
    String name = asm_read_tagged_word(assembler);
    for (size_t index = 0; index < COUNT_OF(types); index++)
        if (string_is(name, types[index].name)) return types[index].type;
    fail_input("unknown section type '%.*s'", STRING_ARGUMENTS(name));
}

static String read_section_name(Assembler *assembler) {
    Scanner *scanner = &assembler->scanner;
    String name = scan_peek(scanner) == '"' ? scan_string(scanner, assembler->arena) : scan_until_separator(scanner);
    if (!name.length) scan_fail(scanner, "a name");
    return name;
}

// Reads a comma and `word`, if both come next.
static bool accept_option(Scanner *scanner, const char *word) {
    Scanner after = *scanner;
    if (!scan_accept(&after, ',') || !scan_accept_word(&after, word)) return false;
    *scanner = after;
    return true;
}

// "flags", %type, entry size, linked symbol, group, comdat, unique, number
static void read_section_details(Assembler *assembler, SectionDescription *description) {
    Scanner *scanner = &assembler->scanner;
    read_flags(assembler, description);
    if (scan_accept(scanner, ',') && scan_peek(scanner)) description->type = read_section_type(assembler);
    if (description->flags & ELF_FLAG_MERGE) {
        scan_expect(scanner, ',');
        description->entry_size = (uint32_t)asm_read_number(assembler, 0, UINT32_MAX);
    }
    if (description->flags & ELF_FLAG_LINK_ORDER) {
        scan_expect(scanner, ',');
        if (!scan_accept(scanner, '0')) description->link = asm_read_symbol(assembler);
    }
    if (description->flags & ELF_FLAG_GROUP) {
        scan_expect(scanner, ',');
        description->group = mc_symbol(assembler->object, read_section_name(assembler));
        description->is_plain_group = !accept_option(scanner, "comdat");
    }
    if (accept_option(scanner, "unique")) {
        scan_expect(scanner, ',');
        description->unique_id = (uint32_t)asm_read_number(assembler, 0, UINT32_MAX);
    }
}

static void read_section(Assembler *assembler, int is_pushed) {
    if (is_pushed) vector_push(assembler->arena, &assembler->section_stack, assembler->sections);
    SectionDescription description = mc_default_section(read_section_name(assembler));
    if (scan_accept(&assembler->scanner, ',')) {
        if (scan_peek(&assembler->scanner) == '"')
            read_section_details(assembler, &description);
        else
            read_subsection(assembler, 0);
    }
    McSection *section = mc_section(assembler->object, &description);
    section->description.flags |= description.flags & (ELF_FLAG_RETAIN | ELF_FLAG_ARM_PURECODE);
    asm_switch_section(assembler, section);
}

static void pop_section(Assembler *assembler, UNUSED int variant) {
    if (!assembler->section_stack.count) fail_input("there is no .pushsection before this");
    SectionChoice choice = vector_pop(&assembler->section_stack);
    asm_switch_section(assembler, choice.current->section);
    assembler->sections = choice;
}

static void return_to_previous(Assembler *assembler, UNUSED int variant) {
    if (!assembler->sections.previous) fail_input("there is no section before this one");
    asm_switch_section(assembler, assembler->sections.previous->section);
}

static void read_identification(Assembler *assembler, UNUSED int variant) {
    SectionChoice choice = assembler->sections;
    String text = scan_string(&assembler->scanner, assembler->arena);
    SectionDescription comment = {STRING(".comment"), ELF_SECTION_PROGBITS, ELF_FLAG_MERGE | ELF_FLAG_STRINGS, 1};
    asm_switch_section(assembler, mc_section(assembler->object, &comment));
    Draft *draft = assembler->sections.current;
    if (!draft->bytes.count && !mc_section_size(draft->section)) buffer_append_byte(&draft->bytes, '\0');
    buffer_append(&draft->bytes, text.data, text.length + 1);
    assembler->sections = choice;
}

const Directive asm_section_directives[] = {
    {".text", read_usual_section, TEXT},
    {".data", read_usual_section, DATA},
    {".bss", read_usual_section, BSS},
    {".rodata", read_usual_section, RODATA},
    {".section", read_section, false},
    {".pushsection", read_section, true},
    {".popsection", pop_section},
    {".previous", return_to_previous},
    {".subsection", read_subsection},
    {".ident", read_identification},
    {0},
};
