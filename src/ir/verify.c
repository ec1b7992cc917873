// Verifies a function in one walk over its blocks, given their dominators. verify_types.c has the rules for types.
#include "ir/verify.h"

#include "ir/dominators.h"
#include "ir/effects.h"
#include "ir/intrinsics.h"

// The blocks in which a value is known to be available, by their `enter` in the dominator tree.
typedef struct {
    uint32_t start, length;
} Reach;

typedef struct {
    Function *function;
    const Dominators *dominators;
    Reach *reaches; // by value; empty until the walk has passed it
} Verifier;

// The result of a call that ends its block exists only along the first edge.
static bool edge_dominates(const Verifier *verifier, Block from, Block user) {
    const Function *function = verifier->function;
    Block to = successor(function, from, 0);
    if (!dominates(verifier->dominators, to, user)) return false;
    FOR_EACH(other, &block_at(function, to)->predecessors)
        if (!SAME(*other, from) && is_reachable(verifier->dominators, *other) &&
            !dominates(verifier->dominators, to, *other))
            return false;
    return true;
}

// Recurses on the nesting of a constant, which is limited.
static const char *unplaced_operand_fault(const Verifier *verifier, Value user, uint32_t position, Value input) {
    const Function *function = verifier->function;
    Opcode opcode = opcode_of(function, input);
    bool is_callee = position == 0 && is_call(function, user);
    if (opcode == OP_INLINE_ASSEMBLY) return is_callee ? NULL : "inline assembly can only be called";
    if (opcode == OP_GLOBAL && global_symbol(function, input)->intrinsic)
        return is_callee && !global_offset(function, input) ? NULL : "an intrinsic can only be called";
    if (opcode != OP_ARGUMENT && !opcode_has(opcode, TRAIT_CONSTANT)) return "an operand is in no block";
    FOR_EACH_OPERAND(member, function, input) {
        const char *fault =
            verifier->reaches[member.index].length ? NULL : unplaced_operand_fault(verifier, user, 1, member);
        if (fault) return fault;
    }
    verifier->reaches[input.index] = (Reach){0, UINT32_MAX};
    return NULL;
}

static NEVER_INLINE const char *operand_fault(const Verifier *verifier, Value user, uint32_t position, Value input,
                                              Block block) {
    const Function *function = verifier->function;
    Block home = block_of(function, input);
    if (!home.index) return unplaced_operand_fault(verifier, user, position, input);
    bool is_phi = opcode_of(function, user) == OP_PHI;
    Block place = is_phi ? predecessor(function, block, position) : block;
    bool is_available;
    if (UNLIKELY(opcode_of(function, input) == OP_INVOKE))
        is_available = (is_phi && SAME(place, home) && SAME(block, successor(function, home, 0))) ||
                       edge_dominates(verifier, home, place);
    else if (SAME(home, place))
        is_available = is_phi || verifier->reaches[input.index].length;
    else
        is_available = dominates(verifier->dominators, home, place);
    return is_available || !is_reachable(verifier->dominators, place)
               ? NULL
               : "an operand's definition does not dominate this use";
}

static bool starts_with_landingpad(const Function *function, Block block) {
    Value value = block_at(function, block)->first;
    while (opcode_of(function, value) == OP_PHI) value = next_instruction(function, value);
    return opcode_of(function, value) == OP_LANDINGPAD;
}

static const char *landingpad_fault(const Function *function, Block block) {
    FOR_EACH(from, &block_at(function, block)->predecessors)
        if (opcode_of(function, terminator_of(function, *from)) != OP_INVOKE ||
            SAME(successor(function, *from, 0), block))
            return "its block may be reached only by unwinding";
    return function->symbol->personality ? NULL : "its function needs a personality";
}

static const char *terminator_fault(const Function *function, Block block, Opcode opcode) {
    uint32_t count = successor_count(function, block);
    switch (opcode) {
    case OP_JUMP: return count == 1 ? NULL : "it needs one successor";
    case OP_BRANCH: return count == 2 ? NULL : "it needs two successors";
    case OP_SWITCH:
    case OP_CALLBR: return count ? NULL : "it needs a successor";
    case OP_INDIRECT_BRANCH: return NULL;
    case OP_INVOKE:
        return count == 2 && starts_with_landingpad(function, successor(function, block, 1))
                   ? NULL
                   : "it must unwind to a landingpad";
    default: return count ? "it cannot have successors" : NULL;
    }
}

// Where the instruction stands in its block.
static NEVER_INLINE const char *place_fault(const Function *function, Value value, Block block) {
    Opcode opcode = opcode_of(function, value);
    Value next = next_instruction(function, value);
    if (opcode_has(opcode, TRAIT_TERMINATOR))
        return next.index ? "a terminator must end its block" : terminator_fault(function, block, opcode);
    if (!next.index) return "a block must end with a terminator";
    if (is_must_tail_call(function, value) && !function->is_legalized) {
        if (opcode_of(function, next) == OP_BITCAST) next = next_instruction(function, next);
        return opcode_of(function, next) == OP_RETURN ? NULL : "a return must follow musttail";
    }
    if (opcode != OP_PHI && opcode != OP_LANDINGPAD) return NULL;
    Value previous = previous_instruction(function, value);
    if (previous.index && opcode_of(function, previous) != OP_PHI) return "only phis may precede it in its block";
    if (SAME(block, function->entry)) return "it cannot be in the entry block";
    if (opcode == OP_LANDINGPAD) return landingpad_fault(function, block);
    return operand_count(function, value) == predecessor_count(function, block)
               ? NULL
               : "it needs one value for each predecessor";
}

static inline bool reaches(const Verifier *verifier, Value value, uint32_t enter) {
    return enter - verifier->reaches[value.index].start < verifier->reaches[value.index].length;
}

// Settles the loads and stores that are most of a front end's code. Others get a closer look.
static inline bool is_plainly_right(const Verifier *verifier, const Instruction *access, uint32_t enter) {
    const Function *function = verifier->function;
    if (access->opcode != OP_LOAD && access->opcode != OP_STORE) return false;
    Value address = access->operands[0], last = access->operands[access->opcode == OP_STORE];
    Type type = access->opcode == OP_LOAD ? access->type : type_of(function, last);
    return !access->flags && SAME(type_of(function, address), TYPE_POINTER) && !type_is_void(type) &&
           type_kind(type) < KIND_TOKEN && reaches(verifier, address, enter) && reaches(verifier, last, enter);
}

static inline const char *operands_fault(const Verifier *verifier, Value user, Block block, uint32_t enter) {
    const Function *function = verifier->function;
    OperandSlots operands = operand_slots(function, instruction_of(function, user));
    bool is_phi = opcode_of(function, user) == OP_PHI;
    for (uint32_t position = 0; position < operands.count; position++) {
        Value input = operands.slots[position];
        if (is_phi) enter = verifier->dominators->nodes[predecessor(function, block, position).index].enter;
        if (reaches(verifier, input, enter)) continue;
        const char *message = operand_fault(verifier, user, position, resolve(function, input), block);
        if (message) return message;
    }
    return NULL;
}

static Fault block_fault(const Verifier *verifier, Block block) {
    const Function *function = verifier->function;
    const BasicBlock *record = block_at(function, block);
    if (!record->first.index) return (Fault){"a block is empty"};
    const DominatorNode *node = &verifier->dominators->nodes[block.index];
    Reach reach = {node->enter, node->size};
    for (Value value = record->first; value.index; value = next_instruction(function, value)) {
        if (is_plainly_right(verifier, instruction_of(function, value), reach.start) && !SAME(value, record->last)) {
            verifier->reaches[value.index] = reach;
            continue;
        }
        Opcode opcode = opcode_of(function, value);
        bool stands_anywhere = !opcode_has(opcode, TRAIT_TERMINATOR | TRAIT_CALL) && opcode != OP_PHI &&
                               opcode != OP_LANDINGPAD && !SAME(value, record->last);
        const char *message = stands_anywhere ? NULL : place_fault(function, value, block);
        if (!message) message = operands_fault(verifier, value, block, reach.start);
        if (!message && !function->is_legalized) message = instruction_fault(function, value);
        if (message) return (Fault){message, value};
        if (opcode != OP_INVOKE) verifier->reaches[value.index] = reach;
    }
    return (Fault){0};
}

Fault find_fault(Function *function) {
    if (predecessor_count(function, function->entry))
        return (Fault){"the entry block cannot be a branch's target",
                       terminator_of(function, predecessor(function, function->entry, 0))};
    Verifier verifier = {function, dominators_of(function), NEW_ARRAY(function->scratch, Reach, function->value_count)};
    FOR_EACH_BLOCK(block, function) {
        Fault fault = block_fault(&verifier, block);
        if (fault.message) return fault;
    }
    return (Fault){0};
}

// The builder compares and resolves a second operand without asking whether there is one.
static void check_absent_operand(const Function *function, Value value) {
    const Instruction *instruction = instruction_of(function, value);
    if (opcode_has(instruction->opcode, TRAIT_PURE) && OPCODE_INFO[instruction->opcode].operand_count == 1 &&
        instruction->operands[1].index)
        fail_internal("value %u (%s) has a second operand", value.index, opcode_name(instruction->opcode));
}

static void check_links(const Function *function, Block block) {
    Value previous = NO_VALUE;
    for (Value value = block_at(function, block)->first; value.index; value = next_instruction(function, value)) {
        if (!SAME(block_of(function, value), block) || !SAME(previous_instruction(function, value), previous))
            fail_internal("the instructions of block %u are linked wrongly at value %u", block.index, value.index);
        check_absent_operand(function, value);
        previous = value;
    }
    if (!SAME(previous, block_at(function, block)->last))
        fail_internal("block %u names the wrong last instruction", block.index);
}

static void check_cases(const Function *function, Block block, const IntegerMap *edges) {
    const BasicBlock *source = block_at(function, block);
    if (!source->cases.count) return;
    if (opcode_of(function, source->last) != OP_SWITCH) fail_internal("block %u has cases and no switch", block.index);
    uint64_t mask = low_mask(type_width(type_of(function, operand(function, source->last, 0))));
    FOR_EACH(item, &source->cases) {
        bool is_ordered = item == source->cases.items || item[-1].value < item->value;
        if (!is_ordered || item->value > mask || SAME(item->target, successor(function, block, 0)) ||
            !integer_map_get(edges, pair_key(block.index, item->target.index)))
            fail_internal("the case for %llu in block %u is wrong", (unsigned long long)item->value, block.index);
    }
}

// Each edge must be listed once at each end.
static void check_edges(const Function *function) {
    IntegerMap edges = {0};
    uint32_t unmatched = 0;
    FOR_EACH_BLOCK(block, function) {
        FOR_EACH(edge, &block_at(function, block)->successors) {
            if (block_at(function, edge->target)->is_erased ||
                (*integer_map_slot(function->scratch, &edges, pair_key(block.index, edge->target.index)))++)
                fail_internal("the edge from block %u to block %u is repeated or leads nowhere", block.index,
                              edge->target.index);
            unmatched++;
        }
        check_cases(function, block, &edges);
    }
    FOR_EACH_BLOCK(block, function) {
        FOR_EACH(from, &block_at(function, block)->predecessors) {
            if ((*integer_map_slot(function->scratch, &edges, pair_key(from->index, block.index)))++ != 1)
                fail_internal("block %u wrongly lists block %u as a predecessor", block.index, from->index);
            unmatched--;
        }
    }
    if (unmatched) fail_internal("a block does not list one of its predecessors");
}

static void check_use_counts(const Function *function) {
    uint32_t *counts = NEW_ARRAY(function->scratch, uint32_t, function->value_count);
    for (Value user = {1}; user.index < function->value_count; user.index++)
        FOR_EACH_OPERAND(input, function, user) counts[input.index]++;
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (counts[value.index] != use_count(function, value) && opcode_of(function, value) != OP_ERASED)
            fail_internal("value %u (%s) has %u uses, but its count is %u", value.index,
                          opcode_name(opcode_of(function, value)), counts[value.index], use_count(function, value));
}

void verify_function(Function *function, FailureKind kind) {
    if (kind == FAILURE_INTERNAL) {
        FOR_EACH_BLOCK(block, function) check_links(function, block);
        check_edges(function);
        check_use_counts(function);
    }
    // A copy, so that verifying neither trusts nor fills the cache of dominators.
    Function copy = *function;
    copy.arena = function->scratch;
    copy.dominators = NULL;
    Fault fault = find_fault(&copy);
    if (!fault.message) return;
    const char *name = opcode_name(opcode_of(function, fault.value));
    if (kind != FAILURE_INTERNAL) fail_input("in '%s': %s", name, fault.message);
    fail_internal("in '%s' (value %u, block %u): %s", name, fault.value.index, block_of(function, fault.value).index,
                  fault.message);
}
