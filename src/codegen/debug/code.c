// Writes the line table and the call frames beside the code: as .loc and .cfi directives in text, and straight into
// the object's tables otherwise.
#include "codegen/debug/writer.h"
#include "ir/annotations.h"
#include "ir/debug_info.h"
#include "mc/line_table.h"

bool has_debug_units(const Module *module) {
    const NamedMetadata *units = find_named_metadata(module, STRING("llvm.dbg.cu"));
    for (uint32_t index = 0; units && index < units->nodes.count; index++)
        if (debug_number(module, units->nodes.items[index], DI_COMPILE_UNIT, DI_COMPILE_UNIT_EMISSION_KIND))
            return true;
    return false;
}

McSection *debug_section(const DebugWriter *writer, const char *name) {
    SectionDescription description = {string_from(name), ELF_SECTION_PROGBITS};
    if (string_is(description.name, ".debug_str"))
        description = (SectionDescription){description.name, description.type, ELF_FLAG_MERGE | ELF_FLAG_STRINGS, 1};
    return mc_section(writer->emitter->stream.object, &description);
}

StreamValue debug_place(DebugWriter *writer) {
    Stream *stream = &writer->emitter->stream;
    if (!stream->text) return (StreamValue){stream->section->symbol, .addend = mc_section_size(stream->section)};
    McSymbol *label =
        mc_symbol(stream->object, string_format(writer->emitter->arena, ".Ldebug%u", writer->label_count++));
    stream_label(stream, label);
    return (StreamValue){label};
}

static String full_path(Arena *arena, LineFile file) {
    if (!file.folder.length) return file.name;
    return string_format(arena, "%.*s/%.*s", STRING_ARGUMENTS(file.folder), STRING_ARGUMENTS(file.name));
}

// LLVM's assembler drops any file that has the name of file 0, and then refuses its number. Nothing refers to file 0.
static String respelled(Arena *arena, String path) {
    const char *slash = memrchr(path.data, '/', path.length);
    String folder = {path.data, slash ? (size_t)(slash + 1 - path.data) : 0};
    String name = string_drop(path, folder.length);
    return string_format(arena, "%.*s./%.*s", STRING_ARGUMENTS(folder), STRING_ARGUMENTS(name));
}

static void declare_file(DebugWriter *writer, uint32_t number, LineFile file) {
    Stream *stream = &writer->emitter->stream;
    mc_set_line_file(stream->object, number, file);
    if (!stream->text) return;
    buffer_format(stream->text, "\t.file\t%u ", number);
    // Before version 5 the directive has no folder.
    if (writer->version < 5) file.name = full_path(writer->emitter->arena, file);
    if (!number) file.name = respelled(writer->emitter->arena, file.name);
    if (writer->version >= 5) print_quoted(stream->text, file.folder);
    buffer_append_byte(stream->text, ' ');
    print_quoted(stream->text, file.name);
    buffer_append_byte(stream->text, '\n');
}

static LineFile line_file(const Module *module, Metadata file) {
    String name = metadata_string(module, debug_node(module, file, DI_FILE, DI_FILE_NAME));
    String folder = metadata_string(module, debug_node(module, file, DI_FILE, DI_FILE_DIRECTORY));
    return (LineFile){string_starts_with(name, STRING("/")) ? STRING("") : folder,
                      name.length ? name : STRING("<unknown>")};
}

uint32_t debug_file_number(DebugWriter *writer, Metadata file) {
    Arena *arena = writer->emitter->arena;
    uint32_t *known = integer_map_slot(arena, &writer->files, file.index);
    if (*known) return *known;
    LineFile described = line_file(writer->emitter->module, file);
    String path = full_path(arena, described);
    uint32_t *number = string_map_slot(arena, &writer->file_numbers, path);
    if (!*number) declare_file(writer, *number = writer->file_numbers.count, described);
    return *known = *number;
}

DebugWriter *create_debug_writer(Emitter *emitter, uint8_t tls_specifier) {
    const Module *module = emitter->module;
    if (!has_debug_units(module)) return NULL;
    DebugWriter *writer = NEW(emitter->arena, DebugWriter);
    bool is_version_5 = metadata_integer(module, module_flag(module, STRING("Dwarf Version")), 4) >= 5;
    *writer = (DebugWriter){emitter, is_version_5 ? 5 : 4, tls_specifier};
    Metadata unit = find_named_metadata(module, STRING("llvm.dbg.cu"))->nodes.items[0];
    Metadata file = debug_node(module, unit, DI_COMPILE_UNIT, DI_COMPILE_UNIT_FILE);
    if (emitter->stream.text) buffer_append_text(emitter->stream.text, "\t.cfi_sections\t.debug_frame\n");
    LineFile first = {metadata_string(module, debug_node(module, file, DI_FILE, DI_FILE_DIRECTORY)),
                      line_file(module, file).name};
    if (is_version_5) declare_file(writer, 0, first);
    debug_file_number(writer, file);
    return writer;
}

Metadata file_of_scope(const Module *module, Metadata scope) {
    switch (metadata_at(module, scope)->kind) {
    case DI_LEXICAL_BLOCK: return debug_node(module, scope, DI_LEXICAL_BLOCK, DI_LEXICAL_BLOCK_FILE);
    case DI_FILE_SCOPE: return debug_node(module, scope, DI_FILE_SCOPE, DI_FILE_SCOPE_FILE);
    default: return debug_node(module, scope, DI_SUBPROGRAM, DI_SUBPROGRAM_FILE);
    }
}

static void add_line(DebugWriter *writer, Metadata scope, uint32_t line, uint32_t column, bool ends_prologue) {
    Stream *stream = &writer->emitter->stream;
    uint32_t file = debug_file_number(writer, file_of_scope(writer->emitter->module, scope));
    bool is_new_line = file != writer->last_file || line != writer->last_line;
    if (!is_new_line && column == writer->last_column && !ends_prologue) return;
    bool is_statement = line && (is_new_line || ends_prologue);
    writer->last_file = file;
    writer->last_line = line;
    writer->last_column = column;
    if (stream->text) {
        buffer_format(stream->text, "\t.loc\t%u %u %u%s is_stmt %u\n", file, line, column,
                      ends_prologue ? " prologue_end" : "", is_statement);
        return;
    }
    uint8_t flags = (is_statement ? LINE_IS_STATEMENT : 0) | (ends_prologue ? LINE_ENDS_PROLOGUE : 0);
    mc_add_line(stream->object,
                (LineRow){stream->section->symbol, mc_section_size(stream->section), file, line, column, flags});
}

static void add_rule(DebugWriter *writer, FrameRuleKind kind, uint16_t number, int32_t value) {
    Stream *stream = &writer->emitter->stream;
    if (!stream->text)
        vector_push(stream->object->arena, &writer->frame->rules,
                    (FrameRule){stream->section->symbol, mc_section_size(stream->section), kind, number, value});
    else if (kind == FRAME_RULE_RESTORED)
        buffer_format(stream->text, "\t.cfi_restore\t%u\n", number);
    else if (kind == FRAME_RULE_BASE_OFFSET)
        buffer_format(stream->text, "\t.cfi_def_cfa_offset\t%d\n", value);
    else
        buffer_format(stream->text, "\t.cfi_%s\t%u, %d\n", kind == FRAME_RULE_SAVED ? "offset" : "def_cfa", number,
                      value);
}

static void describe_frame(DebugWriter *writer, const DebugNote *note) {
    const FunctionNotes *notes = writer->notes;
    const DebugNote *last = &writer->last;
    uint16_t stack = writer->emitter->stream.object->target->stack_register;
    if (note->has_pointer != last->has_pointer)
        add_rule(writer, FRAME_RULE_BASE, note->has_pointer ? notes->pointer : stack,
                 (int32_t)(note->has_pointer ? notes->pointer_depth : note->depth));
    else if (!note->has_pointer && note->depth != last->depth)
        add_rule(writer, FRAME_RULE_BASE_OFFSET, 0, (int32_t)note->depth);
    if (note->depth == last->depth) return;
    FOR_EACH(saved, &notes->saved) {
        bool is_saved = saved->depth <= note->depth;
        if (is_saved != (saved->depth <= last->depth))
            add_rule(writer, is_saved ? FRAME_RULE_SAVED : FRAME_RULE_RESTORED, saved->number, -(int32_t)saved->depth);
    }
}

static McSymbol *symbol_here(const Stream *stream) {
    McSymbol *symbol = mc_temporary_symbol(stream->object);
    mc_define_symbol(symbol, stream->section, mc_section_size(stream->section));
    return symbol;
}

void begin_debug_function(DebugWriter *writer, FunctionNotes *notes) {
    Emitter *emitter = writer->emitter;
    Stream *stream = &emitter->stream;
    writer->notes = notes;
    writer->last = (DebugNote){0};
    writer->last_file = 0;
    notes->addresses = NEW_UNINITIALIZED(emitter->arena, StreamValue, notes->notes.count + 1);
    if (stream->text)
        buffer_append_text(stream->text, "\t.cfi_startproc\n");
    else
        writer->frame = mc_start_call_frame(stream->object, symbol_here(stream));
    uint64_t line = debug_number(emitter->module, notes->subprogram, DI_SUBPROGRAM, DI_SUBPROGRAM_SCOPE_LINE);
    if (!line) line = debug_number(emitter->module, notes->subprogram, DI_SUBPROGRAM, DI_SUBPROGRAM_LINE);
    // Code that has no source must not seem to be the end of the function before it.
    const FunctionNotes *model =
        notes->subprogram.index || !writer->functions.count ? notes : vector_last(&writer->functions);
    if (model->subprogram.index) add_line(writer, model->subprogram, (uint32_t)line, 0, false);
    if (notes->subprogram.index) vector_push(emitter->arena, &writer->functions, notes);
    reach_debug_note(writer, 0);
}

void reach_debug_note(DebugWriter *writer, uint32_t position) {
    FunctionNotes *notes = writer->notes;
    if (position < notes->reached) return;
    StreamValue address = debug_place(writer);
    bool ends_prologue = false;
    for (; notes->reached <= position; notes->reached++) {
        notes->addresses[notes->reached] = address;
        ends_prologue |= notes->reached < notes->notes.count && notes->notes.items[notes->reached].ends_prologue;
    }
    if (position == notes->notes.count) return;
    const DebugNote *note = &notes->notes.items[position];
    describe_frame(writer, note);
    writer->last = *note;
    if (!note->location.index || !notes->subprogram.index) return;
    const SourceLocation *location = interned_data(writer->emitter->module, note->location);
    add_line(writer, location->scope, location->line, location->column, ends_prologue);
}

void end_debug_function(DebugWriter *writer) {
    Stream *stream = &writer->emitter->stream;
    reach_debug_note(writer, writer->notes->notes.count);
    if (stream->text)
        buffer_append_text(stream->text, "\t.cfi_endproc\n");
    else
        writer->frame->end = symbol_here(stream);
}
