// Selects arithmetic on vectors. Each operation has its plain instruction in a table, and before that a few patterns
// are tried that take in an operand's own operation: accumulating, widening, narrowing, pairwise and by-lane forms.
#include "arch/arm/lower/neon/neon.h"

typedef struct {
    Selector *selector;
    const Function *function;
    Value root;
    Opcode opcode;
    Type type;
    Value left, right; // commutative operations are tried both ways round
} Match;

// Forms for unsigned and for signed lanes.
typedef LaneForms SignedForms[2];

#define BY_SIGN(shape, name)                                                                                           \
    { shape(name##_U), shape(name##_S) }

static Value input(const Match *match, Value value, uint32_t position) {
    return operand(match->function, value, position);
}

static Operand in(const Match *match, Value value) {
    return vector_operand(match->selector, value);
}

static bool is(const Match *match, Value value, Opcode opcode) {
    return opcode_of(match->function, value) == opcode;
}

static bool folds(const Match *match, Value value, Opcode opcode) {
    return is(match, value, opcode) && can_fold(match->selector, value);
}

static Type type_in(const Match *match, Value value) {
    return type_of(match->function, value);
}

static bool emit_root(const Match *match, unsigned opcode, Operand *operands, unsigned count) {
    operands[0] = result_operand(match->selector, match->root);
    emit_neon(match->selector, opcode, operands, count);
    return true;
}

// Defines the root, and gives true.
#define GIVE(match, opcode, ...)                                                                                       \
    emit_root(match, opcode, (Operand[]){{0}, __VA_ARGS__}, 1 + COUNT_OF(((Operand[]){__VA_ARGS__})))

// An extension costs nothing in its users, so it folds however many it has.
static bool is_extension(const Match *match, Value value) {
    return is(match, value, OP_ZEXT) || is(match, value, OP_SEXT);
}

static bool are_extended_alike(const Match *match, Value one, Value other) {
    return is_extension(match, one) && is(match, other, opcode_of(match->function, one));
}

// Of a shift by one constant that lies within the lane, that constant; or else -1.
static int32_t shift_amount(const Match *match, Value shift) {
    Value amount = input(match, shift, 1);
    bool fits = is_integer_constant(match->function, amount) &&
                constant_bits(match->function, amount) < type_width(type_in(match, shift));
    return fits ? (int32_t)constant_bits(match->function, amount) : -1;
}

// The amount of a right shift that folds, or else 0.
static int32_t right_shift(const Match *match, Value value) {
    return folds(match, value, OP_LSHR) || folds(match, value, OP_ASHR) ? MAX(shift_amount(match, value), 0) : 0;
}

static bool has_constant(const Match *match, Value value, int64_t number) {
    Value right = input(match, value, 1);
    return is_integer_constant(match->function, right) && constant_signed(match->function, right) == number;
}

static bool is_inversion(const Match *match, Value value) {
    return is(match, value, OP_XOR) && has_constant(match, value, -1);
}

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

static bool select_pairwise(const Match *match) {
    static const LaneForms SUMS = {{SIZES(VPADD_I, ), 0, ARM_VPADD_F32}};
    static const SignedForms MINIMA = {FROM_DOUBLE(VPMIN_U), {{SIZES(VPMIN_S, ), 0, ARM_VPMIN_F32}}};
    static const SignedForms MAXIMA = {FROM_DOUBLE(VPMAX_U), {{SIZES(VPMAX_S, ), 0, ARM_VPMAX_F32}}};
    Opcode kind = match->opcode;
    bool is_signed = kind != OP_UMIN && kind != OP_UMAX;
    const LaneForms *forms = kind == OP_ADD || kind == OP_FADD                          ? &SUMS
                             : kind == OP_SMIN || kind == OP_UMIN || kind == OP_MINIMUM ? &MINIMA[is_signed]
                                                                                        : &MAXIMA[is_signed];
    unsigned opcode = form_for(*forms, match->type);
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

static bool select_accumulation(const Match *match) {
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

static bool select_widening_sum(const Match *match) {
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

static bool select_negation(const Match *match) {
    static const LaneForms NEGATIONS = UP_TO_32(VNEG_S);
    unsigned opcode = form_for(NEGATIONS, match->type);
    return opcode && is_zero_constant(match->function, match->left) && GIVE(match, opcode, in(match, match->right));
}

// Logic.

static bool select_logic_immediate(const Match *match) {
    static const LaneForms FORMS[] = {HALVES_AND_WORDS(VBIC_IMMEDIATE_I), HALVES_AND_WORDS(VORR_IMMEDIATE_I)};
    if (!is_constant(match->function, match->right) || is_undefined(match->function, match->right) ||
        use_count(match->function, match->left) > 1)
        return false;
    uint64_t halves[2];
    vector_constant_bits(match->function, match->right, halves);
    bool sets = match->opcode == OP_OR;
    const uint64_t changed[] = {sets ? halves[0] : ~halves[0], sets ? halves[1] : ~halves[1]};
    int32_t element;
    for (unsigned size_log = 1; size_log <= 2; size_log++)
        if (is_placed_byte(changed, 8U << size_log, &element))
            return GIVE(match, FORMS[sets][is_quad(match->type)][size_log], in(match, match->left),
                        immediate_operand(element));
    return false;
}

// vbsl overwrites the mask, and vbit the value that is otherwise chosen.
static bool select_bits(const Match *match, Value mask, Value chosen, Value other) {
    static const LaneForms BY_MASK = BOTH(VBSL), INTO_OTHER = BOTH(VBIT);
    mask = without_casts(match->function, mask);
    if (is_inversion(match, mask) && can_fold(match->selector, mask))
        return select_bits(match, input(match, mask, 0), other, chosen);
    if (can_fold(match->selector, mask) && !is(match, other, OP_PHI))
        return GIVE(match, form_for(BY_MASK, match->type), in(match, mask), in(match, chosen), in(match, other));
    return GIVE(match, form_for(INTO_OTHER, match->type), in(match, other), in(match, chosen), in(match, mask));
}

static bool is_difference(const Match *match, Value value, Value left, Value right) {
    return is(match, value, OP_SUB) && SAME(input(match, value, 0), left) && SAME(input(match, value, 1), right);
}

// The greater less the smaller is a distance.
static bool select_by_mask(const Match *match, Value mask, Value chosen, Value other) {
    static const SignedForms DISTANCES = BY_SIGN(UP_TO_32, VABD);
    if (is(match, mask, OP_LANE_MASK)) {
        unsigned predicate = instruction_of(match->function, mask)->detail;
        Value greater = input(match, mask, 0), smaller = input(match, mask, 1);
        if (predicate != ICMP_EQ && is_difference(match, chosen, greater, smaller) &&
            is_difference(match, other, smaller, greater))
            return GIVE(match, form_for(DISTANCES[predicate == ICMP_SGT || predicate == ICMP_SGE], match->type),
                        in(match, greater), in(match, smaller));
    }
    return select_bits(match, mask, chosen, other);
}

// (a & m) | (b & ~m), and a shift into the bits that a mask has cleared.
static bool select_merge(const Match *match) {
    static const LaneForms LEFT = UP_TO_64(VSLI_), RIGHT = UP_TO_64(VSRI_);
    Value masked = match->left, other = match->right;
    if (!folds(match, masked, OP_AND)) return false;
    if (folds(match, other, OP_AND)) {
        for (unsigned choice = 0; choice < 4; choice++) {
            Value mask = input(match, masked, choice % 2), inverse = input(match, other, choice / 2);
            if (is_inversion(match, inverse) && SAME(input(match, inverse, 0), mask))
                return select_bits(match, mask, input(match, masked, !(choice % 2)),
                                   input(match, other, !(choice / 2)));
        }
    }
    bool is_left = folds(match, other, OP_SHL);
    int32_t amount = is_left || folds(match, other, OP_LSHR) ? shift_amount(match, other) : 0;
    uint64_t all = low_mask(type_width(match->type));
    if (amount <= 0 || !is_constant_equal_to(match->function, input(match, masked, 1),
                                             all & ~(is_left ? all << amount : all >> amount)))
        return false;
    return GIVE(match, form_for(is_left ? LEFT : RIGHT, match->type), in(match, input(match, masked, 0)),
                in(match, input(match, other, 0)), immediate_operand(amount));
}

static bool select_logic(const Match *match) {
    static const LaneForms AND_NOT = BOTH(VBIC), OR_NOT = BOTH(VORN);
    if (match->opcode == OP_OR && select_merge(match)) return true;
    if (!is_inversion(match, match->right)) return select_logic_immediate(match);
    return GIVE(match, form_for(match->opcode == OP_AND ? AND_NOT : OR_NOT, match->type), in(match, match->left),
                in(match, input(match, match->right, 0)));
}

// The vector that `mask` compares with zero for equality, or none.
static Value tested_bits(const Match *match, Value mask) {
    if (!is(match, mask, OP_LANE_MASK) || instruction_of(match->function, mask)->detail != ICMP_EQ ||
        !type_has_integers(type_in(match, input(match, mask, 0))) ||
        !is_zero_constant(match->function, input(match, mask, 1)))
        return NO_VALUE;
    return input(match, mask, 0);
}

static bool select_inversion(const Match *match) {
    static const LaneForms INVERSIONS = BOTH(VMVN), TESTS = UP_TO_32(VTST_);
    if (!is_inversion(match, match->root)) return false;
    Value left = input(match, match->root, 0), tested = tested_bits(match, left);
    if (!tested.index) return GIVE(match, form_for(INVERSIONS, match->type), in(match, left));
    bool is_pair = folds(match, tested, OP_AND);
    return GIVE(match, form_for(TESTS, match->type), in(match, is_pair ? input(match, tested, 0) : tested),
                in(match, is_pair ? input(match, tested, 1) : tested));
}

static bool select_comparison(const Match *match) {
    static const SignedForms ORDERS[] = {{AND_FLOAT(VCEQ_I, VCEQ_F), AND_FLOAT(VCEQ_I, VCEQ_F)},
                                         {UP_TO_32(VCGT_U), AND_FLOAT(VCGT_S, VCGT_F)},
                                         {UP_TO_32(VCGE_U), AND_FLOAT(VCGE_S, VCGE_F)}};
    static const LaneForms WITH_ZERO[][2] = {
        {AND_FLOAT(VCEQ_ZERO_I, VCEQ_ZERO_F), AND_FLOAT(VCEQ_ZERO_I, VCEQ_ZERO_F)},
        {AND_FLOAT(VCGT_ZERO_S, VCGT_ZERO_F), AND_FLOAT(VCLT_ZERO_S, VCLT_ZERO_F)},
        {AND_FLOAT(VCGE_ZERO_S, VCGE_ZERO_F), AND_FLOAT(VCLE_ZERO_S, VCLE_ZERO_F)}};
    Type type = type_in(match, match->left);
    unsigned predicate = instruction_of(match->function, match->root)->detail;
    unsigned row = (predicate & (OUTCOME_EQUAL | OUTCOME_GREATER)) - 1;
    bool is_signed = type_has_floats(type) || predicate & PREDICATE_SIGNED || predicate == ICMP_EQ;
    bool is_reversed = is_zero_constant(match->function, match->left);
    if (is_signed && (is_reversed || is_zero_constant(match->function, match->right)))
        return GIVE(match, form_for(WITH_ZERO[row][is_reversed], type),
                    in(match, is_reversed ? match->right : match->left));
    return GIVE(match, form_for(ORDERS[row][is_signed], type), in(match, match->left), in(match, match->right));
}

// Shifts and casts.

// A shift by a register goes right for a negative amount.
static bool select_shift(const Match *match) {
    static const SignedForms BY_REGISTER = BY_SIGN(UP_TO_64, VSHL), RIGHT = BY_SIGN(UP_TO_64, VSHR),
                             LONG = BY_SIGN(FROM_DOUBLE, VSHLL);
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

// trunc((a + b + round) >> 1) on extended operands.
static bool select_average(const Match *match, Value sum, bool rounds) {
    static const SignedForms AVERAGES[] = {BY_SIGN(UP_TO_32, VHADD), BY_SIGN(UP_TO_32, VRHADD)};
    if (!folds(match, sum, OP_ADD)) return false;
    Value terms[] = {input(match, sum, 0), input(match, sum, 1)};
    for (unsigned side = 0; side < 2 && !rounds; side++) {
        rounds = folds(match, terms[side], OP_ADD) && has_constant(match, terms[side], 1);
        if (rounds) terms[side] = input(match, terms[side], 0);
    }
    return are_extended_alike(match, terms[0], terms[1]) &&
           GIVE(match, form_for(AVERAGES[rounds][is(match, terms[0], OP_SEXT)], match->type),
                in(match, input(match, terms[0], 0)), in(match, input(match, terms[1], 0)));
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
    if (amount == 1 && select_average(match, shifted, rounds)) return true;
    if (!rounds && amount == (int32_t)type_width(match->type) &&
        (folds(match, shifted, OP_ADD) || folds(match, shifted, OP_SUB)))
        return GIVE(match, form_for(is(match, shifted, OP_ADD) ? HIGH_SUM : HIGH_DIFFERENCE, wide),
                    in(match, input(match, shifted, 0)), in(match, input(match, shifted, 1)));
    return GIVE(match, form_for(rounds ? ROUNDING : PLAIN, wide), in(match, shifted), immediate_operand(amount));
}

// What is clamped by a minimum of kind `upper` with `high`, and by smax with `low`, in either order; or none.
static Value clamped(const Match *match, Value value, Opcode upper, int64_t low, int64_t high) {
    bool is_upper_last = is(match, value, upper);
    if (!folds(match, value, is_upper_last ? upper : OP_SMAX) ||
        !has_constant(match, value, is_upper_last ? high : low) || (!is_upper_last && upper == OP_UMIN))
        return NO_VALUE;
    Value inner = input(match, value, 0);
    return folds(match, inner, is_upper_last ? OP_SMAX : upper) &&
                   has_constant(match, inner, is_upper_last ? low : high)
               ? input(match, inner, 0)
               : NO_VALUE;
}

static bool select_saturation(const Match *match, Value wide) {
    static const LaneForms SIGNED = FROM_QUAD(VQMOVN_S), TO_UNSIGNED = FROM_QUAD(VQMOVUN_S),
                           UNSIGNED = FROM_QUAD(VQMOVN_U);
    int64_t highest = (int64_t)low_mask(type_width(match->type));
    Type type = type_in(match, wide);
    Value source = clamped(match, wide, OP_SMIN, ~(highest / 2), highest / 2);
    if (source.index) return GIVE(match, form_for(SIGNED, type), in(match, source));
    source = clamped(match, wide, is(match, wide, OP_UMIN) ? OP_UMIN : OP_SMIN, 0, highest);
    if (source.index) return GIVE(match, form_for(TO_UNSIGNED, type), in(match, source));
    return folds(match, wide, OP_UMIN) && has_constant(match, wide, highest) &&
           GIVE(match, form_for(UNSIGNED, type), in(match, input(match, wide, 0)));
}

// Of a float that is 2^n, n; 0 for any other value.
static int32_t power_of_two(const Match *match, Value value) {
    if (!is(match, value, OP_FLOAT_CONSTANT) || constant_bits(match->function, value) & 0x807fffff) return 0;
    return (int32_t)(constant_bits(match->function, value) >> 23) - 127;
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

// The maximum less the minimum is an absolute difference.
static bool select_spread(const Match *match) {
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

static bool select_distance(const Match *match) {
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
    case OP_FMUL: return select_fixed_point(match) || select_product(match, match->root, PRODUCT_ALONE, NO_VALUE);
    case OP_MUL:
    case OP_UMUL_WIDE:
    case OP_SMUL_WIDE: return select_product(match, match->root, PRODUCT_ALONE, NO_VALUE);
    case OP_FMA: return select_fused(match);
    case OP_AND:
    case OP_OR: return select_logic(match);
    case OP_XOR: return select_inversion(match);
    case OP_SELECT: return select_by_mask(match, match->left, match->right, input(match, match->root, 2));
    case OP_LANE_MASK: return select_comparison(match);
    case OP_SHL ... OP_ASHR: return select_shift(match);
    case OP_TRUNC: return select_narrowing_shift(match, match->left) || select_saturation(match, match->left);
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
