// Joins loads, or stores, of neighbouring words into one instruction where that is shorter or quicker. From each
// access it looks a few instructions ahead for others on the same base that can move to meet it.
//
// The joined forms fault on addresses that a single access accepts, and may be restarted after an interrupt, so
// only accesses that are known to be aligned and are not volatile take part.
#include "arch/arm/isa/encoder.h"
#include "arch/arm/passes/costs.h"
#include "arch/arm/passes/passes.h"

enum { WINDOW = 10, LONGEST_RUN = 8, WORD_ALIGNMENT = 2, IMPOSSIBLE = INT32_MAX };

typedef struct {
    MachineInstruction *instruction;
    int32_t offset;
    Register value;
    unsigned position; // among those found, in the order of the code
} Access;

// Accesses on one base, any of which can be done together.
typedef struct {
    MachineFunction *function;
    const ArmSubtarget *subtarget;
    MachineBlock *block;
    bool is_load, is_float;
    Register base;
    Access accesses[LONGEST_RUN]; // by offset
    unsigned count;
} Run;

// What a part of a run could become.
typedef struct {
    MachineInstruction *address; // sets up a base, or null
    MachineInstruction *access;
    MachineInstruction *absorbed; // an update of the base that the access takes over, or null
} Joined;

static bool is_joinable(const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    if (mc->opcode != ARM_LDR_IMMEDIATE && mc->opcode != ARM_STR_IMMEDIATE && mc->opcode != ARM_VLDR_F32 &&
        mc->opcode != ARM_VSTR_F32)
        return false;
    bool is_aligned = (mc->attributes & ATTRIBUTE_ALIGNMENT) >= WORD_ALIGNMENT || arm_operand(instruction, 1) == ARM_SP;
    return is_aligned && arm_operand(instruction, 2) % 4 == 0 && !mc->condition &&
           arm_operand(instruction, 0) != ARM_SP &&
           !(mc->attributes & (ATTRIBUTE_VOLATILE | ATTRIBUTE_FRAME_SETUP | ATTRIBUTE_FRAME_TEARDOWN));
}

static bool add_access(Run *run, MachineInstruction *instruction) {
    Access access = {instruction, (int32_t)arm_operand(instruction, 2), arm_operand(instruction, 0), run->count};
    for (unsigned index = 0; index < run->count; index++)
        if (run->accesses[index].offset == access.offset ||
            (run->is_load && run->accesses[index].value == access.value))
            return false;
    unsigned place = run->count++;
    for (; place && run->accesses[place - 1].offset > access.offset; place--)
        run->accesses[place] = run->accesses[place - 1];
    run->accesses[place] = access;
    return true;
}

// Loads move up to the first of them, and stores down to the last.
static void find_run(Run *run, MachineInstruction *first) {
    RegisterMask base = arm_register_units[run->base], touched = 0, stored = 0;
    MachineInstruction *instruction = first;
    for (unsigned steps = 0; instruction && steps < WINDOW && run->count < LONGEST_RUN;
         steps++, instruction = instruction->next) {
        ResourceEffects effects = arm_effects(run->function, instruction);
        if (instruction->mc.opcode == first->mc.opcode && arm_operand(instruction, 1) == run->base &&
            is_joinable(instruction)) {
            if (effects.writes.registers & touched || !add_access(run, instruction)) return;
            stored |= run->is_load ? 0 : effects.reads.registers;
        } else {
            bool is_harmless_load =
                run->is_load && !instruction->call && !(instruction->mc.attributes & ATTRIBUTE_VOLATILE) &&
                (arm_info(instruction)->properties &
                 (PROPERTY_LOADS | PROPERTY_STORES | PROPERTY_SIDE_EFFECTS | PROPERTY_TERMINATOR)) == PROPERTY_LOADS;
            if ((!is_harmless_load && !arm_is_computation(instruction)) || effects.writes.registers & stored) return;
            touched |= effects.reads.registers | effects.writes.registers;
        }
        if (effects.writes.registers & base) return;
    }
}

static const Access *meeting_place(const Run *run, const Access *part, unsigned count) {
    const Access *place = part;
    for (const Access *access = part; access < part + count; access++)
        if ((access->position < place->position) == run->is_load) place = access;
    return place;
}

static RegisterMask dead_registers(const Run *run, const MachineInstruction *after, RegisterMask asked) {
    asked &= arm_scratch_registers(run->function);
    return asked & ~arm_live_after(run->function, run->block, after, (Resources){asked}).registers;
}

static bool fits(const Run *run, const MachineInstruction *instruction) {
    return arm_instruction_size(run->subtarget, &instruction->mc);
}

static Joined join_pair(const Run *run, const Access *part) {
    MachineFunction *function = run->function;
    Operand (*value_operand)(Register) = run->is_load ? definition_of : use_of;
    Operand base = use_of(run->base), offset = immediate_operand(part[0].offset);
    if (run->is_float) {
        uint32_t single = part[0].value - ARM_S0;
        if (single % 2 || part[1].value != part[0].value + 1) return (Joined){0};
        return (Joined){.access = MACHINE_INSTRUCTION(function, run->is_load ? ARM_VLDR_F64 : ARM_VSTR_F64,
                                                      value_operand(ARM_D0 + single / 2), base, offset)};
    }
    // Some Cortex-M3 cores resume an interrupted ldrd wrongly if it loads its base first. Before ARMv6 it needs
    // eight-byte alignment.
    bool may_be_m3 = ARM_HAS(run->subtarget, M_PROFILE) && !ARM_HAS(run->subtarget, DSP);
    if (arm_is_thumb1(run->subtarget) || !ARM_HAS(run->subtarget, V6) ||
        (may_be_m3 && run->is_load && part[0].value == run->base))
        return (Joined){0};
    return (Joined){.access =
                        MACHINE_INSTRUCTION(function, run->is_load ? ARM_LDRD_IMMEDIATE : ARM_STRD_IMMEDIATE,
                                            value_operand(part[0].value), value_operand(part[1].value), base, offset)};
}

// The registers as a list, or 0 if they are not in the order that one needs.
static uint32_t register_list(const Run *run, const Access *part, unsigned count) {
    uint32_t list = 0;
    for (unsigned index = 0; index < count; index++) {
        if (index && (part[index].value <= part[index - 1].value ||
                      (run->is_float && part[index].value != part[index - 1].value + 1)))
            return 0;
        list |= 1U << (part[index].value - (run->is_float ? ARM_S0 : ARM_R0));
    }
    return list;
}

static MachineInstruction *multiple(const Run *run, Register base, uint32_t list, bool updates) {
    static const uint16_t OPCODES[2][2][2] = {
        {{ARM_STM, ARM_STM_UPDATE}, {ARM_LDM, ARM_LDM_UPDATE}},
        {{ARM_VSTM_F32, ARM_VSTM_UPDATE_F32}, {ARM_VLDM_F32, ARM_VLDM_UPDATE_F32}}};
    unsigned opcode = OPCODES[run->is_float][run->is_load][updates];
    if (updates)
        return MACHINE_INSTRUCTION(run->function, opcode, definition_of(base), use_of(base),
                                   register_list_operand(list));
    return MACHINE_INSTRUCTION(run->function, opcode, use_of(base), register_list_operand(list));
}

static bool advances_base(const Run *run, const MachineInstruction *instruction, unsigned count) {
    return instruction && instruction->mc.opcode == ARM_ADD_IMMEDIATE && arm_is_computation(instruction) &&
           !instruction->mc.condition && instruction->mc.flag_mode != FLAGS_SET &&
           arm_operand(instruction, 0) == run->base && arm_operand(instruction, 1) == run->base &&
           arm_operand(instruction, 2) == 4 * count;
}

// The last of the accesses if they stand side by side, or null.
static MachineInstruction *end_of_adjacent(const Access *part, unsigned count) {
    MachineInstruction *last = NULL;
    for (const Access *access = part; access < part + count; access++) {
        bool is_followed = false;
        for (const Access *other = part; other < part + count; other++)
            is_followed |= access->instruction->next == other->instruction;
        if (!is_followed && last) return NULL;
        if (!is_followed) last = access->instruction;
    }
    return last;
}

static Joined join_list(const Run *run, const Access *part, unsigned count) {
    uint32_t list = register_list(run, part, count), core_list = run->is_float ? 0 : list;
    if (!list) return (Joined){0};
    // Stores meet at the last one, but for loads what is live is known only if they stand together.
    MachineInstruction *last =
        run->is_load ? end_of_adjacent(part, count) : meeting_place(run, part, count)->instruction;
    bool is_short = arm_is_thumb(run->subtarget) && !run->is_float && list <= ARM_LOW_UNITS;
    if (!part[0].offset) {
        bool may_update = last && run->base != ARM_SP && !(core_list & ARM_CORE_BIT(run->base));
        if (may_update && advances_base(run, last->next, count))
            return (Joined){NULL, multiple(run, run->base, list, true), last->next};
        bool updates = may_update && is_short && dead_registers(run, last, ARM_CORE_BIT(run->base) & ARM_LOW_UNITS);
        MachineInstruction *access = multiple(run, run->base, list, updates);
        if (count > 1 && fits(run, access)) return (Joined){NULL, access};
    }
    if (count < 3 || run->is_float || part[0].offset < 0) return (Joined){0};

    // Another register holds the address: one of those loaded, or a dead one.
    RegisterMask usable = is_short ? ARM_LOW_UNITS : ARM_SP_UNIT - 1;
    RegisterMask free = run->is_load ? list : dead_registers(run, last, usable & ~(RegisterMask)list);
    if (!free) return (Joined){0};
    Register base = ARM_R0 + count_trailing_zeros(free);
    MachineInstruction *address = MACHINE_INSTRUCTION(run->function, ARM_ADD_IMMEDIATE, definition_of(base),
                                                      use_of(run->base), immediate_operand(part[0].offset));
    if (!fits(run, address)) return (Joined){0};
    return (Joined){address, multiple(run, base, list, is_short && !run->is_load)};
}

// Bytes and cycles, weighed by the goal.
static int cost_of(const Run *run, const MachineInstruction *instruction) {
    if (!instruction) return 0;
    unsigned size = arm_estimated_size(run->function, instruction);
    unsigned cycles = arm_timing(run->function, instruction).cycles;
    return (int)(run->function->goal != GOAL_MINIMUM_SIZE && favours_speed(run->function, run->block)
                     ? 64 * cycles + size
                     : 64 * size + cycles);
}

static int cost_of_joined(const Run *run, Joined joined) {
    if (!joined.access || !fits(run, joined.access)) return IMPOSSIBLE;
    return cost_of(run, joined.address) + cost_of(run, joined.access) - cost_of(run, joined.absorbed);
}

static bool is_dearer_than(const Run *run, const Access *part, unsigned count, int cost) {
    if (cost == IMPOSSIBLE) return false;
    for (unsigned index = 0; index < count && cost >= 0; index++) cost -= cost_of(run, part[index].instruction);
    return cost < 0;
}

// A load of the base itself can move up only if no other load of the run is left behind it.
static bool keeps_base(const Run *run, const Access *part, unsigned count) {
    for (unsigned index = 0; index < count && run->is_load; index++)
        if (part[index].value == run->base && run->count - meeting_place(run, part, count)->position != count)
            return false;
    return true;
}

// Returns false if the part is best left as it is.
static bool join_part(const Run *run, const Access *part, unsigned count) {
    if (part[count - 1].offset - part[0].offset != 4 * ((int32_t)count - 1) || !keeps_base(run, part, count))
        return false;
    Joined best = join_list(run, part, count), pair = count == 2 ? join_pair(run, part) : (Joined){0};
    int list_cost = cost_of_joined(run, best), pair_cost = cost_of_joined(run, pair);
    if (pair_cost < list_cost) best = pair;
    if (!is_dearer_than(run, part, count, MIN(list_cost, pair_cost))) return false;

    MachineInstruction *place = meeting_place(run, part, count)->instruction;
    best.access->mc.attributes = WORD_ALIGNMENT | ATTRIBUTE_SPILL;
    for (unsigned index = 0; index < count; index++)
        best.access->mc.attributes &= part[index].instruction->mc.attributes | WORD_ALIGNMENT;
    best.access->location = place->location;
    if (best.address) insert_machine_instruction(run->block, place, best.address)->location = place->location;
    insert_machine_instruction(run->block, place, best.access);
    for (unsigned index = 0; index < count; index++) remove_machine_instruction(run->block, part[index].instruction);
    if (best.absorbed) remove_machine_instruction(run->block, best.absorbed);
    return true;
}

// A quick test that most accesses fail.
static bool has_neighbour(const MachineInstruction *first) {
    const MachineInstruction *other = first->next;
    for (unsigned steps = 1; other && !other->call && steps < WINDOW; steps++, other = other->next)
        if (other->mc.opcode == first->mc.opcode && arm_operand(other, 1) == arm_operand(first, 1) &&
            (arm_operand(other, 2) == arm_operand(first, 2) + 4 || arm_operand(other, 2) == arm_operand(first, 2) - 4))
            return true;
    return false;
}

// Joins the longest part that holds `first`. Only Thumb-1, which has no other way to update a base, joins one alone.
static bool join_from(MachineFunction *function, MachineBlock *block, MachineInstruction *first) {
    if (!has_neighbour(first) && (arm_operand(first, 2) || !arm_is_thumb1(arm_subtarget_of(function->target))))
        return false;
    Run run = {function,
               arm_subtarget_of(function->target),
               block,
               arm_has_property(first, PROPERTY_LOADS),
               !arm_is_core_register(arm_operand(first, 0)),
               arm_operand(first, 1)};
    find_run(&run, first);
    unsigned own = 0, shortest = arm_is_thumb1(run.subtarget) ? 1 : 2;
    while (run.accesses[own].instruction != first) own++;
    for (unsigned count = run.count; count >= shortest; count--)
        for (unsigned start = own + 1 > count ? own + 1 - count : 0; start <= own && start + count <= run.count;
             start++)
            if (join_part(&run, run.accesses + start, count)) return true;
    return false;
}

void arm_join_accesses(MachineFunction *function) {
    FOR_EACH(place, &function->blocks) {
        MachineBlock *block = *place;
        for (MachineInstruction *instruction = block->first; instruction;) {
            MachineInstruction *previous = instruction->previous;
            if (is_joinable(instruction) && join_from(function, block, instruction))
                instruction = previous ? previous->next : block->first;
            else
                instruction = step_forward(instruction);
        }
    }
}
