// Global value numbering in one sweep in reverse postorder. The builder simplifies and reuses pure instructions; this
// adds phis, loads, stores that change nothing, and calls that write nothing.
#include "analysis/loops.h"
#include "ir/effects.h"
#include "opt/combine/builder.h"
#include "opt/edit/equality.h"
#include "opt/edit/phis.h"
#include "opt/loop/effort.h"
#include "opt/scalar/memory/forward_loads.h"
#include "opt/scalar/scalar.h"

enum { CALL_SEARCH_BUDGET = 64 };

typedef struct {
    Function *function;
    const Dominators *dominators;
    Builder builder;
    LoadForwarder forwarder;
    IntegerMap calls; // by a hash of the operands: the latest call that writes nothing
} Numberer;

// Whether single edges lead from `earlier` to `later`, past nothing that writes.
static bool is_memory_unchanged(const Function *function, Value earlier, Value later) {
    Value value = later;
    for (unsigned step = 0; step < CALL_SEARCH_BUDGET; step++) {
        Block block = block_of(function, value);
        value = previous_instruction(function, value);
        if (!value.index && predecessor_count(function, block) != 1) return false;
        if (!value.index) value = terminator_of(function, predecessor(function, block, 0));
        if (SAME(value, earlier)) return true;
        if (may_write_memory(function, value)) return false;
    }
    return false;
}

static bool reuse_call(Numberer *numberer, Value call) {
    Function *function = numberer->function;
    if (type_is_void(type_of(function, call)) || may_write_memory(function, call)) return false;
    uint64_t hash = 0;
    FOR_EACH_OPERAND(input, function, call) hash = hash_mix(hash, input.index);
    uint32_t *slot = integer_map_slot(function->scratch, &numberer->calls, hash);
    Value earlier = {*slot};
    bool is_equal = have_same_operation(function, call, earlier) && have_same_operands(function, call, earlier) &&
                    dominates(numberer->dominators, block_of(function, earlier), block_of(function, call));
    if (!is_equal || (may_read_memory(function, call) && !is_memory_unchanged(function, earlier, call))) {
        *slot = call.index;
        return false;
    }
    merge_promises(function, earlier, call);
    replace_value(function, call, earlier);
    return true;
}

static bool number_instruction(Numberer *numberer, Value value) {
    Function *function = numberer->function;
    if (opcode_has(opcode_of(function, value), TRAIT_PURE) && !SAME(simplify(&numberer->builder, value), value))
        return true;
    switch (opcode_of(function, value)) {
    case OP_LOAD: return forward_load(&numberer->forwarder, value);
    case OP_CALL: return reuse_call(numberer, value);
    case OP_MEMSET:
    case OP_STORE:
        if (!is_redundant_write(&numberer->forwarder, value)) return false;
        erase_instruction(function, value);
        return true;
    default: return false;
    }
}

static bool is_in_tuned_loop(const Function *function, const Loops *loops, Block block) {
    return loop_of(loops, block) && is_tuned_loop(function, loop_of(loops, block));
}

static bool is_in_or_before_loop(const Function *function, const Loops *loops, Block block) {
    return is_in_tuned_loop(function, loops, block) ||
           (successor_count(function, block) && is_in_tuned_loop(function, loops, successor(function, block, 0)));
}

// With `loops`, the values below `first_new` are passed over where they lie away from those.
static bool number_from(Function *function, const Loops *loops, uint32_t first_new) {
    Numberer numberer = {function, dominators_of(function), {function}, create_load_forwarder(function)};
    builder_start_sweep(&numberer.builder, numberer.dominators);
    bool changed = false;
    FOR_EACH(block, &numberer.dominators->order) {
        uint32_t first = !loops || is_in_or_before_loop(function, loops, *block) ? 0 : first_new;
        changed |= simplify_phis(function, numberer.dominators, *block);
        FOR_EACH_INSTRUCTION(value, function, *block)
            if (value.index >= first) changed |= number_instruction(&numberer, value);
    }
    return forward_postponed_loads(&numberer.forwarder) || changed;
}

bool number_values(Function *function) {
    return number_from(function, NULL, 0);
}

bool number_loop_values(Function *function) {
    return number_from(function, loops_of(function), function->symbol->body->value_count);
}
