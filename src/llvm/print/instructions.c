// Prints instructions. Those that LLVM spells as intrinsics become calls, and ptradd a getelementptr over bytes.
#include "ir/effects.h"
#include "llvm/print/printer.h"

static void put_operand(Printer *printer, const char *prefix, Value value, uint32_t position) {
    put(printer, prefix);
    put_typed_value(printer, printer->function, operand(printer->function, value, position));
}

static void put_operands(Printer *printer, Value value) {
    for (uint32_t position = 0; position < operand_count(printer->function, value); position++)
        put_operand(printer, position ? ", " : " ", value, position);
}

static void put_label(const Printer *printer, const char *prefix, Block block) {
    put(printer, prefix);
    put(printer, "label ");
    put_block(printer, block);
}

static void put_successors(const Printer *printer, Value terminator, uint32_t first, const char *prefix) {
    Block block = block_of(printer->function, terminator);
    for (uint32_t position = first; position < successor_count(printer->function, block); position++)
        put_label(printer, position > first ? ", " : prefix, successor(printer->function, block, position));
}

static void declare_intrinsic_call(Printer *printer, const IntrinsicCall *call) {
    Buffer line = {.arena = printer->scratch};
    buffer_append_text(&line, "declare ");
    spell_type(printer->module, call->result, &line);
    buffer_format(&line, " @%.*s(", STRING_ARGUMENTS(call->name));
    if (!type_is_void(call->start)) spell_type(printer->module, call->start, &line);
    for (uint32_t position = 0; position < call->count; position++) {
        if (position || !type_is_void(call->start)) buffer_append_text(&line, ", ");
        spell_type(printer->module, type_of(printer->function, call->arguments[position]), &line);
    }
    buffer_append_text(&line, call->has_flag ? ", i1)" : ")");
    const Symbol *symbol = find_symbol(printer->module, call->name);
    if (!symbol || !is_exported(symbol)) declare_once(printer, buffer_string(&line));
}

static void put_intrinsic_call(Printer *printer, Value value, const IntrinsicCall *call) {
    const Function *function = printer->function;
    Instruction instruction = *instruction_of(function, value);
    if (!type_is_void(call->start)) instruction.flags |= FLAG_REASSOCIATE;
    put(printer, "call");
    put_flags(printer, &instruction);
    put(printer, " ");
    put_type(printer, call->result);
    put(printer, " @");
    buffer_append_string(printer->output, call->name);
    put(printer, "(");
    if (!type_is_void(call->start)) {
        put_type(printer, call->start);
        put(printer, instruction.detail == OP_FADD ? " -0.0, " : " 1.0, ");
    }
    for (uint32_t position = 0; position < call->count; position++) {
        if (position) put(printer, ", ");
        put_type(printer, type_of(function, call->arguments[position]));
        if (call->alignments[position]) put_number(printer, " align ", call->alignments[position]);
        put(printer, " ");
        put_value(printer, function, call->arguments[position]);
    }
    put(printer, !call->has_flag ? ")" : call->flag ? ", i1 true)" : ", i1 false)");
    if (!printer->is_dump) declare_intrinsic_call(printer, call);
}

static void put_call(Printer *printer, Value call) {
    const Function *function = printer->function;
    const Instruction *instruction = instruction_of(function, call);
    const Signature *signature = exported_call_signature(function, call, printer->scratch);
    unsigned flags = instruction->opcode == OP_CALL ? instruction->flags : 0;
    put(printer, flags & FLAG_MUST_TAIL ? "musttail "
                 : flags & FLAG_TAIL    ? "tail "
                 : flags & FLAG_NO_TAIL ? "notail "
                                        : "");
    put(printer, opcode_name(instruction->opcode));
    put_flags(printer, instruction);
    put_signature_start(printer, signature, type_of(function, operand(function, call, 0)));
    if (signature->is_variadic) put_parameter_types(printer, signature);
    put(printer, " ");
    put_value(printer, function, operand(function, call, 0));
    put(printer, "(");
    for (uint32_t position = 0; position < call_argument_count(function, call); position++) {
        Value argument = call_argument(function, call, position);
        if (position) put(printer, ", ");
        put_type(printer, type_of(function, argument));
        if (position < signature->count) put_parameter_attributes(printer, &signature->parameters[position]);
        put(printer, " ");
        put_value(printer, function, argument);
    }
    if ((flags & FLAG_MUST_TAIL) && function->symbol->signature->is_variadic)
        put(printer, signature->count ? ", ..." : "...");
    put(printer, ")");
    put_attribute_group(printer, &signature->attributes);
    Block block = block_of(function, call);
    if (instruction->opcode == OP_CALL || !successor_count(function, block)) return;
    put_label(printer, " to ", successor(function, block, 0));
    if (instruction->opcode == OP_CALLBR) put(printer, " [");
    put_successors(printer, call, 1, instruction->opcode == OP_INVOKE ? " unwind " : "");
    if (instruction->opcode == OP_CALLBR) put(printer, "]");
}

static void put_phi(Printer *printer, Value phi) {
    const Function *function = printer->function;
    Block block = block_of(function, phi);
    const char *separator = " [ ";
    put(printer, " ");
    put_type(printer, type_of(function, phi));
    FOR_EACH_OPERAND(input, function, phi) {
        Block from = input_at.index < predecessor_count(function, block) ? predecessor(function, block, input_at.index)
                                                                         : NO_BLOCK;
        for (uint32_t count = exported_edge_count(&printer->edge_counts, from, block); count; count--) {
            put(printer, separator);
            put_value(printer, function, input);
            put(printer, ", ");
            put_block(printer, from);
            put(printer, " ]");
            separator = ", [ ";
        }
    }
}

static void put_switch(Printer *printer, Value value) {
    const Function *function = printer->function;
    Block block = block_of(function, value);
    Type type = type_of(function, operand(function, value, 0));
    put_operands(printer, value);
    if (successor_count(function, block)) put_label(printer, ", ", successor(function, block, 0));
    put(printer, " [");
    FOR_EACH(item, &block_at(function, block)->cases) {
        put(printer, "\n    ");
        put_type(printer, type);
        put(printer, " ");
        buffer_append_signed(printer->output, sign_extend(item->value, type_width(type)));
        put_label(printer, ", ", item->target);
    }
    put(printer, "\n  ]");
}

static void put_orderings(const Printer *printer, const Instruction *access) {
    if (!access_ordering(access)) return;
    if (access->flags & FLAG_SINGLE_THREAD) put(printer, " syncscope(\"singlethread\")");
    buffer_format(printer->output, " %s", word_for(WORDS_ORDERING, access_ordering(access)));
    if (access->opcode == OP_CMPXCHG)
        buffer_format(printer->output, " %s", word_for(WORDS_ORDERING, failure_ordering(access)));
}

static void put_access(Printer *printer, Value value) {
    const Instruction *access = instruction_of(printer->function, value);
    if (access->opcode <= OP_STORE && access_ordering(access)) put(printer, " atomic");
    if (access->opcode == OP_CMPXCHG && (access->flags & FLAG_WEAK)) put(printer, " weak");
    if (access->flags & FLAG_VOLATILE) put(printer, " volatile");
    if (access->opcode == OP_ATOMICRMW)
        buffer_format(printer->output, " %s", word_for(WORDS_ATOMIC_OPERATION, access->extra));
    if (access->opcode == OP_LOAD) {
        put(printer, " ");
        put_type(printer, access->type);
    }
    if (access->opcode == OP_STORE) put_operand(printer, " ", value, 1);
    if (access->opcode <= OP_STORE)
        put_operand(printer, ", ", value, 0);
    else
        put_operands(printer, value);
    put_orderings(printer, access);
    put_number(printer, ", align ", access_alignment(access));
}

static void put_alloca(Printer *printer, Value value) {
    const Function *function = printer->function;
    const Instruction *allocation = instruction_of(function, value);
    Value size = operand(function, value, 0);
    if (is_integer_constant(function, size)) {
        put_number(printer, " [", constant_bits(function, size));
        put(printer, " x i8]");
    } else {
        put_operand(printer, " i8, ", value, 0);
    }
    put_number(printer, ", align ", access_alignment(allocation));
    if (type_is_pointer(allocation->type) && type_address_space(allocation->type))
        buffer_format(printer->output, ", addrspace(%u)", type_address_space(allocation->type));
}

static void put_landingpad(Printer *printer, Value value) {
    const Function *function = printer->function;
    put(printer, " ");
    put_type(printer, type_of(function, value));
    if (instruction_of(function, value)->detail) put(printer, " cleanup");
    FOR_EACH_OPERAND(clause, function, value)
        put_operand(printer, type_kind(type_of(function, clause)) == KIND_ARRAY ? " filter " : " catch ", value,
                    clause_at.index);
}

static void put_binary(Printer *printer, Value value) {
    const Instruction *instruction = instruction_of(printer->function, value);
    put(printer, " ");
    if (instruction->opcode == OP_ICMP) put_word(printer, WORDS_INTEGER_PREDICATE, instruction->detail);
    if (instruction->opcode == OP_FCMP) put_word(printer, WORDS_FLOAT_PREDICATE, instruction->detail);
    put_operand(printer, "", value, 0);
    put(printer, ", ");
    put_value(printer, printer->function, operand(printer->function, value, 1));
}

// All that follows the opcode and its flags.
static void put_details(Printer *printer, Value value) {
    const Instruction *instruction = instruction_of(printer->function, value);
    Opcode opcode = instruction->opcode;
    switch (opcode) {
    case OP_ADD ... OP_ICMP:
    case OP_FADD ... OP_FREM:
    case OP_FCMP: put_binary(printer, value); return;
    case OP_LOAD ... OP_ATOMICRMW: put_access(printer, value); return;
    case OP_FENCE: put_orderings(printer, instruction); return;
    case OP_ALLOCA: put_alloca(printer, value); return;
    case OP_PHI: put_phi(printer, value); return;
    case OP_LANDINGPAD: put_landingpad(printer, value); return;
    case OP_SWITCH: put_switch(printer, value); return;
    case OP_PTRADD: put(printer, " i8,"); break;
    default: break;
    }
    put_operands(printer, value);
    if (opcode_has(opcode, TRAIT_CAST) || opcode == OP_VA_ARG) {
        put(printer, opcode == OP_VA_ARG ? ", " : " to ");
        put_type(printer, instruction->type);
    }
    if (opcode == OP_EXTRACT_VALUE || opcode == OP_INSERT_VALUE || opcode == OP_PART)
        put_number(printer, ", ", instruction->extra);
    if (opcode == OP_SHUFFLE) put_shuffle_mask(printer, printer->function, value);
    if (opcode == OP_RETURN && !operand_count(printer->function, value)) put(printer, " void");
    if (opcode == OP_JUMP || opcode == OP_BRANCH) put_successors(printer, value, 0, opcode == OP_JUMP ? " " : ", ");
    if (opcode == OP_INDIRECT_BRANCH) {
        put(printer, ", [");
        put_successors(printer, value, 0, "");
        put(printer, "]");
    }
}

// LLVM's intrinsic gives a pair, of which the overflow bit is the second member.
static void put_overflow_test(Printer *printer, Value value, const IntrinsicCall *call) {
    uint32_t number = printer->value_numbers[value.index];
    buffer_format(printer->output, "  %%pair.%u = ", number);
    put_intrinsic_call(printer, value, call);
    buffer_format(printer->output, "\n  %%%u = extractvalue ", number);
    put_type(printer, call->result);
    buffer_format(printer->output, " %%pair.%u, 1", number);
}

void put_instruction(Printer *printer, Value value) {
    const Function *function = printer->function;
    const Instruction *instruction = instruction_of(function, value);
    Opcode opcode = instruction->opcode;
    IntrinsicCall call = is_exported_as_call(opcode) ? export_intrinsic(function, value, printer->scratch)
                                                     : (IntrinsicCall){.result = instruction->type};
    if (!SAME(call.result, instruction->type)) {
        put_overflow_test(printer, value, &call);
    } else {
        put(printer, "  ");
        if (!type_is_void(instruction->type)) {
            put_value(printer, function, value);
            put(printer, " = ");
        }
        if (call.name.length) {
            put_intrinsic_call(printer, value, &call);
        } else if (is_call(function, value)) {
            put_call(printer, value);
        } else {
            put(printer, opcode == OP_PTRADD ? "getelementptr" : opcode_name(opcode));
            put_flags(printer, instruction);
            put_details(printer, value);
        }
    }
    put_instruction_attachments(printer, value);
    put(printer, "\n");
}
