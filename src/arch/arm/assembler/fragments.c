// Encodes written instructions. One with a symbolic operand is a fragment, unless it has just one size and a fixup
// does the rest: it starts at its smallest, and is encoded again in each layout.
#include <inttypes.h>

#include "arch/arm/assembler/state.h"
#include "arch/arm/isa/fixups.h"

static ArmEncoded encode_spelling(uint64_t features, const ArmForm *form, const McInstruction *instruction) {
    uint32_t own_rows = form ? form->own_rows[(features & ARM_FEATURE(THUMB_MODE)) != 0] : 0;
    ArmEncoded own = own_rows ? arm_encode_rows(features, instruction, own_rows) : (ArmEncoded){0};
    if (own.size == 2 || (form && form->is_exclusive)) return own;
    return arm_encode_rows(features, instruction, ARM_ALL_ROWS);
}

// Thumb has no ldm or stm of one register beyond the short forms, and Thumb-1 none on the stack. A plain
// load or store, or a pop or push, stands in.
static ArmEncoded encode_in_place_of_multiple(uint64_t features, McInstruction instruction) {
    static const struct {
        uint16_t opcode, single, on_stack;
        int8_t offset;
    } substitutes[] = {
        {ARM_LDM, ARM_LDR_IMMEDIATE, 0, 0},
        {ARM_STM, ARM_STR_IMMEDIATE, 0, 0},
        {ARM_LDMDB, ARM_LDR_IMMEDIATE, 0, -4},
        {ARM_STMDB, ARM_STR_IMMEDIATE, 0, -4},
        {ARM_LDM_UPDATE, ARM_LDR_POST_INDEX, ARM_POP, 4},
        {ARM_STM_UPDATE, ARM_STR_POST_INDEX, 0, 4},
        {ARM_LDMDB_UPDATE, ARM_LDR_PRE_INDEX, 0, -4},
        {ARM_STMDB_UPDATE, ARM_STR_PRE_INDEX, ARM_PUSH, -4},
    };
    const OpcodeInfo *info = &arm_opcode_info[instruction.opcode];
    for (size_t index = 0; index < COUNT_OF(substitutes); index++) {
        if (substitutes[index].opcode != instruction.opcode) continue;
        Operand base = instruction.operands[0];
        Operand list = instruction.operands[info->operand_count - 1];
        Operand value = register_operand(ARM_R0 + count_trailing_zeros((uint32_t)list.value));
        Operand offset = immediate_operand(substitutes[index].offset);
        Operand plain[] = {value, base, offset}, loading[] = {value, base, base, offset},
                storing[] = {base, value, base, offset};
        bool is_on_stack = substitutes[index].on_stack && base.value == ARM_SP;
        if (!is_on_stack && !is_power_of_two((uint32_t)list.value)) break;
        instruction.opcode = is_on_stack ? substitutes[index].on_stack : substitutes[index].single;
        instruction.operands = is_on_stack                         ? &list
                               : !info->definition_count           ? plain
                               : info->properties & PROPERTY_LOADS ? loading
                                                                   : storing;
        return encode_spelling(features, NULL, &instruction);
    }
    return (ArmEncoded){0};
}

// A shift by nothing is a move, and Thumb-2 has "movs pc, lr" only as "subs pc, lr, #0".
static ArmEncoded encode_synonym(uint64_t features, const WrittenInstruction *written) {
    McInstruction instruction = written->instruction;
    if (instruction.opcode == ARM_LSL_IMMEDIATE && !written->expression && !written->operands[2].value)
        instruction.opcode = ARM_MOV_REGISTER;
    else if (instruction.opcode == ARM_MOV_REGISTER && instruction.flag_mode && written->operands[0].value == ARM_PC)
        instruction.opcode = ARM_SUB_IMMEDIATE;
    else
        return encode_in_place_of_multiple(features, instruction);
    return encode_spelling(features, NULL, &instruction);
}

// A constant that does not fit may fit the opposite operation: "add #-1" is "sub #1", and "and #-2" is "bic #1".
static ArmEncoded encode_written(uint64_t features, WrittenInstruction written) {
    McInstruction *instruction = &written.instruction;
    instruction->operands = written.operands;
    ArmEncoded encoded = encode_spelling(features, written.form, instruction);
    const ArmOpcodeText *text = &arm_opcode_texts[instruction->opcode];
    if (encoded.size) return encoded;
    if (!text->negative && !text->inverse) return encode_synonym(features, &written);
    Operand *constant = &written.operands[arm_opcode_info[instruction->opcode].operand_count - 1];
    bool is_exclusive = written.form && written.form->is_exclusive;
    if (constant->kind != OPERAND_IMMEDIATE || (is_exclusive && !text->negative)) return encoded;
    instruction->opcode = text->negative ? text->negative : text->inverse;
    instruction->hints |= is_exclusive ? HINT_WIDE : 0;
    constant->value = (int32_t)(text->negative ? -(uint32_t)constant->value : ~(uint32_t)constant->value);
    return encode_spelling(features, NULL, instruction);
}

// Whether the symbolic operand is an address, which a fixup fills in, rather than a number that is not known yet.
static bool needs_fixup(const WrittenInstruction *written) {
    ArmOperandType type = arm_opcode_info[written->instruction.opcode].operands[written->symbolic].type;
    if (written->expression->kind == EXPRESSION_SPECIFIED) return true;
    return (type == ARM_TYPE_TARGET || type == ARM_TYPE_LITERAL) && !written->is_distance;
}

static ArmEncoded encode_with(uint64_t features, WrittenInstruction written, int32_t value, uint8_t hints) {
    if (!needs_fixup(&written)) written.operands[written.symbolic] = immediate_operand(value);
    written.instruction.hints |= hints;
    return encode_written(features, written);
}

// The smallest encoding that some value of the symbolic operand would have.
static ArmEncoded encode_hopefully(uint64_t features, const WrittenInstruction *written, uint8_t hints) {
    if (!written->expression) return encode_written(features, *written);
    ArmEncoded encoded = encode_with(features, *written, 0, hints);
    return encoded.size ? encoded : encode_with(features, *written, 8, hints);
}

bool arm_has_encoding(uint64_t features, const WrittenInstruction *written) {
    return encode_hopefully(features, written, 0).size != 0;
}

void arm_emit_written(ArmAssembler *assembler, const WrittenInstruction *written) {
    Assembler *core = &assembler->core;
    ArmEncoded encoded = encode_hopefully(core->features, written, 0);
    McSection *section = core->sections.current->section;
    section->alignment = MAX(section->alignment, core->code_kind == CONTENT_THUMB ? 2u : 4u);
    if (written->expression) {
        bool may_grow = encoded.size == 2 && encoded.fixup != ARM_FIXUP_THUMB_BYTE &&
                        encode_hopefully(core->features, written, HINT_WIDE).size;
        if (may_grow || !needs_fixup(written)) {
            Fragment fragment = {FRAGMENT_INSTRUCTION, .size = encoded.size, .expression = written->expression,
                                 .instruction = arena_copy(core->arena, written, sizeof *written)};
            asm_emit_fragment(core, fragment, core->code_kind);
            return;
        }
        asm_emit_fixup(core, encoded.fixup, written->expression);
    }
    arm_store_instruction(asm_emit_bytes(core, encoded.size, core->code_kind), encoded.bits, encoded.size,
                          core->code_kind == CONTENT_THUMB);
}

static bool short_form_serves(Assembler *core, const Fragment *fragment, const McSection *section) {
    const WrittenInstruction *written = fragment->instruction;
    Evaluated value;
    if (!asm_try_evaluate(core, fragment->expression, &value)) return false;
    ArmEncoded encoded = encode_with(fragment->features, *written, (int32_t)value.number, 0);
    if (!needs_fixup(written)) return encoded.size == 2;
    if (!value.symbol || value.subtracted) return false;
    McSymbol target = *value.symbol;
    if (value.alias) target.binding = value.alias->binding;
    if (value.alias && value.alias->type != ELF_SYMBOL_NOTYPE) target.type = value.alias->type;
    return arm_fixup_is_local(encoded.fixup, &target, section) &&
           arm_fixup_reaches(encoded.fixup, fragment->address,
                             arm_fixup_target(encoded.fixup, &target, (int32_t)value.number));
}

uint32_t arm_measure_instruction(Assembler *core, const Fragment *fragment, const McSection *section,
                                 bool takes_largest) {
    if (fragment->size == 4 || (!takes_largest && short_form_serves(core, fragment, section))) return fragment->size;
    return encode_hopefully(fragment->features, fragment->instruction, HINT_WIDE).size ? 4 : 2;
}

unsigned arm_write_instruction(Assembler *core, const Fragment *fragment, char *code) {
    const WrittenInstruction *written = fragment->instruction;
    Evaluated value = asm_evaluate(core, fragment->expression);
    if (!needs_fixup(written) && !is_plain_number(value)) {
        if (value.symbol && value.symbol->name.length && !value.symbol->section)
            fail_input("this operand must be a number, but '%.*s' is not defined",
                       STRING_ARGUMENTS(value.symbol->name));
        fail_input("this operand must be a number, not an address");
    }
    ArmEncoded encoded =
        encode_with(fragment->features, *written, (int32_t)value.number, fragment->size == 4 ? HINT_WIDE : 0);
    if (encoded.size != fragment->size || value.number > UINT32_MAX || value.number < INT32_MIN)
        fail_input("this instruction cannot hold the constant %" PRId64, value.number);
    arm_store_instruction(code, encoded.bits, encoded.size, fragment->features & ARM_FEATURE(THUMB_MODE));
    return encoded.fixup;
}
