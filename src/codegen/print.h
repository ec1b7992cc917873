// Dumps of machine IR, at any stage.
#pragma once

#include "codegen/machine.h"

// What only the target can spell.
typedef struct {
    void (*print_instruction)(const MachineFunction *function, const MachineInstruction *instruction, Buffer *out);
    void (*print_register)(Register physical, Buffer *out);
    void (*print_mask)(RegisterMask mask, Buffer *out);
    const char *(*specifier_name)(unsigned specifier);
} MachineSyntax;

void print_machine_operand(const MachineFunction *function, const MachineSyntax *syntax, Operand operand, Buffer *out);
void print_machine_instruction(const MachineFunction *function, const MachineSyntax *syntax,
                               const MachineInstruction *instruction, Buffer *out);

// An instruction that has no assembly syntax: its name and all its operands.
void print_pseudo_instruction(const MachineFunction *function, const MachineSyntax *syntax, const char *name,
                              const MachineInstruction *instruction, Buffer *out);

void print_machine_function(const MachineFunction *function, const MachineSyntax *syntax, Buffer *out);
