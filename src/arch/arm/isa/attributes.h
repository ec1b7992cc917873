// Build attributes, by which a linker checks that objects fit together (the ABI's addenda32).
#pragma once

#include "arch/arm/isa/subtarget.h"
#include "mc/object.h"
#include "obj/elf_reader.h"

typedef enum {
    ARM_TAG_CPU_RAW_NAME = 4,
    ARM_TAG_CPU_NAME = 5,
    ARM_TAG_CPU_ARCH = 6,
    ARM_TAG_CPU_ARCH_PROFILE = 7,
    ARM_TAG_ARM_ISA_USE = 8,
    ARM_TAG_THUMB_ISA_USE = 9,
    ARM_TAG_FP_ARCH = 10,
    ARM_TAG_ADVANCED_SIMD_ARCH = 12,
    ARM_TAG_ABI_PCS_R9_USE = 14,
    ARM_TAG_ABI_PCS_RW_DATA = 15,
    ARM_TAG_ABI_PCS_RO_DATA = 16,
    ARM_TAG_ABI_PCS_GOT_USE = 17,
    ARM_TAG_ABI_PCS_WCHAR_T = 18,
    ARM_TAG_ABI_FP_DENORMAL = 20,
    ARM_TAG_ABI_FP_EXCEPTIONS = 21,
    ARM_TAG_ABI_FP_NUMBER_MODEL = 23,
    ARM_TAG_ABI_ALIGN_NEEDED = 24,
    ARM_TAG_ABI_ALIGN_PRESERVED = 25,
    ARM_TAG_ABI_ENUM_SIZE = 26,
    ARM_TAG_ABI_HARDFP_USE = 27,
    ARM_TAG_ABI_VFP_ARGS = 28,
    ARM_TAG_ABI_OPTIMIZATION_GOALS = 30,
    ARM_TAG_COMPATIBILITY = 32,
    ARM_TAG_CPU_UNALIGNED_ACCESS = 34,
    ARM_TAG_FP_HP_EXTENSION = 36,
    ARM_TAG_ABI_FP_16BIT_FORMAT = 38,
    ARM_TAG_MPEXTENSION_USE = 42,
    ARM_TAG_DIV_USE = 44,
    ARM_TAG_DSP_EXTENSION = 46,
    ARM_TAG_CONFORMANCE = 67,
    ARM_TAG_VIRTUALIZATION_USE = 68,
    ARM_TAG_LIMIT = 128,
} ArmTag;

// Indexed by tag. A zeroed set is empty.
typedef struct {
    struct {
        bool is_set;
        uint32_t number;
        String text;
    } tags[ARM_TAG_LIMIT];
} ArmAttributes;

// What the compiler knows of a module, beyond its processor.
typedef struct {
    uint8_t wchar_size;    // in bytes; 0 if unknown
    uint8_t min_enum_size; // likewise
    bool is_position_independent;
} ArmModuleAbi;

static inline bool arm_tag_has_text(uint32_t tag) {
    return tag == ARM_TAG_CPU_RAW_NAME || tag == ARM_TAG_CPU_NAME || tag == ARM_TAG_COMPATIBILITY ||
           (tag > ARM_TAG_COMPATIBILITY && tag % 2);
}

static inline bool arm_tag_has_number(uint32_t tag) {
    return tag == ARM_TAG_COMPATIBILITY || !arm_tag_has_text(tag);
}

// Sets the tags that describe the processor and its floating-point unit.
void arm_attributes_set_processor(ArmAttributes *attributes, const ArmSubtarget *subtarget);

// Sets those, and the tags that describe compiled code.
void arm_attributes_set_module(ArmAttributes *attributes, const ArmSubtarget *subtarget, ArmModuleAbi abi);

// Adds the section .ARM.attributes, and sets the flags of the ELF header.
void arm_attributes_write(const ArmAttributes *attributes, McObject *object);

// The tags that the section .ARM.attributes gives for its whole file, up to what cannot be read.
ArmAttributes arm_attributes_of(const ElfFile *file);

// Appends the directives that start an assembly file: .syntax, .cpu or .arch, .fpu and .eabi_attribute.
void arm_attributes_print(const ArmAttributes *attributes, const ArmSubtarget *subtarget, Buffer *out);
