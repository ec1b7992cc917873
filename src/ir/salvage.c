// Moves erased operations into debug expressions, a bounded number for each record.
#include "ir/salvage.h"

#include "ir/constant.h"
#include "ir/debug_records.h"

enum { LONGEST_EXPRESSION = 24, LONGEST_STEP = 6, MOST_STEPS = 8, STACK_BITS = 32 };

// DWARF's operations.
enum { AND = 0x1a, MINUS = 0x1c, MUL = 0x1e, OR = 0x21, PLUS = 0x22, SHL = 0x24, SHR = 0x25, SHRA = 0x26, XOR = 0x27 };

// Filled from the end, since the last operation is found first.
typedef struct {
    uint64_t fields[1 + LONGEST_EXPRESSION];
    uint32_t start;
} Operations;

static void prepend(Operations *operations, uint64_t constant, uint64_t operation) {
    operations->fields[--operations->start] = operation;
    operations->fields[--operations->start] = constant;
    operations->fields[--operations->start] = EXPRESSION_CONSTANT;
}

// 0 if there is none. The bits above a narrow value are unknown, so they must not be shifted into it.
static uint64_t binary_operation(Opcode opcode, bool is_narrow) {
    switch (opcode) {
    case OP_ADD:
    case OP_PTRADD: return PLUS;
    case OP_SUB: return MINUS;
    case OP_MUL: return MUL;
    case OP_AND: return AND;
    case OP_OR: return OR;
    case OP_XOR: return XOR;
    case OP_SHL: return SHL;
    case OP_LSHR: return is_narrow ? 0 : SHR;
    case OP_ASHR: return is_narrow ? 0 : SHRA;
    default: return 0;
    }
}

static bool fits_stack(Type type) {
    return type_is_pointer(type) || (type_is_integer(type) && type_width(type) <= STACK_BITS);
}

// Returns the operand that the operations now start from, or none.
static Value absorb(const Function *function, Value value, Operations *operations) {
    Instruction instruction = former_instruction(function, value);
    OperandSlots inputs = operand_slots(function, &instruction);
    if (instruction.opcode == OP_FORWARD) inputs.count = 1;
    if (!inputs.count || !fits_stack(instruction.type)) return NO_VALUE;
    Value source = resolve(function, inputs.slots[0]);
    Type type = type_of(function, source);
    if (!fits_stack(type)) return NO_VALUE;
    uint32_t spare_bits = type_is_integer(type) ? STACK_BITS - type_width(type) : 0;
    switch (instruction.opcode) {
    case OP_BUNDLE:
    case OP_TRUNC:
    case OP_FREEZE:
    case OP_PTRTOINT: return source;
    case OP_INTTOPTR: return spare_bits ? NO_VALUE : source;
    case OP_FORWARD: // from describe_erased_value
        if (instruction.operands[2].index) prepend(operations, instruction.operands[2].index, PLUS);
        if (instruction.operands[1].index != 1) prepend(operations, instruction.operands[1].index, MUL);
        return source;
    case OP_ZEXT: prepend(operations, UINT32_MAX >> spare_bits, AND); return source;
    case OP_SEXT:
        prepend(operations, spare_bits, SHRA);
        prepend(operations, spare_bits, SHL);
        return source;
    default: break;
    }
    uint64_t operation = binary_operation(instruction.opcode, spare_bits);
    Value constant = operation ? resolve(function, inputs.slots[1]) : NO_VALUE;
    if (!is_integer_constant(function, constant)) return NO_VALUE;
    prepend(operations, constant_bits(function, constant), operation);
    return source;
}

// Returns false for an expression that is too long, or names a place in memory.
static bool start_from(Operations *operations, const MetadataNode *old) {
    if (old->kind != DI_EXPRESSION || old->count >= LONGEST_EXPRESSION) return false;
    operations->start = COUNT_OF(operations->fields) - (old->count - 1);
    memcpy(operations->fields + operations->start, old->fields + 1, (old->count - 1) * sizeof *old->fields);
    if (!is_plain_expression(old)) return old->fields[old->count - 1] == EXPRESSION_VALUE;
    operations->fields[--operations->start] = EXPRESSION_VALUE;
    return true;
}

DebugRecord salvage_record(const Function *function, DebugRecord record) {
    Value value = record.value = resolve(function, record.value);
    if (record.kind != DEBUG_VALUE || !value.index || opcode_of(function, value) != OP_ERASED) return record;
    Operations operations;
    if (!start_from(&operations, metadata_at(function->module, record.expression))) return record;
    uint32_t unchanged = operations.start;
    for (unsigned steps = 0; opcode_of(function, value) == OP_ERASED; steps++) {
        if (!value.index || steps == MOST_STEPS || operations.start <= LONGEST_STEP) return record;
        value = absorb(function, value, &operations);
    }
    record.value = value;
    if (operations.start == unchanged) return record;
    operations.fields[--operations.start] = 0;
    MetadataNode node = {DI_EXPRESSION, .count = COUNT_OF(operations.fields) - operations.start};
    record.expression = add_metadata(function->module, &node, operations.fields + operations.start);
    return record;
}
