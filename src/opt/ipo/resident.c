// Chooses resident parameters. Many functions hand one pointer from call to call, and AAPCS makes each of them move it
// to a callee-saved register and back. A resident parameter is passed in such a register, and simply stays there.
//
// A function has room for one such value, its host: the one that it passes most often. A callee's parameter becomes
// resident if it mostly gets its callers' hosts. All start so, and those that lose by it are struck off until none
// does. Under -Oz an exported function takes part too, behind a stub that keeps its name and AAPCS.
//
// Gains are counted in halves of an instruction. The cost is one walk over the module, and a few over its calls.
#include "ir/copy.h"
#include "ir/effects.h"
#include "opt/ipo/ipo.h"

enum { MOST_PARAMETERS = 8, REGISTER_PARAMETERS = 4, MOST_ROUNDS = 6, STUB_LENGTH = 5 };

typedef struct {
    bool is_resident;
    uint32_t position; // of the parameter
    int32_t gain;
    uint32_t votes[MOST_PARAMETERS];
    Value host;
    uint32_t host_uses; // as a resident argument
} Candidate;

// What one argument of one call is to its caller.
typedef struct {
    Value value;
    bool follows_call; // another call lies between its definition and this one
    bool is_used_later;
} Passing;

typedef struct {
    Candidate *caller, *callee;
    const Passing *arguments;
    bool is_only_call;
} Site;

typedef struct {
    Arena *scratch;
    Candidate *candidates; // by symbol
    VECTOR(Site) sites;
    IndexVector passes; // by value of the current body: how many calls have taken it
} Chooser;

static bool is_plain_word(const Module *module, const Parameter *parameter) {
    unsigned special = PARAMETER_BYVAL | PARAMETER_SRET | PARAMETER_NEST | PARAMETER_UNSUPPORTED_ABI;
    return !(parameter->flags & special) && (type_kind(parameter->type) == KIND_POINTER ||
                                             SAME(parameter->type, integer_type(module->layout.pointer_bits)));
}

static bool may_have_stub(const Symbol *symbol) {
    const Signature *signature = symbol->signature;
    if (has_parameter_with(signature, PARAMETER_BYVAL)) return false;
    return symbol->body->goal == GOAL_MINIMUM_SIZE && symbol_is_exact(symbol) && !symbol->comdat &&
           !symbol->section.length && !(signature->attributes.flags & FUNCTION_NOINLINE);
}

static bool is_eligible(const Symbol *symbol) {
    if (!symbol->body || symbol->body->goal == GOAL_NONE || symbol->is_address_taken || symbol->is_used) return false;
    const Signature *signature = symbol->signature;
    return !signature->is_variadic && !(signature->attributes.flags & (FUNCTION_NAKED | FUNCTION_RETURNS_TWICE)) &&
           symbol->call_count && (symbol_is_local(symbol) || may_have_stub(symbol)) && !is_runtime_symbol(symbol);
}

// The body is compact, so values are in the order of the code.
static void note_body(Chooser *chooser, const Function *body) {
    Candidate *own = &chooser->candidates[body->symbol->index];
    uint32_t first_site = chooser->sites.count;
    uint32_t call_count = 0;
    Value last_call = NO_VALUE;
    chooser->passes.count = 0;
    vector_resize(chooser->scratch, &chooser->passes, body->value_count);
    uint32_t *passes = chooser->passes.items;
    FOR_EACH(listed, &body->calls) {
        Value call = *listed;
        if (called_intrinsic(body, call)) continue;
        const Symbol *symbol = direct_callee(body, call);
        Candidate *callee = symbol ? &chooser->candidates[symbol->index] : NULL;
        bool is_tied = is_must_tail_call(body, call);
        own->is_resident &= !is_tied;
        if (callee && callee->is_resident) callee->is_resident = !is_tied && matching_callee(body, call);
        uint32_t count = MIN(call_argument_count(body, call), MOST_PARAMETERS);
        Passing *arguments = NEW_ARRAY(chooser->scratch, Passing, count);
        for (uint32_t position = 0; position < count; position++) {
            Value value = call_argument(body, call, position);
            if (is_constant(body, value) ||
                !is_plain_word(body->module, &call_signature(body, call)->parameters[position]))
                continue;
            arguments[position] =
                (Passing){value, last_call.index > value.index, ++passes[value.index] < use_count(body, value)};
            if (passes[value.index] > passes[own->host.index]) own->host = value;
        }
        if (callee && callee->is_resident)
            vector_push(chooser->scratch, &chooser->sites, (Site){own, callee, arguments});
        last_call = call;
        call_count++;
    }
    if (call_count == 1 && chooser->sites.count > first_site) vector_last(&chooser->sites).is_only_call = true;
}

static void choose_position(const Module *module, const Symbol *symbol, Candidate *candidate) {
    for (uint32_t position = 1; position < MIN(symbol->signature->count, MOST_PARAMETERS); position++)
        if (candidate->votes[position] > candidate->votes[candidate->position]) candidate->position = position;
    candidate->is_resident &= candidate->votes[candidate->position] &&
                              is_plain_word(module, &symbol->signature->parameters[candidate->position]);
}

static bool is_own_resident(const Candidate *candidate, Value value) {
    return candidate->is_resident && SAME(value, argument_value(candidate->position));
}

// The move that the call saves, or what it takes to free and fill the register.
static int32_t gain_at(const Site *site) {
    const Candidate *caller = site->caller;
    Passing passing = site->arguments[site->callee->position];
    if (is_own_resident(caller, passing.value)) return 2;
    if (site->is_only_call) return -6;
    if (!passing.value.index || !SAME(passing.value, caller->host)) return caller->host_uses ? -5 : -1;
    return passing.follows_call ? 2 : passing.is_used_later ? 0 : -2;
}

static int32_t gain_within(const Symbol *symbol, const Candidate *candidate) {
    uint32_t count = symbol->signature->count;
    int32_t gain = count > REGISTER_PARAMETERS ? 2 * (int32_t)symbol->call_count : 0;
    if (is_own_resident(candidate, candidate->host) && candidate->host_uses) gain += 4;
    if (symbol_is_local(symbol)) return gain;
    return gain -
           2 * (int32_t)(STUB_LENGTH + count - 1 - candidate->position + 2 * (count - MIN(count, REGISTER_PARAMETERS)));
}

// Returns whether any candidate was struck off.
static bool weigh_candidates(Chooser *chooser, Module *module) {
    FOR_EACH_SYMBOL(symbol, module) chooser->candidates[symbol->index].host_uses = 0;
    FOR_EACH(site, &chooser->sites)
        if (site->callee->is_resident)
            site->caller->host_uses +=
                SAME(site->arguments[site->callee->position].value, site->caller->host) && site->caller->host.index;
    FOR_EACH_SYMBOL(symbol, module)
        if (chooser->candidates[symbol->index].is_resident)
            chooser->candidates[symbol->index].gain = gain_within(symbol, &chooser->candidates[symbol->index]);
    FOR_EACH(site, &chooser->sites)
        if (site->callee->is_resident) site->callee->gain += gain_at(site);
    bool has_changed = false;
    FOR_EACH_SYMBOL(symbol, module) {
        Candidate *candidate = &chooser->candidates[symbol->index];
        if (!candidate->is_resident || candidate->gain > 0) continue;
        candidate->is_resident = false;
        has_changed = true;
    }
    return has_changed;
}

// The symbol that calls name becomes a local one, and a new one with its name calls that.
static void add_stub(Module *module, Symbol *symbol, Arena *scratch) {
    Symbol model = *symbol;
    model.attachments = (Interned){0};
    model.personality = NULL;
    model.inline_summary = NULL;
    model.call_count = 0;
    rename_symbol(module, symbol, string_format(scratch, "%s.resident", model.name.data));
    symbol->linkage = LINKAGE_INTERNAL;
    symbol->visibility = VISIBILITY_DEFAULT;
    Symbol *stub = add_symbol(module, &model);
    Function *body = function_create(module, stub, scratch, scratch);
    body->target = symbol->body->target;
    body->goal = symbol->body->goal;
    body->level = symbol->body->level;
    body->entry = create_block(body);
    Value *arguments = NEW_UNINITIALIZED(scratch, Value, body->argument_count);
    for (uint32_t position = 0; position < body->argument_count; position++)
        arguments[position] = argument_value(position);
    Instruction call =
        make_call(body, global_constant(body, symbol, 0), intern_signature(module, model.signature), arguments);
    Value result = append_instruction(body, body->entry, call);
    append_instruction(body, body->entry, make_list(body, OP_RETURN, TYPE_VOID, &result, !type_is_void(call.type)));
    stub->body = copy_function(body, &module->arena, scratch);
    stub->is_edited = stub->is_unsimplified = false;
}

static void make_resident(Module *module, Symbol *symbol, uint32_t position, Arena *scratch) {
    if (!symbol_is_local(symbol)) {
        if (find_symbol(module, string_format(scratch, "%s.resident", symbol->name.data))) return;
        add_stub(module, symbol, scratch);
    }
    Signature *signature = copy_signature(scratch, symbol->signature);
    signature->parameters[position].flags |= PARAMETER_RESIDENT;
    symbol->signature = interned_data(module, intern_signature(module, signature));
}

void choose_resident_parameters(Module *module, Arena *scratch) {
    uint32_t count = module->symbols.count;
    Chooser chooser = {scratch, NEW_ARRAY(scratch, Candidate, count)};
    FOR_EACH_SYMBOL(symbol, module) chooser.candidates[symbol->index].is_resident = is_eligible(symbol);
    FOR_EACH_SYMBOL(symbol, module)
        if (symbol->body) note_body(&chooser, symbol->body);
    FOR_EACH(site, &chooser.sites) {
        uint32_t parameter_count = symbol_at(module, (uint32_t)(site->callee - chooser.candidates))->signature->count;
        for (uint32_t position = 0; position < MIN(parameter_count, MOST_PARAMETERS); position++)
            site->callee->votes[position] +=
                site->caller->host.index && SAME(site->arguments[position].value, site->caller->host);
    }
    FOR_EACH_SYMBOL(symbol, module)
        if (chooser.candidates[symbol->index].is_resident)
            choose_position(module, symbol, &chooser.candidates[symbol->index]);
    for (unsigned round = 0; round < MOST_ROUNDS && weigh_candidates(&chooser, module); round++) continue;
    for (uint32_t index = 1; index < count; index++)
        if (chooser.candidates[index].is_resident)
            make_resident(module, symbol_at(module, index), chooser.candidates[index].position, scratch);
}
