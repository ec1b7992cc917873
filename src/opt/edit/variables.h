// Puts variables that are assigned in many places into SSA form. Promotion and SSA repair share it.
//
// A client adds its variables and notes where they are assigned. `rename_variables` then places phis and shows the
// client each block, with `read_variable` giving the value that reaches the block's start.
#pragma once

#include "analysis/distant_uses.h"
#include "ir/constant.h"

typedef struct {
    Type type;
    Block scope; // if any: it assigns before it reads, and dominates all reads, so phis are needed only below it
    bool needs_phis;
    uint32_t last_assignment; // the head of a list in `assignments`
    uint32_t last_read;       // likewise, once `note_reads` has run
    Value current;
} Variable;

// The heads of a block's lists of readers. Those at its end are phis of its successors.
typedef struct {
    uint32_t at_start, at_end;
} Readers;

typedef struct {
    Function *function;
    uint32_t value_count;
    uint32_t *numbers;      // by value: the variable that it names, or 0.
    VECTOR(Variable) table; // index 0 is unused
    VECTOR(struct Assignment) assignments;
    VECTOR(struct Reader) readers;
    Readers *first_readers; // by block
    VECTOR(struct SavedValue) saved;
    void (*note_phi)(void *context, uint32_t number, Value phi); // if set, told of each new phi
    // Called at most once, if liveness is needed. It calls note_read for all reads.
    void (*note_reads)(void *context);
    // If set, scopes are as they were in an earlier graph, and hold all blocks made since.
    const Dominators *earlier_dominators;
    uint32_t earlier_block_count;
} Variables;

Variables create_variables(Function *function);

// Returns the number of a new variable that `name` stands for.
uint32_t add_variable(Variables *variables, Value name, Type type);

static inline uint32_t variable_number(const Variables *variables, Value value) {
    return value.index < variables->value_count ? variables->numbers[value.index] : 0;
}

void note_assignment(Variables *variables, uint32_t number, Block block);

// Says that the variable's value at the start of `block` is read.
void note_read(Variables *variables, uint32_t number, Block block);

// Has an operand set to the variable's value at the start of the user's block, or for a phi at the end of the
// predecessor.
void add_reader(Variables *variables, uint32_t number, Use use);

// Whether the latest note for the variable was of `block`.
bool was_last_assigned_in(const Variables *variables, uint32_t number, Block block);

// The function must have no unreachable blocks. Phis that nothing reads are removed again.
void rename_variables(Variables *variables, void (*visit)(void *context, Block block), void *context);

// For `visit`. A variable that holds NO_VALUE reads as undef.
static inline Value read_variable(Variables *variables, uint32_t number) {
    const Variable *variable = &variables->table.items[number];
    return variable->current.index ? variable->current : undef_constant(variables->function, variable->type);
}

void write_variable(Variables *variables, uint32_t number, Value value);
