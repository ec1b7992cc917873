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
    StandIn *stand_ins;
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
    for (Value value = block_at(function, block)->first; value.index; value = next_instruction(function, value)) {
        uint32_t count = opcode_of(function, value) == OP_PHI ? 0 : operand_count(function, value);
        for (uint32_t position = 0; position < count; position++) {
            uint32_t number = variable_number(variables, operand(function, value, position));
            if (number) set_operand(function, value, position, read_variable(variables, number));
        }
        if (variable_number(variables, value)) write_variable(variables, variable_number(variables, value), value);
    }
    StandIn *stand_ins = repairer->stand_ins;
    for (uint32_t link = repairer->first_stand_ins[block.index]; link; link = stand_ins[link - 1].next) {
        Value *value = &stand_ins[link - 1].value;
        *value = resolve(function, *value);
        if (variable_number(variables, *value)) *value = read_variable(variables, variable_number(variables, *value));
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
    FOR_EACH_BLOCK(block, function) {
        FOR_EACH_INSTRUCTION(value, function, block) {
            bool is_phi = opcode_of(function, value) == OP_PHI;
            FOR_EACH_OPERAND(input, function, value)
                note_read_in(repairer, input, is_phi ? predecessor(function, block, input_at.index) : block, is_phi);
        }
        for (uint32_t link = repairer->first_stand_ins[block.index]; link; link = repairer->stand_ins[link - 1].next)
            note_read_in(repairer, resolve(function, repairer->stand_ins[link - 1].value), block, false);
    }
}

void repair_ssa(Function *function, SsaRepair *repair) {
    Repairer repairer = {function, create_variables(function), repair->stand_ins.items,
                         NEW_ARRAY(function->scratch, uint32_t, function->blocks.count)};
    repairer.variables.note_reads = note_reads;
    repairer.variables.earlier_dominators = repair->before;
    repairer.variables.earlier_block_count = repair->block_count;
    FOR_EACH(stand_in, &repair->stand_ins) {
        Value original = stand_in->original;
        uint32_t number = variable_number(&repairer.variables, original);
        if (!number) {
            number = add_variable(&repairer.variables, original, type_of(function, original));
            repairer.variables.table.items[number].needs_phis = true;
            if (repair->before) repairer.variables.table.items[number].scope = block_of(function, original);
            note_assignment(&repairer.variables, number, block_of(function, original));
        }
        note_assignment(&repairer.variables, number, stand_in->block);
        stand_in->next = repairer.first_stand_ins[stand_in->block.index];
        repairer.first_stand_ins[stand_in->block.index] = (uint32_t)(stand_in - repairer.stand_ins) + 1;
    }
    remove_unreachable_blocks(function);
    if (repair->stand_ins.count && function->debug_records.count) repairer.records = list_records(function);
    repair->records = NULL;
    if (repair->stand_ins.count) rename_variables(&repairer.variables, rename_block, &repairer);
    repair->stand_ins.count = 0;
}
