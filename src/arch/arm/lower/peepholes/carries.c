// Turns a carry that the source passes from word to word in a variable into one that stays in the flags. A link of
// such a chain is selected as
//
//     t = a + b, setting flags;  h = the carry;  s = t + c, setting flags;  k = h, plus the carry
//
// and if c is still what the flags held before, that is `s = a + b + carry; k = the carry`. The last link has no h and
// no k. Borrows are alike. Each link looks a few instructions back.
#include "arch/arm/lower/peepholes/peepholes.h"

enum { SEARCH_DISTANCE = 16, RESULT = 0, FIRST = 1, SECOND = 2 };

static bool spoils_flags(const MachineInstruction *instruction) {
    return instruction->call || arm_flags_written(&instruction->mc) ||
           arm_opcode_info[instruction->mc.opcode].properties & PROPERTY_SIDE_EFFECTS;
}

static bool has_number(const MachineInstruction *instruction, unsigned position, int32_t number) {
    return is_same_operand(instruction->mc.operands[position], immediate_operand(number));
}

// The input that the instruction adds the carry or borrow to, given that the sum cannot exceed 1; or null.
static const Operand *accumulated_input(const MachineInstruction *instruction, bool is_borrow) {
    const McInstruction *mc = &instruction->mc;
    if (mc->flag_mode == FLAGS_SET) return NULL;
    if (mc->opcode == ARM_ADC_IMMEDIATE && !is_borrow && !mc->condition && has_number(instruction, SECOND, 0))
        return &mc->operands[FIRST];
    bool sets_one = mc->opcode == ARM_MOV_IMMEDIATE && mc->condition == (is_borrow ? ARM_LO : ARM_HS);
    return sets_one && has_number(instruction, FIRST, 1) ? &mc->operands[SECOND] : NULL;
}

// If `last` ends the instructions that put just the carry or borrow in a register, the first of them; or null.
static MachineInstruction *start_of_carry(const Selector *selector, MachineInstruction *last, bool is_borrow) {
    const Operand *input = last ? accumulated_input(last, is_borrow) : NULL;
    const SelectedRegister *reg = input ? register_at(selector, *input) : NULL;
    MachineInstruction *zero = reg ? reg->definition : NULL;
    if (!zero || (zero->mc.opcode != ARM_MOV_IMMEDIATE && zero->mc.opcode != ARM_LOAD_CONSTANT) ||
        !has_number(zero, FIRST, 0))
        return NULL;
    if (!zero->mc.condition) return last;
    bool is_other_half = zero == last->previous && last->mc.condition && reg->read_count == 1 &&
                         zero->mc.condition == arm_invert_condition(last->mc.condition);
    return is_other_half ? zero : NULL;
}

// Whether nothing after `from` and before `to` changes the flags, or reads them but for `first` and `last`.
static bool keeps_flags(const MachineInstruction *from, const MachineInstruction *to, const MachineInstruction *first,
                        const MachineInstruction *last) {
    unsigned distance = 0;
    for (from = from->next; from && from != to && distance < SEARCH_DISTANCE; from = from->next, distance++)
        if (spoils_flags(from) || (from != first && from != last && arm_flags_read(&from->mc))) return false;
    return from == to;
}

static bool are_flags_dead_after(const MachineInstruction *instruction) {
    unsigned distance = 0;
    for (instruction = instruction->next; instruction && distance < 4 * SEARCH_DISTANCE;
         instruction = instruction->next, distance++) {
        if (arm_flags_read(&instruction->mc)) return false;
        if (instruction->call || (arm_flags_written(&instruction->mc) & FLAG_NZCV) == FLAG_NZCV) return true;
    }
    return !instruction;
}

// Lets the instructions that made the first carry of a link make the one that `merger` did.
static bool move_carry_down(Selector *selector, MachineBlock *block, const MachineInstruction *inner,
                            MachineInstruction *outer, bool is_borrow) {
    MachineInstruction *merger = outer->next;
    const Operand *input = merger ? accumulated_input(merger, is_borrow) : NULL;
    const SelectedRegister *reg = input ? register_at(selector, *input) : NULL;
    if (!reg || reg->read_count != 1 || reg->block != block || !are_flags_dead_after(merger)) return false;
    MachineInstruction *last = reg->definition, *first = start_of_carry(selector, last, is_borrow);
    if (!first || !keeps_flags(inner, first, NULL, NULL) || !keeps_flags(inner, outer, first, last)) return false;
    for (unsigned count = first == last ? 1 : 2; count--;) {
        MachineInstruction *moved = count ? first : last;
        remove_machine_instruction(block, moved);
        insert_machine_instruction(block, merger, moved);
    }
    last->mc.operands[RESULT] = merger->mc.operands[RESULT];
    register_at(selector, last->mc.operands[RESULT])->definition = last;
    erase_selected(selector, block, merger);
    return true;
}

// Returns the instruction that takes the place of `outer`, or null.
static MachineInstruction *form_link(Selector *selector, MachineBlock *block, MachineInstruction *outer,
                                     unsigned side) {
    bool is_borrow = outer->mc.opcode == ARM_SUB_REGISTER, sets_flags = outer->mc.flag_mode == FLAGS_SET;
    MachineInstruction *inner = sole_source(selector, outer->mc.operands[side]);
    const SelectedRegister *carry = register_at(selector, outer->mc.operands[FIRST + SECOND - side]);
    if (!inner || inner->mc.opcode != outer->mc.opcode || inner->mc.flag_mode != outer->mc.flag_mode || !carry ||
        !start_of_carry(selector, carry->definition, is_borrow) || !keeps_flags(carry->definition, inner, NULL, NULL))
        return NULL;
    if (sets_flags ? !move_carry_down(selector, block, inner, outer, is_borrow)
                   : !keeps_flags(inner, outer, NULL, NULL))
        return NULL;
    MachineInstruction *link =
        REPLACE(selector, block, outer, is_borrow ? ARM_SBC_REGISTER : ARM_ADC_REGISTER, outer->mc.operands[RESULT],
                inner->mc.operands[FIRST], inner->mc.operands[SECOND]);
    link->mc.flag_mode = outer->mc.flag_mode;
    erase_selected(selector, block, inner);
    return link;
}

// A borrow is selected as a subtraction, and a comparison of the same operands that a conditional move reads.
static void absorb_comparison(Selector *selector, MachineBlock *block, MachineInstruction *subtraction) {
    MachineInstruction *compare = subtraction->next;
    if (!compare || compare->mc.opcode != ARM_CMP_REGISTER || compare->mc.condition ||
        (compare->next->mc.opcode != ARM_MOV_IMMEDIATE && compare->next->mc.opcode != MACHINE_UNDEFINED) ||
        !is_same_operand(compare->mc.operands[0], subtraction->mc.operands[FIRST]) ||
        !is_same_operand(compare->mc.operands[1], subtraction->mc.operands[SECOND]))
        return;
    subtraction->mc.flag_mode = FLAGS_SET;
    erase_selected(selector, block, compare);
}

void chain_carries(Selector *selector, MachineBlock *block) {
    for (MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        unsigned opcode = instruction->mc.opcode;
        if ((opcode != ARM_ADD_REGISTER && opcode != ARM_SUB_REGISTER) || instruction->mc.condition) continue;
        if (opcode == ARM_SUB_REGISTER) absorb_comparison(selector, block, instruction);
        MachineInstruction *link = form_link(selector, block, instruction, FIRST);
        if (!link && opcode == ARM_ADD_REGISTER) link = form_link(selector, block, instruction, SECOND);
        if (link) instruction = link;
    }
}
