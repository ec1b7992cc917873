// Decides whether a call may be inlined and whether that pays. A callee is sized once; only a call with useful
// constant arguments has the body walked again, following just the branches that those leave, and no further than
// the limit that it is held to.
#include "analysis/loops.h"
#include "base/bitset.h"
#include "ir/bottom_up.h"
#include "ir/copy.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "ir/intrinsics.h"
#include "opt/combine/builder.h"
#include "opt/ipo/inline.h"
#include "opt/ipo/ipo.h"
#include "target/target.h"

enum {
    CALL_SIZE = 4,
    ARGUMENT_SIZE = 2,
    FUNCTION_OVERHEAD = 4, // entry and return
    // What a call may grow by when optimizing for speed.
    ORDINARY_ALLOWANCE = 40,
    LOOP_ALLOWANCE = 150,
    LEAF_ALLOWANCE = 100,   // a call goes away for good, and the caller may keep its values in any register
    SHARED_ALLOWANCE = 600, // for a leaf or a call in a loop, divided among all calls of the callee
    HINT_ALLOWANCE = 60,
    // And at -Os and -Oz.
    ORDINARY_ALLOWANCE_FOR_SIZE = 6,
    LOOP_ALLOWANCE_FOR_SIZE = 40,
    MINIMAL_LOOP_ALLOWANCE = 12,
    LARGEST_MEASURED = 32,

    LARGEST_INLINE_DEFINITION = 100, // C programs often lack the external definition of a small inline function
    LARGEST_SOLE_CALLEE = 12000,     // bounds the work of optimizing a chain of single calls again at each link
    LARGEST_CANDIDATE = 2000,        // values, of a callee with several callers
    MOST_FOLDED = 24,                // constants seldom shrink a callee by more than this factor
    LONGEST_CHAIN = 16,              // of callees that each absorb the next, and copy all that it absorbed
    LARGEST_EXACT_SIZE = 2048,
    AVERAGE_SIZE = 3,
    LARGEST_SAVER = 600,         // of callees whose accesses through pointers are counted
    LOCAL_OVERHEAD = 4,          // for filling an alloca or reading it back
    SHARED_DEFINITION_SIZE = 40, // what dropping a definition counts for at most, if other objects may hold it too
};

static uint32_t words_in(const Function *function, Type type) {
    if (type_is_void(type) || type_is_pointer(type)) return 1;
    uint64_t words = (type_store_size(function->module, type) * 8 - 1) / function->target->word_bits + 1;
    return (uint32_t)MIN(words, 64U);
}

static uint32_t constant_size(const Function *function, Value user, Value constant) {
    if (opcode_of(function, constant) == OP_GLOBAL || opcode_of(function, constant) == OP_FLOAT_CONSTANT) return 4;
    if (!is_integer_constant(function, constant)) return 0;
    Opcode opcode = opcode_of(function, user) == OP_PTRADD ? OP_ADD : opcode_of(function, user);
    if (opcode < OP_ADD || opcode > OP_ICMP) opcode = OP_CONSTANT;
    return function->target->immediate_size(function->target, opcode, (int32_t)constant_signed(function, constant));
}

static uint32_t call_size(const Function *function, Value call) {
    uint32_t size = CALL_SIZE;
    for (uint32_t position = 0; position < call_argument_count(function, call); position++) {
        Value argument = call_argument(function, call, position);
        uint32_t move_size = ARGUMENT_SIZE * words_in(function, type_of(function, argument));
        size += MAX(move_size, constant_size(function, call, argument));
    }
    return size;
}

static uint32_t operation_size(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    Type type = type_of(function, value);
    switch (opcode) {
    case OP_ALLOCA:
    case OP_TRUNC:
    case OP_BITCAST:
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_FREEZE:
    case OP_EXTRACT_VALUE:
    case OP_INSERT_VALUE:
    case OP_RETURN:
    case OP_UNREACHABLE: return 0;
    case OP_JUMP:
    case OP_PHI:
    case OP_ZEXT:
    case OP_SEXT: return 1;
    case OP_BRANCH: return 2;
    case OP_SWITCH: return 8 + 3 * block_at(function, block_of(function, value))->cases.count;
    case OP_PTRADD: return is_constant(function, operand(function, value, 1)) ? 0 : 2;
    case OP_SELECT: return 2 + 3 * words_in(function, type);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return CALL_SIZE + 3 * ARGUMENT_SIZE;
    case OP_STORE:
    case OP_ICMP: return 3 * words_in(function, type_of(function, operand(function, value, 1)));
    case OP_FCMP: type = type_of(function, operand(function, value, 0)); break;
    default: break;
    }
    if (opcode_has(opcode, TRAIT_MARKER)) return 0;
    if (!type_has_floats(type) || opcode == OP_LOAD) return 3 * words_in(function, type);
    return function->target->is_native(function->target, opcode, type) ? 4 : CALL_SIZE + 4 * words_in(function, type);
}

static uint32_t instruction_size(const Function *function, Value value) {
    if (is_call(function, value)) return called_intrinsic(function, value) ? CALL_SIZE : call_size(function, value);
    uint32_t size = operation_size(function, value);
    FOR_EACH_OPERAND(input, function, value)
        if (is_constant(function, input)) size += constant_size(function, value, input);
    return size;
}

static bool forbids_inlining(const Function *function, Value value) {
    if (opcode_of(function, value) == OP_INDIRECT_BRANCH || opcode_of(function, value) == OP_CALLBR) return true;
    if (!is_call(function, value)) return false;
    return called_intrinsic(function, value) == INTRINSIC_VA_START ||
           direct_callee(function, value) == function->symbol ||
           (instruction_of(function, value)->flags & FLAG_MUST_TAIL) ||
           (call_effects(function, value).flags & (FUNCTION_RETURNS_TWICE | FUNCTION_NODUPLICATE));
}

// Whether the callee goes away once all calls to it are inlined.
static bool can_vanish(const Symbol *callee) {
    return (symbol_is_local(callee) || callee->linkage == LINKAGE_LINKONCE_ODR) && !callee->is_address_taken;
}

static bool has_one_caller(const Symbol *symbol) {
    return symbol_is_local(symbol) && can_vanish(symbol) && symbol->call_count == 1;
}

static void summarize_instruction(InlineSummary *summary, const Function *function, Value value) {
    // Past any allowance the size matters only to a sole caller, and roughly.
    bool is_rough = summary->size > LARGEST_EXACT_SIZE || has_one_caller(function->symbol);
    summary->size += is_rough ? AVERAGE_SIZE : instruction_size(function, value);
    summary->is_inlinable &= !forbids_inlining(function, value);
    summary->has_calls |= is_call(function, value) && !called_intrinsic(function, value);
    if (is_static_alloca(function, value)) {
        uint64_t size = MIN(constant_bits(function, operand(function, value, 0)), UINT32_MAX);
        summary->frame_size = (uint32_t)MIN(summary->frame_size + size, UINT32_MAX);
    } else if (opcode_of(function, value) == OP_ALLOCA) {
        summary->has_dynamic_allocas = true;
    }
    if (!opcode_has(opcode_of(function, value), TRAIT_PURE | TRAIT_TERMINATOR)) return;
    FOR_EACH_OPERAND(input, function, value)
        if (input.index <= MIN(function->argument_count, 64U))
            summary->folding_arguments |= UINT64_C(1) << (input.index - 1);
}

// Whether a pointer that is used so still lets scalar replacement see all accesses.
static bool keeps_alloca_splittable(const Function *function, Value user, uint32_t position) {
    Opcode opcode = opcode_of(function, user);
    if (opcode == OP_PTRADD) return is_constant(function, operand(function, user, 1));
    if (opcode == OP_RETURN || opcode == OP_SELECT || opcode == OP_ICMP) return true;
    if (opcode != OP_LOAD && opcode != OP_STORE && (opcode < OP_MEMCPY || opcode > OP_MEMSET)) return false;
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
                summary->local_savings[root - 1] += operation_size(compact, user);
        }
    }
    FOR_EACH_BIT(position, escaped) summary->local_savings[position] = 0;
}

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
        summary->is_inlinable &= !block_at(compact, block)->address_label;
        FOR_EACH(edge, &block_at(compact, block)->successors) has_cycle |= edge->target.index <= block.index;
        FOR_EACH_INSTRUCTION(value, compact, block) summarize_instruction(summary, compact, value);
    }
    if (summary->size <= LARGEST_SAVER && !has_one_caller(symbol)) find_local_savings(summary, compact);
    Function view = *compact; // so that the analysis does not stay in memory
    view.arena = view.scratch;
    summary->is_irreducible = has_cycle && loops_of(&view)->is_irreducible;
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

// Code that relies on one of these must not move to a function that lacks it.
static bool keeps_its_rules(const Function *caller, const Function *callee) {
    const uint32_t protectors = FUNCTION_SSP | FUNCTION_SSPSTRONG | FUNCTION_SSPREQ;
    const uint32_t rules = FUNCTION_NULL_POINTER_IS_VALID | FUNCTION_STRICTFP | FUNCTION_NO_BUILTINS;
    uint32_t outer = caller->symbol->signature->attributes.flags;
    uint32_t inner = callee->symbol->signature->attributes.flags;
    if (inner & FUNCTION_ALWAYSINLINE) return !(inner & ~outer & FUNCTION_NULL_POINTER_IS_VALID);
    // A function in a section of its own may be there to run from RAM.
    String section = callee->symbol->section;
    return !(inner & ~outer & rules) && (inner & protectors) <= (outer & protectors) &&
           (!section.length || string_equals(section, caller->symbol->section));
}

const Symbol *inlinable_callee(const Function *caller, Value call) {
    const Symbol *callee = direct_callee(caller, call);
    if (!callee || !callee->is_definition || !await_symbol(caller, callee)) return NULL;
    if (!callee->inline_summary || !callee->inline_summary->is_inlinable || !matching_callee(caller, call)) return NULL;
    const Symbol *personality = caller->symbol->personality;
    if (personality && callee->personality && personality != callee->personality) return NULL;
    if (instruction_of(caller, call)->flags & FLAG_MUST_TAIL) return NULL;
    bool fits =
        caller->target->can_inline(caller->target, callee->body->target) && keeps_its_rules(caller, callee->body);
    return fits ? callee : NULL;
}

// A walk over the callee that knows some of its values to be constants of the caller.
typedef struct {
    Function *caller;
    const Function *callee;
    Value *constants; // by the callee's values
    BitSet live_blocks;
    Block *only_successors; // by block, where a branch has folded
} Evaluation;

static Value known_constant(Evaluation *evaluation, Value value) {
    if (!is_constant(evaluation->callee, value)) return evaluation->constants[value.index];
    return import_constant(evaluation->caller, evaluation->callee, value);
}

static Value evaluate_phi(Evaluation *evaluation, Value phi) {
    const Function *callee = evaluation->callee;
    Block block = block_of(callee, phi);
    Value result = NO_VALUE;
    for (uint32_t position = 0; position < predecessor_count(callee, block); position++) {
        Block from = predecessor(callee, block, position);
        if (from.index >= block.index) return NO_VALUE;
        Block only = evaluation->only_successors[from.index];
        if (!bitset_contains(evaluation->live_blocks, from.index) || (only.index && !SAME(only, block))) continue;
        Value input = known_constant(evaluation, operand(callee, phi, position));
        if (!input.index || (result.index && !SAME(input, result))) return NO_VALUE;
        result = input;
    }
    return result;
}

// Returns whether the instruction disappears.
static bool evaluate(Evaluation *evaluation, Value value) {
    const Function *callee = evaluation->callee;
    Instruction instruction = *instruction_of(callee, value);
    Value *result = &evaluation->constants[value.index];
    if (instruction.opcode == OP_PHI) return (*result = evaluate_phi(evaluation, value)).index;
    if (!opcode_has(instruction.opcode, TRAIT_PURE)) return false;
    if (instruction.opcode == OP_SELECT && evaluation->constants[instruction.operands[0].index].index) return true;
    FOR_EACH_OPERAND(input, callee, value)
        if (!is_constant(callee, input) && !evaluation->constants[input.index].index) return false;
    FOR_EACH_OPERAND(input, callee, value) instruction.operands[input_at.index] = known_constant(evaluation, input);
    return (*result = fold_constants(evaluation->caller, instruction)).index;
}

// Returns whether the terminator disappears.
static bool follow_terminator(Evaluation *evaluation, Block block) {
    const Function *callee = evaluation->callee;
    Value terminator = terminator_of(callee, block);
    bool has_condition = opcode_of(callee, terminator) == OP_BRANCH || opcode_of(callee, terminator) == OP_SWITCH;
    Value condition = has_condition ? known_constant(evaluation, operand(callee, terminator, 0)) : NO_VALUE;
    if (!is_integer_constant(evaluation->caller, condition)) {
        FOR_EACH(edge, &block_at(callee, block)->successors) bitset_add(evaluation->live_blocks, edge->target.index);
        return false;
    }
    Block target = taken_successor(callee, block, constant_bits(evaluation->caller, condition));
    evaluation->only_successors[block.index] = target;
    bitset_add(evaluation->live_blocks, target.index);
    return true;
}

static bool fits_with_constants(Function *caller, Value call, const Function *callee, uint32_t limit) {
    Arena *scratch = caller->scratch;
    Evaluation evaluation = {caller, callee, NEW_ARRAY(scratch, Value, callee->value_count),
                             bitset_create(scratch, callee->blocks.count),
                             NEW_ARRAY(scratch, Block, callee->blocks.count)};
    for (uint32_t position = 0; position < callee->argument_count; position++) {
        Value argument = call_argument(caller, call, position);
        bool is_copied = callee->symbol->signature->parameters[position].flags & PARAMETER_BYVAL;
        if (is_constant(caller, argument) && !is_copied)
            evaluation.constants[argument_value(position).index] = argument;
    }
    bitset_add(evaluation.live_blocks, callee->entry.index);
    uint32_t size = 0;
    FOR_EACH_BLOCK(block, callee) {
        if (!bitset_contains(evaluation.live_blocks, block.index)) continue;
        FOR_EACH_INSTRUCTION(value, callee, block) {
            bool is_last = SAME(value, terminator_of(callee, block));
            if (is_last ? follow_terminator(&evaluation, block) : evaluate(&evaluation, value)) continue;
            size += instruction_size(callee, value);
            if (size > limit) return false;
        }
    }
    return true;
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
    if (is_leaf) allowance += LEAF_ALLOWANCE;
    if (is_leaf || heat == SITE_IN_LOOP) allowance += SHARED_ALLOWANCE / MAX(callee->call_count, 1U);
    if (flags & FUNCTION_INLINEHINT) allowance += HINT_ALLOWANCE;

    return caller->level >= 3 ? allowance * 2 : allowance;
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
        call_size(caller, call) + speed_allowance(caller, call, heat) + local_savings(caller, call, summary);
    if (summary->size <= limit + definition_share(caller, callee)) return true;
    if (summary->size > MOST_FOLDED * limit || !has_folding_constant(caller, call, summary)) return false;
    ArenaMark mark = arena_mark(caller->scratch);
    bool fits = fits_with_constants(caller, call, callee->body, limit);
    arena_release(caller->scratch, mark);
    return fits;
}
