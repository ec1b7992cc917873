// Promotes allocas that are only loaded and stored whole, with one type, to SSA values. This is the first pass, and
// most of a front end's output is its work, so it takes just one walk, which counts each alloca's harmless uses,
// finds its scope, and lists the accesses to be rewritten.
#include "analysis/loops.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "opt/edit/variables.h"
#include "opt/scalar/memory/declarations.h"
#include "opt/scalar/scalar.h"

typedef struct {
    Value alloca;
    uint32_t harmless_uses;
    Block inner_scope; // the last to assign it before the first read, while that dominates all reads
    bool is_seen, is_promoted;
    bool is_stored_in_cycle, may_be_resumed; // both together keep it in memory
} Candidate;

typedef struct {
    Value instruction;
    uint32_t number; // of its variable
} Access;

typedef struct {
    Function *function;
    const Dominators *dominators;
    Variables variables;
    uint32_t first_slot;
    VECTOR(Candidate) candidates; // by variable number
    Access *accesses;             // those of each block end with an empty one
    uint32_t *first_accesses;     // by block
    BlockVector resumptions;      // the blocks of calls that return twice
    Declarations declarations;
} Promoter;

static bool is_slot_access(Opcode opcode) {
    return opcode == OP_LOAD || opcode == OP_STORE || opcode == OP_LIFETIME_START || opcode == OP_LIFETIME_END;
}

// Whether a load or store fits the variable, whose type the first one sets.
static bool adopt_type(const Function *function, Variable *variable, Value access) {
    const Instruction *instruction = instruction_of(function, access);
    Type type = instruction->opcode == OP_LOAD ? instruction->type : type_of(function, instruction->operands[1]);
    if (type_is_void(variable->type)) variable->type = type;
    return SAME(variable->type, type) && !(instruction->flags & FLAG_VOLATILE) && !type_is_aggregate(type);
}

// Accesses arrive in reverse postorder, so the first one's block may be the scope. Where a variable is declared long
// before it is used, as the counter of an inner loop may be, a later one is narrower.
static inline void survey_access(Promoter *promoter, uint32_t number, Value access, Block block) {
    Variable *variable = &promoter->variables.table.items[number];
    Candidate *candidate = &promoter->candidates.items[number];
    Opcode opcode = opcode_of(promoter->function, access);
    if (!opcode_has(opcode, TRAIT_MARKER) && !adopt_type(promoter->function, variable, access)) return;
    candidate->harmless_uses++;
    if (opcode == OP_LIFETIME_END) return;
    if (!candidate->is_seen && opcode != OP_LOAD) variable->scope = block;
    candidate->is_seen = true;
    if (opcode != OP_LOAD) {
        note_assignment(&promoter->variables, number, block);
        if (!variable->needs_phis) candidate->inner_scope = block;
    } else if (!was_last_assigned_in(&promoter->variables, number, block)) {
        variable->needs_phis = true;
        if (variable->scope.index && !dominates(promoter->dominators, variable->scope, block))
            variable->scope = NO_BLOCK;
        if (candidate->inner_scope.index && !dominates(promoter->dominators, candidate->inner_scope, block))
            candidate->inner_scope = NO_BLOCK;
    }
}

static inline uint32_t accessed_variable(const Promoter *promoter, Value value) {
    const Instruction *instruction = instruction_of(promoter->function, value);
    if (!is_slot_access(instruction->opcode)) return 0;
    return variable_number(&promoter->variables, resolve(promoter->function, instruction->operands[0]));
}

// By block: whether it dominates a call that returns twice and lies in a cycle. NO_BLOCK stands for the entry.
static const bool *find_resuming_scopes(const Promoter *promoter, const Loops *loops) {
    bool *resumes = NEW_ARRAY(promoter->function->scratch, bool, promoter->function->blocks.count);
    FOR_EACH(start, &promoter->resumptions) {
        if (!may_repeat(loops, *start)) continue;
        resumes[NO_BLOCK.index] = true;
        for (Block block = *start; !resumes[block.index]; block = immediate_dominator(promoter->dominators, block))
            resumes[block.index] = true;
    }
    return resumes;
}

// After a longjmp, a variable that was not changed since the setjmp must be as it was. If it stood for a value that a
// loop computes, it would have changed with that value's next pass. So it stays in memory.
static void pin_resumed_variables(Promoter *promoter) {
    const Loops *loops = loops_of(promoter->function);
    const bool *resumes = find_resuming_scopes(promoter, loops);
    FOR_EACH(block, &promoter->dominators->order) {
        if (!may_repeat(loops, *block)) continue;
        for (const Access *access = promoter->accesses + promoter->first_accesses[block->index]; access->number;
             access++) {
            Candidate *candidate = &promoter->candidates.items[access->number];
            Block scope = candidate->inner_scope.index ? candidate->inner_scope
                                                       : promoter->variables.table.items[access->number].scope;
            candidate->is_stored_in_cycle |= opcode_of(promoter->function, access->instruction) == OP_STORE;
            // A scope says nothing of a read that follows an assignment in its own block.
            candidate->may_be_resumed |= resumes[scope.index] || resumes[block->index];
        }
    }
}

static void list_accesses(Promoter *promoter) {
    Function *function = promoter->function;
    size_t bound = 0;
    FOR_EACH(candidate, &promoter->candidates)
        bound += candidate->alloca.index ? use_count(function, candidate->alloca) : 0;
    promoter->first_accesses = NEW_UNINITIALIZED(function->scratch, uint32_t, function->blocks.count);
    Access *accesses = promoter->accesses =
        NEW_UNINITIALIZED(function->scratch, Access, bound + promoter->dominators->order.count);
    uint32_t count = 0;
    FOR_EACH(block, &promoter->dominators->order) {
        promoter->first_accesses[block->index] = count;
        for (Value value = block_at(function, *block)->first; value.index; value = next_instruction(function, value)) {
            uint32_t number = accessed_variable(promoter, value);
            if (returns_twice(function, value)) vector_push(function->scratch, &promoter->resumptions, *block);
            if (!number) continue;
            survey_access(promoter, number, value, *block);
            accesses[count++] = (Access){value, number};
        }
        accesses[count++] = (Access){0};
    }
}

// Returns whether any alloca can be promoted, and takes the others' names away.
static bool survey(Promoter *promoter) {
    const Function *function = promoter->function;
    list_accesses(promoter);
    if (promoter->resumptions.count) pin_resumed_variables(promoter);
    bool found = false;
    for (uint32_t number = 1; number < promoter->candidates.count; number++) {
        Candidate *candidate = &promoter->candidates.items[number];
        bool is_pinned = candidate->is_stored_in_cycle && candidate->may_be_resumed &&
                         candidate->alloca.index < promoter->first_slot;
        if (candidate->harmless_uses == use_count(function, candidate->alloca) && !is_pinned) {
            if (candidate->inner_scope.index) promoter->variables.table.items[number].scope = candidate->inner_scope;
            found = candidate->is_promoted = true;
        } else {
            promoter->variables.numbers[candidate->alloca.index] = 0;
            promoter->variables.table.items[number].needs_phis = false;
        }
    }
    return found;
}

static void note_reads(void *context) {
    Promoter *promoter = context;
    const Function *function = promoter->function;
    Block *last_met_in = NEW_ARRAY(function->scratch, Block, promoter->candidates.count);
    FOR_EACH_BLOCK(block, function) {
        FOR_EACH_INSTRUCTION(value, function, block) {
            uint32_t number = accessed_variable(promoter, value);
            if (!number || SAME(last_met_in[number], block) || opcode_of(function, value) == OP_LIFETIME_END) continue;
            last_met_in[number] = block;
            if (opcode_of(function, value) == OP_LOAD) note_read(&promoter->variables, number, block);
        }
    }
}

static void declare_phi(void *context, uint32_t number, Value phi) {
    const Promoter *promoter = context;
    declare_value(&promoter->declarations, promoter->candidates.items[number].alloca, phi, phi);
}

static void rewrite_block(void *context, Block block) {
    Promoter *promoter = context;
    Function *function = promoter->function;
    for (const Access *access = promoter->accesses + promoter->first_accesses[block.index]; access->number; access++) {
        Value value = access->instruction;
        uint32_t number = access->number;
        if (!promoter->candidates.items[number].is_promoted) continue;
        Opcode opcode = opcode_of(function, value);
        if (opcode == OP_LOAD) {
            replace_value(function, value, read_variable(&promoter->variables, number));
            continue;
        }
        if (opcode == OP_STORE && promoter->variables.note_phi)
            declare_value(&promoter->declarations, promoter->candidates.items[number].alloca,
                          operand(function, value, 1), value);
        if (opcode != OP_LIFETIME_END)
            write_variable(&promoter->variables, number, opcode == OP_STORE ? operand(function, value, 1) : NO_VALUE);
        erase_instruction(function, value);
    }
}

bool promote_with_slots(Function *function, uint32_t first_slot) {
    Promoter promoter = {function, dominators_of(function), create_variables(function), first_slot};
    bool changed = remove_unreachable_blocks(function);
    vector_push(function->scratch, &promoter.candidates, (Candidate){0});
    FOR_EACH_INSTRUCTION(value, function, function->entry) {
        if (!is_static_alloca(function, value)) continue;
        add_variable(&promoter.variables, value, TYPE_VOID);
        vector_push(function->scratch, &promoter.candidates, (Candidate){value});
    }
    if (promoter.candidates.count == 1 || !survey(&promoter)) return changed;
    promoter.declarations = find_declarations(function);
    if (promoter.declarations.first.count) promoter.variables.note_phi = declare_phi;
    promoter.variables.note_reads = note_reads;
    rename_variables(&promoter.variables, rewrite_block, &promoter);
    FOR_EACH(candidate, &promoter.candidates)
        if (candidate->is_promoted) erase_instruction(function, candidate->alloca);
    drop_erased_declarations(&promoter.declarations);
    return true;
}

bool promote_allocas(Function *function) {
    return promote_with_slots(function, UINT32_MAX);
}
