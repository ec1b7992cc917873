// Imports calls. Intrinsics that have an opcode become that instruction, debug intrinsics become debug records, and
// the forms that older versions of LLVM wrote are brought up to date.
#include "ir/effects.h"
#include "ir/intrinsics.h"
#include "llvm/import/importer.h"

static const Signature *signature_of(const Importer *importer, const Call *call) {
    return interned_data(importer->module, call->signature);
}

static _Noreturn void reject_arguments(const Symbol *callee) {
    fail_input("a call of '%s' has the wrong arguments", callee->name.data);
}

static bool is_true(const Function *function, Value flag, const Symbol *callee) {
    if (!is_integer_constant(function, flag)) reject_arguments(callee);
    return constant_bits(function, flag);
}

// memcpy, memmove and memset.
static Value import_transfer(Importer *importer, const Call *call, const Symbol *callee, Opcode opcode) {
    const Function *function = importer->function;
    const Signature *signature = signature_of(importer, call);
    const Value *arguments = call->operands + 1;
    if (signature->count != 4 && signature->count != 5) reject_arguments(callee);
    uint64_t destination = signature->parameters[0].alignment;
    uint64_t source = signature->parameters[1].alignment;
    if (signature->count == 5 && is_true(function, arguments[3], callee)) // the alignment was once an argument
        destination = source = constant_bits(function, arguments[3]);
    Instruction transfer = make_ternary(opcode, TYPE_VOID, arguments[0], arguments[1], arguments[2]);
    transfer.detail = transfer_detail(MAX(destination, 1), opcode == OP_MEMSET ? 1 : MAX(source, 1));
    if (is_true(function, arguments[signature->count - 1], callee)) transfer.flags |= FLAG_VOLATILE;
    if (string_starts_with(string_drop(callee->name, strlen("llvm.") + strlen(opcode_name(opcode))), STRING(".inline")))
        transfer.flags |= FLAG_INLINE;
    return import_instruction(importer, transfer);
}

// A marker means the whole alloca, whatever size it gives. One on another pointer cannot be dropped alone, since it
// may be the start that belongs to an end.
static Value import_lifetime(Importer *importer, const Call *call, const Symbol *callee, Opcode opcode) {
    uint32_t count = signature_of(importer, call)->count;
    if (count != 1 && count != 2) reject_arguments(callee);
    Value pointer = call->operands[count];
    if (opcode_of(importer->function, pointer) == OP_ALLOCA)
        return import_fixed(importer, make_unary(opcode, TYPE_VOID, pointer), 1);
    importer->has_stray_lifetime = true;
    return NO_VALUE;
}

// The last insertion has a detail of 1 until the body is finished, which lets extractvalue see through the pair.
static Value import_overflow(Importer *importer, const Call *call, const Symbol *callee, Opcode opcode) {
    Function *function = importer->function;
    const Signature *signature = signature_of(importer, call);
    Type pair = signature->result.type;
    if (signature->count != 2 || type_kind(pair) != KIND_STRUCT || type_member_count(importer->module, pair) != 2)
        reject_arguments(callee);
    Opcode arithmetic = opcode <= OP_UADD_OVERFLOW ? OP_ADD : opcode <= OP_USUB_OVERFLOW ? OP_SUB : OP_MUL;
    Value members[] = {import_binary(importer, arithmetic, 0, call->operands[1], call->operands[2]), NO_VALUE};
    Type flag_type = type_member(importer->module, pair, 1).type;
    members[1] = import_instruction(importer, make_binary(opcode, flag_type, call->operands[1], call->operands[2]));
    Value result = poison_constant(function, pair);
    for (uint64_t index = 0; index < 2; index++) {
        if (!SAME(type_of(function, members[index]), type_member(importer->module, pair, index).type))
            reject_arguments(callee);
        result = import_insert_value(importer, result, members[index], &index, 1);
    }
    instruction_of(function, result)->detail = 1;
    vector_push(importer->scratch, &importer->overflow_pairs, result);
    return result;
}

static Value import_operation(Importer *importer, const Call *call, const Symbol *callee, Opcode opcode) {
    if (opcode_is_transfer(opcode)) return import_transfer(importer, call, callee, opcode);
    if (opcode >= OP_SADD_OVERFLOW && opcode <= OP_UMUL_OVERFLOW)
        return import_overflow(importer, call, callee, opcode);
    const Signature *signature = signature_of(importer, call);
    Instruction instruction = {(uint8_t)opcode, .type = signature->result.type};
    uint32_t count = signature->count;
    if (type_has_floats(instruction.type)) instruction.flags = call->flags & PROMISE_FLAGS;
    if (opcode >= OP_ABS && opcode <= OP_CTTZ && count == 2)
        instruction.flags = is_true(importer->function, call->operands[count--], callee) ? FLAG_EDGE_POISON : 0;
    if (opcode == OP_REDUCE) instruction.detail = (uint8_t)reduction_named(callee->name);
    if (count != OPCODE_INFO[opcode].operand_count) reject_arguments(callee);
    memcpy(instruction.operands, call->operands + 1, count * sizeof(Value));
    return import_instruction(importer, instruction);
}

static Metadata argument_node(const Importer *importer, Value argument, const Symbol *callee) {
    if (opcode_of(importer->function, argument) != OP_METADATA) reject_arguments(callee);
    return (Metadata){instruction_of(importer->function, argument)->extra};
}

static void import_debug_intrinsic(Importer *importer, const Call *call, const Symbol *callee) {
    uint32_t count = signature_of(importer, call)->count;
    DebugRecord record = {.before = {importer->function->value_count}};
    if (string_is(callee->name, "llvm.dbg.label") && count == 1) {
        record.kind = DEBUG_LABEL;
        record.variable = argument_node(importer, call->operands[1], callee);
    } else {
        if (count < 3) reject_arguments(callee);
        uint32_t variable = count == 4 ? 3 : 2; // dbg.value once had an offset
        bool is_address = string_is(callee->name, "llvm.dbg.declare") || string_is(callee->name, "llvm.dbg.addr");
        record.kind = is_address ? DEBUG_DECLARE : DEBUG_VALUE;
        record.value = call->operands[1];
        record.variable = argument_node(importer, call->operands[variable], callee);
        record.expression = argument_node(importer, call->operands[variable + 1], callee);
    }
    import_debug_record(importer, record);
}

static Signature *editable_signature(Importer *importer, const Call *call, uint32_t count) {
    const Signature *old = signature_of(importer, call);
    Signature *signature = arena_allocate_zeroed(importer->scratch, signature_size(MAX(count, old->count)));
    memcpy(signature, old, signature_size(old->count));
    signature->count = signature->fixed_count = count;
    return signature;
}

// With typed pointers, only the suffix of its name, such as p0i16, tells the width of an exclusive access.
static void upgrade_exclusive_access(Importer *importer, Call *call, const Symbol *callee) {
    static const char *const SUFFIXES[] = {"ex.p0i8", "ex.p0i16", "ex.p0i32"};
    uint32_t count = signature_of(importer, call)->count;
    for (unsigned index = 0; count && index < COUNT_OF(SUFFIXES); index++) {
        if (!string_ends_with(callee->name, string_from(SUFFIXES[index]))) continue;
        Signature *signature = editable_signature(importer, call, count);
        Parameter *address = &signature->parameters[count - 1];
        if (!type_is_pointer(address->type)) reject_arguments(callee);
        address->flags |= PARAMETER_ELEMENTTYPE;
        address->pointee = integer_type(8U << index);
        call->signature = intern_signature(importer->module, signature);
    }
}

// LLVM 14 passes the labels of asm goto as the last arguments. Later versions mark their constraints with `!`.
static void upgrade_assembly_labels(Importer *importer, Call *call) {
    Function *function = importer->function;
    InlineAssembly assembly = *(const InlineAssembly *)extra_data(function, call->operands[0]);
    String rest = interned_string(importer->module, assembly.constraints);
    uint32_t count = signature_of(importer, call)->count;
    uint32_t label_count = call->target_count - 1;
    if (!label_count || count < label_count || string_contains(rest, STRING("!"))) return;
    Buffer constraints = {.arena = importer->scratch};
    for (uint32_t argument = 0; rest.length;) {
        String constraint = string_split(&rest, ',');
        bool takes_argument = string_starts_with(constraint, STRING("=*")) ||
                              (constraint.length && constraint.data[0] != '=' && constraint.data[0] != '~');
        if (takes_argument && argument++ >= count - label_count) {
            if (argument > count || opcode_of(function, call->operands[argument]) != OP_BLOCK_ADDRESS)
                fail_input("the last arguments of callbr must be its labels");
            constraint = STRING("!i");
        }
        if (constraints.count) buffer_append_byte(&constraints, ',');
        buffer_append_string(&constraints, constraint);
    }
    String text = interned_string(importer->module, assembly.text);
    call->operands[0] = import_inline_assembly(importer, text, buffer_string(&constraints), assembly);
    call->signature = intern_signature(importer->module, editable_signature(importer, call, count - label_count));
}

// objectsize once had two arguments, and then three. The others are false.
static void upgrade_objectsize(Importer *importer, Call *call, const Symbol *callee) {
    enum { COUNT = 4 };
    uint32_t count = signature_of(importer, call)->count;
    if (count < 2 || count >= COUNT) return;
    Signature *signature = editable_signature(importer, call, COUNT);
    call->operands =
        arena_grow(importer->scratch, call->operands, (count + 1) * sizeof(Value), (COUNT + 1) * sizeof(Value));
    for (; count < COUNT; count++) {
        signature->parameters[count].type = TYPE_I1;
        call->operands[count + 1] = boolean_constant(importer->function, false);
    }
    call->signature = intern_signature(importer->module, signature);
    String name = string_format(importer->scratch, "%s.upgraded", callee->name.data);
    call->operands[0] =
        global_constant(importer->function, declare_intrinsic(importer->module, importer->scratch, name, signature), 0);
}

// The ACLE's __cls counts the bits after the sign that equal it. No 32-bit ARM has an instruction for that.
static Value import_sign_bit_count(Importer *importer, const Call *call, const Symbol *callee) {
    Function *function = importer->function;
    const Signature *signature = signature_of(importer, call);
    if (call->opcode != OP_CALL || signature->count != 1 || !SAME(signature->result.type, TYPE_I32))
        reject_arguments(callee);
    Value value = call->operands[1];
    Type type = type_of(function, value);
    if (!SAME(type, TYPE_I32) && !SAME(type, TYPE_I64)) reject_arguments(callee);
    Value one = integer_constant(function, type, 1);
    Value changes = import_binary(importer, OP_XOR, 0, value, import_binary(importer, OP_SHL, 0, value, one));
    Value count =
        import_instruction(importer, make_unary(OP_CTLZ, type, import_binary(importer, OP_OR, 0, changes, one)));
    return SAME(type, TYPE_I32) ? count : import_cast(importer, OP_TRUNC, 0, count, TYPE_I32);
}

static NEVER_INLINE Value import_any_call(Importer *importer, const Call *written, const Symbol *callee) {
    Function *function = importer->function;
    Call call = *written;
    Opcode callee_opcode = opcode_of(function, call.operands[0]);
    uint32_t intrinsic = callee ? callee->intrinsic : INTRINSIC_NONE;
    // The bundles of an assumption are only more to assume.
    if (call.bundle.data && intrinsic != INTRINSIC_FIRST_OPCODE + OP_ASSUME)
        fail_input("the operand bundle \"%.*s\" is not supported", STRING_ARGUMENTS(call.bundle));
    if (intrinsic > INTRINSIC_UNKNOWN) {
        if (call.opcode != OP_CALL) fail_input("'%s' can only be called by 'call'", callee->name.data);
        if (intrinsic != INTRINSIC_DEBUG_RECORD)
            return import_operation(importer, &call, callee, (Opcode)(intrinsic - INTRINSIC_FIRST_OPCODE));
        if (!type_is_void(signature_of(importer, &call)->result.type)) reject_arguments(callee);
        import_debug_intrinsic(importer, &call, callee);
        return NO_VALUE;
    }
    if (intrinsic == INTRINSIC_TARGET && string_starts_with(callee->name, STRING("llvm.arm.cls")))
        return import_sign_bit_count(importer, &call, callee);
    if (intrinsic == INTRINSIC_TARGET) upgrade_exclusive_access(importer, &call, callee);
    if (intrinsic == INTRINSIC_OBJECTSIZE) upgrade_objectsize(importer, &call, callee);
    if (call.opcode == OP_CALLBR && callee_opcode == OP_INLINE_ASSEMBLY) upgrade_assembly_labels(importer, &call);
    Instruction instruction = make_call(function, call.operands[0], call.signature, call.operands + 1);
    instruction.opcode = (uint8_t)call.opcode;
    instruction.flags =
        (uint16_t)(type_has_floats(instruction.type) ? call.flags : call.flags & ~(unsigned)PROMISE_FLAGS);
    if (call.opcode == OP_CALL) return import_instruction(importer, instruction);
    return import_terminator(importer, instruction, call.targets, call.target_count);
}

// Lifetime markers are half of a front end's calls.
Value import_call(Importer *importer, const Call *call) {
    const Function *function = importer->function;
    Value target = call->operands[0];
    const Symbol *callee = opcode_of(function, target) == OP_GLOBAL ? global_symbol(function, target) : NULL;
    uint32_t opcode = callee ? callee->intrinsic - INTRINSIC_FIRST_OPCODE : OP_ERASED;
    if ((opcode == OP_LIFETIME_START || opcode == OP_LIFETIME_END) && call->opcode == OP_CALL && !call->bundle.data)
        return import_lifetime(importer, call, callee, opcode);
    return import_any_call(importer, call, callee);
}
