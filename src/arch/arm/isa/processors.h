// The tables behind subtarget.h: architectures, processors, floating-point units and features, by name.
#pragma once

#include "arch/arm/isa/subtarget.h"

#define ARM_FPU_FEATURES                                                                                               \
    (ARM_FEATURE(VFP2) | ARM_FEATURE(VFP3) | ARM_FEATURE(VFP4) | ARM_FEATURE(FP_ARMV8) | ARM_FEATURE(FP64) |           \
     ARM_FEATURE(FP16) | ARM_FEATURE(D32) | ARM_FEATURE(NEON) | ARM_FEATURE(CRYPTO))

// Values of Tag_CPU_arch.
enum {
    ARM_ARCH_V5TE = 4,
    ARM_ARCH_V5TEJ = 5,
    ARM_ARCH_V6 = 6,
    ARM_ARCH_V6KZ = 7,
    ARM_ARCH_V6T2 = 8,
    ARM_ARCH_V6K = 9,
    ARM_ARCH_V7 = 10,
    ARM_ARCH_V6SM = 12,
    ARM_ARCH_V7EM = 13,
    ARM_ARCH_V8A = 14,
    ARM_ARCH_V8R = 15,
    ARM_ARCH_V8M_BASE = 16,
    ARM_ARCH_V8M_MAIN = 17,
    ARM_ARCH_V8_1M_MAIN = 21,
    ARM_ARCH_V9A = 22,
};

typedef struct {
    const char *name;
    const char *architecture;
    uint64_t features; // beyond the architecture's
    ArmTuning tuning;
} ArmProcessor;

// "+name" sets `sets`. "-name" clears `clears`, and whatever needs that.
typedef struct {
    const char *name;
    uint64_t sets, clears;
} ArmNamedFeatures;

// Each gives null for a name that it does not know. An architecture may be spelled as in a triple, without "arm".
const ArmArchitecture *arm_find_architecture(String name);
const ArmProcessor *arm_find_processor(String name);
const ArmNamedFeatures *arm_find_fpu(String name);
const ArmNamedFeatures *arm_find_feature(String name);
const ArmNamedFeatures *arm_find_extension(String name);

// The known processor whose name is most like `name`.
const char *arm_nearest_processor(String name);

// Whether LLVM has a feature of this name that changes nothing in Thimble's output.
bool arm_is_ignored_feature(String name);

uint64_t arm_add_implied_features(uint64_t set);

// Removes `removed`, and every feature that implies one of them.
uint64_t arm_remove_features(uint64_t set, uint64_t removed);
