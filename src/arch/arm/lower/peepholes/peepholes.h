// Improvements to selected code that no tree of IR shows. They run while it is in SSA form, and keep each register's
// definition and read count up to date.
#pragma once

#include "arch/arm/lower/selection.h"

// Null unless the operand is a virtual register.
static inline SelectedRegister *register_at(const Selector *selector, Operand operand) {
    return is_virtual(operand) ? selected_register(selector, (Register)operand.value) : NULL;
}

static inline bool is_same_operand(Operand one, Operand other) {
    return one.kind == other.kind && one.value == other.value;
}

// The unconditional instruction that defines the operand, if nothing else reads it; or null.
static inline MachineInstruction *sole_source(const Selector *selector, Operand operand) {
    const SelectedRegister *reg = register_at(selector, operand);
    return reg && reg->read_count == 1 && reg->definition && !reg->definition->mc.condition ? reg->definition : NULL;
}

// Whether two instructions do the same to the same inputs.
bool has_same_inputs(const MachineInstruction *one, const MachineInstruction *other);

void erase_selected(Selector *selector, MachineBlock *block, MachineInstruction *instruction);

// The new instruction takes the place, the attributes and the number of the old one.
MachineInstruction *replace_selected(Selector *selector, MachineBlock *block, MachineInstruction *old, unsigned opcode,
                                     const Operand *operands, unsigned count);

#define REPLACE(selector, block, old, opcode, ...)                                                                     \
    replace_selected(selector, block, old, opcode, (Operand[]){__VA_ARGS__}, COUNT_OF(((Operand[]){__VA_ARGS__})))

// Lifts invariant computations out of innermost loops, as far as registers are free for their results.
void hoist_machine_invariants(Selector *selector);

// Forms adcs and sbcs from additions and subtractions that pass their carries in registers.
void chain_carries(Selector *selector, MachineBlock *block);

// Regroups chains of one associative operation so that the latest term comes last.
void shorten_chains(Selector *selector);

// Removes computations that repeat one shortly before them.
void merge_repetitions(Selector *selector, MachineBlock *block);

// Lets loads and stores make the additions that step their base registers.
void form_indexed_accesses(Selector *selector);

// Cancels a move between the core and the floating-point registers against the access or move next to it.
void cancel_transfer(Selector *selector, MachineBlock *block, MachineInstruction *instruction);
