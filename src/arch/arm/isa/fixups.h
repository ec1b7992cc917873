// The places in ARM code and data that hold an address or a distance, and the relocations that stand for them.
#pragma once

#include "mc/object.h"

// These follow the target-independent kinds, FIXUP_DATA32 and its like.
typedef enum {
    ARM_FIXUP_THUMB_BRANCH8 = FIRST_TARGET_FIXUP,
    ARM_FIXUP_THUMB_BRANCH11,
    ARM_FIXUP_THUMB_BRANCH20,
    ARM_FIXUP_THUMB_BRANCH24,
    ARM_FIXUP_THUMB_CALL,
    ARM_FIXUP_THUMB_CALL_EXCHANGE,
    ARM_FIXUP_THUMB_COMPARE_BRANCH,
    ARM_FIXUP_THUMB_LITERAL8,
    ARM_FIXUP_THUMB_LITERAL12,
    ARM_FIXUP_THUMB_LITERAL_WORDS, // ldrd and vldr
    ARM_FIXUP_THUMB_ADDRESS8,
    ARM_FIXUP_THUMB_ADDRESS,
    ARM_FIXUP_THUMB_MOVW,
    ARM_FIXUP_THUMB_MOVT,
    ARM_FIXUP_THUMB_BYTE, // one byte of an address, in movs or adds
    ARM_FIXUP_BRANCH,
    ARM_FIXUP_CALL,
    ARM_FIXUP_CONDITIONAL_CALL,
    ARM_FIXUP_CALL_EXCHANGE,
    ARM_FIXUP_LITERAL8,
    ARM_FIXUP_LITERAL12,
    ARM_FIXUP_LITERAL_WORDS,
    ARM_FIXUP_ADDRESS,
    ARM_FIXUP_MOVW,
    ARM_FIXUP_MOVT,
    ARM_FIXUP_COUNT,
} ArmFixupKind;

// Which relocation of a symbol is meant.
typedef enum {
    ARM_SPECIFIER_NONE,

    // Written before an expression, as in ":lower16:x".
    ARM_SPECIFIER_LOWER16,
    ARM_SPECIFIER_UPPER16,
    ARM_SPECIFIER_LOWER0_7,
    ARM_SPECIFIER_LOWER8_15,
    ARM_SPECIFIER_UPPER0_7,
    ARM_SPECIFIER_UPPER8_15,

    // Written after a symbol, as in "x(GOT_PREL)". The ABI defines each, relative to the place or not.
    ARM_SPECIFIER_GOT,
    ARM_SPECIFIER_GOTOFF,
    ARM_SPECIFIER_GOT_PREL,
    ARM_SPECIFIER_TLSGD,
    ARM_SPECIFIER_TLSLDM,
    ARM_SPECIFIER_TLSLDO,
    ARM_SPECIFIER_GOTTPOFF,
    ARM_SPECIFIER_TPOFF,
    ARM_SPECIFIER_TARGET1,
    ARM_SPECIFIER_TARGET2,
    ARM_SPECIFIER_PREL31,
    ARM_SPECIFIER_SBREL,
    ARM_SPECIFIER_DEPENDENCY, // R_ARM_NONE
    ARM_SPECIFIER_PLT,
    ARM_SPECIFIER_COUNT,
} ArmSpecifier;

// As assembly spells it, without the colons or parentheses.
const char *arm_specifier_name(ArmSpecifier specifier);

static inline bool arm_specifier_is_prefix(ArmSpecifier specifier) {
    return specifier >= ARM_SPECIFIER_LOWER16 && specifier <= ARM_SPECIFIER_UPPER8_15;
}

// The part of `value` that a prefix picks.
static inline uint32_t arm_specifier_select(ArmSpecifier prefix, uint32_t value) {
    if (prefix >= ARM_SPECIFIER_LOWER0_7) return value >> 8 * (prefix - ARM_SPECIFIER_LOWER0_7) & 0xff;
    return prefix == ARM_SPECIFIER_UPPER16 ? value >> 16 : value & 0xffff;
}

bool arm_fixup_is_distance(unsigned kind);

// Whether a distance from `section` to `symbol` is filled in without the linker.
bool arm_fixup_is_local(unsigned kind, const McSymbol *symbol, const McSection *section);

// The offset that such a distance leads to. An address of a Thumb function is odd.
uint32_t arm_fixup_target(unsigned kind, const McSymbol *symbol, int32_t addend);

// The next three are for the kinds that hold a distance from the pc. `place` is the instruction's offset and `target`
// the label's, both from the same word-aligned start.

// The pc as the instruction at `place` reads it.
uint32_t arm_fixup_origin(unsigned kind, uint32_t place);

bool arm_fixup_reaches(unsigned kind, uint32_t place, uint32_t target);

// Completes the encoded instruction at `code`. Returns false, and changes nothing, if it cannot reach.
bool arm_fixup_apply(unsigned kind, char *code, uint32_t place, uint32_t target);

// DWARF's number for any register but a quad.
uint16_t arm_dwarf_register(uint32_t number);

// For mc_object_create.
extern const McTarget arm_object_target;
