// Loop strength reduction: chooses each loop's induction variables, and restates every use in terms of them.
//
// induction_uses.c gathers the uses into groups that differ by constants. induction_choice.c prices each group against
// each candidate variable (the original ones, a pointer for each group, an index, and a counter that runs down to zero)
// and picks a cheap set. This file builds that set, steps each variable next to an access that can do so for free, and
// rewrites the uses; the old variables are then dead. Inner loops go first. The cost is linear in the size of a loop,
// plus a search whose size is capped.
#include "ir/choices.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "ir/salvage.h"
#include "opt/combine/combine.h"
#include "opt/loop/copy_loop.h"
#include "opt/loop/effort.h"
#include "opt/loop/expand.h"
#include "opt/loop/induction_uses.h"
#include "opt/loop/loop.h"
#include "opt/scalar/scalar.h"
#include "target/target.h"

typedef struct {
    Value phi, next;
    int64_t lag;    // the phi is this far behind the candidate
    Value anchor;   // `next` is computed before this
    uint32_t order; // uses from here on see `next`
} Variable;

typedef struct {
    Reduction *reduction;
    LoopShape *shape;
    Builder preheader;
    Variable variables[MOST_CANDIDATES];
} Rewriter;

static const Formula *chosen_formula(const Reduction *reduction, uint32_t group) {
    return &reduction->formulas[group][reduction->choices[group]];
}

// A lone access steps the variable after using it. Of several, the last steps it first, so that the offsets of the
// others stay small and positive.
static Variable anchor_at_access(const Rewriter *rewriter, const UseGroup *group, const Formula *formula) {
    const Function *function = rewriter->shape->function;
    const InductionUse *chosen = NULL;
    int64_t step = signed_number(group->step);
    FOR_EACH(use, &group->uses)
        if (runs_once_a_pass(rewriter->shape, block_of(function, use->user)) &&
            function->target->has_address_mode(function->target, accessed_type(function, use->user),
                                               (AddressMode){step, .updates_base = true}))
            chosen = use;
    if (!chosen) return (Variable){.anchor = terminator_of(function, rewriter->shape->latch), .order = UINT32_MAX};
    bool steps_first = false;
    FOR_EACH(use, &group->uses) steps_first |= use->offset != chosen->offset;
    int64_t lag = (steps_first ? step : 0) - chosen->offset - signed_number(formula->rest);
    return (Variable){.lag = lag,
                      .anchor = steps_first ? chosen->user : next_instruction(function, chosen->user),
                      .order = chosen->order + !steps_first};
}

// Whether stepping beside an access would make a use in the loop compute the value that the variable was chosen for.
static bool disturbs_values(const Reduction *reduction, uint32_t candidate, Variable variable) {
    bool counts_bytes = optimizes_for_size(reduction->shape->function);
    for (uint32_t index = 0; index < reduction->groups.count; index++) {
        const UseGroup *group = &reduction->groups.items[index];
        const Formula *formula = chosen_formula(reduction, index);
        if (reduction->choices[index] != candidate || group->kind == GROUP_ADDRESS || formula->limit) continue;
        FOR_EACH(use, &group->uses) {
            bool wants_old =
                is_number(formula->ratio, 1) && is_number(formula->rest, -use->offset) && use->order >= variable.order;
            if ((variable.lag || wants_old) && (use->weight > 0 || counts_bytes)) return true;
        }
    }
    return variable.lag && counts_bytes;
}

static Variable place_step(const Rewriter *rewriter, uint32_t candidate) {
    const Reduction *reduction = rewriter->reduction;
    LoopShape *shape = rewriter->shape;
    const Function *function = shape->function;
    Variable variable = {.anchor = terminator_of(function, shape->latch), .order = UINT32_MAX};
    for (uint32_t index = 0; index < reduction->groups.count; index++) {
        const UseGroup *group = &reduction->groups.items[index];
        const Formula *formula = chosen_formula(reduction, index);
        if (reduction->choices[index] != candidate) continue;
        Variable beside_access = formula->updates_base ? anchor_at_access(rewriter, group, formula) : (Variable){0};
        if (formula->updates_base && !disturbs_values(reduction, candidate, beside_access)) return beside_access;
        FOR_EACH(use, &group->uses) {
            bool wants_next = formula->limit
                                  ? SAME(block_of(function, use->before), shape->latch)
                                  : group->kind != GROUP_ADDRESS && is_number(formula->ratio, 1) &&
                                        plus_number(shape->evolution, formula->rest, use->offset) == group->step;
            if (wants_next && use->order < variable.order && runs_once_a_pass(shape, block_of(function, use->before)))
                variable = (Variable){.anchor = use->before, .order = use->order};
        }
    }
    return variable;
}

// These are made as they are, since the builder would fold one offset into the next.
static Value insert_sum(Function *function, Value before, Value base, Value offset) {
    Type type = type_of(function, base);
    if (is_constant_equal_to(function, offset, 0)) return base;
    return insert_instruction(function, before,
                              make_binary(type_is_pointer(type) ? OP_PTRADD : OP_ADD, type, base, offset));
}

static void build_variable(Rewriter *rewriter, uint32_t index) {
    LoopShape *shape = rewriter->shape;
    Function *function = shape->function;
    Evolution *evolution = shape->evolution;
    const Candidate *candidate = &rewriter->reduction->candidates.items[index];
    Variable *variable = &rewriter->variables[index];
    *variable = place_step(rewriter, index);
    Value start = expand(evolution, &rewriter->preheader, plus_number(evolution, candidate->start, -variable->lag));
    variable->phi = insert_phi(function, shape->loop->header, type_of(function, start));
    variable->next =
        insert_sum(function, variable->anchor, variable->phi, expand(evolution, &rewriter->preheader, candidate->step));
    uint32_t entry = predecessor_position(function, shape->loop->header, shape->preheader);
    set_operand(function, variable->phi, entry, start);
    set_operand(function, variable->phi, !entry, variable->next);
}

static bool sees_next(const Rewriter *rewriter, const Variable *variable, const InductionUse *use) {
    Function *function = rewriter->shape->function;
    return use->order >= variable->order &&
           dominates(dominators_of(function), block_of(function, variable->next), block_of(function, use->before));
}

static void rewrite_test(Rewriter *rewriter, const UseGroup *group, const Formula *formula, const Variable *variable,
                         const Expression *step) {
    LoopShape *shape = rewriter->shape;
    Function *function = shape->function;
    Evolution *evolution = shape->evolution;
    const InductionUse *use = group->uses.items;
    Block block = block_of(function, use->user);
    bool is_after_step = dominates(dominators_of(function), block_of(function, variable->next), block);
    int64_t steps = (int64_t)is_after_step - SAME(block, shape->latch);
    const Expression *limit = plus_number(evolution, formula->limit, steps * signed_number(step) - variable->lag);
    Value value = is_after_step ? variable->next : variable->phi;
    Instruction test = make_binary(OP_ICMP, TYPE_I1, value,
                                   expand_as(evolution, &rewriter->preheader, limit, type_of(function, value)));
    test.detail = staying_condition(shape, block) ? ICMP_NE : ICMP_EQ;
    rewrite_instruction(function, use->user, test);
    place_before(function, use->user, terminator_of(function, block));
}

// `ratio` times `value`, plus `rest`.
static Value build_formula(Rewriter *rewriter, Value before, Value value, const Expression *ratio,
                           const Expression *rest, Type type) {
    Function *function = rewriter->shape->function;
    Evolution *evolution = rewriter->shape->evolution;
    Value addend = expand(evolution, &rewriter->preheader, rest);
    if (type_is_pointer(type) && !rest->is_pointer) return insert_sum(function, before, value, addend);
    Builder builder = builder_before(function, before);
    value = build_cast(&builder, OP_PTRTOINT, integer_type(ratio->width), value);
    bool subtracts = is_constant_expression(ratio) && signed_number(ratio) < 0 && !rest->is_pointer;
    Value factor = expand(evolution, &rewriter->preheader, subtracts ? times_number(evolution, ratio, -1) : ratio);
    value =
        is_constant_equal_to(function, factor, 1) ? value
        : is_integer_constant(function, factor) && is_power_of_two(constant_bits(function, factor))
            ? insert_instruction(function, before,
                                 make_binary(OP_SHL, type_of(function, value), value,
                                             integer_constant(function, type_of(function, value),
                                                              count_trailing_zeros(constant_bits(function, factor)))))
            : insert_instruction(function, before, make_binary(OP_MUL, type_of(function, value), value, factor));
    if (subtracts) return insert_instruction(function, before, make_binary(OP_SUB, type, addend, value));
    return rest->is_pointer ? insert_sum(function, before, addend, value) : insert_sum(function, before, value, addend);
}

// The uses of a group share the last value built for it, where that is at hand, and add their offsets to it.
static void rewrite_uses(Rewriter *rewriter, const UseGroup *group, const Formula *formula, const Variable *variable,
                         const Expression *step) {
    Function *function = rewriter->shape->function;
    Evolution *evolution = rewriter->shape->evolution;
    const Expression *lag = times_number(evolution, formula->ratio, variable->lag);
    const Expression *step_back = times_number(evolution, product_of(evolution, formula->ratio, step), -1);
    const InductionUse *shared = NULL;
    FOR_EACH(use, &group->uses) {
        Type type = type_of(function, operand(function, use->user, use->position));
        const Expression *rest = sum_of(evolution, plus_number(evolution, formula->rest, use->offset), lag);
        const Expression *rest_after = sum_of(evolution, rest, step_back);
        bool is_direct =
            is_number(formula->ratio, 1) && (is_constant_expression(rest) || is_constant_expression(rest_after));
        bool takes_next = sees_next(rewriter, variable, use) &&
                          !(is_number(rest, 0) && group->kind != GROUP_ADDRESS && use->weight > 0) && rest_after &&
                          (is_constant_expression(step) || is_constant_expression(rest_after));
        bool shares =
            shared && use->order != UINT32_MAX &&
            dominates(dominators_of(function), block_of(function, shared->before), block_of(function, use->before)) &&
            (use->offset == shared->offset ? group->kind != GROUP_ADDRESS || !is_direct : !is_direct);
        Value value =
            shares ? insert_sum(function, use->before, operand(function, shared->user, shared->position),
                                signed_constant(function, integer_type(step->width), use->offset - shared->offset))
                   : build_formula(rewriter, use->before, takes_next ? variable->next : variable->phi, formula->ratio,
                                   takes_next ? rest_after : rest, type);
        set_operand(function, use->user, use->position, value);
        if (!shares) shared = use;
    }
}

// For a debugger: tells how an erased variable follows from a new one, if constants suffice for that.
static void describe_old_variable(Rewriter *rewriter, Value value, const Expression *recurrence) {
    Evolution *evolution = rewriter->shape->evolution;
    const Expression *const *old = recurrence->operands;
    for (uint32_t index = 0; index < rewriter->reduction->candidates.count; index++) {
        const Candidate *candidate = &rewriter->reduction->candidates.items[index];
        const Variable *variable = &rewriter->variables[index];
        if (!variable->phi.index) continue;
        int64_t step = is_constant_expression(candidate->step) ? signed_number(candidate->step) : 0;
        int64_t scale = step && is_constant_expression(old[1]) ? wrapping_quotient(signed_number(old[1]), step) : 1;
        if (times_number(evolution, candidate->step, scale) != old[1]) continue;
        const Expression *offset = difference_of(evolution, old[0], times_number(evolution, candidate->start, scale));
        if (!is_constant_expression(offset)) continue;
        describe_erased_value(evolution->function, value, variable->phi, (uint32_t)scale,
                              (uint32_t)offset->number + (uint32_t)scale * (uint32_t)variable->lag);
        return;
    }
}

// The loop around this one must not take the old variables for uses of its own. They form cycles, so they go together,
// and only if nothing else uses any.
static void erase_old_variables(Rewriter *rewriter) {
    Function *function = rewriter->shape->function;
    const ValueVector *old = &rewriter->reduction->variables;
    IntegerMap is_old = {0};
    uint64_t uses = 0;
    FOR_EACH(value, old) {
        *integer_map_slot(function->scratch, &is_old, value->index) = true;
        uses += use_count(function, *value);
    }
    ValueVector inputs = {0};
    FOR_EACH(value, old) {
        FOR_EACH_OPERAND(input, function, *value) {
            if (integer_map_get(&is_old, input.index))
                uses--;
            else
                vector_push(function->scratch, &inputs, input);
        }
    }
    if (uses) return;
    VECTOR(const Expression *) recurrences = {0};
    if (function->debug_records.count)
        FOR_EACH(value, old)
            vector_push(function->scratch, &recurrences, evolution_of(rewriter->shape->evolution, *value));
    FOR_EACH(value, old) erase_instruction(function, *value);
    for (uint32_t index = 0; index < recurrences.count; index++)
        describe_old_variable(rewriter, old->items[index], recurrences.items[index]);
    FOR_EACH(input, &inputs) erase_if_dead(function, *input);
}

static void rewrite_loop(Reduction *reduction) {
    Rewriter rewriter = {reduction, reduction->shape, preheader_builder(reduction->shape)};
    for (uint32_t index = 0; index < reduction->groups.count; index++)
        if (!rewriter.variables[reduction->choices[index]].phi.index)
            build_variable(&rewriter, reduction->choices[index]);
    for (uint32_t index = 0; index < reduction->groups.count; index++) {
        const Formula *formula = chosen_formula(reduction, index);
        uint32_t candidate = reduction->choices[index];
        (formula->limit ? rewrite_test : rewrite_uses)(&rewriter, &reduction->groups.items[index], formula,
                                                       &rewriter.variables[candidate],
                                                       reduction->candidates.items[candidate].step);
    }
    erase_old_variables(&rewriter);
}

static bool takes_from_loop(const Function *function, const Loops *loops, const Loop *loop, Block exit,
                            uint32_t position) {
    FOR_EACH_PHI(phi, function, exit)
        if (loop_contains(loops, loop, block_of(function, operand(function, phi, position)))) return true;
    return false;
}

// What an exit's phi takes from the loop can then be computed on the way out, and not in every pass.
static void give_exits_their_own_blocks(Function *function) {
    const Loops *loops = loops_of(function);
    FOR_EACH(block, &loops->order) {
        if (opcode_of(function, block_at(function, *block)->first) != OP_PHI) continue;
        for (uint32_t position = 0; position < predecessor_count(function, *block); position++) {
            Block from = predecessor(function, *block, position);
            const Loop *loop = loop_of(loops, from);
            if (loop && !loop->height && !loop_contains(loops, loop, *block) &&
                opcode_of(function, terminator_of(function, from)) == OP_BRANCH &&
                !instruction_of(function, terminator_of(function, from))->detail &&
                takes_from_loop(function, loops, loop, *block, position))
                split_edge(function, from, *block);
        }
    }
}

static bool multiplies_a_variable(const LoopShape *shape) {
    const Function *function = shape->function;
    FOR_EACH_INSTRUCTION(value, function, shape->loop->header) {
        if (opcode_of(function, value) != OP_MUL) continue;
        FOR_EACH_OPERAND(factor, function, value)
            if (opcode_of(function, factor) == OP_PHI && is_defined_in_loop(shape, factor)) return true;
    }
    return false;
}

// The remainder of a front loop makes so few passes that only saved products repay the setting up of new variables.
static bool may_gain(const LoopShape *shape) {
    if (latch_mark(shape)) return latch_mark(shape) == LATCH_OF_REMAINDER && multiplies_a_variable(shape);
    return optimizes_for_size(shape->function) || !calls_in_every_pass(shape);
}

bool reduce_strength(Function *function) {
    if (!loops_of(function)->all.count) return false;
    if (!optimizes_for_size(function)) give_exits_their_own_blocks(function);
    const Loops *loops = canonical_loops_of(function);
    LoopShapeVector chosen = {0};
    FOR_EACH(loop, &loops->all) {
        LoopShape shape;
        if (!find_loop_shape(function, loops, loop, &shape)) continue;
        erase_idle_variables(&shape);
        if (loop->height <= tallest_counted_loop(function) && may_gain(&shape))
            vector_push(function->scratch, &chosen, shape);
    }
    UseFinder finder = {chosen.count ? uses_leaving(function, &chosen) : NULL};
    FOR_EACH(shape, &chosen) {
        Reduction reduction = {shape};
        if (find_induction_uses(&reduction, &finder) && choose_induction_variables(&reduction))
            rewrite_loop(&reduction);
    }
    if (deserves_full_effort(function)) remove_dead_code(function);
    tidy_graph(function);
    return true;
}
