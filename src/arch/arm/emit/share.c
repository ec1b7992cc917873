// What the ways of sharing code have in common, and the order of functions that makes tail calls short.
#include "arch/arm/emit/share.h"

#include "base/sort.h"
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
    return (Item){ITEM_INSTRUCTION, .fixup = encoded.fixup, .bits = encoded.bits, .size = encoded.size, .instruction = mc};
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

static uint32_t last_of_cluster(Member *members, uint32_t member) {
    while (members[member].leader != member) member = members[member].leader = members[members[member].leader].leader;
    return member;
}

// The member that the function's last tail call goes to, or NONE.
static uint32_t tail_callee(const MachineFunction *function, const IntegerMap *indices) {
    const ItemVector *items = &function->code->items;
    for (uint32_t index = items->count; index--;) {
        if (items->items[index].kind != ITEM_TAIL_BRANCH) continue;
        uint32_t symbol = code_constant(function->module, items->items[index].target)->symbol;
        uint32_t callee = integer_map_get(indices, symbol);
        if (callee && symbol_is_exact(symbol_at(function->module, symbol))) return callee - 1;
    }
    return NONE;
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
        keys[index] = (uint64_t)~functions[index]->code_size << 32 | index;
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
        for (uint32_t member = members[last].leader == last ? last : NONE; member != NONE; member = members[member].previous)
            functions[--place] = original[member];
}
