// Refuses assembly text.
#include "arch/arm/isa/assembler.h"
#include "arch/arm/lower/inline_assembly.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void arm_expand_inline_assembly(const MachineFunction *function, const MachineInstruction *assembly,
                                const OperandPrinter *owner, Buffer *out) {
    fail_input("inline assembly with text is not supported");
}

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
