// Simplifies the functions whose calls are all in sight. A parameter that gets the same constant from every call, also
// by way of the callers' own parameters, is replaced by it; so is a constant result at the calls; and parameters and
// results that are then unused are removed. A pointer that is only loaded from, and that always points into an alloca,
// gives way to the loaded value. Linear: each parameter's state changes at most twice.
#include "analysis/address.h"
#include "ir/copy.h"
#include "ir/effects.h"
#include "opt/ipo/ipo.h"

enum { MOST_LOADS = 4, LONGEST_SEARCH = 300 };

typedef struct ParameterState {
    Instruction constant; // with the opcode OP_ERASED until a call gives one
    bool varies;
    Type loaded;                               // if callers may load the value themselves; or else void
    uint32_t uses;                             // other than to pass it on to itself
    VECTOR(struct ParameterState *) followers; // the parameters that it is passed as
} ParameterState;

typedef struct {
    ParameterState *parameters; // null unless the function may be changed
    ParameterState result;
    uint32_t original_count;
    bool changes;
    bool gains_addresses; // a pointer parameter becomes a constant
    bool gains_pointers;  // a loaded pointer becomes a parameter
} Plan;

typedef struct {
    Arena *scratch;
    Plan *plans; // by symbol
    VECTOR(ParameterState *) changed;
} Analysis;

static bool may_change(const Module *module, const Symbol *symbol) {
    if (!symbol->body || !symbol_is_local(symbol) || symbol->is_address_taken || symbol->is_used) return false;
    // Attributes such as allocsize name parameters by position.
    String other = interned_string(module, symbol->signature->attributes.other);
    return symbol->body->goal != GOAL_NONE && !symbol->signature->is_variadic &&
           !string_contains(other, STRING("alloc")) && !is_runtime_symbol(symbol);
}

static bool is_fixed(const Parameter *parameter) {
    return parameter->flags & (PARAMETER_BYVAL | PARAMETER_SRET | PARAMETER_NEST | PARAMETER_UNSUPPORTED_ABI);
}

// A null `constant` stands for a value that is not known.
static void merge(Analysis *analysis, ParameterState *state, const Instruction *constant) {
    if (state->varies || (constant && memcmp(constant, &state->constant, sizeof *constant) == 0)) return;
    if (constant && state->constant.opcode == OP_ERASED)
        state->constant = *constant;
    else
        state->varies = true;
    vector_push(analysis->scratch, &analysis->changed, state);
}

static void merge_value(Analysis *analysis, ParameterState *state, const Function *body, Value value) {
    Opcode opcode = opcode_of(body, value);
    bool is_simple = opcode == OP_CONSTANT || opcode == OP_FLOAT_CONSTANT ||
                     (opcode == OP_GLOBAL && !global_symbol(body, value)->thread_local_model);
    if (!is_undefined(body, value)) merge(analysis, state, is_simple ? instruction_of(body, value) : NULL);
}

static Plan *plan_of_call(Plan *plans, const Function *body, Value call) {
    const Symbol *callee = direct_callee(body, call);
    return callee && plans[callee->index].parameters ? &plans[callee->index] : NULL;
}

// Any other pointer would only move the load into every caller.
static bool is_loadable_alloca(const Function *body, Value pointer, Type type) {
    return is_static_alloca(body, pointer) &&
           is_dereferenceable(body, &(Address){pointer}, type_store_size(body->module, type),
                              type_alignment(body->module, type));
}

static void note_call(Analysis *analysis, const Function *body, Value call, Plan *plan) {
    ParameterState *own = analysis->plans[body->symbol->index].parameters;
    plan->result.uses += use_count(body, call);
    for (uint32_t position = 0; position < plan->original_count; position++) {
        ParameterState *state = &plan->parameters[position];
        Value argument = call_argument(body, call, position);
        if (!type_is_void(state->loaded) && !is_loadable_alloca(body, argument, state->loaded))
            state->loaded = TYPE_VOID;
        ParameterState *source = own && opcode_of(body, argument) == OP_ARGUMENT ? &own[argument.index - 1] : NULL;
        if (source == state)
            state->uses--;
        else if (source)
            vector_push(analysis->scratch, &source->followers, state);
        else
            merge_value(analysis, state, body, argument);
    }
}

// A musttail call ties two signatures together, and a function that is not optimized is left as it is.
static void exclude_tied_functions(Plan *plans, const Function *body) {
    FOR_EACH(call, &body->calls) {
        if (body->goal != GOAL_NONE && !is_must_tail_call(body, *call)) continue;
        Plan *plan = plan_of_call(plans, body, *call);
        if (plan) plan->parameters = NULL;
        plans[body->symbol->index].parameters = NULL;
    }
}

static void note_body(Analysis *analysis, const Function *body) {
    FOR_EACH(call, &body->calls) {
        Plan *plan = plan_of_call(analysis->plans, body, *call);
        if (plan) note_call(analysis, body, *call, plan);
    }
    Plan *own = &analysis->plans[body->symbol->index];
    if (!own->parameters || type_is_void(body->symbol->signature->result.type)) return;
    FOR_EACH_BLOCK(block, body) {
        Value end = terminator_of(body, block);
        if (opcode_of(body, end) == OP_RETURN) merge_value(analysis, &own->result, body, operand(body, end, 0));
    }
}

// The type of all the uses of a pointer parameter, if they are loads of memory that is still as the caller left it.
static Type loaded_type(const Function *body, Value argument) {
    const Signature *signature = known_signature(body->symbol);
    uint32_t flags = signature->parameters[argument.index - 1].flags;
    bool never_changes = (flags & PARAMETER_NOALIAS) || (signature->attributes.memory & NEVER_WRITES) == NEVER_WRITES;
    uint32_t remaining = use_count(body, argument);
    if (!type_is_pointer(type_of(body, argument)) || remaining > MOST_LOADS) return TYPE_VOID;
    Type type = TYPE_VOID;
    for (Value value = {1}; remaining && value.index < MIN(body->value_count, (uint32_t)LONGEST_SEARCH);
         value.index++) {
        Opcode opcode = opcode_of(body, value);
        bool is_early = !block_of(body, value).index || SAME(block_of(body, value), body->entry);
        if (!never_changes && (!is_early || may_write_memory(body, value))) break;
        if (opcode != OP_LOAD || !SAME(operand(body, value, 0), argument)) continue;
        if (!access_is_plain(instruction_of(body, value)) || (!type_is_void(type) && !SAME(type, type_of(body, value))))
            break;
        type = type_of(body, value);
        remaining--;
    }
    return remaining || type_is_aggregate(type) || type_is_vector(type) ? TYPE_VOID : type;
}

static void start_plan(Analysis *analysis, const Symbol *symbol) {
    Plan *plan = &analysis->plans[symbol->index];
    plan->original_count = symbol->signature->count;
    plan->parameters = NEW_ARRAY(analysis->scratch, ParameterState, plan->original_count);
    for (uint32_t position = 0; position < plan->original_count; position++) {
        bool stays = is_fixed(&symbol->signature->parameters[position]);
        plan->parameters[position].uses = use_count(symbol->body, argument_value(position)) + stays;
        if (stays)
            merge(analysis, &plan->parameters[position], NULL);
        else
            plan->parameters[position].loaded = loaded_type(symbol->body, argument_value(position));
    }
}

static bool is_known(const ParameterState *state) {
    return !state->varies && state->constant.opcode != OP_ERASED;
}

static bool is_dropped(const ParameterState *state) {
    return !state->uses || is_known(state);
}

static bool is_promoted(const ParameterState *state) {
    return !type_is_void(state->loaded) && !is_dropped(state);
}

static Interned reduced_signature(Module *module, const Plan *plan, const Signature *original, Arena *scratch) {
    Signature *signature = copy_signature(scratch, original);
    bool drops_result = is_dropped(&plan->result);
    if (drops_result) signature->result = (Parameter){TYPE_VOID};
    signature->count = 0;
    for (uint32_t position = 0; position < original->count; position++) {
        if (is_dropped(&plan->parameters[position])) continue;
        Parameter *parameter = &signature->parameters[signature->count++];
        *parameter = is_promoted(&plan->parameters[position]) ? (Parameter){plan->parameters[position].loaded}
                                                              : original->parameters[position];
        if (drops_result) parameter->flags &= ~PARAMETER_RETURNED;
    }
    signature->fixed_count = signature->count;
    // A constant address that the body now names was argument memory.
    if (!(signature->attributes.memory & NEVER_READS_ARGUMENTS) && plan->gains_addresses)
        signature->attributes.memory &= ~NEVER_READS_OTHER;
    if (!(signature->attributes.memory & NEVER_WRITES_ARGUMENTS) && plan->gains_addresses)
        signature->attributes.memory &= ~NEVER_WRITES_OTHER;
    // And what a loaded pointer led to was other memory.
    if (!(signature->attributes.memory & NEVER_READS_OTHER) && plan->gains_pointers)
        signature->attributes.memory &= ~NEVER_READS_ARGUMENTS;
    if (!(signature->attributes.memory & NEVER_WRITES_OTHER) && plan->gains_pointers)
        signature->attributes.memory &= ~NEVER_WRITES_ARGUMENTS;
    return intern_signature(module, signature);
}

static void rewrite_call(Function *function, Value call, const Plan *plan) {
    Value *arguments = NEW_UNINITIALIZED(function->scratch, Value, plan->original_count);
    uint32_t count = 0;
    for (uint32_t position = 0; position < plan->original_count; position++) {
        const ParameterState *state = &plan->parameters[position];
        Value argument = call_argument(function, call, position);
        if (is_promoted(state))
            argument = insert_instruction(
                function, call, make_load(state->loaded, argument, type_alignment(function->module, state->loaded)));
        if (!is_dropped(state)) arguments[count++] = argument;
    }
    Interned signature = reduced_signature(function->module, plan, call_signature(function, call), function->scratch);
    Instruction rewritten = make_call(function, operand(function, call, 0), signature, arguments);
    rewritten.opcode = opcode_of(function, call);
    rewritten.flags = instruction_of(function, call)->flags & (type_is_void(rewritten.type) ? ~PROMISE_FLAGS : ~0);
    Value replacement = insert_instruction(function, call, rewritten);
    place_before(function, call, replacement); // so that its debug records stay before the new call
    if (!use_count(function, call))
        erase_instruction(function, call);
    else
        replace_value(function, call,
                      is_known(&plan->result) ? unique_constant(function, plan->result.constant) : replacement);
}

// Goes backward, so that a load through a loaded pointer is passed before that pointer becomes an argument.
static void replace_promoted_loads(Function *function, const Plan *plan) {
    FOR_EACH(record, &function->debug_records)
        if (opcode_of(function, record->value) == OP_ARGUMENT &&
            is_promoted(&plan->parameters[record->value.index - 1]))
            record->value = NO_VALUE;
    for (Value value = {function->value_count - 1}; value.index; value.index--) {
        Value address = opcode_of(function, value) == OP_LOAD ? operand(function, value, 0) : NO_VALUE;
        if (opcode_of(function, address) == OP_ARGUMENT && is_promoted(&plan->parameters[address.index - 1]))
            replace_value(function, value, address);
    }
}

static void drop_result(Function *function) {
    FOR_EACH_BLOCK(block, function)
        if (opcode_of(function, terminator_of(function, block)) == OP_RETURN)
            rewrite_instruction(function, terminator_of(function, block), (Instruction){OP_RETURN});
}

static void apply_plans(Function *function, const void *context) {
    Plan *plans = (Plan *)context;
    const Plan *own = &plans[function->symbol->index];
    if (own->changes) replace_promoted_loads(function, own);
    FOR_EACH(call, &function->calls) {
        const Plan *plan = plan_of_call(plans, function, *call);
        if (plan && plan->changes) rewrite_call(function, *call, plan);
    }
    if (own->changes && is_dropped(&own->result)) drop_result(function);
    for (uint32_t position = 0; own->changes && position < own->original_count; position++) {
        const ParameterState *state = &own->parameters[position];
        Value argument = argument_value(position);
        if (is_known(state))
            replace_value(function, argument, unique_constant(function, state->constant));
        else if (is_dropped(state))
            erase_instruction(function, argument);
        else if (is_promoted(state))
            instruction_of(function, argument)->type = state->loaded;
    }
}

static bool is_affected(const Function *body, const Plan *plans) {
    FOR_EACH_CONSTANT(constant, body)
        if (opcode_of(body, constant) == OP_GLOBAL && plans[global_symbol(body, constant)->index].changes) return true;
    return plans[body->symbol->index].changes;
}

static void settle_plan(Plan *plan, const Signature *signature) {
    plan->changes = !type_is_void(signature->result.type) && is_dropped(&plan->result);
    for (uint32_t position = 0; position < plan->original_count; position++) {
        const ParameterState *state = &plan->parameters[position];
        plan->changes |= is_dropped(state) || is_promoted(state);
        plan->gains_pointers |= is_promoted(state) && type_is_pointer(state->loaded);
        plan->gains_addresses |= is_known(state) && type_has_pointers(state->constant.type);
    }
}

void simplify_signatures(Module *module, Arena *scratch) {
    Analysis analysis = {scratch, NEW_ARRAY(scratch, Plan, module->symbols.count)};
    FOR_EACH_SYMBOL(symbol, module)
        if (may_change(module, symbol)) start_plan(&analysis, symbol);
    FOR_EACH_SYMBOL(symbol, module)
        if (symbol->body) exclude_tied_functions(analysis.plans, symbol->body);
    FOR_EACH_SYMBOL(symbol, module)
        if (symbol->body) note_body(&analysis, symbol->body);
    while (analysis.changed.count) {
        const ParameterState *state = vector_pop(&analysis.changed);
        FOR_EACH(follower, &state->followers) merge(&analysis, *follower, state->varies ? NULL : &state->constant);
    }
    FOR_EACH_SYMBOL(symbol, module)
        if (analysis.plans[symbol->index].parameters) settle_plan(&analysis.plans[symbol->index], symbol->signature);
    FOR_EACH_SYMBOL(symbol, module)
        if (symbol->body && is_affected(symbol->body, analysis.plans))
            edit_body(symbol, apply_plans, analysis.plans, scratch);
    FOR_EACH_SYMBOL(symbol, module) {
        const Plan *plan = &analysis.plans[symbol->index];
        if (!plan->changes) continue;
        symbol->signature = interned_data(module, reduced_signature(module, plan, symbol->signature, scratch));
        if (symbol->inferred)
            symbol->inferred = interned_data(module, reduced_signature(module, plan, symbol->inferred, scratch));
    }
}
