// The unwinding opcodes of ARM's exception-handling ABI (ehabi32), from the steps of a prologue in the order in which
// it takes them. Each step is one of the assembler's directives.
#pragma once

#include "arch/arm/isa/registers.h"
#include "mc/object.h"

// Start one as `(ArmUnwind){{.arena = arena}}`.
typedef struct {
    Buffer reversed;       // the opcodes so far, last byte first
    int32_t depth;         // how far the stack pointer is below its value on entry
    int32_t padding;       // the part of that which no opcode undoes yet
    int32_t pointer_depth; // the same for the frame pointer
    uint8_t pointer;       // the frame pointer, or 0
} ArmUnwind;

// .save, and .vsave of doubles.
void arm_unwind_save(ArmUnwind *unwind, uint32_t list);
void arm_unwind_save_doubles(ArmUnwind *unwind, uint32_t list);

// .pad
void arm_unwind_pad(ArmUnwind *unwind, int32_t bytes);

// .setfp: `pointer` becomes `base` plus `offset`, where `base` is sp or the frame pointer so far.
void arm_unwind_set_pointer(ArmUnwind *unwind, unsigned pointer, unsigned base, int32_t offset);

// .movsp
void arm_unwind_move_stack(ArmUnwind *unwind, unsigned copy, int32_t offset);

// .unwind_raw
void arm_unwind_raw(ArmUnwind *unwind, int32_t bytes, String opcodes);

// Which routine reads the opcodes: __aeabi_unwind_cpp_pr0, 1 or 2, or one of these.
enum { ARM_PERSONALITY_SMALLEST = 3, ARM_PERSONALITY_CUSTOM };

enum { ARM_CANNOT_UNWIND = 1 };

typedef struct {
    unsigned personality;
    const uint32_t *words; // with routine 0 there is one, which can stand in the index itself
    uint32_t count;
} ArmUnwindEntry;

// The words of the table entry; after a custom routine's address, if there is one.
ArmUnwindEntry arm_unwind_finish(ArmUnwind *unwind, unsigned personality);

// The section .ARM.exidx, or .ARM.extab, that goes with a section of code.
McSection *arm_unwind_section(McObject *object, McSection *code, bool is_index);

// One of the ABI's three routines. An index entry that relies on it names it by ARM_SPECIFIER_DEPENDENCY.
McSymbol *arm_unwind_routine(McObject *object, unsigned personality);
