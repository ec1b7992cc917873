// Copies a function in two sweeps: one numbers the instructions, so that the other can map every operand at once.
#include "ir/copy.h"

#include "ir/constant.h"
#include "ir/debug_records.h"
#include "ir/dominators.h"
#include "ir/salvage.h"

typedef struct {
    const Function *source;
    Function *copy;
    BlockVector order;
    Value *values;        // by source value
    Block *blocks;        // by source block
    ValueVector unplaced; // the source's arguments, then the constants that the copy needs
    uint32_t pool_size, call_count;
} Copier;

static void number_value(Copier *copier, Value value) {
    copier->values[value.index] = (Value){copier->copy->value_count++};
    const Instruction *instruction = instruction_of(copier->source, value);
    if (OPCODE_INFO[instruction->opcode].operand_count != OPERAND_LIST) return;
    copier->pool_size += instruction->high;
    copier->call_count += opcode_has(instruction->opcode, TRAIT_CALL);
}

// Recurses on the nesting of a constant's type, which the readers limit.
static void number_unplaced(Copier *copier, Value constant) {
    if (copier->values[constant.index].index) return;
    FOR_EACH_OPERAND(member, copier->source, constant) number_unplaced(copier, member);
    number_value(copier, constant);
    vector_push(copier->copy->scratch, &copier->unplaced, constant);
}

static void number_values(Copier *copier) {
    const Function *source = copier->source;
    number_value(copier, NO_VALUE);
    for (Value argument = {1}; argument.index <= source->argument_count; argument.index++)
        if (opcode_of(source, argument) == OP_ARGUMENT) number_unplaced(copier, argument);
    copier->copy->argument_count = copier->unplaced.count;
    for (Value value = {source->argument_count + 1}; value.index < source->value_count; value.index++)
        if (is_constant(source, value) && use_count(source, value)) number_unplaced(copier, value);
    FOR_EACH(block, &copier->order) {
        copier->blocks[block->index] = (Block){(uint32_t)(block - copier->order.items) + 1};
        for (Value value = block_at(source, *block)->first; value.index; value = next_instruction(source, value))
            number_value(copier, value);
    }
}

static void allocate_copy(Copier *copier) {
    Function *copy = copier->copy;
    uint32_t count = copy->value_count;
    copy->value_count = 0;
    function_reserve(copy, count);
    copy->value_count = count;
    memset(copy->use_counts, 0, count * sizeof *copy->use_counts);
    vector_reserve(copy->arena, &copy->operand_pool, copier->pool_size + 1);
    vector_reserve(copy->arena, &copy->calls, copier->call_count);
    vector_reserve(copy->arena, &copy->blocks, copier->order.count + 1);
    copy->blocks.count = copier->order.count + 1;
    copy->blocks.items[0] = (BasicBlock){.is_erased = true};
}

static inline Value map_operand(Copier *copier, Value value) {
    Value mapped = copier->values[resolve(copier->source, value).index];
    copier->copy->use_counts[mapped.index]++;
    return mapped;
}

static void copy_operand_list(Copier *copier, Value value, Instruction *instruction) {
    const Function *source = copier->source;
    const Value *inputs = source->operand_pool.items + instruction->low;
    ValueVector *pool = &copier->copy->operand_pool, *calls = &copier->copy->calls;
    bool is_phi = instruction->opcode == OP_PHI;
    const Block *sources = block_at(source, block_of(source, value))->predecessors.items;
    Value *first = pool->items + pool->count, *next = first;
    for (uint32_t position = 0, count = instruction->high; position < count; position++)
        if (!is_phi || copier->blocks[sources[position].index].index) *next++ = map_operand(copier, inputs[position]);
    instruction->low = pool->count;
    instruction->high = (uint32_t)(next - first);
    pool->count += instruction->high;
    if (is_phi) instruction->extra = 0;
    if (opcode_has(instruction->opcode, TRAIT_CALL)) calls->items[calls->count++] = copier->values[value.index];
}

static inline void copy_value(Copier *copier, Value value, Placement placement) {
    uint32_t index = copier->values[value.index].index;
    Instruction *instruction = &copier->copy->instructions[index];
    *instruction = *instruction_of(copier->source, value);
    copier->copy->placements[index] = placement;
    copier->copy->origins[index] = *origin_of(copier->source, value);
    unsigned count = OPCODE_INFO[instruction->opcode].operand_count;
    if (count == OPERAND_LIST) {
        copy_operand_list(copier, value, instruction);
        return;
    }
    for (unsigned position = 0; position < count; position++)
        instruction->operands[position] = map_operand(copier, instruction->operands[position]);
}

// Gives a vector its own items, with no room to spare. Most have one or two, for which memcpy is slow.
#define DETACH(arena, vector)                                                                                          \
    do {                                                                                                               \
        __typeof__(*(vector)->items) *old_ = (vector)->items;                                                          \
        uint32_t count_ = (vector)->capacity = (vector)->count;                                                        \
        (vector)->items = count_ ? arena_allocate(arena, count_ * sizeof *old_) : NULL;                                \
        if (count_ > 2)                                                                                                \
            memcpy((vector)->items, old_, count_ * sizeof *old_);                                                      \
        else if (count_)                                                                                               \
            (vector)->items[0] = old_[0], (vector)->items[count_ - 1] = old_[count_ - 1];                              \
    } while (0)

static inline void detach_edges(Arena *arena, BasicBlock *block) {
    DETACH(arena, &block->predecessors);
    DETACH(arena, &block->successors);
    DETACH(arena, &block->cases);
}

static void copy_block(Copier *copier, Block original) {
    const Function *source = copier->source;
    Block block = copier->blocks[original.index];
    BasicBlock *copy = block_at(copier->copy, block);
    *copy = *block_at(source, original);
    for (Value value = copy->first; value.index; value = next_instruction(source, value)) {
        Placement links = source->placements[value.index];
        copy_value(copier, value,
                   (Placement){copier->values[links.next.index], copier->values[links.previous.index], block});
    }
    copy->first = copier->values[copy->first.index];
    copy->last = copier->values[copy->last.index];
    detach_edges(copier->copy->arena, copy);
    uint32_t kept = 0;
    FOR_EACH(from, &copy->predecessors)
        if (copier->blocks[from->index].index) copy->predecessors.items[kept++] = copier->blocks[from->index];
    copy->predecessors.count = kept;
    FOR_EACH(edge, &copy->successors) edge->target = copier->blocks[edge->target.index];
    FOR_EACH(item, &copy->cases) item->target = copier->blocks[item->target.index];
}

// A record's constant moves into its expression. As a value it would shift the numbers and the count of the others,
// on which budgets rest, and so debug information would change the code.
static Metadata with_constant(const Function *function, Metadata expression, Value constant) {
    const MetadataNode *old = metadata_at(function->module, expression);
    if (!is_plain_expression(old) || type_width(type_of(function, constant)) > 64) return expression;
    uint64_t fields[FRAGMENT_FIELDS + 3] = {0, EXPRESSION_CONSTANT, constant_bits(function, constant),
                                            EXPRESSION_VALUE};
    memcpy(fields + 4, old->fields + 1, (old->count - 1) * sizeof *fields);
    return add_metadata(function->module, &(MetadataNode){DI_EXPRESSION, .count = old->count + 3}, fields);
}

static void copy_debug_records(Copier *copier) {
    const Function *source = copier->source;
    vector_reserve(copier->copy->arena, &copier->copy->debug_records, source->debug_records.count);
    FOR_EACH(original, &source->debug_records) {
        DebugRecord record = salvage_record(source, *original);
        record.before = copier->values[record_anchor(source, original).index];
        Value value = record.value;
        record.value = is_constant(source, value) ? NO_VALUE : copier->values[value.index];
        if (opcode_of(source, value) == OP_CONSTANT || opcode_of(source, value) == OP_FLOAT_CONSTANT)
            record.expression = with_constant(source, record.expression, value);
        if (record.before.index) vector_push(copier->copy->arena, &copier->copy->debug_records, record);
    }
}

// All of `source` but its values, blocks and caches.
static Function *copy_header(const Function *source, Arena *arena, Arena *scratch) {
    Function *copy = NEW_UNINITIALIZED(arena, Function, 1);
    *copy = (Function){.module = source->module,
                       .symbol = source->symbol,
                       .target = source->target,
                       .goal = source->goal,
                       .level = source->level,
                       .has_unpredictable_choice = source->has_unpredictable_choice,
                       .is_legalized = source->is_legalized,
                       .arena = arena,
                       .scratch = scratch,
                       .argument_count = source->argument_count,
                       .entry = {1}};
    return copy;
}

Function *copy_function(const Function *source, Arena *arena, Arena *scratch) {
    Copier copier = {.source = source,
                     .copy = copy_header(source, arena, scratch),
                     .order = reverse_postorder(source, scratch),
                     .values = NEW_ARRAY(scratch, Value, source->value_count),
                     .blocks = NEW_ARRAY(scratch, Block, source->blocks.count)};
    number_values(&copier);
    allocate_copy(&copier);
    copy_value(&copier, NO_VALUE, (Placement){0});
    FOR_EACH(value, &copier.unplaced) copy_value(&copier, *value, (Placement){0});
    for (uint32_t position = 0; position < copier.copy->argument_count; position++)
        instruction_of(copier.copy, argument_value(position))->extra = position;
    FOR_EACH(block, &copier.order) copy_block(&copier, *block);
    copy_debug_records(&copier);
    return copier.copy;
}

Function *duplicate_function(const Function *compact, Arena *arena, Arena *scratch) {
    Function *copy = copy_header(compact, arena, scratch);
    copy->value_count = compact->value_count;
    copy->instructions = compact->instructions;
    copy->placements = compact->placements;
    copy->use_counts = compact->use_counts;
    copy->origins = compact->origins;
    function_reserve(copy, compact->value_count * 2 + 32); // which moves the arrays, since the capacity was 0
    copy->operand_pool = compact->operand_pool;
    copy->operand_pool.capacity = 0;
    vector_reserve(arena, &copy->operand_pool, (size_t)copy->operand_pool.count * 2 + 1);
    copy->calls = compact->calls;
    copy->blocks = compact->blocks;
    copy->debug_records = compact->debug_records;
    DETACH(arena, &copy->blocks);
    DETACH(arena, &copy->debug_records);
    FOR_EACH(block, &copy->blocks) detach_edges(arena, block);
    return copy;
}

void list_calls(Function *function) {
    function->calls = (ValueVector){0};
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (opcode_has(opcode_of(function, value), TRAIT_CALL)) vector_push(function->arena, &function->calls, value);
}

void edit_body(Symbol *symbol, void (*edit)(Function *, const void *), const void *context, Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    Function *function = duplicate_function(symbol->body, scratch, scratch);
    edit(function, context);
    symbol->body = copy_function(function, &function->module->arena, scratch);
    symbol->is_edited = true;
    arena_release(scratch, mark);
}
