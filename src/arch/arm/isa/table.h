// The generated form of the instruction table, for the encoder, decoder, printer and assembler.
#pragma once

#include "arch/arm/isa/encoder.h"

// Texts are offsets into this. The compiler refuses a table whose offsets or features outgrow their fields.
extern const char arm_strings[];

typedef struct {
    uint16_t name;
    uint16_t syntax;            // with operands as $0, $1, ... and optional parts in parentheses; may be empty
    uint16_t negative, inverse; // 0, or the opcode that does the same with its immediate negated, or inverted
} ArmOpcodeText;

extern const ArmOpcodeText arm_opcode_texts[ARM_OPCODE_COUNT];

typedef enum { ARM_FORM_PRESERVES, ARM_FORM_SETS, ARM_FORM_SETS_OUTSIDE_IT, ARM_FORM_HAS_BIT } ArmFlagForm;

#define ARM_SET_FLAGS_BIT (1u << 20)

// One encoding of an opcode.
typedef struct {
    uint32_t features;
    uint32_t bits, mask; // the fixed part
    uint16_t syntax;
    uint16_t opcode;
    uint16_t first_field;
    uint8_t size;
    uint8_t flag_form;
    uint8_t condition_shift; // 0 if it holds no condition
    uint8_t fixup;
    bool has_wide_suffix;
} ArmRow;

extern const ArmRow arm_rows[];

// Where a row keeps an operand: the bits of `high`, then those of `low`. The two codecs below use `low` otherwise.
typedef struct {
    uint32_t high, low;
    uint8_t codec;
} ArmField;

enum { ARM_CODEC_SAME = 254, ARM_CODEC_CONSTANT = 255 };

extern const ArmField arm_fields[];

// The rows of an opcode, for A32 at 0 and for Thumb at 1.
typedef struct {
    uint16_t first, count;
    uint16_t packer;
} ArmRowRange;

extern const ArmRowRange arm_row_ranges[ARM_OPCODE_COUNT][2];

// What an instruction allows. A row needs some of these.
enum {
    ARM_STATE_NARROW = 1 << 0,
    ARM_STATE_WIDE = 1 << 1,
    ARM_STATE_MAY_SET = 1 << 2,
    ARM_STATE_MAY_PRESERVE = 1 << 3,
    ARM_STATE_MAY_SET_AS_NARROW = 1 << 4, // outside an IT block it may set the flags, and inside it may preserve them
    ARM_STATE_OUTSIDE_IT = 1 << 5,
    ARM_STATE_OWN_CONDITION = 1 << 6, // it has a condition that no IT gives it
    ARM_STATE_NO_OWN_CONDITION = 1 << 7,
    ARM_STATE_FIRST_ROW = 1 << 16,
};
#define ARM_STATE_ROW(position) ((uint32_t)ARM_STATE_FIRST_ROW << (position))

static inline bool arm_row_is_open(const ArmRow *row, uint64_t missing, uint32_t state, uint32_t needed) {
    return (state & needed) == needed && !(row->features & missing);
}

static inline bool arm_is_symbolic(Operand operand) {
    return operand.kind == OPERAND_EXPRESSION || operand.kind == OPERAND_BLOCK || operand.kind == OPERAND_LITERAL;
}

// The operands' bits, and the position in the range of the first row that takes them.
typedef struct {
    uint32_t bits;
    int32_t position;
} ArmPacked;

#define ARM_NOT_PACKED ((ArmPacked){0, -1})
#define ARM_PACKER(name)                                                                                               \
    ArmPacked name(__attribute__((unused)) const ArmRow *rows, __attribute__((unused)) const Operand *operands,        \
                   __attribute__((unused)) uint64_t missing, __attribute__((unused)) uint32_t state)

typedef ARM_PACKER(ArmPacker);
extern ArmPacker *const arm_packers[];

enum { ARM_ALL_ROWS = 0xffff };

// As arm_encode, but only with the rows whose positions in the opcode's range are in the mask `rows`.
ArmEncoded arm_encode_rows(uint64_t features, const McInstruction *instruction, uint32_t rows);

// The bits that a fixup adds to its instruction for `value`, or ARM_NO_FIT.
uint32_t arm_pack_fixup(unsigned kind, int32_t value);

// The operand that a field holds. Whether the field is valid shows on encoding it again.
int32_t arm_unpack(unsigned codec, uint32_t bits, unsigned width, int32_t previous);

// The rows that may match, from the most specific: arm_decoder_rows[arm_decoder_starts[bucket]] and on.
extern const uint16_t arm_decoder_rows[], arm_decoder_starts[];

static inline uint32_t arm_decoder_bucket(uint32_t bits, unsigned size, bool is_thumb) {
    return size == 2 ? bits >> 8 : (is_thumb ? 0x100 : 0x200) | (bits >> 20 & 0xff);
}

// One way to write an opcode.
typedef struct {
    uint16_t syntax;
    uint16_t opcode;
    uint16_t own_rows[2];                // those that are printed this way, for A32 and for Thumb
    uint8_t types_start, operands_start; // in the syntax
    bool is_exclusive;                   // its mnemonic, such as addw, asks for its own rows
    bool is_wide;
    uint8_t preset;        // NOT_TIED, or an operand that the syntax leaves out
    uint8_t preset_source; // the operand that it equals, or NOT_TIED for `preset_value`
    uint8_t preset_value;
} ArmForm;

extern const ArmForm arm_forms[];

typedef struct {
    uint16_t name; // 0 in a free slot
    uint16_t first_form, form_count;
} ArmMnemonic;

// Open addressing by string_hash.
enum { ARM_MNEMONIC_SLOTS = 2048 };
extern const ArmMnemonic arm_mnemonics[ARM_MNEMONIC_SLOTS];
