// Decides comparisons and overflow tests, drops masks that clear nothing, and makes signed operations unsigned and
// wide divisions narrow, where ranges allow. Each instruction asks a bounded number of questions.
#include "opt/scalar/sharpen.h"

#include "opt/combine/builder.h"
#include "target/target.h"

static bool is_nonnegative(const Conditions *conditions, Value value) {
    return signed_minimum(known_range(conditions, value)) >= 0;
}

// Only pure instructions take the constants, since they may fold; elsewhere a register is cheaper than a constant.
static bool substitute_constants(Conditions *conditions, Value user) {
    Function *function = conditions->function;
    bool changed = false;
    FOR_EACH_OPERAND(input, function, user) {
        if (!has_facts(conditions, input)) continue;
        Range range = assumed_range(conditions, input);
        Type type = type_of(function, input);
        if (range.span || (type_is_pointer(type) && opcode_of(function, user) != OP_ICMP)) continue;
        set_operand(function, user, input_at.index, integer_constant(function, type, range.low));
        changed = true;
    }
    return changed;
}

static Value truth_value(Function *function, Truth truth) {
    return truth == TRUTH_UNKNOWN ? NO_VALUE : boolean_constant(function, truth);
}

static Value sharpen_division(Conditions *conditions, Builder *builder, Instruction division) {
    Value left = division.operands[0];
    Value right = division.operands[1];
    bool is_signed = division.opcode == OP_SDIV || division.opcode == OP_SREM;
    if (is_signed && !(is_nonnegative(conditions, left) && is_nonnegative(conditions, right))) return NO_VALUE;
    Opcode opcode = division.opcode == OP_SDIV || division.opcode == OP_UDIV ? OP_UDIV : OP_UREM;
    if (decide_comparison(conditions, ICMP_ULT, left, right) == TRUTH_TRUE)
        return opcode == OP_UREM ? left : zero_constant(conditions->function, division.type);
    unsigned word = conditions->function->target->word_bits;
    uint64_t bits = unsigned_maximum(known_range(conditions, left)) | unsigned_maximum(known_range(conditions, right));
    bool narrows = type_width(division.type) > word && bit_length(bits) <= word;
    if (!narrows && !is_signed) return NO_VALUE;
    Type type = narrows ? integer_type(word) : division.type;
    left = build_cast(builder, OP_TRUNC, type, left);
    right = build_cast(builder, OP_TRUNC, type, right);
    return build_cast(builder, OP_ZEXT, division.type, build_flagged(builder, opcode, division.flags, left, right));
}

static Value sharpen_mask(const Conditions *conditions, Value value, Value mask) {
    if (!is_integer_constant(conditions->function, mask)) return NO_VALUE;
    uint64_t bits = constant_bits(conditions->function, mask);
    return is_power_of_two(bits + 1) && unsigned_maximum(known_range(conditions, value)) <= bits ? value : NO_VALUE;
}

static Value sharpen_extreme(const Conditions *conditions, IntegerPredicate keeps_left, Value left, Value right) {
    if (decide_comparison(conditions, keeps_left, left, right) == TRUTH_TRUE) return left;
    return decide_comparison(conditions, keeps_left, right, left) == TRUTH_TRUE ? right : NO_VALUE;
}

static Value sharpen_overflow(Conditions *conditions, Opcode opcode, bool is_signed, Value left, Value right) {
    if (opcode == OP_SUB && !is_signed)
        return truth_value(conditions->function, decide_comparison(conditions, ICMP_ULT, left, right));
    bool may_overflow =
        range_may_overflow(opcode, is_signed, known_range(conditions, left), known_range(conditions, right));
    return may_overflow ? NO_VALUE : boolean_constant(conditions->function, false);
}

// An extension that undoes a truncation.
static Value sharpen_extension(const Conditions *conditions, Instruction extension) {
    const Function *function = conditions->function;
    Value narrow = extension.operands[0];
    if (opcode_of(function, narrow) != OP_TRUNC) return NO_VALUE;
    Value wide = operand(function, narrow, 0);
    if (!SAME(type_of(function, wide), extension.type) || type_width(extension.type) > 64) return NO_VALUE;
    Range all = full_range(type_width(type_of(function, narrow)));
    Range kept = range_of_operation(extension.opcode, 0, type_width(extension.type), all, all);
    return range_includes(kept, known_range(conditions, wide)) ? wide : NO_VALUE;
}

// A quick test that passes over the commonest instructions.
static bool may_sharpen(Opcode opcode) {
    return opcode > OP_MUL && opcode != OP_PTRADD && (opcode < OP_OR || opcode > OP_LSHR) && opcode != OP_TRUNC;
}

static Value sharper_value(Conditions *conditions, Value value) {
    Function *function = conditions->function;
    Instruction instruction = *instruction_of(function, value);
    Value left = instruction.operands[0] = operand(function, value, 0);
    if (!range_width(function, type_of(function, left))) return NO_VALUE;
    Value right = instruction.operands[1] = resolve(function, instruction.operands[1]);
    Builder builder = builder_before(function, value);
    switch (instruction.opcode) {
    case OP_ICMP: return truth_value(function, decide_comparison(conditions, instruction.detail, left, right));
    case OP_SELECT: {
        Range condition = known_range(conditions, left);
        return condition.span ? NO_VALUE : operand(function, value, condition.low ? 1 : 2);
    }
    case OP_SDIV:
    case OP_SREM:
    case OP_UDIV:
    case OP_UREM: return sharpen_division(conditions, &builder, instruction);
    case OP_ASHR:
        return is_nonnegative(conditions, left) ? build_flagged(&builder, OP_LSHR, instruction.flags, left, right)
                                                : NO_VALUE;
    case OP_ZEXT:
    case OP_SEXT: return sharpen_extension(conditions, instruction);
    case OP_ABS: return is_nonnegative(conditions, left) ? left : NO_VALUE;
    case OP_AND: return sharpen_mask(conditions, left, right);
    case OP_SMIN: return sharpen_extreme(conditions, ICMP_SLE, left, right);
    case OP_SMAX: return sharpen_extreme(conditions, ICMP_SGE, left, right);
    case OP_UMIN: return sharpen_extreme(conditions, ICMP_ULE, left, right);
    case OP_UMAX: return sharpen_extreme(conditions, ICMP_UGE, left, right);
    case OP_SADD_OVERFLOW: return sharpen_overflow(conditions, OP_ADD, true, left, right);
    case OP_UADD_OVERFLOW: return sharpen_overflow(conditions, OP_ADD, false, left, right);
    case OP_SSUB_OVERFLOW: return sharpen_overflow(conditions, OP_SUB, true, left, right);
    case OP_USUB_OVERFLOW: return sharpen_overflow(conditions, OP_SUB, false, left, right);
    case OP_SMUL_OVERFLOW: return sharpen_overflow(conditions, OP_MUL, true, left, right);
    case OP_UMUL_OVERFLOW: return sharpen_overflow(conditions, OP_MUL, false, left, right);
    default: return NO_VALUE;
    }
}

// Steps by a constant are what loops count with, so those are worth the questions.
static void promise_no_wrap(const Conditions *conditions, Value sum) {
    Function *function = conditions->function;
    Instruction *instruction = instruction_of(function, sum);
    Value left = operand(function, sum, 0);
    Value right = operand(function, sum, 1);
    if (!has_facts(conditions, left) || !is_integer_constant(function, right)) return;
    Range range = assumed_range(conditions, left);
    Range step = single_range(constant_bits(function, right), range.width);
    if (!range_may_overflow(OP_ADD, false, range, step)) instruction->flags |= FLAG_NUW;
    if (!range_may_overflow(OP_ADD, true, range, step)) instruction->flags |= FLAG_NSW;
}

bool sharpen(Conditions *conditions, Value value) {
    Function *function = conditions->function;
    Opcode opcode = opcode_of(function, value);
    if (!opcode_has(opcode, TRAIT_PURE)) {
        if (opcode == OP_ASSUME) assume_condition(conditions, operand(function, value, 0), true);
        if ((opcode == OP_LOAD || opcode == OP_STORE) && access_is_plain(instruction_of(function, value)))
            assume_dereferenced(conditions, operand(function, value, 0));
        return false;
    }
    bool changed = substitute_constants(conditions, value);
    if (changed && !SAME(simplify(&(Builder){function}, value), value)) return true;
    if (opcode_of(function, value) == OP_ADD) promise_no_wrap(conditions, value);
    // What does not depend on the place is the combiner's work.
    if (!may_sharpen(opcode_of(function, value)) || !(changed || involves_facts(conditions, value))) return changed;
    Value sharper = sharper_value(conditions, value);
    if (sharper.index) replace_value(function, value, sharper);
    return changed || sharper.index;
}
