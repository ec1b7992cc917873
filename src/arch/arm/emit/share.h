// Sharing of code between finished functions that are optimized for size. None of it reaches into a named section or
// a COMDAT, changes which registers a function clobbers, or hides a call from an unwinder.
#pragma once

#include "arch/arm/emit/code.h"
#include "target/options.h"

// Leaves the traits of each instruction's item in its `number`. All get `block_traits` besides.
void arm_find_sharing_traits(const MachineFunction *function, const MachineBlock *block, unsigned block_traits);

// See FinishedCode.
bool arm_saves_only_lr(const MachineFunction *function);

// Whether the function may give up code to another, or lend it.
bool arm_may_share(const Symbol *function);

// Keeps one body for functions that have the same code. `functions` may be shared, and are in a fixed order.
void arm_fold_functions(Module *module, SymbolVector functions, Arena *arena);

// Turns the shortest forward branches of Thumb code into skips, which outlining can move.
void arm_form_skips(FinishedCode *code, Arena *scratch);

// Moves repeated runs of instructions into new functions.
void arm_outline(Module *module, SymbolVector functions, const TargetOptions *options, Arena *arena, Arena *scratch);

// Moves small constants into the literal pools of their only users, and removes their symbols.
void arm_embed_constants(Module *module, Arena *scratch);

// Orders a section's functions so that those that end in a tail call come just before their callee. On ARMv6-M a
// last call that is then near becomes a tail call. The functions must be laid out together.
void arm_order_for_tail_calls(const MachineFunction **functions, uint32_t count, Arena *scratch);

// An item for a call of `callee`, a constant. With `is_tail` it is a jump, which on Thumb-1 may destroy lr.
Item arm_transfer_item(const ArmSubtarget *subtarget, uint32_t callee, bool is_tail, Arena *arena);

// An item for an instruction with one operand.
Item arm_simple_item(const ArmSubtarget *subtarget, unsigned opcode, Operand operand, Arena *arena);

// The constant that is a symbol's address.
uint32_t arm_symbol_constant(Module *module, const Symbol *symbol);
