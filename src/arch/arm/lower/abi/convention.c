// AAPCS, for arguments as LLVM's front ends shape them. They have applied the C rules already: a small struct arrives
// as an array of words, a large one as byval, and a homogeneous float aggregate as itself. So each scalar in a type
// takes its own place, and only arrays, homogeneous aggregates and byval objects are treated as wholes. The letters in
// comments name the standard's rules.
#include "arch/arm/lower/abi/convention.h"

#include "codegen/legalize/legalize.h"

enum { CORE_REGISTERS = 4, SINGLE_REGISTERS = 16, MOST_HOMOGENEOUS_MEMBERS = 4 };

typedef struct {
    Type type;
    uint64_t offset;
    bool starts_vector; // it is the first lane of one that is aligned to two words
} Scalar;

typedef struct {
    const Function *function;
    ArmAssignment made;
    VECTOR(Scalar) scalars; // of the current parameter
    uint32_t parameter, part;
    bool uses_vfp, is_result;
    uint32_t taken_singles;
    uint32_t taken_words; // the core registers of a result
    bool has_static_chain;
} Assigner;

enum { CONVENTION_SWIFT = 16, CONVENTION_FAST_TLS = 17, CONVENTION_SWIFT_TAIL = 20 };

// Floats in core registers would not reach the hard-float code on the other side, and no linker would notice.
static void refuse_floats(const Signature *signature) {
    bool has_floats = type_has_floats(signature->result.type);
    for (uint32_t position = 0; position < signature->count; position++)
        has_floats |= type_has_floats(signature->parameters[position].type);
    if (has_floats)
        fail_input("the hard-float ABI passes floats in FPU registers, which this processor lacks or cannot reach in "
                   "Thumb-1 code; name an FPU with -mfpu, or use -mfloat-abi=soft");
}

static bool is_vfp_variant(const Function *function, const Signature *signature) {
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    bool is_possible = arm_uses_vfp(subtarget) && !signature->is_variadic;
    switch (signature->convention) {
    case CONVENTION_C:
    case CONVENTION_COLD:
    case CONVENTION_FAST_TLS: // differs only on Darwin
        if (subtarget->is_hard_float && !is_possible && !signature->is_variadic && !ARM_HAS(subtarget, SOFT_FLOAT))
            refuse_floats(signature);
        return is_possible && subtarget->is_hard_float;
    case CONVENTION_FAST:
    case CONVENTION_ARM_AAPCS_VFP: return is_possible;
    case CONVENTION_ARM_AAPCS: return false;
    case CONVENTION_ARM_APCS: fail_input("the calling convention arm_apcscc is not supported");
    case CONVENTION_SWIFT:
    case CONVENTION_SWIFT_TAIL: fail_input("Swift's calling conventions are not supported");
    default: fail_input("the calling convention numbered %u is not supported", signature->convention);
    }
}

static void collect_scalars(Assigner *assigner, Type type, uint64_t offset) {
    const Module *module = assigner->function->module;
    VectorShape shape = vector_shape(assigner->function, type);
    if (shape.count) { // each register travels whole; any other vector is taken as its lanes, as LLVM takes it
        for (uint32_t part = 0; part < shape.count; part++)
            vector_push(assigner->function->scratch, &assigner->scalars,
                        (Scalar){shape.part, offset + part * type_size(module, shape.part)});
    } else if (type_is_vector(type)) {
        uint32_t first = assigner->scalars.count;
        for (unsigned lane = 0; lane < type_lanes(type); lane++)
            collect_scalars(assigner, lane_type(type), offset + lane * type_size(module, lane_type(type)));
        assigner->scalars.items[first].starts_vector = type_alignment(module, type) > 4;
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
    return ((type_has_pointers(scalar) ? 32 : type_width(scalar)) * MAX(type_lanes(scalar), 1) + 31) / 32;
}

// The type of each piece of a scalar.
static Type piece_type(const Assigner *assigner, Type scalar) {
    if (type_is_vector(scalar)) return TYPE_DOUBLE;
    return type_has_floats(scalar) && is_register_type(assigner->function, scalar) ? scalar : TYPE_I32;
}

static bool is_vfp_candidate(const Assigner *assigner, Type scalar) {
    return assigner->uses_vfp && (type_is_vector(scalar) || (type_is_float(scalar) && type_width(scalar) <= 64));
}

// Returns the words in the piece.
static uint32_t add_piece(Assigner *assigner, Type scalar, ArmPiece piece) {
    bool is_half = type_is_vector(scalar) && word_count(scalar) == 4 && !piece.type.index;
    piece.parameter = assigner->parameter;
    piece.part = assigner->part;
    piece.half = !is_half ? 0 : assigner->made.pieces.count && vector_last(&assigner->made.pieces).half == 1 ? 2 : 1;
    piece.type = piece.type.index ? piece.type : piece_type(assigner, scalar);
    assigner->part += piece.half == 1 ? 0 : piece.kind == ARM_PIECE_JOINED ? 2 : 1;
    vector_push(assigner->function->scratch, &assigner->made.pieces, piece);
    return piece.kind == ARM_PIECE_JOINED ? 2 : word_count(piece.type);
}

static void align_stack(Assigner *assigner, uint32_t alignment) {
    assigner->made.memory_size = (uint32_t)align_up(assigner->made.memory_size, alignment);
}

static void add_stack_pieces(Assigner *assigner, Type scalar, uint32_t words) {
    for (uint32_t end = assigner->made.memory_size + 4 * words; assigner->made.memory_size < end;)
        assigner->made.memory_size += 4 * add_piece(assigner, scalar, (ArmPiece){.offset = assigner->made.memory_size});
}

// C.3, and C.5: only the first argument that reaches the stack may be split.
static void start_core_argument(Assigner *assigner, uint64_t words, uint32_t alignment) {
    ArmAssignment *made = &assigner->made;
    if (alignment > 4) made->core_count += made->core_count % 2;
    if (made->memory_size && made->core_count + words > CORE_REGISTERS) made->core_count = CORE_REGISTERS;
    if (made->core_count == CORE_REGISTERS) align_stack(assigner, alignment > 4 ? 8 : 4);
}

// Returns the words in the piece.
static uint32_t add_core_piece(Assigner *assigner, Type scalar, uint32_t number) {
    ArmPieceKind kind = SAME(piece_type(assigner, scalar), TYPE_DOUBLE) ? ARM_PIECE_SPLIT : ARM_PIECE_PLAIN;
    return add_piece(assigner, scalar, (ArmPiece){.kind = kind, .reg = (uint8_t)(ARM_R0 + number)});
}

// AAPCS has no fp128, and LLVM aligns one to a word.
static uint32_t argument_alignment(const Scalar *scalar) {
    return scalar->starts_vector || (word_count(scalar->type) > 1 && !SAME(scalar->type, TYPE_FP128)) ? 8 : 4;
}

static void place_in_core(Assigner *assigner, Type scalar, uint32_t alignment) {
    ArmAssignment *made = &assigner->made;
    uint32_t words = word_count(scalar);
    start_core_argument(assigner, words, alignment);
    while (words && made->core_count < CORE_REGISTERS) {
        uint32_t taken = add_core_piece(assigner, scalar, made->core_count);
        made->core_count += taken;
        words -= taken;
    }
    add_stack_pieces(assigner, scalar, words);
}

// Takes the lowest `length` free registers in a row that start at a multiple of `step`, and returns the first. Where
// there are none, it takes all that are left and returns `limit`.
static uint32_t take_registers(uint32_t *taken, uint32_t limit, uint32_t length, uint32_t step) {
    uint32_t run = (uint32_t)low_mask(length), first = 0;
    while (first + length <= limit && *taken & run << first) first += step;
    bool fits = first + length <= limit;
    *taken |= fits ? run << first : UINT32_MAX;
    return fits ? first : limit;
}

// AAPCS returns no struct of several words in core registers, but LLVM does, and Rust's libraries rely on how. Each
// word takes the lowest free register, and only what an FPU would hold as a double starts at an even one.
static void return_in_core(Assigner *assigner, Type scalar) {
    bool has_fpu = arm_uses_vfp(arm_subtarget_of(assigner->function->target));
    uint32_t width = type_is_vector(scalar) || (SAME(scalar, TYPE_DOUBLE) && has_fpu) ? 2 : 1;
    for (uint32_t words = word_count(scalar); words; words -= width) {
        uint32_t first = take_registers(&assigner->taken_words, CORE_REGISTERS, width, width);
        if (first == CORE_REGISTERS) return add_stack_pieces(assigner, scalar, words);
        for (uint32_t number = first; number < first + width;) number += add_core_piece(assigner, scalar, number);
    }
}

static void add_vfp_pieces(Assigner *assigner, Type scalar, uint32_t first) {
    if (type_is_vector(scalar)) {
        unsigned reg = word_count(scalar) == 4 ? ARM_Q0 + first / 4 : ARM_D0 + first / 2;
        add_piece(assigner, scalar, (ArmPiece){.reg = (uint8_t)reg, .type = scalar});
        return;
    }
    bool is_double = SAME(scalar, TYPE_DOUBLE);
    ArmPieceKind kind =
        is_double && !is_register_type(assigner->function, TYPE_DOUBLE) ? ARM_PIECE_JOINED : ARM_PIECE_PLAIN;
    for (uint32_t end = first + word_count(scalar); first < end;)
        first += add_piece(assigner, scalar,
                           (ArmPiece){.kind = kind, .reg = (uint8_t)(is_double ? ARM_D0 + first / 2 : ARM_S0 + first)});
}

// C.1 and C.2: the lowest free run of registers, or else the stack, after which no register is filled any more.
static void place_in_vfp(Assigner *assigner, const Scalar *members, uint32_t count, uint32_t stack_alignment) {
    uint32_t width = word_count(members->type);
    uint32_t first = take_registers(&assigner->taken_singles, SINGLE_REGISTERS, width * count, width);
    bool fits = first < SINGLE_REGISTERS;
    if (!fits) align_stack(assigner, stack_alignment > 4 ? 8 : argument_alignment(members));
    for (uint32_t index = 0; index < count; index++) {
        if (fits)
            add_vfp_pieces(assigner, members[index].type, first + index * width);
        else
            add_stack_pieces(assigner, members[index].type, width);
    }
}

static bool is_homogeneous(const Assigner *assigner) {
    Type first = assigner->scalars.items[0].type;
    FOR_EACH(scalar, &assigner->scalars) {
        bool is_alike = type_is_vector(first)
                            ? type_is_vector(scalar->type) && word_count(scalar->type) == word_count(first)
                            : SAME(scalar->type, first);
        if (!is_alike || !is_vfp_candidate(assigner, scalar->type)) return false;
    }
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
    add_piece(assigner, TYPE_I32,
              (ArmPiece){.kind = ARM_PIECE_BYVAL,
                         .reg = count ? (uint8_t)(ARM_R0 + made->core_count) : 0,
                         .register_count = (uint8_t)count,
                         .offset = made->memory_size,
                         .size = (uint32_t)size});
    made->core_count += count;
    made->memory_size += 4 * (uint32_t)(words - count);
}

static void place_scalars(Assigner *assigner, const Parameter *parameter) {
    Type first = assigner->scalars.items[0].type;
    if (type_kind(parameter->type) == KIND_ARRAY && !is_vfp_candidate(assigner, first)) {
        start_core_argument(
            assigner, assigner->scalars.count * word_count(first),
            MAX(type_alignment(assigner->function->module, parameter->type), parameter->stack_alignment));
    }
    FOR_EACH(scalar, &assigner->scalars) {
        if (is_vfp_candidate(assigner, scalar->type))
            place_in_vfp(assigner, scalar, 1, 0);
        else if (assigner->is_result)
            return_in_core(assigner, scalar->type);
        else
            place_in_core(assigner, scalar->type, argument_alignment(scalar));
    }
}

static void place_static_chain(Assigner *assigner, const Parameter *parameter) {
    if (assigner->has_static_chain) fail_input("more than one parameter is 'nest'");
    if (!SAME(parameter->type, TYPE_I32) && !type_is_pointer(parameter->type))
        fail_input("a 'nest' parameter must be a pointer or an i32");
    assigner->has_static_chain = true;
    add_piece(assigner, TYPE_I32, (ArmPiece){.reg = ARM_R12});
}

// Most parameters are of this kind, and need none of the general rules.
static bool is_plain_word(const Parameter *parameter) {
    return (SAME(parameter->type, TYPE_I32) || type_is_pointer(parameter->type)) &&
           !(parameter->flags & (PARAMETER_BYVAL | PARAMETER_NEST | PARAMETER_RESIDENT));
}

static void place_parameter(Assigner *assigner, const Parameter *parameter) {
    const Module *module = assigner->function->module;
    if (parameter->flags & PARAMETER_UNSUPPORTED_ABI) {
        String spelling = interned_string(module, parameter->other);
        fail_input("the parameter attribute '%.*s' is not supported", STRING_ARGUMENTS(spelling));
    }
    assigner->part = assigner->scalars.count = 0;
    if (is_plain_word(parameter) && assigner->made.core_count < CORE_REGISTERS) {
        uint8_t reg = (uint8_t)(ARM_R0 + assigner->made.core_count++);
        vector_push(assigner->function->scratch, &assigner->made.pieces,
                    (ArmPiece){assigner->parameter, .reg = reg, .type = TYPE_I32});
        return;
    }
    if (type_is_void(parameter->type)) return;
    // Counting refuses an aggregate that is past the limit, before its scalars are listed.
    if (type_is_aggregate(parameter->type) && !type_part_count(assigner->function, parameter->type)) return;
    collect_scalars(assigner, parameter->type, 0);
    if (!assigner->scalars.count) return;
    if (parameter->flags & PARAMETER_BYVAL)
        place_byval(assigner, parameter);
    else if (parameter->flags & PARAMETER_NEST)
        place_static_chain(assigner, parameter);
    else if (parameter->flags & PARAMETER_RESIDENT)
        add_piece(assigner, TYPE_I32, (ArmPiece){.reg = ARM_RESIDENT_REGISTER});
    else if (is_homogeneous(assigner))
        place_in_vfp(assigner, assigner->scalars.items, assigner->scalars.count, parameter->stack_alignment);
    else
        place_scalars(assigner, parameter);
}

static void lay_out_in_memory(Assigner *assigner) {
    const Module *module = assigner->function->module;
    ArmAssignment *made = &assigner->made;
    *made = (ArmAssignment){.is_in_memory = true};
    assigner->part = 0;
    FOR_EACH(scalar, &assigner->scalars) {
        uint64_t size = type_size(module, scalar->type);
        made->memory_size = (uint32_t)align_up(MAX(made->memory_size, scalar->offset), MIN(size, 4));
        if (size >= 4) {
            add_stack_pieces(assigner, scalar->type, word_count(scalar->type));
            continue;
        }
        add_piece(assigner, scalar->type,
                  (ArmPiece){.type = integer_type(8 * (unsigned)size), .offset = made->memory_size});
        made->memory_size += (uint32_t)size;
    }
}

// A result that the argument registers cannot hold whole is returned in memory.
ArmAssignment arm_assign_results(const Function *function, const Signature *signature) {
    Assigner assigner = {function, .uses_vfp = is_vfp_variant(function, signature), .is_result = true};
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
