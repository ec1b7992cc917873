// Prints machine IR for people and for tests. Nothing reads it back.
#include "codegen/print.h"

static void print_register(const MachineSyntax *syntax, Register reg, Buffer *out) {
    if (is_virtual_register(reg))
        buffer_format(out, "%%%u", reg - FIRST_VIRTUAL_REGISTER);
    else if (reg)
        syntax->print_register(reg, out);
    else
        buffer_append_text(out, "any");
}

static void print_constant(const MachineSyntax *syntax, const MachineConstant *constant, Buffer *out) {
    if (constant->symbol) {
        buffer_format(out, "@%.*s", STRING_ARGUMENTS(constant->symbol->name));
        if (constant->address_label) buffer_format(out, ":%u", constant->address_label);
        if (constant->addend) buffer_format(out, "%+lld", (long long)constant->addend);
    } else {
        buffer_format(out, "0x%llx", (unsigned long long)(constant->addend & low_mask(constant->size == 8 ? 64 : 32)));
    }
    if (constant->specifier) buffer_format(out, "(%s)", syntax->specifier_name(constant->specifier));
    if (constant->anchor) buffer_append_text(out, "-pc");
}

void print_machine_operand(const MachineFunction *function, const MachineSyntax *syntax, Operand operand, Buffer *out) {
    switch ((OperandKind)operand.kind) {
    case OPERAND_REGISTER:
        print_register(syntax, (Register)operand.value, out);
        if (operand.detail) buffer_format(out, ".part%x", operand.detail);
        break;
    case OPERAND_IMMEDIATE: buffer_format(out, "#%d", operand.value); break;
    case OPERAND_REGISTER_LIST: syntax->print_mask((uint32_t)operand.value, out); break;
    case OPERAND_LITERAL: buffer_append_byte(out, '='); // fall through
    case OPERAND_EXPRESSION: print_constant(syntax, &function->constants.items[operand.value], out); break;
    case OPERAND_BLOCK: buffer_format(out, "block%d", operand.value); break;
    case OPERAND_FRAME_SLOT: buffer_format(out, "slot%d", operand.value); break;
    }
}

void print_pseudo_instruction(const MachineFunction *function, const MachineSyntax *syntax, const char *name,
                              const MachineInstruction *instruction, Buffer *out) {
    buffer_append_text(out, name);
    for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
        buffer_append_text(out, position ? ", " : "\t");
        print_machine_operand(function, syntax, instruction->mc.operands[position], out);
    }
}

static void print_labelled_mask(const MachineSyntax *syntax, const char *label, RegisterMask mask, Buffer *out) {
    if (!mask) return;
    buffer_append_text(out, label);
    syntax->print_mask(mask, out);
}

void print_machine_instruction(const MachineFunction *function, const MachineSyntax *syntax,
                               const MachineInstruction *instruction, Buffer *out) {
    static const char *const SHARED_NAMES[MACHINE_FIRST_FREE_OPCODE] = {
        [MACHINE_COPY] = "COPY",
        [MACHINE_UNDEFINED] = "UNDEFINED",
        [MACHINE_INLINE_ASSEMBLY] = "INLINE_ASSEMBLY",
        [MACHINE_LIFETIME_START] = "LIFETIME_START",
        [MACHINE_LIFETIME_END] = "LIFETIME_END",
    };
    unsigned opcode = instruction->mc.opcode;
    const char *name = opcode < MACHINE_FIRST_FREE_OPCODE ? SHARED_NAMES[opcode] : NULL;
    if (opcode >= FIRST_TARGET_OPCODE)
        syntax->print_instruction(function, instruction, out);
    else
        print_pseudo_instruction(function, syntax, name ? name : "PSEUDO", instruction, out);

    if (instruction->mc.attributes & ATTRIBUTE_VOLATILE) buffer_append_text(out, " volatile");
    if (instruction->mc.attributes & ATTRIBUTE_SPILL) buffer_append_text(out, " spill");
    if (!instruction->call) return;
    print_labelled_mask(syntax, " reads ", instruction->call->reads, out);
    print_labelled_mask(syntax, " results ", instruction->call->results, out);
    if (instruction->call->landing_pad)
        buffer_format(out, " unwinds to block%u", instruction->call->landing_pad->index);
}

static void print_block(const MachineFunction *function, const MachineSyntax *syntax, const MachineBlock *block,
                        Buffer *out) {
    buffer_format(out, "block%u: ; frequency %.3g", block->index, (double)block->frequency);
    if (block->predecessors.count) buffer_append_text(out, ", from");
    FOR_EACH(predecessor, &block->predecessors) buffer_format(out, " %u", (*predecessor)->index);
    if (block->successors.count) buffer_append_text(out, ", to");
    FOR_EACH(edge, &block->successors)
        buffer_format(out, " %u (%.0f%%)", edge->target->index, edge->probability * 100.0 / CERTAIN);
    print_labelled_mask(syntax, ", live ", block->live_in, out);
    buffer_append_byte(out, '\n');

    FOR_EACH(phi, &block->phis) {
        buffer_append_text(out, "\tPHI\t");
        print_register(syntax, phi->result, out);
        for (uint32_t position = 0; position < block->predecessors.count; position++) {
            buffer_append_text(out, ", ");
            print_register(syntax, phi->inputs[position], out);
        }
        buffer_append_byte(out, '\n');
    }
    FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
        buffer_append_byte(out, '\t');
        print_machine_instruction(function, syntax, instruction, out);
        buffer_append_byte(out, '\n');
    }
}

void print_machine_function(const MachineFunction *function, const MachineSyntax *syntax, Buffer *out) {
    static const char *const SLOT_KINDS[] = {
        [SLOT_LOCAL] = "local", [SLOT_SPILL] = "spill", [SLOT_INCOMING] = "incoming"};
    buffer_format(out, "function @%.*s\n", STRING_ARGUMENTS(function->symbol->name));
    for (uint32_t index = 0; index < function->frame.slots.count; index++) {
        const FrameSlot *slot = &function->frame.slots.items[index];
        buffer_format(out, "slot%u: %s, size %u, alignment %u, offset %d\n", index, SLOT_KINDS[slot->kind], slot->size,
                      slot->alignment, slot->offset);
    }
    for (uint32_t index = 0; index < function->jump_tables.count; index++) {
        buffer_format(out, "table%u:", index);
        FOR_EACH(target, &function->jump_tables.items[index].targets) buffer_format(out, " %u", (*target)->index);
        buffer_append_byte(out, '\n');
    }
    FOR_EACH(block, &function->blocks) print_block(function, syntax, *block, out);
}
