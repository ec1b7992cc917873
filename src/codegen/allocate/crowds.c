// Keeps allocation linear in huge functions. Each long live range costs time and memory for its whole length, yet only
// a few dozen can have a register anywhere. So where more than that pass the same place, the least used are stored
// where they are made and loaded at each use, before their ranges are ever built.
#include "base/sort.h"
#include "codegen/allocate/allocator.h"

enum { STRETCH = 256, FEWEST_REGISTERS = 8 * STRETCH, MOST_CROSSING = 96 }; // a stretch is so many instructions
enum { MOST_PHIS = 512 };

typedef struct {
    uint32_t first, last; // positions of instructions
    uint32_t mentions;
    uint32_t slot; // one more than its index
    bool must_stay;
} Extent;

typedef struct {
    MachineFunction *function;
    const RegisterFile *file;
    Extent *extents;
    uint32_t count;
} Crowd;

static Extent *extent_of(const Crowd *crowd, Operand operand) {
    uint32_t index = (uint32_t)operand.value - FIRST_VIRTUAL_REGISTER;
    return operand.kind == OPERAND_REGISTER && index < crowd->count ? &crowd->extents[index] : NULL;
}

// A value from before a loop that is used in it lives to the loop's end.
static void note_mention(Crowd *crowd, Operand operand, uint32_t position, uint32_t loop_start, uint32_t loop_end,
                         bool must_stay) {
    Extent *extent = extent_of(crowd, operand);
    if (!extent) return;
    extent->first = extent->mentions++ ? MIN(extent->first, position) : position;
    extent->last = MAX(extent->last, extent->first < loop_start ? MAX(loop_end, position) : position);
    extent->must_stay |= must_stay || operand.detail;
}

// Returns, by block index, the position of each block's last instruction.
static uint32_t *number_instructions(const MachineFunction *function) {
    uint32_t *ends = NEW_UNINITIALIZED(function->scratch, uint32_t, function->blocks_by_index.count);
    uint32_t position = 0;
    FOR_EACH(block, &function->blocks) {
        FOR_EACH_MACHINE_INSTRUCTION(instruction, *block) instruction->number = ++position;
        ends[(*block)->index] = position;
    }
    return ends;
}

static void find_extents(Crowd *crowd, const uint32_t *ends) {
    const MachineBlockVector *blocks = &crowd->function->blocks;
    uint32_t start = 0;
    uint32_t loop_start = 0;
    uint32_t loop_last = 0; // the position of the last block of the outermost loop
    for (uint32_t position = 0; position < blocks->count; position++) {
        const MachineBlock *block = blocks->items[position];
        if (position > loop_last) {
            loop_start = start;
            for (loop_last = position;
                 block->loop_depth && loop_last + 1 < blocks->count && blocks->items[loop_last + 1]->loop_depth;)
                loop_last++;
        }
        uint32_t loop_end = block->loop_depth ? ends[blocks->items[loop_last]->index] : 0;
        FOR_EACH(phi, &block->phis) {
            note_mention(crowd, use_of(phi->result), start, 0, 0, false);
            for (uint32_t edge = 0; edge < block->predecessors.count; edge++)
                note_mention(crowd, use_of(phi->inputs[edge]), ends[block->predecessors.items[edge]->index], 0, 0,
                             block->is_landing_pad);
        }
        const MachineInstruction *terminator = first_terminator(crowd->function, crowd->file, block);
        bool ends_block = false;
        FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
            ends_block |= instruction == terminator;
            for (unsigned index = 0; index < instruction->mc.operand_count; index++)
                note_mention(crowd, instruction->mc.operands[index], instruction->number, loop_start, loop_end,
                             ends_block);
        }
        start = ends[block->index] + 1;
    }
}

// Returns whether it has given any value a slot.
static bool choose_spills(Crowd *crowd, uint32_t stretch_count) {
    MachineFunction *function = crowd->function;
    VECTOR(uint64_t) order = {0};
    for (uint32_t index = 0; index < crowd->count; index++)
        if (crowd->extents[index].last > crowd->extents[index].first + 2 * STRETCH && !crowd->extents[index].must_stay)
            vector_push(function->scratch, &order, pair_key(~crowd->extents[index].mentions, index));
    sort_keys(function->scratch, order.items, order.count);
    uint8_t *crossing = NEW_ARRAY(function->scratch, uint8_t, stretch_count);
    uint32_t slot_count = function->frame.slots.count;
    FOR_EACH(key, &order) {
        Extent *extent = &crowd->extents[(uint32_t)*key];
        unsigned size = crowd->file->classes[function->registers.items[(uint32_t)*key].register_class].size;
        uint32_t first = extent->first / STRETCH, last = extent->last / STRETCH;
        if (memchr(crossing + first, MOST_CROSSING, last - first))
            extent->slot = (uint32_t)create_spill_slot(function, size).value + 1;
        else
            for (uint32_t stretch = first; stretch < last; stretch++) crossing[stretch]++;
    }
    return function->frame.slots.count > slot_count;
}

// Stores a result that has a slot, or loads such an input. Returns the register to use for it.
static Register access_slot(const Crowd *crowd, Operand operand, MachineBlock *block, MachineInstruction *before) {
    MachineFunction *function = crowd->function;
    const Extent *extent = extent_of(crowd, operand);
    Register reg = (Register)operand.value;
    if (!extent || !extent->slot) return reg;
    Operand slot = {OPERAND_FRAME_SLOT, .value = (int32_t)extent->slot - 1};
    if (operand.flags & OPERAND_DEFINED) {
        insert_machine_instruction(block, before, MACHINE_INSTRUCTION(function, MACHINE_COPY, slot, use_of(reg)));
        return reg;
    }
    reg = create_register(function, virtual_register(function, reg)->register_class);
    insert_machine_instruction(block, before, MACHINE_INSTRUCTION(function, MACHINE_COPY, definition_of(reg), slot));
    return reg;
}

static void rewrite_instructions(const Crowd *crowd, MachineBlock *block) {
    FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
        for (unsigned index = 0; index < instruction->mc.operand_count; index++) {
            Operand *operand = &instruction->mc.operands[index];
            operand->value = (int32_t)access_slot(crowd, *operand, block,
                                                  operand->flags & OPERAND_DEFINED ? instruction->next : instruction);
        }
    }
    FOR_EACH(phi, &block->phis) access_slot(crowd, definition_of(phi->result), block, block->first);
}

static void rewrite_phi_inputs(const Crowd *crowd, const MachineBlock *block) {
    for (uint32_t edge = 0; block->phis.count && edge < block->predecessors.count; edge++) {
        MachineBlock *from = block->predecessors.items[edge];
        MachineInstruction *terminator = first_terminator(crowd->function, crowd->file, from);
        FOR_EACH(phi, &block->phis) phi->inputs[edge] = access_slot(crowd, use_of(phi->inputs[edge]), from, terminator);
    }
}

// A phi becomes a slot that each predecessor stores to, so that its inputs need not all be live at the edge.
static void demote_phi(MachineFunction *function, const RegisterFile *file, MachineBlock *block,
                       const MachinePhi *phi) {
    unsigned size = file->classes[virtual_register(function, phi->result)->register_class].size;
    Operand slot = create_spill_slot(function, size);
    for (uint32_t edge = 0; edge < block->predecessors.count; edge++) {
        MachineBlock *from = block->predecessors.items[edge];
        insert_machine_instruction(from, first_terminator(function, file, from),
                                   MACHINE_INSTRUCTION(function, MACHINE_COPY, slot, use_of(phi->inputs[edge])));
    }
    insert_machine_instruction(block, block->first,
                               MACHINE_INSTRUCTION(function, MACHINE_COPY, definition_of(phi->result), slot));
}

// Whether all that the block's phis take is ready before the terminators of its predecessors.
static bool may_demote_phis(const MachineFunction *function, const RegisterFile *file, const MachineBlock *block) {
    FOR_EACH(from, &block->predecessors)
        for (const MachineInstruction *last = first_terminator(function, file, *from); last; last = last->next)
            for (unsigned index = 0; index < last->mc.operand_count; index++)
                if (last->mc.operands[index].kind == OPERAND_REGISTER &&
                    last->mc.operands[index].flags & OPERAND_DEFINED &&
                    last->mc.operands[index].value >= FIRST_VIRTUAL_REGISTER)
                    return false;
    return !block->is_landing_pad;
}

static void thin_out_phis(MachineFunction *function, const RegisterFile *file, MachineBlock *block) {
    if (block->phis.count <= MOST_PHIS || !may_demote_phis(function, file, block)) return;
    while (block->phis.count > MOST_PHIS) demote_phi(function, file, block, &vector_pop(&block->phis));
}

void thin_out_crowds(MachineFunction *function, const RegisterFile *file) {
    uint32_t count = function->registers.count;
    if (count < FEWEST_REGISTERS) return;
    FOR_EACH(block, &function->blocks) thin_out_phis(function, file, *block);
    Crowd crowd = {function, file, NEW_ARRAY(function->scratch, Extent, count), count};
    const uint32_t *ends = number_instructions(function);
    find_extents(&crowd, ends);
    if (!choose_spills(&crowd, ends[vector_last(&function->blocks)->index] / STRETCH + 1)) return;
    FOR_EACH(block, &function->blocks) rewrite_instructions(&crowd, *block);
    FOR_EACH(block, &function->blocks) rewrite_phi_inputs(&crowd, *block);
}
