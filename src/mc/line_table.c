// Writes the header of a line table, and one sequence for each section that has rows.
#include "mc/line_table.h"

#include "obj/dwarf.h"
#include "obj/leb128.h"

// The range of line steps that a special opcode covers. These are the values that most producers use.
enum { LINE_BASE = -5, LINE_RANGE = 14, OPCODE_BASE = 13, LAST_OPCODE = 255 };

void mc_set_line_file(McObject *object, uint32_t number, LineFile file) {
    if (number >= object->line_files.count) vector_resize(object->arena, &object->line_files, number + 1);
    object->line_files.items[number] = file;
}

bool mc_has_line_file(const McObject *object, uint32_t number) {
    return number < object->line_files.count && object->line_files.items[number].name.data;
}

void mc_add_line(McObject *object, LineRow row) {
    vector_push(object->arena, &row.label->section->lines, row);
}

// The table names folders by number. Number 0 is the one that the compiler ran in.
typedef struct {
    VECTOR(String) names;
    uint32_t *numbers; // for each file
} Folders;

static Folders number_folders(const McObject *object) {
    Folders folders = {.numbers = NEW_ARRAY(object->arena, uint32_t, object->line_files.count)};
    StringMap known = {0};
    vector_push(object->arena, &folders.names, object->line_files.items[0].folder);
    for (uint32_t index = 1; index < object->line_files.count; index++) {
        String folder = object->line_files.items[index].folder;
        if (!folder.length || string_equals(folder, folders.names.items[0])) continue;
        uint32_t *number = string_map_slot(object->arena, &known, folder);
        if (!*number) {
            *number = folders.names.count;
            vector_push(object->arena, &folders.names, folder);
        }
        folders.numbers[index] = *number;
    }
    return folders;
}

// An empty name would end a version 4 list.
static void append_file_name(Buffer *out, const LineFile *file) {
    buffer_append_terminated(out, file->name.length ? file->name : STRING("<unknown>"));
}

static void write_names_4(const McObject *object, const Folders *folders, Buffer *out) {
    for (uint32_t index = 1; index < folders->names.count; index++)
        buffer_append_terminated(out, folders->names.items[index]);
    buffer_append_byte(out, 0);
    for (uint32_t index = 1; index < object->line_files.count; index++) {
        append_file_name(out, &object->line_files.items[index]);
        buffer_append_uleb128(out, folders->numbers[index]);
        buffer_append_little_endian(out, 0, 2); // no time and no size
    }
    buffer_append_byte(out, 0);
}

static void write_names_5(const McObject *object, const Folders *folders, Buffer *out) {
    static const char formats[] = {DW_LNCT_path,  DW_FORM_string, DW_LNCT_directory_index,
                                   DW_FORM_udata, DW_LNCT_MD5,    DW_FORM_data16};
    buffer_append_byte(out, 1);
    buffer_append(out, formats, 2);
    buffer_append_uleb128(out, folders->names.count);
    FOR_EACH(folder, &folders->names) buffer_append_terminated(out, *folder);

    bool has_checksums = true;
    FOR_EACH(file, &object->line_files) has_checksums &= file->checksum.length == MD5_SIZE;
    buffer_append_byte(out, (char)(2 + has_checksums));
    buffer_append(out, formats, has_checksums ? 6 : 4);
    buffer_append_uleb128(out, object->line_files.count);
    for (uint32_t index = 0; index < object->line_files.count; index++) {
        append_file_name(out, &object->line_files.items[index]);
        buffer_append_uleb128(out, folders->numbers[index]);
        if (has_checksums) buffer_append_string(out, object->line_files.items[index].checksum);
    }
}

static void write_header(const McObject *object, Buffer *out) {
    // The size of an instruction, operations in one, is_stmt; the special opcodes; operands of the standard ones.
    static const signed char parameters[] = {1, 1, 1, LINE_BASE, LINE_RANGE, OPCODE_BASE, 0, 1, 1,
                                             1, 1, 0, 0,         0,          1,           0, 0, 1};
    bool is_version_5 = mc_has_line_file(object, 0);
    buffer_append_little_endian(out, is_version_5 ? 5 : 4, 2);
    if (is_version_5) buffer_append_little_endian(out, DWARF_ADDRESS_SIZE, 2);
    uint32_t start = dwarf_begin_length(out);
    buffer_append(out, parameters, sizeof parameters);
    Folders folders = number_folders(object);
    (is_version_5 ? write_names_5 : write_names_4)(object, &folders, out);
    dwarf_end_length(out, start);
}

static void append_operation(Buffer *out, uint8_t opcode, uint64_t operand) {
    buffer_append_byte(out, (char)opcode);
    buffer_append_uleb128(out, operand);
}

// Moves on by some lines and bytes, and adds a row: in one special opcode if possible.
static void advance(Buffer *out, int64_t lines, uint32_t bytes) {
    enum { CONSTANT_STEP = (LAST_OPCODE - OPCODE_BASE) / LINE_RANGE };
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        buffer_append_byte(out, DW_LNS_advance_line);
        buffer_append_sleb128(out, lines);
        lines = 0;
    }
    uint32_t opcode = (uint32_t)(lines - LINE_BASE + OPCODE_BASE);
    uint32_t most_bytes = (LAST_OPCODE - opcode) / LINE_RANGE;
    if (bytes > most_bytes + CONSTANT_STEP) {
        append_operation(out, DW_LNS_advance_pc, bytes);
        bytes = 0;
    } else if (bytes > most_bytes) {
        buffer_append_byte(out, DW_LNS_const_add_pc);
        bytes -= CONSTANT_STEP;
    }
    buffer_append_byte(out, (char)(opcode + bytes * LINE_RANGE));
}

static void write_sequence(McSection *table, const McSection *code) {
    Buffer *out = &table->contents.bytes;
    LineRow last = {.file = 1, .line = 1, .flags = LINE_IS_STATEMENT};
    uint32_t address = code->lines.items[0].label->value + code->lines.items[0].offset;
    buffer_append(out, (char[]){0, 1 + DWARF_ADDRESS_SIZE, DW_LNE_set_address}, 3);
    mc_append_address(table, code->symbol, (int32_t)address);
    FOR_EACH(row, &code->lines) {
        if (row->file != last.file) append_operation(out, DW_LNS_set_file, row->file);
        if (row->column != last.column) append_operation(out, DW_LNS_set_column, row->column);
        if ((row->flags ^ last.flags) & LINE_IS_STATEMENT) buffer_append_byte(out, DW_LNS_negate_stmt);
        if (row->flags & LINE_ENDS_PROLOGUE) buffer_append_byte(out, DW_LNS_set_prologue_end);
        if (row->flags & LINE_BEGINS_EPILOGUE) buffer_append_byte(out, DW_LNS_set_epilogue_begin);
        advance(out, (int64_t)row->line - last.line, row->label->value + row->offset - address);
        address = row->label->value + row->offset;
        last = *row;
    }
    append_operation(out, DW_LNS_advance_pc, mc_section_size(code) - address);
    buffer_append(out, (char[]){0, 1, DW_LNE_end_sequence}, 3);
}

void mc_write_line_table(McObject *object) {
    if (!object->line_files.count) return;
    McSection *table = mc_section(object, &(SectionDescription){STRING(".debug_line"), ELF_SECTION_PROGBITS});
    uint32_t start = dwarf_begin_length(&table->contents.bytes);
    write_header(object, &table->contents.bytes);
    FOR_EACH(section, &object->sections)
        if ((*section)->lines.count) write_sequence(table, *section);
    dwarf_end_length(&table->contents.bytes, start);
}
