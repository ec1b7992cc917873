// Turns a triangle or diamond with short, harmless arms into selects. Looks at a few instructions of each arm.
#include "analysis/address.h"
#include "ir/effects.h"
#include "opt/edit/duplicate.h"
#include "opt/edit/equality.h"
#include "opt/edit/moved_records.h"
#include "opt/scalar/flow/flow.h"
#include "target/target.h"

enum { TOO_COSTLY = 1000, LONGEST_ARM = 8, PREDICTABLE_RATIO = 64, COMBINING_ALLOWANCE = 2 };

static unsigned speculation_cost(Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_LOAD) return is_speculatable_load(function, value) ? 2 : TOO_COSTLY;
    if (opcode == OP_CALL || !is_speculatable(function, value)) return TOO_COSTLY;
    if (opcode == OP_PTRADD || opcode == OP_SELECT) return 1;
    if (!instruction_size(function, value)) return 0;
    return function->target->operation_cost(function->target, opcode, type_of(function, operand(function, value, 0)));
}

static unsigned arm_cost(Function *function, Block arm) {
    unsigned cost = 0;
    unsigned length = 0;
    for (Value value = block_at(function, arm)->first; opcode_of(function, value) != OP_JUMP;
         value = next_instruction(function, value)) {
        cost += speculation_cost(function, value);
        if (cost >= TOO_COSTLY || ++length > LONGEST_ARM) return TOO_COSTLY;
    }
    return cost;
}

static unsigned selects_cost(const Function *function, Block join, const Block sides[2]) {
    unsigned cost = 0;
    uint32_t first = predecessor_position(function, join, sides[0]);
    uint32_t second = predecessor_position(function, join, sides[1]);
    FOR_EACH_PHI(phi, function, join) {
        if (SAME(operand(function, phi, first), operand(function, phi, second))) continue;
        Type type = type_of(function, phi);
        if (type_is_aggregate(type)) return TOO_COSTLY;
        cost += type_bits(function->module, type) > function->target->word_bits ? 2 : 1;
    }
    return cost;
}

static unsigned cost_limit(const Function *function, Block block) {
    const Edge *edges = block_at(function, block)->successors.items;
    if (instruction_of(function, terminator_of(function, block))->flags & FLAG_UNPREDICTABLE) return 12;
    uint32_t rarer = MIN(edges[0].weight, edges[1].weight);
    if (rarer && MAX(edges[0].weight, edges[1].weight) / rarer >= PREDICTABLE_RATIO) return 1;
    const Target *target = function->target;
    return function->goal == GOAL_SPEED && target->backend ? target->operation_cost(target, OP_BRANCH, TYPE_I1) : 2;
}

static Value tested_value(const Function *function, Value condition) {
    if (opcode_of(function, condition) != OP_ICMP || !is_constant(function, operand(function, condition, 1)))
        return NO_VALUE;
    Value tested = operand(function, condition, 0);
    bool is_adjusted = opcode_of(function, tested) == OP_AND || opcode_of(function, tested) == OP_ADD;
    return is_adjusted && is_constant(function, operand(function, tested, 1)) ? operand(function, tested, 0) : tested;
}

// Whether the arm only tests or bounds `tested` again. Such tests of ranges and masks, and clamps, combine into one.
static bool tests_again(const Function *function, Block arm, Value tested) {
    FOR_EACH_INSTRUCTION(value, function, arm) {
        Opcode opcode = opcode_of(function, value);
        bool bounds = opcode >= OP_SMIN && opcode <= OP_UMAX && SAME(operand(function, value, 0), tested);
        if (bounds || (opcode == OP_ICMP && SAME(tested_value(function, value), tested))) return true;
    }
    return false;
}

static Block arm_target(const Function *function, Block arm) {
    return is_private_successor(function, arm) ? jump_target(function, arm) : NO_BLOCK;
}

static void speculate_arm(Function *function, Block arm, Value branch) {
    FOR_EACH_INSTRUCTION(value, function, arm) {
        if (opcode_of(function, value) == OP_JUMP) return;
        prepare_to_speculate(function, value);
        place_before(function, value, branch);
    }
}

// `sides` are the join's predecessors for true and for false: each is an arm, or the branching block itself.
static void convert(Function *function, Block block, Block join, const Block sides[2]) {
    Value branch = terminator_of(function, block);
    for (unsigned side = 0; side < 2; side++)
        if (!SAME(sides[side], block)) speculate_arm(function, sides[side], branch);
    Builder builder = builder_before(function, branch);
    uint32_t first = predecessor_position(function, join, sides[0]);
    uint32_t second = predecessor_position(function, join, sides[1]);
    FOR_EACH_PHI(phi, function, join) {
        Instruction select = make_ternary(OP_SELECT, type_of(function, phi), operand(function, branch, 0),
                                          operand(function, phi, first), operand(function, phi, second));
        if (SAME(select.operands[1], select.operands[2])) continue;
        select.flags = instruction_of(function, branch)->flags & FLAG_UNPREDICTABLE;
        if (type_has_floats(select.type)) select.flags |= instruction_of(function, phi)->flags & PROMISE_FLAGS;
        Value chosen = build(&builder, select);
        set_operand(function, phi, first, chosen);
        set_operand(function, phi, second, chosen);
    }
    Value condition = operand(function, branch, 0);
    for (unsigned side = 0; side < 2; side++) {
        if (SAME(sides[side], block)) continue;
        redirect_edge(function, block, sides[side], join, sides[side]);
        erase_bypassed_block(function, sides[side], join);
    }
    erase_if_dead(function, condition);
}

bool branch_to_selects(Function *function, Block block) {
    if (opcode_of(function, terminator_of(function, block)) != OP_BRANCH) return false;
    Block sides[2] = {successor(function, block, 0), successor(function, block, 1)};
    Block targets[2] = {arm_target(function, sides[0]), arm_target(function, sides[1])};
    Block join = targets[0];
    if (SAME(targets[0], sides[1])) {
        sides[1] = block;
    } else if (SAME(targets[1], sides[0])) {
        sides[0] = block;
        join = targets[1];
    } else if (!join.index || !SAME(join, targets[1])) {
        return false;
    }
    unsigned cost = 0;
    unsigned limit = cost_limit(function, block);
    Value tested = tested_value(function, operand(function, terminator_of(function, block), 0));
    for (unsigned side = 0; side < 2; side++) {
        if (SAME(sides[side], block)) continue;
        cost += arm_cost(function, sides[side]);
        if (cost < TOO_COSTLY && tested.index && tests_again(function, sides[side], tested))
            limit += COMBINING_ALLOWANCE;
    }
    if (cost >= TOO_COSTLY || is_wide(function, join) || cost + selects_cost(function, join, sides) > limit)
        return false;
    convert(function, block, join, sides);
    return true;
}
