// Describes ARM's registers and instructions to the allocator, after setting aside the registers that the frame needs.
#include "arch/arm/isa/encoder.h"
#include "arch/arm/passes/frame.h"
#include "arch/arm/passes/frame/plan.h"
#include "codegen/allocate/allocate.h"
#include "codegen/allocate/shrink_wrap.h"

#define FOUR(first) first, first + 1, first + 2, first + 3
#define EIGHT(first) FOUR(first), FOUR(first + 4)
#define SIXTEEN(first) EIGHT(first), EIGHT(first + 8)

// Registers that need no saving come first, except that short encodings count for more.
static const uint8_t CORE_ORDER[] = {EIGHT(ARM_R0), ARM_R12, ARM_LR, FOUR(ARM_R8)};
static const uint8_t SINGLE_ORDER[] = {SIXTEEN(ARM_S0), SIXTEEN(ARM_S0 + 16)};
static const uint8_t DOUBLE_ORDER[] = {SIXTEEN(ARM_D0 + 16), SIXTEEN(ARM_D0)};
static const uint8_t QUAD_ORDER[] = {EIGHT(ARM_Q0 + 8), EIGHT(ARM_Q0)};

#define UNITS(first, count) (((UINT64_C(1) << (count)) - 1) << (first))

// The costs are those of a move, a load and a store, in Thumb code on a Cortex-M4.
static const RegisterClass CLASSES[] = {
    [ARM_CLASS_CORE] = {CORE_ORDER, 14, 4, ARM_CLASS_CORE, CORE_REGISTERS, {2, 1}, {2, 2}, {2, 1}},
    [ARM_CLASS_LOW] = {CORE_ORDER, 8, 4, ARM_CLASS_CORE, LOW_REGISTERS},
    [ARM_CLASS_RESIDENT] = {CORE_ORDER + ARM_RESIDENT_REGISTER - ARM_R0, 1, 4, ARM_CLASS_CORE,
                            ARM_CORE_BIT(ARM_RESIDENT_REGISTER)},
    [ARM_CLASS_SINGLE] = {SINGLE_ORDER, 32, 4, ARM_CLASS_SINGLE, UNITS(16, 32), {4, 1}, {4, 2}, {4, 2}},
    [ARM_CLASS_DOUBLE] = {DOUBLE_ORDER, 32, 8, ARM_CLASS_DOUBLE, UNITS(16, 48), {4, 1}, {4, 3}, {4, 3}},
    [ARM_CLASS_QUAD] = {QUAD_ORDER, 16, 16, ARM_CLASS_QUAD, UNITS(16, 48), {4, 2}, {8, 6}, {8, 6}},
    [ARM_CLASS_DOUBLE_LOW8] = {DOUBLE_ORDER + 16, 8, 8, ARM_CLASS_DOUBLE, UNITS(16, 16)},
    [ARM_CLASS_DOUBLE_LOW16] = {DOUBLE_ORDER + 16, 16, 8, ARM_CLASS_DOUBLE, UNITS(16, 32)},
    [ARM_CLASS_QUAD_LOW4] = {QUAD_ORDER + 8, 4, 16, ARM_CLASS_QUAD, UNITS(16, 16)},
    [ARM_CLASS_QUAD_LOW8] = {QUAD_ORDER + 8, 8, 16, ARM_CLASS_QUAD, UNITS(16, 32)},
};

static unsigned class_of(Register reg) {
    return arm_class_of_register(reg);
}

static Register sub_register(Register whole, unsigned part) {
    unsigned word = sub_register_first_word(part) + (whole >= ARM_Q0 ? 4 * (whole - ARM_Q0) : 2 * (whole - ARM_D0));
    if (sub_register_words(part) == 2) return ARM_D0 + word / 2;
    return word < 32 ? ARM_S0 + word : ARM_NO_REGISTER;
}

static JumpTable *jump_table(const MachineFunction *function, const MachineInstruction *terminator) {
    const McInstruction *mc = &terminator->mc;
    if (mc->opcode != ARM_JUMP_TABLE && mc->opcode != ARM_JUMP_TABLE_THUMB1) return NULL;
    return &function->jump_tables.items[mc->operands[arm_opcode_info[mc->opcode].operand_count - 1].value];
}

static bool is_computed_goto(const MachineInstruction *terminator) {
    return terminator->mc.opcode == ARM_BX;
}

static Cost saving_cost(const MachineFunction *function, RegisterMask saved, RegisterMask added) {
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    unsigned bytes = 0;
    // Against a spill, a longer push and pop costs least where a store is slow or a list moves two words at once.
    unsigned each = subtarget->tuning == ARM_TUNE_M4 || function->goal != GOAL_SPEED ? 2 : 1;
    unsigned cycles = each * count_ones(added & ~(RegisterMask)LINK_REGISTER);
    if (added & CORE_REGISTERS && !(saved & CORE_REGISTERS)) {
        bytes += 2;
        cycles += 3;
    }
    if (arm_is_thumb1(subtarget)) {
        bytes += 4 * count_ones(added & HIGH_SAVED_REGISTERS);
        cycles += 2 * count_ones(added & HIGH_SAVED_REGISTERS);
    }
    if (arm_is_thumb(subtarget) && added & HIGH_SAVED_REGISTERS && !(saved & HIGH_SAVED_REGISTERS)) bytes += 4;
    if (added > CORE_REGISTERS && saved <= CORE_REGISTERS) {
        bytes += 8;
        cycles += 2;
    }
    return (Cost){(uint8_t)bytes, (uint8_t)cycles};
}

static bool is_vector_immediate(const McInstruction *mc) {
    const OpcodeInfo *info = &arm_opcode_info[mc->opcode];
    return info->features & ARM_FEATURE(NEON) && info->operand_count == 2 && mc->operands[1].kind == OPERAND_IMMEDIATE;
}

// What it takes to compute the instruction's result again, or 0 bytes if that cannot be done. A literal that is there
// already costs nothing more.
static inline Cost recomputation_cost(const MachineFunction *function, const McInstruction *mc) {
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    uint8_t shortest = arm_is_thumb(subtarget) ? 2 : 4;
    switch (mc->opcode) {
    case ARM_MOV_IMMEDIATE: return (Cost){(uint32_t)mc->operands[1].value < 256 ? shortest : 4, 1};
    case ARM_MVN_IMMEDIATE:
    case ARM_VMOV_IMMEDIATE_F32:
    case ARM_VMOV_IMMEDIATE_F64: return (Cost){4, 1};
    case ARM_LOAD_QUAD: return (Cost){8, 4};
    case ARM_VLDR_LITERAL_F32:
    case ARM_VLDR_LITERAL_F64: return (Cost){4, 2};
    case ARM_LOAD_RELATIVE: return (Cost){2 * shortest + 4, 3};
    case ARM_LOAD_TABLE_ENTRY: return (Cost){3 * shortest + 4, 5};
    case ARM_LOAD_CONSTANT:
        if (mc->operands[1].kind == OPERAND_IMMEDIATE) {
            unsigned size = arm_constant_size(subtarget, (uint32_t)mc->operands[1].value);
            if (size <= 4) return (Cost){(uint8_t)size, size > 2 && arm_is_thumb1(subtarget) ? 2 : 1};
        }
        return (Cost){ARM_HAS(subtarget, EXECUTE_ONLY) ? 8 : shortest, 2};
    case ARM_ADD_IMMEDIATE: return (Cost){mc->operands[1].kind == OPERAND_FRAME_SLOT ? shortest : 0, 1};
    case ARM_LDR_IMMEDIATE:
    case ARM_VLDR_F32:
    case ARM_VLDR_F64:
        if (mc->operands[1].kind != OPERAND_FRAME_SLOT || !(mc->attributes & ATTRIBUTE_INVARIANT)) return (Cost){0};
        return (Cost){mc->opcode == ARM_LDR_IMMEDIATE ? shortest : 4, 2};
    default: return is_vector_immediate(mc) ? (Cost){4, 1} : (Cost){0};
    }
}

// The operands that a 16-bit encoding wants in r0-r7.
static uint8_t low_operands(const OpcodeInfo *info, bool is_thumb1) {
    unsigned mask = 0;
#pragma GCC unroll MAX_FIXED_OPERANDS
    for (unsigned position = 0; position < MAX_FIXED_OPERANDS; position++)
        mask |= (unsigned)((info->operands[position].role & ROLE_NARROW_LOW) != 0) << position;
    if (info->properties & PROPERTY_PSEUDO && info->definition_count &&
        info->operands[0].register_class == ARM_CLASS_CORE)
        mask |= is_thumb1 ? 3 : 1;
    return (uint8_t)mask;
}

// Whether the instruction has a 16-bit encoding if all its registers are r0.
static bool can_be_short(const ArmSubtarget *subtarget, const McInstruction *mc, const OpcodeInfo *info) {
    if (info->properties & PROPERTY_PSEUDO) return true;
    Operand operands[MAX_FIXED_OPERANDS];
    bool has_number = false;
    for (unsigned position = 0; position < info->operand_count; position++) {
        Operand operand = mc->operands[position];
        has_number |= operand.kind == OPERAND_IMMEDIATE && operand.value;
        if (operand.kind == OPERAND_REGISTER && is_virtual_register((Register)operand.value)) operand.value = ARM_R0;
        operands[position] = operand.kind == OPERAND_FRAME_SLOT ? register_operand(ARM_SP) : operand;
    }
    if (!has_number && info->operands[1].type != ARM_TYPE_BASE) return true;
    McInstruction probe = {mc->opcode, .flag_mode = FLAGS_ANY, info->operand_count, .operands = operands};
    return arm_instruction_size(subtarget, &probe) == 2;
}

static void add_short_preferences(InstructionTraits *traits, const ArmSubtarget *subtarget, const McInstruction *mc,
                                  const OpcodeInfo *info) {
    uint8_t low = low_operands(info, false);
    if (!low || mc->opcode == ARM_CMP_REGISTER || !can_be_short(subtarget, mc, info)) return;
    traits->prefers_short = low;
    uint8_t tied = info->operands[0].narrow_tied;
    if (mc->opcode == ARM_ADD_IMMEDIATE || mc->opcode == ARM_SUB_IMMEDIATE)
        traits->prefers_tie = mc->operands[2].value > 7 ? 1 << 1 : 0;
    else if (tied != NOT_TIED && info->operands[0].tied == NOT_TIED)
        traits->prefers_tie = (uint8_t)(1 << tied | traits->commutes);
}

static InstructionTraits with_special_traits(const MachineFunction *function, const McInstruction *mc,
                                             InstructionTraits traits) {
    const OpcodeInfo *info = &arm_opcode_info[mc->opcode];
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    if (mc->opcode == MACHINE_UNDEFINED) return (InstructionTraits){.is_rematerializable = true};
    for (unsigned position = 0; mc->opcode == MACHINE_INLINE_ASSEMBLY && position < mc->operand_count; position++)
        traits.is_terminator |= mc->operands[position].kind == OPERAND_BLOCK;
    if (mc->operand_count > info->operand_count && info->features & ARM_FEATURE(NEON)) {
        traits.tuple_start = info->operand_count;
        for (unsigned position = info->operand_count; position < mc->operand_count; position++)
            traits.tuple_count += !(mc->operands[position].flags & OPERAND_TIED);
    }
    if (arm_is_thumb1(subtarget))
        traits.needs_short = mc->opcode == ARM_CMP_REGISTER ? 0 : low_operands(info, true);
    else if (arm_is_thumb(subtarget) && function->goal >= GOAL_SIZE)
        add_short_preferences(&traits, subtarget, mc, info);
    return traits;
}

// All that there is to most instructions, where short encodings do not matter.
static inline InstructionTraits plain_traits(const MachineFunction *function, const McInstruction *mc) {
    const OpcodeInfo *info = &arm_opcode_info[mc->opcode];
    bool keeps_first_input = mc->condition && mc->operand_count == info->operand_count;
    bool commutes = info->properties & PROPERTY_COMMUTATIVE && info->operands[0].tied == NOT_TIED && !keeps_first_input;
    Cost cost = !mc->condition && mc->flag_mode != FLAGS_SET ? recomputation_cost(function, mc) : (Cost){0};
    return (InstructionTraits){.commutes = (uint8_t)(commutes ? 3 << info->definition_count : 0),
                               .is_terminator = info->properties & PROPERTY_TERMINATOR,
                               .is_rematerializable = cost.bytes,
                               .cost = cost};
}

static InstructionTraits instruction_traits(const MachineFunction *function, const MachineInstruction *instruction) {
    return with_special_traits(function, &instruction->mc, plain_traits(function, &instruction->mc));
}

// The same, sooner, for code that gives no thought to short encodings.
static InstructionTraits traits_for_speed(const MachineFunction *function, const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    bool is_special = mc->operand_count > arm_opcode_info[mc->opcode].operand_count;
    return is_special ? instruction_traits(function, instruction) : plain_traits(function, mc);
}

// The physical registers that inline assembly names.
static RegisterMask units_of_assembly(const MachineFunction *function) {
    RegisterMask units = 0;
    FOR_EACH(block, &function->blocks) {
        FOR_EACH_MACHINE_INSTRUCTION(instruction, *block) {
            if (instruction->mc.opcode != MACHINE_INLINE_ASSEMBLY) continue;
            units |= instruction->call->clobbers | instruction->call->reads;
            for (unsigned position = 0; position < instruction->mc.operand_count; position++)
                if (instruction->mc.operands[position].kind == OPERAND_REGISTER &&
                    !is_virtual_register(arm_operand(instruction, position)))
                    units |= arm_register_units[arm_operand(instruction, position)];
        }
    }
    return units;
}

// A handler's stack may be aligned to just 4 bytes, whatever it asks for.
static uint32_t find_realignment(const MachineFunction *function) {
    const Frame *frame = &function->frame;
    uint32_t requested = function->symbol->signature->attributes.stack_alignment;
    const ArmTarget *target = arm_target(function->target);
    bool is_distrusted = requested || target->interrupt || target->realigns_stack;
    uint32_t alignment = frame->has_calls || frame->has_variable_size ? MAX(requested, 8) : 4;
    FOR_EACH(slot, &frame->slots)
        if (slot->kind != SLOT_INCOMING) alignment = MAX(alignment, slot->alignment);
    return alignment > (is_distrusted ? 4 : 8) ? alignment : 0;
}

// Objects of variable size move the stack pointer, so the locals need a base of their own. The frame pointer serves,
// unless it has to point at the saved registers.
static void choose_frame_registers(MachineFunction *function) {
    Frame *frame = &function->frame;
    frame->base = ARM_SP;
    if (function_has(function->source, FUNCTION_NAKED)) return;
    frame->realignment = find_realignment(function);
    if (!frame->needs_frame_pointer && !frame->realignment && !frame->has_variable_size) return;
    frame->pointer = arm_frame_pointer(arm_subtarget_of(function->target));
    RegisterMask named = units_of_assembly(function);
    if (frame->has_variable_size)
        frame->base = frame->needs_frame_pointer || frame->realignment ? ARM_R6 : frame->pointer;
    if (frame->base == ARM_R6 && named & ARM_CORE_BIT(ARM_R6) && !arm_is_thumb1(arm_subtarget_of(function->target)))
        frame->base = ARM_R8;
    FOR_EACH_BIT(unit, named & (ARM_CORE_BIT(frame->pointer) | ARM_CORE_BIT(frame->base)) & ~ARM_CORE_BIT(ARM_SP))
        fail_input("inline assembly changes %s, which this function needs to reach its stack frame",
                   arm_register_names[ARM_R0 + unit]);
}

void arm_allocate_registers(MachineFunction *function) {
    const ArmTarget *target = arm_target(function->target);
    const Frame *frame = &function->frame;
    choose_frame_registers(function);
    RegisterMask frame_units = arm_register_units[frame->pointer] | arm_register_units[frame->base];
    RegisterFile file = {
        .units = arm_register_units,
        .classes = CLASSES,
        .allocatable = ~target->reserved & ~frame_units,
        .callee_saved = preserved_units(function),
        .always_saved = frame->has_calls || frame->pointer ? LINK_REGISTER : 0,
        .holds_argument = function->blocks.items[0]->live_in & ARM_CORE_BIT(ARM_RESIDENT_REGISTER),
        .short_class = arm_is_thumb(&target->subtarget) ? ARM_CLASS_LOW : ARM_CLASS_NONE,
        .long_encoding = arm_is_thumb1(&target->subtarget) ? (Cost){4, 2} : (Cost){2, 0},
        .loads_need_short = arm_is_thumb1(&target->subtarget),
        .jump_opcode = ARM_B,
        .traits =
            arm_is_thumb1(&target->subtarget) || function->goal >= GOAL_SIZE ? instruction_traits : traits_for_speed,
        .saving_cost = saving_cost,
        .sub_register = sub_register,
        .class_of = class_of,
        .jump_table = jump_table,
        .is_computed_goto = is_computed_goto,
    };
    // A far branch in Thumb-1 is a bl.
    if (arm_is_thumb1(&target->subtarget)) file.allocatable &= ~(RegisterMask)LINK_REGISTER;
    if (may_shrink_wrap(function)) file.prologue_block = prepare_shrink_wrapping(function, &file, ARM_SP, ARM_RETURN);
    if (file.prologue_block == function->blocks.items[0]) file.prologue_block = NULL;
    allocate_registers(function, &file);
}
