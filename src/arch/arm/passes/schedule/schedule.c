// Scheduling for latency, after allocation. A list scheduler follows the core's pipeline from the top of each block,
// and takes the node that can issue soonest, and of those the one with the longest path ahead. Ties keep the original
// order. It chooses among the first few nodes that are left, so no graph of dependences is built and the cost is
// linear.
#include "arch/arm/passes/costs.h"
#include "arch/arm/passes/passes.h"
#include "arch/arm/passes/schedule/rename.h"

// The flags take the place of the pc among the register units.
enum { WINDOW = 32, SINGLE_ISSUE_WINDOW = 6, RESOURCE_COUNT = 64 };

typedef struct {
    MachineFunction *function;
    const Pipeline *pipeline;
    MachineBlock *block;
    bool has_locals;     // which spill slots may share their places with
    ScheduleNode *front; // the first node that is left

    uint32_t cycle, issued; // and how many instructions have issued in it
    uint32_t completion;    // of the latest instruction
    uint32_t unit_free[UNIT_COUNT];
    uint32_t ready[RESOURCE_COUNT];
} Scheduler;

static RegisterMask as_units(Resources resources) {
    return resources.registers | (resources.flags ? ARM_FLAGS_UNIT : 0);
}

static bool is_barrier(const ArmSubtarget *subtarget, const MachineInstruction *instruction) {
    return instruction->call || arm_has_property(instruction, PROPERTY_TERMINATOR | PROPERTY_SIDE_EFFECTS) ||
           arm_info(instruction)->implicit_writes ||
           instruction->mc.attributes & (ATTRIBUTE_VOLATILE | ATTRIBUTE_FRAME_SETUP | ATTRIBUTE_FRAME_TEARDOWN) ||
           (arm_info(instruction)->definition_count && arm_operand(instruction, 0) == ARM_SP) ||
           (instruction->next && arm_could_fuse(subtarget, instruction, instruction->next));
}

// Memory.

// The PROPERTY_LOADS and PROPERTY_STORES of a node, without loads of what never changes.
static unsigned memory_use(const ScheduleNode *node) {
    unsigned use = 0;
    for (const MachineInstruction *member = node->first; member != node->last->next; member = member->next) {
        const McInstruction *mc = &member->mc;
        bool is_constant = (mc->operand_count > 1 && mc->operands[1].kind == OPERAND_LITERAL) ||
                           (mc->attributes & ATTRIBUTE_INVARIANT && !(node->effects.reads.registers & ARM_SP_UNIT));
        use |= is_constant ? 0 : arm_info(member)->properties & (PROPERTY_LOADS | PROPERTY_STORES);
    }
    return use;
}

// The base register of a node that is one access at an immediate offset, or none.
static Register access_base(const ScheduleNode *node) {
    const OpcodeInfo *info = arm_info(node->first);
    if (node->first != node->last || info->operand_count < 3 || info->properties & PROPERTY_WRITEBACK ||
        info->operands[info->operand_count - 1].type != ARM_TYPE_OFFSET)
        return ARM_NO_REGISTER;
    return arm_operand(node->first, info->operand_count - 2U);
}

static int64_t access_offset(const ScheduleNode *node) {
    return (int32_t)arm_operand(node->first, arm_info(node->first)->operand_count - 1U);
}

// No pointer leads to a spill slot, unless a local has had its place.
static bool is_hidden_from(const Scheduler *scheduler, const ScheduleNode *spill, const ScheduleNode *other) {
    return !scheduler->has_locals && spill->first->mc.attributes & ATTRIBUTE_SPILL && access_base(spill) == ARM_SP &&
           other->first == other->last && !(other->first->mc.attributes & ATTRIBUTE_SPILL) &&
           !(other->effects.reads.registers & ARM_SP_UNIT);
}

static bool may_overlap(const Scheduler *scheduler, const ScheduleNode *one, const ScheduleNode *other) {
    if (!one->base_version || one->base_version != other->base_version)
        return !is_hidden_from(scheduler, one, other) && !is_hidden_from(scheduler, other, one);
    return access_offset(one) < access_offset(other) + arm_info(other->first)->access_size &&
           access_offset(other) < access_offset(one) + arm_info(one->first)->access_size;
}

static bool waits_for_memory(const Scheduler *scheduler, const ScheduleNode *node) {
    unsigned use = memory_use(node);
    for (const ScheduleNode *earlier = scheduler->front; use && earlier != node; earlier = earlier->next) {
        unsigned earlier_use = memory_use(earlier);
        if (earlier_use && (use | earlier_use) & PROPERTY_STORES && may_overlap(scheduler, earlier, node)) return true;
    }
    return false;
}

// Time.

// The register that the node stores or accumulates into, or 0.
static RegisterMask late_input(const ScheduleNode *node) {
    const MachineInstruction *instruction = node->first;
    const OpcodeInfo *info = arm_info(instruction);
    bool is_integer_product = info->schedule == ARM_SCHEDULE_MULTIPLY || info->schedule == ARM_SCHEDULE_MULTIPLY_LONG;
    unsigned position = info->definition_count + (is_integer_product ? 2 : 0);
    bool has_one = node->timing.grace && position < info->operand_count &&
                   instruction->mc.operands[position].kind == OPERAND_REGISTER;
    return has_one ? arm_register_units[arm_operand(instruction, position)] : 0;
}

// The inputs that the node needs a cycle early. Of an operation with a shifted operand, that is the last register.
static RegisterMask early_inputs(const ScheduleNode *node) {
    const OpcodeInfo *info = arm_info(node->first);
    if (!(node->timing.limits & READS_EARLY)) return 0;
    if (info->schedule != ARM_SCHEDULE_ALU_SHIFT) return node->effects.reads.registers & ~late_input(node);
    Operand shifted = node->first->mc.operands[info->operand_count - 2];
    return shifted.kind == OPERAND_REGISTER ? arm_register_units[shifted.value] : 0;
}

static uint32_t issue_cycle(const Scheduler *scheduler, const ScheduleNode *node) {
    Timing timing = node->timing;
    uint32_t cycle = scheduler->cycle + (scheduler->issued && timing.limits & (ISSUES_FIRST | ISSUES_ALONE));
    cycle = MAX(cycle, scheduler->unit_free[timing.unit]);
    if (scheduler->pipeline->completes_in_order && cycle + timing.latency < scheduler->completion)
        cycle = scheduler->completion - timing.latency;
    RegisterMask early = early_inputs(node), late = late_input(node);
    FOR_EACH_BIT(unit, as_units(node->effects.reads)) {
        uint32_t grace = late >> unit & 1 ? timing.grace : 0, ready = scheduler->ready[unit] + (early >> unit & 1);
        if (ready > cycle + grace) cycle = ready - grace;
    }
    return cycle;
}

static void advance_time(Scheduler *scheduler, const ScheduleNode *node, uint32_t cycle) {
    Timing timing = node->timing;
    const OpcodeInfo *info = arm_info(node->first);
    FOR_EACH_BIT(unit, as_units(node->effects.writes)) scheduler->ready[unit] = cycle + timing.latency;
    if (info->properties & PROPERTY_WRITEBACK)
        scheduler->ready[arm_operand(node->first, info->definition_count - 1U) - ARM_R0] =
            cycle + !(timing.limits & READS_EARLY);
    if (timing.unit != UNIT_ANY) scheduler->unit_free[timing.unit] = cycle + timing.cycles;
    if (timing.unit != UNIT_DIVIDER) scheduler->completion = cycle + MIN(timing.latency, 3U);
    scheduler->issued = cycle == scheduler->cycle ? scheduler->issued + 1 : 1;
    scheduler->cycle = cycle;
    if (scheduler->issued < scheduler->pipeline->issue_width && !(timing.limits & ISSUES_ALONE)) return;
    scheduler->cycle += timing.unit == UNIT_ANY ? timing.cycles : 1;
    scheduler->issued = 0;
}

// The nodes.

static void add_to_run(const Scheduler *scheduler, ScheduleNode *run, MachineInstruction *instruction) {
    Timing timing = arm_timing(scheduler->function, instruction);
    run->first = instruction;
    run->timing = (Timing){UNIT_ANY, 1, MAX(run->timing.latency, timing.latency), ISSUES_ALONE};
}

static void create_nodes(Scheduler *scheduler) {
    const MachineFunction *function = scheduler->function;
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    Resources live = arm_live_out(scheduler->block);
    ScheduleNode *node = NULL;
    FOR_EACH_MACHINE_INSTRUCTION_REVERSE(instruction, scheduler->block) {
        bool is_fixed = is_barrier(subtarget, instruction);
        if (node && instruction->mc.condition && node->first->mc.condition && node->first->mc.opcode != ARM_B &&
            arm_is_thumb(subtarget)) {
            add_to_run(scheduler, node, instruction);
        } else {
            ScheduleNode made = {instruction, instruction, node, .live_after = live.registers,
                                 .timing = arm_timing(function, instruction)};
            node = arena_copy(function->scratch, &made, sizeof made);
        }
        node->is_barrier |= is_fixed;
        ResourceEffects effects = arm_effects(function, instruction);
        live = arm_live_before(instruction, effects, live);
        if (instruction->mc.condition) effects.reads.registers |= effects.writes.registers;
        live.registers |= effects.reads.registers;
        arm_add_effects(&node->effects, effects);
    }
    scheduler->front = node;
}

// Returns the nodes in an array.
static ScheduleNode **number_bases(const Scheduler *scheduler, uint32_t *count) {
    VECTOR(ScheduleNode *) nodes = {0};
    uint32_t writers[16] = {0};
    for (ScheduleNode *node = scheduler->front; node; node = node->next) {
        vector_push(scheduler->function->scratch, &nodes, node);
        Register base = access_base(node);
        if (base) node->base_version = writers[base - ARM_R0] << 5 | base;
        FOR_EACH_BIT(unit, node->effects.writes.registers & low_mask(16)) writers[unit] = nodes.count;
    }
    *count = nodes.count;
    return nodes.items;
}

static void find_heights(const Scheduler *scheduler, ScheduleNode **nodes, uint32_t count) {
    uint32_t needs[RESOURCE_COUNT] = {0}; // the height of the most urgent reader
    const ScheduleNode *load = NULL;      // the most urgent one
    while (count--) {
        ScheduleNode *node = nodes[count];
        unsigned use = memory_use(node);
        if (use & PROPERTY_STORES && load && may_overlap(scheduler, node, load)) node->height = load->height;
        FOR_EACH_BIT(unit, as_units(node->effects.writes)) {
            node->height = MAX(node->height, needs[unit] + node->timing.latency);
            needs[unit] = 0;
        }
        if (use & PROPERTY_LOADS && (!load || node->height >= load->height)) load = node;
        RegisterMask early = early_inputs(node);
        FOR_EACH_BIT(unit, as_units(node->effects.reads))
            needs[unit] = MAX(needs[unit], node->height + (uint32_t)(early >> unit & 1));
    }
}

// The choice.

typedef struct {
    ScheduleNode *node;
    uint32_t cycle;
    Renaming renaming;
} Choice;

static Choice choose(const Scheduler *scheduler) {
    ScheduleNode *node = scheduler->front;
    Choice best = {node, issue_cycle(scheduler, node)};
    ResourceEffects passed = node->effects;
    unsigned window = scheduler->pipeline->issue_width > 1 ? WINDOW : SINGLE_ISSUE_WINDOW;
    if (window == SINGLE_ISSUE_WINDOW && best.cycle == scheduler->cycle) return best; // only a wait is worth filling
    for (unsigned steps = 1; !node->is_barrier && steps < window; steps++, arm_add_effects(&passed, node->effects)) {
        node = node->next;
        if (!node || node->is_barrier) break;
        Resources writes = node->effects.writes;
        if (arm_resources_overlap(node->effects.reads, passed.writes) ||
            writes.flags & (passed.reads.flags | passed.writes.flags))
            continue;
        if (best.cycle == scheduler->cycle && node->height <= best.node->height) continue; // none can issue sooner
        Choice choice = {node, issue_cycle(scheduler, node)};
        if (choice.cycle > best.cycle || (choice.cycle == best.cycle && node->height <= best.node->height) ||
            waits_for_memory(scheduler, node))
            continue;
        RegisterMask contested = writes.registers & (passed.reads.registers | passed.writes.registers);
        if (contested) choice.renaming = arm_find_renaming(scheduler->function, scheduler->front, node, contested);
        if (!contested || choice.renaming.new) best = choice;
    }
    return best;
}

// Moves the node's instructions above all that are left.
static void take(Scheduler *scheduler, ScheduleNode *node) {
    MachineInstruction *place = scheduler->front->first;
    ScheduleNode **link = &scheduler->front;
    for (; *link != node; link = &(*link)->next) (*link)->live_after |= node->effects.writes.registers;
    *link = node->next;
    if (node->first == place) return;
    for (MachineInstruction *member = node->first, *end = node->last->next, *next; member != end; member = next) {
        next = member->next;
        remove_machine_instruction(scheduler->block, member);
        insert_machine_instruction(scheduler->block, place, member);
    }
}

static void schedule_block(Scheduler *scheduler) {
    ArenaMark mark = arena_mark(scheduler->function->scratch);
    create_nodes(scheduler);
    uint32_t count;
    ScheduleNode **nodes = number_bases(scheduler, &count);
    find_heights(scheduler, nodes, count);
    while (scheduler->front) {
        Choice choice = choose(scheduler);
        if (choice.renaming.new) arm_rename(scheduler->function, choice.node, choice.renaming);
        advance_time(scheduler, choice.node, choice.cycle);
        take(scheduler, choice.node);
    }
    arena_release(scheduler->function->scratch, mark);
}

// A core that issues one instruction at a time waits only for floating-point results.
static bool may_gain(const MachineFunction *function, const MachineBlock *block) {
    if (!favours_speed(function, block) || !block->first || block->first->next == block->last) return false;
    if (arm_pipeline(function)->issue_width > 1) return true;
    for (const MachineInstruction *instruction = block->first; instruction && block->frequency > 2;
         instruction = instruction->next)
        if (arm_info(instruction)->schedule >= ARM_SCHEDULE_FLOAT_ADD) return true;
    return false;
}

void arm_schedule(MachineFunction *function) {
    if (!arm_is_scheduled(function)) return;
    bool has_locals = false;
    FOR_EACH(slot, &function->frame.slots) has_locals |= slot->kind == SLOT_LOCAL;
    FOR_EACH(block, &function->blocks)
        if (may_gain(function, *block))
            schedule_block(&(Scheduler){function, arm_pipeline(function), *block, has_locals, .cycle = 1});
}
