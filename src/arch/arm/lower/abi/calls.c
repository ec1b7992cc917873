// The caller's side of a call: arguments in memory first, then one parallel move to the argument registers, the call,
// and one parallel move from the result registers.
#include "arch/arm/lower/neon/neon.h"
#include "arch/arm/lower/selection.h"
#include "codegen/select/prepare.h"
#include "ir/bottom_up.h"
#include "ir/techniques.h"

// A linker's veneer may stand between any caller and callee.
#define VENEER_CLOBBERS (ARM_CORE_BIT(ARM_R12) | ARM_CORE_BIT(ARM_LR) | ARM_FLAGS_UNIT)

void add_move(Moves *moves, Register physical, Register value) {
    ASSERT(moves->count < COUNT_OF(moves->items));
    moves->items[moves->count].physical = physical;
    moves->items[moves->count++].value = value;
    moves->units |= arm_register_units[physical];
}

void emit_moves_out(Selector *selector, const Moves *moves) {
    for (unsigned index = 0; index < moves->count; index++) {
        MachineInstruction *copy = emit_copy(selector, moves->items[index].physical, moves->items[index].value);
        if (index) keep_with_previous(copy);
    }
}

void emit_moves_in(Selector *selector, const Moves *moves) {
    for (unsigned index = 0; index < moves->count; index++)
        keep_with_previous(emit_copy(selector, moves->items[index].value, moves->items[index].physical));
}

static unsigned part_count(const ArmPiece *piece) {
    return piece->kind == ARM_PIECE_JOINED ? 2 : 1;
}

Register piece_register(Selector *selector, const ArmPiece *piece, Value value) {
    Register part = part_register(selector, value, piece->part);
    return piece->half ? as_register(selector, half_of(part, piece->half - 1U), ARM_CLASS_DOUBLE) : part;
}

bool is_piece_read(const Selector *selector, const ArmPiece *piece, Value value) {
    for (unsigned part = 0; part < part_count(piece); part++)
        if (is_part_read(selector, value, piece->part + part)) return true;
    return false;
}

// Half of a quad arrives in a register of its own, which deliver_piece then copies into place.
static Register piece_destination(Selector *selector, const ArmPiece *piece, Value value) {
    return piece->half ? new_register(selector, ARM_CLASS_DOUBLE) : result_register(selector, value, piece->part);
}

static void deliver_piece(Selector *selector, const ArmPiece *piece, Value value, Register arrived) {
    if (piece->half)
        emit_partial_copy(selector, half_of(result_register(selector, value, piece->part), piece->half - 1U),
                          use_of(arrived), piece->half == 1);
}

MachineInstruction *load_piece(Selector *selector, const ArmPiece *piece, Value value, Place from) {
    Register loaded = piece_destination(selector, piece, value);
    MachineInstruction *load = emit_load(selector, piece->type, loaded, from);
    deliver_piece(selector, piece, value, loaded);
    return piece->half ? NULL : load;
}

void send_piece(Selector *selector, Moves *moves, const ArmPiece *piece, Value value) {
    Register part = piece_register(selector, piece, value);
    if (piece->kind == ARM_PIECE_SPLIT) {
        Register low = new_core_register(selector), high = new_core_register(selector);
        EMIT(selector, ARM_VMOV_FROM_DOUBLE, definition_of(low), definition_of(high), use_of(part));
        add_move(moves, piece->reg, low);
        add_move(moves, piece->reg + 1U, high);
    } else if (piece->kind == ARM_PIECE_JOINED) {
        Register whole = new_register(selector, ARM_CLASS_DOUBLE);
        EMIT(selector, ARM_VMOV_TO_DOUBLE, definition_of(whole), use_of(part),
             use_of(part_register(selector, value, piece->part + 1)));
        add_move(moves, piece->reg, whole);
    } else {
        add_move(moves, piece->reg, part);
    }
}

static bool is_received(const Selector *selector, const ArmPiece *piece, Value value) {
    return piece->reg && piece->kind != ARM_PIECE_BYVAL && is_piece_read(selector, piece, value);
}

void receive_pieces(Selector *selector, Moves *moves, const ArmAssignment *assignment, Value first) {
    unsigned position = moves->count;
    FOR_EACH(piece, &assignment->pieces) {
        Value value = {first.index + piece->parameter};
        if (!is_received(selector, piece, value)) continue;
        bool is_plain = piece->kind == ARM_PIECE_PLAIN;
        add_move(moves, piece->reg,
                 is_plain ? result_register(selector, value, piece->part)
                          : new_register(selector, arm_class_of_register(piece->reg)));
        if (piece->kind == ARM_PIECE_SPLIT) add_move(moves, piece->reg + 1U, new_core_register(selector));
    }
    emit_moves_in(selector, moves);
    FOR_EACH(piece, &assignment->pieces) {
        Value value = {first.index + piece->parameter};
        if (!is_received(selector, piece, value)) continue;
        Operand part = definition_of(piece_destination(selector, piece, value));
        Operand moved = use_of(moves->items[position++].value);
        if (piece->kind == ARM_PIECE_SPLIT)
            EMIT(selector, ARM_VMOV_TO_DOUBLE, part, moved, use_of(moves->items[position++].value));
        else if (piece->kind == ARM_PIECE_JOINED)
            EMIT(selector, ARM_VMOV_FROM_DOUBLE, part, definition_of((Register)part.value + 1), moved);
        deliver_piece(selector, piece, value, (Register)part.value);
    }
}

static bool has_long_calls(Selector *selector) {
    return ARM_HAS(subtarget_of(selector), LONG_CALLS);
}

// Goes to `symbol`, or if that is null to the address in `target`.
static MachineInstruction *emit_transfer(Selector *selector, const Symbol *symbol, Register target, Moves *moves,
                                         bool is_tail) {
    if (symbol && (has_long_calls(selector) || (is_tail && is_thumb1(selector))))
        target = symbol_register(selector, symbol, 0);
    if (target && is_tail) add_move(moves, ARM_R12, target);
    emit_moves_out(selector, moves);
    MachineInstruction *made;
    if (target) {
        made = EMIT(selector, is_tail ? ARM_TAIL_CALL_REGISTER : ARM_BLX_REGISTER, use_of(is_tail ? ARM_R12 : target));
    } else {
        made = EMIT(selector, is_tail ? ARM_TAIL_CALL : ARM_BL,
                    constant_operand(selector->machine, OPERAND_EXPRESSION, (MachineConstant){symbol}));
    }
    if (moves->count) keep_with_previous(made);
    selector->machine->frame.has_calls |= !is_tail;
    made->call = NEW(selector->machine->arena, CallInfo);
    *made->call = (CallInfo){.reads = moves->units, .clobbers = ARM_CALLER_SAVED, .callee = symbol};
    return made;
}

static Symbol *runtime_symbol(Module *module, const char *name) {
    return declare_function(module, string_from(name),
                            simple_signature(module, TYPE_VOID, NULL, 0, (FunctionAttributes){0}));
}

Register emit_runtime_call(Selector *selector, const char *name, const Register *arguments, unsigned count,
                           RegisterMask clobbers) {
    Moves moves = {0};
    for (unsigned index = 0; index < count; index++) add_move(&moves, ARM_R0 + index, arguments[index]);
    CallInfo *info = emit_transfer(selector, runtime_symbol(selector->function->module, name), 0, &moves, false)->call;
    info->results = ARM_CORE_BIT(ARM_R0);
    info->clobbers = clobbers | info->results | VENEER_CLOBBERS;
    info->function_flags = FUNCTION_NOUNWIND;
    Register result = new_core_register(selector);
    keep_with_previous(emit_copy(selector, result, ARM_R0));
    return result;
}

static RegisterMask assigned_units(const ArmAssignment *assignment) {
    RegisterMask units = 0;
    FOR_EACH(piece, &assignment->pieces)
        units |=
            arm_register_units[piece->reg] | (piece->kind == ARM_PIECE_SPLIT ? arm_register_units[piece->reg + 1] : 0);
    return units;
}

static bool is_same_place(const ArmPiece *one, const ArmPiece *other) {
    return one->reg == other->reg && one->kind == other->kind && one->offset == other->offset &&
           one->size == other->size;
}

static bool returns_alike(const ArmAssignment *own, const ArmAssignment *results) {
    if (own->is_in_memory != results->is_in_memory || own->pieces.count > results->pieces.count) return false;
    if (own->is_in_memory && own->pieces.count != results->pieces.count) return false;
    for (uint32_t index = 0; index < own->pieces.count; index++)
        if (!is_same_place(&own->pieces.items[index], &results->pieces.items[index])) return false;
    return true;
}

// The function that a call goes to by name, or null.
static Symbol *named_target(const Function *function, Value call) {
    Value callee = operand(function, call, 0);
    if (opcode_of(function, callee) != OP_GLOBAL || global_offset(function, callee)) return NULL;
    Symbol *symbol = global_symbol(function, callee);
    return symbol->kind == SYMBOL_VARIABLE ? NULL : symbol;
}

// The position of the resident parameter, or the count if there is none.
static uint32_t resident_position(const Signature *signature) {
    uint32_t position = 0;
    while (position < signature->count && !(signature->parameters[position].flags & PARAMETER_RESIDENT)) position++;
    return position;
}

// The signature that says where the arguments go.
static const Signature *passing_signature(const Function *function, Value call) {
    const Symbol *callee = direct_callee(function, call);
    const Signature *written = call_signature(function, call);
    if (!callee || callee->signature == written) return written;
    return resident_position(callee->signature) < callee->signature->count ? callee->signature : written;
}

// An epilogue leaves the resident register as the function found it.
static bool survives_epilogue(const Function *function, Value argument) {
    const Signature *own = function->symbol->signature;
    return resident_position(own) < own->count && SAME(argument, argument_value(resident_position(own)));
}

// The argument stays in its register, so it is an operand of the call and no part of the parallel move.
static void add_resident_operand(Selector *selector, MachineInstruction *call, Register resident) {
    McInstruction *mc = &call->mc;
    size_t size = mc->operand_count * sizeof(Operand);
    mc->operands = arena_grow(selector->machine->arena, mc->operands, size, size + sizeof(Operand));
    mc->operands[mc->operand_count++] = use_of(resident);
}

bool is_possible_tail_call(const Function *function, Value call) {
    const ArmTarget *target = arm_target(function->target);
    const Signature *signature = passing_signature(function, call), *own = function->symbol->signature;
    const Symbol *callee = named_target(function, call);
    bool is_forced = is_must_tail_call(function, call);
    if (target->interrupt || target->realigns_stack || own->attributes.stack_alignment) return false;
    // A linker turns a call of an undefined weak function into nothing, but not a jump.
    if (!is_forced && (target->avoids_tail_calls || arm_is_thumb1(&target->subtarget) ||
                       (callee && callee->linkage == LINKAGE_EXTERN_WEAK)))
        return false;
    ArmAssignment results = arm_assign_results(function, signature), own_results = arm_assign_results(function, own);
    if (!returns_alike(&own_results, &results)) return false;
    ArmAssignment arguments = arm_assign_parameters(function, signature, results.is_in_memory);
    FOR_EACH(piece, &arguments.pieces)
        if ((piece->kind == ARM_PIECE_BYVAL && !is_forced) || piece->reg == ARM_R12 ||
            (piece->reg == ARM_RESIDENT_REGISTER &&
             !survives_epilogue(function, call_argument(function, call, piece->parameter))))
            return false;
    if (!arguments.memory_size) return true;
    return (is_forced || function->goal == GOAL_SPEED) &&
           arguments.memory_size <= arm_assign_parameters(function, own, own_results.is_in_memory).memory_size;
}

// Where each byval argument is, by parameter. A tail call may overwrite the originals, so it takes copies.
static Place *find_byval_sources(Selector *selector, Value call, const ArmAssignment *arguments, bool is_tail) {
    const Function *function = selector->function;
    const Signature *signature = call_signature(function, call);
    Place *sources = NULL;
    FOR_EACH(piece, &arguments->pieces) {
        if (piece->kind != ARM_PIECE_BYVAL) continue;
        if (!sources) sources = NEW_ARRAY(function->scratch, Place, signature->count);
        Place *source = &sources[piece->parameter];
        *source = place_of(selector, call_argument(function, call, piece->parameter),
                           MAX(signature->parameters[piece->parameter].alignment, 1));
        if (!is_tail) continue;
        Place copy = {create_frame_slot(selector->machine, (FrameSlot){SLOT_LOCAL, piece->size, 4}), 0, 4};
        emit_block_copy(selector, copy, *source, piece->size);
        *source = copy;
    }
    return sources;
}

// The area for stack arguments: the function's own for a tail call.
static Place argument_area(Selector *selector, uint32_t size, bool is_tail) {
    Frame *frame = &selector->machine->frame;
    if (is_tail) {
        arm_selector(selector)->overwrites_arguments = true;
        return (Place){create_frame_slot(selector->machine, (FrameSlot){SLOT_INCOMING, size, 8}), 0, 8};
    }
    frame->outgoing_size = MAX(frame->outgoing_size, (uint32_t)align_up(size, 8));
    return (Place){use_of(ARM_SP), 0, 8};
}

static void store_arguments(Selector *selector, Value call, const ArmAssignment *arguments, const Place *sources,
                            Place area) {
    const Function *function = selector->function;
    FOR_EACH(piece, &arguments->pieces) {
        uint32_t in_registers = 4U * piece->register_count;
        if (piece->kind == ARM_PIECE_BYVAL && piece->size > in_registers) {
            emit_block_copy(selector, place_at(area, piece->offset), place_at(sources[piece->parameter], in_registers),
                            piece->size - in_registers);
        }
    }
    FOR_EACH(piece, &arguments->pieces) {
        if (piece->reg || piece->kind == ARM_PIECE_BYVAL) continue;
        Register part = piece_register(selector, piece, call_argument(function, call, piece->parameter));
        emit_store(selector, piece->type, part, place_at(area, piece->offset));
    }
}

static void send_arguments(Selector *selector, Moves *moves, Value call, const ArmAssignment *arguments,
                           const Place *sources) {
    FOR_EACH(piece, &arguments->pieces) {
        if (!piece->reg || piece->reg == ARM_RESIDENT_REGISTER) continue;
        if (piece->kind != ARM_PIECE_BYVAL) {
            send_piece(selector, moves, piece, call_argument(selector->function, call, piece->parameter));
            continue;
        }
        Place source = sources[piece->parameter];
        for (uint32_t word = 0; word < piece->register_count; word++) {
            add_move(moves, piece->reg + word,
                     emit_partial_load(selector, place_at(source, 4 * word), MIN(piece->size - 4 * word, 4)));
        }
    }
}

// The unnamed arguments that are on the stack stay there, and the others are in the registers after the named ones.
static void forward_unnamed_arguments(Selector *selector, Moves *moves, const ArmAssignment *named) {
    Register *unnamed = arm_selector(selector)->unnamed_arguments;
    for (uint32_t number = named->core_count; number < 4; number++) {
        if (!unnamed[number]) unnamed[number] = new_core_register(selector);
        add_move(moves, ARM_R0 + number, unnamed[number]);
    }
}

// A call of an exported function may go elsewhere, even beside its definition: lld's --wrap redirects it.
static RegisterMask callee_clobbers(const Function *function, const Symbol *callee) {
    bool is_known = callee && callee->kind == SYMBOL_FUNCTION && function->goal != GOAL_NONE &&
                    symbol_is_local(callee) && await_symbol(function, callee) && callee->machine_code &&
                    uses_technique(function->module, TECHNIQUE_EXACT_CLOBBERS);
    return is_known ? (callee->machine_code->clobbers & ARM_CALLER_SAVED) | VENEER_CLOBBERS : ARM_CALLER_SAVED;
}

// A callee that LLVM compiled stores each quad with an instruction that needs 16-byte alignment.
static Operand result_slot(Selector *selector, const ArmAssignment *results) {
    FrameSlot slot = {SLOT_LOCAL, results->memory_size, 8};
    FOR_EACH(piece, &results->pieces)
        if (piece->half) slot.alignment = 16;
    return create_frame_slot(selector->machine, slot);
}

static void receive_results(Selector *selector, Value call, const ArmAssignment *results, Operand slot) {
    if (!results->is_in_memory) {
        receive_pieces(selector, &(Moves){0}, results, call);
        return;
    }
    FOR_EACH(piece, &results->pieces) {
        if (is_piece_read(selector, piece, call))
            load_piece(selector, piece, call, place_at((Place){slot, 0, 8}, piece->offset));
    }
}

void select_call(Selector *selector, Value call) {
    const Function *function = selector->function;
    const Signature *signature = call_signature(function, call);
    if (signature->attributes.strings.index && !direct_callee(function, call) &&
        string_attribute(function->module, &signature->attributes, STRING("cmse_nonsecure_call")).data)
        fail_input("TrustZone (cmse_nonsecure_call) is not supported");
    bool is_tail = is_part_of_tail_call(function, call);
    signature = passing_signature(function, call);
    bool is_forced = is_must_tail_call(function, call);
    if (is_forced && !is_tail) fail_input("this musttail call cannot be made without keeping the caller's frame");
    ArmAssignment results = arm_assign_results(function, signature);
    ArmAssignment arguments = arm_assign_parameters(function, signature, results.is_in_memory);
    const Place *sources = find_byval_sources(selector, call, &arguments, is_tail);
    if (arguments.memory_size)
        store_arguments(selector, call, &arguments, sources, argument_area(selector, arguments.memory_size, is_tail));
    Moves moves = {0};
    Operand slot = {0};
    if (results.is_in_memory && !is_tail) slot = result_slot(selector, &results);
    if (results.is_in_memory)
        add_move(&moves, ARM_R0,
                 is_tail ? arm_selector(selector)->result_address : frame_address_register(selector, slot, 0));
    send_arguments(selector, &moves, call, &arguments, sources);
    if (is_forced && function->symbol->signature->is_variadic) forward_unnamed_arguments(selector, &moves, &arguments);

    const Symbol *callee = named_target(function, call);
    Register target = callee ? 0 : value_register(selector, operand(function, call, 0));
    uint32_t position = resident_position(signature);
    Register resident = position < signature->count && !is_tail ? new_register(selector, ARM_CLASS_RESIDENT) : 0;
    if (resident) emit_copy(selector, resident, value_register(selector, call_argument(function, call, position)));
    MachineInstruction *made = emit_transfer(selector, callee, target, &moves, is_tail);
    if (resident) add_resident_operand(selector, made, resident);
    CallInfo *info = made->call;
    info->results = assigned_units(&results);
    info->clobbers = callee_clobbers(function, callee) | info->results;
    info->function_flags = call_effects(function, call).flags;
    // A call that may not become a jump must stay where it is when code is shared, too.
    if (instruction_of(function, call)->flags & FLAG_NO_TAIL) info->function_flags |= FUNCTION_NOMERGE;
    selector->machine->frame.calls_returns_twice |= (info->function_flags & FUNCTION_RETURNS_TWICE) != 0;
    if (opcode_of(function, call) == OP_INVOKE) info->landing_pad = successor_block(selector, call, 1);
    if (!is_tail) receive_results(selector, call, &results, slot);
}
