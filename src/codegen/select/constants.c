// Gives every register that machine code reads its final name, and decides where each constant is made.
//
// One forward walk. A read of a constant shares an earlier repetition that dominates it, if no call lies between;
// otherwise it gets a new one, which for speed is lifted out of the loops around it. A read that is a copy gains
// nothing from sharing a constant that is as cheap as the copy. The allocator undoes any sharing that it has no room
// for.
#include "codegen/flow.h"
#include "codegen/select/selector.h"

enum { MOST_CANDIDATES = 4, COPY_SIZE = 2 };

typedef struct PlacedConstant {
    Register reg;
    Block block;
    uint32_t call_count; // how many calls came before it, in the order of the walk
    bool is_hoisted;
    struct PlacedConstant *previous;
} PlacedConstant;

typedef struct {
    Selector *selector;
    const Dominators *dominators;
    Block block;
    uint32_t call_count;
} Placer;

static Register final_name(const Selector *selector, Register reg) {
    while (selected_register(selector, reg)->alias) reg = selected_register(selector, reg)->alias;
    return reg;
}

static void note_definition(Selector *selector, Register reg, MachineBlock *block, MachineInstruction *definition) {
    selected_register(selector, reg)->definition = definition;
    selected_register(selector, reg)->block = block;
}

static MachineInstruction *instruction_from(MachineFunction *function, Recipe *recipe) {
    const McInstruction *mc = &recipe->model->mc;
    if (!recipe->is_in_code) {
        recipe->is_in_code = true;
        return recipe->model;
    }
    MachineInstruction *made = create_machine_instruction(function, mc->opcode, mc->operands, mc->operand_count);
    made->mc.attributes = mc->attributes;
    return made;
}

// Makes the constant that `placeholder` stands for, as shortly before `user` as may be.
static Register repeat_recipe(Selector *selector, Register placeholder, MachineBlock *block, MachineInstruction *user) {
    MachineInstruction *made = instruction_from(selector->machine, selected_register(selector, placeholder)->recipe);
    Register reg = new_register(selector, virtual_register(selector->machine, placeholder)->register_class);
    made->mc.operands[0] = definition_of(reg);
    // An undefined value takes no instruction, so it need not start above a compare, and overlap what is compared.
    bool stays_with_user =
        made->mc.opcode == MACHINE_UNDEFINED && user->mc.condition && !branch_target(selector->machine, user);
    if (stays_with_user) keep_with_previous(made);
    while (!stays_with_user && is_kept_with_previous(user)) user = user->previous;
    made->location = user->location;
    note_definition(selector, reg, block, insert_machine_instruction(block, user, made));
    return reg;
}

static Register find_placed(const Placer *placer, const Recipe *recipe) {
    const PlacedConstant *placed = recipe->placed;
    for (unsigned tried = 0; placed && tried < MOST_CANDIDATES; tried++, placed = placed->previous) {
        if (!dominates(placer->dominators, placed->block, placer->block)) continue;
        bool is_in_loop = loop_of(placer->selector->loops, placer->block) != NULL;
        if (placed->call_count == placer->call_count || (placed->is_hoisted && is_in_loop)) return placed->reg;
    }
    return 0;
}

// The block before whichever loop around the current block is entered least often, or the current block.
static Block coldest_place(const Placer *placer) {
    const Selector *selector = placer->selector;
    Block best = placer->block;
    if (selector->function->goal != GOAL_SPEED) return best;
    for (const Loop *loop = loop_of(selector->loops, best); loop; loop = loop->parent) {
        Block before = immediate_dominator(placer->dominators, loop->header);
        if (2 * block_frequency(&selector->frequencies, before) < block_frequency(&selector->frequencies, best))
            best = before;
    }
    return best;
}

static Register provide_constant(Placer *placer, Register placeholder, MachineInstruction *user, bool is_copied) {
    Selector *selector = placer->selector;
    Recipe *recipe = selected_register(selector, placeholder)->recipe;
    bool copy_is_no_better = optimizes_for_size(selector->function) ? recipe->size <= COPY_SIZE : recipe->cycles <= 1;
    if (selector->function->goal == GOAL_NONE || !recipe->size || (is_copied && copy_is_no_better))
        return repeat_recipe(selector, placeholder, selector->block, user);
    Register reg = find_placed(placer, recipe);
    if (reg) return reg;
    Block place = is_copied ? placer->block : coldest_place(placer);
    bool is_hoisted = !SAME(place, placer->block);
    MachineBlock *block = selector->blocks[place.index];
    reg = repeat_recipe(selector, placeholder, block, is_hoisted ? block->last : user);
    PlacedConstant placed = {reg, place, placer->call_count, is_hoisted, recipe->placed};
    recipe->placed = arena_copy(selector->function->scratch, &placed, sizeof placed);
    return reg;
}

static void finish_instruction(Placer *placer, MachineInstruction *instruction) {
    Selector *selector = placer->selector;
    for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
        Operand *slot = &instruction->mc.operands[position];
        if (slot->kind != OPERAND_REGISTER || !is_virtual_register((Register)slot->value)) continue;
        if (slot->flags & OPERAND_DEFINED) {
            note_definition(selector, (Register)slot->value, selector->block, instruction);
            continue;
        }
        Register reg = final_name(selector, (Register)slot->value);
        if (selected_register(selector, reg)->recipe) {
            bool is_copied = instruction->mc.opcode == MACHINE_COPY || slot->flags & OPERAND_TIED;
            reg = provide_constant(placer, reg, instruction, is_copied);
        }
        selected_register(selector, reg)->read_count++;
        slot->value = (int32_t)reg;
    }
    placer->call_count += instruction->call && instruction->mc.opcode != MACHINE_INLINE_ASSEMBLY;
}

static void finish_phi(Selector *selector, MachineBlock *block, MachinePhi *phi) {
    note_definition(selector, phi->result, block, NULL);
    for (uint32_t position = 0; position < block->predecessors.count; position++) {
        if (!phi->inputs[position]) continue;
        Register reg = final_name(selector, phi->inputs[position]);
        MachineBlock *from = block->predecessors.items[position];
        if (selected_register(selector, reg)->recipe) reg = repeat_recipe(selector, reg, from, from->last);
        selected_register(selector, reg)->read_count++;
        phi->inputs[position] = reg;
    }
}

void finish_registers(Selector *selector) {
    Placer placer = {selector, dominators_of(selector->function)};
    FOR_EACH(block, &selector->loops->order) {
        placer.block = *block;
        selector->block = selector->blocks[block->index];
        FOR_EACH_MACHINE_INSTRUCTION(instruction, selector->block) finish_instruction(&placer, instruction);
        FOR_EACH(phi, &selector->block->phis) finish_phi(selector, selector->block, phi);
    }
}
