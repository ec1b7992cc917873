// The legalizer's walk. Blocks are visited in reverse postorder, so an instruction's operands are legal before it is.
// One that is not is replaced by simpler ones, which are legalized in turn. A value of a type that has
// no register is replaced by a bundle of its parts, which its users take apart again, so no side table is needed, and
// the bundles are dead at the end. Only phis need a second step. A legal instruction costs one test.
#include "codegen/legalize/legalize.h"

#include "analysis/value_facts.h"
#include "codegen/backend.h"
#include "codegen/legalize/vectors.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "opt/combine/combine.h"

// A phi whose parts await their operands.
typedef struct {
    Value inputs; // a phi in no block, which holds the original operands
    ValueVector parts;
    Extension extension; // of a narrow integer
} SplitPhi;

typedef struct {
    Legalizer legalizer;
    VECTOR(SplitPhi) split_phis;
    bool changed;
    bool made_parts;
} Walk;

Instruction read_instruction(const Function *function, Value value) {
    Instruction *instruction = instruction_of(function, value);
    for (unsigned position = 0; position < OPCODE_INFO[instruction->opcode].operand_count; position++)
        if (opcode_of(function, instruction->operands[position]) == OP_FORWARD)
            instruction->operands[position] = follow_forwarding(function, instruction->operands[position]);
    return *instruction;
}

_Noreturn void refuse_operation(const Instruction *instruction, Type type) {
    const char *kind = type_kind(type) == KIND_BFLOAT ? "bfloat" : type_has_floats(type) ? "floats" : "integers";
    fail_input("'%s' on %s of %u bits is not supported", opcode_name(instruction->opcode), kind, type_width(type));
}

Block interrupt_block(Legalizer *legalizer, Value *resume_before) {
    *resume_before = legalizer->builder->before;
    Block head = split_off_head(legalizer->function, *resume_before);
    vector_push(legalizer->function->scratch, &legalizer->new_blocks, head);
    builder_move_to_end(legalizer->builder, head);
    return head;
}

Block start_block(Legalizer *legalizer) {
    Block block = create_block(legalizer->function);
    vector_push(legalizer->function->scratch, &legalizer->new_blocks, block);
    builder_move_to_end(legalizer->builder, block);
    return block;
}

static bool is_legal_type(const Function *function, Type type) {
    return SAME(type, TYPE_I1) || is_register_type(function, type);
}

// Whether a narrow value is likely to have zeros above it anyway. One from a back edge is not lowered yet.
static bool is_freely_extended(Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_BUNDLE && instruction_of(function, value)->detail == EXTENSION_ZERO) return true;
    if (opcode == OP_BUNDLE || opcode == OP_TRUNC)
        return value_facts(function, operand(function, value, 0)).highest <=
                   low_mask(type_width(type_of(function, value))) &&
               type_width(type_of(function, operand(function, value, 0))) <= 64;
    return is_constant(function, value) || opcode == OP_LOAD || opcode == OP_PHI || opcode == OP_ZEXT ||
           opcode == OP_LSHR;
}

// If all inputs are zero-extended, the users of the phi need not extend it.
static Extension phi_extension(const Legalizer *legalizer, Value phi) {
    Function *function = legalizer->function;
    if (!type_is_integer(type_of(function, phi)) || width_of(legalizer, phi) >= legalizer->word_bits)
        return EXTENSION_NONE;
    FOR_EACH_OPERAND(input, function, phi)
        if (!is_freely_extended(function, input)) return EXTENSION_NONE;
    return EXTENSION_ZERO;
}

static Value lower_phi(Walk *walk, Value phi) {
    Legalizer *legalizer = &walk->legalizer;
    Function *function = legalizer->function;
    Type type = type_of(function, phi);
    if (is_legal_type(function, type)) return phi;
    TypeVector types = {0};
    type_parts(function, type, &types);
    SplitPhi split = {create_value(function, *instruction_of(function, phi)),
                      .extension = phi_extension(legalizer, phi)};
    FOR_EACH(part, &types)
        vector_push(function->scratch, &split.parts, insert_phi(function, block_of(function, phi), *part));
    vector_push(function->scratch, &walk->split_phis, split);
    builder_move_before(legalizer->builder, first_insertion_point(function, block_of(function, phi)));
    Value bundle = from_parts(legalizer, type, split.parts.items, split.parts.count);
    if (split.extension) instruction_of(function, bundle)->detail = (uint8_t)split.extension;
    return bundle;
}

static void finish_phi(Legalizer *legalizer, const SplitPhi *split) {
    Function *function = legalizer->function;
    for (uint32_t position = 0; split->parts.count && position < operand_count(function, split->inputs); position++) {
        Block from = predecessor(function, block_of(function, split->parts.items[0]), position);
        builder_move_before(legalizer->builder, terminator_of(function, from));
        Value input = operand(function, split->inputs, position);
        ValueVector inputs =
            split->extension ? extended_words(legalizer, input, split->extension) : parts_of(legalizer, input);
        for (uint32_t index = 0; index < inputs.count; index++)
            set_operand(function, split->parts.items[index], position, inputs.items[index]);
    }
    erase_instruction(function, split->inputs);
}

static void pass_operand(Legalizer *legalizer, Value user, uint32_t position, uint32_t flags) {
    Function *function = legalizer->function;
    Value value = operand(function, user, position);
    Type type = type_of(function, value);
    if (is_register_type(function, type) || type_kind(type) == KIND_METADATA) return;
    bool is_narrow = type_is_integer(type) && type_width(type) < legalizer->word_bits;
    set_operand(function, user, position,
                is_narrow ? extend_to_words(legalizer, value, extension_of_flags(flags))
                          : as_whole_operand(legalizer, value));
}

static _Noreturn void reject_call(const Module *module, const Symbol *callee) {
    String note = string_attribute(module, &callee->signature->attributes, STRING("dontcall-error"));
    fail_input("a call remains of '%s', which is declared with the attribute 'error': %.*s", callee->name.data,
               STRING_ARGUMENTS(note));
}

static Value lower_call(Legalizer *legalizer, Value call) {
    Function *function = legalizer->function;
    Value lowered = called_intrinsic(function, call) ? lower_intrinsic(legalizer, call) : call;
    if (!SAME(lowered, call)) return lowered;
    const Signature *signature = call_signature(function, call);
    const Symbol *callee = matching_callee(function, call);
    if (callee && callee->signature->attributes.flags & FUNCTION_CALL_IS_ERROR) reject_call(function->module, callee);
    for (uint32_t position = 0; position < signature->count; position++) {
        uint32_t flags = signature->parameters[position].flags;
        if (callee && position < signature->fixed_count) flags |= callee->signature->parameters[position].flags;
        pass_operand(legalizer, call, position + 1, flags);
    }
    return call;
}

static Value lower_resume(Legalizer *legalizer, Value resume) {
    Function *function = legalizer->function;
    ValueVector parts = parts_of(legalizer, operand(function, resume, 0));
    if (!parts.count) fail_input("'resume' needs a value that starts with the exception's address");
    const Symbol *personality = function->symbol->personality;
    bool is_cxx = personality && string_is(personality->name, "__gxx_personality_v0");
    const char *cleanup_end = is_cxx ? legalizer->target->backend->cleanup_end : NULL;
    Interned signature = simple_signature(function->module, TYPE_VOID, &TYPE_POINTER, cleanup_end ? 0 : 1,
                                          (FunctionAttributes){FUNCTION_NORETURN | FUNCTION_COLD});
    String name = string_from(cleanup_end ? cleanup_end : "_Unwind_Resume");
    Value callee = global_constant(function, declare_function(function->module, name, signature), 0);
    build(legalizer->builder, make_call(function, callee, signature, parts.items));
    rewrite_instruction(function, resume, (Instruction){OP_UNREACHABLE});
    return resume;
}

// A byte or half that selection can extend by itself.
static bool is_extensible(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    return SAME(type_of(function, value), TYPE_I1) || opcode == OP_LOAD || opcode == OP_TRUNC ||
           opcode == OP_EXTRACT_ELEMENT;
}

static bool has_plain_operands(const Legalizer *legalizer, const Instruction *instruction) {
    const Function *function = legalizer->function;
    Type type = type_of(function, instruction->operands[0]);
    if (instruction->opcode == OP_ZEXT || instruction->opcode == OP_SEXT)
        return is_extensible(function, instruction->operands[0]);
    return is_legal_type(function, type);
}

static Value lower_on_vectors(Legalizer *legalizer, Value value, Instruction instruction) {
    const Function *function = legalizer->function;
    bool has_registers =
        is_held_in_parts(function, instruction.type) ||
        (instruction.opcode != OP_SELECT && is_held_in_parts(function, type_of(function, instruction.operands[0])));
    Value lowered = has_registers ? lower_vector_operation(legalizer, value) : NO_VALUE;
    return lowered.index ? lowered
                         : (instruction.opcode == OP_BITCAST ? lower_bitcast : scalarize)(legalizer, instruction);
}

static Value lower_pure(Legalizer *legalizer, Value value) {
    Function *function = legalizer->function;
    Instruction instruction = read_instruction(function, value);
    Opcode opcode = instruction.opcode;
    bool is_legal = operation_is_legal(function, &instruction);
    bool divides_by_constant = opcode_has(opcode, TRAIT_MAY_TRAP) && is_constant(function, instruction.operands[1]);
    if (is_legal && has_plain_operands(legalizer, &instruction) && !divides_by_constant) return value;
    Type type = instruction.type;
    Type operand_type = type_of(function, instruction.operands[0]);
    switch (opcode) {
    case OP_FREEZE:
        return is_undefined(function, instruction.operands[0]) ? zero_constant(function, type)
                                                               : instruction.operands[0];
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_ADDRSPACECAST: return build_resize(legalizer->builder, OP_ZEXT, type, instruction.operands[0]);
    case OP_BITCAST:
        if (type_is_vector(type) || type_is_vector(operand_type)) break;
        if (!is_legal) return lower_bitcast(legalizer, instruction);
        set_operand(function, value, 0, as_whole_operand(legalizer, instruction.operands[0]));
        return value;
    default: break;
    }
    if (type_is_aggregate(type) || type_is_aggregate(operand_type))
        return lower_aggregate_operation(legalizer, instruction);
    if (type_is_vector(type) || type_is_vector(operand_type)) return lower_on_vectors(legalizer, value, instruction);
    if (opcode == OP_SELECT) return lower_aggregate_operation(legalizer, instruction);
    if (!type_is_float(type) && !type_is_float(operand_type)) return lower_integer_operation(legalizer, instruction);
    return opcode_has(opcode, TRAIT_CAST) ? lower_conversion(legalizer, instruction)
                                          : lower_float_operation(legalizer, instruction);
}

static Value lower(Walk *walk, Value value) {
    Legalizer *legalizer = &walk->legalizer;
    Function *function = legalizer->function;
    Opcode opcode = opcode_of(function, value);
    switch (opcode) {
    case OP_PHI: return lower_phi(walk, value);
    case OP_PART: walk->made_parts = true; return value;
    case OP_BUNDLE: return lower_bundle(legalizer, value);
    case OP_LOAD:
    case OP_STORE: return lower_access(legalizer, value);
    case OP_CMPXCHG:
    case OP_ATOMICRMW: return lower_atomic(legalizer, value);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return lower_transfer(legalizer, value);
    case OP_VA_ARG: return lower_va_arg(legalizer, value);
    case OP_ASSUME: return NO_VALUE;
    case OP_CALL:
    case OP_INVOKE:
    case OP_CALLBR: return lower_call(legalizer, value);
    case OP_RESUME: return lower_resume(legalizer, value);
    case OP_RETURN:
        if (operand_count(function, value))
            pass_operand(legalizer, value, 0, function->symbol->signature->result.flags);
        return value;
    default: return opcode_has(opcode, TRAIT_PURE) ? lower_pure(legalizer, value) : value;
    }
}

static bool may_create(const Builder *builder, const Instruction *instruction) {
    return operation_is_legal(builder->function, instruction);
}

static void legalize_range(Walk *walk, Value first, Value end);

// Recurses on the number of times that one instruction is lowered further, which is small.
static void legalize_instruction(Walk *walk, Value value) {
    Legalizer *legalizer = &walk->legalizer;
    Function *function = legalizer->function;
    Block block = block_of(function, value);
    Value previous = previous_instruction(function, value);
    builder_move_before(legalizer->builder, value);
    legalizer->builder->may_create = may_create;
    Value lowered = lower(walk, value);
    if (SAME(lowered, value) && SAME(previous_instruction(function, value), previous)) return;
    walk->changed = true;
    BlockVector blocks = legalizer->new_blocks;
    legalizer->new_blocks = (BlockVector){0};
    FOR_EACH(added, &blocks) legalize_range(walk, block_at(function, *added)->first, NO_VALUE);
    legalize_range(
        walk, previous.index && !blocks.count ? next_instruction(function, previous) : block_at(function, block)->first,
        value);
    if (!lowered.index)
        erase_instruction(function, value);
    else if (!SAME(lowered, value))
        replace_value(function, value, lowered);
}

static bool is_aligned_word(const Legalizer *legalizer, const Instruction *access, Type type) {
    return SAME(type, legalizer->word) && access_alignment(access) * 8 >= legalizer->word_bits;
}

// What most code consists of, and every target has.
static bool is_plainly_legal(const Legalizer *legalizer, Value value) {
    const Function *function = legalizer->function;
    const Instruction *instruction = instruction_of(function, value);
    switch (instruction->opcode) {
    case OP_PHI:
    case OP_ADD:
    case OP_SUB:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return SAME(instruction->type, legalizer->word);
    case OP_ICMP: return SAME(type_of(function, instruction->operands[0]), legalizer->word);
    case OP_ZEXT:
        return SAME(instruction->type, legalizer->word) && opcode_of(function, instruction->operands[0]) == OP_LOAD;
    case OP_LOAD:
        return !access_ordering(instruction) &&
               (SAME(instruction->type, TYPE_I8) || is_aligned_word(legalizer, instruction, instruction->type));
    case OP_STORE:
        return !access_ordering(instruction) &&
               is_aligned_word(legalizer, instruction, type_of(function, instruction->operands[1]));
    case OP_JUMP:
    case OP_BRANCH: return true;
    default: return opcode_has(instruction->opcode, TRAIT_MARKER) && instruction->opcode != OP_ASSUME;
    }
}

static void legalize_range(Walk *walk, Value first, Value end) {
    const Function *function = walk->legalizer.function;
    for (Value value = first, next; !SAME(value, end); value = next) {
        next = next_instruction(function, value);
        if (!is_plainly_legal(&walk->legalizer, value)) legalize_instruction(walk, value);
    }
}

// A carry chain or wide product of which only the lowest word is used is one plain instruction.
static void narrow_unused_high_words(Legalizer *legalizer) {
    Function *function = legalizer->function;
    uint32_t *low_uses = NEW_ARRAY(function->scratch, uint32_t, function->value_count);
    ValueVector parts = {0};
    for (Value value = {function->first_legalized}; value.index < function->value_count; value.index++) {
        if (opcode_of(function, value) != OP_PART) continue;
        low_uses[operand(function, value, 0).index] += !instruction_of(function, value)->extra;
        vector_push(function->scratch, &parts, value);
    }
    while (parts.count) {
        Value value = vector_pop(&parts);
        if (opcode_of(function, value) != OP_PART) continue;
        Value wide = operand(function, value, 0);
        Opcode opcode = opcode_of(function, wide);
        if (opcode == OP_UMUL_WIDE || opcode == OP_SMUL_WIDE) opcode = OP_MUL;
        if ((opcode != OP_ADD && opcode != OP_SUB && opcode != OP_MUL) ||
            low_uses[wide.index] != use_count(function, wide))
            continue;
        builder_move_before(legalizer->builder, wide);
        Value left = parts_of(legalizer, operand(function, wide, 0)).items[0];
        Value right = parts_of(legalizer, operand(function, wide, 1)).items[0];
        low_uses[wide.index]--;
        replace_value(function, value, build_binary(legalizer->builder, opcode, left, right));
        erase_if_dead(function, wide);
    }
}

// Only the unused parts of a phi can keep each other alive.
static void remove_leftovers(const Walk *walk) {
    Function *function = walk->legalizer.function;
    FOR_EACH(split, &walk->split_phis) {
        if (split->parts.count < 2) continue;
        remove_dead_code(function);
        return;
    }
    for (Value value = {function->value_count}; --value.index;)
        if (!use_count(function, value) && opcode_has(opcode_of(function, value), TRAIT_PURE))
            erase_if_dead(function, value);
}

bool legalize(Function *function) {
    function->first_legalized = function->value_count;
    Builder builder = {.function = function};
    Walk walk = {{function, function->target, &builder, word_type(function), function->target->word_bits}};
    if (function->target->vector_bits && function->goal != GOAL_NONE &&
        function->target->backend->combine_vectors(function))
        remove_dead_code(function);
    walk.changed = prepare_for_legalization(function);
    BlockVector order = block_order(function);
    FOR_EACH(block, &order) legalize_range(&walk, block_at(function, *block)->first, NO_VALUE);
    builder.may_create = may_create;
    FOR_EACH(split, &walk.split_phis) finish_phi(&walk.legalizer, split);
    if (walk.changed) remove_leftovers(&walk);
    if (walk.made_parts) narrow_unused_high_words(&walk.legalizer);
    return walk.changed;
}
