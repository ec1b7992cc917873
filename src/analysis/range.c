// Set operations and arithmetic on wrapping intervals, each in constant time.
#include "analysis/range.h"

typedef __int128 Exact; // holds any sum or signed product of two 64-bit numbers

typedef struct {
    Exact low, high;
} Bounds;

static Range smaller(Range a, Range b) {
    return b.span < a.span ? b : a;
}

Range range_union(Range a, Range b) {
    if (range_includes(a, b)) return a;
    if (range_includes(b, a)) return b;
    Range best = full_range(a.width);
    Range joins[] = {range_between(a.low, range_high(b), a.width), range_between(b.low, range_high(a), a.width)};
    for (unsigned position = 0; position < COUNT_OF(joins); position++)
        if (range_includes(joins[position], a) && range_includes(joins[position], b))
            best = smaller(best, joins[position]);
    return best;
}

Range range_intersection(Range a, Range b) {
    if (range_includes(b, a) || !ranges_meet(a, b)) return a;
    if (range_includes(a, b)) return b;
    bool starts_in_a = range_holds(a, b.low);
    if (starts_in_a && range_holds(b, a.low)) return smaller(a, b);
    return starts_in_a ? range_between(b.low, range_high(a), a.width) : range_between(a.low, range_high(b), a.width);
}

static Bounds bounds_of(Range range, bool is_signed) {
    if (is_signed) return (Bounds){signed_minimum(range), signed_maximum(range)};
    return (Bounds){unsigned_minimum(range), unsigned_maximum(range)};
}

static Range range_from(Bounds bounds, unsigned width) {
    if (bounds.high < bounds.low || bounds.high - bounds.low > low_mask(width)) return full_range(width);
    return range_between((uint64_t)bounds.low, (uint64_t)bounds.high, width);
}

bool range_satisfying(IntegerPredicate predicate, Range right, Range *result) {
    if (predicate_is_equality(predicate)) {
        *result = predicate == ICMP_EQ ? right : right.span ? full_range(right.width) : range_complement(right);
        return true;
    }
    // With the lowest number moved to zero, a signed order is the unsigned one.
    uint64_t lowest = predicate & PREDICATE_SIGNED ? UINT64_C(1) << (right.width - 1) : 0;
    Range moved = range_plus(right, lowest);
    unsigned margin = !(predicate & OUTCOME_EQUAL);
    if (predicate & OUTCOME_LESS) {
        *result = range_between(lowest, lowest + unsigned_maximum(moved) - margin, right.width);
        return unsigned_maximum(moved) >= margin;
    }
    *result = range_between(lowest + unsigned_minimum(moved) + margin, lowest - 1, right.width);
    return unsigned_minimum(moved) <= low_mask(right.width) - margin;
}

static bool may_satisfy(IntegerPredicate predicate, Range left, Range right) {
    Range allowed;
    return range_satisfying(predicate, right, &allowed) && ranges_meet(left, allowed);
}

Truth compare_ranges(IntegerPredicate predicate, Range left, Range right) {
    if (!may_satisfy(predicate, left, right)) return TRUTH_FALSE;
    return may_satisfy(inverse_integer_predicate(predicate), left, right) ? TRUTH_UNKNOWN : TRUTH_TRUE;
}

// Saturates far beyond 64 bits.
static Exact product(Exact a, Exact b) {
    const Exact limit = (Exact)1 << 100;
    Exact result;
    return __builtin_mul_overflow(a, b, &result) ? limit : MAX(MIN(result, limit), -limit);
}

static Bounds exact_bounds(Opcode opcode, bool is_signed, Range left, Range right) {
    Bounds a = bounds_of(left, is_signed);
    Bounds b = bounds_of(right, is_signed);
    if (opcode == OP_ADD) return (Bounds){a.low + b.low, a.high + b.high};
    if (opcode == OP_SUB) return (Bounds){a.low - b.high, a.high - b.low};
    Exact corners[] = {product(a.low, b.low), product(a.low, b.high), product(a.high, b.low), product(a.high, b.high)};
    return (Bounds){MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3])),
                    MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3]))};
}

bool range_may_overflow(Opcode opcode, bool is_signed, Range left, Range right) {
    Bounds result = exact_bounds(opcode, is_signed, left, right);
    Bounds limits = bounds_of(full_range(left.width), is_signed);
    return result.low < limits.low || result.high > limits.high;
}

static Range clamped_range(Opcode opcode, bool is_signed, Range left, Range right) {
    Bounds result = exact_bounds(opcode, is_signed, left, right);
    Bounds limits = bounds_of(full_range(left.width), is_signed);
    return range_from((Bounds){MAX(result.low, limits.low), MIN(result.high, limits.high)}, left.width);
}

static Range arithmetic_range(Opcode opcode, unsigned flags, Range left, Range right) {
    Range result = full_range(left.width);
    if (opcode == OP_MUL) {
        if (!range_may_overflow(opcode, false, left, right)) flags |= FLAG_NUW;
        if (!range_may_overflow(opcode, true, left, right)) flags |= FLAG_NSW;
    } else if (left.span <= result.span - right.span) {
        uint64_t low = opcode == OP_ADD ? left.low + right.low : left.low - range_high(right);
        result = range_between(low, low + left.span + right.span, left.width);
    }
    if (flags & FLAG_NUW) result = range_intersection(result, clamped_range(opcode, false, left, right));
    if (flags & FLAG_NSW) result = range_intersection(result, clamped_range(opcode, true, left, right));
    return result;
}

static Range shift_range(Opcode opcode, unsigned flags, Range left, Range right) {
    unsigned width = left.width;
    uint64_t least = MIN(unsigned_minimum(right), width - 1);
    uint64_t most = MIN(unsigned_maximum(right), width - 1);
    if (opcode == OP_SHL) {
        Range factor = range_between(UINT64_C(1) << least, UINT64_C(1) << most, width);
        return arithmetic_range(OP_MUL, most + 1 < width ? flags : flags & FLAG_NUW, left, factor);
    }
    Bounds a = bounds_of(left, opcode == OP_ASHR);
    return range_from((Bounds){MIN(a.low >> least, a.low >> most), MAX(a.high >> least, a.high >> most)}, width);
}

static Range bitwise_range(Opcode opcode, Range left, Range right) {
    unsigned width = left.width;
    if (opcode == OP_XOR && !right.span && right.low == low_mask(width))
        return range_between(~range_high(left), ~left.low, width);
    if (!left.span && !right.span) {
        uint64_t common = left.low & right.low;
        uint64_t differing = left.low ^ right.low;
        return single_range(opcode == OP_AND ? common : opcode == OP_OR ? common | differing : differing, width);
    }
    if (opcode == OP_AND) return range_between(0, MIN(unsigned_maximum(left), unsigned_maximum(right)), width);
    uint64_t low = opcode == OP_OR ? MAX(unsigned_minimum(left), unsigned_minimum(right)) : 0;
    return range_between(low, low_mask(bit_length(unsigned_maximum(left) | unsigned_maximum(right))), width);
}

static Range division_range(Opcode opcode, Range left, Range right) {
    bool is_signed = opcode == OP_SDIV || opcode == OP_SREM;
    Bounds a = bounds_of(left, is_signed);
    Bounds b = bounds_of(right, is_signed);
    if (b.low < 0 || !b.high) return full_range(left.width);
    if (opcode == OP_UREM || opcode == OP_SREM)
        return range_from((Bounds){MIN(0, MAX(a.low, 1 - b.high)), MAX(0, MIN(a.high, b.high - 1))}, left.width);
    b.low = MAX(b.low, 1);
    return range_from((Bounds){MIN(a.low / b.low, a.low / b.high), MAX(a.high / b.low, a.high / b.high)}, left.width);
}

static Range extreme_range(Opcode opcode, Range left, Range right) {
    bool is_signed = opcode == OP_SMIN || opcode == OP_SMAX;
    Bounds a = bounds_of(left, is_signed);
    Bounds b = bounds_of(right, is_signed);
    if (opcode == OP_SMIN || opcode == OP_UMIN)
        return range_from((Bounds){MIN(a.low, b.low), MIN(a.high, b.high)}, left.width);
    return range_from((Bounds){MAX(a.low, b.low), MAX(a.high, b.high)}, left.width);
}

static Range absolute_range(unsigned flags, Range range) {
    Bounds a = bounds_of(range, true);
    Exact high = MAX(-a.low, a.high);
    if (flags & FLAG_EDGE_POISON) high = MIN(high, (Exact)low_mask(range.width - 1));
    return range_from((Bounds){0, high}, range.width);
}

Range range_of_operation(Opcode opcode, unsigned flags, unsigned width, Range left, Range right) {
    switch (opcode) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return arithmetic_range(opcode, flags, left, right);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return shift_range(opcode, flags, left, right);
    case OP_AND:
    case OP_OR:
    case OP_XOR: return bitwise_range(opcode, left, right);
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: return division_range(opcode, left, right);
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX: return extreme_range(opcode, left, right);
    case OP_ABS: return absolute_range(flags, left);
    case OP_CTLZ:
    case OP_CTTZ: return range_between(0, width - ((flags & FLAG_EDGE_POISON) || !range_holds(left, 0)), width);
    case OP_CTPOP: return range_between(0, width, width);
    case OP_ZEXT:
    case OP_SEXT: return range_from(bounds_of(left, opcode == OP_SEXT), width);
    case OP_TRUNC: return range_from((Bounds){left.low, (Exact)left.low + left.span}, width);
    default: return full_range(width);
    }
}
