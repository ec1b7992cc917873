// Finds, before legalization, the vector patterns that splitting would spread over several registers.
#include "arch/arm/lower/lower.h"
#include "arch/arm/lower/neon/neon.h"
#include "ir/intrinsics.h"

// The left operand of `value` if it is `opcode` with this constant, or else none.
static Value left_of(const Function *function, Value value, Opcode opcode, int64_t number) {
    if (!value.index || opcode_of(function, value) != opcode) return NO_VALUE;
    Value right = operand(function, value, 1);
    return is_integer_constant(function, right) && constant_signed(function, right) == number
               ? operand(function, value, 0)
               : NO_VALUE;
}

// A sum or difference of extended lanes that is clamped to their range and narrowed again saturates.
static bool form_saturation(Function *function, Value narrowing) {
    Type type = type_of(function, narrowing);
    Value clamp = operand(function, narrowing, 0);
    if (type_width(type) > 32 || type_width(type_of(function, clamp)) < 2 * type_width(type) || type_width(type) < 8)
        return false;
    int64_t highest = (int64_t)low_mask(type_width(type) - 1);
    Value sum = left_of(function, left_of(function, clamp, OP_SMAX, ~highest), OP_SMIN, highest);
    if (!sum.index) sum = left_of(function, left_of(function, clamp, OP_SMIN, highest), OP_SMAX, ~highest);
    if (!sum.index || (opcode_of(function, sum) != OP_ADD && opcode_of(function, sum) != OP_SUB)) return false;
    Value inputs[2];
    for (unsigned side = 0; side < 2; side++) {
        Value extension = operand(function, sum, side);
        if (opcode_of(function, extension) != OP_SEXT) return false;
        inputs[side] = operand(function, extension, 0);
        if (!SAME(type_of(function, inputs[side]), type)) return false;
    }
    rewrite_instruction(
        function, narrowing,
        make_binary(opcode_of(function, sum) == OP_ADD ? OP_SADD_SAT : OP_SSUB_SAT, type, inputs[0], inputs[1]));
    return true;
}

Instruction make_neon_call(Function *function, String operation, Type lanes, Interned signature,
                           const Value *arguments) {
    Symbol model = {.name = string_format(function->scratch, "llvm.arm.neon.%.*s.%ux%c%u", STRING_ARGUMENTS(operation),
                                          type_lanes(lanes), type_has_floats(lanes) ? 'f' : 'i', type_width(lanes)),
                    .signature = interned_data(function->module, signature),
                    .intrinsic = INTRINSIC_TARGET};
    return make_call(function, global_constant(function, add_symbol(function->module, &model), 0), signature,
                     arguments);
}

// Half the sum of two extended vectors, and perhaps 1, fits their lanes. Selection finds this in half a register.
static bool form_average(Function *function, Value narrowing) {
    Type type = type_of(function, narrowing);
    Value shift = operand(function, narrowing, 0);
    Value sum = left_of(function, shift, opcode_of(function, shift) == OP_ASHR ? OP_ASHR : OP_LSHR, 1);
    if (!sum.index || !is_quad(type) || !is_register_type(function, type) || type_width(type) > 32 ||
        type_width(type_of(function, sum)) < 2 * type_width(type))
        return false;
    Value rest = left_of(function, sum, OP_ADD, 1);
    bool rounds = rest.index;
    if (rounds) sum = rest;
    if (opcode_of(function, sum) != OP_ADD) return false;
    Value inputs[2];
    Opcode extensions[2];
    for (unsigned side = 0; side < 2; side++) {
        Value term = operand(function, sum, side);
        rest = rounds ? NO_VALUE : left_of(function, term, OP_ADD, 1);
        rounds |= rest.index != 0;
        if (rest.index) term = rest;
        extensions[side] = opcode_of(function, term);
        if ((extensions[side] != OP_ZEXT && extensions[side] != OP_SEXT) || extensions[side] != extensions[0])
            return false;
        inputs[side] = operand(function, term, 0);
        if (!SAME(type_of(function, inputs[side]), type)) return false;
    }
    Interned signature =
        simple_signature(function->module, type, (Type[]){type, type}, 2, (FunctionAttributes){FUNCTION_NOUNWIND});
    String name =
        string_format(function->scratch, "v%shadd%c", rounds ? "r" : "", extensions[0] == OP_SEXT ? 's' : 'u');
    rewrite_instruction(function, narrowing, make_neon_call(function, name, type, signature, inputs));
    return true;
}

bool arm_combine_vectors(Function *function) {
    bool changed = false, has_shuffles = false;
    for (Value value = {1}; value.index < function->value_count; value.index++) {
        Opcode opcode = opcode_of(function, value);
        has_shuffles |= opcode == OP_SHUFFLE;
        if (opcode == OP_TRUNC && type_is_vector(type_of(function, value)))
            changed |= form_saturation(function, value) || form_average(function, value);
    }
    return (has_shuffles && form_structure_accesses(function)) || changed;
}
