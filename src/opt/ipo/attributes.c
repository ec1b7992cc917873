// Infers what a finished function does not do, for its callers' sake: the memory that it leaves alone, that it does not
// unwind or recurse, that it returns or never does, and which pointer arguments it does not capture, read or write.
// One sweep in reverse postorder, with no fixed point: a pointer that passes through a loop's phi is given up on unless
// it comes back from the argument that it started from.
#include "ir/bottom_up.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "opt/ipo/ipo.h"

// Where a pointer comes from. Other numbers are an argument's Value index.
enum { ROOT_UNKNOWN = 0, ROOT_LOCAL = UINT32_MAX };

enum { POINTER_PROMISES = PARAMETER_NOCAPTURE | PARAMETER_NO_READ | PARAMETER_NO_WRITE };

typedef struct {
    Function *function;
    uint32_t *roots;    // by value
    uint32_t *promises; // by argument's Value index: the POINTER_PROMISES that still hold
    uint32_t flags;
    uint32_t memory;
    bool has_loop;
} Inference;

static bool is_argument_root(uint32_t root) {
    return root != ROOT_UNKNOWN && root != ROOT_LOCAL;
}

static void escape(Inference *inference, Value value) {
    uint32_t root = inference->roots[value.index];
    if (is_argument_root(root)) inference->promises[root] = 0;
}

static bool is_constant_memory(const Function *function, Value address) {
    while (opcode_of(function, address) == OP_PTRADD) address = operand(function, address, 0);
    return is_constant_object(function, address);
}

static void note_access(Inference *inference, Value address, bool reads, bool writes) {
    uint32_t root = inference->roots[address.index];
    if (root == ROOT_LOCAL || (!writes && is_constant_memory(inference->function, address))) return;
    uint32_t broken = (reads ? NEVER_READS : 0) | (writes ? NEVER_WRITES : 0);
    uint32_t places = NEVER_READS_ARGUMENTS | NEVER_WRITES_ARGUMENTS;
    if (root == ROOT_UNKNOWN)
        places |= NEVER_READS_OTHER | NEVER_WRITES_OTHER;
    else
        inference->promises[root] &= ~((reads ? PARAMETER_NO_READ : 0U) | (writes ? PARAMETER_NO_WRITE : 0U));
    inference->memory &= ~(broken & places);
}

// A volatile or atomic access orders or signals, so it is taken to touch anything.
static void note_ordered_access(Inference *inference, Value value) {
    inference->memory = 0;
    inference->flags &= ~FUNCTION_NOSYNC;
    if (!always_continues(inference->function, value)) inference->flags &= ~FUNCTION_WILLRETURN;
    FOR_EACH_OPERAND(input, inference->function, value) escape(inference, input);
}

static bool cannot_recurse(const Function *function, Value call, CallEffects effects) {
    return called_intrinsic(function, call) ||
           ((effects.flags & FUNCTION_NORECURSE) && direct_callee(function, call) != function->symbol);
}

static void note_call(Inference *inference, Value call) {
    const Function *function = inference->function;
    CallEffects effects = call_effects(function, call);
    uint32_t kept =
        effects.flags | (cannot_recurse(function, call, effects) ? FUNCTION_NORECURSE : 0) | FUNCTION_NORETURN;
    if (opcode_of(function, call) == OP_INVOKE) kept |= FUNCTION_NOUNWIND;
    inference->flags &= kept;
    inference->memory &= effects.memory | NEVER_READS_ARGUMENTS | NEVER_WRITES_ARGUMENTS;
    // What the callee calls other memory may be what our arguments point to.
    if (!(effects.memory & NEVER_READS_OTHER)) inference->memory &= ~NEVER_READS_ARGUMENTS;
    if (!(effects.memory & NEVER_WRITES_OTHER)) inference->memory &= ~NEVER_WRITES_ARGUMENTS;
    escape(inference, operand(function, call, 0));
    for (uint32_t position = 0; position < call_argument_count(function, call); position++) {
        Value argument = call_argument(function, call, position);
        if (!type_has_pointers(type_of(function, argument))) continue;
        uint32_t flags = call_argument_flags(function, call, position);
        if (flags & PARAMETER_BYVAL) {
            note_access(inference, argument, true, false);
            continue;
        }
        if (!(flags & PARAMETER_NOCAPTURE)) escape(inference, argument);
        note_access(inference, argument, !(flags & PARAMETER_NO_READ) && !(effects.memory & NEVER_READS_ARGUMENTS),
                    !(flags & PARAMETER_NO_WRITE) && !(effects.memory & NEVER_WRITES_ARGUMENTS));
    }
}

// A phi is taken to have the root of its first input that has been visited. Its other inputs are checked at the end.
static uint32_t presumed_phi_root(const Inference *inference, const Dominators *dominators, Value phi) {
    const Function *function = inference->function;
    Block block = block_of(function, phi);
    for (uint32_t position = 0;; position++)
        if (dominators->nodes[predecessor(function, block, position).index].order <
            dominators->nodes[block.index].order)
            return inference->roots[operand(function, phi, position).index];
}

static void check_phi(Inference *inference, Value phi) {
    uint32_t root = inference->roots[phi.index];
    FOR_EACH_OPERAND(input, inference->function, phi) {
        if (inference->roots[input.index] == root) continue;
        escape(inference, input);
        escape(inference, phi);
        // Accesses through the phi were put down to the wrong place.
        if (root != ROOT_UNKNOWN) inference->memory &= NEVER_READS_INACCESSIBLE | NEVER_WRITES_INACCESSIBLE;
    }
}

static void note_instruction(Inference *inference, Value value) {
    const Function *function = inference->function;
    const Instruction *instruction = instruction_of(function, value);
    Opcode opcode = instruction->opcode;
    if (opcode < OP_ICMP) return; // arithmetic takes no pointer
    if (opcode_has(opcode, TRAIT_CALL)) return note_call(inference, value);
    if (opcode_has(opcode, TRAIT_READS | TRAIT_WRITES) && !access_is_plain(instruction))
        return note_ordered_access(inference, value);
    switch (opcode) {
    case OP_ALLOCA: inference->roots[value.index] = ROOT_LOCAL; return;
    case OP_PTRADD: inference->roots[value.index] = inference->roots[operand(function, value, 0).index]; return;
    case OP_LOAD: return note_access(inference, operand(function, value, 0), true, false);
    case OP_STORE:
        escape(inference, operand(function, value, 1));
        return note_access(inference, operand(function, value, 0), false, true);
    case OP_MEMCPY:
    case OP_MEMMOVE: note_access(inference, operand(function, value, 1), true, false); // fall through
    case OP_MEMSET: return note_access(inference, operand(function, value, 0), false, true);
    case OP_VA_ARG: return note_ordered_access(inference, value);
    case OP_RESUME:
    case OP_LANDINGPAD: inference->flags &= ~FUNCTION_NOUNWIND; break; // what it does not catch goes on
    case OP_RETURN: inference->flags &= ~FUNCTION_NORETURN; break;
    case OP_ICMP:
        if (is_zero_constant(function, operand(function, value, 1))) return;
        break;
    default: break;
    }
    if (opcode_has(opcode, TRAIT_MARKER)) return;
    FOR_EACH_OPERAND(input, function, value) escape(inference, input);
}

static void sweep(Inference *inference) {
    Function *function = inference->function;
    const Dominators *dominators = dominators_of(function);
    FOR_EACH(block, &dominators->order) {
        FOR_EACH_INSTRUCTION(value, function, *block) {
            if (opcode_of(function, value) == OP_PHI)
                inference->roots[value.index] = presumed_phi_root(inference, dominators, value);
            else
                note_instruction(inference, value);
        }
        FOR_EACH(edge, &block_at(function, *block)->successors)
            inference->has_loop |= dominators->nodes[edge->target.index].order <= dominators->nodes[block->index].order;
    }
    FOR_EACH(block, &dominators->order)
        FOR_EACH_PHI(phi, function, *block) check_phi(inference, phi);
}

// Under the other linkages, the copy that runs may have been optimized differently.
static bool is_the_body_that_runs(const Symbol *symbol) {
    return symbol_is_local(symbol) || (symbol->linkage == LINKAGE_EXTERNAL && symbol_has_final_meaning(symbol));
}

bool infer_attributes(Function *function) {
    Symbol *symbol = function->symbol;
    if (!is_the_body_that_runs(symbol) || !(symbol->call_count || symbol->is_address_taken)) return false;
    Arena *scratch = function->scratch;
    Signature *signature = copy_signature(scratch, known_signature(symbol));
    Inference inference = {function, NEW_ARRAY(scratch, uint32_t, function->value_count),
                           NEW_ARRAY(scratch, uint32_t, signature->count + 1),
                           FUNCTION_NOUNWIND | FUNCTION_NORETURN | FUNCTION_WILLRETURN | FUNCTION_NORECURSE |
                               FUNCTION_NOSYNC | FUNCTION_NOFREE,
                           NEVER_READS | NEVER_WRITES};
    for (uint32_t position = 0; position < signature->count; position++) {
        uint32_t index = argument_value(position).index;
        if (!type_is_pointer(signature->parameters[position].type)) continue;
        inference.roots[index] = index;
        inference.promises[index] = POINTER_PROMISES;
    }
    sweep(&inference);
    // A loop that must make progress and writes nothing has no way to do so but to end.
    bool only_reads = (inference.memory & NEVER_WRITES) == NEVER_WRITES;
    bool may_loop_forever = inference.has_loop && !(only_reads && loops_must_end(function));
    if (may_loop_forever || inference.flags & FUNCTION_NORETURN) inference.flags &= ~FUNCTION_WILLRETURN;
    signature->attributes.flags |= inference.flags;
    signature->attributes.memory |= inference.memory;
    for (uint32_t position = 0; position < signature->count; position++)
        signature->parameters[position].flags |= inference.promises[argument_value(position).index];
    symbol->inferred = interned_data(function->module, intern_signature(function->module, signature));
    return false;
}
