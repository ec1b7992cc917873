// Conditional constant and range propagation, in one walk down the dominator tree. Each instruction is simplified by
// what the branches above it have established. Edges that cannot be taken add nothing to phis, and the others are
// offered to jump threading. A phi with a back edge has the range that optimistic propagation has found for it, or else
// is assumed only to move away from its start.
#include "analysis/loop_ranges.h"
#include "ir/edges.h"
#include "opt/combine/builder.h"
#include "opt/scalar/flow/thread_jumps.h"
#include "opt/scalar/scalar.h"
#include "opt/scalar/sharpen.h"

typedef struct {
    uint32_t seen, live; // edges into the block
    Range *phi_ranges;   // over the live edges so far, for each phi in turn
    bool is_dead;
} BlockState;

typedef struct {
    Value phi;
    uint64_t bits;
} ConstantPhi;

typedef struct {
    Function *function;
    const Dominators *dominators;
    Conditions conditions;
    Threader threader;
    Arrivals arrivals;
    BlockState *states;
    VECTOR(ConstantPhi) constant_phis; // replaced after the walk, during which their facts lead their users to fold
    const Range *loop_ranges;          // found at the first loop
    bool has_loop_ranges, changed, has_dead_edges;
} Propagator;

static void join_phi_ranges(Propagator *propagator, Arrival arrival) {
    Function *function = propagator->function;
    BlockState *state = &propagator->states[arrival.target.index];
    if (!state->phi_ranges) {
        uint32_t count = 0;
        FOR_EACH_PHI(phi, function, arrival.target) count++;
        state->phi_ranges = NEW_ARRAY(function->scratch, Range, count);
    }
    Range *next = state->phi_ranges;
    FOR_EACH_PHI(phi, function, arrival.target) {
        Range *range = next++;
        if (!range_width(function, type_of(function, phi)) || (range->width && range_is_full(*range))) continue;
        Range input = known_range(&propagator->conditions, operand(function, phi, arrival.position));
        *range = range->width ? range_union(*range, input) : input;
    }
}

static void leave_block(Propagator *propagator, Block block, Block only_target) {
    Function *function = propagator->function;
    ArrivalVector edges = arrivals_from(&propagator->arrivals, block);
    FOR_EACH(arrival, &edges) {
        Block target = arrival->target;
        BlockState *state = &propagator->states[target.index];
        state->seen++;
        if (propagator->states[block.index].is_dead || (only_target.index && !SAME(target, only_target))) continue;
        state->live++;
        if (predecessor_count(function, target) == 1 || dominates(propagator->dominators, target, block)) continue;
        bool has_phis = opcode_of(function, block_at(function, target)->first) == OP_PHI;
        bool may_thread = may_thread_through(&propagator->threader, target);
        if (!has_phis && !may_thread) continue;
        uint32_t mark = conditions_mark(&propagator->conditions);
        assume_edge(&propagator->conditions, block, target);
        if (has_phis) join_phi_ranges(propagator, *arrival);
        if (may_thread) judge_edge(&propagator->threader, &propagator->conditions, block, *arrival);
        forget_conditions(&propagator->conditions, mark);
    }
}

// Widens the range that a loop's phi starts in by what one back edge may bring.
static Range widen_by_input(const Function *function, Range range, Value phi, Value input) {
    if (SAME(input, phi)) return range;
    if (is_integer_constant(function, input))
        return range_union(range, single_range(constant_bits(function, input), range.width));
    const Instruction *step = instruction_of(function, input);
    if (step->opcode != OP_ADD || !SAME(operand(function, input, 0), phi) ||
        !is_integer_constant(function, operand(function, input, 1)))
        return full_range(range.width);
    uint64_t highest = low_mask(range.width - 1);
    if ((step->flags & FLAG_NSW) && constant_signed(function, operand(function, input, 1)) < 0)
        return range_between(highest + 1, (uint64_t)signed_maximum(range), range.width);
    if (step->flags & FLAG_NSW) return range_between((uint64_t)signed_minimum(range), highest, range.width);
    return range_between(step->flags & FLAG_NUW ? unsigned_minimum(range) : 0, UINT64_MAX, range.width);
}

// Steps of different kinds widen in different ways, so the result must be stable under all of them.
static Range widen_over_back_edges(const Propagator *propagator, Value phi, Range range) {
    const Function *function = propagator->function;
    Block header = block_of(function, phi);
    for (unsigned round = 0; round < 2 && !range_is_full(range); round++) {
        Range before = range;
        FOR_EACH_OPERAND(input, function, phi)
            if (dominates(propagator->dominators, header, predecessor(function, header, input_at.index)))
                range = widen_by_input(function, range, phi, input);
        if (range.span == before.span) return range;
    }
    return full_range(range.width);
}

static Range range_round_loop(Propagator *propagator, Value phi, Range start) {
    Range range = widen_over_back_edges(propagator, phi, start);
    if (!propagator->has_loop_ranges && deserves_full_effort(propagator->function)) {
        propagator->loop_ranges = find_loop_ranges(propagator->function);
        propagator->has_loop_ranges = true;
    }
    bool is_known = propagator->loop_ranges && propagator->loop_ranges[phi.index].width;
    return is_known ? range_intersection(propagator->loop_ranges[phi.index], range) : range;
}

// Returns false if the block cannot be reached.
static bool enter_block(Propagator *propagator, Block block) {
    Function *function = propagator->function;
    const BlockState *state = &propagator->states[block.index];
    uint32_t count = predecessor_count(function, block);
    if (!count) return true;
    uint32_t back_edges = 0;
    if (state->seen < count)
        FOR_EACH(from, &block_at(function, block)->predecessors)
            back_edges += dominates(propagator->dominators, block, *from);
    if (state->seen + back_edges < count) return true;
    if (!state->live) return false;
    if (count == back_edges + 1)
        assume_edge(&propagator->conditions, immediate_dominator(propagator->dominators, block), block);
    const Range *next = state->phi_ranges;
    if (!next) return true;
    FOR_EACH_PHI(phi, function, block) {
        Range range = *next++;
        if (!range.width) continue;
        if (back_edges) range = range_round_loop(propagator, phi, range);
        assume_range(&propagator->conditions, phi, range);
        if (!range.span && (type_is_integer(type_of(function, phi)) || !range.low))
            vector_push(function->scratch, &propagator->constant_phis, (ConstantPhi){phi, range.low});
    }
    return true;
}

// Drops the cases that cannot arise, and leaves their edges to simplify_control_flow.
static void prune_cases(Propagator *propagator, Block block, Value value) {
    Range range = known_range(&propagator->conditions, value);
    BasicBlock *source = block_at(propagator->function, block);
    uint32_t kept = 0;
    FOR_EACH(item, &source->cases)
        if (range_holds(range, item->value)) source->cases.items[kept++] = *item;
    propagator->has_dead_edges |= kept < source->cases.count;
    source->cases.count = kept;
}

// Returns the only successor that can be taken, or none.
static Block visit_terminator(Propagator *propagator, Block block) {
    Function *function = propagator->function;
    Value terminator = terminator_of(function, block);
    Opcode opcode = opcode_of(function, terminator);
    if (opcode != OP_BRANCH && opcode != OP_SWITCH) return NO_BLOCK;
    Value value = operand(function, terminator, 0);
    if (opcode == OP_SWITCH) prune_cases(propagator, block, value);
    if (!is_integer_constant(function, value)) {
        // A comparison in this block has been tried with the same facts.
        if (opcode_of(function, value) == OP_ICMP && SAME(block_of(function, value), block)) return NO_BLOCK;
        Range range = known_range(&propagator->conditions, value);
        if (range.span) return NO_BLOCK;
        set_operand(function, terminator, 0, integer_constant(function, type_of(function, value), range.low));
    }
    propagator->has_dead_edges = true;
    return successor(function, block, decide_successor(&propagator->conditions, block));
}

bool propagate_conditions(Function *function) {
    Propagator propagator = {function,
                             dominators_of(function),
                             create_conditions(function),
                             create_threader(function),
                             find_arrivals(function),
                             NEW_ARRAY(function->scratch, BlockState, function->blocks.count)};
    uint32_t *marks = NEW_UNINITIALIZED(function->scratch, uint32_t, function->blocks.count); // by depth
    marks[0] = conditions_mark(&propagator.conditions);
    FOR_EACH_BLOCK_IN_PREORDER(block, propagator.dominators) {
        uint32_t depth = propagator.dominators->nodes[block.index].depth;
        forget_conditions(&propagator.conditions, marks[depth]);
        Block only_target = NO_BLOCK;
        if (enter_block(&propagator, block)) {
            FOR_EACH_INSTRUCTION(value, function, block) propagator.changed |= sharpen(&propagator.conditions, value);
            only_target = visit_terminator(&propagator, block);
        } else {
            propagator.states[block.index].is_dead = true;
        }
        marks[depth + 1] = conditions_mark(&propagator.conditions);
        leave_block(&propagator, block, only_target);
    }
    FOR_EACH(constant, &propagator.constant_phis)
        replace_value(function, constant->phi,
                      integer_constant(function, type_of(function, constant->phi), constant->bits));
    propagator.changed |= propagator.constant_phis.count != 0;
    if (!thread_noted_edges(&propagator.threader) && !propagator.has_dead_edges) return propagator.changed;
    tidy_graph(function);
    return true;
}
