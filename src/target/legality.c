// Decides the legality of pure instructions from their types and the target's native operations.
#include "target/legality.h"

#include "ir/constant.h"

static bool is_native(const Function *function, Opcode opcode, Type type) {
    return function->target->is_native(function->target, opcode, type);
}

static bool is_byte_or_half(Type type) {
    return SAME(type, TYPE_I8) || SAME(type, TYPE_I16);
}

static bool is_whole_words(const Function *function, Type type) {
    return type_is_integer(type) && type_width(type) % function->target->word_bits == 0;
}

static bool cast_is_legal(const Function *function, Opcode opcode, Type to, Type from) {
    Type word = word_type(function);
    bool in_registers = is_register_type(function, to) && is_register_type(function, from);
    switch (opcode) {
    case OP_TRUNC:
        if (SAME(from, word)) return is_byte_or_half(to);
        break;
    case OP_ZEXT:
    case OP_SEXT:
        if (SAME(to, word)) return is_byte_or_half(from) || SAME(from, TYPE_I1);
        break;
    case OP_BITCAST:
        return in_registers || (is_register_type(function, to) && is_whole_words(function, from)) ||
               (is_register_type(function, from) && is_whole_words(function, to));
    case OP_UITOFP:
    case OP_SITOFP: return in_registers && is_native(function, opcode, to);
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_ADDRSPACECAST: return false;
    default: break;
    }
    return in_registers && is_native(function, opcode, from);
}

bool operation_is_legal(const Function *function, const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    Type type = instruction->type;
    if (opcode == OP_BUNDLE || opcode == OP_PART) return true;
    Type operand_type = type_of(function, instruction->operands[0]);
    if (type_is_vector(type) || type_is_vector(operand_type)) return false;
    if (opcode_has(opcode, TRAIT_CAST)) return cast_is_legal(function, opcode, type, operand_type);
    switch (opcode) {
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SELECT:
        if (SAME(type, TYPE_I1)) return true;
        break;
    case OP_ADD:
    case OP_SUB:
    case OP_ICMP:
        if (is_whole_words(function, operand_type)) return is_native(function, opcode, operand_type);
        type = operand_type;
        break;
    case OP_UMUL_WIDE:
    case OP_SMUL_WIDE: return is_native(function, opcode, type);
    case OP_FSHL:
    case OP_FSHR: // a rotation, or a shift by a constant
        if (!SAME(instruction->operands[0], instruction->operands[1]) &&
            !is_constant(function, instruction->operands[2]))
            return false;
        break;
    case OP_FCMP:
    case OP_SADD_OVERFLOW:
    case OP_UADD_OVERFLOW:
    case OP_SSUB_OVERFLOW:
    case OP_USUB_OVERFLOW:
    case OP_SMUL_OVERFLOW:
    case OP_UMUL_OVERFLOW:
    case OP_SCMP:
    case OP_UCMP: type = operand_type; break;
    case OP_PTRADD:
    case OP_FREEZE:
    case OP_EXTRACT_VALUE:
    case OP_INSERT_VALUE: return false;
    default: break;
    }
    return is_register_type(function, type) && is_native(function, opcode, type);
}
