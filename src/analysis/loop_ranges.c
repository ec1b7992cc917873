// Sparse conditional propagation of ranges. It assumes that no edge is taken and no phi has a value until that is
// shown, and walks a nest of loops until nothing grows. So it finds what depends on itself, such as a flag that is set
// only once it is set. It follows only the phis that start as a constant and are more than a counter, and those that
// feed them, so most nests cost nothing. A range that keeps growing is widened, and a nest gets a few walks at most.
#include "analysis/loop_ranges.h"

#include "analysis/conditions.h"
#include "analysis/loops.h"
#include "analysis/users.h"
#include "ir/constant.h"
#include "ir/edges.h"

enum { EXACT_WALKS = 2, MOST_WALKS = 5, MOST_FOLLOWED = 24, MOST_INPUTS = 32, DEEPEST_INPUT = 3 };

typedef struct {
    Function *function;
    const Loops *loops;
    const Dominators *dominators;
    const Loop *nest;
    ValueVector followed;
    Conditions conditions;
    Arrivals arrivals;
    Range *ranges; // by value; of width 0 until something arrives
    bool *is_followed, *is_reached;
    uint32_t *marks; // by depth in the dominator tree
    unsigned walk;
    bool has_grown;
} Solver;

// Choosing the phis.

// Adds the phis that `value` is made from. Returns false if it may be anything, or follows from too many.
static bool follow(Solver *solver, Value value, unsigned depth) {
    const Function *function = solver->function;
    Opcode opcode = opcode_of(function, value);
    if (is_constant(function, value)) return true;
    if (!loop_contains(solver->loops, solver->nest, block_of(function, value))) return false;
    if (opcode == OP_PHI) {
        if (holds_value(solver->followed.items, solver->followed.count, value)) return true;
        vector_push(function->scratch, &solver->followed, value);
        return solver->followed.count <= MOST_FOLLOWED;
    }
    if (opcode == OP_ICMP) return true;
    if (!depth-- || !opcode_has(opcode, TRAIT_PURE)) return false;
    if (opcode == OP_SELECT)
        return follow(solver, operand(function, value, 1), depth) && follow(solver, operand(function, value, 2), depth);
    FOR_EACH_OPERAND(input, function, value)
        if (!type_is_integer(type_of(function, input)) || !follow(solver, input, depth)) return false;
    return true;
}

static bool is_counter(const Function *function, Value phi) {
    FOR_EACH_OPERAND(input, function, phi)
        if (opcode_of(function, input) == OP_ADD && SAME(operand(function, input, 0), phi)) return true;
    return false;
}

// Whether a branch shortly before `block` compares the phi with a constant, so that `block` may never be reached.
static bool is_guarded_by(const Solver *solver, Block block, Value phi) {
    const Function *function = solver->function;
    for (unsigned step = 0; step < DEEPEST_INPUT && !SAME(block, block_of(function, phi)); step++) {
        block = immediate_dominator(solver->dominators, block);
        if (!loop_contains(solver->loops, solver->nest, block)) return false;
        Value end = terminator_of(function, block);
        if (opcode_of(function, end) != OP_BRANCH && opcode_of(function, end) != OP_SWITCH) continue;
        Value tested = operand(function, end, 0);
        if (opcode_of(function, tested) == OP_ICMP && is_constant(function, operand(function, tested, 1)))
            tested = operand(function, tested, 0);
        if (SAME(tested, phi)) return true;
    }
    return false;
}

// Follows the phi if it and all that feed it are made of constants and of each other, but on edges that it guards.
static void choose_phi(Solver *solver, Value phi) {
    const Function *function = solver->function;
    Type type = type_of(function, phi);
    if (!type_is_integer(type) || !range_width(function, type) || is_counter(function, phi)) return;
    uint32_t before = solver->followed.count;
    bool is_closed = follow(solver, phi, 0);
    for (uint32_t next = before; is_closed && next < solver->followed.count; next++) {
        Value member = solver->followed.items[next];
        is_closed = range_width(function, type_of(function, member)) && operand_count(function, member) <= MOST_INPUTS;
        FOR_EACH_OPERAND(input, function, member) {
            Block from = predecessor(function, block_of(function, member), input_at.index);
            is_closed = is_closed && (follow(solver, input, DEEPEST_INPUT) ||
                                      (solver->followed.count <= MOST_FOLLOWED && is_guarded_by(solver, from, phi)));
        }
    }
    if (!is_closed) solver->followed.count = before;
}

// Solving.

// An end that still moves goes as far as the sign allows, and then all the way.
static Range widened(Range old, Range range) {
    uint64_t highest = low_mask(range.width - 1);
    bool only_rises = old.low == range.low && unsigned_maximum(range) <= highest;
    return only_rises ? range_between(range.low, highest, range.width) : full_range(range.width);
}

static void join(Solver *solver, Value phi, Range input, bool comes_round) {
    Range *range = &solver->ranges[phi.index];
    if (range->width && range_includes(*range, input)) return;
    Range joined = range->width ? range_union(*range, input) : input;
    *range = comes_round && range->width && solver->walk >= EXACT_WALKS ? widened(*range, joined) : joined;
    solver->has_grown |= comes_round;
}

static void take_edge(Solver *solver, Block from, Arrival arrival) {
    const Function *function = solver->function;
    bool comes_round = dominates(solver->dominators, arrival.target, from);
    solver->is_reached[arrival.target.index] = true;
    uint32_t mark = conditions_mark(&solver->conditions);
    bool is_assumed = false;
    FOR_EACH_PHI(phi, function, arrival.target) {
        if (!solver->is_followed[phi.index]) continue;
        if (!is_assumed) assume_edge(&solver->conditions, from, arrival.target);
        is_assumed = true;
        join(solver, phi, known_range(&solver->conditions, operand(function, phi, arrival.position)), comes_round);
    }
    forget_conditions(&solver->conditions, mark);
}

static bool branches_on_facts(const Solver *solver, Block block) {
    const Function *function = solver->function;
    Value end = terminator_of(function, block);
    Opcode opcode = opcode_of(function, end);
    return (opcode == OP_BRANCH || opcode == OP_SWITCH) &&
           involves_facts(&solver->conditions, operand(function, end, 0));
}

static void visit_block(Solver *solver, Block block) {
    const Function *function = solver->function;
    Conditions *conditions = &solver->conditions;
    if (predecessor_count(function, block) == 1 && branches_on_facts(solver, predecessor(function, block, 0)))
        assume_edge(conditions, predecessor(function, block, 0), block);
    FOR_EACH_PHI(phi, function, block)
        if (solver->is_followed[phi.index]) assume_range(conditions, phi, solver->ranges[phi.index]);
    uint32_t only = branches_on_facts(solver, block) ? decide_successor(conditions, block) : NOT_FOUND;
    ArrivalVector edges = arrivals_from(&solver->arrivals, block);
    FOR_EACH(arrival, &edges)
        if (loop_contains(solver->loops, solver->nest, arrival->target) &&
            (only == NOT_FOUND || SAME(arrival->target, successor(function, block, only))))
            take_edge(solver, block, *arrival);
}

// Goes down the dominator tree, which comes to a block after all edges to it but those that come round.
static void walk_nest(Solver *solver) {
    const Dominators *dominators = solver->dominators;
    Block block = solver->nest->header;
    uint32_t top = dominators->nodes[block.index].depth;
    solver->marks[top] = conditions_mark(&solver->conditions);
    for (uint32_t left = solver->nest->blocks.count; left--; block = next_in_preorder(dominators, block)) {
        while (!loop_contains(solver->loops, solver->nest, block)) block = next_after_subtree(dominators, block);
        uint32_t depth = dominators->nodes[block.index].depth;
        forget_conditions(&solver->conditions, solver->marks[depth]);
        if (solver->is_reached[block.index]) visit_block(solver, block);
        solver->marks[depth + 1] = conditions_mark(&solver->conditions);
    }
    forget_conditions(&solver->conditions, solver->marks[top]);
}

static void start_solving(Solver *solver) {
    Function *function = solver->function;
    solver->conditions = create_conditions(function);
    solver->arrivals = find_arrivals(function);
    solver->ranges = NEW_ARRAY(function->scratch, Range, function->value_count);
    solver->is_followed = NEW_ARRAY(function->scratch, bool, function->value_count);
    solver->is_reached = NEW_ARRAY(function->scratch, bool, function->blocks.count);
    solver->marks = NEW_UNINITIALIZED(function->scratch, uint32_t, function->blocks.count + 1);
}

static void solve_nest(Solver *solver) {
    const Function *function = solver->function;
    if (!solver->ranges) start_solving(solver);
    FOR_EACH(phi, &solver->followed) solver->is_followed[phi->index] = true;
    Block header = solver->nest->header;
    solver->walk = 0;
    for (uint32_t position = 0; position < predecessor_count(function, header); position++)
        if (!loop_contains(solver->loops, solver->nest, predecessor(function, header, position)))
            take_edge(solver, predecessor(function, header, position), (Arrival){header, position});
    do {
        solver->has_grown = false;
        walk_nest(solver);
    } while (solver->has_grown && ++solver->walk < MOST_WALKS);
    if (solver->has_grown)
        FOR_EACH(phi, &solver->followed) solver->ranges[phi->index].width = 0;
}

const Range *find_loop_ranges(Function *function) {
    Solver solver = {function, loops_of(function), dominators_of(function)};
    if (solver.loops->is_irreducible) return NULL;
    FOR_EACH(nest, &solver.loops->all) {
        if (nest->parent) continue;
        solver.nest = nest;
        solver.followed.count = 0;
        FOR_EACH(block, &nest->blocks)
            if (is_loop_header(solver.loops, *block))
                FOR_EACH_PHI(phi, function, *block) choose_phi(&solver, phi);
        if (solver.followed.count) solve_nest(&solver);
    }
    return solver.ranges;
}
