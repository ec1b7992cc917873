// Builds a subtarget from a triple, a processor, a floating-point unit and lists of features.
#include "arch/arm/isa/subtarget.h"

#include "arch/arm/isa/processors.h"
#include "base/failure.h"

// What stays when the processor changes.
#define CHOICES (~UINT64_C(0) << ARM_FEATURE_THUMB_MODE)

// Features that change the ABI or promise something, so that ignoring them would be wrong.
static const char *const refused_features[] = {
    "aapcs-frame-chain", "aapcs-frame-chain-leaf", "atomics-32",       "big-endian-instructions",
    "harden-sls-blr",    "harden-sls-nocomdat",    "harden-sls-retbr", "fix-cortex-a57-aes-1742098",
};

// The part of a triple's first field after "arm" or "thumb".
static bool split_instruction_set(String triple, String *version, bool *is_thumb) {
    String first = string_split(&triple, '-');
    *is_thumb = string_starts_with(first, STRING("thumb"));
    if (!*is_thumb && !string_starts_with(first, STRING("arm"))) return false;
    *version = string_drop(first, strlen(*is_thumb ? "thumb" : "arm"));
    return !string_starts_with(*version, STRING("64"));
}

bool arm_is_triple(String triple) {
    String version;
    bool is_thumb;
    return split_instruction_set(triple, &version, &is_thumb);
}

static void refuse_other_formats(String triple, String version) {
    static const char *const systems[][2] = {
        {"apple", "Mach-O"},   {"darwin", "Mach-O"}, {"macho", "Mach-O"}, {"-ios", "Mach-O"},
        {"watchos", "Mach-O"}, {"windows", "COFF"},  {"win32", "COFF"},   {"coff", "COFF"},
    };
    if (string_starts_with(version, STRING("eb")) || string_ends_with(version, STRING("eb")))
        fail_input("big-endian code is not supported (triple '%.*s')", STRING_ARGUMENTS(triple));
    for (size_t index = 0; index < COUNT_OF(systems); index++)
        if (string_contains(triple, string_from(systems[index][0])))
            fail_input("%s objects are not supported (triple '%.*s')", systems[index][1], STRING_ARGUMENTS(triple));
}

static void add_features(ArmSubtarget *subtarget, uint64_t features) {
    subtarget->features = arm_add_implied_features(subtarget->features | features);
}

// The least that a processor of this architecture has if it passes floats in registers.
static uint64_t least_fpu(const ArmSubtarget *subtarget) {
    if (ARM_HAS(subtarget, M_PROFILE)) return ARM_HAS(subtarget, V8M) ? ARM_FEATURE(FP_ARMV8) : ARM_FEATURE(VFP4);
    if (ARM_HAS(subtarget, V8) && subtarget->architecture->profile == 'A')
        return ARM_FEATURE(FP_ARMV8) | ARM_FEATURE(NEON);
    if (ARM_HAS(subtarget, V8)) return ARM_FEATURE(FP_ARMV8);
    return ARM_FEATURE(FP64) | (ARM_HAS(subtarget, V7) ? ARM_FEATURE(VFP3) : ARM_FEATURE(VFP2));
}

static void adopt_architecture(ArmSubtarget *subtarget, const ArmArchitecture *architecture) {
    subtarget->architecture = architecture;
    subtarget->cpu = NULL;
    subtarget->features &= CHOICES;
    add_features(subtarget, architecture->features);
    if (!ARM_HAS(subtarget, M_PROFILE))
        subtarget->tuning = ARM_TUNE_IN_ORDER;
    else
        subtarget->tuning = ARM_HAS(subtarget, V6T2) ? ARM_TUNE_M4 : ARM_TUNE_M0;
}

static void apply_suffixes(ArmSubtarget *subtarget, String suffixes) {
    while (suffixes.length) arm_subtarget_apply_extension(subtarget, string_split(&suffixes, '+'));
}

void arm_subtarget_set_architecture(ArmSubtarget *subtarget, String name) {
    String suffixes = name;
    name = string_split(&suffixes, '+');
    const ArmArchitecture *architecture = arm_find_architecture(name);
    if (!architecture)
        fail_input("the architecture '%.*s' is not supported; those from ARMv5TE on are", STRING_ARGUMENTS(name));
    adopt_architecture(subtarget, architecture);
    if (subtarget->is_hard_float && !arm_is_thumb1(subtarget)) add_features(subtarget, least_fpu(subtarget));
    apply_suffixes(subtarget, suffixes);
}

ArmSubtarget arm_subtarget_from_triple(String triple) {
    String version;
    bool is_thumb;
    if (!split_instruction_set(triple, &version, &is_thumb))
        fail_input("the triple '%.*s' is not for 32-bit ARM", STRING_ARGUMENTS(triple));
    refuse_other_formats(triple, version);
    ArmSubtarget subtarget = {.features = is_thumb ? ARM_FEATURE(THUMB_MODE) : 0,
                              .is_hard_float = string_contains(triple, STRING("eabihf")),
                              .is_linux = string_contains(triple, STRING("linux"))};
    if (!version.length) version = subtarget.is_hard_float ? STRING("v7a") : STRING("v5te");
    arm_subtarget_set_architecture(&subtarget, version);
    return subtarget;
}

void arm_subtarget_set_cpu(ArmSubtarget *subtarget, String name) {
    String suffixes = name;
    name = string_split(&suffixes, '+');
    if (name.length && !string_is(name, "generic")) {
        const ArmProcessor *processor = arm_find_processor(name);
        if (!processor)
            fail_input("the CPU '%.*s' is unknown or older than ARMv5TE; did you mean '%s'?", STRING_ARGUMENTS(name),
                       arm_nearest_processor(name));
        const ArmArchitecture *architecture = arm_find_architecture(string_from(processor->architecture));
        // Strict alignment is a choice only where the old architecture did not impose it.
        subtarget->features &= ~(subtarget->architecture->features & ARM_FEATURE(STRICT_ALIGN));
        adopt_architecture(subtarget, architecture);
        add_features(subtarget, processor->features);
        subtarget->cpu = processor->name;
        subtarget->tuning = processor->tuning;
    }
    apply_suffixes(subtarget, suffixes);
}

void arm_subtarget_set_fpu(ArmSubtarget *subtarget, String name) {
    if (string_is(name, "auto")) return;
    const ArmNamedFeatures *fpu = arm_find_fpu(name);
    if (!fpu) fail_input("the floating-point unit '%.*s' is unknown", STRING_ARGUMENTS(name));
    subtarget->features &= ~ARM_FPU_FEATURES;
    add_features(subtarget, fpu->sets);
}

static void switch_features(ArmSubtarget *subtarget, const ArmNamedFeatures *named, bool is_on) {
    if (is_on)
        add_features(subtarget, named->sets);
    else if (named->clears & ARM_FEATURE(THUMB_MODE) && ARM_HAS(subtarget, M_PROFILE))
        fail_input("%s has no ARM instruction set, only Thumb",
                   subtarget->cpu ? subtarget->cpu : subtarget->architecture->name);
    else
        subtarget->features = arm_remove_features(subtarget->features, named->clears);
}

// An architecture as a feature only adds to what is there.
static void add_architecture(ArmSubtarget *subtarget, const ArmArchitecture *architecture) {
    uint64_t abilities = arm_add_implied_features(architecture->features) & ~CHOICES;
    if (!(abilities & ~subtarget->features)) return;
    uint64_t kept = subtarget->features & ARM_FPU_FEATURES;
    adopt_architecture(subtarget, architecture);
    subtarget->features |= kept;
}

// Returns whether the name is known.
static bool apply_feature(ArmSubtarget *subtarget, String name, bool is_on) {
    const ArmNamedFeatures *named = arm_find_feature(name);
    if (named) {
        switch_features(subtarget, named, is_on);
        return true;
    }
    const ArmArchitecture *architecture = string_starts_with(name, STRING("arm")) ? arm_find_architecture(name) : NULL;
    if (architecture && is_on) add_architecture(subtarget, architecture);
    for (size_t index = 0; is_on && index < COUNT_OF(refused_features); index++)
        if (string_is(name, refused_features[index]))
            fail_input("the feature '%s' is not supported", refused_features[index]);
    return architecture || !is_on || arm_is_ignored_feature(name);
}

void arm_subtarget_apply_features(ArmSubtarget *subtarget, String list, Buffer *unknown) {
    while (list.length) {
        String name = string_split(&list, ',');
        if (!name.length) continue;
        bool is_on = name.data[0] != '-';
        name = string_drop(name, name.data[0] == '+' || name.data[0] == '-');
        if (apply_feature(subtarget, name, is_on) || !unknown) continue;
        if (unknown->count) buffer_append_byte(unknown, ',');
        buffer_append_string(unknown, name);
    }
}

void arm_subtarget_apply_extension(ArmSubtarget *subtarget, String name) {
    bool is_on = !string_starts_with(name, STRING("no"));
    String bare = string_drop(name, is_on ? 0 : strlen("no"));
    const ArmNamedFeatures *named = arm_find_extension(bare);
    if (!named && !arm_is_ignored_feature(bare)) fail_input("the extension '%.*s' is unknown", STRING_ARGUMENTS(name));
    if (named) switch_features(subtarget, named, is_on);
    if (is_on && named && named->sets & ARM_FPU_FEATURES)
        add_features(subtarget, least_fpu(subtarget) & ~ARM_FEATURE(NEON));
}

static void apply_float_abi(ArmSubtarget *subtarget, const char *name) {
    bool is_soft = strcmp(name, "soft") == 0;
    subtarget->is_hard_float = strcmp(name, "hard") == 0;
    if (!is_soft && !subtarget->is_hard_float && strcmp(name, "softfp") != 0)
        fail_usage("unknown float ABI '%s': expected soft, softfp or hard", name);
    switch_features(subtarget, arm_find_feature(STRING("soft-float")), is_soft);
}

void arm_subtarget_apply_options(ArmSubtarget *subtarget, const TargetOptions *options, Buffer *unknown) {
    if (options->cpu) arm_subtarget_set_cpu(subtarget, string_from(options->cpu));
    if (options->fpu) arm_subtarget_set_fpu(subtarget, string_from(options->fpu));
    if (options->float_abi) apply_float_abi(subtarget, options->float_abi);
    if (options->features) arm_subtarget_apply_features(subtarget, string_from(options->features), unknown);
    if (!options->instruction_set) return;
    bool is_thumb = strcmp(options->instruction_set, "thumb") == 0;
    if (!is_thumb && !ARM_HAS(subtarget, A32)) fail_usage("-marm: this processor runs only Thumb code");
    switch_features(subtarget, arm_find_feature(STRING("thumb-mode")), is_thumb);
}

void arm_warn_of_features(const TargetOptions *options, const Buffer *unknown) {
    if (!unknown->count || !options->warn) return;
    String names = buffer_string(unknown);
    String message =
        string_format(unknown->arena, "warning: ignoring unknown target features: %.*s", STRING_ARGUMENTS(names));
    options->warn(options->warning_context, message.data);
}
