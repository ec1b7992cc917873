// Small questions about one loop.
#include "opt/loop/shape.h"

#include "ir/annotations.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "ir/metadata.h"

bool find_loop_shape(Function *function, const Loops *loops, const Loop *loop, LoopShape *shape) {
    *shape = (LoopShape){function,
                         loops,
                         loop,
                         loop_preheader(function, loops, loop),
                         loop_latch(function, loops, loop),
                         evolution_for(function, loops, loop)};
    return shape->preheader.index && shape->latch.index &&
           opcode_of(function, terminator_of(function, shape->preheader)) == OP_JUMP;
}

void set_condition(Function *function, Block block, Value condition) {
    Value branch = terminator_of(function, block);
    Value old = operand(function, branch, 0);
    set_operand(function, branch, 0, condition);
    erase_if_dead(function, old);
}

Metadata shape_property(const LoopShape *shape, String name) {
    Metadata node = annotations_of(shape->function, terminator_of(shape->function, shape->latch)).loop;
    return loop_property(shape->function->module, node, name);
}

bool has_real_calls(const LoopShape *shape) {
    FOR_EACH(block, &shape->loop->blocks)
        FOR_EACH_INSTRUCTION(value, shape->function, *block)
            if (is_real_call(shape->function, value)) return true;
    return false;
}

bool calls_in_every_pass(const LoopShape *shape) {
    FOR_EACH(block, &shape->loop->blocks) {
        if (!runs_once_a_pass(shape, *block)) continue;
        FOR_EACH_INSTRUCTION(value, shape->function, *block)
            if (is_real_call(shape->function, value) && may_write_memory(shape->function, value)) return true;
    }
    return false;
}

const UseVector *uses_leaving(Function *function, const LoopShapeVector *shapes) {
    LoopVector chosen = {0};
    FOR_EACH(shape, shapes) vector_push(function->scratch, &chosen, shape->loop);
    return find_leaving_uses(function, shapes->items[0].loops, chosen);
}

static bool only_steps_itself(const LoopShape *shape, Value phi) {
    const Function *function = shape->function;
    if (use_count(function, phi) != 1) return false;
    Value value = phi_input(function, phi, shape->latch);
    while (use_count(function, value) == 1 && opcode_has(opcode_of(function, value), TRAIT_PURE))
        value = operand(function, value, 0);
    return SAME(value, phi);
}

void erase_idle_variables(const LoopShape *shape) {
    Function *function = shape->function;
    FOR_EACH_PHI(phi, function, shape->loop->header) {
        if (!only_steps_itself(shape, phi)) continue;
        Value next = phi_input(function, phi, shape->latch);
        set_operand(function, phi, predecessor_position(function, shape->loop->header, shape->latch),
                    poison_constant(function, type_of(function, phi)));
        erase_if_dead(function, next);
    }
}

bool loop_always_continues(const LoopShape *shape) {
    FOR_EACH(block, &shape->loop->blocks)
        FOR_EACH_INSTRUCTION(value, shape->function, *block)
            if (!always_continues(shape->function, value)) return false;
    return true;
}
