// Creates the objects of machine IR.
#include "codegen/machine.h"

MachineFunction *machine_function_create(const Function *source) {
    MachineFunction *function = NEW(source->arena, MachineFunction);
    *function = (MachineFunction){.module = source->module,
                                  .symbol = source->symbol,
                                  .source = source,
                                  .target = source->target,
                                  .goal = source->goal,
                                  .arena = source->arena,
                                  .scratch = source->scratch};
    return function;
}

Operand constant_operand(MachineFunction *function, unsigned kind, MachineConstant constant) {
    vector_push(function->arena, &function->constants, constant);
    return (Operand){(uint8_t)kind, .value = (int32_t)function->constants.count - 1};
}

Register create_register(MachineFunction *function, unsigned register_class) {
    vector_push(function->arena, &function->registers, (VirtualRegister){(uint8_t)register_class});
    function->register_classes |= 1U << register_class;
    return FIRST_VIRTUAL_REGISTER + function->registers.count - 1;
}

uint32_t caught_type_selector(MachineFunction *function, Symbol *type) {
    for (uint32_t position = 0; position < function->caught_types.count; position++)
        if (function->caught_types.items[position] == type) return position + 1;
    vector_push(function->arena, &function->caught_types, type);
    return function->caught_types.count;
}

Operand create_frame_slot(MachineFunction *function, FrameSlot slot) {
    vector_push(function->arena, &function->frame.slots, slot);
    return (Operand){OPERAND_FRAME_SLOT, .value = (int32_t)function->frame.slots.count - 1};
}

MachineBlock *create_machine_block(MachineFunction *function, float frequency) {
    MachineBlock *block = NEW(function->arena, MachineBlock);
    block->index = function->blocks_by_index.count;
    block->frequency = frequency;
    vector_push(function->arena, &function->blocks_by_index, block);
    vector_push(function->arena, &function->blocks, block);
    return block;
}

void add_machine_edge(MachineFunction *function, MachineBlock *from, MachineBlock *to, uint32_t probability) {
    FOR_EACH(edge, &from->successors) {
        if (edge->target != to) continue;
        edge->probability += probability;
        return;
    }
    vector_push(function->arena, &from->successors, (MachineEdge){to, probability});
    vector_push(function->arena, &to->predecessors, from);
}

MachineInstruction *create_machine_instruction(MachineFunction *function, unsigned opcode, const Operand *operands,
                                               unsigned count) {
    MachineInstruction *instruction = arena_allocate(function->arena, sizeof *instruction + count * sizeof *operands);
    Operand *copies = (Operand *)(instruction + 1);
    ASSERT(count <= UINT8_MAX);
    instruction->mc = (McInstruction){.opcode = (uint16_t)opcode, .operand_count = (uint8_t)count, .operands = copies};
    instruction->next = instruction->previous = NULL;
    instruction->call = NULL;
    instruction->location = (Interned){0};
    instruction->number = 0;
    forget_effects(instruction);
    function->instruction_bound++;
    function->has_assembly |= opcode == MACHINE_INLINE_ASSEMBLY;
    for (unsigned position = 0; position < count; position++) copies[position] = operands[position];
    return instruction;
}
