// Minimum cuts, which say where reloads and stores cost least.
#pragma once

#include "base/vector.h"

typedef struct {
    float supply;   // the price of the node's being on the demand side
    float demand;   // the price of its being on the supply side
    uint32_t arcs;  // the first that ends here
    uint32_t visit; // the latest search that has reached it
    uint32_t via;   // and by which arc
    bool is_on_demand_side;
} CutNode;

typedef struct {
    uint32_t from, next;
    float room;
} CutArc;

typedef struct {
    Arena *arena;
    CutNode *nodes;
    uint32_t node_count;
    VECTOR(CutArc) arcs; // in opposite pairs; the first pair is unused
} Network;

Network create_network(Arena *arena, uint32_t node_count);

// `price` is paid if `from` ends on the supply side and `to` on the demand side.
void add_arc(Network *network, uint32_t from, uint32_t to, float price);

// Sets is_on_demand_side for the fewest nodes that give the lowest total price. A node whose supply is far above all
// other prices never gets there. The work is linear in the size of the network: where that is too little for an exact
// answer, the remaining nodes with a demand and no supply are put on the demand side.
void find_minimum_cut(Network *network);
