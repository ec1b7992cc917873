// Gathers, while a function is finished, what its personality routine will need: which landing pad each call has,
// and the chain of actions that says what each pad catches.
#include "arch/arm/emit/unwind.h"
#include "codegen/emit/constants.h"
#include "obj/leb128.h"

UnwindInfo *arm_start_unwind_info(const MachineFunction *function, Arena *arena) {
    if (!arm_needs_unwind_table(function)) return NULL;
    UnwindInfo *info = NEW(arena, UnwindInfo);
    info->step_count = function->frame.steps.count;
    info->steps = arena_copy(arena, function->frame.steps.items, info->step_count * sizeof *info->steps);
    info->actions.arena = arena;
    FOR_EACH(block, &function->blocks) info->has_landing_pads |= (*block)->is_landing_pad;
    return info;
}

// A catch has its type's selector, and a filter a negative number that says where its list starts.
static int32_t clause_selector(UnwindInfo *info, MachineFunction *function, Value clause) {
    const Function *source = function->source;
    if (!type_is_aggregate(type_of(source, clause)))
        return (int32_t)caught_type_selector(function, pointed_symbol(source, clause));
    int32_t selector = -1 - (int32_t)info->filters.count;
    FOR_EACH_OPERAND(type, source, clause)
        vector_push(info->actions.arena, &info->filters, pointed_symbol(source, type));
    vector_push(info->actions.arena, &info->filters, NULL);
    return selector;
}

// Each record is a selector and the distance to the next, which here is always the byte after.
static uint32_t action_of(UnwindInfo *info, MachineFunction *function, Value pad) {
    const Function *source = function->source;
    uint32_t count = operand_count(source, pad);
    if (!count) return 0;
    uint32_t *action = integer_map_slot(function->scratch, &info->pad_actions, pad.index);
    if (*action) return *action;
    *action = info->actions.count + 1;
    uint32_t records = count + (instruction_of(source, pad)->detail != 0);
    for (uint32_t position = 0; position < records; position++) {
        buffer_append_sleb128(&info->actions,
                              position < count ? clause_selector(info, function, operand(source, pad, position)) : 0);
        buffer_append_byte(&info->actions, (char)(position + 1 < records));
    }
    return *action;
}

bool arm_note_call(UnwindInfo *info, MachineFunction *function, const CallInfo *call, uint32_t label) {
    const MachineBlock *pad = call->landing_pad;
    if (!info->has_landing_pads || (!pad && call->function_flags & FUNCTION_NOUNWIND)) return false;
    CallSite site = {label, pad ? pad->index + 1 : 0};
    if (info->sites.count && vector_last(&info->sites).landing_pad == site.landing_pad) return false;
    if (pad) site.action = action_of(info, function, pad->landing_pad);
    vector_push(info->actions.arena, &info->sites, site);
    return true;
}

void arm_finish_unwind_info(UnwindInfo *info, const MachineFunction *function) {
    FOR_EACH(type, &function->caught_types) vector_push(info->actions.arena, &info->caught_types, *type);
}
