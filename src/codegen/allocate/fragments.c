// Cuts a piece into fragments, and puts groups of them together as new pieces. Both take time in proportion to the
// chosen blocks and the piece's mentions.
#include "codegen/allocate/fragments.h"

#include "base/sort.h"

typedef struct {
    FragmentGraph *graph;
    Mention *mention; // the first that no fragment has yet
} Cutter;

// Whether a value that starts at `point` is new, rather than the one from the point before.
static bool is_redefined_at(const Mention *mention, Point point) {
    for (; mention && mention->point == point; mention = mention->next)
        if (mention->writes && (mention->kind == MENTION_TRANSFER || !mention->reads)) return true;
    return false;
}

static void add_fragment(Cutter *cutter, FragmentKind kind, Point first, Point last) {
    FragmentGraph *graph = cutter->graph;
    uint32_t index = graph->fragments.count;
    bool continues = index > FIRST_FRAGMENT && vector_last(&graph->fragments).last + 1 == first &&
                     first != span_at(graph->allocator, first)->first && !is_redefined_at(cutter->mention, first);
    bool is_mentioned = cutter->mention && cutter->mention->point <= last;
    vector_push(graph->arena, &graph->fragments,
                (Fragment){first, last, cutter->mention, kind, is_mentioned, continues, index, UINT64_MAX});
    if (continues) vector_push(graph->arena, &graph->links, (Link){index - 1, index});
    while (cutter->mention && cutter->mention->point <= last) cutter->mention = cutter->mention->next;
}

// Adds the fragments of the step that `first` is in. Returns the point after them.
static Point add_instruction(Cutter *cutter, Point first, Point bound) {
    Point last = MIN(first | 1, bound);
    FragmentKind kind = FRAGMENT_COPY;
    bool writes = false;
    RegisterMask allowed = UINT64_MAX;
    for (const Mention *mention = cutter->mention; mention && mention->point <= last; mention = mention->next) {
        writes |= mention->writes && is_in_instruction(mention);
        if (mention->kind != MENTION_OPERAND) continue;
        kind = FRAGMENT_OPERAND;
        allowed &= units_for_operand(cutter->graph->allocator->file, mention);
    }
    bool has_tail = !writes && first != last;
    add_fragment(cutter, kind, first, has_tail ? first : last);
    vector_last(&cutter->graph->fragments).free = allowed;
    if (has_tail) add_fragment(cutter, FRAGMENT_TAIL, last, last);
    return last + 1;
}

// Cuts consecutive points of one block. The end of a block that branches is a fragment of its own, so that one reload
// can serve all its successors.
static void cut_run(Cutter *cutter, const BlockSpan *span, Point first, Point last) {
    if (first == span->first && span->block == cutter->graph->allocator->file->prologue_block) {
        add_fragment(cutter, FRAGMENT_GAP, first, first + 1);
        first += 2;
    }
    while (first <= last) {
        const Mention *mention = cutter->mention;
        while (mention && mention->point <= last && !is_in_instruction(mention)) mention = mention->next;
        if (!mention || mention->point > last) break;
        Point step = MAX(first, mention->point & ~1u);
        if (first < step) add_fragment(cutter, FRAGMENT_GAP, first, step - 1);
        first = add_instruction(cutter, step, last);
    }
    if (last == span->last && first + 1 < last && span->block->successors.count > 1 && !span->open_units) {
        add_fragment(cutter, FRAGMENT_GAP, first, last - 2);
        first = last - 1;
    }
    if (first <= last) add_fragment(cutter, FRAGMENT_GAP, first, last);
}

// The fragment from which the value leaves along `edge`.
static uint32_t departing_fragment(const FragmentGraph *graph, const FlowEdge *edge) {
    uint32_t index = edge->from->last_fragment;
    while (graph->fragments.items[index].first > edge->departure) index--;
    ASSERT(edge->departure <= graph->fragments.items[index].last);
    return index;
}

static void link_predecessors(FragmentGraph *graph, uint32_t index, const BlockSpan *span) {
    for (uint32_t position = 0; position < span->in_count; position++) {
        FlowEdge *edge = &span->in[position];
        if (edge->stamp == graph->stamp) continue;
        uint32_t from = edge->from->stamp == graph->stamp ? departing_fragment(graph, edge) : REST;
        vector_push(graph->arena, &graph->links, (Link){from, index, edge});
    }
}

static void link_to_rest(FragmentGraph *graph, const BlockSpan *span) {
    for (FlowEdge *edge = span->out; edge; edge = edge->next_out)
        if (edge->to->stamp != graph->stamp && edge->stamp != graph->stamp &&
            range_contains(&graph->piece->range, edge->to->first))
            vector_push(graph->arena, &graph->links, (Link){departing_fragment(graph, edge), REST, edge});
}

// An edge on which a transfer brings the value is no link. Returns the number of the piece's mentions.
static uint32_t stamp_transfer_edges(const FragmentGraph *graph) {
    uint32_t count = 0;
    for (const Mention *mention = graph->piece->mentions; mention; mention = mention->next, count++)
        if (mention->kind == MENTION_TRANSFER && mention->writes && transfer_of(mention)->edge)
            transfer_of(mention)->edge->stamp = graph->stamp;
    return count;
}

void cut_into_fragments(FragmentGraph *graph) {
    Allocator *allocator = graph->allocator;
    uint32_t mention_count = stamp_transfer_edges(graph);
    vector_reserve(graph->arena, &graph->fragments, 2 * graph->blocks.count + 3 * mention_count + 1);
    graph->fragments.items[graph->fragments.count++] = (Fragment){.group = REST};
    vector_reserve(graph->arena, &graph->links, 3 * graph->blocks.count + 3 * mention_count);
    sort_keys(graph->arena, graph->blocks.items, graph->blocks.count);
    Cutter cutter = {graph, graph->piece->mentions};
    RunCursor run = {&graph->piece->range};
    FOR_EACH(first, &graph->blocks) {
        BlockSpan *span = span_at(allocator, (Point)*first);
        while (cutter.mention && cutter.mention->point < span->first) cutter.mention = cutter.mention->next;
        for (Point from = span->first; find_run(&run, from, span->last); from = run.last + 1)
            cut_run(&cutter, span, run.first, run.last);
        span->last_fragment = graph->fragments.count - 1;
        link_to_rest(graph, span);
    }
    uint32_t index = FIRST_FRAGMENT;
    FOR_EACH(first, &graph->blocks) {
        const BlockSpan *span = span_at(allocator, (Point)*first);
        if (index <= span->last_fragment && graph->fragments.items[index].first == span->first)
            link_predecessors(graph, index, span);
        index = span->last_fragment + 1;
    }
}

void add_region(FragmentGraph *graph, Point first, Point last) {
    if (!graph->fragments.count) vector_push(graph->arena, &graph->fragments, (Fragment){.group = REST});
    uint32_t index = graph->fragments.count;
    vector_push(graph->arena, &graph->fragments, (Fragment){first, last, .kind = FRAGMENT_REGION, .group = index});
    for (Point next = first; next <= last;) {
        BlockSpan *span = span_at(graph->allocator, next);
        span->stamp = graph->stamp;
        span->last_fragment = index;
        next = span->last + 1;
    }
}

static void link_across(FragmentGraph *graph, uint32_t from, uint32_t to, FlowEdge *edge) {
    if (edge->stamp != graph->stamp && range_contains(&graph->piece->range, edge->to->first))
        vector_push(graph->arena, &graph->links, (Link){from, to, edge});
}

void link_regions(FragmentGraph *graph) {
    stamp_transfer_edges(graph);
    for (uint32_t index = FIRST_FRAGMENT; index < graph->fragments.count; index++) {
        Point first = graph->fragments.items[index].first, last = graph->fragments.items[index].last;
        for (Point next = first; next <= last;) {
            const BlockSpan *span = span_at(graph->allocator, next);
            for (FlowEdge *edge = span->in; edge < span->in + span->in_count; edge++)
                if (edge->departure < first || edge->departure > last)
                    link_across(graph, edge->from->stamp == graph->stamp ? edge->from->last_fragment : REST, index,
                                edge);
            for (FlowEdge *edge = span->out; edge; edge = edge->next_out)
                if (edge->to->stamp != graph->stamp) link_across(graph, index, REST, edge);
            next = span->last + 1;
        }
    }
}

// The ends of new transfers, by increasing point. A key's low word is the complement of the end's number.
typedef struct {
    Transfer *const *transfers;
    uint64_t *keys;
    uint32_t count;
} NewEnds;

// Makes a transfer of each link between groups. `pieces` has the piece of each fragment.
static NewEnds add_transfers(FragmentGraph *graph, Piece *const *pieces) {
    Allocator *allocator = graph->allocator;
    uint64_t *keys = NEW_UNINITIALIZED(graph->arena, uint64_t, 2 * graph->links.count);
    uint32_t count = 0;
    uint32_t first_new = allocator->transfers.count;
    FOR_EACH(link, &graph->links) {
        if (pieces[link->from] == pieces[link->to]) continue;
        Point to = link->edge ? link->edge->to->first : graph->fragments.items[link->to].first;
        Point from = link->edge ? link->edge->departure : to - 1;
        Transfer *transfer = create_transfer(allocator, graph->piece->variable->register_class, from, to, link->edge);
        transfer->from.piece = pieces[link->from];
        transfer->to.piece = pieces[link->to];
        keys[count] = pair_key(from, ~count);
        keys[count + 1] = pair_key(to, ~(count + 1));
        count += 2;
    }
    sort_keys(graph->arena, keys, count);
    return (NewEnds){count ? allocator->transfers.items + first_new : NULL, keys, count};
}

static void put_first(Mention *mention) {
    mention->next = mention->piece->mentions;
    mention->piece->mentions = mention;
}

// Gives away the last of the ends, as far as they are at `point` or later.
static void give_ends(NewEnds *ends, Point point) {
    while (ends->count && ends->keys[ends->count - 1] >> 32 >= point) {
        uint32_t number = ~(uint32_t)ends->keys[--ends->count];
        Transfer *transfer = ends->transfers[number / 2];
        put_first(number % 2 ? &transfer->to : &transfer->from);
    }
}

static void distribute_mentions(FragmentGraph *graph, Piece *const *pieces) {
    NewEnds ends = add_transfers(graph, pieces);
    Mention *reversed = NULL;
    for (Mention *mention = graph->piece->mentions, *next; mention; reversed = mention, mention = next) {
        next = mention->next;
        mention->next = reversed;
    }
    const Fragment *fragments = graph->fragments.items;
    uint32_t index = graph->fragments.count - 1;
    for (Mention *mention = reversed, *next; mention; mention = next) {
        next = mention->next;
        give_ends(&ends, mention->point + 1);
        while (fragments[index].first > mention->point) index--;
        mention->piece = pieces[fragments[index].last >= mention->point ? index : REST];
        put_first(mention);
    }
    give_ends(&ends, 0);
}

// Gives the fragments from `index` on that make one run of one group to its piece. Returns the index after them.
static uint32_t extend_range(FragmentGraph *graph, Piece **pieces, uint32_t index) {
    Arena *arena = graph->allocator->arena;
    const Fragment *fragments = graph->fragments.items, *start = &fragments[index];
    Piece *piece = pieces[index++];
    while (index < graph->fragments.count && fragments[index].group == start->group &&
           fragments[index].first == fragments[index - 1].last + 1)
        pieces[index++] = piece;
    if (start->kind == FRAGMENT_REGION)
        range_append_part(arena, &piece->range, &graph->piece->range, start->first, fragments[index - 1].last);
    else if (start->group != REST)
        range_append(arena, &piece->range, start->first, fragments[index - 1].last);
    return index;
}

void assemble_groups(FragmentGraph *graph, Piece *rest) {
    Allocator *allocator = graph->allocator;
    uint32_t first_new = is_memory(rest) ? allocator->pieces.count : rest->index;
    Piece **pieces = NEW_UNINITIALIZED(graph->arena, Piece *, graph->fragments.count);
    pieces[REST] = rest;
    flatten_groups(graph);
    for (uint32_t index = FIRST_FRAGMENT; index < graph->fragments.count; index = extend_range(graph, pieces, index)) {
        uint32_t group = graph->fragments.items[index].group;
        pieces[index] = group == index ? create_piece(allocator, rest->variable) : pieces[group];
    }
    if (!is_memory(rest)) {
        Range taken = {0};
        for (uint32_t index = first_new + 1; index < allocator->pieces.count; index++)
            range_unite(graph->arena, &taken, &allocator->pieces.items[index]->range);
        rest->range = range_difference(allocator->arena, &graph->piece->range, &taken);
    }
    distribute_mentions(graph, pieces);
    graph->piece->is_split = true;
    for (uint32_t index = first_new; index < allocator->pieces.count; index++)
        measure_piece(allocator, allocator->pieces.items[index]);
}
