// Tries the rows whose fixed bits match, from the most specific. A row's operands are unpacked and then encoded
// again: that the same bits come out is the only test of validity, so no constraint is written twice.
#include "arch/arm/isa/decoder.h"

#include "arch/arm/isa/table.h"
#include "obj/elf_reader.h"

uint64_t arm_decoder_features(bool is_m_profile) {
    uint64_t only_m = ARM_FEATURE(M_PROFILE) | ARM_FEATURE(V8M) | ARM_FEATURE(V8_1M);
    uint64_t never_m = ARM_FEATURE(A32) | ARM_FEATURE(V8) | ARM_FEATURE(TRUSTZONE) | ARM_FEATURE(VIRTUALIZATION) |
                       ARM_FEATURE(NEON) | ARM_FEATURE(D32);
    return (ARM_FEATURE(THUMB_MODE) - 1) & ~(is_m_profile ? never_m : only_m);
}

// Appends the bits under `mask` to `field`.
static uint32_t gather(uint32_t field, uint32_t bits, uint32_t mask) {
    while (mask) {
        unsigned end = bit_length(mask);
        unsigned start = bit_length(~mask & low_mask(end));
        field = field << (end - start) | (bits & mask) >> start;
        mask &= (uint32_t)low_mask(start);
    }
    return field;
}

static OperandKind kind_of(const OperandInfo *info) {
    if (info->type >= ARM_TYPE_LIST && info->type <= ARM_TYPE_LANE_LIST) return OPERAND_REGISTER_LIST;
    return info->register_class ? OPERAND_REGISTER : OPERAND_IMMEDIATE;
}

// Returns the bits that hold plain immediates, some of which have several encodings.
static uint32_t unpack_operands(const ArmRow *row, uint32_t bits, Operand *operands) {
    const OpcodeInfo *info = &arm_opcode_info[row->opcode];
    const ArmField *fields = &arm_fields[row->first_field];
    uint32_t immediate_bits = 0;
    int32_t value = 0;
    for (unsigned index = 0; index < info->operand_count; index++) {
        const ArmField *field = &fields[index];
        if (field->codec >= ARM_CODEC_SAME) {
            value = (int32_t)field->low;
        } else {
            uint32_t mask = field->high | field->low;
            value = arm_unpack(field->codec, gather(gather(0, bits, field->high), bits, field->low), count_ones(mask),
                               value);
            if (info->operands[index].type == ARM_TYPE_IMMEDIATE) immediate_bits |= mask;
        }
        operands[index] = (Operand){kind_of(&info->operands[index]), .value = value};
    }
    for (unsigned index = 0; index < info->operand_count; index++)
        if (fields[index].codec == ARM_CODEC_SAME) operands[index].value = operands[fields[index].low].value;
    return immediate_bits;
}

static bool decode_row(const ArmDecoder *decoder, uint16_t number, ArmDecoded *decoded) {
    const ArmRow *row = &arm_rows[number];
    uint32_t bits = decoded->encoded.bits;
    McInstruction *instruction = &decoded->instruction;
    *instruction = (McInstruction){row->opcode, .operand_count = arm_opcode_info[row->opcode].operand_count,
                                   .operands = decoded->operands};
    if (decoder->it_state) {
        instruction->condition = arm_condition_from_code(decoder->it_state >> 4);
        instruction->hints = HINT_IN_IT_BLOCK;
    } else if (row->condition_shift) {
        instruction->condition = arm_condition_from_code(bits >> row->condition_shift & 15);
    }
    ArmEncoded candidate = {bits, number, row->size, row->fixup};
    if (arm_encoded_sets_flags(candidate, instruction)) instruction->flag_mode = FLAGS_SET;
    uint32_t immediate_bits = unpack_operands(row, bits, decoded->operands);

    ArmRowRange range = arm_row_ranges[row->opcode][(decoder->features & ARM_FEATURE(THUMB_MODE)) != 0];
    ArmEncoded again = arm_encode_rows(decoder->features, instruction, 1u << (number - range.first));
    if (!again.size || (again.bits ^ bits) & ~immediate_bits) return false;
    decoded->encoded = candidate;
    return true;
}

static bool decode_bits(const ArmDecoder *decoder, bool is_thumb, ArmDecoded *decoded) {
    uint32_t bits = decoded->encoded.bits;
    uint32_t bucket = arm_decoder_bucket(bits, decoded->encoded.size, is_thumb);
    for (uint32_t index = arm_decoder_starts[bucket]; index < arm_decoder_starts[bucket + 1]; index++) {
        const ArmRow *row = &arm_rows[arm_decoder_rows[index]];
        if ((bits & row->mask) == row->bits && decode_row(decoder, arm_decoder_rows[index], decoded)) return true;
    }
    return false;
}

bool arm_decode(ArmDecoder *decoder, String code, ArmDecoded *decoded) {
    enum { FIRST_WIDE_HALFWORD = 0xe800 };
    bool is_thumb = decoder->features & ARM_FEATURE(THUMB_MODE);
    uint8_t size = is_thumb && code.length >= 2 && read_little_endian(code, 0, 2) < FIRST_WIDE_HALFWORD ? 2 : 4;
    decoded->encoded = (ArmEncoded){0};
    if (code.length < size) return false;
    uint32_t bits = read_little_endian(code, 0, size);
    decoded->encoded = (ArmEncoded){is_thumb && size == 4 ? rotate_right(bits, 16) : bits, .size = size};

    bool is_valid = decode_bits(decoder, is_thumb, decoded);
    uint8_t state = decoder->it_state;
    decoder->it_state = state & 7 ? (state & 0xe0) | (state << 1 & 0x1f) : 0;
    if (is_valid && decoded->instruction.opcode == ARM_IT) decoder->it_state = (uint8_t)bits;
    return is_valid;
}
