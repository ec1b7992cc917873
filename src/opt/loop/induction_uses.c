// Finds the uses of a loop's induction variables in one sweep. Only instructions that depend on one of the header's
// recurrences are given to scalar evolution.
#include "opt/loop/induction_uses.h"

#include "ir/edges.h"
#include "ir/effects.h"
#include "target/target.h"

// Added to the finder's stamp.
enum { COUNTED_INVARIANT, DERIVED, INDUCTION, STAMPS_PER_LOOP };

typedef struct {
    Reduction *reduction;
    UseFinder *finder;
    uint32_t order;
    float weight;
} Sweep;

static bool has_stamp(const Sweep *sweep, Value value, unsigned stamp) {
    const IndexVector *stamps = &sweep->finder->stamps;
    return value.index < stamps->count && stamps->items[value.index] == sweep->finder->stamp + stamp;
}

static void set_stamp(Sweep *sweep, Value value, unsigned stamp) {
    sweep->finder->stamps.items[value.index] = sweep->finder->stamp + stamp;
}

// Returns whether the value is an induction variable that can be rewritten.
static bool classify(Sweep *sweep, Value value) {
    LoopShape *shape = sweep->reduction->shape;
    const Expression *expression = affine_evolution_of(shape->evolution, value);
    if (!expression) return false;
    bool is_word = expression->width == shape->function->target->word_bits &&
                   expression->is_pointer == type_is_pointer(type_of(shape->function, value));
    set_stamp(sweep, value, is_word ? INDUCTION : DERIVED);
    if (is_word) vector_push(shape->function->scratch, &sweep->reduction->variables, value);
    return is_word;
}

static bool is_derived(const Sweep *sweep, Value value) {
    const Function *function = sweep->reduction->shape->function;
    if (!opcode_has(opcode_of(function, value), TRAIT_PURE) || opcode_of(function, value) == OP_ICMP) return false;
    FOR_EACH_OPERAND(input, function, value)
        if (has_stamp(sweep, input, INDUCTION) || has_stamp(sweep, input, DERIVED)) return true;
    return false;
}

// The count of the exit that `comparison` alone decides, or null.
static const Expression *tested_count(LoopShape *shape, Value comparison, uint32_t position) {
    const Function *function = shape->function;
    Block block = block_of(function, comparison);
    Value branch = terminator_of(function, block);
    if (opcode_of(function, comparison) != OP_ICMP || use_count(function, comparison) != 1 ||
        opcode_of(function, branch) != OP_BRANCH)
        return NULL;
    if (!SAME(operand(function, branch, 0), comparison) ||
        !is_invariant(evolution_of(shape->evolution, operand(function, comparison, !position)), shape->loop))
        return NULL;
    const Expression *count = exit_count_of(trip_count(shape), block);
    return count && count->width <= function->target->word_bits
               ? resized(shape->evolution, EXPRESSION_ZERO_EXTEND, count, function->target->word_bits)
               : NULL;
}

static UseGroup *find_group(Reduction *reduction, UseGroup wanted) {
    FOR_EACH(group, &reduction->groups)
        if (group->kind == wanted.kind && group->base == wanted.base && group->step == wanted.step &&
            wanted.kind != GROUP_TEST)
            return group;
    vector_push(reduction->shape->function->scratch, &reduction->groups, wanted);
    return &vector_last(&reduction->groups);
}

static void note_stride(Reduction *reduction, Value access, const Expression *step) {
    const LoopShape *shape = reduction->shape;
    if (!is_constant_expression(step) || !access_is_plain(instruction_of(shape->function, access)) ||
        !runs_once_a_pass(shape, block_of(shape->function, access)))
        return;
    int64_t stride = signed_number(step) < 0 ? -signed_number(step) : signed_number(step);
    if (stride <= UINT16_MAX) reduction->longest_stride = MAX(reduction->longest_stride, stride);
}

static void add_use(Sweep *sweep, Value user, uint32_t position, Value before) {
    Reduction *reduction = sweep->reduction;
    LoopShape *shape = reduction->shape;
    Function *function = shape->function;
    if (reduction->groups.count > MOST_GROUPS) return;
    const Expression *expression = evolution_of(shape->evolution, operand(function, user, position));
    const Expression *start = expression->operands[0];
    bool is_inside = is_defined_in_loop(shape, before);
    bool is_address =
        is_inside && position == 0 && (opcode_of(function, user) == OP_LOAD || opcode_of(function, user) == OP_STORE);
    const Expression *count = is_inside ? tested_count(shape, user, position) : NULL;
    UseGroup wanted = {is_address ? GROUP_ADDRESS
                       : count    ? GROUP_TEST
                                  : GROUP_VALUE,
                       without_constant_term(shape->evolution, start), expression->operands[1], count};
    if (is_address) note_stride(reduction, user, wanted.step);
    InductionUse use = {user,
                        position,
                        before,
                        is_inside ? sweep->order : UINT32_MAX,
                        constant_term(start),
                        is_inside ? sweep->weight : 0};
    UseGroup *group = find_group(reduction, wanted);
    vector_push(function->scratch, &group->uses, use);
}

static void note_operand(Sweep *sweep, Value user, uint32_t position, Value before) {
    const LoopShape *shape = sweep->reduction->shape;
    const Function *function = shape->function;
    Value input = operand(function, user, position);
    if (has_stamp(sweep, input, INDUCTION)) add_use(sweep, user, position, before);
    if (is_constant(function, input) || is_defined_in_loop(shape, input) ||
        has_stamp(sweep, input, COUNTED_INVARIANT) || type_has_floats(type_of(function, input)))
        return;
    set_stamp(sweep, input, COUNTED_INVARIANT);
    sweep->reduction->other_registers += opcode_of(function, input) != OP_ALLOCA;
}

static void sweep_edges(Sweep *sweep, Block block) {
    const LoopShape *shape = sweep->reduction->shape;
    Function *function = shape->function;
    FOR_EACH(edge, &block_at(function, block)->successors) {
        if (opcode_of(function, block_at(function, edge->target)->first) != OP_PHI) continue;
        uint32_t position = predecessor_position(function, edge->target, block);
        FOR_EACH_PHI(phi, function, edge->target)
            if (!has_stamp(sweep, phi, INDUCTION)) note_operand(sweep, phi, position, terminator_of(function, block));
    }
}

static void sweep_block(Sweep *sweep, Block block) {
    Reduction *reduction = sweep->reduction;
    const LoopShape *shape = reduction->shape;
    Function *function = shape->function;
    sweep->weight = optimizes_for_size(function) || runs_once_a_pass(shape, block) ? 1
                    : loop_of(shape->loops, block) == shape->loop                  ? 0.5F
                                                                                   : 4;
    FOR_EACH_INSTRUCTION(value, function, block) {
        sweep->order++;
        if (opcode_of(function, value) == OP_PHI || (is_derived(sweep, value) && classify(sweep, value))) continue;
        reduction->has_calls |= is_call(function, value);
        for (uint32_t position = 0; position < operand_count(function, value); position++)
            note_operand(sweep, value, position, value);
    }
    sweep_edges(sweep, block);
}

// A use that is newer than the snapshot is missed, and keeps the old variable alive.
static void add_outside_uses(Sweep *sweep) {
    const LoopShape *shape = sweep->reduction->shape;
    const Function *function = shape->function;
    FOR_EACH(use, &sweep->finder->leaving_uses[shape->loop->index]) {
        if (!has_stamp(sweep, used_value(function, *use), INDUCTION)) continue;
        Value before = opcode_of(function, use->user) == OP_PHI ? terminator_of(function, block_of_use(function, *use))
                                                                : use->user;
        if (!is_defined_in_loop(shape, before)) add_use(sweep, use->user, use->position, before);
    }
}

bool find_induction_uses(Reduction *reduction, UseFinder *finder) {
    LoopShape *shape = reduction->shape;
    Function *function = shape->function;
    Sweep sweep = {reduction, finder};
    finder->stamp += STAMPS_PER_LOOP;
    vector_resize(function->scratch, &finder->stamps, function->value_count);
    FOR_EACH_PHI(phi, function, shape->loop->header) {
        if (!classify(&sweep, phi)) {
            reduction->other_registers += !type_has_floats(type_of(function, phi));
            continue;
        }
        const Expression *const *operands = evolution_of(shape->evolution, phi)->operands;
        vector_push(function->scratch, &reduction->candidates, (Candidate){operands[0], operands[1]});
    }
    if (!reduction->candidates.count || reduction->candidates.count > MOST_CANDIDATES / 2) return false;
    FOR_EACH(block, &shape->loop->blocks) sweep_block(&sweep, *block);
    add_outside_uses(&sweep);
    return reduction->groups.count && reduction->groups.count <= MOST_GROUPS;
}
