// Turns copies into moves, loads and stores, and frame slots into a base register and an offset.
//
// No register is kept free for offsets that are out of reach. A load forms the address in its own result. Anything else
// takes a register that the next few instructions overwrite without reading, or else pushes one for the moment.
#include "arch/arm/isa/encoder.h"
#include "arch/arm/isa/immediates.h"
#include "arch/arm/passes/frame/plan.h"

enum { LOOKAHEAD = 24 };

typedef struct {
    FramePlan *plan;
    MachineBlock *block;
    int32_t pushed; // the bytes of borrowed registers that are on the stack
} AccessLowering;

typedef struct {
    Register reg;
    bool is_pushed;
} Temporary;

MachineInstruction *insert_frame_code(const Insertion *insertion, MachineInstruction *instruction) {
    instruction->mc.attributes = insertion->attributes;
    instruction->mc.condition = insertion->condition;
    if (insertion->before && !(insertion->attributes & ATTRIBUTE_FRAME_SETUP))
        instruction->location = insertion->before->location;
    return insert_machine_instruction(insertion->block, insertion->before, instruction);
}

// As much of `amount` as one addition takes, leaving the low bits, of which Thumb-2 takes twelve.
static uint32_t first_addend(const ArmSubtarget *subtarget, uint32_t amount) {
    if (arm_is_modified_immediate(subtarget, amount) || (arm_is_thumb(subtarget) && amount < 4096)) return amount;
    return amount & ~(uint32_t)low_mask((bit_length(amount) - 7) & ~1u);
}

MachineInstruction *insert_addition(const Insertion *insertion, Register target, Register base, int32_t offset) {
    const ArmSubtarget *subtarget = arm_subtarget_of(insertion->function->target);
    if (!offset) return INSERT(insertion, ARM_MOV_REGISTER, definition_of(target), use_of(base));
    if (arm_is_thumb1(subtarget)) {
        if (base == ARM_SP && offset > 0 && offset <= 1020 && offset % 4 == 0)
            return INSERT(insertion, ARM_ADD_IMMEDIATE, definition_of(target), use_of(base), immediate_operand(offset));
        INSERT(insertion, ARM_LOAD_CONSTANT, definition_of(target), immediate_operand(offset));
        return INSERT(insertion, ARM_ADD_REGISTER, definition_of(target), use_of(target), use_of(base));
    }
    MachineInstruction *last = NULL;
    for (uint32_t rest = (uint32_t)magnitude_of(offset); rest; base = target) {
        uint32_t addend = first_addend(subtarget, rest);
        last = INSERT(insertion, offset < 0 ? ARM_SUB_IMMEDIATE : ARM_ADD_IMMEDIATE, definition_of(target),
                      use_of(base), immediate_operand((int32_t)addend));
        rest -= addend;
    }
    return last;
}

static Insertion before(const AccessLowering *lowering, MachineInstruction *instruction) {
    return (Insertion){lowering->plan->function, lowering->block, instruction};
}

// Temporary registers.

static RegisterMask units_dead_at(const MachineFunction *function, const MachineInstruction *instruction) {
    RegisterMask read = 0;
    RegisterMask dead = 0;
    for (unsigned count = 0; instruction && count < LOOKAHEAD; instruction = instruction->next, count++) {
        ResourceEffects effects = arm_effects(function, instruction);
        read |= effects.reads.registers;
        if (arm_opcode_info[instruction->mc.opcode].properties & PROPERTY_TERMINATOR) break;
        if (instruction->mc.opcode == MACHINE_INLINE_ASSEMBLY) break;
        if (!instruction->mc.condition) dead |= effects.writes.registers & ~read;
        if (instruction->call && instruction->call->landing_pad) break; // what the pad reads is not known yet
    }
    return dead;
}

// A register that may be changed just before `instruction`, and stays so until give_back.
static Temporary borrow(AccessLowering *lowering, MachineInstruction *instruction) {
    FramePlan *plan = lowering->plan;
    const Frame *frame = &plan->function->frame;
    RegisterMask usable = arm_is_thumb1(plan->subtarget) ? LOW_REGISTERS : LOW_REGISTERS | ARM_CORE_BIT(ARM_R12);
    ResourceEffects effects = arm_effects(plan->function, instruction);
    usable &= ~(effects.reads.registers | effects.writes.registers);
    usable &= ~(arm_register_units[frame->pointer] | arm_register_units[frame->base]);
    RegisterMask never_used = plan->is_handler ? 0 : ARM_CORE_BIT(ARM_R12) & ~plan->holds_values;
    RegisterMask dead = usable & (units_dead_at(plan->function, instruction) | never_used);
    Temporary temporary = {ARM_R0 + count_trailing_zeros(dead ? dead : usable), !dead};
    if (dead) return temporary;
    Insertion insertion = before(lowering, instruction);
    INSERT(&insertion, ARM_PUSH, register_list_operand(ARM_CORE_BIT(temporary.reg)));
    plan->function->undefined |= ARM_CORE_BIT(temporary.reg);
    plan->function->frame.borrowed |= ARM_CORE_BIT(temporary.reg);
    plan->written |= ARM_CORE_BIT(temporary.reg);
    lowering->pushed += 4;
    return temporary;
}

static void give_back(AccessLowering *lowering, Temporary temporary, MachineInstruction *next) {
    if (!temporary.is_pushed) return;
    Insertion insertion = before(lowering, next);
    INSERT(&insertion, ARM_POP,
           (Operand){OPERAND_REGISTER_LIST, OPERAND_DEFINED, .value = ARM_CORE_BIT(temporary.reg)});
    lowering->pushed -= 4;
}

// Addresses.

// Replaces a slot by its base register, and adds the slot's place to the offset after it.
static void resolve_base(const AccessLowering *lowering, Operand *base) {
    const FramePlan *plan = lowering->plan;
    const Frame *frame = &plan->function->frame;
    uint32_t offset = (uint32_t)base[1].value;
    if (base->kind == OPERAND_FRAME_SLOT) {
        const FrameSlot *slot = &frame->slots.items[base->value];
        bool is_past_padding = slot->kind == SLOT_INCOMING && frame->realignment;
        offset += (uint32_t)slot->offset;
        if (slot->kind == SLOT_INCOMING) offset += is_past_padding ? plan->pointer_depth : frame->size;
        *base = use_of(is_past_padding ? frame->pointer : frame->base);
    }
    base[1].value = (int32_t)(offset + (uint32_t)(base->value == ARM_SP ? lowering->pushed : 0));
}

// Leaves in the access as much of its offset as it can take, and adds the rest to the base in `address`.
static void split_offset(AccessLowering *lowering, MachineInstruction *access, Operand *base, Register address) {
    static const int32_t KEPT_BITS[] = {0xfff, 0x3ff, 0xff, 0x1f, 3, 0};
    const ArmSubtarget *subtarget = lowering->plan->subtarget;
    Register old_base = (Register)base->value;
    int32_t offset = base[1].value;
    base->value = (int32_t)address;
    for (const int32_t *bits = KEPT_BITS;; bits++) {
        base[1].value = offset & *bits;
        if (!*bits || arm_instruction_size(subtarget, &access->mc)) break;
    }
    forget_effects(access);
    Insertion insertion = before(lowering, access);
    insert_addition(&insertion, address, old_base, offset - base[1].value);
}

static void lower_address(AccessLowering *lowering, MachineInstruction *instruction, Operand *base) {
    McInstruction *mc = &instruction->mc;
    resolve_base(lowering, base);
    forget_effects(instruction);
    // An access far outside its object may lie below sp. That is the program's fault, and the verifier must not take it
    // for ours.
    bool is_below_stack = base->value == ARM_SP && base[1].value < 0 && mc->opcode != ARM_ADD_IMMEDIATE;
    if (!is_below_stack && arm_instruction_size(lowering->plan->subtarget, mc)) return;
    Operand result = mc->operands[0];
    if (mc->opcode == ARM_ADD_IMMEDIATE) {
        ASSERT(mc->flag_mode != FLAGS_SET);
        Insertion insertion = {lowering->plan->function, lowering->block, instruction, .condition = mc->condition};
        insert_addition(&insertion, (Register)result.value, (Register)base->value, base[1].value);
        remove_machine_instruction(lowering->block, instruction);
    } else if (result.flags & OPERAND_DEFINED && arm_is_core_register((Register)result.value) && !mc->condition) {
        split_offset(lowering, instruction, base, (Register)result.value);
    } else {
        int32_t pushed = lowering->pushed;
        Temporary address = borrow(lowering, instruction);
        if (base->value == ARM_SP) base[1].value += lowering->pushed - pushed;
        split_offset(lowering, instruction, base, address.reg);
        give_back(lowering, address, instruction->next);
    }
}

// The operand that is a frame slot, or the stack pointer with an immediate offset; or null.
static inline Operand *stack_base_of(const McInstruction *mc) {
    const OpcodeInfo *info = &arm_opcode_info[mc->opcode];
    if (info->operand_count < 2) return NULL;
    unsigned position = info->operand_count - 2U;
    Operand *base = &mc->operands[position];
    if (base->kind == OPERAND_FRAME_SLOT) return base;
    bool is_address = base->value == ARM_SP && base->kind == OPERAND_REGISTER && base[1].kind == OPERAND_IMMEDIATE &&
                      !(info->properties & PROPERTY_WRITEBACK) &&
                      (info->operands[position].type == ARM_TYPE_BASE || mc->opcode == ARM_ADD_IMMEDIATE);
    return is_address ? base : NULL;
}

// Spills, reloads and rematerialized values may be in a high register, which Thumb-1 reaches only by a move.
static bool needs_low_carrier(const FramePlan *plan, const McInstruction *mc) {
    const OpcodeInfo *info = &arm_opcode_info[mc->opcode];
    if (!arm_is_thumb1(plan->subtarget) || !info->operand_count || mc->operands[0].kind != OPERAND_REGISTER)
        return false;
    Register reg = (Register)mc->operands[0].value;
    bool is_constant_load =
        mc->opcode == ARM_LOAD_CONSTANT || mc->opcode == ARM_LOAD_RELATIVE || mc->opcode == ARM_LOAD_TABLE_ENTRY;
    return !arm_is_low_register(reg) && reg != ARM_SP && (is_constant_load || stack_base_of(mc));
}

static void lower_instruction(AccessLowering *lowering, MachineInstruction *instruction) {
    McInstruction *mc = &instruction->mc;
    Operand *base = stack_base_of(mc);
    if (!needs_low_carrier(lowering->plan, mc)) {
        if (base) lower_address(lowering, instruction, base);
        return;
    }
    MachineInstruction *next = instruction->next;
    Temporary low = borrow(lowering, instruction);
    Register high = (Register)mc->operands[0].value;
    bool is_result = mc->operands[0].flags & OPERAND_DEFINED;
    Insertion insertion = before(lowering, is_result ? next : instruction);
    INSERT(&insertion, ARM_MOV_REGISTER, definition_of(is_result ? high : low.reg), use_of(is_result ? low.reg : high));
    mc->operands[0].value = (int32_t)low.reg;
    forget_effects(instruction);
    if (base) lower_address(lowering, instruction, base);
    give_back(lowering, low, next);
}

// Copies.

static Register half_of(Register reg, unsigned half) {
    return reg >= ARM_Q0 ? ARM_D0 + 2 * (reg - ARM_Q0) + half : ARM_S0 + 2 * (reg - ARM_D0) + half;
}

static void insert_register_copy(const AccessLowering *lowering, const Insertion *insertion, Register to,
                                 Register from) {
    ArmRegisterClass class = arm_class_of_register(to);
    if (class == ARM_CLASS_QUAD && ARM_HAS(lowering->plan->subtarget, NEON)) {
        INSERT(insertion, ARM_VMOV_Q, definition_of(to), use_of(from));
        return;
    }
    if (class == ARM_CLASS_QUAD || (class == ARM_CLASS_DOUBLE && !ARM_HAS(lowering->plan->subtarget, FP64))) {
        for (unsigned half = 0; half < 2; half++)
            insert_register_copy(lowering, insertion, half_of(to, half), half_of(from, half));
        return;
    }
    bool is_from_core = arm_is_core_register(from);
    unsigned opcode = class == ARM_CLASS_CORE     ? (is_from_core ? ARM_MOV_REGISTER : ARM_VMOV_FROM_SINGLE)
                      : class == ARM_CLASS_SINGLE ? (is_from_core ? ARM_VMOV_TO_SINGLE : ARM_VMOV_F32)
                                                  : ARM_VMOV_F64;
    INSERT(insertion, opcode, definition_of(to), use_of(from));
}

// An aligned access of a whole quad takes no offset, so it beats two of doubles only where it needs none.
static bool insert_aligned_spill(AccessLowering *lowering, MachineInstruction *copy, Operand quad, Operand slot) {
    Operand address[] = {slot, immediate_operand(0)};
    resolve_base(lowering, address);
    if (address[1].value || !ARM_HAS(lowering->plan->subtarget, NEON)) return false;
    uint32_t alignment = lowering->plan->function->frame.slots.items[slot.value].alignment;
    Insertion insertion = before(lowering, copy);
    INSERT(&insertion, quad.flags & OPERAND_DEFINED ? ARM_VLD1_32 : ARM_VST1_32, quad, address[0],
           immediate_operand(alignment > 8 ? 128 : 0));
    return true;
}

static void insert_spill(AccessLowering *lowering, MachineInstruction *copy, Operand value, Operand slot,
                         int32_t offset) {
    static const uint16_t OPCODES[][2] = {[ARM_CLASS_CORE] = {ARM_STR_IMMEDIATE, ARM_LDR_IMMEDIATE},
                                          [ARM_CLASS_SINGLE] = {ARM_VSTR_F32, ARM_VLDR_F32},
                                          [ARM_CLASS_DOUBLE] = {ARM_VSTR_F64, ARM_VLDR_F64}};
    ArmRegisterClass class = arm_class_of_register((Register)value.value);
    if (class == ARM_CLASS_QUAD) {
        if (insert_aligned_spill(lowering, copy, value, slot)) return;
        for (unsigned half = 0; half < 2; half++) {
            Operand part = {OPERAND_REGISTER, value.flags, .value = (int32_t)half_of((Register)value.value, half)};
            insert_spill(lowering, copy, part, slot, 8 * (int32_t)half);
        }
        return;
    }
    Insertion insertion = before(lowering, copy);
    insertion.attributes = ATTRIBUTE_SPILL | 2;
    lower_instruction(lowering, INSERT(&insertion, OPCODES[class][value.flags & OPERAND_DEFINED], value, slot,
                                       immediate_operand(offset)));
}

static bool is_core_move(Operand to, Operand from) {
    return to.kind == OPERAND_REGISTER && from.kind == OPERAND_REGISTER && to.value != from.value &&
           arm_is_core_register((Register)to.value) && arm_is_core_register((Register)from.value);
}

// The commonest copy becomes its instruction in place.
static void lower_copy(AccessLowering *lowering, MachineInstruction *copy) {
    Operand to = copy->mc.operands[0];
    Operand from = copy->mc.operands[1];
    if (is_core_move(to, from)) {
        copy->mc = (McInstruction){ARM_MOV_REGISTER, .operand_count = 2, .operands = copy->mc.operands};
        copy->mc.operands[0] = definition_of((Register)to.value);
        copy->mc.operands[1] = use_of((Register)from.value);
        return;
    }
    Insertion insertion = before(lowering, copy);
    if (to.kind == OPERAND_FRAME_SLOT)
        insert_spill(lowering, copy, from, to, 0);
    else if (from.kind == OPERAND_FRAME_SLOT)
        insert_spill(lowering, copy, to, from, 0);
    else if (to.value != from.value)
        insert_register_copy(lowering, &insertion, (Register)to.value, (Register)from.value);
    remove_machine_instruction(lowering->block, copy);
}

// A resident argument is an extra operand up to here, and from here on like any other.
static void fold_resident_operand(MachineInstruction *call) {
    if (call->mc.operand_count > arm_info(call)->operand_count)
        call->call->reads |= arm_register_units[arm_operand(call, --call->mc.operand_count)];
}

bool needs_frame_lowering(const FramePlan *plan, const McInstruction *mc) {
    if (mc->opcode < FIRST_TARGET_OPCODE) return true;
    const OpcodeInfo *info = &arm_opcode_info[mc->opcode];
    if (info->properties & PROPERTY_CALL) return mc->operand_count > info->operand_count;
    return stack_base_of(mc) || needs_low_carrier(plan, mc);
}

void lower_frame_accesses(FramePlan *plan) {
    AccessLowering lowering = {plan};
    FOR_EACH(site, &plan->unlowered)
        if (is_lifetime_marker(&site->instruction->mc)) remove_machine_instruction(site->block, site->instruction);
    FOR_EACH(site, &plan->unlowered) {
        MachineInstruction *instruction = site->instruction;
        lowering.block = site->block;
        if (instruction->mc.opcode == MACHINE_COPY) {
            lower_copy(&lowering, instruction);
        } else if (instruction->mc.opcode == MACHINE_UNDEFINED) {
            plan->function->undefined |= arm_register_units[arm_operand(instruction, 0)];
            remove_machine_instruction(site->block, instruction);
        } else if (arm_has_property(instruction, PROPERTY_CALL)) {
            fold_resident_operand(instruction);
        } else {
            lower_instruction(&lowering, instruction);
        }
    }
}
