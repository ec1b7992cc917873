// ARM instruction selection: hands each IR instruction to the rules in rules/, or to the file that knows it, and gives
// the rules the functions that they call.
#include "arch/arm/lower/lower.h"
#include "arch/arm/lower/selection.h"
#include "codegen/legalize/legalize.h"
#include "codegen/select/prepare.h"
#include "ir/techniques.h"

#define RULE_OPCODE(name) ARM_##name
#define RULE_MODIFIER_s SETS_FLAGS
#define RULE_MODIFIER_when(condition) (unsigned)(condition)

bool is_constant_shift(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    return opcode_is_shift(opcode) && is_integer_constant(function, operand(function, value, 1));
}

bool can_fold(Selector *selector, Value inner) {
    const Function *function = selector->function;
    Opcode opcode = opcode_of(function, inner);
    if (opcode == OP_TRUNC) return true;
    Block home = block_of(function, inner), here = block_of(function, selector->root);
    bool is_single = use_count(function, inner) == 1;
    if (is_single && SAME(home, here)) return true;
    // A shift is free in its users, and keeps no more registers live than its result would.
    if (!is_constant_shift(function, inner) || loop_of(selector->loops, home) != loop_of(selector->loops, here))
        return false;
    return is_single ||
           (function->goal == GOAL_SPEED && !is_thumb1(selector) && has_only_uses(selector, inner, USE_ARITHMETIC));
}

static Operand step_operand(Selector *selector, Value root, RuleOperand given, unsigned register_class) {
    Register *temporaries = arm_selector(selector)->temporaries;
    switch (given.kind) {
    case RULE_VALUE: return value_operand(selector, (Value){(uint32_t)given.number});
    case RULE_RESULT: return use_of(result_register(selector, root, (uint32_t)given.number));
    case RULE_NEW_TEMPORARY: return use_of(temporaries[given.number] = new_register(selector, register_class));
    case RULE_TEMPORARY: return use_of(temporaries[given.number]);
    case RULE_NUMBER: break;
    }
    return register_class ? use_of(number_register(selector, (uint32_t)given.number))
                          : immediate_operand((int32_t)given.number);
}

// A number that stands where the instruction takes a register is put in one.
static void emit_step(Selector *selector, Value root, unsigned opcode, unsigned modifiers, const RuleOperand *given,
                      unsigned count) {
    const OpcodeInfo *info = &arm_opcode_info[opcode];
    Operand operands[MAX_FIXED_OPERANDS + 1];
    for (unsigned position = 0; position < count; position++) {
        unsigned register_class = info->operands[position < info->operand_count ? position : 0].register_class;
        operands[position] = step_operand(selector, root, given[position], register_class);
    }
    emit_arm(selector, opcode, modifiers, operands, count);
}

// What guards ask.

static bool is_thumb(Selector *selector) {
    return arm_is_thumb(subtarget_of(selector));
}

static bool has(Selector *selector, int64_t feature) {
    return subtarget_of(selector)->features >> feature & 1;
}

static bool has_dsp(Selector *selector) {
    return !is_thumb1(selector) && has(selector, ARM_FEATURE_DSP) && has(selector, ARM_FEATURE_V6);
}

static bool for_size(Selector *selector) {
    return optimizes_for_size(selector->function);
}

// Two short instructions do as well as a long one, and Thumb-1 has nothing else.
static bool prefers_short(Selector *selector) {
    return is_thumb1(selector) || (is_thumb(selector) && for_size(selector));
}

static bool is_read(Selector *selector, Value value, int64_t part) {
    return is_part_read(selector, value, (uint32_t)part);
}

static bool is_extended(Selector *selector, Value narrow, int64_t extension) {
    const Instruction *instruction = instruction_of(selector->function, narrow);
    if (instruction->opcode == OP_LOAD) return claim_extension(selector, narrow, extension == EXTENSION_SIGN);
    return instruction->opcode == OP_PART && instruction->detail == extension;
}

static bool needs_multiplier(Selector *selector, Value product) {
    const Function *function = selector->function;
    Value factor = operand(function, product, 1);
    return !is_integer_constant(function, factor) || !for_size(selector) ||
           function->target->immediate_size(function->target, OP_MUL, constant_signed(function, factor));
}

// A float multiply-add is half the size of its two instructions. It is slower on a Cortex-M, and elsewhere if the
// addend has to be copied first or is itself the end of a long chain.
static bool is_worth_accumulating(Selector *selector, Value addend) {
    const Function *function = selector->function;
    if (for_size(selector)) return true;
    if (subtarget_of(selector)->tuning <= ARM_TUNE_M7) return false;
    if (is_constant(function, addend)) return !loop_of(selector->loops, block_of(function, selector->root));
    Opcode opcode = opcode_of(function, addend);
    return use_count(function, addend) == 1 && opcode != OP_PHI && opcode != OP_FADD && opcode != OP_FSUB &&
           SAME(block_of(function, addend), block_of(function, selector->root));
}

// Whether a truth value is better used from the flags than from a register that nothing else needs.
static bool is_worth_testing(Selector *selector, Value value) {
    return !is_thumb1(selector) && use_count(selector->function, value) == 1 && is_recomputed(selector, value);
}

static int64_t shift(Selector *selector, int64_t kind, int64_t amount) {
    (void)selector;
    return amount ? ARM_SHIFT(kind, amount) : 0;
}

// What results call.

static void same_as(Selector *selector, Value root, Value source) {
    forward_result(selector, root, 0, value_register(selector, source));
}

static void add_constant(Selector *selector, Value root, Value base, int64_t addend) {
    Operand slot;
    if (find_frame_slot(selector, base, &slot))
        forward_result(selector, root, 0, frame_address_register(selector, slot, (int32_t)addend));
    else
        emit_addition(selector, result_register(selector, root, 0), value_register(selector, base), (int32_t)addend);
}

static void true_if(Selector *selector, int64_t condition) {
    arm_selector(selector)->condition = (ArmCondition)condition;
}

static void true_if_ordered(Selector *selector, int64_t predicate) {
    true_if(selector, integer_condition((IntegerPredicate)predicate));
}

static void true_if_floats(Selector *selector, int64_t predicate) {
    true_if(selector, read_float_comparison(selector, (FloatPredicate)predicate));
}

static void compare_constant(Selector *selector, int64_t predicate, Value left, int64_t right) {
    Register reg = value_register(selector, left);
    true_if(selector, compare_with_constant(selector, (IntegerPredicate)predicate, reg, (uint32_t)right));
}

static void test(Selector *selector, Value value) {
    true_if(selector, emit_test(selector, value));
}

static ArmCondition passed(Selector *selector) {
    return arm_selector(selector)->condition;
}

static ArmCondition failed(Selector *selector) {
    return arm_invert_condition(passed(selector));
}

#include "arch/arm/lower/neon/neon.h"
#include "rules/lower.inc"

bool compare_by_rules(Selector *selector, Value value) {
    return condition_by_rules(selector, value);
}

static void select_table(Selector *selector, Value table) {
    const Function *function = selector->function;
    MachineFunction *machine = selector->machine;
    JumpTable made = {0};
    vector_resize(machine->arena, &made.targets, jump_table_size(function, table));
    FOR_EACH(target, &made.targets) *target = successor_block(selector, table, 0);
    FOR_EACH(item, &block_at(function, block_of(function, table))->cases)
        made.targets.items[item->value] = selector->blocks[item->target.index];
    Operand number = immediate_operand((int32_t)machine->jump_tables.count);
    vector_push(machine->arena, &machine->jump_tables, made);
    Operand index = value_operand(selector, operand(function, table, 0));
    if (is_thumb1(selector) || (is_thumb(selector) && has(selector, ARM_FEATURE_EXECUTE_ONLY)))
        EMIT(selector, ARM_JUMP_TABLE_THUMB1, definition_of(new_core_register(selector)), index, number);
    else
        EMIT(selector, ARM_JUMP_TABLE, index, number);
}

static void select_lifetime(Selector *selector, Value marker, unsigned opcode) {
    Operand slot;
    if (selector->function->goal != GOAL_NONE &&
        find_frame_slot(selector, operand(selector->function, marker, 0), &slot))
        emit_machine_instruction(selector, MACHINE_INSTRUCTION(selector->machine, opcode, slot));
}

// A bitcast between a double and two words.
static void select_wide_bitcast(Selector *selector, Value cast) {
    Value source = operand(selector->function, cast, 0);
    if (type_is_float(type_of(selector->function, cast))) {
        EMIT(selector, ARM_VMOV_TO_DOUBLE, result_operand(selector, cast), value_operand(selector, source),
             use_of(part_register(selector, source, 1)));
    } else {
        EMIT(selector, ARM_VMOV_FROM_DOUBLE, result_operand(selector, cast),
             definition_of(result_register(selector, cast, 1)), value_operand(selector, source));
    }
}

static void select_operation(Selector *selector, Value value) {
    const Instruction *instruction = instruction_of(selector->function, value);
    Opcode opcode = instruction->opcode;
    unsigned width = type_width(instruction->type);
    if ((selector->function->target->vector_bits && select_vector_operation(selector, value)) ||
        select_by_rules(selector, value))
        return;
    if (opcode == OP_SELECT)
        select_choice(selector, value);
    else if (width == 1)
        select_truth_value(selector, value);
    else if ((opcode == OP_ADD || opcode == OP_SUB) && width > 32)
        select_wide_arithmetic(selector, value);
    else if (opcode == OP_BITCAST && width == 64)
        select_wide_bitcast(selector, value);
    else
        fail_internal("no rule selects %s of %u bits", opcode_name(opcode), width);
}

static void select_any_call(Selector *selector, Value call) {
    const Function *function = selector->function;
    if (opcode_of(function, operand(function, call, 0)) == OP_INLINE_ASSEMBLY)
        select_inline_assembly(selector, call);
    else if (called_intrinsic(function, call))
        select_intrinsic(selector, call);
    else
        select_call(selector, call);
    if (opcode_of(function, call) == OP_CALL) return;
    // Control may leave from the call itself, so whatever the other successors need must be made before it.
    MachineInstruction *last = EMIT(selector, ARM_B, block_operand(successor_block(selector, call, 0)));
    for (; last && !last->call; last = last->previous) keep_with_previous(last);
}

static void select_instruction(Selector *selector, Value value) {
    const Function *function = selector->function;
    bool is_atomic = access_ordering(instruction_of(function, value)) != ORDERING_NONE;
    switch (opcode_of(function, value)) {
    case OP_LOAD: (is_atomic ? select_atomic : select_plain_load)(selector, value); break;
    case OP_STORE: (is_atomic ? select_atomic : select_plain_store)(selector, value); break;
    case OP_CALL:
    case OP_INVOKE:
    case OP_CALLBR: select_any_call(selector, value); break;
    case OP_JUMP: EMIT(selector, ARM_B, block_operand(successor_block(selector, value, 0))); break;
    case OP_BRANCH: select_branch(selector, value); break;
    case OP_SWITCH: select_table(selector, value); break;
    case OP_INDIRECT_BRANCH: EMIT(selector, ARM_BX, value_operand(selector, operand(function, value, 0))); break;
    case OP_RETURN: select_return(selector, value); break;
    case OP_UNREACHABLE: break;
    case OP_LANDINGPAD: select_landing_pad(selector, value); break;
    case OP_ALLOCA: select_dynamic_alloca(selector, value); break;
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: select_transfer(selector, value); break;
    case OP_CMPXCHG:
    case OP_ATOMICRMW:
    case OP_FENCE: select_atomic(selector, value); break;
    case OP_LIFETIME_START: select_lifetime(selector, value, MACHINE_LIFETIME_START); break;
    case OP_LIFETIME_END: select_lifetime(selector, value, MACHINE_LIFETIME_END); break;
    default: select_operation(selector, value); break;
    }
}

static void finish_frame(ArmSelector *selector) {
    Frame *frame = &selector->base.machine->frame;
    // Assembly that takes the register breaks the chain of records anyway, as a Thumb system call does with r7.
    FramePointer wish = selector->names_frame_pointer ? FRAME_POINTER_NONE : selector->target->frame_pointer;
    frame->needs_frame_pointer |= wish == FRAME_POINTER_ALL || (wish == FRAME_POINTER_NON_LEAF && frame->has_calls);
    FOR_EACH(adjustment, &selector->outgoing_adjustments)
        (*adjustment)->mc.operands[1].value = (int32_t)frame->outgoing_size;
}

// Each of these asks for a protection or an unwinder that would otherwise be left out silently.
static void check_support(const Function *function, const ArmTarget *target) {
    static const char *const PROTECTIONS[] = {"sanitize_", "safestack", "shadowcallstack",
                                              "speculative_load_hardening"};
    if (target->refusal) fail_input("%s is not supported", target->refusal);
    const Symbol *symbol = function->symbol;
    for (String rest = interned_string(function->module, symbol->signature->attributes.other); rest.length;) {
        String name = string_split(&rest, ' ');
        for (size_t index = 0; index < COUNT_OF(PROTECTIONS); index++)
            if (string_starts_with(name, string_from(PROTECTIONS[index])))
                fail_input("the attribute '%.*s' is not supported", STRING_ARGUMENTS(name));
    }
    if (symbol->personality && string_ends_with(symbol->personality->name, STRING("_sj0")))
        fail_input("SjLj exceptions (%s) are not supported", symbol->personality->name.data);
}

MachineFunction *arm_select(Function *function) {
    static const SelectionHooks HOOKS = {register_class_of,  constant_register, assign_parameters,
                                         select_instruction, select_arguments,  lasting_place};
    const ArmTarget *target = arm_target(function->target);
    check_support(function, target);
    prepare_for_selection(function);
    Frequencies frequencies = estimate_frequencies(function, function->scratch);
    if (function->goal != GOAL_NONE && uses_technique(function->module, TECHNIQUE_SHARED_BASES))
        share_far_bases(function, &frequencies);
    ArmSelector selector = {.base = {.function = function, .hooks = &HOOKS, .frequencies = frequencies},
                            .target = target,
                            .is_thumb1 = arm_is_thumb1(&target->subtarget)};
    selector.avoids_branches = selector.is_thumb1 && function->has_unpredictable_choice;
    select_function(&selector.base);
    finish_frame(&selector);
    run_peepholes(&selector.base);
    return selector.base.machine;
}
