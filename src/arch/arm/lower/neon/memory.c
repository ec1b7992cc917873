// Loads and stores of vectors, of single lanes, and of the structures that the vld and vst intrinsics interleave.
#include "arch/arm/lower/neon/neon.h"

enum { LOOK_BACK = 32 };

typedef enum { ACCESS_WHOLE, ACCESS_LANE, ACCESS_ALL_LANES, ACCESS_KIND_COUNT } AccessKind;

typedef struct {
    uint16_t plain, stepping;
} AccessForm;

// clang-format off
#define FORM(name) {ARM_##name, ARM_##name##_UPDATE}
#define BY_SIZE(name) {FORM(name##_8), FORM(name##_16), FORM(name##_32)}
#define BY_MEMBERS(name, kind) \
    {BY_SIZE(name##1##kind), BY_SIZE(name##2##kind), BY_SIZE(name##3##kind), BY_SIZE(name##4##kind)}
// clang-format on

// By direction, kind, members less one, and size of a lane.
static const AccessForm FORMS[2][ACCESS_KIND_COUNT][4][3] = {
    {BY_MEMBERS(VLD, ), BY_MEMBERS(VLD, _LANE), BY_MEMBERS(VLD, _ALL)},
    {BY_MEMBERS(VST, ), BY_MEMBERS(VST, _LANE)},
};

static unsigned access_opcode(bool is_store, AccessKind kind, unsigned members, unsigned size_log) {
    return FORMS[is_store][kind][members - 1][MIN(size_log, 2)].plain;
}

static unsigned doubles_in(const Selector *selector, Operand list) {
    if (list.kind == OPERAND_IMMEDIATE) return count_ones((uint32_t)list.value);
    return !list.detail && virtual_register(selector->machine, (Register)list.value)->register_class == ARM_CLASS_QUAD
               ? 2
               : 1;
}

SteppingForm stepping_form(const Selector *selector, const MachineInstruction *access) {
    const OpcodeInfo *info = &arm_opcode_info[access->mc.opcode];
    if (!(info->features & ARM_FEATURE(NEON)) || !info->access_size) return (SteppingForm){0};
    bool is_store = info->properties & PROPERTY_STORES;
    for (AccessKind kind = ACCESS_WHOLE; kind < ACCESS_KIND_COUNT; kind++) {
        for (unsigned index = 0; index < 4 * 3; index++) {
            AccessForm form = FORMS[is_store][kind][index / 3][index % 3];
            if (form.plain != access->mc.opcode) continue;
            unsigned size =
                info->access_size * (kind == ACCESS_WHOLE ? doubles_in(selector, access->mc.operands[0]) : 1);
            return (SteppingForm){form.stepping, kind == ACCESS_LANE ? 2 : 1, (uint8_t)size};
        }
    }
    return (SteppingForm){0};
}

// For a list of whole registers, in bits. One or three doubles can promise only their own size.
static Operand alignment_hint(uint64_t alignment, unsigned doubles) {
    return immediate_operand(alignment < 8 ? 0 : 8 * (int32_t)MIN(alignment, doubles % 2 ? 8 : 8 * doubles));
}

// Lanes no wider than the alignment work even where unaligned accesses trap.
MachineInstruction *emit_vector_access(Selector *selector, Type type, Register value, Place place, bool is_store) {
    unsigned opcode =
        access_opcode(is_store, ACCESS_WHOLE, 1, MIN(lane_size_log(type), count_trailing_zeros(place.alignment)));
    arm_selector(selector)->has_vector_accesses = true;
    return EMIT(selector, opcode, use_of(value), use_of(place_register(selector, place)),
                alignment_hint(place.alignment, 1U << is_quad(type)));
}

static Operand address_of(Selector *selector, Value access) {
    return value_operand(selector, operand(selector->function, access, 0));
}

bool can_fold_load(Selector *selector, Value scalar) {
    const Function *function = selector->function;
    if (opcode_of(function, scalar) != OP_LOAD || !access_is_plain(instruction_of(function, scalar)) ||
        !can_fold(selector, scalar))
        return false;
    Value between = selector->root;
    for (unsigned steps = 0; steps < LOOK_BACK; steps++) {
        between = previous_instruction(function, between);
        if (SAME(between, scalar)) return true;
        if (!between.index || has_side_effects(function, between)) break;
    }
    return false;
}

void emit_repeating_load(Selector *selector, Register result, Value load) {
    unsigned opcode = access_opcode(false, ACCESS_ALL_LANES, 1, lane_size_log(type_of(selector->function, load)));
    EMIT(selector, opcode, definition_of(result), address_of(selector, load), immediate_operand(0));
}

void emit_lane_load(Selector *selector, Register result, Register old, unsigned lane, Value load) {
    unsigned opcode = access_opcode(false, ACCESS_LANE, 1, lane_size_log(type_of(selector->function, load)));
    EMIT(selector, opcode, definition_of(result), immediate_operand((int32_t)lane), address_of(selector, load),
         immediate_operand(0), use_of(old));
}

bool select_lane_store(Selector *selector, Value store) {
    const Function *function = selector->function;
    Value stored = operand(function, store, 1);
    if (opcode_of(function, stored) != OP_EXTRACT_ELEMENT || !can_fold(selector, stored) ||
        !access_is_plain(instruction_of(function, store)))
        return false;
    Lane lane = lane_of(selector, operand(function, stored, 0),
                        (unsigned)constant_bits(function, operand(function, stored, 1)));
    EMIT(selector, access_opcode(true, ACCESS_LANE, 1, lane_size_log(type_of(function, stored))), lane.half,
         immediate_operand(lane.index), address_of(selector, store), immediate_operand(0));
    return true;
}

// Structures.

typedef struct {
    Value call;
    Type type; // of each member's vector
    AccessKind kind;
    bool is_store, is_interleaved;
    unsigned members;
    int32_t lane;
    uint64_t alignment;
    RegisterTuple inputs; // what is stored, or what a load keeps parts of; or none
} Structure;

// A load that is not the last of its structure gives registers of its own, which the next completes.
static void emit_list_access(Selector *selector, Structure *structure, uint32_t list, Register address, bool is_last) {
    bool is_plain = structure->kind == ACCESS_WHOLE && !structure->is_interleaved;
    unsigned opcode = access_opcode(structure->is_store, structure->kind, is_plain ? 1 : structure->members,
                                    lane_size_log(structure->type));
    Operand registers = immediate_operand((int32_t)list);
    Operand lane = immediate_operand(structure->lane % (8 >> lane_size_log(structure->type)));
    uint64_t alignment = structure->kind == ACCESS_WHOLE ? structure->alignment : 1;
    MachineInstruction *made =
        structure->kind == ACCESS_LANE
            ? EMIT(selector, opcode, registers, lane, use_of(address), immediate_operand(0))
            : EMIT(selector, opcode, registers, use_of(address), alignment_hint(alignment, count_ones(list)));
    if (structure->is_store) return add_tuple_operands(selector, made, NULL, &structure->inputs);
    RegisterTuple results = {.count = structure->members};
    for (unsigned member = 0; member < results.count; member++)
        results.members[member] = is_last && is_part_read(selector, structure->call, member)
                                      ? result_register(selector, structure->call, member)
                                      : new_register(selector, vector_class(structure->type));
    add_tuple_operands(selector, made, &results, structure->inputs.count ? &structure->inputs : NULL);
    structure->inputs = results;
}

// An instruction moves at most four double registers. Interleaved quads take one for their low halves, which are every
// second register, and one for their high halves.
static void emit_list_accesses(Selector *selector, Structure *structure, Register address) {
    uint32_t all = (uint32_t)low_mask(structure->members << is_quad(structure->type));
    uint32_t first = structure->is_interleaved ? all & 0x55 : all & 0x0f;
    if (!is_quad(structure->type) || (structure->kind == ACCESS_WHOLE && structure->members <= 2)) first = all;
    if (structure->kind == ACCESS_LANE) {
        bool is_high = is_quad(structure->type) && (unsigned)structure->lane >= type_lanes(structure->type) / 2;
        emit_list_access(selector, structure, first << is_high, address, true);
        return;
    }
    emit_list_access(selector, structure, first, address, first == all);
    if (first == all) return;
    if (structure->kind == ACCESS_WHOLE)
        address =
            emit_operation(selector, ARM_ADD_IMMEDIATE, address, immediate_operand(8 * (int32_t)count_ones(first)));
    structure->alignment = alignment_at_offset(structure->alignment, 8 * count_ones(first));
    emit_list_access(selector, structure, all - first, address, true);
}

// Some of the intrinsics take it as their last argument.
static uint64_t stated_alignment(const Function *function, Value call) {
    Value last = call_argument(function, call, call_argument_count(function, call) - 1);
    bool is_stated = SAME(type_of(function, last), TYPE_I32) && is_integer_constant(function, last) &&
                     call_argument_count(function, call) > 1;
    return is_stated && is_power_of_two(constant_bits(function, last)) ? constant_bits(function, last) : 1;
}

// Reads a name such as vld3, vst2lane, vld4dup or vld1x2, and checks the call against it. False if they do not fit.
static bool describe_structure(const Function *function, String name, Structure *structure) {
    if (name.length < 4) return false;
    String rest = string_drop(name, 4);
    bool is_run = name.data[3] == '1' && rest.length == 2 && rest.data[0] == 'x';
    structure->is_store = name.data[1] == 's';
    structure->members = (unsigned)((is_run ? rest.data[1] : name.data[3]) - '0');
    structure->kind = string_is(rest, "lane") ? ACCESS_LANE : string_is(rest, "dup") ? ACCESS_ALL_LANES : ACCESS_WHOLE;
    bool takes_vectors = structure->is_store || structure->kind == ACCESS_LANE;
    uint32_t needed = 1 + (takes_vectors ? structure->members : 0) + (structure->kind == ACCESS_LANE);
    if (structure->members - 1 > 3 || call_argument_count(function, structure->call) < needed ||
        (rest.length && !is_run && structure->kind == ACCESS_WHOLE) ||
        (structure->is_store && structure->kind == ACCESS_ALL_LANES))
        return false;
    if (!SAME(type_of(function, call_argument(function, structure->call, 0)), TYPE_I32)) return false;
    TypeVector results = {0};
    type_parts(function, type_of(function, structure->call), &results);
    if (results.count != (structure->is_store ? 0 : structure->members)) return false;
    structure->type = takes_vectors ? type_of(function, call_argument(function, structure->call, 1)) : results.items[0];
    for (unsigned member = 0; member < structure->members; member++)
        if ((results.count && !SAME(results.items[member], structure->type)) ||
            (takes_vectors &&
             !SAME(type_of(function, call_argument(function, structure->call, 1 + member)), structure->type)))
            return false;
    if (!type_is_vector(structure->type) || !is_register_type(function, structure->type)) return false;
    // With one lane to a register there is nothing to interleave.
    bool is_wide = type_width(structure->type) == 64;
    structure->is_interleaved = !is_run && !is_wide;
    if (is_wide && !is_run && structure->members > 1 && (is_quad(structure->type) || structure->kind == ACCESS_LANE))
        return false;
    if (is_wide && structure->kind == ACCESS_ALL_LANES) structure->kind = ACCESS_WHOLE;
    if (structure->kind != ACCESS_LANE) return true;
    Value lane = call_argument(function, structure->call, needed - 1);
    structure->lane = (int32_t)constant_bits(function, lane);
    return is_integer_constant(function, lane) && (unsigned)structure->lane < type_lanes(structure->type) &&
           type_lanes(structure->type) <= 8 && !is_wide;
}

bool select_structure_access(Selector *selector, Value call, String name) {
    const Function *function = selector->function;
    Structure structure = {call};
    if (!describe_structure(function, name, &structure)) return false;
    structure.alignment = stated_alignment(function, call);
    Register address = value_register(selector, call_argument(function, call, 0));
    if (structure.members == 1 && structure.kind == ACCESS_WHOLE) {
        Register value = structure.is_store ? value_register(selector, call_argument(function, call, 1))
                                            : result_register(selector, call, 0);
        emit_vector_access(selector, structure.type, value, (Place){use_of(address), 0, (uint32_t)structure.alignment},
                           structure.is_store);
        return true;
    }
    if (structure.is_store || structure.kind == ACCESS_LANE)
        structure.inputs = argument_tuple(selector, call, 1, structure.members, structure.is_store);
    arm_selector(selector)->has_vector_accesses = true;
    emit_list_accesses(selector, &structure, address);
    return true;
}
