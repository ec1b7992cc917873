// Prices scalar and vector forms of an instruction by asking the target.
#include "opt/vector/cost.h"

#include "ir/constant.h"
#include "target/target.h"

bool is_lane_type(Type type) {
    if (SAME(type, TYPE_FLOAT)) return true;
    return type_is_integer(type) && is_power_of_two(type_width(type)) && type_width(type) >= 8 &&
           type_width(type) <= 64;
}

// The widest type that the instruction handles.
static Type priced_type(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    Type result = type_of(function, value);
    if (opcode == OP_LOAD || opcode == OP_SELECT) return result;
    Type input = type_of(function, operand(function, value, opcode == OP_STORE));
    return type_has_floats(result) || (!type_has_floats(input) && type_width(result) > type_width(input)) ? result
                                                                                                          : input;
}

// Truncation is free in a register, and so is the extension of a load.
unsigned scalar_cost(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_TRUNC || opcode == OP_PTRADD) return 0;
    if ((opcode == OP_ZEXT || opcode == OP_SEXT) && opcode_of(function, operand(function, value, 0)) == OP_LOAD)
        return 0;
    return function->target->operation_cost(function->target, opcode, priced_type(function, value));
}

// A vector unit may flush denormal numbers to zero, which only approximate arithmetic allows.
static bool keeps_its_meaning(const Function *function, Value value, Type type) {
    const Instruction *instruction = instruction_of(function, value);
    Opcode opcode = instruction->opcode;
    if (opcode == OP_LOAD || opcode == OP_STORE) return access_is_plain(instruction);
    if (opcode == OP_SELECT || opcode == OP_BITCAST || opcode == OP_FNEG || opcode == OP_FABS) return true;
    if (opcode == OP_SITOFP || opcode == OP_UITOFP || opcode == OP_FPTOSI || opcode == OP_FPTOUI) return true;
    bool is_lanewise = opcode >= OP_ADD && opcode <= OP_SEXT && !opcode_has(opcode, TRAIT_MAY_TRAP);
    return is_lanewise && (!type_has_floats(type) || (instruction->flags & FLAG_APPROXIMATE));
}

unsigned vector_cost(const Function *function, Value value, unsigned lanes) {
    Opcode opcode = opcode_of(function, value);
    if (!opcode_has(opcode, TRAIT_PURE) && opcode != OP_LOAD && opcode != OP_STORE) return NOT_VECTORIZABLE;
    Type type = priced_type(function, value);
    if (!is_lane_type(type) || !keeps_its_meaning(function, value, type)) return NOT_VECTORIZABLE;
    return lane_operation_cost(function, opcode, vector_type(type, lanes));
}

unsigned lane_operation_cost(const Function *function, Opcode opcode, Type vector) {
    return function->target->operation_cost(function->target, opcode, vector);
}
