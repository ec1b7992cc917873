// Finds the frameless region. All that follows a block with a frame has one too. While the rest of the function is
// entered at several places, the last block that leads there is given up. The rounds are few, so the cost is linear.
#include "codegen/allocate/shrink_wrap.h"

#include "codegen/allocate/allocator.h"
#include "codegen/flow.h"

enum { MAX_ROUNDS = 8, MAX_COPIED_INSTRUCTIONS = 6 };

// The share of calls that must leave without a frame.
static const float LEAST_GAIN = 0.05F;

typedef struct {
    MachineFunction *function;
    unsigned return_opcode; // if not 0, short returning blocks can be copied, so a frame does not spread to them
    MachineBlockVector pending;
} Region;

static bool can_be_copied(const Region *region, const MachineBlock *block) {
    if (!region->return_opcode || !block->last || block->last->mc.opcode != region->return_opcode ||
        block->address_label || block->is_landing_pad)
        return false;
    unsigned length = 0;
    for (const MachineInstruction *instruction = block->first; instruction != block->last;
         instruction = instruction->next)
        if (++length > MAX_COPIED_INSTRUCTIONS || instruction->call) return false;
    return true;
}

static void spread_frame(Region *region) {
    while (region->pending.count) {
        const MachineBlock *block = vector_pop(&region->pending);
        FOR_EACH(edge, &block->successors) {
            if (!edge->target->is_frameless || can_be_copied(region, edge->target)) continue;
            edge->target->is_frameless = false;
            vector_push(region->function->scratch, &region->pending, edge->target);
        }
    }
}

static bool has_only_frameless_predecessors(const MachineBlock *block) {
    FOR_EACH(predecessor, &block->predecessors)
        if (!(*predecessor)->is_frameless) return false;
    return true;
}

// The only block where frameless paths gain a frame. If there is none, sets `last` to the last block that they leave.
static MachineBlock *sole_entrance(const MachineFunction *function, MachineBlock **last) {
    MachineBlock *entrance = NULL;
    *last = NULL;
    for (uint32_t position = function->blocks.count; position--;) {
        MachineBlock *block = function->blocks.items[position];
        if (!block->is_frameless) continue;
        FOR_EACH(edge, &block->successors) {
            if (edge->target->is_frameless) continue;
            if (!entrance) *last = block;
            if (entrance && entrance != edge->target) return NULL;
            entrance = edge->target;
        }
    }
    return entrance && has_only_frameless_predecessors(entrance) ? entrance : NULL;
}

static MachineBlock *find_region(Region *region) {
    MachineFunction *function = region->function;
    MachineBlock *entry = function->blocks.items[0];
    FOR_EACH(block, &function->blocks)
        if (!(*block)->is_frameless) vector_push(function->scratch, &region->pending, *block);
    for (unsigned round = 0; round < MAX_ROUNDS && entry->is_frameless; round++) {
        spread_frame(region);
        MachineBlock *last;
        MachineBlock *entrance = sole_entrance(function, &last);
        if (entrance && entrance->frequency < (1 - LEAST_GAIN) * entry->frequency) return entrance;
        if (!last || entrance) break;
        last->is_frameless = false;
        vector_push(function->scratch, &region->pending, last);
    }
    FOR_EACH(block, &function->blocks) (*block)->is_frameless = false;
    return entry;
}

MachineBlock *find_prologue_block(MachineFunction *function) {
    return find_region(&(Region){function});
}

// Copying a returning block.

static Register renamed(const IntegerMap *names, Register reg) {
    Register name = integer_map_get(names, reg);
    return name ? name : reg;
}

static Register rename_result(MachineFunction *function, IntegerMap *names, Register reg) {
    uint32_t *name = integer_map_slot(function->scratch, names, reg);
    if (!*name) *name = create_register(function, virtual_register(function, reg)->register_class);
    return *name;
}

static void copy_renamed(MachineFunction *function, MachineBlock *copy, const MachineBlock *block, IntegerMap *names) {
    FOR_EACH_MACHINE_INSTRUCTION(original, block) {
        McInstruction *mc = &insert_machine_instruction(copy, NULL, copy_machine_instruction(function, original))->mc;
        for (Operand *operand = mc->operands; operand < mc->operands + mc->operand_count; operand++) {
            Register reg = (Register)operand->value;
            if (operand->kind != OPERAND_REGISTER || !is_virtual_register(reg)) continue;
            operand->value =
                (int32_t)(operand->flags & OPERAND_DEFINED ? rename_result(function, names, reg) : renamed(names, reg));
        }
    }
}

// Gives the frameless predecessors of `block` a copy of it.
static void copy_for_frameless_paths(MachineFunction *function, const RegisterFile *file, MachineBlock **replacements,
                                     MachineBlock *block) {
    MachineBlock *copy = create_machine_block(function, 0);
    replacements[block->index] = copy;
    IntegerMap names = {0};
    FOR_EACH(phi, &block->phis)
        vector_push(function->arena, &copy->phis,
                    (MachinePhi){rename_result(function, &names, phi->result),
                                 NEW_ARRAY(function->arena, Register, block->predecessors.count)});
    copy_renamed(function, copy, block, &names);
    uint32_t kept = 0;
    for (uint32_t position = 0; position < block->predecessors.count; position++) {
        MachineBlock *from = block->predecessors.items[position];
        MachineBlock *to = from->is_frameless ? copy : block;
        uint32_t new_position = from->is_frameless ? copy->predecessors.count : kept++;
        for (uint32_t phi = 0; phi < block->phis.count; phi++)
            to->phis.items[phi].inputs[new_position] = block->phis.items[phi].inputs[position];
        if (!from->is_frameless) {
            block->predecessors.items[new_position] = from;
            continue;
        }
        copy->frequency += from->frequency * successor_chance(from, block);
        vector_push(function->arena, &copy->predecessors, from);
        redirect_edges(function, file, from, replacements);
    }
    block->predecessors.count = kept;
    block->frequency = MAX(block->frequency - copy->frequency, 0);
    copy->is_frameless = true;
}

static bool needs_frame(const MachineBlock *block, Register stack_pointer) {
    FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
        const McInstruction *mc = &instruction->mc;
        if (instruction->call && instruction != block->last) return true;
        if (is_lifetime_marker(mc)) continue;
        for (const Operand *operand = mc->operands; operand < mc->operands + mc->operand_count; operand++)
            if (operand->kind == OPERAND_FRAME_SLOT ||
                (operand->kind == OPERAND_REGISTER && (Register)operand->value == stack_pointer))
                return true;
    }
    // A call that ends a block either leaves the function, or never comes back.
    return block->last && block->last->call && block->last->call->function_flags & FUNCTION_NORETURN;
}

MachineBlock *prepare_shrink_wrapping(MachineFunction *function, const RegisterFile *file, Register stack_pointer,
                                      unsigned return_opcode) {
    if (needs_frame(function->blocks.items[0], stack_pointer)) return function->blocks.items[0];
    Region region = {function, return_opcode};
    FOR_EACH(block, &function->blocks) (*block)->is_frameless = true;
    // A frame would spread to most blocks anyway, so those need no look.
    FOR_EACH(block, &function->blocks)
        (*block)->is_frameless = (has_only_frameless_predecessors(*block) || can_be_copied(&region, *block)) &&
                                 !needs_frame(*block, stack_pointer);
    MachineBlock *entrance = find_region(&region);
    uint32_t count = function->blocks.count;
    MachineBlock **replacements = NEW_ARRAY(function->scratch, MachineBlock *, 2 * function->blocks_by_index.count);
    for (uint32_t position = 0; position < count; position++) {
        MachineBlock *block = function->blocks.items[position];
        if (!block->is_frameless || has_only_frameless_predecessors(block)) continue;
        block->is_frameless = false;
        bool is_shared = false;
        FOR_EACH(from, &block->predecessors) is_shared |= (*from)->is_frameless;
        if (is_shared) copy_for_frameless_paths(function, file, replacements, block);
    }
    return entrance;
}
