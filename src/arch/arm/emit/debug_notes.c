// Notes what a debugger must know of each instruction of a finished function. The state of the frame is found by
// running the stack pointer through the blocks, so it stays right whatever late passes do to prologues and epilogues.
#include "arch/arm/emit/debug_notes.h"

#include "arch/arm/passes/liveness.h"
#include "codegen/debug/scopes.h"
#include "codegen/debug/track.h"
#include "ir/annotations.h"
#include "ir/metadata.h"

enum { FRAME_CODE = ATTRIBUTE_FRAME_SETUP | ATTRIBUTE_FRAME_TEARDOWN };

static uint8_t register_at(const MachineInstruction *instruction, unsigned position) {
    return (uint8_t)arm_operand(instruction, position);
}

// A constant, or an address in the frame.
static WhereKind kind_made_by(const MachineFunction *function, const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    if (mc->opcode == ARM_MOV_IMMEDIATE && mc->operands[1].kind == OPERAND_IMMEDIATE) return WHERE_CONSTANT;
    bool is_address = mc->opcode == ARM_ADD_IMMEDIATE && arm_operand(instruction, 1) == function->frame.base &&
                      mc->operands[2].kind == OPERAND_IMMEDIATE && !(mc->attributes & FRAME_CODE);
    return is_address ? WHERE_FRAME_ADDRESS : WHERE_UNKNOWN;
}

// An addition of a constant in place, also by a load or store that updates its base.
static void find_step(const MachineInstruction *instruction, DebugEffect *effect) {
    const OpcodeInfo *info = arm_info(instruction);
    const McInstruction *mc = &instruction->mc;
    unsigned count = info->operand_count;
    if (count < 3 || mc->condition || mc->operands[count - 1].kind != OPERAND_IMMEDIATE) return;
    bool adds = (mc->opcode == ARM_ADD_IMMEDIATE || mc->opcode == ARM_SUB_IMMEDIATE) &&
                arm_operand(instruction, 0) == arm_operand(instruction, 1);
    bool updates = info->properties & PROPERTY_WRITEBACK && info->operands[count - 1].type == ARM_TYPE_OFFSET;
    int32_t amount = mc->operands[count - 1].value;
    if (!(adds || updates) || amount > INT16_MAX || amount < -INT16_MAX) return;
    effect->stepped = register_at(instruction, count - 2);
    effect->step = (int16_t)(mc->opcode == ARM_SUB_IMMEDIATE ? -amount : amount);
}

// A store of several registers at the frame's base. A pair of them may be a spill.
static void describe_stored_list(const MachineInstruction *instruction, DebugEffect *effect) {
    const McInstruction *mc = &instruction->mc;
    uint32_t list = arm_operand(instruction, 1);
    effect->stored_size = 4 * count_ones(list);
    effect->is_spill =
        mc->opcode == ARM_STM && count_ones(list) == 2 && mc->attributes & ATTRIBUTE_SPILL && !mc->condition;
    effect->source = effect->is_spill ? ARM_R0 + count_trailing_zeros(list) : 0;
    effect->second = effect->is_spill ? ARM_R0 + bit_length(list) - 1 : 0;
}

static void describe_frame_access(const MachineFunction *function, const MachineInstruction *instruction,
                                  DebugEffect *effect) {
    const OpcodeInfo *info = arm_info(instruction);
    const McInstruction *mc = &instruction->mc;
    unsigned count = info->operand_count;
    if (count < 3 || info->operands[count - 1].type != ARM_TYPE_OFFSET ||
        arm_operand(instruction, count - 2) != function->frame.base || info->properties & PROPERTY_WRITEBACK)
        return;
    effect->offset = mc->operands[count - 1].value;
    effect->stored_size = info->properties & PROPERTY_STORES ? info->access_size : 0;
    if (!(mc->attributes & ATTRIBUTE_SPILL) || mc->condition || info->access_size < 4) return;
    effect->is_spill = effect->stored_size;
    effect->is_reload = !effect->is_spill;
    effect->second = count == 4 ? register_at(instruction, 1) : 0;
    *(effect->is_spill ? &effect->source : &effect->destination) = register_at(instruction, 0);
}

static DebugEffect effect_of(const MachineFunction *function, const MachineInstruction *instruction) {
    DebugEffect effect = {arm_effects(function, instruction).writes.registers};
    const OpcodeInfo *info = arm_info(instruction);
    const McInstruction *mc = &instruction->mc;
    unsigned opcode = mc->opcode;
    if (instruction->call) {
        effect.is_tail_call = opcode == ARM_TAIL_CALL || opcode == ARM_TAIL_CALL_REGISTER;
        effect.is_call = effect.is_tail_call || info->properties & PROPERTY_CALL;
        return effect;
    }
    bool is_move = opcode == ARM_MOV_REGISTER || opcode == ARM_VMOV_F32 || opcode == ARM_VMOV_F64 ||
                   opcode == ARM_VMOV_TO_SINGLE || opcode == ARM_VMOV_FROM_SINGLE;
    if (is_move && !mc->condition)
        return (DebugEffect){effect.written, register_at(instruction, 1), register_at(instruction, 0)};

    WhereKind made = mc->condition ? WHERE_UNKNOWN : kind_made_by(function, instruction);
    if (made)
        return (DebugEffect){effect.written, .destination = register_at(instruction, 0), .made = (uint8_t)made,
                             .offset = mc->operands[made == WHERE_CONSTANT ? 1 : 2].value};

    find_step(instruction, &effect);
    if ((opcode == ARM_STM || opcode == ARM_VSTM_F32) && arm_operand(instruction, 0) == function->frame.base)
        describe_stored_list(instruction, &effect);
    else
        describe_frame_access(function, instruction, &effect);
    return effect;
}

typedef struct {
    const MachineFunction *function;
    FunctionNotes *notes;
    Arena *arena;
    uint32_t saved_depth;        // to the last saved register
    uint32_t *starts;            // by block: the position of its first instruction
    VECTOR(DebugEffect) effects; // by position
} Noter;

static void note_saved(Noter *noter, RegisterMask units, uint32_t *depth) {
    for (Register reg = ARM_Q0; --reg >= ARM_R0;) {
        bool is_single = reg >= ARM_S0 && reg < ARM_D0;
        if (is_single || !(units & arm_register_units[reg])) continue;
        noter->saved_depth = *depth += reg >= ARM_D0 ? 8 : 4;
        vector_push(noter->arena, &noter->notes->saved, (SavedRegister){arm_dwarf_register(reg), *depth});
    }
}

static void read_prologue(Noter *noter) {
    const Frame *frame = &noter->function->frame;
    FunctionNotes *notes = noter->notes;
    uint32_t depth = 0;
    FOR_EACH(step, &frame->steps) {
        if (step->kind == FRAME_SAVE)
            note_saved(noter, step->registers, &depth);
        else if (step->kind == FRAME_ALLOCATE)
            depth += step->amount;
        else
            notes->pointer_depth = depth - step->amount;
    }
    notes->pointer = frame->pointer ? arm_dwarf_register(frame->pointer) : 0;
    notes->base = arm_dwarf_register(frame->base ? frame->base : ARM_SP);
    notes->base_depth = frame->size;
    notes->is_realigned = frame->realignment != 0;
}

// How far an instruction lowers the stack pointer. Returns false if that is not a constant.
static bool find_lowering(const MachineInstruction *instruction, int32_t *bytes) {
    const OpcodeInfo *info = arm_info(instruction);
    Operand last = info->operand_count ? instruction->mc.operands[info->operand_count - 1] : (Operand){0};
    if (last.kind == OPERAND_REGISTER_LIST) {
        *bytes = (int32_t)count_ones((uint32_t)last.value) *
                 (info->properties & PROPERTY_STORES ? info->access_size : -MAX(info->access_size, 4));
        return true;
    }
    *bytes = instruction->mc.opcode == ARM_SUB_IMMEDIATE ? last.value : -last.value;
    return last.kind == OPERAND_IMMEDIATE && info->operand_count >= 3 &&
           arm_operand(instruction, info->operand_count - 2U) == ARM_SP;
}

// A conditional epilogue ends in a return, so the code after it has the frame as it was.
static void move_stack(const Noter *noter, const MachineInstruction *instruction, RegisterMask written,
                       DebugNote *state) {
    const Frame *frame = &noter->function->frame;
    unsigned attributes = instruction->mc.attributes;
    if (instruction->mc.condition || instruction->call || (state->has_pointer && !(attributes & FRAME_CODE))) return;
    bool is_setup = attributes & ATTRIBUTE_FRAME_SETUP;
    int32_t bytes;
    if (written & ARM_SP_UNIT)
        state->depth = find_lowering(instruction, &bytes) ? state->depth + (uint32_t)bytes
                       : is_setup                         ? frame->size
                                                          : noter->saved_depth;
    if (frame->pointer && written & arm_register_units[frame->pointer]) state->has_pointer = is_setup;
}

// Gives each note the state of the frame before its instruction. A block that nothing reaches has no frame.
static void note_frame_states(const Noter *noter) {
    const MachineFunction *function = noter->function;
    DebugNote *states = NEW_ARRAY(function->scratch, DebugNote, function->blocks_by_index.count);
    bool *is_reached = NEW_ARRAY(function->scratch, bool, function->blocks_by_index.count);
    MachineBlockVector pending = {0};
    vector_push(function->scratch, &pending, function->blocks.items[0]);
    is_reached[function->blocks.items[0]->index] = true;
    while (pending.count) {
        const MachineBlock *block = vector_pop(&pending);
        DebugNote state = states[block->index];
        uint32_t position = noter->starts[block->index];
        for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            noter->notes->notes.items[position] = state;
            move_stack(noter, instruction, noter->effects.items[position++].written, &state);
        }
        FOR_EACH(edge, &block->successors) {
            if (is_reached[edge->target->index]) continue;
            is_reached[edge->target->index] = true;
            states[edge->target->index] = state;
            vector_push(function->scratch, &pending, edge->target);
        }
    }
}

static Interned location_of(const MachineFunction *function, const MachineInstruction *instruction) {
    if (!instruction->location.index || instruction->mc.attributes & ATTRIBUTE_FRAME_SETUP) return (Interned){0};
    return ((const SourceLocation *)interned_data(function->module, instruction->location))->line
               ? instruction->location
               : (Interned){0};
}

// Code that has no line of its own continues the line before it, or at a block's start takes the next.
static Interned first_location(const MachineFunction *function, const MachineBlock *block) {
    for (const MachineInstruction *instruction = block->first; instruction && block != function->blocks.items[0];
         instruction = instruction->next)
        if (location_of(function, instruction).index) return instruction->location;
    return (Interned){0};
}

static void note_locations(const Noter *noter) {
    const MachineFunction *function = noter->function;
    DebugNote *note = noter->notes->notes.items;
    bool is_in_prologue = true;
    FOR_EACH(block, &function->blocks) {
        Interned location = first_location(function, *block);
        for (const MachineInstruction *instruction = (*block)->first; instruction; instruction = instruction->next) {
            const DebugNote *last = note++;
            if (!SAME(instruction->location, location) && location_of(function, instruction).index)
                location = instruction->location;
            note->location = location;
            note->ends_prologue = is_in_prologue && location.index;
            is_in_prologue &= !note->ends_prologue;
            note->is_needed =
                !SAME(last->location, location) || last->depth != note->depth || last->has_pointer != note->has_pointer;
        }
    }
}

static void find_effects(Noter *noter) {
    const MachineFunction *function = noter->function;
    noter->starts = NEW_ARRAY(function->scratch, uint32_t, function->blocks_by_index.count);
    vector_push(function->scratch, &noter->effects, (DebugEffect){0});
    FOR_EACH(block, &function->blocks) {
        noter->starts[(*block)->index] = noter->effects.count;
        for (const MachineInstruction *instruction = (*block)->first; instruction; instruction = instruction->next)
            vector_push(function->scratch, &noter->effects, effect_of(function, instruction));
    }
}

static bool find_dwarf_number(Register reg, uint16_t *number) {
    if (reg < ARM_Q0) *number = arm_dwarf_register(reg);
    return reg < ARM_Q0;
}

// By instruction: the latest position at or before it whose address is needed.
static const uint32_t *needed_positions(const FunctionNotes *notes, Arena *scratch) {
    uint32_t *positions = NEW_ARRAY(scratch, uint32_t, notes->notes.count);
    for (uint32_t position = 1; position < notes->notes.count; position++)
        positions[position] = notes->notes.items[position].is_needed ? position : positions[position - 1];
    return positions + 1;
}

FunctionNotes *arm_take_debug_notes(const MachineFunction *function, Arena *arena, const uint32_t **numbers) {
    static const TrackingTarget TARGET = {arm_register_units, ARM_R0, ARM_D0 - 1, find_dwarf_number};
    if (!has_debug_units(function->module)) return NULL;
    FunctionNotes *notes = NEW(arena, FunctionNotes);
    notes->symbol = function->symbol;
    notes->subprogram = symbol_attachment(function->module, function->symbol, STRING("dbg"));
    Noter noter = {function, notes, arena};
    read_prologue(&noter);
    find_effects(&noter);
    vector_resize(arena, &notes->notes, noter.effects.count);
    note_frame_states(&noter);
    note_locations(&noter);
    need_address(notes, 1);
    if (notes->subprogram.index) {
        find_scopes(function->module, notes, arena);
        track_values(function, &TARGET, noter.effects.items, notes, arena);
    }
    *numbers = needed_positions(notes, function->scratch);
    return notes;
}

// Every function that jumps to a tail has the frame that the tail takes down, though not each has a frame pointer.
static void note_tail(FunctionNotes *notes, FinishedCode *code, const FunctionNotes *origin, Arena *arena) {
    FOR_EACH(saved, &origin->saved) vector_push(arena, &notes->saved, *saved);
    FOR_EACH(item, &code->items) {
        vector_push(arena, &notes->notes, (DebugNote){.depth = origin->notes.items[item->note].depth});
        item->note = notes->notes.count - 1;
    }
}

// Of the others, only one that makes calls has a frame: it starts by pushing r7 and lr.
void arm_note_outlined_function(FinishedCode *code, const FunctionNotes *origin_of_tail, Arena *arena) {
    FunctionNotes *notes = code->notes = NEW(arena, FunctionNotes);
    vector_push(arena, &notes->notes, (DebugNote){0});
    if (origin_of_tail) {
        note_tail(notes, code, origin_of_tail, arena);
        return;
    }
    bool has_frame = code->items.items[0].traits == ITEM_IS_FIXED;
    FOR_EACH(item, &code->items) item->note = has_frame && item != code->items.items;
    if (!has_frame) return;
    vector_push(arena, &notes->saved, (SavedRegister){arm_dwarf_register(ARM_LR), 4});
    vector_push(arena, &notes->saved, (SavedRegister){arm_dwarf_register(ARM_R7), 8});
    vector_push(arena, &notes->notes, (DebugNote){.depth = 8});
}

void arm_note_lone_jump(Module *module, FinishedCode *code, Arena *arena) {
    FunctionNotes *notes = code->notes;
    *notes = (FunctionNotes){notes->symbol, notes->subprogram};
    vector_push(arena, &notes->notes, (DebugNote){0});
    code->items.items[0].note = 0;
    if (notes->subprogram.index) find_scopes(module, notes, arena);
}
