// One sweep in reverse postorder, so that an instruction's operands are simplified before it. What a rewrite makes is
// visited in its turn, a bounded number of times, so the sweep is linear.
#include "opt/combine/combine.h"

#include "ir/edges.h"
#include "opt/combine/fold.h"
#include "opt/combine/sweep.h"
#include "target/legality.h"

enum { MOST_REWRITES = 24 }; // that may stem from one instruction

static bool is_legal(const Builder *builder, const Instruction *instruction) {
    return operation_is_legal(builder->function, instruction);
}

// Carry chains and the like have the shapes that selection expects.
static bool has_parts(const Function *function, Value value) {
    Type type = type_of(function, value);
    if (!type_has_integers(type) || type_width(type) == 1) type = type_of(function, operand(function, value, 0));
    return type_has_integers(type) && type_width(type) > function->target->word_bits;
}

Value discard(Function *function, Value value) {
    Instruction old = *instruction_of(function, value);
    erase_instruction(function, value);
    OperandSlots operands = operand_slots(function, &old);
    for (uint32_t position = 0; position < operands.count; position++)
        erase_if_dead(function, resolve(function, operands.slots[position]));
    return value;
}

static Value combine_branch(Function *function, Value branch) {
    Value condition = operand(function, branch, 0);
    if (opcode_of(function, condition) != OP_XOR || !is_constant_equal_to(function, operand(function, condition, 1), 1))
        return NO_VALUE;
    set_operand(function, branch, 0, operand(function, condition, 0));
    swap_successors(function, block_of(function, branch));
    erase_if_dead(function, condition);
    return branch;
}

static inline bool is_choice(const Function *function, Value value) {
    return opcode_of(function, value) == OP_SELECT || opcode_of(function, value) == OP_PHI;
}

// A vector constant whose defined lanes agree becomes a splat, which is what rules match.
static void complete_splats(Function *function, Value value) {
    FOR_EACH_OPERAND(input, function, value) {
        if (opcode_of(function, input) != OP_AGGREGATE) continue;
        Value common = NO_VALUE;
        bool agree = true;
        FOR_EACH_OPERAND(lane, function, input) {
            if (is_undefined(function, lane)) continue;
            agree &= is_foldable_number(function, lane) && (!common.index || SAME(common, lane));
            common = lane;
        }
        if (agree && common.index)
            set_operand(function, value, input_at.index,
                        constant_from_words(function, type_of(function, input), wide_of(function, common).words));
    }
}

// If nothing is known of the first operand, the rest is not worth finding out. Legalization uncovers so few constants
// that only code for size looks again.
static Value known_constant(Builder *builder, Value value) {
    if (builder->function->is_legalized && !optimizes_for_size(builder->function)) return NO_VALUE;
    if (!deserves_full_effort(builder->function)) return NO_VALUE;
    Value first = instruction_of(builder->function, value)->operands[0];
    unsigned width = rule_width(builder->function, type_of(builder->function, first));
    if (width > 64 || are_vacuous(cached_facts(builder->function, builder->facts, first), width)) return NO_VALUE;
    Type type = type_of(builder->function, value);
    Facts facts = cached_facts(builder->function, builder->facts, value);
    return facts.lowest == facts.highest ? integer_constant(builder->function, type, facts.lowest) : NO_VALUE;
}

// For an instruction that uses only some bits of its first operand.
static Value combine_partial_use(Builder *builder, Value value) {
    Function *function = builder->function;
    Opcode source = opcode_of(function, operand(function, value, 0));
    Value result = known_constant(builder, value);
    if (!result.index && opcode_has(source, TRAIT_PURE)) result = combine_demanded_bits(builder, value);
    if (!result.index && function->is_legalized && opcode_of(function, value) != OP_TRUNC &&
        opcode_of(function, value) != OP_SHL)
        result = narrow_load(builder, value);
    return result;
}

// Each part is called only where it has a chance, since most instructions pass through unchanged.
static inline Value combine_by_opcode(Builder *builder, Value value, Opcode opcode) {
    Function *function = builder->function;
    const Instruction *instruction = instruction_of(function, value);
    Value result;
    switch (opcode) {
    case OP_ADD:
        return is_constant(function, instruction->operands[1]) ? NO_VALUE : combine_permutation(builder, value);
    case OP_OR:
        if (is_constant(function, instruction->operands[1]))
            result = combine_demanded_bits(builder, value);
        else
            result = combine_permutation(builder, value);
        return result.index ? result : combine_logic(builder, value);
    case OP_AND: return (result = combine_partial_use(builder, value)).index ? result : combine_logic(builder, value);
    case OP_XOR:
    case OP_SELECT: return combine_logic(builder, value);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return combine_partial_use(builder, value);
    case OP_TRUNC:
        return (result = combine_partial_use(builder, value)).index ? result : combine_permutation(builder, value);
    case OP_SHUFFLE: return combine_shuffle(builder, value);
    case OP_SEXT: return function->is_legalized ? narrow_load(builder, value) : NO_VALUE;
    case OP_ICMP:
        result = known_constant(builder, value);
        return !result.index && instruction->detail & PREDICATE_SIGNED ? combine_demanded_bits(builder, value) : result;
    default: return opcode >= OP_SMIN && opcode < OP_FADD ? known_constant(builder, value) : NO_VALUE;
    }
}

static inline Value combine_pure(Builder *builder, Value value, Opcode opcode) {
    Function *function = builder->function;
    if (function->is_legalized && has_parts(function, value)) return NO_VALUE;
    if (UNLIKELY(type_is_vector(type_of(function, value))) && opcode <= OP_SELECT) complete_splats(function, value);
    builder->is_combining = true;
    Value result = find_simpler(builder, value);
    builder->is_combining = false;
    // Before legalization, value numbering finds equal instructions.
    if (!result.index && function->is_legalized) result = find_equal(builder, value);
    if (result.index) return result;
    Value first = instruction_of(function, value)->operands[0];
    if (is_choice(function, first) || is_constant(function, first)) result = combine_over_choice(builder, value);
    return result.index ? result : combine_by_opcode(builder, value, opcode);
}

static Value visit(Builder *builder, Value value) {
    Function *function = builder->function;
    Opcode opcode = opcode_of(function, value);
    if (opcode_has(opcode, TRAIT_TERMINATOR)) return opcode == OP_BRANCH ? combine_branch(function, value) : NO_VALUE;
    if (!use_count(function, value) && opcode != OP_STORE && !has_side_effects(function, value))
        return discard(function, value);
    if (function->is_legalized && (opcode == OP_LOAD || opcode == OP_CALL)) return NO_VALUE;
    builder->before = value;
    builder->location = origin_of(function, value)->location;
    switch (opcode) {
    case OP_PHI: return single_phi_input(function, value);
    case OP_LOAD: return combine_load(builder, value);
    case OP_STORE: return function->is_legalized ? merge_stores(builder, value) : combine_store(builder, value);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return combine_transfer(builder, value);
    case OP_ASSUME:
        return is_constant_equal_to(function, operand(function, value, 0), 1) ? discard(function, value) : NO_VALUE;
    case OP_CALL:
        if (!direct_callee(function, value) || is_must_tail_call(function, value)) return NO_VALUE;
        return called_intrinsic(function, value) ? combine_intrinsic(builder, value)
                                                 : combine_library_call(builder, value);
    case OP_BUNDLE: return NO_VALUE;
    default: return opcode_has(opcode, TRAIT_PURE) ? combine_pure(builder, value, opcode) : NO_VALUE;
    }
}

static void replace(Function *function, Value value, Value replacement) {
    Instruction old = *instruction_of(function, value);
    replace_value(function, value, replacement);
    OperandSlots operands = operand_slots(function, &old);
    for (uint32_t position = 0; position < operands.count; position++)
        erase_if_dead(function, resolve(function, operands.slots[position]));
}

// The first of the instructions from index `fresh` on that stand directly before `value`, or else `value`.
static Value first_fresh(const Function *function, Value value, uint32_t fresh) {
    while (previous_instruction(function, value).index >= fresh) value = previous_instruction(function, value);
    return value;
}

// Whether an instruction that was combined before legalization may simplify further after it.
static inline bool may_gain_from_legalization(const Function *function, Value value) {
    const Instruction *instruction = instruction_of(function, value);
    Opcode opcode = instruction->opcode;
    if (!opcode_has(opcode, TRAIT_PURE))
        return opcode == OP_STORE || opcode == OP_BRANCH || !use_count(function, value);
    Opcode source = opcode_of(function, instruction->operands[0]);
    bool may_be_field = opcode == OP_AND || opcode == OP_LSHR || opcode == OP_ASHR || opcode == OP_SEXT;
    return (may_be_field && (source == OP_LOAD || source == OP_ZEXT || source == OP_LSHR || source == OP_TRUNC)) ||
           !use_count(function, value) || source == OP_FORWARD ||
           instruction->operands[0].index >= function->first_legalized;
}

static bool sweep_block(Builder *builder, Block block, uint32_t first) {
    Function *function = builder->function;
    bool changed = false;
    uint32_t first_new = function->value_count;
    unsigned rewrites = 0;
    builder->block = block;
    for (Value value = block_at(function, block)->first; value.index;) {
        if (value.index < first_new) rewrites = 0;
        uint32_t fresh = function->value_count;
        Value next = next_instruction(function, value);
        bool is_due = value.index >= first || (function->is_legalized && may_gain_from_legalization(function, value));
        Value result = is_due && rewrites < MOST_REWRITES ? visit(builder, value) : NO_VALUE;
        if (result.index) {
            changed = true;
            rewrites++;
            if (!SAME(result, value)) replace(function, value, result);
            next = skip_erased(function, next);
            if (next.index && !block_of(function, value).index) next = first_fresh(function, next, fresh);
        }
        value = next;
    }
    return changed;
}

// Passes over the values below `first`.
static bool sweep_from(Function *function, uint32_t first) {
    FactCache facts = {0};
    Builder builder = {function, .facts = &facts};
    if (function->is_legalized) builder.may_create = is_legal;
    BlockVector order = block_order(function);
    bool changed = false;
    FOR_EACH(block, &order) changed |= sweep_block(&builder, *block, first);
    return changed;
}

bool combine(Function *function) {
    return sweep_from(function, 0);
}

bool combine_new_values(Function *function) {
    return sweep_from(function,
                      function->is_legalized ? function->first_legalized : function->symbol->body->value_count);
}
