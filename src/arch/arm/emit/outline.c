// Machine outlining, on encoded items: two instructions are the same if their bits and their constant are. A run that
// repeats becomes a function in one of four ways, by what it holds (see Shape). Later rounds find runs that hold the
// calls made by earlier ones. A round costs a few steps for each instruction; see codegen/repeats.c.
#include "arch/arm/emit/debug_notes.h"
#include "arch/arm/emit/share.h"
#include "arch/arm/emit/unwind.h"
#include "arch/arm/lower/target.h"
#include "codegen/repeats.h"

enum { LONGEST_RUN = 48, MOST_ROUNDS = 3, CALL_SIZE = 4, MOST_INSTRUCTION_SETS = 4, TOKEN_TARGET_BITS = 22 };

typedef enum {
    SHAPE_NONE,
    SHAPE_TAIL,   // ends by leaving the function, so it is jumped to
    SHAPE_THUNK,  // ends in its only call, which becomes a tail call
    SHAPE_LEAF,   // has no call, and returns through lr
    SHAPE_FRAMED, // has calls, so it saves lr, and r7 to keep sp aligned
} Shape;

typedef struct {
    Module *module;
    const MachineFunction *model; // has the target of all the functions
    const ArmSubtarget *subtarget;
    bool may_meet_veneers;  // the linker may put one before a call to another section
    bool has_unwind_tables; // some function has
    Arena *arena;
    SymbolVector functions;
    uint32_t name_count;

    Item **items;                // by place; null between functions
    const FunctionNotes **notes; // by place, with debug information
    uint32_t made_count;
} Outliner;

// Marks what is left of a run that has been replaced.
enum { ITEM_GONE = ITEM_END };

// A linker turns a call of an undefined weak function into nothing, but not a jump.
static bool may_become_jump(const Outliner *outliner, const Item *call) {
    bool can_jump = call->fixup == ARM_FIXUP_CALL ||
                    (call->fixup == ARM_FIXUP_THUMB_CALL && arm_has_long_jump(outliner->subtarget));
    if (!can_jump || call->traits & ITEM_IS_GLUED) return false;
    return symbol_at(outliner->module, code_constant(outliner->module, call->target)->symbol)->linkage !=
           LINKAGE_EXTERN_WEAK;
}

static Shape shape_of(const Outliner *outliner, Item *const *run, uint32_t length) {
    const Item *last = run[length - 1];
    unsigned inner = 0;
    for (uint32_t index = 0; index + 1 < length; index++) inner |= run[index]->traits;
    unsigned all = inner | last->traits;
    if (run[0]->traits & ITEM_IS_GLUED || inner & (ITEM_IS_BARRIER | ITEM_MAY_THROW)) return SHAPE_NONE;
    if (last->traits & ITEM_LEAVES_FRAME && last->traits & ITEM_IS_BARRIER)
        return inner & ITEM_IS_CALL ? SHAPE_NONE : SHAPE_TAIL;
    if (all & ITEM_LEAVES_FRAME) return SHAPE_NONE;
    if (!(all & ITEM_IS_CALL)) return SHAPE_LEAF;
    if (!(inner & ITEM_IS_CALL) && may_become_jump(outliner, last)) return SHAPE_THUNK;
    return all & (ITEM_NEEDS_STACK | ITEM_MAY_THROW) ? SHAPE_NONE : SHAPE_FRAMED;
}

static bool can_replace(const Outliner *outliner, Item *const *run, uint32_t length, Shape shape) {
    unsigned traits = run[0]->traits;
    bool destroys_lr = shape != SHAPE_TAIL || !arm_has_long_jump(outliner->subtarget);
    return !(run[length] && run[length]->traits & ITEM_IS_GLUED) && (!destroys_lr || traits & ITEM_LR_IS_DEAD) &&
           !(outliner->may_meet_veneers && traits & ITEM_SCRATCH_IS_LIVE);
}

static int32_t count_register_calls(Item *const *run, uint32_t length) {
    int32_t count = 0;
    for (uint32_t index = 0; index < length; index++) count += is_register_call(run[index]);
    return count;
}

// Sizes are in half bytes here. A jump is sometimes short, and a load often the only one of its literal nearby.
static int32_t saving_of(void *context, uint32_t *starts, uint32_t *count, uint32_t length) {
    const Outliner *outliner = context;
    Item *const *run = outliner->items + starts[0];
    int32_t size = 0, overhead = 0;
    for (uint32_t index = 0; index < length; index++) {
        bool is_load = run[index]->kind == ITEM_LITERAL_LOAD;
        size += 2 * (is_register_call(run[index]) ? CALL_SIZE : (int32_t)run[index]->size) +
                (is_load ? outliner->may_meet_veneers ? 6 : 4 : 0);
        overhead += is_load ? 3 : 0;
    }
    if (size <= 2 * CALL_SIZE) return 0;
    Shape shape = shape_of(outliner, run, length);
    if (!shape) return 0;

    uint32_t kept = 0;
    for (uint32_t index = 0; index < *count; index++) {
        Item *const *place = outliner->items + starts[index];
        int32_t shortening = shape == SHAPE_LEAF ? 0 : 2 * 2 * count_register_calls(place, length);
        if (size - shortening <= 2 * CALL_SIZE || !can_replace(outliner, place, length, shape)) continue;
        starts[kept++] = starts[index];
        overhead += shortening;
    }
    *count = kept;
    int32_t word = arm_is_thumb(outliner->subtarget) ? 4 : 8;
    overhead += shape == SHAPE_LEAF ? word : shape == SHAPE_FRAMED ? 2 * word : 0;
    if (shape <= SHAPE_THUNK && word == 4 && !outliner->may_meet_veneers) overhead -= 3;
    return kept < 2 ? 0 : (int32_t)kept * (size - 2 * CALL_SIZE) - size - overhead;
}

static ItemVector outlined_body(const Outliner *outliner, Item *const *run, uint32_t length, Shape shape) {
    const ArmSubtarget *subtarget = outliner->subtarget;
    Arena *arena = outliner->arena;
    ItemVector body = {0};
    if (shape == SHAPE_FRAMED) {
        vector_push(arena, &body,
                    arm_simple_item(subtarget, ARM_PUSH,
                                    register_list_operand(ARM_CORE_BIT(ARM_R7) | ARM_CORE_BIT(ARM_LR)), arena));
        body.items[0].traits = ITEM_IS_FIXED;
    }
    // What is live here is whatever is live at any of the places, but lr now matters unless it has been saved.
    for (uint32_t index = 0; index < length; index++) {
        Item item = *run[index];
        if (is_register_call(&item)) {
            item.form = 0;
            item.size = CALL_SIZE;
        }
        if (shape != SHAPE_FRAMED && item.kind != ITEM_TAIL_BRANCH) item.traits &= ~ITEM_LR_IS_DEAD;
        if (item.kind != ITEM_TAIL_BRANCH) item.traits |= ITEM_SCRATCH_IS_LIVE;
        if (shape != SHAPE_TAIL) item.traits &= ~ITEM_IS_BARRIER;
        vector_push(arena, &body, item);
    }
    if (shape == SHAPE_TAIL) return body;
    Item exit = shape == SHAPE_THUNK ? arm_transfer_item(subtarget, vector_pop(&body).target, true, arena)
                : shape == SHAPE_LEAF
                    ? arm_simple_item(subtarget, ARM_BX, register_operand(ARM_LR), arena)
                    : arm_simple_item(subtarget, ARM_POP,
                                      register_list_operand(ARM_CORE_BIT(ARM_R7) | ARM_CORE_BIT(ARM_PC)), arena);
    exit.traits |= ITEM_IS_BARRIER | ITEM_LEAVES_FRAME | ITEM_SCRATCH_IS_LIVE;
    vector_push(arena, &body, exit);
    return body;
}

static Symbol *add_function(Outliner *outliner, ItemVector body) {
    String name;
    do name = string_format(outliner->arena, "outlined.%u", outliner->name_count++);
    while (find_symbol(outliner->module, name));
    const MachineFunction *model = outliner->model;
    Symbol *symbol =
        add_symbol(outliner->module, &(Symbol){name, .kind = SYMBOL_FUNCTION, .linkage = LINKAGE_INTERNAL,
                                               .is_definition = true, .signature = model->symbol->signature});
    MachineFunction *function = symbol->machine_code = NEW(outliner->arena, MachineFunction);
    *function = (MachineFunction){outliner->module,
                                  symbol,
                                  .target = model->target,
                                  .goal = model->goal,
                                  .code = NEW(outliner->arena, FinishedCode),
                                  .has_odd_address = model->has_odd_address};
    function->code->items = body;
    FOR_EACH(item, &body) {
        function->code_size += item->size;
        function->code->has_literals |= item->kind == ITEM_LITERAL_LOAD;
    }
    vector_push(outliner->arena, &outliner->functions, symbol);
    return symbol;
}

static void outline_run(void *context, const uint32_t *starts, uint32_t count, uint32_t length) {
    Outliner *outliner = context;
    Item *const *model = outliner->items + starts[0];
    Shape shape = shape_of(outliner, model, length);
    const Symbol *function = add_function(outliner, outlined_body(outliner, model, length, shape));
    function->machine_code->code->saves_only_lr = shape == SHAPE_FRAMED && !arm_has_long_jump(outliner->subtarget);
    // These shapes have no frame, so an empty table takes the backtrace of a fault on to their caller.
    if (outliner->has_unwind_tables && (shape == SHAPE_LEAF || shape == SHAPE_THUNK))
        function->machine_code->code->unwind = NEW(outliner->arena, UnwindInfo);
    if (outliner->notes)
        arm_note_outlined_function(function->machine_code->code,
                                   shape == SHAPE_TAIL ? outliner->notes[starts[0]] : NULL, outliner->arena);
    Item call = arm_transfer_item(outliner->subtarget, arm_symbol_constant(outliner->module, function),
                                  shape == SHAPE_TAIL, outliner->arena);
    for (uint32_t index = 0; index < length; index++)
        call.traits |= model[index]->traits & (ITEM_NEEDS_STACK | ITEM_MAY_THROW | ITEM_IS_BARRIER);

    for (uint32_t place = 0; place < count; place++) {
        Item *const *run = outliner->items + starts[place];
        unsigned context_traits = run[0]->traits & (ITEM_LR_IS_DEAD | ITEM_SCRATCH_IS_LIVE);
        call.note = run[0]->note;
        *run[0] = call;
        run[0]->traits |= context_traits;
        for (uint32_t index = 1; index < length; index++) run[index]->kind = ITEM_GONE;
    }
    outliner->made_count++;
}

static uint32_t token_of(const Item *item, IntegerMap *tokens, Arena *scratch) {
    bool is_plain = item->kind <= ITEM_SKIP && item->kind != ITEM_BRANCH;
    if (!is_plain || item->traits & ITEM_IS_FIXED || item->target >> TOKEN_TARGET_BITS) return 0;
    uint64_t nature = (uint64_t)(item->traits & ITEM_OWN_TRAITS) << 3 | item->kind;
    uint32_t *token =
        integer_map_slot(scratch, tokens, (nature << TOKEN_TARGET_BITS | item->target) << 32 | item->bits);
    if (!*token) *token = tokens->count;
    return *token;
}

static void drop_replaced(MachineFunction *function) {
    ItemVector *items = &function->code->items;
    uint32_t kept = 0;
    FOR_EACH(item, items) {
        if (item->kind != ITEM_GONE)
            items->items[kept++] = *item;
        else
            function->code_size -= MIN(item->size, function->code_size);
    }
    items->count = kept;
}

// Returns whether it made any function.
static bool outline_once(Outliner *outliner, Arena *scratch) {
    size_t total = 0;
    FOR_EACH(function, &outliner->functions) total += (*function)->machine_code->code->items.count + 1;
    uint32_t *tokens = NEW_UNINITIALIZED(scratch, uint32_t, total), count = 0;
    outliner->items = NEW_UNINITIALIZED(scratch, Item *, total);
    if (has_debug_units(outliner->module)) outliner->notes = NEW_UNINITIALIZED(scratch, const FunctionNotes *, total);
    IntegerMap known = {0};
    FOR_EACH(function, &outliner->functions) {
        FOR_EACH(item, &(*function)->machine_code->code->items) {
            outliner->items[count] = item;
            if (outliner->notes) outliner->notes[count] = (*function)->machine_code->code->notes;
            tokens[count++] = token_of(item, &known, scratch);
        }
        outliner->items[count] = NULL;
        tokens[count++] = 0;
    }
    outliner->made_count = 0;
    share_repeats(&(RepeatSearch){tokens, count, known.count + 1, LONGEST_RUN, outliner, saving_of, outline_run},
                  scratch);
    FOR_EACH(function, &outliner->functions) drop_replaced((*function)->machine_code);
    arena_reset(scratch);
    return outliner->made_count;
}

void arm_outline(Module *module, SymbolVector functions, const TargetOptions *options, Arena *arena, Arena *scratch) {
    Outliner outliner = {module, .may_meet_veneers = options->function_sections, .arena = arena};
    for (unsigned set = 0; set < MOST_INSTRUCTION_SETS; set++) {
        SymbolVector others = {0};
        outliner.functions.count = 0;
        FOR_EACH(function, &functions) {
            // A function that is retained has a section of its own.
            if ((*function)->kind != SYMBOL_FUNCTION || (*function)->is_used) continue;
            outliner.has_unwind_tables |= (*function)->machine_code->code->unwind != NULL;
            if (!outliner.functions.count) outliner.model = (*function)->machine_code;
            outliner.subtarget = arm_subtarget_of(outliner.model->target);
            bool is_alike =
                arm_subtarget_of((*function)->machine_code->target)->features == outliner.subtarget->features;
            vector_push(arena, is_alike ? &outliner.functions : &others, *function);
        }
        if (!outliner.functions.count) return;
        if (outliner.model->has_odd_address)
            FOR_EACH(function, &outliner.functions) arm_form_skips((*function)->machine_code->code, scratch);
        for (unsigned round = 0; round < MOST_ROUNDS && outline_once(&outliner, scratch);) round++;
        functions = others;
    }
}
