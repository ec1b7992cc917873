// Repairs SSA form by treating each copied value as a variable and renaming them all at once.
#include "opt/edit/ssa_repair.h"

#include "ir/edges.h"
#include "opt/edit/moved_records.h"
#include "opt/edit/variables.h"

typedef struct StandIn {
    Value original, value;
    Block block;
    uint32_t next; // of the same block, counted from 1
} StandIn;

typedef struct {
    Function *function;
    Variables variables;
    UseVector uses;
    StandIn *stand_ins;        // an original stands in for itself in its own block
    uint32_t *first_stand_ins; // by block, counted from 1
    RecordLists *records;      // null if there are none
} Repairer;

void add_stand_in(Function *function, SsaRepair *repair, Value original, Block block, Value value) {
    vector_push(function->scratch, &repair->stand_ins, (StandIn){original, value, block});
}

// A record reads without making a poison constant, since debug information must add no value.
static void rename_records(Repairer *repairer, Block block) {
    Function *function = repairer->function;
    Variables *variables = &repairer->variables;
    FOR_EACH_INSTRUCTION(instruction, function, block) {
        FOR_EACH_RECORD_BEFORE(link, repairer->records, instruction) {
            Value *value = &function->debug_records.items[link - 1].value;
            Value original = resolve(function, *value);
            uint32_t number = variable_number(variables, original);
            if (number && !SAME(block_of(function, original), block)) *value = variables->table.items[number].current;
        }
    }
}

static void rename_block(void *context, Block block) {
    Repairer *repairer = context;
    Function *function = repairer->function;
    Variables *variables = &repairer->variables;
    if (repairer->records) rename_records(repairer, block);
    StandIn *stand_ins = repairer->stand_ins;
    for (uint32_t link = repairer->first_stand_ins[block.index]; link; link = stand_ins[link - 1].next) {
        Value *value = &stand_ins[link - 1].value;
        *value = resolve(function, *value);
        if (variable_number(variables, *value) && !SAME(block_of(function, *value), block))
            *value = read_variable(variables, variable_number(variables, *value));
    }
    for (uint32_t link = repairer->first_stand_ins[block.index]; link; link = stand_ins[link - 1].next)
        write_variable(variables, variable_number(variables, stand_ins[link - 1].original), stand_ins[link - 1].value);
}

// A read in the original's own block sees the original, and one at a block's end sees the block's stand-in.
static void note_read_in(Repairer *repairer, Value value, Block block, bool is_at_end) {
    uint32_t number = variable_number(&repairer->variables, value);
    if (!number || SAME(block_of(repairer->function, value), block)) return;
    const StandIn *stand_ins = repairer->stand_ins;
    for (uint32_t link = repairer->first_stand_ins[block.index]; link && is_at_end; link = stand_ins[link - 1].next)
        if (SAME(stand_ins[link - 1].original, value)) return;
    note_read(&repairer->variables, number, block);
}

static void note_reads(void *context) {
    Repairer *repairer = context;
    const Function *function = repairer->function;
    FOR_EACH(use, &repairer->uses)
        note_read_in(repairer, used_value(function, *use), block_of_use(function, *use),
                     opcode_of(function, use->user) == OP_PHI);
    FOR_EACH_BLOCK(block, function) {
        for (uint32_t link = repairer->first_stand_ins[block.index]; link; link = repairer->stand_ins[link - 1].next)
            note_read_in(repairer, resolve(function, repairer->stand_ins[link - 1].value), block, false);
    }
}

// Makes each original a variable that its block and its stand-ins assign. Returns where the originals' own entries
// start.
static uint32_t add_originals(Repairer *repairer, SsaRepair *repair) {
    Function *function = repairer->function;
    Variables *variables = &repairer->variables;
    uint32_t given = repair->stand_ins.count;
    for (uint32_t index = 0; index < repair->stand_ins.count; index++) {
        Value original = repair->stand_ins.items[index].original;
        uint32_t number = variable_number(variables, original);
        if (!number) {
            number = add_variable(variables, original, type_of(function, original));
            variables->table.items[number].needs_phis = true;
            if (repair->before) variables->table.items[number].scope = block_of(function, original);
            add_stand_in(function, repair, original, block_of(function, original), original);
        }
        StandIn *stand_in = &repair->stand_ins.items[index];
        note_assignment(variables, number, stand_in->block);
        stand_in->next = repairer->first_stand_ins[stand_in->block.index];
        repairer->first_stand_ins[stand_in->block.index] = index + 1;
    }
    repairer->stand_ins = repair->stand_ins.items;
    return given;
}

static UseVector find_uses(const Function *function, const SsaRepair *repair, uint32_t first_original) {
    UseSearch search = start_use_search(function);
    for (uint32_t index = first_original; index < repair->stand_ins.count; index++)
        choose_value(&search, repair->stand_ins.items[index].original, repair->stand_ins.items[index].block);
    return find_distant_uses(&search, repair->before, repair->block_count);
}

void repair_ssa(Function *function, SsaRepair *repair) {
    if (!repair->stand_ins.count) {
        remove_unreachable_blocks(function);
        return;
    }
    Repairer repairer = {function, create_variables(function),
                         .first_stand_ins = NEW_ARRAY(function->scratch, uint32_t, function->blocks.count)};
    Variables *variables = &repairer.variables;
    variables->note_reads = note_reads;
    variables->earlier_dominators = repair->before;
    variables->earlier_block_count = repair->block_count;
    uint32_t first_original = add_originals(&repairer, repair);
    dominators_of(function); // renaming needs them, and they show what is unreachable
    remove_unreachable_blocks(function);
    repairer.uses = repair->before ? find_uses(function, repair, first_original) : repair->uses;
    FOR_EACH(use, &repairer.uses) add_reader(variables, variable_number(variables, used_value(function, *use)), *use);
    if (function->debug_records.count) repairer.records = list_records(function);
    rename_variables(variables, rename_block, &repairer);
}
