// Folds functions whose finished code is the same. One whose address means nothing becomes another name for the
// first; any other becomes a jump to it. Calls then go to the first, which can make their callers equal in turn. Each
// of a few rounds hashes all the code once.
#include "arch/arm/emit/debug_notes.h"
#include "arch/arm/emit/share.h"
#include "arch/arm/emit/unwind.h"
#include "arch/arm/lower/target.h"
#include "ir/constant.h"

enum { MOST_ROUNDS = 3 };

static uint64_t hash_code(const FinishedCode *code) {
    uint64_t hash = code->items.count;
    FOR_EACH(item, &code->items) hash = hash_mix(hash, pair_key(item->bits, item->target));
    return hash;
}

// Equal code has equal prologues.
static bool unwind_alike(const UnwindInfo *left, const UnwindInfo *right) {
    return left && right ? !left->has_landing_pads && !right->has_landing_pads : left == right;
}

static bool have_same_code(const MachineFunction *left, const MachineFunction *right) {
    const ItemVector *first = &left->code->items, *second = &right->code->items;
    if (first->count != second->count ||
        arm_subtarget_of(left->target)->features != arm_subtarget_of(right->target)->features ||
        left->symbol->alignment != right->symbol->alignment || !unwind_alike(left->code->unwind, right->code->unwind))
        return false;
    for (uint32_t index = 0; index < first->count; index++) {
        const Item *one = &first->items[index], *other = &second->items[index];
        if (one->kind != other->kind || one->bits != other->bits || one->target != other->target ||
            one->kind == ITEM_BLOCK_ADDRESS || (one->traits ^ other->traits) & ITEM_IS_RELATIVE)
            return false;
    }
    return true;
}

// Returns false if nothing would be saved.
static bool fold(Module *module, Symbol *copy, const Symbol *original, Arena *arena) {
    MachineFunction *function = copy->machine_code;
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    bool needs_no_address =
        copy->address_significance == ADDRESS_UNNAMED || (symbol_is_local(copy) && !copy->is_address_taken);
    if (needs_no_address && !copy->is_used) {
        copy->kind = SYMBOL_ALIAS;
        copy->initializer = (Initializer){module->pool, global_constant(module->pool, original, 0)};
        return true;
    }
    if (!arm_has_long_jump(subtarget) || function->code_size <= 4 || arm_target(function->target)->interrupt)
        return false;
    function->code->items.items[0] = arm_transfer_item(subtarget, arm_symbol_constant(module, original), true, arena);
    function->code->items.count = 1;
    function->code_size = 4;
    function->code->unwind = NULL;
    if (function->code->notes) arm_note_lone_jump(module, function->code, arena);
    return true;
}

static void redirect_calls(SymbolVector functions, const IntegerMap *replacements) {
    FOR_EACH(function, &functions)
        FOR_EACH(item, &(*function)->machine_code->code->items) {
            if (item->kind != ITEM_TAIL_BRANCH && !(item->traits & ITEM_IS_CALL && item->fixup)) continue;
            uint32_t replacement = integer_map_get(replacements, item->target);
            if (replacement) item->target = replacement;
        }
}

// A call that a dynamic linker binds may reach other code, and change more registers than its caller expects. A veneer
// on the way to another section would destroy a static chain, which is in r12.
static bool may_fold(const Symbol *function) {
    return function->kind == SYMBOL_FUNCTION && symbol_is_exact(function) &&
           !has_parameter_with(function->signature, PARAMETER_NEST) &&
           !arm_needs_table_entry(arm_target(function->machine_code->target), function);
}

void arm_fold_functions(Module *module, SymbolVector functions, Arena *arena) {
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        IntegerMap originals = {0}, replacements = {0};
        FOR_EACH(place, &functions) {
            Symbol *function = *place;
            if (!may_fold(function)) continue;
            uint32_t *first = integer_map_slot(arena, &originals, hash_code(function->machine_code->code));
            if (!*first) *first = function->index;
            const Symbol *original = symbol_at(module, *first);
            if (original == function || !have_same_code(function->machine_code, original->machine_code) ||
                !fold(module, function, original, arena))
                continue;
            *integer_map_slot(arena, &replacements, arm_symbol_constant(module, function)) =
                arm_symbol_constant(module, original);
        }
        if (!replacements.count) return;
        redirect_calls(functions, &replacements);
    }
}
