// Keeps a stack of facts, chained by value, and works out ranges on demand, so that a fact about an operand also
// sharpens instructions that were computed before it was learned. Every question takes a bounded number of steps.
#include "analysis/conditions.h"

#include "analysis/address.h"
#include "analysis/value_facts.h"
#include "ir/annotations.h"
#include "ir/edges.h"
#include "ir/effects.h"

enum { MOST_DEPTH = 4, MOST_RELATIONS = 12, MOST_SWITCH_CASES = 32 };

typedef struct Fact {
    Value value;
    uint32_t previous; // the value's fact before this one
    Range range;       // with all earlier facts folded in
    Value other;       // if any, `value` and this satisfy the predicate
    IntegerPredicate predicate;
} Fact;

Conditions create_conditions(Function *function) {
    Conditions conditions = {function, function->value_count,
                             NEW_ARRAY(function->scratch, uint32_t, function->value_count)};
    vector_push(function->scratch, &conditions.facts, (Fact){0});
    return conditions;
}

void forget_conditions(Conditions *conditions, uint32_t mark) {
    while (conditions->facts.count > mark) {
        const Fact *fact = &vector_pop(&conditions->facts);
        conditions->latest[fact->value.index] = fact->previous;
    }
}

Range assumed_range(const Conditions *conditions, Value value) {
    return conditions->facts.items[conditions->latest[value.index]].range;
}

// Questions.

static Value translate(const Conditions *conditions, Value value) {
    const Function *function = conditions->function;
    bool is_entered =
        opcode_of(function, value) == OP_PHI && SAME(block_of(function, value), conditions->entering.target);
    return is_entered ? operand(function, value, conditions->entering.position) : value;
}

static Range stated_range(const Function *function, Interned fact, bool is_nonnull, unsigned width) {
    if (!fact.index) return is_nonnull ? range_between(1, UINT64_MAX, width) : full_range(width);
    const RangeFact *range = interned_data(function->module, fact);
    return range_between(range->lower, range->upper - 1, width);
}

static Range declared_range(const Function *function, Value value, unsigned width) {
    bool has_null = !function_has(function, FUNCTION_NULL_POINTER_IS_VALID);
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_ALLOCA) return stated_range(function, (Interned){0}, has_null, width);
    if (opcode == OP_GLOBAL) return stated_range(function, (Interned){0}, global_is_never_null(function, value), width);
    Annotations annotations = annotations_of(function, value);
    bool is_nonnull = annotations.flags & ANNOTATION_NONNULL;
    if (opcode == OP_LOAD || annotations.range.index)
        return stated_range(function, annotations.range, is_nonnull, width);
    const Parameter *parameter =
        opcode == OP_ARGUMENT ? parameter_of(function, value) : &call_signature(function, value)->result;
    uint32_t flags = opcode == OP_ARGUMENT ? parameter->flags : call_result_flags(function, value);
    is_nonnull = (flags & PARAMETER_NONNULL) || (has_null && parameter->dereferenceable);
    return stated_range(function, parameter->range, is_nonnull, width);
}

static Range range_within(const Conditions *conditions, Value value, unsigned depth);

// What is known of the order of two values also holds under the other signedness where it is only about equality.
static Truth decide_by_relations(const Conditions *conditions, IntegerPredicate predicate, Value left, Value right) {
    unsigned possible = OUTCOME_EQUAL | OUTCOME_GREATER | OUTCOME_LESS;
    uint32_t link = has_facts(conditions, left) ? conditions->latest[left.index] : 0;
    for (unsigned step = 0; link && step < MOST_RELATIONS; step++) {
        const Fact *fact = &conditions->facts.items[link];
        link = fact->previous;
        if (!SAME(fact->other, right)) continue;
        if (fact->predicate == ICMP_EQ || !((fact->predicate ^ predicate) & PREDICATE_SIGNED))
            possible &= fact->predicate;
        else if (!(fact->predicate & OUTCOME_EQUAL))
            possible &= ICMP_NE;
    }
    if (SAME(left, right)) possible = OUTCOME_EQUAL;
    return !(possible & predicate) ? TRUTH_FALSE : !(possible & ~predicate) ? TRUTH_TRUE : TRUTH_UNKNOWN;
}

static Truth decide_within(const Conditions *conditions, IntegerPredicate predicate, Value left, Value right,
                           unsigned depth) {
    if (!range_width(conditions->function, type_of(conditions->function, left))) return TRUTH_UNKNOWN;
    Truth truth = decide_by_relations(conditions, predicate, translate(conditions, left), translate(conditions, right));
    if (truth != TRUTH_UNKNOWN) return truth;
    Range right_range = range_within(conditions, right, depth);
    if (range_is_full(right_range) && predicate_is_equality(predicate)) return TRUTH_UNKNOWN;
    return compare_ranges(predicate, range_within(conditions, left, depth), right_range);
}

static Range select_range(const Conditions *conditions, Value select, unsigned depth) {
    const Function *function = conditions->function;
    Range condition = range_within(conditions, operand(function, select, 0), depth);
    if (!condition.span) return range_within(conditions, operand(function, select, condition.low ? 1 : 2), depth);
    Range if_true = range_within(conditions, operand(function, select, 1), depth);
    if (range_is_full(if_true)) return if_true;
    return range_union(if_true, range_within(conditions, operand(function, select, 2), depth));
}

static Range computed_range(const Conditions *conditions, Value value, unsigned width, unsigned depth) {
    const Function *function = conditions->function;
    const Instruction *instruction = instruction_of(function, value);
    Opcode opcode = instruction->opcode;
    if (opcode == OP_ARGUMENT || opcode == OP_LOAD || opcode == OP_CALL || opcode == OP_ALLOCA || opcode == OP_GLOBAL)
        return declared_range(function, value, width);
    if (!depth-- || !opcode_has(opcode, TRAIT_PURE) || opcode == OP_FREEZE) return full_range(width);
    if (opcode == OP_SELECT) return select_range(conditions, value, depth);
    Value left = operand(function, value, 0);
    if (!range_width(function, type_of(function, left))) return full_range(width);
    if (opcode == OP_ICMP) {
        Truth truth = decide_within(conditions, instruction->detail, left, operand(function, value, 1), depth);
        return truth == TRUTH_UNKNOWN ? full_range(1) : single_range(truth, 1);
    }
    if (opcode == OP_PTRADD) {
        bool keeps_nonnull =
            (instruction->flags & FLAG_INBOUNDS) && !function_has(function, FUNCTION_NULL_POINTER_IS_VALID);
        return stated_range(function, (Interned){0},
                            keeps_nonnull && !range_holds(range_within(conditions, left, depth), 0), width);
    }
    Range first = range_within(conditions, left, depth);
    bool is_binary = OPCODE_INFO[opcode].operand_count == 2 &&
                     SAME(type_of(function, operand(function, value, 1)), instruction->type);
    Range second = is_binary ? range_within(conditions, operand(function, value, 1), depth) : first;
    return range_of_operation(opcode, instruction->flags, width, first, second);
}

static Range range_within(const Conditions *conditions, Value value, unsigned depth) {
    const Function *function = conditions->function;
    value = translate(conditions, value);
    unsigned width = range_width(function, type_of(function, value));
    if (is_integer_constant(function, value)) return single_range(constant_bits(function, value), width);
    if (!has_facts(conditions, value)) return computed_range(conditions, value, width, depth);
    Range assumed = assumed_range(conditions, value);
    return assumed.span ? range_intersection(assumed, computed_range(conditions, value, width, depth)) : assumed;
}

static bool involves_facts_within(const Conditions *conditions, Value value, unsigned depth) {
    const Function *function = conditions->function;
    if (has_facts(conditions, value)) return true;
    Instruction *instruction = instruction_of(function, value);
    if (!depth || !opcode_has(instruction->opcode, TRAIT_PURE)) return false;
    OperandSlots operands = operand_slots(function, instruction);
    for (uint32_t position = 0; position < operands.count; position++)
        if (involves_facts_within(conditions, resolve(function, operands.slots[position]), depth - 1)) return true;
    return false;
}

bool involves_facts(const Conditions *conditions, Value value) {
    return involves_facts_within(conditions, value, MOST_DEPTH - 1);
}

Range known_range(const Conditions *conditions, Value value) {
    return range_within(conditions, value, MOST_DEPTH);
}

Truth decide_comparison(const Conditions *conditions, IntegerPredicate predicate, Value left, Value right) {
    return decide_within(conditions, predicate, left, right, MOST_DEPTH - 1);
}

uint32_t decide_successor(const Conditions *conditions, Block block) {
    const Function *function = conditions->function;
    Value terminator = terminator_of(function, block);
    Opcode opcode = opcode_of(function, terminator);
    if (opcode != OP_BRANCH && opcode != OP_SWITCH) return NOT_FOUND;
    Range range = known_range(conditions, operand(function, terminator, 0));
    if (opcode == OP_BRANCH) return range.span ? NOT_FOUND : !range.low;
    if (!range.span) return successor_position(function, block, switch_target(function, block, range.low));
    if (block_at(function, block)->cases.count > MOST_SWITCH_CASES) return NOT_FOUND;
    FOR_EACH(item, &block_at(function, block)->cases)
        if (range_holds(range, item->value)) return NOT_FOUND;
    return 0;
}

// Learning.

// A value with one use is asked about only through that user, which has a fact of its own.
static inline bool is_worth_a_fact(const Conditions *conditions, Value value) {
    const Function *function = conditions->function;
    return value.index < conditions->value_count && use_count(function, value) > 1 && !is_constant(function, value);
}

static void push_fact(Conditions *conditions, Fact fact) {
    fact.previous = conditions->latest[fact.value.index];
    if (fact.previous) fact.range = range_intersection(assumed_range(conditions, fact.value), fact.range);
    conditions->latest[fact.value.index] = conditions->facts.count;
    vector_push(conditions->function->scratch, &conditions->facts, fact);
}

// The operand of a sum with a constant or of an extension, which the result tells as much about; or none.
static inline Value bounded_operand(const Conditions *conditions, Value value) {
    const Function *function = conditions->function;
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_ADD ? !is_integer_constant(function, operand(function, value, 1))
                         : opcode != OP_ZEXT && opcode != OP_SEXT)
        return NO_VALUE;
    return is_worth_a_fact(conditions, operand(function, value, 0)) ? operand(function, value, 0) : NO_VALUE;
}

static void bound_operand(Conditions *conditions, Value value, Value input, Range range) {
    const Function *function = conditions->function;
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_ADD) {
        range = range_plus(range, -constant_bits(function, operand(function, value, 1)));
    } else {
        Range whole = full_range(type_width(type_of(function, input)));
        range = range_intersection(range_of_operation(opcode, 0, range.width, whole, whole), range);
        range = range_of_operation(OP_TRUNC, 0, whole.width, range, range);
    }
    push_fact(conditions, (Fact){input, .range = range});
}

void assume_range(Conditions *conditions, Value value, Range range) {
    if (range_is_full(range) || value.index >= conditions->value_count || is_constant(conditions->function, value))
        return;
    push_fact(conditions, (Fact){value, .range = range});
    Value input = bounded_operand(conditions, value);
    if (input.index) bound_operand(conditions, value, input, range);
}

static void assume_relation(Conditions *conditions, IntegerPredicate predicate, Value value, Value other) {
    bool is_wanted = is_worth_a_fact(conditions, value);
    Value input = bounded_operand(conditions, value);
    Range range;
    if ((!is_wanted && !input.index) || !range_satisfying(predicate, range_within(conditions, other, 1), &range))
        return;
    if (is_wanted) push_fact(conditions, (Fact){value, 0, range, other, predicate});
    if (input.index && !range_is_full(range)) bound_operand(conditions, value, input, range);
}

static void assume_within(Conditions *conditions, Value condition, bool truth, unsigned depth) {
    const Function *function = conditions->function;
    if (is_worth_a_fact(conditions, condition))
        push_fact(conditions, (Fact){condition, .range = single_range(truth, 1)});
    Opcode opcode = opcode_of(function, condition);
    if (!depth-- ||
        (opcode != OP_ICMP && opcode != OP_SELECT && opcode != OP_XOR && opcode != (truth ? OP_AND : OP_OR)))
        return;
    Value left = operand(function, condition, 0);
    Value right = operand(function, condition, 1);
    if (opcode == OP_ICMP) {
        if (!range_width(function, type_of(function, left))) return;
        IntegerPredicate predicate = instruction_of(function, condition)->detail;
        if (!truth) predicate = inverse_integer_predicate(predicate);
        assume_relation(conditions, predicate, left, right);
        assume_relation(conditions, swapped_predicate(predicate), right, left);
    } else if (opcode == OP_XOR) {
        if (is_constant_equal_to(function, right, 1)) assume_within(conditions, left, !truth, depth);
    } else if (opcode == OP_SELECT) {
        // If one arm is the constant that the result is not, the other arm was chosen.
        Value if_false = operand(function, condition, 2);
        bool takes_true = is_constant_equal_to(function, if_false, !truth);
        if (!takes_true && !is_constant_equal_to(function, right, !truth)) return;
        assume_within(conditions, left, takes_true, depth);
        assume_within(conditions, takes_true ? right : if_false, truth, depth);
    } else {
        assume_within(conditions, left, truth, depth);
        assume_within(conditions, right, truth, depth);
    }
}

void assume_condition(Conditions *conditions, Value condition, bool truth) {
    assume_within(conditions, condition, truth, MOST_DEPTH);
}

static void assume_switch_edge(Conditions *conditions, const BasicBlock *source, Value value, Block to) {
    unsigned width = type_width(type_of(conditions->function, value));
    if (source->cases.count > MOST_SWITCH_CASES * 8) return;
    bool is_default = SAME(source->successors.items[0].target, to);
    Range range = {0};
    FOR_EACH(item, &source->cases) {
        Range single = single_range(item->value, width);
        if (is_default)
            range = range_intersection(range.width ? range : full_range(width), range_complement(single));
        else if (SAME(item->target, to))
            range = range.width ? range_union(range, single) : single;
    }
    if (range.width) assume_range(conditions, value, range);
}

void assume_edge(Conditions *conditions, Block from, Block to) {
    const Function *function = conditions->function;
    Value terminator = terminator_of(function, from);
    if (opcode_of(function, terminator) == OP_BRANCH)
        assume_condition(conditions, operand(function, terminator, 0), SAME(successor(function, from, 0), to));
    else if (opcode_of(function, terminator) == OP_SWITCH)
        assume_switch_edge(conditions, block_at(function, from), operand(function, terminator, 0), to);
}

void assume_dereferenced(Conditions *conditions, Value pointer) {
    const Function *function = conditions->function;
    if (opcode_of(function, pointer) == OP_PTRADD && (instruction_of(function, pointer)->flags & FLAG_INBOUNDS))
        pointer = operand(function, pointer, 0);
    unsigned width = range_width(function, type_of(function, pointer));
    if (!width || !is_worth_a_fact(conditions, pointer) || function_has(function, FUNCTION_NULL_POINTER_IS_VALID))
        return;
    if (has_facts(conditions, pointer) && !range_holds(assumed_range(conditions, pointer), 0)) return;
    push_fact(conditions, (Fact){pointer, .range = range_between(1, UINT64_MAX, width)});
}
