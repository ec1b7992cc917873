// The llvm.arm.* intrinsics, each of which is one instruction, and the special registers that are read or written by
// name. The encoder says whether the processor has the instruction and whether the immediates fit.
#include "arch/arm/isa/encoder.h"
#include "arch/arm/isa/operand_names.h"
#include "arch/arm/lower/selection.h"
#include "codegen/legalize/legalize.h"

typedef struct {
    const char *name; // between "llvm.arm." and any type suffix
    uint16_t opcode;
    // What follows the results: a digit is that argument, '+' the next part of the one before, and 'z' a zero. Null
    // stands for all arguments in order.
    const char *operands;
} TargetIntrinsic;

#define PACKED(name, NAME)                                                                                             \
    {"s" name, ARM_S##NAME}, {"q" name, ARM_Q##NAME}, {"sh" name, ARM_SH##NAME}, {"u" name, ARM_U##NAME},              \
        {"uq" name, ARM_UQ##NAME}, {                                                                                   \
        "uh" name, ARM_UH##NAME                                                                                        \
    }
#define HALVES(name, NAME)                                                                                             \
    {name "bb", ARM_##NAME##BB}, {name "bt", ARM_##NAME##BT}, {name "tb", ARM_##NAME##TB},                             \
        {name "tt", ARM_##NAME##TT}, {name "wb", ARM_##NAME##WB}, {                                                    \
        name "wt", ARM_##NAME##WT                                                                                      \
    }
#define EXCHANGING(name, NAME, operands)                                                                               \
    {name, ARM_##NAME, operands}, {                                                                                    \
        name "x", ARM_##NAME##X, operands                                                                              \
    }
#define COPROCESSOR(name, NAME, operands)                                                                              \
    {name, ARM_##NAME, operands}, {                                                                                    \
        name "2", ARM_##NAME##2, operands                                                                              \
    }

static const TargetIntrinsic INTRINSICS[] = {
    {"hint", ARM_HINT},
    {"dmb", ARM_DMB},
    {"dsb", ARM_DSB},
    {"isb", ARM_ISB},
    {"dbg", ARM_DBG},
    {"undefined", ARM_UDF},
    {"clrex", ARM_CLREX},
    {"rbit", ARM_RBIT},
    {"qadd", ARM_QADD},
    {"qsub", ARM_QSUB},
    {"ssat", ARM_SSAT, "10z"},
    {"usat", ARM_USAT, "10z"},
    {"ssat16", ARM_SSAT16, "10"},
    {"usat16", ARM_USAT16, "10"},
    {"sxtb16", ARM_SXTB16, "0z"},
    {"uxtb16", ARM_UXTB16, "0z"},
    {"sxtab16", ARM_SXTAB16, "01z"},
    {"uxtab16", ARM_UXTAB16, "01z"},
    {"sel", ARM_SEL},
    {"usad8", ARM_USAD8},
    {"usada8", ARM_USADA8},
    PACKED("add8", ADD8),
    PACKED("sub8", SUB8),
    PACKED("add16", ADD16),
    PACKED("sub16", SUB16),
    PACKED("asx", ASX),
    PACKED("sax", SAX),
    HALVES("smul", SMUL),
    HALVES("smla", SMLA),
    EXCHANGING("smuad", SMUAD, NULL),
    EXCHANGING("smusd", SMUSD, NULL),
    EXCHANGING("smlad", SMLAD, NULL),
    EXCHANGING("smlsd", SMLSD, NULL),
    EXCHANGING("smlald", SMLALD, "012+"),
    EXCHANGING("smlsld", SMLSLD, "012+"),
    {"crc32b", ARM_CRC32B},
    {"crc32h", ARM_CRC32H},
    {"crc32w", ARM_CRC32W},
    {"crc32cb", ARM_CRC32CB},
    {"crc32ch", ARM_CRC32CH},
    {"crc32cw", ARM_CRC32CW},
    COPROCESSOR("mcr", MCR, "201345"),
    COPROCESSOR("mrc", MRC, NULL),
    COPROCESSOR("mcrr", MCRR, "23014"),
    COPROCESSOR("mrrc", MRRC, NULL),
    COPROCESSOR("cdp", CDP, NULL),
    COPROCESSOR("ldc", LDC, "012z"),
    COPROCESSOR("stc", STC, "012z"),
    {"ldcl", ARM_LDCL, "012z"},
    {"stcl", ARM_STCL, "012z"},
    {"ldc2l", ARM_LDC2L, "012z"},
    {"stc2l", ARM_STC2L, "012z"},
    {"get.fpscr", ARM_VMRS, "f"},
    {"set.fpscr", ARM_VMSR, "f0"},
    {"ldrexd", ARM_LDREXD},
    {"strexd", ARM_STREXD},
    {"ldaexd", ARM_LDAEXD},
    {"stlexd", ARM_STLEXD},
};

// By the size of the element: 1, 2 and 4 bytes.
static const TargetIntrinsic EXCLUSIVES[][3] = {
    {{"ldrex", ARM_LDREXB}, {"ldrex", ARM_LDREXH}, {"ldrex", ARM_LDREX, "0z"}},
    {{"strex", ARM_STREXB}, {"strex", ARM_STREXH}, {"strex", ARM_STREX, "01z"}},
    {{"ldaex", ARM_LDAEXB}, {"ldaex", ARM_LDAEXH}, {"ldaex", ARM_LDAEX}},
    {{"stlex", ARM_STLEXB}, {"stlex", ARM_STLEXH}, {"stlex", ARM_STLEX}},
};

static const char *full_name(const Function *function, Value call) {
    return direct_callee(function, call)->name.data;
}

static _Noreturn void refuse_operands(const Function *function, Value call) {
    fail_input("'%s' is given operands that it does not take", full_name(function, call));
}

static bool has_name(String name, const TargetIntrinsic *intrinsic) {
    String own = string_from(intrinsic->name);
    return string_starts_with(name, own) && (name.length == own.length || name.data[own.length] == '.');
}

static const TargetIntrinsic *find_intrinsic(const Function *function, Value call) {
    String name = string_drop(direct_callee(function, call)->name, strlen("llvm.arm."));
    for (size_t index = 0; index < COUNT_OF(INTRINSICS); index++)
        if (has_name(name, &INTRINSICS[index])) return &INTRINSICS[index];
    for (size_t index = 0; index < COUNT_OF(EXCLUSIVES); index++) {
        const Signature *signature = call_signature(function, call);
        if (!has_name(name, EXCLUSIVES[index]) || !signature->count) continue;
        uint64_t size = type_size(function->module, signature->parameters[signature->count - 1].pointee);
        if (size != 1 && size != 2 && size != 4) refuse_operands(function, call);
        return &EXCLUSIVES[index][size / 2];
    }
    fail_input("the intrinsic '%s' is not supported", full_name(function, call));
}

static Operand argument_operand(Selector *selector, Value call, uint32_t position, uint32_t part,
                                const OperandInfo *wanted) {
    const Function *function = selector->function;
    if (position >= call_argument_count(function, call)) refuse_operands(function, call);
    Value argument = call_argument(function, call, position);
    Type type = type_of(function, argument);
    if (!type_is_integer(type) || part >= type_part_count(function, type)) refuse_operands(function, call);
    if (wanted->register_class) return use_of(part_register(selector, argument, part));
    if (!is_integer_constant(function, argument)) refuse_operands(function, call);
    return immediate_operand((int32_t)constant_bits(function, argument));
}

static void emit_checked(Selector *selector, Value call, unsigned opcode, const Operand *operands) {
    const OpcodeInfo *info = &arm_opcode_info[opcode];
    Operand sample[MAX_FIXED_OPERANDS];
    for (unsigned position = 0; position < info->operand_count; position++) {
        const OperandInfo *wanted = &info->operands[position];
        unsigned number =
            wanted->tied < position ? wanted->tied : position + (opcode == ARM_STREXD || opcode == ARM_STLEXD);
        sample[position] = wanted->register_class ? register_operand(ARM_R0 + number) : operands[position];
    }
    McInstruction trial = {(uint16_t)opcode, .operand_count = info->operand_count, .operands = sample};
    if (!arm_encode(subtarget_of(selector), &trial).size)
        fail_input("'%s' has no instruction on this processor, or an argument is out of range",
                   full_name(selector->function, call));
    emit_arm(selector, opcode, 0, operands, info->operand_count);
}

static void emit_with_pair(Selector *selector, Value call, unsigned opcode, Operand *operands) {
    bool is_store = !(arm_opcode_info[opcode].properties & PROPERTY_LOADS);
    Operand *pair = operands + is_store;
    Register words[] = {(Register)pair[0].value, (Register)pair[1].value};
    Moves moves = begin_paired_access(selector, ARM_R0, words, is_store);
    pair[0] = use_of(ARM_R0);
    pair[1] = use_of(ARM_R1);
    emit_checked(selector, call, opcode, operands);
    end_paired_access(selector, &moves, is_store);
}

// vcvtr and vcvtru round as the FPSCR says, and leave the integer's bits in a float.
static void select_rounded_conversion(Selector *selector, Value call, bool is_unsigned) {
    static const uint16_t OPCODES[][2] = {{ARM_VCVTR_S32_F32, ARM_VCVTR_S32_F64},
                                          {ARM_VCVTR_U32_F32, ARM_VCVTR_U32_F64}};
    const Function *function = selector->function;
    if (call_argument_count(function, call) != 1) refuse_operands(function, call);
    Value source = call_argument(function, call, 0);
    Type type = type_of(function, source);
    if (!type_is_float(type) || !is_register_type(function, type) || !SAME(type_of(function, call), TYPE_FLOAT))
        fail_input("'%s' needs a floating-point unit for its type", full_name(function, call));
    EMIT(selector, OPCODES[is_unsigned][SAME(type, TYPE_DOUBLE)], result_operand(selector, call),
         value_operand(selector, source));
}

void select_target_intrinsic(Selector *selector, Value call) {
    const Function *function = selector->function;
    String name = direct_callee(function, call)->name;
    if (string_starts_with(name, STRING("llvm.arm.vcvtr")))
        return select_rounded_conversion(selector, call, string_starts_with(name, STRING("llvm.arm.vcvtru")));
    const TargetIntrinsic *intrinsic = find_intrinsic(function, call);
    const OpcodeInfo *info = &arm_opcode_info[intrinsic->opcode];
    Type type = type_of(function, call);
    if ((type_is_void(type) ? 0 : type_part_count(function, type)) != info->definition_count)
        refuse_operands(function, call);
    Operand operands[MAX_FIXED_OPERANDS];
    unsigned count = 0;
    for (; count < info->definition_count; count++) {
        Register result = result_register(selector, call, count);
        if (!is_core_register(selector, result)) refuse_operands(function, call);
        operands[count] = use_of(result);
    }
    for (const char *code = intrinsic->operands ? intrinsic->operands : "012345"; count < info->operand_count;
         code++, count++) {
        bool is_upper = *code == '+';
        operands[count] =
            *code == 'z' || *code == 'f'
                ? immediate_operand(*code == 'f' ? FPSCR : 0)
                : argument_operand(selector, call, (uint32_t)(code[-is_upper] - '0'), is_upper, &info->operands[count]);
    }
    if (info->access_size == 8 && !arm_is_thumb(subtarget_of(selector)))
        emit_with_pair(selector, call, intrinsic->opcode, operands);
    else
        emit_checked(selector, call, intrinsic->opcode, operands);
}

void select_special_register(Selector *selector, Value call, String name, Value word) {
    static const uint16_t OPCODES[][2] = {
        {ARM_MRS_SPECIAL, ARM_MSR_SPECIAL}, {ARM_MRS, ARM_MSR}, {ARM_MRS_BANKED, ARM_MSR_BANKED}, {ARM_VMRS, ARM_VMSR}};
    bool writes = !SAME(word, call);
    for (size_t index = 0; index < COUNT_OF(OPCODES); index++) {
        const OpcodeInfo *info = &arm_opcode_info[OPCODES[index][writes]];
        int32_t number = arm_named_operand(info->operands[!writes].type, name);
        if (number < 0 || !arm_has_opcode(subtarget_of(selector), OPCODES[index][writes])) continue;
        Operand operands[2];
        operands[!writes] = immediate_operand(number);
        operands[writes] = writes ? value_operand(selector, word) : result_operand(selector, call);
        emit_checked(selector, call, OPCODES[index][writes], operands);
        return;
    }
    fail_input("the register '%.*s' cannot be accessed by name", STRING_ARGUMENTS(name));
}
