// Turns bits into instructions, by the same table as the encoder.
#pragma once

#include "arch/arm/isa/encoder.h"

// The instruction points into `operands`, so this is not to be copied. Labels are immediates: their distances from
// the pc. `encoded.fixup` is the kind that such an operand would need, which says how the pc is read.
typedef struct {
    McInstruction instruction;
    Operand operands[MAX_FIXED_OPERANDS];
    ArmEncoded encoded;
} ArmDecoded;

// Reads a sequence of instructions. Start it with the features, whose THUMB_MODE says which instruction set.
typedef struct {
    uint64_t features;
    uint8_t it_state; // the condition code and the rest of the mask, as the processor keeps them
} ArmDecoder;

// Every ability of the M profile, or of the others.
uint64_t arm_decoder_features(bool is_m_profile);

// Decodes the instruction at the start of `code`. Returns false if it is undefined, unpredictable or cut short.
// `decoded->encoded` has its bits and size even then; the size is 0 if it is cut short.
bool arm_decode(ArmDecoder *decoder, String code, ArmDecoded *decoded);
