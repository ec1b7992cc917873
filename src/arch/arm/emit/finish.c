// Flattens a function's blocks into items, on the thread that compiled it. Instructions are encoded here, branches
// to the next block are dropped, and only the blocks that something names get a label.
#include "arch/arm/assembler/assembler.h"
#include "arch/arm/emit/code.h"
#include "arch/arm/emit/debug_notes.h"
#include "arch/arm/emit/emit.h"
#include "arch/arm/emit/share.h"
#include "arch/arm/emit/unwind.h"
#include "arch/arm/isa/printer.h"
#include "arch/arm/lower/assembly/inline_assembly.h"
#include "arch/arm/passes/liveness.h"
#include "arch/arm/passes/passes.h"

typedef struct {
    MachineFunction *function;
    const ArmSubtarget *subtarget;
    const TargetOptions *options;
    Arena *arena; // for the result
    bool is_printed;
    FinishedCode *code;
    ItemVector items;
    VECTOR(CodeConstant) constants; // until it is kept, an item with a fixup has its constant's place here
    bool *is_named;                 // by block index, which is also the block's label
    uint32_t *relays;               // by block index: the label of its relay in the latest table
    unsigned glued;                 // how many of the next items are
    unsigned it_slots;
    unsigned block_traits; // of all items of the current block
    const uint32_t *notes; // with debug information: those of the instructions from the current one on
} Finisher;

// Appends an item that the caller fills in.
static Item *new_item(Finisher *finisher, unsigned traits) {
    vector_reserve(finisher->function->scratch, &finisher->items, (size_t)finisher->items.count + 1);
    Item *item = &finisher->items.items[finisher->items.count++];
    *item = (Item){0};
    item->traits = (uint16_t)(traits | (finisher->glued ? ITEM_IS_GLUED : 0));
    item->note = finisher->notes ? *finisher->notes : 0;
    finisher->glued -= finisher->glued != 0;
    return item;
}

static Item *add_item(Finisher *finisher, Item model) {
    Item *item = new_item(finisher, model.traits);
    model.traits = item->traits;
    if (model.kind != ITEM_LABEL && model.kind != ITEM_BLOCK_ADDRESS) model.note = item->note;
    *item = model;
    return item;
}

static uint32_t label_of(const Finisher *finisher, const MachineBlock *block) {
    finisher->is_named[block->index] = true;
    return block->index;
}

static CodeConstant describe_constant(const MachineFunction *function, Operand operand) {
    const MachineConstant *source = &function->constants.items[operand.value];
    return (CodeConstant){source->size == 8 ? source->addend : (int32_t)source->addend,
                          source->symbol ? source->symbol->index : 0, source->address_label, source->specifier,
                          operand.kind == OPERAND_LITERAL ? MAX(source->size, 4) : 0};
}

static const McInstruction *keep_for_printing(const Finisher *finisher, const McInstruction *mc) {
    McInstruction *copy = arena_copy(finisher->arena, mc, sizeof *mc);
    copy->operands = arena_copy(finisher->arena, mc->operands, mc->operand_count * sizeof *mc->operands);
    return copy;
}

// `origin` is the instruction that `mc` is, or is part of.
static Item *add_encoded(Finisher *finisher, const MachineInstruction *origin, const McInstruction *mc) {
    const MachineFunction *function = finisher->function;
    ArmEncoded encoded = arm_encode(finisher->subtarget, mc);
    if (UNLIKELY(!encoded.size)) arm_fail_on(function, origin, "the processor has no such instruction");
    Item *item = new_item(finisher, origin && function->goal >= GOAL_SIZE ? origin->number : 0);
    item->kind = ITEM_INSTRUCTION;
    item->fixup = encoded.fixup;
    item->bits = encoded.bits;
    item->size = encoded.size;
    if (encoded.fixup) {
        Operand value = mc->operands[arm_opcode_info[mc->opcode].operand_count - 1];
        if (value.kind != OPERAND_EXPRESSION && value.kind != OPERAND_LITERAL)
            arm_fail_on(function, origin, "only a branch can name a block");
        item->target = finisher->constants.count;
        vector_push(function->scratch, &finisher->constants, describe_constant(function, value));
        if (value.kind == OPERAND_LITERAL) {
            if (ARM_HAS(finisher->subtarget, EXECUTE_ONLY)) arm_fail_on(function, origin, "execute-only code is read");
            item->kind = ITEM_LITERAL_LOAD;
            item->form = encoded.size == 2 ? LOAD_SHORT : LOAD_WIDE;
            item->operation = (ItemOperation){mc->opcode, (uint8_t)mc->operands[0].value, mc->condition};
            item->traits |= function->constants.items[value.value].anchor ? ITEM_IS_RELATIVE : 0;
            finisher->code->has_literals = true;
        }
    }
    if (finisher->is_printed) item->instruction = keep_for_printing(finisher, mc);
    if (item->traits & ITEM_IS_RELATIVE) finisher->glued = MAX(finisher->glued, 1);
    return item;
}

// A pseudo-instruction that is one real instruction under another name.
static Item *add_renamed(Finisher *finisher, const MachineInstruction *origin, unsigned opcode, Operand operand) {
    return add_encoded(
        finisher, origin,
        &(McInstruction){(uint16_t)opcode, origin->mc.condition, .operand_count = 1, .operands = &operand});
}

static Item branch_item(const Finisher *finisher, const MachineBlock *target, ArmCondition condition, Register tested) {
    ItemOperation operation = {ARM_B, (uint8_t)tested, (uint8_t)condition};
    BranchForm form = arm_is_thumb(finisher->subtarget) ? arm_shortest_thumb_form(operation) : FORM_A32;
    unsigned traits = finisher->block_traits | (condition ? 0 : ITEM_IS_BARRIER) |
                      (target->live_in & ARM_LR_UNIT ? 0 : ITEM_LR_IS_DEAD);
    return (Item){ITEM_BRANCH,
                  form,
                  .traits = (uint16_t)traits,
                  .operation = operation,
                  .target = label_of(finisher, target),
                  .size = form == FORM_A32 ? 4 : 2};
}

// Returns the last instruction that it has dealt with.
static const MachineInstruction *add_branch(Finisher *finisher, const MachineInstruction *branch,
                                            const MachineBlock *next) {
    const MachineBlock *target = branch_target(finisher->function, branch);
    if (!target) arm_fail_on(finisher->function, branch, "a branch names no block");
    unsigned opcode = branch->mc.opcode;
    ArmCondition condition = opcode == ARM_B ? branch->mc.condition : opcode == ARM_CBZ ? ARM_EQ : ARM_NE;
    Register tested = opcode == ARM_B ? ARM_NO_REGISTER : arm_operand(branch, 0);
    const MachineInstruction *jump = branch->next;
    if (target == next && !condition) return branch;
    if (target == next && jump->mc.opcode == ARM_B && !jump->mc.condition) {
        add_item(finisher, branch_item(finisher, branch_target(finisher->function, jump),
                                       arm_invert_condition(condition), tested));
        return jump;
    }
    add_item(finisher, branch_item(finisher, target, condition, tested));
    return branch;
}

#define ADD_PART(finisher, origin, opcode, flag_mode, ...)                                                             \
    add_encoded(finisher, origin,                                                                                      \
                &(McInstruction){opcode, ARM_ALWAYS, flag_mode, COUNT_OF(((Operand[]){__VA_ARGS__})),                  \
                                 .operands = (Operand[]){__VA_ARGS__}})

// A jump into a row of four-byte branches. It reads no data, so it serves execute-only code too.
static void add_branch_row(Finisher *finisher, const MachineInstruction *jump, Register index, const JumpTable *table) {
    Operand pc = use_of(ARM_PC), reg = use_of(index), two = immediate_operand(2);
    bool is_thumb = arm_is_thumb(finisher->subtarget);
    if (is_thumb) ADD_PART(finisher, jump, ARM_LSL_IMMEDIATE, FLAGS_ANY, reg, reg, two);
    if (is_thumb)
        ADD_PART(finisher, jump, ARM_ADD_REGISTER, FLAGS_PRESERVE, pc, pc, reg);
    else
        ADD_PART(finisher, jump, ARM_ADD_SHIFTED, FLAGS_PRESERVE, pc, pc, reg, two);
    finisher->glued = 1 + table->targets.count;
    add_encoded(finisher, jump, &(McInstruction){ARM_NOP});
    FOR_EACH(target, &table->targets) {
        Item *branch = add_item(finisher, branch_item(finisher, *target, ARM_ALWAYS, ARM_NO_REGISTER));
        if (is_thumb) branch->form = FORM_WIDE;
        branch->size = 4;
    }
}

// Tables of distances reach only forward, so each target has a relay that takes no room unless it is needed.
static void add_table(Finisher *finisher, const MachineInstruction *jump) {
    unsigned count = arm_info(jump)->operand_count;
    Register index = arm_operand(jump, count - 2);
    const JumpTable *table = &finisher->function->jump_tables.items[arm_operand(jump, count - 1)];
    if (!arm_is_thumb(finisher->subtarget) || ARM_HAS(finisher->subtarget, EXECUTE_ONLY))
        return add_branch_row(finisher, jump, index, table);

    add_item(finisher,
             (Item){ITEM_TABLE, .form = 1, .operation = {.reg = (uint8_t)index}, .target = table->targets.count});
    uint32_t first_relay = finisher->code->label_count;
    MachineBlockVector distinct = {0};
    FOR_EACH(target, &table->targets) {
        uint32_t *relay = &finisher->relays[(*target)->index];
        if (*relay < first_relay) {
            *relay = finisher->code->label_count++;
            vector_push(finisher->function->scratch, &distinct, *target);
        }
        add_item(finisher,
                 (Item){ITEM_ENTRY, .traits = ITEM_IS_GLUED, .bits = *relay, .target = label_of(finisher, *target)});
    }
    FOR_EACH(target, &distinct) {
        add_item(finisher, (Item){ITEM_LABEL, .traits = ITEM_IS_GLUED, .target = finisher->relays[(*target)->index]});
        Item *relay = add_item(finisher, branch_item(finisher, *target, ARM_ALWAYS, ARM_NO_REGISTER));
        relay->traits |= ITEM_IS_GLUED;
        relay->form = FORM_UNUSED;
        relay->size = 0;
    }
}

static void add_tail_call(Finisher *finisher, const MachineInstruction *call) {
    // A condition stays in its IT block, where the branch keeps the full range that linkers need.
    McInstruction wide = {
        ARM_B, call->mc.condition, .operand_count = 1, .operands = call->mc.operands,
        .hints = arm_is_thumb(finisher->subtarget) ? HINT_WIDE | (call->mc.condition ? HINT_IN_IT_BLOCK : 0) : 0};
    Item *item = add_encoded(finisher, call, &wide);
    if (!call->mc.condition && arm_is_thumb(finisher->subtarget)) item->kind = ITEM_TAIL_BRANCH;
}

// It is kept as the direct call that it stands for, so that it can match those of other functions.
static void add_register_call(Finisher *finisher, const MachineInstruction *call) {
    MachineFunction *function = finisher->function;
    Operand callee = constant_operand(function, OPERAND_EXPRESSION, (MachineConstant){call->call->callee});
    Item *item = add_renamed(finisher, call, ARM_BL, callee);
    item->form = (uint8_t)(arm_operand(call, 0) - ARM_R0);
    item->size = 2;
}

static bool has_text(const MachineFunction *function, const MachineInstruction *assembly) {
    const InlineAssembly *source = interned_data(function->module, assembly->call->assembly);
    return interned_string(function->module, source->text).length;
}

static void print_placeholder(const void *context, Buffer *out, Operand operand) {
    const Finisher *finisher = context;
    const MachineFunction *function = finisher->function;
    if (operand.kind == OPERAND_BLOCK) {
        buffer_format(out, "%c%u%c", TEXT_LABEL, label_of(finisher, operand_block(function, operand)), TEXT_LABEL);
        return;
    }
    CodeConstant constant = describe_constant(function, operand);
    Interned number = intern(function->module, &constant, sizeof constant);
    buffer_format(out, "%c%u%c", TEXT_CONSTANT, number.index, TEXT_CONSTANT);
}

// Any name will do for measuring.
static void print_stand_in(const void *context, Buffer *out, Operand operand) {
    (void)context;
    buffer_format(out, ".L0_operand%d", operand.value);
}

static void add_assembly(Finisher *finisher, const MachineInstruction *assembly) {
    const MachineFunction *function = finisher->function;
    if (!has_text(function, assembly)) return;
    Buffer measured = {.arena = function->scratch}, text = {.arena = function->scratch};
    arm_expand_inline_assembly(function, assembly, &(OperandPrinter){print_stand_in}, &measured);
    String sample = buffer_string(&measured);
    if (memchr(sample.data, 0, sample.length) || memchr(sample.data, TEXT_LABEL, sample.length) ||
        memchr(sample.data, TEXT_CONSTANT, sample.length))
        fail_input("inline assembly holds a control character");
    ArmAssemblyFacts facts = arm_examine_assembly(function->scratch, finisher->subtarget, finisher->options,
                                                  function->module->assembly, sample);
    if (facts.is_divided) buffer_append_text(&text, ".syntax\tdivided\n\t");
    arm_expand_inline_assembly(function, assembly, &(OperandPrinter){print_placeholder, finisher}, &text);
    if (facts.is_divided || string_contains(sample, STRING(".syntax")))
        buffer_append_text(&text, "\n\t.syntax\tunified");
    add_item(finisher, (Item){ITEM_ASSEMBLY,
                              .size = (uint32_t)align_up(facts.size_bound, arm_is_thumb(finisher->subtarget) ? 2 : 4),
                              .text = string_copy(finisher->arena, buffer_string(&text)).data});
}

static void mark_call_site(Finisher *finisher, const CallInfo *call) {
    FinishedCode *code = finisher->code;
    if (!arm_note_call(code->unwind, finisher->function, call, code->label_count)) return;
    ASSERT(!finisher->glued);
    add_item(finisher, (Item){ITEM_LABEL, .target = code->label_count++});
    if (call->landing_pad) label_of(finisher, call->landing_pad);
}

// Setting the flags along with the pc restores the status of the interrupted code.
static void add_exception_return(Finisher *finisher, const MachineInstruction *instruction) {
    Operand operands[] = {definition_of(ARM_PC), use_of(ARM_LR), instruction->mc.operands[0]};
    McInstruction subtraction = {ARM_SUB_IMMEDIATE, instruction->mc.condition, FLAGS_SET, COUNT_OF(operands),
                                 .operands = operands};
    add_encoded(finisher, instruction, &subtraction);
}

static void add_instruction(Finisher *finisher, const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    if (arm_is_thumb(finisher->subtarget) && (mc->condition != ARM_ALWAYS) != (finisher->it_slots > 0))
        arm_fail_on(finisher->function, instruction, "a condition and its IT block do not agree");
    if (finisher->it_slots) finisher->it_slots--;
    if (instruction->call && finisher->code->unwind && !arm_has_property(instruction, PROPERTY_RETURN))
        mark_call_site(finisher, instruction->call);
    switch (mc->opcode) {
    case MACHINE_INLINE_ASSEMBLY: add_assembly(finisher, instruction); break;
    case ARM_RETURN: add_renamed(finisher, instruction, ARM_BX, use_of(ARM_LR)); break;
    case ARM_EXCEPTION_RETURN: add_exception_return(finisher, instruction); break;
    case ARM_POP_RETURN: add_renamed(finisher, instruction, ARM_POP, mc->operands[0]); break;
    case ARM_TAIL_CALL_REGISTER: add_renamed(finisher, instruction, ARM_BX, mc->operands[0]); break;
    case ARM_TAIL_CALL: add_tail_call(finisher, instruction); break;
    case ARM_BLX_REGISTER:
        if (mc->attributes & ATTRIBUTE_INVARIANT)
            add_register_call(finisher, instruction);
        else
            add_encoded(finisher, instruction, mc);
        break;
    case ARM_JUMP_TABLE:
    case ARM_JUMP_TABLE_THUMB1: add_table(finisher, instruction); break;
    case ARM_IT:
        add_encoded(finisher, instruction, mc);
        finisher->glued = finisher->it_slots = arm_it_length(mc->operands[1].value);
        break;
    default: add_encoded(finisher, instruction, mc); break;
    }
}

// Whether there may be no code since the last block whose address is taken.
static bool follows_block_address(const ItemVector *items) {
    for (uint32_t index = items->count; index--;) {
        ItemKind kind = items->items[index].kind;
        if (kind != ITEM_LABEL && kind != ITEM_ASSEMBLY) return kind == ITEM_BLOCK_ADDRESS;
    }
    return false;
}

// A linker script may move a function's own section to RAM. Other compilers leave its code there, except at -Oz.
static bool may_outline(const MachineFunction *function) {
    const ArmTarget *target = arm_target(function->target);
    return !target->avoids_outlining && (!target->has_function_sections || function->goal == GOAL_MINIMUM_SIZE);
}

static void add_block(Finisher *finisher, const MachineBlock *block, const MachineBlock *next) {
    // A computed goto may tell its targets apart by their addresses; see computed_gotos.c.
    if (block->address_label && follows_block_address(&finisher->items))
        add_encoded(finisher, NULL, &(McInstruction){ARM_NOP});
    add_item(finisher, (Item){ITEM_LABEL, .target = block->index});
    if (block->address_label) add_item(finisher, (Item){ITEM_BLOCK_ADDRESS, .target = block->address_label});
    uint32_t start = finisher->items.count;
    bool is_fixed = favours_speed(finisher->function, block) || !may_outline(finisher->function);
    finisher->block_traits = is_fixed ? ITEM_IS_FIXED : 0;
    if (finisher->function->goal >= GOAL_SIZE)
        arm_find_sharing_traits(finisher->function, block, finisher->block_traits);
    for (const MachineInstruction *instruction = block->first; instruction; instruction = step_forward(instruction)) {
        unsigned opcode = instruction->mc.opcode;
        const MachineInstruction *last = instruction;
        if (opcode == ARM_B || opcode == ARM_CBZ || opcode == ARM_CBNZ)
            last = add_branch(finisher, instruction, next);
        else
            add_instruction(finisher, instruction);
        if (finisher->notes) finisher->notes += last == instruction ? 1 : 2;
        instruction = last;
    }
    // Assembly in a block that has no successors may run on, as that of a naked function does.
    if (finisher->items.count > start && block->last->mc.opcode != ARM_B &&
        block->last->mc.opcode != MACHINE_INLINE_ASSEMBLY)
        vector_last(&finisher->items).traits |= ITEM_IS_BARRIER;
}

static const Interned *intern_constants(const Finisher *finisher) {
    uint32_t count = finisher->constants.count;
    Interned *numbers = NEW_UNINITIALIZED(finisher->function->scratch, Interned, count);
    intern_each(finisher->function->module, finisher->constants.items, sizeof(CodeConstant), count, numbers);
    return numbers;
}

// Moves the items to the result's arena, but for the labels that nothing names, and returns the bytes that they take.
static uint32_t keep_items(Finisher *finisher) {
    uint32_t block_count = finisher->function->blocks_by_index.count, kept = 0, size = 0;
    const Interned *numbers = intern_constants(finisher);
    IntegerMap literals = {0};
    uint32_t count = finisher->items.count;
    FOR_EACH(block, &finisher->function->blocks) count -= !finisher->is_named[(*block)->index];
    Item *items = NEW_UNINITIALIZED(finisher->arena, Item, count);
    FOR_EACH(item, &finisher->items) {
        if (item->kind == ITEM_LABEL && item->target < block_count && !finisher->is_named[item->target]) continue;
        if (item->fixup) item->target = numbers[item->target].index;
        size += item->kind == ITEM_TABLE ? 4 + item->target : item->size;
        if (item->kind == ITEM_LITERAL_LOAD &&
            !(*integer_map_slot(finisher->function->scratch, &literals, item->target))++)
            size += code_constant(finisher->function->module, item->target)->size;
        items[kept++] = *item;
    }
    finisher->code->items = (ItemVector){items, kept, kept};
    return size;
}

static bool has_assembly_text(const MachineFunction *function) {
    FOR_EACH(block, &function->blocks)
        FOR_EACH_MACHINE_INSTRUCTION(instruction, *block)
            if (instruction->mc.opcode == MACHINE_INLINE_ASSEMBLY && has_text(function, instruction)) return true;
    return false;
}

static bool has_only_labels(const ItemVector *items) {
    FOR_EACH(item, items)
        if (item->kind != ITEM_LABEL && item->kind != ITEM_BLOCK_ADDRESS) return false;
    return true;
}

MachineFunction *arm_finish(MachineFunction *function, const TargetOptions *options, OutputKind kind, Arena *arena) {
    arm_verify_flow(function, true);
    uint32_t block_count = function->blocks_by_index.count;
    Finisher finisher = {function,
                         arm_subtarget_of(function->target),
                         options,
                         arena,
                         .code = NEW(arena, FinishedCode),
                         .is_named = NEW_ARRAY(function->scratch, bool, block_count),
                         .relays = NEW_ARRAY(function->scratch, uint32_t, block_count)};
    finisher.code->label_count = block_count;
    finisher.code->saves_only_lr =
        function->goal >= GOAL_SIZE && !arm_has_long_jump(finisher.subtarget) && arm_saves_only_lr(function);
    finisher.code->unwind = arm_start_unwind_info(function, arena);
    finisher.code->notes = arm_take_debug_notes(function, arena, &finisher.notes);
    finisher.code->has_assembly = function->has_assembly && has_assembly_text(function);
    vector_reserve(function->scratch, &finisher.items, function->instruction_bound + block_count);
    vector_reserve(function->scratch, &finisher.constants, function->constants.count);
    finisher.is_printed = kind == OUTPUT_ASSEMBLY || finisher.code->has_assembly;

    FOR_EACH_BLOCK_END(place, function)
        add_block(&finisher, *place, place != &vector_last(&function->blocks) ? place[1] : NULL);
    finisher.notes = NULL;
    // Even a function that does nothing has an address of its own.
    if (has_only_labels(&finisher.items)) add_encoded(&finisher, NULL, &(McInstruction){ARM_TRAP});
    if (finisher.code->unwind) arm_finish_unwind_info(finisher.code->unwind, function);

    MachineFunction *finished = NEW(arena, MachineFunction);
    *finished = (MachineFunction){function->module,
                                  function->symbol,
                                  .target = function->target,
                                  .goal = function->goal,
                                  .frame = {.saved = function->frame.saved, .size = function->frame.size},
                                  .clobbers = function->clobbers,
                                  .code = finisher.code,
                                  .code_size = keep_items(&finisher),
                                  .has_odd_address = arm_is_thumb(finisher.subtarget)};
    return finished;
}
