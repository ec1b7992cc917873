// Chooses a loop's induction variables. Each group of uses gets a formula and a cost for each candidate; a local search
// then adds and drops candidates while the total falls. Costs are in instructions for each pass: those before the loop
// count for a fraction, and a register counts for little until there are none left.
#include <float.h>

#include "ir/choices.h"
#include "opt/loop/expand.h"
#include "opt/loop/induction_uses.h"
#include "target/target.h"

enum { TEMPORARY_REGISTERS = 3, REGISTERS_LOST_TO_CALLS = 5, USUAL_PASSES = 8, MOST_ROUNDS = 8 };

static const float IMPOSSIBLE = 1e9F;
static const float REGISTER_COST = 0.1F;
static const float SPILL_COST = 2;
static const float CLEAR_SAVING = 0.5F, DOUBTFUL_LOSS = 1;

static float full_cost(const Formula *formula) {
    return formula->cost + REGISTER_COST * formula->registers;
}

static float setup_cost(const Reduction *reduction, const Expression *expression) {
    LoopShape *shape = reduction->shape;
    float instructions = (float)expansion_cost(shape->evolution, expression) +
                         (expression->count || is_constant_expression(expression) ? 0 : -0.5F) +
                         (expression->count ? 0 : 1);
    if (optimizes_for_size(shape->function)) return instructions;
    return instructions / (float)(MIN(trip_count(shape)->maximum, USUAL_PASSES - 1U) + 1);
}

static void add_candidate(Reduction *reduction, const Expression *start, const Expression *step) {
    if (!start || !step || reduction->candidates.count == MOST_CANDIDATES) return;
    FOR_EACH(candidate, &reduction->candidates)
        if (candidate->start == start && candidate->step == step) return;
    vector_push(reduction->shape->function->scratch, &reduction->candidates, (Candidate){start, step});
}

static void add_candidates(Reduction *reduction) {
    Evolution *evolution = reduction->shape->evolution;
    const Expression *zero = constant_expression(evolution, reduction->groups.items[0].base->width, 0);
    FOR_EACH(group, &reduction->groups) {
        if (group->kind != GROUP_TEST) continue;
        bool is_at_latch = SAME(block_of(evolution->function, group->uses.items[0].user), reduction->shape->latch);
        add_candidate(reduction, plus_number(evolution, group->count, is_at_latch), plus_number(evolution, zero, -1));
    }
    FOR_EACH(group, &reduction->groups)
        if (group->kind != GROUP_TEST && group->uses.items[0].weight > 0)
            add_candidate(reduction, plus_number(evolution, group->base, group->uses.items[0].offset), group->step);
    FOR_EACH(group, &reduction->groups)
        if (group->kind == GROUP_ADDRESS) add_candidate(reduction, zero, group->step);
}

// What the candidate's step must be multiplied by to give `step`, or null.
static const Expression *step_ratio(Evolution *evolution, const Expression *step, const Expression *own) {
    if (step == own) return constant_expression(evolution, step->width, 1);
    if (is_number(own, 1) || is_number(own, -1)) return product_of(evolution, own, step);
    const Expression *factors[] = {step, own};
    int64_t numbers[2];
    for (unsigned index = 0; index < 2; index++) {
        while (factors[index]->kind == EXPRESSION_PRODUCT || factors[index]->kind == EXPRESSION_SUM)
            factors[index] = factors[index]->operands[0];
        numbers[index] = is_constant_expression(factors[index]) ? signed_number(factors[index]) : 1;
    }
    const Expression *ratio =
        constant_expression(evolution, step->width, (uint64_t)wrapping_quotient(numbers[0], numbers[1]));
    return product_of(evolution, ratio, own) == step ? ratio : NULL;
}

static bool fits_address(const Function *function, const InductionUse *use, AddressMode mode) {
    return function->target->has_address_mode(function->target, accessed_type(function, use->user), mode);
}

// The instructions that give `ratio` times a register, plus another if `adds`.
static float arithmetic_cost(const Function *function, Formula *formula, bool adds) {
    int64_t ratio = is_constant_expression(formula->ratio) ? signed_number(formula->ratio) : 0;
    if (ratio == 1) return adds;
    bool is_shift = is_power_of_two(magnitude_of(ratio));
    formula->registers += !is_shift;
    bool has_fused_forms = function->target->has_conditional_execution;
    float size_penalty = optimizes_for_size(function) && adds && ratio != -1 ? 1 : 0;
    return has_fused_forms || ratio == -1 ? 1 + size_penalty : 1 + (float)adds;
}

static float heaviest_use(const UseGroup *group) {
    float weight = 0;
    FOR_EACH(use, &group->uses) weight = MAX(weight, use->weight);
    return weight;
}

// Whether the accesses are vectors that follow one another through a whole step, so that each can step to the next.
static bool is_stepping_run(const Reduction *reduction, const UseGroup *group, int64_t start) {
    const Function *function = reduction->shape->function;
    int64_t size = is_constant_expression(group->step) ? signed_number(group->step) / group->uses.count : 0;
    FOR_EACH(use, &group->uses) {
        if (!type_is_vector(accessed_type(function, use->user)) || !size ||
            use->offset + start != (use - group->uses.items) * size ||
            !fits_address(function, use, (AddressMode){size, .updates_base = true}))
            return false;
    }
    return group->uses.count > 1;
}

static void price_direct_addresses(const Reduction *reduction, const UseGroup *group, Formula *formula) {
    const Function *function = reduction->shape->function;
    if (is_stepping_run(reduction, group, signed_number(formula->rest))) formula->cost -= 1;
    FOR_EACH(use, &group->uses) {
        int64_t offset = use->offset + signed_number(formula->rest);
        if (!fits_address(function, use, (AddressMode){offset})) formula->cost += use->weight;
        if (offset < 0 && optimizes_for_size(function)) formula->cost += 1;
        formula->updates_base |=
            is_constant_expression(group->step) && runs_once_a_pass(reduction->shape, block_of(function, use->user)) &&
            fits_address(function, use, (AddressMode){signed_number(group->step), .updates_base = true});
    }
}

// Accesses that take no offset, as of vectors, cost nothing if each can step a pointer on to the next.
static bool forms_chain(const Function *function, const UseGroup *group) {
    int64_t end = group->uses.items[0].offset;
    FOR_EACH(use, &group->uses) {
        int64_t size = (int64_t)type_store_size(function->module, accessed_type(function, use->user));
        if (use->offset != end || !type_is_vector(accessed_type(function, use->user))) return false;
        end += size;
    }
    return is_number(group->step, end - group->uses.items[0].offset);
}

static void price_addresses(const Reduction *reduction, const UseGroup *group, Formula *formula) {
    const Function *function = reduction->shape->function;
    formula->updates_base = is_number(formula->ratio, 1) && is_number(formula->rest, -group->uses.items[0].offset) &&
                            forms_chain(function, group);
    if (formula->updates_base) return;
    if (is_number(formula->ratio, 1) && is_constant_expression(formula->rest))
        return price_direct_addresses(reduction, group, formula);
    formula->registers++;
    formula->cost += setup_cost(reduction, formula->rest);
    int64_t first = group->uses.items[0].offset;
    bool is_indexed = is_constant_expression(formula->ratio);
    FOR_EACH(use, &group->uses) {
        is_indexed = is_indexed && use->offset == first &&
                     fits_address(function, use, (AddressMode){.scale = signed_number(formula->ratio)});
        if (!fits_address(function, use, (AddressMode){use->offset - first})) formula->cost += use->weight;
    }
    if (!is_indexed)
        formula->cost += heaviest_use(group) * arithmetic_cost(function, formula, true);
    else if (optimizes_for_size(function) && !is_number(formula->ratio, 1))
        formula->cost += (float)group->uses.count;
}

static void price_values(const Reduction *reduction, const UseGroup *group, const Candidate *candidate,
                         Formula *formula) {
    Evolution *evolution = reduction->shape->evolution;
    const Function *function = evolution->function;
    float outside = optimizes_for_size(function) ? 1 : 1.0F / USUAL_PASSES;
    const Expression *seen = NULL;
    FOR_EACH(use, &group->uses) {
        const Expression *rest = plus_number(evolution, formula->rest, use->offset);
        bool is_same = is_number(formula->ratio, 1) && (is_number(rest, 0) || rest == candidate->step);
        if (is_same || rest == seen) continue;
        Formula own = *formula;
        formula->cost +=
            (use->weight > 0 ? use->weight : outside) * arithmetic_cost(function, &own, !is_number(rest, 0));
        if (!seen) formula->registers = own.registers + !is_constant_expression(rest);
        if (!seen && !is_constant_expression(rest)) formula->cost += setup_cost(reduction, rest);
        seen = rest;
    }
}

// Whether the candidate takes no value twice before the exit, so that a test for equality can end the loop.
static bool never_repeats(const Reduction *reduction, const UseGroup *group, const Candidate *candidate) {
    LoopShape *shape = reduction->shape;
    if (!is_constant_expression(candidate->step)) return false;
    unsigned zeros = count_trailing_zeros(candidate->step->number);
    uint64_t maximum = UNBOUNDED;
    FOR_EACH(exit, &trip_count(shape)->exits)
        if (SAME(exit->block, block_of(shape->function, group->uses.items[0].user))) maximum = exit->maximum;
    if (!zeros || maximum <= low_mask(candidate->step->width - zeros)) return true;
    // A loop that surely runs its course cannot walk further through one object than there are addresses.
    return reduction->longest_stride >> zeros && trip_count(shape)->exiting_blocks == 1 && !shape->loop->height &&
           loop_always_continues(shape);
}

static Formula price_new_test(const Reduction *reduction, const UseGroup *group, const Candidate *candidate) {
    LoopShape *shape = reduction->shape;
    Evolution *evolution = shape->evolution;
    const Target *target = shape->function->target;
    bool is_at_latch = SAME(block_of(shape->function, group->uses.items[0].user), shape->latch);
    const Expression *passes = plus_number(evolution, group->count, is_at_latch);
    const Expression *limit = never_repeats(reduction, group, candidate)
                                  ? sum_of(evolution, candidate->start, product_of(evolution, passes, candidate->step))
                                  : NULL;
    if (!limit || !has_room_for_terms(limit, NULL)) return (Formula){.cost = IMPOSSIBLE};
    if (is_number(limit, 0)) return (Formula){.limit = limit, .cost = is_at_latch ? 0 : 0.5F};
    bool is_immediate = is_constant_expression(limit) && !target->immediate_size(target, OP_ICMP, signed_number(limit));
    return (Formula){
        .limit = limit, .cost = 1 + (is_immediate ? 0 : setup_cost(reduction, limit)), .registers = !is_immediate};
}

// What is left of the group's base when `ratio` times the candidate's start is taken away. A pointer's provenance must
// come from its own base: through the candidate if that has it, or else through this rest.
static const Expression *rest_of_base(const Reduction *reduction, const Expression *base, const Expression *start,
                                      const Expression *ratio) {
    Evolution *evolution = reduction->shape->evolution;
    if (!ratio || is_number(start, 0)) return ratio ? base : NULL;
    uint64_t distance;
    if (is_number(ratio, 1) && differ_by_constant(base, start, &distance))
        return constant_expression(evolution, base->width, distance);
    // Scaling one pointer to give another saves no time.
    if (start->is_pointer && !is_number(ratio, 1) && !optimizes_for_size(evolution->function)) return NULL;
    return sum_of(evolution, base, product_of(evolution, times_number(evolution, ratio, -1), start));
}

static Formula price(const Reduction *reduction, const UseGroup *group, const Candidate *candidate) {
    Evolution *evolution = reduction->shape->evolution;
    if (!has_room_for_terms(candidate->start, NULL)) return (Formula){.cost = IMPOSSIBLE};
    Formula formula = {step_ratio(evolution, group->step, candidate->step)};
    formula.rest = rest_of_base(reduction, group->base, candidate->start, formula.ratio);
    if (!formula.rest || !has_room_for_terms(formula.rest, formula.ratio))
        formula.cost = IMPOSSIBLE;
    else if (group->kind == GROUP_ADDRESS)
        price_addresses(reduction, group, &formula);
    else
        price_values(reduction, group, candidate, &formula);
    if (group->kind != GROUP_TEST) return formula;
    const InductionUse *use = group->uses.items;
    formula.cost += 1;
    formula.registers += !is_constant(evolution->function, operand(evolution->function, use->user, !use->position));
    Formula replaced = price_new_test(reduction, group, candidate);
    return full_cost(&replaced) < full_cost(&formula) ? replaced : formula;
}

typedef struct {
    Reduction *reduction;
    float start_costs[MOST_CANDIDATES];
    uint8_t step_registers[MOST_CANDIDATES];
    uint32_t free_registers;
    uint32_t settled;                               // a set that no step has been found to improve, or none
    uint8_t rankings[MOST_GROUPS][MOST_CANDIDATES]; // each group's candidates, the cheapest first
} Search;

static void rank_candidate(Search *search, uint32_t group, uint32_t candidate) {
    const Formula *formulas = search->reduction->formulas[group];
    uint8_t *ranking = search->rankings[group];
    uint32_t rank = candidate;
    for (; rank && full_cost(&formulas[candidate]) < full_cost(&formulas[ranking[rank - 1]]); rank--)
        ranking[rank] = ranking[rank - 1];
    ranking[rank] = (uint8_t)candidate;
}

// The cost of serving every group from its best candidate in `set`. Leaves those in the reduction's choices.
static float total_cost(const Search *search, uint32_t set) {
    Reduction *reduction = search->reduction;
    float cost = 0;
    uint32_t registers = 0;
    uint32_t used = 0;
    uint32_t stepped_by_access = 0;
    for (uint32_t group = 0; group < reduction->groups.count; group++) {
        const Formula *formulas = reduction->formulas[group];
        const uint8_t *ranking = search->rankings[group];
        while (!(set >> *ranking & 1)) ranking++;
        uint32_t best = *ranking;
        reduction->choices[group] = (uint8_t)best;
        cost += formulas[best].cost;
        registers += formulas[best].registers;
        used |= 1U << best;
        stepped_by_access |= (uint32_t)formulas[best].updates_base << best;
    }
    if (optimizes_for_size(reduction->shape->function)) stepped_by_access = 0; // such an access is as long as the two
    FOR_EACH_BIT(index, used) {
        cost += search->start_costs[index] + (float)!(stepped_by_access >> index & 1);
        registers += 1 + search->step_registers[index];
    }
    return cost + REGISTER_COST * (float)registers +
           SPILL_COST * (float)(registers - MIN(registers, search->free_registers));
}

static uint32_t used_candidates(const Reduction *reduction) {
    uint32_t used = 0;
    for (uint32_t group = 0; group < reduction->groups.count; group++) used |= 1U << reduction->choices[group];
    return used;
}

// Tries adding or dropping each candidate, and exchanging it for each one in the set.
static uint32_t improve(Search *search, uint32_t set, float *cost) {
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        *cost = total_cost(search, set);
        uint32_t from = set = used_candidates(search->reduction);
        if (set == search->settled) break;
        for (uint32_t index = 0; index < search->reduction->candidates.count; index++) {
            uint64_t partners = from >> index & 1 ? 0 : from;
            FOR_EACH_BIT(partner, partners | UINT64_C(1) << index) {
                uint32_t trial = from ^ (1U << index | 1U << partner);
                float trial_cost = trial ? total_cost(search, trial) : FLT_MAX;
                if (trial_cost >= *cost) continue;
                *cost = trial_cost;
                set = trial;
            }
        }
        if (set == from) return search->settled = set;
    }
    return set;
}

// The instructions that the loop's variables take as they are. An access does its own addition.
static float present_cost(const Reduction *reduction) {
    const Function *function = reduction->shape->function;
    float cost = 0;
    FOR_EACH(value, &reduction->variables) cost += opcode_of(function, *value) == OP_PHI ? 0.5F : 1;
    FOR_EACH(group, &reduction->groups) {
        cost += group->kind == GROUP_TEST;
        FOR_EACH(use, &group->uses) {
            Value address = operand(function, use->user, use->position);
            cost -= group->kind == GROUP_ADDRESS && opcode_of(function, address) == OP_PTRADD &&
                    use_count(function, address) == 1;
        }
    }
    return cost;
}

// For size, new variables must clearly beat the old, since the estimate misses what the code around the loop pays for
// them. In doubt -Os takes them, as they are usually faster, and -Oz does not; a trial then tests that.
static bool pays_for_size(const Reduction *reduction, float cost) {
    const Function *function = reduction->shape->function;
    float saving = present_cost(reduction) - cost;
    if (saving >= CLEAR_SAVING) return true;
    if (function->goal == GOAL_SIZE) return !is_reversed(function, CHOICE_INDUCTION_VARIABLES);
    return saving >= -DOUBTFUL_LOSS && is_reversed(function, CHOICE_INDUCTION_VARIABLES);
}

bool choose_induction_variables(Reduction *reduction) {
    Function *function = reduction->shape->function;
    const Target *target = function->target;
    uint32_t originals = (uint32_t)low_mask(reduction->candidates.count);
    add_candidates(reduction);
    uint32_t taken =
        reduction->other_registers +
        (reduction->has_calls ? MIN(REGISTERS_LOST_TO_CALLS, target->register_count / 2) : TEMPORARY_REGISTERS);
    Search search = {reduction, .free_registers = target->register_count - MIN(taken, target->register_count)};
    reduction->formulas = arena_allocate(function->scratch, reduction->groups.count * sizeof *reduction->formulas);
    for (uint32_t index = 0; index < reduction->candidates.count; index++) {
        const Candidate *candidate = &reduction->candidates.items[index];
        search.step_registers[index] = !is_constant_expression(candidate->step) ||
                                       target->immediate_size(target, OP_ADD, signed_number(candidate->step));
        search.start_costs[index] = setup_cost(reduction, candidate->start) +
                                    (search.step_registers[index] ? setup_cost(reduction, candidate->step) : 0);
        for (uint32_t group = 0; group < reduction->groups.count; group++) {
            reduction->formulas[group][index] = price(reduction, &reduction->groups.items[group], candidate);
            rank_candidate(&search, group, index);
        }
    }
    float costs[2];
    uint32_t from_originals = improve(&search, originals, &costs[0]);
    uint32_t from_all = improve(&search, (uint32_t)low_mask(reduction->candidates.count), &costs[1]);
    float cost = total_cost(&search, costs[1] < costs[0] ? from_all : from_originals);
    return cost < IMPOSSIBLE && (!optimizes_for_size(function) || pays_for_size(reduction, cost));
}
