// Folds, rewrites and value-numbers instructions as they are made. The work for one instruction is bounded.
#include "base/probing.h"
#include "opt/combine/fold.h"
#include "opt/combine/rewrite.h"
#include "opt/combine/structure.h"

enum { LOOK_BACK = 12, MOST_DEPTH = 8, MOST_STEPS = 64 };

typedef struct ValueTable {
    const Dominators *dominators;
    Value *slots;
    uint32_t count, capacity;
} ValueTable;

void builder_start_sweep(Builder *builder, const Dominators *dominators) {
    Function *function = builder->function;
    uint32_t capacity = 1U << bit_length(function->value_count + 31);
    builder->table = NEW(function->scratch, ValueTable);
    *builder->table = (ValueTable){dominators, NEW_ARRAY(function->scratch, Value, capacity), 0, capacity};
}

// An instruction with one operand has NO_VALUE for a second, which is quicker to resolve than to avoid.
static inline void resolve_operands(const Function *function, Instruction *instruction) {
    instruction->operands[0] = resolve(function, instruction->operands[0]);
    instruction->operands[1] = resolve(function, instruction->operands[1]);
    if (OPCODE_INFO[instruction->opcode].operand_count == 3)
        instruction->operands[2] = resolve(function, instruction->operands[2]);
}

static inline bool is_numbered(Opcode opcode) {
    return opcode_has(opcode, TRAIT_PURE) && OPCODE_INFO[opcode].operand_count != OPERAND_LIST;
}

// Whether `value` computes the same as `wanted`, apart from promises.
static inline bool computes(const Function *function, Value value, const Instruction *wanted) {
    Instruction *found = instruction_of(function, value);
    if (found->opcode != wanted->opcode || found->detail != wanted->detail || !SAME(found->type, wanted->type))
        return false;
    resolve_operands(function, found);
    if (found->extra != wanted->extra || ((found->flags ^ wanted->flags) & ~PROMISE_FLAGS)) return false;
    if (found->low == wanted->low && found->high == wanted->high) return true;
    return found->low == wanted->high && found->high == wanted->low && opcode_has(found->opcode, TRAIT_COMMUTATIVE);
}

// The slot that holds an equal instruction, or the free one where it would go.
static inline Value *find_slot(const Function *function, const ValueTable *table, const Instruction *wanted) {
    uint32_t later = MAX(wanted->low, wanted->high), earlier = MIN(wanted->low, wanted->high);
    uint64_t kind = (uint64_t)(wanted->type.index + wanted->extra * 31) << 16 | wanted->detail << 8 | wanted->opcode;
    uint64_t hash = hash_mix(hash_mix(0, kind), earlier / NEIGHBOUR_RUN);
    for (uint64_t index = hash_among_neighbours(hash, later) + earlier % NEIGHBOUR_RUN * 3;; index += NEIGHBOUR_STEP) {
        Value *slot = &table->slots[index & (table->capacity - 1)];
        if (!slot->index || computes(function, *slot, wanted)) return slot;
    }
}

static void grow_table(const Function *function, ValueTable *table) {
    ValueTable old = *table;
    table->capacity *= 4;
    table->slots = NEW_ARRAY(function->scratch, Value, table->capacity);
    for (Value *slot = old.slots; slot < old.slots + old.capacity; slot++)
        if (is_numbered(opcode_of(function, *slot)))
            *find_slot(function, table, instruction_of(function, *slot)) = *slot;
}

static inline bool is_available(const Builder *builder, Value value) {
    Block block = block_of(builder->function, value);
    if (SAME(block, builder->block)) return true;
    return builder->table->dominators && dominates(builder->table->dominators, block, builder->block);
}

// An equal instruction would be one more user of each operand, and would come after them.
static Value look_back(const Builder *builder, const Instruction *wanted, uint32_t own_uses) {
    const Function *function = builder->function;
    Value first = wanted->operands[0], second = wanted->operands[wanted->operands[1].index != 0];
    if (MIN(use_count(function, first), use_count(function, second)) <= own_uses) return NO_VALUE;
    Value value = builder->before.index ? previous_instruction(function, builder->before)
                                        : block_at(function, builder->block)->last;
    for (unsigned steps = LOOK_BACK; steps && value.index && !SAME(value, first) && !SAME(value, second); steps--) {
        if (computes(function, value, wanted)) return value;
        value = previous_instruction(function, value);
    }
    return NO_VALUE;
}

static Value place(Builder *builder, const Instruction *instruction) {
    Function *function = builder->function;
    Value value = builder->before.index ? insert_instruction(function, builder->before, *instruction)
                                        : append_instruction(function, builder->block, *instruction);
    origin_of(function, value)->location = builder->location;
    return value;
}

// An equal instruction that is available, or else `existing`, or else a new one.
static Value number(Builder *builder, const Instruction *instruction, Value existing) {
    Function *function = builder->function;
    ValueTable *table = builder->table;
    if (table && UNLIKELY(table->count >= table->capacity / 2)) grow_table(function, table);
    Value *slot = table ? find_slot(function, table, instruction) : NULL;
    Value equal = slot ? *slot : look_back(builder, instruction, existing.index != 0);
    if (equal.index && (!slot || is_available(builder, equal))) {
        uint16_t *flags = &instruction_of(function, equal)->flags;
        if (builder->facts && *flags & ~instruction->flags) forget_facts(builder->facts);
        *flags &= instruction->flags;
        return equal;
    }
    Value value = existing.index ? existing : place(builder, instruction);
    if (slot) {
        table->count += !slot->index;
        *slot = value;
    }
    return value;
}

// Constants go on the right, and numbers to the right of addresses.
static void order_operands(const Function *function, Instruction *instruction) {
    bool compares = instruction->opcode == OP_ICMP || instruction->opcode == OP_FCMP;
    if (!compares && !opcode_has(instruction->opcode, TRAIT_COMMUTATIVE)) return;
    Value left = instruction->operands[0];
    Value right = instruction->operands[1];
    if (is_constant(function, right) && (!is_foldable_number(function, left) || is_foldable_number(function, right)))
        return;
    instruction->operands[0] = right;
    instruction->operands[1] = left;
    if (compares) instruction->detail = (uint8_t)swapped_predicate(instruction->detail);
}

// Resolves one operand, and says whether it is undefined.
static inline bool prepare_operand(const Function *function, Value *input) {
    *input = resolve(function, *input);
    return is_undefined(function, *input);
}

// Another value that the instruction equals, or none. It resolves the operands and puts them in order.
static inline Value reduce(Builder *builder, Instruction *instruction) {
    if (instruction->opcode == OP_SELECT && instruction->flags & FLAG_UNPREDICTABLE)
        builder->function->has_unpredictable_choice = true;
    Function *function = builder->function;
    unsigned count = OPCODE_INFO[instruction->opcode].operand_count;
    bool has_undefined = prepare_operand(function, &instruction->operands[0]);
    has_undefined |= prepare_operand(function, &instruction->operands[1]); // which may be NO_VALUE
    if (count > 2) has_undefined |= prepare_operand(function, &instruction->operands[2]);
    if (function->is_legalized &&
        UNLIKELY(type_is_vector(instruction->type) || type_is_vector(type_of(function, instruction->operands[0]))))
        return NO_VALUE; // their forms are settled
    Value result = NO_VALUE;
    if (UNLIKELY(is_constant(function, instruction->operands[0]))) {
        order_operands(function, instruction);
        if ((result = fold_constants(function, *instruction)).index) return result;
    }
    if (builder->depth && (builder->depth >= MOST_DEPTH || builder->steps >= MOST_STEPS)) return NO_VALUE;
    if (UNLIKELY(has_undefined)) result = simplify_undefined(builder, instruction);
    if (!result.index && instruction->opcode >= OP_BITCAST) result = simplify_structure(builder, instruction);
    return result.index ? result : rewrite(builder, instruction);
}

Value build(Builder *builder, Instruction instruction) {
    if (!is_numbered(instruction.opcode)) return place(builder, &instruction);
    Value result = reduce(builder, &instruction);
    return result.index ? result : number(builder, &instruction, NO_VALUE);
}

Value find_simpler(Builder *builder, Value value) {
    return reduce(builder, instruction_of(builder->function, value));
}

Value find_equal(Builder *builder, Value value) {
    Value equal = number(builder, instruction_of(builder->function, value), value);
    return SAME(equal, value) ? NO_VALUE : equal;
}

Value simplify(Builder *builder, Value value) {
    Function *function = builder->function;
    builder_move_before(builder, value);
    if (!is_numbered(opcode_of(function, value))) return value;
    Value result = find_simpler(builder, value);
    if (!result.index) result = find_equal(builder, value);
    if (!result.index || SAME(result, value)) return value;
    builder->before = next_instruction(function, value);
    replace_value(function, value, result);
    return result;
}
