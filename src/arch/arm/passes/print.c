// ARM's part of the machine IR printer: real instructions in assembly syntax, and pseudo-instructions by name.
#include "codegen/print.h"

#include "arch/arm/isa/fixups.h"
#include "arch/arm/isa/printer.h"
#include "arch/arm/passes/liveness.h"
#include "arch/arm/passes/passes.h"

static const MachineSyntax SYNTAX;

static void print_register(Register physical, Buffer *out) {
    buffer_append_text(out, physical < ARM_REGISTER_COUNT ? arm_register_names[physical] : "?");
}

static void print_mask(RegisterMask mask, Buffer *out) {
    const char *separator = "";
    buffer_append_byte(out, '{');
    FOR_EACH_BIT(unit, mask) {
        buffer_append_text(out, separator);
        print_register((Register)(unit < 48 ? ARM_R0 + unit : ARM_D0 + unit - 32), out);
        separator = ", ";
    }
    buffer_append_byte(out, '}');
}

static void print_owned_operand(const void *function, Buffer *out, Operand operand) {
    print_machine_operand(function, &SYNTAX, operand, out);
}

static void print_instruction(const MachineFunction *function, const MachineInstruction *instruction, Buffer *out) {
    const McInstruction *mc = &instruction->mc;
    const OpcodeInfo *info = arm_info(instruction);
    if (info->properties & PROPERTY_PSEUDO || mc->operand_count < info->operand_count) {
        print_pseudo_instruction(function, &SYNTAX, arm_opcode_name(mc->opcode), instruction, out);
        if (mc->condition) buffer_format(out, " if %s", arm_condition_names[mc->condition]);
        return;
    }
    arm_print_instruction(out, arm_subtarget_of(function->target), mc,
                          &(OperandPrinter){print_owned_operand, function});
    for (unsigned position = info->operand_count; position < mc->operand_count; position++) {
        buffer_append_text(out, position == info->operand_count ? " with " : ", ");
        print_owned_operand(function, out, mc->operands[position]);
    }
}

static const MachineSyntax SYNTAX = {print_instruction, print_register, print_mask, arm_specifier_name};

void arm_print(const MachineFunction *function, Buffer *output) {
    print_machine_function(function, &SYNTAX, output);
}

void arm_fail_on(const MachineFunction *function, const MachineInstruction *instruction, const char *fault) {
    Buffer text = {.arena = function->scratch};
    print_machine_instruction(function, &SYNTAX, instruction, &text);
    fail_internal("%s: %.*s", fault, STRING_ARGUMENTS(buffer_string(&text)));
}
