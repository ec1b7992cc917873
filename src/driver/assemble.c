// Chooses the processor for the assembler and the disassembler, and runs them.
#include "driver/assemble.h"

#include "arch/arm/assembler/assembler.h"
#include "arch/arm/isa/disassembler.h"
#include "arch/arm/isa/fixups.h"

static ArmSubtarget choose_subtarget(Arena *arena, const AssemblyOptions *options) {
    const TargetOptions *target = &options->target;
    ArmSubtarget subtarget =
        arm_subtarget_from_triple(string_from(options->triple ? options->triple : "armv7a-none-eabi"));
    if (options->architecture) arm_subtarget_set_architecture(&subtarget, string_from(options->architecture));
    Buffer unknown = {.arena = arena};
    arm_subtarget_apply_options(&subtarget, target, &unknown);
    arm_warn_of_features(target, &unknown);
    return subtarget;
}

SparseBuffer assemble(Arena *arena, Input input, const AssemblyOptions *options) {
    ArmSubtarget subtarget = choose_subtarget(arena, options);
    McObject *object = mc_object_create(arena, &arm_object_target);
    ArmAttributes *attributes = NEW(arena, ArmAttributes);
    ArmAssemblyKind kind = options->adds_it_blocks ? ARM_ASSEMBLY_FILE_WITH_IMPLICIT_IT : ARM_ASSEMBLY_FILE;
    ArmAssembler *assembler = arm_assembler_create(object, attributes, &subtarget, &options->target, kind);
    arm_assemble(assembler, &subtarget, (Position){input.name, 1, 1}, input.contents);
    arm_assembler_finish(assembler);
    if (options->has_no_executable_stack)
        mc_section(object, &(SectionDescription){STRING(".note.GNU-stack"), ELF_SECTION_PROGBITS});
    arm_attributes_write(attributes, object);
    current_activity()->position = (Position){input.name};
    SparseBuffer output = {.bytes.arena = arena};
    mc_object_write(object, &output);
    return output;
}

String disassemble(Arena *arena, Input input, const AssemblyOptions *options, const char *symbol) {
    ArmSubtarget subtarget = choose_subtarget(arena, options);
    bool is_chosen = options->triple || options->architecture || options->target.cpu;
    ElfFile file = elf_read(arena, input.name, input.contents);
    current_activity()->position = (Position){input.name};
    Buffer listing = {.arena = arena};
    arm_disassemble(&file, (ArmListingOptions){is_chosen ? &subtarget : NULL, string_from(symbol ? symbol : "")},
                    &listing);
    return buffer_string(&listing);
}
