// Moves and merges the computations that only legalization and selection have made visible, such as the halves of a
// factor or an offset that no access could take. Invariants leave an innermost loop, the slowest first, for as long as
// it has registers to spare. Each such loop is walked three times, and a repetition is sought a few instructions back.
#include "arch/arm/lower/peepholes/peepholes.h"

enum { TEMPORARIES = 4, LOST_TO_CALLS = 5, SEARCH_DISTANCE = 10 };

typedef struct {
    Selector *selector;
    const Loop *loop;
    uint32_t *stamps;          // by register: one more than the index of the latest loop that has counted it
    int spare_registers[2];    // core and floating-point
    bool has_counted;          // those, which most loops never need
    MachineBlock *preheader;   // the nearest block that dominates the loop
    MachineInstruction *place; // where in it instructions go
} Hoister;

// Whether the instruction only computes one register from other virtual ones, and cannot trap.
static bool is_pure(const Selector *selector, const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    const OpcodeInfo *info = &arm_opcode_info[mc->opcode];
    if (info->definition_count != 1 || info->access_size || info->flags_written || arm_flags_read(mc) ||
        info->properties & (PROPERTY_SIDE_EFFECTS | PROPERTY_PSEUDO) || mc->flag_mode == FLAGS_SET ||
        mc->attributes & ATTRIBUTE_VOLATILE || info->schedule == ARM_SCHEDULE_DIVIDE)
        return false;
    unsigned registers = 0;
    for (const Operand *operand = mc->operands; operand < mc->operands + mc->operand_count; operand++) {
        if (operand->kind != OPERAND_IMMEDIATE && (!register_at(selector, *operand) || operand->detail)) return false;
        registers += operand->kind == OPERAND_REGISTER;
    }
    return registers > 1;
}

static bool is_from_outside(const Hoister *hoister, const SelectedRegister *reg) {
    const Loops *loops = hoister->selector->loops;
    return reg->block && !loop_contains(loops, hoister->loop, loops->order.items[reg->block->index]);
}

static int *spare_for(Hoister *hoister, Operand reg) {
    unsigned class = virtual_register(hoister->selector->machine, (Register)reg.value)->register_class;
    return &hoister->spare_registers[class != ARM_CLASS_CORE && class != ARM_CLASS_LOW];
}

static void count_inputs(Hoister *hoister, const MachineInstruction *instruction) {
    for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
        Operand operand = instruction->mc.operands[position];
        const SelectedRegister *reg = register_at(hoister->selector, operand);
        if (!reg || !is_from_outside(hoister, reg)) continue;
        uint32_t *stamp = &hoister->stamps[operand.value - FIRST_VIRTUAL_REGISTER];
        *spare_for(hoister, operand) -= *stamp != hoister->loop->index + 1;
        *stamp = hoister->loop->index + 1;
    }
}

// A loop needs registers for its variables, for what it reads from outside, and for a few temporaries.
static void count_spare_registers(Hoister *hoister) {
    Selector *selector = hoister->selector;
    const Target *target = selector->function->target;
    hoister->has_counted = true;
    hoister->spare_registers[0] = target->register_count - TEMPORARIES;
    hoister->spare_registers[1] = target->float_register_count / 2 - TEMPORARIES;
    FOR_EACH(phi, &selector->blocks[hoister->loop->header.index]->phis) --*spare_for(hoister, use_of(phi->result));
    bool has_calls = false;
    FOR_EACH(block, &hoister->loop->blocks) {
        FOR_EACH_MACHINE_INSTRUCTION(instruction, selector->blocks[block->index]) {
            count_inputs(hoister, instruction);
            has_calls |= instruction->call != NULL;
        }
    }
    for (unsigned bank = 0; bank < 2 && has_calls; bank++) hoister->spare_registers[bank] -= LOST_TO_CALLS;
}

// The last place in `block` before its branches and their comparison, or null if it ends in anything else.
static MachineInstruction *find_place(const MachineBlock *block) {
    if (block->last->mc.opcode != ARM_B) return NULL;
    unsigned live_flags = 0;
    for (MachineInstruction *place = block->last; place; place = place->previous) {
        const McInstruction *mc = &place->mc;
        live_flags = (mc->condition ? live_flags : live_flags & ~arm_flags_written(mc)) | arm_flags_read(mc);
        const MachineInstruction *previous = place->previous;
        if (previous && previous->call) return NULL;
        if (!live_flags && (!previous || previous->mc.opcode != ARM_B)) return place;
    }
    return NULL;
}

static bool is_invariant(const Hoister *hoister, const MachineInstruction *instruction) {
    for (unsigned position = 1; position < instruction->mc.operand_count; position++) {
        Operand input = instruction->mc.operands[position];
        const SelectedRegister *reg = register_at(hoister->selector, input);
        if (!reg) continue;
        if (!is_from_outside(hoister, reg)) return false;
        for (const MachineInstruction *later = hoister->place; later; later = later->next)
            for (unsigned result = 0; result < later->mc.operand_count; result++)
                if (later->mc.operands[result].flags & OPERAND_DEFINED &&
                    is_same_operand(later->mc.operands[result], input))
                    return false;
    }
    return true;
}

static void try_hoisting(Hoister *hoister, MachineBlock *block, MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    if (!is_invariant(hoister, instruction) || !is_pure(hoister->selector, instruction)) return;
    if (!hoister->has_counted) count_spare_registers(hoister);
    int *spare = spare_for(hoister, mc->operands[0]), needed = 1;
    for (unsigned position = 1; position < mc->operand_count; position++) {
        const SelectedRegister *input = register_at(hoister->selector, mc->operands[position]);
        needed -= input && input->read_count == 1 && spare_for(hoister, mc->operands[position]) == spare;
    }
    if (needed > MAX(*spare, 0)) return;
    *spare -= needed;
    remove_machine_instruction(block, instruction);
    insert_machine_instruction(hoister->preheader, hoister->place, instruction);
    register_at(hoister->selector, mc->operands[0])->block = hoister->preheader;
}

// Takes the scheduling classes from `first` on, which are in the order of their latencies, more or less.
static void hoist_classes(Hoister *hoister, ArmSchedule first) {
    FOR_EACH(member, &hoister->loop->blocks) {
        MachineBlock *block = hoister->selector->blocks[member->index];
        if (block->frequency <= 3 * hoister->preheader->frequency) continue;
        FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
            const OpcodeInfo *info = &arm_opcode_info[instruction->mc.opcode];
            if (info->schedule >= first && info->definition_count == 1 && !info->access_size)
                try_hoisting(hoister, block, instruction);
        }
    }
}

void hoist_machine_invariants(Selector *selector) {
    Function *function = selector->function;
    if (!selector->loops->all.count || function->goal != GOAL_SPEED || function_has(function, FUNCTION_STRICTFP))
        return;
    Hoister hoister = {selector, .stamps = NEW_ARRAY(function->scratch, uint32_t, selector->registers.count)};
    FOR_EACH(loop, &selector->loops->all) {
        if (loop->height) continue;
        hoister.loop = loop;
        hoister.preheader = selector->blocks[immediate_dominator(dominators_of(function), loop->header).index];
        hoister.place = find_place(hoister.preheader);
        if (!hoister.place) continue;
        hoister.has_counted = false;
        hoist_classes(&hoister, ARM_SCHEDULE_MULTIPLY);
        hoist_classes(&hoister, ARM_SCHEDULE_ALU);
    }
}

// Lets the readers of what `repetition` makes read `result` instead, if they all follow closely.
static bool redirect_readers(Selector *selector, MachineInstruction *repetition, Operand result) {
    SelectedRegister *repeated = register_at(selector, repetition->mc.operands[0]);
    Operand *readers[SEARCH_DISTANCE];
    unsigned count = 0;
    MachineInstruction *later = repetition->next;
    for (unsigned distance = 0; later && distance < 2 * SEARCH_DISTANCE; distance++, later = later->next)
        for (unsigned position = 0; position < later->mc.operand_count && count < SEARCH_DISTANCE; position++)
            if (is_same_operand(later->mc.operands[position], repetition->mc.operands[0]))
                readers[count++] = &later->mc.operands[position];
    if (count != repeated->read_count) return false;
    for (unsigned index = 0; index < count; index++) readers[index]->value = result.value;
    register_at(selector, result)->read_count += count;
    repeated->read_count = 0;
    return true;
}

void merge_repetitions(Selector *selector, MachineBlock *block) {
    FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
        const MachineInstruction *earlier = instruction->previous;
        for (unsigned distance = 0; earlier && !earlier->call && distance < SEARCH_DISTANCE;
             distance++, earlier = earlier->previous) {
            if (!has_same_inputs(earlier, instruction) || !is_pure(selector, earlier) ||
                !is_pure(selector, instruction))
                continue;
            if (redirect_readers(selector, instruction, earlier->mc.operands[0]))
                erase_selected(selector, block, instruction);
            break;
        }
    }
}
