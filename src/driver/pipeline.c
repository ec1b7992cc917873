// The order of the passes over a function. It is a fixed, short list: a pass runs again only where one before it
// reports a change that may have given it work.
#include "driver/pipeline.h"

#include "analysis/loops.h"
#include "driver/passes.h"
#include "driver/trials.h"
#include "ir/copy.h"
#include "ir/techniques.h"
#include "opt/edit/phi_records.h"
#include "opt/ipo/ipo.h"
#include "opt/loop/effort.h"
#include "target/target.h"

void clean_up_function(Worker *worker, Function *function) {
    if (function->symbol->has_scope_metadata) run_pass(worker, function, PASS_IMPORT_SCOPES);
    run_pass(worker, function, PASS_PROMOTE);
    run_pass(worker, function, PASS_COMBINE);
    if (run_pass(worker, function, PASS_SPLIT_ALLOCAS)) run_pass(worker, function, PASS_COMBINE);
    run_pass(worker, function, PASS_SIMPLIFY_FLOW);
}

static bool has_allocas(const Function *function) {
    FOR_EACH_INSTRUCTION(value, function, function->entry)
        if (opcode_of(function, value) == OP_ALLOCA) return true;
    return false;
}

static void split_any_allocas(Worker *worker, Function *function) {
    if (has_allocas(function)) run_pass(worker, function, PASS_SPLIT_ALLOCAS);
}

static void simplify_scalars(Worker *worker, Function *function) {
    run_pass(worker, function, PASS_TAIL_RECURSION);
    run_pass(worker, function, PASS_FORWARD_COPIES);
    run_pass(worker, function, PASS_NUMBER_VALUES);
    run_pass(worker, function, PASS_CONDITIONS);
    run_pass(worker, function, PASS_DEAD_STORES);
    run_pass(worker, function, PASS_FLATTEN);
    split_any_allocas(worker, function);
    run_pass(worker, function, PASS_COMBINE);
}

// Returns whether any call was inlined.
static bool inline_and_tidy(Worker *worker, Function *function, bool is_edited) {
    bool has_inlined = run_required_pass(worker, function, PASS_INLINE);
    if (has_inlined || is_edited) {
        run_pass(worker, function, PASS_SIMPLIFY_FLOW);
        split_any_allocas(worker, function);
    }
    return has_inlined;
}

// A function that its only caller will absorb is simplified there. If it survives, the second walk makes up for that.
bool optimize_function(Worker *worker, Function *function) {
    Symbol *symbol = function->symbol;
    bool has_inlined = inline_and_tidy(worker, function, symbol->is_edited);
    symbol->is_edited = false;
    symbol->is_unsimplified = will_be_absorbed(function);
    if (function->goal == GOAL_NONE) return has_inlined;
    if (!symbol->is_unsimplified) {
        ValueVector indirect_calls = find_indirect_calls(function);
        simplify_scalars(worker, function);
        if (has_gained_callee(function, indirect_calls)) {
            list_calls(function);
            if (inline_and_tidy(worker, function, false)) simplify_scalars(worker, function);
        }
        run_pass(worker, function, PASS_INFER_ATTRIBUTES);
    }
    if (symbol->call_count) run_pass(worker, function, PASS_SCOPE_ARGUMENTS);
    return true;
}

// The function is compact, so its blocks are in reverse postorder, and a loop has an edge that goes back.
static bool has_loops(const Function *function) {
    FOR_EACH_BLOCK(block, function)
        FOR_EACH(edge, &block_at(function, block)->successors)
            if (edge->target.index <= block.index) return function->goal != GOAL_NONE;
    return false;
}

// Returns whether any loop was copied.
static bool restructure_loops(Worker *worker, Function *function) {
    run_pass(worker, function, PASS_ROTATE);
    if (function->goal != GOAL_MINIMUM_SIZE) run_pass(worker, function, PASS_HOIST);
    run_pass(worker, function, PASS_IDIOMS);
    run_pass(worker, function, PASS_INDUCTION);
    bool is_specialized = run_pass(worker, function, PASS_SPECIALIZE);
    if (!run_pass(worker, function, PASS_UNROLL_FULLY)) return is_specialized;
    split_any_allocas(worker, function);
    if (deserves_full_effort(function)) run_pass(worker, function, PASS_HOIST);
    return true;
}

// The part of tuning that has no choices to try, and may add symbols.
static void start_tuning(Worker *worker, Function *function) {
    const Symbol *symbol = function->symbol;
    bool is_raw = run_required_pass(worker, function, PASS_LOWER_HINTS) || symbol->is_unsimplified;
    if (is_raw || symbol->is_edited) run_pass(worker, function, PASS_SIMPLIFY_FLOW);
    if (is_raw || (symbol->is_edited && deserves_full_effort(function))) {
        split_any_allocas(worker, function);
        simplify_scalars(worker, function);
    } else if (symbol->is_edited) {
        run_pass(worker, function, PASS_COMBINE);
    }
    run_pass(worker, function, PASS_SWITCH_TABLES);
    run_pass(worker, function, PASS_SQUARE_ROOTS);
}

static void combine_again(Worker *worker, Function *function) {
    run_pass(worker, function, deserves_full_effort(function) ? PASS_COMBINE : PASS_COMBINE_NEW);
}

// Code for size gains from a second look at all of a function; code for speed only where its loops have changed.
static void simplify_again(Worker *worker, Function *function, bool had_loops, bool has_copies) {
    bool is_thorough = optimizes_for_size(function);
    if (is_thorough || had_loops)
        run_pass(worker, function, is_thorough ? PASS_NUMBER_VALUES : PASS_NUMBER_LOOP_VALUES);
    if (!deserves_full_effort(function)) {
        if (has_copies) run_pass(worker, function, PASS_DEAD_CODE);
        return;
    }
    bool may_vectorize = had_loops && function->target->vector_bits;
    if (is_thorough || has_copies) run_pass(worker, function, PASS_CONDITIONS);
    if (is_thorough || has_copies || may_vectorize) run_pass(worker, function, PASS_DEAD_CODE);
    run_pass(worker, function, PASS_SINK);
    if (is_thorough) run_pass(worker, function, PASS_MERGE_BLOCKS);
    if (is_thorough || may_vectorize) run_pass(worker, function, PASS_FLATTEN);
    if (is_thorough || has_copies || may_vectorize) run_pass(worker, function, PASS_COMBINE);
}

static void finish_tuning(Worker *worker, Function *function, bool had_loops) {
    simplify_again(worker, function, had_loops, had_loops && restructure_loops(worker, function));
    if (had_loops && run_pass(worker, function, PASS_VECTORIZE_LOOPS)) combine_again(worker, function);
    if (function->level >= 2 && function->goal != GOAL_MINIMUM_SIZE && run_pass(worker, function, PASS_VECTORIZE_LINES))
        combine_again(worker, function);
    if (had_loops) run_pass(worker, function, PASS_UNROLL_PARTIALLY);
    if (function->debug_records.count && function->goal != GOAL_NONE) add_phi_records(function);
    if (had_loops) run_pass(worker, function, PASS_REDUCE_STRENGTH);
    // Any earlier, this would undo the canonical form of loops.
    if (!optimizes_for_size(function) && (had_loops || deserves_full_effort(function)))
        run_pass(worker, function, PASS_MERGE_BLOCKS);
    run_pass(worker, function, PASS_STRAIGHT_LINE);
}

void tune_function(Worker *worker, Function *function) {
    bool had_loops = has_loops(function);
    start_tuning(worker, function);
    finish_tuning(worker, function, had_loops && deserves_loop_passes(function));
}

static MachineFunction *lower(Worker *worker, Function *function) {
    run_required_pass(worker, function, PASS_LEGALIZE);
    combine_again(worker, function);
    if (function->goal != GOAL_NONE && uses_technique(function->module, TECHNIQUE_SHARED_BASES))
        address_by_leaders(function, &worker->compilation->neighbours);
    return run_machine_passes(worker, function);
}

static MachineFunction *lower_untuned(Worker *worker, Function *function) {
    run_required_pass(worker, function, PASS_LOWER_HINTS);
    return lower(worker, function);
}

void generate_code(Worker *worker, Function *function) {
    finish_machine_code(worker, lower_untuned(worker, function));
}

static MachineFunction *tune_and_lower(Worker *worker, Function *function) {
    finish_tuning(worker, function, has_loops(function));
    return lower(worker, function);
}

void tune_and_generate(Worker *worker, Function *function) {
    if (may_have_trials(function) && has_loops(function)) { // all choices concern loops
        start_tuning(worker, function);
        compile_by_trials(worker, function, tune_and_lower);
    } else {
        tune_function(worker, function);
        finish_machine_code(worker, lower(worker, function));
    }
}

void measure_for_inlining(Worker *worker, const Function *compact) {
    if (!is_worth_measuring(compact) || !uses_technique(compact->module, TECHNIQUE_MEASURED_CALLEES)) return;
    uint32_t bytes = measure_by_trial(worker, compact, lower_untuned);
    if (bytes) note_measured_size(compact, bytes);
}
