// Works out a function's target from the triple, the module's flags, the function's attributes and the user's options,
// each overriding those before it.
#include "arch/arm/lower/target.h"

#include <stdlib.h>

#include "arch/arm/isa/processors.h"
#include "ir/metadata.h"

const char *arm_data_layout(String triple) {
    return arm_is_triple(triple) ? "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64" : NULL;
}

static uint64_t flag_number(const Module *module, const char *name) {
    return metadata_integer(module, module_flag(module, string_from(name)), 0);
}

static String attribute(const Module *module, const FunctionAttributes *function, const char *key) {
    return string_attribute(module, function, string_from(key));
}

static bool attribute_is_true(const Module *module, const FunctionAttributes *function, const char *key) {
    return string_is(attribute(module, function, key), "true");
}

// A module names its processor only on its functions. The first definition speaks for it, or else a declaration.
static FunctionAttributes representative_attributes(const Module *module) {
    FunctionAttributes declared = {0};
    FOR_EACH_SYMBOL(symbol, module) {
        if (symbol->kind != SYMBOL_FUNCTION || (declared.strings.index && !symbol->is_definition)) continue;
        const FunctionAttributes *attributes = &symbol->signature->attributes;
        if (!attribute(module, attributes, "target-cpu").data && !attribute(module, attributes, "target-features").data)
            continue;
        if (symbol->is_definition) return *attributes;
        declared = *attributes;
    }
    return declared;
}

static void set_feature(ArmSubtarget *subtarget, uint64_t feature, bool is_on) {
    subtarget->features = is_on ? subtarget->features | feature : subtarget->features & ~feature;
}

// Unknown features are reported with the module as a whole, so that each warning comes once.
static ArmSubtarget find_subtarget(Module *module, const TargetOptions *options, const FunctionAttributes *function,
                                   bool is_whole_module) {
    ArmSubtarget subtarget = arm_subtarget_from_triple(module->triple);
    bool triple_is_thumb = arm_is_thumb(&subtarget);
    Buffer unknown = {.arena = &module->arena};
    String cpu = attribute(module, function, "target-cpu");
    bool is_replaced = options->cpu && arm_find_processor(string_from(options->cpu));
    if (cpu.length && !is_replaced) arm_subtarget_set_cpu(&subtarget, cpu);
    arm_subtarget_apply_features(&subtarget, attribute(module, function, "target-features"), &unknown);
    if (attribute_is_true(module, function, "use-soft-float")) subtarget.features |= ARM_FEATURE(SOFT_FLOAT);
    if (is_whole_module) set_feature(&subtarget, ARM_FEATURE(THUMB_MODE), triple_is_thumb);
    arm_subtarget_apply_options(&subtarget, options, &unknown);
    if (!ARM_HAS(&subtarget, A32)) subtarget.features |= ARM_FEATURE(THUMB_MODE);
    if (is_whole_module) arm_warn_of_features(options, &unknown);
    return subtarget;
}

static RelocationModel find_relocation_model(const Module *module, const TargetOptions *options) {
    if (options->relocation_model) return options->relocation_model;
    if (flag_number(module, "PIE Level")) return RELOCATION_PIE;
    return flag_number(module, "PIC Level") ? RELOCATION_PIC : RELOCATION_STATIC;
}

// Unoptimized A32 code for Linux has frame records whatever its attribute says, as LLVM's has. Programs that walk their
// callers' frames rely on that.
static FramePointer find_frame_pointer(const Module *module, const TargetOptions *options,
                                       const FunctionAttributes *function, const ArmSubtarget *subtarget) {
    if (options->frame_pointer) return options->frame_pointer;
    String choice = attribute(module, function, "frame-pointer");
    bool keeps_records = function->flags & FUNCTION_OPTNONE && subtarget->is_linux && !arm_is_thumb(subtarget);
    if (!choice.length || string_is(choice, "none")) return keeps_records ? FRAME_POINTER_NON_LEAF : FRAME_POINTER_NONE;
    return string_starts_with(choice, STRING("non-leaf")) ? FRAME_POINTER_NON_LEAF : FRAME_POINTER_ALL;
}

static void find_interrupt(ArmTarget *target, String kind) {
    static const char *const NAMES[] = {
        [ARM_INTERRUPT_IRQ] = "IRQ",     [ARM_INTERRUPT_FIQ] = "FIQ",     [ARM_INTERRUPT_SWI] = "SWI",
        [ARM_INTERRUPT_ABORT] = "ABORT", [ARM_INTERRUPT_UNDEF] = "UNDEF",
    };
    if (!kind.data) return;
    for (ArmInterrupt interrupt = ARM_INTERRUPT_IRQ; interrupt < COUNT_OF(NAMES) && !target->interrupt; interrupt++)
        if (!kind.length || string_is(kind, NAMES[interrupt])) target->interrupt = interrupt;
    if (!target->interrupt) target->refusal = "an interrupt kind other than IRQ, FIQ, SWI, ABORT and UNDEF";
    // Only Cortex-M can return from an exception with a Thumb-1 instruction.
    if (arm_is_thumb1(&target->subtarget) && !ARM_HAS(&target->subtarget, M_PROFILE))
        target->refusal = "on ARMv5 and ARMv6, an interrupt handler in Thumb code";
}

// These change the ABI, add instrumentation or promise security, so ignoring one would be wrong.
static const struct {
    const char *key;
    const char *description;
    bool is_module_flag_too;
} UNSUPPORTED[] = {
    {"cmse_nonsecure_entry", "TrustZone (cmse_nonsecure_entry)"},
    {"sign-return-address", "return address signing (PAC)", true},
    {"branch-target-enforcement", "branch target enforcement (BTI)", true},
    {"split-stack", "a split stack"},
    {"function-instrument", "XRay instrumentation"},
    {"xray-instruction-threshold", "XRay instrumentation"},
    {"instrument-function-entry", "function entry instrumentation"},
    {"instrument-function-entry-inlined", "function entry instrumentation"},
    {"instrument-function-exit", "function exit instrumentation"},
    {"instrument-function-exit-inlined", "function exit instrumentation"},
    {"patchable-function-entry", "a patchable function entry"},
    {"patchable-function-prefix", "a patchable function prefix"},
    {"probe-stack", "stack probing"},
    {"zero-call-used-regs", "zeroing of call-used registers"},
    {"kcfi", "kernel control-flow integrity", true},
};

static bool is_switched_off(String value) {
    static const char *const SPELLINGS[] = {"none", "false", "0", "skip", "xray-never"};
    for (size_t index = 0; index < COUNT_OF(SPELLINGS); index++)
        if (string_is(value, SPELLINGS[index])) return true;
    return !value.data;
}

static const char *find_refusal(const Module *module, const FunctionAttributes *function) {
    for (size_t index = 0; index < COUNT_OF(UNSUPPORTED); index++) {
        String value = attribute(module, function, UNSUPPORTED[index].key);
        bool is_inherited = !value.data && UNSUPPORTED[index].is_module_flag_too;
        if (is_inherited ? flag_number(module, UNSUPPORTED[index].key) != 0 : !is_switched_off(value))
            return UNSUPPORTED[index].description;
    }
    String guard = metadata_string(module, module_flag(module, STRING("stack-protector-guard")));
    if (guard.length && !string_is(guard, "global")) return "a stack protector guard that is not a global";
    String abi = metadata_string(module, module_flag(module, STRING("target-abi")));
    if (string_starts_with(abi, STRING("apcs")) || string_is(abi, "aapcs16")) return "an ABI other than AAPCS";
    return NULL;
}

static uint64_t reserved_units(const ArmSubtarget *subtarget) {
    uint64_t reserved = ARM_CORE_BIT(ARM_SP) | ARM_CORE_BIT(ARM_PC);
    if (ARM_HAS(subtarget, RESERVE_R9)) reserved |= ARM_CORE_BIT(ARM_R9);
    if (!arm_uses_vfp(subtarget)) return reserved | ~low_mask(16);
    return ARM_HAS(subtarget, D32) ? reserved : reserved | ~low_mask(48);
}

const Target *arm_configure(Module *module, const TargetOptions *options, const FunctionAttributes *function) {
    FunctionAttributes attributes = function ? *function : representative_attributes(module);
    String buffer_size = attribute(module, &attributes, "stack-protector-buffer-size");
    ArmTarget *target = NEW(&module->arena, ArmTarget);
    *target = (ArmTarget){
        .subtarget = find_subtarget(module, options, &attributes, !function),
        .relocation_model = find_relocation_model(module, options),
        .realigns_stack = attribute(module, &attributes, "stackrealign").data != NULL,
        .avoids_jump_tables = attribute_is_true(module, &attributes, "no-jump-tables"),
        .avoids_outlining = attribute(module, &attributes, "nooutline").data != NULL,
        .has_function_sections = options->function_sections,
        .avoids_tail_calls = attribute_is_true(module, &attributes, "disable-tail-calls"),
        .protected_buffer_size = buffer_size.length ? (uint32_t)strtoul(buffer_size.data, NULL, 10) : 8,
        .refusal = find_refusal(module, &attributes),
    };
    target->abi = (ArmModuleAbi){.wchar_size = (uint8_t)flag_number(module, "wchar_size"),
                                 .min_enum_size = (uint8_t)flag_number(module, "min_enum_size"),
                                 .is_position_independent = target->relocation_model != RELOCATION_STATIC};
    target->frame_pointer = find_frame_pointer(module, options, &attributes, &target->subtarget);
    target->reserved = reserved_units(&target->subtarget);
    if (function) find_interrupt(target, attribute(module, function, "interrupt"));
    arm_describe_abilities(target);
    // Packed sums and differences change the flags that this intrinsic reads.
    if (find_symbol(module, STRING("llvm.arm.sel"))) target->base.packed_intrinsic = NULL;
    return &target->base;
}

bool arm_needs_table_entry(const ArmTarget *target, const Symbol *symbol) {
    if (target->relocation_model == RELOCATION_STATIC) return false;
    if (symbol->kind == SYMBOL_IFUNC || symbol->linkage == LINKAGE_EXTERN_WEAK) return true;
    if (symbol_is_local(symbol)) return false;
    // Assemblers fold a distance within a section, even to code that the linker may replace with something unlike it.
    if (symbol->kind != SYMBOL_VARIABLE && (symbol->linkage == LINKAGE_WEAK || symbol->linkage == LINKAGE_LINKONCE))
        return true;
    if (symbol->visibility != VISIBILITY_DEFAULT) return false;
    // A module that was not made for a shared library says dso_local of symbols that one would let others replace.
    bool is_own = symbol->is_definition && symbol->linkage != LINKAGE_AVAILABLE_EXTERNALLY;
    return target->relocation_model == RELOCATION_PIC || !is_own;
}

// A relocation's addend is held in the field that it fills: 16 signed bits in movw and movt, and a byte on ARMv6-M.
bool arm_is_relocatable_offset(const ArmTarget *target, const Symbol *symbol, int32_t offset) {
    if (!offset) return true;
    if (arm_needs_table_entry(target, symbol)) return false;
    if (!ARM_HAS(&target->subtarget, EXECUTE_ONLY)) return true;
    return ARM_HAS(&target->subtarget, V8M_BASELINE) ? offset == (int16_t)offset : offset == (uint8_t)offset;
}
