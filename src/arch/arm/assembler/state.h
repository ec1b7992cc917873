// What the parts of ARM's assembler share.
#pragma once

#include "arch/arm/assembler/assembler.h"
#include "arch/arm/isa/table.h"
#include "arch/arm/isa/unwind_opcodes.h"
#include "mc/assembler/assembler.h"

// What lies between .fnstart and .fnend.
typedef struct {
    McSymbol *start;       // null outside
    McSymbol *table_entry; // in .ARM.extab, once that is written
    McSymbol *personality;
    unsigned personality_index;
    bool cannot_unwind;
    ArmUnwind unwind;
    Position position;
    unsigned stack_copy; // the register of the last .setfp or .movsp
} UnwindRegion;

struct ArmAssembler {
    Assembler core; // first, so that the core's callbacks can find the rest
    const TargetOptions *options;
    ArmAssemblyKind kind;
    ArmSubtarget subtarget;
    ArmAttributes *attributes;
    ArmAttributes stated; // by .eabi_attribute, which wins over what the processor implies
    StringMap register_aliases;
    bool is_divided;
    bool has_needed_divided; // an instruction has failed that divided syntax allows

    ArmCondition it_condition;
    int32_t it_mask;
    unsigned it_position, it_length;

    UnwindRegion region;
};

static inline ArmAssembler *arm_assembler_of(Assembler *core) {
    return (ArmAssembler *)core;
}

// An instruction as it was written. Its operands are copied with it, so `instruction.operands` is set on each use.
typedef struct {
    const ArmForm *form; // null if the assembler chose the opcode
    McInstruction instruction;
    Operand operands[MAX_FIXED_OPERANDS];
    const Expression *expression; // null, or the value of the operand `symbolic`
    uint8_t symbolic;
    bool wants_literal; // "=expression"
    bool is_distance;   // "[pc, #expression]"
} WrittenInstruction;

// registers.c

// A number of one or two digits that is below `limit`, or -1.
int arm_small_number(String digits, unsigned limit);

// As arm_find_register, but without the aliases that .req makes.
unsigned arm_find_standard_register(String name);

// The register that a name stands for, or 0.
unsigned arm_find_register(const ArmAssembler *assembler, String name);

// Reads a register if one is next; otherwise 0.
unsigned arm_accept_register(ArmAssembler *assembler);

// Reads a list of core registers, singles or doubles, if one is next.
bool arm_accept_register_list(ArmAssembler *assembler, ArmRegisterClass *class, uint32_t *list);

enum { NO_LANE = -1, ALL_LANES = -2 };

typedef struct {
    ArmRegisterClass class;
    uint32_t mask;
    int32_t lane;
} RegisterList;

// Reads any list, if one is next.
bool arm_accept_list_with_lane(ArmAssembler *assembler, RegisterList *list);

// operands.c

// The ArmCondition of a name, or -1.
int arm_find_condition(String name);

// Reads operands as `syntax`, the part of a form after its mnemonic, has them. With `repeats_first`, the first stands
// for the second too. `element` is the type that the mnemonic names, such as "f32". Returns false if they do not fit.
bool arm_match_operands(ArmAssembler *assembler, const char *syntax, bool repeats_first, String element,
                        WrittenInstruction *written);

// instructions.c

bool arm_read_instruction(Assembler *core, String mnemonic);

// Accounts for one instruction in the IT block that is open, if any.
void arm_advance_it_block(ArmAssembler *assembler);

// fragments.c

// For some value of its symbolic operand, if it has one.
bool arm_has_encoding(uint64_t features, const WrittenInstruction *written);

// Adds it in the encoding that other assemblers choose for its spelling.
void arm_emit_written(ArmAssembler *assembler, const WrittenInstruction *written);

uint32_t arm_measure_instruction(Assembler *core, const Fragment *fragment, const McSection *section,
                                 bool takes_largest);
unsigned arm_write_instruction(Assembler *core, const Fragment *fragment, char *code);

// literals.c

// Turns "ldr r0, =value" into a move, or into a load from the section's next pool.
void arm_resolve_literal(ArmAssembler *assembler, WrittenInstruction *written);

// Writes the pool of the current section.
void arm_emit_literals(Assembler *core, int variant);

// directives.c, unwind_directives.c

extern const Directive arm_directives[], arm_unwind_directives[];

// Tells the core, and the attributes, of a change of processor or instruction set.
void arm_adopt_subtarget(ArmAssembler *assembler);

// Reads ".req register" after `name`, if that is next.
bool arm_read_register_alias(ArmAssembler *assembler, String name);
