// Copies a small innermost loop to take a test out of it. Unswitching makes one version for each side of an invariant
// branch. Peeling copies the first pass, if a branch or select goes another way in that one alone.
#include "analysis/value_facts.h"
#include "ir/edges.h"
#include "opt/loop/copy_loop.h"
#include "opt/loop/loop.h"
#include "opt/scalar/scalar.h"

enum { LARGEST_UNSWITCHED = 50, LARGEST_PEELED = 24 };

typedef struct {
    Value test; // a branch, or for peeling a select too
    bool peels;
    bool later_truth; // of the condition in all passes but the first
} Specialization;

static bool is_invariant_condition(const LoopShape *shape, Value condition) {
    const Function *function = shape->function;
    if (!is_defined_in_loop(shape, condition)) return !is_constant(function, condition);
    return opcode_of(function, condition) == OP_ICMP && !is_defined_in_loop(shape, operand(function, condition, 0)) &&
           !is_defined_in_loop(shape, operand(function, condition, 1));
}

// What a condition is in every pass but the first, where that follows from the first being special.
static Truth truth_after_first_pass(LoopShape *shape, Value condition) {
    Function *function = shape->function;
    if (opcode_of(function, condition) == OP_PHI && SAME(block_of(function, condition), shape->loop->header)) {
        Value later = phi_input(function, condition, shape->latch);
        return is_integer_constant(function, later) ? (Truth)constant_bits(function, later) : TRUTH_UNKNOWN;
    }
    if (opcode_of(function, condition) != OP_ICMP ||
        !predicate_is_equality(instruction_of(function, condition)->detail))
        return TRUTH_UNKNOWN;
    const Expression *moving = evolution_of(shape->evolution, operand(function, condition, 0));
    if (!is_affine(moving, shape->loop) || !is_constant_expression(moving->operands[1]) ||
        moving->operands[0] != evolution_of(shape->evolution, operand(function, condition, 1)))
        return TRUTH_UNKNOWN;
    bool never_returns =
        moving->no_wrap || !range_is_full(range_over_passes(shape->evolution, moving, trip_count(shape)->maximum));
    return never_returns ? (Truth)(instruction_of(function, condition)->detail == ICMP_NE) : TRUTH_UNKNOWN;
}

static Specialization choose(LoopShape *shape) {
    const Function *function = shape->function;
    unsigned scale = function->level >= 3 ? 3 : 1;
    unsigned size = loop_size(shape, LARGEST_UNSWITCHED * scale);
    if (size == CANNOT_COPY) return (Specialization){0};
    FOR_EACH(block, &shape->loop->blocks) {
        FOR_EACH_INSTRUCTION(value, function, *block) {
            Opcode opcode = opcode_of(function, value);
            if (opcode != OP_BRANCH && opcode != OP_SELECT) continue;
            Value condition = operand(function, value, 0);
            if (!SAME(type_of(function, condition), TYPE_I1) || !runs_once_a_pass(shape, *block)) continue;
            if (opcode == OP_BRANCH && is_invariant_condition(shape, condition)) return (Specialization){value};
            Truth later = size <= LARGEST_PEELED * scale ? truth_after_first_pass(shape, condition) : TRUTH_UNKNOWN;
            if (later != TRUTH_UNKNOWN) return (Specialization){value, true, later == TRUTH_TRUE};
        }
    }
    return (Specialization){0};
}

static void peel(Cloner *cloner, const LoopShape *shape, Specialization plan) {
    Block block = copy_pass(cloner, shape, detach_loop(cloner, shape), (DecidedExit){0});
    if (!block.index) return;
    advance_phis(cloner, shape);
    enter_original_loop(cloner, shape, block);
    set_operand(shape->function, plan.test, 0, boolean_constant(shape->function, plan.later_truth));
}

// The loop may never have reached the branch, so poison must not reach the new one.
static Value hoisted_condition(Cloner *cloner, const LoopShape *shape, Value branch) {
    Function *function = shape->function;
    Value condition = operand(function, branch, 0);
    if (is_defined_in_loop(shape, condition)) condition = build(&cloner->builder, *instruction_of(function, condition));
    bool is_sure = SAME(block_of(function, branch), shape->loop->header) && loop_always_continues(shape);
    return is_sure || is_never_poison(function, condition) ? condition
                                                           : build_unary(&cloner->builder, OP_FREEZE, condition);
}

// The copy takes the true side, and the original the false one.
static void unswitch(Cloner *cloner, const LoopShape *shape, Value branch) {
    Function *function = shape->function;
    Value truths[] = {boolean_constant(function, false), boolean_constant(function, true)};
    Block preheader = detach_loop(cloner, shape);
    Block entries[] = {create_block(function), create_block(function)};
    builder_move_to_end(&cloner->builder, preheader);
    append_branch(function, preheader, hoisted_condition(cloner, shape, branch), entries[1], entries[0]);
    enter_original_loop(cloner, shape, entries[0]);
    Block header = open_new_loop(cloner, shape, entries[1]);
    set_operand(function, branch, 0, truths[1]);
    Block latch = copy_pass(cloner, shape, header, (DecidedExit){0});
    set_operand(function, branch, 0, truths[0]);
    if (!latch.index) return;
    advance_phis(cloner, shape);
    close_new_loop(cloner, shape, header, latch);
}

bool specialize_loops(Function *function) {
    if (function->goal != GOAL_SPEED || function->level < 2) return false;
    const Loops *loops = canonical_loops_of(function);
    LoopShapeVector chosen = {0};
    VECTOR(Specialization) plans = {0};
    FOR_EACH(loop, &loops->all) {
        LoopShape shape;
        if (!find_innermost_shape(function, loops, loop, &shape)) continue;
        Specialization plan = choose(&shape);
        if (!plan.test.index) continue;
        vector_push(function->scratch, &plans, plan);
        vector_push(function->scratch, &chosen, shape);
    }
    if (!chosen.count) return false;
    Cloner cloner = start_copying(function, &chosen);
    for (uint32_t index = 0; index < chosen.count; index++) {
        if (plans.items[index].peels)
            peel(&cloner, &chosen.items[index], plans.items[index]);
        else
            unswitch(&cloner, &chosen.items[index], plans.items[index].test);
        finish_copying(&cloner, &chosen.items[index]);
    }
    tidy_graph(function);
    return true;
}
