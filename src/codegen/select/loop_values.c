// Two savings on the values that loops carry, each an instruction in every turn.
//  - What reads a counter after the loop, as it was before the last step, steps back from the new value. The two then
//    never live at once, and need no copy.
//  - A narrow value that goes round a loop is extended where it enters, and not where it is used.
// One look at what follows loops, and bounded work for each phi of a loop header.
#include "analysis/loops.h"
#include "analysis/users.h"
#include "analysis/value_facts.h"
#include "codegen/select/prepare.h"
#include "ir/edges.h"

enum { LARGEST_WEB = 16, MOST_USERS = 32 };

typedef struct {
    Function *function;
    const Loops *loops;
    const Dominators *dominators;
    Users users;
    uint32_t block_count; // those that the analyses know
} Shaper;

// The one value that all back edges give `phi`, if that is `phi` plus a constant; or none.
static Value stepped_value(const Shaper *shaper, const Loop *loop, Value phi) {
    const Function *function = shaper->function;
    Value next = NO_VALUE;
    FOR_EACH_OPERAND(input, function, phi) {
        if (!loop_contains(shaper->loops, loop, block_of(function, input))) continue;
        if (next.index && !SAME(next, input)) return NO_VALUE;
        next = input;
    }
    bool is_step = opcode_of(function, next) == OP_ADD && SAME(operand(function, next, 0), phi) &&
                   is_integer_constant(function, operand(function, next, 1));
    return is_step ? next : NO_VALUE;
}

// Where the operand at `position` is read, if that is after the step; or none.
static Block late_reader(const Shaper *shaper, Value user, uint32_t position, Value next) {
    const Function *function = shaper->function;
    Block block = block_of(function, user);
    Block from = opcode_of(function, user) == OP_PHI ? predecessor(function, block, position) : block;
    if (from.index >= shaper->block_count) from = predecessor(function, from, 0);
    return dominates(shaper->dominators, block_of(function, next), from) ? from : NO_BLOCK;
}

static void step_back(const Shaper *shaper, Value user, uint32_t position, Value phi) {
    Function *function = shaper->function;
    Block block = block_of(function, user);
    const Loop *loop = loop_of(shaper->loops, block_of(function, phi));
    if (loop_contains(shaper->loops, loop, block)) return;
    Value next = stepped_value(shaper, loop, phi), before = user;
    if (!next.index || !late_reader(shaper, user, position, next).index) return;
    if (opcode_of(function, user) == OP_PHI) {
        Block from = predecessor(function, block, position);
        if (!can_split_edge(function, from, block)) return;
        if (loop_contains(shaper->loops, loop, from)) from = split_edge(function, from, block);
        before = terminator_of(function, from);
    }
    Value back = integer_constant(function, TYPE_I32, -constant_bits(function, operand(function, next, 1)));
    set_operand(function, user, position,
                insert_instruction(function, before, make_binary(OP_ADD, TYPE_I32, next, back)));
}

// Only what comes after the end of some loop can read a counter late.
static void step_back_after_loops(const Shaper *shaper) {
    Function *function = shaper->function;
    const Loops *loops = shaper->loops;
    bool *is_counter = NEW_ARRAY(function->scratch, bool, function->value_count);
    uint32_t value_count = function->value_count, first = loops->order.count;
    FOR_EACH(loop, &loops->all) {
        FOR_EACH_PHI(phi, function, loop->header) {
            is_counter[phi.index] = SAME(type_of(function, phi), TYPE_I32) && use_count(function, phi) > 1 &&
                                    operand_count(function, phi) <= MOST_USERS &&
                                    stepped_value(shaper, loop, phi).index;
            if (is_counter[phi.index]) first = MIN(first, loop->start + loop->blocks.count);
        }
    }
    for (uint32_t position = first; position < loops->order.count; position++) {
        FOR_EACH_INSTRUCTION(user, function, loops->order.items[position]) {
            if (operand_count(function, user) > MOST_USERS) continue;
            FOR_EACH_OPERAND(input, function, user)
                if (input.index < value_count && is_counter[input.index])
                    step_back(shaper, user, input_at.index, input);
        }
    }
}

// Phis that feed each other, and whose upper bits nothing else reads.
typedef struct {
    Value phis[LARGEST_WEB];
    unsigned count;
    uint64_t read_bits;
} Web;

static bool is_in_web(const Web *web, Value value) {
    for (unsigned index = 0; index < web->count; index++)
        if (SAME(web->phis[index], value)) return true;
    return false;
}

static bool add_to_web(Web *web, Value phi) {
    if (is_in_web(web, phi)) return true;
    if (web->count == LARGEST_WEB) return false;
    web->phis[web->count++] = phi;
    return true;
}

static bool is_mask_of(const Function *function, Value user, Value value) {
    return opcode_of(function, user) == OP_AND && SAME(operand(function, user, 0), value) &&
           is_integer_constant(function, operand(function, user, 1));
}

static bool grow_web(const Shaper *shaper, Web *web) {
    const Function *function = shaper->function;
    for (unsigned index = 0; index < web->count; index++) {
        Value phi = web->phis[index];
        if (users_of(&shaper->users, phi).count != use_count(function, phi) || use_count(function, phi) > MOST_USERS ||
            operand_count(function, phi) > MOST_USERS)
            return false;
        FOR_EACH_USER(user, &shaper->users, phi) {
            if (is_mask_of(function, user, phi))
                web->read_bits |= constant_bits(function, operand(function, user, 1));
            else if (opcode_of(function, user) == OP_TRUNC)
                web->read_bits |= low_mask(type_width(type_of(function, user)));
            else if (opcode_of(function, user) != OP_PHI || !add_to_web(web, user))
                return false;
        }
        FOR_EACH_OPERAND(input, function, phi)
            if (opcode_of(function, input) == OP_PHI && !add_to_web(web, input)) return false;
    }
    return web->read_bits == UINT8_MAX || web->read_bits == UINT16_MAX;
}

static bool needs_mask(const Shaper *shaper, const Web *web, Value input) {
    return !is_in_web(web, input) && value_facts(shaper->function, input).highest > web->read_bits;
}

// Masks may be added only outside the loop, and for size no more than go away.
static bool is_worth_extending(const Shaper *shaper, const Loop *loop, const Web *web) {
    const Function *function = shaper->function;
    int saved = 0, added = 0;
    for (const Value *phi = web->phis; phi < web->phis + web->count; phi++) {
        FOR_EACH_USER(user, &shaper->users, *phi)
            saved += is_mask_of(function, user, *phi) &&
                     is_constant_equal_to(function, operand(function, user, 1), web->read_bits);
        FOR_EACH_OPERAND(input, function, *phi) {
            if (is_constant(function, input) || !needs_mask(shaper, web, input)) continue;
            Block from = predecessor(function, block_of(function, *phi), input_at.index);
            if (loop_contains(shaper->loops, loop, from) || SAME(terminator_of(function, from), input)) return false;
            added++;
        }
    }
    return saved && (!optimizes_for_size(function) || added <= saved);
}

static Value masked_input(Function *function, Value input, Value mask, Block from) {
    if (is_undefined(function, input)) return zero_constant(function, type_of(function, mask));
    if (is_integer_constant(function, input))
        return integer_constant(function, type_of(function, mask),
                                constant_bits(function, input) & constant_bits(function, mask));
    return insert_instruction(function, terminator_of(function, from),
                              make_binary(OP_AND, type_of(function, mask), input, mask));
}

static void extend_on_entry(Shaper *shaper, const Loop *loop, Value first) {
    Function *function = shaper->function;
    Web web = {{first}, 1};
    if (!grow_web(shaper, &web) || !is_worth_extending(shaper, loop, &web)) return;
    Value mask = integer_constant(function, type_of(function, first), web.read_bits);
    for (const Value *phi = web.phis; phi < web.phis + web.count; phi++) {
        FOR_EACH_OPERAND(input, function, *phi) {
            if (!is_undefined(function, input) && !needs_mask(shaper, &web, input)) continue;
            Block from = predecessor(function, block_of(function, *phi), input_at.index);
            set_operand(function, *phi, input_at.index, masked_input(function, input, mask, from));
        }
    }
    for (const Value *phi = web.phis; phi < web.phis + web.count; phi++)
        FOR_EACH_USER(user, &shaper->users, *phi)
            if (is_mask_of(function, user, *phi) && SAME(operand(function, user, 1), mask))
                replace_value(function, user, *phi);
}

// Whether a byte or half is taken from a phi in a loop. A counter is no such phi, since its step reads all of it.
static bool masks_carried_value(const Shaper *shaper, Value value) {
    const Function *function = shaper->function;
    if (opcode_of(function, value) != OP_AND) return false;
    Value phi = operand(function, value, 0), mask = operand(function, value, 1);
    if (opcode_of(function, phi) != OP_PHI ||
        !(is_constant_equal_to(function, mask, UINT8_MAX) || is_constant_equal_to(function, mask, UINT16_MAX)))
        return false;
    const Loop *loop = loop_of(shaper->loops, block_of(function, phi));
    return loop && operand_count(function, phi) <= MOST_USERS && !stepped_value(shaper, loop, phi).index;
}

static void extend_on_entries(Shaper *shaper) {
    Function *function = shaper->function;
    Value value = {function->value_count - 1};
    while (value.index && !masks_carried_value(shaper, value)) value.index--;
    if (!value.index) return;
    shaper->users = find_users(function);
    FOR_EACH(loop, &shaper->loops->all)
        FOR_EACH_PHI(phi, function, loop->header)
            if (SAME(type_of(function, phi), TYPE_I32)) extend_on_entry(shaper, loop, phi);
}

void shape_loop_values(Function *function) {
    if (!deserves_full_effort(function)) return;
    const Loops *loops = loops_of(function);
    if (!loops->all.count) return;
    Shaper shaper = {function, loops, dominators_of(function), .block_count = function->blocks.count};
    extend_on_entries(&shaper);
    if (function->goal == GOAL_SPEED) step_back_after_loops(&shaper);
}
