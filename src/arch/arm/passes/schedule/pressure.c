// Orders each block for register pressure, before allocation. One backward walk moves an instruction down to the first
// use of its result if its inputs live that long anyway, which frees a register in between. The update of a loop
// variable goes below the last use of the old value, so that both can have one register.
//
// Nothing moves into a stretch where flags or physical registers are live, and no load passes a write to memory.
#include "arch/arm/passes/frame.h"
#include "arch/arm/passes/liveness.h"

// A load stays this far ahead of its use on a processor that can overlap the two.
enum { LOAD_LEAD = 4, MAX_GLUED = 16 };

typedef struct {
    const MachineInstruction *definition; // null for a phi
    const MachineBlock *home;
    const MachineBlock *seen_in;              // the block that the next three are about
    MachineInstruction *first_use, *last_use; // below the walk
    MachineInstruction *update;               // which makes the successor from this value
    Register successor;                       // of a phi, the value that it has next time round the loop
    bool leaves_home;
} ValueUse;

// An instruction's number is twice its distance from the end of the block, plus one if code may go just before it.
typedef struct {
    MachineFunction *function;
    ValueUse *values;
    MachineBlock *block;
    MachineInstruction *next_write, *next_call; // the nearest below the walk
} Sinker;

static uint32_t height_of(const MachineInstruction *instruction) {
    return instruction->number / 2;
}

static ValueUse *value_of(const Sinker *sinker, Operand operand) {
    return is_virtual(operand) ? &sinker->values[operand.value - FIRST_VIRTUAL_REGISTER] : NULL;
}

static void find_homes(Sinker *sinker, const MachineBlock *block) {
    FOR_EACH(phi, &block->phis) {
        ValueUse *result = value_of(sinker, use_of(phi->result));
        result->home = block;
        for (uint32_t position = 0; position < block->predecessors.count; position++) {
            ValueUse *input = value_of(sinker, use_of(phi->inputs[position]));
            if (!input) continue;
            input->leaves_home = true;
            if (!input->home) result->successor = phi->inputs[position];
        }
    }
    FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
        for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
            ValueUse *value = value_of(sinker, instruction->mc.operands[position]);
            if (!value) continue;
            if (instruction->mc.operands[position].flags & OPERAND_DEFINED) {
                value->home = block;
                value->definition = instruction;
            }
            value->leaves_home |= value->home != block;
        }
    }
}

static bool is_movable(const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    const OpcodeInfo *info = arm_info(instruction);
    if (info->definition_count != 1 || info->flags_written || mc->flag_mode == FLAGS_SET || arm_flags_read(mc) ||
        info->properties & (PROPERTY_STORES | PROPERTY_TERMINATOR | PROPERTY_SIDE_EFFECTS) ||
        mc->attributes & ATTRIBUTE_VOLATILE)
        return false;
    for (const Operand *operand = mc->operands; operand < mc->operands + mc->operand_count; operand++)
        if (operand->kind == OPERAND_REGISTER && (!is_virtual_register((Register)operand->value) || operand->detail ||
                                                  (operand != mc->operands && operand->flags & OPERAND_DEFINED)))
            return false;
    return true;
}

static MachineInstruction *higher(MachineInstruction *a, MachineInstruction *b) {
    return !b || (a && height_of(a) >= height_of(b)) ? a : b;
}

// The lowest instruction that `instruction` may go before.
static MachineInstruction *lowest_place(const Sinker *sinker, const MachineInstruction *instruction) {
    const ValueUse *result = value_of(sinker, instruction->mc.operands[0]);
    MachineInstruction *place = result->seen_in == sinker->block ? result->first_use : sinker->block->last;
    if (!arm_has_property(instruction, PROPERTY_LOADS)) return place;
    bool overlaps = sinker->function->goal == GOAL_SPEED;
    for (unsigned lead = 0; overlaps && lead < LOAD_LEAD && place != instruction->next; lead++) place = place->previous;
    return higher(place, sinker->next_write);
}

// Whether an input would follow its only user down.
static bool follows(const Sinker *sinker, const ValueUse *input) {
    return input->home == sinker->block && input->seen_in != sinker->block && input->definition &&
           is_movable(input->definition);
}

// Raises `place` until no input has to live longer for it, other than one that can follow.
static MachineInstruction *limit_by_inputs(const Sinker *sinker, MachineInstruction *instruction,
                                           MachineInstruction *place) {
    const McInstruction *mc = &instruction->mc;
    unsigned followers = 0;
    for (unsigned position = 1; position < mc->operand_count; position++) {
        const ValueUse *input = value_of(sinker, mc->operands[position]);
        if (!input) continue;
        MachineInstruction *last_use = input->seen_in == sinker->block ? input->last_use : NULL;
        bool is_replaced = input->successor == (Register)mc->operands[0].value;
        if (last_use) place = higher(place, input->update);
        if (input->leaves_home && !is_replaced &&
            (input->home == sinker->block || input->home->loop_depth < sinker->block->loop_depth))
            continue;
        // A counter's step frees no register, but next to its test it can set the flags.
        if (is_replaced && !last_use && place->mc.opcode == ARM_CMP_IMMEDIATE) continue;
        if (!last_use && !followers++ && follows(sinker, input))
            place = higher(place, sinker->next_call);
        else
            place = higher(place, !last_use ? instruction->next : last_use->next ? last_use->next : last_use);
    }
    return place;
}

static void sink(Sinker *sinker, MachineInstruction *instruction) {
    MachineInstruction *place = lowest_place(sinker, instruction);
    if (place == instruction->next || !is_movable(instruction)) return;
    place = limit_by_inputs(sinker, instruction, place);
    // Of the instructions that have sunk to one place, the latest stands first.
    for (unsigned steps = 0; place != instruction->next; place = place->previous) {
        if (place->number & 1 && place->previous->number != place->number) break;
        if (++steps > MAX_GLUED) return;
    }
    if (place == instruction->next) return;
    remove_machine_instruction(sinker->block, instruction);
    insert_machine_instruction(sinker->block, place, instruction);
    instruction->number = place->number;
}

static bool is_above(const MachineInstruction *a, const MachineInstruction *b) {
    return height_of(a) >= height_of(b);
}

static void note_uses(Sinker *sinker, MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    for (const Operand *operand = mc->operands; operand < mc->operands + mc->operand_count; operand++) {
        ValueUse *value = value_of(sinker, *operand);
        if (!value || (operand->flags & OPERAND_DEFINED && !operand->detail)) continue;
        bool is_new = value->seen_in != sinker->block;
        value->seen_in = sinker->block;
        if (is_new) value->update = NULL;
        if (value->successor && mc->operands[0].flags & OPERAND_DEFINED &&
            arm_operand(instruction, 0) == value->successor)
            value->update = instruction;
        if (is_new || is_above(instruction, value->first_use)) value->first_use = instruction;
        if (is_new || !is_above(instruction, value->last_use)) value->last_use = instruction;
    }
}

// Whether a physical register or a terminator ties the instruction to the one before it.
static bool is_glued(const MachineInstruction *instruction) {
    const MachineInstruction *previous = instruction->previous;
    const McInstruction *mc = &instruction->mc;
    if (mc->opcode == MACHINE_COPY && !is_virtual_register(arm_operand(instruction, 1))) return true;
    return previous &&
           (arm_has_property(previous, PROPERTY_TERMINATOR) || (previous->call && previous->call->landing_pad) ||
            previous->mc.opcode == MACHINE_INLINE_ASSEMBLY ||
            (previous->mc.opcode == MACHINE_COPY && !is_virtual_register(arm_operand(previous, 0))));
}

static void sink_in_block(Sinker *sinker, MachineBlock *block) {
    sinker->block = block;
    sinker->next_write = sinker->next_call = NULL;
    // What a landing pad reads must stay above the call.
    FOR_EACH(edge, &block->successors)
        if (block->successors.count <= 2 && edge->target->is_landing_pad) return;
    unsigned live_flags = 0;
    uint32_t height = 0;
    FOR_EACH_MACHINE_INSTRUCTION_REVERSE(instruction, block) {
        const McInstruction *mc = &instruction->mc;
        live_flags = (mc->condition ? live_flags : live_flags & ~arm_flags_written(mc)) | arm_flags_read(mc);
        instruction->number = 2 * height++ + (!live_flags && !is_glued(instruction));
        if (arm_info(instruction)->definition_count == 1 && instruction->next && value_of(sinker, mc->operands[0]))
            sink(sinker, instruction);
        note_uses(sinker, instruction);
        if (instruction->call) sinker->next_call = instruction;
        if (instruction->call || arm_has_property(instruction, PROPERTY_STORES | PROPERTY_SIDE_EFFECTS) ||
            mc->attributes & ATTRIBUTE_VOLATILE || mc->opcode == MACHINE_LIFETIME_END ||
            (mc->opcode == MACHINE_COPY && arm_operand(instruction, 0) == ARM_SP))
            sinker->next_write = instruction;
    }
}

// For speed it pays only in loops, and on the larger processors. Strict floating point keeps its order.
static bool is_worthwhile(const MachineFunction *function) {
    if (function_has(function->source, FUNCTION_STRICTFP)) return false;
    if (function->goal != GOAL_SPEED) return true;
    bool has_loop = false;
    FOR_EACH(block, &function->blocks) has_loop |= (*block)->loop_depth;
    return has_loop && arm_subtarget_of(function->target)->tuning > ARM_TUNE_M4;
}

void arm_reduce_pressure(MachineFunction *function) {
    if (!is_worthwhile(function)) return;
    Sinker sinker = {function, NEW_ARRAY(function->scratch, ValueUse, function->registers.count)};
    FOR_EACH(block, &function->blocks) find_homes(&sinker, *block);
    FOR_EACH(block, &function->blocks)
        if ((*block)->first != (*block)->last) sink_in_block(&sinker, *block);
}
