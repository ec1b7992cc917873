// Comparisons of the same operands are sets of outcomes. A comparison with a constant gives facts of its operand, from
// which the other's facts are derived.
#include "analysis/implication.h"

#include "analysis/rule_functions.h"

// Whether `value` is `source`, or is computed from it in a step or two.
static bool depends_on(const Function *function, Value value, Value source, unsigned depth) {
    if (SAME(value, source)) return true;
    if (!depth || opcode_of(function, value) < OP_ADD || opcode_of(function, value) >= OP_PHI) return false;
    FOR_EACH_OPERAND(input, function, value)
        if (depends_on(function, input, source, depth - 1)) return true;
    return false;
}

static int implied_by_outcomes(unsigned known, unsigned asked) {
    if (!predicate_is_equality(known) && !predicate_is_equality(asked) && (known ^ asked) & PREDICATE_SIGNED) return -1;
    return !(known & asked & 7) ? 0 : !(known & ~asked & 7) ? 1 : -1;
}

// Narrows `facts` to the numbers for which a comparison with `bound` holds.
static Facts compared_facts(Facts facts, unsigned predicate, uint64_t bound, unsigned width) {
    if (!rule_is_proper(predicate, bound, width)) return facts;
    uint64_t first = rule_wrap(rule_first_true(predicate, bound, width), width);
    uint64_t last = rule_wrap(rule_last_true(predicate, bound, width), width);
    if (first <= last) {
        facts.lowest = MAX(facts.lowest, first);
        facts.highest = MIN(facts.highest, last);
    }
    if (sign_extend(first, width) <= sign_extend(last, width)) {
        facts.signed_lowest = MAX(facts.signed_lowest, sign_extend(first, width));
        facts.signed_highest = MIN(facts.signed_highest, sign_extend(last, width));
    }
    return tighten_facts(facts, width);
}

static int implied_by_bound(Function *function, Value compared, unsigned predicate, uint64_t bound, Value question) {
    unsigned width = rule_width(function, type_of(function, compared));
    bool is_masked =
        opcode_of(function, compared) == OP_AND && is_integer_constant(function, operand(function, compared, 1));
    Value source = is_masked ? operand(function, compared, 0) : compared;
    if (!depends_on(function, question, source, 3)) return -1;
    Facts facts = compared_facts(value_facts(function, compared), predicate, bound, width);
    Facts answer = facts_given(function, question, compared, facts);
    if (is_masked && answer.lowest != answer.highest) {
        uint64_t mask = constant_bits(function, operand(function, compared, 1));
        Facts bits = value_facts(function, source);
        bits.zeros |= facts.zeros & mask;
        bits.ones |= facts.ones;
        answer = facts_given(function, question, source, tighten_facts(bits, width));
    }
    return answer.lowest == answer.highest ? (int)answer.lowest : -1;
}

int implied_truth(Function *function, Value premise, bool truth, Value question) {
    if (SAME(premise, question)) return truth;
    if (opcode_of(function, premise) != OP_ICMP || opcode_of(function, question) != OP_ICMP ||
        !SAME(type_of(function, premise), type_of(function, question)))
        return -1;
    unsigned known = instruction_of(function, premise)->detail;
    unsigned asked = instruction_of(function, question)->detail;
    if (!truth) known = inverse_integer_predicate(known);
    Value left = operand(function, premise, 0);
    Value right = operand(function, premise, 1);
    if (SAME(left, operand(function, question, 1)) && SAME(right, operand(function, question, 0)))
        return implied_by_outcomes(known, swapped_predicate(asked));
    if (is_integer_constant(function, right))
        return implied_by_bound(function, left, known, constant_bits(function, right), question);
    bool are_same = SAME(left, operand(function, question, 0)) && SAME(right, operand(function, question, 1));
    return are_same ? implied_by_outcomes(known, asked) : -1;
}
