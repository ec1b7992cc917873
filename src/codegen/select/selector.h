// The target-independent half of instruction selection.
//
// Blocks and instructions are visited backward, so all users of a value are selected before it. A user either asks for
// the value's register or folds the value into its own instructions, and a pure value whose register nobody has asked
// for is never selected. Each IR block becomes one machine block. Constants are made last, once all their uses are
// known (see constants.c).
#pragma once

#include "analysis/frequencies.h"
#include "codegen/debug/bindings.h"

typedef struct Selector Selector;

typedef struct {
    unsigned (*register_class)(Type type);

    // The register of a constant or a static alloca, from find_recipe or add_recipe.
    Register (*constant_register)(Selector *selector, Value constant);

    // Runs once the machine function exists, before all else.
    void (*start)(Selector *selector);

    // Emits, in order, the code of one instruction that is needed.
    void (*select)(Selector *selector, Value value);

    // Defines the parts of the arguments that are read. It runs last, and its code goes first.
    void (*select_arguments)(Selector *selector);

    // For a debugger: where a part of an argument or an alloca can always be found, if anywhere.
    Where (*lasting_place)(const Selector *selector, Value value, uint32_t part);
} SelectionHooks;

// The ways in which a value is used.
typedef enum {
    USE_ADDRESS = 1 << 0,    // of a load or store
    USE_ARITHMETIC = 1 << 1, // in add, sub, and, or, xor or icmp
    USE_PHI = 1 << 2,
    USE_OTHER = 1 << 3,
} UseKind;

typedef struct {
    Register first;    // of its parts, which have consecutive registers; 0 until one is asked for
    uint8_t uses;      // UseKind bits
    uint8_t extension; // of a narrow load: the Extension that its users have settled on
} SelectedValue;

// How to make a value from nothing, in one instruction that may be repeated anywhere.
typedef struct {
    MachineInstruction *model; // its first operand is the result
    uint8_t size;              // in bytes, of each repetition
    uint8_t cycles;
    bool is_in_code;               // the model itself, which serves as the first repetition
    struct PlacedConstant *placed; // the latest repetition that others may share
} Recipe;

typedef struct {
    Register alias; // if not 0, the register that stands in for this one
    bool is_read;
    Recipe *recipe;
    // Known once selection is over.
    uint32_t read_count;
    MachineInstruction *definition; // null for a phi
    MachineBlock *block;
} SelectedRegister;

// A target embeds this at the start of its own state.
struct Selector {
    Function *function;
    MachineFunction *machine;
    const SelectionHooks *hooks;
    const Loops *loops;
    Frequencies frequencies;
    MachineBlock **blocks; // by IR block
    SelectedValue *values;
    VECTOR(SelectedRegister) registers;
    IntegerMap recipes;
    const MachineInstruction **code_starts; // with debug records: by value, the first instruction at or after it

    Value root;                 // the instruction that is being selected, or recomputed for a user
    MachineBlock *block;        // new instructions go here,
    MachineInstruction *before; // and before this
    Interned location;
};

// Fills in `selector`, which is zeroed but for its function, hooks and frequencies, and makes `selector->machine`.
void select_function(Selector *selector);

// Gives the machine function the bindings of its source's variables, once all code is selected.
void bind_debug_records(Selector *selector);

// Registers.

Register new_register(Selector *selector, unsigned register_class);

static inline SelectedRegister *selected_register(const Selector *selector, Register reg) {
    return &selector->registers.items[reg - FIRST_VIRTUAL_REGISTER];
}

// Asks for one part of any value, to read it.
Register part_register(Selector *selector, Value value, uint32_t part);

static inline Register value_register(Selector *selector, Value value) {
    return part_register(selector, value, 0);
}

// The value that a bundle has as that part, or none if `value` is no bundle.
Value bundled_part(const Function *function, Value value, uint32_t part);

// Where the code of `value` must leave that part.
Register result_register(Selector *selector, Value value, uint32_t part);

static inline bool is_part_read(const Selector *selector, Value value, uint32_t part) {
    Register first = selector->values[value.index].first;
    return first && selected_register(selector, first + part)->is_read;
}

// Says that a part of `value` is in the virtual register `source` already, so that it needs no code.
static inline void forward_result(Selector *selector, Value value, uint32_t part, Register source) {
    Register result = result_register(selector, value, part);
    selected_register(selector, result)->alias = source;
}

static inline bool has_only_uses(const Selector *selector, Value value, unsigned use_kinds) {
    return (selector->values[value.index].uses & ~use_kinds) == 0;
}

// Constants.

// The register that stands for the constant with this key, which is the target's to choose, or 0 if there is none yet.
static inline Register find_recipe(const Selector *selector, uint64_t key) {
    return integer_map_get(&selector->recipes, key);
}

// Returns a register that may be read anywhere. Each read is later given one that holds what the recipe makes.
Register add_recipe(Selector *selector, uint64_t key, unsigned register_class, Recipe recipe);

// Instructions.

static inline MachineInstruction *emit_machine_instruction(Selector *selector, MachineInstruction *instruction) {
    instruction->location = selector->location;
    return insert_machine_instruction(selector->block, selector->before, instruction);
}

// The instruction that was emitted before the insertion point, for the current root, or null.
static inline MachineInstruction *last_emitted(const Selector *selector) {
    return selector->before ? selector->before->previous : selector->block->last;
}

// Keeps constants from being placed directly before `instruction`, where flags or physical registers are live.
static inline void keep_with_previous(MachineInstruction *instruction) {
    instruction->number = 1;
}

static inline bool is_kept_with_previous(const MachineInstruction *instruction) {
    return instruction->number && instruction->previous;
}

static inline MachineInstruction *emit_copy(Selector *selector, Register destination, Register source) {
    return emit_machine_instruction(
        selector, MACHINE_INSTRUCTION(selector->machine, MACHINE_COPY, definition_of(destination), use_of(source)));
}

static inline MachineBlock *successor_block(const Selector *selector, Value terminator, uint32_t position) {
    const Function *function = selector->function;
    return selector->blocks[successor(function, block_of(function, terminator), position).index];
}

// The last step of select_function: resolves aliases, places constants, and counts definitions and reads.
void finish_registers(Selector *selector);
