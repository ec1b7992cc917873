// Makes compares cheaper, each by a look at a few instructions around it.
//  - What stands between a compare and its users moves above it, where the flags are dead and it can be short.
//  - A compare with zero, or of what was just subtracted, gives way to the flag-setting form of that operation.
//  - In Thumb-2, a wide test becomes a short shift or add into a dead low register.
#include "arch/arm/isa/encoder.h"
#include "arch/arm/passes/costs.h"
#include "arch/arm/passes/passes.h"

enum { WINDOW = 6, MOST_USERS = 8 };

typedef struct {
    MachineFunction *function;
    const ArmSubtarget *subtarget;
    MachineBlock *block;
    bool *is_behind; // by block index: it has been visited, so a branch to it goes backward
    MachineInstruction *compare;
    // If `are_users_known`, all that read the flags of the compare do so by their condition alone.
    MachineInstruction *users[MOST_USERS];
    unsigned user_count;
    bool are_users_known;
    unsigned live_flags;
} Site;

static void find_users(Site *site) {
    site->user_count = site->live_flags = 0;
    site->are_users_known = true;
    unsigned pending = FLAG_NZCV, steps = 0;
    for (MachineInstruction *next = site->compare->next; next && pending; next = next->next) {
        ResourceEffects effects = arm_effects(site->function, next);
        unsigned read = effects.reads.flags & pending, written = effects.writes.flags;
        if (++steps > 4 * WINDOW || site->user_count == MOST_USERS) {
            site->live_flags |= pending;
            site->are_users_known = false;
            return;
        }
        if (read) site->users[site->user_count++] = next;
        site->live_flags |= read;
        if (read && (arm_info(next)->flags_read & pending || pending != FLAG_NZCV)) site->are_users_known = false;
        if (!next->mc.condition)
            pending &= ~written;
        else if (written)
            site->are_users_known = false;
    }
    unsigned leaving = pending ? pending & arm_live_out(site->block).flags : 0;
    site->live_flags |= leaving;
    site->are_users_known &= !leaving;
}

// Whether every user's condition has a counterpart in `map`. If `applies`, they take it.
static bool map_conditions(const Site *site, const uint8_t map[ARM_CONDITION_COUNT], bool applies) {
    if (!site->are_users_known) return false;
    for (unsigned index = 0; index < site->user_count; index++) {
        uint8_t *condition = &site->users[index]->mc.condition;
        if (!map[*condition]) return false;
        if (applies) *condition = map[*condition];
    }
    return true;
}

static void move_before(MachineBlock *block, MachineInstruction *instruction, MachineInstruction *before) {
    remove_machine_instruction(block, instruction);
    insert_machine_instruction(block, before, instruction);
}

// `mov r0, #0` before `moveq r0, #1` is short as the other half of that IT block.
static void predicate_default(const MachineFunction *function, MachineInstruction *instruction) {
    MachineInstruction *next = instruction->next;
    if (!next || !next->mc.condition || arm_info(next)->definition_count != 1 ||
        arm_operand(next, 0) != arm_operand(instruction, 0))
        return;
    MachineInstruction own_operands = *next;
    own_operands.mc.operand_count = arm_info(next)->operand_count;
    forget_effects(&own_operands);
    if (arm_effects(function, &own_operands).reads.registers & arm_register_units[arm_operand(instruction, 0)]) return;
    instruction->mc.condition = (uint8_t)arm_invert_condition(next->mc.condition);
    instruction->mc.flag_mode = FLAGS_PRESERVE;
}

static void clear_shadow(Site *site) {
    const MachineFunction *function = site->function;
    ResourceEffects passed = arm_effects(function, site->compare);
    // The flags that the compare leaves alone may be live too.
    if (site->live_flags & ~passed.writes.flags) return;
    const MachineInstruction *last_user = site->user_count ? site->users[site->user_count - 1] : NULL;
    MachineInstruction *next = site->compare->next;
    for (unsigned steps = 0; last_user && next != last_user && steps < WINDOW; steps++) {
        MachineInstruction *instruction = next;
        next = next->next;
        if (instruction->call || arm_has_property(instruction, PROPERTY_TERMINATOR | PROPERTY_SIDE_EFFECTS)) return;
        ResourceEffects effects = arm_effects(function, instruction);
        bool is_held_back = arm_is_computation(instruction) && !effects.reads.flags && !effects.writes.flags &&
                            arm_needs_dead_flags(function, instruction);
        if (is_held_back && arm_are_independent(effects, passed)) {
            move_before(site->block, instruction, site->compare);
            continue;
        }
        if (is_held_back && arm_is_thumb2(site->subtarget)) predicate_default(function, instruction);
        arm_add_effects(&passed, effects);
    }
}

static bool would_fuse(const Site *site) {
    return site->are_users_known && site->user_count == 1 &&
           arm_could_fuse(site->subtarget, site->compare, site->users[0]) &&
           !site->is_behind[branch_target(site->function, site->users[0])->index];
}

static unsigned size_setting_flags(const Site *site, const MachineInstruction *instruction) {
    McInstruction setting = instruction->mc;
    setting.flag_mode = FLAGS_SET;
    return arm_instruction_size(site->subtarget, &setting);
}

// Whether `instruction` subtracts just what the compare does.
static bool subtracts_alike(const MachineInstruction *compare, const MachineInstruction *instruction) {
    unsigned opcode = compare->mc.opcode == ARM_CMP_REGISTER ? ARM_SUB_REGISTER : ARM_SUB_IMMEDIATE;
    return instruction->mc.opcode == opcode && arm_operand(instruction, 1) == arm_operand(compare, 0) &&
           arm_operand(instruction, 2) == arm_operand(compare, 1);
}

// Lets `source`, which comes earlier, set the flags. `between` sums up what lies between them.
static bool set_flags_earlier(Site *site, MachineInstruction *source, ResourceEffects between, unsigned widened,
                              bool is_exact) {
    static const uint8_t BY_SIGN[ARM_CONDITION_COUNT] = {[ARM_EQ] = ARM_EQ, [ARM_NE] = ARM_NE, [ARM_MI] = ARM_MI,
                                                         [ARM_PL] = ARM_PL, [ARM_GE] = ARM_PL, [ARM_LT] = ARM_MI};
    const MachineFunction *function = site->function;
    bool needs_mapping = !is_exact && site->live_flags & ~(FLAG_N | FLAG_Z);
    if (source->mc.condition || !arm_is_computation(source) || arm_info(source)->definition_count != 1 ||
        !(arm_info(source)->flags_settable & FLAG_Z) || (needs_mapping && !map_conditions(site, BY_SIGN, false)))
        return false;
    ResourceEffects effects = arm_effects(function, source);
    if (source->mc.flag_mode == FLAGS_ANY) effects.writes.flags = 0;
    bool can_sink = arm_are_independent(effects, between);
    if (!can_sink && between.writes.flags) return false;

    unsigned size = size_setting_flags(site, source),
             saved = would_fuse(site) ? 0 : arm_estimated_size(function, site->compare);
    unsigned added = size - arm_estimated_size(function, source) + (can_sink ? 0 : 2 * widened);
    if (!size || (added > saved && (function->goal != GOAL_SPEED || !saved))) return false;
    if (needs_mapping) map_conditions(site, BY_SIGN, true);
    if (can_sink) move_before(site->block, source, site->compare);
    source->mc.flag_mode = FLAGS_SET;
    remove_machine_instruction(site->block, site->compare);
    return true;
}

static bool reuse_earlier_operation(Site *site) {
    const MachineInstruction *compare = site->compare;
    bool is_with_zero = compare->mc.opcode == ARM_CMP_IMMEDIATE && !arm_operand(compare, 1);
    RegisterMask inputs = arm_effects(site->function, compare).reads.registers;
    ResourceEffects between = {0};
    unsigned widened = 0;
    MachineInstruction *source = compare->previous;
    for (unsigned steps = 0; source && steps < WINDOW && !source->call; steps++, source = source->previous) {
        ResourceEffects effects = arm_effects(site->function, source);
        if (effects.writes.registers & inputs)
            return is_with_zero && set_flags_earlier(site, source, between, widened, false);
        if (subtracts_alike(compare, source)) return set_flags_earlier(site, source, between, widened, true);
        bool copies_it =
            is_with_zero && source->mc.opcode == ARM_MOV_REGISTER && arm_operand(source, 1) == arm_operand(compare, 0);
        if (copies_it && set_flags_earlier(site, source, between, widened, false)) return true;
        if (effects.reads.flags || arm_has_property(source, PROPERTY_TERMINATOR)) return false;
        widened += arm_needs_dead_flags(site->function, source);
        arm_add_effects(&between, effects);
    }
    return false;
}

static bool reuse_next_subtraction(Site *site) {
    MachineInstruction *next = site->compare->next;
    if (!next || !subtracts_alike(site->compare, next) || next->mc.condition || !arm_is_computation(next) ||
        !size_setting_flags(site, next))
        return false;
    next->mc.flag_mode = FLAGS_SET;
    remove_machine_instruction(site->block, site->compare);
    return true;
}

static void shorten_test(Site *site) {
    static const uint8_t SAME_EQUALITY[ARM_CONDITION_COUNT] = {[ARM_EQ] = ARM_EQ, [ARM_NE] = ARM_NE};
    static const uint8_t BIT_AS_SIGN[ARM_CONDITION_COUNT] = {[ARM_EQ] = ARM_PL, [ARM_NE] = ARM_MI};
    MachineInstruction *test = site->compare;
    Register tested = arm_operand(test, 0);
    uint32_t number = arm_operand(test, 1);
    if (!arm_is_low_register(tested) || !number) return;
    bool is_sum = test->mc.opcode == ARM_CMN_IMMEDIATE;
    bool is_bit = is_power_of_two(number), is_low_mask = is_power_of_two(number + 1);
    if (is_sum ? number > 255
               : (!is_bit && !is_low_mask && !is_power_of_two(-number)) || !map_conditions(site, SAME_EQUALITY, false))
        return;

    RegisterMask candidates =
        arm_scratch_registers(site->function) & (is_sum && number > 7 ? ARM_CORE_BIT(tested) : ARM_LOW_UNITS);
    RegisterMask dead =
        candidates & ~arm_live_after(site->function, site->block, test, (Resources){candidates}).registers;
    unsigned opcode = is_sum ? ARM_ADD_IMMEDIATE : is_bit || is_low_mask ? ARM_LSL_IMMEDIATE : ARM_LSR_IMMEDIATE;
    uint32_t amount = is_sum                        ? number
                      : opcode == ARM_LSL_IMMEDIATE ? 32 - bit_length(number)
                                                    : count_trailing_zeros(number);
    if (!dead || !amount) return;
    if (!is_sum && !is_low_mask && is_bit) map_conditions(site, BIT_AS_SIGN, true);
    MachineInstruction *shorter =
        MACHINE_INSTRUCTION(site->function, opcode, definition_of(ARM_R0 + count_trailing_zeros(dead)), use_of(tested),
                            immediate_operand((int32_t)amount));
    shorter->mc.flag_mode = FLAGS_SET;
    shorter->location = test->location;
    insert_machine_instruction(site->block, test, shorter);
    remove_machine_instruction(site->block, test);
}

static void improve(Site *site) {
    unsigned opcode = site->compare->mc.opcode;
    bool subtracts = opcode == ARM_CMP_IMMEDIATE || opcode == ARM_CMP_REGISTER;
    if (subtracts && reuse_next_subtraction(site)) return;
    find_users(site);
    if (arm_is_thumb(site->subtarget) && site->user_count && site->users[site->user_count - 1] != site->compare->next) {
        clear_shadow(site);
        find_users(site);
    }
    if (subtracts)
        reuse_earlier_operation(site);
    else if (arm_is_thumb2(site->subtarget) && (opcode == ARM_TST_IMMEDIATE || opcode == ARM_CMN_IMMEDIATE))
        shorten_test(site);
}

void arm_improve_compares(MachineFunction *function) {
    Site site = {function, arm_subtarget_of(function->target),
                 .is_behind = NEW_ARRAY(function->scratch, bool, function->blocks_by_index.count)};
    FOR_EACH_BLOCK_END(block, function) {
        site.block = *block;
        site.is_behind[site.block->index] = true;
        FOR_EACH_MACHINE_INSTRUCTION(instruction, site.block) {
            const OpcodeInfo *info = arm_info(instruction);
            if (!(info->flags_written & FLAG_Z) || info->definition_count || instruction->mc.condition ||
                !arm_is_computation(instruction))
                continue;
            site.compare = instruction;
            improve(&site);
        }
    }
}
