// Lowers switches. The cases become ranges; dynamic programming joins neighbouring ranges into tables and bit tests
// where that costs less; and a balanced tree of comparisons leads to each cluster. The search for each cluster's end is
// bounded, so the cost is linear in the cases.
#include "codegen/select/prepare.h"
#include "ir/constant.h"
#include "ir/edges.h"

enum { MOST_JOINED = 256, MOST_BIT_TARGETS = 3, WORD_BITS = 32 };

typedef struct {
    int64_t low, high; // signed, and both included
} Interval;

typedef struct {
    Interval values;
    Block target;
} Range;

typedef enum { CLUSTER_RANGE, CLUSTER_BITS, CLUSTER_TABLE } ClusterKind;

typedef struct {
    ClusterKind kind;
    uint32_t first, end; // of its ranges
    uint64_t cost;       // with all clusters after it
} Cluster;

// In quarters of a byte. For speed, a comparison is made to look larger than it is.
typedef struct {
    uint32_t single, range, bits, bit_target, table, entry;
    uint32_t longest_chain; // more clusters than this are searched by halves
} Costs;

static const Costs SIZE_COSTS = {16, 24, 20, 36, 36, 5, 7};
static const Costs SPEED_COSTS = {32, 44, 40, 50, 110, 4, 3};

// The clusters that remain to be told apart in `block`, where the value is known to be within `bounds`.
typedef struct {
    Block block;
    uint32_t first, end;
    Interval bounds;
} Search;

typedef struct {
    Function *function;
    const Costs *costs;
    uint32_t most_entries;
    Block origin, fallback, latest_to_fallback;
    Value value;
    bool is_exhaustive;       // the default is unreachable
    uint32_t first_new_block; // those from here on have no phis
    uint32_t *weights;        // by old block: of the switch's edge to it, for each of its ranges
    uint32_t *marks;          // by old block: the last table that leads there
    VECTOR(Range) ranges;
    VECTOR(Cluster) clusters;
    VECTOR(Search) searches;
} Lowering;

static uint64_t interval_size(Interval interval) {
    return (uint64_t)(interval.high - interval.low) + 1;
}

static Interval span_of(const Lowering *lowering, uint32_t first, uint32_t end) {
    return (Interval){lowering->ranges.items[first].values.low, lowering->ranges.items[end - 1].values.high};
}

static void collect_ranges(Lowering *lowering) {
    const BasicBlock *block = block_at(lowering->function, lowering->origin);
    uint32_t count = block->cases.count, negative = 0;
    while (negative < count && block->cases.items[negative].value <= INT32_MAX) negative++;
    for (uint32_t index = 0; index < count; index++) {
        SwitchCase item = block->cases.items[(negative + index) % count];
        int64_t value = (int32_t)item.value;
        Range *last = lowering->ranges.count ? &vector_last(&lowering->ranges) : NULL;
        if (last && last->values.high + 1 == value && SAME(last->target, item.target))
            last->values.high = value;
        else
            vector_push(lowering->function->scratch, &lowering->ranges, (Range){{value, value}, item.target});
    }
}

// Each range gets an equal share of its target's weight, or with no weights the same as every other.
static void weigh_ranges(Lowering *lowering) {
    const BasicBlock *block = block_at(lowering->function, lowering->origin);
    uint32_t *weights = lowering->weights;
    FOR_EACH(edge, &block->successors) weights[edge->target.index] = 0;
    FOR_EACH(range, &lowering->ranges) weights[range->target.index]++;
    FOR_EACH(edge, &block->successors) {
        uint32_t range_count = MAX(weights[edge->target.index], 1);
        weights[edge->target.index] = edge->weight ? MAX(edge->weight / range_count, 1) : 1;
    }
}

// Adds `target` to a small set, and returns the new count. Beyond MOST_BIT_TARGETS it only counts.
static unsigned add_bit_target(Block *targets, unsigned count, Block target) {
    if (count > MOST_BIT_TARGETS) return count;
    for (unsigned index = 0; index < count; index++)
        if (SAME(targets[index], target)) return count;
    if (count < MOST_BIT_TARGETS) targets[count] = target;
    return count + 1;
}

static void consider(Cluster *best, ClusterKind kind, uint32_t first, uint32_t end, uint64_t cost) {
    if (cost + best[end].cost < best[first].cost) best[first] = (Cluster){kind, first, end, cost + best[end].cost};
}

static void consider_table(const Lowering *lowering, Cluster *best, uint32_t first, uint32_t end) {
    uint64_t size = interval_size(span_of(lowering, first, end));
    if (size <= lowering->most_entries)
        consider(best, CLUSTER_TABLE, first, end, lowering->costs->table + size * lowering->costs->entry);
}

static void find_clusters(Lowering *lowering) {
    const Costs *costs = lowering->costs;
    uint32_t count = lowering->ranges.count;
    Cluster *best = NEW_ARRAY(lowering->function->scratch, Cluster, count + 1);
    for (uint32_t first = count; first--;) {
        const Range *range = &lowering->ranges.items[first];
        best[first].cost = UINT64_MAX;
        consider(best, CLUSTER_RANGE, first, first + 1,
                 interval_size(range->values) > 1 ? costs->range : costs->single);
        Block targets[MOST_BIT_TARGETS] = {range->target};
        unsigned target_count = 1;
        for (uint32_t end = first + 2; end <= MIN(count, first + MOST_JOINED); end++) {
            uint64_t size = interval_size(span_of(lowering, first, end));
            // A table must beat the best so far, and also testing for each of its ranges.
            if (size > WORD_BITS && size * costs->entry >= MIN(best[first].cost, MOST_JOINED * costs->range)) break;
            target_count = add_bit_target(targets, target_count, lowering->ranges.items[end - 1].target);
            if (size <= WORD_BITS && target_count <= MOST_BIT_TARGETS)
                consider(best, CLUSTER_BITS, first, end, costs->bits + target_count * costs->bit_target);
            consider_table(lowering, best, first, end);
        }
        consider_table(lowering, best, first, count);
    }
    for (uint32_t first = 0; first < count; first = best[first].end)
        vector_push(lowering->function->scratch, &lowering->clusters, best[first]);
}

static uint64_t weight_of(const Lowering *lowering, uint32_t first_cluster, uint32_t end_cluster) {
    if (first_cluster == end_cluster) return 0;
    uint64_t weight = 0;
    uint32_t end = lowering->clusters.items[end_cluster - 1].end;
    for (uint32_t index = lowering->clusters.items[first_cluster].first; index < end; index++)
        weight += lowering->weights[lowering->ranges.items[index].target.index];
    return weight;
}

static Value append(Lowering *lowering, Block block, Instruction instruction) {
    Function *function = lowering->function;
    Value value = append_instruction(function, block, instruction);
    origin_of(function, value)->location = origin_of(function, terminator_of(function, lowering->origin))->location;
    return value;
}

static Value word(const Lowering *lowering, int64_t number) {
    return signed_constant(lowering->function, TYPE_I32, number);
}

static void connect(Lowering *lowering, Block from, Block to, uint64_t weight) {
    // The default may gain many edges. The latest has the same phi operands as the switch's own, and is found at once.
    bool is_default = SAME(to, lowering->fallback);
    Block model = is_default                             ? lowering->latest_to_fallback
                  : to.index < lowering->first_new_block ? lowering->origin
                                                         : NO_BLOCK;
    add_edge(lowering->function, from, to, model);
    if (is_default) lowering->latest_to_fallback = from;
    vector_last(&block_at(lowering->function, from)->successors).weight = (uint32_t)MIN(MAX(weight, 1), UINT32_MAX);
}

static void jump(Lowering *lowering, Block from, Block to) {
    connect(lowering, from, to, 1);
    append(lowering, from, (Instruction){OP_JUMP});
}

typedef struct {
    Block target;
    uint64_t weight;
} Exit;

static void branch(Lowering *lowering, Block from, IntegerPredicate predicate, Value left, int64_t right, Exit if_true,
                   Exit if_false) {
    Instruction comparison = make_binary(OP_ICMP, TYPE_I1, left, word(lowering, right));
    comparison.detail = (uint8_t)predicate;
    connect(lowering, from, if_true.target, if_true.weight);
    connect(lowering, from, if_false.target, if_false.weight);
    append(lowering, from, make_unary(OP_BRANCH, TYPE_VOID, append(lowering, from, comparison)));
}

static Value value_above(Lowering *lowering, Block block, int64_t low) {
    return low ? append(lowering, block, make_binary(OP_ADD, TYPE_I32, lowering->value, word(lowering, -low)))
               : lowering->value;
}

static void test_range(Lowering *lowering, Search search, Interval range, Exit inside, Exit outside) {
    Value value = lowering->value;
    if (range.low == range.high)
        branch(lowering, search.block, ICMP_EQ, value, range.low, inside, outside);
    else if (range.low <= search.bounds.low)
        branch(lowering, search.block, ICMP_SLE, value, range.high, inside, outside);
    else if (range.high >= search.bounds.high)
        branch(lowering, search.block, ICMP_SGE, value, range.low, inside, outside);
    else
        branch(lowering, search.block, ICMP_ULE, value_above(lowering, search.block, range.low), range.high - range.low,
               inside, outside);
}

static void emit_bit_tests(Lowering *lowering, Block block, Cluster cluster, Interval span, Value index) {
    Block targets[MOST_BIT_TARGETS];
    unsigned count = 0;
    for (uint32_t at = cluster.first; at < cluster.end; at++)
        count = add_bit_target(targets, count, lowering->ranges.items[at].target);
    uint64_t untested = low_mask((unsigned)interval_size(span));
    for (unsigned position = 0; position < count; position++) {
        uint64_t mask = 0;
        for (uint32_t at = cluster.first; at < cluster.end; at++) {
            const Range *range = &lowering->ranges.items[at];
            if (SAME(range->target, targets[position]))
                mask |= low_mask((unsigned)interval_size(range->values)) << (range->values.low - span.low);
        }
        untested &= ~mask;
        bool is_last = position + 1 == count;
        if (is_last && (!untested || lowering->is_exhaustive)) {
            jump(lowering, block, targets[position]);
            return;
        }
        Block next = is_last ? lowering->fallback : create_block(lowering->function);
        Value shifted = append(lowering, block, make_binary(OP_LSHR, TYPE_I32, word(lowering, (int64_t)mask), index));
        Value bit = append(lowering, block, make_binary(OP_AND, TYPE_I32, shifted, word(lowering, 1)));
        branch(lowering, block, ICMP_NE, bit, 0, (Exit){targets[position], 1}, (Exit){next, count - position});
        block = next;
    }
}

static void emit_table(Lowering *lowering, Block block, Cluster cluster, Interval span, Value index) {
    Function *function = lowering->function;
    uint64_t covered = 0;
    for (uint32_t at = cluster.first; at < cluster.end; at++)
        covered += interval_size(lowering->ranges.items[at].values);
    bool has_holes = covered < interval_size(span) && !lowering->is_exhaustive;
    Block filler = has_holes ? lowering->fallback : lowering->ranges.items[cluster.first].target;
    connect(lowering, block, filler, lowering->weights[filler.index]);
    for (uint32_t at = cluster.first; at < cluster.end; at++) {
        Range range = lowering->ranges.items[at];
        if (SAME(range.target, filler)) continue;
        if (lowering->marks[range.target.index] != block.index)
            connect(lowering, block, range.target, lowering->weights[range.target.index]);
        lowering->marks[range.target.index] = block.index;
        for (int64_t value = range.values.low; value <= range.values.high; value++)
            vector_push(function->arena, &block_at(function, block)->cases,
                        (SwitchCase){(uint64_t)(value - span.low), range.target});
    }
    Instruction table = make_unary(OP_SWITCH, TYPE_VOID, index);
    table.extra = (uint32_t)interval_size(span);
    append(lowering, block, table);
}

// Starting at zero saves a subtraction, at the price of a few more entries.
static Interval indexed_span(Cluster cluster, Interval span) {
    bool starts_at_zero = span.low > 0 && (cluster.kind == CLUSTER_BITS ? span.high < WORD_BITS : span.low <= 2);
    return (Interval){starts_at_zero ? 0 : span.low, span.high};
}

// For speed, a table grows by up to its own size if it then has every possible value, and so needs no test.
static bool is_worth_covering(const Lowering *lowering, Interval span, Interval bounds) {
    return lowering->costs == &SPEED_COSTS &&
           interval_size(bounds) <= MIN(2 * interval_size(span), lowering->most_entries);
}

// Ends the search's block with the test for one cluster. If `outside` has no target, the value must be in the cluster.
static void emit_cluster(Lowering *lowering, Search search, uint32_t position, Exit outside) {
    Cluster cluster = lowering->clusters.items[position];
    Interval span = span_of(lowering, cluster.first, cluster.end);
    Exit inside = {lowering->ranges.items[cluster.first].target, weight_of(lowering, position, position + 1)};
    if (cluster.kind == CLUSTER_RANGE) {
        if (outside.target.index)
            test_range(lowering, search, span, inside, outside);
        else
            jump(lowering, search.block, inside.target);
        return;
    }
    span = indexed_span(cluster, span); // lower clusters have been ruled out, so the added values are the default's
    if (cluster.kind == CLUSTER_TABLE && SAME(outside.target, lowering->fallback) &&
        is_worth_covering(lowering, span, search.bounds)) {
        span = search.bounds;
        outside.target = NO_BLOCK;
    }
    Value index = value_above(lowering, search.block, span.low);
    inside.target = search.block;
    if (outside.target.index) {
        inside.target = create_block(lowering->function);
        branch(lowering, search.block, ICMP_ULE, index, span.high - span.low, inside, outside);
    }
    (cluster.kind == CLUSTER_BITS ? emit_bit_tests : emit_table)(lowering, inside.target, cluster, span, index);
}

static Interval cluster_span(const Lowering *lowering, uint32_t position) {
    return span_of(lowering, lowering->clusters.items[position].first, lowering->clusters.items[position].end);
}

// The way to the clusters from `first` to `end`, whose tests come later.
static Exit defer(Lowering *lowering, uint32_t first, uint32_t end, Interval bounds) {
    uint64_t weight = weight_of(lowering, first, end) + lowering->weights[lowering->fallback.index];
    if (first == end) return (Exit){lowering->fallback, weight};
    Search search = {create_block(lowering->function), first, end, bounds};
    vector_push(lowering->function->scratch, &lowering->searches, search);
    return (Exit){search.block, weight};
}

static void test_first_cluster(Lowering *lowering, Search search) {
    Interval span = cluster_span(lowering, search.first), rest = search.bounds;
    if (span.low <= rest.low) rest.low = span.high + 1;
    bool is_certain = search.first + 1 == search.end && (lowering->is_exhaustive || rest.low > rest.high);
    emit_cluster(lowering, search, search.first,
                 is_certain ? (Exit){0} : defer(lowering, search.first + 1, search.end, rest));
}

// A single value in the middle is tested first, since the same comparison then tells the halves apart.
static void halve(Lowering *lowering, Search search) {
    uint32_t middle = search.first + (search.end - search.first) / 2;
    Interval pivot = cluster_span(lowering, middle);
    bool is_single = pivot.low == pivot.high;
    Exit below = defer(lowering, search.first, middle, (Interval){search.bounds.low, pivot.low - 1});
    Exit above = defer(lowering, middle + is_single, search.end, (Interval){pivot.low + is_single, search.bounds.high});
    if (is_single) {
        Exit unequal = {create_block(lowering->function), below.weight + above.weight};
        emit_cluster(lowering, search, middle, unequal);
        search.block = unequal.target;
    }
    branch(lowering, search.block, ICMP_SLT, lowering->value, pivot.low, below, above);
}

static Interval evident_bounds(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_ZEXT)
        return (Interval){0, (int64_t)low_mask(type_width(type_of(function, operand(function, value, 0))))};
    if ((opcode == OP_AND || opcode == OP_LSHR) && is_integer_constant(function, operand(function, value, 1))) {
        int64_t constant = constant_signed(function, operand(function, value, 1));
        if (constant > 0) return (Interval){0, opcode == OP_AND ? constant : UINT32_MAX >> MIN(constant, 31)};
    }
    return (Interval){INT32_MIN, INT32_MAX};
}

static void lower_switch(Lowering *lowering, Block block) {
    Function *function = lowering->function;
    lowering->origin = lowering->latest_to_fallback = block;
    lowering->fallback = successor(function, block, 0);
    lowering->value = operand(function, terminator_of(function, block), 0);
    lowering->is_exhaustive = opcode_of(function, block_at(function, lowering->fallback)->first) == OP_UNREACHABLE;
    lowering->ranges.count = lowering->clusters.count = 0;
    ASSERT(SAME(type_of(function, lowering->value), TYPE_I32));
    collect_ranges(lowering);
    if (!lowering->ranges.count) {
        fold_to_jump(function, block, lowering->fallback);
        return;
    }
    weigh_ranges(lowering);
    find_clusters(lowering);
    Interval bounds = evident_bounds(function, lowering->value), span = span_of(lowering, 0, lowering->ranges.count);
    bounds = (Interval){MIN(bounds.low, span.low), MAX(bounds.high, span.high)};
    Block start = defer(lowering, 0, lowering->clusters.count, bounds).target;
    while (lowering->searches.count) {
        Search search = vector_pop(&lowering->searches);
        (search.end - search.first > lowering->costs->longest_chain ? halve : test_first_cluster)(lowering, search);
    }
    remove_terminator(function, block);
    append_jump(function, block, start);
    merge_with_successor(function, block);
}

void lower_switches(Function *function, uint32_t most_entries) {
    Lowering lowering = {.function = function,
                         .costs = optimizes_for_size(function) ? &SIZE_COSTS : &SPEED_COSTS,
                         .most_entries = most_entries,
                         .first_new_block = function->blocks.count};
    FOR_EACH_BLOCK(block, function) {
        if (block.index >= lowering.first_new_block) break;
        if (opcode_of(function, terminator_of(function, block)) != OP_SWITCH) continue;
        if (!lowering.weights) {
            lowering.weights = NEW_ARRAY(function->scratch, uint32_t, lowering.first_new_block);
            lowering.marks = NEW_ARRAY(function->scratch, uint32_t, lowering.first_new_block);
        }
        lower_switch(&lowering, block);
    }
}
