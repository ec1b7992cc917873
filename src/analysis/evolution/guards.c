// What the branches that lead to a loop say of its invariants. A query looks at the few nearest dominating edges.
#include "analysis/evolution/guards.h"

#include "ir/constant.h"

enum { MOST_BLOCKS = 4, MOST_GUARDS = 12, DEEPEST_CONDITION = 3 };

typedef struct {
    IntegerPredicate predicate;
    const Expression *left, *right;
} Guard;

typedef struct Guards {
    const Loop *loop;
    Guard items[MOST_GUARDS];
    uint32_t count;
} Guards;

static void add_guard(Evolution *evolution, Guards *guards, Block header, Value condition, bool truth, unsigned depth) {
    const Function *function = evolution->function;
    Junction junction = junction_of(function, condition);
    if (junction.left.index && junction.is_or != truth && depth < DEEPEST_CONDITION) {
        add_guard(evolution, guards, header, junction.left, truth, depth + 1);
        add_guard(evolution, guards, header, junction.right, truth, depth + 1);
    }
    if (opcode_of(function, condition) != OP_ICMP || guards->count == MOST_GUARDS) return;
    IntegerPredicate predicate = instruction_of(function, condition)->detail;
    Guard guard = {truth ? predicate : inverse_integer_predicate(predicate),
                   compared_expression(evolution, condition, 0, header),
                   compared_expression(evolution, condition, 1, header)};
    if (guard.left && guard.right) guards->items[guards->count++] = guard;
}

static const Guards *find_guards(Evolution *evolution, const Loop *loop) {
    if (evolution->guards && evolution->guards->loop == loop) return evolution->guards;
    Function *function = evolution->function;
    const Dominators *dominators = dominators_of(function);
    Guards *guards = NEW(function->arena, Guards);
    guards->loop = loop;
    Block block = loop->header;
    for (unsigned steps = 0; steps < MOST_BLOCKS && !SAME(block, function->entry); steps++) {
        Block above = immediate_dominator(dominators, block);
        Value branch = terminator_of(function, above);
        uint32_t entries = predecessor_count(function, block) -
                           (SAME(block, loop->header) && loop_latch(function, evolution->loops, loop).index);
        if (entries == 1 && opcode_of(function, branch) == OP_BRANCH)
            add_guard(evolution, guards, loop->header, operand(function, branch, 0),
                      SAME(successor(function, above, 0), block), 0);
        block = above;
    }
    return evolution->guards = guards;
}

static Range narrowed_by(Evolution *evolution, Range range, const Expression *expression, Guard guard) {
    uint64_t offset;
    Range allowed;
    if (!differ_by_constant(expression, guard.left, &offset) ||
        !range_satisfying(guard.predicate, expression_range(evolution, guard.right), &allowed))
        return range;
    return range_intersection(range, range_plus(allowed, offset));
}

static Guard mirrored(Guard guard) {
    return (Guard){swapped_predicate(guard.predicate), guard.right, guard.left};
}

static Range guarded_range(Evolution *evolution, const Guards *guards, const Expression *expression) {
    if (is_constant_expression(expression)) return expression_range(evolution, expression);
    Range range = expression_range(evolution, expression);
    if (expression->count == 1) {
        Range inner = guarded_range(evolution, guards, expression->operands[0]);
        range = range_intersection(
            range, range_of_operation(expression_opcode(expression), 0, expression->width, inner, inner));
    }
    for (const Guard *guard = guards->items; guard < guards->items + guards->count; guard++) {
        range = narrowed_by(evolution, range, expression, *guard);
        if (!is_constant_expression(guard->right)) range = narrowed_by(evolution, range, expression, mirrored(*guard));
    }
    return range;
}

Range range_on_entry(Evolution *evolution, const Loop *loop, const Expression *expression) {
    if (is_constant_expression(expression)) return expression_range(evolution, expression);
    expression = as_integer(evolution, expression);
    return guarded_range(evolution, find_guards(evolution, loop), expression);
}

static bool implies(Guard known, Guard wanted) {
    if (known.left != wanted.left || known.right != wanted.right) return false;
    bool is_same_order = !((known.predicate ^ wanted.predicate) & PREDICATE_SIGNED);
    bool is_subset = !(known.predicate & ~wanted.predicate & ~PREDICATE_SIGNED);
    return is_subset && (is_same_order || known.predicate == ICMP_EQ || wanted.predicate == ICMP_NE);
}

bool holds_on_entry(Evolution *evolution, const Loop *loop, IntegerPredicate predicate, const Expression *left,
                    const Expression *right) {
    Guard wanted = {predicate, as_integer(evolution, left), as_integer(evolution, right)};
    if (!wanted.left || !wanted.right) return false;
    if (wanted.left == wanted.right) return predicate & OUTCOME_EQUAL;
    static const Guards NONE = {0};
    const Guards *guards =
        is_constant_expression(left) && is_constant_expression(right) ? &NONE : find_guards(evolution, loop);
    for (uint32_t index = 0; index < guards->count; index++)
        if (implies(guards->items[index], wanted) || implies(mirrored(guards->items[index]), wanted)) return true;
    return compare_ranges(predicate, guarded_range(evolution, guards, wanted.left),
                          guarded_range(evolution, guards, wanted.right)) == TRUTH_TRUE;
}

Junction junction_of(const Function *function, Value condition) {
    Opcode opcode = opcode_of(function, condition);
    if (opcode == OP_AND || opcode == OP_OR)
        return (Junction){operand(function, condition, 0), operand(function, condition, 1), opcode == OP_OR};
    if (opcode != OP_SELECT) return (Junction){0};
    bool is_or = is_constant_equal_to(function, operand(function, condition, 1), 1);
    if (!is_or && !is_constant_equal_to(function, operand(function, condition, 2), 0)) return (Junction){0};
    return (Junction){operand(function, condition, 0), operand(function, condition, is_or ? 2 : 1), is_or, true};
}

const Expression *compared_expression(Evolution *evolution, Value comparison, unsigned position, Block block) {
    Value input = operand(evolution->function, comparison, position);
    const Expression *expression = as_integer(evolution, evolution_at(evolution, input, block));
    return expression && is_integer_constant(evolution->function, input)
               ? constant_expression(evolution, expression->width, constant_bits(evolution->function, input))
               : expression;
}
