// One sweep in reverse postorder, so that an instruction's operands are simplified before it. What a rewrite makes is
// visited in its turn, a bounded number of times, so the sweep is linear.
#include "opt/combine/combine.h"

#include "ir/edges.h"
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

// Most instructions pass through here unchanged, so each part is called only if it has a chance.
static inline Value combine_pure(Builder *builder, Value value, Opcode opcode) {
    Function *function = builder->function;
    if (function->is_legalized && has_parts(function, value)) return NO_VALUE;
    builder->is_combining = true;
    Value result = find_simpler(builder, value);
    builder->is_combining = false;
    // Before legalization, value numbering finds equal instructions.
    if (!result.index && function->is_legalized) result = find_equal(builder, value);
    if (result.index) return result;
    const Value *operands = instruction_of(function, value)->operands;
    bool has_constant =
        opcode_has(opcode, TRAIT_CAST) || (OPCODE_INFO[opcode].operand_count > 1 && is_constant(function, operands[1]));
    if (is_choice(function, operands[0]) || is_constant(function, operands[0]))
        result = combine_over_choice(builder, value);
    if (result.index) return result;
    if (!has_constant) return opcode == OP_OR || opcode == OP_ADD ? combine_bytes(builder, value) : NO_VALUE;
    bool drops_bits = opcode == OP_TRUNC || (opcode >= OP_AND && opcode <= OP_ASHR && opcode != OP_XOR) ||
                      (opcode == OP_ICMP && instruction_of(function, value)->detail & PREDICATE_SIGNED);
    return drops_bits && opcode_has(opcode_of(function, operands[0]), TRAIT_PURE)
               ? combine_demanded_bits(builder, value)
               : NO_VALUE;
}

static Value visit(Builder *builder, Value value) {
    Function *function = builder->function;
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_JUMP) return NO_VALUE;
    if (!use_count(function, value) && !opcode_has(opcode, TRAIT_TERMINATOR) && opcode != OP_STORE &&
        !has_side_effects(function, value))
        return discard(function, value);
    builder->before = value;
    builder->location = origin_of(function, value)->location;
    switch (opcode) {
    case OP_PHI: return combine_phi(builder, value);
    case OP_LOAD: return combine_load(builder, value);
    case OP_STORE: return combine_store(builder, value);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return combine_transfer(builder, value);
    case OP_BRANCH: return combine_branch(function, value);
    case OP_ASSUME:
        return is_constant_equal_to(function, operand(function, value, 0), 1) ? discard(function, value) : NO_VALUE;
    case OP_CALL:
        if (function->is_legalized || !direct_callee(function, value) ||
            instruction_of(function, value)->flags & FLAG_MUST_TAIL)
            return NO_VALUE;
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

static bool sweep_block(Builder *builder, Block block) {
    Function *function = builder->function;
    bool changed = false;
    uint32_t first_new = function->value_count;
    unsigned rewrites = 0;
    builder->block = block;
    for (Value value = block_at(function, block)->first; value.index;) {
        if (value.index < first_new) rewrites = 0;
        uint32_t fresh = function->value_count;
        Value next = next_instruction(function, value);
        Value result = rewrites < MOST_REWRITES ? visit(builder, value) : NO_VALUE;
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

bool combine(Function *function) {
    FactCache facts = {0};
    Builder builder = {function, .facts = &facts};
    if (function->is_legalized) builder.may_create = is_legal;
    BlockVector order =
        function->dominators ? function->dominators->order : reverse_postorder(function, function->scratch);
    bool changed = false;
    FOR_EACH(block, &order) changed |= sweep_block(&builder, *block);
    return changed;
}
