// The inliner's pass. Callees are already optimized, so each call is judged once, in the order that calls run; only a
// copied call that has gained a constant is judged again. Growth is bounded for each caller.
#include "opt/ipo/inline.h"

#include "analysis/frequencies.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "ir/techniques.h"
#include "opt/ipo/ipo.h"

enum {
    LARGEST_GROWTH = 40000, // values that optional inlining may add to one function
    DEEPEST_REVISIT = 4,
    LARGEST_ADDED_FRAME = 1024,
    LARGEST_LASTING_FRAME = 128,
};

typedef enum { INLINING_BARRED, INLINING_OPTIONAL, INLINING_FORCED } Permission;

typedef struct {
    Value call;
    Permission permission;
    SiteHeat heat;
    uint32_t depth;
    bool runs_once; // found only where the callee has alias scopes
} Site;

typedef VECTOR(Site) SiteVector;

static Permission permission_for(const Function *function, Value value) {
    if (!is_call(function, value) || !inlinable_callee(function, value)) return INLINING_BARRED;
    uint32_t flags = call_effects(function, value).flags, own_flags = call_signature(function, value)->attributes.flags;
    if ((flags & FUNCTION_ALWAYSINLINE) && !(own_flags & FUNCTION_NOINLINE)) return INLINING_FORCED;
    bool is_enabled = function->goal != GOAL_NONE && uses_technique(function->module, TECHNIQUE_INLINE);
    return is_enabled && !(flags & FUNCTION_NOINLINE) ? INLINING_OPTIONAL : INLINING_BARRED;
}

// In runs of a site for each run of its function.
static const float COLD_FREQUENCY = 0.02F, UNUSUAL_FREQUENCY = 0.3F;

static SiteHeat heat_of(Function *function, const Frequencies *frequencies, Block block) {
    float frequency = block_frequency(frequencies, block);
    if (frequencies->is_cold[block.index] || frequency < COLD_FREQUENCY) return SITE_COLD;
    if (frequency < UNUSUAL_FREQUENCY) return SITE_UNUSUAL;
    return frequency >= 1 && loop_depth(loops_of(function), block) ? SITE_IN_LOOP : SITE_ORDINARY;
}

// The first site comes last.
static SiteVector find_sites(Function *function) {
    SiteVector sites = {0};
    for (uint32_t index = function->calls.count; index--;) {
        Value call = function->calls.items[index];
        Site site = {call, permission_for(function, call), SITE_ORDINARY};
        if (site.permission != INLINING_BARRED) vector_push(function->scratch, &sites, site);
    }
    FOR_EACH(site, &sites)
        site->runs_once = direct_callee(function, site->call)->scope_count &&
                          !may_repeat(loops_of(function), block_of(function, site->call));
    if (!sites.count || function->goal == GOAL_NONE) return sites;
    Frequencies frequencies = estimate_frequencies(function, function->scratch);
    FOR_EACH(site, &sites) site->heat = heat_of(function, &frequencies, block_of(function, site->call));
    return sites;
}

// An inlined frame stays on the stack during the caller's other calls, for which firmware may have no room.
static bool has_room(const Function *caller, const InlineSummary *callee, bool has_other_calls, uint32_t added_values) {
    uint32_t largest_frame =
        has_other_calls && optimizes_for_size(caller) ? LARGEST_LASTING_FRAME : LARGEST_ADDED_FRAME;
    return added_values < LARGEST_GROWTH && !callee->has_dynamic_allocas && callee->frame_size <= largest_frame;
}

static bool makes_several_calls(const Function *function) {
    uint32_t count = 0;
    FOR_EACH(call, &function->calls)
        if (is_real_call(function, *call) && ++count == 2) return true;
    return false;
}

bool inline_calls(Function *function) {
    SiteVector sites = find_sites(function);
    uint32_t original_count = function->value_count;
    bool has_several_calls = sites.count && makes_several_calls(function), changed = false;
    ValueVector new_calls = {0};
    while (sites.count) {
        Site site = vector_pop(&sites);
        // A copied call is new, and the function may have taken over a personality that bars an old one.
        if (site.depth || function->symbol->personality) site.permission = permission_for(function, site.call);
        if (site.permission == INLINING_BARRED) continue;
        const Symbol *callee = direct_callee(function, site.call);
        if (site.permission == INLINING_OPTIONAL &&
            !(has_room(function, callee->inline_summary, has_several_calls, function->value_count - original_count) &&
              is_worth_inlining(function, site.call, callee, site.heat)))
            continue;
        inline_call(function, site.call, callee, site.runs_once, &new_calls);
        changed = true;
        while (new_calls.count) {
            Site copied = {vector_pop(&new_calls), .heat = site.heat, .depth = site.depth + 1};
            if (copied.depth <= DEEPEST_REVISIT) vector_push(function->scratch, &sites, copied);
        }
    }
    if (changed) remove_unreachable_blocks(function);
    return changed;
}

ValueVector find_indirect_calls(const Function *function) {
    ValueVector calls = {0};
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (is_call(function, value) && !is_constant(function, operand(function, value, 0)))
            vector_push(function->arena, &calls, value);
    return calls;
}

bool has_gained_callee(const Function *function, ValueVector indirect_calls) {
    FOR_EACH(call, &indirect_calls)
        if (is_call(function, *call) && direct_callee(function, *call)) return true;
    return false;
}
