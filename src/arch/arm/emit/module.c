// Writes a whole module: attributes, the module's assembly, the functions section by section, and the data.
#include "arch/arm/assembler/assembler.h"
#include "arch/arm/emit/emit.h"
#include "arch/arm/emit/share.h"
#include "arch/arm/emit/write.h"
#include "arch/arm/isa/processors.h"
#include "arch/arm/lower/target.h"
#include "codegen/debug/writer.h"
#include "ir/symbol_order.h"
#include "ir/techniques.h"

// Functions are laid out together up to about this many bytes, so that every branch between them reaches.
enum { LARGEST_GROUP = 1 << 20 };

typedef struct {
    Emitter emitter;
    const ArmSubtarget *subtarget; // the module's
    ArmSubtarget announced;        // what the text has told the assembler
    ArmAttributes attributes;
    ArmAssembler *assembler; // made on first need
    uint32_t next_label;
    uint32_t offset; // in the current section, from a word boundary if `is_offset_known`
    bool is_offset_known;
    bool has_unwind_index;
    Arena arena, scratch;

    Module *module;
    const Target *target;
    SparseBuffer *output;
} ModuleWriter;

static uint32_t code_flags(const MachineFunction *function) {
    return ARM_HAS(arm_subtarget_of(function->target), EXECUTE_ONLY) ? ELF_FLAG_ARM_PURECODE : 0;
}

static void assemble(ModuleWriter *writer, const ArmSubtarget *subtarget, const char *origin, String text) {
    if (!writer->assembler)
        writer->assembler = arm_assembler_create(writer->emitter.stream.object, &writer->attributes, subtarget,
                                                 writer->emitter.options, ARM_ASSEMBLY_INLINE);
    arm_assemble(writer->assembler, subtarget, (Position){origin, 1, 1}, text);
    writer->emitter.stream.section = NULL;
}

static void print_instruction_set(Buffer *text, const ArmSubtarget *subtarget) {
    buffer_append_text(text, arm_is_thumb(subtarget) ? "\t.thumb\n" : "\t.arm\n");
}

// Tells the assembler of the processor and instruction set of the functions that follow.
static void announce(ModuleWriter *writer, const ArmSubtarget *subtarget) {
    Buffer *text = writer->emitter.stream.text;
    uint64_t changed = writer->announced.features ^ subtarget->features;
    if (changed & (ARM_FEATURE(THUMB_MODE) - 1)) arm_attributes_print(&(ArmAttributes){0}, subtarget, text);
    if (changed) print_instruction_set(text, subtarget);
    writer->announced = *subtarget;
}

static void write_module_assembly(ModuleWriter *writer) {
    Buffer *text = writer->emitter.stream.text;
    String assembly = writer->module->assembly;
    if (!assembly.length) return;
    if (!text) return assemble(writer, writer->subtarget, "<module assembly>", assembly);
    buffer_append_text(text, "\t.text\n");
    buffer_append_string(text, assembly);
    buffer_append_text(text, "\n\t.syntax\tunified\n");
    print_instruction_set(text, writer->subtarget);
}

static uint32_t function_alignment(const MachineFunction *function) {
    return (uint32_t)MAX(function->symbol->alignment, function->has_odd_address ? 2 : 4);
}

static bool can_follow(const Emitter *emitter, const MachineFunction *first, const MachineFunction *next) {
    return section_of(emitter, first->symbol) == section_of(emitter, next->symbol) && first->goal >= GOAL_SIZE &&
           next->goal >= GOAL_SIZE && !first->code->has_assembly && !next->code->has_assembly &&
           arm_subtarget_of(first->target)->features == arm_subtarget_of(next->target)->features &&
           function_alignment(next) == (next->has_odd_address ? 2 : 4) &&
           uses_technique(first->module, TECHNIQUE_JOINT_LAYOUT);
}

// Literals are aligned to words, so a group that has any must know where in a word it starts.
static void align_group(ModuleWriter *writer, const Layout *layout, bool starts_section) {
    uint32_t alignment = function_alignment(layout->members[0]);
    if (starts_section) writer->is_offset_known = false;
    for (uint32_t member = 0; member < layout->member_count && !writer->is_offset_known; member++) {
        const MachineFunction *function = layout->members[member];
        bool may_jump_through_stack = arm_is_thumb1(arm_subtarget_of(function->target)) &&
                                      (layout->member_count > 1 || function->code_size > 512);
        if (function->code->has_literals || may_jump_through_stack) alignment = MAX(alignment, 4);
    }
    stream_align(&writer->emitter.stream, alignment);
    if (alignment < 4) return;
    writer->is_offset_known = true;
    writer->offset = 0;
}

static void write_group(ModuleWriter *writer, const MachineFunction *const *members, uint32_t count) {
    Stream *stream = &writer->emitter.stream;
    const MachineFunction *first = members[0];
    const ArmSubtarget *subtarget = arm_subtarget_of(first->target);
    McSection *section = section_of(&writer->emitter, first->symbol);
    *current_activity() = (Activity){first->symbol->position, first->symbol->name.data, current_activity()->pass};
    bool starts_section = stream->section != section;
    Buffer assembly = {.arena = &writer->arena};
    if (stream->text) {
        announce(writer, subtarget);
    } else if (first->code->has_assembly) {
        *stream = (Stream){stream->object, .text = &assembly, stream->specifier_name, .is_assembled_here = true};
        buffer_append_text(&assembly, "\t.syntax\tunified\n");
    }

    stream_section(stream, section);
    Layout layout = {&writer->scratch, members, count};
    align_group(writer, &layout, starts_section);
    layout.start = writer->offset;
    arm_lay_out(&layout);
    writer->next_label = arm_write_code(&writer->emitter, &layout, writer->next_label, writer->has_unwind_index);
    writer->offset = layout.offsets[layout.items.count] % 4;
    arena_reset(&writer->scratch);

    if (!first->code->has_assembly) return;
    stream->section = NULL;
    if (stream->text != &assembly) return;
    stream->text = NULL;
    current_activity()->function = NULL; // the text's line markers name it
    assemble(writer, subtarget, "<inline assembly>", buffer_string(&assembly));
}

static void write_functions(ModuleWriter *writer) {
    SymbolVector symbols = definitions_by_section(&writer->emitter, SYMBOL_FUNCTION);
    const MachineFunction **functions = NEW_UNINITIALIZED(&writer->arena, const MachineFunction *, symbols.count);
    for (uint32_t index = 0; index < symbols.count; index++) {
        functions[index] = symbols.items[index]->machine_code;
        writer->has_unwind_index |= functions[index]->code->unwind != NULL;
    }
    for (uint32_t first = 0, end; first < symbols.count; first = end) {
        uint64_t size = functions[first]->code_size;
        for (end = first + 1; end < symbols.count && can_follow(&writer->emitter, functions[first], functions[end]);
             end++)
            if ((size += functions[end]->code_size) > LARGEST_GROUP) break;
        if (end - first > 1 && !functions[first]->symbol->section.length && function_alignment(functions[first]) == 2)
            arm_order_for_tail_calls(functions + first, end - first, &writer->scratch);
        write_group(writer, functions + first, end - first);
    }
    current_activity()->function = NULL;
    if (writer->emitter.stream.text) announce(writer, writer->subtarget);
}

static void share_code(ModuleWriter *writer) {
    SymbolVector symbols = symbols_in_fixed_order(writer->module, &writer->arena), functions = {0};
    FOR_EACH(symbol, &symbols)
        if (arm_may_share(*symbol)) vector_push(&writer->arena, &functions, *symbol);
    if (uses_technique(writer->module, TECHNIQUE_FOLD_FUNCTIONS))
        arm_fold_functions(writer->module, functions, &writer->arena);
    if (uses_technique(writer->module, TECHNIQUE_OUTLINE))
        arm_outline(writer->module, functions, writer->emitter.options, &writer->arena, &writer->scratch);
    if (uses_technique(writer->module, TECHNIQUE_EMBED_CONSTANTS)) arm_embed_constants(writer->module, &writer->arena);
}

// Without its folders: GNU ld takes a name that starts with ".." for a local label, and drops it.
static String without_folders(String name) {
    for (String rest = name; rest.length;) name = string_split(&rest, '/');
    return name;
}

static String source_name_of(const Module *module) {
    return module->source_files.count > 1 ? STRING("(whole program)") : without_folders(module->source_filename);
}

// Lets a report on the linked image tell where each symbol came from.
static void note_source_files(ModuleWriter *writer) {
    const Module *module = writer->module;
    String *names = NEW_ARRAY(&writer->arena, String, module->source_files.count);
    IntegerMap numbers = {0};
    for (uint32_t index = 0; index < module->source_files.count; index++) {
        names[index] = without_folders(module->source_files.items[index].name);
        *integer_map_slot(&writer->arena, &numbers, (uintptr_t)module->source_files.items[index].input) = index + 1;
    }
    FOR_EACH(symbol, &writer->emitter.order) {
        uint32_t number = integer_map_get(&numbers, (uintptr_t)(*symbol)->position.file);
        if (number && is_emitted(*symbol)) object_symbol(&writer->emitter, *symbol)->source_name = &names[number - 1];
    }
}

static void print_preamble(ModuleWriter *writer, Buffer *text) {
    arm_attributes_print(&writer->attributes, writer->subtarget, text);
    if (writer->module->source_filename.length) {
        buffer_append_text(text, "\t.file\t");
        print_quoted(text, source_name_of(writer->module));
        buffer_append_byte(text, '\n');
    }
    print_instruction_set(text, writer->subtarget);
}

// The module's processor is that of its first function. Others' floating-point units count too, as they would for a
// linker. Their architectures must not: code for a later one may run only after a test, but the linker's veneers
// always.
static void set_attributes(ModuleWriter *writer) {
    ArmSubtarget subtarget = *writer->subtarget;
    if (writer->module->input_count > 1 || !ARM_HAS(&subtarget, VFP2)) {
        FOR_EACH_SYMBOL(symbol, writer->module)
            if (symbol->kind == SYMBOL_FUNCTION && is_emitted(symbol))
                subtarget.features |= arm_subtarget_of(symbol->machine_code->target)->features & ARM_FPU_FEATURES;
    }
    arm_attributes_set_module(&writer->attributes, &subtarget, arm_target(writer->target)->abi);
}

static void write_module(void *context) {
    ModuleWriter *writer = context;
    Stream *stream = &writer->emitter.stream;
    stream->object = mc_object_create(&writer->arena, &arm_object_target);
    stream->object->source_name = source_name_of(writer->module);
    set_attributes(writer);
    if (stream->text) print_preamble(writer, stream->text);

    share_code(writer);
    plan_emission(&writer->emitter);
    write_module_assembly(writer);
    writer->emitter.debug = create_debug_writer(&writer->emitter, ARM_SPECIFIER_TLSLDO);
    write_functions(writer);
    emit_data(&writer->emitter);
    if (writer->emitter.debug) finish_debug_information(writer->emitter.debug);
    finish_emission(&writer->emitter);
    // This empty section tells a Linux linker that the code needs no executable stack.
    SectionDescription note = {STRING(".note.GNU-stack"), ELF_SECTION_PROGBITS};
    if (writer->subtarget->is_linux) stream_section(stream, mc_section(stream->object, &note));
    if (stream->text) return;

    if (writer->module->source_files.count > 1) note_source_files(writer);
    if (writer->assembler) arm_assembler_finish(writer->assembler);
    arm_attributes_write(&writer->attributes, stream->object);
    mc_object_write(stream->object, writer->output);
}

static void write_with_scratch(void *context) {
    with_arena(&((ModuleWriter *)context)->scratch, write_module, context);
}

void arm_emit(Module *module, const Target *target, const TargetOptions *options, OutputKind kind,
              SparseBuffer *output) {
    const ArmSubtarget *subtarget = arm_subtarget_of(target);
    ModuleWriter writer = {
        .subtarget = subtarget, .announced = *subtarget, .module = module, .target = target, .output = output};
    writer.arena = writer.scratch = arena_for(module);
    writer.emitter =
        (Emitter){{.text = kind == OUTPUT_ASSEMBLY ? &output->bytes : NULL, .specifier_name = arm_specifier_name},
                  module,
                  &writer.arena,
                  options,
                  arm_target(target)->relocation_model != RELOCATION_STATIC,
                  ARM_SPECIFIER_TARGET1,
                  code_flags};
    with_arena(&writer.arena, write_with_scratch, &writer);
}
