// Selects arithmetic on vectors. Each operation has its plain instruction in a table, and before that a few patterns
// are tried that take in an operand's own operation: accumulating, widening, narrowing, pairwise and by-lane forms.
// Those of shifts and casts are here, and the others in sums.c and logic.c.
#include "arch/arm/lower/neon/match.h"

// A shift by a register goes right for a negative amount.
static bool select_shift(const Match *match) {
    static const SignedForms BY_REGISTER = BY_SIGN(UP_TO_64, VSHL), RIGHT = BY_SIGN(UP_TO_64, VSHR),
                             ROUNDING = BY_SIGN(UP_TO_64, VRSHR), LONG = BY_SIGN(FROM_DOUBLE, VSHLL);
    static const LaneForms LEFT = UP_TO_64(VSHL_IMMEDIATE_I), FULL = FROM_DOUBLE(VSHLL_I),
                           BYTE_NEGATIONS = UP_TO_32(VNEG_S);
    int32_t amount = shift_amount(match, match->root), half = (int32_t)type_width(match->type) / 2;
    bool is_signed = match->opcode == OP_ASHR;
    if (match->opcode == OP_SHL && amount > 0 && amount <= half && is_extension(match, match->left)) {
        Value narrow = input(match, match->left, 0);
        return GIVE(match,
                    form_for(amount == half ? FULL : LONG[is(match, match->left, OP_SEXT)], type_in(match, narrow)),
                    in(match, narrow), immediate_operand(amount));
    }
    if (match->opcode != OP_SHL && amount > 0 && folds(match, match->left, OP_ADD) &&
        instruction_of(match->function, match->left)->flags & (is_signed ? FLAG_NSW : FLAG_NUW) &&
        has_constant(match, match->left, INT64_C(1) << (amount - 1)))
        return GIVE(match, form_for(ROUNDING[is_signed], match->type), in(match, input(match, match->left, 0)),
                    immediate_operand(amount));
    if (amount >= 0)
        return GIVE(match, form_for(match->opcode == OP_SHL || !amount ? LEFT : RIGHT[is_signed], match->type),
                    in(match, match->left), immediate_operand(amount));
    Operand amounts = in(match, match->right);
    if (match->opcode != OP_SHL) { // only the lowest byte of a lane counts
        Operand negated = use_of(new_register(match->selector, vector_class(match->type)));
        EMIT_NEON(match->selector, BYTE_NEGATIONS[is_quad(match->type)][0], negated, amounts);
        amounts = negated;
    }
    return GIVE(match, form_for(BY_REGISTER[is_signed], match->type), in(match, match->left), amounts);
}

// Up to the result's width, the kind of shift makes no difference to the bits that are kept.
static bool select_narrowing_shift(const Match *match, Value shift) {
    static const LaneForms PLAIN = FROM_QUAD(VSHRN_I), ROUNDING = FROM_QUAD(VRSHRN_I), HIGH_SUM = FROM_QUAD(VADDHN_I),
                           HIGH_DIFFERENCE = FROM_QUAD(VSUBHN_I);
    int32_t amount = right_shift(match, shift);
    if (!amount || amount > (int32_t)type_width(match->type)) return false;
    Type wide = type_in(match, shift);
    Value shifted = input(match, shift, 0);
    bool rounds = folds(match, shifted, OP_ADD) && has_constant(match, shifted, INT64_C(1) << (amount - 1));
    if (rounds) shifted = input(match, shifted, 0);
    if (!rounds && amount == (int32_t)type_width(match->type) &&
        (folds(match, shifted, OP_ADD) || folds(match, shifted, OP_SUB)))
        return GIVE(match, form_for(is(match, shifted, OP_ADD) ? HIGH_SUM : HIGH_DIFFERENCE, wide),
                    in(match, input(match, shifted, 0)), in(match, input(match, shifted, 1)));
    return GIVE(match, form_for(rounds ? ROUNDING : PLAIN, wide), in(match, shifted), immediate_operand(amount));
}

// Of a float that is 2^n, n; 0 for any other value.
static int32_t power_of_two(const Match *match, Value value) {
    enum { FRACTION_BITS = 23, EXPONENT_MASK = 0xff << FRACTION_BITS, EXPONENT_BIAS = 127 };
    if (!is(match, value, OP_FLOAT_CONSTANT) || constant_bits(match->function, value) & ~EXPONENT_MASK) return 0;
    return (int32_t)(constant_bits(match->function, value) >> FRACTION_BITS) - EXPONENT_BIAS;
}

static bool select_fixed_point(const Match *match) {
    static const SignedForms TO_FIXED = {ONLY_FLOAT(VCVT_FIXED_U32_F32), ONLY_FLOAT(VCVT_FIXED_S32_F32)};
    static const SignedForms FROM_FIXED = {ONLY_FLOAT(VCVT_FIXED_F32_U32), ONLY_FLOAT(VCVT_FIXED_F32_S32)};
    Value inner = match->left;
    bool scales = match->opcode == OP_FMUL;
    if (scales ? !folds(match, inner, OP_SITOFP) && !folds(match, inner, OP_UITOFP) : !folds(match, inner, OP_FMUL))
        return false;
    int32_t bits = scales ? -power_of_two(match, match->right) : power_of_two(match, input(match, inner, 1));
    bool is_signed = is(match, inner, OP_SITOFP) || match->opcode == OP_FPTOSI || match->opcode == OP_FPTOSI_SAT;
    return bits >= 1 && bits <= 32 &&
           GIVE(match, form_for((scales ? FROM_FIXED : TO_FIXED)[is_signed], type_in(match, inner)),
                in(match, input(match, inner, 0)), immediate_operand(bits));
}

// The counts of each byte are added in pairs until they fill a lane.
static bool select_bit_count(const Match *match) {
    static const LaneForms STEPS = {{ARM_VCNT_8_D, SIZES(VPADDL_U, _D)}, {ARM_VCNT_8_Q, SIZES(VPADDL_U, _Q)}};
    Operand counts = in(match, match->left);
    for (unsigned step = 0; step < lane_size_log(match->type); step++) {
        Operand next = use_of(new_register(match->selector, vector_class(match->type)));
        EMIT_NEON(match->selector, STEPS[is_quad(match->type)][step], next, counts);
        counts = next;
    }
    return GIVE(match, form_for(STEPS, match->type), counts);
}

static bool select_fused(const Match *match) {
    static const LaneForms ADDED = ONLY_FLOAT(VFMA_F32), SUBTRACTED = ONLY_FLOAT(VFMS_F32);
    bool negates = is(match, match->left, OP_FNEG);
    return GIVE(match, form_for(negates ? SUBTRACTED : ADDED, match->type), in(match, input(match, match->root, 2)),
                in(match, negates ? input(match, match->left, 0) : match->left), in(match, match->right));
}

static bool select_pattern(const Match *match) {
    switch (match->opcode) {
    case OP_ADD: return select_accumulation(match) || select_pairwise(match);
    case OP_SUB:
        return select_spread(match) || select_negation(match) || select_accumulation(match) ||
               select_widening_sum(match);
    case OP_FADD: return select_accumulation(match) || select_pairwise(match);
    case OP_FSUB: return select_accumulation(match);
    case OP_SMIN ... OP_UMAX:
    case OP_MINIMUM:
    case OP_MAXIMUM: return select_pairwise(match);
    case OP_FMUL: return select_fixed_point(match) || select_multiplication(match);
    case OP_MUL:
    case OP_UMUL_WIDE:
    case OP_SMUL_WIDE: return select_multiplication(match);
    case OP_FMA: return select_fused(match);
    case OP_AND:
    case OP_OR: return select_logic(match);
    case OP_XOR: return select_exchange(match) || select_inversion(match);
    case OP_SELECT: return select_by_mask(match, match->left, match->right, input(match, match->root, 2));
    case OP_LANE_MASK: return select_comparison(match);
    case OP_SHL ... OP_ASHR: return select_shift(match);
    case OP_TRUNC: return select_narrowing_shift(match, match->left);
    case OP_ZEXT:
    case OP_ABS:
    case OP_FABS: return select_distance(match);
    case OP_CTPOP: return select_bit_count(match);
    case OP_FPTOUI:
    case OP_FPTOSI:
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT: return select_fixed_point(match);
    default: return false;
    }
}

// By the type of the first operand.
static const LaneForms PLAIN[OPCODE_COUNT] = {
    [OP_ADD] = UP_TO_64(VADD_I),
    [OP_SUB] = UP_TO_64(VSUB_I),
    [OP_AND] = BOTH(VAND),
    [OP_OR] = BOTH(VORR),
    [OP_XOR] = BOTH(VEOR),
    [OP_SMIN] = UP_TO_32(VMIN_S),
    [OP_SMAX] = UP_TO_32(VMAX_S),
    [OP_UMIN] = UP_TO_32(VMIN_U),
    [OP_UMAX] = UP_TO_32(VMAX_U),
    [OP_ABS] = UP_TO_32(VABS_S),
    [OP_CTLZ] = UP_TO_32(VCLZ_I),
    [OP_SADD_SAT] = UP_TO_64(VQADD_S),
    [OP_UADD_SAT] = UP_TO_64(VQADD_U),
    [OP_SSUB_SAT] = UP_TO_64(VQSUB_S),
    [OP_USUB_SAT] = UP_TO_64(VQSUB_U),
    [OP_SSHL_SAT] = UP_TO_64(VQSHL_S),
    [OP_USHL_SAT] = UP_TO_64(VQSHL_U),
    [OP_FADD] = ONLY_FLOAT(VADD_F32),
    [OP_FSUB] = ONLY_FLOAT(VSUB_F32),
    [OP_FNEG] = ONLY_FLOAT(VNEG_F32),
    [OP_FABS] = ONLY_FLOAT(VABS_F32),
    [OP_MINNUM] = ONLY_FLOAT(VMINNM_F32),
    [OP_MAXNUM] = ONLY_FLOAT(VMAXNM_F32),
    [OP_MINIMUM] = ONLY_FLOAT(VMIN_F32),
    [OP_MAXIMUM] = ONLY_FLOAT(VMAX_F32),
    [OP_FLOOR] = ONLY_FLOAT(VRINTM_F32),
    [OP_CEIL] = ONLY_FLOAT(VRINTP_F32),
    [OP_FTRUNC] = ONLY_FLOAT(VRINTZ_F32),
    [OP_RINT] = ONLY_FLOAT(VRINTX_F32),
    [OP_ROUND] = ONLY_FLOAT(VRINTA_F32),
    [OP_ROUNDEVEN] = ONLY_FLOAT(VRINTN_F32),
    [OP_TRUNC] = FROM_QUAD(VMOVN_I),
    [OP_ZEXT] = FROM_DOUBLE(VMOVL_U),
    [OP_SEXT] = FROM_DOUBLE(VMOVL_S),
    [OP_FPTOUI] = ONLY_FLOAT(VCVT_U32_F32),
    [OP_FPTOSI] = ONLY_FLOAT(VCVT_S32_F32),
    [OP_FPTOUI_SAT] = ONLY_FLOAT(VCVT_U32_F32),
    [OP_FPTOSI_SAT] = ONLY_FLOAT(VCVT_S32_F32),
    [OP_UITOFP] = ONLY_WORDS(VCVT_F32_U32),
    [OP_SITOFP] = ONLY_WORDS(VCVT_F32_S32),
};

static void select_arithmetic(Selector *selector, Value value) {
    const Function *function = selector->function;
    bool is_unary = operand_count(function, value) == 1;
    Match match = {selector,
                   function,
                   value,
                   opcode_of(function, value),
                   type_of(function, value),
                   operand(function, value, 0),
                   is_unary ? NO_VALUE : operand(function, value, 1)};
    Match commuted = match;
    SWAP(commuted.left, commuted.right);
    if (select_pattern(&match) || (opcode_has(match.opcode, TRAIT_COMMUTATIVE) && select_pattern(&commuted))) return;
    if (match.opcode == OP_ADD && (select_widening_sum(&match) || select_widening_sum(&commuted))) return;
    unsigned opcode = form_for(PLAIN[match.opcode], type_of(function, match.left));
    if (!opcode) fail_internal("no instruction selects %s on this vector", opcode_name(match.opcode));
    if (is_unary)
        GIVE(&match, opcode, in(&match, match.left));
    else
        GIVE(&match, opcode, in(&match, match.left), in(&match, match.right));
}

bool select_vector_operation(Selector *selector, Value value) {
    const Function *function = selector->function;
    Opcode opcode = opcode_of(function, value);
    Value first = operand(function, value, 0);
    bool gives_vector = type_is_vector(type_of(function, value));
    bool takes_lane = opcode_of(function, first) == OP_EXTRACT_ELEMENT && SAME(type_of(function, value), TYPE_I32) &&
                      (opcode == OP_ZEXT || opcode == OP_SEXT || opcode == OP_BITCAST);
    if (opcode == OP_EXTRACT_ELEMENT || takes_lane)
        select_lane_extraction(selector, value, takes_lane ? first : value);
    else if (opcode == OP_BITCAST && (gives_vector || type_is_vector(type_of(function, first))))
        forward_result(selector, value, 0, value_register(selector, first));
    else if (!gives_vector)
        return false;
    else
        (opcode == OP_SHUFFLE          ? select_shuffle
         : opcode == OP_INSERT_ELEMENT ? select_lane_insertion
                                       : select_arithmetic)(selector, value);
    return true;
}
