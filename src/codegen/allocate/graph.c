// The changes that allocation makes to the control-flow graph: simpler phis before it, and blocks on edges after it.
#include "codegen/allocate/allocator.h"

MachineInstruction *first_terminator(const MachineFunction *function, const RegisterFile *file,
                                     const MachineBlock *block) {
    MachineInstruction *first = NULL;
    FOR_EACH_MACHINE_INSTRUCTION_REVERSE(instruction, block) {
        if (!file->traits(function, instruction).is_terminator) break;
        first = instruction;
    }
    return first;
}

MachineBlock *create_jump_block(MachineFunction *function, const RegisterFile *file, MachineBlock *to,
                                float frequency) {
    MachineBlock *block = create_machine_block(function, frequency);
    block->loop_depth = to->loop_depth;
    insert_machine_instruction(block, NULL, MACHINE_INSTRUCTION(function, file->jump_opcode, block_operand(to)));
    vector_push(function->arena, &block->successors, (MachineEdge){to, CERTAIN});
    return block;
}

static void redirect(MachineBlock **target, MachineBlock *const *replacements) {
    if (*target && replacements[(*target)->index]) *target = replacements[(*target)->index];
}

void redirect_edges(MachineFunction *function, const RegisterFile *file, MachineBlock *from,
                    MachineBlock *const *replacements) {
    FOR_EACH(edge, &from->successors) redirect(&edge->target, replacements);
    FOR_EACH_MACHINE_INSTRUCTION(instruction, from) {
        if (instruction->call) redirect(&instruction->call->landing_pad, replacements);
        for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
            Operand *operand = &instruction->mc.operands[position];
            if (operand->kind == OPERAND_BLOCK && replacements[operand->value])
                *operand = block_operand(replacements[operand->value]);
        }
        JumpTable *table = file->jump_table(function, instruction);
        if (table)
            FOR_EACH(target, &table->targets) redirect(target, replacements);
    }
}

void normalize_phis(MachineFunction *function, const RegisterFile *file, MachineBlock *block) {
    FOR_EACH(phi, &block->phis) {
        for (uint32_t position = 0; position < block->predecessors.count; position++) {
            if (phi->inputs[position]) continue;
            MachineBlock *from = block->predecessors.items[position];
            Register input = create_register(function, virtual_register(function, phi->result)->register_class);
            insert_machine_instruction(from,
                                       block->is_landing_pad ? from->first : first_terminator(function, file, from),
                                       MACHINE_INSTRUCTION(function, MACHINE_UNDEFINED, definition_of(input)));
            phi->inputs[position] = input;
        }
        if (block->predecessors.count == 1)
            insert_machine_instruction(
                block, block->first,
                MACHINE_INSTRUCTION(function, MACHINE_COPY, definition_of(phi->result), use_of(phi->inputs[0])));
    }
    if (block->predecessors.count == 1) block->phis.count = 0;
}

static bool unwinds_to(const MachineBlock *from, const MachineBlock *pad) {
    FOR_EACH_MACHINE_INSTRUCTION_REVERSE(instruction, from)
        if (instruction->call && instruction->call->landing_pad == pad) return true;
    return false;
}

static void separate_landing_pad(MachineFunction *function, const RegisterFile *file, MachineBlock *pad,
                                 MachineBlock **replacements) {
    MachineBlockVector invoking = {0};
    MachineBlockVector jumping = {0};
    FOR_EACH(from, &pad->predecessors) {
        MachineBlockVector *kind = unwinds_to(*from, pad) ? &invoking : &jumping;
        vector_push(function->arena, kind, *from);
    }
    if (!jumping.count) return;
    pad->is_landing_pad = false;
    if (!invoking.count) return;
    MachineBlock *entry = create_jump_block(function, file, pad, pad->frequency);
    entry->is_landing_pad = true;
    entry->landing_pad = pad->landing_pad;
    entry->live_in = pad->live_in;
    entry->predecessors = invoking;
    vector_push(function->arena, &jumping, entry);
    pad->predecessors = jumping;
    replacements[pad->index] = entry;
    FOR_EACH(from, &invoking) redirect_edges(function, file, *from, replacements);
    replacements[pad->index] = NULL;
}

void separate_landing_pads(MachineFunction *function, const RegisterFile *file) {
    uint32_t count = function->blocks_by_index.count;
    MachineBlock **replacements = NULL;
    for (uint32_t index = 0; index < count; index++) {
        MachineBlock *block = function->blocks_by_index.items[index];
        if (!block->is_landing_pad) continue;
        if (!replacements) replacements = NEW_ARRAY(function->scratch, MachineBlock *, 2 * count);
        separate_landing_pad(function, file, block, replacements);
    }
}
