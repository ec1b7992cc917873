// Splits a piece along the structure of the function, without regard to other pieces. The part in a loop is heavier
// than the whole, and may evict others. The part before the prologue can stay out of callee-saved registers.
#include "codegen/allocate/fragments.h"
#include "codegen/allocate/occupancy.h"

// A loop of up to this many points is split off even if it is nearly all of the piece.
enum { SHORT_LOOP = 256 };

// For speed, a piece that would cost less than this in memory has no loop that is worth a part of its own.
static const float LEAST_PRICE = 16;

// A search for a loop's extent crosses at most this many changes of depth.
enum { MOST_LEVELS = 200 };

// Makes a piece of each connected part of the fragments, and returns the one for the rest.
static Piece *separate_fragments(FragmentGraph *graph) {
    FOR_EACH(link, &graph->links)
        if (group_of(graph, link->from) != REST && group_of(graph, link->to) != REST)
            join_groups(graph, link->from, link->to);
    Piece *rest = create_piece(graph->allocator, graph->piece->variable);
    assemble_groups(graph, rest);
    return rest;
}

static uint32_t depth_at(const Allocator *allocator, Point point) {
    return span_at(allocator, point)->block->loop_depth;
}

static void find_levels(Allocator *allocator) {
    allocator->has_levels = true;
    const MachineBlockVector *blocks = &allocator->function->blocks;
    for (uint32_t start = 0, end = 0; start < blocks->count; start = end) {
        while (end < blocks->count && blocks->items[end]->loop_depth == blocks->items[start]->loop_depth) end++;
        for (uint32_t position = start; position < end; position++) {
            BlockSpan *span = &allocator->spans[blocks->items[position]->index];
            span->level_first = allocator->spans[blocks->items[start]->index].first;
            span->level_last = allocator->spans[blocks->items[end - 1]->index].last;
        }
    }
}

// Widens the points from `first` to `last` by the neighbouring blocks that are at least `depth` deep, as the blocks
// of a loop stand together. Returns false if that makes them more than `limit`, or the budget runs out.
static bool widen_to_loop(const Allocator *allocator, Point *first, Point *last, uint32_t depth, uint32_t limit,
                          int *budget) {
    while (--*budget > 0 && *last - *first <= limit) {
        if (*first && depth_at(allocator, *first - 1) >= depth)
            *first = span_at(allocator, *first - 1)->level_first;
        else if (*last + 1 < 2 * allocator->steps.count && depth_at(allocator, *last + 1) >= depth)
            *last = span_at(allocator, *last + 1)->level_last;
        else
            return true;
    }
    return false;
}

// Chooses the outermost loop around `point` that is deeper than `outer_depth` and short enough. Returns the
// last point that it has settled.
static Point choose_loop(FragmentGraph *graph, Point point, uint32_t outer_depth) {
    Allocator *allocator = graph->allocator;
    const Range *range = &graph->piece->range;
    uint32_t limit = MAX((range_last(range) - range_first(range)) / 4 * 3, SHORT_LOOP);
    Point first = span_at(allocator, point)->first;
    Point last = span_at(allocator, point)->last;
    Point chosen_first = 1;
    Point chosen_last = 0;
    int budget = MOST_LEVELS;
    for (uint32_t depth = depth_at(allocator, point);
         depth > outer_depth && widen_to_loop(allocator, &first, &last, depth, limit, &budget); depth--) {
        chosen_first = first;
        chosen_last = last;
    }
    if (!chosen_last) return span_at(allocator, point)->last;
    add_region(graph, MAX(chosen_first, graph->fragments.count ? vector_last(&graph->fragments).last + 1 : 0),
               chosen_last);
    return chosen_last;
}

bool split_off_loops(Allocator *allocator, Piece *piece) {
    if (piece->generation || piece->is_outside_loops) return false;
    if (allocator->function->goal == GOAL_SPEED && piece->spill_price < LEAST_PRICE) return false;
    if (!allocator->has_levels) find_levels(allocator);
    ArenaMark mark = arena_mark(allocator->function->arena);
    FragmentGraph graph = start_fragments(allocator, allocator->function->arena, piece);
    uint32_t outer_depth =
        MIN(depth_at(allocator, range_first(&piece->range)), depth_at(allocator, range_last(&piece->range)));
    Point seen = 0;
    for (const Mention *mention = piece->mentions; mention; mention = mention->next)
        if (mention->point > seen && is_in_instruction(mention) && depth_at(allocator, mention->point) > outer_depth)
            seen = choose_loop(&graph, mention->point, outer_depth);
    if (graph.fragments.count) {
        link_regions(&graph);
        separate_fragments(&graph)->is_outside_loops = true;
    }
    arena_release(allocator->function->arena, mark);
    return graph.fragments.count;
}

void split_at_prologue(Allocator *allocator, Piece *piece) {
    const RegisterFile *file = allocator->file;
    BlockSpan *prologue = &allocator->spans[file->prologue_block->index];
    if (piece->saved_price == 0 || piece->variable->definition ||
        possible_units(allocator, piece) & ~file->callee_saved || !range_contains(&piece->range, prologue->first) ||
        !range_contains(&piece->range, prologue->first + 2))
        return;
    FragmentGraph graph = start_fragments(allocator, allocator->arena, piece);
    choose_block(&graph, prologue);
    FOR_EACH(block, &allocator->function->blocks)
        if ((*block)->is_frameless) choose_block(&graph, &allocator->spans[(*block)->index]);
    cut_into_fragments(&graph);
    FOR_EACH(fragment, &graph.fragments)
        if (fragment->first > prologue->first && fragment->first <= prologue->last) fragment->group = REST;
    separate_fragments(&graph)->saved_price = 0;
}
