// The intrinsics llvm.arm.neon.*. Most are one instruction whose operands are the call's arguments in their order.
#include "ir/intrinsics.h"
#include "arch/arm/isa/encoder.h"
#include "arch/arm/lower/neon/neon.h"

// A shift's last argument is a vector of amounts, which are negative to the right. A constant one picks an immediate
// form.
typedef struct {
    char name[14];
    LaneForms plain, left, right;
} NeonIntrinsic;

// clang-format off
#define ONLY(opcode) \
    {{ARM_##opcode, ARM_##opcode, ARM_##opcode, ARM_##opcode, ARM_##opcode}, \
     {ARM_##opcode, ARM_##opcode, ARM_##opcode, ARM_##opcode, ARM_##opcode}}
#define PAIRWISE(name, other) {{SIZES(name, ), 0, ARM_##other##32}}
#define ESTIMATE(name) \
    {{[2] = ARM_##name##_U32_D, 0, ARM_##name##_F32_D}, {[2] = ARM_##name##_U32_Q, 0, ARM_##name##_F32_Q}}

// The forms go by the type of the first argument; for an accumulating one, of the second.
static const NeonIntrinsic INTRINSICS[] = {
    {"vhadds", UP_TO_32(VHADD_S)}, {"vhaddu", UP_TO_32(VHADD_U)},
    {"vrhadds", UP_TO_32(VRHADD_S)}, {"vrhaddu", UP_TO_32(VRHADD_U)},
    {"vhsubs", UP_TO_32(VHSUB_S)}, {"vhsubu", UP_TO_32(VHSUB_U)},
    {"vqadds", UP_TO_64(VQADD_S)}, {"vqaddu", UP_TO_64(VQADD_U)},
    {"vqsubs", UP_TO_64(VQSUB_S)}, {"vqsubu", UP_TO_64(VQSUB_U)},
    {"vraddhn", FROM_QUAD(VRADDHN_I)}, {"vrsubhn", FROM_QUAD(VRSUBHN_I)},
    {"vabds", AND_FLOAT(VABD_S, VABD_F)}, {"vabdu", UP_TO_32(VABD_U)},
    {"vmaxs", AND_FLOAT(VMAX_S, VMAX_F)}, {"vmaxu", UP_TO_32(VMAX_U)},
    {"vmins", AND_FLOAT(VMIN_S, VMIN_F)}, {"vminu", UP_TO_32(VMIN_U)},
    {"vmaxnm", ONLY_FLOAT(VMAXNM_F32)}, {"vminnm", ONLY_FLOAT(VMINNM_F32)},
    {"vacge", ONLY_FLOAT(VACGE_F32)}, {"vacgt", ONLY_FLOAT(VACGT_F32)},
    {"vbsl", BOTH(VBSL)},

    {"vmulp", {{ARM_VMUL_P8_D}, {ARM_VMUL_P8_Q}}}, {"vmullp", {{ARM_VMULL_P8, [3] = ARM_VMULL_P64}}},
    {"vmulls", FROM_DOUBLE(VMULL_S)}, {"vmullu", FROM_DOUBLE(VMULL_U)},
    {"vqdmulh", HALVES_AND_WORDS(VQDMULH_S)}, {"vqrdmulh", HALVES_AND_WORDS(VQRDMULH_S)},
    {"vqdmull", {{0, ARM_VQDMULL_S16, ARM_VQDMULL_S32}}},
    {"vrecps", ONLY_FLOAT(VRECPS_F32)}, {"vrsqrts", ONLY_FLOAT(VRSQRTS_F32)},
    {"vrecpe", ESTIMATE(VRECPE)}, {"vrsqrte", ESTIMATE(VRSQRTE)},

    {"vpadd", PAIRWISE(VPADD_I, VPADD_F)},
    {"vpmaxs", PAIRWISE(VPMAX_S, VPMAX_F)}, {"vpmaxu", FROM_DOUBLE(VPMAX_U)},
    {"vpmins", PAIRWISE(VPMIN_S, VPMIN_F)}, {"vpminu", FROM_DOUBLE(VPMIN_U)},
    {"vpaddls", UP_TO_32(VPADDL_S)}, {"vpaddlu", UP_TO_32(VPADDL_U)},
    {"vpadals", UP_TO_32(VPADAL_S)}, {"vpadalu", UP_TO_32(VPADAL_U)},

    {"vabs", AND_FLOAT(VABS_S, VABS_F)}, {"vqabs", UP_TO_32(VQABS_S)}, {"vqneg", UP_TO_32(VQNEG_S)},
    {"vcls", UP_TO_32(VCLS_S)}, {"vclz", UP_TO_32(VCLZ_I)}, {"vcnt", {{ARM_VCNT_8_D}, {ARM_VCNT_8_Q}}},
    {"vqmovns", FROM_QUAD(VQMOVN_S)}, {"vqmovnu", FROM_QUAD(VQMOVN_U)}, {"vqmovnsu", FROM_QUAD(VQMOVUN_S)},

    {"vshifts", UP_TO_64(VSHL_S), UP_TO_64(VSHL_IMMEDIATE_I), UP_TO_64(VSHR_S)},
    {"vshiftu", UP_TO_64(VSHL_U), UP_TO_64(VSHL_IMMEDIATE_I), UP_TO_64(VSHR_U)},
    {"vrshifts", UP_TO_64(VRSHL_S), .right = UP_TO_64(VRSHR_S)},
    {"vrshiftu", UP_TO_64(VRSHL_U), .right = UP_TO_64(VRSHR_U)},
    {"vqshifts", UP_TO_64(VQSHL_S), UP_TO_64(VQSHL_IMMEDIATE_S)},
    {"vqshiftu", UP_TO_64(VQSHL_U), UP_TO_64(VQSHL_IMMEDIATE_U)},
    {"vqshiftsu", .left = UP_TO_64(VQSHLU_IMMEDIATE_S)},
    {"vqrshifts", UP_TO_64(VQRSHL_S)}, {"vqrshiftu", UP_TO_64(VQRSHL_U)},
    {"vshiftins", .left = UP_TO_64(VSLI_), .right = UP_TO_64(VSRI_)},
    {"vshiftn", .right = FROM_QUAD(VSHRN_I)}, {"vrshiftn", .right = FROM_QUAD(VRSHRN_I)},
    {"vqshiftns", .right = FROM_QUAD(VQSHRN_S)}, {"vqrshiftns", .right = FROM_QUAD(VQRSHRN_S)},
    {"vqshiftnu", .right = FROM_QUAD(VQSHRN_U)}, {"vqrshiftnu", .right = FROM_QUAD(VQRSHRN_U)},
    {"vqshiftnsu", .right = FROM_QUAD(VQSHRUN_S)}, {"vqrshiftnsu", .right = FROM_QUAD(VQRSHRUN_S)},

    {"vcvtfp2fxs", ONLY_FLOAT(VCVT_FIXED_S32_F32)}, {"vcvtfp2fxu", ONLY_FLOAT(VCVT_FIXED_U32_F32)},
    {"vcvtfxs2fp", ONLY_WORDS(VCVT_FIXED_F32_S32)}, {"vcvtfxu2fp", ONLY_WORDS(VCVT_FIXED_F32_U32)},
    {"vcvtfp2hf", ONLY(VCVT_F16_F32_Q)}, {"vcvthf2fp", ONLY(VCVT_F32_F16_Q)},
    {"vcvtas", ONLY_FLOAT(VCVTA_S32_F32)}, {"vcvtau", ONLY_FLOAT(VCVTA_U32_F32)},
    {"vcvtns", ONLY_FLOAT(VCVTN_S32_F32)}, {"vcvtnu", ONLY_FLOAT(VCVTN_U32_F32)},
    {"vcvtps", ONLY_FLOAT(VCVTP_S32_F32)}, {"vcvtpu", ONLY_FLOAT(VCVTP_U32_F32)},
    {"vcvtms", ONLY_FLOAT(VCVTM_S32_F32)}, {"vcvtmu", ONLY_FLOAT(VCVTM_U32_F32)},
    {"vrintn", ONLY_FLOAT(VRINTN_F32)}, {"vrintx", ONLY_FLOAT(VRINTX_F32)}, {"vrinta", ONLY_FLOAT(VRINTA_F32)},
    {"vrintz", ONLY_FLOAT(VRINTZ_F32)}, {"vrintm", ONLY_FLOAT(VRINTM_F32)}, {"vrintp", ONLY_FLOAT(VRINTP_F32)},

    {"aese", ONLY(AESE)}, {"aesd", ONLY(AESD)}, {"aesmc", ONLY(AESMC)}, {"aesimc", ONLY(AESIMC)},
    {"sha1c", ONLY(SHA1C)}, {"sha1p", ONLY(SHA1P)}, {"sha1m", ONLY(SHA1M)}, {"sha1h", ONLY(SHA1H)},
    {"sha1su0", ONLY(SHA1SU0)}, {"sha1su1", ONLY(SHA1SU1)},
    {"sha256h", ONLY(SHA256H)}, {"sha256h2", ONLY(SHA256H2)},
    {"sha256su0", ONLY(SHA256SU0)}, {"sha256su1", ONLY(SHA256SU1)},
};
// clang-format on

String neon_intrinsic_name(const Function *function, Value value) {
    String prefix = STRING("llvm.arm.neon.");
    if (called_intrinsic(function, value) != INTRINSIC_TARGET) return (String){0};
    String name = direct_callee(function, value)->name;
    if (!string_starts_with(name, prefix)) return (String){0};
    name = string_drop(name, prefix.length);
    return string_split(&name, '.');
}

static bool is_register_vector(const Function *function, Type type) {
    return type_is_vector(type) && is_register_type(function, type);
}

// Whether a value of `type` can be the operand. The hash instructions take a word as the lowest lane of a quad.
static bool suits(const Function *function, Type type, const OperandInfo *rule) {
    if (SAME(type, TYPE_I32)) return rule->register_class == ARM_CLASS_QUAD;
    return is_register_vector(function, type) && vector_class(type) == rule->register_class;
}

static Operand argument_operand(Selector *selector, Value argument) {
    if (type_is_vector(type_of(selector->function, argument))) return vector_operand(selector, argument);
    Register quad = new_register(selector, ARM_CLASS_QUAD);
    EMIT(selector, ARM_VDUP_32_Q, definition_of(quad), value_operand(selector, argument));
    return use_of(quad);
}

// Returns false, with nothing emitted, if the processor lacks the instruction or the call does not fit it.
static bool emit_call_as(Selector *selector, Value call, unsigned opcode, bool negates_number) {
    const Function *function = selector->function;
    const OpcodeInfo *info = &arm_opcode_info[opcode];
    if (!opcode || info->operand_count != operand_count(function, call)) return false;
    Operand operands[MAX_FIXED_OPERANDS];
    for (unsigned position = 0; position < info->operand_count; position++) {
        Value value = position ? operand(function, call, position) : call;
        const OperandInfo *rule = &info->operands[position];
        if (rule->register_class ? !suits(function, type_of(function, value), rule)
                                 : !is_integer_constant(function, value))
            return false;
        int64_t number = rule->register_class ? 0 : MAX(MIN(constant_signed(function, value), INT16_MAX), INT16_MIN);
        operands[position] = rule->register_class ? use_of(arm_first_register(rule->register_class))
                                                  : immediate_operand((int32_t)(negates_number ? -number : number));
    }
    if (!arm_instruction_size(
            subtarget_of(selector),
            &(McInstruction){(uint16_t)opcode, .operand_count = info->operand_count, .operands = operands}))
        return false;
    for (unsigned position = 1; position < info->operand_count; position++)
        if (info->operands[position].register_class)
            operands[position] = argument_operand(selector, operand(function, call, position));
    bool gives_word = !type_is_vector(type_of(function, call));
    operands[0] = gives_word ? definition_of(new_register(selector, ARM_CLASS_QUAD)) : result_operand(selector, call);
    emit_neon(selector, opcode, operands, info->operand_count);
    if (gives_word)
        EMIT(selector, ARM_VMOV_FROM_LANE_32, result_operand(selector, call), half_of((Register)operands[0].value, 0),
             immediate_operand(0));
    return true;
}

static bool select_listed(Selector *selector, Value call, const NeonIntrinsic *intrinsic) {
    const Function *function = selector->function;
    uint32_t count = call_argument_count(function, call);
    if (!count) return false;
    bool accumulates = count == 2 && string_starts_with(string_from(intrinsic->name), STRING("vpadal"));
    Type type = type_of(function, call_argument(function, call, accumulates));
    if (!is_register_vector(function, type) && !SAME(type, TYPE_I32)) return false;
    if (type_kind(type) == KIND_HALF && intrinsic->plain[0][0] != ARM_VBSL_D) return false;
    return emit_call_as(selector, call, form_for(intrinsic->left, type), false) ||
           emit_call_as(selector, call, form_for(intrinsic->right, type), true) ||
           emit_call_as(selector, call, form_for(intrinsic->plain, type), false);
}

// vtbl1 to vtbl4 take the table's registers and then the indices. vtbx takes the bytes to keep before those.
static bool select_table_lookup(Selector *selector, Value call, bool keeps, unsigned size) {
    const Function *function = selector->function;
    Type bytes = vector_type(TYPE_I8, 8);
    if (size - 1 > 3 || call_argument_count(function, call) != keeps + size + 1 ||
        !SAME(type_of(function, call), bytes))
        return false;
    FOR_EACH_OPERAND(input, function, call)
        if (input_at.index && !SAME(type_of(function, input), bytes)) return false;
    Operand result = result_operand(selector, call),
            indices = vector_operand(selector, call_argument(function, call, keeps + size));
    Operand kept = keeps ? value_operand(selector, call_argument(function, call, 0)) : (Operand){0};
    RegisterTuple tuple = argument_tuple(selector, call, keeps, size, true);
    Operand table = tuple.count > 1 ? immediate_operand((int32_t)low_mask(size)) : use_of(tuple.members[0]);
    MachineInstruction *made = keeps ? EMIT(selector, ARM_VTBX, result, kept, table, indices)
                                     : EMIT(selector, ARM_VTBL, result, table, indices);
    if (tuple.count > 1) add_tuple_operands(selector, made, NULL, &tuple);
    return true;
}

static bool select_named(Selector *selector, Value call, String name) {
    if (string_starts_with(name, STRING("vld")) || string_starts_with(name, STRING("vst")))
        return select_structure_access(selector, call, name);
    if (name.length == 5 && (string_starts_with(name, STRING("vtbl")) || string_starts_with(name, STRING("vtbx"))))
        return select_table_lookup(selector, call, name.data[3] == 'x', (unsigned)(name.data[4] - '0'));
    for (const NeonIntrinsic *intrinsic = INTRINSICS; intrinsic < INTRINSICS + COUNT_OF(INTRINSICS); intrinsic++)
        if (string_is(name, intrinsic->name)) return select_listed(selector, call, intrinsic);
    fail_input("the intrinsic '%s' is not supported", direct_callee(selector->function, call)->name.data);
}

bool select_neon_intrinsic(Selector *selector, Value call) {
    const Function *function = selector->function;
    String name = neon_intrinsic_name(function, call);
    if (!name.length) return false;
    bool is_needed =
        use_count(function, call) ? selector->values[call.index].first : type_is_void(type_of(function, call));
    if (!function->target->vector_bits || (is_needed && !select_named(selector, call, name)))
        fail_input("'%s' has no instruction on this processor, or does not take these arguments",
                   direct_callee(function, call)->name.data);
    return true;
}
