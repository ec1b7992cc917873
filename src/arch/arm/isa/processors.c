// Architectures, processors, floating-point units and features, under the names that clang and GNU as give them.
#include "arch/arm/isa/processors.h"

#include <ctype.h>

#include "base/bits.h"

#define F ARM_FEATURE

#define V7_COMMON (F(V7) | F(BARRIERS))
#define V7A (V7_COMMON | F(A32) | F(DSP))
#define V7VE (V7A | F(MULTIPROCESSING) | F(TRUSTZONE) | F(VIRTUALIZATION))
#define V8A (V7VE | F(V8) | F(CRC))
#define V7M (V7_COMMON | F(M_PROFILE) | F(DIVIDE_THUMB))
#define V8M_MAIN (V7M | F(V8M))
#define V6M (F(V6M) | F(M_PROFILE) | F(BARRIERS) | F(STRICT_ALIGN))
#define CLASSIC (F(A32) | F(DSP) | F(STRICT_ALIGN))

#define VFPV2 (F(VFP2) | F(FP64))
#define VFPV3_D16 (F(VFP3) | F(FP64))
#define VFPV4_D16 (F(VFP4) | F(FP64))
#define FPV5_D16 (F(FP_ARMV8) | F(FP64))
#define NEON_VFPV4 (F(NEON) | F(VFP4))
#define NEON_ARMV8 (F(NEON) | F(FP_ARMV8))

static const struct {
    const char *name;
    uint64_t implied;
} features[ARM_FEATURE_COUNT] = {
    [ARM_FEATURE_V5TE] = {"armv5te", 0},
    [ARM_FEATURE_V6] = {"armv6", F(V5TE)},
    [ARM_FEATURE_V6K] = {"armv6k", F(V6)},
    [ARM_FEATURE_V6M] = {"armv6-m", F(V6)},
    [ARM_FEATURE_V8M_BASELINE] = {"thumb2 or armv8-m.base", F(V6M) | F(V6K)},
    [ARM_FEATURE_V6T2] = {"thumb2", F(V8M_BASELINE)},
    [ARM_FEATURE_V7] = {"armv7", F(V6T2)},
    [ARM_FEATURE_V8] = {"armv8-a", F(V7) | F(ACQUIRE_RELEASE)},
    [ARM_FEATURE_V8M] = {"armv8-m", F(V8M_BASELINE) | F(ACQUIRE_RELEASE)},
    [ARM_FEATURE_V8_1M] = {"armv8.1-m.main", F(V8M) | F(V7)},
    [ARM_FEATURE_M_PROFILE] = {"the M profile", F(THUMB_MODE)},
    [ARM_FEATURE_A32] = {"the A or R profile", 0},
    [ARM_FEATURE_DSP] = {"dsp", 0},
    [ARM_FEATURE_DIVIDE_THUMB] = {"hwdiv", 0},
    [ARM_FEATURE_DIVIDE_ARM] = {"hwdiv-arm", 0},
    [ARM_FEATURE_BARRIERS] = {"db", 0},
    [ARM_FEATURE_ACQUIRE_RELEASE] = {"acquire-release", 0},
    [ARM_FEATURE_MULTIPROCESSING] = {"mp", 0},
    [ARM_FEATURE_TRUSTZONE] = {"trustzone", 0},
    [ARM_FEATURE_VIRTUALIZATION] = {"virtualization", F(DIVIDE_THUMB) | F(DIVIDE_ARM)},
    [ARM_FEATURE_CRC] = {"crc", 0},
    [ARM_FEATURE_VFP2] = {"vfp2", 0},
    [ARM_FEATURE_VFP3] = {"vfp3", F(VFP2)},
    [ARM_FEATURE_VFP4] = {"vfp4", F(VFP3) | F(FP16)},
    [ARM_FEATURE_FP_ARMV8] = {"fp-armv8", F(VFP4)},
    [ARM_FEATURE_FP64] = {"fp64", 0},
    [ARM_FEATURE_FP16] = {"fp16", 0},
    [ARM_FEATURE_D32] = {"d32", 0},
    [ARM_FEATURE_NEON] = {"neon", F(VFP3) | F(FP64) | F(D32)},
    [ARM_FEATURE_CRYPTO] = {"crypto", F(NEON)},
    [ARM_FEATURE_THUMB_MODE] = {"thumb-mode", 0},
    [ARM_FEATURE_SOFT_FLOAT] = {"soft-float", 0},
    [ARM_FEATURE_STRICT_ALIGN] = {"strict-align", 0},
    [ARM_FEATURE_EXECUTE_ONLY] = {"execute-only", 0},
    [ARM_FEATURE_LONG_CALLS] = {"long-calls", 0},
    [ARM_FEATURE_RESERVE_R9] = {"reserve-r9", 0},
    [ARM_FEATURE_NO_MOVT] = {"no-movt", 0},
    [ARM_FEATURE_READ_TP_TPIDRURW] = {"read-tp-tpidrurw", 0},
    [ARM_FEATURE_READ_TP_TPIDRURO] = {"read-tp-tpidruro", 0},
    [ARM_FEATURE_READ_TP_TPIDRPRW] = {"read-tp-tpidrprw", 0},
};

static const ArmArchitecture architectures[] = {
    {"armv5te", CLASSIC | F(V5TE), ARM_ARCH_V5TE, 0},
    {"armv5tej", CLASSIC | F(V5TE), ARM_ARCH_V5TEJ, 0},
    {"armv6", CLASSIC | F(V6), ARM_ARCH_V6, 0},
    {"armv6k", CLASSIC | F(V6K), ARM_ARCH_V6K, 0},
    {"armv6kz", CLASSIC | F(V6K) | F(TRUSTZONE), ARM_ARCH_V6KZ, 0},
    {"armv6t2", CLASSIC | F(V6T2), ARM_ARCH_V6T2, 0},
    {"armv6s-m", V6M, ARM_ARCH_V6SM, 'M'},
    {"armv7-a", V7A, ARM_ARCH_V7, 'A'},
    {"armv7ve", V7VE, ARM_ARCH_V7, 'A'},
    {"armv7-r", V7A | F(DIVIDE_THUMB), ARM_ARCH_V7, 'R'},
    {"armv7-m", V7M, ARM_ARCH_V7, 'M'},
    {"armv7e-m", V7M | F(DSP), ARM_ARCH_V7EM, 'M'},
    {"armv8-a", V8A, ARM_ARCH_V8A, 'A'},
    {"armv8-r", V8A & ~F(TRUSTZONE), ARM_ARCH_V8R, 'R'},
    {"armv8-m.base", V6M | F(V8M) | F(DIVIDE_THUMB), ARM_ARCH_V8M_BASE, 'M'},
    {"armv8-m.main", V8M_MAIN, ARM_ARCH_V8M_MAIN, 'M'},
    {"armv8.1-m.main", V8M_MAIN | F(V8_1M), ARM_ARCH_V8_1M_MAIN, 'M'},
    {"armv9-a", V8A, ARM_ARCH_V9A, 'A'},
};

// Other spellings, without "arm" and without dashes.
static const char *const architecture_synonyms[][2] = {
    {"v5e", "v5te"},  {"v6j", "v6"},   {"v6l", "v6"}, {"v6hl", "v6k"}, {"v6z", "v6kz"},
    {"v6zk", "v6kz"}, {"v6m", "v6sm"}, {"v7", "v7a"}, {"v7l", "v7a"},  {"v7hl", "v7a"},
    {"v7s", "v7ve"},  {"v7k", "v7ve"}, {"v8", "v8a"}, {"v8l", "v8a"},  {"v9", "v9a"},
};

#define CORTEX_A (F(TRUSTZONE) | F(MULTIPROCESSING))
#define ARMV8_CORE(name, tuning)                                                                                       \
    { name, "v8a", NEON_ARMV8 | F(CRYPTO), ARM_TUNE_##tuning }

static const ArmProcessor processors[] = {
    {"cortex-m0", "v6m", 0, ARM_TUNE_M0},
    {"cortex-m0plus", "v6m", 0, ARM_TUNE_M0},
    {"cortex-m1", "v6m", 0, ARM_TUNE_M0},
    {"sc000", "v6m", 0, ARM_TUNE_M0},
    {"cortex-m23", "v8m.base", 0, ARM_TUNE_M0},
    {"cortex-m3", "v7m", 0, ARM_TUNE_M4},
    {"sc300", "v7m", 0, ARM_TUNE_M4},
    {"cortex-m4", "v7em", F(VFP4), ARM_TUNE_M4},
    {"cortex-m7", "v7em", FPV5_D16, ARM_TUNE_M7},
    {"cortex-m33", "v8m.main", F(DSP) | F(FP_ARMV8), ARM_TUNE_M4},
    {"cortex-m35p", "v8m.main", F(DSP) | F(FP_ARMV8), ARM_TUNE_M4},
    {"star-mc1", "v8m.main", F(DSP) | F(FP_ARMV8), ARM_TUNE_M4},
    {"cortex-m52", "v8.1m.main", F(DSP) | FPV5_D16, ARM_TUNE_M4},
    {"star-mc3", "v8.1m.main", F(DSP) | FPV5_D16, ARM_TUNE_M4},
    {"cortex-m55", "v8.1m.main", F(DSP) | FPV5_D16, ARM_TUNE_M4},
    {"cortex-m85", "v8.1m.main", F(DSP) | FPV5_D16, ARM_TUNE_M7},
    {"cortex-r4", "v7r", 0, ARM_TUNE_IN_ORDER},
    {"cortex-r4f", "v7r", VFPV3_D16, ARM_TUNE_IN_ORDER},
    {"cortex-r5", "v7r", VFPV3_D16 | F(DIVIDE_ARM), ARM_TUNE_IN_ORDER},
    {"cortex-r7", "v7r", VFPV3_D16 | F(FP16) | F(DIVIDE_ARM) | F(MULTIPROCESSING), ARM_TUNE_OUT_OF_ORDER},
    {"cortex-r8", "v7r", VFPV3_D16 | F(FP16) | F(DIVIDE_ARM) | F(MULTIPROCESSING), ARM_TUNE_OUT_OF_ORDER},
    {"cortex-r52", "v8r", NEON_ARMV8, ARM_TUNE_IN_ORDER},
    {"cortex-r52plus", "v8r", NEON_ARMV8, ARM_TUNE_IN_ORDER},
    {"cortex-a5", "v7a", CORTEX_A | NEON_VFPV4, ARM_TUNE_IN_ORDER},
    {"cortex-a7", "v7ve", NEON_VFPV4, ARM_TUNE_IN_ORDER},
    {"cortex-a8", "v7a", F(TRUSTZONE) | F(NEON), ARM_TUNE_IN_ORDER},
    {"cortex-a9", "v7a", CORTEX_A | F(NEON) | F(FP16), ARM_TUNE_OUT_OF_ORDER},
    {"cortex-a12", "v7ve", NEON_VFPV4, ARM_TUNE_OUT_OF_ORDER},
    {"cortex-a15", "v7ve", NEON_VFPV4, ARM_TUNE_OUT_OF_ORDER},
    {"cortex-a17", "v7ve", NEON_VFPV4, ARM_TUNE_OUT_OF_ORDER},
    {"krait", "v7a", NEON_VFPV4 | F(DIVIDE_ARM) | F(DIVIDE_THUMB), ARM_TUNE_OUT_OF_ORDER},
    {"swift", "v7a", NEON_VFPV4 | F(DIVIDE_ARM) | F(DIVIDE_THUMB) | F(MULTIPROCESSING), ARM_TUNE_OUT_OF_ORDER},
    ARMV8_CORE("cortex-a32", IN_ORDER),
    ARMV8_CORE("cortex-a35", IN_ORDER),
    ARMV8_CORE("cortex-a53", IN_ORDER),
    ARMV8_CORE("cortex-a55", IN_ORDER),
    ARMV8_CORE("cortex-a57", OUT_OF_ORDER),
    ARMV8_CORE("cortex-a72", OUT_OF_ORDER),
    ARMV8_CORE("cortex-a73", OUT_OF_ORDER),
    ARMV8_CORE("cortex-a75", OUT_OF_ORDER),
    ARMV8_CORE("cortex-a76", OUT_OF_ORDER),
    ARMV8_CORE("cortex-a76ae", OUT_OF_ORDER),
    ARMV8_CORE("cortex-a77", OUT_OF_ORDER),
    ARMV8_CORE("cortex-a78", OUT_OF_ORDER),
    ARMV8_CORE("cortex-a78ae", OUT_OF_ORDER),
    ARMV8_CORE("cortex-a78c", OUT_OF_ORDER),
    ARMV8_CORE("cortex-x1", OUT_OF_ORDER),
    ARMV8_CORE("cortex-x1c", OUT_OF_ORDER),
    ARMV8_CORE("neoverse-n1", OUT_OF_ORDER),
    ARMV8_CORE("neoverse-v1", OUT_OF_ORDER),
    ARMV8_CORE("cyclone", OUT_OF_ORDER),
    ARMV8_CORE("kryo", OUT_OF_ORDER),
    ARMV8_CORE("exynos-m3", OUT_OF_ORDER),
    ARMV8_CORE("exynos-m4", OUT_OF_ORDER),
    ARMV8_CORE("exynos-m5", OUT_OF_ORDER),
    {"cortex-a510", "v9a", NEON_ARMV8, ARM_TUNE_IN_ORDER},
    {"cortex-a710", "v9a", NEON_ARMV8, ARM_TUNE_OUT_OF_ORDER},
    {"neoverse-n2", "v9a", NEON_ARMV8, ARM_TUNE_OUT_OF_ORDER},
    {"arm9e", "v5te", 0, ARM_TUNE_IN_ORDER},
    {"arm926ej-s", "v5tej", 0, ARM_TUNE_IN_ORDER},
    {"arm946e-s", "v5te", 0, ARM_TUNE_IN_ORDER},
    {"arm966e-s", "v5te", 0, ARM_TUNE_IN_ORDER},
    {"arm968e-s", "v5te", 0, ARM_TUNE_IN_ORDER},
    {"arm10e", "v5te", 0, ARM_TUNE_IN_ORDER},
    {"arm1020e", "v5te", 0, ARM_TUNE_IN_ORDER},
    {"arm1022e", "v5te", 0, ARM_TUNE_IN_ORDER},
    {"xscale", "v5te", 0, ARM_TUNE_IN_ORDER},
    {"iwmmxt", "v5te", 0, ARM_TUNE_IN_ORDER},
    {"arm1136j-s", "v6", 0, ARM_TUNE_IN_ORDER},
    {"arm1136jf-s", "v6", VFPV2, ARM_TUNE_IN_ORDER},
    {"arm1156t2-s", "v6t2", 0, ARM_TUNE_IN_ORDER},
    {"arm1156t2f-s", "v6t2", VFPV2, ARM_TUNE_IN_ORDER},
    {"arm1176jz-s", "v6kz", 0, ARM_TUNE_IN_ORDER},
    {"arm1176jzf-s", "v6kz", VFPV2, ARM_TUNE_IN_ORDER},
    {"mpcore", "v6k", VFPV2, ARM_TUNE_IN_ORDER},
    {"mpcorenovfp", "v6k", 0, ARM_TUNE_IN_ORDER},
};

// From the richest down, so that the first which a processor has all of names its unit.
static const ArmNamedFeatures fpus[] = {
    {"crypto-neon-fp-armv8", NEON_ARMV8 | F(CRYPTO)},
    {"neon-fp-armv8", NEON_ARMV8},
    {"neon-vfpv4", NEON_VFPV4},
    {"neon-fp16", F(NEON) | F(FP16)},
    {"neon", F(NEON)},
    {"fp-armv8", FPV5_D16 | F(D32)},
    {"fpv5-d16", FPV5_D16},
    {"fpv5-sp-d16", F(FP_ARMV8)},
    {"vfpv4", VFPV4_D16 | F(D32)},
    {"vfpv4-d16", VFPV4_D16},
    {"fpv4-sp-d16", F(VFP4)},
    {"vfpv3-fp16", VFPV3_D16 | F(D32) | F(FP16)},
    {"vfpv3", VFPV3_D16 | F(D32)},
    {"vfpv3-d16-fp16", VFPV3_D16 | F(FP16)},
    {"vfpv3-d16", VFPV3_D16},
    {"vfpv3xd-fp16", F(VFP3) | F(FP16)},
    {"vfpv3xd", F(VFP3)},
    {"vfpv2", VFPV2},
    {"vfpxd", F(VFP2)},
    {"none", 0},
    {"softvfp", 0},
    {"vfp", VFPV2},
    {"vfp2", VFPV2},
    {"vfp3", VFPV3_D16 | F(D32)},
    {"vfp4", VFPV4_D16 | F(D32)},
    {"neon-vfpv3", F(NEON)},
    {"fp-armv8-fullfp16-d16", FPV5_D16},
    {"fp-armv8-fullfp16-sp-d16", F(FP_ARMV8)},
};

// LLVM names every mix of a version with the register count and precision. Turning off such a mix, as clang does for
// all that a processor lacks, says nothing about its parts; it only rules out NEON.
static const ArmNamedFeatures named_features[] = {
    {"fpregs", 0, ARM_FPU_FEATURES},
    {"vfp2sp", F(VFP2), ARM_FPU_FEATURES},
    {"vfp2", VFPV2, F(NEON)},
    {"vfp3d16sp", F(VFP3), F(VFP3)},
    {"vfp3d16", VFPV3_D16, F(NEON)},
    {"vfp3sp", F(VFP3) | F(D32), F(NEON)},
    {"vfp3", VFPV3_D16 | F(D32), F(NEON)},
    {"vfp4d16sp", F(VFP4), F(VFP4)},
    {"vfp4d16", VFPV4_D16, 0},
    {"vfp4sp", F(VFP4) | F(D32), 0},
    {"vfp4", VFPV4_D16 | F(D32), 0},
    {"fp-armv8d16sp", F(FP_ARMV8), F(FP_ARMV8)},
    {"fp-armv8d16", FPV5_D16, 0},
    {"fp-armv8sp", F(FP_ARMV8) | F(D32), 0},
    {"fp-armv8", FPV5_D16 | F(D32), 0},
    {"fullfp16", F(FP_ARMV8), 0},
    {"mve", F(DSP), 0},
    {"mve.fp", F(DSP) | F(FP_ARMV8), 0},
    {"aes", F(CRYPTO), F(CRYPTO)},
    {"sha2", F(CRYPTO), F(CRYPTO)},
    {"v5te", F(V5TE), 0},
    {"v6", F(V6), 0},
    {"v6k", F(V6K), 0},
    {"v6m", F(V6M), 0},
    {"v6t2", F(V6T2), 0},
    {"v7", F(V7), 0},
    {"v8", F(V8), 0},
    {"v8m", F(V8M_BASELINE), 0},
    {"v8m.main", F(V7), 0},
    {"v8.1m.main", F(V8_1M), 0},
    {"thumb2", F(V6T2), 0},
#define SIMPLE(name, feature)                                                                                          \
    { name, F(feature), F(feature) }
    SIMPLE("dsp", DSP),
    SIMPLE("hwdiv", DIVIDE_THUMB),
    SIMPLE("hwdiv-arm", DIVIDE_ARM),
    SIMPLE("db", BARRIERS),
    SIMPLE("acquire-release", ACQUIRE_RELEASE),
    SIMPLE("mp", MULTIPROCESSING),
    SIMPLE("trustzone", TRUSTZONE),
    SIMPLE("virtualization", VIRTUALIZATION),
    SIMPLE("crc", CRC),
    SIMPLE("fp64", FP64),
    SIMPLE("fp16", FP16),
    SIMPLE("d32", D32),
    SIMPLE("neon", NEON),
    SIMPLE("crypto", CRYPTO),
    SIMPLE("thumb-mode", THUMB_MODE),
    SIMPLE("soft-float", SOFT_FLOAT),
    SIMPLE("strict-align", STRICT_ALIGN),
    SIMPLE("execute-only", EXECUTE_ONLY),
    SIMPLE("long-calls", LONG_CALLS),
    SIMPLE("reserve-r9", RESERVE_R9),
    SIMPLE("no-movt", NO_MOVT),
    SIMPLE("read-tp-tpidrurw", READ_TP_TPIDRURW),
    SIMPLE("read-tp-tpidruro", READ_TP_TPIDRURO),
    SIMPLE("read-tp-tpidrprw", READ_TP_TPIDRPRW),
    SIMPLE("read-tp-hard", READ_TP_TPIDRURO),
};

// The suffixes of -mcpu and -march, and the names of .arch_extension, where they differ from the features' names.
static const ArmNamedFeatures extensions[] = {
    {"fp", F(VFP2), ARM_FPU_FEATURES},
    {"fp.dp", VFPV2, F(FP64)},
    {"simd", F(NEON), F(NEON)},
    {"idiv", F(DIVIDE_ARM) | F(DIVIDE_THUMB), F(DIVIDE_ARM) | F(DIVIDE_THUMB)},
    SIMPLE("sec", TRUSTZONE),
    SIMPLE("virt", VIRTUALIZATION),
    {"os", 0, 0},
};

// Tuning switches, and extensions whose instructions Thimble never chooses. Each name has a space on both sides.
static const char ignored_features[] =
    " 32bit 8msecext a12 a15 a17 a32 a35 a5 a53 a55 a57 a7 a72 a73 a75 a76 a77 a78c a8 a9 aclass armv4 armv4t armv5t"
    " avoid-movs-shop avoid-muls avoid-partial-cpsr bf16 branch-align-64 cde cdecp0 cdecp1 cdecp2 cdecp3 cdecp4 cdecp5"
    " cdecp6 cdecp7 cheap-predicable-cpsr clrbhb cortex-a510 cortex-a710 cortex-a78 cortex-a78ae cortex-x1 cortex-x1c"
    " dfb disable-postra-scheduler dont-widen-vmovs dotprod expand-fp-mlx exynos fix-cmse-cve-2021-35465 fp16fml fpao"
    " fpregs16 fpregs64 fuse-aes fuse-literals i8mm iwmmxt iwmmxt2 krait kryo lob loop-align m3 m55 m7 m85 mclass"
    " muxed-units mve1beat mve2beat mve4beat neon-fpmovs neonfp neoverse-v1 no-branch-predictor"
    " no-bti-at-return-twice no-neg-immediates noarm nonpipelined-vfp pacbti perfmon prefer-ishst prefer-vmovsr"
    " prof-unpr r4 r5 r52 r52plus r7 ras rclass ret-addr-stack sb slow-fp-brcc slow-load-D-subreg slow-odd-reg"
    " slow-vdup32 slow-vgetlni32 slowfpvfmx slowfpvmlx soft-float-abi splat-vfp-neon swift use-mipipeliner use-misched"
    " v4t v5t v7clrex v8.1a v8.2a v8.3a v8.4a v8.5a v8.6a v8.7a v8.8a v8.9a v9.1a v9.2a v9.3a v9.4a v9.5a v9.6a v9.7a"
    " v9a vldn-align vmlx-forwarding vmlx-hazards wide-stride-vfp xscale zcz ";

enum { MAX_NAME = 32 };

// Compares a spelling with a name, leaving out the dashes of both.
static bool spells(String spelling, const char *name) {
    for (size_t index = 0; index < spelling.length; index++) {
        if (spelling.data[index] == '-') continue;
        name += *name == '-';
        if (!*name || tolower((unsigned char)spelling.data[index]) != *name++) return false;
    }
    return !*name;
}

const ArmArchitecture *arm_find_architecture(String name) {
    if (string_starts_with(name, STRING("arm"))) name = string_drop(name, strlen("arm"));
    for (size_t index = 0; index < COUNT_OF(architecture_synonyms); index++)
        if (spells(name, architecture_synonyms[index][0])) name = string_from(architecture_synonyms[index][1]);
    // The point releases of the A profile add nothing that Thimble uses.
    if (name.length > 4 && name.data[2] == '.' && name.data[name.length - 1] == 'a')
        name = name.data[1] == '8' ? STRING("v8a") : name.data[1] == '9' ? STRING("v9a") : name;
    for (size_t index = 0; index < COUNT_OF(architectures); index++)
        if (spells(name, architectures[index].name + strlen("arm"))) return &architectures[index];
    return NULL;
}

const ArmProcessor *arm_find_processor(String name) {
    for (size_t index = 0; index < COUNT_OF(processors); index++)
        if (string_is(name, processors[index].name)) return &processors[index];
    return NULL;
}

static const ArmNamedFeatures *find_named(const ArmNamedFeatures *table, size_t count, String name) {
    for (size_t index = 0; name.length && index < count; index++)
        if (table[index].name[0] == name.data[0] && string_is(name, table[index].name)) return &table[index];
    return NULL;
}

const ArmNamedFeatures *arm_find_fpu(String name) {
    return find_named(fpus, COUNT_OF(fpus), name);
}

const ArmNamedFeatures *arm_find_feature(String name) {
    return find_named(named_features, COUNT_OF(named_features), name);
}

const ArmNamedFeatures *arm_find_extension(String name) {
    const ArmNamedFeatures *found = find_named(extensions, COUNT_OF(extensions), name);
    return found ? found : arm_find_feature(name);
}

bool arm_is_ignored_feature(String name) {
    if (name.length > MAX_NAME) return false;
    char word[MAX_NAME + 2] = " ";
    memcpy(word + 1, name.data, name.length);
    word[name.length + 1] = ' ';
    return string_contains((String){ignored_features, sizeof ignored_features - 1}, (String){word, name.length + 2});
}

static unsigned edit_distance(String a, String b) {
    unsigned row[MAX_NAME + 1];
    for (unsigned column = 0; column <= b.length; column++) row[column] = column;
    for (size_t index = 0; index < MIN(a.length, (size_t)MAX_NAME); index++) {
        unsigned diagonal = row[0]++;
        for (size_t column = 1; column <= b.length; column++) {
            unsigned replaced = diagonal + (tolower((unsigned char)a.data[index]) != b.data[column - 1]);
            diagonal = row[column];
            row[column] = MIN(replaced, MIN(row[column], row[column - 1]) + 1);
        }
    }
    return row[b.length];
}

const char *arm_nearest_processor(String name) {
    const char *nearest = processors[0].name;
    for (size_t index = 1; index < COUNT_OF(processors); index++)
        if (edit_distance(name, string_from(processors[index].name)) < edit_distance(name, string_from(nearest)))
            nearest = processors[index].name;
    return nearest;
}

uint64_t arm_add_implied_features(uint64_t set) {
    for (uint64_t before = 0; set != before;) {
        before = set;
        FOR_EACH_BIT(feature, before) set |= features[feature].implied;
    }
    return set;
}

uint64_t arm_remove_features(uint64_t set, uint64_t removed) {
    while ((removed &= set)) {
        set &= ~removed;
        FOR_EACH_BIT(feature, set)
            if (features[feature].implied & removed) removed |= UINT64_C(1) << feature;
    }
    return set;
}

const char *arm_fpu_name(const ArmSubtarget *subtarget) {
    const ArmNamedFeatures *fpu = fpus;
    while (fpu->sets & ~subtarget->features) fpu++;
    return fpu->sets ? fpu->name : NULL;
}

const char *arm_feature_name(ArmFeature feature) {
    return features[feature].name;
}
