// The rules for one instruction: the types of its operands and result, and its flags and details.
#include "ir/effects.h"
#include "ir/intrinsics.h"
#include "ir/verify.h"

#define REQUIRE(condition, message)                                                                                    \
    do {                                                                                                               \
        if (UNLIKELY(!(condition))) return message;                                                                    \
    } while (0)

static Type operand_type(const Function *function, Value value, uint32_t position) {
    return type_of(function, operand(function, value, position));
}

// Both scalars, or vectors of one length.
static bool have_same_shape(Type a, Type b) {
    return type_lanes(a) == type_lanes(b) && type_is_scalable(a) == type_is_scalable(b);
}

static bool is_boolean_for(Type boolean, Type shape) {
    return type_has_integers(boolean) && type_width(boolean) == 1 && have_same_shape(boolean, shape);
}

static bool has_size(Type type) {
    return (!type_is_void(type) && type_kind(type) < KIND_TOKEN) || type_is_aggregate(type);
}

static const char *uniform_fault(const Function *function, Value value, bool is_suitable) {
    REQUIRE(is_suitable, "it does not work on this type");
    Instruction *instruction = instruction_of(function, value);
    for (unsigned position = 0; position < OPCODE_INFO[instruction->opcode].operand_count; position++)
        REQUIRE(SAME(type_of(function, instruction->operands[position]), instruction->type),
                "the operands must have the result's type");
    return NULL;
}

static const char *comparison_fault(const Function *function, Value value) {
    const Instruction *instruction = instruction_of(function, value);
    Type type = operand_type(function, value, 0);
    REQUIRE(SAME(type, operand_type(function, value, 1)), "the operands must have one type");
    if (instruction->opcode == OP_FCMP) {
        REQUIRE(type_has_floats(type), "the operands must be floats");
        REQUIRE(instruction->detail <= FCMP_TRUE, "there is no such predicate");
    } else if (instruction->opcode == OP_ICMP) {
        REQUIRE(type_has_integers(type) || type_has_pointers(type), "the operands must be integers or pointers");
        unsigned predicate = instruction->detail;
        REQUIRE((predicate >= ICMP_EQ && predicate <= ICMP_NE) || (predicate >= ICMP_SGT && predicate <= ICMP_SLE),
                "there is no such predicate");
    } else {
        REQUIRE(type_has_integers(type), "the operands must be integers");
    }
    if (instruction->opcode == OP_SCMP || instruction->opcode == OP_UCMP)
        REQUIRE(type_has_integers(instruction->type) && type_width(instruction->type) > 1 &&
                    have_same_shape(instruction->type, type),
                "the result must be an integer of two bits or more for each lane");
    else
        REQUIRE(is_boolean_for(instruction->type, type), "the result must be an i1 for each lane");
    return NULL;
}

static bool is_valid_bitcast(const Module *module, Type from, Type to) {
    if (type_has_pointers(from) || type_has_pointers(to))
        return type_has_pointers(from) && type_has_pointers(to) && SAME(lane_type(from), lane_type(to)) &&
               MAX(type_lanes(from), 1U) == MAX(type_lanes(to), 1U);
    return has_size(from) && has_size(to) && !type_is_aggregate(from) && !type_is_aggregate(to) &&
           type_bits(module, from) == type_bits(module, to) && type_is_scalable(from) == type_is_scalable(to);
}

static bool is_valid_cast(const Module *module, Opcode opcode, Type from, Type to) {
    if (opcode == OP_BITCAST) return is_valid_bitcast(module, from, to);
    if (!have_same_shape(from, to)) return false;
    switch (opcode) {
    case OP_TRUNC: return type_has_integers(from) && type_has_integers(to) && type_width(from) > type_width(to);
    case OP_ZEXT:
    case OP_SEXT: return type_has_integers(from) && type_has_integers(to) && type_width(from) < type_width(to);
    case OP_FPTRUNC: return type_has_floats(from) && type_has_floats(to) && type_width(from) > type_width(to);
    case OP_FPEXT: return type_has_floats(from) && type_has_floats(to) && type_width(from) < type_width(to);
    case OP_UITOFP:
    case OP_SITOFP: return type_has_integers(from) && type_has_floats(to);
    case OP_PTRTOINT: return type_has_pointers(from) && type_has_integers(to);
    case OP_INTTOPTR: return type_has_integers(from) && type_has_pointers(to);
    case OP_ADDRSPACECAST: return type_has_pointers(from) && type_has_pointers(to) && !SAME(from, to);
    default: return type_has_floats(from) && type_has_integers(to);
    }
}

static const char *member_fault(const Function *function, Value value) {
    const Instruction *instruction = instruction_of(function, value);
    const Module *module = function->module;
    Type whole = operand_type(function, value, 0);
    bool inserts = instruction->opcode == OP_INSERT_VALUE || instruction->opcode == OP_INSERT_ELEMENT;
    uint64_t index = 0;
    if (instruction->opcode == OP_EXTRACT_VALUE || instruction->opcode == OP_INSERT_VALUE) {
        index = instruction->extra;
        REQUIRE(type_is_aggregate(whole) && index < type_member_count(module, whole), "the index names no member");
    } else {
        REQUIRE(type_is_vector(whole), "the first operand must be a vector");
        REQUIRE(type_is_integer(operand_type(function, value, inserts ? 2 : 1)), "the index must be an integer");
    }
    Type member = inserts ? operand_type(function, value, 1) : instruction->type;
    REQUIRE(SAME(member, type_member(module, whole, index).type), "the member has the wrong type");
    REQUIRE(!inserts || SAME(instruction->type, whole), "the result has the wrong type");
    return NULL;
}

static const char *shuffle_fault(const Function *function, Value value) {
    Type type = type_of(function, value);
    Type source = operand_type(function, value, 0);
    REQUIRE(type_is_vector(source) && SAME(source, operand_type(function, value, 1)),
            "the operands must be vectors of one type");
    REQUIRE(type_is_vector(type) && SAME(lane_type(type), lane_type(source)) &&
                type_is_scalable(type) == type_is_scalable(source),
            "the result has the wrong type");
    String mask = interned_string(function->module, (Interned){instruction_of(function, value)->extra});
    REQUIRE(mask.length == type_lanes(type) * sizeof(int32_t), "the mask has the wrong length");
    const int32_t *lanes = extra_data(function, value);
    for (unsigned lane = 0; lane < type_lanes(type); lane++)
        REQUIRE(lanes[lane] >= -1 && lanes[lane] < 2 * (int32_t)type_lanes(source),
                "the mask names a lane that does not exist");
    return NULL;
}

static NEVER_INLINE const char *atomic_fault(const Function *function, const Instruction *access, Type type) {
    Ordering ordering = access_ordering(access);
    REQUIRE(ordering <= ORDERING_SEQUENTIAL, "there is no such ordering");
    uint64_t bits = type_is_aggregate(type) ? 0 : type_bits(function->module, type);
    REQUIRE(bits >= 8 && is_power_of_two(bits), "an atomic access must have a size in bytes that is a power of two");
    switch (access->opcode) {
    case OP_LOAD:
        REQUIRE(ordering != ORDERING_RELEASE && ordering != ORDERING_ACQUIRE_RELEASE, "a load cannot release");
        break;
    case OP_STORE:
        REQUIRE(ordering != ORDERING_ACQUIRE && ordering != ORDERING_ACQUIRE_RELEASE, "a store cannot acquire");
        break;
    case OP_CMPXCHG:
        REQUIRE(type_is_integer(type) || type_is_pointer(type), "it exchanges only integers and pointers");
        REQUIRE(SAME(type, type_of(function, access->operands[2])), "the two values must have one type");
        Ordering failure = failure_ordering(access);
        REQUIRE(ordering > ORDERING_UNORDERED &&
                    (failure == ORDERING_MONOTONIC || failure == ORDERING_ACQUIRE || failure == ORDERING_SEQUENTIAL),
                "it cannot have these orderings");
        break;
    default:
        REQUIRE(ordering > ORDERING_UNORDERED && access->extra < ATOMIC_OPERATION_COUNT,
                "it cannot have this ordering or operation");
        bool is_float =
            (access->extra >= ATOMIC_FADD && access->extra <= ATOMIC_FMIN) || access->extra >= ATOMIC_FMAXIMUM;
        REQUIRE(access->extra == ATOMIC_XCHG || (is_float ? type_has_floats(type) : type_is_integer(type)),
                "its operation does not work on this type");
    }
    return NULL;
}

static inline const char *access_fault(const Function *function, const Instruction *access) {
    REQUIRE(type_is_pointer(type_of(function, access->operands[0])), "the address must be a pointer");
    Type type = access->opcode == OP_LOAD ? access->type : type_of(function, access->operands[1]);
    REQUIRE(has_size(type), "the value must have a size");
    return access_ordering(access) || access->opcode > OP_STORE ? atomic_fault(function, access, type) : NULL;
}

static bool fits_shape(const Function *function, Value call, char letter, Value value) {
    Type type = type_of(function, value);
    switch (letter) {
    case 'v': return type_is_void(type);
    case 'i': return type_has_integers(type);
    case 'I': return type_is_integer(type);
    case 'h': return SAME(type, TYPE_I16);
    case 'l': return SAME(type, TYPE_I64);
    case 'f': return type_has_floats(type);
    case 'p': return type_is_pointer(type);
    case 'b': return is_boolean_for(type, type);
    case 'w': return SAME(type, TYPE_I32);
    case 'm': return opcode_of(function, value) == OP_METADATA;
    case 's': return type_kind(type) == KIND_STRUCT && type_member_count(function->module, type) == 2;
    case 'V': return type_is_vector(type);
    case '#': return type_is_integer(type) && is_integer_constant(function, value);
    case '=': return SAME(type, type_of(function, call));
    case '~': return SAME(type, type_of(function, call_argument(function, call, 0)));
    default: return true;
    }
}

// An exponent or a scale may be one scalar for all lanes.
static const char *lane_count_fault(const Function *function, Value call) {
    uint32_t lanes = type_lanes(type_of(function, call_argument(function, call, 0)));
    REQUIRE(type_is_aggregate(type_of(function, call)) || type_lanes(type_of(function, call)) == lanes,
            "the intrinsic's result has the wrong number of lanes");
    FOR_EACH_OPERAND(input, function, call)
        REQUIRE(!type_is_vector(type_of(function, input)) || type_lanes(type_of(function, input)) == lanes,
                "the intrinsic's arguments differ in their numbers of lanes");
    return NULL;
}

static const char *masked_access_fault(const Function *function, Value call) {
    uint32_t count = call_argument_count(function, call);
    REQUIRE(count == 3 || count == 4, "the intrinsic has the wrong number of arguments");
    MaskedAccess access = masked_access_of(function, call);
    Type result = type_of(function, call), data = type_of(function, access.data);
    Type addresses = type_of(function, access.addresses);
    REQUIRE(type_is_void(result) || SAME(data, result), "the intrinsic's result has the wrong type");
    REQUIRE(is_boolean_for(type_of(function, access.mask), data), "the mask must have an i1 for each lane");
    REQUIRE(type_is_pointer(addresses) || (type_has_pointers(addresses) && have_same_shape(addresses, data)),
            "there must be one address, or one for each lane");
    return NULL;
}

static const char *two_results_fault(const Function *function, Value call, Intrinsic intrinsic) {
    Type input = type_of(function, call_argument(function, call, 0));
    Type first = type_member(function->module, type_of(function, call), 0).type;
    Type second = type_member(function->module, type_of(function, call), 1).type;
    bool is_exponent = type_has_integers(second) && have_same_shape(second, input);
    REQUIRE(SAME(first, input) && (intrinsic == INTRINSIC_FREXP ? is_exponent : SAME(second, input)),
            "the intrinsic's result has the wrong type");
    return NULL;
}

// How the types must agree, where a shape cannot say it.
static const char *agreement_fault(const Function *function, Value call, Intrinsic intrinsic) {
    Type type = type_of(function, call);
    switch (intrinsic) {
    case INTRINSIC_MASKED_LOAD ... INTRINSIC_MASKED_COMPRESSSTORE: return masked_access_fault(function, call);
    case INTRINSIC_FREXP ... INTRINSIC_MODF: return two_results_fault(function, call, intrinsic);
    case INTRINSIC_PTRMASK:
        REQUIRE(type_has_pointers(type) && have_same_shape(type, type_of(function, call_argument(function, call, 1))),
                "the intrinsic's result has the wrong type");
        return NULL;
    case INTRINSIC_GET_ACTIVE_LANE_MASK:
        REQUIRE(type_is_vector(type), "the intrinsic's result has the wrong type");
        return NULL;
    case INTRINSIC_REDUCE_FADD:
    case INTRINSIC_REDUCE_FMUL:
        REQUIRE(SAME(type, lane_type(type_of(function, call_argument(function, call, 1)))),
                "the intrinsic's result has the wrong type");
        return NULL;
    default: return intrinsic_is_lanewise(intrinsic) ? lane_count_fault(function, call) : NULL;
    }
}

static const char *intrinsic_fault(const Function *function, Value call, Intrinsic intrinsic) {
    const char *shape = intrinsic_shape(intrinsic);
    REQUIRE(fits_shape(function, call, shape[0], call), "the intrinsic's result has the wrong type");
    const char *letter = shape + 2;
    for (uint32_t position = 0; position < call_argument_count(function, call); position++) {
        REQUIRE(*letter, "the intrinsic has too many arguments");
        REQUIRE(fits_shape(function, call, *letter, call_argument(function, call, position)),
                "an argument does not suit the intrinsic");
        letter += *letter != '*';
    }
    REQUIRE(!*letter || *letter == '*', "the intrinsic has too few arguments");
    return agreement_fault(function, call, intrinsic);
}

static NEVER_INLINE const char *call_fault(const Function *function, Value call) {
    const Signature *signature = call_signature(function, call);
    REQUIRE(operand_count(function, call) == signature->count + 1,
            "the number of arguments differs from the signature's");
    REQUIRE(SAME(type_of(function, call), signature->result.type), "the result has the wrong type");
    REQUIRE(type_is_pointer(operand_type(function, call, 0)), "the callee must be a pointer");
    uint32_t intrinsic = called_intrinsic(function, call);
    for (uint32_t position = 0; position < signature->count; position++) {
        Type type = type_of(function, call_argument(function, call, position));
        REQUIRE(SAME(type, signature->parameters[position].type), "an argument has the wrong type");
        REQUIRE(intrinsic || has_size(type), "only an intrinsic can take a value that has no size");
    }
    REQUIRE(opcode_of(function, call) != OP_CALLBR ||
                opcode_of(function, operand(function, call, 0)) == OP_INLINE_ASSEMBLY,
            "the callee must be inline assembly");
    return intrinsic ? intrinsic_fault(function, call, intrinsic) : NULL;
}

static const char *return_fault(const Function *function, Value value) {
    Type type = function->symbol->signature->result.type;
    REQUIRE(operand_count(function, value) == !type_is_void(type) &&
                (type_is_void(type) || SAME(operand_type(function, value, 0), type)),
            "the value must have the function's result type");
    return NULL;
}

static const char *list_fault(const Function *function, Value value) {
    Type type = type_of(function, value);
    REQUIRE(has_size(type), "the result must have a size");
    FOR_EACH_OPERAND(input, function, value) {
        if (opcode_of(function, value) == OP_PHI)
            REQUIRE(SAME(type_of(function, input), type), "the operands must have the result's type");
        else
            REQUIRE(is_constant(function, input) && (type_is_pointer(type_of(function, input)) ||
                                                     type_kind(type_of(function, input)) == KIND_ARRAY),
                    "a clause must be a constant pointer or array");
    }
    return NULL;
}

static const char *transfer_fault(const Function *function, Value value) {
    Type source = operand_type(function, value, 1);
    REQUIRE(type_is_pointer(operand_type(function, value, 0)) && type_is_integer(operand_type(function, value, 2)) &&
                (opcode_of(function, value) == OP_MEMSET ? SAME(source, TYPE_I8) : type_is_pointer(source)),
            "an operand has the wrong type");
    return NULL;
}

static const char *unless(bool is_right, const char *fault) {
    return is_right ? NULL : fault;
}

// A forwarding entry has the type of its replacement, so operands need not be resolved for their types.
static NEVER_INLINE const char *operation_fault(const Function *function, Value value) {
    const Instruction *instruction = instruction_of(function, value);
    Opcode opcode = instruction->opcode;
    Type type = instruction->type;
    bool has_first = OPCODE_INFO[opcode].operand_count && OPCODE_INFO[opcode].operand_count != OPERAND_LIST;
    Type first = has_first ? type_of(function, instruction->operands[0]) : TYPE_VOID;
    switch (opcode) {
    case OP_ICMP:
    case OP_FCMP:
    case OP_SCMP:
    case OP_UCMP:
    case OP_SADD_OVERFLOW ... OP_UMUL_OVERFLOW: return comparison_fault(function, value);
    case OP_TRUNC ... OP_FPTOSI_SAT:
        return unless(is_valid_cast(function->module, opcode, first, type), "it cannot convert between these types");
    case OP_PTRADD:
        return unless(type_has_pointers(type) && SAME(first, type) &&
                          SAME(operand_type(function, value, 1), offset_type(function->module, type)),
                      "it needs a pointer and an offset of the pointer's width");
    case OP_BSWAP: return uniform_fault(function, value, type_has_integers(type) && type_width(type) % 16 == 0);
    case OP_FREEZE: return uniform_fault(function, value, has_size(type));
    case OP_SELECT:
        REQUIRE(SAME(first, TYPE_I1) || is_boolean_for(first, type),
                "the condition must be an i1, or one for each lane");
        return unless(has_size(type) && SAME(operand_type(function, value, 1), type) &&
                          SAME(operand_type(function, value, 2), type),
                      "the choices must have the result's type");
    case OP_PHI:
    case OP_LANDINGPAD: return list_fault(function, value);
    case OP_EXTRACT_VALUE ... OP_INSERT_ELEMENT: return member_fault(function, value);
    case OP_SHUFFLE: return shuffle_fault(function, value);
    case OP_REDUCE:
        return unless(type_is_vector(first) && SAME(lane_type(first), type) &&
                          (instruction->detail >= OP_FADD ? type_has_floats(type) : type_has_integers(type)),
                      "it needs a vector of its result's type");
    case OP_ALLOCA:
        return unless(type_is_pointer(type) && SAME(first, offset_type(function->module, type)),
                      "the size must have the pointer's width");
    case OP_MEMCPY ... OP_MEMSET: return transfer_fault(function, value);
    case OP_FENCE:
        return unless(access_ordering(instruction) >= ORDERING_ACQUIRE &&
                          access_ordering(instruction) <= ORDERING_SEQUENTIAL,
                      "it must acquire or release");
    case OP_VA_ARG:
        return unless(type_is_pointer(first) && has_size(type), "it needs a pointer, and a type with a size");
    case OP_LIFETIME_START:
    case OP_LIFETIME_END:
    case OP_INDIRECT_BRANCH: return unless(type_is_pointer(first), "the operand must be a pointer");
    case OP_ASSUME:
    case OP_BRANCH: return unless(SAME(first, TYPE_I1) && type_is_void(type), "the condition must be an i1");
    case OP_SWITCH:
        return unless(type_is_integer(first) && type_width(first) <= 64, "it needs an integer of up to 64 bits");
    case OP_RETURN: return return_fault(function, value);
    case OP_RESUME: return unless(has_size(first), "the operand must have a size");
    case OP_JUMP:
    case OP_UNREACHABLE: return NULL;
    default:
        REQUIRE(opcode >= OP_ADD && opcode <= OP_ROUNDEVEN, "it cannot stand in a block");
        return uniform_fault(function, value, opcode >= OP_FADD ? type_has_floats(type) : type_has_integers(type));
    }
}

const char *instruction_fault(const Function *function, Value value) {
    const Instruction *instruction = instruction_of(function, value);
    if (instruction->opcode >= OP_LOAD && instruction->opcode <= OP_ATOMICRMW)
        return access_fault(function, instruction);
    return opcode_has(instruction->opcode, TRAIT_CALL) ? call_fault(function, value) : operation_fault(function, value);
}
