// Turns switches that test one range into branches, and chains of tests of one value into switches or range tests.
// Each step is linear in the cases that it looks at, which joining limits.
#include <stdlib.h>

#include "analysis/range.h"
#include "ir/effects.h"
#include "opt/scalar/flow/flow.h"

enum { MOST_JOINED_CASES = 256, WIDEST_LISTED_RANGE = 2 };

static Value build_range_test(Builder *builder, Value value, Range range) {
    Function *function = builder->function;
    Type type = type_of(function, value);
    if (!range.span) return build_compare(builder, ICMP_EQ, value, integer_constant(function, type, range.low));
    Value offset = build_binary(builder, OP_ADD, value, integer_constant(function, type, -range.low));
    return build_compare(builder, ICMP_ULE, offset, integer_constant(function, type, range.span));
}

// The block has two successors; it goes to `inside` for values in the range.
static void branch_on_range(Function *function, Block block, Value value, Range range, Block inside) {
    Value terminator = terminator_of(function, block);
    Value old = operand(function, terminator, 0);
    Builder builder = builder_before(function, terminator);
    Instruction branch = make_unary(OP_BRANCH, TYPE_VOID, build_range_test(&builder, value, range));
    branch.flags = instruction_of(function, terminator)->flags;
    rewrite_instruction(function, terminator, branch);
    block_at(function, block)->cases.count = 0;
    if (!SAME(successor(function, block, 0), inside)) swap_successors(function, block);
    erase_if_dead(function, old);
}

static bool remove_caseless_edges(Function *function, Block block) {
    const BasicBlock *source = block_at(function, block);
    IntegerMap targets = {0};
    FOR_EACH(item, &source->cases) *integer_map_slot(function->scratch, &targets, item->target.index) = 1;
    if (targets.count + 1 == source->successors.count) return false;
    for (uint32_t position = source->successors.count; --position;)
        if (!integer_map_get(&targets, successor(function, block, position).index))
            remove_edge(function, block, successor(function, block, position));
    return true;
}

// The range of the cases that go to `target`, if it holds no other number; or else one of width 0.
static Range range_of_cases(const BasicBlock *source, Block target, unsigned width) {
    Range range = {0};
    uint64_t count = 0;
    FOR_EACH(item, &source->cases) {
        if (!SAME(item->target, target)) continue;
        range = count++ ? range_union(range, single_range(item->value, width)) : single_range(item->value, width);
    }
    return range.span + 1 == count ? range : (Range){0};
}

bool tidy_switch(Function *function, Block block) {
    Value terminator = terminator_of(function, block);
    if (opcode_of(function, terminator) != OP_SWITCH) return false;
    bool changed = remove_caseless_edges(function, block);
    Value value = operand(function, terminator, 0);
    unsigned width = type_width(type_of(function, value));
    const BasicBlock *source = block_at(function, block);
    Block fallback = successor(function, block, 0);
    bool is_exhaustive = width < 32 && source->cases.count == UINT32_C(1) << width;
    if (source->successors.count > 1 &&
        (is_exhaustive || (source->successors.count <= 3 && is_dead_end(function, fallback)))) {
        Block last = successor(function, block, source->successors.count - 1);
        redirect_edge(function, block, fallback, last, NO_BLOCK);
        changed = true;
    }
    if (source->successors.count == 1) {
        if (opcode_of(function, terminator) == OP_SWITCH) keep_only_successor(function, block, fallback);
        return true;
    }
    if (source->successors.count != 2) return changed;
    Range range = range_of_cases(source, successor(function, block, 1), width);
    if (range.width) branch_on_range(function, block, value, range, successor(function, block, 1));
    return changed || range.width;
}

// A terminator that chooses by comparing one integer with constants.
typedef struct {
    Block block;
    Value value;
    Range range; // for a branch: where it takes its first successor
} Test;

static bool match_test(const Function *function, Block block, Test *test) {
    Value terminator = terminator_of(function, block);
    Opcode opcode = opcode_of(function, terminator);
    if (opcode != OP_BRANCH && opcode != OP_SWITCH) return false;
    Value condition = operand(function, terminator, 0);
    *test = (Test){block, condition};
    if (opcode == OP_SWITCH) return block_at(function, block)->cases.count < MOST_JOINED_CASES;
    if (opcode_of(function, condition) != OP_ICMP) return false;
    Value limit = operand(function, condition, 1);
    Type type = type_of(function, limit);
    if (!is_integer_constant(function, limit) || !type_is_integer(type)) return false;
    Range right = single_range(constant_bits(function, limit), type_width(type));
    if (!range_satisfying(instruction_of(function, condition)->detail, right, &test->range)) return false;
    Value value = test->value = operand(function, condition, 0);
    if (opcode_of(function, value) == OP_ADD && is_integer_constant(function, operand(function, value, 1))) {
        test->range = range_plus(test->range, -constant_bits(function, operand(function, value, 1)));
        test->value = operand(function, value, 0);
    }
    return !range_is_full(test->range);
}

// Whether the block holds nothing but the test.
static bool is_bare_test(const Function *function, const Test *test) {
    Value value = terminator_of(function, test->block);
    for (Value above; (above = previous_instruction(function, value)).index; value = above)
        if (SAME(above, test->value) || !SAME(above, operand(function, value, 0)) || use_count(function, above) != 1)
            return false;
    return true;
}

static Range range_toward(const Function *function, const Test *test, Block target) {
    return SAME(successor(function, test->block, 0), target) ? test->range : range_complement(test->range);
}

static Block other_successor(const Function *function, Block block, Block one) {
    return successor(function, block, SAME(successor(function, block, 0), one));
}

// Two branches that share a target become one, if the values that get past both form a range.
static bool join_ranges(Function *function, const Test *first, const Test *second) {
    Block shared = other_successor(function, first->block, second->block);
    if (!has_edge(function, second->block, shared) || !phis_agree(function, shared, first->block, second->block))
        return false;
    Block inner = other_successor(function, second->block, shared);
    Range a = range_toward(function, first, second->block);
    Range b = range_toward(function, second, inner);
    Range both = range_intersection(a, b);
    if (!range_includes(a, both) || !range_includes(b, both)) return false;
    branch_on_range(function, second->block, first->value, both, inner);
    keep_only_successor(function, first->block, second->block);
    return true;
}

typedef struct {
    VECTOR(SwitchCase) cases;
    Block fallback;
} CaseList;

static bool list_cases(const Function *function, const Test *test, CaseList *list) {
    if (!test->range.width) {
        FOR_EACH(item, &block_at(function, test->block)->cases) vector_push(function->scratch, &list->cases, *item);
        list->fallback = successor(function, test->block, 0);
        return true;
    }
    Block target = successor(function, test->block, test->range.span >= WIDEST_LISTED_RANGE);
    Range range = range_toward(function, test, target);
    if (range.span >= WIDEST_LISTED_RANGE) return false;
    for (uint64_t step = 0; step <= range.span; step++)
        vector_push(function->scratch, &list->cases, (SwitchCase){range_plus(range, step).low, target});
    list->fallback = other_successor(function, test->block, target);
    return true;
}

static bool has_weights(const Function *function, Block block) {
    return block_at(function, block)->successors.items[0].weight != 0;
}

static void become_switch(Function *function, const Test *first, Block second, const CaseList *list) {
    Block block = first->block;
    FOR_EACH(edge, &block_at(function, second)->successors)
        if (!has_edge(function, block, edge->target)) add_edge(function, block, edge->target, second);
    block_at(function, block)->cases.count = 0;
    remove_edge(function, block, second);
    erase_block(function, second);
    BasicBlock *source = block_at(function, block);
    uint32_t position = successor_position(function, block, list->fallback);
    SWAP(source->successors.items[0], source->successors.items[position]);
    FOR_EACH(item, &list->cases)
        if (!SAME(item->target, list->fallback)) vector_push(function->arena, &source->cases, *item);
    Value old = operand(function, source->last, 0);
    rewrite_instruction(function, source->last, make_unary(OP_SWITCH, TYPE_VOID, first->value));
    erase_if_dead(function, old);
}

static bool join_into_switch(Function *function, const Test *first, const Test *second) {
    if (has_weights(function, first->block) || has_weights(function, second->block)) return false;
    CaseList list = {0};
    if (!list_cases(function, first, &list) || !SAME(list.fallback, second->block)) return false;
    if (!list_cases(function, second, &list)) return false;
    FOR_EACH(edge, &block_at(function, second->block)->successors)
        if (has_edge(function, first->block, edge->target) &&
            !phis_agree(function, edge->target, first->block, second->block))
            return false;
    qsort(list.cases.items, list.cases.count, sizeof(SwitchCase), compare_switch_cases);
    for (uint32_t position = 1; position < list.cases.count; position++)
        if (list.cases.items[position - 1].value == list.cases.items[position].value) return false;
    become_switch(function, first, second->block, &list);
    return true;
}

bool join_tests(Function *function, Block block) {
    Test first;
    if (!match_test(function, block, &first)) return false;
    for (uint32_t position = 0; position < (first.range.width ? 2 : 1); position++) {
        Block next = successor(function, block, position);
        Test second;
        if (!is_private_successor(function, next) || !match_test(function, next, &second)) continue;
        if (!SAME(first.value, second.value) || is_beside_wide_block(function, next) ||
            !is_bare_test(function, &second))
            continue;
        if (first.range.width && second.range.width && join_ranges(function, &first, &second)) return true;
        if (join_into_switch(function, &first, &second)) return true;
    }
    return false;
}
