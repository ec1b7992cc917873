// Edits on the control-flow graph of allocated code.
#include "codegen/flow.h"

#include "base/bitset.h"

void copy_successors(MachineFunction *function, MachineBlock *block, const MachineBlock *model) {
    block->successors.count = 0;
    FOR_EACH(edge, &model->successors) vector_push(function->arena, &block->successors, *edge);
}

void set_only_successor(MachineFunction *function, MachineBlock *block, MachineBlock *target) {
    block->successors.count = 0;
    vector_push(function->arena, &block->successors, (MachineEdge){target, CERTAIN});
}

// Follows the layout, which is the order in memory too, and turns back only for a block that it has passed.
static BitSet find_reached_blocks(const MachineFunction *function) {
    uint32_t bound = function->blocks_by_index.count, pending_count = 0;
    BitSet reached = bitset_create(function->scratch, bound), passed = bitset_create(function->scratch, bound);
    MachineBlock **pending = NEW_UNINITIALIZED(function->scratch, MachineBlock *, bound);
    bitset_add(reached, function->blocks.items[0]->index);
    FOR_EACH(place, &function->blocks) {
        bitset_add(passed, (*place)->index);
        if (bitset_contains(reached, (*place)->index)) pending[pending_count++] = *place;
        while (pending_count) {
            MachineBlock *block = pending[--pending_count];
            block->predecessors.count = 0;
            FOR_EACH(edge, &block->successors)
                if (bitset_add(reached, edge->target->index) && bitset_contains(passed, edge->target->index))
                    pending[pending_count++] = edge->target;
        }
    }
    return reached;
}

void refresh_machine_graph(MachineFunction *function) {
    BitSet reached = find_reached_blocks(function);
    uint32_t kept = 0;
    FOR_EACH(place, &function->blocks) {
        MachineBlock *block = *place;
        if (!bitset_contains(reached, block->index)) continue;
        function->blocks.items[kept++] = block;
        FOR_EACH(edge, &block->successors) vector_push(function->arena, &edge->target->predecessors, block);
    }
    function->blocks.count = kept;
}

void move_machine_instructions(MachineBlock *destination, MachineBlock *source, MachineInstruction *first) {
    if (!first) return;
    MachineInstruction *last = source->last;
    source->last = first->previous;
    *(source->last ? &source->last->next : &source->first) = NULL;
    first->previous = destination->last;
    *(destination->last ? &destination->last->next : &destination->first) = first;
    destination->last = last;
}

MachineInstruction *copy_machine_instruction(MachineFunction *function, const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    MachineInstruction *copy = create_machine_instruction(function, mc->opcode, mc->operands, mc->operand_count);
    Operand *operands = copy->mc.operands;
    *copy = *instruction;
    copy->mc.operands = operands;
    return copy;
}

static bool operands_equal(const MachineFunction *function, Operand left, Operand right) {
    if (left.kind != right.kind) return false;
    if (left.value == right.value) return true;
    if (left.kind != OPERAND_EXPRESSION && left.kind != OPERAND_LITERAL) return false;
    const MachineConstant *first = &function->constants.items[left.value];
    const MachineConstant *second = &function->constants.items[right.value];
    return first->symbol == second->symbol && first->addend == second->addend &&
           first->address_label == second->address_label && first->anchor == second->anchor &&
           first->specifier == second->specifier && first->size == second->size;
}

static bool calls_equal(const CallInfo *left, const CallInfo *right) {
    if (!left || !right) return left == right;
    return left->reads == right->reads && left->results == right->results && left->clobbers == right->clobbers &&
           left->landing_pad == right->landing_pad && SAME(left->assembly, right->assembly) &&
           left->function_flags == right->function_flags;
}

bool machine_instructions_equal(const MachineFunction *function, const MachineInstruction *left,
                                const MachineInstruction *right) {
    const McInstruction *first = &left->mc, *second = &right->mc;
    if (first->opcode != second->opcode || first->condition != second->condition ||
        first->flag_mode != second->flag_mode || first->operand_count != second->operand_count)
        return false;
    for (unsigned position = 0; position < first->operand_count; position++)
        if (!operands_equal(function, first->operands[position], second->operands[position])) return false;
    return calls_equal(left->call, right->call);
}

void merge_attributes(MachineInstruction *kept, const MachineInstruction *dropped) {
    unsigned first = kept->mc.attributes, second = dropped->mc.attributes;
    unsigned duties = (first | second) & (ATTRIBUTE_VOLATILE | ATTRIBUTE_UNPREDICTABLE | ATTRIBUTE_FRAME_TEARDOWN);
    kept->mc.attributes = (uint16_t)((first & second & ~(unsigned)ATTRIBUTE_ALIGNMENT) | duties |
                                     MIN(first & ATTRIBUTE_ALIGNMENT, second & ATTRIBUTE_ALIGNMENT));
}

float successor_chance(const MachineBlock *block, const MachineBlock *target) {
    FOR_EACH(edge, &block->successors)
        if (edge->target == target) return (float)edge->probability / CERTAIN;
    return 0;
}
