// The part of the encoder that is the same for every opcode: it works out what the instruction allows, lets the
// opcode's generated packer choose a row, and adds the row's fixed bits, the condition and the flag bit.
#include "arch/arm/isa/table.h"

// Only a branch can be conditional in Thumb code without an IT.
static bool is_in_it_block(const McInstruction *instruction) {
    return instruction->hints & HINT_IN_IT_BLOCK || (instruction->condition && instruction->opcode != ARM_B);
}

static uint32_t state_of(const McInstruction *instruction, bool is_in_it) {
    static const uint8_t flag_states[2][3] = {
        {[FLAGS_PRESERVE] = ARM_STATE_OUTSIDE_IT | ARM_STATE_MAY_PRESERVE,
         [FLAGS_SET] = ARM_STATE_OUTSIDE_IT | ARM_STATE_MAY_SET | ARM_STATE_MAY_SET_AS_NARROW,
         [FLAGS_ANY] = ARM_STATE_OUTSIDE_IT | ARM_STATE_MAY_PRESERVE | ARM_STATE_MAY_SET | ARM_STATE_MAY_SET_AS_NARROW},
        {[FLAGS_PRESERVE] = ARM_STATE_MAY_PRESERVE | ARM_STATE_MAY_SET_AS_NARROW,
         [FLAGS_SET] = ARM_STATE_MAY_SET,
         [FLAGS_ANY] = ARM_STATE_MAY_PRESERVE | ARM_STATE_MAY_SET | ARM_STATE_MAY_SET_AS_NARROW},
    };
    return flag_states[is_in_it][instruction->flag_mode] |
           (instruction->condition && !is_in_it ? ARM_STATE_OWN_CONDITION : ARM_STATE_NO_OWN_CONDITION) |
           (instruction->hints & HINT_WIDE ? 0 : ARM_STATE_NARROW) |
           (instruction->hints & HINT_NARROW ? 0 : ARM_STATE_WIDE);
}

// The operands' bits, and the number of the row; negative if there is none.
static inline ArmPacked choose_row(uint64_t features, const McInstruction *instruction, uint32_t rows) {
    bool is_thumb = features & ARM_FEATURE(THUMB_MODE);
    bool is_in_it = is_thumb && is_in_it_block(instruction);
    if (is_in_it && !(features & ARM_FEATURE(V6T2))) return ARM_NOT_PACKED;

    ArmRowRange range = arm_row_ranges[instruction->opcode][is_thumb];
    uint32_t state = state_of(instruction, is_in_it) | (is_thumb ? 0 : ARM_STATE_WIDE) | rows * ARM_STATE_FIRST_ROW;
    ArmPacked packed = arm_packers[range.packer](&arm_rows[range.first], instruction->operands, ~features, state);
    return packed.position < 0 ? packed : (ArmPacked){packed.bits, range.first + packed.position};
}

unsigned arm_instruction_size(const ArmSubtarget *subtarget, const McInstruction *instruction) {
    int32_t number = choose_row(subtarget->features, instruction, ARM_ALL_ROWS).position;
    return number < 0 ? 0 : arm_rows[number].size;
}

ArmEncoded arm_encode_rows(uint64_t features, const McInstruction *instruction, uint32_t rows) {
    ArmPacked packed = choose_row(features, instruction, rows);
    if (packed.position < 0) return (ArmEncoded){0};

    uint16_t number = (uint16_t)packed.position;
    const ArmRow *row = &arm_rows[number];
    ArmEncoded encoded = {row->bits | packed.bits, number, row->size};
    if (row->condition_shift) encoded.bits |= arm_condition_code(instruction->condition) << row->condition_shift;
    if (instruction->flag_mode == FLAGS_SET && row->flag_form == ARM_FORM_HAS_BIT) encoded.bits |= ARM_SET_FLAGS_BIT;
    if (row->fixup && arm_is_symbolic(instruction->operands[arm_opcode_info[row->opcode].operand_count - 1]))
        encoded.fixup = row->fixup;
    return encoded;
}

ArmEncoded arm_encode(const ArmSubtarget *subtarget, const McInstruction *instruction) {
    return arm_encode_rows(subtarget->features, instruction, ARM_ALL_ROWS);
}

bool arm_has_opcode(const ArmSubtarget *subtarget, unsigned opcode) {
    ArmRowRange range = arm_row_ranges[opcode][arm_is_thumb(subtarget)];
    for (unsigned position = 0; position < range.count; position++)
        if (!(arm_rows[range.first + position].features & ~subtarget->features)) return true;
    return false;
}

bool arm_encoded_sets_flags(ArmEncoded encoded, const McInstruction *instruction) {
    switch (arm_rows[encoded.encoding].flag_form) {
    case ARM_FORM_SETS: return true;
    case ARM_FORM_SETS_OUTSIDE_IT: return !is_in_it_block(instruction);
    case ARM_FORM_HAS_BIT: return encoded.bits & ARM_SET_FLAGS_BIT;
    default: return false;
    }
}

void arm_store_padding(const ArmSubtarget *subtarget, char *code, uint32_t size) {
    // Assemblers pad with the hint only from Thumb-2 on, and the compiler's objects must equal theirs.
    uint64_t features = subtarget->features;
    if (!ARM_HAS(subtarget, V6T2)) features &= ~(ARM_FEATURE(V6M) | ARM_FEATURE(V6K));
    ArmEncoded nop = arm_encode_rows(features, &(McInstruction){.opcode = ARM_NOP}, ARM_ALL_ROWS);
    uint32_t offset = size % nop.size;
    memset(code, 0, offset);
    for (; offset < size; offset += nop.size)
        arm_store_instruction(code + offset, nop.bits, nop.size, arm_is_thumb(subtarget));
}

const char *arm_opcode_name(unsigned opcode) {
    return arm_strings + arm_opcode_texts[opcode].name;
}
