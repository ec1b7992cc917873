// SSA construction after Cytron and others: phis go at the iterated dominance frontier of a variable's assignments,
// and one walk down the dominator tree connects reads to values. A variable's scope bounds its frontier, which prunes
// nearly as well as liveness would and costs nothing. Liveness is found only where that leaves far too many phis, or
// where the frontiers would outgrow the function, as in two chains of blocks with rungs between them.
#include "opt/edit/variables.h"

#include "analysis/tree_walk.h"

enum { USUAL_VARIABLES = 32 };
enum { FREE_PHIS = 32, FREE_PHIS_IN_ALL = 8192, LINKS_PER_BLOCK = 32, FREE_LINKS = 1 << 18 };

// An item of a linked list of blocks.
typedef struct Assignment {
    Block block;
    uint32_t next;
} BlockLink;

// An item of a linked list of operands that read variables.
typedef struct Reader {
    Use use;
    uint32_t number;
    uint32_t next;
} Reader;

typedef struct SavedValue {
    uint32_t number;
    Value value;
} SavedValue;

typedef struct {
    Variables *variables;
    Function *function;
    const Dominators *dominators;
    uint32_t *frontiers; // by block: the head of a list in `links`
    VECTOR(BlockLink) links;
    bool has_dropped_frontiers;
    uint32_t *has_phi;               // by block: the latest variable that was given a phi there
    uint32_t *is_live, *is_assigned; // by block: the latest variable found live at its start, or assigned in it
    void *context;
    BlockVector pending, live_blocks;
    uint32_t first_phi;        // the new phis are consecutive values
    IndexVector phi_variables; // by new phi
} Renamer;

Variables create_variables(Function *function) {
    Arena *scratch = function->scratch;
    Variables variables = {function, function->value_count, NEW_ARRAY(scratch, uint32_t, function->value_count)};
    variables.first_readers = arena_allocate_zeroed(scratch, function->blocks.count * sizeof *variables.first_readers);
    vector_reserve(scratch, &variables.readers, function->blocks.count);
    vector_reserve(scratch, &variables.assignments, function->blocks.count + USUAL_VARIABLES);
    vector_reserve(scratch, &variables.saved, function->blocks.count + USUAL_VARIABLES);
    vector_reserve(scratch, &variables.table, USUAL_VARIABLES);
    vector_push(scratch, &variables.readers, (Reader){0});
    vector_push(scratch, &variables.table, (Variable){0});
    vector_push(scratch, &variables.assignments, (BlockLink){0});
    return variables;
}

uint32_t add_variable(Variables *variables, Value name, Type type) {
    vector_push(variables->function->scratch, &variables->table, (Variable){type});
    return variables->numbers[name.index] = variables->table.count - 1;
}

bool was_last_assigned_in(const Variables *variables, uint32_t number, Block block) {
    return SAME(variables->assignments.items[variables->table.items[number].last_assignment].block, block);
}

void note_assignment(Variables *variables, uint32_t number, Block block) {
    if (was_last_assigned_in(variables, number, block)) return;
    Variable *variable = &variables->table.items[number];
    vector_push(variables->function->scratch, &variables->assignments, (BlockLink){block, variable->last_assignment});
    variable->last_assignment = variables->assignments.count - 1;
}

void note_read(Variables *variables, uint32_t number, Block block) {
    Variable *variable = &variables->table.items[number];
    vector_push(variables->function->scratch, &variables->assignments, (BlockLink){block, variable->last_read});
    variable->last_read = variables->assignments.count - 1;
}

static inline void link_reader(Variables *variables, uint32_t *head, uint32_t number, Use use) {
    vector_push(variables->function->scratch, &variables->readers, (Reader){use, number, *head});
    *head = variables->readers.count - 1;
}

void add_reader(Variables *variables, uint32_t number, Use use) {
    const Function *function = variables->function;
    Readers *readers = &variables->first_readers[block_of_use(function, use).index];
    link_reader(variables, opcode_of(function, use.user) == OP_PHI ? &readers->at_end : &readers->at_start, number,
                use);
}

void write_variable(Variables *variables, uint32_t number, Value value) {
    Variable *variable = &variables->table.items[number];
    vector_push(variables->function->scratch, &variables->saved, (SavedValue){number, variable->current});
    variable->current = value;
}

// A block whose frontier has the header of a loop around it leaves further joins to that header. The iterated frontiers
// are the same, and nested loops do not make them quadratic. It takes scopes that hold the header if they hold the
// join.
static void add_to_frontiers(Renamer *renamer, Block *headers, Block from, Block join) {
    const Dominators *dominators = renamer->dominators;
    Block top = immediate_dominator(dominators, join);
    bool may_skip = !renamer->variables->earlier_dominators && dominates(dominators, join, from);
    for (Block block = from; !SAME(block, top); block = immediate_dominator(dominators, block)) {
        while (may_skip && headers[block.index].index) {
            Block header = headers[block.index];
            if (SAME(header, join)) return;
            block = header;
        }
        uint32_t *head = &renamer->frontiers[block.index];
        if (SAME(renamer->links.items[*head].block, join)) return;
        vector_push(renamer->function->scratch, &renamer->links, (BlockLink){join, *head});
        *head = renamer->links.count - 1;
        if (may_skip && !SAME(block, join)) headers[block.index] = join;
    }
}

static void find_frontiers(Renamer *renamer) {
    const Function *function = renamer->function;
    const BlockVector *order = &renamer->dominators->order;
    Block *headers = NEW_ARRAY(function->scratch, Block, function->blocks.count);
    renamer->frontiers = NEW_ARRAY(function->scratch, uint32_t, function->blocks.count);
    renamer->has_phi = NEW_ARRAY(function->scratch, uint32_t, function->blocks.count);
    vector_reserve(function->scratch, &renamer->links, (size_t)order->count * 2);
    vector_push(function->scratch, &renamer->links, (BlockLink){0});
    for (uint32_t position = order->count; position--;) {
        Block join = order->items[position];
        if (predecessor_count(function, join) < 2) continue;
        FOR_EACH(from, &block_at(function, join)->predecessors) add_to_frontiers(renamer, headers, *from, join);
        renamer->has_dropped_frontiers = renamer->links.count > (uint64_t)order->count * LINKS_PER_BLOCK + FREE_LINKS;
        if (renamer->has_dropped_frontiers) return;
    }
}

static void mark_live(Renamer *renamer, uint32_t number, Block block) {
    if (renamer->is_live[block.index] == number) return;
    renamer->is_live[block.index] = number;
    vector_push(renamer->function->scratch, &renamer->live_blocks, block);
}

// Marks the blocks at whose start the variable is live, and lists them.
static void find_liveness(Renamer *renamer, uint32_t number) {
    const Function *function = renamer->function;
    renamer->live_blocks.count = 0;
    if (!renamer->is_live) {
        renamer->is_live = NEW_ARRAY(function->scratch, uint32_t, function->blocks.count);
        renamer->is_assigned = NEW_ARRAY(function->scratch, uint32_t, function->blocks.count);
        renamer->variables->note_reads(renamer->context);
    }
    const Variable *variable = &renamer->variables->table.items[number];
    const BlockLink *links = renamer->variables->assignments.items;
    for (uint32_t link = variable->last_assignment; link; link = links[link].next)
        renamer->is_assigned[links[link].block.index] = number;
    for (uint32_t link = variable->last_read; link; link = links[link].next)
        mark_live(renamer, number, links[link].block);
    for (uint32_t index = 0; index < renamer->live_blocks.count; index++) {
        const BasicBlock *block = block_at(function, renamer->live_blocks.items[index]);
        FOR_EACH(from, &block->predecessors)
            if (renamer->is_assigned[from->index] != number) mark_live(renamer, number, *from);
    }
}

static bool is_below_scope(const Renamer *renamer, Block scope, Block block) {
    const Variables *variables = renamer->variables;
    if (!scope.index) return true;
    if (!variables->earlier_dominators) return !SAME(scope, block) && dominates(renamer->dominators, scope, block);
    return block.index >= variables->earlier_block_count ||
           (!SAME(scope, block) && dominates(variables->earlier_dominators, scope, block));
}

static void add_phi(Renamer *renamer, uint32_t number, Block join) {
    renamer->has_phi[join.index] = number;
    Variables *variables = renamer->variables;
    Use use = {insert_phi(renamer->function, join, variables->table.items[number].type)};
    FOR_EACH(from, &block_at(renamer->function, join)->predecessors) {
        link_reader(variables, &variables->first_readers[from->index].at_end, number, use);
        use.position++;
    }
    vector_push(renamer->function->scratch, &renamer->phi_variables, number);
}

// Scopes from an earlier graph hold every new block, so they may prune too little.
static void place_phis_at_frontiers(Renamer *renamer, uint32_t number) {
    const Variables *variables = renamer->variables;
    uint32_t limit = MAX(renamer->phi_variables.count + FREE_PHIS, (uint32_t)FREE_PHIS_IN_ALL);
    bool knows_liveness = false;
    while (renamer->pending.count) {
        Block block = vector_pop(&renamer->pending);
        for (uint32_t link = renamer->frontiers[block.index]; link; link = renamer->links.items[link].next) {
            Block join = renamer->links.items[link].block;
            if (renamer->has_phi[join.index] == number || (knows_liveness && renamer->is_live[join.index] != number) ||
                !is_below_scope(renamer, variables->table.items[number].scope, join))
                continue;
            add_phi(renamer, number, join);
            vector_push(renamer->function->scratch, &renamer->pending, join);
            if (knows_liveness || renamer->phi_variables.count <= limit || !variables->earlier_dominators) continue;
            find_liveness(renamer, number);
            knows_liveness = true;
        }
    }
}

// Some of these have only one value, and are simplified later.
static void place_phis_where_live(Renamer *renamer, uint32_t number) {
    renamer->pending.count = 0;
    find_liveness(renamer, number);
    FOR_EACH(block, &renamer->live_blocks)
        if (predecessor_count(renamer->function, *block) > 1) add_phi(renamer, number, *block);
}

static void place_phis(Renamer *renamer, uint32_t number) {
    const Variable *variable = &renamer->variables->table.items[number];
    const BlockLink *assignments = renamer->variables->assignments.items;
    for (uint32_t link = variable->last_assignment; link; link = assignments[link].next)
        if (!SAME(assignments[link].block, variable->scope) || renamer->variables->earlier_dominators)
            vector_push(renamer->function->scratch, &renamer->pending, assignments[link].block);
    if (!renamer->pending.count) return;
    if (!renamer->frontiers) find_frontiers(renamer);
    (renamer->has_dropped_frontiers ? place_phis_where_live : place_phis_at_frontiers)(renamer, number);
}

// The variable of a new phi, or 0.
static uint32_t phi_variable(const Renamer *renamer, Value value) {
    uint32_t position = value.index - renamer->first_phi;
    return position < renamer->phi_variables.count ? renamer->phi_variables.items[position] : 0;
}

static inline void serve_readers(Variables *variables, uint32_t link) {
    while (link) {
        const Reader *reader = &variables->readers.items[link];
        set_operand(variables->function, reader->use.user, reader->use.position,
                    read_variable(variables, reader->number));
        link = reader->next;
    }
}

static void walk_tree(Renamer *renamer, void (*visit)(void *, Block), void *context) {
    Function *function = renamer->function;
    Variables *variables = renamer->variables;
    uint32_t *marks = NEW_UNINITIALIZED(function->scratch, uint32_t, function->blocks.count); // by depth
    marks[0] = 0;
    FOR_EACH_BLOCK_IN_PREORDER(block, renamer->dominators) {
        uint32_t depth = renamer->dominators->nodes[block.index].depth;
        while (variables->saved.count > marks[depth]) {
            SavedValue saved = vector_pop(&variables->saved);
            variables->table.items[saved.number].current = saved.value;
        }
        for (Value phi = block_at(function, block)->first; phi_variable(renamer, phi);
             phi = next_instruction(function, phi)) {
            write_variable(variables, phi_variable(renamer, phi), phi);
            if (variables->note_phi) variables->note_phi(context, phi_variable(renamer, phi), phi);
        }
        serve_readers(variables, variables->first_readers[block.index].at_start);
        visit(context, block);
        marks[depth + 1] = variables->saved.count;
        serve_readers(variables, variables->first_readers[block.index].at_end);
    }
}

// A new phi is needed if something other than new phis uses it, or a needed one does.
static void remove_unread_phis(Renamer *renamer) {
    Function *function = renamer->function;
    uint32_t first = renamer->first_phi;
    uint32_t count = renamer->phi_variables.count;
    uint32_t *inner_uses = NEW_ARRAY(function->scratch, uint32_t, count);
    for (Value phi = {first}; phi.index < first + count; phi.index++)
        FOR_EACH_OPERAND(input, function, phi)
            if (phi_variable(renamer, input)) inner_uses[input.index - first]++;
    ValueVector pending = {0};
    for (Value phi = {first}; phi.index < first + count; phi.index++)
        if (use_count(function, phi) > inner_uses[phi.index - first]) vector_push(function->scratch, &pending, phi);
    while (pending.count) {
        Value phi = vector_pop(&pending);
        if (!phi_variable(renamer, phi)) continue;
        renamer->phi_variables.items[phi.index - first] = 0;
        FOR_EACH_OPERAND(input, function, phi)
            if (phi_variable(renamer, input)) vector_push(function->scratch, &pending, input);
    }
    for (Value phi = {first}; phi.index < first + count; phi.index++)
        if (phi_variable(renamer, phi)) erase_instruction(function, phi);
}

void rename_variables(Variables *variables, void (*visit)(void *context, Block block), void *context) {
    Function *function = variables->function;
    Renamer renamer = {variables, function, dominators_of(function), .context = context,
                       .first_phi = function->value_count};
    for (uint32_t number = 1; number < variables->table.count; number++)
        if (variables->table.items[number].needs_phis) place_phis(&renamer, number);
    walk_tree(&renamer, visit, context);
    remove_unread_phis(&renamer);
}
