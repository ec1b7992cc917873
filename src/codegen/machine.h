// Machine IR: blocks of target instructions, on virtual registers until allocation.
//
// From selection to allocation it is in SSA form, with phis. Physical registers appear only in short stretches within
// a block: copies around calls, at the entry and before returns, and reserved ones such as the stack pointer. The
// condition flags are not allocated. Selection keeps them within a block, and whoever inserts code where they are
// live must preserve them.
//
// Until blocks are placed, every block ends in explicit branches to all its successors but a landing pad.
#pragma once

#include "ir/function.h"
#include "mc/instruction.h"

typedef struct MachineInstruction MachineInstruction;
typedef struct MachineBlock MachineBlock;
typedef struct MachineFunction MachineFunction;

// The units that a set of physical registers occupies.
typedef uint64_t RegisterMask;

// 0 is none, the target's physical registers follow, and virtual ones start at FIRST_VIRTUAL_REGISTER.
typedef uint32_t Register;
enum { FIRST_VIRTUAL_REGISTER = 256 };

static inline bool is_virtual_register(Register reg) {
    return reg >= FIRST_VIRTUAL_REGISTER;
}

// Opcodes that every target shares.
enum {
    MACHINE_COPY = 1,        // destination, source; their classes may differ
    MACHINE_UNDEFINED,       // result, with any value
    MACHINE_INLINE_ASSEMBLY, // the operands of its constraints
    MACHINE_LIFETIME_START,  // a frame slot
    MACHINE_LIFETIME_END,    // a frame slot
    MACHINE_FIRST_FREE_OPCODE
};

// Operand.flags of a register. An operand without OPERAND_DEFINED is read. Operand.detail names a sub-register of a
// virtual register, or is 0 for all of it.
typedef enum {
    OPERAND_DEFINED = 1 << 0,
    OPERAND_EARLY = 1 << 1,     // written before all inputs are read, so it shares a register with none
    OPERAND_TIED = 1 << 2,      // an input that must get the register of the output at the position above TIE_SHIFT
    OPERAND_UNDEFINED = 1 << 3, // an input whose value does not matter
    TIE_SHIFT = 4,
} OperandFlag;

// The Operand.detail for `words` 32-bit words of a register. Defining them also reads the rest of the register, unless
// the operand is marked OPERAND_UNDEFINED.
#define SUB_REGISTER(first_word, words) ((uint16_t)((words) << 8 | (first_word)))

static inline unsigned sub_register_first_word(unsigned detail) {
    return detail & 0xff;
}

static inline unsigned sub_register_words(unsigned detail) {
    return detail >> 8;
}

// McInstruction.attributes.
typedef enum {
    ATTRIBUTE_ALIGNMENT = 7,      // of a memory access, as a base-2 logarithm
    ATTRIBUTE_VOLATILE = 1 << 3,  // or atomic: the access keeps its width, count and order
    ATTRIBUTE_INVARIANT = 1 << 4, // a load of memory that never changes
    ATTRIBUTE_SPILL = 1 << 5,
    ATTRIBUTE_FRAME_SETUP = 1 << 6,
    ATTRIBUTE_FRAME_TEARDOWN = 1 << 7,
    ATTRIBUTE_UNPREDICTABLE = 1 << 8, // must not become a branch
} InstructionAttribute;

// The physical registers that a call, a return or inline assembly touches besides its operands.
typedef struct {
    RegisterMask reads;
    RegisterMask results;
    RegisterMask clobbers;     // includes the results
    const Symbol *callee;      // if direct
    MachineBlock *landing_pad; // if invoked; the call is then the last in its block
    Interned assembly;         // an InlineAssembly
    uint32_t function_flags;   // the call's FunctionFlag bits
} CallInfo;

// What an allocated instruction reads and writes, kept from the first time that a pass asks.
typedef struct {
    RegisterMask reads, writes;
    uint32_t form; // the opcode, condition and flag mode that they hold for; 0 if they are not known
    uint8_t flags_read, flags_written;
} KeptEffects;

// Operands beyond the opcode's own list are seen by the allocator alone. So a conditional instruction carries the
// old value of its result as one more, tied, input.
struct MachineInstruction {
    McInstruction mc;
    MachineInstruction *next, *previous;
    CallInfo *call;
    Interned location;
    uint32_t number; // free for the running pass
    KeptEffects effects;
};

// Must follow any change to the registers of an allocated instruction.
static inline void forget_effects(MachineInstruction *instruction) {
    instruction->effects.form = 0;
}

// An edge's probability is a fraction of CERTAIN, and a block's frequency a multiple of the entry's.
enum { CERTAIN = 1 << 16 };

typedef struct {
    MachineBlock *target;
    uint32_t probability;
} MachineEdge;

typedef VECTOR(MachineBlock *) MachineBlockVector;

typedef struct {
    Register result;
    Register *inputs; // one for each predecessor, in their order; 0 where any value will do
} MachinePhi;

struct MachineBlock {
    uint32_t index; // its place in the function's blocks_by_index, and the value of an OPERAND_BLOCK
    VECTOR(MachinePhi) phis;
    MachineInstruction *first, *last;
    MachineBlockVector predecessors;
    VECTOR(MachineEdge) successors; // no duplicates
    float frequency;
    uint32_t loop_depth;
    uint32_t address_label; // as in the IR
    bool is_landing_pad;
    bool is_frameless;    // it runs before the prologue, or on a path with none; see allocate/shrink_wrap.h
    uint8_t live_flags;   // the FLAG_ bits that are live at its start; none until the frame is lowered
    Value landing_pad;    // of a landing pad: the IR's instruction, for its clauses
    RegisterMask live_in; // before allocation, only at the entry and landing pads
};

typedef struct {
    MachineBlock *block;
    MachineInstruction *instruction;
} InstructionSite;

typedef VECTOR(InstructionSite) SiteVector;

typedef struct {
    uint8_t register_class;
} VirtualRegister;

typedef enum {
    SLOT_LOCAL,
    SLOT_SPILL,
    SLOT_GUARD,    // the stack protector's, which goes above all other locals
    SLOT_INCOMING, // its offset is given, from the stack pointer at the call
} SlotKind;

// An OPERAND_FRAME_SLOT stands where a base register would, and the instruction's immediate offset is added to it.
typedef struct {
    SlotKind kind;
    uint32_t size, alignment;
    int32_t offset;
} FrameSlot;

typedef enum {
    FRAME_SAVE,        // pushes `registers`, the lowest at the lowest address
    FRAME_ALLOCATE,    // lowers the stack pointer by `amount`
    FRAME_SET_POINTER, // sets the frame pointer, `registers`, to the stack pointer plus `amount`
} FrameStepKind;

// What the prologue does, for unwinders. After FRAME_SET_POINTER the stack pointer may also move by unknown amounts,
// but not before the last FRAME_SAVE.
typedef struct {
    FrameStepKind kind;
    uint32_t amount;
    RegisterMask registers;
    const MachineInstruction *instruction; // the step is complete after this one, which may do several
} FrameStep;

// Selection fills in what the frame needs; frame lowering, the rest.
typedef struct {
    VECTOR(FrameSlot) slots;
    uint32_t outgoing_size;      // of the largest call's stack arguments, which are stored from the stack pointer up
    uint32_t argument_save_size; // bytes of argument registers pushed just below the incoming stack arguments
    bool has_calls;              // other than tail calls
    bool has_variable_size;
    bool needs_frame_pointer;
    bool calls_returns_twice;
    bool saves_all;       // of the registers that a callee must preserve, for an unwinder or a collector to find
    Register pointer;     // the frame pointer, or 0
    Register base;        // holds the stack pointer as the prologue leaves it; most often the stack pointer itself
    uint32_t realignment; // what the prologue aligns the stack pointer to, or 0
    RegisterMask saved;
    RegisterMask borrowed; // saved and restored around single instructions
    VECTOR(FrameStep) steps;
    uint32_t size;
} Frame;

// What an OPERAND_EXPRESSION or OPERAND_LITERAL stands for: `addend`, plus the address of `symbol` if there is one.
typedef struct {
    const Symbol *symbol;
    int64_t addend;
    uint32_t address_label; // if not 0, that block of the function `symbol`
    uint32_t anchor;        // if not 0, the value is relative to the instruction that carries this number
    uint8_t specifier;      // the target's name for a part of the address or a way to reach it
    uint8_t size;           // of a literal, in bytes
} MachineConstant;

typedef struct {
    MachineBlockVector targets;
} JumpTable;

struct MachineFunction {
    Module *module;
    Symbol *symbol;
    const Function *source; // the legalized IR, until the machine passes end
    const struct Target *target;
    Goal goal;
    Arena *arena;
    Arena *scratch; // for the running pass, and released after it

    MachineBlockVector blocks; // in layout order, the entry first; reverse postorder after selection
    MachineBlockVector blocks_by_index;
    uint32_t instruction_bound; // it has no more instructions than this
    uint32_t register_classes;  // a bit for each class that a virtual register has
    VECTOR(VirtualRegister) registers;
    VECTOR(MachineConstant) constants;
    VECTOR(JumpTable) jump_tables;
    Frame frame;
    struct DebugBindings *debug; // null without debug records
    RegisterMask clobbers;       // all that a call to the function may change, once it is finished
    bool has_assembly;           // inline
    bool needs_expansion;        // it has a pseudo-instruction that stands for several, other than a constant
    bool is_allocated;
    bool has_frame;            // the frame is lowered, and only the target's own opcodes and inline assembly remain
    RegisterMask undefined;    // with a frame: the registers that may be read before they are written
    SymbolVector caught_types; // a type's place here, from 1, is its selector in a landing pad; null catches all

    // Set by the back end's `finish`.
    struct FinishedCode *code; // the target's own
    uint32_t code_size;        // in bytes, with its literals; exact unless branches or pools are far
    bool has_odd_address;      // as Thumb code has
    bool is_checked;           // --verify: a pass that has a checker of its own runs it
};

// Operands.

static inline Operand use_of(Register reg) {
    return (Operand){OPERAND_REGISTER, .value = (int32_t)reg};
}

static inline Operand definition_of(Register reg) {
    return (Operand){OPERAND_REGISTER, OPERAND_DEFINED, .value = (int32_t)reg};
}

static inline Operand tied_use_of(Register reg, unsigned output_position) {
    return (Operand){OPERAND_REGISTER, (uint8_t)(OPERAND_TIED | output_position << TIE_SHIFT), .value = (int32_t)reg};
}

static inline bool is_virtual(Operand operand) {
    return operand.kind == OPERAND_REGISTER && is_virtual_register((Register)operand.value);
}

static inline Operand block_operand(const MachineBlock *block) {
    return (Operand){OPERAND_BLOCK, .value = (int32_t)block->index};
}

static inline MachineBlock *operand_block(const MachineFunction *function, Operand operand) {
    return function->blocks_by_index.items[operand.value];
}

// `kind` is OPERAND_EXPRESSION or OPERAND_LITERAL. Equal constants need not have equal operands.
Operand constant_operand(MachineFunction *function, unsigned kind, MachineConstant constant);

// Functions and blocks.

// An empty function, in the arenas of `source`.
MachineFunction *machine_function_create(const Function *source);

Register create_register(MachineFunction *function, unsigned register_class);

static inline VirtualRegister *virtual_register(const MachineFunction *function, Register reg) {
    return &function->registers.items[reg - FIRST_VIRTUAL_REGISTER];
}

// The selector that a landing pad receives for a caught type, which is also the value of llvm.eh.typeid.for.
uint32_t caught_type_selector(MachineFunction *function, Symbol *type);

// Returns the operand that names the slot.
Operand create_frame_slot(MachineFunction *function, FrameSlot slot);

// The block goes last in the layout.
MachineBlock *create_machine_block(MachineFunction *function, float frequency);

// Keeps the edge lists alone; branches and phis are the caller's. Adding an edge again adds to its probability.
void add_machine_edge(MachineFunction *function, MachineBlock *from, MachineBlock *to, uint32_t probability);

// Instructions.

// The instruction is in no block yet. `operands` is copied.
MachineInstruction *create_machine_instruction(MachineFunction *function, unsigned opcode, const Operand *operands,
                                               unsigned count);

#define MACHINE_INSTRUCTION(function, opcode, ...)                                                                     \
    create_machine_instruction(function, opcode, (Operand[]){__VA_ARGS__}, COUNT_OF(((Operand[]){__VA_ARGS__})))

static inline bool is_lifetime_marker(const McInstruction *mc) {
    return mc->opcode == MACHINE_LIFETIME_START || mc->opcode == MACHINE_LIFETIME_END;
}

// With a null `before`, at the end of the block. Returns `instruction`.
static inline MachineInstruction *insert_machine_instruction(MachineBlock *block, MachineInstruction *before,
                                                             MachineInstruction *instruction) {
    MachineInstruction **back_link = before ? &before->previous : &block->last;
    instruction->next = before;
    instruction->previous = *back_link;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction;
    *back_link = instruction;
    return instruction;
}

static inline void remove_machine_instruction(MachineBlock *block, MachineInstruction *instruction) {
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &block->last) = instruction->previous;
}

// For an instruction that has been in the block, and in no other since.
static inline bool is_still_in_block(const MachineBlock *block, const MachineInstruction *instruction) {
    return (instruction->previous ? instruction->previous->next : block->first) == instruction;
}

// Selection leaves instructions in memory nearly in reverse order, and passes take the blocks first to last. A walk
// asks for the instructions that come later, since in a function that has outgrown the caches it would wait at each
// link. Each step asks for more than one instruction's worth, to bridge the gaps that dropped ones have left.
enum { FETCH_DISTANCE = 8192, FETCHED_LINES = 4 };

// GCC takes a function that only fetches for one without effect, and drops the calls that it has not inlined.
static ALWAYS_INLINE void fetch_near(const void *place, intptr_t distance) {
#pragma GCC unroll FETCHED_LINES
    for (intptr_t line = 0; line < FETCHED_LINES; line++)
        __builtin_prefetch((const void *)((intptr_t)place + distance + line * CACHE_LINE));
}

static inline MachineInstruction *step_forward(const MachineInstruction *instruction) {
    fetch_near(instruction, -FETCH_DISTANCE);
    return instruction->next;
}

// What comes later is more of this block, or else the blocks after it.
static inline MachineInstruction *step_backward(const MachineInstruction *instruction) {
    fetch_near(instruction, FETCH_DISTANCE);
    fetch_near(instruction, -FETCH_DISTANCE);
    return instruction->previous;
}

// For a walk that starts at the end of each block, in a layout that may differ from the order in memory.
static ALWAYS_INLINE void fetch_later_blocks(const MachineFunction *function, uint32_t position) {
    enum { FEWEST_BLOCKS = 4096, AHEAD = 32 };
    if (function->blocks.count < FEWEST_BLOCKS || position + 2 * AHEAD >= function->blocks.count) return;
    MachineBlock *const *place = &function->blocks.items[position];
    __builtin_prefetch(place[2 * AHEAD]);
    __builtin_prefetch(&place[2 * AHEAD]->frequency);
    __builtin_prefetch(place[AHEAD]->successors.items);
    fetch_near(place[AHEAD]->last, 0);
}

// Like FOR_EACH over the function's blocks, for a body that looks at their branches and adds no block.
#define FOR_EACH_BLOCK_END(place, function)                                                                            \
    for (MachineBlock **place = (function)->blocks.items, **end_##place = place + (function)->blocks.count;            \
         place != end_##place; fetch_later_blocks(function, (uint32_t)(place++ - (function)->blocks.items)))

// The body may remove or move the current instruction.
#define FOR_EACH_MACHINE_INSTRUCTION(instruction, block)                                                               \
    for (MachineInstruction *instruction = (block)->first, *instruction##_next;                                        \
         instruction && (instruction##_next = step_forward(instruction), true); instruction = instruction##_next)

#define FOR_EACH_MACHINE_INSTRUCTION_REVERSE(instruction, block)                                                       \
    for (MachineInstruction *instruction = (block)->last, *instruction##_next;                                         \
         instruction && (instruction##_next = step_backward(instruction), true); instruction = instruction##_next)
