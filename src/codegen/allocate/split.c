// Fits a piece that has found no register into the holes that others have left. Where no register is free it must be in
// memory, and at its uses it must be in a register; a minimum cut between the two places the reloads. The fragments on
// the register side are then joined, across the dearest links first, for as long as some register is free in all.
// Only the blocks from which a register can carry the value to a use are looked at.
//
// Uses that follow closely on each other are joined even with no free register, and contend for one as a piece. Its
// `reach` is the longest such gap, in points. That halves with each failure, down to pieces of one instruction.
#include "base/sort.h"
#include "codegen/allocate/cut.h"
#include "codegen/allocate/fragments.h"
#include "codegen/allocate/occupancy.h"

enum { LAST_GENERATION = 6, FIRST_REACH = 48, NO_FRAGMENT = INT32_MAX };

// Frequencies are guesses, and a reload on an edge runs whether or not a use follows.
static const float EARLY_RELOAD_DOUBT = 1.3F;

// For speed, the more a piece would cost in memory, the further from its uses a register is sought.
static const float WARM_PRICE = 2, HOT_PRICE = 64;

static bool is_instruction(const Fragment *fragment) {
    return fragment->kind == FRAGMENT_OPERAND || fragment->kind == FRAGMENT_COPY;
}

// A callee-saved register that is still unused was not worth saving for the whole piece, so it is not for a part.
static RegisterMask usable_units(const Allocator *allocator, const Piece *piece) {
    const RegisterFile *file = allocator->file;
    if (piece->generation >= LAST_GENERATION) return 0;
    return class_of_piece(allocator, piece)->units & file->allocatable & (allocator->saved | ~file->callee_saved);
}

// The registers that could bring the value from the block's predecessors as far as `point`.
static RegisterMask open_units(const FragmentGraph *graph, const BlockSpan *span, Point point, RegisterMask usable) {
    if (!range_contains(&graph->piece->range, span->first)) return 0;
    return units_free_between(graph->allocator->taken, span->first, point, usable);
}

// How many blocks may be chosen in all, once those with mentions are.
static uint32_t block_limit(const FragmentGraph *graph) {
    uint32_t count = graph->blocks.count;
    if (graph->allocator->function->goal != GOAL_SPEED) return 2 * count + 2;
    float price = graph->piece->spill_price;
    return price >= HOT_PRICE ? 2 * count + 12 : price >= WARM_PRICE ? 2 * count : count;
}

static void choose_blocks(FragmentGraph *graph, RegisterMask usable) {
    Allocator *allocator = graph->allocator;
    VECTOR(const BlockSpan *) open = {0};
    for (const Mention *mention = graph->piece->mentions; mention; mention = mention->next) {
        BlockSpan *span = span_at(allocator, mention->point);
        if (choose_block(graph, span) &&
            open_units(graph, span, MAX(mention->point & ~1U, span->first + 1) - 1, usable))
            vector_push(graph->arena, &open, span);
    }
    // Far from every use a register gains little, so the search is breadth first and bounded.
    uint32_t limit = block_limit(graph);
    for (uint32_t next = 0; next < open.count && graph->blocks.count < limit; next++) {
        const BlockSpan *span = open.items[next];
        for (const FlowEdge *edge = span->in; edge < span->in + span->in_count; edge++) {
            BlockSpan *from = edge->from;
            if (!choose_block(graph, from)) continue;
            // Every block that defines the value has been chosen already, so it is live from the label on.
            RegisterMask units = units_free_between(allocator->taken, from->first, edge->departure, usable);
            if (units) vector_push(graph->arena, &open, from);
            if (edge->departure == from->last) from->open_units = units;
        }
    }
}

static void find_free_registers(FragmentGraph *graph, RegisterMask usable) {
    Allocator *allocator = graph->allocator;
    const RegisterFile *file = allocator->file;
    const RegisterClass *class = class_of_piece(allocator, graph->piece);
    for (Fragment *fragment = &graph->fragments.items[FIRST_FRAGMENT]; fragment <= &vector_last(&graph->fragments);
         fragment++) {
        RegisterMask units = fragment->kind == FRAGMENT_TAIL ? fragment[-1].free : fragment->free & usable;
        RegisterMask known = span_at(allocator, fragment->first)->open_units;
        units = known ? known : units_free_between(allocator->taken, fragment->first, fragment->last, units);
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
    uint32_t previous = NO_FRAGMENT;
    bool is_blocked = false;
    for (uint32_t index = FIRST_FRAGMENT; index < graph->fragments.count; index++) {
        if (!fragments[index].continues) previous = NO_FRAGMENT;
        is_blocked |= !fragments[index].free;
        if (!is_instruction(&fragments[index])) continue;
        uint32_t gap = previous == NO_FRAGMENT ? UINT32_MAX : fragments[index].first - fragments[previous].last;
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
    float doubt = link->edge && graph->allocator->function->goal == GOAL_SPEED ? EARLY_RELOAD_DOUBT : 1;
    return doubt * transfer_price(graph->allocator, reload_cost(graph->allocator, graph->piece->variable), link->edge,
                                  graph->fragments.items[link->to].first);
}

static void place_reloads(FragmentGraph *graph) {
    Network network = create_network(graph->arena, graph->fragments.count);
    for (uint32_t index = FIRST_FRAGMENT; index < network.node_count; index++)
        price_fragment(graph, index, &network.nodes[index]);
    FOR_EACH(link, &graph->links) {
        if (link->to == REST) continue;
        if (link->from != REST)
            add_arc(&network, link->from, link->to, link_price(graph, link));
        else if (network.nodes[link->to].demand < UNAFFORDABLE)
            network.nodes[link->to].supply += link_price(graph, link);
    }
    find_minimum_cut(&network);
    for (uint32_t index = FIRST_FRAGMENT; index < network.node_count; index++) {
        Fragment *fragment = &graph->fragments.items[index];
        if (!network.nodes[index].is_on_demand_side)
            fragment->group = REST;
        else if (fragment->kind == FRAGMENT_TAIL && fragment[-1].group != REST)
            join_groups(graph, index - 1, index);
    }
}

static void join_around_free_registers(FragmentGraph *graph) {
    const Fragment *fragments = graph->fragments.items;
    uint64_t *order = NEW_UNINITIALIZED(graph->arena, uint64_t, graph->links.count);
    uint32_t count = 0;
    RegisterMask common = UINT64_MAX;
    FOR_EACH(fragment, &graph->fragments)
        common &= ((fragment->group != REST) & (fragment->free != 0)) ? fragment->free : UINT64_MAX;
    flatten_groups(graph);
    for (uint32_t index = 0; index < graph->links.count; index++) {
        const Link *link = &graph->links.items[index];
        order[count] = index;
        count += (unsigned)(fragments[link->from].group != REST) & (fragments[link->to].group != REST);
    }
    for (uint32_t index = 0; !common && index < count; index++)
        order[index] |= (uint64_t)~float_key(link_price(graph, &graph->links.items[order[index]])) << 32;
    if (!common) sort_keys(graph->arena, order, count);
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
    bool has_idle = false;
    flatten_groups(graph);
    for (uint32_t index = FIRST_FRAGMENT; index < count; index++)
        is_used[graph->fragments.items[index].group] |= graph->fragments.items[index].is_mentioned;
    for (uint32_t index = FIRST_FRAGMENT; index < count; index++)
        has_idle |= (graph->fragments.items[index].group == index) & !is_used[index];
    if (!has_idle) return;
    is_used[REST] = false;
    FOR_EACH(link, &graph->links) {
        uint32_t from = graph->fragments.items[link->from].group;
        uint32_t to = graph->fragments.items[link->to].group;
        if (from == to) continue;
        moves[from] += is_used[to] ? 1 : 3;
        moves[to] += is_used[from] ? 1 : 3;
    }
    for (uint32_t index = 0; index < count; index++)
        if (graph->fragments.items[index].group == index && !is_used[index] &&
            (moves[index] > 2 || graph->piece->variable->definition))
            graph->fragments.items[index].group = REST;
}

void split_around_others(Allocator *allocator, Piece *piece) {
    // What outlives the split goes in the allocator's arena meanwhile, so the graph needs another.
    ArenaMark mark = arena_mark(allocator->function->arena);
    FragmentGraph graph = start_fragments(allocator, allocator->function->arena, piece);
    RegisterMask usable = usable_units(allocator, piece);
    choose_blocks(&graph, usable);
    cut_into_fragments(&graph);
    find_free_registers(&graph, usable);
    uint32_t longest_gap = join_contenders(&graph);
    place_reloads(&graph);
    join_around_free_registers(&graph);
    drop_idle_groups(&graph);
    uint32_t first_new = allocator->pieces.count;
    assemble_groups(&graph, memory_of(allocator, piece->variable));
    for (uint32_t index = first_new; index < allocator->pieces.count; index++) {
        allocator->pieces.items[index]->generation = piece->generation + 1;
        allocator->pieces.items[index]->reach = longest_gap ? (uint8_t)(longest_gap / 2) : piece->reach;
    }
    arena_release(allocator->function->arena, mark);
}
