// Grows a lane graph from bundles: a scalar for each lane, which together become one vector.
#pragma once

#include "analysis/loops.h"
#include "opt/vector/block_memory.h"
#include "opt/vector/emit.h"

typedef struct {
    Value members[MOST_LANES];
    Node *node;
    bool replaces; // the members die unless something else uses them
} Bundle;

typedef struct {
    Emitter emitter;
    BlockMemory *memory;
    Graph graph;
    VECTOR(Bundle) bundles;
    unsigned grown;         // those, and the ones still growing
    const Loop *loop;       // that the block is in, if that has a preheader
    unsigned input_cost;    // of the loads
    uint32_t older_windows; // in the memory's list
} BundleTree;

BundleTree *create_bundle_tree(BlockMemory *memory, FactCache *facts, unsigned lanes);

Node *grow_bundle(BundleTree *tree, const Value *members);

// Once the graph's roots are listed: the cost of the scalars that die when each of `released` loses a use, less that
// of building the graph.
int tree_saving(BundleTree *tree, const Value *released, uint32_t count);

// For the newest tree, if it will not be built.
void discard_tree(BundleTree *tree);

// Makes the emitter ready to build before `place`, which comes after all members.
void start_building(BundleTree *tree, Value place);
