// The assembler for GNU syntax, which serves `thimble as`, module assembly and inline assembly.
//
// Each text is laid out when it ends, and appended to the object's sections, so that the compiler can append its own
// bytes between texts. A function that holds inline assembly is best printed whole and assembled as one text: its
// labels and branches are then exact. Macros, symbols and register aliases last from one text to the next.
#pragma once

#include "arch/arm/isa/attributes.h"

typedef struct ArmAssembler ArmAssembler;

// Directives such as .eabi_attribute and .fpu update `attributes`.
ArmAssembler *arm_assembler_create(McObject *object, ArmAttributes *attributes);

// Assembles `text`, starting in .text with the features and instruction set of `subtarget`. Diagnostics count lines
// from `start`. The text must outlive the object.
void arm_assemble(ArmAssembler *assembler, const ArmSubtarget *subtarget, Position start, String text);

// Adds what comes after the last text. The attributes are the caller's to write.
void arm_assembler_finish(ArmAssembler *assembler);

// At least the bytes that inline assembly adds to the current section, wherever it stands. `prelude` is the module's
// assembly, for the macros and constants that it defines. It is safe on any thread, and keeps nothing in `scratch`.
uint32_t arm_assembly_size_bound(Arena *scratch, const ArmSubtarget *subtarget, String prelude, String text);
