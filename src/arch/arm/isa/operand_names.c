// Barrier options and system registers, by name. Where a value has several names, the first is printed.
#include "arch/arm/isa/operand_names.h"

#include <strings.h>

const char arm_shift_names[5][4] = {"lsl", "lsr", "asr", "ror", "rrx"};

typedef struct {
    char name[16];
    int32_t value;
} Name;

static const Name barriers[] = {
    {"sy", 15}, {"st", 14},   {"ld", 13},   {"ish", 11}, {"ishst", 10}, {"ishld", 9},
    {"nsh", 7}, {"nshst", 6}, {"nshld", 5}, {"osh", 3},  {"oshst", 2},  {"oshld", 1},
    {"sh", 11}, {"shst", 10}, {"un", 7},    {"unst", 6}, {""},
};

static const Name endiannesses[] = {{"le", 0}, {"be", 1}, {""}};

static const Name special_registers[] = {
    {"apsr", 0},
    {"iapsr", 1},
    {"eapsr", 2},
    {"xpsr", 3},
    {"ipsr", 5},
    {"epsr", 6},
    {"iepsr", 7},
    {"msp", 8},
    {"psp", 9},
    {"msplim", 10},
    {"psplim", 11},
    {"primask", 16},
    {"basepri", 17},
    {"basepri_max", 18},
    {"faultmask", 19},
    {"control", 20},
    {"msp_ns", 0x88},
    {"psp_ns", 0x89},
    {"msplim_ns", 0x8a},
    {"psplim_ns", 0x8b},
    {"primask_ns", 0x90},
    {"basepri_ns", 0x91},
    {"faultmask_ns", 0x93},
    {"control_ns", 0x94},
    {"sp_ns", 0x98},
    {"psr", 3},
    {""},
};

#define STATUS_PARTS(name, number)                                                                                     \
    {name "_nzcvq", ARM_SPECIAL_WRITE_FLAGS | (number)}, {name "_g", ARM_SPECIAL_WRITE_LANES | (number)}, {            \
        name "_nzcvqg", ARM_SPECIAL_WRITE_FLAGS | ARM_SPECIAL_WRITE_LANES | (number)                                   \
    }

// Any other special register is written whole, which is encoded like writing the flags.
static const Name special_parts[] = {
    STATUS_PARTS("apsr", 0), STATUS_PARTS("iapsr", 1), STATUS_PARTS("eapsr", 2), STATUS_PARTS("xpsr", 3), {""},
};

static const Name status_registers[] = {{"apsr", 0}, {"spsr", 1}, {"cpsr", 0}, {""}};

static const Name status_parts[] = {
    {"apsr_nzcvq", 8},
    {"apsr_g", 4},
    {"apsr_nzcvqg", 12},
    {"cpsr_fc", 9},
    {"spsr_fc", ARM_STATUS_WRITE_SAVED | 9},
    {"cpsr_c", 1},
    {"apsr", 8},
    {"cpsr", 9},
    {"cpsr_all", 9},
    {"cpsr_flg", 8},
    {"cpsr_ctl", 1},
    {"spsr", ARM_STATUS_WRITE_SAVED | 9},
    {"spsr_all", ARM_STATUS_WRITE_SAVED | 9},
    {""},
};

static const Name banked_registers[] = {
    {"r8_usr", 0},    {"r9_usr", 1},
    {"r10_usr", 2},   {"r11_usr", 3},
    {"r12_usr", 4},   {"sp_usr", 5},
    {"lr_usr", 6},    {"r8_fiq", 8},
    {"r9_fiq", 9},    {"r10_fiq", 10},
    {"r11_fiq", 11},  {"r12_fiq", 12},
    {"sp_fiq", 13},   {"lr_fiq", 14},
    {"lr_irq", 16},   {"sp_irq", 17},
    {"lr_svc", 18},   {"sp_svc", 19},
    {"lr_abt", 20},   {"sp_abt", 21},
    {"lr_und", 22},   {"sp_und", 23},
    {"lr_mon", 28},   {"sp_mon", 29},
    {"elr_hyp", 30},  {"sp_hyp", 31},
    {"spsr_fiq", 46}, {"spsr_irq", 48},
    {"spsr_svc", 50}, {"spsr_abt", 52},
    {"spsr_und", 54}, {"spsr_mon", 60},
    {"spsr_hyp", 62}, {""},
};

static const Name float_registers[] = {
    {"fpsid", 0}, {"fpscr", 1},  {"mvfr2", 5},    {"mvfr1", 6}, {"mvfr0", 7},
    {"fpexc", 8}, {"fpinst", 9}, {"fpinst2", 10}, {""},
};

// A list that ends with an empty name.
static const Name *names_of(ArmOperandType type) {
    static const Name none = {""};
    switch (type) {
    case ARM_TYPE_BARRIER: return barriers;
    case ARM_TYPE_ENDIANNESS: return endiannesses;
    case ARM_TYPE_SPECIAL_READ: return special_registers;
    case ARM_TYPE_SPECIAL_WRITE: return special_parts;
    case ARM_TYPE_STATUS_READ: return status_registers;
    case ARM_TYPE_STATUS_WRITE: return status_parts;
    case ARM_TYPE_BANKED: return banked_registers;
    case ARM_TYPE_FLOAT_SYSTEM: return float_registers;
    default: return &none;
    }
}

const char *arm_operand_name(ArmOperandType type, int32_t value) {
    for (const Name *entry = names_of(type); entry->name[0]; entry++)
        if (entry->value == value) return entry->name;
    return type == ARM_TYPE_SPECIAL_WRITE ? arm_operand_name(ARM_TYPE_SPECIAL_READ, value ^ ARM_SPECIAL_WRITE_FLAGS)
                                          : NULL;
}

int32_t arm_named_operand(ArmOperandType type, String name) {
    for (const Name *entry = names_of(type); entry->name[0]; entry++)
        if (strlen(entry->name) == name.length && strncasecmp(entry->name, name.data, name.length) == 0)
            return entry->value;
    return type == ARM_TYPE_SPECIAL_WRITE ? arm_named_operand(ARM_TYPE_SPECIAL_READ, name) | ARM_SPECIAL_WRITE_FLAGS
                                          : -1;
}
