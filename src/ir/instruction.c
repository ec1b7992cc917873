// The tables of opcodes.
#include "ir/instruction.h"

// The short names that opcodes.def uses.
enum {
    LIST = OPERAND_LIST,
    CONSTANT = TRAIT_CONSTANT,
    PURE = TRAIT_PURE,
    COMMUTATIVE = TRAIT_COMMUTATIVE,
    MAY_TRAP = TRAIT_MAY_TRAP,
    CAST = TRAIT_CAST,
    READS = TRAIT_READS,
    WRITES = TRAIT_WRITES,
    MARKER = TRAIT_MARKER,
    CALL = TRAIT_CALL,
    TERMINATOR = TRAIT_TERMINATOR,
    INTRINSIC = TRAIT_INTRINSIC,
};

const OpcodeShape OPCODE_INFO[OPCODE_COUNT] = {
#define OPCODE(identifier, name, operand_count, traits) {operand_count, traits},
#include "ir/opcodes.def"
#undef OPCODE
};

const char *opcode_name(Opcode opcode) {
    static const char NAMES[OPCODE_COUNT][20] = {
#define OPCODE(identifier, name, operand_count, traits) name,
#include "ir/opcodes.def"
#undef OPCODE
    };
    return NAMES[opcode];
}
