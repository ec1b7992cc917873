// Finished code: a flat list of items, most of them encoded already. What is left open is what depends on distances,
// namely the forms of branches and tables and the places of literals. Layout settles those for several functions at
// once, so that they can share literals and reach each other with short branches.
#pragma once

#include "arch/arm/isa/encoder.h"
#include "arch/arm/isa/fixups.h"
#include "codegen/machine.h"

typedef enum {
    ITEM_INSTRUCTION,   // `bits`, and with a `fixup` the constant `target`
    ITEM_LITERAL_LOAD,  // `operation`, which loads the constant `target`
    ITEM_BRANCH,        // to the label `target`, under the `operation`'s condition; with a register, as cbz or cbnz
    ITEM_TAIL_BRANCH,   // to the constant `target`; layout makes it a plain branch if it can
    ITEM_SKIP,          // a branch over the next `target` bytes, which are glued to it
    ITEM_LABEL,         // defines the label `target`
    ITEM_BLOCK_ADDRESS, // the place of the block whose address_label is `target`
    ITEM_TABLE,    // indexed by the `operation`'s register; `target` entries follow, and then a relay for each label
    ITEM_ENTRY,    // for the label `target`, or where that is out of reach for the relay at the label `bits`
    ITEM_ASSEMBLY, // `text`, which takes at most `size` bytes
    ITEM_START,    // of the function whose place in the layout is `target`
    ITEM_END,      // likewise
} ItemKind;

enum {
    ITEM_IS_GLUED = 1 << 0,    // nothing may come between it and the item before
    ITEM_IS_BARRIER = 1 << 1,  // control never passes to the next item
    ITEM_IS_RELATIVE = 1 << 2, // its literal is relative to the next instruction

    // These are for outlining, and so are set only for size. A branch always has the right ITEM_LR_IS_DEAD.
    ITEM_IS_CALL = 1 << 3,
    ITEM_MAY_THROW = 1 << 4,    // a call that must return into a function that has unwind tables
    ITEM_LEAVES_FRAME = 1 << 5, // it uses lr, moves sp or returns
    ITEM_NEEDS_STACK = 1 << 6,  // it needs sp as it is, or writes r7
    ITEM_OWN_TRAITS = (1 << 7) - 1,
    ITEM_IS_FIXED = 1 << 7,        // it stays where it is
    ITEM_LR_IS_DEAD = 1 << 8,      // before it
    ITEM_SCRATCH_IS_LIVE = 1 << 9, // before it: r12 or a flag, which a linker's veneer may destroy
};

// A branch only ever moves down this list. From FORM_SHORT on, a conditional one skips over the jump.
typedef enum {
    FORM_UNUSED, // a relay that no entry needs
    FORM_COMPARE_ZERO,
    FORM_CONDITIONAL_SHORT,
    FORM_CONDITIONAL_WIDE,
    FORM_SHORT,
    FORM_WIDE,
    FORM_CALL,          // bl, where lr is dead
    FORM_THROUGH_STACK, // pops a computed address into the pc
    FORM_A32,
} BranchForm;

typedef enum { LOAD_SHORT, LOAD_WIDE } LoadForm;

typedef struct {
    uint16_t opcode;
    uint8_t reg;
    uint8_t condition;
} ItemOperation;

typedef struct {
    uint8_t kind : 4;
    uint8_t form : 4; // a BranchForm, a LoadForm, the size of a table's entries, or see is_register_call
    uint8_t fixup;
    uint16_t traits;
    union {
        uint32_t bits;
        ItemOperation operation;
    };
    uint32_t target; // constants are interned, so equal ones have equal numbers in all functions
    uint32_t size;
    uint32_t note; // for the debugger; 0 where it continues the item before
    union {
        const McInstruction *instruction; // kept only if the function is to be printed
        const char *text;
        uint32_t own_label; // of a branch that others are routed through; 0 if none are
    };
} Item;

typedef VECTOR(Item) ItemVector;

// Whether the item is a bl that will be written as a blx, since register number `form` holds the callee.
static inline bool is_register_call(const Item *item) {
    return item->kind == ITEM_INSTRUCTION && item->form;
}

// A MachineConstant with no padding, for interning.
typedef struct {
    int64_t addend;
    uint32_t symbol; // its index, or 0
    uint32_t address_label;
    uint32_t specifier;
    uint32_t size;
} CodeConstant;

// In place of a specifier: the literal is not the symbol's address but its bytes, and the load is an adr.
enum { CONSTANT_IS_CONTENTS = 1 << 8 };

static inline const CodeConstant *code_constant(const Module *module, uint32_t number) {
    return interned_data(module, (Interned){number});
}

typedef struct FinishedCode {
    ItemVector items;
    uint32_t label_count;
    bool has_assembly; // then its size is only bounded, and it is assembled from text
    bool has_literals;
    bool saves_only_lr;          // on Thumb-1: it starts by pushing lr and one register that nothing changes
    struct UnwindInfo *unwind;   // null if nothing may unwind through it
    struct FunctionNotes *notes; // null without debug information
} FinishedCode;

static inline BranchForm arm_shortest_thumb_form(ItemOperation branch) {
    return branch.reg ? FORM_COMPARE_ZERO : branch.condition ? FORM_CONDITIONAL_SHORT : FORM_SHORT;
}

// Whether a plain jump reaches as far as a call.
static inline bool arm_has_long_jump(const ArmSubtarget *subtarget) {
    return !arm_is_thumb(subtarget) || ARM_HAS(subtarget, V8M_BASELINE);
}

// The distance from an instruction to the pc that it reads.
static inline uint32_t arm_pc_bias(const ArmSubtarget *subtarget) {
    return arm_is_thumb(subtarget) ? 4 : 8;
}

// Text within an ITEM_ASSEMBLY names a label or a constant by one of these bytes, its number, and the byte again.
enum { TEXT_LABEL = 1, TEXT_CONSTANT = 2 };
