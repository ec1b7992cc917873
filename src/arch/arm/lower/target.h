// The processor, mode and ABI that one function is compiled for.
#pragma once

#include "arch/arm/isa/attributes.h"
#include "arch/arm/isa/registers.h"
#include "target/options.h"
#include "target/target.h"

// From the "interrupt" attribute. On the M profile the kinds do not differ.
typedef enum {
    ARM_INTERRUPT_NONE,
    ARM_INTERRUPT_IRQ,
    ARM_INTERRUPT_FIQ,
    ARM_INTERRUPT_SWI,
    ARM_INTERRUPT_ABORT,
    ARM_INTERRUPT_UNDEF,
} ArmInterrupt;

typedef struct {
    Target base;
    ArmSubtarget subtarget;
    ArmModuleAbi abi;
    RelocationModel relocation_model; // never RELOCATION_FROM_MODULE
    FramePointer frame_pointer;       // never FRAME_POINTER_FROM_MODULE
    ArmInterrupt interrupt;
    uint64_t reserved;   // the units that no value may use: sp, pc, r9 on request, and registers that the unit lacks
    bool realigns_stack; // it may be entered with sp aligned to only 4 bytes
    bool avoids_jump_tables;
    bool avoids_tail_calls;
    bool avoids_outlining;
    bool has_function_sections;
    uint32_t protected_buffer_size; // the smallest array that plain `ssp` guards
    const char *refusal;            // if not null, what the function asks for that cannot be done
} ArmTarget;

static inline const ArmTarget *arm_target(const Target *target) {
    return (const ArmTarget *)target;
}

static inline const ArmSubtarget *arm_subtarget_of(const Target *target) {
    return &arm_target(target)->subtarget;
}

// Whether compiled code may use the floating-point unit.
static inline bool arm_uses_vfp(const ArmSubtarget *subtarget) {
    return ARM_HAS(subtarget, VFP2) && !ARM_HAS(subtarget, SOFT_FLOAT) && !arm_is_thumb1(subtarget);
}

static inline uint32_t arm_frame_pointer(const ArmSubtarget *subtarget) {
    return arm_is_thumb(subtarget) ? ARM_R7 : ARM_R11;
}

// The units that AAPCS lets a callee change: r0-r3, r12, lr, the flags, d0-d7 and d16-d31.
#define ARM_CALLER_SAVED (UINT64_C(0xffff0000ffff000f) | ARM_CORE_BIT(ARM_R12) | ARM_CORE_BIT(ARM_LR) | ARM_FLAGS_UNIT)

// Holds a PARAMETER_RESIDENT, and is a class of its own to the allocator.
enum { ARM_RESIDENT_REGISTER = ARM_R5, ARM_CLASS_RESIDENT = ARM_CLASS_COUNT };

// Backend.data_layout and Backend.configure.
const char *arm_data_layout(String triple);
const Target *arm_configure(Module *module, const TargetOptions *options, const FunctionAttributes *function);

// Whether the address of `symbol` must be read from the global offset table.
bool arm_needs_table_entry(const ArmTarget *target, const Symbol *symbol);

// Whether the linker can add `offset` to the symbol's address, so that no instruction has to.
bool arm_is_relocatable_offset(const ArmTarget *target, const Symbol *symbol, int32_t offset);

// Fills in the answers to the optimizer's questions, from the subtarget.
void arm_describe_abilities(ArmTarget *target);

// Whether one instruction adds `value` to a register, or subtracts its negation.
bool arm_is_addend(const ArmSubtarget *subtarget, int32_t value);

// Whether a load or store of `type` takes `offset` as an immediate. Narrow loads that extend the sign reach less far.
bool arm_is_access_offset(const ArmSubtarget *subtarget, Type type, bool is_signed, int64_t offset);

// The most that such an access can shift an index register left, or -1 if it takes no index.
int arm_index_shift_limit(const ArmSubtarget *subtarget, Type type, bool is_signed);

// The bytes of code and literal that put `value` in a register.
unsigned arm_constant_size(const ArmSubtarget *subtarget, uint32_t value);
