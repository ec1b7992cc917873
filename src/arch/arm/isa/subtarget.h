// The processor that code is made for: its architecture and features, found from the names that clang uses.
#pragma once

#include "base/text.h"
#include "target/options.h"

// Bit positions. A feature's implications are always set with it: V7 comes with V6T2, V6K, V6 and V5TE, for example.
typedef enum {
    ARM_FEATURE_V5TE,
    ARM_FEATURE_V6,
    ARM_FEATURE_V6K,
    ARM_FEATURE_V6M,          // what ARMv6-M added to Thumb-1, which every later Thumb has too
    ARM_FEATURE_V8M_BASELINE, // movw, movt, cbz and b.w: ARMv8-M Baseline, and all of Thumb-2
    ARM_FEATURE_V6T2,         // Thumb-2, and its new A32 instructions
    ARM_FEATURE_V7,
    ARM_FEATURE_V8,  // the A and R profiles only
    ARM_FEATURE_V8M, // Baseline or Mainline
    ARM_FEATURE_V8_1M,
    ARM_FEATURE_M_PROFILE,
    ARM_FEATURE_A32, // has the ARM instruction set: every profile but M
    ARM_FEATURE_DSP,
    ARM_FEATURE_DIVIDE_THUMB,
    ARM_FEATURE_DIVIDE_ARM,
    ARM_FEATURE_BARRIERS,
    ARM_FEATURE_ACQUIRE_RELEASE,
    ARM_FEATURE_MULTIPROCESSING,
    ARM_FEATURE_TRUSTZONE,
    ARM_FEATURE_VIRTUALIZATION,
    ARM_FEATURE_CRC,
    ARM_FEATURE_VFP2, // any floating-point unit: single precision at least
    ARM_FEATURE_VFP3,
    ARM_FEATURE_VFP4,
    ARM_FEATURE_FP_ARMV8,
    ARM_FEATURE_FP64, // double-precision arithmetic
    ARM_FEATURE_FP16, // conversions to and from half precision
    ARM_FEATURE_D32,
    ARM_FEATURE_NEON,
    ARM_FEATURE_CRYPTO,

    // Choices, rather than abilities.
    ARM_FEATURE_THUMB_MODE,
    ARM_FEATURE_SOFT_FLOAT, // the compiler uses no floating-point instruction
    ARM_FEATURE_STRICT_ALIGN,
    ARM_FEATURE_EXECUTE_ONLY,
    ARM_FEATURE_LONG_CALLS,
    ARM_FEATURE_RESERVE_R9,
    ARM_FEATURE_NO_MOVT,
    ARM_FEATURE_READ_TP_TPIDRURW,
    ARM_FEATURE_READ_TP_TPIDRURO,
    ARM_FEATURE_READ_TP_TPIDRPRW,
    ARM_FEATURE_COUNT,
} ArmFeature;

#define ARM_FEATURE(name) (UINT64_C(1) << ARM_FEATURE_##name)

// As in ARM_HAS(subtarget, DSP).
#define ARM_HAS(subtarget, name) (((subtarget)->features & ARM_FEATURE(name)) != 0)

// The family of pipelines to schedule for.
typedef enum { ARM_TUNE_M0, ARM_TUNE_M4, ARM_TUNE_M7, ARM_TUNE_IN_ORDER, ARM_TUNE_OUT_OF_ORDER } ArmTuning;

typedef struct {
    const char *name; // as `.arch` spells it
    uint64_t features;
    uint8_t attribute; // Tag_CPU_arch
    char profile;      // 'A', 'R', 'M' or 0
} ArmArchitecture;

typedef struct {
    uint64_t features;
    const ArmArchitecture *architecture;
    const char *cpu; // null if generic
    ArmTuning tuning;
    bool is_hard_float; // floating-point arguments travel in VFP registers
    bool is_linux;
} ArmSubtarget;

static inline bool arm_is_thumb(const ArmSubtarget *subtarget) {
    return ARM_HAS(subtarget, THUMB_MODE);
}

static inline bool arm_is_thumb1(const ArmSubtarget *subtarget) {
    return arm_is_thumb(subtarget) && !ARM_HAS(subtarget, V6T2);
}

static inline bool arm_is_thumb2(const ArmSubtarget *subtarget) {
    return arm_is_thumb(subtarget) && ARM_HAS(subtarget, V6T2);
}

// Whether the current instruction set has sdiv and udiv.
static inline bool arm_has_divide(const ArmSubtarget *subtarget) {
    return arm_is_thumb(subtarget) ? ARM_HAS(subtarget, DIVIDE_THUMB) : ARM_HAS(subtarget, DIVIDE_ARM);
}

// Whether the triple names 32-bit ARM at all.
bool arm_is_triple(String triple);

// The functions below refuse what they do not know or support, through fail_input.

// What the triple alone implies, as in clang.
ArmSubtarget arm_subtarget_from_triple(String triple);

// These replace the abilities, the floating-point unit included, and keep the choices. "generic" changes nothing.
// Both take clang's suffixes, such as "+nofp".
void arm_subtarget_set_cpu(ArmSubtarget *subtarget, String name);
void arm_subtarget_set_architecture(ArmSubtarget *subtarget, String name);

void arm_subtarget_set_fpu(ArmSubtarget *subtarget, String name);

// Applies a list such as "+dsp,-fp64" from left to right. Unknown names are added to `unknown`, if it is not null,
// with commas between. It takes some microseconds, so remember the result for a list that repeats.
void arm_subtarget_apply_features(ArmSubtarget *subtarget, String list, Buffer *unknown);

// Applies a name of `.arch_extension`, such as "idiv" or "nocrc".
void arm_subtarget_apply_extension(ArmSubtarget *subtarget, String name);

// Applies the user's choices, which win over all else.
void arm_subtarget_apply_options(ArmSubtarget *subtarget, const TargetOptions *options, Buffer *unknown);

// Warns of the unknown features that were collected, if there are any.
void arm_warn_of_features(const TargetOptions *options, const Buffer *unknown);

// The name for `.fpu`, or null without a floating-point unit.
const char *arm_fpu_name(const ArmSubtarget *subtarget);

// LLVM's name for a feature, for diagnostics.
const char *arm_feature_name(ArmFeature feature);
