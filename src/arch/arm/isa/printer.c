// Prints an instruction by filling in the syntax of its row.
#include "arch/arm/isa/printer.h"

#include "arch/arm/isa/fixups.h"
#include "arch/arm/isa/operand_names.h"
#include "arch/arm/isa/table.h"

static void print_register(Buffer *out, uint32_t number) {
    const char *name = arm_register_names[number];
    buffer_append(out, name, name[2] ? 3 : 2);
}

static void print_list(Buffer *out, const OperandInfo *info, const Operand *operand) {
    buffer_append_byte(out, '{');
    uint32_t list = (uint32_t)operand->value;
    FOR_EACH_BIT(position, list) {
        print_register(out, arm_first_register(info->register_class) + (uint32_t)position);
        if (info->type == ARM_TYPE_ALL_LANES_LIST) buffer_append_text(out, "[]");
        if (info->type == ARM_TYPE_LANE_LIST) buffer_format(out, "[%d]", operand[1].value);
        if (list >> position > 1) buffer_append_text(out, ", ");
    }
    buffer_append_byte(out, '}');
}

static void print_immediate(Buffer *out, int32_t value) {
    buffer_append_byte(out, '#');
    if (value < -0x10000)
        buffer_format(out, "0x%x", value); // a pattern of bits
    else
        buffer_append_signed(out, value);
}

static void print_offset(Buffer *out, int32_t value) {
    buffer_append_byte(out, '#');
    if (value == ARM_MINUS_ZERO)
        buffer_append_text(out, "-0");
    else
        buffer_append_signed(out, value);
}

static void print_shift(Buffer *out, int32_t shift) {
    buffer_append_text(out, arm_shift_names[arm_shift_kind(shift)]);
    if (arm_shift_kind(shift) == ARM_SHIFT_RRX) return;
    buffer_append_byte(out, ' ');
    print_immediate(out, (int32_t)arm_shift_amount(shift));
}

static void print_float(Buffer *out, int32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    buffer_format(out, "#%e", value);
}

static void print_byte_mask(Buffer *out, int32_t mask) {
    buffer_append_text(out, "#0x");
    for (int byte = 7; byte >= 0; byte--) buffer_append_text(out, mask >> byte & 1 ? "ff" : "00");
}

// From the highest bit down.
static void print_letters(Buffer *out, const char *letters, int32_t mask) {
    for (size_t bit = strlen(letters); bit--;)
        if (mask >> bit & 1) buffer_append_byte(out, letters[bit]);
}

static void print_it_mask(Buffer *out, ArmCondition first, int32_t mask) {
    for (unsigned position = 1; position < arm_it_length(mask); position++)
        buffer_append_byte(out, arm_it_condition(first, mask, position) == first ? 't' : 'e');
}

static void print_named(Buffer *out, ArmOperandType type, int32_t value) {
    const char *name = arm_operand_name(type, value);
    if (name && strncmp(name, "apsr_", strlen("apsr_")) == 0) {
        buffer_format(out, "APSR%s", name + strlen("apsr")); // GNU as knows these only in capitals
    } else if (name) {
        buffer_append_text(out, name);
    } else if (type == ARM_TYPE_STATUS_WRITE) {
        buffer_append_text(out, value & ARM_STATUS_WRITE_SAVED ? "spsr_" : "cpsr_");
        print_letters(out, ARM_STATUS_LETTERS, value);
    } else {
        print_immediate(out, value);
    }
}

static void print_number(Buffer *out, ArmOperandType type, const Operand *operand) {
    int32_t value = operand->value;
    switch (type) {
    case ARM_TYPE_IMMEDIATE: print_immediate(out, value); break;
    case ARM_TYPE_OFFSET:
    case ARM_TYPE_TARGET: print_offset(out, value); break;
    case ARM_TYPE_LITERAL:
        buffer_append_text(out, "[pc, ");
        print_offset(out, value);
        buffer_append_byte(out, ']');
        break;
    case ARM_TYPE_NUMBER: buffer_append_signed(out, value); break;
    case ARM_TYPE_FLOAT: print_float(out, value); break;
    case ARM_TYPE_BYTE_MASK: print_byte_mask(out, value); break;
    case ARM_TYPE_SHIFT: print_shift(out, value); break;
    case ARM_TYPE_SHIFT_KIND: buffer_append_text(out, arm_shift_names[arm_shift_kind(value)]); break;
    case ARM_TYPE_CONDITION: buffer_append_text(out, arm_condition_names[value]); break;
    case ARM_TYPE_IT_MASK: print_it_mask(out, (ArmCondition)operand[-1].value, value); break;
    case ARM_TYPE_INTERRUPTS:
        if (!value) buffer_append_text(out, "none");
        print_letters(out, ARM_INTERRUPT_LETTERS, value);
        break;
    case ARM_TYPE_COPROCESSOR: buffer_format(out, "p%d", value); break;
    case ARM_TYPE_COPROCESSOR_REGISTER: buffer_format(out, "c%d", value); break;
    default: print_named(out, type, value);
    }
}

// A coprocessor's result goes to the flags where the pc is named.
static bool names_flags(const McInstruction *instruction, const Operand *operand) {
    return operand->value == ARM_PC && (instruction->opcode == ARM_MRC || instruction->opcode == ARM_MRC2);
}

static void print_operand(Buffer *out, const McInstruction *instruction, unsigned index, const OperandPrinter *owner) {
    const OperandInfo *info = &arm_opcode_info[instruction->opcode].operands[index];
    const Operand *operand = &instruction->operands[index];
    if (info->type == ARM_TYPE_INDEX && operand[1].value & ARM_INDEX_SUBTRACT) buffer_append_byte(out, '-');
    if (operand->kind == OPERAND_IMMEDIATE) {
        print_number(out, info->type, operand);
    } else if (operand->kind == OPERAND_REGISTER_LIST) {
        print_list(out, info, operand);
    } else if (operand->kind == OPERAND_REGISTER && (uint32_t)operand->value < ARM_REGISTER_COUNT) {
        if (names_flags(instruction, operand))
            buffer_append_text(out, "APSR_nzcv");
        else
            print_register(out, (uint32_t)operand->value);
    } else {
        if (info->type == ARM_TYPE_IMMEDIATE || info->type == ARM_TYPE_OFFSET) buffer_append_byte(out, '#');
        owner->print(owner->context, out, *operand);
    }
}

// An optional part is left out if its operand is zero.
static bool is_left_out(const McInstruction *instruction, const char *part) {
    unsigned index = (unsigned)(strchr(part, '$')[1] - '0');
    Operand operand = instruction->operands[index];
    if (arm_opcode_info[instruction->opcode].operands[index].type == ARM_TYPE_SHIFT)
        operand.value &= ~ARM_INDEX_SUBTRACT;
    return operand.kind == OPERAND_IMMEDIATE && operand.value == 0;
}

static void print_syntax(Buffer *out, const McInstruction *instruction, const char *syntax, bool sets_flags,
                         const char *width_suffix, const OperandPrinter *owner) {
    size_t length = strcspn(syntax, " .$");
    buffer_append(out, syntax, length);
    if (sets_flags) buffer_append_byte(out, 's');
    if (instruction->condition) buffer_append(out, arm_condition_names[instruction->condition], 2);
    buffer_append_text(out, width_suffix);
    bool is_in_mnemonic = true;
    for (syntax += length; *syntax; syntax++) {
        if (*syntax == '$') {
            print_operand(out, instruction, (unsigned)(*++syntax - '0'), owner);
        } else if (*syntax == '(') {
            if (is_left_out(instruction, syntax)) syntax = strchr(syntax, ')');
        } else if (*syntax == ' ' && is_in_mnemonic) {
            buffer_append_byte(out, '\t');
            is_in_mnemonic = false;
        } else if (*syntax != ')') {
            buffer_append_byte(out, *syntax);
        }
    }
}

static void print_row(Buffer *out, const McInstruction *instruction, ArmEncoded encoded, bool is_kept_narrow,
                      const OperandPrinter *owner) {
    const ArmRow *row = &arm_rows[encoded.encoding];
    const char *width_suffix = row->has_wide_suffix ? ".w" : is_kept_narrow ? ".n" : "";
    print_syntax(out, instruction, arm_strings + row->syntax, arm_encoded_sets_flags(encoded, instruction),
                 width_suffix, owner);
}

void arm_print_encoded(Buffer *out, const McInstruction *instruction, ArmEncoded encoded, const OperandPrinter *owner) {
    print_row(out, instruction, encoded, false, owner);
}

// GNU as widens a load whose literal seems far or unaligned in an early pass, which puts other targets out of reach.
static bool could_be_widened(const ArmSubtarget *subtarget, ArmEncoded encoded) {
    unsigned fixup = arm_rows[encoded.encoding].fixup;
    return !arm_is_thumb1(subtarget) && (fixup == ARM_FIXUP_THUMB_LITERAL8 || fixup == ARM_FIXUP_THUMB_ADDRESS8);
}

void arm_print_instruction(Buffer *out, const ArmSubtarget *subtarget, const McInstruction *instruction,
                           const OperandPrinter *owner) {
    const OpcodeInfo *info = &arm_opcode_info[instruction->opcode];
    uint32_t syntax = arm_opcode_texts[instruction->opcode].syntax;
    ArmEncoded encoded = arm_encode(subtarget, instruction);
    if (encoded.size) {
        print_row(out, instruction, encoded, could_be_widened(subtarget, encoded), owner);
    } else if (syntax) {
        print_syntax(out, instruction, arm_strings + syntax,
                     instruction->flag_mode == FLAGS_SET && info->flags_settable, "", owner);
    } else {
        buffer_append_text(out, arm_opcode_name(instruction->opcode));
        if (instruction->condition) buffer_format(out, ".%s", arm_condition_names[instruction->condition]);
        for (unsigned index = 0; index < info->operand_count; index++) {
            buffer_append_text(out, index ? ", " : "\t");
            print_operand(out, instruction, index, owner);
        }
    }
}
