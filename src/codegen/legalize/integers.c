// Integer operations of widths that the target lacks. One that is not a whole number of words is first done in the next
// such width, with operands extended only if the upper bits could show; the result's upper bits are then unspecified.
#include "codegen/legalize/legalizer.h"

static Type rounded_type(const Legalizer *legalizer, Type type) {
    return integer_type((unsigned)align_up(type_width(type), legalizer->word_bits));
}

static Value extend_in_word(Legalizer *legalizer, Value word, unsigned width, Extension extension) {
    Builder *builder = legalizer->builder;
    if (extension == EXTENSION_NONE || width == legalizer->word_bits) return word;
    if (extension == EXTENSION_ZERO) return build_with_constant(builder, OP_AND, word, (int64_t)low_mask(width));
    if (width == 8 || width == 16)
        return build_cast(builder, OP_SEXT, legalizer->word, build_cast(builder, OP_TRUNC, integer_type(width), word));
    unsigned spare = legalizer->word_bits - width;
    return build_with_constant(builder, OP_ASHR, build_with_constant(builder, OP_SHL, word, spare), spare);
}

ValueVector extended_words(Legalizer *legalizer, Value value, Extension extension) {
    Function *function = legalizer->function;
    unsigned width = width_of(legalizer, value);
    bool is_in_register = width < legalizer->word_bits && (opcode_of(function, value) == OP_LOAD ||
                                                           (width == 1 && opcode_of(function, value) != OP_BUNDLE));
    if (is_in_register) {
        ValueVector words = {0};
        vector_push(
            function->scratch, &words,
            build_cast(legalizer->builder, extension == EXTENSION_SIGN ? OP_SEXT : OP_ZEXT, legalizer->word, value));
        return words;
    }
    ValueVector words = parts_of(legalizer, value);
    Value *top = &vector_last(&words);
    bool is_promised = opcode_of(function, *top) == OP_PART && instruction_of(function, *top)->detail == extension &&
                       width_of(legalizer, operand(function, *top, 0)) <= width;
    is_promised |= opcode_of(function, value) == OP_BUNDLE && instruction_of(function, value)->detail == extension;
    if (!is_promised) *top = extend_in_word(legalizer, *top, (width - 1) % legalizer->word_bits + 1, extension);
    return words;
}

Value extend_to_words(Legalizer *legalizer, Value value, Extension extension) {
    ValueVector words = extended_words(legalizer, value, extension);
    return from_parts(legalizer, rounded_type(legalizer, type_of(legalizer->function, value)), words.items,
                      words.count);
}

static Value lower_resize(Legalizer *legalizer, Instruction cast) {
    Extension extension = cast.opcode == OP_SEXT   ? EXTENSION_SIGN
                          : cast.opcode == OP_ZEXT ? EXTENSION_ZERO
                                                   : EXTENSION_NONE;
    ValueVector words = extended_words(legalizer, cast.operands[0], extension);
    uint32_t count = type_part_count(legalizer->function, cast.type);
    Value fill = word_constant(legalizer, 0);
    if (extension == EXTENSION_SIGN && words.count < count)
        fill = build_with_constant(legalizer->builder, OP_ASHR, vector_last(&words), legalizer->word_bits - 1);
    while (words.count < count) vector_push(legalizer->function->scratch, &words, fill);
    return from_parts(legalizer, cast.type, words.items, count);
}

static bool is_sign_extended_already(Legalizer *legalizer, Value value) {
    Function *function = legalizer->function;
    if (is_constant(function, value)) return true;
    if (opcode_of(function, value) == OP_ARGUMENT)
        return function->symbol->signature->parameters[instruction_of(function, value)->extra].flags &
               PARAMETER_SIGNEXT;
    Value word = opcode_of(function, value) == OP_BUNDLE ? operand(function, value, 0) : NO_VALUE;
    return opcode_of(function, word) == OP_SEXT;
}

// Equality and unsigned order hold under either extension, so the cheaper one is taken.
static Extension comparison_extension(Legalizer *legalizer, const Instruction *compare) {
    if (compare->detail & PREDICATE_SIGNED) return EXTENSION_SIGN;
    bool is_free = is_sign_extended_already(legalizer, compare->operands[0]) &&
                   is_sign_extended_already(legalizer, compare->operands[1]);
    return is_free ? EXTENSION_SIGN : EXTENSION_ZERO;
}

// Returns false if the operation has no simple wider form.
static bool find_extension(Legalizer *legalizer, const Instruction *instruction, Extension *extension) {
    switch (instruction->opcode) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SHL:
    case OP_CTTZ:
    case OP_BSWAP:
    case OP_BITREVERSE: *extension = EXTENSION_NONE; return true;
    case OP_LSHR:
    case OP_UDIV:
    case OP_UREM:
    case OP_UMIN:
    case OP_UMAX:
    case OP_USUB_SAT:
    case OP_CTPOP:
    case OP_CTLZ: *extension = EXTENSION_ZERO; return true;
    case OP_ASHR:
    case OP_SDIV:
    case OP_SREM:
    case OP_SMIN:
    case OP_SMAX:
    case OP_ABS: *extension = EXTENSION_SIGN; return true;
    case OP_ICMP: *extension = comparison_extension(legalizer, instruction); return true;
    default: return false;
    }
}

static Value promote(Legalizer *legalizer, Instruction instruction, Extension extension) {
    Builder *builder = legalizer->builder;
    Opcode opcode = instruction.opcode;
    Type type = instruction.type;
    unsigned width = width_of(legalizer, instruction.operands[0]);
    Type wide = rounded_type(legalizer, integer_type(width));
    unsigned spare = type_width(wide) - width;
    for (unsigned position = 0; position < OPCODE_INFO[opcode].operand_count; position++)
        instruction.operands[position] =
            extend_to_words(legalizer, instruction.operands[position],
                            position && opcode_is_shift(opcode) ? EXTENSION_ZERO : extension);
    instruction.flags &= opcode == OP_CTLZ || opcode == OP_CTTZ ? FLAG_EDGE_POISON : FLAG_EXACT;
    if (opcode == OP_ICMP) return build(builder, instruction);
    instruction.type = wide;
    if (opcode == OP_CTTZ) {
        Value stop = build_with_constant(builder, OP_SHL, integer_constant(legalizer->function, wide, 1), width);
        instruction.operands[0] = build_binary(builder, OP_OR, instruction.operands[0], stop);
    }
    Value result = build(builder, instruction);
    if (opcode == OP_CTLZ) result = build_with_constant(builder, OP_SUB, result, spare);
    if (opcode == OP_BSWAP || opcode == OP_BITREVERSE) result = build_with_constant(builder, OP_LSHR, result, spare);
    return from_parts(legalizer, type, &result, 1);
}

Value lower_integer_operation(Legalizer *legalizer, Instruction instruction) {
    Opcode opcode = instruction.opcode;
    if (opcode_has(opcode, TRAIT_CAST)) return lower_resize(legalizer, instruction);
    unsigned width = width_of(legalizer, instruction.operands[0]);
    Extension extension = EXTENSION_NONE;
    bool is_whole = width % legalizer->word_bits == 0;
    if (!is_whole && find_extension(legalizer, &instruction, &extension))
        return promote(legalizer, instruction, extension);
    if (opcode >= OP_UDIV && opcode <= OP_SREM) return lower_division(legalizer, instruction);
    bool is_split = is_whole && (width > legalizer->word_bits || opcode == OP_UMUL_WIDE || opcode == OP_SMUL_WIDE);
    Value result = is_split ? split_into_words(legalizer, instruction) : NO_VALUE;
    if (!result.index) result = call_runtime_routine(legalizer, instruction);
    if (!result.index) result = expand_operation(legalizer, instruction);
    if (!result.index) refuse_operation(&instruction, integer_type(width));
    return result;
}
