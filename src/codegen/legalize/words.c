// Operations on integers of several whole words, done word by word. Words that are known to be zero or copies of a sign
// fold away as the builder makes the pieces.
#include "codegen/legalize/legalizer.h"
#include "ir/sections.h"

static bool is_zero(const Legalizer *legalizer, Value word) {
    return is_constant_equal_to(legalizer->function, word, 0);
}

static Type words_type(const Legalizer *legalizer, uint32_t count) {
    return integer_type(count * legalizer->word_bits);
}

static Value join(Legalizer *legalizer, ValueVector words) {
    return from_parts(legalizer, words_type(legalizer, words.count), words.items, words.count);
}

static ValueVector drop_low_words(ValueVector words, uint32_t count) {
    return (ValueVector){words.items + count, words.count - count};
}

// The instruction being lowered stays, as a carry chain over all its words.
static Value keep_carry_chain(Legalizer *legalizer, Instruction instruction) {
    Value current = legalizer->builder->before;
    instruction.flags = 0;
    instruction.operands[0] = as_whole_operand(legalizer, instruction.operands[0]);
    instruction.operands[1] = as_whole_operand(legalizer, instruction.operands[1]);
    rewrite_instruction(legalizer->function, current, instruction);
    return current;
}

// Builds a shorter one if these are not all the words.
static Value carry_chain(Legalizer *legalizer, Instruction instruction, ValueVector left, ValueVector right) {
    if (left.count * legalizer->word_bits == width_of(legalizer, instruction.operands[0]))
        return keep_carry_chain(legalizer, instruction);
    if (instruction.opcode != OP_ICMP) instruction.type = words_type(legalizer, left.count);
    instruction.flags = 0;
    instruction.operands[0] = join(legalizer, left);
    instruction.operands[1] = join(legalizer, right);
    return build(legalizer->builder, instruction);
}

// Taking any other value apart would make instructions, and show nothing.
static bool has_zero_low_word(Legalizer *legalizer, Value value) {
    const Function *function = legalizer->function;
    return (opcode_of(function, value) == OP_BUNDLE || is_constant(function, value)) &&
           is_zero(legalizer, parts_of(legalizer, value).items[0]);
}

static Value split_sum(Legalizer *legalizer, Instruction instruction) {
    if (!has_zero_low_word(legalizer, instruction.operands[1]) &&
        !(instruction.opcode == OP_ADD && has_zero_low_word(legalizer, instruction.operands[0])))
        return keep_carry_chain(legalizer, instruction);
    ValueVector left = parts_of(legalizer, instruction.operands[0]);
    ValueVector right = parts_of(legalizer, instruction.operands[1]);
    Value pieces[] = {is_zero(legalizer, right.items[0]) ? left.items[0] : right.items[0],
                      carry_chain(legalizer, instruction, drop_low_words(left, 1), drop_low_words(right, 1))};
    return from_parts(legalizer, instruction.type, pieces, 2);
}

static Value split_equality(Legalizer *legalizer, IntegerPredicate predicate, ValueVector left, ValueVector right) {
    Builder *builder = legalizer->builder;
    Value difference = word_constant(legalizer, 0);
    for (uint32_t index = 0; index < left.count; index++)
        difference = build_binary(builder, OP_OR, difference,
                                  build_binary(builder, OP_XOR, left.items[index], right.items[index]));
    return compare_with_constant(legalizer, predicate, difference, 0);
}

static Value split_comparison(Legalizer *legalizer, Instruction compare, ValueVector left, ValueVector right) {
    if (predicate_is_equality(compare.detail)) return split_equality(legalizer, compare.detail, left, right);
    if (SAME(vector_last(&left), vector_last(&right))) {
        compare.detail &= ~PREDICATE_SIGNED;
        left.count--, right.count--;
        return carry_chain(legalizer, compare, left, right);
    }
    // Nothing is below a low word of zeros or above one of ones, so then the upper words decide.
    unsigned outcomes = compare.detail & ~PREDICATE_SIGNED;
    uint64_t neutral = outcomes == ICMP_ULT || outcomes == ICMP_UGE ? 0 : low_mask(legalizer->word_bits);
    uint32_t skipped = is_constant_equal_to(legalizer->function, right.items[0], neutral);
    return carry_chain(legalizer, compare, drop_low_words(left, skipped), drop_low_words(right, skipped));
}

static Value multiply_wide(Legalizer *legalizer, Opcode opcode, Value left, Value right) {
    return build(legalizer->builder, make_binary(opcode, words_type(legalizer, 2), left, right));
}

// One word of a value that has not been lowered yet. A product that the target has will stay as it is.
static Value word_of_pair(Legalizer *legalizer, Value pair, unsigned index) {
    Builder *builder = legalizer->builder;
    const Instruction *instruction = instruction_of(legalizer->function, pair);
    if (instruction->opcode == OP_UMUL_WIDE && operation_is_legal(legalizer->function, instruction))
        return abi_part(legalizer, pair, index, legalizer->word);
    return build_cast(builder, OP_TRUNC, legalizer->word,
                      build_with_constant(builder, OP_LSHR, pair, (int64_t)index * legalizer->word_bits));
}

Value multiply_high(Legalizer *legalizer, Opcode wide_multiply, Value left, Value right) {
    Builder *builder = legalizer->builder;
    Type type = type_of(legalizer->function, left), doubled = integer_type(2 * type_width(type));
    if (SAME(type, legalizer->word))
        return word_of_pair(legalizer, multiply_wide(legalizer, wide_multiply, left, right), 1);
    Value product = build_binary(builder, OP_MUL, build_cast(builder, OP_ZEXT, doubled, left),
                                 build_cast(builder, OP_ZEXT, doubled, right));
    Value high = build_cast(builder, OP_TRUNC, type, build_with_constant(builder, OP_LSHR, product, type_width(type)));
    // Read as unsigned, a negative factor is too large by 2^width, which adds the other factor to the upper half.
    for (unsigned side = 0; side < 2 && wide_multiply == OP_SMUL_WIDE; side++) {
        Value sign = build_with_constant(builder, OP_ASHR, side ? right : left, type_width(type) - 1);
        high = build_binary(builder, OP_SUB, high, build_binary(builder, OP_AND, sign, side ? left : right));
    }
    return high;
}

static bool is_sign_of(const Legalizer *legalizer, Value high, Value low) {
    const Function *function = legalizer->function;
    if (is_integer_constant(function, high) && is_integer_constant(function, low))
        return constant_signed(function, high) == constant_signed(function, low) >> 63;
    if (opcode_of(function, high) != OP_ASHR ||
        !is_constant_equal_to(function, operand(function, high, 1), legalizer->word_bits - 1))
        return false;
    Value source = operand(function, high, 0);
    return SAME(source, low) || (opcode_of(function, low) == OP_ASHR && SAME(operand(function, low, 0), source));
}

static Value multiply_pairs(Legalizer *legalizer, const Value *left, const Value *right) {
    Builder *builder = legalizer->builder;
    bool is_unsigned = is_zero(legalizer, left[1]) && is_zero(legalizer, right[1]);
    if (!is_unsigned && is_sign_of(legalizer, left[1], left[0]) && is_sign_of(legalizer, right[1], right[0]))
        return multiply_wide(legalizer, OP_SMUL_WIDE, left[0], right[0]);
    Value product = multiply_wide(legalizer, OP_UMUL_WIDE, left[0], right[0]);
    if (is_unsigned) return product;
    Value words[] = {word_of_pair(legalizer, product, 0), word_of_pair(legalizer, product, 1)};
    words[1] = build_binary(builder, OP_ADD, words[1], build_binary(builder, OP_MUL, left[0], right[1]));
    words[1] = build_binary(builder, OP_ADD, words[1], build_binary(builder, OP_MUL, left[1], right[0]));
    return join(legalizer, (ValueVector){words, 2});
}

static Value add_word_to_pair(Legalizer *legalizer, Value pair, Value word) {
    if (is_zero(legalizer, word)) return pair;
    return build_binary(legalizer->builder, OP_ADD, pair,
                        join(legalizer, (ValueVector){(Value[]){word, word_constant(legalizer, 0)}, 2}));
}

// Long multiplication. A product of two words, plus two more words, never overflows a pair.
static Value multiply_words(Legalizer *legalizer, ValueVector left, ValueVector right) {
    Value zero = word_constant(legalizer, 0);
    Value *sum = NEW_UNINITIALIZED(legalizer->function->scratch, Value, left.count);
    for (uint32_t index = 0; index < left.count; index++) sum[index] = zero;
    uint32_t right_count = right.count;
    while (right_count && is_zero(legalizer, right.items[right_count - 1])) right_count--;
    for (uint32_t row = 0; row < left.count; row++) {
        if (is_zero(legalizer, left.items[row])) continue;
        Value carry = zero;
        uint32_t column = 0;
        for (; column < right_count && row + column < left.count; column++) {
            Value product = multiply_wide(legalizer, OP_UMUL_WIDE, left.items[row], right.items[column]);
            product = add_word_to_pair(legalizer, add_word_to_pair(legalizer, product, sum[row + column]), carry);
            sum[row + column] = word_of_pair(legalizer, product, 0);
            carry = word_of_pair(legalizer, product, 1);
        }
        if (row + column < left.count) sum[row + column] = carry;
    }
    return join(legalizer, (ValueVector){sum, left.count});
}

// Four products of halves, none of which overflows a word with what is carried into it (Knuth's algorithm M).
static Value multiply_by_halves(Legalizer *legalizer, Instruction product) {
    Builder *builder = legalizer->builder;
    Opcode down = product.opcode == OP_SMUL_WIDE ? OP_ASHR : OP_LSHR;
    unsigned half = legalizer->word_bits / 2;
    int64_t mask = (int64_t)low_mask(half);
    Value left = product.operands[0], right = product.operands[1];
    Value words[] = {build_binary(builder, OP_MUL, left, right), NO_VALUE};
    Value left_low = build_with_constant(builder, OP_AND, left, mask);
    Value right_low = build_with_constant(builder, OP_AND, right, mask);
    Value carry = build_with_constant(builder, OP_LSHR, build_binary(builder, OP_MUL, left_low, right_low), half);
    Value left_high = build_with_constant(builder, down, left, half);
    Value first = build_binary(builder, OP_ADD, build_binary(builder, OP_MUL, right_low, left_high), carry);
    Value right_high = build_with_constant(builder, down, right, half);
    Value second = build_binary(builder, OP_MUL, left_low, right_high);
    Value top = build_binary(builder, OP_MUL, left_high, right_high);
    top = build_binary(builder, OP_ADD, top, build_with_constant(builder, down, first, half));
    second = build_binary(builder, OP_ADD, second, build_with_constant(builder, OP_AND, first, mask));
    words[1] = build_binary(builder, OP_ADD, top, build_with_constant(builder, down, second, half));
    return join(legalizer, (ValueVector){words, 2});
}

bool has_wide_product(const Legalizer *legalizer) {
    return legalizer->function->goal == GOAL_SPEED || avoids_library_calls(legalizer->function) ||
           is_native(legalizer, OP_UMUL_WIDE, words_type(legalizer, 2));
}

static Value lower_wide_product(Legalizer *legalizer, Instruction product) {
    if (has_wide_product(legalizer)) return multiply_by_halves(legalizer, product);
    Opcode extension = product.opcode == OP_SMUL_WIDE ? OP_SEXT : OP_ZEXT;
    return call_runtime_routine(
        legalizer,
        make_binary(OP_MUL, product.type, build_cast(legalizer->builder, extension, product.type, product.operands[0]),
                    build_cast(legalizer->builder, extension, product.type, product.operands[1])));
}

static void reverse(ValueVector words) {
    for (uint32_t index = 0; index < words.count / 2; index++)
        SWAP(words.items[index], words.items[words.count - 1 - index]);
}

// In the shifts below, words are ordered so that bits move toward index 0, and `fill` comes in after the last.
typedef struct {
    Opcode opcode;
    ValueVector words;
    Value fill;
} Shift;

static Value word_or_fill(const Shift *shift, uint64_t index) {
    return index < shift->words.count ? shift->words.items[index] : shift->fill;
}

// `amount` is below the width of a word. The words from `end` on are fill already.
static void shift_bits(Legalizer *legalizer, Shift *shift, Value amount, uint32_t end) {
    Builder *builder = legalizer->builder;
    if (is_zero(legalizer, amount)) return;
    Opcode along = shift->opcode == OP_SHL ? OP_SHL : OP_LSHR;
    Opcode against = shift->opcode == OP_SHL ? OP_LSHR : OP_SHL;
    // Bits come in by two steps if the amount may be 0, which would ask for a shift by the whole width.
    bool is_fixed = is_integer_constant(legalizer->function, amount);
    Value rest = is_fixed ? word_constant(legalizer, legalizer->word_bits - constant_bits(legalizer->function, amount))
                          : build_with_constant(builder, OP_XOR, amount, legalizer->word_bits - 1);
    Value *words = shift->words.items;
    for (uint32_t index = 0; index + 1 < end; index++) {
        Value neighbour = is_fixed ? words[index + 1] : build_with_constant(builder, against, words[index + 1], 1);
        Value incoming = build_binary(builder, against, neighbour, rest);
        words[index] = build_binary(builder, OP_OR, build_binary(builder, along, words[index], amount), incoming);
    }
    if (end) words[end - 1] = build_binary(builder, shift->opcode, words[end - 1], amount);
}

static void shift_by_constant(Legalizer *legalizer, Shift *shift, uint64_t amount) {
    uint64_t distance = MIN(amount / legalizer->word_bits, shift->words.count);
    for (uint32_t index = 0; index < shift->words.count; index++)
        shift->words.items[index] = word_or_fill(shift, index + distance);
    shift_bits(legalizer, shift, word_constant(legalizer, amount % legalizer->word_bits),
               shift->words.count - (uint32_t)distance);
}

// Moves the bits, and then the words by each power of two that the amount holds.
static void shift_by_variable(Legalizer *legalizer, Shift *shift, Value amount) {
    Builder *builder = legalizer->builder;
    shift_bits(legalizer, shift, build_with_constant(builder, OP_AND, amount, legalizer->word_bits - 1),
               shift->words.count);
    for (uint32_t distance = 1; distance < shift->words.count; distance *= 2) {
        Value moves = compare_with_constant(
            legalizer, ICMP_NE, build_with_constant(builder, OP_AND, amount, (int64_t)distance * legalizer->word_bits),
            0);
        for (uint32_t index = 0; index < shift->words.count; index++)
            shift->words.items[index] =
                build_select(builder, moves, word_or_fill(shift, index + distance), shift->words.items[index]);
    }
}

static Value split_shift(Legalizer *legalizer, Instruction instruction, ValueVector words, Value amount) {
    Function *function = legalizer->function;
    bool is_fixed = is_integer_constant(function, amount);
    if (!is_fixed && !avoids_library_calls(function) &&
        (function->goal != GOAL_SPEED || !legalizer->target->has_conditional_execution)) {
        instruction.operands[1] = amount;
        Value call = call_runtime_routine(legalizer, instruction);
        if (call.index) return call;
    }
    Shift shift = {instruction.opcode, words, word_constant(legalizer, 0)};
    if (shift.opcode == OP_ASHR)
        shift.fill = build_with_constant(legalizer->builder, OP_ASHR, vector_last(&words), legalizer->word_bits - 1);
    if (shift.opcode == OP_SHL) reverse(words);
    if (is_fixed)
        shift_by_constant(legalizer, &shift, constant_bits(function, amount));
    else
        shift_by_variable(legalizer, &shift, amount);
    if (shift.opcode == OP_SHL) reverse(words);
    return join(legalizer, words);
}

static Value count_bits(Legalizer *legalizer, Instruction instruction, ValueVector words) {
    Builder *builder = legalizer->builder;
    Opcode opcode = instruction.opcode;
    if (opcode == OP_CTTZ) reverse(words);
    // The word that is counted first decides last.
    Value count = build_unary(builder, opcode, words.items[0]);
    for (uint32_t index = 1; index < words.count; index++) {
        Value own = build_unary(builder, opcode, words.items[index]);
        if (opcode == OP_CTPOP)
            count = build_binary(builder, OP_ADD, count, own);
        else
            count = build_select(builder, compare_with_constant(legalizer, ICMP_EQ, words.items[index], 0),
                                 build_with_constant(builder, OP_ADD, count, legalizer->word_bits), own);
    }
    return build_cast(builder, OP_ZEXT, instruction.type, count);
}

static Value split_unary(Legalizer *legalizer, Instruction instruction) {
    Opcode opcode = instruction.opcode;
    if (opcode == OP_ABS) return NO_VALUE;
    ValueVector words = parts_of(legalizer, instruction.operands[0]);
    if (opcode != OP_BSWAP && opcode != OP_BITREVERSE) return count_bits(legalizer, instruction, words);
    FOR_EACH(word, &words) *word = build_unary(legalizer->builder, opcode, *word);
    reverse(words);
    return join(legalizer, words);
}

Value split_into_words(Legalizer *legalizer, Instruction instruction) {
    Opcode opcode = instruction.opcode;
    if (OPCODE_INFO[opcode].operand_count == 1) return split_unary(legalizer, instruction);
    if (opcode == OP_UMUL_WIDE || opcode == OP_SMUL_WIDE) return lower_wide_product(legalizer, instruction);
    if (opcode == OP_ADD || opcode == OP_SUB) return split_sum(legalizer, instruction);
    if (opcode > OP_ICMP) return NO_VALUE;
    ValueVector left = parts_of(legalizer, instruction.operands[0]);
    ValueVector right = parts_of(legalizer, instruction.operands[1]);
    switch (opcode) {
    case OP_ICMP: return split_comparison(legalizer, instruction, left, right);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return split_shift(legalizer, instruction, left, right.items[0]);
    case OP_MUL:
        if (left.count > 2) return multiply_words(legalizer, left, right);
        return has_wide_product(legalizer) ? multiply_pairs(legalizer, left.items, right.items) : NO_VALUE;
    default:
        for (uint32_t index = 0; index < left.count; index++)
            left.items[index] = build_binary(legalizer->builder, opcode, left.items[index], right.items[index]);
        return join(legalizer, left);
    }
}
