// Finds a minimum cut by augmenting paths, searched breadth first and backwards from each demand. The nodes of a
// search that meets no supply are on the demand side for good, and later searches pass them by. In the graphs of live
// ranges supplies are near, so searches are short.
#include "codegen/allocate/cut.h"

enum { STEPS_PER_ARC = 16, NO_NODE = UINT32_MAX };

typedef struct {
    Network *network;
    uint32_t *reached;
    uint32_t reached_count;
    uint32_t visit;
    int64_t budget;
} Search;

Network create_network(Arena *arena, uint32_t node_count) {
    Network network = {arena, NEW_ARRAY(arena, CutNode, node_count), node_count};
    vector_reserve(arena, &network.arcs, 3 * node_count + 2);
    network.arcs.count = 2;
    return network;
}

static void add_half_arc(Network *network, uint32_t from, uint32_t to, float room) {
    vector_push(network->arena, &network->arcs, (CutArc){from, network->nodes[to].arcs, room});
    network->nodes[to].arcs = network->arcs.count - 1;
}

void add_arc(Network *network, uint32_t from, uint32_t to, float price) {
    add_half_arc(network, from, to, price);
    add_half_arc(network, to, from, 0);
}

static uint32_t find_supply(Search *search, uint32_t start) {
    CutNode *nodes = search->network->nodes;
    const CutArc *arcs = search->network->arcs.items;
    nodes[start].visit = ++search->visit;
    search->reached[0] = start;
    search->reached_count = 1;
    if (nodes[start].supply > 0) return start;
    for (uint32_t next = 0; next < search->reached_count; next++) {
        for (uint32_t arc = nodes[search->reached[next]].arcs; arc; arc = arcs[arc].next) {
            CutNode *node = &nodes[arcs[arc].from];
            search->budget--;
            if (arcs[arc].room <= 0 || node->visit == search->visit || node->is_on_demand_side) continue;
            node->visit = search->visit;
            node->via = arc;
            if (node->supply > 0) return arcs[arc].from;
            search->reached[search->reached_count++] = arcs[arc].from;
        }
    }
    return NO_NODE;
}

static void augment(Network *network, uint32_t source, uint32_t sink) {
    CutNode *nodes = network->nodes;
    CutArc *arcs = network->arcs.items;
    float amount = MIN(nodes[source].supply, nodes[sink].demand);
    for (uint32_t node = source; node != sink; node = arcs[nodes[node].via ^ 1].from)
        amount = MIN(amount, arcs[nodes[node].via].room);
    nodes[source].supply -= amount;
    nodes[sink].demand -= amount;
    for (uint32_t node = source; node != sink; node = arcs[nodes[node].via ^ 1].from) {
        arcs[nodes[node].via].room -= amount;
        arcs[nodes[node].via ^ 1].room += amount;
    }
}

void find_minimum_cut(Network *network) {
    Search search = {network, NEW_UNINITIALIZED(network->arena, uint32_t, network->node_count),
                     .budget = (int64_t)STEPS_PER_ARC * (network->arcs.count + 64)};
    for (uint32_t sink = 0; sink < network->node_count; sink++) {
        CutNode *node = &network->nodes[sink];
        while (node->demand > 0 && !node->is_on_demand_side && search.budget > 0) {
            uint32_t source = find_supply(&search, sink);
            if (source != NO_NODE) {
                augment(network, source, sink);
                continue;
            }
            for (uint32_t index = 0; index < search.reached_count; index++)
                network->nodes[search.reached[index]].is_on_demand_side = true;
        }
        node->is_on_demand_side |= node->demand > 0 && node->supply <= 0;
    }
}
