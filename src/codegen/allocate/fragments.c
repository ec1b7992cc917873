// Cuts a piece into fragments, and puts groups of them together as new pieces. Both take time in proportion to the
// piece's blocks and mentions.
#include "codegen/allocate/fragments.h"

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
    bool continues = index && vector_last(&graph->fragments).last + 1 == first &&
                     first != span_at(graph->allocator, first)->first && !is_redefined_at(cutter->mention, first);
    vector_push(graph->arena, &graph->fragments, (Fragment){first, last, cutter->mention, kind, continues, index});
    if (continues) vector_push(graph->arena, &graph->links, (Link){index - 1, index});
    while (cutter->mention && cutter->mention->point <= last) cutter->mention = cutter->mention->next;
}

// Whether the mention is an operand of an instruction or of a copy.
static bool is_in_instruction(const Mention *mention) {
    if (mention->kind != MENTION_TRANSFER) return mention->kind == MENTION_OPERAND;
    return mention->point / 2 == mention->other->point / 2 &&
           mention->other->piece->variable != mention->piece->variable;
}

// Adds the fragments of the step that `first` is in. Returns the point after them.
static Point add_instruction(Cutter *cutter, Point first, Point bound) {
    Point last = MIN(first | 1, bound);
    FragmentKind kind = FRAGMENT_COPY;
    bool writes = false;
    for (const Mention *mention = cutter->mention; mention && mention->point <= last; mention = mention->next) {
        if (mention->kind == MENTION_OPERAND) kind = FRAGMENT_OPERAND;
        writes |= mention->writes && is_in_instruction(mention);
    }
    bool has_tail = !writes && first != last;
    add_fragment(cutter, kind, first, has_tail ? first : last);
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
    if (last == span->last && first + 1 < last && span->block->successors.count > 1) {
        add_fragment(cutter, FRAGMENT_GAP, first, last - 2);
        first = last - 1;
    }
    if (first <= last) add_fragment(cutter, FRAGMENT_GAP, first, last);
}

// The last fragment that starts at or before `point`. It is most often just before `near`.
static uint32_t fragment_at(const FragmentGraph *graph, Point point, uint32_t near) {
    const Fragment *fragments = graph->fragments.items;
    if (near && fragments[near - 1].last == point) return near - 1;
    uint32_t low = 0;
    uint32_t high = graph->fragments.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(fragments[middle].first <= point ? &low : &high) = middle;
    }
    return low;
}

// Links the fragment at a label to the predecessors, except where a transfer brings the value.
static void link_predecessors(FragmentGraph *graph, uint32_t index, const BlockSpan *span) {
    Allocator *allocator = graph->allocator;
    allocator->stamp++;
    for (const Mention *mention = graph->fragments.items[index].mentions; mention && mention->point == span->first;
         mention = mention->next)
        span_at(allocator, mention->other->point)->stamp = allocator->stamp;
    for (uint32_t position = 0; position < span->block->predecessors.count; position++) {
        FlowEdge *edge = &span->in[position];
        if (edge->from->stamp == allocator->stamp) continue;
        uint32_t from = fragment_at(graph, edge->departure, index);
        ASSERT(graph->fragments.items[from].last >= edge->departure);
        vector_push(graph->arena, &graph->links, (Link){from, index, edge});
    }
}

FragmentGraph cut_into_fragments(Allocator *allocator, Arena *arena, Piece *piece) {
    FragmentGraph graph = {allocator, arena, piece};
    Cutter cutter = {&graph, piece->mentions};
    for (RunCursor run = {&piece->range}; next_run(&run);) {
        for (Point first = run.first; first <= run.last;) {
            const BlockSpan *span = span_at(allocator, first);
            cut_run(&cutter, span, first, MIN(run.last, span->last));
            first = span->last + 1;
        }
    }
    for (uint32_t index = 0; index < graph.fragments.count; index++) {
        Point first = graph.fragments.items[index].first;
        if (first == span_at(allocator, first)->first) link_predecessors(&graph, index, span_at(allocator, first));
    }
    return graph;
}

uint32_t group_of(FragmentGraph *graph, uint32_t fragment) {
    Fragment *fragments = graph->fragments.items;
    while (fragment != IN_MEMORY && fragments[fragment].group != fragment) {
        uint32_t parent = fragments[fragment].group;
        if (parent != IN_MEMORY) fragments[fragment].group = fragments[parent].group;
        fragment = parent;
    }
    return fragment;
}

// Adds a mention to a list that has the latest first.
static void insert_descending(Mention **list, Mention *mention) {
    while (*list && (*list)->point > mention->point) list = &(*list)->next;
    mention->next = *list;
    *list = mention;
}

// Returns the mentions of each fragment, the latest first, with those of the transfers between groups.
static Mention **distribute_mentions(FragmentGraph *graph) {
    const Fragment *fragments = graph->fragments.items;
    Mention **lists = NEW_ARRAY(graph->arena, Mention *, graph->fragments.count);
    uint32_t index = 0;
    for (Mention *mention = graph->piece->mentions, *next; mention; mention = next) {
        next = mention->next;
        while (fragments[index].last < mention->point) index++;
        insert_descending(&lists[index], mention);
    }
    FOR_EACH(link, &graph->links) {
        if (group_of(graph, link->from) == group_of(graph, link->to)) continue;
        Point from = link->edge ? link->edge->departure : fragments[link->from].last;
        Transfer transfer = create_transfer(graph->allocator, graph->piece->variable->register_class, from,
                                            fragments[link->to].first, link->edge);
        insert_descending(&lists[link->from], transfer.from);
        insert_descending(&lists[link->to], transfer.to);
    }
    return lists;
}

Piece **assemble_groups(FragmentGraph *graph) {
    Allocator *allocator = graph->allocator;
    Variable *variable = graph->piece->variable;
    uint32_t first_new = allocator->pieces.count;
    Piece **pieces = NEW_ARRAY(graph->arena, Piece *, graph->fragments.count);
    for (uint32_t index = 0; index < graph->fragments.count; index++) {
        uint32_t group = group_of(graph, index);
        if (group == IN_MEMORY) continue;
        if (!pieces[group]) pieces[group] = create_piece(allocator, variable);
        range_append(allocator->arena, &pieces[group]->range, graph->fragments.items[index].first,
                     graph->fragments.items[index].last);
    }
    Mention **lists = distribute_mentions(graph);
    for (uint32_t index = graph->fragments.count; index--;) {
        uint32_t group = group_of(graph, index);
        for (Mention *mention = lists[index], *next; mention; mention = next) {
            next = mention->next;
            mention->piece = group == IN_MEMORY ? memory_of(allocator, variable) : pieces[group];
            mention->next = mention->piece->mentions;
            mention->piece->mentions = mention;
        }
    }
    graph->piece->is_split = true;
    for (uint32_t index = first_new; index < allocator->pieces.count; index++)
        measure_piece(allocator, allocator->pieces.items[index]);
    return pieces;
}
