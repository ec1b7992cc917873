// Chooses how to make each constant: one move, a pair of short instructions, a literal, or its halves or bytes where
// code may not be read. It comes last because the short forms need dead flags.
#include "arch/arm/passes/constants.h"

#include "arch/arm/isa/fixups.h"
#include "arch/arm/isa/immediates.h"
#include "arch/arm/passes/liveness.h"

// The operands of mrs and msr that name the condition flags.
enum { APSR = 0, APSR_NZCVQ = 2 << 8 };

typedef struct {
    MachineFunction *function;
    const ArmSubtarget *subtarget;
    MachineBlock *block;
    MachineInstruction *load;
    Register result;
    MachineConstant constant;
    FlagMode flag_mode;
    bool keeps_load;
} Expansion;

static void add(const Expansion *expansion, MachineInstruction *instruction) {
    instruction->mc.condition = expansion->load->mc.condition;
    instruction->mc.attributes = expansion->load->mc.attributes;
    instruction->location = expansion->load->location;
    if (arm_info(instruction)->flags_settable) instruction->mc.flag_mode = (uint8_t)expansion->flag_mode;
    insert_machine_instruction(expansion->block, expansion->load, instruction);
}

static void start_with(const Expansion *expansion, unsigned opcode, Operand value) {
    add(expansion, MACHINE_INSTRUCTION(expansion->function, opcode, definition_of(expansion->result), value));
}

static void continue_with(const Expansion *expansion, unsigned opcode, Operand value) {
    Register result = expansion->result;
    add(expansion, MACHINE_INSTRUCTION(expansion->function, opcode, definition_of(result), use_of(result), value));
}

// Most constants take one instruction, which the load itself becomes.
static void turn_load_into(Expansion *expansion, unsigned opcode, Operand value) {
    MachineInstruction *load = expansion->load;
    load->mc.opcode = (uint16_t)opcode;
    load->mc.operands[1] = value;
    if (arm_info(load)->flags_settable) load->mc.flag_mode = (uint8_t)expansion->flag_mode;
    expansion->keeps_load = true;
}

static Operand number(uint32_t value) {
    return immediate_operand((int32_t)value);
}

// `width` bits of the constant from bit `shift` up, which `specifier` names in an address.
static Operand part(const Expansion *expansion, unsigned specifier, unsigned shift, unsigned width) {
    MachineConstant constant = expansion->constant;
    if (!constant.symbol) return number((uint32_t)constant.addend >> shift & (uint32_t)low_mask(width));
    if (constant.specifier) fail_input("execute-only code cannot reach thread-local or position-independent data");
    constant.specifier = (uint8_t)specifier;
    return constant_operand(expansion->function, OPERAND_EXPRESSION, constant);
}

static bool make_with_short_instructions(Expansion *expansion, uint32_t value) {
    unsigned zeros = count_trailing_zeros(value);
    if (value < 256) {
        turn_load_into(expansion, ARM_MOV_IMMEDIATE, number(value));
    } else if (value >> zeros < 256) {
        start_with(expansion, ARM_MOV_IMMEDIATE, number(value >> zeros));
        continue_with(expansion, ARM_LSL_IMMEDIATE, number(zeros));
    } else if (value <= 2 * 255) {
        start_with(expansion, ARM_MOV_IMMEDIATE, number(255));
        continue_with(expansion, ARM_ADD_IMMEDIATE, number(value - 255));
    } else if (~value < 256) {
        start_with(expansion, ARM_MOV_IMMEDIATE, number(~value));
        start_with(expansion, ARM_MVN_REGISTER, use_of(expansion->result));
    } else {
        return false;
    }
    return true;
}

static bool make_number(Expansion *expansion, uint32_t value) {
    const ArmSubtarget *subtarget = expansion->subtarget;
    bool fits_movw = ARM_HAS(subtarget, V8M_BASELINE) && value <= UINT16_MAX;
    if (arm_is_thumb1(subtarget)) {
        // A literal takes two more bytes than a pair, in the same two cycles but one instruction.
        bool takes_pair = value < 256 || (!fits_movw && expansion->function->goal != GOAL_SPEED);
        if (takes_pair && expansion->flag_mode == FLAGS_ANY && arm_is_low_register(expansion->result) &&
            make_with_short_instructions(expansion, value))
            return true;
    } else if (arm_is_modified_immediate(subtarget, value)) {
        turn_load_into(expansion, ARM_MOV_IMMEDIATE, number(value));
        return true;
    } else if (arm_is_modified_immediate(subtarget, ~value)) {
        turn_load_into(expansion, ARM_MVN_IMMEDIATE, number(~value));
        return true;
    }
    if (fits_movw) turn_load_into(expansion, ARM_MOVW, number(value));
    return fits_movw;
}

static void make_from_bytes(Expansion *expansion) {
    static const uint8_t SPECIFIERS[] = {ARM_SPECIFIER_LOWER0_7, ARM_SPECIFIER_LOWER8_15, ARM_SPECIFIER_UPPER0_7,
                                         ARM_SPECIFIER_UPPER8_15};
    expansion->flag_mode = FLAGS_ANY;
    unsigned top = expansion->constant.symbol ? 3 : (bit_length((uint32_t)expansion->constant.addend | 1) - 1) / 8;
    start_with(expansion, ARM_MOV_IMMEDIATE, part(expansion, SPECIFIERS[top], top * 8, 8));
    for (unsigned byte = top; byte--;) {
        continue_with(expansion, ARM_LSL_IMMEDIATE, number(8));
        Operand addend = part(expansion, SPECIFIERS[byte], byte * 8, 8);
        if (addend.kind != OPERAND_IMMEDIATE || addend.value) continue_with(expansion, ARM_ADD_IMMEDIATE, addend);
    }
}

// ARMv6-M has no way to build a number that keeps the flags, so they wait in a borrowed register.
static void make_from_bytes_keeping_flags(Expansion *expansion) {
    MachineFunction *function = expansion->function;
    Register keeper = expansion->result == ARM_R0 ? ARM_R1 : ARM_R0;
    Operand list = register_list_operand(ARM_CORE_BIT(keeper));
    add(expansion, MACHINE_INSTRUCTION(function, ARM_PUSH, list));
    add(expansion, MACHINE_INSTRUCTION(function, ARM_MRS_SPECIAL, definition_of(keeper), number(APSR)));
    make_from_bytes(expansion);
    add(expansion, MACHINE_INSTRUCTION(function, ARM_MSR_SPECIAL, number(APSR_NZCVQ), use_of(keeper)));
    add(expansion, MACHINE_INSTRUCTION(function, ARM_POP, list));
}

static Operand literal(const Expansion *expansion) {
    MachineConstant constant = expansion->constant;
    constant.size = 4;
    return constant_operand(expansion->function, OPERAND_LITERAL, constant);
}

// The literal is relative to the instruction after its load.
static void make_relative(Expansion *expansion) {
    if (ARM_HAS(expansion->subtarget, EXECUTE_ONLY)) fail_input("execute-only code cannot be position-independent");
    expansion->constant.anchor = 1;
    expansion->flag_mode = FLAGS_PRESERVE;
    start_with(expansion, ARM_LDR_LITERAL, literal(expansion));
    Operand result = use_of(expansion->result), pc = use_of(ARM_PC);
    bool is_thumb = arm_is_thumb(expansion->subtarget);
    add(expansion, MACHINE_INSTRUCTION(expansion->function, ARM_ADD_REGISTER, definition_of(expansion->result),
                                       is_thumb ? result : pc, is_thumb ? pc : result));
}

static void make_absolute(Expansion *expansion) {
    if (!expansion->constant.symbol && make_number(expansion, (uint32_t)expansion->constant.addend)) return;
    // A literal is smaller than two halves, and takes one slot of the pipeline where those take two in a row.
    if (!ARM_HAS(expansion->subtarget, EXECUTE_ONLY)) {
        turn_load_into(expansion, ARM_LDR_LITERAL, literal(expansion));
    } else if (ARM_HAS(expansion->subtarget, V8M_BASELINE)) {
        start_with(expansion, ARM_MOVW, part(expansion, ARM_SPECIFIER_LOWER16, 0, 16));
        continue_with(expansion, ARM_MOVT, part(expansion, ARM_SPECIFIER_UPPER16, 16, 16));
    } else if (expansion->flag_mode == FLAGS_ANY) {
        make_from_bytes(expansion);
    } else {
        make_from_bytes_keeping_flags(expansion);
    }
}

void arm_expand_constant(MachineFunction *function, MachineBlock *block, MachineInstruction *load,
                         bool are_flags_dead) {
    Operand value = load->mc.operands[1];
    Expansion expansion = {function, arm_subtarget_of(function->target), block, load, arm_operand(load, 0)};
    expansion.constant = value.kind == OPERAND_IMMEDIATE ? (MachineConstant){.addend = value.value}
                                                         : function->constants.items[value.value];
    if (are_flags_dead && arm_is_thumb(expansion.subtarget) && !load->mc.condition) expansion.flag_mode = FLAGS_ANY;
    if (load->mc.opcode == ARM_LOAD_RELATIVE)
        make_relative(&expansion);
    else
        make_absolute(&expansion);
    if (!expansion.keeps_load) remove_machine_instruction(block, load);
}
