// For minimum size, keeps the addresses of much-called functions in the callee-saved registers that allocation has left
// over. A call through a register takes two bytes and not four, which adds up where floating point is done by calls.
// The cost is two walks over the function and a sort of its callees.
#include "arch/arm/passes/frame.h"
#include "arch/arm/passes/frame/plan.h"
#include "base/map.h"
#include "base/sort.h"

// Outlining and cross-jumping will remove some of the calls, so a register must be worth this much more than it costs.
enum { SAVED_BY_CALL = 2, LITERAL_SIZE = 4, MARGIN = 2 };

typedef struct {
    Operand address;
    uint32_t call_count;
    Register reg;
} Callee;

typedef struct {
    MachineFunction *function;
    bool is_thumb1;
    RegisterMask used;
    VECTOR(Callee) callees; // in the order of their first calls
    IntegerMap positions;   // from a symbol's index, counting from 1
} Census;

// A linker turns a direct call of an undefined weak function into nothing.
static const Symbol *plain_callee(const MachineInstruction *instruction) {
    if (instruction->mc.opcode != ARM_BL || !instruction->call) return NULL;
    const Symbol *callee = instruction->call->callee;
    return callee && callee->kind == SYMBOL_FUNCTION && callee->linkage != LINKAGE_EXTERN_WEAK ? callee : NULL;
}

static void take_census(Census *census) {
    MachineFunction *function = census->function;
    FOR_EACH(block, &function->blocks)
        FOR_EACH_MACHINE_INSTRUCTION(instruction, *block) {
            census->used |= arm_effects(function, instruction).writes.registers;
            const Symbol *callee = plain_callee(instruction);
            if (!callee) continue;
            uint32_t *position = integer_map_slot(function->scratch, &census->positions, callee->index);
            if (!*position) {
                vector_push(function->scratch, &census->callees, (Callee){instruction->mc.operands[0]});
                *position = census->callees.count;
            }
            census->callees.items[*position - 1].call_count++;
        }
}

// Of saving the register and filling it. Thumb-1 does both for a high one by way of a low one.
static unsigned register_cost(const Census *census, Register reg) {
    if (arm_is_low_register(reg)) return 2 + LITERAL_SIZE;
    return 4 + LITERAL_SIZE + (census->is_thumb1 ? 4 : 0) + (census->used & HIGH_SAVED_REGISTERS ? 0 : 4);
}

static void load_address(const Census *census, const Callee *callee) {
    MachineFunction *function = census->function;
    MachineBlock *entry = function->blocks.items[0];
    Register carrier = census->is_thumb1 && !arm_is_low_register(callee->reg) ? ARM_R4 : callee->reg;
    if (carrier != callee->reg)
        insert_machine_instruction(
            entry, entry->first,
            MACHINE_INSTRUCTION(function, ARM_MOV_REGISTER, definition_of(callee->reg), use_of(carrier)));
    insert_machine_instruction(
        entry, entry->first, MACHINE_INSTRUCTION(function, ARM_LOAD_CONSTANT, definition_of(carrier), callee->address));
}

// Each load goes before the last, so r4 has served the high registers by the time that it gets its own address.
static bool assign_registers(Census *census) {
    const MachineFunction *function = census->function;
    uint64_t *keys = NEW_UNINITIALIZED(function->scratch, uint64_t, census->callees.count);
    for (uint32_t index = 0; index < census->callees.count; index++)
        keys[index] = pair_key(~census->callees.items[index].call_count, index);
    sort_keys(function->scratch, keys, census->callees.count);
    RegisterMask taken = function->blocks.items[0]->live_in | arm_target(function->target)->reserved |
                         arm_register_units[function->frame.pointer] | arm_register_units[function->frame.base];
    RegisterMask usable = (LOW_SAVED_REGISTERS | (taken & ARM_CORE_BIT(ARM_R4) ? 0 : HIGH_SAVED_REGISTERS)) & ~taken;
    uint32_t rank = 0;
    for (; rank < census->callees.count && usable & ~census->used; rank++) {
        Callee *callee = &census->callees.items[(uint32_t)keys[rank]];
        Register reg = ARM_R0 + count_trailing_zeros(usable & ~census->used);
        if (SAVED_BY_CALL * callee->call_count <= register_cost(census, reg) + MARGIN) break;
        callee->reg = reg;
        census->used |= ARM_CORE_BIT(reg);
        load_address(census, callee);
    }
    return rank;
}

static bool may_shorten_calls(const MachineFunction *function) {
    const ArmTarget *target = arm_target(function->target);
    return function->goal == GOAL_MINIMUM_SIZE && function->frame.has_calls && arm_is_thumb(&target->subtarget) &&
           ARM_HAS(&target->subtarget, V5TE) && !ARM_HAS(&target->subtarget, EXECUTE_ONLY) &&
           target->relocation_model == RELOCATION_STATIC && !function->blocks.items[0]->predecessors.count;
}

void arm_shorten_calls(MachineFunction *function) {
    if (!may_shorten_calls(function)) return;
    Census census = {function, arm_is_thumb1(arm_subtarget_of(function->target))};
    take_census(&census);
    if (!assign_registers(&census)) return;
    FOR_EACH(block, &function->blocks)
        FOR_EACH_MACHINE_INSTRUCTION(call, *block) {
            if (!plain_callee(call)) continue;
            Register reg = census.callees.items[integer_map_get(&census.positions, plain_callee(call)->index) - 1].reg;
            if (!reg) continue;
            call->mc.opcode = ARM_BLX_REGISTER;
            call->mc.attributes |= ATTRIBUTE_INVARIANT; // the register holds the callee throughout
            call->mc.operands[0] = use_of(reg);
        }
}
