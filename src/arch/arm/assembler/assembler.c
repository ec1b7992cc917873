// Joins ARM's instructions and directives to the assembler's core.
#include "arch/arm/assembler/state.h"
#include "arch/arm/isa/fixups.h"

static void write_padding(uint64_t features, char *code, uint32_t size) {
    arm_store_padding(&(ArmSubtarget){features}, code, size);
}

static bool equals_in_any_case(String name, const char *other) {
    for (size_t index = 0; index < name.length; index++)
        if (to_lowercase(name.data[index]) != to_lowercase(other[index])) return false;
    return !other[name.length];
}

static unsigned find_specifier(String name, bool is_prefix) {
    for (unsigned specifier = ARM_SPECIFIER_NONE + 1; specifier < ARM_SPECIFIER_COUNT; specifier++)
        if (arm_specifier_is_prefix(specifier) == is_prefix && equals_in_any_case(name, arm_specifier_name(specifier)))
            return specifier;
    return ARM_SPECIFIER_NONE;
}

static int dwarf_register(Assembler *core, String name) {
    unsigned number = arm_find_register(arm_assembler_of(core), name);
    return number && number < ARM_Q0 ? (int)arm_dwarf_register(number) : -1;
}

static void end_text(Assembler *core) {
    ArmAssembler *assembler = arm_assembler_of(core);
    if (assembler->it_length && !core->is_measuring) fail_input("the text ends inside an IT block");
    for (uint32_t index = 0; index < core->touched.count; index++) {
        asm_switch_section(core, core->touched.items[index]->section);
        arm_emit_literals(core, 0);
    }
}

static const AssemblerTarget arm_assembler_target = {
    arm_read_instruction,
    arm_measure_instruction,
    arm_write_instruction,
    write_padding,
    find_specifier,
    dwarf_register,
    end_text,
    {arm_directives, arm_unwind_directives},
};

static void assemble_text(ArmAssembler *assembler, const ArmSubtarget *subtarget, Position start, String text,
                          bool is_divided) {
    Position outer = current_activity()->position;
    assembler->subtarget = *subtarget;
    assembler->is_divided = is_divided;
    arm_adopt_subtarget(assembler);
    asm_read(&assembler->core, start, text);
    asm_flush(&assembler->core);
    current_activity()->position = outer;
}

ArmAssembler *arm_assembler_create(McObject *object, ArmAttributes *attributes, const ArmSubtarget *subtarget,
                                   const TargetOptions *options, ArmAssemblyKind kind) {
    ArmAssembler *assembler = NEW(object->arena, ArmAssembler);
    asm_initialize(&assembler->core, object, &arm_assembler_target,
                   (AssemblerOptions){.is_inline = kind == ARM_ASSEMBLY_INLINE,
                                      .adds_it_blocks = kind != ARM_ASSEMBLY_FILE,
                                      .include_folders = options->include_folders.items,
                                      .include_folder_count = options->include_folders.count,
                                      .warn = options->warn,
                                      .note_file = options->note_file,
                                      .warning_context = options->warning_context});
    assembler->attributes = attributes;
    assembler->options = options;
    assembler->kind = kind;
    FOR_EACH(definition, &options->definitions) {
        if (!strchr(*definition, '=')) fail_usage("--defsym=%s: expected NAME=VALUE", *definition);
        assemble_text(assembler, subtarget, (Position){"--defsym", 1, 1}, string_from(*definition), false);
    }
    return assembler;
}

// A text that is assembled only to learn about it.
typedef struct {
    Arena *arena;
    const ArmSubtarget *subtarget;
    TargetOptions options;
    ArmAssemblyKind kind;
    String prelude, text;
    ArmAssemblyFacts facts;
    ArmAssembler *assembler;
} Trial;

static void run_trial(void *argument) {
    Trial *trial = argument;
    McObject *object = mc_object_create(trial->arena, &arm_object_target);
    trial->assembler =
        arm_assembler_create(object, NEW(trial->arena, ArmAttributes), trial->subtarget, &trial->options, trial->kind);
    trial->assembler->core.is_measuring = true;
    Position start = {"", 1, 1};
    assemble_text(trial->assembler, trial->subtarget, start, trial->prelude, trial->facts.is_divided);
    const McSection *code = object->sections.items[0];
    uint32_t before = mc_section_size(code);
    assemble_text(trial->assembler, trial->subtarget, start, trial->text, trial->facts.is_divided);
    trial->facts.size_bound = mc_section_size(code) - before;
}

// Tries unified syntax, and then divided if that is what was missing.
static bool try_text(Trial *trial) {
    trial->options.warn = trial->options.note_file = NULL;
    for (;;) {
        ArenaMark mark = arena_mark(trial->arena);
        Failure failure;
        bool has_succeeded = attempt(run_trial, trial, &failure);
        if (!has_succeeded && failure.kind != FAILURE_INPUT) fail_again(&failure);
        bool tries_again =
            !has_succeeded && !trial->facts.is_divided && trial->assembler && trial->assembler->has_needed_divided;
        arena_release(trial->arena, mark);
        if (!tries_again) return has_succeeded;
        trial->facts.is_divided = true;
    }
}

// GNU as starts in divided syntax and LLVM in unified. They differ only in Thumb-1's flags, so a text that names
// neither is taken as divided if any of its instructions exists only there.
void arm_assemble(ArmAssembler *assembler, const ArmSubtarget *subtarget, Position start, String text) {
    Trial trial = {assembler->core.arena, subtarget, *assembler->options, assembler->kind, .text = text};
    bool may_be_thumb1 =
        !ARM_HAS(subtarget, V6T2) || string_contains(text, STRING(".cpu")) || string_contains(text, STRING(".arch"));
    if (may_be_thumb1 && !string_contains(text, STRING(".syntax"))) try_text(&trial);
    assemble_text(assembler, subtarget, start, text, trial.facts.is_divided);
}

void arm_assembler_finish(ArmAssembler *assembler) {
    if (assembler->region.start) fail_at(assembler->region.position, "this .fnstart has no .fnend");
    if (assembler->core.frame) fail_at(assembler->core.frame_position, "this .cfi_startproc has no .cfi_endproc");
}

// A text may need a macro or a constant that other inline assembly defines. Its size is then a generous guess, which
// is safe, since the assembler checks every distance in the end.
ArmAssemblyFacts arm_examine_assembly(Arena *scratch, const ArmSubtarget *subtarget, const TargetOptions *options,
                                      String prelude, String text) {
    enum { GUESSED_STATEMENT_SIZE = 32 };
    Trial trial = {scratch, subtarget, *options, ARM_ASSEMBLY_INLINE, prelude, text};
    if (try_text(&trial)) return trial.facts;
    trial.facts.size_bound = GUESSED_STATEMENT_SIZE;
    for (size_t index = 0; index < text.length; index++)
        if (text.data[index] == '\n' || text.data[index] == ';') trial.facts.size_bound += GUESSED_STATEMENT_SIZE;
    return trial.facts;
}
