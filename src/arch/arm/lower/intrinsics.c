// The intrinsics that concern the frame, rounding and exceptions, and stack objects of variable size.
#include "ir/intrinsics.h"

#include "arch/arm/lower/neon/neon.h"
#include "arch/arm/lower/selection.h"
#include "ir/metadata.h"

enum { ROUNDING_SHIFT = 22 };

static Register copy_of(Selector *selector, Register physical) {
    Register copy = new_core_register(selector);
    emit_copy(selector, copy, physical);
    return copy;
}

static Register load_word(Selector *selector, Register base, int32_t offset) {
    Register word = new_core_register(selector);
    emit_load(selector, TYPE_I32, word, (Place){use_of(base), offset, 4});
    return word;
}

// The bytes kept for stack arguments, which are known only when all calls have been selected.
static Register outgoing_size_register(Selector *selector) {
    Register size = new_core_register(selector);
    vector_push(selector->function->scratch, &arm_selector(selector)->outgoing_adjustments,
                EMIT(selector, ARM_LOAD_CONSTANT, definition_of(size), immediate_operand(0)));
    return size;
}

// The area for stack arguments stays at the stack pointer, so the object begins above it.
void select_dynamic_alloca(Selector *selector, Value alloca) {
    const Function *function = selector->function;
    Operand alignment = immediate_operand(MAX(instruction_of(function, alloca)->detail, 3));
    if (alignment.value > 30) fail_input("an alignment of 2 GiB or more is too large for the stack");
    Operand outgoing = use_of(outgoing_size_register(selector));
    Register top = emit_operation(selector, ARM_ADD_REGISTER, copy_of(selector, ARM_SP), outgoing);
    Register start =
        emit_operation(selector, ARM_SUB_REGISTER, top, value_operand(selector, operand(function, alloca, 0)));
    start = emit_operation(selector, ARM_LSR_IMMEDIATE, start, alignment);
    start = emit_operation(selector, ARM_LSL_IMMEDIATE, start, alignment);
    emit_copy(selector, ARM_SP, emit_operation(selector, ARM_SUB_REGISTER, start, outgoing));
    forward_result(selector, alloca, 0, start);
    selector->machine->frame.has_variable_size = true;
}

// A frame record holds the caller's frame pointer, and then the return address.
static Register frame_at_depth(Selector *selector, uint64_t depth) {
    if (depth > UINT8_MAX) fail_input("a frame more than 255 calls up cannot be reached");
    if (function_has(selector->function, FUNCTION_NAKED)) fail_input("a naked function has no frame record to read");
    selector->machine->frame.needs_frame_pointer = true;
    Register frame = copy_of(selector, arm_frame_pointer(subtarget_of(selector)));
    while (depth--) frame = load_word(selector, frame, 0);
    return frame;
}

static Register return_address(Selector *selector, uint64_t depth) {
    if (depth) return load_word(selector, frame_at_depth(selector, depth), 4);
    ArmSelector *own = arm_selector(selector);
    if (!own->return_address) own->return_address = new_core_register(selector);
    return own->return_address;
}

// Of the core registers, only those that the allocator leaves alone can be named.
static void access_named_register(Selector *selector, Value call) {
    const Function *function = selector->function;
    Metadata node = {instruction_of(function, call_argument(function, call, 0))->extra};
    String written = metadata_string(function->module, metadata_operand(function->module, node, 0));
    String name = string_split(&written, '\0');
    bool is_r9 = string_is(name, "r9") && ARM_HAS(subtarget_of(selector), RESERVE_R9);
    Register named = is_r9 ? ARM_R9 : ARM_SP;
    Value word = call_argument_count(function, call) > 1 ? call_argument(function, call, 1) : call;
    if (!SAME(type_of(function, word), TYPE_I32))
        fail_input("the register '%.*s' can be accessed by name only as an i32", STRING_ARGUMENTS(name));
    if (!is_r9 && !string_is(name, "sp") && !string_is(name, "r13"))
        select_special_register(selector, call, name, word);
    else if (!SAME(word, call))
        emit_copy(selector, named, value_register(selector, word));
    else
        emit_copy(selector, result_register(selector, call, 0), named);
}

static void select_prefetch(Selector *selector, Value call) {
    const Function *function = selector->function;
    const ArmSubtarget *subtarget = subtarget_of(selector);
    bool writes = !is_zero_constant(function, call_argument(function, call, 1));
    unsigned opcode = is_zero_constant(function, call_argument(function, call, 3)) ? ARM_PLI_IMMEDIATE
                      : writes                                                     ? ARM_PLDW_IMMEDIATE
                                                                                   : ARM_PLD_IMMEDIATE;
    if (is_thumb1(selector) || arm_opcode_info[opcode].features & ~subtarget->features) return;
    Place place = place_of(selector, call_argument(function, call, 0), 1);
    if (place.base.kind != OPERAND_REGISTER || !arm_is_access_offset(subtarget, TYPE_I8, false, place.offset))
        place = (Place){use_of(place_register(selector, place))};
    EMIT(selector, opcode, place.base, immediate_operand(place.offset));
}

// The hardware numbers the rounding modes one below C, cyclically.
static Register rounding_mode(Selector *selector) {
    if (!arm_uses_vfp(subtarget_of(selector))) return number_register(selector, 1);
    Register status = new_core_register(selector);
    EMIT(selector, ARM_VMRS, definition_of(status), immediate_operand(FPSCR));
    status = emit_operation(selector, ARM_ADD_IMMEDIATE, status, immediate_operand(1 << ROUNDING_SHIFT));
    status = emit_operation(selector, ARM_LSR_IMMEDIATE, status, immediate_operand(ROUNDING_SHIFT));
    return emit_operation(selector, ARM_AND_IMMEDIATE, status, immediate_operand(3));
}

static void set_rounding_mode(Selector *selector, Register mode) {
    if (!arm_uses_vfp(subtarget_of(selector))) fail_input("llvm.set.rounding needs a floating-point unit");
    Register status = new_core_register(selector);
    EMIT(selector, ARM_VMRS, definition_of(status), immediate_operand(FPSCR));
    status = emit_operation(selector, ARM_BIC_IMMEDIATE, status, immediate_operand(3 << ROUNDING_SHIFT));
    mode = emit_operation(selector, ARM_SUB_IMMEDIATE, mode, immediate_operand(1));
    mode = emit_operation(selector, ARM_AND_IMMEDIATE, mode, immediate_operand(3));
    mode = emit_operation(selector, ARM_LSL_IMMEDIATE, mode, immediate_operand(ROUNDING_SHIFT));
    EMIT(selector, ARM_VMSR, immediate_operand(FPSCR),
         use_of(emit_operation(selector, ARM_ORR_REGISTER, status, use_of(mode))));
}

static Register type_selector(Selector *selector, Value type) {
    const Function *function = selector->function;
    if (opcode_of(function, type) != OP_GLOBAL && !is_zero_constant(function, type))
        fail_input("llvm.eh.typeid.for needs a global variable or null");
    Symbol *symbol = opcode_of(function, type) == OP_GLOBAL ? global_symbol(function, type) : NULL;
    return number_register(selector, caught_type_selector(selector->machine, symbol));
}

static Register entry_stack_pointer(Selector *selector) {
    return frame_address_register(selector, create_frame_slot(selector->machine, (FrameSlot){SLOT_INCOMING, 0, 8}), 0);
}

// The register with the result of an intrinsic that gives one word, or 0 if this is no such intrinsic.
static Register select_query(Selector *selector, Value call, Value first) {
    const Function *function = selector->function;
    switch (called_intrinsic(function, call)) {
    case INTRINSIC_STACKSAVE: return copy_of(selector, ARM_SP);
    case INTRINSIC_FRAMEADDRESS: return frame_at_depth(selector, constant_bits(function, first));
    case INTRINSIC_RETURNADDRESS: return return_address(selector, constant_bits(function, first));
    case INTRINSIC_EH_DWARF_CFA:
        if (!is_zero_constant(function, first)) fail_input("llvm.eh.dwarf.cfa with an offset is not supported");
        return entry_stack_pointer(selector);
    case INTRINSIC_SPONENTRY: return entry_stack_pointer(selector);
    case INTRINSIC_THREAD_POINTER: return thread_pointer_register(selector);
    case INTRINSIC_THREADLOCAL_ADDRESS: return thread_local_register(selector, call);
    case INTRINSIC_EH_TYPEID_FOR: return type_selector(selector, first);
    case INTRINSIC_GET_ROUNDING:
    case INTRINSIC_FLT_ROUNDS: return rounding_mode(selector);
    default: return 0;
    }
}

// -ftrap-function names a routine to call instead. It gets the sanitizer's `kind`, if there is one.
static void select_trap(Selector *selector, Value call, Value kind) {
    const Function *function = selector->function;
    String name =
        string_attribute(function->module, &call_signature(function, call)->attributes, STRING("trap-func-name"));
    if (name.length) {
        Register argument = kind.index ? value_register(selector, kind) : 0;
        emit_runtime_call(selector, name.data, &argument, argument != 0, ARM_CALLER_SAVED);
    } else if (called_intrinsic(function, call) == INTRINSIC_DEBUGTRAP) {
        EMIT(selector, ARM_BKPT, immediate_operand(0));
    } else {
        emit_arm(selector, ARM_TRAP, 0, NULL, 0);
    }
}

void select_intrinsic(Selector *selector, Value call) {
    const Function *function = selector->function;
    Value first = call_argument_count(function, call) ? call_argument(function, call, 0) : NO_VALUE;
    Register result = select_query(selector, call, first);
    if (result) {
        forward_result(selector, call, 0, result);
        return;
    }
    switch (called_intrinsic(function, call)) {
    case INTRINSIC_VA_START:
        emit_store(selector, TYPE_I32, variadic_arguments_register(selector), place_of(selector, first, 4));
        break;
    case INTRINSIC_STACKRESTORE:
        emit_copy(selector, ARM_SP, value_register(selector, first));
        selector->machine->frame.has_variable_size = true;
        break;
    case INTRINSIC_READ_REGISTER:
    case INTRINSIC_READ_VOLATILE_REGISTER:
    case INTRINSIC_WRITE_REGISTER: access_named_register(selector, call); break;
    case INTRINSIC_READCYCLECOUNTER:
        for (uint32_t part = 0; part < 2; part++) forward_result(selector, call, part, number_register(selector, 0));
        break;
    case INTRINSIC_SET_ROUNDING: set_rounding_mode(selector, value_register(selector, first)); break;
    case INTRINSIC_EH_UNWIND_INIT: selector->machine->frame.saves_all = true; break;
    case INTRINSIC_PREFETCH: select_prefetch(selector, call); break;
    case INTRINSIC_TRAP:
    case INTRINSIC_UBSANTRAP:
    case INTRINSIC_DEBUGTRAP: select_trap(selector, call, first); break;
    case INTRINSIC_TARGET:
        if (!select_neon_intrinsic(selector, call)) select_target_intrinsic(selector, call);
        break;
    default: fail_input("the intrinsic '%s' is not supported", direct_callee(function, call)->name.data);
    }
}
