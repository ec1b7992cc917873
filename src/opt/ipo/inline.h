// What the parts of the inliner share.
#pragma once

#include "ir/function.h"

// Sizes are estimates, in bytes of code.
enum {
    CALL_SIZE = 4,
    ARGUMENT_SIZE = 2,
    FUNCTION_OVERHEAD = 4, // entry and return
};

typedef struct InlineSummary {
    uint32_t size;
    uint32_t chain_length;      // see absorbed_chain_length
    uint32_t frame_size;        // of its static allocas
    uint64_t folding_arguments; // by position: those that a constant would simplify something for
    // By position: what goes away if the argument is an alloca, which can then be split; 0 if it cannot.
    uint16_t local_savings[8];
    bool is_inlinable;
    bool has_dynamic_allocas;
    bool is_irreducible;
    bool may_loop_forever;
    bool has_calls;
} InlineSummary;

// Whether the callee goes away once all calls to it are inlined.
static inline bool can_vanish(const Symbol *callee) {
    return (symbol_is_local(callee) || callee->linkage == LINKAGE_LINKONCE_ODR) && !callee->is_address_taken;
}

static inline bool has_one_caller(const Symbol *symbol) {
    return symbol_is_local(symbol) && can_vanish(symbol) && symbol->call_count == 1;
}

uint32_t estimated_instruction_size(const Function *function, Value value);

// Without its constant operands.
uint32_t estimated_operation_size(const Function *function, Value value);

// With the moves of its arguments.
uint32_t estimated_call_size(const Function *function, Value call);

// Whether at most `limit` bytes of the callee remain, given the call's constant arguments.
bool fits_with_constants(Function *caller, Value call, const Function *callee, uint32_t limit);

// How much a call site matters.
typedef enum { SITE_COLD, SITE_UNUSUAL, SITE_ORDINARY, SITE_IN_LOOP } SiteHeat;

// The callee of `call`, if it is finished and may be inlined there; or else null.
const Symbol *inlinable_callee(const Function *caller, Value call);

bool is_worth_inlining(Function *caller, Value call, const Symbol *callee, SiteHeat heat);

// Replaces a call or invoke by a simplified copy of the callee's body, and appends to `new_calls` those copied calls
// that know more of their callee or arguments than the originals did. Blocks may become unreachable. The callee's
// alias scopes are kept only if the call `runs_once` at most.
void inline_call(Function *caller, Value call, const Symbol *callee, bool runs_once, ValueVector *new_calls);
