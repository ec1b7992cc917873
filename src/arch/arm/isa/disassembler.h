// Lists the code of an ELF object or executable, with labels, relocations and the values of literals.
#pragma once

#include "arch/arm/isa/subtarget.h"
#include "obj/elf_reader.h"

typedef struct {
    const ArmSubtarget *subtarget; // decode only what it has; if null, all that the file's profile may have
    String symbol;                 // list only this one, if not empty
} ArmListingOptions;

void arm_disassemble(const ElfFile *file, ArmListingOptions options, Buffer *out);
