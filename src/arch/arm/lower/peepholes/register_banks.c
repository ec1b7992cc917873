// Keeps values in the bank of registers where they are needed. A value that is loaded only to be moved across, or moved
// across only to be stored, is accessed from the other bank instead, and a move there and back disappears.
#include "arch/arm/lower/peepholes/peepholes.h"

enum { VALUE, BASE, OFFSET };

static MachineInstruction *source_of_kind(const Selector *selector, Operand operand, unsigned opcode) {
    MachineInstruction *source = sole_source(selector, operand);
    return source && source->mc.opcode == opcode ? source : NULL;
}

// Whether the access is plain, and may be made by either bank's instruction.
static bool suits_both_banks(const MachineInstruction *access) {
    int32_t offset = access->mc.operands[OFFSET].value;
    return (access->mc.attributes & (ATTRIBUTE_ALIGNMENT | ATTRIBUTE_VOLATILE)) - 2U < ATTRIBUTE_ALIGNMENT - 1 &&
           offset % 4 == 0 && offset >= -252 && offset <= 1020;
}

static MachineBlock *block_of_result(const Selector *selector, const MachineInstruction *instruction) {
    return register_at(selector, instruction->mc.operands[0])->block;
}

static void change_access(Selector *selector, MachineBlock *block, MachineInstruction *access, unsigned opcode,
                          Operand value) {
    REPLACE(selector, block, access, opcode, value, access->mc.operands[BASE], access->mc.operands[OFFSET]);
}

// Where the opposite move made the input, its own input serves.
static bool undo_move(Selector *selector, MachineBlock *block, MachineInstruction *move, unsigned opposite) {
    const SelectedRegister *input = register_at(selector, move->mc.operands[1]);
    const MachineInstruction *source = input ? input->definition : NULL;
    if (!source || source->mc.opcode != opposite || source->mc.condition ||
        (input->read_count > 1 && input->block != block))
        return false;
    REPLACE(selector, block, move, MACHINE_COPY, move->mc.operands[0], source->mc.operands[1]);
    return true;
}

static void load_directly(Selector *selector, MachineBlock *block, MachineInstruction *move, unsigned from,
                          unsigned to) {
    if (undo_move(selector, block, move,
                  move->mc.opcode == ARM_VMOV_TO_SINGLE ? ARM_VMOV_FROM_SINGLE : ARM_VMOV_TO_SINGLE))
        return;
    MachineInstruction *load = source_of_kind(selector, move->mc.operands[1], from);
    if (!load || !suits_both_banks(load)) return;
    change_access(selector, block_of_result(selector, load), load, to, move->mc.operands[0]);
    erase_selected(selector, block, move);
}

static void store_directly(Selector *selector, MachineBlock *block, MachineInstruction *store, unsigned move_opcode,
                           unsigned to) {
    MachineInstruction *move = source_of_kind(selector, store->mc.operands[VALUE], move_opcode);
    if (move && suits_both_banks(store)) change_access(selector, block, store, to, move->mc.operands[1]);
}

// The core instructions are shorter and quicker.
static bool copy_through_core(Selector *selector, MachineBlock *block, MachineInstruction *store) {
    MachineInstruction *load = source_of_kind(selector, store->mc.operands[VALUE], ARM_VLDR_F32);
    if (!load || block_of_result(selector, load) != block || !suits_both_banks(load) || !suits_both_banks(store))
        return false;
    Operand word = use_of(new_core_register(selector));
    change_access(selector, block, load, ARM_LDR_IMMEDIATE, word);
    change_access(selector, block, store, ARM_STR_IMMEDIATE, word);
    return true;
}

// Whether two accesses in a row cover one double.
static bool are_halves(const MachineInstruction *low, const MachineInstruction *high) {
    return low && high && (low->next == high || high->next == low) && low->mc.opcode == high->mc.opcode &&
           suits_both_banks(low) && suits_both_banks(high) &&
           is_same_operand(low->mc.operands[BASE], high->mc.operands[BASE]) &&
           low->mc.operands[OFFSET].value + 4 == high->mc.operands[OFFSET].value;
}

// The move that has split a double into just these two words, which nothing else reads; or null.
static MachineInstruction *splitting_move(const Selector *selector, Operand low, Operand high) {
    MachineInstruction *split = source_of_kind(selector, low, ARM_VMOV_FROM_DOUBLE);
    return split && sole_source(selector, high) == split && is_same_operand(split->mc.operands[0], low) ? split : NULL;
}

static void join_directly(Selector *selector, MachineBlock *block, MachineInstruction *join) {
    const Operand *operands = join->mc.operands;
    MachineInstruction *split = splitting_move(selector, operands[1], operands[2]);
    MachineInstruction *low = source_of_kind(selector, operands[1], ARM_LDR_IMMEDIATE);
    if (split) {
        REPLACE(selector, block, join, MACHINE_COPY, operands[0], use_of((Register)split->mc.operands[2].value));
    } else if (are_halves(low, sole_source(selector, operands[2]))) {
        change_access(selector, block_of_result(selector, low), low, ARM_VLDR_F64, operands[0]);
        erase_selected(selector, block, join);
    }
}

static bool store_double(Selector *selector, MachineBlock *block, MachineInstruction *high) {
    MachineInstruction *low = high->previous;
    if (!low || low->mc.opcode != ARM_STR_IMMEDIATE || !are_halves(low, high)) return false;
    MachineInstruction *split = splitting_move(selector, low->mc.operands[VALUE], high->mc.operands[VALUE]);
    if (!split) return false;
    change_access(selector, block, low, ARM_VSTR_F64, split->mc.operands[2]);
    erase_selected(selector, block, high);
    return true;
}

void cancel_transfer(Selector *selector, MachineBlock *block, MachineInstruction *instruction) {
    switch (instruction->mc.opcode) {
    case ARM_VMOV_TO_SINGLE: load_directly(selector, block, instruction, ARM_LDR_IMMEDIATE, ARM_VLDR_F32); break;
    case ARM_VMOV_FROM_SINGLE: load_directly(selector, block, instruction, ARM_VLDR_F32, ARM_LDR_IMMEDIATE); break;
    case ARM_VMOV_TO_DOUBLE: join_directly(selector, block, instruction); break;
    case ARM_STR_IMMEDIATE:
        if (!store_double(selector, block, instruction))
            store_directly(selector, block, instruction, ARM_VMOV_FROM_SINGLE, ARM_VSTR_F32);
        break;
    case ARM_VSTR_F32:
        if (!copy_through_core(selector, block, instruction))
            store_directly(selector, block, instruction, ARM_VMOV_TO_SINGLE, ARM_STR_IMMEDIATE);
        break;
    default: break;
    }
}
