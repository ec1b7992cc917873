// Calls to the compiler's runtime library and the C library.
#include "codegen/backend.h"
#include "codegen/legalize/legalizer.h"
#include "ir/effects.h"

static Value call_with_convention(Legalizer *legalizer, String name, Type result, const Value *arguments,
                                  uint32_t count, uint32_t memory, uint16_t convention) {
    Function *function = legalizer->function;
    if (string_equals(name, function->symbol->name))
        fail_input("the body needs a call to this very routine, which would never end");
    Signature *signature = arena_allocate_zeroed(function->scratch, signature_size(count));
    *signature = (Signature){{FUNCTION_NOUNWIND | FUNCTION_WILLRETURN | FUNCTION_NOBUILTIN, memory},
                             convention,
                             .fixed_count = count,
                             .count = count,
                             .result = {result}};
    for (uint32_t position = 0; position < count; position++)
        signature->parameters[position] =
            (Parameter){type_of(function, resolve(function, arguments[position])), PARAMETER_ZEROEXT};
    Interned interned = intern_signature(function->module, signature);
    Value callee = global_constant(function, declare_function(function->module, name, interned), 0);
    Instruction call = make_call(function, callee, interned, arguments);
    if (memory) call.flags = FLAG_TAIL;
    return build(legalizer->builder, call);
}

Value call_function(Legalizer *legalizer, String name, Type result, const Value *arguments, uint32_t count,
                    uint32_t memory) {
    return call_with_convention(legalizer, name, result, arguments, count, memory, CONVENTION_C);
}

Value call_math_function(Legalizer *legalizer, const char *name, Type result, const Value *arguments, uint32_t count) {
    Type type = type_of(legalizer->function, arguments[0]);
    const char *suffix = SAME(type, TYPE_FLOAT) ? "f" : SAME(type, TYPE_FP128) ? "f128" : "";
    String full_name = string_format(legalizer->function->scratch, "%s%s", name, suffix);
    return call_function(legalizer, full_name, result, arguments, count, 0);
}

Value call_runtime_routine(Legalizer *legalizer, Instruction instruction) {
    Function *function = legalizer->function;
    Opcode opcode = instruction.opcode;
    Type type = instruction.type;
    RuntimeRoutine routine = legalizer->target->backend->runtime_routine(
        legalizer->target, opcode, instruction.detail, type, type_of(function, instruction.operands[0]));
    // A routine's own body must not call it.
    if (!routine.name || string_is(function->symbol->name, routine.name)) return NO_VALUE;
    // The later operand is likelier to be in the first argument register already, as the result of the last call.
    if (opcode_has(opcode, TRAIT_COMMUTATIVE) && !is_constant(function, instruction.operands[1]) &&
        instruction.operands[1].index > instruction.operands[0].index)
        SWAP(instruction.operands[0], instruction.operands[1]);
    Type result = opcode == OP_FCMP ? legalizer->word : type;
    if (routine.gives_quotient_and_remainder) result = struct_type(function->module, (Type[]){type, type}, 2, false);
    Value call =
        call_with_convention(legalizer, string_from(routine.name), result, instruction.operands,
                             OPCODE_INFO[opcode].operand_count, NEVER_READS | NEVER_WRITES, routine.convention);
    return routine.gives_quotient_and_remainder ? member_of(legalizer, call, opcode == OP_UREM || opcode == OP_SREM)
                                                : call;
}
