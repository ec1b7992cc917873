// A piece cut, within some of its blocks, at every point where it could be split. The splitter sorts the fragments
// into groups.
#pragma once

#include "codegen/allocate/allocator.h"

// The first fragment, and its group, stand for all of the piece outside the chosen blocks. It has no points.
enum { REST, FIRST_FRAGMENT };

typedef enum {
    FRAGMENT_GAP,
    FRAGMENT_COPY,    // the step of a copy, which works on memory too
    FRAGMENT_OPERAND, // the step of another instruction; if that only reads the piece, just its first point
    FRAGMENT_TAIL,    // the second point of such a step: it is in memory, or in the register of the first
    FRAGMENT_REGION,  // all that the piece has of several whole blocks
} FragmentKind;

// Consecutive points within one block, unless it is a region.
typedef struct {
    Point first, last;
    Mention *mentions; // the piece's list, from the first that is not before this fragment
    uint8_t kind;
    bool is_mentioned;
    bool continues;    // the value comes from the fragment before it
    uint32_t group;    // an earlier fragment of the same group, or the fragment itself if it leads its group
    RegisterMask free; // those that its operands allow, until the splitter narrows them
} Fragment;

// The value flows from one fragment to another.
typedef struct {
    uint32_t from, to;
    FlowEdge *edge; // or null within a block
} Link;

typedef struct {
    Allocator *allocator;
    Arena *arena;
    Piece *piece;
    uint32_t stamp;             // of the chosen blocks
    VECTOR(uint64_t) blocks;    // their first points
    VECTOR(Fragment) fragments; // by increasing point
    VECTOR(Link) links;
} FragmentGraph;

#define FOR_EACH_MENTION_IN(mention, fragment)                                                                         \
    for (Mention *mention = (fragment)->mentions; mention && mention->point <= (fragment)->last;                       \
         mention = mention->next)

// A graph with no block chosen yet.
static inline FragmentGraph start_fragments(Allocator *allocator, Arena *arena, Piece *piece) {
    return (FragmentGraph){allocator, arena, piece, ++allocator->stamp};
}

// Returns whether the block is new to the graph.
static inline bool choose_block(FragmentGraph *graph, BlockSpan *span) {
    if (span->stamp == graph->stamp) return false;
    span->stamp = graph->stamp;
    span->open_units = 0;
    vector_push(graph->arena, &graph->blocks, span->first);
    return true;
}

// Each fragment starts as a group of its own.
void cut_into_fragments(FragmentGraph *graph);

// The coarse way to fill a graph: makes one fragment of the blocks from `first` to `last`, which follow all others.
void add_region(FragmentGraph *graph, Point first, Point last);
void link_regions(FragmentGraph *graph);

// Makes each fragment name the leader of its group.
static inline void flatten_groups(FragmentGraph *graph) {
    FOR_EACH(fragment, &graph->fragments) fragment->group = graph->fragments.items[fragment->group].group;
}

// The fragment that leads a fragment's group. Paths are short, and the first steps take no branch.
static inline uint32_t group_of(FragmentGraph *graph, uint32_t fragment) {
    Fragment *fragments = graph->fragments.items;
    uint32_t leader = fragments[fragments[fragment].group].group;
    while (UNLIKELY(fragments[leader].group != leader))
        leader = fragments[leader].group = fragments[fragments[leader].group].group;
    return fragments[fragment].group = leader;
}

static inline void join_groups(FragmentGraph *graph, uint32_t a, uint32_t b) {
    a = group_of(graph, a);
    b = group_of(graph, b);
    if (a > b) SWAP(a, b);
    graph->fragments.items[b].group = a;
    graph->fragments.items[a].free &= graph->fragments.items[b].free;
}

// Makes a piece of each group and a transfer of each link between groups. The rest goes to `rest`, which is a new
// piece or the variable's memory.
void assemble_groups(FragmentGraph *graph, Piece *rest);
