// Inline assembly. Selection gives each constraint one operand, or two for a pair of core registers, and rewrites the
// text to name those operands by position (see assembly_text.c). What must be in a particular register gets there by
// the same parallel moves as the arguments of a call.
#include "arch/arm/lower/assembly/inline_assembly.h"

#include "arch/arm/lower/assembly/constraints.h"
#include "arch/arm/lower/selection.h"
#include "codegen/legalize/legalize.h"

enum { MOST_TIED_POSITION = 15, MOST_OPERANDS = 100, MOST_ALTERNATIVES = 35 };

// A value in one register, or in two core registers.
typedef struct {
    Register first, second;
} Holder;

typedef struct {
    Holder holder; // what the assembly writes, or its copy
    Type type;
    Value address; // of an indirect output
    uint32_t part; // of the call's result otherwise
} Output;

// What a constraint is about.
typedef struct {
    Type type;   // of what an indirect one points to
    Value value; // the call's argument, if it takes one
} Subject;

typedef struct {
    Selector *selector;
    Value call;
    bool has_text;
    ConstraintVector constraints;
    Subject *subjects;           // by constraint
    AssemblyArgument *arguments; // by constraint
    VECTOR(Operand) operands;
    VECTOR(Output) outputs;
    Moves inputs_moved, outputs_moved;
    RegisterMask taken; // by clobbers and operands in fixed registers
    RegisterMask spare; // of those, the outputs' that an input may have too
    uint32_t next_part, next_label;
} Lowering;

static _Noreturn void refuse(const Constraint *constraint) {
    fail_input("the inline assembly constraint '%.*s' cannot be met by its operand",
               STRING_ARGUMENTS(constraint->text));
}

static unsigned class_of(const Lowering *lowering, Register reg) {
    return virtual_register(lowering->selector->machine, reg)->register_class;
}

static bool is_double_class(unsigned register_class) {
    return register_class >= ARM_CLASS_DOUBLE;
}

static unsigned most_words(unsigned register_class) {
    return register_class == ARM_CLASS_QUAD ? 4 : register_class == ARM_CLASS_SINGLE ? 1 : 2;
}

static bool has_only_core_parts(const Function *function, Type type) {
    TypeVector parts = {0};
    type_parts(function, type, &parts);
    FOR_EACH(part, &parts)
        if (type_has_floats(*part) || type_is_vector(*part)) return false;
    return true;
}

static unsigned word_count(const Lowering *lowering, const Constraint *constraint, Type type) {
    const Function *function = lowering->selector->function;
    uint64_t words = (type_store_size(function->module, type) + 3) / 4;
    uint32_t parts = type_part_count(function, type);
    bool is_whole = is_register_type(function, type) && words > 1;
    if (!is_whole && (!words || words > 2 || parts != words || vector_shape(function, type).count)) refuse(constraint);
    bool is_stored_whole = constraint->is_indirect && constraint->kind == CONSTRAINT_OUTPUT;
    if (parts > 1 && !is_stored_whole && !has_only_core_parts(function, type)) refuse(constraint);
    return (unsigned)words;
}

static Holder new_holder(Lowering *lowering, unsigned register_class, unsigned words) {
    Register first = new_register(lowering->selector, register_class);
    return (Holder){
        first, words > 1 && !is_double_class(register_class) ? new_register(lowering->selector, register_class) : 0};
}

static void emit_holder_copy(Selector *selector, Holder to, Holder from) {
    if (to.second && !from.second) {
        EMIT(selector, ARM_VMOV_FROM_DOUBLE, definition_of(to.first), definition_of(to.second), use_of(from.first));
    } else if (from.second && !to.second) {
        EMIT(selector, ARM_VMOV_TO_DOUBLE, definition_of(to.first), use_of(from.first), use_of(from.second));
    } else {
        emit_copy(selector, to.first, from.first);
        if (to.second) emit_copy(selector, to.second, from.second);
    }
}

static Holder holder_of(Lowering *lowering, Value value, Type type) {
    Selector *selector = lowering->selector;
    return (Holder){value_register(selector, value),
                    type_part_count(selector->function, type) > 1 ? part_register(selector, value, 1) : 0};
}

static void add_operand(Lowering *lowering, Operand operand) {
    if (lowering->operands.count == MOST_OPERANDS)
        fail_input("inline assembly has more than %d operands", MOST_OPERANDS);
    vector_push(lowering->selector->function->scratch, &lowering->operands, operand);
}

static RegisterMask held_units(Register first, bool is_wide) {
    return arm_register_units[first] | (is_wide && arm_is_core_register(first) ? arm_register_units[first + 1] : 0);
}

// Whether the operand is an output that is written only after all inputs are read, and holds none of them, not even an
// indirect one.
static bool is_late_output(const Lowering *lowering, const Constraint *constraint) {
    FOR_EACH(other, &lowering->constraints)
        if (other->matched == constraint - lowering->constraints.items) return false;
    return constraint->kind == CONSTRAINT_OUTPUT && !constraint->is_early;
}

static Register first_free_choice(uint64_t choices, unsigned register_class, unsigned words, RegisterMask taken) {
    FOR_EACH_BIT(number, choices) {
        Register reg = arm_first_register(register_class) + (Register)number;
        if (!(held_units(reg, words > 1) & taken)) return reg;
    }
    return 0;
}

// The physical register, or first of two, that the operand must be in; or 0 if the allocator may choose.
static Register fixed_register(Lowering *lowering, const Constraint *constraint, unsigned register_class,
                               unsigned words) {
    if (constraint->reg || !lowering->has_text) return constraint->reg;
    uint64_t choices = constraint_fixed_choices(constraint, subtarget_of(lowering->selector), register_class, words);
    if (!choices) return 0;
    Register reg = first_free_choice(choices, register_class, words, lowering->taken);
    if (!reg && constraint->kind == CONSTRAINT_INPUT)
        reg = first_free_choice(choices, register_class, words, lowering->taken & ~lowering->spare);
    if (!reg) fail_input("inline assembly needs more registers than there are");
    RegisterMask units = held_units(reg, words > 1);
    lowering->taken |= units;
    lowering->spare = is_late_output(lowering, constraint) ? lowering->spare | units : lowering->spare & ~units;
    return reg;
}

static void add_registers(Lowering *lowering, Holder holder, Register fixed, Operand model, Moves *moves) {
    for (unsigned word = 0; word <= (holder.second != 0); word++) {
        Register own = word ? holder.second : holder.first;
        if (fixed && moves->count == COUNT_OF(moves->items)) fail_input("inline assembly names too many registers");
        if (fixed) add_move(moves, fixed + word, own);
        model.value = (int32_t)(fixed ? fixed + word : own);
        add_operand(lowering, model);
        if (model.flags & OPERAND_TIED) model.flags += 1 << TIE_SHIFT;
    }
}

static unsigned checked_class(Lowering *lowering, const Constraint *constraint, unsigned words) {
    const ArmTarget *target = arm_selector(lowering->selector)->target;
    unsigned register_class = constraint_class(constraint, &target->subtarget, words);
    bool fits = words == most_words(register_class) || (words == 1 && !is_double_class(register_class));
    bool is_missing = constraint->reg >= ARM_S0 && arm_register_units[constraint->reg] & target->reserved;
    bool runs_over = words > 1 && constraint->reg >= ARM_R12 && constraint->reg <= ARM_PC;
    if (!register_class || !fits || is_missing || runs_over || constraint->reg == ARM_PC) refuse(constraint);
    return register_class;
}

static void add_register_output(Lowering *lowering, const Constraint *constraint, Output output) {
    unsigned words = word_count(lowering, constraint, output.type),
             register_class = checked_class(lowering, constraint, words);
    uint64_t size = type_store_size(lowering->selector->function->module, output.type);
    bool has_store = is_power_of_two(size) && (size >= 4 || register_class != ARM_CLASS_SINGLE);
    if (output.address.index && !has_store) refuse(constraint);
    Register fixed = fixed_register(lowering, constraint, register_class, words);
    output.holder = new_holder(lowering, register_class, words);
    Operand model = {OPERAND_REGISTER, OPERAND_DEFINED | (constraint->is_early ? OPERAND_EARLY : 0)};
    add_registers(lowering, output.holder, fixed, model, &lowering->outputs_moved);
    vector_push(lowering->selector->function->scratch, &lowering->outputs, output);
}

// A matched input of another width takes the output's shape.
static void add_register_input(Lowering *lowering, const Constraint *constraint, Holder given, unsigned words) {
    Selector *selector = lowering->selector;
    Operand model = use_of(0);
    Register fixed;
    unsigned register_class;
    if (constraint->matched >= 0) {
        AssemblyArgument output = lowering->arguments[constraint->matched];
        Register reg = (Register)lowering->operands.items[output.position].value;
        if (output.is_memory || output.position + output.is_pair > MOST_TIED_POSITION) refuse(constraint);
        fixed = is_virtual_register(reg) ? 0 : reg;
        register_class = fixed ? arm_class_of_register(reg) : class_of(lowering, reg);
        if (!fixed) model = tied_use_of(0, output.position);
        unsigned wanted = output.is_pair || is_double_class(register_class) ? most_words(register_class) : 1;
        if (wanted != words && (wanted > 2 || class_of(lowering, given.first) != ARM_CLASS_CORE)) refuse(constraint);
        if (wanted != words) given.second = wanted > 1 ? undefined_register(selector, ARM_CLASS_CORE) : 0;
        words = wanted;
    } else {
        register_class = checked_class(lowering, constraint, words);
        fixed = fixed_register(lowering, constraint, register_class, words);
    }
    Holder holder = given;
    if (class_of(lowering, given.first) != register_class) {
        holder = new_holder(lowering, register_class, words);
        emit_holder_copy(selector, holder, given);
    }
    add_registers(lowering, holder, fixed, model, &lowering->inputs_moved);
}

static void add_address(Lowering *lowering, Register address) {
    Register reg = new_register(lowering->selector, is_thumb1(lowering->selector) ? ARM_CLASS_LOW : ARM_CLASS_CORE);
    emit_copy(lowering->selector, reg, address);
    add_operand(lowering, use_of(reg));
}

static void store_holder(Lowering *lowering, Holder holder, Type type, Place place) {
    unsigned register_class = class_of(lowering, holder.first);
    uint64_t size = type_store_size(lowering->selector->function->module, type);
    Type stored = register_class == ARM_CLASS_QUAD     ? type
                  : register_class == ARM_CLASS_SINGLE ? TYPE_FLOAT
                  : is_double_class(register_class)    ? TYPE_DOUBLE
                                                       : integer_type(size > 2 ? 32 : 8 * (unsigned)size);
    emit_store(lowering->selector, stored, holder.first, place);
    if (holder.second) emit_store(lowering->selector, TYPE_I32, holder.second, place_at(place, 4));
}

// Numbers are signed, but for a boolean.
static bool find_number(const Lowering *lowering, const Constraint *constraint, Subject subject, int64_t *number) {
    const Function *function = lowering->selector->function;
    if (!type_is_pointer(subject.type) && (!type_is_integer(subject.type) || type_width(subject.type) > 64))
        return false;
    bool is_bundle = opcode_of(function, subject.value) == OP_BUNDLE;
    uint64_t bits = 0;
    for (uint32_t word = 0; word < (is_bundle ? operand_count(function, subject.value) : 1); word++) {
        Value part = is_bundle ? operand(function, subject.value, word) : subject.value;
        if (!is_integer_constant(function, part)) return false;
        bits |= constant_bits(function, part) << 32 * word;
    }
    unsigned width = type_is_pointer(subject.type) ? 32 : type_width(subject.type);
    *number = width == 1 ? (int64_t)(bits & 1) : sign_extend(bits, width);
    return constraint_accepts_number(constraint, subtarget_of(lowering->selector), *number);
}

static bool find_address(const Function *function, const Constraint *constraint, Value value,
                         MachineConstant *address) {
    if (opcode_of(function, value) == OP_BUNDLE) value = operand(function, value, 0);
    // An offset that instructions would have to add is still a constant to the assembler.
    int64_t offset = 0;
    if (opcode_of(function, value) == OP_ADD && opcode_of(function, operand(function, value, 0)) == OP_GLOBAL &&
        is_integer_constant(function, operand(function, value, 1))) {
        offset = constant_signed(function, operand(function, value, 1));
        value = operand(function, value, 0);
    }
    Opcode opcode = opcode_of(function, value);
    if ((opcode != OP_GLOBAL && opcode != OP_BLOCK_ADDRESS) || !constraint_accepts_address(constraint)) return false;
    *address = (MachineConstant){global_symbol(function, value),
                                 opcode == OP_GLOBAL ? global_offset(function, value) + offset : 0,
                                 instruction_of(function, value)->extra};
    return true;
}

static bool takes_register(const Lowering *lowering, const Constraint *constraint, Type type) {
    uint64_t words = (type_store_size(lowering->selector->function->module, type) + 3) / 4;
    unsigned register_class = constraint_class(constraint, subtarget_of(lowering->selector), (unsigned)words);
    return register_class && words <= most_words(register_class);
}

static void add_direct_input(Lowering *lowering, const Constraint *constraint, Subject subject,
                             AssemblyArgument *argument) {
    Selector *selector = lowering->selector;
    unsigned words = word_count(lowering, constraint, subject.type);
    bool has_register = constraint->matched >= 0 || takes_register(lowering, constraint, subject.type);
    bool may_be_constant = words == 1 || !has_register;
    const Constraint *owner = constraint->matched >= 0 ? &lowering->constraints.items[constraint->matched] : constraint;
    MachineConstant address;
    if (may_be_constant && find_number(lowering, constraint, subject, &argument->number)) {
        argument->is_number = true;
    } else if (may_be_constant && find_address(selector->function, constraint, subject.value, &address)) {
        add_operand(lowering, constant_operand(selector->machine, OPERAND_EXPRESSION, address));
    } else if (owner->reg == ARM_SP && is_undefined(selector->function, subject.value)) {
        add_operand(lowering, use_of(ARM_SP)); // a register variable that was never assigned must not move the stack
    } else if (has_register || !constraint_accepts_memory(constraint)) {
        add_register_input(lowering, constraint, holder_of(lowering, subject.value, subject.type), words);
    } else {
        Operand slot = create_frame_slot(selector->machine, (FrameSlot){SLOT_LOCAL, 4 * words, 4 * words});
        store_holder(lowering, holder_of(lowering, subject.value, subject.type), subject.type, (Place){slot, 0, 4});
        add_address(lowering, frame_address_register(selector, slot, 0));
        argument->is_memory = true;
    }
}

// Returns whether the operand is in memory.
static bool add_indirect_operand(Lowering *lowering, const Constraint *constraint, Value address, Type pointee) {
    Selector *selector = lowering->selector;
    bool has_register = takes_register(lowering, constraint, pointee);
    // Text that takes any operand for a word most likely computes it, which needs a register.
    bool is_any_word = string_is(constraint->letters, "X") && SAME(pointee, TYPE_I32);
    bool prefers_register = constraint->is_matched || (is_any_word && constraint->kind == CONSTRAINT_OUTPUT);
    bool shares_memory = constraint->matched >= 0 && lowering->arguments[constraint->matched].is_memory &&
                         SAME(lowering->subjects[constraint->matched].value, address);
    if (shares_memory || (constraint_accepts_memory(constraint) && !(prefers_register && has_register))) {
        add_address(lowering, value_register(selector, address));
        return true;
    }
    if (constraint->kind != CONSTRAINT_OUTPUT) refuse(constraint);
    add_register_output(lowering, constraint, (Output){.type = pointee, .address = address});
    return false;
}

static void add_constraint(Lowering *lowering, uint32_t index) {
    const Function *function = lowering->selector->function;
    const Constraint *constraint = &lowering->constraints.items[index];
    AssemblyArgument *argument = &lowering->arguments[index];
    Subject subject = lowering->subjects[index];
    Value call = lowering->call;
    argument->position = lowering->operands.count;
    if (constraint->kind == CONSTRAINT_LABEL) {
        uint32_t count =
            opcode_of(function, call) == OP_CALLBR ? successor_count(function, block_of(function, call)) : 0;
        if (++lowering->next_label >= count) refuse(constraint);
        add_operand(lowering, block_operand(successor_block(lowering->selector, call, lowering->next_label)));
    } else if (constraint->is_indirect) {
        argument->is_memory = add_indirect_operand(lowering, constraint, subject.value, subject.type);
    } else if (constraint->kind == CONSTRAINT_OUTPUT) {
        add_register_output(lowering, constraint, (Output){.type = subject.type, .part = lowering->next_part});
        lowering->next_part += type_part_count(function, subject.type);
    } else {
        add_direct_input(lowering, constraint, subject, argument);
    }
    argument->is_pair = lowering->operands.count - argument->position == 2;
}

// An output that needs no copy is also there on the edges to the labels of `asm goto`.
static void deliver_output(Lowering *lowering, const Output *output) {
    Selector *selector = lowering->selector;
    const Function *function = selector->function;
    if (output->address.index) {
        Place place = place_of(selector, output->address, type_alignment(function->module, output->type));
        store_holder(lowering, output->holder, output->type, place);
        return;
    }
    Register first = result_register(selector, lowering->call, output->part);
    Holder result = {first, type_part_count(function, output->type) > 1 ? first + 1 : 0};
    unsigned own_class = class_of(lowering, output->holder.first);
    if ((own_class == ARM_CLASS_LOW ? ARM_CLASS_CORE : own_class) != class_of(lowering, first)) {
        emit_holder_copy(selector, result, output->holder);
        return;
    }
    forward_result(selector, lowering->call, output->part, output->holder.first);
    if (result.second) forward_result(selector, lowering->call, output->part + 1, output->holder.second);
}

static MachineInstruction *emit_assembly(Selector *selector, const Operand *operands, uint32_t count, String text,
                                         RegisterMask clobbers) {
    Module *module = selector->function->module;
    MachineInstruction *made = create_machine_instruction(selector->machine, MACHINE_INLINE_ASSEMBLY, operands, count);
    InlineAssembly record = {intern_string(module, text), .has_side_effects = true};
    made->call = NEW(selector->machine->arena, CallInfo);
    *made->call = (CallInfo){.clobbers = clobbers, .assembly = intern(module, &record, sizeof record)};
    return emit_machine_instruction(selector, made);
}

void emit_compiler_barrier(Selector *selector) {
    emit_assembly(selector, NULL, 0, STRING(""), 0);
}

static Subject *find_subjects(const Function *function, Value call, const ConstraintVector *constraints) {
    const Signature *signature = call_signature(function, call);
    Type result = signature->result.type;
    bool is_struct = type_kind(result) == KIND_STRUCT;
    Subject *subjects = NEW_ARRAY(function->scratch, Subject, constraints->count);
    uint32_t result_count = is_struct ? type_member_count(function->module, result) : !type_is_void(result);
    uint32_t results = 0, arguments = 0;
    FOR_EACH(constraint, constraints) {
        Subject *subject = &subjects[constraint - constraints->items];
        if (constraint->kind == CONSTRAINT_OUTPUT && !constraint->is_indirect) {
            if (results == result_count) refuse(constraint);
            subject->type = is_struct ? type_member(function->module, result, results).type : result;
            results++;
        } else if (constraint->kind <= CONSTRAINT_OUTPUT) {
            if (arguments == call_argument_count(function, call)) refuse(constraint);
            const Parameter *parameter = &signature->parameters[arguments];
            bool is_address = type_is_pointer(parameter->type) || SAME(parameter->type, TYPE_I32);
            if (constraint->is_indirect && !is_address) refuse(constraint);
            *subject = (Subject){constraint->is_indirect ? parameter->pointee : parameter->type,
                                 call_argument(function, call, arguments++)};
        }
    }
    if (results < result_count) fail_input("inline assembly has more results than output constraints");
    return subjects;
}

// An input that matches an output is judged by that output's constraint.
static bool suits_subject(const Lowering *lowering, uint32_t index) {
    const Constraint *own = &lowering->constraints.items[index];
    const Constraint *constraint = own->matched >= 0 ? &lowering->constraints.items[own->matched] : own;
    Subject subject = lowering->subjects[index];
    if (own->kind > CONSTRAINT_OUTPUT) return true;
    bool is_input = own->kind == CONSTRAINT_INPUT;
    if (!(is_input && own->is_indirect) && takes_register(lowering, constraint, subject.type)) return true;
    if (own->is_indirect) return constraint_accepts_memory(constraint);
    int64_t number;
    MachineConstant address;
    return is_input && (constraint_accepts_memory(own) || find_number(lowering, own, subject, &number) ||
                        find_address(lowering->selector->function, own, subject.value, &address));
}

// Takes the first alternative that suits all operands, or else the last.
static void read_constraints(Lowering *lowering, String text) {
    const Function *function = lowering->selector->function;
    for (unsigned alternative = 0;; alternative++) {
        lowering->constraints = parse_constraints(function->scratch, text, alternative);
        if (!alternative) lowering->subjects = find_subjects(function, lowering->call, &lowering->constraints);
        bool has_more = false, suits = true;
        FOR_EACH(constraint, &lowering->constraints) has_more |= constraint->has_more;
        for (uint32_t index = 0; has_more && index < lowering->constraints.count; index++)
            suits &= suits_subject(lowering, index);
        if (suits || alternative == MOST_ALTERNATIVES) return;
    }
}

// Also notes the registers that operands name, and the frame pointer, so that no pair is put there.
static RegisterMask find_clobbers(Lowering *lowering) {
    ArmSelector *own = arm_selector(lowering->selector);
    const ArmTarget *target = own->target;
    Register frame_pointer = arm_frame_pointer(&target->subtarget);
    RegisterMask clobbers = 0;
    lowering->taken = target->reserved | arm_register_units[frame_pointer];
    FOR_EACH(constraint, &lowering->constraints) {
        Type type = lowering->subjects[constraint - lowering->constraints.items].type;
        bool is_wide =
            constraint->reg && !type_is_void(type) && type_store_size(lowering->selector->function->module, type) > 4;
        RegisterMask units = held_units(constraint->reg, is_wide);
        own->names_frame_pointer |= (units & arm_register_units[frame_pointer]) != 0;
        lowering->taken |= units;
        if (constraint->kind == CONSTRAINT_CLOBBER) clobbers |= arm_register_units[constraint->reg];
    }
    return clobbers & ~target->reserved;
}

void select_inline_assembly(Selector *selector, Value call) {
    const Function *function = selector->function;
    const InlineAssembly *source = extra_data(function, operand(function, call, 0));
    String text = interned_string(function->module, source->text);
    Lowering lowering = {selector, call, .has_text = text.length};
    read_constraints(&lowering, interned_string(function->module, source->constraints));
    lowering.arguments = NEW_ARRAY(function->scratch, AssemblyArgument, lowering.constraints.count);
    RegisterMask clobbers = find_clobbers(&lowering);
    uint32_t count = 0;
    for (; count < lowering.constraints.count && lowering.constraints.items[count].kind != CONSTRAINT_CLOBBER; count++)
        add_constraint(&lowering, count);
    for (uint32_t index = count; index < lowering.constraints.count; index++)
        if (lowering.constraints.items[index].kind != CONSTRAINT_CLOBBER) refuse(&lowering.constraints.items[index]);

    text = resolve_assembly_text(function, call, text, lowering.arguments, count);
    emit_moves_out(selector, &lowering.inputs_moved);
    // The unwinder restores only the registers that a callee must save.
    bool is_invoked = opcode_of(function, call) == OP_INVOKE;
    if (is_invoked) clobbers |= ARM_CALLER_SAVED & ~arm_selector(selector)->target->reserved;
    clobbers &= ~lowering.outputs_moved.units;
    MachineInstruction *made =
        emit_assembly(selector, lowering.operands.items, lowering.operands.count, text, clobbers | ARM_FLAGS_UNIT);
    if (lowering.inputs_moved.count) keep_with_previous(made);
    if (is_invoked) made->call->landing_pad = successor_block(selector, call, 1);
    selector->machine->frame.has_calls |= source->aligns_stack || source->may_unwind;
    selector->machine->frame.calls_returns_twice |= returns_twice(function, call);
    emit_moves_in(selector, &lowering.outputs_moved);
    FOR_EACH(output, &lowering.outputs) deliver_output(&lowering, output);
    if (lowering.next_label && last_emitted(selector) != made)
        fail_input("an output of 'asm goto' must be in a register that the compiler chooses");
}
