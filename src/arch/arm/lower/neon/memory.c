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
    if (list.kind == OPERAND_REGISTER_LIST) return count_ones((uint32_t)list.value);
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

// Lanes no wider than the alignment work even where unaligned accesses trap.
MachineInstruction *emit_vector_access(Selector *selector, Type type, Register value, Place place, bool is_store) {
    unsigned opcode =
        access_opcode(is_store, ACCESS_WHOLE, 1, MIN(lane_size_log(type), count_trailing_zeros(place.alignment)));
    return EMIT(selector, opcode, use_of(value), use_of(place_register(selector, place)),
                immediate_operand(place.alignment >= 8 ? 64 : 0));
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
    unsigned first; // the number of the lowest double register
} Structure;

Register take_list_registers(Selector *selector, unsigned doubles) {
    static const uint8_t STARTS[] = {16, 20, 24, 28, 0, 4};
    unsigned *next = &arm_selector(selector)->next_list;
    if (doubles > 4) *next += *next % 2;
    unsigned first = STARTS[*next % COUNT_OF(STARTS)];
    *next += doubles > 4 ? 2 : 1;
    return ARM_D0 + first;
}

MachineInstruction *with_list_registers(Selector *selector, MachineInstruction *instruction, uint32_t list, bool reads,
                                        bool writes) {
    McInstruction *mc = &instruction->mc;
    mc->operands = arena_grow(selector->machine->arena, mc->operands, mc->operand_count * sizeof(Operand),
                              (mc->operand_count + 2 * count_ones(list)) * sizeof(Operand));
    FOR_EACH_BIT(number, list) {
        if (reads) mc->operands[mc->operand_count++] = use_of(ARM_D0 + (Register)number);
        if (writes) mc->operands[mc->operand_count++] = definition_of(ARM_D0 + (Register)number);
    }
    return instruction;
}

static Register member_register(const Structure *structure, unsigned member) {
    return is_quad(structure->type) ? ARM_Q0 + structure->first / 2 + member : ARM_D0 + structure->first + member;
}

static void emit_list_access(Selector *selector, const Structure *structure, uint32_t list, Register address) {
    bool is_plain = structure->kind == ACCESS_WHOLE && !structure->is_interleaved;
    unsigned opcode = access_opcode(structure->is_store, structure->kind, is_plain ? 1 : structure->members,
                                    lane_size_log(structure->type));
    Operand registers = register_list_operand(list << structure->first);
    registers.flags = structure->is_store ? 0 : OPERAND_DEFINED;
    Operand lane = immediate_operand(structure->lane % (8 >> lane_size_log(structure->type)));
    MachineInstruction *made = structure->kind == ACCESS_LANE
                                   ? EMIT(selector, opcode, registers, lane, use_of(address), immediate_operand(0))
                                   : EMIT(selector, opcode, registers, use_of(address), immediate_operand(0));
    keep_with_previous(with_list_registers(selector, made, (uint32_t)registers.value,
                                           structure->is_store || structure->kind == ACCESS_LANE,
                                           !structure->is_store));
}

// An instruction moves at most four double registers. Interleaved quads take one for their low halves, which are every
// second register, and one for their high halves.
static void emit_list_accesses(Selector *selector, const Structure *structure, Register address) {
    uint32_t all = (uint32_t)low_mask(structure->members << is_quad(structure->type));
    uint32_t first = structure->is_interleaved ? all & 0x55 : all & 0x0f;
    if (!is_quad(structure->type) || (structure->kind == ACCESS_WHOLE && structure->members <= 2)) first = all;
    if (structure->kind == ACCESS_LANE) {
        bool is_high = is_quad(structure->type) && (unsigned)structure->lane >= type_lanes(structure->type) / 2;
        emit_list_access(selector, structure, first << is_high, address);
        return;
    }
    emit_list_access(selector, structure, first, address);
    if (first == all) return;
    if (structure->kind == ACCESS_WHOLE) {
        address =
            emit_operation(selector, ARM_ADD_IMMEDIATE, address, immediate_operand(8 * (int32_t)count_ones(first)));
        keep_with_previous(last_emitted(selector));
    }
    emit_list_access(selector, structure, all - first, address);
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
    Register address = value_register(selector, call_argument(function, call, 0));
    if (structure.members == 1 && structure.kind == ACCESS_WHOLE) {
        Register value = structure.is_store ? value_register(selector, call_argument(function, call, 1))
                                            : result_register(selector, call, 0);
        emit_vector_access(selector, structure.type, value, (Place){use_of(address), 0, 1}, structure.is_store);
        return true;
    }
    structure.first = take_list_registers(selector, structure.members << is_quad(structure.type)) - ARM_D0;
    Moves inputs = {0}, outputs = {0};
    for (unsigned member = 0; member < structure.members; member++) {
        if (structure.is_store || structure.kind == ACCESS_LANE)
            add_move(&inputs, member_register(&structure, member),
                     value_register(selector, call_argument(function, call, 1 + member)));
        if (!structure.is_store && is_part_read(selector, call, member))
            add_move(&outputs, member_register(&structure, member), result_register(selector, call, member));
    }
    emit_moves_out(selector, &inputs);
    emit_list_accesses(selector, &structure, address);
    emit_moves_in(selector, &outputs);
    return true;
}
