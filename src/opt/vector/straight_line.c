// Superword-level vectorization. The seeds are runs of stores to adjoining memory, and the leaves of a tree of one
// associative operation. A tree of bundles grows from each, widest first, and is built if it is cheaper than the
// scalars that it replaces. Each block costs a sort of its stores and bounded work for each seed.
#include <stdlib.h>

#include "ir/effects.h"
#include "opt/vector/bundles.h"
#include "opt/vector/cost.h"
#include "opt/vector/vector.h"
#include "target/target.h"

enum { NARROWEST_VECTOR = 64, FEWEST_LEAVES = 4, MOST_LEAVES = 64, DEEPEST_LEAF = 6 };

// A store or a leaf, with the address that orders it among the others.
typedef struct {
    Value value;
    Address address;
} Seed;

static int compare_numbers(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

static int compare_seeds(const void *left, const void *right) {
    const Seed *a = left;
    const Seed *b = right;
    int order = compare_numbers(a->address.root.index, b->address.root.index);
    if (!order) order = compare_numbers(a->address.index.index, b->address.index.index);
    if (!order) order = compare_numbers(a->address.offset, b->address.offset);
    return order ? order : compare_numbers(a->value.index, b->value.index);
}

static unsigned widest_lanes(const Function *function, unsigned lane_width, uint32_t available) {
    return MIN(MIN(function->target->vector_bits / lane_width, 1U << (bit_length(available) - 1)),
               (unsigned)MOST_LANES);
}

static bool vectorize_stores(BundleTree *tree, const Seed *seeds, unsigned lanes) {
    Function *function = tree->function;
    Value stores[MOST_LANES];
    Value values[MOST_LANES];
    for (unsigned lane = 0; lane < lanes; lane++) {
        stores[lane] = seeds[lane].value;
        values[lane] = operand(function, stores[lane], 1);
    }
    Bundle *root = grow_bundles(tree, values, lanes);
    int cost = bundles_net_cost(tree) + (int)vector_cost(function, stores[0], lanes);
    if (cost >= (int)(lanes * scalar_cost(function, stores[0])) || !may_wait_for_last(tree, stores)) return false;
    Builder builder = builder_before(function, last_member(tree, stores));
    Instruction store = *instruction_of(function, stores[0]);
    store.operands[1] = build_bundle(tree, root, &builder);
    build(&builder, store);
    for (unsigned lane = 0; lane < lanes; lane++) erase_instruction(function, stores[lane]);
    for (unsigned lane = 0; lane < lanes; lane++) erase_if_dead(function, values[lane]);
    return true;
}

static Type stored_type(const Function *function, Value store) {
    return type_of(function, operand(function, store, 1));
}

static uint32_t run_length(const Function *function, const Seed *seeds, uint32_t count) {
    Type type = stored_type(function, seeds->value);
    uint32_t length = 1;
    while (length < MIN(count, (uint32_t)MOST_LANES) && SAME(stored_type(function, seeds[length].value), type) &&
           have_same_base(&seeds->address, &seeds[length].address) &&
           address_distance(function, &seeds->address, &seeds[length].address) == length * type_width(type) / 8)
        length++;
    return length;
}

// Returns how many stores became one, or 0.
static uint32_t vectorize_run(BundleTree *tree, const Seed *seeds, uint32_t count) {
    unsigned width = type_width(stored_type(tree->function, seeds->value));
    for (unsigned lanes = widest_lanes(tree->function, width, run_length(tree->function, seeds, count));
         lanes > 1 && lanes * width >= NARROWEST_VECTOR; lanes /= 2)
        if (vectorize_stores(tree, seeds, lanes)) return lanes;
    return 0;
}

static bool vectorize_block_stores(BundleTree *tree) {
    Function *function = tree->function;
    VECTOR(Seed) seeds = {0};
    FOR_EACH_INSTRUCTION(value, function, tree->block)
        if (opcode_of(function, value) == OP_STORE && access_is_plain(instruction_of(function, value)) &&
            is_lane_type(stored_type(function, value)))
            vector_push(function->scratch, &seeds, (Seed){value, known_location(tree->aliasing, value)->address});
    if (seeds.count < 2) return false;
    qsort(seeds.items, seeds.count, sizeof(Seed), compare_seeds);
    bool changed = false;
    for (uint32_t first = 0; first < seeds.count;) {
        uint32_t taken = vectorize_run(tree, seeds.items + first, seeds.count - first);
        changed |= taken != 0;
        first += MAX(taken, 1U);
    }
    return changed;
}

typedef struct {
    Seed leaves[MOST_LEAVES]; // those that stem from a load
    uint32_t leaf_count;
    Value others[MOST_LEAVES];
    uint32_t other_count;
} Reduction;

static bool is_associative(Opcode opcode) {
    return opcode == OP_ADD || (opcode >= OP_AND && opcode <= OP_XOR) || (opcode >= OP_SMIN && opcode <= OP_UMAX);
}

static void add_leaf(BundleTree *tree, Reduction *reduction, Value leaf) {
    const Function *function = tree->function;
    Value load = leaf;
    for (unsigned depth = 0; depth < DEEPEST_LEAF && opcode_has(opcode_of(function, load), TRAIT_PURE); depth++)
        load = operand(function, load, 0);
    if (opcode_of(function, load) == OP_LOAD && is_original(tree, load))
        reduction->leaves[reduction->leaf_count++] = (Seed){leaf, known_location(tree->aliasing, load)->address};
    else
        reduction->others[reduction->other_count++] = leaf;
}

// Marks the inner nodes, so that none is tried as a root again.
static void find_leaves(BundleTree *tree, Value root, Reduction *reduction, bool *is_inner) {
    const Function *function = tree->function;
    Value pending[MOST_LEAVES] = {operand(function, root, 0), operand(function, root, 1)};
    for (uint32_t count = 2; count;) {
        Value value = pending[--count];
        if (opcode_of(function, value) != opcode_of(function, root) || use_count(function, value) > 1 ||
            !is_original(tree, value) || reduction->leaf_count + reduction->other_count + count + 2 > MOST_LEAVES) {
            add_leaf(tree, reduction, value);
            continue;
        }
        is_inner[value.index] = true;
        FOR_EACH_OPERAND(input, function, value) pending[count++] = input;
    }
}

// Builds a vector of each `lanes` leaves for as long as that pays, and joins them. Returns how many leaves that took.
static uint32_t join_leaves(BundleTree *tree, Value root, const Reduction *reduction, unsigned lanes, Value *vector) {
    Function *function = tree->function;
    Opcode opcode = opcode_of(function, root);
    Type type = vector_type(type_of(function, root), lanes);
    Builder builder = builder_before(function, root);
    uint32_t taken = 0;
    for (; taken + lanes <= reduction->leaf_count; taken += lanes) {
        Value members[MOST_LANES];
        for (unsigned lane = 0; lane < lanes; lane++) members[lane] = reduction->leaves[taken + lane].value;
        Bundle *bundle = grow_bundles(tree, members, lanes);
        int cost = bundles_net_cost(tree) + (int)lane_operation_cost(function, taken ? opcode : OP_REDUCE, type);
        if (cost >= (int)((lanes - !taken) * scalar_cost(function, root))) break;
        Value part = build_bundle(tree, bundle, &builder);
        *vector = taken ? build_binary(&builder, opcode, *vector, part) : part;
    }
    return taken;
}

static bool vectorize_reduction(BundleTree *tree, Value root, bool *is_inner) {
    Function *function = tree->function;
    Reduction reduction;
    reduction.leaf_count = reduction.other_count = 0;
    find_leaves(tree, root, &reduction, is_inner);
    if (reduction.leaf_count < FEWEST_LEAVES) return false;
    qsort(reduction.leaves, reduction.leaf_count, sizeof(Seed), compare_seeds);
    Value vector = NO_VALUE;
    uint32_t taken = 0;
    // The leaves may be widened from narrow loads, so the vector may take two registers.
    unsigned width = MAX(type_width(type_of(function, root)) / 2, 8U);
    for (unsigned lanes = widest_lanes(function, width, reduction.leaf_count); !taken && lanes >= FEWEST_LEAVES;
         lanes /= 2)
        taken = join_leaves(tree, root, &reduction, lanes, &vector);
    if (!taken) return false;
    Opcode opcode = opcode_of(function, root);
    Builder builder = builder_before(function, root);
    Value result = build(
        &builder, (Instruction){OP_REDUCE, (uint8_t)opcode, .type = type_of(function, root), .operands = {vector}});
    while (taken < reduction.leaf_count)
        result = build_binary(&builder, opcode, result, reduction.leaves[taken++].value);
    while (reduction.other_count)
        result = build_binary(&builder, opcode, result, reduction.others[--reduction.other_count]);
    Value inputs[] = {operand(function, root, 0), operand(function, root, 1)};
    replace_value(function, root, result);
    for (size_t position = 0; position < COUNT_OF(inputs); position++) erase_if_dead(function, inputs[position]);
    return true;
}

bool vectorize_straight_lines(Function *function) {
    if (!function->target->vector_bits || function_has(function, FUNCTION_NOIMPLICITFLOAT)) return false;
    uint32_t *positions = NEW_UNINITIALIZED(function->scratch, uint32_t, function->value_count);
    bool *is_inner = NEW_ARRAY(function->scratch, bool, function->value_count);
    Aliasing aliasing = {function};
    BundleTree tree = {function, &aliasing, positions, function->value_count};
    bool changed = false;
    FOR_EACH_BLOCK(block, function) {
        tree.block = block;
        uint32_t position = 0;
        FOR_EACH_INSTRUCTION(value, function, block) positions[value.index] = position++;
        changed |= vectorize_block_stores(&tree);
        FOR_EACH_INSTRUCTION_REVERSE(value, function, block)
            if (is_associative(opcode_of(function, value)) && is_original(&tree, value) && !is_inner[value.index] &&
                is_lane_type(type_of(function, value)))
                changed |= vectorize_reduction(&tree, value, is_inner);
    }
    return changed;
}
