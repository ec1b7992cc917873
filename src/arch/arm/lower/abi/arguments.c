// The callee's side of a call: incoming arguments, variadic ones, returns, and the values that unwinding delivers.
#include "arch/arm/lower/selection.h"
#include "codegen/legalize/legalize.h"
#include "codegen/select/prepare.h"

static Operand incoming_slot(Selector *selector, int32_t offset, uint32_t size) {
    uint32_t alignment = (uint32_t)alignment_at_offset(8, (uint32_t)offset);
    return create_frame_slot(selector->machine, (FrameSlot){SLOT_INCOMING, size, alignment, offset});
}

// Has the prologue push the argument registers from `first` up, so that they join the stack arguments. Returns the
// offset of the first.
static int32_t save_argument_registers(Selector *selector, Register first) {
    Frame *frame = &selector->machine->frame;
    uint32_t size = 4 * (ARM_R4 - first);
    frame->argument_save_size = MAX(frame->argument_save_size, size);
    return -(int32_t)size;
}

void assign_parameters(Selector *selector) {
    ArmSelector *own = arm_selector(selector);
    const Function *function = selector->function;
    own->results = arm_assign_results(function, function->symbol->signature);
    own->parameters = arm_assign_parameters(function, function->symbol->signature, own->results.is_in_memory);
    if (own->results.is_in_memory) own->result_address = new_core_register(selector);
    FOR_EACH(piece, &own->parameters.pieces) {
        Value argument = argument_value(piece->parameter);
        if (piece->kind != ARM_PIECE_BYVAL || !use_count(function, argument)) continue;
        int32_t offset = piece->reg ? save_argument_registers(selector, piece->reg) : (int32_t)piece->offset;
        Operand slot = incoming_slot(selector, offset, piece->size);
        *integer_map_slot(function->scratch, &own->slots, argument.index) = (uint32_t)slot.value + 1;
        forward_result(selector, argument, 0, frame_address_register(selector, slot, 0));
    }
}

Register variadic_arguments_register(Selector *selector) {
    const ArmAssignment *parameters = &arm_selector(selector)->parameters;
    if (!selector->function->symbol->signature->is_variadic)
        fail_input("va_start is used in a function that is not variadic");
    int32_t offset = parameters->core_count < 4 ? save_argument_registers(selector, ARM_R0 + parameters->core_count)
                                                : (int32_t)parameters->memory_size;
    return frame_address_register(selector, incoming_slot(selector, offset, 4), 0);
}

// An argument that stays where it is can be loaded again at will, so one with a single user is loaded only there.
static void load_argument(Selector *selector, const ArmPiece *piece) {
    Value argument = argument_value(piece->parameter);
    Operand slot = incoming_slot(selector, (int32_t)piece->offset, type_width(piece->type) / 8);
    MachineInstruction *load =
        load_piece(selector, piece, argument, place_at((Place){slot, -(int32_t)piece->offset, 8}, piece->offset));
    if (!load || arm_selector(selector)->overwrites_arguments) return;
    load->mc.attributes |= ATTRIBUTE_INVARIANT;
    if (use_count(selector->function, argument) > 1) return;
    remove_machine_instruction(selector->block, load);
    uint64_t key = UINT64_MAX - (uint32_t)slot.value;
    forward_result(selector, argument, piece->part,
                   add_recipe(selector, key, register_class_of(piece->type), (Recipe){load, 2, 2}));
}

void select_arguments(Selector *selector) {
    ArmSelector *own = arm_selector(selector);
    Moves moves = {0};
    if (own->result_address) add_move(&moves, ARM_R0, own->result_address);
    if (own->return_address) add_move(&moves, ARM_LR, own->return_address);
    for (uint32_t number = own->parameters.core_count; number < COUNT_OF(own->unnamed_arguments); number++)
        if (own->unnamed_arguments[number]) add_move(&moves, ARM_R0 + number, own->unnamed_arguments[number]);
    receive_pieces(selector, &moves, &own->parameters, argument_value(0));
    uint32_t saved_count = selector->machine->frame.argument_save_size / 4;
    selector->block->live_in = moves.units | low_mask(saved_count) << (4 - saved_count);
    FOR_EACH(piece, &own->parameters.pieces) {
        if (!piece->reg && piece->kind != ARM_PIECE_BYVAL &&
            is_piece_read(selector, piece, argument_value(piece->parameter)))
            load_argument(selector, piece);
    }
}

// A debugger computes with words, so a wider register has no entry value.
Where lasting_place(const Selector *selector, Value value, uint32_t part) {
    const ArmSelector *own = (const ArmSelector *)selector;
    uint32_t slot = integer_map_get(&own->slots, value.index);
    if (slot) return (Where){WHERE_FRAME_ADDRESS, slot - 1};
    if (opcode_of(selector->function, value) != OP_ARGUMENT) return (Where){0};
    FOR_EACH(piece, &own->parameters.pieces) {
        if (!SAME(argument_value(piece->parameter), value) || piece->part != part || piece->kind != ARM_PIECE_PLAIN)
            continue;
        if (!piece->reg && !own->overwrites_arguments) return (Where){WHERE_INCOMING, piece->offset};
        if (piece->reg && piece->reg < ARM_D0) return (Where){WHERE_ENTRY_VALUE, piece->reg};
    }
    return (Where){0};
}

void select_return(Selector *selector, Value leaving) {
    const ArmSelector *own = arm_selector(selector);
    const Function *function = selector->function;
    if (is_part_of_tail_call(function, leaving)) return;
    Moves moves = {0};
    FOR_EACH(piece, &own->results.pieces) {
        Value value = operand(function, leaving, 0);
        if (piece->reg)
            send_piece(selector, &moves, piece, value);
        else
            emit_store(selector, piece->type, piece_register(selector, piece, value),
                       place_at((Place){use_of(own->result_address), 0, 4}, piece->offset));
    }
    emit_moves_out(selector, &moves);
    MachineInstruction *made = emit_arm(selector, ARM_RETURN, 0, NULL, 0);
    made->call = NEW(selector->machine->arena, CallInfo);
    made->call->reads = moves.units;
}

// The personality routine leaves the exception in r0 and its selector in r1.
void select_landing_pad(Selector *selector, Value landing_pad) {
    Moves moves = {0};
    uint32_t count = type_part_count(selector->function, type_of(selector->function, landing_pad));
    for (uint32_t part = 0; part < count; part++) {
        if (!is_part_read(selector, landing_pad, part)) continue;
        Register result = result_register(selector, landing_pad, part);
        if (part > 1 || !is_core_register(selector, result))
            fail_input("a landingpad receives only a pointer and an i32");
        add_move(&moves, ARM_R0 + part, result);
    }
    emit_moves_in(selector, &moves);
    selector->block->live_in = moves.units;
    selector->block->is_landing_pad = true;
    selector->block->landing_pad = landing_pad;
}
