// Compares the interval operations with every pair of 4-bit intervals and every pair of numbers in them.
#include "unit.h"

#include "analysis/range.h"

enum { WIDTH = 4, COUNT = 1 << WIDTH };

#define FOR_EACH_RANGE(range)                                                                                          \
    for (Range range = {0, 0, WIDTH}; range.span < COUNT; range.low = (range.low + 1) % COUNT, range.span += !range.low)

#define FOR_EACH_NUMBER(number, range)                                                                                 \
    for (uint64_t number = 0; number < COUNT; number++)                                                                \
        if (range_holds(range, number))

static int64_t as_signed(uint64_t number) {
    return sign_extend(number, WIDTH);
}

// The exact result for operands that are already signed or unsigned. False if there is none.
static bool evaluate(Opcode opcode, int64_t a, int64_t b, int64_t *result) {
    bool shifts = opcode == OP_SHL || opcode == OP_LSHR || opcode == OP_ASHR;
    if (shifts ? b < 0 || b >= WIDTH : opcode >= OP_UDIV && opcode <= OP_SREM && !b) return false;
    switch (opcode) {
    case OP_ADD: *result = a + b; break;
    case OP_SUB: *result = a - b; break;
    case OP_MUL: *result = a * b; break;
    case OP_UDIV:
    case OP_SDIV: *result = a / b; break;
    case OP_UREM:
    case OP_SREM: *result = a % b; break;
    case OP_AND: *result = a & b; break;
    case OP_OR: *result = a | b; break;
    case OP_XOR: *result = a ^ b; break;
    case OP_SHL: *result = a * (1 << b); break;
    case OP_LSHR:
    case OP_ASHR: *result = a >> b; break;
    case OP_SMIN:
    case OP_UMIN: *result = MIN(a, b); break;
    default: *result = MAX(a, b);
    }
    return true;
}

static void check_operation(Opcode opcode, unsigned flags, bool is_signed) {
    FOR_EACH_RANGE(left)
        FOR_EACH_RANGE(right) {
            Range range = range_of_operation(opcode, flags, WIDTH, left, right);
            FOR_EACH_NUMBER(a, left)
                FOR_EACH_NUMBER(b, right) {
                    int64_t result;
                    if (!evaluate(opcode, is_signed ? as_signed(a) : (int64_t)a, is_signed ? as_signed(b) : (int64_t)b,
                                  &result))
                        continue;
                    bool wraps = result != (is_signed ? as_signed((uint64_t)result) : result & (COUNT - 1));
                    if (wraps && opcode <= OP_MUL && !range_may_overflow(opcode, is_signed, left, right)) fail();
                    if (!(wraps && flags) && !range_holds(range, (uint64_t)result)) fail_msg("%s", opcode_name(opcode));
                }
        }
}

TEST(results_lie_in_their_range) {
    const Opcode wrapping[] = {OP_ADD, OP_SUB, OP_MUL, OP_SHL};
    const Opcode on_unsigned[] = {OP_UDIV, OP_UREM, OP_AND, OP_OR, OP_XOR, OP_LSHR, OP_UMIN, OP_UMAX};
    const Opcode on_signed[] = {OP_SDIV, OP_SREM, OP_ASHR, OP_SMIN, OP_SMAX};
    for (size_t index = 0; index < COUNT_OF(wrapping); index++) {
        check_operation(wrapping[index], 0, false);
        check_operation(wrapping[index], FLAG_NUW, false);
        check_operation(wrapping[index], FLAG_NSW, true);
    }
    for (size_t index = 0; index < COUNT_OF(on_unsigned); index++) check_operation(on_unsigned[index], 0, false);
    for (size_t index = 0; index < COUNT_OF(on_signed); index++) check_operation(on_signed[index], 0, true);
}

TEST(set_operations_lose_no_number) {
    FOR_EACH_RANGE(a)
        FOR_EACH_RANGE(b) {
            bool meet = false;
            bool includes = true;
            FOR_EACH_NUMBER(number, b) {
                meet |= range_holds(a, number);
                includes &= range_holds(a, number);
                assert_true(range_holds(range_union(a, b), number) && range_holds(range_union(b, a), number));
                assert_true(!range_holds(a, number) || range_holds(range_intersection(a, b), number));
            }
            assert_int_equal(ranges_meet(a, b), meet);
            assert_int_equal(range_includes(a, b), includes);
        }
}

TEST(comparisons_are_decided_exactly) {
    const IntegerPredicate predicates[] = {ICMP_EQ,  ICMP_NE,  ICMP_ULT, ICMP_UGE,
                                           ICMP_UGT, ICMP_SLT, ICMP_SLE, ICMP_SGT};
    for (size_t index = 0; index < COUNT_OF(predicates); index++) {
        IntegerPredicate predicate = predicates[index];
        FOR_EACH_RANGE(left)
            FOR_EACH_RANGE(right) {
                bool seen[2] = {false, false};
                FOR_EACH_NUMBER(a, left)
                    FOR_EACH_NUMBER(b, right) {
                        bool is_less = predicate & PREDICATE_SIGNED ? as_signed(a) < as_signed(b) : a < b;
                        seen[(predicate & (a == b    ? OUTCOME_EQUAL
                                           : is_less ? OUTCOME_LESS
                                                     : OUTCOME_GREATER)) != 0] = true;
                    }
                assert_int_equal(compare_ranges(predicate, left, right), seen[0] && seen[1] ? TRUTH_UNKNOWN : seen[1]);
            }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_lie_in_their_range),
        cmocka_unit_test(set_operations_lose_no_number),
        cmocka_unit_test(comparisons_are_decided_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
