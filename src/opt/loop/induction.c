// Uses trip counts to simplify each loop. While loops are being looked at the graph stays as it is: a decided exit only
// gets a constant condition, and dead loops are bypassed at the end.
#include "analysis/distant_uses.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "opt/loop/effort.h"
#include "opt/loop/expand.h"
#include "opt/loop/loop.h"
#include "opt/loop/shape.h"
#include "opt/scalar/scalar.h"

enum { COSTLIEST_EXIT_VALUE = 16 };

typedef struct {
    Block preheader, header, exiting, exit;
} DeadLoop;

typedef struct {
    LoopShape shape;
    const UseVector *leaving_uses; // by loop
    VECTOR(DeadLoop) dead_loops;
    bool changed;
} Simplifier;

static void note_change(Simplifier *simplifier) {
    forget_evolutions(simplifier->shape.function);
    simplifier->changed = true;
}

static void decide_exit(Simplifier *simplifier, Block block, bool stays) {
    const LoopShape *shape = &simplifier->shape;
    if (opcode_of(shape->function, terminator_of(shape->function, block)) != OP_BRANCH) return;
    set_condition(shape->function, block, boolean_constant(shape->function, stays == staying_condition(shape, block)));
    note_change(simplifier);
}

// Leaves the loop's count as it is: an exit is dropped only if another comes strictly sooner.
static void decide_exits(Simplifier *simplifier, const TripCount *count) {
    LoopShape *shape = &simplifier->shape;
    FOR_EACH(exit, &count->exits) {
        if (exit->maximum == 0)
            decide_exit(simplifier, exit->block, false);
        else if (exit->exact && count->exits.count > 1 &&
                 unsigned_minimum(expression_range(shape->evolution, exit->exact)) > count->maximum)
            decide_exit(simplifier, exit->block, true);
    }
}

static void decide_comparison_by_range(Simplifier *simplifier, Value comparison, uint64_t maximum) {
    LoopShape *shape = &simplifier->shape;
    Function *function = shape->function;
    if (!is_integer_constant(function, operand(function, comparison, 1)) ||
        !SAME(type_of(function, comparison), TYPE_I1))
        return;
    const Expression *left = affine_evolution_of(shape->evolution, operand(function, comparison, 0));
    if (!left) return;
    Range right = single_range(constant_bits(function, operand(function, comparison, 1)), left->width);
    Truth truth = compare_ranges(instruction_of(function, comparison)->detail,
                                 range_over_passes(shape->evolution, left, maximum), right);
    if (truth == TRUTH_UNKNOWN) return;
    replace_value(function, comparison, boolean_constant(function, truth == TRUTH_TRUE));
    note_change(simplifier);
}

// By the use counts, since there may be uses that are newer than the snapshot.
static bool is_used_outside(const LoopShape *shape) {
    uint32_t uses = 0;
    FOR_EACH(block, &shape->loop->blocks) {
        FOR_EACH_INSTRUCTION(value, shape->function, *block) {
            uses += use_count(shape->function, value);
            FOR_EACH_OPERAND(input, shape->function, value) uses -= is_defined_in_loop(shape, input);
        }
    }
    return uses;
}

static const Expression *exit_value(LoopShape *shape, Value value) {
    return value_after(shape->evolution, evolution_of(shape->evolution, value), shape->loop, trip_count(shape)->exact);
}

// Gives the uses outside the loop its exit values: all that are known, or only those that cost no instruction.
static void replace_results(Simplifier *simplifier, const UseVector *uses, bool may_cost) {
    LoopShape *shape = &simplifier->shape;
    Function *function = shape->function;
    Builder builder = preheader_builder(shape);
    IntegerMap replacements = {0};
    FOR_EACH(use, uses) {
        Value value = used_value(function, *use);
        const Expression *last = is_defined_in_loop(shape, value) ? exit_value(shape, value) : NULL;
        if (!last || (!may_cost && expansion_cost(shape->evolution, last))) continue;
        uint32_t *replacement = integer_map_slot(function->scratch, &replacements, value.index);
        if (!*replacement) *replacement = expand_as(shape->evolution, &builder, last, type_of(function, value)).index;
        set_operand(function, use->user, use->position, (Value){*replacement});
        note_change(simplifier);
    }
}

static bool must_end(LoopShape *shape) {
    return trip_count(shape)->exact || trip_count(shape)->maximum != UNBOUNDED || loops_must_end(shape->function);
}

// Fills in the way out if there is just one block to go to, and it cannot tell which exit was taken.
static bool has_one_way_out(const LoopShape *shape, DeadLoop *dead) {
    const Function *function = shape->function;
    *dead = (DeadLoop){shape->preheader, shape->loop->header};
    FOR_EACH(block, &shape->loop->blocks) {
        FOR_EACH(edge, &block_at(function, *block)->successors) {
            if (is_in_loop(shape, edge->target)) continue;
            if (!dead->exit.index) *dead = (DeadLoop){dead->preheader, dead->header, *block, edge->target};
            if (!SAME(dead->exit, edge->target)) return false;
            FOR_EACH_PHI(phi, function, dead->exit)
                if (!SAME(phi_input(function, phi, *block), phi_input(function, phi, dead->exiting))) return false;
        }
    }
    return dead->exit.index;
}

static bool is_removable(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    return !has_side_effects(function, value) || opcode == OP_JUMP || opcode == OP_BRANCH || opcode == OP_SWITCH ||
           opcode == OP_ASSUME;
}

static bool only_computes(const LoopShape *shape) {
    if (shape->loop->height || shape->loops->is_irreducible) return false;
    FOR_EACH(block, &shape->loop->blocks)
        FOR_EACH_INSTRUCTION(value, shape->function, *block)
            if (!is_removable(shape->function, value)) return false;
    return true;
}

// An exit value that costs instructions is worth them only if the loop then goes.
static void simplify_results(Simplifier *simplifier) {
    LoopShape *shape = &simplifier->shape;
    const UseVector *uses = &simplifier->leaving_uses[shape->loop->index];
    DeadLoop dead = {0};
    bool goes = only_computes(shape) && must_end(shape) && has_one_way_out(shape, &dead);
    FOR_EACH(use, uses) {
        Value value = used_value(shape->function, *use);
        if (!goes || !is_defined_in_loop(shape, value)) continue;
        const Expression *last = exit_value(shape, value);
        goes = last && expansion_cost(shape->evolution, last) <= COSTLIEST_EXIT_VALUE;
    }
    if (trip_count(shape)->exact) replace_results(simplifier, uses, goes);
    if (goes && !is_used_outside(shape)) vector_push(shape->function->scratch, &simplifier->dead_loops, dead);
}

// Rotating a loop that tests i + 4, or a narrow i, leaves a variable that takes another's value in the next pass. It
// gets a step of its own, which scalar evolution understands.
static void step_lagging_variables(Simplifier *simplifier) {
    LoopShape *shape = &simplifier->shape;
    Function *function = shape->function;
    Evolution *evolution = shape->evolution;
    FOR_EACH_PHI(phi, function, shape->loop->header) {
        Value next = phi_input(function, phi, shape->latch);
        Opcode opcode = opcode_of(function, next);
        bool lags = opcode == OP_PHI ? SAME(block_of(function, next), shape->loop->header)
                                     : opcode == OP_ZEXT || opcode == OP_SEXT;
        if (!lags || !type_is_integer(type_of(function, phi))) continue;
        const Expression *moving = evolution_of(evolution, next);
        if (!is_affine(moving, shape->loop) || !is_constant_expression(moving->operands[1])) continue;
        int64_t step = signed_number(moving->operands[1]);
        const Expression *start = evolution_of(evolution, phi_input(function, phi, shape->preheader));
        if (plus_number(evolution, start, step) != moving->operands[0]) continue;
        Builder builder = builder_before(function, terminator_of(function, shape->latch));
        set_operand(function, phi, predecessor_position(function, shape->loop->header, shape->latch),
                    build_with_constant(&builder, OP_ADD, phi, step));
        note_change(simplifier);
    }
}

static void simplify_loop(Simplifier *simplifier) {
    LoopShape *shape = &simplifier->shape;
    Function *function = shape->function;
    const TripCount *count = trip_count(shape);

    FOR_EACH(block, &shape->loop->blocks) {
        FOR_EACH_INSTRUCTION(value, function, *block) {
            if (opcode_of(function, value) == OP_ICMP && count->maximum != UNBOUNDED)
                decide_comparison_by_range(simplifier, value, count->maximum);
        }
    }
    simplify_results(simplifier);
    decide_exits(simplifier, count);
    step_lagging_variables(simplifier);
}

bool simplify_induction(Function *function) {
    const Loops *loops = canonical_loops_of(function);
    LoopShapeVector shapes = {0};
    FOR_EACH(loop, &loops->all) {
        LoopShape shape;
        if (loop->height <= tallest_counted_loop(function) && find_loop_shape(function, loops, loop, &shape) &&
            (deserves_full_effort(function) || only_computes(&shape)))
            vector_push(function->scratch, &shapes, shape);
    }
    if (!shapes.count) return false;
    Simplifier simplifier = {.leaving_uses = uses_leaving(function, &shapes)};
    FOR_EACH(shape, &shapes) {
        simplifier.shape = *shape;
        simplify_loop(&simplifier);
    }
    FOR_EACH(dead, &simplifier.dead_loops)
        redirect_edge(function, dead->preheader, dead->header, dead->exit, dead->exiting);
    if (!simplifier.changed && !simplifier.dead_loops.count) return false;
    forget_evolutions(function);
    tidy_graph(function);
    return true;
}
