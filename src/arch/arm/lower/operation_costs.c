// The rough cycles of each IR operation, for the optimizer's choices. What the processor lacks costs its expansion or
// its runtime routine.
#include "arch/arm/lower/abilities.h"

static unsigned float_cost(const Target *target, Opcode opcode, Type type) {
    bool is_slow = opcode == OP_FDIV || opcode == OP_SQRT || opcode == OP_FREM;
    if (target->is_native(target, opcode, type)) return is_slow ? 14 : opcode == OP_FMA || opcode == OP_FCMP ? 3 : 1;
    if (opcode == OP_FNEG || opcode == OP_FABS || opcode == OP_COPYSIGN || opcode == OP_SELECT || opcode == OP_PHI ||
        opcode == OP_BITCAST || opcode == OP_LOAD || opcode == OP_STORE)
        return 2;
    if (opcode == OP_FMULADD) return float_cost(target, OP_FMUL, type) + float_cost(target, OP_FADD, type);
    return (is_slow ? 150 : 40) * MAX(type_width(type) / 32, 1);
}

// An instruction for each register, a few where the legalizer restates the operation, or else the lanes one by one with
// the moves that take them out and put them back.
static unsigned vector_cost(const Target *target, Opcode opcode, Type type) {
    unsigned width = type_has_pointers(type) ? 32 : MAX(type_width(type), 8U);
    unsigned by_lanes =
        type_lanes(type) * (arm_operation_cost(target, opcode, lane_type(type)) + (target->vector_bits ? 3 : 0));
    Type part = vector_type(type_has_floats(type) ? lane_type(type) : integer_type(width), 128 / MIN(width, 128U));
    if (!target->is_native(target, OP_PHI, part)) return by_lanes;
    unsigned parts = (type_lanes(type) * width + 127) / 128;
    if (target->is_native(target, opcode, part) || opcode == OP_FREEZE) return parts;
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

unsigned arm_operation_cost(const Target *target, Opcode opcode, Type type) {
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
    default: break;
    }
    bool is_cheap = arm_is_native_on_words(subtarget, opcode) || opcode_has(opcode, TRAIT_CAST) || opcode == OP_STORE;
    return (is_cheap ? 1 : 10) * words;
}
