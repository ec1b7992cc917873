// Decides whether a call may be inlined and whether that pays. The callee's summary is held against a limit: the size
// of the call, what inlining saves, and an allowance for speed. Only a call with useful constant arguments has the body
// walked again.
#include "ir/bottom_up.h"
#include "ir/copy.h"
#include "ir/effects.h"
#include "opt/ipo/inline.h"
#include "opt/ipo/ipo.h"
#include "target/target.h"

enum {
    // What a call may grow by when optimizing for speed.
    ORDINARY_ALLOWANCE = 40,
    LOOP_ALLOWANCE = 120,
    LEAF_ALLOWANCE = 40, // a call goes away for good, and the caller may keep its values in any register
    LOOP_LEAF_ALLOWANCE = 130,
    SHARED_ALLOWANCE = 600, // for a leaf or a call in a loop, divided among all calls of the callee
    HINT_ALLOWANCE = 60,
    // And at -Os and -Oz.
    ORDINARY_ALLOWANCE_FOR_SIZE = 6,
    LOOP_ALLOWANCE_FOR_SIZE = 40,
    MINIMAL_LOOP_ALLOWANCE = 12,

    LARGEST_INLINE_DEFINITION = 100, // C programs often lack the external definition of a small inline function
    LARGEST_SOLE_CALLEE = 12000,     // bounds the work of optimizing a chain of single calls again at each link
    MOST_FOLDED = 24,                // constants seldom shrink a callee by more than this factor
    LONGEST_CHAIN = 16,              // of callees that each absorb the next, and copy all that it absorbed
    SHARED_DEFINITION_SIZE = 40,     // what dropping a definition counts for at most, if other objects may hold it too
};

// For a callee with one caller.
static bool is_absorbed(const InlineSummary *summary) {
    return summary->size <= (summary->chain_length < LONGEST_CHAIN ? LARGEST_SOLE_CALLEE : LOOP_ALLOWANCE);
}

uint32_t absorbed_chain_length(const Function *compact) {
    uint32_t length = 0;
    FOR_EACH_CONSTANT(constant, compact) {
        const Symbol *callee = opcode_of(compact, constant) == OP_GLOBAL ? global_symbol(compact, constant) : NULL;
        if (!callee || !has_one_caller(callee) || !await_symbol(compact, callee) || !callee->inline_summary) continue;
        if (is_absorbed(callee->inline_summary)) length = MAX(length, callee->inline_summary->chain_length + 1);
    }
    return length;
}

static bool loses_hardening(const Module *module, Interned outer, Interned inner) {
    static const char *const NAMES[] = {"safestack", "speculative_load_hardening"};
    for (size_t index = 0; !SAME(outer, inner) && index < COUNT_OF(NAMES); index++)
        if (string_contains(interned_string(module, inner), string_from(NAMES[index])) &&
            !string_contains(interned_string(module, outer), string_from(NAMES[index])))
            return true;
    return false;
}

// Code that relies on one of these must not move to a function that lacks it.
static bool keeps_its_rules(const Function *caller, const Function *callee) {
    const uint32_t protectors = FUNCTION_SSP | FUNCTION_SSPSTRONG | FUNCTION_SSPREQ;
    const uint32_t rules = FUNCTION_NULL_POINTER_IS_VALID | FUNCTION_NO_BUILTINS | FUNCTION_NOIMPLICITFLOAT;
    uint32_t outer = caller->symbol->signature->attributes.flags;
    uint32_t inner = callee->symbol->signature->attributes.flags;
    if (loses_hardening(caller->module, caller->symbol->signature->attributes.other,
                        callee->symbol->signature->attributes.other))
        return false;
    bool is_protected = (inner & protectors) <= (outer & protectors);
    if (inner & FUNCTION_ALWAYSINLINE)
        return !(inner & ~outer & FUNCTION_NULL_POINTER_IS_VALID) && (is_protected || !(outer & protectors));
    // Nor may ordinary arithmetic join strict code, where it could move past a change of the rounding mode.
    if ((inner ^ outer) & FUNCTION_STRICTFP) return false;
    // A function in a section of its own may be there to run from RAM.
    String section = callee->symbol->section;
    return !(inner & ~outer & rules) && is_protected &&
           (!section.length || string_equals(section, caller->symbol->section));
}

const Symbol *inlinable_callee(const Function *caller, Value call) {
    const Symbol *callee = direct_callee(caller, call);
    if (!callee || !callee->is_definition || !await_symbol(caller, callee)) return NULL;
    if (!callee->inline_summary || !callee->inline_summary->is_inlinable || !matching_callee(caller, call)) return NULL;
    const Symbol *personality = caller->symbol->personality;
    if (personality && callee->personality && personality != callee->personality) return NULL;
    if (is_must_tail_call(caller, call)) return NULL;
    bool fits =
        caller->target->can_inline(caller->target, callee->body->target) && keeps_its_rules(caller, callee->body);
    return fits ? callee : NULL;
}

static bool has_folding_constant(const Function *caller, Value call, const InlineSummary *summary) {
    FOR_EACH_BIT(position, summary->folding_arguments)
        if (is_constant(caller, call_argument(caller, call, (uint32_t)position))) return true;
    return false;
}

// Code for size grows only for leaves, whose calls cost the most beside their work.
static uint32_t leaf_allowance_for_size(Goal goal, SiteHeat heat) {
    if (goal == GOAL_SIZE) return heat == SITE_IN_LOOP ? LOOP_ALLOWANCE_FOR_SIZE : ORDINARY_ALLOWANCE_FOR_SIZE;
    return heat == SITE_IN_LOOP ? MINIMAL_LOOP_ALLOWANCE : 0;
}

static uint32_t speed_allowance(const Function *caller, Value call, SiteHeat heat) {
    uint32_t flags = call_effects(caller, call).flags;
    if (heat == SITE_COLD || (flags & (FUNCTION_COLD | FUNCTION_NORETURN))) return 0;
    const Symbol *callee = direct_callee(caller, call);
    bool is_leaf = !callee->inline_summary->has_calls;
    if (optimizes_for_size(caller)) return is_leaf ? leaf_allowance_for_size(caller->goal, heat) : 0;
    uint32_t allowance = heat == SITE_IN_LOOP ? LOOP_ALLOWANCE : ORDINARY_ALLOWANCE;
    if (is_leaf) allowance += heat == SITE_IN_LOOP ? LOOP_LEAF_ALLOWANCE : LEAF_ALLOWANCE;
    if (is_leaf || heat == SITE_IN_LOOP) allowance += SHARED_ALLOWANCE / MAX(callee->call_count, 1U);
    if (flags & FUNCTION_INLINEHINT) allowance += HINT_ALLOWANCE;
    return caller->level >= 3 ? allowance * 2 : heat == SITE_UNUSUAL ? allowance / 2 : allowance;
}

bool will_be_absorbed(const Function *function) {
    return has_one_caller(function->symbol) && !function_has(function, FUNCTION_NOINLINE) &&
           function->value_count <= LARGEST_SOLE_CALLEE / 4;
}

static uint32_t local_savings(const Function *caller, Value call, const InlineSummary *summary) {
    uint32_t savings = 0;
    for (uint32_t position = 0; position < MIN(call_argument_count(caller, call), COUNT_OF(summary->local_savings));
         position++) {
        Value argument = call_argument(caller, call, position);
        if (opcode_of(caller, argument) == OP_PTRADD && is_constant(caller, operand(caller, argument, 1)))
            argument = operand(caller, argument, 0);
        if (opcode_of(caller, argument) == OP_ALLOCA) savings += summary->local_savings[position];
    }
    return savings;
}

// This call's share of what the callee's definition takes.
static uint32_t definition_share(const Function *caller, const Symbol *callee) {
    // In C++ the external definition is sure to exist.
    if (callee->linkage == LINKAGE_AVAILABLE_EXTERNALLY && !string_starts_with(callee->name, STRING("_Z")))
        return callee->call_count == 1 || !optimizes_for_size(caller) ? LARGEST_INLINE_DEFINITION : 0;
    if (!can_vanish(callee)) return 0;
    uint32_t size = callee->inline_summary->size + FUNCTION_OVERHEAD;
    return (symbol_is_local(callee) ? size : MIN(size, (uint32_t)SHARED_DEFINITION_SIZE)) / MAX(callee->call_count, 1U);
}

bool is_worth_inlining(Function *caller, Value call, const Symbol *callee, SiteHeat heat) {
    const InlineSummary *summary = callee->inline_summary;
    if (has_one_caller(callee)) return is_absorbed(summary);
    uint32_t limit =
        estimated_call_size(caller, call) + speed_allowance(caller, call, heat) + local_savings(caller, call, summary);
    if (summary->size <= limit + definition_share(caller, callee)) return true;
    if (summary->size > MOST_FOLDED * limit || !has_folding_constant(caller, call, summary)) return false;
    ArenaMark mark = arena_mark(caller->scratch);
    bool fits = fits_with_constants(caller, call, callee->body, limit);
    arena_release(caller->scratch, mark);
    return fits;
}
