// AAPCS, for arguments as LLVM's front ends shape them. They have applied the C rules already: a small struct arrives
// as an array of words, a large one as byval, and a homogeneous float aggregate as itself. So each scalar in a type
// takes its own place, and only arrays, homogeneous aggregates and byval objects are treated as wholes. The letters in
// comments name the standard's rules.
#include "arch/arm/lower/convention.h"

#include "codegen/legalize/legalize.h"

enum { CORE_REGISTERS = 4, SINGLE_REGISTERS = 16, MOST_HOMOGENEOUS_MEMBERS = 4 };

typedef struct {
    Type type;
    uint64_t offset;
} Scalar;

typedef struct {
    const Function *function;
    ArmAssignment made;
    VECTOR(Scalar) scalars; // of the current parameter
    uint32_t parameter, part;
    bool uses_vfp;
    uint32_t taken_singles;
} Assigner;

static bool is_vfp_variant(const Function *function, const Signature *signature) {
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    bool is_possible = arm_uses_vfp(subtarget) && !signature->is_variadic;
    switch (signature->convention) {
    case CONVENTION_C:
    case CONVENTION_COLD: return is_possible && subtarget->is_hard_float;
    case CONVENTION_FAST:
    case CONVENTION_ARM_AAPCS_VFP: return is_possible;
    case CONVENTION_ARM_AAPCS: return false;
    case CONVENTION_ARM_APCS: fail_input("the calling convention arm_apcscc is not supported");
    default: fail_input("the calling convention numbered %u is not supported", signature->convention);
    }
}

static void collect_scalars(Assigner *assigner, Type type, uint64_t offset) {
    const Module *module = assigner->function->module;
    if (type_is_vector(type)) {
        for (unsigned lane = 0; lane < type_lanes(type); lane++)
            collect_scalars(assigner, lane_type(type), offset + lane * type_size(module, lane_type(type)));
    } else if (type_is_aggregate(type)) {
        for (uint64_t index = 0; type_size(module, type) && index < type_member_count(module, type); index++) {
            Field field = type_member(module, type, index);
            collect_scalars(assigner, field.type, offset + field.offset);
        }
    } else if (!type_is_void(type)) {
        vector_push(assigner->function->scratch, &assigner->scalars, (Scalar){type, offset});
    }
}

static uint32_t word_count(Type scalar) {
    return type_is_pointer(scalar) ? 1 : (type_width(scalar) + 31) / 32;
}

static bool is_in_float_register(const Assigner *assigner, Type scalar) {
    return type_is_float(scalar) && is_register_type(assigner->function, scalar);
}

static bool is_vfp_candidate(const Assigner *assigner, Type scalar) {
    return assigner->uses_vfp && type_is_float(scalar) && type_width(scalar) <= 64;
}

static void add_piece(Assigner *assigner, ArmPiece piece) {
    piece.parameter = assigner->parameter;
    piece.part = assigner->part;
    assigner->part += piece.kind == ARM_PIECE_JOINED ? 2 : 1;
    vector_push(assigner->function->scratch, &assigner->made.pieces, piece);
}

static void align_stack(Assigner *assigner, uint32_t alignment) {
    assigner->made.memory_size = (uint32_t)align_up(assigner->made.memory_size, alignment);
}

static void add_stack_piece(Assigner *assigner, Type type) {
    add_piece(assigner, (ArmPiece){.type = type, .offset = assigner->made.memory_size});
    assigner->made.memory_size += type_width(type) / 8;
}

static void place_on_stack(Assigner *assigner, Type scalar) {
    align_stack(assigner, word_count(scalar) > 1 ? 8 : 4);
    if (is_in_float_register(assigner, scalar))
        add_stack_piece(assigner, scalar);
    else
        for (uint32_t word = 0; word < word_count(scalar); word++) add_stack_piece(assigner, TYPE_I32);
}

// C.3, and C.5: only the first argument that reaches the stack may be split.
static void start_core_argument(Assigner *assigner, uint64_t words, uint32_t alignment) {
    ArmAssignment *made = &assigner->made;
    if (alignment > 4) made->core_count += made->core_count % 2;
    if (made->memory_size && made->core_count + words > CORE_REGISTERS) made->core_count = CORE_REGISTERS;
    if (made->core_count == CORE_REGISTERS) align_stack(assigner, alignment > 4 ? 8 : 4);
}

static void place_in_core(Assigner *assigner, Type scalar) {
    ArmAssignment *made = &assigner->made;
    uint32_t words = word_count(scalar);
    start_core_argument(assigner, words, words > 1 ? 8 : 4);
    if (made->core_count == CORE_REGISTERS) {
        place_on_stack(assigner, scalar);
    } else if (words == 2 && is_in_float_register(assigner, scalar)) {
        add_piece(assigner, (ArmPiece){.kind = ARM_PIECE_SPLIT, .reg = (uint8_t)(ARM_R0 + made->core_count)});
        made->core_count += 2;
    } else {
        for (; words && made->core_count < CORE_REGISTERS; words--)
            add_piece(assigner, (ArmPiece){.reg = (uint8_t)(ARM_R0 + made->core_count++)});
        while (words--) add_stack_piece(assigner, TYPE_I32);
    }
}

// C.1 and C.2: the lowest free run of registers, or else the stack, after which no register is filled any more.
static void place_in_vfp(Assigner *assigner, Type scalar, uint32_t count, uint32_t stack_alignment) {
    uint32_t width = word_count(scalar), run = (uint32_t)low_mask(width * count), first = 0;
    while (first + width * count <= SINGLE_REGISTERS && assigner->taken_singles & run << first) first += width;
    if (first + width * count > SINGLE_REGISTERS) {
        assigner->taken_singles = UINT32_MAX;
        align_stack(assigner, stack_alignment > 4 ? 8 : 4);
        while (count--) place_on_stack(assigner, scalar);
        return;
    }
    assigner->taken_singles |= run << first;
    ArmPieceKind kind = width == 2 && !is_in_float_register(assigner, scalar) ? ARM_PIECE_JOINED : ARM_PIECE_PLAIN;
    for (; count--; first += width)
        add_piece(assigner,
                  (ArmPiece){.kind = kind, .reg = (uint8_t)(width == 2 ? ARM_D0 + first / 2 : ARM_S0 + first)});
}

static bool is_homogeneous(const Assigner *assigner) {
    FOR_EACH(scalar, &assigner->scalars)
        if (!SAME(scalar->type, assigner->scalars.items[0].type) || !is_vfp_candidate(assigner, scalar->type))
            return false;
    return assigner->scalars.count <= MOST_HOMOGENEOUS_MEMBERS;
}

static void place_byval(Assigner *assigner, const Parameter *parameter) {
    const Module *module = assigner->function->module;
    ArmAssignment *made = &assigner->made;
    uint64_t size = type_size(module, parameter->pointee), words = (size + 3) / 4;
    if (size + made->memory_size > INT32_MAX) fail_input("arguments of 2 GiB or more are too large");
    start_core_argument(assigner, words,
                        parameter->alignment ? parameter->alignment : type_alignment(module, parameter->pointee));
    uint32_t count = (uint32_t)MIN(words, CORE_REGISTERS - made->core_count);
    add_piece(assigner, (ArmPiece){.kind = ARM_PIECE_BYVAL,
                                   .reg = count ? (uint8_t)(ARM_R0 + made->core_count) : 0,
                                   .register_count = (uint8_t)count,
                                   .offset = made->memory_size,
                                   .size = (uint32_t)size});
    made->core_count += count;
    made->memory_size += 4 * (uint32_t)(words - count);
}

static void place_parameter(Assigner *assigner, const Parameter *parameter) {
    const Module *module = assigner->function->module;
    if (parameter->flags & PARAMETER_UNSUPPORTED_ABI) {
        String spelling = interned_string(module, parameter->other);
        fail_input("the parameter attribute '%.*s' is not supported", STRING_ARGUMENTS(spelling));
    }
    assigner->part = assigner->scalars.count = 0;
    if (parameter->flags & PARAMETER_BYVAL) return place_byval(assigner, parameter);
    if (parameter->flags & PARAMETER_NEST) return add_piece(assigner, (ArmPiece){.reg = ARM_R12});
    collect_scalars(assigner, parameter->type, 0);
    if (!assigner->scalars.count) return;
    Type first = assigner->scalars.items[0].type;
    if (is_homogeneous(assigner))
        return place_in_vfp(assigner, first, assigner->scalars.count, parameter->stack_alignment);
    if (type_kind(parameter->type) == KIND_ARRAY && !is_vfp_candidate(assigner, first)) {
        start_core_argument(assigner, assigner->scalars.count * word_count(first),
                            MAX(type_alignment(module, parameter->type), parameter->stack_alignment));
    }
    FOR_EACH(scalar, &assigner->scalars) {
        if (is_vfp_candidate(assigner, scalar->type))
            place_in_vfp(assigner, scalar->type, 1, 0);
        else
            place_in_core(assigner, scalar->type);
    }
}

static void lay_out_in_memory(Assigner *assigner) {
    const Module *module = assigner->function->module;
    ArmAssignment *made = &assigner->made;
    *made = (ArmAssignment){.is_in_memory = true};
    assigner->part = 0;
    FOR_EACH(scalar, &assigner->scalars) {
        uint64_t size = type_size(module, scalar->type);
        made->memory_size = (uint32_t)align_up(MAX(made->memory_size, scalar->offset), MIN(size, 4));
        if (is_in_float_register(assigner, scalar->type) || size < 4)
            add_stack_piece(assigner, size < 4 ? integer_type(8 * (unsigned)size) : scalar->type);
        else
            for (uint32_t word = 0; word < word_count(scalar->type); word++) add_stack_piece(assigner, TYPE_I32);
    }
}

// A result goes where it would as the first argument, unless some of it would then be on the stack.
ArmAssignment arm_assign_results(const Function *function, const Signature *signature) {
    Assigner assigner = {function, .uses_vfp = is_vfp_variant(function, signature)};
    place_parameter(&assigner, &signature->result);
    if (assigner.made.memory_size) lay_out_in_memory(&assigner);
    return assigner.made;
}

ArmAssignment arm_assign_parameters(const Function *function, const Signature *signature, bool has_result_address) {
    Assigner assigner = {function, {.core_count = has_result_address}, .uses_vfp = is_vfp_variant(function, signature)};
    for (; assigner.parameter < signature->count; assigner.parameter++)
        place_parameter(&assigner, &signature->parameters[assigner.parameter]);
    return assigner.made;
}
