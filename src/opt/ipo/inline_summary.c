// Sums up a finished function for its callers: its size, what forbids inlining it, and what its arguments could save.
// A function is walked once or twice, however many calls it has.
#include "ir/constant.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "ir/intrinsics.h"
#include "opt/ipo/inline.h"
#include "opt/ipo/ipo.h"

enum {
    LARGEST_CANDIDATE = 2000, // values, of a callee with several callers
    LARGEST_EXACT_SIZE = 2048,
    AVERAGE_SIZE = 3,
    LARGEST_MEASURED = 32,
    LARGEST_SAVER = 600, // of callees whose accesses through pointers are counted
    LOCAL_OVERHEAD = 4,  // for filling an alloca or reading it back
};

static void summarize_calls(InlineSummary *summary, const Function *compact) {
    FOR_EACH(call, &compact->calls) {
        const Instruction *instruction = instruction_of(compact, *call);
        Intrinsic intrinsic = called_intrinsic(compact, *call);
        summary->has_calls |= !intrinsic;
        if (instruction->opcode == OP_CALLBR || instruction->flags & FLAG_MUST_TAIL ||
            intrinsic == INTRINSIC_VA_START || direct_callee(compact, *call) == compact->symbol ||
            call_effects(compact, *call).flags & (FUNCTION_RETURNS_TWICE | FUNCTION_NODUPLICATE))
            summary->is_inlinable = false;
    }
}

static void summarize_alloca(InlineSummary *summary, const Function *function, Value alloca) {
    if (!is_static_alloca(function, alloca)) {
        summary->has_dynamic_allocas = true;
        return;
    }
    uint64_t size = MIN(constant_bits(function, operand(function, alloca, 0)), UINT32_MAX);
    summary->frame_size = (uint32_t)MIN(summary->frame_size + size, UINT32_MAX);
}

static void note_folding_arguments(InlineSummary *summary, const Function *function, Value value) {
    if (!opcode_has(opcode_of(function, value), TRAIT_PURE | TRAIT_TERMINATOR)) return;
    FOR_EACH_OPERAND(input, function, value)
        if (input.index <= MIN(function->argument_count, 64U))
            summary->folding_arguments |= UINT64_C(1) << (input.index - 1);
}

// Past any allowance the size matters only to a sole caller or a call that insists, and roughly.
static void summarize_instructions(InlineSummary *summary, const Function *compact, bool is_weighed) {
    for (Value value = block_at(compact, compact->entry)->first; value.index < compact->value_count; value.index++) {
        if (opcode_of(compact, value) == OP_ALLOCA) summarize_alloca(summary, compact, value);
        bool is_exact = is_weighed && summary->size <= LARGEST_EXACT_SIZE;
        summary->size += is_exact ? estimated_instruction_size(compact, value) : AVERAGE_SIZE;
        if (is_weighed) note_folding_arguments(summary, compact, value);
    }
}

// Whether a pointer that is used so still lets scalar replacement see all accesses.
static bool keeps_alloca_splittable(const Function *function, Value user, uint32_t position) {
    Opcode opcode = opcode_of(function, user);
    if (opcode == OP_PTRADD) return is_constant(function, operand(function, user, 1));
    if (opcode == OP_RETURN || opcode == OP_SELECT || opcode == OP_ICMP) return true;
    if (opcode != OP_LOAD && opcode != OP_STORE && !opcode_is_transfer(opcode)) return false;
    if (opcode >= OP_MEMCPY && !is_constant(function, operand(function, user, 2))) return false;
    return access_is_plain(instruction_of(function, user)) && (opcode != OP_STORE || !position);
}

static void find_local_savings(InlineSummary *summary, const Function *compact) {
    uint8_t *roots = NEW_ARRAY(compact->scratch, uint8_t, compact->value_count); // an argument's Value index
    uint32_t escaped = 0;
    uint32_t count = MIN(compact->argument_count, COUNT_OF(summary->local_savings));
    for (uint32_t position = 0; position < count; position++) {
        if (!type_is_pointer(type_of(compact, argument_value(position)))) continue;
        roots[position + 1] = (uint8_t)(position + 1);
        summary->local_savings[position] = LOCAL_OVERHEAD;
    }
    for (Value user = {compact->argument_count + 1}; user.index < compact->value_count; user.index++) {
        FOR_EACH_OPERAND(input, compact, user) {
            uint8_t root = roots[input.index];
            if (!root) continue;
            if (!keeps_alloca_splittable(compact, user, input_at.index)) escaped |= 1U << (root - 1);
            if (opcode_of(compact, user) == OP_PTRADD) roots[user.index] = root;
            if (opcode_has(opcode_of(compact, user), TRAIT_READS | TRAIT_WRITES))
                summary->local_savings[root - 1] += estimated_operation_size(compact, user);
        }
    }
    FOR_EACH_BIT(position, escaped) summary->local_savings[position] = 0;
}

void summarize_for_inlining(Function *compact, uint32_t chain_length) {
    Symbol *symbol = compact->symbol;
    bool may_be_inlined = symbol->call_count || symbol->is_address_taken;
    if (!may_be_inlined || !symbol_has_final_meaning(symbol) || function_has(compact, FUNCTION_NAKED)) return;
    if (compact->value_count > LARGEST_CANDIDATE && !has_one_caller(symbol) &&
        !function_has(compact, FUNCTION_ALWAYSINLINE))
        return;
    InlineSummary *summary = NEW(compact->arena, InlineSummary);
    summary->is_inlinable = true;
    summary->chain_length = chain_length;
    bool has_cycle = false;
    FOR_EACH_BLOCK(block, compact) {
        summary->is_inlinable &= !block_at(compact, block)->address_label &&
                                 opcode_of(compact, terminator_of(compact, block)) != OP_INDIRECT_BRANCH;
        FOR_EACH(edge, &block_at(compact, block)->successors) has_cycle |= edge->target.index <= block.index;
    }
    bool is_weighed = !has_one_caller(symbol) && !function_has(compact, FUNCTION_NOINLINE);
    summarize_calls(summary, compact);
    summarize_instructions(summary, compact, is_weighed);
    if (is_weighed && summary->size <= LARGEST_SAVER) find_local_savings(summary, compact);
    Function view = *compact; // so that the analysis does not stay in memory
    view.arena = view.scratch;
    summary->may_loop_forever = has_cycle && !loops_must_end(compact);
    summary->is_irreducible = has_cycle && dominators_of(&view)->is_irreducible;
    symbol->inline_summary = summary;
}

bool is_worth_measuring(const Function *compact) {
    const Symbol *symbol = compact->symbol;
    const InlineSummary *summary = symbol->inline_summary;
    return optimizes_for_size(compact) && summary && summary->is_inlinable && !has_one_caller(symbol) &&
           summary->size <= LARGEST_MEASURED && !function_has(compact, FUNCTION_ALWAYSINLINE | FUNCTION_NOINLINE);
}

// The real size only ever raises the estimate: inlined code loses some of what made it small, such as free registers.
void note_measured_size(const Function *compact, uint32_t bytes) {
    InlineSummary *summary = compact->symbol->inline_summary;
    uint32_t overhead = FUNCTION_OVERHEAD + (summary->has_calls ? ARGUMENT_SIZE : 0);
    summary->size = MAX(summary->size + overhead, bytes) - overhead;
}
