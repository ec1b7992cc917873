// Folds pure instructions whose operands are all constants: numbers, addresses, undefined values, vectors lane by lane,
// and members of aggregates.
#include "opt/combine/fold.h"

#include "analysis/value_facts.h"

enum { MOST_FOLDED_MEMBERS = 256 };

static bool is_sized_variable(const Symbol *symbol) {
    return symbol->kind == SYMBOL_VARIABLE && type_kind(symbol->value_type) != KIND_OPAQUE;
}

// Whether the address is that of a byte which no other symbol can name.
static bool has_own_address(const Function *function, Value address) {
    const Symbol *symbol = global_symbol(function, address);
    if (!symbol_has_final_meaning(symbol) || symbol->address_significance != ADDRESS_SIGNIFICANT) return false;
    uint64_t size =
        is_sized_variable(symbol) ? type_size(function->module, symbol->value_type) : symbol->kind == SYMBOL_FUNCTION;
    return (uint64_t)global_offset(function, address) < size;
}

static Value compare_addresses(Function *function, const Instruction *comparison) {
    Value left = comparison->operands[0];
    Value right = comparison->operands[1];
    if (!predicate_is_equality(comparison->detail)) return NO_VALUE;
    if (opcode_of(function, left) != OP_GLOBAL) SWAP(left, right);
    bool differ = is_zero_constant(function, right) && value_facts(function, left).lowest;
    if (opcode_of(function, right) == OP_GLOBAL)
        differ = global_symbol(function, left) == global_symbol(function, right)
                     ? !SAME(left, right)
                     : has_own_address(function, left) && has_own_address(function, right);
    return differ ? boolean_constant(function, comparison->detail == ICMP_NE) : NO_VALUE;
}

// In a legalized function addresses are integers.
static Value fold_address(Function *function, const Instruction *instruction) {
    if (instruction->opcode == OP_ICMP) return compare_addresses(function, instruction);
    if (instruction->opcode != OP_PTRADD && instruction->opcode != OP_ADD) return NO_VALUE;
    Value base = instruction->operands[0];
    Value step = instruction->operands[1];
    if (opcode_of(function, base) != OP_GLOBAL) SWAP(base, step);
    int32_t offset;
    if (!is_integer_constant(function, step) || type_is_vector(instruction->type) ||
        global_symbol(function, base)->thread_local_model ||
        __builtin_add_overflow(global_offset(function, base), constant_signed(function, step), &offset))
        return NO_VALUE;
    return global_constant(function, global_symbol(function, base), offset);
}

static bool has_foldable_members(const Function *function, Type type) {
    return !type_is_scalable(type) && type_member_count(function->module, type) <= MOST_FOLDED_MEMBERS;
}

static unsigned lane_position(const Function *function, unsigned lane, unsigned lanes) {
    return function->module->layout.is_big_endian ? lanes - 1 - lane : lane;
}

static Value fold_bitcast(Function *function, Type type, Value value) {
    Type source = type_of(function, value);
    uint64_t size = type_bits(function->module, type);
    if (size > WIDE_BITS || type_is_scalable(type) || type_has_pointers(type) || type_kind(type) == KIND_PPC_FP128 ||
        type_kind(source) == KIND_PPC_FP128)
        return NO_VALUE;
    Wide bits = wide_from(0, (unsigned)size);
    unsigned lanes = MAX(type_lanes(source), 1);
    for (unsigned lane = 0; lane < lanes; lane++) {
        Value member = type_is_vector(source) ? constant_member(function, function, value, lane) : value;
        if (is_undefined(function, member)) continue;
        if (!is_foldable_number(function, member)) return NO_VALUE;
        Wide part = wide_resize(wide_of(function, member), bits.width);
        bits = wide_or(bits, wide_shift_left(part, lane_position(function, lane, lanes) * type_width(source)));
    }
    if (!type_is_vector(type)) return constant_from_words(function, type, bits.words);
    Value members[WIDE_BITS];
    lanes = type_lanes(type);
    for (unsigned lane = 0; lane < lanes; lane++) {
        Wide part = wide_shift_right(bits, lane_position(function, lane, lanes) * type_width(type), false);
        members[lane] = constant_from_words(function, lane_type(type), part.words);
    }
    return aggregate_constant(function, type, members, lanes);
}

static Value fold_reduction(Function *function, const Instruction *reduction) {
    Value vector = reduction->operands[0];
    if (type_is_scalable(type_of(function, vector))) return NO_VALUE;
    Value total = constant_member(function, function, vector, 0);
    for (unsigned lane = 1; total.index && lane < type_lanes(type_of(function, vector)); lane++)
        total = fold_constants(function, make_binary(reduction->detail, reduction->type, total,
                                                     constant_member(function, function, vector, lane)));
    return total;
}

// One member of the result of an instruction that gives a vector or an aggregate.
static Value fold_member(Function *function, const Instruction *instruction, uint32_t index) {
    const Value *operands = instruction->operands;
    switch (instruction->opcode) {
    case OP_INSERT_VALUE:
        return index == instruction->extra ? operands[1] : constant_member(function, function, operands[0], index);
    case OP_INSERT_ELEMENT:
        if (!is_integer_constant(function, operands[2])) return NO_VALUE;
        return constant_bits(function, operands[2]) == index ? operands[1]
                                                             : constant_member(function, function, operands[0], index);
    case OP_SHUFFLE: {
        int32_t lane = ((const int32_t *)interned_data(function->module, (Interned){instruction->extra}))[index];
        int32_t lanes = (int32_t)type_lanes(type_of(function, operands[0]));
        if (lane < 0) return poison_constant(function, lane_type(instruction->type));
        return constant_member(function, function, operands[lane >= lanes], (uint64_t)(lane % lanes));
    }
    default: {
        Instruction scalar = *instruction;
        scalar.type = lane_type(scalar.type);
        for (unsigned position = 0; position < OPCODE_INFO[scalar.opcode].operand_count; position++)
            if (type_is_vector(type_of(function, operands[position])))
                scalar.operands[position] = constant_member(function, function, operands[position], index);
        return fold_constants(function, scalar);
    }
    }
}

static Value fold_members(Function *function, const Instruction *instruction) {
    if (!has_foldable_members(function, instruction->type)) return NO_VALUE;
    Value members[MOST_FOLDED_MEMBERS];
    uint32_t count = (uint32_t)type_member_count(function->module, instruction->type);
    for (uint32_t index = 0; index < count; index++)
        if (!(members[index] = fold_member(function, instruction, index)).index) return NO_VALUE;
    return aggregate_constant(function, instruction->type, members, count);
}

static Value fold_element(Function *function, const Instruction *extraction) {
    Value vector = extraction->operands[0];
    Value index = extraction->operands[1];
    if (!is_integer_constant(function, index) ||
        constant_bits(function, index) >= type_lanes(type_of(function, vector)))
        return NO_VALUE;
    return constant_member(function, function, vector, constant_bits(function, index));
}

static Value fold_lanewise(Function *function, Instruction instruction) {
    bool are_numbers = true;
    for (unsigned position = 0; position < OPCODE_INFO[instruction.opcode].operand_count; position++) {
        Value *input = &instruction.operands[position];
        if (opcode_of(function, *input) == OP_GLOBAL) return fold_address(function, &instruction);
        if (opcode_of(function, *input) == OP_AGGREGATE) return fold_members(function, &instruction);
        if (is_undefined(function, *input)) *input = zero_constant(function, type_of(function, *input));
        are_numbers &= is_foldable_number(function, *input);
    }
    if (!are_numbers) return NO_VALUE;
    bool has_floats = type_has_floats(instruction.type) || type_has_floats(type_of(function, instruction.operands[0]));
    return has_floats ? fold_floats(function, &instruction) : fold_integers(function, &instruction);
}

static Value fold_select(Function *function, const Instruction *select) {
    Value condition = select->operands[0];
    if (opcode_of(function, condition) == OP_AGGREGATE) return fold_members(function, select);
    return select->operands[is_zero_constant(function, condition) ? 2 : 1];
}

Value fold_constants(Function *function, Instruction instruction) {
    Opcode opcode = instruction.opcode;
    if (OPCODE_INFO[opcode].operand_count == OPERAND_LIST || !opcode_has(opcode, TRAIT_PURE)) return NO_VALUE;
    for (unsigned position = 0; position < OPCODE_INFO[opcode].operand_count; position++) {
        Value input = instruction.operands[position];
        if (!is_constant(function, input)) return NO_VALUE;
        if (opcode_of(function, input) == OP_POISON && folds_to_poison(opcode))
            return poison_constant(function, instruction.type);
    }
    Value first = instruction.operands[0];
    switch (opcode) {
    case OP_SELECT: return fold_select(function, &instruction);
    case OP_FREEZE:
        if (is_undefined(function, first)) return zero_constant(function, instruction.type);
        if (is_never_poison(function, first)) return first;
        return type_is_vector(instruction.type) ? fold_members(function, &instruction) : NO_VALUE;
    case OP_BITCAST:
    case OP_TRUNC:
        if (opcode_of(function, first) == OP_UNDEF) return undef_constant(function, instruction.type);
        return opcode == OP_TRUNC ? fold_lanewise(function, instruction)
                                  : fold_bitcast(function, instruction.type, first);
    case OP_EXTRACT_VALUE: return constant_member(function, function, first, instruction.extra);
    case OP_EXTRACT_ELEMENT: return fold_element(function, &instruction);
    case OP_INSERT_VALUE:
    case OP_INSERT_ELEMENT:
    case OP_SHUFFLE: return fold_members(function, &instruction);
    case OP_REDUCE: return fold_reduction(function, &instruction);
    default: return opcode < OP_PHI ? fold_lanewise(function, instruction) : NO_VALUE;
    }
}
