// Gives each debug binding the register or slot that its value has been assigned, just after the last real
// instruction before it. Copies come and go in allocation, so no binding rests on one.
#include "codegen/allocate/allocator.h"
#include "codegen/debug/bindings.h"

static bool is_copy_step(const Step *step) {
    return step->first && step->first->mc.opcode == MACHINE_COPY;
}

static IntegerMap number_steps(const Allocator *allocator) {
    IntegerMap steps = {0};
    integer_map_reserve(allocator->arena, &steps, allocator->steps.count);
    for (uint32_t index = 0; index < allocator->steps.count; index++) {
        const MachineInstruction *end =
            index + 1 < allocator->steps.count ? allocator->steps.items[index + 1].first : NULL;
        for (const MachineInstruction *instruction = allocator->steps.items[index].first;
             instruction && instruction != end; instruction = instruction->next)
            *integer_map_slot(allocator->arena, &steps, (uintptr_t)instruction) = index;
    }
    return steps;
}

// If a copy in the steps after `step` makes the register, what it copies.
static Register before_copies(const Allocator *allocator, uint32_t step, Register reg) {
    enum { LONGEST_SEARCH = 64 };
    const MachineInstruction *copy = allocator->steps.items[step + 1].first;
    if (!is_copy_step(&allocator->steps.items[step + 1])) return reg;
    for (unsigned count = 0; count < LONGEST_SEARCH && copy->next && copy->next->mc.opcode == MACHINE_COPY; count++)
        copy = copy->next;
    for (; copy && copy->mc.opcode == MACHINE_COPY && is_virtual_register(reg); copy = copy->previous) {
        const Operand *operands = copy->mc.operands;
        if ((Register)operands[0].value == reg)
            reg = operands[0].detail || operands[1].detail ? 0 : (Register)operands[1].value;
    }
    return reg;
}

// Replaces the binding's virtual register by the places that it has at a point.
static void find_place(Allocator *allocator, DebugBinding *binding, Point point) {
    if (!is_virtual_register(binding->reg)) return;
    Variable *own = &allocator->variables[binding->reg - FIRST_VIRTUAL_REGISTER];
    const Variable *variable = leader_of(own);
    binding->reg = 0;
    if (!range_contains(&own->range, point)) return;
    for (const Piece *piece = variable->pieces; piece && !binding->reg; piece = piece->next)
        if (!piece->is_split && range_contains(&piece->range, point)) binding->reg = piece->reg;
    if (variable->slot &&
        (!binding->reg || (range_contains(&variable->memory->range, point) && own->defined_at / 2 != point / 2)))
        binding->slot = variable->slot;
}

static void place_binding(Allocator *allocator, const IntegerMap *steps, DebugBinding *binding) {
    const MachineInstruction *before = binding->instruction;
    while (before && !integer_map_get(steps, (uintptr_t)before)) before = before->next;
    uint32_t step =
        before ? integer_map_get(steps, (uintptr_t)before) - 1 : allocator->spans[binding->block->index].first / 2;
    while (is_copy_step(&allocator->steps.items[step])) step--;
    const BlockSpan *span = allocator->steps.items[step].span;
    binding->block = span->block;
    binding->instruction = allocator->steps.items[step].first;
    if (!binding->reg) return;

    Register reg = binding->reg = before ? before_copies(allocator, step, binding->reg) : 0;
    binding->needs_instruction = is_virtual_register(reg) && binding->instruction &&
                                 allocator->variables[reg - FIRST_VIRTUAL_REGISTER].defined_at / 2 == step;
    // The moves of a block's only edge go inside it, so at its start the values are still where they came from.
    bool precedes_moves = !binding->instruction && span->block->predecessors.count == 1;
    find_place(allocator, binding, precedes_moves ? span->in->departure : 2 * step + 1);
}

// A value may be made later than its assignment, since code sinks towards its users. A subject that only ever has that
// one value is then bound where it is made.
static void bind_at_definition(Allocator *allocator, DebugBinding *binding, Register reg) {
    uint32_t step = allocator->variables[reg - FIRST_VIRTUAL_REGISTER].defined_at / 2;
    if (!step || !allocator->steps.items[step].first || is_copy_step(&allocator->steps.items[step])) return;
    binding->block = allocator->steps.items[step].span->block;
    binding->instruction = allocator->steps.items[step].first;
    binding->needs_instruction = true;
    binding->reg = reg;
    find_place(allocator, binding, 2 * step + 1);
}

void place_debug_bindings(Allocator *allocator) {
    DebugBindings *debug = allocator->function->debug;
    IntegerMap steps = number_steps(allocator);
    uint32_t *counts = NEW_ARRAY(allocator->arena, uint32_t, debug->subjects.count);
    FOR_EACH(binding, &debug->bindings) counts[binding->subject]++;
    FOR_EACH(binding, &debug->bindings) {
        if (!binding->block) continue;
        Register reg = binding->reg;
        place_binding(allocator, &steps, binding);
        bool is_lost = !binding->reg && !binding->slot && binding->lasting.kind == WHERE_UNKNOWN;
        if (reg && is_lost && counts[binding->subject] == 1) bind_at_definition(allocator, binding, reg);
    }
}
