// Makes constants, and turns the constant expressions that code uses into instructions.
//
// A reader builds an expression as instructions that are placed nowhere, just as in a pool. Once the graph is known,
// each user gets its own copy, placed directly before it; a phi's goes at the end of the predecessor.
#include "base/bitset.h"
#include "llvm/import/importer.h"

static bool holds_data(Type type) {
    unsigned width = type_width(type);
    return (type_is_integer(type) || type_is_float(type)) && width >= 8 && width <= 64 && is_power_of_two(width);
}

Value import_data(Importer *importer, Type type, String bytes) {
    const Module *module = importer->module;
    if (type_kind(type) != KIND_ARRAY || !holds_data(type_member(module, type, 0).type) ||
        bytes.length != type_member_count(module, type) * (type_width(type_member(module, type, 0).type) / 8))
        fail_input("an array's contents do not fit its type");
    size_t zeros = 0;
    while (zeros < bytes.length && !bytes.data[zeros]) zeros++;
    if (zeros == bytes.length) return zero_constant(importer->function, type);
    if (bytes.length != type_size(module, type))
        fail_input("arrays of numbers with padding between them are not supported");
    return unique_constant(importer->function,
                           (Instruction){OP_DATA, .type = type, .extra = intern_string(importer->module, bytes).index});
}

// None unless all members are plain numbers.
static Value members_as_data(Importer *importer, Type type, const Value *members, uint32_t count) {
    const Function *function = importer->function;
    Type element = type_member(importer->module, type, 0).type;
    if (!holds_data(element) || type_size(importer->module, element) * 8 != type_width(element)) return NO_VALUE;
    Buffer bytes = {.arena = importer->scratch};
    for (uint32_t index = 0; index < count; index++) {
        if (!is_integer_constant(function, members[index]) && opcode_of(function, members[index]) != OP_FLOAT_CONSTANT)
            return NO_VALUE;
        buffer_append_little_endian(&bytes, constant_bits(function, members[index]), type_width(element) / 8);
    }
    return import_data(importer, type, buffer_string(&bytes));
}

Value import_aggregate(Importer *importer, Type type, const Value *members, uint32_t count) {
    Function *function = importer->function;
    if ((!type_is_aggregate(type) && !type_is_vector(type)) || type_member_count(importer->module, type) != count)
        fail_input("a constant has %u members, which does not fit its type", count);
    for (uint32_t index = 0; index < count; index++) {
        if (!SAME(type_of(function, members[index]), type_member(importer->module, type, index).type))
            fail_input("member %u of a constant has the wrong type", index);
        if (opcode_of(function, members[index]) == OP_INLINE_ASSEMBLY) fail_input("inline assembly can only be called");
    }
    Value data = type_kind(type) == KIND_ARRAY ? members_as_data(importer, type, members, count) : NO_VALUE;
    return data.index ? data : aggregate_constant(function, type, members, count);
}

Value import_inline_assembly(Importer *importer, String text, String constraints, InlineAssembly flags) {
    flags.text = intern_string(importer->module, text);
    flags.constraints = intern_string(importer->module, constraints);
    Interned record = intern(importer->module, &flags, sizeof flags);
    return unique_constant(importer->function,
                           (Instruction){OP_INLINE_ASSEMBLY, .type = TYPE_POINTER, .extra = record.index});
}

Value import_block_address(Importer *importer, const Symbol *symbol, uint32_t address_label) {
    if (symbol->kind != SYMBOL_FUNCTION) fail_input("blockaddress needs a function");
    Type type = import_pointer_type(symbol->address_space);
    return unique_constant(importer->function,
                           (Instruction){OP_BLOCK_ADDRESS, .type = type, .low = symbol->index, .extra = address_label});
}

// `copies` keeps a shared subexpression from being copied twice.
static Value copy_from_pool(Importer *importer, Value constant, IntegerMap *copies) {
    const Function *pool = importer->module->pool;
    Instruction instruction = *instruction_of(pool, constant);
    uint32_t count = operand_count(pool, constant);
    if (!count) return unique_constant(importer->function, instruction);
    Value copy = {integer_map_get(copies, constant.index)};
    if (copy.index) return copy;
    bool is_aggregate = instruction.opcode == OP_AGGREGATE;
    Value *inputs = is_aggregate ? NEW_UNINITIALIZED(importer->scratch, Value, count) : instruction.operands;
    FOR_EACH_OPERAND(input, pool, constant) inputs[input_at.index] = copy_from_pool(importer, input, copies);
    copy = is_aggregate ? aggregate_constant(importer->function, instruction.type, inputs, count)
                        : import_expression(importer, instruction);
    *integer_map_slot(importer->scratch, copies, constant.index) = copy.index;
    return copy;
}

Value import_pool_constant(Importer *importer, Value constant) {
    if (importer->function == importer->module->pool) return constant;
    return copy_from_pool(importer, constant, &(IntegerMap){0});
}

typedef struct {
    Importer *importer;
    BitSet expressions;
    Value before;
    IntegerMap copies; // by the place and the expression
} Expansion;

static Value expand(Expansion *expansion, Value expression);

// The members that are true constants stay in one, and the others are inserted into it.
static Value expand_aggregate(Expansion *expansion, Value aggregate) {
    Function *function = expansion->importer->function;
    Type type = type_of(function, aggregate);
    uint32_t count = operand_count(function, aggregate);
    Value *members = NEW_UNINITIALIZED(expansion->importer->scratch, Value, count);
    FOR_EACH_OPERAND(member, function, aggregate)
        members[member_at.index] = bitset_contains(expansion->expressions, member.index)
                                       ? poison_constant(function, type_of(function, member))
                                       : member;
    Value result = aggregate_constant(function, type, members, count);
    FOR_EACH_OPERAND(member, function, aggregate) {
        if (SAME(member, members[member_at.index])) continue;
        Instruction insert = make_binary(OP_INSERT_VALUE, type, result, expand(expansion, member));
        insert.extra = member_at.index;
        if (type_is_vector(type)) {
            insert.opcode = OP_INSERT_ELEMENT;
            insert.operands[2] = integer_constant(function, TYPE_I32, member_at.index);
        }
        result = insert_instruction(function, expansion->before, insert);
    }
    return result;
}

// Recurses on the nesting of the expression, which the readers limit.
static Value expand(Expansion *expansion, Value expression) {
    if (!bitset_contains(expansion->expressions, expression.index)) return expression;
    Function *function = expansion->importer->function;
    uint64_t key = pair_key(expansion->before.index, expression.index);
    Value copy = {integer_map_get(&expansion->copies, key)};
    if (copy.index) return copy;
    if (opcode_of(function, expression) == OP_AGGREGATE) {
        copy = expand_aggregate(expansion, expression);
    } else {
        Instruction instruction = *instruction_of(function, expression);
        FOR_EACH_OPERAND(input, function, expression) instruction.operands[input_at.index] = expand(expansion, input);
        copy = insert_instruction(function, expansion->before, instruction);
    }
    *integer_map_slot(expansion->importer->scratch, &expansion->copies, key) = copy.index;
    return copy;
}

// An expression's operands were made before it, so one sweep finds them all.
static BitSet find_expressions(const Importer *importer) {
    const Function *function = importer->function;
    BitSet expressions = bitset_create(importer->scratch, function->value_count);
    for (Value value = {1}; value.index < function->value_count; value.index++) {
        if (block_of(function, value).index) continue;
        if (opcode_has(opcode_of(function, value), TRAIT_PURE)) bitset_add(expressions, value.index);
        if (opcode_of(function, value) != OP_AGGREGATE) continue;
        FOR_EACH_OPERAND(member, function, value)
            if (bitset_contains(expressions, member.index)) bitset_add(expressions, value.index);
    }
    return expressions;
}

void expand_constant_expressions(Importer *importer) {
    Function *function = importer->function;
    Expansion expansion = {importer, find_expressions(importer)};
    uint32_t count = function->value_count;
    for (Value user = {1}; user.index < count; user.index++) {
        Block block = block_of(function, user);
        if (!block.index) continue;
        FOR_EACH_OPERAND(input, function, user) {
            if (!bitset_contains(expansion.expressions, input.index)) continue;
            if (opcode_of(function, user) == OP_LANDINGPAD)
                fail_at_value(importer, user, "a constant expression in a clause is not supported");
            bool is_phi = opcode_of(function, user) == OP_PHI;
            expansion.before = is_phi ? terminator_of(function, predecessor(function, block, input_at.index)) : user;
            set_operand(function, user, input_at.index, expand(&expansion, input));
        }
    }
    for (Value value = {count - 1}; value.index; value.index--)
        if (bitset_contains(expansion.expressions, value.index)) erase_instruction(function, value);
}
