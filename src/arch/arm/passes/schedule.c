// Scheduling for latency, after allocation, for the cores that issue two instructions at once or stall on results.
//
// A block is cut into regions of at most 64 nodes, so that dependences are bit masks and the cost is linear in the
// block. A run of conditional instructions is one node, which keeps IT blocks whole. Each cycle takes the ready nodes
// with the longest path ahead, as far as the core's units allow; ties keep the original order.
#include "arch/arm/passes/costs.h"
#include "arch/arm/passes/passes.h"
#include "arch/arm/passes/rename.h"

enum { LARGEST_REGION = 64, ISSUE_WIDTH = 2 };

typedef enum { UNIT_INTEGER, UNIT_SHIFTER, UNIT_MULTIPLIER, UNIT_MEMORY, UNIT_FLOAT, UNIT_COUNT } Unit;

// The latencies are for the Cortex-M7, an in-order Cortex-A (A7, A53) and an out-of-order one (A9).
static const struct {
    uint8_t unit;
    uint8_t latencies[3];
} CLASSES[ARM_SCHEDULE_COUNT] = {
    [ARM_SCHEDULE_ALU] = {UNIT_INTEGER, {1, 1, 1}},
    [ARM_SCHEDULE_ALU_SHIFT] = {UNIT_SHIFTER, {2, 2, 2}},
    [ARM_SCHEDULE_MULTIPLY] = {UNIT_MULTIPLIER, {2, 3, 4}},
    [ARM_SCHEDULE_MULTIPLY_LONG] = {UNIT_MULTIPLIER, {2, 4, 5}},
    [ARM_SCHEDULE_DIVIDE] = {UNIT_MULTIPLIER, {7, 10, 10}},
    [ARM_SCHEDULE_LOAD] = {UNIT_MEMORY, {2, 3, 3}},
    [ARM_SCHEDULE_STORE] = {UNIT_MEMORY, {1, 1, 1}},
    [ARM_SCHEDULE_LOAD_MULTIPLE] = {UNIT_MEMORY, {3, 4, 4}},
    [ARM_SCHEDULE_STORE_MULTIPLE] = {UNIT_MEMORY, {2, 2, 2}},
    [ARM_SCHEDULE_BRANCH] = {UNIT_INTEGER, {1, 1, 1}},
    [ARM_SCHEDULE_SYSTEM] = {UNIT_INTEGER, {1, 1, 1}},
    [ARM_SCHEDULE_FLOAT_MOVE] = {UNIT_FLOAT, {2, 4, 1}},
    [ARM_SCHEDULE_FLOAT_TRANSFER] = {UNIT_FLOAT, {3, 4, 2}},
    [ARM_SCHEDULE_FLOAT_ADD] = {UNIT_FLOAT, {3, 4, 4}},
    [ARM_SCHEDULE_FLOAT_MULTIPLY] = {UNIT_FLOAT, {3, 4, 5}},
    [ARM_SCHEDULE_FLOAT_MULTIPLY_ADD] = {UNIT_FLOAT, {6, 8, 8}},
    [ARM_SCHEDULE_FLOAT_DIVIDE] = {UNIT_FLOAT, {16, 18, 15}},
    [ARM_SCHEDULE_VECTOR] = {UNIT_FLOAT, {3, 4, 3}},
    [ARM_SCHEDULE_VECTOR_MULTIPLY] = {UNIT_FLOAT, {4, 4, 6}},
};

typedef struct {
    MachineInstruction *first, *last;
    ResourceEffects effects;
    unsigned properties;
    uint8_t unit, latency;
    RegisterMask early_inputs;      // addresses and shifted operands, which it needs a cycle before it issues
    bool is_late;                   // its result comes from the last stage, and so is not ready for those
    uint64_t successors, consumers; // the nodes that must come after it, and those of them that read its results
    unsigned waiting;               // for how many nodes
    unsigned ready, height;         // in cycles
} Node;

typedef struct {
    MachineFunction *function;
    unsigned core; // its column in CLASSES
    Node nodes[LARGEST_REGION];
    unsigned count;
} Region;

static bool is_barrier(const MachineInstruction *instruction) {
    return instruction->call || arm_has_property(instruction, PROPERTY_TERMINATOR | PROPERTY_SIDE_EFFECTS) ||
           arm_info(instruction)->implicit_writes ||
           instruction->mc.attributes & (ATTRIBUTE_VOLATILE | ATTRIBUTE_FRAME_SETUP | ATTRIBUTE_FRAME_TEARDOWN) ||
           (arm_info(instruction)->definition_count && arm_operand(instruction, 0) == ARM_SP);
}

// The base register of a node that is one access at an immediate offset, or none.
static Register access_base(const Node *node, int64_t *offset) {
    const OpcodeInfo *info = arm_info(node->first);
    if (node->first != node->last || info->operand_count < 3 || info->properties & PROPERTY_WRITEBACK ||
        info->operands[info->operand_count - 1].type != ARM_TYPE_OFFSET)
        return ARM_NO_REGISTER;
    *offset = (int32_t)arm_operand(node->first, info->operand_count - 1U);
    return arm_operand(node->first, info->operand_count - 2U);
}

// If a shared base changes between the two, that alone keeps them in order.
static bool conflict_in_memory(const Node *earlier, const Node *later) {
    if (!((earlier->properties | later->properties) & PROPERTY_STORES) || !earlier->properties || !later->properties)
        return false;
    int64_t first = 0, second = 0;
    Register base = access_base(earlier, &first);
    if (!base || base != access_base(later, &second)) return true;
    return first < second + arm_info(later->first)->access_size &&
           second < first + arm_info(earlier->first)->access_size;
}

// The Cortex-M7 has one shifter, and computes addresses and shifts a stage before plain arithmetic.
static void refine_for_m7(Node *node, const MachineInstruction *instruction, RegisterMask inputs) {
    const OpcodeInfo *info = arm_info(instruction);
    unsigned opcode = instruction->mc.opcode;
    if (opcode == ARM_LSL_IMMEDIATE || opcode == ARM_LSR_IMMEDIATE || opcode == ARM_ASR_IMMEDIATE ||
        opcode == ARM_ROR_IMMEDIATE || opcode == ARM_UBFX || opcode == ARM_SBFX || opcode == ARM_UXTB ||
        opcode == ARM_UXTH || opcode == ARM_SXTB || opcode == ARM_SXTH)
        node->unit = UNIT_SHIFTER;
    if (node->unit == UNIT_SHIFTER) node->latency = 1;
    if (info->properties & PROPERTY_STORES && instruction->mc.operands[0].kind == OPERAND_REGISTER)
        inputs &= ~arm_register_units[arm_operand(instruction, 0)];
    if (node->unit == UNIT_SHIFTER || node->unit == UNIT_MEMORY || node->unit == UNIT_MULTIPLIER)
        node->early_inputs |= inputs;
    node->is_late =
        info->schedule <= ARM_SCHEDULE_ALU_SHIFT || (info->properties & PROPERTY_LOADS && info->access_size < 4);
}

// The cycles from one node's issue to that of another that reads its result.
static unsigned latency_between(const Node *producer, const Node *consumer) {
    return producer->latency + (producer->is_late && producer->effects.writes.registers & consumer->early_inputs);
}

static void absorb(const Region *region, Node *node, MachineInstruction *instruction) {
    const OpcodeInfo *info = arm_info(instruction);
    bool is_literal = instruction->mc.operand_count > 1 && instruction->mc.operands[1].kind == OPERAND_LITERAL;
    bool loads_constant = instruction->mc.opcode == ARM_LOAD_CONSTANT || instruction->mc.opcode == ARM_LOAD_RELATIVE;
    unsigned class = loads_constant ? ARM_SCHEDULE_LOAD : info->schedule;
    ResourceEffects effects = arm_effects(region->function, instruction);
    if (instruction->mc.condition) effects.reads.registers |= effects.writes.registers;
    arm_add_effects(&node->effects, effects);
    node->last = instruction;
    node->properties |= is_literal ? 0 : info->properties & (PROPERTY_LOADS | PROPERTY_STORES);
    node->unit = CLASSES[class].unit;
    node->latency = MAX(node->latency, CLASSES[class].latencies[region->core]);
    if (region->core == 0) refine_for_m7(node, instruction, effects.reads.registers);
}

static void link_nodes(Region *region) {
    for (unsigned index = region->count; index--;) {
        Node *node = &region->nodes[index];
        node->height = node->latency;
        for (unsigned after = index + 1; after < region->count; after++) {
            Node *later = &region->nodes[after];
            bool is_consumer = arm_resources_overlap(node->effects.writes, later->effects.reads);
            if (!is_consumer && arm_are_independent(node->effects, later->effects) && !conflict_in_memory(node, later))
                continue;
            node->successors |= UINT64_C(1) << after;
            node->consumers |= (uint64_t)is_consumer << after;
            later->waiting++;
            node->height = MAX(node->height, later->height + (is_consumer ? latency_between(node, later) : 0U));
        }
    }
}

// The node that can issue soonest, and of those the most urgent.
static unsigned choose(const Region *region, uint64_t candidates, const unsigned *unit_free, unsigned *cycle) {
    unsigned best = 0, best_cycle = UINT32_MAX;
    FOR_EACH_BIT(index, candidates) {
        const Node *node = &region->nodes[index];
        unsigned start = MAX(MAX(*cycle, node->ready), unit_free[node->unit]);
        if (start > best_cycle || (start == best_cycle && node->height <= region->nodes[best].height)) continue;
        best = (unsigned)index;
        best_cycle = start;
    }
    *cycle = best_cycle;
    return best;
}

// Puts the nodes in their new order before `end`.
static void schedule_region(Region *region, MachineBlock *block, MachineInstruction *end) {
    link_nodes(region);
    uint64_t candidates = 0;
    for (unsigned index = 0; index < region->count; index++)
        candidates |= (uint64_t)!region->nodes[index].waiting << index;
    unsigned unit_free[UNIT_COUNT] = {0}, cycle = 0, issued = 0;
    while (candidates) {
        unsigned previous_cycle = cycle, chosen = choose(region, candidates, unit_free, &cycle);
        const Node *node = &region->nodes[chosen];
        for (MachineInstruction *instruction = node->first, *next; instruction; instruction = next) {
            next = instruction == node->last ? NULL : instruction->next;
            remove_machine_instruction(block, instruction);
            insert_machine_instruction(block, end, instruction);
        }
        candidates &= ~(UINT64_C(1) << chosen);
        FOR_EACH_BIT(index, node->successors) {
            Node *later = &region->nodes[index];
            if (node->consumers >> index & 1) later->ready = MAX(later->ready, cycle + latency_between(node, later));
            if (!--later->waiting) candidates |= UINT64_C(1) << index;
        }
        if (node->unit != UNIT_INTEGER) unit_free[node->unit] = cycle + 1;
        issued = cycle == previous_cycle ? issued + 1 : 1;
        if (issued < ISSUE_WIDTH) continue;
        cycle++;
        issued = 0;
    }
}

static void schedule_block(Region *region, MachineBlock *block) {
    const ArmSubtarget *subtarget = arm_subtarget_of(region->function->target);
    for (MachineInstruction *instruction = block->first; instruction;) {
        region->count = 0;
        for (; instruction && !is_barrier(instruction); instruction = instruction->next) {
            if (instruction->next && arm_could_fuse(subtarget, instruction, instruction->next)) break;
            bool continues_run = region->count && instruction->mc.condition && instruction->previous->mc.condition &&
                                 arm_is_thumb(subtarget);
            if (!continues_run && region->count == LARGEST_REGION) break;
            if (!continues_run) region->nodes[region->count++] = (Node){instruction};
            absorb(region, &region->nodes[region->count - 1], instruction);
        }
        if (region->count > 2) schedule_region(region, block, instruction);
        if (instruction && region->count < LARGEST_REGION) instruction = instruction->next;
    }
}

void arm_schedule(MachineFunction *function) {
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    if (!arm_is_scheduled(function)) return;
    Region *region = NEW_UNINITIALIZED(function->scratch, Region, 1);
    region->function = function;
    region->core = subtarget->tuning - ARM_TUNE_M7;
    FOR_EACH(block, &function->blocks) {
        if (!favours_speed(function, *block)) continue;
        if ((*block)->frequency > 0.5F) arm_rename_registers(function, *block);
        schedule_block(region, *block);
    }
}
