// Creates, places, replaces and erases instructions, keeping use counts exact.
#include "ir/function.h"

void function_reserve(Function *function, uint32_t count) {
    if (count <= function->value_capacity) return;
    Arena *arena = function->arena;
    size_t used = function->value_count;
#define GROW(array)                                                                                                    \
    (function->array =                                                                                                 \
         arena_grow(arena, function->array, used * sizeof *function->array, count * sizeof *function->array))
    GROW(instructions);
    GROW(placements);
    GROW(use_counts);
    GROW(origins);
#undef GROW
    function->value_capacity = count;
}

Function *function_create(Module *module, Symbol *symbol, Arena *arena, Arena *scratch) {
    Function *function = NEW(arena, Function);
    *function = (Function){.module = module, .symbol = symbol, .arena = arena, .scratch = scratch};
    function->argument_count = symbol ? symbol->signature->count : 0;
    function_reserve(function, function->argument_count + 1);
    vector_reserve(arena, &function->operand_pool, 1);
    create_value(function, (Instruction){OP_ERASED});
    vector_push(arena, &function->blocks, (BasicBlock){.is_erased = true});
    for (uint32_t position = 0; position < function->argument_count; position++) {
        Type type = symbol->signature->parameters[position].type;
        create_value(function, (Instruction){OP_ARGUMENT, .type = type, .extra = position});
    }
    return function;
}

// Shortens the chain as it goes. A function that threads share is compact, so it is never written here.
Value follow_forwarding(const Function *function, Value value) {
    Value end = value;
    while (opcode_of(function, end) == OP_FORWARD) end = instruction_of(function, end)->operands[0];
    while (!SAME(value, end)) {
        Value *link = &instruction_of(function, value)->operands[0];
        value = *link;
        *link = end;
    }
    return end;
}

Value first_insertion_point(const Function *function, Block block) {
    Value value = block_at(function, block)->first;
    while (opcode_of(function, value) == OP_PHI || opcode_of(function, value) == OP_LANDINGPAD)
        value = next_instruction(function, value);
    return value;
}

static inline void count_operand_uses(Function *function, Instruction *instruction, uint32_t change) {
    OperandSlots operands = operand_slots(function, instruction);
    for (uint32_t position = 0; position < operands.count; position++) {
        operands.slots[position] = resolve(function, operands.slots[position]);
        function->use_counts[operands.slots[position].index] += change;
    }
}

void grow_values(Function *function) {
    if (function->value_count >> 30) fail_memory();
    function_reserve(function, function->value_count * 2 + 32);
}

Value create_value(Function *function, Instruction instruction) {
    Value value = store_value(function, instruction, (Placement){0});
    count_operand_uses(function, instruction_of(function, value), 1);
    return value;
}

Value append_instruction(Function *function, Block block, Instruction instruction) {
    Value value = append_fixed(function, block, instruction, 0);
    count_operand_uses(function, instruction_of(function, value), 1);
    return value;
}

Instruction make_list(Function *function, Opcode opcode, Type type, const Value *operands, uint32_t count) {
    uint32_t start = function->operand_pool.count;
    vector_reserve(function->arena, &function->operand_pool, (size_t)start + count);
    for (uint32_t position = 0; position < count; position++)
        function->operand_pool.items[start + position] = operands ? operands[position] : NO_VALUE;
    function->operand_pool.count += count;
    return (Instruction){.opcode = (uint8_t)opcode, .type = type, .low = start, .high = count};
}

// Leaves the instruction's own links alone, so that a walk that holds it can go on.
static inline void unlink_instruction(Function *function, Value value) {
    Placement *placement = &function->placements[value.index];
    if (!placement->block.index) return;
    BasicBlock *block = block_at(function, placement->block);
    *(placement->previous.index ? &function->placements[placement->previous.index].next : &block->first) =
        placement->next;
    *(placement->next.index ? &function->placements[placement->next.index].previous : &block->last) =
        placement->previous;
    placement->block = NO_BLOCK;
}

static inline void link_instruction(Function *function, Value value, Placement placement) {
    BasicBlock *block = block_at(function, placement.block);
    function->placements[value.index] = placement;
    *(placement.previous.index ? &function->placements[placement.previous.index].next : &block->first) = value;
    *(placement.next.index ? &function->placements[placement.next.index].previous : &block->last) = value;
}

void place_before(Function *function, Value value, Value before) {
    unlink_instruction(function, value);
    link_instruction(function, value,
                     (Placement){before, previous_instruction(function, before), block_of(function, before)});
}

void place_at_end(Function *function, Value value, Block block) {
    unlink_instruction(function, value);
    link_instruction(function, value, (Placement){NO_VALUE, block_at(function, block)->last, block});
}

void place_at_start(Function *function, Value value, Block block) {
    unlink_instruction(function, value);
    link_instruction(function, value, (Placement){block_at(function, block)->first, NO_VALUE, block});
}

void place_tail_at_end(Function *function, Value first, Block block) {
    Placement *placements = function->placements;
    BasicBlock *source = block_at(function, block_of(function, first)), *destination = block_at(function, block);
    Value before = placements[first.index].previous, last = source->last;
    *(before.index ? &placements[before.index].next : &source->first) = NO_VALUE;
    source->last = before;
    placements[first.index].previous = destination->last;
    *(destination->last.index ? &placements[destination->last.index].next : &destination->first) = first;
    destination->last = last;
    for (Value value = first; value.index; value = placements[value.index].next) placements[value.index].block = block;
}

Value insert_instruction(Function *function, Value before, Instruction instruction) {
    Value value = create_value(function, instruction);
    origin_of(function, value)->location = origin_of(function, before)->location;
    place_before(function, value, before);
    return value;
}

Value insert_phi(Function *function, Block block, Type type) {
    Value phi = create_value(function, make_list(function, OP_PHI, type, NULL, predecessor_count(function, block)));
    place_at_start(function, phi, block);
    return phi;
}

void set_operand(Function *function, Value user, uint32_t position, Value value) {
    Value *slot = &operand_slots(function, instruction_of(function, user)).slots[position];
    function->use_counts[resolve(function, *slot).index]--;
    *slot = resolve(function, value);
    function->use_counts[slot->index]++;
}

void rewrite_instruction(Function *function, Value value, Instruction instruction) {
    count_operand_uses(function, instruction_of(function, value), UINT32_MAX);
    *instruction_of(function, value) = instruction;
    count_operand_uses(function, instruction_of(function, value), 1);
}

void erase_instruction(Function *function, Value value) {
    Instruction *instruction = instruction_of(function, value);
    count_operand_uses(function, instruction, UINT32_MAX);
    unlink_instruction(function, value);
    if (UNLIKELY(function->debug_records.count)) instruction->detail = instruction->opcode; // see ir/salvage.h
    instruction->opcode = OP_ERASED;
}

void replace_value(Function *function, Value value, Value replacement) {
    replacement = resolve(function, replacement);
    ASSERT(!SAME(value, replacement));
    erase_instruction(function, value);
    *instruction_of(function, value) = make_unary(OP_FORWARD, type_of(function, value), replacement);
    function->use_counts[replacement.index] += function->use_counts[value.index];
    function->use_counts[value.index] = 0;
}

Block create_block(Function *function) {
    enum { USUAL_EDGES = 2 };
    struct {
        Block predecessors[USUAL_EDGES];
        Edge successors[USUAL_EDGES];
    } *room = arena_allocate(function->arena, sizeof *room);
    vector_push(function->arena, &function->blocks,
                (BasicBlock){.predecessors = {room->predecessors, 0, USUAL_EDGES},
                             .successors = {room->successors, 0, USUAL_EDGES}});
    function->dominators = NULL;
    function->loops = NULL;
    return (Block){function->blocks.count - 1};
}

int compare_switch_cases(const void *left, const void *right) {
    return THREE_WAY(((const SwitchCase *)left)->value, ((const SwitchCase *)right)->value);
}
