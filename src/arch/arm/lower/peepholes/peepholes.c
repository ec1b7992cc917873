// The peepholes on flags and conditions, the removal of dead instructions, and the walks that drive all peepholes.
#include "arch/arm/lower/peepholes/peepholes.h"

enum { LONGEST_CHAIN = 4, SEARCH_DISTANCE = 12 };

void erase_selected(Selector *selector, MachineBlock *block, MachineInstruction *instruction) {
    for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
        SelectedRegister *reg = register_at(selector, instruction->mc.operands[position]);
        if (reg && !(instruction->mc.operands[position].flags & OPERAND_DEFINED)) reg->read_count--;
    }
    remove_machine_instruction(block, instruction);
}

MachineInstruction *replace_selected(Selector *selector, MachineBlock *block, MachineInstruction *old, unsigned opcode,
                                     const Operand *operands, unsigned count) {
    MachineInstruction *made = create_machine_instruction(selector->machine, opcode, operands, count);
    made->mc.attributes = old->mc.attributes;
    made->location = old->location;
    made->number = old->number;
    if (opcode != MACHINE_COPY) mark_operands(selector, made);
    for (unsigned position = 0; position < count; position++) {
        SelectedRegister *reg = register_at(selector, operands[position]);
        if (!reg) continue;
        if (made->mc.operands[position].flags & OPERAND_DEFINED) {
            reg->definition = made;
            reg->block = block;
        } else {
            reg->read_count++;
        }
    }
    insert_machine_instruction(block, old, made);
    erase_selected(selector, block, old);
    return made;
}

static const OpcodeInfo *info_of(const MachineInstruction *instruction) {
    return &arm_opcode_info[instruction->mc.opcode];
}

static bool has_unread_results(const Selector *selector, const MachineInstruction *instruction) {
    for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
        Operand operand = instruction->mc.operands[position];
        const SelectedRegister *reg = register_at(selector, operand);
        if (operand.flags & OPERAND_DEFINED && (!reg || reg->read_count)) return false;
    }
    return true;
}

static bool is_dead(const Selector *selector, const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    const OpcodeInfo *info = info_of(instruction);
    const SelectedRegister *first =
        mc->operand_count && mc->operands[0].flags & OPERAND_DEFINED ? register_at(selector, mc->operands[0]) : NULL;
    if (!first || first->read_count || !has_unread_results(selector, instruction)) return false;
    return !(info->properties & (PROPERTY_STORES | PROPERTY_SIDE_EFFECTS | PROPERTY_TERMINATOR)) &&
           !instruction->call && !(mc->attributes & ATTRIBUTE_VOLATILE) && mc->flag_mode != FLAGS_SET &&
           !info->flags_written;
}

static bool is_unread(const SelectedRegister *reg) {
    return !reg->read_count & (reg->definition != NULL);
}

static void erase_dead_instructions(Selector *selector) {
    Arena *scratch = selector->function->scratch;
    VECTOR(const SelectedRegister *) unread = {0};
    FOR_EACH(reg, &selector->registers)
        if (is_unread(reg)) vector_push(scratch, &unread, reg);
    while (unread.count) {
        const SelectedRegister *reg = vector_pop(&unread);
        MachineInstruction *instruction = reg->definition;
        if (!is_still_in_block(reg->block, instruction) || !is_dead(selector, instruction)) continue;
        erase_selected(selector, reg->block, instruction);
        for (unsigned position = 1; position < instruction->mc.operand_count; position++) {
            const SelectedRegister *input = register_at(selector, instruction->mc.operands[position]);
            if (input && is_unread(input)) vector_push(scratch, &unread, input);
        }
    }
}

// Conditional moves.

// The instruction that makes `operand` and could as well run under a condition at the end of its block, or null.
static MachineInstruction *predicable_source(const Selector *selector, MachineBlock *block, Operand operand) {
    MachineInstruction *source = sole_source(selector, operand);
    if (!source || register_at(selector, operand)->block != block) return NULL;
    const OpcodeInfo *info = info_of(source);
    unsigned forbidden =
        PROPERTY_LOADS | PROPERTY_STORES | PROPERTY_SIDE_EFFECTS | PROPERTY_UNPREDICABLE | PROPERTY_PSEUDO;
    if (info->definition_count != 1 || info->properties & forbidden || info->operands[0].tied != NOT_TIED ||
        arm_flags_read(&source->mc) || info->flags_written || source->mc.flag_mode == FLAGS_SET)
        return NULL;
    for (unsigned position = 1; position < info->operand_count; position++) {
        Operand input = source->mc.operands[position];
        if (input.kind != OPERAND_IMMEDIATE && !register_at(selector, input)) return NULL;
    }
    return source;
}

static bool reads(const MachineInstruction *instruction, Operand operand) {
    for (unsigned position = 1; position < instruction->mc.operand_count; position++)
        if (is_same_operand(instruction->mc.operands[position], operand)) return true;
    return false;
}

static const Operand *tied_input(const MachineInstruction *instruction) {
    for (unsigned position = 1; position < instruction->mc.operand_count; position++)
        if (instruction->mc.operands[position].flags & OPERAND_TIED) return &instruction->mc.operands[position];
    return NULL;
}

// The operation changes the flags. If it works in place, that input must be the old value, and stands for it.
static bool suits_thumb1(const MachineInstruction *source, const MachineInstruction *move, Operand old) {
    if (tied_input(source) && !is_same_operand(*tied_input(source), old)) return false;
    const MachineInstruction *next = move->next;
    for (unsigned distance = 0; next && !arm_flags_read(&next->mc) && distance < SEARCH_DISTANCE;
         distance++, next = next->next)
        if (next->call || arm_flags_written(&next->mc)) return true;
    return !next;
}

// An operation whose result is only moved under a condition runs under that condition itself.
static bool fold_into_move(Selector *selector, MachineBlock *block, MachineInstruction *move) {
    ArmCondition condition = move->mc.condition;
    Operand chosen = move->mc.operands[1], old = move->mc.operands[2];
    MachineInstruction *source = predicable_source(selector, block, chosen);
    MachineInstruction *other = predicable_source(selector, block, old);
    if (other && (!source || reads(other, chosen))) {
        source = other;
        old = chosen;
        condition = arm_invert_condition(condition);
    }
    if (!source || (is_thumb1(selector) && !suits_thumb1(source, move, old))) return false;
    Operand operands[MAX_FIXED_OPERANDS + 1] = {move->mc.operands[0]};
    unsigned count = source->mc.operand_count;
    memcpy(operands + 1, source->mc.operands + 1, (count - 1) * sizeof *operands);
    operands[count] = old;
    MachineInstruction *made =
        replace_selected(selector, block, move, source->mc.opcode, operands, count + !tied_input(source));
    made->mc.condition = (uint8_t)condition;
    erase_selected(selector, block, source);
    return true;
}

// vsel has no "less", but a comparison that only `move` reads can exchange its operands.
static ArmCondition mirror_float_comparison(MachineInstruction *move) {
    static const uint8_t MIRRORED[ARM_CONDITION_COUNT] = {
        [ARM_MI] = ARM_GT, [ARM_PL] = ARM_LE, [ARM_LS] = ARM_GE, [ARM_HI] = ARM_LT};
    const MachineInstruction *transfer = move->previous;
    if (!MIRRORED[move->mc.condition] || !transfer || transfer->mc.opcode != ARM_VMRS_FLAGS) return move->mc.condition;
    McInstruction *compare = &transfer->previous->mc;
    if (compare->opcode != ARM_VCMP_F32 && compare->opcode != ARM_VCMP_F64) return move->mc.condition;
    SWAP(compare->operands[0], compare->operands[1]);
    return MIRRORED[move->mc.condition];
}

// vsel needs neither an IT block nor a copy of the old value.
static void form_float_selection(Selector *selector, MachineBlock *block, MachineInstruction *move) {
    static const uint16_t OPCODES[ARM_CONDITION_COUNT][2] = {[ARM_EQ] = {ARM_VSELEQ_F32, ARM_VSELEQ_F64},
                                                             [ARM_VS] = {ARM_VSELVS_F32, ARM_VSELVS_F64},
                                                             [ARM_GE] = {ARM_VSELGE_F32, ARM_VSELGE_F64},
                                                             [ARM_GT] = {ARM_VSELGT_F32, ARM_VSELGT_F64}};
    bool is_double = move->mc.opcode == ARM_VMOV_F64;
    const Operand *operands = move->mc.operands;
    if (!ARM_HAS(subtarget_of(selector), FP_ARMV8) || operands[0].detail || operands[1].detail || operands[2].detail)
        return;
    ArmCondition condition = mirror_float_comparison(move);
    bool is_inverted = !OPCODES[condition][is_double];
    unsigned opcode = OPCODES[is_inverted ? arm_invert_condition(condition) : condition][is_double];
    if (opcode)
        REPLACE(selector, block, move, opcode, operands[0], use_of((Register)operands[1 + is_inverted].value),
                use_of((Register)operands[2 - is_inverted].value));
}

// Flags.

bool has_same_inputs(const MachineInstruction *one, const MachineInstruction *other) {
    if (one->mc.opcode != other->mc.opcode || one->mc.condition != other->mc.condition) return false;
    for (unsigned position = info_of(one)->definition_count; position < info_of(one)->operand_count; position++)
        if (!is_same_operand(one->mc.operands[position], other->mc.operands[position])) return false;
    return true;
}

static bool may_change_flags(const MachineInstruction *instruction) {
    return instruction->call || arm_flags_written(&instruction->mc);
}

// An overflow test and the sum beside it are one instruction.
static void merge_with_plain_twin(Selector *selector, MachineBlock *block, MachineInstruction *setter) {
    MachineInstruction *twin = setter->previous;
    for (unsigned distance = 0; twin && distance < SEARCH_DISTANCE; distance++, twin = twin->previous) {
        if (has_same_inputs(twin, setter)) {
            twin->mc.flag_mode = FLAGS_SET;
            erase_selected(selector, block, setter);
            return;
        }
        if (may_change_flags(twin) || arm_flags_read(&twin->mc)) break;
    }
    twin = setter->next;
    for (unsigned distance = 0; twin && distance < SEARCH_DISTANCE; distance++, twin = twin->next) {
        if (!has_same_inputs(twin, setter) || twin->mc.flag_mode == FLAGS_SET) continue;
        setter->mc.operands[0] = twin->mc.operands[0];
        register_at(selector, setter->mc.operands[0])->definition = setter;
        erase_selected(selector, block, twin);
        return;
    }
}

// The instructions that have made the flags what they are: one that starts afresh, and those that build on it.
typedef struct {
    MachineInstruction *links[LONGEST_CHAIN];
    unsigned count;
} Chain;

static bool continues_chain(const MachineInstruction *instruction) {
    return instruction && arm_flags_read(&instruction->mc) && arm_flags_written(&instruction->mc);
}

// Erases the instructions from `first` if they only repeat `chain`, and returns what follows them; or else `first`.
static MachineInstruction *skip_repetition(Selector *selector, MachineBlock *block, const Chain *chain,
                                           MachineInstruction *first) {
    MachineInstruction *next = first;
    for (unsigned index = 0; index < chain->count; index++, next = next->next)
        if (!next || !has_same_inputs(next, chain->links[index]) || !has_unread_results(selector, next)) return first;
    if (continues_chain(next) && next->mc.flag_mode != FLAGS_ANY) return first;
    for (; first != next; first = first->next) erase_selected(selector, block, first);
    return next;
}

static void extend_chain(Selector *selector, Chain *chain, MachineInstruction *instruction) {
    // In Thumb-1 a constant is best made where it may change the flags.
    bool is_spoiled = instruction->call || instruction->mc.flag_mode == FLAGS_ANY ||
                      info_of(instruction)->properties & PROPERTY_SIDE_EFFECTS ||
                      (is_thumb1(selector) && instruction->mc.opcode == ARM_LOAD_CONSTANT);
    if (!is_spoiled && !arm_flags_written(&instruction->mc)) return;
    bool continues = continues_chain(instruction);
    if (is_spoiled || (continues && (!chain->count || chain->count == LONGEST_CHAIN))) {
        chain->count = 0;
        return;
    }
    if (!continues) chain->count = 0;
    chain->links[chain->count++] = instruction;
}

static void reuse_flags(Selector *selector, MachineBlock *block) {
    Chain chain = {0};
    for (MachineInstruction *instruction = block->first; instruction;) {
        bool may_repeat = chain.count && instruction->mc.opcode == chain.links[0]->mc.opcode;
        MachineInstruction *next = may_repeat ? skip_repetition(selector, block, &chain, instruction) : instruction;
        if (next == instruction) {
            extend_chain(selector, &chain, instruction);
            next = instruction->next;
        }
        instruction = next;
    }
}

// Whether `instruction` comes a short way before `later`.
static bool closely_precedes(const MachineInstruction *instruction, const MachineInstruction *later) {
    for (unsigned steps = 0; instruction && steps < 16; steps++, instruction = instruction->next)
        if (instruction == later) return true;
    return false;
}

static bool can_define_half(const Selector *selector, const MachineInstruction *copy) {
    const MachineInstruction *source = sole_source(selector, copy->mc.operands[1]);
    return source && !copy->mc.operands[1].detail && info_of(source)->definition_count == 1 &&
           !source->mc.operands[0].detail && info_of(source)->operands[0].tied == NOT_TIED &&
           closely_precedes(source, copy);
}

// The instructions that make the two halves of a quad write them in place. `copy` is that of the low half.
static void define_halves_in_place(Selector *selector, MachineBlock *block, MachineInstruction *copy) {
    MachineInstruction *copies[] = {copy, copy->next};
    Operand low = copy->mc.operands[0];
    if (low.detail != SUB_REGISTER(0, 2) || !(low.flags & OPERAND_UNDEFINED) || copy->next->mc.opcode != MACHINE_COPY ||
        !is_same_operand(copy->next->mc.operands[0], low))
        return;
    MachineInstruction *writers[2];
    for (unsigned half = 0; half < 2; half++)
        writers[half] = can_define_half(selector, copies[half]) ? sole_source(selector, copies[half]->mc.operands[1])
                                                                : copies[half];
    unsigned first = closely_precedes(writers[1], writers[0]);
    for (unsigned half = 0; half < 2; half++) {
        writers[half]->mc.operands[0] = copies[half]->mc.operands[0];
        writers[half]->mc.operands[0].flags = OPERAND_DEFINED | (half == first ? OPERAND_UNDEFINED : 0);
        if (writers[half] != copies[half]) remove_machine_instruction(block, copies[half]);
    }
    register_at(selector, low)->definition = NULL;
}

static void improve_float_instruction(Selector *selector, MachineBlock *block, MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    switch (mc->opcode) {
    case MACHINE_COPY: define_halves_in_place(selector, block, instruction); break;
    case ARM_VMOV_F32:
    case ARM_VMOV_F64:
        if (mc->condition && !fold_into_move(selector, block, instruction))
            form_float_selection(selector, block, instruction);
        break;
    case ARM_VMOV_TO_SINGLE:
    case ARM_VMOV_FROM_SINGLE:
    case ARM_VMOV_TO_DOUBLE:
    case ARM_STR_IMMEDIATE:
    case ARM_VSTR_F32: cancel_transfer(selector, block, instruction); break;
    default: break;
    }
}

static bool is_addition_or_subtraction(const McInstruction *mc) {
    return mc->opcode == ARM_ADD_REGISTER || mc->opcode == ARM_ADD_IMMEDIATE || mc->opcode == ARM_SUB_REGISTER ||
           mc->opcode == ARM_SUB_IMMEDIATE;
}

static bool has_float_registers(const MachineFunction *function) {
    return function->register_classes & ~(1U << ARM_CLASS_CORE | 1U << ARM_CLASS_LOW | 1U << ARM_CLASS_RESIDENT);
}

// Each test is one that few instructions pass, which a choice by opcode would not be.
static void improve_instruction(Selector *selector, MachineBlock *block, MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    if (mc->opcode == ARM_MOV_REGISTER) {
        if (mc->condition && !is_thumb1(selector)) fold_into_move(selector, block, instruction);
    } else if (mc->flag_mode == FLAGS_SET && is_addition_or_subtraction(mc)) {
        if (has_unread_results(selector, instruction)) merge_with_plain_twin(selector, block, instruction);
    } else if (has_float_registers(selector->machine)) {
        improve_float_instruction(selector, block, instruction);
    }
}

static void improve_block(Selector *selector, MachineBlock *block) {
    // Most blocks use the flags only to branch, which leaves nothing to reuse or to chain.
    unsigned flag_setters = 0, flag_readers = 0;
    // A replaced instruction still leads to its successor.
    for (MachineInstruction *instruction = block->first; instruction; instruction = step_forward(instruction)) {
        if (instruction->mc.opcode == ARM_B) continue;
        flag_setters += (info_of(instruction)->flags_written | instruction->mc.flag_mode) != 0;
        flag_readers |= info_of(instruction)->flags_read | instruction->mc.condition;
        improve_instruction(selector, block, instruction);
    }
    if (flag_setters > 1) reuse_flags(selector, block);
    if (!is_thumb1(selector)) {
        if (flag_readers) chain_carries(selector, block);
        return;
    }
    merge_repetitions(selector, block); // elsewhere one instruction covers what repeats
    // Thumb-1's operations end the life of the flags, so their reuse comes first.
    for (MachineInstruction *move = block->first; move && flag_readers; move = move->next)
        if (move->mc.opcode == ARM_MOV_REGISTER && move->mc.condition) fold_into_move(selector, block, move);
}

void run_peepholes(Selector *selector) {
    MachineBlockVector *blocks = &selector->machine->blocks;
    if (selector->function->goal == GOAL_NONE) return;
    FOR_EACH(block, blocks) improve_block(selector, *block);
    erase_dead_instructions(selector);
    shorten_chains(selector);
    hoist_machine_invariants(selector);
    if (!is_thumb1(selector)) form_indexed_accesses(selector);
}
