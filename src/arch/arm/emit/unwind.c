// Writes a function's entries in .ARM.exidx and .ARM.extab: as directives in text, and in an object as the words that
// an assembler would make of them. The language-specific data has the layout that GCC's personality routines read.
#include "arch/arm/emit/unwind.h"

#include "arch/arm/isa/unwind_opcodes.h"
#include "obj/leb128.h"

enum { ENCODING_ADDRESS = 0, ENCODING_ULEB128 = 1, ENCODING_WORD = 3, ENCODING_OMITTED = 0xff };

static const UnwindInfo *info_of(const CodeWriter *writer) {
    return writer->function->function->code->unwind;
}

// A list of doubles, from their units.
static uint32_t double_list(RegisterMask units) {
    uint32_t list = (uint32_t)(units >> 48) << 16;
    for (unsigned number = 0; number < 16; number++) list |= (uint32_t)(units >> (16 + 2 * number) & 1) << number;
    return list;
}

static void print_list(Buffer *text, const char *directive, Register first, uint32_t list) {
    buffer_format(text, "\t%s\t{", directive);
    FOR_EACH_BIT(number, list)
        buffer_format(text, "%s%s", arm_register_names[first + number], list >> number > 1 ? ", " : "}\n");
}

// With `text` it prints the step, and otherwise adds it to `unwind`.
static void describe_step(FrameStep step, Buffer *text, ArmUnwind *unwind) {
    uint32_t core = (uint16_t)step.registers;
    Register pointer = ARM_R0 + count_trailing_zeros(core);
    if (step.kind == FRAME_ALLOCATE) {
        if (text)
            buffer_format(text, "\t.pad\t#%u\n", step.amount);
        else
            arm_unwind_pad(unwind, (int32_t)step.amount);
    } else if (step.kind == FRAME_SET_POINTER) {
        if (text)
            buffer_format(text, "\t.setfp\t%s, sp, #%u\n", arm_register_names[pointer], step.amount);
        else
            arm_unwind_set_pointer(unwind, pointer, ARM_SP, (int32_t)step.amount);
    } else if (core) {
        if (text)
            print_list(text, ".save", ARM_R0, core);
        else
            arm_unwind_save(unwind, core);
    } else {
        if (text)
            print_list(text, ".vsave", ARM_D0, double_list(step.registers));
        else
            arm_unwind_save_doubles(unwind, double_list(step.registers));
    }
}

void arm_begin_unwind_entry(const CodeWriter *writer) {
    Buffer *text = writer->emitter->stream.text;
    const UnwindInfo *info = info_of(writer);
    if (!text) return;
    buffer_append_text(text, "\t.fnstart\n");
    for (uint32_t index = 0; info && index < info->step_count; index++) describe_step(info->steps[index], text, NULL);
}

// Where the layout is exact, distances are numbers. Around assembly they are words that the assembler works out.
typedef struct {
    bool is_exact;
    Buffer bytes; // the table if it is exact, and else its text
    uint32_t size;
} SiteTable;

static void add_distance(SiteTable *table, Place from, Place to) {
    if (table->is_exact)
        buffer_append_uleb128(&table->bytes, to.offset - from.offset);
    else
        buffer_format(&table->bytes, "\t.long\t.L%u-.L%u\n", to.label, from.label);
    table->size = table->is_exact ? table->bytes.count : table->size + 4;
}

static unsigned uleb128_size(uint32_t number) {
    return (bit_length(number | 1) + 6) / 7;
}

static SiteTable make_site_table(CodeWriter *writer, Place end) {
    const UnwindInfo *info = info_of(writer);
    const LaidFunction *function = writer->function;
    SiteTable table = {!function->function->code->has_assembly, {.arena = writer->layout->arena}};
    Place entry = label_place(writer, function->entry_label);
    FOR_EACH(site, &info->sites) {
        Place start = label_place(writer, function->first_label + site->label);
        add_distance(&table, entry, start);
        add_distance(&table, start,
                     site == &vector_last(&info->sites) ? end
                                                        : label_place(writer, function->first_label + site[1].label));
        add_distance(&table, entry,
                     site->landing_pad ? label_place(writer, function->first_label + site->landing_pad - 1) : entry);
        if (table.is_exact)
            buffer_append_uleb128(&table.bytes, site->action);
        else
            buffer_format(&table.bytes, "\t.uleb128\t%u\n", site->action);
        table.size += uleb128_size(site->action);
    }
    return table;
}

static void write_type(Emitter *emitter, const Symbol *type) {
    StreamValue value =
        type ? (StreamValue){object_symbol(emitter, type), .specifier = ARM_SPECIFIER_TARGET2} : (StreamValue){0};
    stream_value(&emitter->stream, value, 4);
}

// The types lie backward from a base that is aligned to a word, and the filters forward from it.
static void write_language_data(CodeWriter *writer, Place end) {
    Stream *stream = &writer->emitter->stream;
    const UnwindInfo *info = info_of(writer);
    SiteTable table = make_site_table(writer, end);
    Buffer header = {.arena = writer->layout->arena};
    bool has_types = info->caught_types.count || info->filters.count;
    buffer_append(&header, (char[]){(char)ENCODING_OMITTED, has_types ? ENCODING_ADDRESS : (char)ENCODING_OMITTED}, 2);
    if (has_types) {
        // The distance to the base is padded to a fixed width, since it has a say in its own alignment.
        uint32_t tables = 1 + uleb128_size(table.size) + table.size + info->actions.count;
        unsigned width = uleb128_size(tables + 3 + 4 * info->caught_types.count);
        uint32_t distance = (uint32_t)align_up(2 + width + tables, 4) - 2 - width + 4 * info->caught_types.count;
        for (unsigned byte = 0; byte < width; byte++)
            buffer_append_byte(&header, (char)((distance >> 7 * byte & 0x7f) | (byte + 1 < width ? 0x80 : 0)));
    }
    buffer_append_byte(&header, table.is_exact ? ENCODING_ULEB128 : ENCODING_WORD);
    buffer_append_uleb128(&header, table.size);
    stream_bytes(stream, buffer_string(&header));
    if (table.is_exact)
        stream_bytes(stream, buffer_string(&table.bytes));
    else
        buffer_append_string(stream->text, buffer_string(&table.bytes));
    stream_bytes(stream, buffer_string(&info->actions));
    stream_align(stream, 4);
    for (uint32_t index = info->caught_types.count; index--;)
        write_type(writer->emitter, info->caught_types.items[index]);
    FOR_EACH(type, &info->filters) write_type(writer->emitter, *type);
}

static McSymbol *personality_of(const CodeWriter *writer) {
    const UnwindInfo *info = info_of(writer);
    return info && info->has_landing_pads
               ? object_symbol(writer->emitter, writer->function->function->symbol->personality)
               : NULL;
}

static void print_entry(CodeWriter *writer, Buffer *text, Place end) {
    if (!info_of(writer)) buffer_append_text(text, "\t.cantunwind\n");
    if (personality_of(writer)) {
        buffer_append_text(text, "\t.personality\t");
        print_symbol_name(text, personality_of(writer)->name);
        buffer_append_text(text, "\n\t.handlerdata\n");
        write_language_data(writer, end);
    }
    buffer_append_text(text, "\t.fnend\n");
}

static void write_offset(Stream *stream, McSymbol *symbol, uint32_t addend) {
    stream_value(stream, (StreamValue){symbol, .addend = addend, .specifier = ARM_SPECIFIER_PREL31}, 4);
}

static uint32_t enter_table(Stream *stream, McSection *code, bool is_index) {
    stream_section(stream, arm_unwind_section(stream->object, code, is_index));
    stream_align(stream, 4);
    return mc_section_size(stream->section);
}

static void store_entry(CodeWriter *writer, Place end) {
    Stream *stream = &writer->emitter->stream;
    McSection *code = stream->section, *table = NULL;
    const UnwindInfo *info = info_of(writer);
    McSymbol *personality = personality_of(writer);
    ArmUnwindEntry entry = {.words = &(uint32_t){ARM_CANNOT_UNWIND}};
    if (info) {
        ArmUnwind unwind = {{.arena = writer->layout->arena}};
        for (uint32_t index = 0; index < info->step_count; index++) describe_step(info->steps[index], NULL, &unwind);
        entry = arm_unwind_finish(&unwind, personality ? ARM_PERSONALITY_CUSTOM : ARM_PERSONALITY_SMALLEST);
    }
    uint32_t table_offset = 0;
    if (entry.personality) {
        table_offset = enter_table(stream, code, false);
        table = stream->section;
        if (personality) write_offset(stream, personality, 0);
        for (uint32_t index = 0; index < entry.count; index++) stream_integer(stream, entry.words[index], 4);
        if (personality)
            write_language_data(writer, end);
        else
            stream_integer(stream, 0, 4); // an empty list of descriptors
    }
    uint32_t offset = enter_table(stream, code, true);
    if (info && !personality)
        mc_add_fixup(stream->section, (McFixup){offset, FIXUP_DATA32, ARM_SPECIFIER_DEPENDENCY,
                                                .symbol = arm_unwind_routine(stream->object, entry.personality)});
    write_offset(stream, code->symbol, object_symbol(writer->emitter, writer->function->function->symbol)->value);
    if (table)
        write_offset(stream, table->symbol, table_offset);
    else
        stream_integer(stream, entry.words[0], 4);
    stream_section(stream, code);
}

void arm_end_unwind_entry(CodeWriter *writer) {
    Place end = new_place(writer, writer->offset);
    if (writer->function->function->code->has_assembly) define_place(writer, end);
    if (writer->emitter->stream.text)
        print_entry(writer, writer->emitter->stream.text, end);
    else
        store_entry(writer, end);
}
