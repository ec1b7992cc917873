// A piece cut at every point where it could be split: a graph whose parts the splitter sorts into groups.
#pragma once

#include "codegen/allocate/allocator.h"

enum { IN_MEMORY = UINT32_MAX };

typedef enum {
    FRAGMENT_GAP,
    FRAGMENT_COPY,    // the step of a copy, which works on memory too
    FRAGMENT_OPERAND, // the step of another instruction; if that only reads the piece, just its first point
    FRAGMENT_TAIL,    // the second point of such a step: it is in memory, or in the register of the first
} FragmentKind;

// Consecutive points within one block.
typedef struct {
    Point first, last;
    Mention *mentions; // the piece's list, from the first that is not before this fragment
    FragmentKind kind;
    bool continues;    // the value comes from the fragment before it
    uint32_t group;    // a fragment of the same group, the fragment itself if it leads its group, or IN_MEMORY
    RegisterMask free; // for the splitter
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
    VECTOR(Fragment) fragments; // by increasing point
    VECTOR(Link) links;
} FragmentGraph;

#define FOR_EACH_MENTION_IN(mention, fragment)                                                                         \
    for (Mention *mention = (fragment)->mentions; mention && mention->point <= (fragment)->last;                       \
         mention = mention->next)

// Each fragment starts as a group of its own.
FragmentGraph cut_into_fragments(Allocator *allocator, Arena *arena, Piece *piece);

// The fragment that leads a fragment's group, or IN_MEMORY.
uint32_t group_of(FragmentGraph *graph, uint32_t fragment);

// Makes a piece of each group and a transfer of each link between groups. Returns the pieces by leading fragment.
Piece **assemble_groups(FragmentGraph *graph);
