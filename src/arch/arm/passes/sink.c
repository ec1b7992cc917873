// For speed, moves the last few computations and reloads of a block into the one successor that needs them. Most are
// the copies that allocation left for a phi. An edge that is rarely taken is split to receive them.
#include "arch/arm/passes/costs.h"
#include "arch/arm/passes/passes.h"

enum { WINDOW = 8 };

// Below this chance, the jump that a split edge adds costs less than the instruction did on the other edge.
static const float SPLITTING_CHANCE = 0.2F;

static MachineBlock *split_edge(MachineFunction *function, MachineBlock *block, MachineEdge *edge) {
    MachineBlock *target = edge->target;
    MachineBlock *middle = create_machine_block(function, block->frequency * successor_chance(block, target));
    middle->live_in = target->live_in;
    middle->live_flags = target->live_flags;
    middle->loop_depth = MIN(block->loop_depth, target->loop_depth);
    MachineInstruction *branch = branch_target(function, block->last) == target ? block->last : block->last->previous;
    insert_machine_instruction(middle, NULL, MACHINE_INSTRUCTION(function, ARM_B, block_operand(target)))->location =
        branch->location;
    branch->mc.operands[0] = block_operand(middle);
    set_only_successor(function, middle, target);
    vector_push(function->arena, &middle->predecessors, block);
    return edge->target = middle;
}

// The block that the instruction could start instead, or null.
static MachineBlock *find_destination(MachineFunction *function, MachineBlock *block, ResourceEffects effects) {
    MachineEdge *edges = block->successors.items;
    bool needs_first = edges[0].target->live_in & effects.writes.registers;
    if (needs_first == (bool)(edges[1].target->live_in & effects.writes.registers)) return NULL;
    MachineEdge *edge = needs_first ? &edges[0] : &edges[1];
    if (edge->target->live_flags & effects.writes.flags) return NULL;
    if (edge->target->predecessors.count == 1 && !is_entered_otherwise(function, edge->target)) return edge->target;
    return successor_chance(block, edge->target) < SPLITTING_CHANCE && block->frequency > 1
               ? split_edge(function, block, edge)
               : NULL;
}

static void sink_from(MachineFunction *function, MachineBlock *block) {
    RegisterMask differing = block->successors.items[0].target->live_in ^ block->successors.items[1].target->live_in;
    RegisterMask movable = ~(arm_target(function->target)->reserved | arm_register_units[function->frame.pointer]);
    ResourceEffects later = {0};
    bool has_passed_store = false;
    unsigned steps = 0;
    FOR_EACH_MACHINE_INSTRUCTION_REVERSE(instruction, block) {
        if (instruction->mc.opcode == ARM_B) continue;
        if (++steps > WINDOW || instruction->call || !(differing & movable)) return;
        ResourceEffects effects = arm_effects(function, instruction), seen = effects;
        if (instruction->mc.flag_mode == FLAGS_ANY) seen.writes.flags = 0;
        bool is_reload = instruction->mc.opcode == ARM_LDR_IMMEDIATE && instruction->mc.attributes & ATTRIBUTE_SPILL &&
                         !has_passed_store;
        bool can_move = (is_reload || arm_is_computation(instruction)) && !instruction->mc.condition &&
                        !seen.writes.flags && !seen.reads.flags && !(seen.writes.registers & ~movable) &&
                        arm_are_independent(seen, later);
        MachineBlock *destination = can_move ? find_destination(function, block, effects) : NULL;
        if (destination) {
            remove_machine_instruction(block, instruction);
            insert_machine_instruction(destination, destination->first, instruction);
            destination->live_in = (destination->live_in & ~effects.writes.registers) | effects.reads.registers;
            differing |= effects.reads.registers;
        } else {
            arm_add_effects(&later, effects);
            has_passed_store |= arm_has_property(instruction, PROPERTY_STORES | PROPERTY_SIDE_EFFECTS);
        }
    }
}

void arm_sink_instructions(MachineFunction *function) {
    if (function->goal != GOAL_SPEED) return;
    uint32_t count = function->blocks.count;
    for (uint32_t position = 0; position < count; position++) {
        MachineBlock *block = function->blocks.items[position];
        if (block->frequency > 0.25F && arm_two_way_branch(function, block)) sink_from(function, block);
    }
    if (function->blocks.count > count) refresh_machine_graph(function);
}
