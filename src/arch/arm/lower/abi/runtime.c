// The names of the runtime routines on ARM. Those of the run-time ABI take floats in core registers on every target;
// GCC's generic ones, which cover fp128, follow the default convention.
#include "arch/arm/lower/lower.h"

enum {
    I32 = SCALAR_TYPE_INDEX(KIND_INTEGER, 32),
    I64 = SCALAR_TYPE_INDEX(KIND_INTEGER, 64),
    F16 = SCALAR_TYPE_INDEX(KIND_HALF, 16),
    F32 = SCALAR_TYPE_INDEX(KIND_FLOAT, 32),
    F64 = SCALAR_TYPE_INDEX(KIND_DOUBLE, 64),
    F128 = SCALAR_TYPE_INDEX(KIND_FP128, 128),
};

static const struct {
    uint8_t opcode;
    uint32_t operand;
    uint32_t result; // for a comparison, its predicate
    char name[20];
} ROUTINES[] = {
    {OP_FADD, F64, F64, "__aeabi_dadd"},
    {OP_FSUB, F64, F64, "__aeabi_dsub"},
    {OP_FMUL, F64, F64, "__aeabi_dmul"},
    {OP_FDIV, F64, F64, "__aeabi_ddiv"},
    {OP_FADD, F32, F32, "__aeabi_fadd"},
    {OP_FSUB, F32, F32, "__aeabi_fsub"},
    {OP_FMUL, F32, F32, "__aeabi_fmul"},
    {OP_FDIV, F32, F32, "__aeabi_fdiv"},
    {OP_FADD, F128, F128, "__addtf3"},
    {OP_FSUB, F128, F128, "__subtf3"},
    {OP_FMUL, F128, F128, "__multf3"},
    {OP_FDIV, F128, F128, "__divtf3"},

    {OP_FCMP, F64, FCMP_OEQ, "__aeabi_dcmpeq"},
    {OP_FCMP, F64, FCMP_OLT, "__aeabi_dcmplt"},
    {OP_FCMP, F64, FCMP_OLE, "__aeabi_dcmple"},
    {OP_FCMP, F64, FCMP_OGT, "__aeabi_dcmpgt"},
    {OP_FCMP, F64, FCMP_OGE, "__aeabi_dcmpge"},
    {OP_FCMP, F64, FCMP_UNO, "__aeabi_dcmpun"},
    {OP_FCMP, F32, FCMP_OEQ, "__aeabi_fcmpeq"},
    {OP_FCMP, F32, FCMP_OLT, "__aeabi_fcmplt"},
    {OP_FCMP, F32, FCMP_OLE, "__aeabi_fcmple"},
    {OP_FCMP, F32, FCMP_OGT, "__aeabi_fcmpgt"},
    {OP_FCMP, F32, FCMP_OGE, "__aeabi_fcmpge"},
    {OP_FCMP, F32, FCMP_UNO, "__aeabi_fcmpun"},
    {OP_FCMP, F128, FCMP_OEQ, "__eqtf2"},
    {OP_FCMP, F128, FCMP_OLT, "__lttf2"},
    {OP_FCMP, F128, FCMP_OLE, "__letf2"},
    {OP_FCMP, F128, FCMP_OGT, "__gttf2"},
    {OP_FCMP, F128, FCMP_OGE, "__getf2"},
    {OP_FCMP, F128, FCMP_UNO, "__unordtf2"},

    {OP_FPTOSI, F64, I32, "__aeabi_d2iz"},
    {OP_FPTOUI, F64, I32, "__aeabi_d2uiz"},
    {OP_FPTOSI, F64, I64, "__aeabi_d2lz"},
    {OP_FPTOUI, F64, I64, "__aeabi_d2ulz"},
    {OP_FPTOSI, F32, I32, "__aeabi_f2iz"},
    {OP_FPTOUI, F32, I32, "__aeabi_f2uiz"},
    {OP_FPTOSI, F32, I64, "__aeabi_f2lz"},
    {OP_FPTOUI, F32, I64, "__aeabi_f2ulz"},
    {OP_FPTOSI, F128, I32, "__fixtfsi"},
    {OP_FPTOUI, F128, I32, "__fixunstfsi"},
    {OP_FPTOSI, F128, I64, "__fixtfdi"},
    {OP_FPTOUI, F128, I64, "__fixunstfdi"},
    {OP_SITOFP, I32, F64, "__aeabi_i2d"},
    {OP_UITOFP, I32, F64, "__aeabi_ui2d"},
    {OP_SITOFP, I64, F64, "__aeabi_l2d"},
    {OP_UITOFP, I64, F64, "__aeabi_ul2d"},
    {OP_SITOFP, I32, F32, "__aeabi_i2f"},
    {OP_UITOFP, I32, F32, "__aeabi_ui2f"},
    {OP_SITOFP, I64, F32, "__aeabi_l2f"},
    {OP_UITOFP, I64, F32, "__aeabi_ul2f"},
    {OP_SITOFP, I32, F128, "__floatsitf"},
    {OP_UITOFP, I32, F128, "__floatunsitf"},
    {OP_SITOFP, I64, F128, "__floatditf"},
    {OP_UITOFP, I64, F128, "__floatunditf"},

    {OP_FPEXT, F32, F64, "__aeabi_f2d"},
    {OP_FPTRUNC, F64, F32, "__aeabi_d2f"},
    // libgcc has only these names for halves, and shares none with compiler-rt for that from a double.
    {OP_FPEXT, F16, F32, "__gnu_h2f_ieee"},
    {OP_FPTRUNC, F32, F16, "__gnu_f2h_ieee"},
    {OP_FPEXT, F32, F128, "__extendsftf2"},
    {OP_FPEXT, F64, F128, "__extenddftf2"},
    {OP_FPTRUNC, F128, F16, "__trunctfhf2"},
    {OP_FPTRUNC, F128, F32, "__trunctfsf2"},
    {OP_FPTRUNC, F128, F64, "__trunctfdf2"},

    {OP_SDIV, I32, I32, "__aeabi_idiv"},
    {OP_UDIV, I32, I32, "__aeabi_uidiv"},
    {OP_SREM, I32, I32, "__aeabi_idivmod"},
    {OP_UREM, I32, I32, "__aeabi_uidivmod"},
    {OP_SDIV, I64, I64, "__aeabi_ldivmod"},
    {OP_UDIV, I64, I64, "__aeabi_uldivmod"},
    {OP_SREM, I64, I64, "__aeabi_ldivmod"},
    {OP_UREM, I64, I64, "__aeabi_uldivmod"},
    {OP_MUL, I64, I64, "__aeabi_lmul"},
    {OP_SHL, I64, I64, "__aeabi_llsl"},
    {OP_LSHR, I64, I64, "__aeabi_llsr"},
    {OP_ASHR, I64, I64, "__aeabi_lasr"},
};

RuntimeRoutine arm_runtime_routine(const Target *target, Opcode opcode, unsigned detail, Type result, Type operand) {
    (void)target;
    uint32_t key = opcode == OP_FCMP ? detail : result.index;
    for (size_t index = 0; index < COUNT_OF(ROUTINES); index++) {
        if (ROUTINES[index].opcode != opcode || ROUTINES[index].operand != operand.index ||
            ROUTINES[index].result != key)
            continue;
        const char *name = ROUTINES[index].name;
        bool is_generic = operand.index == F128 || result.index == F128;
        return (RuntimeRoutine){name, is_generic ? CONVENTION_C : CONVENTION_ARM_AAPCS,
                                string_ends_with(string_from(name), STRING("divmod"))};
    }
    return (RuntimeRoutine){0};
}
