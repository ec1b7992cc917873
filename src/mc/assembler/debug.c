// The directives for debuggers: .file and .loc for the line table, and .cfi_* for call frames.
#include "mc/assembler/assembler.h"

enum { MAX_FILE_NUMBER = 1 << 20 };

static String read_checksum(Assembler *assembler) {
    Scanner *scanner = &assembler->scanner;
    String digits = scan_until_separator(scanner);
    if (!string_starts_with(digits, STRING("0x")) || digits.length > 2 + 2 * MD5_SIZE)
        fail_input("expected a checksum of 16 bytes");
    char *bytes = arena_allocate_zeroed(assembler->arena, MD5_SIZE);
    for (size_t place = 0; place + 2 < digits.length; place++) {
        char *byte = &bytes[MD5_SIZE - 1 - place / 2];
        *byte = (char)(*byte | (digit_value(digits.data[digits.length - 1 - place]) & 15) << place % 2 * 4);
    }
    return (String){bytes, MD5_SIZE};
}

// .file "name", or .file number ["folder"] "name" [md5 checksum]
static void read_file(Assembler *assembler, UNUSED int variant) {
    Scanner *scanner = &assembler->scanner;
    if (scan_peek(scanner) == '"') {
        assembler->object->source_name = scan_string(scanner, assembler->arena);
        return;
    }
    uint32_t number = (uint32_t)asm_read_number(assembler, 0, MAX_FILE_NUMBER);
    LineFile file = {.name = scan_string(scanner, assembler->arena)};
    if (scan_peek(scanner) == '"') file = (LineFile){file.name, scan_string(scanner, assembler->arena)};
    if (scan_accept_word(scanner, "md5")) file.checksum = read_checksum(assembler);
    if (scan_accept_word(scanner, "source")) scan_string(scanner, assembler->arena);
    mc_set_line_file(assembler->object, number, file);
}

static uint32_t read_decimal(Scanner *scanner) {
    if (!is_decimal_digit(scan_peek(scanner))) scan_fail(scanner, "a number");
    uint64_t number = scan_digits(scanner, 10);
    if (number > UINT32_MAX) fail_input("this number does not fit in 32 bits");
    return (uint32_t)number;
}

// GCC numbers the rows at one address, and refers to the numbers. Zero says that none is told from another.
static void read_view(Assembler *assembler) {
    if (!is_name_start(scan_peek(&assembler->scanner)))
        asm_read_number(assembler, 0, 0);
    else
        asm_assign_symbol(assembler, asm_read_symbol(assembler), asm_number_expression(assembler, 0));
}

static void read_location(Assembler *assembler, UNUSED int variant) {
    Scanner *scanner = &assembler->scanner;
    LineRow row = {.file = read_decimal(scanner)};
    row.line = read_decimal(scanner);
    if (is_decimal_digit(scan_peek(scanner))) row.column = read_decimal(scanner);
    while (scan_peek(scanner)) {
        if (scan_accept_word(scanner, "prologue_end"))
            row.flags |= LINE_ENDS_PROLOGUE;
        else if (scan_accept_word(scanner, "epilogue_begin"))
            row.flags |= LINE_BEGINS_EPILOGUE;
        else if (scan_accept_word(scanner, "is_stmt"))
            assembler->line_flags = read_decimal(scanner) ? LINE_IS_STATEMENT : 0;
        else if (scan_accept_word(scanner, "isa") || scan_accept_word(scanner, "discriminator"))
            read_decimal(scanner);
        else if (scan_accept_word(scanner, "view"))
            read_view(assembler);
        else if (!scan_accept_word(scanner, "basic_block"))
            scan_fail(scanner, "an option of .loc");
    }
    if (!assembler->is_measuring && !mc_has_line_file(assembler->object, row.file))
        fail_input("no .file has the number %u", row.file);
    row.flags |= assembler->line_flags;
    row.label = asm_label_here(assembler);
    mc_add_line(assembler->object, row);
}

static void start_frame(Assembler *assembler, UNUSED int variant) {
    if (assembler->frame) fail_input("the last .cfi_startproc has no .cfi_endproc");
    scan_accept_word(&assembler->scanner, "simple");
    assembler->frame = mc_start_call_frame(assembler->object, asm_label_here(assembler));
    assembler->frame_offset = 0;
    assembler->frame_position = current_activity()->position;
}

// Inline assembly may describe its own effect on a frame that nobody else describes.
static bool has_frame(Assembler *assembler) {
    if (!assembler->frame && !assembler->options.is_inline) fail_input("there is no .cfi_startproc before this");
    if (!assembler->frame)
        scan_rest(&assembler->scanner);
    else if (assembler->frame->start->section != assembler->sections.current->section)
        fail_input(".cfi_startproc was in another section");
    return assembler->frame != NULL;
}

static void end_frame(Assembler *assembler, UNUSED int variant) {
    if (has_frame(assembler)) assembler->frame->end = asm_label_here(assembler);
    assembler->frame = NULL;
}

static uint16_t read_frame_register(Assembler *assembler) {
    Scanner after = assembler->scanner;
    int number = assembler->target->dwarf_register(assembler, scan_name(&after));
    if (number < 0) return (uint16_t)asm_read_number(assembler, 0, UINT16_MAX);
    assembler->scanner = after;
    return (uint16_t)number;
}

static int32_t read_offset(Assembler *assembler) {
    return (int32_t)asm_read_number(assembler, INT32_MIN / 2, INT32_MAX / 2);
}

static void add_rule(Assembler *assembler, FrameRuleKind kind, uint16_t number, int32_t value) {
    if (kind == FRAME_RULE_BASE || kind == FRAME_RULE_BASE_OFFSET) assembler->frame_offset = value;
    if (kind == FRAME_RULE_SAVED && value % FRAME_DATA_ALIGNMENT)
        fail_input("a register must be saved at a multiple of 4");
    vector_push(assembler->arena, &assembler->frame->rules,
                (FrameRule){asm_label_here(assembler), 0, kind, number, value});
}

// What the variant of a directive adds to its kind of rule.
enum { KIND_MASK = 0xff, TAKES_REGISTER = 0x100, TAKES_OFFSET = 0x200, IS_RELATIVE = 0x400 };

static void read_rule(Assembler *assembler, int variant) {
    if (!has_frame(assembler)) return;
    FrameRuleKind kind = variant & KIND_MASK;
    uint16_t number = variant & TAKES_REGISTER ? read_frame_register(assembler) : 0;
    if (variant & TAKES_REGISTER && (variant & TAKES_OFFSET || kind == FRAME_RULE_IN_REGISTER))
        scan_expect(&assembler->scanner, ',');
    int64_t value = variant & TAKES_OFFSET           ? read_offset(assembler)
                    : kind == FRAME_RULE_IN_REGISTER ? read_frame_register(assembler)
                                                     : 0;
    if (variant & IS_RELATIVE)
        value += kind == FRAME_RULE_SAVED ? -(int64_t)assembler->frame_offset : assembler->frame_offset;
    add_rule(assembler, kind, number, (int32_t)value);
}

static void read_state(Assembler *assembler, int kind) {
    if (!has_frame(assembler)) return;
    IndexVector *offsets = &assembler->remembered_offsets;
    if (kind == FRAME_RULE_REMEMBER)
        vector_push(assembler->arena, offsets, (uint32_t)assembler->frame_offset);
    else if (offsets->count)
        assembler->frame_offset = (int32_t)vector_pop(offsets);
    else
        fail_input("there is no .cfi_remember_state before this");
    add_rule(assembler, kind, 0, 0);
}

static void read_escape(Assembler *assembler, UNUSED int variant) {
    if (!has_frame(assembler)) return;
    do add_rule(assembler, FRAME_RULE_BYTE, 0, (int32_t)asm_read_number(assembler, INT8_MIN, UINT8_MAX));
    while (scan_accept(&assembler->scanner, ','));
}

static void read_return_column(Assembler *assembler, UNUSED int variant) {
    if (has_frame(assembler)) assembler->frame->return_register = read_frame_register(assembler);
}

const Directive asm_debug_directives[] = {
    {".file", read_file},
    {".loc", read_location},
    {".cfi_startproc", start_frame},
    {".cfi_endproc", end_frame},
    {".cfi_def_cfa", read_rule, FRAME_RULE_BASE | TAKES_REGISTER | TAKES_OFFSET},
    {".cfi_def_cfa_register", read_rule, FRAME_RULE_BASE_REGISTER | TAKES_REGISTER},
    {".cfi_def_cfa_offset", read_rule, FRAME_RULE_BASE_OFFSET | TAKES_OFFSET},
    {".cfi_adjust_cfa_offset", read_rule, FRAME_RULE_BASE_OFFSET | TAKES_OFFSET | IS_RELATIVE},
    {".cfi_offset", read_rule, FRAME_RULE_SAVED | TAKES_REGISTER | TAKES_OFFSET},
    {".cfi_rel_offset", read_rule, FRAME_RULE_SAVED | TAKES_REGISTER | TAKES_OFFSET | IS_RELATIVE},
    {".cfi_register", read_rule, FRAME_RULE_IN_REGISTER | TAKES_REGISTER},
    {".cfi_restore", read_rule, FRAME_RULE_RESTORED | TAKES_REGISTER},
    {".cfi_undefined", read_rule, FRAME_RULE_UNDEFINED | TAKES_REGISTER},
    {".cfi_same_value", read_rule, FRAME_RULE_UNCHANGED | TAKES_REGISTER},
    {".cfi_remember_state", read_state, FRAME_RULE_REMEMBER},
    {".cfi_restore_state", read_state, FRAME_RULE_RECALL},
    {".cfi_escape", read_escape},
    {".cfi_return_column", read_return_column},
    // Call frames always go to .debug_frame, which has no use for these.
    {".cfi_sections", asm_ignore_directive},
    {".cfi_signal_frame", asm_ignore_directive},
    {".cfi_personality", asm_ignore_directive},
    {".cfi_lsda", asm_ignore_directive},
    // These mark functions for the stabs format.
    {".func", asm_ignore_directive},
    {".endfunc", asm_ignore_directive},
    {0},
};
