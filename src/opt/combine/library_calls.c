// Simplifies calls of the C library, and of the intrinsics that stand for its functions. A call counts only if it has
// the standard's prototype and nothing forbids builtins.
#include <math.h>
#include <stdlib.h>

#include "ir/floats.h"
#include "ir/intrinsics.h"
#include "opt/combine/constant_memory.h"
#include "opt/combine/sweep.h"
#include "target/target.h"

enum { LONGEST_STRING = 512, MOST_ARGUMENTS = 4 };

typedef struct {
    Builder *builder;
    Function *function;
    Value value;
    Type type, size_type;
    uint32_t count;
    Value arguments[MOST_ARGUMENTS];
} Call;

// The known bytes at an address.
typedef struct {
    size_t count;
    size_t length; // up to the first zero; SIZE_MAX if none is known
    uint8_t bytes[LONGEST_STRING];
} Text;

static void read_text(const Call *call, unsigned position, Text *text) {
    text->count = read_constant_bytes(call->function, call->arguments[position], text->bytes, sizeof text->bytes);
    const uint8_t *end = memchr(text->bytes, 0, text->count);
    text->length = end ? (size_t)(end - text->bytes) : SIZE_MAX;
}

// SIZE_MAX unless the argument is a constant string.
static size_t string_length(const Call *call, unsigned position) {
    Text text;
    read_text(call, position, &text);
    return text.length;
}

// SIZE_MAX unless the argument is a constant.
static size_t size_argument(const Call *call, unsigned position) {
    Value size = call->arguments[position];
    return is_integer_constant(call->function, size) ? (size_t)constant_bits(call->function, size) : SIZE_MAX;
}

static Value result_number(const Call *call, int64_t number) {
    return signed_constant(call->function, call->type, number);
}

static Value size_constant(const Call *call, size_t size) {
    return integer_constant(call->function, call->size_type, size);
}

static Value first_byte(const Call *call, unsigned position) {
    return build_cast(call->builder, OP_ZEXT, call->type,
                      build(call->builder, make_load(TYPE_I8, call->arguments[position], 1)));
}

// Returns the destination.
static Value transfer(const Call *call, Opcode opcode, Value source, Value size) {
    Instruction instruction = make_ternary(opcode, TYPE_VOID, call->arguments[0], source, size);
    instruction.detail = transfer_detail(1, 1);
    build(call->builder, instruction);
    return call->arguments[0];
}

// Replaces a call whose result is unused by one of another function that returns an int.
static Value call_instead(const Call *call, const char *name, const Value *arguments, uint32_t count) {
    Function *function = call->function;
    if (use_count(function, call->value) || string_is(function->symbol->name, name)) return NO_VALUE;
    Type types[MOST_ARGUMENTS];
    for (uint32_t index = 0; index < count; index++) types[index] = type_of(function, arguments[index]);
    Interned signature =
        simple_signature(function->module, TYPE_I32, types, count, (FunctionAttributes){FUNCTION_NOUNWIND});
    Symbol *callee = declare_function(function->module, string_from(name), signature);
    // A definition here may already have been dropped as unreached.
    if (callee->kind != SYMBOL_FUNCTION || callee->is_definition || callee->is_removed ||
        call_signature(function, call->value)->convention)
        return NO_VALUE;
    build(call->builder, make_call(function, global_constant(function, callee, 0), signature, arguments));
    return discard(function, call->value);
}

// Whether the only use is the next instruction, and asks whether the result is zero.
static bool is_tested_for_zero(const Call *call) {
    const Function *function = call->function;
    Value user = next_instruction(function, call->value);
    return use_count(function, call->value) == 1 && opcode_of(function, user) == OP_ICMP &&
           predicate_is_equality(instruction_of(function, user)->detail) &&
           SAME(operand(function, user, 0), call->value) && is_zero_constant(function, operand(function, user, 1));
}

static Value simplify_strlen(const Call *call) {
    size_t length = string_length(call, 0);
    if (length != SIZE_MAX) return result_number(call, (int64_t)length);
    return is_tested_for_zero(call) ? first_byte(call, 0) : NO_VALUE;
}

static Value compare_memory(const Call *call, size_t limit, bool stops_at_zero) {
    if (!limit || SAME(call->arguments[0], call->arguments[1])) return result_number(call, 0);
    Text left;
    Text right;
    read_text(call, 0, &left);
    read_text(call, 1, &right);
    for (size_t index = 0; index < MIN(left.count, right.count); index++) {
        if (left.bytes[index] != right.bytes[index])
            return result_number(call, left.bytes[index] < right.bytes[index] ? -1 : 1);
        if (index + 1 == limit || (stops_at_zero && !left.bytes[index])) return result_number(call, 0);
    }
    if (limit != 1 && !(stops_at_zero && (!left.length || !right.length))) return NO_VALUE;
    Value first = first_byte(call, 0);
    return build_binary(call->builder, OP_SUB, first, first_byte(call, 1));
}

static Value simplify_strcmp(const Call *call) {
    return compare_memory(call, SIZE_MAX, true);
}

static Value simplify_strncmp(const Call *call) {
    return size_argument(call, 2) == SIZE_MAX ? NO_VALUE : compare_memory(call, size_argument(call, 2), true);
}

static Value simplify_memcmp(const Call *call) {
    size_t size = size_argument(call, 2);
    Value result = size == SIZE_MAX ? NO_VALUE : compare_memory(call, size, false);
    const Target *target = call->function->target;
    if (result.index || (size != 2 && size != 4) || !target->allows_unaligned_access || !is_tested_for_zero(call))
        return result;
    Type type = integer_type((unsigned)size * 8);
    Value left = build(call->builder, make_load(type, call->arguments[0], 1));
    Value right = build(call->builder, make_load(type, call->arguments[1], 1));
    return build_cast(call->builder, OP_ZEXT, call->type, build_compare(call->builder, ICMP_NE, left, right));
}

static Value search_result(const Call *call, const Text *text, const uint8_t *found) {
    return found ? build_offset(call->builder, call->arguments[0], found - text->bytes, 0)
                 : zero_constant(call->function, call->type);
}

static Value search_string(const Call *call, bool finds_last) {
    Text text;
    read_text(call, 0, &text);
    if (text.length == SIZE_MAX || size_argument(call, 1) == SIZE_MAX) return NO_VALUE;
    int wanted = (uint8_t)size_argument(call, 1);
    const char *string = (const char *)text.bytes;
    return search_result(call, &text, (const uint8_t *)(finds_last ? strrchr(string, wanted) : strchr(string, wanted)));
}

static Value simplify_strchr(const Call *call) {
    return search_string(call, false);
}

static Value simplify_strrchr(const Call *call) {
    return search_string(call, true);
}

static Value simplify_memchr(const Call *call) {
    size_t size = size_argument(call, 2);
    if (!size) return zero_constant(call->function, call->type);
    Text text;
    read_text(call, 0, &text);
    if (size > text.count || size_argument(call, 1) == SIZE_MAX) return NO_VALUE;
    return search_result(call, &text, memchr(text.bytes, (uint8_t)size_argument(call, 1), size));
}

// Copies a constant string with its zero. Returns its length, or SIZE_MAX if it did nothing.
static size_t copy_string(const Call *call, unsigned position) {
    size_t length = string_length(call, position);
    if (length != SIZE_MAX) transfer(call, OP_MEMCPY, call->arguments[position], size_constant(call, length + 1));
    return length;
}

static Value simplify_strcpy(const Call *call) {
    // With a size to load, the copy is longer than the call unless it is one access.
    if (optimizes_for_size(call->function) && string_length(call, 1) > 3) return NO_VALUE;
    return copy_string(call, 1) == SIZE_MAX ? NO_VALUE : call->arguments[0];
}

static Value simplify_stpcpy(const Call *call) {
    size_t length = copy_string(call, 1);
    return length == SIZE_MAX ? NO_VALUE : build_offset(call->builder, call->arguments[0], (int64_t)length, 0);
}

static Value simplify_strncpy(const Call *call) {
    size_t size = size_argument(call, 2);
    size_t length = string_length(call, 1);
    if (!size) return call->arguments[0];
    if (!length) return transfer(call, OP_MEMSET, zero_constant(call->function, TYPE_I8), call->arguments[2]);
    return length != SIZE_MAX && size <= length + 1 ? transfer(call, OP_MEMCPY, call->arguments[1], call->arguments[2])
                                                    : NO_VALUE;
}

static Value simplify_strcat(const Call *call) {
    return string_length(call, 1) ? NO_VALUE : call->arguments[0];
}

// A checked variant's fourth argument is the destination's size, or all ones if that is unknown.
static bool is_unchecked(const Call *call) {
    if (call->count == 3) return true;
    size_t room = size_argument(call, 3);
    return is_integer_constant(call->function, call->arguments[3]) &&
           (room == low_mask(type_width(call->size_type)) || size_argument(call, 2) <= room);
}

static Value simplify_memcpy(const Call *call) {
    return is_unchecked(call) ? transfer(call, OP_MEMCPY, call->arguments[1], call->arguments[2]) : NO_VALUE;
}

static Value simplify_memmove(const Call *call) {
    return is_unchecked(call) ? transfer(call, OP_MEMMOVE, call->arguments[1], call->arguments[2]) : NO_VALUE;
}

static Value simplify_memset(const Call *call) {
    if (!is_unchecked(call)) return NO_VALUE;
    return transfer(call, OP_MEMSET, build_cast(call->builder, OP_TRUNC, TYPE_I8, call->arguments[1]),
                    call->arguments[2]);
}

static Value simplify_free(const Call *call) {
    return is_zero_constant(call->function, call->arguments[0]) ? discard(call->function, call->value) : NO_VALUE;
}

static Value simplify_abs(const Call *call) {
    return build(call->builder, (Instruction){OP_ABS, .flags = FLAG_EDGE_POISON, .type = call->type,
                                              .operands = {call->arguments[0]}});
}

static Value simplify_isdigit(const Call *call) {
    Value digit = build_with_constant(call->builder, OP_ADD, call->arguments[0], -'0');
    return build_cast(call->builder, OP_ZEXT, call->type,
                      build_compare(call->builder, ICMP_ULT, digit, result_number(call, 10)));
}

// Whether the argument is the constant string `expected`, or with null one that holds no conversion.
static bool is_format(const Call *call, unsigned position, const char *expected) {
    Text text;
    read_text(call, position, &text);
    if (text.length == SIZE_MAX) return false;
    return expected ? strcmp((const char *)text.bytes, expected) == 0 : !strchr((const char *)text.bytes, '%');
}

static bool last_argument_is(const Call *call, uint32_t count, Type type) {
    return call->count == count && SAME(type_of(call->function, call->arguments[count - 1]), type);
}

static Value simplify_printf(const Call *call) {
    if (is_format(call, 0, "")) return result_number(call, 0);
    if (is_format(call, 0, "%s\n") && last_argument_is(call, 2, TYPE_POINTER))
        return call_instead(call, "puts", &call->arguments[1], 1);
    if (is_format(call, 0, "%c") && last_argument_is(call, 2, TYPE_I32))
        return call_instead(call, "putchar", &call->arguments[1], 1);
    Text text;
    read_text(call, 0, &text);
    if (text.length != 1 || text.bytes[0] == '%') return NO_VALUE;
    Value character = result_number(call, text.bytes[0]);
    return call_instead(call, "putchar", &character, 1);
}

static Value simplify_sprintf(const Call *call) {
    unsigned source = is_format(call, 1, NULL)                                              ? 1
                      : is_format(call, 1, "%s") && last_argument_is(call, 3, TYPE_POINTER) ? 2
                                                                                            : 0;
    size_t length = source ? copy_string(call, source) : SIZE_MAX;
    return length == SIZE_MAX ? NO_VALUE : result_number(call, (int64_t)length);
}

// Only the cases that round at most once, so that the host's library does not matter. As in LLVM, an overflow then
// leaves errno alone.
static Value simplify_pow(const Call *call) {
    Function *function = call->function;
    Value base = call->arguments[0];
    Value exponent = call->arguments[1];
    if (opcode_of(function, exponent) != OP_FLOAT_CONSTANT || !is_evaluable_float(call->type)) return NO_VALUE;
    double power = float_number(call->type, constant_bits(function, exponent));
    Value one = float_constant(function, call->type, float_bits(call->type, 1));
    if (power == 0 || power == 1) return power == 0 ? one : base;
    unsigned flags = instruction_of(function, call->value)->flags & PROMISE_FLAGS;
    if (power == 2) return build_flagged(call->builder, OP_FMUL, flags, base, base);
    return power == -1 ? build_flagged(call->builder, OP_FDIV, flags, one, base) : NO_VALUE;
}

// Whether the number is not below zero; it may be a NaN.
static bool is_never_negative(const Function *function, Value value, unsigned depth) {
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_FLOAT_CONSTANT) return constant_signed(function, value) >= 0;
    if (opcode == OP_FABS || opcode == OP_UITOFP || opcode == OP_SQRT) return true;
    if (!depth-- || !opcode_has(opcode, TRAIT_PURE)) return false;
    Value left = operand(function, value, 0);
    if (opcode == OP_FPEXT || opcode == OP_FPTRUNC) return is_never_negative(function, left, depth);
    bool has_addend = opcode == OP_FMA || opcode == OP_FMULADD;
    if (opcode != OP_FADD && opcode != OP_FMUL && !has_addend) return false;
    if (has_addend && !is_never_negative(function, operand(function, value, 2), depth)) return false;
    Value right = operand(function, value, 1);
    return (SAME(left, right) && opcode != OP_FADD) ||
           (is_never_negative(function, left, depth) && is_never_negative(function, right, depth));
}

// Only a negative argument sets errno.
static Value simplify_sqrt(const Call *call) {
    enum { DEEPEST_SUM = 5 };
    Value argument = call->arguments[0];
    if (may_write_memory(call->function, call->value) && !is_never_negative(call->function, argument, DEEPEST_SUM))
        return NO_VALUE;
    return build_unary(call->builder, OP_SQRT, argument);
}

typedef struct {
    const char *name;
    const char *prototype; // the result, then the parameters: pointer, size, int, long long, double, float, void
    Value (*simplify)(const Call *call);
    Opcode opcode; // for a function that is just that
} LibraryFunction;

// By name.
static const LibraryFunction LIBRARY[] = {
    {"__memcpy_chk", "pppss", simplify_memcpy},
    {"__memmove_chk", "pppss", simplify_memmove},
    {"__memset_chk", "ppiss", simplify_memset},
    {"abs", "ii", simplify_abs},
    {"bcmp", "ipps", simplify_memcmp},
    {"calloc", "pss"},
    {"ceil", "dd", .opcode = OP_CEIL},
    {"ceilf", "ff", .opcode = OP_CEIL},
    {"copysign", "ddd", .opcode = OP_COPYSIGN},
    {"copysignf", "fff", .opcode = OP_COPYSIGN},
    {"fabs", "dd", .opcode = OP_FABS},
    {"fabsf", "ff", .opcode = OP_FABS},
    {"floor", "dd", .opcode = OP_FLOOR},
    {"floorf", "ff", .opcode = OP_FLOOR},
    {"fmax", "ddd", .opcode = OP_MAXNUM},
    {"fmaxf", "fff", .opcode = OP_MAXNUM},
    {"fmin", "ddd", .opcode = OP_MINNUM},
    {"fminf", "fff", .opcode = OP_MINNUM},
    {"free", "vp", simplify_free},
    {"isdigit", "ii", simplify_isdigit},
    {"labs", "ss", simplify_abs},
    {"llabs", "ll", simplify_abs},
    {"malloc", "ps"},
    {"memchr", "ppis", simplify_memchr},
    {"memcmp", "ipps", simplify_memcmp},
    {"memcpy", "ppps", simplify_memcpy},
    {"memmove", "ppps", simplify_memmove},
    {"memset", "ppis", simplify_memset},
    {"nearbyint", "dd", .opcode = OP_NEARBYINT},
    {"nearbyintf", "ff", .opcode = OP_NEARBYINT},
    {"pow", "ddd", simplify_pow},
    {"powf", "fff", simplify_pow},
    {"printf", "ip", simplify_printf},
    {"rint", "dd", .opcode = OP_RINT},
    {"rintf", "ff", .opcode = OP_RINT},
    {"round", "dd", .opcode = OP_ROUND},
    {"roundf", "ff", .opcode = OP_ROUND},
    {"sprintf", "ipp", simplify_sprintf},
    {"sqrt", "dd", simplify_sqrt},
    {"sqrtf", "ff", simplify_sqrt},
    {"stpcpy", "ppp", simplify_stpcpy},
    {"strcat", "ppp", simplify_strcat},
    {"strchr", "ppi", simplify_strchr},
    {"strcmp", "ipp", simplify_strcmp},
    {"strcpy", "ppp", simplify_strcpy},
    {"strlen", "sp", simplify_strlen},
    {"strncmp", "ipps", simplify_strncmp},
    {"strncpy", "ppps", simplify_strncpy},
    {"strrchr", "ppi", simplify_strrchr},
    {"trunc", "dd", .opcode = OP_FTRUNC},
    {"truncf", "ff", .opcode = OP_FTRUNC},
};

static int compare_with_entry(const void *name, const void *entry) {
    return strcmp(name, ((const LibraryFunction *)entry)->name);
}

static Type prototype_type(const Function *function, char letter) {
    switch (letter) {
    case 'p': return TYPE_POINTER;
    case 's': return offset_type(function->module, TYPE_POINTER);
    case 'i': return TYPE_I32;
    case 'l': return TYPE_I64;
    case 'd': return TYPE_DOUBLE;
    case 'f': return TYPE_FLOAT;
    default: return TYPE_VOID;
    }
}

static const LibraryFunction *library_function(const Function *function, Value call) {
    const Symbol *callee = direct_callee(function, call);
    if (!callee || callee->intrinsic || symbol_is_local(callee) ||
        function_has(function, FUNCTION_NO_BUILTINS | FUNCTION_STRICTFP))
        return NULL;
    if (callee->is_definition && callee->linkage != LINKAGE_AVAILABLE_EXTERNALLY) return NULL;
    const LibraryFunction *entry =
        bsearch(callee->name.data, LIBRARY, COUNT_OF(LIBRARY), sizeof *LIBRARY, compare_with_entry);
    const Signature *signature = call_signature(function, call);
    if (!entry || (signature->attributes.flags | callee->signature->attributes.flags) & FUNCTION_NOBUILTIN ||
        signature->fixed_count != strlen(entry->prototype) - 1 || signature->count > MOST_ARGUMENTS ||
        !SAME(signature->result.type, prototype_type(function, entry->prototype[0])))
        return NULL;
    for (uint32_t position = 0; position < signature->fixed_count; position++)
        if (!SAME(signature->parameters[position].type, prototype_type(function, entry->prototype[position + 1])))
            return NULL;
    return entry;
}

bool is_library_square_root(const Function *function, Value call) {
    const LibraryFunction *entry = library_function(function, call);
    return entry && entry->simplify == simplify_sqrt;
}

int64_t allocated_size(const Function *function, Value call) {
    const LibraryFunction *entry = library_function(function, call);
    if (!entry || !string_ends_with(string_from(entry->name), STRING("alloc"))) return -1;
    int64_t size = 1;
    for (uint32_t position = 0; position < call_argument_count(function, call); position++) {
        Value factor = call_argument(function, call, position);
        if (!is_integer_constant(function, factor) ||
            __builtin_mul_overflow(size, constant_bits(function, factor), &size))
            return -1;
    }
    return size;
}

Value combine_library_call(Builder *builder, Value value) {
    static const LibraryFunction POW = {.simplify = simplify_pow};
    Function *function = builder->function;
    const LibraryFunction *entry =
        called_intrinsic(function, value) == INTRINSIC_POW ? &POW : library_function(function, value);
    if (!entry || (!entry->simplify && !entry->opcode)) return NO_VALUE;
    Call call = {builder,
                 function,
                 value,
                 type_of(function, value),
                 prototype_type(function, 's'),
                 call_argument_count(function, value)};
    for (uint32_t position = 0; position < call.count; position++)
        call.arguments[position] = call_argument(function, value, position);
    uint16_t flags = instruction_of(function, value)->flags & PROMISE_FLAGS;
    return entry->simplify ? entry->simplify(&call)
                           : build(builder, (Instruction){(uint8_t)entry->opcode, 0, flags, call.type,
                                                          .operands = {call.arguments[0], call.arguments[1]}});
}
