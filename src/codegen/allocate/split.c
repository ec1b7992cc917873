// Splits a piece that has found no register.
//
// If loops use it, each loop's part becomes a piece, which is heavier than the whole and may evict others. Otherwise
// it is fitted into the holes that are left. Where no register is free it must be in memory, and at its uses it must
// be in a register; a minimum cut between the two places the reloads. The fragments on the register side are then
// joined, across the dearest links first, for as long as some register is free in all of them.
//
// Uses that follow closely on each other are joined even with no free register, and contend for one as a piece. Its
// `reach` is the longest such gap, in points. That halves with each failure, down to pieces of one instruction.
#include "base/sort.h"
#include "codegen/allocate/cut.h"
#include "codegen/allocate/fragments.h"
#include "codegen/allocate/occupancy.h"

enum { LAST_GENERATION = 6, FIRST_REACH = 48 };

static void join_groups(FragmentGraph *graph, uint32_t a, uint32_t b) {
    a = group_of(graph, a);
    b = group_of(graph, b);
    if (a > b) SWAP(a, b);
    graph->fragments.items[b].group = a;
    graph->fragments.items[a].free &= graph->fragments.items[b].free;
}

static uint32_t depth_of(const FragmentGraph *graph, uint32_t fragment) {
    return span_at(graph->allocator, graph->fragments.items[fragment].first)->block->loop_depth;
}

static bool is_instruction(const Fragment *fragment) {
    return fragment->kind == FRAGMENT_OPERAND || fragment->kind == FRAGMENT_COPY;
}

// Returns false, and changes nothing, if no inner loop uses the piece.
static bool split_off_loops(FragmentGraph *graph) {
    uint32_t count = graph->fragments.count;
    uint32_t outer = 0;
    uint32_t deepest_use = 0;
    for (uint32_t index = 0; index < count; index++) {
        if (depth_of(graph, index) < depth_of(graph, outer)) outer = index;
        if (is_instruction(&graph->fragments.items[index])) deepest_use = MAX(deepest_use, depth_of(graph, index));
    }
    uint32_t depth = depth_of(graph, outer);
    if (deepest_use <= depth) return false;
    FOR_EACH(link, &graph->links)
        if (depth_of(graph, link->from) > depth && depth_of(graph, link->to) > depth)
            join_groups(graph, link->from, link->to);
    bool *is_used_loop = NEW_ARRAY(graph->arena, bool, count);
    for (uint32_t index = 0; index < count; index++)
        if (is_instruction(&graph->fragments.items[index]) && depth_of(graph, index) > depth)
            is_used_loop[group_of(graph, index)] = true;
    for (uint32_t index = 0; index < count; index++)
        if (!is_used_loop[group_of(graph, index)]) graph->fragments.items[group_of(graph, index)].group = outer;
    assemble_groups(graph)[outer]->is_outside_loops = true;
    return true;
}

// A callee-saved register that is still unused was not worth saving for the whole piece, so it is not for a part.
static void find_free_registers(FragmentGraph *graph) {
    Allocator *allocator = graph->allocator;
    const RegisterFile *file = allocator->file;
    const RegisterClass *class = class_of_piece(allocator, graph->piece);
    RegisterMask usable = class->units & file->allocatable & (allocator->saved | ~file->callee_saved);
    if (graph->piece->generation >= LAST_GENERATION) usable = 0;
    FOR_EACH(fragment, &graph->fragments) {
        RegisterMask units = fragment->kind == FRAGMENT_TAIL ? fragment[-1].free : usable;
        FOR_EACH_MENTION_IN(mention, fragment)
        if (mention->kind == MENTION_OPERAND) units &= file->classes[mention->register_class].units;
        units = units_free_between(allocator->taken, fragment->first, fragment->last, units);
        for (unsigned index = 0; class->size > 4 && index < class->count; index++)
            if (file->units[class->registers[index]] & ~units) units &= ~file->units[class->registers[index]];
        fragment->free = units;
    }
}

// Joins close instructions where no register is free for both. Returns the longest gap that it has bridged.
static uint32_t join_contenders(FragmentGraph *graph) {
    Fragment *fragments = graph->fragments.items;
    const Piece *piece = graph->piece;
    uint32_t reach = piece->generation >= LAST_GENERATION ? 0 : MIN(piece->reach, FIRST_REACH);
    uint32_t longest = 0;
    uint32_t previous = IN_MEMORY;
    bool is_blocked = false;
    for (uint32_t index = 0; index < graph->fragments.count; index++) {
        if (!fragments[index].continues) previous = IN_MEMORY;
        is_blocked |= !fragments[index].free;
        if (!is_instruction(&fragments[index])) continue;
        uint32_t gap = previous == IN_MEMORY ? UINT32_MAX : fragments[index].first - fragments[previous].last;
        RegisterMask unsaved = graph->allocator->file->callee_saved & ~graph->allocator->saved;
        if (is_blocked && gap <= reach &&
            units_free_between(graph->allocator->fixed, fragments[previous].first, fragments[index].last,
                               piece->allowed & ~unsaved)) {
            for (uint32_t between = previous; between < index; between++) join_groups(graph, between, index);
            longest = MAX(longest, gap);
        }
        previous = index;
        is_blocked = !fragments[index].free;
    }
    return longest;
}

static bool is_contending(FragmentGraph *graph, uint32_t index) {
    return group_of(graph, index) != index ||
           (index + 1 < graph->fragments.count && group_of(graph, index + 1) == index);
}

// The supply side of the cut is memory.
static void price_fragment(FragmentGraph *graph, uint32_t index, CutNode *node) {
    const Allocator *allocator = graph->allocator;
    const Fragment *fragment = &graph->fragments.items[index];
    const Variable *variable = graph->piece->variable;
    bool needs_register = is_contending(graph, index);
    FOR_EACH_MENTION_IN(mention, fragment) {
        float reload = price_at(allocator, reload_cost(allocator, variable), mention->point);
        if (mention->kind == MENTION_OPERAND) {
            if (mention->writes && variable->definition)
                node->supply += reload;
            else
                needs_register = true;
        } else if (mention->kind == MENTION_TRANSFER) {
            if (mention->reads && !is_memory(mention->other->piece)) node->demand += MAX(reload, mention->weight);
            if (mention->writes && is_memory(mention->other->piece)) node->supply += MAX(reload, mention->weight);
        }
    }
    if (needs_register)
        *node = (CutNode){.demand = UNAFFORDABLE};
    else if (!fragment->free)
        *node = (CutNode){.supply = UNAFFORDABLE};
}

static float link_price(const FragmentGraph *graph, const Link *link) {
    return transfer_price(graph->allocator, reload_cost(graph->allocator, graph->piece->variable), link->edge,
                          graph->fragments.items[link->to].first);
}

static void place_reloads(FragmentGraph *graph) {
    Network network = create_network(graph->arena, graph->fragments.count);
    for (uint32_t index = 0; index < network.node_count; index++) price_fragment(graph, index, &network.nodes[index]);
    FOR_EACH(link, &graph->links) add_arc(&network, link->from, link->to, link_price(graph, link));
    find_minimum_cut(&network);
    for (uint32_t index = 0; index < network.node_count; index++) {
        Fragment *fragment = &graph->fragments.items[index];
        if (!network.nodes[index].is_on_demand_side)
            fragment->group = IN_MEMORY;
        else if (fragment->kind == FRAGMENT_TAIL && fragment[-1].group != IN_MEMORY)
            join_groups(graph, index - 1, index);
    }
}

static void join_around_free_registers(FragmentGraph *graph) {
    const Fragment *fragments = graph->fragments.items;
    uint64_t *order = NEW_UNINITIALIZED(graph->arena, uint64_t, graph->links.count);
    uint32_t count = 0;
    for (uint32_t index = 0; index < graph->links.count; index++) {
        const Link *link = &graph->links.items[index];
        if (fragments[link->from].group != IN_MEMORY && fragments[link->to].group != IN_MEMORY)
            order[count++] = (uint64_t)~float_key(link_price(graph, link)) << 32 | index;
    }
    sort_keys(graph->arena, order, count);
    for (uint32_t index = 0; index < count; index++) {
        const Link *link = &graph->links.items[(uint32_t)order[index]];
        if (fragments[group_of(graph, link->from)].free & fragments[group_of(graph, link->to)].free)
            join_groups(graph, link->from, link->to);
    }
}

// A group with no instruction only carries the value from one register to another. That beats memory if it takes
// just one move in and one out.
static void drop_idle_groups(FragmentGraph *graph) {
    uint32_t count = graph->fragments.count;
    bool *is_used = NEW_ARRAY(graph->arena, bool, count);
    uint32_t *moves = NEW_ARRAY(graph->arena, uint32_t, count);
    for (uint32_t index = 0; index < count; index++) {
        const Fragment *fragment = &graph->fragments.items[index];
        if (fragment->group != IN_MEMORY && fragment->mentions && fragment->mentions->point <= fragment->last)
            is_used[group_of(graph, index)] = true;
    }
    FOR_EACH(link, &graph->links) {
        uint32_t from = group_of(graph, link->from);
        uint32_t to = group_of(graph, link->to);
        if (from == to) continue;
        if (from != IN_MEMORY) moves[from] += to != IN_MEMORY && is_used[to] ? 1 : 3;
        if (to != IN_MEMORY) moves[to] += from != IN_MEMORY && is_used[from] ? 1 : 3;
    }
    for (uint32_t index = 0; index < count; index++)
        if (graph->fragments.items[index].group == index && !is_used[index] &&
            (moves[index] > 2 || graph->piece->variable->definition))
            graph->fragments.items[index].group = IN_MEMORY;
}

static void split_around_others(FragmentGraph *graph) {
    Allocator *allocator = graph->allocator;
    find_free_registers(graph);
    uint32_t longest_gap = join_contenders(graph);
    place_reloads(graph);
    join_around_free_registers(graph);
    drop_idle_groups(graph);
    uint32_t first_new = allocator->pieces.count;
    assemble_groups(graph);
    for (uint32_t index = first_new; index < allocator->pieces.count; index++) {
        Piece *piece = allocator->pieces.items[index];
        piece->generation = graph->piece->generation + 1;
        piece->reach = longest_gap ? (uint8_t)(longest_gap / 2) : graph->piece->reach;
    }
}

void split_at_prologue(Allocator *allocator, Piece *piece) {
    const RegisterFile *file = allocator->file;
    Point label = allocator->spans[file->prologue_block->index].first;
    if (!range_contains(&piece->range, label + 2) || !range_contains(&piece->range, label) ||
        piece->variable->definition ||
        units_free_in(allocator->fixed, &piece->range, piece->allowed & ~file->callee_saved))
        return;
    FragmentGraph graph = cut_into_fragments(allocator, allocator->arena, piece);
    uint32_t leaders[2] = {IN_MEMORY, IN_MEMORY};
    FOR_EACH(fragment, &graph.fragments) {
        bool is_before = fragment->first == label || span_at(allocator, fragment->first)->block->is_frameless;
        if (leaders[is_before] == IN_MEMORY) leaders[is_before] = fragment->group;
        fragment->group = leaders[is_before];
    }
    assemble_groups(&graph)[leaders[false]]->saved_price = 0;
}

void split_piece(Allocator *allocator, Piece *piece, bool may_split_loops) {
    // What outlives the split goes in the allocator's arena meanwhile, so the graph needs another.
    ArenaMark mark = arena_mark(allocator->function->arena);
    FragmentGraph graph = cut_into_fragments(allocator, allocator->function->arena, piece);
    may_split_loops &= allocator->function->goal != GOAL_NONE && allocator->function->goal != GOAL_MINIMUM_SIZE &&
                           !piece->generation && !piece->is_outside_loops;
    if (!may_split_loops || !split_off_loops(&graph)) split_around_others(&graph);
    arena_release(allocator->function->arena, mark);
}
