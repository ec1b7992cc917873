// A tree of bundles for straight-line vectorization. A bundle is one scalar for each lane, and becomes one vector.
#pragma once

#include "analysis/alias.h"
#include "opt/combine/builder.h"

enum { MOST_LANES = 16, MOST_BUNDLES = 40 };

typedef enum {
    BUNDLE_OPERATION, // the same operation in every lane, on other bundles
    BUNDLE_LOAD,      // adjoining memory, in any order
    BUNDLE_GATHER,    // the scalars stay, and are put into a vector
} BundleKind;

typedef struct Bundle {
    BundleKind kind;
    Value members[MOST_LANES];
    struct Bundle *inputs[3];
    int32_t elements[MOST_LANES]; // of a load: where each lane lies in memory
    Value last;                   // of a load: the member that runs last, where the vector is loaded
    Value vector;                 // once it is built
} Bundle;

typedef struct {
    Function *function;
    Aliasing *aliasing;
    const uint32_t *positions; // by value that is older than the pass, in its block
    uint32_t position_count;
    Block block;
    unsigned lanes;
    Bundle bundles[MOST_BUNDLES];
    uint32_t count;
} BundleTree;

// Whether the instruction is in the tree's block, and was there before the pass.
static inline bool is_original(const BundleTree *tree, Value value) {
    return value.index < tree->position_count && SAME(block_of(tree->function, value), tree->block);
}

// The one of the original `members`, a value for each lane, that runs last.
Value last_member(const BundleTree *tree, const Value *members);

// Whether the loads or stores `members` may all happen where the last of them does.
bool may_wait_for_last(BundleTree *tree, const Value *members);

// Starts the tree afresh, from a value for each lane. Returns the root.
Bundle *grow_bundles(BundleTree *tree, const Value *members, unsigned lanes);

// What building the tree costs, less the scalars that die when the root's members each lose a use.
int bundles_net_cost(const BundleTree *tree);

// The builder must stand after all the root's members.
Value build_bundle(BundleTree *tree, Bundle *bundle, Builder *builder);
