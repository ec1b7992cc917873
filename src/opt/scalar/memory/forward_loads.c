// Load forwarding and partial redundancy elimination. A search goes back from the load along all paths, translating
// the address through phis, until each path meets an access that has the value; phis then join those values. If just
// one edge into the nearest join lacks the value, the load moves to that edge. A budget bounds each search, and with
// it the depth of the recursion.
#include "opt/scalar/memory/forward_loads.h"

#include "analysis/memory_dependence.h"
#include "ir/annotations.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "opt/edit/phis.h"
#include "opt/scalar/memory/bytes.h"

// A value fetched from far away holds a register all that way, so a longer search would not even pay in the code.
enum {
    SEARCH_BUDGET = 60,
    BUDGET_FOR_SIZE = 50,
    STORE_BUDGET = 30,
    BLOCK_COST = 2,
    MOST_PREDECESSORS = 16,
    WIDEST_NOTED = 32,
    RECENT_ACCESSES = 20
};

// What a search knows of the end of one block.
typedef struct Visit {
    Block block;
    Address address;
    Dependence dependence;
    Value value; // once it is built
} Visit;

typedef struct {
    LoadForwarder *forwarder;
    Function *function;
    Value load;
    Type type;
    uint32_t budget;
} Search;

static uint32_t word_hash(const LoadForwarder *forwarder, const Address *address, int64_t word) {
    uint64_t hash = hash_mix(pair_key(address->root.index, address->index.index), (uint64_t)word);
    return (uint32_t)hash & forwarder->hash_mask;
}

static bool is_recent(const LoadForwarder *forwarder, uint32_t hash) {
    return forwarder->clock - forwarder->access_times[hash] < RECENT_ACCESSES;
}

// Returns whether the location may have been accessed lately. Most searches would find nothing, and this spares them.
static bool note_access(LoadForwarder *forwarder, const Location *location) {
    const Address *address = &location->address;
    uint32_t whole = word_hash(forwarder, &(Address){address->root}, INT64_MAX);
    uint32_t now = ++forwarder->clock;
    if (location->size > WIDEST_NOTED) {
        forwarder->access_times[whole] = now;
        return location->size != UNKNOWN_SIZE;
    }
    int64_t first = address->offset >> 2;
    bool is_known = is_recent(forwarder, whole) || is_recent(forwarder, word_hash(forwarder, address, first));
    for (int64_t word = 0; word * 4 < (int64_t)location->size + (address->offset & 3); word++)
        forwarder->access_times[word_hash(forwarder, address, first + word)] = now;
    return is_known;
}

LoadForwarder create_load_forwarder(Function *function) {
    LoadForwarder forwarder = {function, {function}, dominators_of(function), function->blocks.count};
    forwarder.hash_mask = (1U << bit_length(MIN(function->value_count, 2047U))) - 1;
    forwarder.access_times = NEW_ARRAY(function->scratch, uint32_t, forwarder.hash_mask + 1);
    forwarder.clock = RECENT_ACCESSES;
    return forwarder;
}

static Visit *visit_of(const LoadForwarder *forwarder, Block block) {
    uint32_t number = forwarder->visit_numbers.items[block.index];
    bool is_current = number < forwarder->visits.count && SAME(forwarder->visits.items[number].block, block);
    return is_current ? &forwarder->visits.items[number] : NULL;
}

static void add_visit(LoadForwarder *forwarder, Visit visit) {
    forwarder->visit_numbers.items[visit.block.index] = forwarder->visits.count;
    vector_push(forwarder->function->scratch, &forwarder->visits, visit);
}

// The value that a covering load or store holds.
static Value held_value(const Function *function, Value access) {
    return opcode_of(function, access) == OP_LOAD ? access : operand(function, access, 1);
}

static bool supplies_value(const Search *search, Dependence dependence) {
    const Function *function = search->function;
    if (dependence.kind != DEPENDENCE_COVERS) return dependence.kind == DEPENDENCE_FRESH;
    Opcode opcode = opcode_of(function, dependence.instruction);
    if (opcode == OP_MEMCPY || opcode == OP_MEMMOVE) return false;
    Value held = held_value(function, dependence.instruction);
    if (opcode != OP_MEMSET && SAME(type_of(function, held), search->type)) return true;
    if (opcode == OP_MEMSET && !is_constant(function, held)) return false;
    return has_byte_image(function->module, search->type) && has_byte_image(function->module, type_of(function, held));
}

// A promise whose breach is only poison would reach the users of the load that this one replaces.
static void drop_poisoning_promises(Function *function, Value load) {
    Annotations annotations = annotations_of(function, load);
    bool may_be_poison = annotations.range.index || annotations.alignment || (annotations.flags & ANNOTATION_NONNULL);
    if (!may_be_poison || annotations.flags & ANNOTATION_NOUNDEF) return;
    annotations.range = (Interned){0};
    annotations.alignment = 0;
    annotations.flags &= ~ANNOTATION_NONNULL;
    set_annotations(function, load, annotations);
}

static Value supplied_value(const Search *search, Dependence dependence, Value before) {
    Function *function = search->function;
    if (dependence.kind == DEPENDENCE_FRESH) return undef_constant(function, search->type);
    Builder builder = builder_before(function, before);
    Value source = dependence.instruction;
    if (opcode_of(function, source) == OP_MEMSET)
        return repeat_byte(&builder, operand(function, source, 1), search->type);
    if (opcode_of(function, source) == OP_LOAD) drop_poisoning_promises(function, source);
    return extract_bytes(&builder, held_value(function, source), dependence.offset, search->type);
}

// The location as the predecessor at `position` sees it.
static Location translate(const Search *search, Location location, Block block, uint32_t position) {
    Function *function = search->function;
    Address *address = &location.address;
    bool has_phi_root = SAME(block_of(function, address->root), block);
    bool has_phi_index = SAME(block_of(function, address->index), block);
    if (!has_phi_root && !has_phi_index) return location;
    if (has_phi_root) address->root = operand(function, address->root, position);
    if (has_phi_index) address->index = operand(function, address->index, position);
    refine_address(function, address);
    location.object = underlying_object(&search->forwarder->aliasing, address->root);
    return location;
}

static bool is_available_at_start(Search *search, const Location *location, Block block);

static bool is_available_at_end(Search *search, const Location *location, Block block) {
    LoadForwarder *forwarder = search->forwarder;
    const Visit *visit = visit_of(forwarder, block);
    if (visit)
        return have_same_base(&visit->address, &location->address) && visit->address.offset == location->address.offset;
    if (search->budget < BLOCK_COST) return false;
    search->budget -= BLOCK_COST;
    Dependence dependence =
        find_dependence(&forwarder->aliasing, location, terminator_of(search->function, block), &search->budget);
    add_visit(forwarder, (Visit){block, location->address, dependence});
    return dependence.kind == DEPENDENCE_NONE ? is_available_at_start(search, location, block)
                                              : supplies_value(search, dependence);
}

static bool is_available_over_edge(Search *search, const Location *location, Block block, uint32_t position) {
    Location translated = translate(search, *location, block, position);
    return is_available_at_end(search, &translated, predecessor(search->function, block, position));
}

static bool is_available_at_start(Search *search, const Location *location, Block block) {
    uint32_t count = predecessor_count(search->function, block);
    if (count > MOST_PREDECESSORS) return false;
    for (uint32_t position = 0; position < count; position++)
        if (!is_available_over_edge(search, location, block, position)) return false;
    return count != 0;
}

static Value value_at_end(Search *search, Block block);

// `result` is set before the inputs are built, since they may lead back here.
static void build_phi(Search *search, Block block, Value *result) {
    Function *function = search->function;
    Value phi = *result = insert_phi(function, block, search->type);
    for (uint32_t position = 0; position < predecessor_count(function, block); position++)
        set_operand(function, phi, position, value_at_end(search, predecessor(function, block, position)));
    Value only = only_phi_input(function, NULL, phi);
    if (only.index) replace_value(function, phi, only);
}

static Value value_at_end(Search *search, Block block) {
    Function *function = search->function;
    Visit *visit = visit_of(search->forwarder, block);
    if (visit->value.index) return resolve(function, visit->value);
    if (visit->dependence.kind != DEPENDENCE_NONE)
        visit->value = supplied_value(search, visit->dependence, terminator_of(function, block));
    else if (predecessor_count(function, block) == 1)
        visit->value = value_at_end(search, predecessor(function, block, 0));
    else
        build_phi(search, block, &visit->value);
    return resolve(function, visit->value);
}

// Whether the load runs whenever `join`, from which single edges lead to it, is entered.
static bool is_anticipated(const Function *function, Value load, Block join) {
    Block block = block_of(function, load);
    for (Value value = previous_instruction(function, load);; value = terminator_of(function, block)) {
        for (; value.index; value = previous_instruction(function, value))
            if (!always_continues(function, value)) return false;
        if (SAME(block, join)) return true;
        block = predecessor(function, block, 0);
        if (successor_count(function, block) > 1) return false;
    }
}

// Whether a copy of the load on the edge from `from` into `join` would cost no path anything.
static bool may_load_on_edge(const Search *search, Block from, Block join) {
    const Function *function = search->function;
    const LoadForwarder *forwarder = search->forwarder;
    bool is_old = from.index < forwarder->block_count;
    if (!is_old || dominates(forwarder->dominators, join, from)) return false;
    return !is_call(function, terminator_of(function, from)) && can_split_edge(function, from, join) &&
           is_anticipated(function, search->load, join);
}

// Puts a copy of the load on the edge into `join` at `position`.
static bool load_on_edge(Search *search, const Location *location, Block join, uint32_t position) {
    Function *function = search->function;
    LoadForwarder *forwarder = search->forwarder;
    Block from = predecessor(function, join, position);
    if (visit_of(forwarder, from)) return false;
    if (successor_count(function, from) > 1) {
        if (!forwarder->may_split_edges) {
            vector_push(function->scratch, &forwarder->postponed, search->load);
            return false;
        }
        from = split_edge(function, from, join);
        vector_resize(function->scratch, &forwarder->visit_numbers, function->blocks.count);
    }
    Builder builder = builder_before(function, terminator_of(function, from));
    Address address = translate(search, *location, join, position).address;
    Instruction instruction = *instruction_of(function, search->load);
    instruction.operands[0] = build_address(&builder, &address);
    Value copy = build(&builder, instruction);
    *origin_of(function, copy) = *origin_of(function, search->load);
    add_visit(forwarder, (Visit){from, .value = copy});
    return true;
}

static Value value_at_join(Search *search, const Location *location, Block join) {
    Function *function = search->function;
    LoadForwarder *forwarder = search->forwarder;
    uint32_t count = predecessor_count(function, join);
    if (!count || count > MOST_PREDECESSORS) return NO_VALUE;
    if (forwarder->visit_numbers.count < function->blocks.count)
        vector_resize(function->scratch, &forwarder->visit_numbers, function->blocks.count);
    forwarder->visits.count = 0;
    uint32_t lacking = NOT_FOUND;
    for (uint32_t position = 0; position < count; position++) {
        uint32_t mark = forwarder->visits.count;
        if (is_available_over_edge(search, location, join, position)) continue;
        if (lacking != NOT_FOUND || function->goal != GOAL_SPEED) return NO_VALUE;
        if (!may_load_on_edge(search, predecessor(function, join, position), join)) return NO_VALUE;
        forwarder->visits.count = mark;
        lacking = position;
    }
    if (lacking != NOT_FOUND && !load_on_edge(search, location, join, lacking)) return NO_VALUE;
    Value phi;
    build_phi(search, join, &phi);
    return resolve(function, phi);
}

// Follows single predecessors. With DEPENDENCE_NONE, `block` is left at a join or at the entry.
static Dependence find_dominating_dependence(Search *search, Location *location, Value access, Block *block) {
    const Function *function = search->function;
    *block = block_of(function, access);
    for (Value last = previous_instruction(function, access);; last = terminator_of(function, *block)) {
        Dependence dependence = find_dependence(&search->forwarder->aliasing, location, last, &search->budget);
        if (dependence.kind != DEPENDENCE_NONE || predecessor_count(function, *block) != 1) return dependence;
        *location = translate(search, *location, *block, 0);
        *block = predecessor(function, *block, 0);
    }
}

static bool is_phi_of(const Function *function, Value value, Block block) {
    return opcode_of(function, value) == OP_PHI && SAME(block_of(function, value), block);
}

// A phi may be translated to an address that was accessed, and a loop's header may get its value from the pass before.
static bool may_be_known_otherwise(const LoadForwarder *forwarder, Block block, const Address *address) {
    const Function *function = forwarder->function;
    return is_phi_of(function, address->root, block) || is_phi_of(function, address->index, block) ||
           forwarder->dominators->is_back_edge_target[block.index];
}

bool forward_load(LoadForwarder *forwarder, Value load) {
    Function *function = forwarder->function;
    if (!access_is_plain(instruction_of(function, load))) return false;
    Search search = {forwarder, function, load, type_of(function, load),
                     optimizes_for_size(function) ? BUDGET_FOR_SIZE : SEARCH_BUDGET};
    Location location = accessed_location(&forwarder->aliasing, load);
    Block block = block_of(function, load);
    if (location.size == UNKNOWN_SIZE) return false;
    if (!forwarder->may_split_edges && !note_access(forwarder, &location) &&
        !may_be_known_otherwise(forwarder, block, &location.address))
        return false;
    Dependence dependence = find_dominating_dependence(&search, &location, load, &block);
    Value value = dependence.kind == DEPENDENCE_NONE    ? value_at_join(&search, &location, block)
                  : supplies_value(&search, dependence) ? supplied_value(&search, dependence, load)
                                                        : NO_VALUE;
    if (!value.index) return false;
    replace_value(function, load, value);
    return true;
}

// Whether a load that the type tags let read `store` cannot look past `source`, which holds the same bytes.
static bool keeps_type(const Function *function, Value source, Value store) {
    Metadata tag = annotations_of(function, source).tbaa;
    return SAME(tag, annotations_of(function, store).tbaa) || (!tag.index && opcode_of(function, source) == OP_STORE);
}

bool is_redundant_write(LoadForwarder *forwarder, Value store) {
    Function *function = forwarder->function;
    Value stored = operand(function, store, 1);
    if (!access_is_plain(instruction_of(function, store))) return false;
    if (is_undefined(function, stored)) return true;
    Location location = accessed_location(&forwarder->aliasing, store);
    if (!note_access(forwarder, &location) || opcode_of(function, store) != OP_STORE) return false;
    if (!is_constant(function, stored) && opcode_of(function, stored) != OP_LOAD && use_count(function, stored) == 1)
        return false;
    Search search = {forwarder, function, store, type_of(function, stored), STORE_BUDGET};
    location.tag = (Metadata){0}; // a store may change the type of memory
    Block block;
    Dependence dependence = find_dominating_dependence(&search, &location, store, &block);
    if (dependence.kind != DEPENDENCE_COVERS) return false;
    Value source = dependence.instruction;
    if (opcode_of(function, source) == OP_MEMSET)
        return is_zero_constant(function, stored) && is_zero_constant(function, operand(function, source, 1));
    return supplies_value(&search, dependence) && SAME(held_value(function, source), stored) &&
           keeps_type(function, source, store);
}

bool forward_postponed_loads(LoadForwarder *forwarder) {
    bool changed = false;
    forwarder->may_split_edges = true;
    FOR_EACH(load, &forwarder->postponed)
        if (opcode_of(forwarder->function, *load) == OP_LOAD) changed |= forward_load(forwarder, *load);
    return changed;
}
