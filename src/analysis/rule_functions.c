// The parts of rule_functions.h that are too long to repeat at each use.
#include "analysis/rule_functions.h"

Value rule_operand(const Function *function, const Instruction *user, uint32_t position) {
    Value value = user->operands[position];
    while (UNLIKELY(opcode_of(function, value) == OP_FORWARD)) value = instruction_of(function, value)->operands[0];
    return value;
}

unsigned rule_pointer_width(const Function *function, Type type) {
    return type_address_space(type) ? type_lane_bits(function->module, type) : function->module->layout.pointer_bits;
}

bool equals_literal(const Function *function, const Instruction *constant, int64_t literal) {
    unsigned width = rule_width(function, constant->type);
    if (constant->opcode == OP_CONSTANT)
        return ((uint64_t)constant->high << 32 | constant->low) == ((uint64_t)literal & low_mask(width));
    const uint64_t *words = interned_data(function->module, (Interned){constant->extra});
    for (unsigned index = 0; index * 64 < width; index++)
        if (words[index] != ((uint64_t)(index ? literal >> 63 : literal) & low_mask(width - index * 64))) return false;
    return true;
}

bool is_float_literal(const Function *function, Value constant, double literal) {
    Type type = type_of(function, constant);
    return is_evaluable_float(type) && constant_bits(function, constant) == float_bits(type, literal);
}
