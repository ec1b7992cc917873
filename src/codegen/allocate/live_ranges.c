// Finds where each virtual register is live, by walking back from its uses to its definition. The work is in
// proportion to the blocks that it is live in, and a register that stays within one block needs no walk.
#include "codegen/allocate/allocator.h"

typedef struct {
    Allocator *allocator;
    uint64_t *words;   // the range being built, as a plain bit vector
    uint64_t *summary; // a bit for each of those words that is not zero
    uint32_t word_count;
    uint32_t lowest, highest;    // words
    VECTOR(BlockSpan *) live_in; // blocks whose predecessors are yet to be visited
} RangeBuilder;

static bool is_marked(const RangeBuilder *builder, Point point) {
    return builder->words[point / 64] >> point % 64 & 1;
}

static inline void mark(RangeBuilder *builder, Point first, Point last) {
    uint64_t bits = UINT64_MAX << first % 64;
    for (uint32_t word = first / 64; word <= last / 64; word++, bits = UINT64_MAX) {
        if (!builder->words[word]) {
            builder->word_count++;
            builder->summary[word / 64] |= UINT64_C(1) << word % 64;
            builder->lowest = MIN(builder->lowest, word);
            builder->highest = MAX(builder->highest, word);
        }
        builder->words[word] |= word == last / 64 ? bits & UINT64_MAX >> (63 - last % 64) : bits;
    }
}

static inline void mark_use(RangeBuilder *builder, const Variable *variable, BlockSpan *span, Point point) {
    if (is_marked(builder, point)) return;
    if (variable->defined_at && variable->defined_at >= span->first && variable->defined_at <= point) {
        mark(builder, variable->defined_at, point);
        return;
    }
    if (!is_marked(builder, span->first)) vector_push(builder->allocator->arena, &builder->live_in, span);
    mark(builder, span->first, point);
}

// Leaves the builder empty.
static Range take_range(RangeBuilder *builder) {
    Range range = {NEW_UNINITIALIZED(builder->allocator->arena, Chunk, builder->word_count), 0, builder->word_count};
    for (uint32_t group = builder->lowest / 64; group <= builder->highest / 64; group++) {
        FOR_EACH_BIT(position, builder->summary[group]) {
            uint32_t word = group * 64 + (uint32_t)position;
            range.items[range.count++] = (Chunk){builder->words[word], word};
            builder->words[word] = 0;
        }
        builder->summary[group] = 0;
    }
    return range;
}

// An early result is written at a step's first point, and lasts through its second even if nothing reads it.
static Point end_of(const Mention *mention) {
    return mention->point | mention->writes;
}

static Range find_global_range(RangeBuilder *builder, const Variable *variable) {
    builder->lowest = UINT32_MAX;
    builder->highest = builder->word_count = 0;
    for (const Mention *mention = variable->mentions; mention; mention = mention->next)
        if (mention->reads) mark_use(builder, variable, span_at(builder->allocator, mention->point), mention->point);
    while (builder->live_in.count) {
        const BlockSpan *span = vector_pop(&builder->live_in);
        for (uint32_t position = 0; position < span->block->predecessors.count; position++)
            mark_use(builder, variable, span->in[position].from, span->in[position].departure);
    }
    for (const Mention *mention = variable->mentions; mention; mention = mention->next)
        if (mention->writes) mark(builder, mention->point, end_of(mention));
    return take_range(builder);
}

// A constant that only goes to an argument register is best made there, after the other arguments have moved.
static void recompute_sole_use(Allocator *allocator, Variable *variable) {
    Mention *use = variable->mentions;
    if (!variable->definition || use->kind != MENTION_TRANSFER || !is_fixed(use->other->variable) || use->next->next)
        return;
    use->variable = create_recomputed_twin(allocator, variable);
    variable->mentions = use->next;
}

void find_live_ranges(Allocator *allocator) {
    uint32_t word_count = allocator->steps.count / 32 + 1;
    RangeBuilder builder = {allocator, NEW_ARRAY(allocator->arena, uint64_t, word_count),
                            NEW_ARRAY(allocator->arena, uint64_t, word_count / 64 + 1)};
    for (uint32_t index = 0; index < allocator->function->registers.count; index++) {
        Variable *variable = &allocator->variables[index];
        if (!variable->mentions) continue;
        if (variable->is_global) {
            variable->range = find_global_range(&builder, variable);
            continue;
        }
        recompute_sole_use(allocator, variable);
        range_append(allocator->arena, &variable->range, variable->defined_at, end_of(variable->mentions));
    }
}
