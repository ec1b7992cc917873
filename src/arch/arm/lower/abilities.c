// Answers the questions of the optimizer and the legalizer: what each ARM processor does in one instruction.
#include "arch/arm/lower/abilities.h"

#include "arch/arm/backend.h"

bool arm_is_native_on_words(const ArmSubtarget *subtarget, Opcode opcode) {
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

bool arm_is_native_on_floats(const ArmSubtarget *subtarget, Opcode opcode, bool is_double) {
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
        return arm_is_native_on_floats(subtarget, opcode, SAME(type, TYPE_DOUBLE));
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
    default: return width == 32 && arm_is_native_on_words(subtarget, opcode);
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
    // What is refused in a function of its own must not be lost by inlining it.
    const char *refusal = arm_target(callee)->refusal;
    if (refusal && refusal != arm_target(target)->refusal) return false;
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
        .has_address_mode = arm_has_address_mode,
        .immediate_size = arm_immediate_size,
        .operation_cost = arm_operation_cost,
        .can_inline = can_inline,
    };
    if (ARM_HAS(subtarget, DSP) && target->base.allows_unaligned_access)
        target->base.packed_intrinsic = packed_intrinsic;
}
