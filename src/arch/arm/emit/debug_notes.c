// Cuts a finished function into the stretches that a debugger must tell apart. The state of the frame is found by
// running the stack pointer through the blocks, so it stays right whatever late passes do to prologues and epilogues.
#include "arch/arm/emit/debug_notes.h"

#include "arch/arm/passes/liveness.h"
#include "ir/annotations.h"
#include "ir/metadata.h"

enum { FRAME_CODE = ATTRIBUTE_FRAME_SETUP | ATTRIBUTE_FRAME_TEARDOWN };

static DebugEffect effect_of(const MachineFunction *function, const MachineInstruction *instruction) {
    DebugEffect effect = {arm_effects(function, instruction).writes.registers};
    const OpcodeInfo *info = arm_info(instruction);
    const McInstruction *mc = &instruction->mc;
    unsigned opcode = mc->opcode;
    bool is_move = opcode == ARM_MOV_REGISTER || opcode == ARM_VMOV_F32 || opcode == ARM_VMOV_F64 ||
                   opcode == ARM_VMOV_TO_SINGLE || opcode == ARM_VMOV_FROM_SINGLE;
    if (is_move && !mc->condition)
        return (DebugEffect){effect.written, arm_operand(instruction, 1), arm_operand(instruction, 0)};

    if (opcode == ARM_MOV_IMMEDIATE && !mc->condition && mc->operands[1].kind == OPERAND_IMMEDIATE)
        return (DebugEffect){effect.written, .destination = arm_operand(instruction, 0), .is_constant = true,
                             .offset = mc->operands[1].value};

    if ((opcode == ARM_STM || opcode == ARM_VSTM_F32) && arm_operand(instruction, 0) == function->frame.base)
        return (DebugEffect){effect.written, .stored_size = 4 * count_ones((uint32_t)mc->operands[1].value)};

    unsigned count = info->operand_count;
    if (count < 3 || info->operands[count - 1].type != ARM_TYPE_OFFSET ||
        arm_operand(instruction, count - 2) != function->frame.base || info->properties & PROPERTY_WRITEBACK)
        return effect;
    effect.offset = mc->operands[count - 1].value;
    effect.stored_size = info->properties & PROPERTY_STORES ? info->access_size : 0;
    if (!(mc->attributes & ATTRIBUTE_SPILL) || mc->condition || info->access_size < 4) return effect;
    effect.is_spill = effect.stored_size;
    effect.is_reload = !effect.is_spill;
    effect.second = count == 4 ? arm_operand(instruction, 1) : 0;
    *(effect.is_spill ? &effect.source : &effect.destination) = arm_operand(instruction, 0);
    return effect;
}

typedef struct {
    const MachineFunction *function;
    FunctionNotes *notes;
    Arena *arena;
    uint32_t saved_depth; // to the last saved register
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
static void move_stack(const Noter *noter, const MachineInstruction *instruction, DebugNote *state) {
    const Frame *frame = &noter->function->frame;
    unsigned attributes = instruction->mc.attributes;
    if (instruction->mc.condition || instruction->call || (state->has_pointer && !(attributes & FRAME_CODE))) return;
    RegisterMask written = arm_effects(noter->function, instruction).writes.registers;
    bool is_setup = attributes & ATTRIBUTE_FRAME_SETUP;
    int32_t bytes;
    if (written & ARM_SP_UNIT)
        state->depth = find_lowering(instruction, &bytes) ? state->depth + (uint32_t)bytes
                       : is_setup                         ? frame->size
                                                          : noter->saved_depth;
    if (frame->pointer && written & arm_register_units[frame->pointer]) state->has_pointer = is_setup;
}

// The state at the start of each block.
static DebugNote *find_frame_states(const Noter *noter) {
    const MachineFunction *function = noter->function;
    DebugNote *states = NEW_ARRAY(function->scratch, DebugNote, function->blocks_by_index.count);
    bool *is_reached = NEW_ARRAY(function->scratch, bool, function->blocks_by_index.count);
    MachineBlockVector pending = {0};
    vector_push(function->scratch, &pending, function->blocks.items[0]);
    is_reached[function->blocks.items[0]->index] = true;
    while (pending.count) {
        const MachineBlock *block = vector_pop(&pending);
        DebugNote state = states[block->index];
        for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
            move_stack(noter, instruction, &state);
        FOR_EACH(edge, &block->successors) {
            if (is_reached[edge->target->index]) continue;
            is_reached[edge->target->index] = true;
            states[edge->target->index] = state;
            vector_push(function->scratch, &pending, edge->target);
        }
    }
    return states;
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

// Also renumbers the changes, from instructions to notes.
static const uint32_t *cut_into_notes(const Noter *noter) {
    const MachineFunction *function = noter->function;
    FunctionNotes *notes = noter->notes;
    const DebugNote *states = find_frame_states(noter);
    IndexVector numbers = {0};
    uint32_t changes = 0;
    bool is_in_prologue = true;
    vector_push(noter->arena, &notes->notes, (DebugNote){0});
    FOR_EACH(block, &function->blocks) {
        DebugNote state = states[(*block)->index];
        state.location = first_location(function, *block);
        for (const MachineInstruction *instruction = (*block)->first; instruction; instruction = instruction->next) {
            if (location_of(function, instruction).index) state.location = instruction->location;
            state.ends_prologue = is_in_prologue && state.location.index;
            is_in_prologue &= !state.ends_prologue;
            const DebugNote *last = &vector_last(&notes->notes);
            bool has_change = changes < notes->changes.count && notes->changes.items[changes].position == numbers.count;
            if (has_change || !SAME(last->location, state.location) || last->depth != state.depth ||
                last->has_pointer != state.has_pointer)
                vector_push(noter->arena, &notes->notes, state);
            for (; changes < notes->changes.count && notes->changes.items[changes].position == numbers.count; changes++)
                notes->changes.items[changes].position = notes->notes.count - 1;
            vector_push(function->scratch, &numbers, notes->notes.count - 1);
            move_stack(noter, instruction, &state);
        }
    }
    notes->changes.count = changes;
    return numbers.items;
}

static void keep_variables(const MachineFunction *function, FunctionNotes *notes, Arena *arena) {
    notes->changes = track_variables(function, &(TrackingTarget){arm_register_units, effect_of}, arena);
    FOR_EACH(change, &notes->changes) {
        if (change->where.reg >= ARM_Q0) change->where = (Where){0};
        if (change->where.reg) change->where.reg = arm_dwarf_register(change->where.reg);
    }
    FOR_EACH(subject, &function->debug->subjects) vector_push(arena, &notes->variables.subjects, *subject);
    FOR_EACH(home, &function->debug->homes) {
        vector_push(arena, &notes->variables.homes, *home);
        vector_last(&notes->variables.homes).where.number =
            slot_offset_from_base(function, (uint32_t)home->where.number);
    }
}

FunctionNotes *arm_take_debug_notes(const MachineFunction *function, Arena *arena, const uint32_t **numbers) {
    if (!has_debug_units(function->module)) return NULL;
    Noter noter = {function, NEW(arena, FunctionNotes), arena};
    noter.notes->subprogram = symbol_attachment(function->module, function->symbol, STRING("dbg"));
    read_prologue(&noter);
    if (function->debug) keep_variables(function, noter.notes, arena);
    *numbers = cut_into_notes(&noter);
    return noter.notes;
}

// Only one that makes calls has a frame of its own: it starts by pushing r7 and lr.
FunctionNotes *arm_note_outlined_function(FinishedCode *code, Arena *arena) {
    FunctionNotes *notes = NEW(arena, FunctionNotes);
    vector_push(arena, &notes->notes, (DebugNote){0});
    FOR_EACH(item, &code->items) item->note = 0;
    if (code->items.count < 2 || code->items.items[0].traits != ITEM_IS_FIXED) return notes;
    vector_push(arena, &notes->saved, (SavedRegister){arm_dwarf_register(ARM_LR), 4});
    vector_push(arena, &notes->saved, (SavedRegister){arm_dwarf_register(ARM_R7), 8});
    vector_push(arena, &notes->notes, (DebugNote){.depth = 8});
    code->items.items[1].note = 1;
    return notes;
}
