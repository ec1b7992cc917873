// Fills in the fields that hold addresses and distances, and picks the relocation where only the linker can.
// ARM's relocations keep their addend in the field itself.
#include "arch/arm/isa/fixups.h"

#include "arch/arm/isa/immediates.h"
#include "arch/arm/isa/relocations.h"
#include "arch/arm/isa/table.h"

enum { IS_ALIGNED = 1, IS_BRANCH = 2 };

// For the kinds that hold a distance. With no relocation, the target must be in the same section.
static const struct {
    uint8_t size, relocation, traits;
} kinds[ARM_FIXUP_COUNT] = {
    [ARM_FIXUP_THUMB_BRANCH8] = {2, R_ARM_THM_JUMP8, IS_BRANCH},
    [ARM_FIXUP_THUMB_BRANCH11] = {2, R_ARM_THM_JUMP11, IS_BRANCH},
    [ARM_FIXUP_THUMB_BRANCH20] = {4, R_ARM_THM_JUMP19, IS_BRANCH},
    [ARM_FIXUP_THUMB_BRANCH24] = {4, R_ARM_THM_JUMP24, IS_BRANCH},
    [ARM_FIXUP_THUMB_CALL] = {4, R_ARM_THM_CALL, IS_BRANCH},
    [ARM_FIXUP_THUMB_CALL_EXCHANGE] = {4, R_ARM_THM_CALL, IS_BRANCH | IS_ALIGNED},
    [ARM_FIXUP_THUMB_COMPARE_BRANCH] = {2, R_ARM_NONE, IS_BRANCH},
    [ARM_FIXUP_THUMB_LITERAL8] = {2, R_ARM_NONE, IS_ALIGNED},
    [ARM_FIXUP_THUMB_LITERAL12] = {4, R_ARM_THM_PC12, IS_ALIGNED},
    [ARM_FIXUP_THUMB_LITERAL_WORDS] = {4, R_ARM_NONE, IS_ALIGNED},
    [ARM_FIXUP_THUMB_ADDRESS8] = {2, R_ARM_NONE, IS_ALIGNED},
    [ARM_FIXUP_THUMB_ADDRESS] = {4, R_ARM_THM_ALU_PREL_11_0, IS_ALIGNED},
    [ARM_FIXUP_THUMB_MOVW] = {4, R_ARM_THM_MOVW_ABS_NC},
    [ARM_FIXUP_THUMB_MOVT] = {4, R_ARM_THM_MOVT_ABS},
    [ARM_FIXUP_THUMB_BYTE] = {2, R_ARM_THM_ALU_ABS_G0_NC},
    [ARM_FIXUP_BRANCH] = {4, R_ARM_JUMP24, IS_BRANCH},
    [ARM_FIXUP_CALL] = {4, R_ARM_CALL, IS_BRANCH},
    [ARM_FIXUP_CONDITIONAL_CALL] = {4, R_ARM_JUMP24, IS_BRANCH},
    [ARM_FIXUP_CALL_EXCHANGE] = {4, R_ARM_CALL, IS_BRANCH},
    [ARM_FIXUP_LITERAL8] = {4, R_ARM_LDRS_PC_G0},
    [ARM_FIXUP_LITERAL12] = {4, R_ARM_LDR_PC_G0},
    [ARM_FIXUP_LITERAL_WORDS] = {4, R_ARM_NONE},
    [ARM_FIXUP_ADDRESS] = {4, R_ARM_ALU_PC_G0},
    [ARM_FIXUP_MOVW] = {4, R_ARM_MOVW_ABS_NC},
    [ARM_FIXUP_MOVT] = {4, R_ARM_MOVT_ABS},
};

static const struct {
    const char *name;
    uint8_t relocation; // in a word of data
} specifiers[ARM_SPECIFIER_COUNT] = {
    [ARM_SPECIFIER_NONE] = {"", R_ARM_ABS32},
    [ARM_SPECIFIER_LOWER16] = {"lower16"},
    [ARM_SPECIFIER_UPPER16] = {"upper16"},
    [ARM_SPECIFIER_LOWER0_7] = {"lower0_7"},
    [ARM_SPECIFIER_LOWER8_15] = {"lower8_15"},
    [ARM_SPECIFIER_UPPER0_7] = {"upper0_7"},
    [ARM_SPECIFIER_UPPER8_15] = {"upper8_15"},
    [ARM_SPECIFIER_GOT] = {"GOT", R_ARM_GOT_BREL},
    [ARM_SPECIFIER_GOTOFF] = {"GOTOFF", R_ARM_GOTOFF32},
    [ARM_SPECIFIER_GOT_PREL] = {"GOT_PREL", R_ARM_GOT_PREL},
    [ARM_SPECIFIER_TLSGD] = {"TLSGD", R_ARM_TLS_GD32},
    [ARM_SPECIFIER_TLSLDM] = {"TLSLDM", R_ARM_TLS_LDM32},
    [ARM_SPECIFIER_TLSLDO] = {"TLSLDO", R_ARM_TLS_LDO32},
    [ARM_SPECIFIER_GOTTPOFF] = {"GOTTPOFF", R_ARM_TLS_IE32},
    [ARM_SPECIFIER_TPOFF] = {"TPOFF", R_ARM_TLS_LE32},
    [ARM_SPECIFIER_TARGET1] = {"target1", R_ARM_TARGET1},
    [ARM_SPECIFIER_TARGET2] = {"target2", R_ARM_TARGET2},
    [ARM_SPECIFIER_PREL31] = {"prel31", R_ARM_PREL31},
    [ARM_SPECIFIER_SBREL] = {"sbrel", R_ARM_SBREL32},
    [ARM_SPECIFIER_DEPENDENCY] = {"none", R_ARM_NONE},
    [ARM_SPECIFIER_PLT] = {"PLT", R_ARM_ABS32},
};

const char *arm_specifier_name(ArmSpecifier specifier) {
    return specifiers[specifier].name;
}

static bool is_thumb_kind(unsigned kind) {
    return kind < ARM_FIXUP_BRANCH;
}

uint32_t arm_fixup_origin(unsigned kind, uint32_t place) {
    if (!is_thumb_kind(kind)) return place + 8;
    return kinds[kind].traits & IS_ALIGNED ? (place + 4) & ~3u : place + 4;
}

bool arm_fixup_reaches(unsigned kind, uint32_t place, uint32_t target) {
    return arm_pack_fixup(kind, (int32_t)(target - arm_fixup_origin(kind, place))) != ARM_NO_FIT;
}

static bool fill_field(unsigned kind, char *code, int32_t value) {
    uint32_t bits = arm_pack_fixup(kind, value);
    if (bits == ARM_NO_FIT) return false;
    char field[4];
    arm_store_instruction(field, bits, kinds[kind].size, is_thumb_kind(kind));
    for (unsigned index = 0; index < kinds[kind].size; index++) code[index] = (char)(code[index] | field[index]);
    return true;
}

bool arm_fixup_apply(unsigned kind, char *code, uint32_t place, uint32_t target) {
    return fill_field(kind, code, (int32_t)(target - arm_fixup_origin(kind, place)));
}

static bool is_function(const McSymbol *symbol) {
    return symbol->is_thumb || symbol->type == ELF_SYMBOL_FUNCTION || symbol->type == ELF_SYMBOL_IFUNC;
}

bool arm_fixup_is_local(unsigned kind, const McSymbol *symbol, const McSection *section) {
    if (!symbol || symbol->section != section || symbol->type == ELF_SYMBOL_IFUNC) return false;
    if (!kinds[kind].relocation || !(kinds[kind].traits & IS_BRANCH)) return true;
    if (symbol->binding != ELF_BINDING_LOCAL) return false;
    // The linker changes instruction sets, and in A32 code turns bl and blx into each other.
    if (kind == ARM_FIXUP_THUMB_CALL_EXCHANGE || (kind >= ARM_FIXUP_CALL && kind <= ARM_FIXUP_CALL_EXCHANGE))
        return !is_function(symbol);
    return !is_function(symbol) || symbol->is_thumb == is_thumb_kind(kind);
}

uint32_t arm_fixup_target(unsigned kind, const McSymbol *symbol, int32_t addend) {
    bool is_address = kind == ARM_FIXUP_THUMB_ADDRESS8 || kind == ARM_FIXUP_THUMB_ADDRESS || kind == ARM_FIXUP_ADDRESS;
    // A block's address in Thumb code is its label plus one, and may be branched to.
    if (is_thumb_kind(kind) && kinds[kind].traits & IS_BRANCH) addend &= ~1;
    return (symbol->value + (uint32_t)addend) | (is_address && symbol->is_thumb);
}

static _Noreturn void refuse(const McFixup *fixup, const char *problem) {
    String name = fixup->symbol ? fixup->symbol->name : STRING("");
    if (fixup->position) current_activity()->position = *fixup->position;
    if (!name.length) fail_input("%s %s", fixup->symbol ? "the label or literal" : "this value", problem);
    fail_input("'%.*s' %s", STRING_ARGUMENTS(name), problem);
}

// A relocation against a plain local label names its section instead, so that the label needs no table entry.
// That would lose a Thumb function's low bit, an ifunc's kind, and which of a mergeable section's pieces is meant.
static McRelocation relocate_by_section(const McFixup *fixup, uint8_t type, int32_t *addend) {
    McSymbol *symbol = fixup->symbol;
    bool keeps_symbol = !symbol || !symbol->section || symbol->binding != ELF_BINDING_LOCAL || symbol->is_thumb ||
                        symbol->type == ELF_SYMBOL_IFUNC || symbol->section->description.flags & ELF_FLAG_TLS ||
                        (symbol->section->description.flags & ELF_FLAG_MERGE && *addend);
    if (keeps_symbol) return (McRelocation){true, type, symbol};
    *addend = (int32_t)((uint32_t)*addend + symbol->value);
    return (McRelocation){true, type, symbol->section->symbol};
}

static McRelocation resolve_distance(McSection *section, const McFixup *fixup) {
    char *code = sparse_at(&section->contents, fixup->offset);
    const McSymbol *symbol = fixup->symbol;
    unsigned kind = fixup->kind;
    if (fixup->is_relative || (fixup->specifier && fixup->specifier != ARM_SPECIFIER_PLT))
        refuse(fixup, "must be a plain label here");
    if (arm_fixup_is_local(kind, symbol, section)) {
        uint32_t target = arm_fixup_target(kind, symbol, fixup->addend);
        if (!arm_fixup_apply(kind, code, fixup->offset, target)) refuse(fixup, "is out of range or misaligned");
        return (McRelocation){0};
    }
    if (!kinds[kind].relocation) refuse(fixup, "must be defined in this section");
    if (!fill_field(kind, code, (int32_t)((uint32_t)fixup->addend - arm_fixup_origin(kind, 0))))
        refuse(fixup, "has an offset that the instruction cannot hold");
    return (McRelocation){true, kinds[kind].relocation, fixup->symbol};
}

// The value of a fixup that needs no linker.
static bool evaluate(const McSection *section, const McFixup *fixup, uint32_t *value) {
    const McSymbol *symbol = fixup->symbol;
    *value = (uint32_t)fixup->addend;
    if (!symbol) return !fixup->is_relative;
    if (!fixup->is_relative || symbol->section != section || symbol->binding != ELF_BINDING_LOCAL) return false;
    *value += (symbol->value | symbol->is_thumb) - fixup->offset;
    return symbol->type != ELF_SYMBOL_IFUNC;
}

// movw, movt, and the movs and adds that build an address a byte at a time.
static McRelocation resolve_part(McSection *section, const McFixup *fixup) {
    enum { ABSOLUTE_TO_RELATIVE = R_ARM_MOVW_PREL_NC - R_ARM_MOVW_ABS_NC };
    char *code = sparse_at(&section->contents, fixup->offset);
    bool is_byte = fixup->kind == ARM_FIXUP_THUMB_BYTE;
    if (!arm_specifier_is_prefix(fixup->specifier) || is_byte != (fixup->specifier >= ARM_SPECIFIER_LOWER0_7))
        refuse(fixup, is_byte ? "is not a constant that fits" : "needs :lower16: or :upper16: here");
    uint32_t value;
    if (evaluate(section, fixup, &value)) {
        fill_field(fixup->kind, code, (int32_t)arm_specifier_select(fixup->specifier, value));
        return (McRelocation){0};
    }
    bool fits =
        is_byte ? !fixup->is_relative && (uint32_t)fixup->addend < 256 : fixup->addend == (int16_t)fixup->addend;
    if (!fits) refuse(fixup, "has an offset that the instruction cannot hold");
    fill_field(fixup->kind, code, fixup->addend & 0xffff);
    if (is_byte)
        return (McRelocation){true, R_ARM_THM_ALU_ABS_G0_NC + fixup->specifier - ARM_SPECIFIER_LOWER0_7, fixup->symbol};
    unsigned type = (is_thumb_kind(fixup->kind) ? R_ARM_THM_MOVW_ABS_NC : R_ARM_MOVW_ABS_NC) +
                    (fixup->specifier == ARM_SPECIFIER_UPPER16) + (fixup->is_relative ? ABSOLUTE_TO_RELATIVE : 0);
    return (McRelocation){true, (uint8_t)type, fixup->symbol};
}

static McRelocation relocate_data(const McFixup *fixup, int32_t *addend) {
    if (fixup->kind != FIXUP_DATA32) {
        if (fixup->is_relative || fixup->specifier) refuse(fixup, "needs a whole word");
        return (McRelocation){true, fixup->kind == FIXUP_DATA8 ? R_ARM_ABS8 : R_ARM_ABS16, fixup->symbol};
    }
    if (arm_specifier_is_prefix(fixup->specifier)) refuse(fixup, "cannot be taken apart in data");
    uint8_t type = specifiers[fixup->specifier].relocation;
    if (type == R_ARM_ABS32 && fixup->is_relative) {
        if (fixup->symbol && string_is(fixup->symbol->name, "_GLOBAL_OFFSET_TABLE_"))
            return (McRelocation){true, R_ARM_BASE_PREL, fixup->symbol};
        type = R_ARM_REL32;
    } else if (fixup->is_relative && type != R_ARM_GOT_PREL && type != R_ARM_TLS_IE32 && type != R_ARM_PREL31) {
        refuse(fixup, "has no relative form");
    }
    if (type == R_ARM_ABS32 || type == R_ARM_PREL31) return relocate_by_section(fixup, type, addend);
    if (type >= R_ARM_TLS_GD32 && type <= R_ARM_TLS_LE32 && fixup->symbol) fixup->symbol->type = ELF_SYMBOL_TLS;
    return (McRelocation){true, type, fixup->symbol};
}

static McRelocation resolve_data(McSection *section, const McFixup *fixup) {
    if (fixup->specifier == ARM_SPECIFIER_DEPENDENCY) return (McRelocation){true, R_ARM_NONE, fixup->symbol};
    unsigned size = 1u << (fixup->kind - FIXUP_DATA8);
    McRelocation relocation = {0};
    uint32_t value;
    if (fixup->specifier || !evaluate(section, fixup, &value)) {
        int32_t addend = fixup->addend;
        relocation = relocate_data(fixup, &addend);
        value = (uint32_t)addend;
    }
    if (size < 4 && value >> 8 * size && (int32_t)value != sign_extend(value, 8 * size)) refuse(fixup, "does not fit");
    if (fixup->specifier == ARM_SPECIFIER_PREL31) value &= INT32_MAX;
    char *field = sparse_at(&section->contents, fixup->offset);
    for (unsigned index = 0; index < size; index++) field[index] = (char)(value >> 8 * index);
    return relocation;
}

bool arm_fixup_is_distance(unsigned kind) {
    return kind >= FIRST_TARGET_FIXUP && kind != ARM_FIXUP_MOVW && kind != ARM_FIXUP_MOVT &&
           !(kind >= ARM_FIXUP_THUMB_MOVW && kind <= ARM_FIXUP_THUMB_BYTE);
}

static McRelocation resolve_fixup(McSection *section, const McFixup *fixup) {
    if (fixup->kind < FIRST_TARGET_FIXUP) return resolve_data(section, fixup);
    return arm_fixup_is_distance(fixup->kind) ? resolve_distance(section, fixup) : resolve_part(section, fixup);
}

uint16_t arm_dwarf_register(uint32_t number) {
    enum { FIRST_SINGLE = 64, FIRST_DOUBLE = 256 };
    if (number >= ARM_D0) return (uint16_t)(FIRST_DOUBLE + number - ARM_D0);
    return (uint16_t)(number >= ARM_S0 ? FIRST_SINGLE + number - ARM_S0 : number - ARM_R0);
}

const McTarget arm_object_target = {ELF_MACHINE_ARM, ARM_SP - ARM_R0, ARM_LR - ARM_R0, resolve_fixup};
