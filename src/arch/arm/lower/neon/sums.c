// Patterns of vector products, sums and differences: accumulating, widening, pairwise and by-lane forms.
#include "arch/arm/lower/neon/match.h"

// Products.

typedef enum { PRODUCT_ALONE, PRODUCT_ADDED, PRODUCT_SUBTRACTED } ProductUse;

// clang-format off
#define BY_LANE(name) \
    {{0, ARM_##name##_LANE_I16_D, ARM_##name##_LANE_I32_D, 0, ARM_##name##_LANE_F32_D}, \
     {0, ARM_##name##_LANE_I16_Q, ARM_##name##_LANE_I32_Q, 0, ARM_##name##_LANE_F32_Q}}
#define LONG_BY_LANE(name) {{0, ARM_##name##16, ARM_##name##32}}
#define PRODUCT(name) \
    {{AND_FLOAT(name##_I, name##_F), BY_LANE(name)}, \
     {FROM_DOUBLE(name##L_U), LONG_BY_LANE(name##L_LANE_U)}, \
     {FROM_DOUBLE(name##L_S), LONG_BY_LANE(name##L_LANE_S)}}
// clang-format on

// By use; by plain, long unsigned and long signed; and by a whole vector or one lane for a factor.
static const LaneForms PRODUCTS[3][3][2] = {PRODUCT(VMUL), PRODUCT(VMLA), PRODUCT(VMLS)};

// The kind, as PRODUCTS numbers them, or -1.
static int product_kind(const Match *match, Value value) {
    if (is(match, value, OP_MUL) || is(match, value, OP_FMUL)) return 0;
    String name = neon_intrinsic_name(match->function, value);
    if (name.length && (call_argument_count(match->function, value) != 2 || !is_quad(type_in(match, value)))) return -1;
    return is(match, value, OP_UMUL_WIDE) || string_is(name, "vmullu")   ? 1
           : is(match, value, OP_SMUL_WIDE) || string_is(name, "vmulls") ? 2
                                                                         : -1;
}

// A splat made outside the loop stays, since a lane would take as many registers and restrict them.
static bool is_lane_factor(const Match *match, Value factor) {
    int32_t lane = repeated_lane(match->function, factor);
    if (lane < 0 || type_width(type_in(match, factor)) < 16 ||
        !SAME(block_of(match->function, factor), block_of(match->function, match->root)))
        return false;
    Value source = input(match, factor, 0);
    return (unsigned)lane < type_lanes(type_in(match, source)) &&
           !inserted_scalar(match->function, source, (unsigned)lane).index;
}

static bool select_product(const Match *match, Value product, ProductUse use, Value sum) {
    uint32_t first = is_call(match->function, product);
    Value left = input(match, product, first), right = input(match, product, first + 1);
    if (is_lane_factor(match, left)) SWAP(left, right);
    bool by_lane = is_lane_factor(match, right);
    unsigned opcode = form_for(PRODUCTS[use][product_kind(match, product)][by_lane], type_in(match, left));
    if (!opcode) return false;
    Operand operands[5];
    unsigned count = 1;
    if (use != PRODUCT_ALONE) operands[count++] = in(match, sum);
    operands[count++] = in(match, left);
    if (by_lane) {
        Lane lane = lane_of(match->selector, input(match, right, 0), (unsigned)repeated_lane(match->function, right));
        operands[count++] = lane.half;
        operands[count++] = immediate_operand(lane.index);
    } else {
        operands[count++] = in(match, right);
    }
    return emit_root(match, opcode, operands, count);
}

// These cores forward a product to the accumulation that follows it, but must wait for a sum.
static bool forwards_products(const ArmSubtarget *subtarget) {
    static const char *const CORES[] = {"cortex-a5", "cortex-a7", "cortex-a8", "cortex-a9"};
    for (size_t index = 0; index < COUNT_OF(CORES); index++)
        if (subtarget->cpu && !strcmp(subtarget->cpu, CORES[index])) return true;
    return false;
}

// (a + b) * c is a * c + b * c. That is as many instructions, unless the sum would have taken in more.
static bool select_distribution(const Match *match) {
    Value sum = match->left;
    bool subtracts = folds(match, sum, OP_SUB);
    if (match->opcode != OP_MUL || (!subtracts && !folds(match, sum, OP_ADD)) || is_lane_factor(match, match->right) ||
        !forwards_products(subtarget_of(match->selector)))
        return false;
    FOR_EACH_OPERAND(term, match->function, sum)
        if (is_extension(match, term) || is_constant(match->function, term) || product_kind(match, term) >= 0 ||
            right_shift(match, term))
            return false;
    Operand first = use_of(new_register(match->selector, vector_class(match->type))), factor = in(match, match->right);
    EMIT_NEON(match->selector, form_for(PRODUCTS[PRODUCT_ALONE][0][0], match->type), first,
              in(match, input(match, sum, 0)), factor);
    return GIVE(match, form_for(PRODUCTS[subtracts ? PRODUCT_SUBTRACTED : PRODUCT_ADDED][0][0], match->type), first,
                in(match, input(match, sum, 1)), factor);
}

bool select_multiplication(const Match *match) {
    Match commuted = *match;
    SWAP(commuted.left, commuted.right);
    return select_distribution(match) || select_distribution(&commuted) ||
           select_product(match, match->root, PRODUCT_ALONE, NO_VALUE);
}

// Sums.

typedef struct {
    Value left, right; // none if it is no such thing
    bool is_signed, is_long;
} Distance;

// An absolute difference: the intrinsic, that widened, or the absolute value of a difference of extensions.
static Distance as_distance(const Match *match, Value value) {
    bool is_widened = is(match, value, OP_ZEXT) && can_fold(match->selector, input(match, value, 0));
    Value call = is_widened ? input(match, value, 0) : value;
    String name = neon_intrinsic_name(match->function, call);
    if ((string_is(name, "vabdu") || string_is(name, "vabds")) && call_argument_count(match->function, call) == 2 &&
        type_has_integers(type_in(match, call)))
        return (Distance){input(match, call, 1), input(match, call, 2), name.data[4] == 's', is_widened};
    if (!is(match, value, OP_ABS) || !folds(match, input(match, value, 0), OP_SUB)) return (Distance){0};
    Value left = input(match, input(match, value, 0), 0), right = input(match, input(match, value, 0), 1);
    if (!are_extended_alike(match, left, right)) return (Distance){0};
    return (Distance){input(match, left, 0), input(match, right, 0), is(match, left, OP_SEXT), true};
}

// Whether the shuffles take the even and the odd lanes of one sequence, which starts with their first operand.
static bool are_neighbours(const Match *match, Value even, Value odd) {
    if (!is(match, even, OP_SHUFFLE) || !is(match, odd, OP_SHUFFLE) ||
        !SAME(input(match, even, 0), input(match, odd, 0)) || !SAME(input(match, even, 1), input(match, odd, 1)))
        return false;
    const int32_t *evens = extra_data(match->function, even), *odds = extra_data(match->function, odd);
    for (int32_t lane = 0; lane < (int32_t)type_lanes(type_in(match, even)); lane++)
        if ((evens[lane] >= 0 && evens[lane] != 2 * lane) || (odds[lane] >= 0 && odds[lane] != 2 * lane + 1))
            return false;
    return true;
}

// Whether the shuffle has only a first lane, which is the second of `vector`.
static bool is_second_lane(const Match *match, Value shuffle, Value vector) {
    if (!is(match, shuffle, OP_SHUFFLE) || !SAME(input(match, shuffle, 0), vector)) return false;
    const int32_t *lanes = extra_data(match->function, shuffle);
    for (unsigned lane = 1; lane < type_lanes(match->type); lane++)
        if (lanes[lane] >= 0) return false;
    return lanes[0] == 1;
}

bool select_pairwise(const Match *match) {
    static const LaneForms SUMS = {{SIZES(VPADD_I, ), 0, ARM_VPADD_F32}};
    static const SignedForms MINIMA = {FROM_DOUBLE(VPMIN_U), {{SIZES(VPMIN_S, ), 0, ARM_VPMIN_F32}}};
    static const SignedForms MAXIMA = {FROM_DOUBLE(VPMAX_U), {{SIZES(VPMAX_S, ), 0, ARM_VPMAX_F32}}};
    Opcode kind = match->opcode;
    bool is_signed = kind != OP_UMIN && kind != OP_UMAX;
    const LaneForms *forms = kind == OP_ADD || kind == OP_FADD                          ? &SUMS
                             : kind == OP_SMIN || kind == OP_UMIN || kind == OP_MINIMUM ? &MINIMA[is_signed]
                                                                                        : &MAXIMA[is_signed];
    unsigned opcode = form_for(*forms, match->type);
    if (opcode && is_second_lane(match, match->right, match->left))
        return GIVE(match, opcode, in(match, match->left), in(match, match->left));
    if (!opcode || !are_neighbours(match, match->left, match->right)) return false;
    Value first = input(match, match->left, 0), second = input(match, match->left, 1);
    if (is_quad(type_in(match, first)))
        return GIVE(match, opcode, lane_of(match->selector, first, 0).half,
                    lane_of(match->selector, first, type_lanes(match->type)).half);
    return GIVE(match, opcode, in(match, first), in(match, is_undefined(match->function, second) ? first : second));
}

// The quad whose neighbouring lanes `sum` extends and adds, or none.
static Value pairs_added_long(const Match *match, Value sum) {
    if (!is(match, sum, OP_ADD) || !are_extended_alike(match, input(match, sum, 0), input(match, sum, 1)))
        return NO_VALUE;
    Value one = input(match, input(match, sum, 0), 0), other = input(match, input(match, sum, 1), 0);
    if (!are_neighbours(match, one, other) && !are_neighbours(match, other, one)) return NO_VALUE;
    return is_quad(type_in(match, input(match, one, 0))) ? input(match, one, 0) : NO_VALUE;
}

bool select_accumulation(const Match *match) {
    static const SignedForms DISTANCES[] = {BY_SIGN(UP_TO_32, VABA), BY_SIGN(FROM_DOUBLE, VABAL)};
    static const SignedForms SHIFTS = BY_SIGN(UP_TO_64, VSRA), PAIRS = BY_SIGN(UP_TO_32, VPADAL);
    Value sum = match->left, term = match->right;
    bool adds = match->opcode == OP_ADD || match->opcode == OP_FADD;
    if (is_constant(match->function, term) || !can_fold(match->selector, term)) return false;
    if (product_kind(match, term) >= 0)
        return select_product(match, term, adds ? PRODUCT_ADDED : PRODUCT_SUBTRACTED, sum);
    if (match->opcode != OP_ADD) return false;
    if (right_shift(match, term))
        return GIVE(match, form_for(SHIFTS[is(match, term, OP_ASHR)], match->type), in(match, sum),
                    in(match, input(match, term, 0)), immediate_operand(right_shift(match, term)));
    Value pairs = pairs_added_long(match, term);
    if (pairs.index)
        return GIVE(match, form_for(PAIRS[is(match, input(match, term, 0), OP_SEXT)], type_in(match, pairs)),
                    in(match, sum), in(match, pairs));
    Distance distance = as_distance(match, term);
    unsigned opcode = distance.left.index
                          ? form_for(DISTANCES[distance.is_long][distance.is_signed], type_in(match, distance.left))
                          : 0;
    return opcode && GIVE(match, opcode, in(match, sum), in(match, distance.left), in(match, distance.right));
}

bool select_widening_sum(const Match *match) {
    static const SignedForms LONG[] = {BY_SIGN(FROM_DOUBLE, VADDL), BY_SIGN(FROM_DOUBLE, VSUBL)};
    static const SignedForms WIDE[] = {BY_SIGN(FROM_DOUBLE, VADDW), BY_SIGN(FROM_DOUBLE, VSUBW)},
                             PAIRS = BY_SIGN(UP_TO_32, VPADDL);
    if (!is_extension(match, match->right)) return false;
    Value narrow = input(match, match->right, 0), pairs = pairs_added_long(match, match->root);
    bool is_signed = is(match, match->right, OP_SEXT), subtracts = match->opcode == OP_SUB;
    if (pairs.index) return GIVE(match, form_for(PAIRS[is_signed], type_in(match, pairs)), in(match, pairs));
    if (are_extended_alike(match, match->right, match->left))
        return GIVE(match, form_for(LONG[subtracts][is_signed], type_in(match, narrow)),
                    in(match, input(match, match->left, 0)), in(match, narrow));
    return GIVE(match, form_for(WIDE[subtracts][is_signed], type_in(match, narrow)), in(match, match->left),
                in(match, narrow));
}

bool select_negation(const Match *match) {
    static const LaneForms NEGATIONS = UP_TO_32(VNEG_S);
    unsigned opcode = form_for(NEGATIONS, match->type);
    return opcode && is_zero_constant(match->function, match->left) && GIVE(match, opcode, in(match, match->right));
}

// The maximum less the minimum is an absolute difference.
bool select_spread(const Match *match) {
    static const SignedForms DISTANCES = BY_SIGN(UP_TO_32, VABD);
    bool is_signed = is(match, match->left, OP_SMAX);
    if (!folds(match, match->left, is_signed ? OP_SMAX : OP_UMAX) ||
        !folds(match, match->right, is_signed ? OP_SMIN : OP_UMIN))
        return false;
    Value one = input(match, match->left, 0), other = input(match, match->left, 1);
    unsigned opcode = form_for(DISTANCES[is_signed], match->type);
    return opcode && SAME(one, input(match, match->right, 0)) && SAME(other, input(match, match->right, 1)) &&
           GIVE(match, opcode, in(match, one), in(match, other));
}

bool select_distance(const Match *match) {
    static const SignedForms LONG = BY_SIGN(FROM_DOUBLE, VABDL);
    static const LaneForms FLOATS = ONLY_FLOAT(VABD_F32);
    if (match->opcode == OP_FABS)
        return folds(match, match->left, OP_FSUB) &&
               GIVE(match, form_for(FLOATS, match->type), in(match, input(match, match->left, 0)),
                    in(match, input(match, match->left, 1)));
    Distance distance = as_distance(match, match->root);
    unsigned opcode = distance.is_long ? form_for(LONG[distance.is_signed], type_in(match, distance.left)) : 0;
    return opcode && GIVE(match, opcode, in(match, distance.left), in(match, distance.right));
}
