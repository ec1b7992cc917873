// The intrinsics that mean the same on every target. The others are left for selection.
#include "ir/intrinsics.h"

#include "codegen/legalize/legalizer.h"
#include "ir/effects.h"

typedef struct {
    Intrinsic intrinsic;
    Type type;
    Value arguments[4];
    uint32_t count;
} Call;

static uint64_t constant_argument(const Legalizer *legalizer, const Call *call, uint32_t position) {
    if (!is_integer_constant(legalizer->function, call->arguments[position]))
        fail_input("argument %u of llvm.%s must be a constant", position + 1, intrinsic_name(call->intrinsic));
    return constant_bits(legalizer->function, call->arguments[position]);
}

static Value saturate(Legalizer *legalizer, Value wide, Type type, bool is_signed) {
    Builder *builder = legalizer->builder;
    Type wide_type = type_of(legalizer->function, wide);
    Value ones = signed_constant(legalizer->function, wide_type, -1);
    Value highest = build_with_constant(builder, OP_LSHR, ones, type_width(wide_type) - type_width(type) + is_signed);
    wide = build_binary(builder, is_signed ? OP_SMIN : OP_UMIN, wide, highest);
    return is_signed ? build_binary(builder, OP_SMAX, wide, build_not(builder, highest)) : wide;
}

// Rounds toward negative infinity, as the shift after a multiplication does.
static Value divide_fixed(Legalizer *legalizer, Value dividend, Value divisor, bool is_signed) {
    Builder *builder = legalizer->builder;
    Value quotient = build_binary(builder, is_signed ? OP_SDIV : OP_UDIV, dividend, divisor);
    if (!is_signed) return quotient;
    Value is_inexact = build_compare(builder, ICMP_NE, build_binary(builder, OP_MUL, quotient, divisor), dividend);
    Value is_negative = compare_with_constant(legalizer, ICMP_SLT, build_binary(builder, OP_XOR, dividend, divisor), 0);
    Value excess = build_cast(builder, OP_ZEXT, type_of(legalizer->function, quotient),
                              build_binary(builder, OP_AND, is_inexact, is_negative));
    return build_binary(builder, OP_SUB, quotient, excess);
}

static Value lower_fixed_point(Legalizer *legalizer, const Call *call) {
    Builder *builder = legalizer->builder;
    String name = string_from(intrinsic_name(call->intrinsic));
    bool is_signed = name.data[0] == 's';
    uint64_t scale = constant_argument(legalizer, call, 2);
    unsigned width = type_width(call->type);
    if (scale > width || 2 * width + 1 > MAXIMUM_INTEGER_WIDTH)
        fail_input("llvm.%s has too large a scale or type", name.data);
    bool divides = call->intrinsic >= INTRINSIC_SDIV_FIX;
    Type wide = integer_type(2 * width + (divides && is_signed && scale == width));
    Value left = build_cast(builder, is_signed ? OP_SEXT : OP_ZEXT, wide, call->arguments[0]);
    Value right = build_cast(builder, is_signed ? OP_SEXT : OP_ZEXT, wide, call->arguments[1]);
    Value result =
        divides ? divide_fixed(legalizer, build_with_constant(builder, OP_SHL, left, (int64_t)scale), right, is_signed)
                : build_with_constant(builder, is_signed ? OP_ASHR : OP_LSHR,
                                      build_binary(builder, OP_MUL, left, right), (int64_t)scale);
    if (string_ends_with(name, STRING(".sat"))) result = saturate(legalizer, result, call->type, is_signed);
    return build_cast(builder, OP_TRUNC, call->type, result);
}

// The library has no functions for half.
static Value from_half(Legalizer *legalizer, Value value) {
    return SAME(type_of(legalizer->function, value), TYPE_HALF)
               ? build_cast(legalizer->builder, OP_FPEXT, TYPE_FLOAT, value)
               : value;
}

static Value to_result(Legalizer *legalizer, Value value, Type type) {
    return type_has_floats(type) ? build_cast(legalizer->builder, OP_FPTRUNC, type, value)
                                 : build_resize(legalizer->builder, OP_SEXT, type, value);
}

// frexp and modf give their second result through a pointer.
static Value lower_two_results(Legalizer *legalizer, const Call *call, Value input) {
    const Module *module = legalizer->function->module;
    Type type = type_of(legalizer->function, input);
    Value results[2];
    if (call->intrinsic == INTRINSIC_SINCOS) {
        results[0] = call_math_function(legalizer, "sin", type, &input, 1);
        results[1] = call_math_function(legalizer, "cos", type, &input, 1);
    } else {
        Type second = call->intrinsic == INTRINSIC_FREXP ? TYPE_I32 : type;
        Value temporary = create_temporary(legalizer, second);
        results[0] =
            call_math_function(legalizer, intrinsic_name(call->intrinsic), type, (Value[]){input, temporary}, 2);
        results[1] = load_temporary(legalizer, temporary, second);
    }
    for (unsigned index = 0; index < 2; index++)
        results[index] = to_result(legalizer, results[index], type_member(module, call->type, index).type);
    return from_parts(legalizer, call->type, results, 2);
}

static Value lower_math(Legalizer *legalizer, Call call) {
    for (uint32_t position = 0; position < call.count; position++) {
        Value *argument = &call.arguments[position];
        if (type_is_integer(type_of(legalizer->function, *argument)) && width_of(legalizer, *argument) > 32)
            fail_input("llvm.%s with an exponent of more than 32 bits is not supported",
                       intrinsic_name(call.intrinsic));
        *argument = type_has_floats(type_of(legalizer->function, *argument))
                        ? from_half(legalizer, *argument)
                        : build_resize(legalizer->builder, OP_SEXT, TYPE_I32, *argument);
    }
    Type type = type_of(legalizer->function, call.arguments[0]);
    if (type_is_aggregate(call.type)) return lower_two_results(legalizer, &call, call.arguments[0]);
    if (call.intrinsic == INTRINSIC_POWI) {
        String name = string_from(SAME(type, TYPE_FLOAT)    ? "__powisf2"
                                  : SAME(type, TYPE_DOUBLE) ? "__powidf2"
                                                            : "__powitf2");
        return to_result(legalizer, call_function(legalizer, name, type, call.arguments, 2, NEVER_READS | NEVER_WRITES),
                         call.type);
    }
    const char *name = intrinsic_name(call.intrinsic);
    if (type_has_integers(call.type)) {
        bool is_wide = type_width(call.type) > legalizer->word_bits;
        bool rounds_away = call.intrinsic == INTRINSIC_LROUND || call.intrinsic == INTRINSIC_LLROUND;
        name = rounds_away ? (is_wide ? "llround" : "lround") : (is_wide ? "llrint" : "lrint");
        type = is_wide ? TYPE_I64 : legalizer->word;
    }
    return to_result(legalizer, call_math_function(legalizer, name, type, call.arguments, call.count), call.type);
}

Value lower_math_intrinsic(Legalizer *legalizer, Intrinsic intrinsic, Type type, const Value *arguments,
                           uint32_t count) {
    return lower_math(legalizer, (Call){intrinsic, type, {arguments[0], count > 1 ? arguments[1] : NO_VALUE}, count});
}

// Multiplying by one quiets a signaling NaN.
static Value canonicalize(Legalizer *legalizer, Value value) {
    Value one =
        build_cast(legalizer->builder, OP_UITOFP, type_of(legalizer->function, value), word_constant(legalizer, 1));
    return build_binary(legalizer->builder, OP_FMUL, value, hide_value(legalizer, one));
}

// minimumnum and maximumnum pass over any NaN and put -0 below +0. The C library's fmin and fmax need do neither.
static Value choose_number(Legalizer *legalizer, const Call *call, Opcode skips_quiet_nan, Opcode keeps_nan) {
    Builder *builder = legalizer->builder;
    Value left = call->arguments[0], right = call->arguments[1];
    if (is_native(legalizer, skips_quiet_nan, call->type)) {
        left = canonicalize(legalizer, left);
        return build_binary(builder, skips_quiet_nan, left, canonicalize(legalizer, right));
    }
    left = build_select(builder, build_compare(builder, FCMP_UNO, left, left), right, left);
    right = build_select(builder, build_compare(builder, FCMP_UNO, right, right), left, right);
    return build_binary(builder, keeps_nan, left, right);
}

static Value lower_scalar(Legalizer *legalizer, const Call *call) {
    Builder *builder = legalizer->builder;
    const Value *arguments = call->arguments;
    if (call->intrinsic >= INTRINSIC_SMUL_FIX && call->intrinsic <= INTRINSIC_UDIV_FIX_SAT)
        return lower_fixed_point(legalizer, call);
    if (call->intrinsic >= INTRINSIC_SIN && call->intrinsic <= INTRINSIC_POWI) return lower_math(legalizer, *call);
    switch (call->intrinsic) {
    case INTRINSIC_MINIMUMNUM: return choose_number(legalizer, call, OP_MINNUM, OP_MINIMUM);
    case INTRINSIC_MAXIMUMNUM: return choose_number(legalizer, call, OP_MAXNUM, OP_MAXIMUM);
    case INTRINSIC_IS_FPCLASS:
        return lower_float_class_test(legalizer, arguments[0], constant_argument(legalizer, call, 1));
    case INTRINSIC_CONVERT_TO_FP16:
        return build_bits(legalizer, build_cast(builder, OP_FPTRUNC, TYPE_HALF, arguments[0]));
    case INTRINSIC_CONVERT_FROM_FP16:
        return build_cast(builder, OP_FPEXT, call->type, build_cast(builder, OP_BITCAST, TYPE_HALF, arguments[0]));
    case INTRINSIC_CANONICALIZE: return canonicalize(legalizer, arguments[0]);
    default: UNREACHABLE();
    }
}

static Value lower_by_lanes(Legalizer *legalizer, const Call *call) {
    Function *function = legalizer->function;
    uint32_t lanes = type_lanes(type_of(function, call->arguments[0]));
    if (!lanes) return lower_scalar(legalizer, call);
    if (type_lanes(call->type) != lanes)
        fail_input("llvm.%s on vectors is not supported", intrinsic_name(call->intrinsic));
    Value *members = NEW_UNINITIALIZED(function->scratch, Value, lanes);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        Call scalar = *call;
        scalar.type = lane_type(call->type);
        for (uint32_t position = 0; position < call->count; position++)
            if (type_is_vector(type_of(function, call->arguments[position])))
                scalar.arguments[position] = member_of(legalizer, call->arguments[position], lane);
        members[lane] = lower_scalar(legalizer, &scalar);
    }
    return from_members(legalizer, call->type, members, lanes);
}

static Value reduce_in_order(Legalizer *legalizer, const Call *call) {
    Value result = call->arguments[0];
    for (uint32_t lane = 0; lane < type_lanes(type_of(legalizer->function, call->arguments[1])); lane++)
        result = build_binary(legalizer->builder, call->intrinsic == INTRINSIC_REDUCE_FADD ? OP_FADD : OP_FMUL, result,
                              member_of(legalizer, call->arguments[1], lane));
    return result;
}

static Value active_lane_mask(Legalizer *legalizer, const Call *call) {
    Builder *builder = legalizer->builder;
    uint32_t lanes = type_lanes(call->type);
    Value *members = NEW_UNINITIALIZED(legalizer->function->scratch, Value, lanes);
    Value remaining = build_binary(builder, OP_USUB_SAT, call->arguments[1], call->arguments[0]);
    // A lane whose number is too large for the type is off, as that of the largest number is.
    uint64_t largest = low_mask(MIN(width_of(legalizer, remaining), 32U));
    for (uint32_t lane = 0; lane < lanes; lane++)
        members[lane] = compare_with_constant(legalizer, ICMP_UGT, remaining, (int64_t)MIN(lane, largest));
    return from_members(legalizer, call->type, members, lanes);
}

// A lane that is switched off uses a temporary in place of its memory, so no branch is needed.
static Value lower_masked_access(Legalizer *legalizer, const Call *call, MaskedAccess access) {
    Function *function = legalizer->function;
    Builder *builder = legalizer->builder;
    bool is_store = type_is_void(call->type);
    bool is_packed =
        call->intrinsic == INTRINSIC_MASKED_EXPANDLOAD || call->intrinsic == INTRINSIC_MASKED_COMPRESSSTORE;
    Value data = access.data, mask = access.mask, addresses = access.addresses;
    Type type = type_of(function, data);
    uint32_t lanes = type_lanes(type);
    if (type_width(type) % 8) fail_input("this form of llvm.%s is not supported", intrinsic_name(call->intrinsic));
    Value spare = create_temporary(legalizer, lane_type(type));
    Value *members = NEW_UNINITIALIZED(function->scratch, Value, lanes);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        Value is_on = member_of(legalizer, mask, lane);
        Value given = member_of(legalizer, data, lane);
        bool is_scattered = type_is_vector(type_of(function, addresses));
        Value address =
            build_select(builder, is_on, is_scattered ? member_of(legalizer, addresses, lane) : addresses, spare);
        if (is_store) build(builder, make_store(address, given, 1));
        if (!is_store)
            members[lane] = build_select(builder, is_on, build(builder, make_load(lane_type(type), address, 1)), given);
        if (is_scattered) continue;
        Value next = build_with_constant(builder, OP_ADD, addresses, type_width(type) / 8);
        addresses = is_packed ? build_select(builder, is_on, next, addresses) : next;
    }
    return is_store ? NO_VALUE : from_members(legalizer, type, members, lanes);
}

static Value lower_other(Legalizer *legalizer, const Call *call, Value value) {
    Builder *builder = legalizer->builder;
    const Value *arguments = call->arguments;
    unsigned word_size = legalizer->word_bits / 8;
    switch (call->intrinsic) {
    case INTRINSIC_SIDEEFFECT:
    case INTRINSIC_VA_END: return NO_VALUE;
    case INTRINSIC_VA_COPY:
        build(builder,
              make_store(arguments[0], build(builder, make_load(legalizer->word, arguments[1], word_size)), word_size));
        return NO_VALUE;
    case INTRINSIC_PTRMASK:
        return build_binary(builder, OP_AND, arguments[0], build_resize(builder, OP_ZEXT, call->type, arguments[1]));
    case INTRINSIC_LOAD_RELATIVE: {
        Value entry =
            build_binary(builder, OP_ADD, arguments[0], build_resize(builder, OP_SEXT, call->type, arguments[1]));
        return build_binary(builder, OP_ADD, arguments[0],
                            build_resize(builder, OP_SEXT, call->type, build(builder, make_load(TYPE_I32, entry, 4))));
    }
    case INTRINSIC_CLEAR_CACHE:
        call_function(legalizer, STRING("__clear_cache"), TYPE_VOID, arguments, 2, 0);
        return NO_VALUE;
    case INTRINSIC_REDUCE_FADD:
    case INTRINSIC_REDUCE_FMUL: return reduce_in_order(legalizer, call);
    case INTRINSIC_GET_ACTIVE_LANE_MASK: return active_lane_mask(legalizer, call);
    default: return value;
    }
}

Value lower_intrinsic(Legalizer *legalizer, Value value) {
    Function *function = legalizer->function;
    Call call = {called_intrinsic(function, value), type_of(function, value)};
    if (call.intrinsic == INTRINSIC_UNKNOWN || opcode_of(function, value) != OP_CALL)
        fail_input("the intrinsic %s is not supported", direct_callee(function, value)->name.data);
    if (call.intrinsic == INTRINSIC_CONSTRAINED) return lower_constrained(legalizer, value);
    call.count = MIN(call_argument_count(function, value), (uint32_t)COUNT_OF(call.arguments));
    for (uint32_t position = 0; position < call.count; position++)
        call.arguments[position] = call_argument(function, value, position);
    if (intrinsic_is_lanewise(call.intrinsic)) return lower_by_lanes(legalizer, &call);
    if (call.intrinsic >= INTRINSIC_MASKED_LOAD && call.intrinsic <= INTRINSIC_MASKED_COMPRESSSTORE)
        return lower_masked_access(legalizer, &call, masked_access_of(function, value));
    return lower_other(legalizer, &call, value);
}
