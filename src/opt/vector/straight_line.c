// Superword-level vectorization. The seeds are runs of stores to adjoining memory, and the leaves of a tree of one
// associative operation. A lane graph grows from each, widest first, and is built if it is cheaper than the scalars
// that it replaces. A block with seeds costs a sort of its accesses, and bounded work for each seed.
#include "ir/effects.h"
#include "opt/vector/bundles.h"
#include "opt/vector/cost.h"
#include "opt/vector/vector.h"

enum { FEWEST_LEAVES = 4, MOST_LEAVES = 128, DEEPEST_LEAF = 6 };

typedef struct {
    Function *function;
    Aliasing aliasing;
    FactCache facts;
    BlockMemory memory;   // of the current block
    unsigned fewest_bits; // of a vector that is stored
    ValueVector released; // erased at the end if they are dead, so that each block's survey stays true
} Lines;

static void enter_block(Lines *lines, Block block) {
    lines->memory = (BlockMemory){lines->function, &lines->aliasing, block};
}

// Erases what is dead, so that the next tree sees true use counts. Loads wait, as they mark places in the block.
static void release(Lines *lines, Value value) {
    Function *function = lines->function;
    uint32_t first = lines->released.count;
    vector_push(function->scratch, &lines->released, value);
    for (uint32_t index = first; index < lines->released.count; index++) {
        Value next = lines->released.items[index];
        if (use_count(function, next) || !opcode_has(opcode_of(function, next), TRAIT_PURE)) continue;
        FOR_EACH_OPERAND(input, function, next) vector_push(function->scratch, &lines->released, input);
        erase_instruction(function, next);
    }
}

static bool vectorize_stores(Lines *lines, const Placed *seeds, unsigned lanes) {
    Function *function = lines->function;
    Value stores[MOST_LANES], values[MOST_LANES];
    for (unsigned lane = 0; lane < lanes; lane++) {
        stores[lane] = seeds[lane].value;
        values[lane] = operand(function, stores[lane], 1);
    }
    survey_block_memory(&lines->memory);
    Value last = place_for_stores(&lines->memory, stores, lanes);
    if (!last.index) return false;
    BundleTree *tree = create_bundle_tree(&lines->memory, &lines->facts, lanes);
    Root root = {grow_bundle(tree, values), type_width(seeds->type)};
    vector_push(function->scratch, &tree->graph.roots, root);
    if (tree_saving(tree, values, lanes) + (int)lanes <=
        (int)access_cost(function, true, seeds->type, lanes, 1, 1) + 1) {
        discard_tree(tree);
        return false;
    }
    start_building(tree, last);
    Instruction store = *instruction_of(function, stores[0]);
    store.operands[1] = lanes_of(&tree->emitter, root.node, root.width);
    note_joined_store(&lines->memory, last, build(&tree->emitter.body, store));
    for (unsigned lane = 0; lane < lanes; lane++) erase_instruction(function, stores[lane]);
    for (unsigned lane = 0; lane < lanes; lane++) release(lines, values[lane]);
    return true;
}

static uint32_t run_length(const Function *function, const Placed *seeds, uint32_t count) {
    uint32_t length = 1;
    while (length < MIN(count, (uint32_t)MOST_LANES) && SAME(seeds[length].type, seeds->type) &&
           have_same_base(&seeds->address, &seeds[length].address) &&
           address_distance(function, &seeds->address, &seeds[length].address) == length * type_width(seeds->type) / 8)
        length++;
    return length;
}

// Returns how many stores are dealt with.
static uint32_t vectorize_run(Lines *lines, const Placed *seeds, uint32_t count) {
    unsigned width = type_width(seeds->type);
    unsigned most = 1U << (bit_length(run_length(lines->function, seeds, count)) - 1);
    for (unsigned lanes = MIN(most, register_bits(lines->function) / width);
         lanes > 1 && lanes * width >= lines->fewest_bits; lanes /= 2)
        if (vectorize_stores(lines, seeds, lanes)) return lanes;
    return 1;
}

static void vectorize_block_stores(Lines *lines, const ValueVector *stores) {
    Function *function = lines->function;
    VECTOR(Placed) seeds = {0};
    FOR_EACH(store, stores) {
        Type type = type_of(function, operand(function, *store, 1));
        if (access_is_plain(instruction_of(function, *store)) && is_lane_type(type))
            vector_push(function->scratch, &seeds,
                        (Placed){*store, known_location(&lines->aliasing, *store)->address, type});
    }
    sort_by_address(seeds.items, seeds.count);
    for (uint32_t first = 0; first + 1 < seeds.count;)
        first += vectorize_run(lines, seeds.items + first, seeds.count - first);
}

// A tree of one associative operation.
typedef struct {
    Value root;
    Placed leaves[MOST_LEAVES]; // those that stem from a load
    uint32_t leaf_count;
    Value others[MOST_LEAVES];
    uint32_t other_count;
    unsigned narrowest; // of those loads
} Chain;

static bool is_associative(const Function *function, Value value) {
    const Instruction *instruction = instruction_of(function, value);
    Opcode opcode = instruction->opcode;
    if (opcode == OP_ADD || packs_lanes(function)) return opcode == OP_ADD;
    if (opcode == OP_FADD) return has_float_freedoms(instruction);
    return (opcode >= OP_AND && opcode <= OP_XOR) || (opcode >= OP_SMIN && opcode <= OP_UMAX);
}

static bool continues_chain(const Function *function, Value root, Value value) {
    return opcode_of(function, value) == opcode_of(function, root) && use_count(function, value) == 1 &&
           SAME(block_of(function, value), block_of(function, root)) && is_associative(function, value);
}

static void add_leaf(const Function *function, Chain *chain, Value leaf) {
    Value load = leaf;
    for (unsigned depth = 0; depth < DEEPEST_LEAF && opcode_has(opcode_of(function, load), TRAIT_PURE); depth++) {
        bool is_other = operand_count(function, load) > 1 &&
                        !SAME(block_of(function, operand(function, load, 0)), block_of(function, leaf));
        load = operand(function, load, is_other);
    }
    Type type = type_of(function, load);
    if (opcode_of(function, load) != OP_LOAD || !SAME(block_of(function, load), block_of(function, chain->root)) ||
        !is_lane_type(type) || type_width(type) >= register_bits(function)) {
        chain->others[chain->other_count++] = leaf;
        return;
    }
    chain->narrowest = MIN(chain->narrowest, type_width(type));
    chain->leaves[chain->leaf_count++] = (Placed){leaf, {load}};
}

// Marks the inner nodes, so that none is tried as a root again. A leaf's address has just its load, as the root.
static void find_leaves(const Function *function, Chain *chain, IntegerMap *inner) {
    Value pending[MOST_LEAVES];
    pending[0] = operand(function, chain->root, 0);
    pending[1] = operand(function, chain->root, 1);
    for (uint32_t count = 2; count;) {
        Value value = pending[--count];
        if (!continues_chain(function, chain->root, value) ||
            chain->leaf_count + chain->other_count + count + 2 > MOST_LEAVES) {
            add_leaf(function, chain, value);
            continue;
        }
        *integer_map_slot(function->scratch, inner, value.index) = true;
        FOR_EACH_OPERAND(input, function, value) pending[count++] = input;
    }
}

// A tree whose total joins as many leaves as fill its lanes. `saving` is what that gains.
static BundleTree *grow_total(Lines *lines, const Chain *chain, unsigned lanes, int *saving) {
    Function *function = lines->function;
    BundleTree *tree = create_bundle_tree(&lines->memory, &lines->facts, lanes);
    Graph *graph = &tree->graph;
    Total *total = NEW(function->scratch, Total);
    *total = (Total){opcode_of(function, chain->root), type_of(function, chain->root)};
    Instruction join = *instruction_of(function, chain->root);
    Value leaves[MOST_LEAVES];
    uint32_t count = chain->leaf_count / lanes * lanes;
    for (uint32_t index = 0; index < count; index++) leaves[index] = chain->leaves[index].value;
    for (uint32_t first = 0; first < count; first += lanes) {
        Node *term = grow_bundle(tree, leaves + first);
        total->term = first ? lift_instruction(graph, &join, total->type, (Node *[3]){total->term, term}) : term;
    }
    if (total->join == OP_UMIN || total->join == OP_UMAX || total->join == OP_SMIN || total->join == OP_SMAX)
        total->term =
            extended_node(graph, total->term, (Fit){(uint8_t)type_width(total->type), total->join <= OP_SMAX});
    graph->has_failed |= (total->join == OP_UMIN || total->join == OP_UMAX) && total->term->low < 0;
    vector_push(function->scratch, &graph->totals, total);
    *saving = tree_saving(tree, leaves, count) + (int)((count - 1) * scalar_cost(function, chain->root));
    return tree;
}

static void build_total(Lines *lines, const Chain *chain, BundleTree *tree) {
    Function *function = lines->function;
    Builder *builder = &tree->emitter.body;
    Total *total = tree->graph.totals.items[0];
    unsigned flags = type_is_float(total->type) ? instruction_of(function, chain->root)->flags : 0;
    start_building(tree, chain->root);
    start_total(&tree->emitter, total);
    add_to_total(&tree->emitter, total);
    Value result = finish_total(builder, total);
    for (uint32_t index = chain->leaf_count / tree->emitter.lanes * tree->emitter.lanes; index < chain->leaf_count;
         index++)
        result = build_flagged(builder, total->join, flags, result, chain->leaves[index].value);
    for (uint32_t index = chain->other_count; index--;)
        result = build_flagged(builder, total->join, flags, result, chain->others[index]);
    Value inputs[] = {operand(function, chain->root, 0), operand(function, chain->root, 1)};
    replace_value(function, chain->root, result);
    for (size_t position = 0; position < COUNT_OF(inputs); position++) release(lines, inputs[position]);
}

static void vectorize_chain(Lines *lines, Value root, IntegerMap *inner) {
    Function *function = lines->function;
    Chain chain;
    chain.root = root;
    chain.leaf_count = chain.other_count = 0;
    chain.narrowest = 64;
    find_leaves(function, &chain, inner);
    if (chain.leaf_count < FEWEST_LEAVES) return;
    for (Placed *leaf = chain.leaves; leaf < chain.leaves + chain.leaf_count; leaf++)
        leaf->address = known_location(&lines->aliasing, leaf->address.root)->address;
    sort_by_address(chain.leaves, chain.leaf_count);
    unsigned most = register_bits(function) / chain.narrowest, best_lanes = 0;
    int best = 0, saving;
    for (unsigned lanes = packs_lanes(function) ? most : FEWEST_LEAVES; lanes <= MIN(most, chain.leaf_count);
         lanes *= 2) {
        discard_tree(grow_total(lines, &chain, lanes, &saving));
        if (saving <= best) continue;
        best = saving;
        best_lanes = lanes;
    }
    if (best_lanes) build_total(lines, &chain, grow_total(lines, &chain, best_lanes, &saving));
}

// Lists the block's stores, and the operations that may end a chain of three or more.
static void find_seeds(const Function *function, Block block, ValueVector *stores, ValueVector *roots) {
    stores->count = roots->count = 0;
    unsigned loads = 0;
    FOR_EACH_INSTRUCTION(value, function, block) {
        Opcode opcode = opcode_of(function, value);
        loads += opcode == OP_LOAD;
        if (opcode == OP_STORE && !packs_lanes(function)) vector_push(function->scratch, stores, value);
        if (loads >= FEWEST_LEAVES && is_associative(function, value) && is_lane_type(type_of(function, value)) &&
            (continues_chain(function, value, operand(function, value, 0)) ||
             continues_chain(function, value, operand(function, value, 1))))
            vector_push(function->scratch, roots, value);
    }
}

static bool finish(Lines *lines) {
    FOR_EACH(value, &lines->released) erase_if_dead(lines->function, resolve(lines->function, *value));
    return lines->released.count;
}

bool vectorize_straight_lines(Function *function) {
    if (!has_lanes(function)) return false;
    Lines lines = {function, {function}, .fewest_bits = register_bits(function) / 2};
    ValueVector stores = {0}, roots = {0};
    IntegerMap inner = {0};
    FOR_EACH_BLOCK(block, function) {
        find_seeds(function, block, &stores, &roots);
        if (stores.count < 2 && !roots.count) continue;
        enter_block(&lines, block);
        if (stores.count > 1) vectorize_block_stores(&lines, &stores);
        while (roots.count) {
            Value root = vector_pop(&roots);
            if (is_associative(function, root) && !integer_map_get(&inner, root.index))
                vectorize_chain(&lines, root, &inner);
        }
    }
    return finish(&lines);
}

bool vectorize_whole_registers(Function *function, Block block) {
    Lines lines = {function, {function}, .fewest_bits = register_bits(function)};
    ValueVector stores = {0}, roots = {0};
    find_seeds(function, block, &stores, &roots);
    enter_block(&lines, block);
    vectorize_block_stores(&lines, &stores);
    return finish(&lines);
}
