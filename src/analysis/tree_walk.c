// Indexes the edges of a function by their source, in one walk over the predecessor lists.
#include "analysis/tree_walk.h"

Arrivals find_arrivals(const Function *function) {
    uint32_t count = function->blocks.count;
    uint32_t *starts = NEW_UNINITIALIZED(function->scratch, uint32_t, count + 1);
    uint32_t total = 0;
    for (Block block = {0}; block.index < count; block.index++)
        starts[block.index] = total += successor_count(function, block);
    starts[count] = total;
    Arrival *items = NEW_UNINITIALIZED(function->scratch, Arrival, total);
    for (Block block = {count - 1}; block.index; block.index--)
        for (uint32_t position = 0; position < predecessor_count(function, block); position++)
            items[--starts[predecessor(function, block, position).index]] = (Arrival){block, position};
    return (Arrivals){starts, items};
}
