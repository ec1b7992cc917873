// Refuses assembly text.
#include "arch/arm/isa/assembler.h"
#include "base/failure.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

ArmAssembler *arm_assembler_create(McObject *object, ArmAttributes *attributes) {
    fail_input("assembly text is not supported");
}

void arm_assemble(ArmAssembler *assembler, const ArmSubtarget *subtarget, Position start, String text) {
    UNREACHABLE();
}

void arm_assembler_finish(ArmAssembler *assembler) {
    UNREACHABLE();
}

uint32_t arm_assembly_size_bound(Arena *scratch, const ArmSubtarget *subtarget, String prelude, String text) {
    fail_input("inline assembly with text is not supported");
}
