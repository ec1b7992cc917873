// Answers the questions of the optimizer and the legalizer: what each ARM processor does in one instruction, and at
// what cost.
#include "arch/arm/backend.h"
#include "arch/arm/isa/immediates.h"
#include "arch/arm/lower/target.h"

static bool is_native_on_words(const ArmSubtarget *subtarget, Opcode opcode) {
    switch (opcode) {
    case OP_UDIV:
    case OP_SDIV: return arm_has_divide(subtarget);
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_ABS:
    case OP_UADD_SAT:
    case OP_USUB_SAT:
    case OP_CTLZ: return !arm_is_thumb1(subtarget);
    case OP_CTTZ:
    case OP_BITREVERSE: return ARM_HAS(subtarget, V6T2);
    case OP_BSWAP: return ARM_HAS(subtarget, V6);
    case OP_SADD_SAT:
    case OP_SSUB_SAT: return ARM_HAS(subtarget, DSP) && !arm_is_thumb1(subtarget);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_FSHL:
    case OP_FSHR:
    case OP_ICMP:
    case OP_SADD_OVERFLOW:
    case OP_UADD_OVERFLOW:
    case OP_SSUB_OVERFLOW:
    case OP_USUB_OVERFLOW:
    case OP_PTRADD:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_PHI:
    case OP_SELECT: return true;
    default: return false;
    }
}

static bool is_native_on_floats(const ArmSubtarget *subtarget, Opcode opcode, bool is_double) {
    if (!arm_uses_vfp(subtarget) || (is_double && !ARM_HAS(subtarget, FP64))) return false;
    switch (opcode) {
    case OP_FMA: return ARM_HAS(subtarget, VFP4);
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_FLOOR:
    case OP_CEIL:
    case OP_FTRUNC:
    case OP_RINT:
    case OP_NEARBYINT:
    case OP_ROUND:
    case OP_ROUNDEVEN: return ARM_HAS(subtarget, FP_ARMV8);
    case OP_FPEXT: return !is_double && ARM_HAS(subtarget, FP64);
    case OP_FPTRUNC: return is_double;
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV:
    case OP_FNEG:
    case OP_FCMP:
    case OP_FABS:
    case OP_SQRT:
    case OP_FPTOUI:
    case OP_FPTOSI:
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT:
    case OP_UITOFP:
    case OP_SITOFP:
    case OP_BITCAST:
    case OP_LOAD:
    case OP_STORE:
    case OP_PHI:
    case OP_SELECT: return true;
    default: return false;
    }
}

static bool is_native_on_float_lanes(const ArmSubtarget *subtarget, Opcode opcode) {
    switch (opcode) {
    case OP_FMA: return ARM_HAS(subtarget, VFP4);
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_FLOOR ... OP_RINT:
    case OP_ROUND:
    case OP_ROUNDEVEN: return ARM_HAS(subtarget, V8);
    case OP_FADD ... OP_FMUL:
    case OP_FNEG ... OP_FABS:
    case OP_MINIMUM:
    case OP_MAXIMUM:
    case OP_FPTOUI ... OP_SITOFP:
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT:
    case OP_EXTRACT_ELEMENT:
    case OP_INSERT_ELEMENT:
    case OP_LANE_MASK: return true;
    default: return false;
    }
}

static bool is_native_on_integer_lanes(Opcode opcode, unsigned width) {
    switch (opcode) {
    case OP_ADD:
    case OP_SUB:
    case OP_AND ... OP_ASHR:
    case OP_CTPOP:
    case OP_SADD_SAT ... OP_USHL_SAT:
    case OP_TRUNC ... OP_SEXT: return true;
    case OP_MUL:
    case OP_ICMP:
    case OP_SMIN ... OP_CTLZ:
    case OP_EXTRACT_ELEMENT:
    case OP_INSERT_ELEMENT:
    case OP_LANE_MASK: return width <= 32;
    default: return false;
    }
}

// NEON's action table. Vectors of halves and of doubles have registers, but no arithmetic.
static bool is_native_on_vectors(const Target *target, Opcode opcode, Type type) {
    unsigned width = type_has_pointers(type) ? 32 : type_width(type), bits = width * type_lanes(type);
    if (!target->vector_bits || type_is_scalable(type) || (bits != 64 && bits != 128) || width < 8 || width > 64 ||
        type_kind(type) == KIND_BFLOAT || (type_has_floats(type) && type_lanes(type) == 1))
        return false;
    if (opcode == OP_PHI || opcode == OP_SELECT || opcode == OP_SHUFFLE || opcode == OP_BITCAST || opcode == OP_LOAD ||
        opcode == OP_STORE)
        return true;
    if (!type_has_floats(type)) return is_native_on_integer_lanes(opcode, width);
    return width == 32 && is_native_on_float_lanes(arm_subtarget_of(target), opcode);
}

static bool is_native(const Target *target, Opcode opcode, Type type) {
    const ArmSubtarget *subtarget = arm_subtarget_of(target);
    if (type_is_vector(type)) return is_native_on_vectors(target, opcode, type);
    if (SAME(type, TYPE_FLOAT) || SAME(type, TYPE_DOUBLE))
        return is_native_on_floats(subtarget, opcode, SAME(type, TYPE_DOUBLE));
    if (!type_is_integer(type) && !type_is_pointer(type)) return false;
    unsigned width = type_is_pointer(type) ? 32 : type_width(type);
    switch (opcode) {
    case OP_UMUL_WIDE:
    case OP_SMUL_WIDE: return !arm_is_thumb1(subtarget);
    case OP_ATOMICRMW:
    case OP_CMPXCHG: // ARMv6 without the K extension has exclusive accesses of words alone
        return width <= target->widest_atomic_bits &&
               (width == 32 || ARM_HAS(subtarget, V6K) || ARM_HAS(subtarget, M_PROFILE));
    case OP_LOAD:
    case OP_STORE: return width == 8 || width == 16 || width == 32 || (width == 64 && !arm_is_thumb1(subtarget));
    case OP_ADD:
    case OP_SUB:
    case OP_ICMP: return width % 32 == 0;
    default: return width == 32 && is_native_on_words(subtarget, opcode);
    }
}

static bool is_in_float_register(const ArmSubtarget *subtarget, Type type) {
    if (type_is_vector(type)) return arm_uses_vfp(subtarget) && ARM_HAS(subtarget, NEON);
    return type_is_float(type) && is_native_on_floats(subtarget, OP_LOAD, !SAME(type, TYPE_FLOAT));
}

static unsigned access_size(Type type) {
    return type_has_pointers(type) || type_is_aggregate(type) ? 4 : (type_width(type) + 7) / 8;
}

bool arm_is_access_offset(const ArmSubtarget *subtarget, Type type, bool is_signed, int64_t offset) {
    unsigned size = access_size(type);
    if (is_in_float_register(subtarget, type) || (size > 4 && arm_is_thumb2(subtarget)))
        return offset % 4 == 0 && offset >= -1020 && offset <= 1020;
    if (arm_is_thumb1(subtarget)) {
        unsigned unit = size >= 4 ? 4 : MAX(size, 1);
        return !is_signed && offset >= 0 && offset % unit == 0 && offset + size <= 32 * unit;
    }
    if (arm_is_thumb(subtarget)) return offset >= -255 && offset <= 4095;
    int64_t reach = size == 4 || (size == 1 && !is_signed) ? 4095 : 255;
    return offset >= -reach && offset <= reach;
}

int arm_index_shift_limit(const ArmSubtarget *subtarget, Type type, bool is_signed) {
    unsigned size = access_size(type);
    if (size > 4 || is_in_float_register(subtarget, type)) return -1;
    if (arm_is_thumb(subtarget)) return arm_is_thumb1(subtarget) ? 0 : 3;
    return size == 4 || (size == 1 && !is_signed) ? 31 : 0;
}

static bool has_address_mode(const Target *target, Type type, AddressMode mode) {
    const ArmSubtarget *subtarget = arm_subtarget_of(target);
    if (type_is_vector(type) && target->vector_bits)
        return !mode.scale && mode.offset == (mode.updates_base ? type_lanes(type) * access_size(type) : 0);
    if (mode.scale) {
        return !mode.offset && !mode.updates_base && mode.scale > 0 && is_power_of_two((uint64_t)mode.scale) &&
               (int)count_trailing_zeros((uint64_t)mode.scale) <= arm_index_shift_limit(subtarget, type, false);
    }
    if (!mode.updates_base) return arm_is_access_offset(subtarget, type, false, mode.offset);
    if (arm_is_thumb1(subtarget) || is_in_float_register(subtarget, type))
        return access_size(type) >= 4 && mode.offset == access_size(type);
    return arm_is_access_offset(subtarget, type, false, mode.offset) &&
           arm_is_access_offset(subtarget, type, false, -mode.offset);
}

bool arm_is_addend(const ArmSubtarget *subtarget, int32_t value) {
    uint32_t magnitude = value < 0 ? -(uint32_t)value : (uint32_t)value;
    if (arm_is_thumb1(subtarget)) return magnitude < 256;
    return (arm_is_thumb(subtarget) && magnitude < 4096) || arm_is_modified_immediate(subtarget, (uint32_t)value) ||
           arm_is_modified_immediate(subtarget, -(uint32_t)value);
}

unsigned arm_constant_size(const ArmSubtarget *subtarget, uint32_t value) {
    if (arm_is_thumb(subtarget) && value < 256) return 2;
    if (ARM_HAS(subtarget, V8M_BASELINE) && value < 65536) return 4;
    if (arm_is_thumb1(subtarget))
        return value >> count_trailing_zeros(value) < 256 || ~value < 256 || value <= 510 ? 4 : 6;
    if (arm_is_modified_immediate(subtarget, value) || arm_is_modified_immediate(subtarget, ~value)) return 4;
    return arm_is_thumb(subtarget) ? 6 : 8;
}

static bool is_immediate(const ArmSubtarget *subtarget, Opcode opcode, uint32_t value) {
    bool is_thumb1 = arm_is_thumb1(subtarget);
    bool fits = !is_thumb1 && arm_is_modified_immediate(subtarget, value);
    bool inverse_fits = !is_thumb1 && arm_is_modified_immediate(subtarget, ~value);
    switch (opcode) {
    case OP_ADD:
    case OP_SUB:
    case OP_PTRADD: return arm_is_addend(subtarget, (int32_t)value);
    case OP_ICMP: return is_thumb1 ? value < 256 : fits || arm_is_modified_immediate(subtarget, -value);
    case OP_AND:
        return fits || inverse_fits || value == 0xff || value == 0xffff ||
               (ARM_HAS(subtarget, V6T2) && is_power_of_two((uint64_t)value + 1));
    case OP_OR: return fits || (inverse_fits && arm_is_thumb(subtarget));
    case OP_XOR: return fits || value == UINT32_MAX;
    case OP_MUL: return !is_thumb1 && (is_power_of_two(value - 1) || is_power_of_two(value + 1));
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return true;
    default: return false;
    }
}

static unsigned immediate_size(const Target *target, Opcode opcode, int64_t immediate) {
    const ArmSubtarget *subtarget = arm_subtarget_of(target);
    uint32_t low = (uint32_t)immediate;
    if (immediate != (int32_t)low && immediate != low)
        return arm_constant_size(subtarget, low) + arm_constant_size(subtarget, (uint32_t)(immediate >> 32));
    return is_immediate(subtarget, opcode, low) ? 0 : arm_constant_size(subtarget, low);
}

static unsigned float_cost(const Target *target, Opcode opcode, Type type) {
    bool is_slow = opcode == OP_FDIV || opcode == OP_SQRT || opcode == OP_FREM;
    if (is_native(target, opcode, type)) return is_slow ? 14 : opcode == OP_FMA || opcode == OP_FCMP ? 3 : 1;
    if (opcode == OP_FNEG || opcode == OP_FABS || opcode == OP_COPYSIGN || opcode == OP_SELECT || opcode == OP_PHI ||
        opcode == OP_BITCAST || opcode == OP_LOAD || opcode == OP_STORE)
        return 2;
    if (opcode == OP_FMULADD) return float_cost(target, OP_FMUL, type) + float_cost(target, OP_FADD, type);
    return (is_slow ? 150 : 40) * MAX(type_width(type) / 32, 1);
}

static unsigned operation_cost(const Target *target, Opcode opcode, Type type);

// An instruction for each register, a few where the legalizer restates the operation, or else the lanes one by one with
// the moves that take them out and put them back.
static unsigned vector_cost(const Target *target, Opcode opcode, Type type) {
    unsigned width = type_has_pointers(type) ? 32 : MAX(type_width(type), 8U);
    unsigned by_lanes =
        type_lanes(type) * (operation_cost(target, opcode, lane_type(type)) + (target->vector_bits ? 3 : 0));
    Type part = vector_type(type_has_floats(type) ? lane_type(type) : integer_type(width), 128 / MIN(width, 128U));
    if (!is_native(target, OP_PHI, part)) return by_lanes;
    unsigned parts = (type_lanes(type) * width + 127) / 128;
    if (is_native(target, opcode, part) || opcode == OP_FREEZE) return parts;
    if (type_has_floats(part) && width != 32) return by_lanes;
    switch (opcode) {
    case OP_BSWAP:
    case OP_FCMP:
    case OP_FMULADD: return parts;
    case OP_ICMP:
    case OP_COPYSIGN:
    case OP_SMIN ... OP_ABS:
    case OP_CTTZ:
    case OP_FSHL ... OP_USUB_OVERFLOW: return 4 * parts;
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_REDUCE: return 5 * parts;
    case OP_MUL:
    case OP_BITREVERSE: return 12 * parts;
    default: return by_lanes;
    }
}

static unsigned operation_cost(const Target *target, Opcode opcode, Type type) {
    if (type_is_vector(type)) return vector_cost(target, opcode, type);
    if (type_is_float(type)) return float_cost(target, opcode, type);
    const ArmSubtarget *subtarget = arm_subtarget_of(target);
    unsigned words = type_is_integer(type) ? (type_width(type) + 31) / 32 : 1;
    bool is_thumb1 = arm_is_thumb1(subtarget);
    switch (opcode) {
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: return words == 1 && arm_has_divide(subtarget) ? 7 : 50 * words;
    case OP_MUL: return words == 1 ? 1 : is_thumb1 ? 10 * words * words : words * words - 1;
    case OP_UMUL_WIDE:
    case OP_SMUL_WIDE: return is_thumb1 ? 25 : 1;
    case OP_BRANCH: return subtarget->tuning == ARM_TUNE_M7 ? 5 : 2; // in instructions, which that core pairs
    case OP_LOAD: return 2 * words;
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_ABS: return 3 * words;
    case OP_SELECT: return (is_thumb1 ? 3 : 2) * words;
    default:
        return (is_native_on_words(subtarget, opcode) || opcode_has(opcode, TRAIT_CAST) || opcode == OP_STORE ? 1
                                                                                                              : 10) *
               words;
    }
}

static const char *packed_intrinsic(PackedOperation operation, unsigned lane_bits, bool is_signed) {
#define NAMES(unsigned_name, signed_name)                                                                              \
    {                                                                                                                  \
        {"llvm.arm." unsigned_name "8", "llvm.arm." signed_name "8"}, {                                                \
            "llvm.arm." unsigned_name "16", "llvm.arm." signed_name "16"                                               \
        }                                                                                                              \
    }
    static const char *const INTRINSICS[PACKED_OPERATION_COUNT][2][2] = {
        [PACKED_SUM] = NAMES("uadd", "sadd"),
        [PACKED_DIFFERENCE] = NAMES("usub", "ssub"),
        [PACKED_SATURATED_SUM] = NAMES("uqadd", "qadd"),
        [PACKED_SATURATED_DIFFERENCE] = NAMES("uqsub", "qsub"),
        [PACKED_HALVED_SUM] = NAMES("uhadd", "shadd"),
        [PACKED_HALVED_DIFFERENCE] = NAMES("uhsub", "shsub"),
        [PACKED_EVEN_LANES] = {{"llvm.arm.uxtb16", "llvm.arm.sxtb16"}},
        [PACKED_SUM_OF_DISTANCES] = {{"llvm.arm.usada8"}},
        [PACKED_SUM_OF_PRODUCTS] = {[1] = {NULL, "llvm.arm.smlad"}},
        [PACKED_LONG_SUM_OF_PRODUCTS] = {[1] = {NULL, "llvm.arm.smlald"}},
    };
#undef NAMES
    return INTRINSICS[operation][lane_bits > 8][is_signed];
}

// The callee may rely on its abilities, in inline assembly above all. Choices such as the mode must be the same.
static bool can_inline(const Target *target, const Target *callee) {
    uint64_t mine = arm_subtarget_of(target)->features, needed = arm_subtarget_of(callee)->features;
    uint64_t choices = ~(ARM_FEATURE(THUMB_MODE) - 1);
    return (needed & ~mine) == 0 && (mine & choices) == (needed & choices);
}

static uint8_t widest_atomic_bits(const ArmSubtarget *subtarget) {
    if (ARM_HAS(subtarget, M_PROFILE)) return ARM_HAS(subtarget, V8M_BASELINE) ? 32 : 0;
    if (!ARM_HAS(subtarget, V6) || (arm_is_thumb(subtarget) && !ARM_HAS(subtarget, V7))) return 0;
    return ARM_HAS(subtarget, V6K) ? 64 : 32;
}

void arm_describe_abilities(ArmTarget *target) {
    const ArmSubtarget *subtarget = &target->subtarget;
    bool is_thumb1 = arm_is_thumb1(subtarget);
    target->base = (Target){
        .backend = &ARM_BACKEND,
        .word_bits = 32,
        .register_count = is_thumb1                        ? 8
                          : ARM_HAS(subtarget, RESERVE_R9) ? 13
                                                           : 14,
        .float_register_count = arm_uses_vfp(subtarget) ? 32 : 0,
        .vector_bits = arm_uses_vfp(subtarget) && ARM_HAS(subtarget, NEON) ? 128 : 0,
        .widest_atomic_bits = widest_atomic_bits(subtarget),
        .allows_unaligned_access = ARM_HAS(subtarget, V6) && !is_thumb1 && !ARM_HAS(subtarget, STRICT_ALIGN),
        .has_conditional_execution = !is_thumb1,
        .allows_data_in_code = !ARM_HAS(subtarget, EXECUTE_ONLY),
        .is_native = is_native,
        .has_address_mode = has_address_mode,
        .immediate_size = immediate_size,
        .operation_cost = operation_cost,
        .can_inline = can_inline,
    };
    if (ARM_HAS(subtarget, DSP) && target->base.allows_unaligned_access)
        target->base.packed_intrinsic = packed_intrinsic;
}
