// The loop passes can save little in a loop that spends its time in calls.
#include "opt/loop/effort.h"

#include "opt/loop/copy_loop.h"

bool deserves_loop_passes(Function *function) {
    if (deserves_full_effort(function)) return true;
    const Loops *loops = loops_of(function);
    FOR_EACH(loop, &loops->all) {
        if (!is_tuned_loop(function, loop)) continue;
        LoopShape shape = {function, loops, loop, .latch = loop_latch(function, loops, loop)};
        if (!shape.latch.index || !calls_in_every_pass(&shape) || requested_factor(&shape) > 1) return true;
    }
    return false;
}
