// The assembler for GNU syntax, which serves `thimble as`, module assembly and inline assembly.
//
// Each text is laid out when it ends, and appended to the object's sections, so that the compiler can append its own
// bytes between texts. A function that holds inline assembly is best printed whole and assembled as one text: its
// labels and branches are then exact. Macros, symbols and register aliases last from one text to the next.
#pragma once

#include "arch/arm/isa/attributes.h"
#include "target/options.h"

typedef struct ArmAssembler ArmAssembler;

typedef enum {
    ARM_ASSEMBLY_FILE,
    ARM_ASSEMBLY_FILE_WITH_IMPLICIT_IT, // a conditional Thumb instruction needs no `it` before it
    ARM_ASSEMBLY_INLINE,                // nor does it in these texts, which are parts of a compiled module
} ArmAssemblyKind;

// Directives such as .eabi_attribute update `attributes`. So do .cpu and .fpu, unless the assembly is inline. The
// symbols of the options' definitions get their values at once. `options` must outlive the assembler.
ArmAssembler *arm_assembler_create(McObject *object, ArmAttributes *attributes, const ArmSubtarget *subtarget,
                                   const TargetOptions *options, ArmAssemblyKind kind);

// Assembles `text`, starting in .text with the features and instruction set of `subtarget`. Diagnostics count lines
// from `start`. The text must outlive the object.
void arm_assemble(ArmAssembler *assembler, const ArmSubtarget *subtarget, Position start, String text);

// Refuses what the last text has left open. The attributes are the caller's to write.
void arm_assembler_finish(ArmAssembler *assembler);

typedef struct {
    uint32_t size_bound; // at least the bytes that it adds to the current section, wherever it stands
    bool is_divided;     // it makes sense only after `.syntax divided`, as GCC's users write for Thumb-1
} ArmAssemblyFacts;

// Tries inline assembly on its own. `prelude` is the module's assembly, for the macros and constants that it defines.
// It is safe on any thread, and keeps nothing in `scratch`. Errors are left for arm_assemble to report.
ArmAssemblyFacts arm_examine_assembly(Arena *scratch, const ArmSubtarget *subtarget, const TargetOptions *options,
                                      String prelude, String text);
