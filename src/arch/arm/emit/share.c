// What the ways of sharing code have in common, and the order of functions that makes tail calls short.
#include "arch/arm/emit/share.h"

#include <stdlib.h>

#include "arch/arm/lower/target.h"
#include "base/sort.h"
#include "codegen/debug/notes.h"
#include "codegen/emit/emitter.h"

bool arm_may_share(const Symbol *function) {
    return function->kind == SYMBOL_FUNCTION && is_emitted(function) && function->machine_code->goal >= GOAL_SIZE &&
           !function->section.length && !function->comdat && !function->machine_code->code->has_assembly;
}

Item arm_simple_item(const ArmSubtarget *subtarget, unsigned opcode, Operand operand, Arena *arena) {
    McInstruction *mc = NEW(arena, McInstruction);
    *mc = (McInstruction){(uint16_t)opcode, .operand_count = 1, .operands = arena_copy(arena, &operand, sizeof operand),
                          .hints = opcode == ARM_B && arm_is_thumb(subtarget) ? HINT_WIDE : 0};
    ArmEncoded encoded = arm_encode(subtarget, mc);
    ASSERT(encoded.size);
    return (Item){ITEM_INSTRUCTION, .fixup = encoded.fixup, .bits = encoded.bits, .size = encoded.size,
                  .instruction = mc};
}

Item arm_transfer_item(const ArmSubtarget *subtarget, uint32_t callee, bool is_tail, Arena *arena) {
    bool jumps = is_tail && arm_has_long_jump(subtarget);
    Item item = arm_simple_item(subtarget, jumps ? ARM_B : ARM_BL, (Operand){OPERAND_EXPRESSION}, arena);
    item.target = callee;
    item.traits = !is_tail ? ITEM_IS_CALL : ITEM_IS_BARRIER | ITEM_LEAVES_FRAME | (jumps ? 0 : ITEM_LR_IS_DEAD);
    if (is_tail && arm_is_thumb(subtarget)) item.kind = ITEM_TAIL_BRANCH;
    return item;
}

uint32_t arm_symbol_constant(Module *module, const Symbol *symbol) {
    CodeConstant constant = {.symbol = symbol->index};
    return intern(module, &constant, sizeof constant).index;
}

// A function and those that lead to it form a cluster, which is a list that ends with that function.
typedef struct {
    uint32_t leader;   // toward the last of its cluster, which is its own leader
    uint32_t previous; // in the list, or NONE
} Member;

enum { NONE = UINT32_MAX };

enum {
    LONGEST_WRAPPER = 200,
    SURE_REACH = 1400, // of a short jump, with room for the pools that layout will add
    POP_BIT = 1 << 11, // turns a short push of lr into the pop of the pc
};

static uint32_t last_of_cluster(Member *members, uint32_t member) {
    while (members[member].leader != member) member = members[member].leader = members[members[member].leader].leader;
    return member;
}

// ARMv6-M has no long jump, so a function makes even its last call from within a frame. Returns that call if the
// frame serves nothing else, or null.
static const Item *wrapped_call(const MachineFunction *function) {
    const FinishedCode *code = function->code;
    if (!code->saves_only_lr || code->unwind || arm_target(function->target)->avoids_tail_calls ||
        code->items.count < 3 || function->code_size > LONGEST_WRAPPER ||
        ARM_HAS(arm_subtarget_of(function->target), EXECUTE_ONLY))
        return NULL;
    const Item *push = code->items.items, *pop = &vector_last(&code->items), *call = pop - 1;
    if (push->kind != ITEM_INSTRUCTION || pop->kind != ITEM_INSTRUCTION || pop->bits != (push->bits | POP_BIT) ||
        call->fixup != ARM_FIXUP_THUMB_CALL || call->traits & (ITEM_NEEDS_STACK | ITEM_IS_FIXED) ||
        !(call->traits & ITEM_IS_CALL))
        return NULL;
    for (const Item *item = push + 1; item < call; item++)
        if (item->traits & (ITEM_IS_CALL | ITEM_LEAVES_FRAME | ITEM_NEEDS_STACK) ||
            (item->kind == ITEM_INSTRUCTION && item->traits & ITEM_IS_FIXED))
            return NULL;
    return call;
}

// The member that a call goes to, or NONE.
static uint32_t member_called(const Module *module, const Item *call, const IntegerMap *indices) {
    const CodeConstant *target = code_constant(module, call->target);
    uint32_t callee = integer_map_get(indices, target->symbol);
    return callee && !target->addend && symbol_is_exact(symbol_at(module, target->symbol)) ? callee - 1 : NONE;
}

// The member that the function's last tail call goes to, or NONE.
static uint32_t tail_callee(const MachineFunction *function, const IntegerMap *indices) {
    if (wrapped_call(function)) return member_called(function->module, wrapped_call(function), indices);
    const ItemVector *items = &function->code->items;
    uint32_t callee = NONE;
    for (uint32_t index = items->count; index-- && callee == NONE;)
        if (items->items[index].kind == ITEM_TAIL_BRANCH)
            callee = member_called(function->module, &items->items[index], indices);
    return callee;
}

// The callee is laid out with the function, so the jump is sure to become a plain branch. lr is now live throughout.
static void unwrap(FinishedCode *code) {
    ItemVector *items = &code->items;
    if (!items->items[1].note) items->items[1].note = items->items[0].note;
    items->items++;
    items->capacity = items->count -= 2;
    FOR_EACH(item, items) item->traits &= (uint16_t)~ITEM_LR_IS_DEAD;
    vector_last(items).kind = ITEM_TAIL_BRANCH;
    vector_last(items).traits = ITEM_IS_BARRIER | ITEM_LEAVES_FRAME;
    code->saves_only_lr = false;
    if (!code->notes) return;
    code->notes->saved.count = 0;
    FOR_EACH(call, &code->notes->calls) *call = (DebugCall){call->position, .is_tail = true, call->callee};
    FOR_EACH(note, &code->notes->notes) note->depth = 0;
}

static void unwrap_near_calls(const MachineFunction **functions, uint32_t count, Arena *scratch) {
    IntegerMap indices = {0};
    int64_t *offsets = NEW_ARRAY(scratch, int64_t, count + 1);
    for (uint32_t index = 0; index < count; index++) {
        *integer_map_slot(scratch, &indices, functions[index]->symbol->index) = index + 1;
        offsets[index + 1] = offsets[index] + functions[index]->code_size;
    }
    for (uint32_t index = 0; index < count; index++) {
        const Item *call = wrapped_call(functions[index]);
        uint32_t callee = call ? member_called(functions[index]->module, call, &indices) : NONE;
        if (callee != NONE && llabs(offsets[callee] - offsets[index + 1]) <= SURE_REACH) unwrap(functions[index]->code);
    }
}

// The smallest callers come last, and so nearest.
void arm_order_for_tail_calls(const MachineFunction **functions, uint32_t count, Arena *scratch) {
    Member *members = NEW_UNINITIALIZED(scratch, Member, count);
    uint32_t *firsts = NEW_UNINITIALIZED(scratch, uint32_t, count); // of each cluster, by its last member
    uint64_t *keys = NEW_UNINITIALIZED(scratch, uint64_t, count);
    IntegerMap indices = {0};
    for (uint32_t index = 0; index < count; index++) {
        members[index] = (Member){index, NONE};
        firsts[index] = index;
        keys[index] = pair_key(~functions[index]->code_size, index);
        *integer_map_slot(scratch, &indices, functions[index]->symbol->index) = index + 1;
    }
    sort_keys(scratch, keys, count);
    for (uint32_t rank = 0; rank < count; rank++) {
        uint32_t caller = (uint32_t)keys[rank], callee = tail_callee(functions[caller], &indices);
        if (callee == NONE || last_of_cluster(members, callee) == caller) continue;
        uint32_t last = members[caller].leader = last_of_cluster(members, callee);
        members[firsts[caller]].previous = members[callee].previous;
        members[callee].previous = caller;
        if (firsts[last] == callee) firsts[last] = firsts[caller];
    }

    const MachineFunction **original = arena_copy(scratch, functions, count * sizeof *functions);
    uint32_t place = count;
    for (uint32_t last = count; last--;)
        for (uint32_t member = members[last].leader == last ? last : NONE; member != NONE;
             member = members[member].previous)
            functions[--place] = original[member];
    unwrap_near_calls(functions, count, scratch);
}
