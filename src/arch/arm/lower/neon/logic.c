// Patterns of vector logic and comparison: immediates, bitwise selects, inserting shifts and tests.
#include "arch/arm/lower/neon/match.h"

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
bool select_by_mask(const Match *match, Value mask, Value chosen, Value other) {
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

bool select_logic(const Match *match) {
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

// ((a ^ b) & m) ^ b is the optimizer's form of a bitwise select.
bool select_exchange(const Match *match) {
    Value masked = match->left, other = match->right;
    for (unsigned side = 0; side < 2 && folds(match, masked, OP_AND); side++) {
        Value change = input(match, masked, side);
        if (!folds(match, change, OP_XOR)) continue;
        for (unsigned kept = 0; kept < 2; kept++)
            if (SAME(input(match, change, kept), other))
                return select_bits(match, input(match, masked, !side), input(match, change, !kept), other);
    }
    return false;
}

bool select_inversion(const Match *match) {
    static const LaneForms INVERSIONS = BOTH(VMVN), TESTS = UP_TO_32(VTST_);
    if (!is_inversion(match, match->root)) return false;
    Value left = input(match, match->root, 0), tested = tested_bits(match, left);
    if (!tested.index) return GIVE(match, form_for(INVERSIONS, match->type), in(match, left));
    bool is_pair = folds(match, tested, OP_AND);
    return GIVE(match, form_for(TESTS, match->type), in(match, is_pair ? input(match, tested, 0) : tested),
                in(match, is_pair ? input(match, tested, 1) : tested));
}

bool select_comparison(const Match *match) {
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
