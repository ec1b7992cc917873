// Evaluates float and double operations with the host's arithmetic, which rounds to nearest as IEEE 754 says. Every
// NaN result is the one quiet NaN, so that the output does not depend on the host. Other float types fold only in
// their sign bit.
#include <math.h>

#include "ir/floats.h"
#include "opt/combine/fold.h"

static Value number_constant(Function *function, Type type, double number) {
    uint64_t quiet_nan = type_kind(type) == KIND_DOUBLE ? UINT64_C(0x7ff8) << 48 : 0x7fc00000;
    return float_constant(function, type, isnan(number) ? quiet_nan : float_bits(type, number));
}

static Value fold_sign(Function *function, const Instruction *instruction) {
    Wide number = wide_of(function, instruction->operands[0]);
    Wide sign = wide_lowest(number.width, true);
    bool is_negative = instruction->opcode == OP_COPYSIGN
                           ? wide_is_negative(wide_of(function, instruction->operands[1]))
                           : instruction->opcode == OP_FNEG && !wide_is_negative(number);
    number = is_negative ? wide_or(number, sign) : wide_and(number, wide_not(sign));
    return constant_from_words(function, instruction->type, number.words);
}

static Value fold_from_integer(Function *function, const Instruction *instruction) {
    Wide integer = wide_of(function, instruction->operands[0]);
    bool is_negative = instruction->opcode == OP_SITOFP && wide_is_negative(integer);
    Wide magnitude = is_negative ? wide_negate(integer) : integer;
    if (wide_bit_length(magnitude) > 64) return NO_VALUE;
    // Going through a double would round twice.
    double number =
        type_kind(instruction->type) == KIND_FLOAT ? (double)(float)magnitude.words[0] : (double)magnitude.words[0];
    return number_constant(function, instruction->type, is_negative ? -number : number);
}

static Value fold_to_integer(Function *function, const Instruction *instruction, double number) {
    Type type = instruction->type;
    int width = (int)type_width(type);
    bool is_signed = instruction->opcode == OP_FPTOSI || instruction->opcode == OP_FPTOSI_SAT;
    if (width > 64) return NO_VALUE;
    number = trunc(number);
    double end = ldexp(1, width - is_signed);
    if (number < end && number >= (is_signed ? -end : 0))
        return integer_constant(function, type, number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number);
    if (!opcode_has(instruction->opcode, TRAIT_INTRINSIC)) return poison_constant(function, type);
    if (isnan(number)) return zero_constant(function, type);
    Wide bound = number < 0 ? wide_lowest((unsigned)width, is_signed) : wide_highest((unsigned)width, is_signed);
    return integer_constant(function, type, bound.words[0]);
}

static double lesser(double a, double b, bool keeps_nan) {
    if (isnan(a) || isnan(b)) return keeps_nan ? NAN : isnan(a) ? b : a;
    return a < b || (a == b && signbit(a)) ? a : b;
}

// A double holds over twice a float's digits, so for these operations rounding twice is the same as rounding once.
static Value fold_arithmetic(Function *function, const Instruction *instruction, double a, double b, double c) {
    Type type = instruction->type;
    bool is_single = type_kind(type) == KIND_FLOAT;
    double result;
    switch (instruction->opcode) {
    case OP_FADD: result = a + b; break;
    case OP_FSUB: result = a - b; break;
    case OP_FMUL: result = a * b; break;
    case OP_FDIV: result = a / b; break;
    case OP_FREM: result = fmod(a, b); break;
    case OP_SQRT: result = sqrt(a); break;
    case OP_FMA:
    case OP_FMULADD: result = is_single ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c); break;
    case OP_MINNUM:
    case OP_MINIMUM: result = lesser(a, b, instruction->opcode == OP_MINIMUM); break;
    case OP_MAXNUM:
    case OP_MAXIMUM: result = -lesser(-a, -b, instruction->opcode == OP_MAXIMUM); break;
    case OP_FLOOR: result = floor(a); break;
    case OP_CEIL: result = ceil(a); break;
    case OP_FTRUNC: result = trunc(a); break;
    case OP_RINT:
    case OP_NEARBYINT:
    case OP_ROUNDEVEN: result = nearbyint(a); break;
    case OP_ROUND: result = round(a); break;
    case OP_FPTRUNC:
    case OP_FPEXT: result = a; break;
    default: return NO_VALUE;
    }
    return number_constant(function, type, result);
}

Value fold_floats(Function *function, const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    Type source = type_of(function, instruction->operands[0]);
    if (opcode == OP_FNEG || opcode == OP_FABS || opcode == OP_COPYSIGN)
        return type_kind(source) == KIND_PPC_FP128 ? NO_VALUE : fold_sign(function, instruction);
    if (type_has_floats(instruction->type) && !is_evaluable_float(instruction->type)) return NO_VALUE;
    if (opcode == OP_UITOFP || opcode == OP_SITOFP) return fold_from_integer(function, instruction);
    if (!is_evaluable_float(source)) return NO_VALUE;
    double numbers[3] = {0};
    for (unsigned position = 0; position < OPCODE_INFO[opcode].operand_count; position++)
        numbers[position] = float_number(source, constant_bits(function, instruction->operands[position]));
    double a = numbers[0];
    double b = numbers[1];
    if (opcode == OP_FCMP) {
        unsigned outcome = a < b ? OUTCOME_LESS : a > b ? OUTCOME_GREATER : a == b ? OUTCOME_EQUAL : OUTCOME_UNORDERED;
        return integer_constant(function, instruction->type, (instruction->detail & outcome) != 0);
    }
    if (type_has_integers(instruction->type)) return fold_to_integer(function, instruction, a);
    return fold_arithmetic(function, instruction, a, b, numbers[2]);
}
