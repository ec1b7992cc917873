// Decides what a frame saves and how large it is, and then has the code for it written.
#include "arch/arm/passes/frame/plan.h"

#include "arch/arm/passes/frame.h"
#include "codegen/allocate/shrink_wrap.h"
#include "codegen/allocate/slots.h"

// No short branch of Thumb-1 can be out of reach in a function of fewer instructions than this.
enum { THUMB1_NEAR_INSTRUCTIONS = 600, MAX_FRAME_SIZE = INT32_MAX - 4095 };

static bool is_handler(const MachineFunction *function) {
    const ArmTarget *target = arm_target(function->target);
    return target->interrupt && !ARM_HAS(&target->subtarget, M_PROFILE);
}

RegisterMask preserved_units(const MachineFunction *function) {
    RegisterMask units = is_handler(function) ? UINT64_MAX : ~ARM_CALLER_SAVED | LINK_REGISTER;
    return units & ~arm_target(function->target)->reserved;
}

// Those that are preserved by saving them.
static RegisterMask owed_units(const MachineFunction *function) {
    return preserved_units(function) & ~(ARM_SP_UNIT | ARM_FLAGS_UNIT);
}

static RegisterMask copied_units(Operand destination) {
    return destination.kind == OPERAND_REGISTER ? arm_register_units[destination.value] : 0;
}

static void survey_instruction(FramePlan *plan, InstructionSite site) {
    MachineFunction *function = plan->function;
    const McInstruction *mc = &site.instruction->mc;
    const CallInfo *call = site.instruction->call;
    if (needs_frame_lowering(plan, mc)) vector_push(function->scratch, &plan->unlowered, site);
    RegisterMask written = mc->opcode == MACHINE_COPY ? copied_units(mc->operands[0])
                                                      : arm_effects(function, site.instruction).writes.registers;
    if (arm_has_property(site.instruction, PROPERTY_RETURN)) {
        vector_push(function->scratch, &plan->exits, site);
        written = call->clobbers & ~(RegisterMask)LINK_REGISTER; // a tail call leaves lr as it is
    }
    plan->written |= written;
    plan->holds_values |= call ? (written & ~call->clobbers) | call->reads | call->results : written;
}

// The one walk over the code. It finds the exits, the registers that change, and what is to be lowered.
static void survey(FramePlan *plan) {
    MachineFunction *function = plan->function;
    uint32_t length = 0;
    plan->holds_values = plan->arguments = function->blocks.items[0]->live_in;
    vector_reserve(function->scratch, &plan->unlowered, function->instruction_bound / 4);
    FOR_EACH(block, &function->blocks) {
        FOR_EACH_MACHINE_INSTRUCTION(instruction, *block) {
            length += !is_lifetime_marker(&instruction->mc);
            if (instruction->mc.opcode != ARM_B) survey_instruction(plan, (InstructionSite){*block, instruction});
        }
    }
    plan->may_branch_by_call = arm_is_thumb1(plan->subtarget) && length > THUMB1_NEAR_INSTRUCTIONS;
    if (plan->may_branch_by_call) plan->written |= LINK_REGISTER;
}

// A function that neither returns nor unwinds owes its caller nothing, but a debugger still wants its return address.
static RegisterMask find_saved_units(const FramePlan *plan) {
    const MachineFunction *function = plan->function;
    const Frame *frame = &function->frame;
    RegisterMask saved = plan->written & preserved_units(function);
    if (!plan->exits.count && function->goal != GOAL_NONE && function_has(function->source, FUNCTION_NOUNWIND) &&
        !function_has(function->source, FUNCTION_UWTABLE))
        saved &= LINK_REGISTER;
    if (frame->saves_all) saved |= owed_units(function);
    if (frame->pointer) saved |= ARM_CORE_BIT(frame->pointer) | LINK_REGISTER;
    if (frame->base != ARM_SP) saved |= ARM_CORE_BIT(frame->base);
    return saved;
}

// One vpush takes consecutive registers, so each bank of them is saved from its lowest to its highest.
static uint32_t find_saved_doubles(RegisterMask units) {
    uint32_t list = 0;
    for (unsigned number = 0; units > CORE_REGISTERS && number < 32; number++)
        if (arm_register_units[ARM_D0 + number] & units) list |= 1u << number;
    for (unsigned first = 0; first < 32; first += 16) {
        uint32_t bank = list & 0xffffu << first;
        if (bank) list |= (uint32_t)(low_mask(bit_length(bank)) & ~low_mask(count_trailing_zeros(bank)));
    }
    return list;
}

static bool has_plain_return(const FramePlan *plan) {
    FOR_EACH(exit, &plan->exits)
        if (exit->instruction->mc.opcode == ARM_RETURN)
            return !plan->function->frame.argument_save_size && !plan->is_handler;
    return false;
}

// Whether the prologue or an epilogue needs r4 to work with.
static bool needs_work_register(const FramePlan *plan, RegisterMask saved, uint64_t locals_size) {
    if (plan->function->frame.realignment || plan->saves_fpscr) return true;
    if (!arm_is_thumb1(plan->subtarget)) return false;
    if (saved & HIGH_SAVED_REGISTERS || locals_size + 8 > THUMB1_MAX_STEPPED_SIZE) return true;
    if (plan->function->frame.has_variable_size) return true;
    FOR_EACH(exit, &plan->exits)
        if (saved & CORE_REGISTERS && !dead_at_exit(*exit) &&
            (exit->instruction->mc.opcode != ARM_RETURN || plan->function->frame.argument_save_size))
            return true;
    return false;
}

static void plan_pushes(FramePlan *plan, uint64_t locals_size) {
    const Frame *frame = &plan->function->frame;
    RegisterMask saved = find_saved_units(plan);
    plan->saved_doubles = find_saved_doubles(saved);
    plan->saves_fpscr = plan->is_handler && plan->saved_doubles;
    if (needs_work_register(plan, saved, locals_size)) saved |= ARM_CORE_BIT(ARM_R4);
    uint32_t core = saved & CORE_REGISTERS;
    if (core && has_plain_return(plan)) core |= LINK_REGISTER;
    // A frame record is the frame pointer with lr just above it.
    if (arm_is_thumb1(plan->subtarget) || frame->needs_frame_pointer)
        plan->second_push =
            core & ~LINK_REGISTER & (uint32_t)~low_mask(arm_frame_pointer(plan->subtarget) - ARM_R0 + 1);
    plan->first_push = core & ~plan->second_push;
    plan->saved_size =
        frame->argument_save_size + 4 * (count_ones(core) + plan->saves_fpscr) + 8 * count_ones(plan->saved_doubles);
}

static bool needs_double_word_alignment(const Frame *frame) {
    FOR_EACH(slot, &frame->slots)
        if (slot->alignment > 4 && slot->kind != SLOT_INCOMING) return true;
    return frame->has_calls || frame->has_variable_size;
}

// With no locals, one more register in the push is the cheapest padding.
static void plan_size(FramePlan *plan, uint64_t locals_size) {
    Frame *frame = &plan->function->frame;
    uint64_t size =
        align_up(plan->saved_size + locals_size, needs_double_word_alignment(frame) && !frame->realignment ? 8 : 4);
    if (size > MAX_FRAME_SIZE)
        fail_input("the stack frame takes %llu bytes, and the limit is 2 GiB", (unsigned long long)size);
    uint32_t unused = LOW_SAVED_REGISTERS & ~plan->first_push;
    if (!unused && !plan->second_push && plan->first_push & HIGH_SAVED_REGISTERS && !frame->needs_frame_pointer)
        unused = HIGH_SAVED_REGISTERS & ~plan->first_push & (uint32_t)~arm_target(plan->function->target)->reserved;
    if (!locals_size && size > plan->saved_size && plan->first_push && unused) {
        plan->first_push |= unused & -unused;
        plan->saved_size += 4;
    }
    frame->size = (uint32_t)size;
    frame->saved = plan->first_push | plan->second_push | arm_list_units(ARM_CLASS_DOUBLE, plan->saved_doubles);
    plan->locals_size = frame->size - plan->saved_size;
    if (frame->pointer == frame->base)
        plan->pointer_depth = frame->size;
    else if (frame->pointer)
        plan->pointer_depth = frame->argument_save_size + 4 * count_ones(plan->first_push >> (frame->pointer - ARM_R0));
}

bool may_shrink_wrap(const MachineFunction *function) {
    const Frame *frame = &function->frame;
    return function->goal == GOAL_SPEED && function->blocks.count > 1 && !frame->pointer &&
           !frame->argument_save_size && !frame->calls_returns_twice && !frame->saves_all &&
           !arm_target(function->target)->interrupt && !function_has(function->source, FUNCTION_NAKED);
}

static bool needs_frame(const MachineFunction *function, const MachineBlock *block) {
    FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
        if (arm_has_property(instruction, PROPERTY_RETURN)) return false;
        ResourceEffects effects = arm_effects(function, instruction);
        if (effects.writes.registers & ~ARM_CALLER_SAVED || effects.writes.registers & LINK_REGISTER ||
            effects.reads.registers & ARM_SP_UNIT)
            return true;
    }
    return false;
}

static MachineBlock *place_prologue(const FramePlan *plan) {
    MachineFunction *function = plan->function;
    bool may_move = function->frame.size && may_shrink_wrap(function) && !plan->may_branch_by_call &&
                    !needs_frame(function, function->blocks.items[0]);
    FOR_EACH(block, &function->blocks) (*block)->is_frameless = may_move && !needs_frame(function, *block);
    return may_move ? find_prologue_block(function) : function->blocks.items[0];
}

static void find_clobbers(const FramePlan *plan) {
    MachineFunction *function = plan->function;
    bool is_known = symbol_is_exact(function->symbol) && !function_has(function->source, FUNCTION_NAKED);
    RegisterMask always = ARM_CORE_BIT(ARM_R12) | LINK_REGISTER | ARM_FLAGS_UNIT;
    function->clobbers = is_known ? (plan->written & ARM_CALLER_SAVED) | always : ARM_CALLER_SAVED;
    if (plan->is_handler) function->clobbers = LINK_REGISTER | ARM_FLAGS_UNIT;
}

static void refuse_naked_frame(const FramePlan *plan, uint64_t locals_size) {
    if (locals_size || plan->function->frame.has_variable_size)
        fail_input("a naked function has no frame, but this one needs memory on the stack");
    if (plan->exits.count && plan->written & owed_units(plan->function))
        fail_input("a naked function has no frame, but this one must save registers before it can return");
}

void arm_lower_frame(MachineFunction *function) {
    FramePlan plan = {function, arm_subtarget_of(function->target), .is_handler = is_handler(function)};
    survey(&plan);
    uint64_t locals_size = lay_out_slots(function, plan.unlowered, function->frame.outgoing_size);
    bool is_naked = function_has(function->source, FUNCTION_NAKED);
    if (is_naked) {
        refuse_naked_frame(&plan, locals_size);
    } else {
        plan_pushes(&plan, locals_size);
        plan_size(&plan, locals_size);
    }
    lower_frame_accesses(&plan);
    if (!is_naked) {
        insert_prologue(&plan, place_prologue(&plan));
        FOR_EACH(exit, &plan.exits)
            if (!exit->block->is_frameless) insert_epilogue(&plan, *exit);
    }
    find_clobbers(&plan);
    function->has_frame = true;
}
