// Chooses the processor for the assembler and the disassembler, and runs them.
#include "driver/assemble.h"

#include "arch/arm/isa/disassembler.h"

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
