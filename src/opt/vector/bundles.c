// Grows, prices and builds the lane graph of like scalars. Loads come from windows and all else is pure, so nothing
// needs scheduling; a scalar that has other users simply stays. The number of bundles bounds the work and the
// recursion.
#include "opt/vector/bundles.h"

#include "analysis/users.h"
#include "opt/edit/equality.h"
#include "opt/vector/cost.h"
#include "opt/vector/shuffles.h"

enum { MOST_BUNDLES = 120, LIKENESS_DEPTH = 3, LOOP_TURNS = 8 };

// Lanes out of a window.
typedef struct {
    BlockMemory *memory;
    Window *window;
    int32_t elements[MOST_LANES];
} Selection;

BundleTree *create_bundle_tree(BlockMemory *memory, FactCache *facts, unsigned lanes) {
    Function *function = memory->function;
    BundleTree *tree = NEW(function->scratch, BundleTree);
    survey_block_memory(memory);
    *tree = (BundleTree){{&tree->graph, lanes}, memory, {function, facts}, .older_windows = memory->windows.count};
    const Loop *loop = loop_of(loops_of(function), memory->block);
    Block preheader = loop ? loop_preheader(function, loops_of(function), loop) : NO_BLOCK;
    if (preheader.index) tree->loop = loop;
    if (preheader.index && !memory->preheader)
        memory->preheader =
            arena_copy(function->scratch, &(BlockMemory){function, memory->aliasing, preheader}, sizeof *memory);
    return tree;
}

static bool is_splat(const Value *members, unsigned lanes) {
    return !memcmp(members, members + 1, (lanes - 1) * sizeof(Value));
}

// Loads that have been hoisted out of the loop, and their extensions, are joined where they are.
static BlockMemory *home_of(const BundleTree *tree, Value member) {
    const Function *function = tree->graph.function;
    BlockMemory *outer = tree->memory->preheader;
    Opcode opcode = opcode_of(function, member);
    if (!outer || !SAME(block_of(function, member), outer->block) ||
        (opcode != OP_LOAD && opcode != OP_ZEXT && opcode != OP_SEXT))
        return tree->memory;
    survey_block_memory(outer);
    return outer;
}

static bool is_isomorphic(const BundleTree *tree, const BlockMemory *home, const Value *members) {
    const Function *function = tree->graph.function;
    for (unsigned lane = 0; lane < tree->emitter.lanes; lane++)
        if (!is_original(home, members[lane]) || !have_same_operation(function, members[0], members[lane]))
            return false;
    Opcode opcode = opcode_of(function, members[0]);
    if (opcode == OP_LOAD)
        return access_is_plain(instruction_of(function, members[0])) && is_lane_type(type_of(function, *members));
    if (!opcode_has(opcode, TRAIT_PURE) || opcode > OP_SELECT || opcode == OP_PTRADD) return false;
    FOR_EACH_OPERAND(input, function, members[0])
        if (!is_lane_type(type_of(function, input)) && !SAME(type_of(function, input), TYPE_I1)) return false;
    return !is_splat(members, tree->emitter.lanes) || opcode == OP_ZEXT || opcode == OP_SEXT;
}

static bool is_progression(const int32_t *elements, unsigned lanes, unsigned step) {
    for (unsigned lane = 0; lane < lanes; lane++)
        if (elements[lane] != elements[0] + (int32_t)(lane * step)) return false;
    return true;
}

// A window of one or two vectors gives its elements in any order, and a longer one every so many.
static Node *grow_loads(BundleTree *tree, BlockMemory *memory, const Value *members) {
    Function *function = memory->function;
    unsigned lanes = tree->emitter.lanes;
    Selection selection = {memory};
    for (unsigned stride = 1; stride <= (packs_lanes(function) ? 1 : LARGEST_STRIDE / 2); stride++) {
        if (!is_supported_stride(stride)) continue;
        Window *window = selection.window = find_window(memory, members, lanes, stride * lanes, selection.elements);
        bool is_regular = window && is_progression(selection.elements, lanes, stride);
        if (!window || (!is_regular && (stride > 2 || packs_lanes(function)))) continue;
        bool is_new = !window->is_listed;
        window->is_listed = true;
        if (is_new) vector_push(function->scratch, &memory->windows, window);
        // Other trees are likely to share a strided one.
        unsigned cost = is_new ? 1 + access_cost(function, false, window->element, lanes, stride, 1) / stride : 0;
        if (!is_regular && !is_splat(members, lanes)) cost += 2 * stride;
        Node input =
            typed_leaf(NODE_INPUT, window->element, arena_copy(function->scratch, &selection, sizeof selection));
        input.is_invariant = memory != tree->memory;
        tree->input_cost += input.is_invariant ? 0 : cost;
        return add_node(&tree->graph, input);
    }
    return NULL;
}

// How well two values would go together in a bundle, judged a few instructions deep.
static unsigned likeness(BundleTree *tree, Value a, Value b, unsigned depth) {
    const Function *function = tree->graph.function;
    if (SAME(a, b)) return 4;
    Opcode opcode = opcode_of(function, a);
    if (opcode != opcode_of(function, b)) return 0;
    if (opcode == OP_LOAD) {
        Location one = accessed_location(tree->memory->aliasing, a);
        const Address *other = &known_location(tree->memory->aliasing, b)->address;
        if (!have_same_base(&one.address, other)) return 1;
        int64_t distance = address_distance(function, &one.address, other);
        return distance == (int64_t)one.size || distance == -(int64_t)one.size ? 5 : 2;
    }
    if (!depth || !opcode_has(opcode, TRAIT_PURE) || operand_count(function, a) > 2) return 1;
    unsigned sums[2] = {0}, count = operand_count(function, a);
    for (unsigned crosses = 0; crosses <= (count == 2 && opcode_has(opcode, TRAIT_COMMUTATIVE)); crosses++)
        for (unsigned position = 0; position < count; position++)
            sums[crosses] +=
                likeness(tree, operand(function, a, position), operand(function, b, position ^ crosses), depth - 1);
    return 1 + MAX(sums[0], sums[1]);
}

static void align_commuted_lanes(BundleTree *tree, Value *left, Value *right) {
    for (unsigned lane = 1; lane < tree->emitter.lanes; lane++) {
        unsigned scores[2];
        for (unsigned crosses = 0; crosses < 2; crosses++)
            scores[crosses] = likeness(tree, left[lane - 1], (crosses ? right : left)[lane], LIKENESS_DEPTH) +
                              likeness(tree, right[lane - 1], (crosses ? left : right)[lane], LIKENESS_DEPTH);
        if (scores[1] > scores[0]) SWAP(left[lane], right[lane]);
    }
}

static Node *grow_operation(BundleTree *tree, const Value *members) {
    Graph *graph = &tree->graph;
    const Function *function = graph->function;
    Instruction instruction = *instruction_of(function, members[0]);
    Value operands[3][MOST_LANES];
    for (unsigned lane = 0; lane < tree->emitter.lanes; lane++) {
        instruction.flags &= instruction_of(function, members[lane])->flags;
        FOR_EACH_OPERAND(input, function, members[lane]) operands[input_at.index][lane] = input;
    }
    if (opcode_has(instruction.opcode, TRAIT_COMMUTATIVE)) align_commuted_lanes(tree, operands[0], operands[1]);
    Node *inputs[3] = {0};
    for (unsigned position = 0; position < operand_count(function, members[0]); position++)
        inputs[position] = grow_bundle(tree, operands[position]);
    return lift_instruction(graph, &instruction, type_of(function, operands[0][0]), inputs);
}

static Node *gather(BundleTree *tree, const Value *members) {
    Function *function = tree->graph.function;
    unsigned count = is_splat(members, tree->emitter.lanes) ? 1 : tree->emitter.lanes;
    bool is_invariant = true;
    for (unsigned lane = 0; lane < count; lane++)
        is_invariant &=
            is_constant(function, members[lane]) ||
            (tree->loop && !loop_contains(loops_of(function), tree->loop, block_of(function, members[lane])));
    return SAME(type_of(function, *members), TYPE_I1) && count > 1
               ? give_up(&tree->graph)
               : scalars_node(&tree->graph, members, count, is_invariant);
}

Node *grow_bundle(BundleTree *tree, const Value *members) {
    const Function *function = tree->graph.function;
    size_t size = tree->emitter.lanes * sizeof *members;
    FOR_EACH(bundle, &tree->bundles)
        if (SAME(bundle->members[0], members[0]) && !memcmp(bundle->members, members, size)) return bundle->node;
    if (tree->graph.has_failed || tree->grown++ >= MOST_BUNDLES) return give_up(&tree->graph);
    Bundle bundle = {0};
    memcpy(bundle.members, members, size);
    BlockMemory *home = home_of(tree, members[0]);
    if (is_isomorphic(tree, home, members))
        bundle.node = opcode_of(function, members[0]) == OP_LOAD ? grow_loads(tree, home, members)
                                                                 : grow_operation(tree, members);
    bundle.replaces = bundle.node && home == tree->memory;
    if (!bundle.node) bundle.node = gather(tree, members);
    vector_push(function->scratch, &tree->bundles, bundle);
    return bundle.node;
}

static unsigned scalar_saving(const BundleTree *tree, const Value *released, uint32_t count) {
    const Function *function = tree->graph.function;
    IntegerMap uses_left = {0}; // one more than that, for the members of bundles that replace theirs
    FOR_EACH(bundle, &tree->bundles) {
        for (unsigned lane = 0; lane < tree->emitter.lanes; lane++) {
            uint32_t *slot = integer_map_slot(function->scratch, &uses_left, bundle->members[lane].index);
            *slot = MAX(*slot, bundle->replaces ? use_count(function, bundle->members[lane]) + 1 : UINT32_MAX);
        }
    }
    ValueVector pending = {0};
    unsigned saving = 0;
    for (uint32_t index = 0; index < count; index++) vector_push(function->scratch, &pending, released[index]);
    while (pending.count) {
        Value value = vector_pop(&pending);
        if (!integer_map_get(&uses_left, value.index) ||
            --*integer_map_slot(function->scratch, &uses_left, value.index) != 1)
            continue;
        saving += scalar_cost(function, value);
        FOR_EACH_OPERAND(input, function, value) vector_push(function->scratch, &pending, input);
    }
    return saving;
}

int tree_saving(BundleTree *tree, const Value *released, uint32_t count) {
    if (tree->graph.has_failed) return -NOT_VECTORIZABLE;
    choose_widths(&tree->graph);
    LaneCost cost = graph_cost(&tree->graph, tree->emitter.lanes);
    unsigned setup = cost.finish + (tree->loop ? cost.setup / LOOP_TURNS : cost.setup);
    return (int)scalar_saving(tree, released, count) - (int)(cost.round + setup + tree->input_cost);
}

void discard_tree(BundleTree *tree) {
    tree->memory->windows.count = tree->older_windows;
}

static Value supply(Emitter *emitter, Node *node) {
    Function *function = emitter->graph->function;
    const Selection *selection = node->source;
    Window *window = selection->window;
    unsigned stride = window->count / emitter->lanes;
    if (!window->vector.index) {
        Builder builder = builder_before(function, window->before);
        *integer_map_slot(function->scratch, &selection->memory->window_places, window->place + 1) = true;
        Value address = build_offset(&builder, window->pointer, window->offset, 0);
        window->vector = build(
            &builder, make_load(lanes_type(function, window->element, window->count), address, window->alignment));
    }
    if (packs_lanes(function)) return window->vector;
    Builder *builder = node->is_invariant ? &emitter->entry : &emitter->body;
    if (!is_progression(selection->elements, emitter->lanes, stride))
        return build_lanes(builder, window->vector, NO_VALUE, selection->elements, emitter->lanes);
    Value members[LARGEST_STRIDE];
    deinterleave(builder, window->vector, stride, members);
    return members[selection->elements[0]];
}

void start_building(BundleTree *tree, Value place) {
    Function *function = tree->graph.function;
    tree->emitter.body = builder_before(function, place);
    tree->emitter.entry =
        builder_before(function, tree->loop ? terminator_of(function, tree->memory->preheader->block) : place);
    tree->emitter.supply = supply;
}
