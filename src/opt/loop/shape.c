// Small questions about one loop.
#include "opt/loop/shape.h"

#include "ir/annotations.h"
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

bool loop_always_continues(const LoopShape *shape) {
    FOR_EACH(block, &shape->loop->blocks)
        FOR_EACH_INSTRUCTION(value, shape->function, *block)
            if (!always_continues(shape->function, value)) return false;
    return true;
}
