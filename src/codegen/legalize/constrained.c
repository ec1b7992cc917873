// Constrained floating point. Each operation is the ordinary one, held in its place by empty assembly statements with
// side effects: its inputs come out of those and its result goes into one. So nothing folds it, drops it, or moves it
// across a change of the rounding mode or a test of the exception flags. A value that has no register of its own
// passes through a volatile temporary instead. Vectors go lane by lane, as vector units round one way.
#include "codegen/backend.h"
#include "codegen/legalize/legalizer.h"
#include "ir/effects.h"
#include "ir/intrinsics.h"
#include "ir/metadata.h"

typedef struct {
    const Symbol *callee;
    Opcode opcode; // OP_ERASED if the operation is an intrinsic that stays a call
    Intrinsic intrinsic;
    uint8_t predicate;
    bool is_signaling;
    uint32_t count;
} Operation;

static _Noreturn void refuse(const Operation *operation) {
    fail_input("the intrinsic %s is not supported, or does not take these arguments", operation->callee->name.data);
}

static Value volatile_access(Legalizer *legalizer, Instruction access) {
    access.flags |= FLAG_VOLATILE;
    return build(legalizer->builder, access);
}

// With `gives_back`, the statement's result is the value.
static Value pass_through_assembly(Legalizer *legalizer, Value value, bool gives_back) {
    Function *function = legalizer->function;
    Module *module = function->module;
    Type type = type_of(function, value);
    const char *letter = type_is_float(type) ? legalizer->target->backend->float_constraint : "r";
    String constraints = gives_back ? string_format(function->scratch, "=%s,0", letter) : string_from(letter);
    InlineAssembly record = {intern_string(module, STRING("")), intern_string(module, constraints),
                             .has_side_effects = true};
    Instruction callee = {OP_INLINE_ASSEMBLY, .type = legalizer->word,
                          .extra = intern(module, &record, sizeof record).index};
    Interned signature =
        simple_signature(module, gives_back ? type : TYPE_VOID, &type, 1, (FunctionAttributes){FUNCTION_NOUNWIND});
    return build(legalizer->builder, make_call(function, unique_constant(function, callee), signature, &value));
}

// Returns where it is stored, if it is.
static Value keep(Legalizer *legalizer, Value value) {
    Type type = type_of(legalizer->function, value);
    if (SAME(type, TYPE_I1)) return keep(legalizer, build_cast(legalizer->builder, OP_ZEXT, legalizer->word, value));
    if (is_register_type(legalizer->function, type)) return pass_through_assembly(legalizer, value, false);
    Value temporary = create_temporary(legalizer, type);
    volatile_access(legalizer, make_store(temporary, value, type_alignment(legalizer->function->module, type)));
    return temporary;
}

Value hide_value(Legalizer *legalizer, Value value) {
    Type type = type_of(legalizer->function, value);
    if (SAME(type, TYPE_I1))
        return build_cast(legalizer->builder, OP_TRUNC, type,
                          hide_value(legalizer, build_cast(legalizer->builder, OP_ZEXT, legalizer->word, value)));
    if (is_register_type(legalizer->function, type)) return pass_through_assembly(legalizer, value, true);
    return volatile_access(legalizer,
                           make_load(type, keep(legalizer, value), type_alignment(legalizer->function->module, type)));
}

// Zero divided by itself raises "invalid", and one divided by itself nothing.
static void signal_if_unordered(Legalizer *legalizer, const Value *inputs) {
    Builder *builder = legalizer->builder;
    Value number = build_cast(builder, OP_UITOFP, TYPE_FLOAT, build_compare(builder, FCMP_ORD, inputs[0], inputs[1]));
    keep(legalizer, build_binary(builder, OP_FDIV, hide_value(legalizer, number), hide_value(legalizer, number)));
}

static Value compute(Legalizer *legalizer, const Operation *operation, Type type, Value *inputs) {
    for (uint32_t position = 0; position < operation->count; position++)
        inputs[position] = hide_value(legalizer, inputs[position]);
    if (operation->is_signaling) signal_if_unordered(legalizer, inputs);
    Instruction instruction = {operation->opcode, operation->predicate, .type = type,
                               .operands = {inputs[0], inputs[1], inputs[2]}};
    Value result = operation->opcode
                       ? build(legalizer->builder, instruction)
                       : lower_math_intrinsic(legalizer, operation->intrinsic, type, inputs, operation->count);
    // Selection would compare again wherever the answer is used.
    if (operation->opcode == OP_FCMP) result = hide_value(legalizer, result);
    keep(legalizer, result);
    return result;
}

static uint8_t read_predicate(const Function *function, const Operation *operation, Value call) {
    static const char NAMES[][4] = {"oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                    "uno", "ueq", "ugt", "uge", "ult", "ule", "une"};
    if (call_argument_count(function, call) == operation->count) refuse(operation);
    Metadata node = {instruction_of(function, call_argument(function, call, operation->count))->extra};
    for (unsigned index = 0; index < COUNT_OF(NAMES); index++)
        if (string_is(metadata_string(function->module, node), NAMES[index])) return (uint8_t)(FCMP_OEQ + index);
    refuse(operation);
}

static Operation read_operation(const Function *function, Value call) {
    Operation operation = {direct_callee(function, call)};
    String rest = string_drop(operation.callee->name, strlen("llvm.experimental.constrained."));
    String word = string_split(&rest, '.');
    while (operation.count < call_argument_count(function, call) &&
           opcode_of(function, call_argument(function, call, operation.count)) != OP_METADATA)
        operation.count++;
    operation.is_signaling = string_is(word, "fcmps");
    for (Opcode opcode = OP_SITOFP; opcode >= OP_FADD; opcode--) // so that "trunc" is that of floats
        if (string_is(word, opcode_name(opcode))) operation.opcode = opcode;
    for (Intrinsic intrinsic = INTRINSIC_SIN; intrinsic <= INTRINSIC_POWI; intrinsic++)
        if (string_is(word, intrinsic_name(intrinsic))) operation.intrinsic = intrinsic;
    if (operation.is_signaling) operation.opcode = OP_FCMP;
    if (operation.opcode == OP_FCMP) operation.predicate = read_predicate(function, &operation, call);
    return operation;
}

// In the notation of intrinsics.def, with b for i1.
static const char *shape_of(const Operation *operation) {
    switch (operation->opcode) {
    case OP_ERASED: return operation->intrinsic ? intrinsic_shape(operation->intrinsic) : "";
    case OP_FCMP: return "b:f~";
    case OP_ZEXT ... OP_SEXT: return "";
    case OP_FPTRUNC:
    case OP_FPEXT: return "f:f";
    case OP_FPTOUI:
    case OP_FPTOSI: return "i:f";
    case OP_UITOFP:
    case OP_SITOFP: return "f:i";
    default: return (const char *[]){"", "f:=", "f:==", "f:==="}[OPCODE_INFO[operation->opcode].operand_count];
    }
}

static bool fits_letter(char letter, Type type, Type result, Type first) {
    return letter == 'f'   ? type_has_floats(type)
           : letter == 'i' ? type_has_integers(type)
           : letter == 'b' ? SAME(lane_type(type), TYPE_I1)
                           : letter != 's' && SAME(type, letter == '=' ? result : first);
}

// The verifier knows no one shape for these calls.
static void check_types(const Function *function, const Operation *operation, Value call) {
    const char *shape = shape_of(operation);
    Type result = type_of(function, call);
    if (strlen(shape) != 2 + operation->count) refuse(operation);
    Type first = type_of(function, call_argument(function, call, 0));
    bool fits = fits_letter(shape[0], result, result, first) && type_lanes(first) == type_lanes(result);
    for (uint32_t position = 0; position < operation->count; position++) {
        Type type = type_of(function, call_argument(function, call, position));
        fits &= fits_letter(shape[2 + position], type, result, first) &&
                (!type_is_vector(type) || type_lanes(type) == type_lanes(result));
    }
    if (operation->opcode == OP_FPTRUNC) fits &= type_width(first) > type_width(result);
    if (operation->opcode == OP_FPEXT) fits &= type_width(first) < type_width(result);
    if (!fits) refuse(operation);
}

Value lower_constrained(Legalizer *legalizer, Value call) {
    Function *function = legalizer->function;
    Operation operation = read_operation(function, call);
    check_types(function, &operation, call);
    Type type = type_of(function, call);
    uint32_t lanes = MAX(type_lanes(type), 1U);
    Value *members = NEW_UNINITIALIZED(function->scratch, Value, lanes);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        Value inputs[3] = {0};
        for (uint32_t position = 0; position < operation.count; position++) {
            Value input = call_argument(function, call, position);
            inputs[position] = type_is_vector(type_of(function, input)) ? member_of(legalizer, input, lane) : input;
        }
        members[lane] = compute(legalizer, &operation, lane_type(type), inputs);
    }
    return type_is_vector(type) ? from_members(legalizer, type, members, lanes) : members[0];
}
