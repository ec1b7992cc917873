// Writes prologues and epilogues. The stack pointer never rises above data that is still needed, even for one
// instruction, because an interrupt would overwrite it.
#include "arch/arm/isa/immediates.h"
#include "arch/arm/passes/frame/plan.h"
#include "ir/techniques.h"

enum { FPSCR = 1 }; // as vmrs and vmsr number it

static void record_step(const FramePlan *plan, FrameStep step) {
    vector_push(plan->function->arena, &plan->function->frame.steps, step);
}

static Operand defined_list(uint32_t list) {
    return (Operand){OPERAND_REGISTER_LIST, OPERAND_DEFINED, .value = (int32_t)list};
}

static void insert_move(const Insertion *insertion, Register to, Register from) {
    INSERT(insertion, ARM_MOV_REGISTER, definition_of(to), use_of(from));
}

static uint32_t highest_bits(uint32_t mask, unsigned count) {
    while (count_ones(mask) > count) mask &= mask - 1;
    return mask;
}

static uint32_t lowest_bits(uint32_t mask, unsigned count) {
    return mask & ~highest_bits(mask, count_ones(mask) - MIN(count, count_ones(mask)));
}

// The registers, out of `available`, that the first push or its pop can take along in place of moving the stack
// pointer. Each costs a cycle, so code for speed takes only one.
static uint32_t folded_registers(const FramePlan *plan, uint32_t available) {
    const Frame *frame = &plan->function->frame;
    unsigned count = plan->locals_size / 4;
    if (!plan->first_push || plan->second_push || plan->saved_doubles || plan->is_handler || frame->pointer) return 0;
    if (count > (plan->function->goal >= GOAL_SIZE ? 8 : 1) || plan->function->goal == GOAL_NONE) return 0;
    if (!uses_technique(plan->function->module, TECHNIQUE_FOLDED_FRAMES)) return 0;
    available &= (uint32_t)low_mask(count_trailing_zeros(plan->first_push));
    return count_ones(available) >= count ? highest_bits(available, count) : 0;
}

static MachineInstruction *move_stack_pointer(const FramePlan *plan, const Insertion *insertion, int32_t change) {
    if (!arm_is_thumb1(plan->subtarget)) return insert_addition(insertion, ARM_SP, ARM_SP, change);
    int32_t rest = change < 0 ? -change : change;
    if (rest > THUMB1_MAX_STEPPED_SIZE) {
        INSERT(insertion, ARM_LOAD_CONSTANT, definition_of(ARM_R4), immediate_operand(change));
        return INSERT(insertion, ARM_ADD_REGISTER, definition_of(ARM_SP), use_of(ARM_SP), use_of(ARM_R4));
    }
    MachineInstruction *last = NULL;
    for (; rest > 0; rest -= THUMB1_STACK_STEP)
        last = INSERT(insertion, change < 0 ? ARM_SUB_IMMEDIATE : ARM_ADD_IMMEDIATE, definition_of(ARM_SP),
                      use_of(ARM_SP), immediate_operand(MIN(rest, THUMB1_STACK_STEP)));
    return last;
}

// Thumb-1 pushes and pops r8-r11 through low registers that are saved already.
static uint32_t carriers(const FramePlan *plan) {
    return plan->first_push & LOW_SAVED_REGISTERS &
           (uint32_t) ~(arm_register_units[plan->function->frame.pointer] | plan->arguments);
}

static void move_lists(const Insertion *insertion, uint32_t to, uint32_t from) {
    for (; to; to &= to - 1, from &= from - 1)
        insert_move(insertion, ARM_R0 + count_trailing_zeros(to), ARM_R0 + count_trailing_zeros(from));
}

// Prologues.

static void push(const FramePlan *plan, const Insertion *insertion, uint32_t list, uint32_t saved) {
    MachineInstruction *instruction = INSERT(insertion, ARM_PUSH, register_list_operand(list));
    uint32_t padding = 4 * (count_ones(list) - count_ones(saved));
    if (saved) record_step(plan, (FrameStep){FRAME_SAVE, 0, saved, instruction});
    if (padding) record_step(plan, (FrameStep){FRAME_ALLOCATE, padding, 0, instruction});
    if (padding || plan->is_handler) plan->function->undefined |= list & ARM_CALLER_SAVED;
}

static void save_high_registers(const FramePlan *plan, const Insertion *insertion) {
    if (!arm_is_thumb1(plan->subtarget)) {
        push(plan, insertion, plan->second_push, plan->second_push);
        return;
    }
    for (uint32_t rest = plan->second_push; rest;) {
        uint32_t batch = highest_bits(rest, count_ones(carriers(plan)));
        uint32_t low = lowest_bits(carriers(plan), count_ones(batch));
        move_lists(insertion, low, batch);
        push(plan, insertion, low, batch);
        rest &= ~batch;
    }
}

static void save_float_registers(const FramePlan *plan, const Insertion *insertion) {
    if (plan->saves_fpscr) {
        INSERT(insertion, ARM_VMRS, definition_of(ARM_R4), immediate_operand(FPSCR));
        push(plan, insertion, ARM_CORE_BIT(ARM_R4), 0);
    }
    for (uint32_t bank = 0xffff0000; bank; bank >>= 16) {
        uint32_t list = plan->saved_doubles & bank;
        if (!list) continue;
        RegisterMask units = arm_list_units(ARM_CLASS_DOUBLE, list);
        record_step(plan,
                    (FrameStep){FRAME_SAVE, 0, units, INSERT(insertion, ARM_VPUSH_F64, register_list_operand(list))});
        plan->function->undefined |= units & ARM_CALLER_SAVED;
    }
}

static void set_frame_pointer(const FramePlan *plan, const Insertion *insertion, uint32_t depth) {
    Register pointer = plan->function->frame.pointer;
    uint32_t offset = depth - plan->pointer_depth;
    MachineInstruction *instruction = insert_addition(insertion, pointer, ARM_SP, (int32_t)offset);
    record_step(plan, (FrameStep){FRAME_SET_POINTER, offset, arm_register_units[pointer], instruction});
}

static void realign_stack(const FramePlan *plan, const Insertion *insertion, uint32_t alignment) {
    Operand result = definition_of(ARM_R4);
    insert_move(insertion, ARM_R4, ARM_SP);
    if (!arm_is_thumb1(plan->subtarget) && arm_is_modified_immediate(plan->subtarget, alignment - 1)) {
        INSERT(insertion, ARM_BIC_IMMEDIATE, result, use_of(ARM_R4), immediate_operand((int32_t)alignment - 1));
    } else {
        Operand bits = immediate_operand((int32_t)count_trailing_zeros(alignment));
        INSERT(insertion, ARM_LSR_IMMEDIATE, result, use_of(ARM_R4), bits)->mc.flag_mode = FLAGS_ANY;
        INSERT(insertion, ARM_LSL_IMMEDIATE, result, use_of(ARM_R4), bits)->mc.flag_mode = FLAGS_ANY;
    }
    insert_move(insertion, ARM_SP, ARM_R4);
}

void insert_prologue(FramePlan *plan, MachineBlock *block) {
    const Frame *frame = &plan->function->frame;
    Insertion insertion = {plan->function, block, block->first, ATTRIBUTE_FRAME_SETUP};
    uint32_t folded = folded_registers(plan, LOW_REGISTERS);
    if (frame->argument_save_size)
        push(plan, &insertion, highest_bits(ARGUMENT_REGISTERS, frame->argument_save_size / 4), 0);
    if (plan->first_push) push(plan, &insertion, plan->first_push | folded, plan->first_push);
    if (frame->pointer && frame->pointer != frame->base)
        set_frame_pointer(plan, &insertion, frame->argument_save_size + 4 * count_ones(plan->first_push));
    if (plan->second_push) save_high_registers(plan, &insertion);
    save_float_registers(plan, &insertion);
    if (plan->locals_size && !folded) {
        MachineInstruction *last = move_stack_pointer(plan, &insertion, -(int32_t)plan->locals_size);
        record_step(plan, (FrameStep){FRAME_ALLOCATE, plan->locals_size, 0, last});
    }
    if (frame->realignment) realign_stack(plan, &insertion, frame->realignment);
    if (frame->base == frame->pointer)
        set_frame_pointer(plan, &insertion, frame->size);
    else if (frame->base != ARM_SP)
        insert_move(&insertion, frame->base, ARM_SP);
}

// Epilogues.

static void restore_from_frame_pointer(const FramePlan *plan, const Insertion *insertion) {
    Register pointer = plan->function->frame.pointer;
    int32_t offset = (int32_t)plan->pointer_depth - (int32_t)plan->saved_size;
    Register carrier = plan->first_push & ARM_CORE_BIT(ARM_R4) ? ARM_R4 : pointer;
    if (offset) insert_addition(insertion, carrier, pointer, offset);
    insert_move(insertion, ARM_SP, offset ? carrier : pointer);
}

static void restore_float_registers(const FramePlan *plan, const Insertion *insertion) {
    for (uint32_t bank = 0xffff; bank; bank <<= 16)
        if (plan->saved_doubles & bank) INSERT(insertion, ARM_VPOP_F64, defined_list(plan->saved_doubles & bank));
    if (!plan->saves_fpscr) return;
    INSERT(insertion, ARM_POP, defined_list(ARM_CORE_BIT(ARM_R4)));
    INSERT(insertion, ARM_VMSR, immediate_operand(FPSCR), use_of(ARM_R4));
}

static void restore_high_registers(const FramePlan *plan, const Insertion *insertion) {
    if (!arm_is_thumb1(plan->subtarget)) {
        INSERT(insertion, ARM_POP, defined_list(plan->second_push));
        return;
    }
    for (uint32_t rest = plan->second_push; rest;) {
        uint32_t batch = lowest_bits(rest, count_ones(carriers(plan)));
        uint32_t low = lowest_bits(carriers(plan), count_ones(batch));
        INSERT(insertion, ARM_POP, defined_list(low));
        move_lists(insertion, batch, low);
        rest &= ~batch;
    }
}

// Thumb-1 cannot pop lr, so it goes through a dead argument register or, before the others are popped, through r4.
// Returns the bytes that stay on the stack.
static uint32_t pop_with_link_in_thumb1(FramePlan *plan, const Insertion *insertion, uint32_t list, uint32_t dead) {
    Register carrier = dead ? ARM_R0 + bit_length(dead) - 1 : ARM_R4;
    list &= ~LINK_REGISTER;
    if (!dead) {
        INSERT(insertion, ARM_LDR_IMMEDIATE, definition_of(carrier), use_of(ARM_SP),
               immediate_operand(4 * (int32_t)count_ones(list)));
        insert_move(insertion, ARM_LR, carrier);
    }
    if (list) INSERT(insertion, ARM_POP, defined_list(list));
    if (!dead) return 4;
    INSERT(insertion, ARM_POP, defined_list(ARM_CORE_BIT(carrier)));
    insert_move(insertion, ARM_LR, carrier);
    plan->written |= ARM_CORE_BIT(carrier);
    return 0;
}

static void replace_exit(const Insertion *insertion, MachineInstruction *replacement) {
    replacement->call = insertion->before->call;
    remove_machine_instruction(insertion->block, insertion->before);
}

// How far past the instruction to go back to the processor leaves lr.
static int32_t exception_return_offset(const MachineFunction *function) {
    ArmInterrupt kind = arm_target(function->target)->interrupt;
    return kind == ARM_INTERRUPT_SWI || kind == ARM_INTERRUPT_UNDEF ? 0 : 4;
}

void insert_epilogue(FramePlan *plan, InstructionSite exit) {
    const Frame *frame = &plan->function->frame;
    Insertion insertion = {plan->function, exit.block, exit.instruction, ATTRIBUTE_FRAME_TEARDOWN};
    uint32_t dead = dead_at_exit(exit);
    uint32_t folded = folded_registers(plan, dead);
    plan->written |= folded;
    if (frame->has_variable_size || frame->realignment)
        restore_from_frame_pointer(plan, &insertion);
    else if (plan->locals_size && !folded)
        move_stack_pointer(plan, &insertion, (int32_t)plan->locals_size);
    restore_float_registers(plan, &insertion);
    if (plan->second_push) restore_high_registers(plan, &insertion);

    uint32_t list = plan->first_push | folded;
    uint32_t rest = frame->argument_save_size;
    if (exit.instruction->mc.opcode == ARM_RETURN && list & LINK_REGISTER && !rest && !plan->is_handler) {
        replace_exit(&insertion,
                     INSERT(&insertion, ARM_POP_RETURN, defined_list(list ^ LINK_REGISTER ^ ARM_CORE_BIT(ARM_PC))));
        return;
    }
    if (list & LINK_REGISTER && arm_is_thumb1(plan->subtarget))
        rest += pop_with_link_in_thumb1(plan, &insertion, list, dead);
    else if (list)
        INSERT(&insertion, ARM_POP, defined_list(list));
    if (rest) move_stack_pointer(plan, &insertion, (int32_t)rest);
    if (plan->is_handler)
        replace_exit(&insertion, INSERT(&insertion, ARM_EXCEPTION_RETURN,
                                        immediate_operand(exception_return_offset(plan->function))));
}
