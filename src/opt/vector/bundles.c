// Grows, prices and builds trees of bundles. Loads stay where their last member was and all else is pure, so nothing
// needs scheduling; a scalar that has other users simply stays. The tree's size bounds the work and the recursion.
#include "opt/vector/bundles.h"

#include "analysis/users.h"
#include "ir/effects.h"
#include "opt/scalar/equality.h"
#include "opt/vector/cost.h"
#include "opt/vector/shuffles.h"

enum { FARTHEST_WAIT = 256 };

Value last_member(const BundleTree *tree, const Value *members) {
    Value last = members[0];
    for (unsigned lane = 1; lane < tree->lanes; lane++)
        if (tree->positions[members[lane].index] > tree->positions[last.index]) last = members[lane];
    return last;
}

bool may_wait_for_last(BundleTree *tree, const Value *members) {
    const Function *function = tree->function;
    Value last = last_member(tree, members);
    bool stores = opcode_of(function, last) == OP_STORE;
    for (unsigned lane = 0; lane < tree->lanes; lane++) {
        if (tree->positions[last.index] - tree->positions[members[lane].index] > FARTHEST_WAIT) return false;
        Location location = accessed_location(tree->aliasing, members[lane]);
        for (Value value = members[lane]; !SAME(value, last);) {
            value = next_instruction(function, value);
            if (!touches_memory(opcode_of(function, value))) continue;
            if (may_write_location(tree->aliasing, value, &location)) return false;
            if (stores && (!always_continues(function, value) || may_read_location(tree->aliasing, value, &location)))
                return false;
        }
    }
    return true;
}

static Type bundle_type(const BundleTree *tree, const Bundle *bundle) {
    return vector_type(type_of(tree->function, bundle->members[0]), tree->lanes);
}

static bool is_isomorphic(const BundleTree *tree, const Value *members) {
    for (unsigned lane = 0; lane < tree->lanes; lane++)
        if (!is_original(tree, members[lane]) || holds_value(members, lane, members[lane]) ||
            !have_same_operation(tree->function, members[0], members[lane]) ||
            vector_cost(tree->function, members[lane], tree->lanes) == NOT_VECTORIZABLE)
            return false;
    return true;
}

static bool find_elements(BundleTree *tree, Bundle *bundle) {
    Location first = accessed_location(tree->aliasing, bundle->members[0]);
    int64_t distances[MOST_LANES];
    int64_t lowest = 0;
    for (unsigned lane = 0; lane < tree->lanes; lane++) {
        const Address *address = &known_location(tree->aliasing, bundle->members[lane])->address;
        if (!have_same_base(address, &first.address)) return false;
        distances[lane] = address_distance(tree->function, &first.address, address);
        lowest = MIN(lowest, distances[lane]);
    }
    uint64_t seen = 0;
    for (unsigned lane = 0; lane < tree->lanes; lane++) {
        uint64_t offset = (uint64_t)distances[lane] - (uint64_t)lowest;
        if (offset % first.size || offset / first.size >= tree->lanes) return false;
        bundle->elements[lane] = (int32_t)(offset / first.size);
        seen |= UINT64_C(1) << bundle->elements[lane];
    }
    return seen == low_mask(tree->lanes);
}

// How well two values would go together in a bundle, judged a few instructions deep.
static unsigned likeness(BundleTree *tree, Value a, Value b, unsigned depth) {
    const Function *function = tree->function;
    if (SAME(a, b)) return 2;
    if (opcode_of(function, a) != opcode_of(function, b)) return 0;
    if (opcode_of(function, a) == OP_LOAD) {
        Address address = known_location(tree->aliasing, a)->address;
        return have_same_base(&address, &known_location(tree->aliasing, b)->address) ? 3 : 1;
    }
    if (!depth || !opcode_has(opcode_of(function, a), TRAIT_PURE)) return 1;
    return 1 + likeness(tree, operand(function, a, 0), operand(function, b, 0), depth - 1);
}

static void align_commuted_lanes(BundleTree *tree, Value *left, Value *right) {
    for (unsigned lane = 1; lane < tree->lanes; lane++)
        if (likeness(tree, left[0], right[lane], 2) + likeness(tree, right[0], left[lane], 2) >
            likeness(tree, left[0], left[lane], 2) + likeness(tree, right[0], right[lane], 2))
            SWAP(left[lane], right[lane]);
}

// `reserved` bundles must stay free for the inputs that are still to come.
static Bundle *add_bundle(BundleTree *tree, const Value *members, uint32_t reserved) {
    const Function *function = tree->function;
    size_t size = tree->lanes * sizeof *members;
    for (Bundle *bundle = tree->bundles; bundle < tree->bundles + tree->count; bundle++)
        if (!memcmp(bundle->members, members, size)) return bundle;
    Bundle *bundle = &tree->bundles[tree->count++];
    *bundle = (Bundle){BUNDLE_GATHER};
    memcpy(bundle->members, members, size);
    if (!is_isomorphic(tree, members)) return bundle;
    if (opcode_of(function, members[0]) == OP_LOAD) {
        bundle->last = last_member(tree, members);
        if (find_elements(tree, bundle) && may_wait_for_last(tree, members)) bundle->kind = BUNDLE_LOAD;
        return bundle;
    }
    uint32_t count = operand_count(function, members[0]);
    if (tree->count + reserved + count > MOST_BUNDLES) return bundle;
    Value inputs[3][MOST_LANES];
    for (unsigned lane = 0; lane < tree->lanes; lane++)
        FOR_EACH_OPERAND(input, function, members[lane]) {
            Type type = type_of(function, input);
            if (!is_lane_type(type) && !SAME(type, TYPE_I1)) return bundle;
            inputs[input_at.index][lane] = input;
        }
    if (opcode_has(opcode_of(function, members[0]), TRAIT_COMMUTATIVE))
        align_commuted_lanes(tree, inputs[0], inputs[1]);
    bundle->kind = BUNDLE_OPERATION;
    for (uint32_t position = 0; position < count; position++)
        bundle->inputs[position] = add_bundle(tree, inputs[position], reserved + count - position - 1);
    return bundle;
}

Bundle *grow_bundles(BundleTree *tree, const Value *members, unsigned lanes) {
    tree->lanes = lanes;
    tree->count = 0;
    return add_bundle(tree, members, 0);
}

static bool is_splat(const BundleTree *tree, const Bundle *bundle) {
    return !memcmp(bundle->members, bundle->members + 1, (tree->lanes - 1) * sizeof(Value));
}

static bool is_in_order(const BundleTree *tree, const Bundle *load) {
    for (unsigned lane = 0; lane < tree->lanes; lane++)
        if (load->elements[lane] != (int32_t)lane) return false;
    return true;
}

static unsigned bundle_cost(const BundleTree *tree, const Bundle *bundle) {
    const Function *function = tree->function;
    Type type = bundle_type(tree, bundle);
    if (bundle->kind != BUNDLE_GATHER) {
        bool shuffles = bundle->kind == BUNDLE_LOAD && !is_in_order(tree, bundle);
        return vector_cost(function, bundle->members[0], tree->lanes) +
               (shuffles ? lane_operation_cost(function, OP_SHUFFLE, type) : 0);
    }
    if (!is_lane_type(lane_type(type))) return NOT_VECTORIZABLE;
    if (is_splat(tree, bundle)) return 1;
    unsigned cost = lane_operation_cost(function, OP_LOAD, type);
    for (unsigned lane = 0; lane < tree->lanes; lane++)
        if (!is_constant(function, bundle->members[lane]))
            cost += lane_operation_cost(function, OP_INSERT_ELEMENT, type);
    return cost;
}

int bundles_net_cost(const BundleTree *tree) {
    const Function *function = tree->function;
    IntegerMap uses_left = {0}; // one more than that, for the members of bundles that replace theirs
    int cost = 0;
    for (const Bundle *bundle = tree->bundles; bundle < tree->bundles + tree->count; bundle++) {
        cost += (int)bundle_cost(tree, bundle);
        for (unsigned lane = 0; lane < tree->lanes; lane++) {
            uint32_t *slot = integer_map_slot(function->scratch, &uses_left, bundle->members[lane].index);
            *slot =
                MAX(*slot, bundle->kind == BUNDLE_GATHER ? UINT32_MAX : use_count(function, bundle->members[lane]) + 1);
        }
    }
    ValueVector pending = {0};
    for (unsigned lane = 0; lane < tree->lanes; lane++)
        vector_push(function->scratch, &pending, tree->bundles[0].members[lane]);
    while (pending.count) {
        Value value = vector_pop(&pending);
        if (!integer_map_get(&uses_left, value.index) ||
            --*integer_map_slot(function->scratch, &uses_left, value.index) != 1)
            continue;
        cost -= (int)scalar_cost(function, value);
        FOR_EACH_OPERAND(input, function, value) vector_push(function->scratch, &pending, input);
    }
    return cost;
}

static Value build_gather(const BundleTree *tree, const Bundle *bundle, Builder *builder) {
    Function *function = tree->function;
    Type type = bundle_type(tree, bundle);
    Value constants[MOST_LANES];
    for (unsigned lane = 0; lane < tree->lanes; lane++)
        constants[lane] = is_constant(function, bundle->members[lane]) ? bundle->members[lane]
                                                                       : poison_constant(function, lane_type(type));
    Value vector = aggregate_constant(function, type, constants, tree->lanes);
    for (unsigned lane = 0; lane < tree->lanes; lane++) {
        if (is_constant(function, bundle->members[lane])) continue;
        vector = build(builder, make_ternary(OP_INSERT_ELEMENT, type, vector, bundle->members[lane],
                                             integer_constant(function, TYPE_I32, lane)));
        if (is_splat(tree, bundle)) return build_lane_run(builder, vector, NO_VALUE, 0, 0, tree->lanes);
    }
    return vector;
}

static Value build_load(const BundleTree *tree, const Bundle *bundle) {
    Function *function = tree->function;
    unsigned lowest = 0;
    while (bundle->elements[lowest]) lowest++;
    Builder builder = builder_before(function, bundle->last);
    Instruction load = *instruction_of(function, bundle->members[lowest]);
    load.type = bundle_type(tree, bundle);
    Value vector = build(&builder, load);
    return is_in_order(tree, bundle) ? vector : build_lanes(&builder, vector, NO_VALUE, bundle->elements, tree->lanes);
}

static Value build_operation(BundleTree *tree, const Bundle *bundle, Builder *builder) {
    const Function *function = tree->function;
    Instruction instruction = *instruction_of(function, bundle->members[0]);
    instruction.type = bundle_type(tree, bundle);
    for (unsigned lane = 1; lane < tree->lanes; lane++)
        instruction.flags &= instruction_of(function, bundle->members[lane])->flags;
    for (uint32_t position = 0; position < operand_count(function, bundle->members[0]); position++)
        instruction.operands[position] = build_bundle(tree, bundle->inputs[position], builder);
    return build(builder, instruction);
}

Value build_bundle(BundleTree *tree, Bundle *bundle, Builder *builder) {
    if (!bundle->vector.index)
        bundle->vector = bundle->kind == BUNDLE_GATHER ? build_gather(tree, bundle, builder)
                         : bundle->kind == BUNDLE_LOAD ? build_load(tree, bundle)
                                                       : build_operation(tree, bundle, builder);
    return bundle->vector;
}
