// A function body: a control-flow graph of ordered SSA instructions.
//
// Values index parallel arrays and stay valid until the function is copied. Replacing a value leaves a forwarding
// entry, so there are no use lists, only exact use counts; the functions here keep those right. Pointers into the
// arrays go stale when a value or block is added.
//
// The graph has no duplicate edges. Phis come first in a block, then a landingpad if any; a terminator comes last.
// The entry block has no predecessors. Blocks have no order of their own.
#pragma once

#include "base/bits.h"
#include "ir/instruction.h"
#include "ir/module.h"

typedef struct {
    Value next, previous;
    Block block; // none for a constant, an argument or an erased instruction
} Placement;

// What an instruction carries besides its meaning. Both are defined in ir/annotations.h.
typedef struct {
    Interned location;
    Interned annotations;
} Origin;

typedef struct {
    Block target;
    uint32_t weight; // relative to the block's other edges; 0 if unknown
} Edge;

typedef struct {
    uint64_t value; // zero-extended; the importer turns switches on more than 64 bits into branches
    Block target;
} SwitchCase;

// By value, for qsort.
int compare_switch_cases(const void *left, const void *right);

typedef VECTOR(Value) ValueVector;
typedef VECTOR(Block) BlockVector;

typedef struct {
    Value first, last;
    BlockVector predecessors;
    VECTOR(Edge) successors;
    VECTOR(SwitchCase) cases; // by increasing value; none goes to the default
    uint32_t address_label;   // nonzero if a blockaddress names it: it must then not be merged, copied or bypassed
    Interned name;            // kept only on request
    uint32_t arrival;         // a guess at its position among a wide successor's predecessors, which spares a search
    bool is_erased;
} BasicBlock;

// Sets `arrival` for one predecessor of `block`. The first few are left to guess for another successor.
static inline void note_arrival(BasicBlock *blocks, const BasicBlock *block, uint32_t position) {
    enum { NARROW_JOIN = 16 };
    if (UNLIKELY(position >= NARROW_JOIN)) blocks[block->predecessors.items[position].index].arrival = position;
}

typedef enum { DEBUG_VALUE, DEBUG_DECLARE, DEBUG_LABEL } DebugRecordKind;

// A fact for the debugger. It counts as no use, so it never changes the code.
typedef struct {
    DebugRecordKind kind;
    Value before; // the instruction that it precedes; when that is erased, the next one
    Value value;  // none once the value is lost
    Metadata variable, expression;
    Interned location;
} DebugRecord;

// What to optimize for.
typedef enum { GOAL_NONE, GOAL_SPEED, GOAL_SIZE, GOAL_MINIMUM_SIZE } Goal;

struct Function {
    Module *module;
    Symbol *symbol; // null for a pool of initializers
    const struct Target *target;
    Goal goal;
    uint8_t level;                 // 0 to 3
    bool has_unpredictable_choice; // or had, before it was rewritten into something else
    bool is_legalized;             // see codegen/legalize/legalize.h
    uint32_t first_legalized;      // the values from this index on were made by the legalizer, or later
    struct Choices *choices;       // in a trial compilation; see ir/choices.h
    Arena *arena;                  // holds the function and its cached analyses
    Arena *scratch;                // for the running pass, and released after it

    uint32_t value_count, value_capacity;
    Instruction *instructions;
    Placement *placements;
    uint32_t *use_counts;
    Origin *origins;
    ValueVector operand_pool;
    uint32_t argument_count; // they are the first values

    VECTOR(BasicBlock) blocks;
    Block entry;
    VECTOR(DebugRecord) debug_records;
    ValueVector calls; // in running order, as of the last copy; see ir/copy.h

    struct ConstantSlot *constant_table; // a hash set, built on first use
    uint32_t constant_count, constant_capacity;

    // Analyses of the graph, made on demand and dropped by any change to it.
    const struct Dominators *dominators;
    const struct Loops *loops;
};

// A function with the arguments of `symbol` and no blocks, or with a null symbol a pool of constants.
Function *function_create(Module *module, Symbol *symbol, Arena *arena, Arena *scratch);

// Makes room for `count` values in all, where a good guess saves regrowth.
void function_reserve(Function *function, uint32_t count);

static inline bool function_has(const Function *function, uint32_t function_flags) {
    return function->symbol->signature->attributes.flags & function_flags;
}

static inline bool optimizes_for_size(const Function *function) {
    return function->goal >= GOAL_SIZE;
}

// Whether to take the steps that seldom gain, such as a second look at all of a function that has changed in places.
// In a large function they take long and save hardly a cycle. One that is just being read will get another chance.
static inline bool deserves_full_effort(const Function *function) {
    enum { LARGEST_ORDINARY = 300 };
    if (optimizes_for_size(function) || function->level >= 3 || !function->symbol) return true;
    return function->symbol->body && function->symbol->body->value_count <= LARGEST_ORDINARY;
}

// Reading values.

static inline Instruction *instruction_of(const Function *function, Value value) {
    return &function->instructions[value.index];
}

static inline Opcode opcode_of(const Function *function, Value value) {
    return (Opcode)function->instructions[value.index].opcode;
}

static inline Type type_of(const Function *function, Value value) {
    return function->instructions[value.index].type;
}

static inline Block block_of(const Function *function, Value value) {
    return function->placements[value.index].block;
}

static inline Origin *origin_of(const Function *function, Value value) {
    return &function->origins[value.index];
}

static inline uint32_t use_count(const Function *function, Value value) {
    return function->use_counts[value.index];
}

static inline Value argument_value(uint32_t position) {
    return (Value){position + 1};
}

Value follow_forwarding(const Function *function, Value value);

// The value that stands for `value` now. Needed only for values held across a replacement.
static inline Value resolve(const Function *function, Value value) {
    return UNLIKELY(opcode_of(function, value) == OP_FORWARD) ? follow_forwarding(function, value) : value;
}

typedef struct {
    Value *slots; // unresolved; write to them through set_operand only
    uint32_t count;
} OperandSlots;

static inline OperandSlots operand_slots(const Function *function, Instruction *instruction) {
    unsigned count = OPCODE_INFO[instruction->opcode].operand_count;
    if (count != OPERAND_LIST) return (OperandSlots){instruction->operands, count};
    return (OperandSlots){function->operand_pool.items + instruction->low, instruction->high};
}

static inline uint32_t operand_count(const Function *function, Value value) {
    return operand_slots(function, instruction_of(function, value)).count;
}

static inline Value operand(const Function *function, Value value, uint32_t position) {
    return resolve(function, operand_slots(function, instruction_of(function, value)).slots[position]);
}

// Sets `input` to each operand of `user`, and `input_at.index` to its position.
#define FOR_EACH_OPERAND(input, function, user)                                                                        \
    for (Value input, input##_at = {0}, input##_end = {operand_count(function, user)};                                 \
         input##_at.index < input##_end.index && (input = operand(function, user, input##_at.index), true);            \
         input##_at.index++)

// Reading blocks.

static inline BasicBlock *block_at(const Function *function, Block block) {
    return &function->blocks.items[block.index];
}

static inline Value terminator_of(const Function *function, Block block) {
    return block_at(function, block)->last;
}

static inline uint32_t predecessor_count(const Function *function, Block block) {
    return block_at(function, block)->predecessors.count;
}

static inline Block predecessor(const Function *function, Block block, uint32_t position) {
    return block_at(function, block)->predecessors.items[position];
}

static inline uint32_t successor_count(const Function *function, Block block) {
    return block_at(function, block)->successors.count;
}

static inline Block successor(const Function *function, Block block, uint32_t position) {
    return block_at(function, block)->successors.items[position].target;
}

static inline Value next_instruction(const Function *function, Value value) {
    return function->placements[value.index].next;
}

static inline Value previous_instruction(const Function *function, Value value) {
    return function->placements[value.index].previous;
}

// `value` if it is still in a block, or else the first such instruction that followed it.
static inline Value skip_erased(const Function *function, Value value) {
    while (value.index && !block_of(function, value).index) value = next_instruction(function, value);
    return value;
}

static inline Value skip_erased_backward(const Function *function, Value value) {
    while (value.index && !block_of(function, value).index) value = previous_instruction(function, value);
    return value;
}

static inline Block next_block(const Function *function, Block block) {
    while (++block.index < function->blocks.count)
        if (!block_at(function, block)->is_erased) return block;
    return NO_BLOCK;
}

// The first instruction that is neither a phi nor a landingpad.
Value first_insertion_point(const Function *function, Block block);

// Visits blocks by index, those added meanwhile too.
#define FOR_EACH_BLOCK(block, function)                                                                                \
    for (Block block = next_block(function, NO_BLOCK); block.index; block = next_block(function, block))

// The body may erase or replace any instruction, and move the current one. What it inserts directly after the
// current one is not visited.
#define FOR_EACH_INSTRUCTION(value, function, block)                                                                   \
    for (Value value = block_at(function, block)->first, value##_next;                                                 \
         value.index && (value##_next = next_instruction(function, value), true);                                      \
         value = skip_erased(function, value##_next))

#define FOR_EACH_INSTRUCTION_REVERSE(value, function, block)                                                           \
    for (Value value = block_at(function, block)->last, value##_next;                                                  \
         value.index && (value##_next = previous_instruction(function, value), true);                                  \
         value = skip_erased_backward(function, value##_next))

#define FOR_EACH_PHI(value, function, block)                                                                           \
    for (Value value = block_at(function, block)->first, value##_next;                                                 \
         opcode_of(function, value) == OP_PHI && (value##_next = next_instruction(function, value), true);             \
         value = skip_erased(function, value##_next))

// Changing instructions. Passes make them through the builder, which simplifies; these do just what they are told.

void grow_values(Function *function);

// What create_value and append_fixed share. The caller counts the operands' uses and links the neighbours.
static ALWAYS_INLINE Value store_value(Function *function, Instruction instruction, Placement placement) {
    if (UNLIKELY(function->value_count == function->value_capacity)) grow_values(function);
    uint32_t index = function->value_count++;
    function->instructions[index] = instruction;
    function->placements[index] = placement;
    function->use_counts[index] = 0;
    function->origins[index] = (Origin){0};
    return (Value){index};
}

// Adds an instruction that is in no block yet, and counts its operands' uses.
Value create_value(Function *function, Instruction instruction);

// Gives a list instruction its operands, in preparation for create_value. With null `operands` they are all NO_VALUE.
Instruction make_list(Function *function, Opcode opcode, Type type, const Value *operands, uint32_t count);

// These three also move an instruction that is already in a block.
void place_before(Function *function, Value value, Value before);
void place_at_end(Function *function, Value value, Block block);
void place_at_start(Function *function, Value value, Block block);

// Moves `first` and all after it to the end of another block.
void place_tail_at_end(Function *function, Value first, Block block);

Value append_instruction(Function *function, Block block, Instruction instruction);

// The same, for callers that make many instructions and know how many operands each has, outside a list.
static ALWAYS_INLINE Value append_fixed(Function *function, Block block, Instruction instruction, unsigned count) {
    for (unsigned position = 0; position < count; position++)
        function->use_counts[resolve(function, instruction.operands[position]).index]++;
    BasicBlock *record = block_at(function, block);
    Value last = record->last;
    Value value = store_value(function, instruction, (Placement){NO_VALUE, last, block});
    *(last.index ? &function->placements[last.index].next : &record->first) = value;
    return record->last = value;
}

// The new instruction takes the source location of `before`.
Value insert_instruction(Function *function, Value before, Instruction instruction);

// A phi at the start of `block`, with NO_VALUE for each predecessor.
Value insert_phi(Function *function, Block block, Type type);

void set_operand(Function *function, Value user, uint32_t position, Value value);

// Makes `value` another instruction, where it stands and with the users that it has.
void rewrite_instruction(Function *function, Value value, Instruction instruction);

// Takes an instruction out, and drops its uses of others. Any users that remain must be erased too.
void erase_instruction(Function *function, Value value);

// Erases `value`, and makes its users use `replacement`.
void replace_value(Function *function, Value value, Value replacement);

// An empty block with no edges.
Block create_block(Function *function);
