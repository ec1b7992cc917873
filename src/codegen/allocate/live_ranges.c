// Finds where each virtual register is live, by walking back from its uses to its definition. The work is in
// proportion to the blocks that it is live in, but a loop that it lives through takes one step, and a register that
// stays within one block needs no walk.
#include "codegen/allocate/allocator.h"

// The blocks from one that a later block leads to, up to the last that leads back among them.
struct Circuit {
    BlockSpan *header;
    Point last;
    Point first_source; // of the edges into its blocks, other than the header
    const Circuit *outer;
};

typedef struct {
    Allocator *allocator;
    uint64_t *words;   // the range being built, as a plain bit vector
    uint64_t *summary; // a bit for each of those words that is not zero
    uint32_t word_count;
    uint32_t lowest, highest;  // words
    const BlockSpan **live_in; // blocks whose predecessors are yet to be visited
} RangeBuilder;

// The walk for one variable.
typedef struct {
    uint64_t *words;
    const BlockSpan **top; // of live_in
    const BlockSpan *home; // the block of the definition, or null
    Point defined_at;
    uint32_t stamp; // of the blocks that it is live into
} Walk;

static void add_sources(Circuit *circuit, const BlockSpan *span) {
    for (const FlowEdge *edge = span->in; edge < span->in + span->in_count; edge++) {
        if (span != circuit->header) circuit->first_source = MIN(circuit->first_source, edge->from->first);
        circuit->last = MAX(circuit->last, edge->from->last);
    }
}

// Those that start at later blocks have been found.
static void find_circuit(Allocator *allocator, BlockSpan *header) {
    if (!header->has_back_edge) return;
    Circuit *circuit = header->circuit = NEW(allocator->arena, Circuit);
    *circuit = (Circuit){header, .first_source = header->first};
    add_sources(circuit, header);
    for (Point next = header->last + 1; next < circuit->last;) {
        BlockSpan *span = span_at(allocator, next);
        Circuit *inner = span->circuit;
        add_sources(circuit, span);
        next = (inner ? inner->last : span->last) + 1;
        if (inner) {
            inner->outer = circuit;
            circuit->first_source = MIN(circuit->first_source, inner->first_source);
            circuit->last = MAX(circuit->last, inner->last);
        } else {
            span->circuit = circuit;
        }
    }
}

// The outermost circuit around `span` that starts after `point` and is entered only at its header, or null.
static inline const Circuit *loop_after(const BlockSpan *span, Point point) {
    const Circuit *loop = NULL;
    for (const Circuit *next = span->circuit;
         next && next->first_source > point && next->first_source == next->header->first; next = next->outer)
        loop = next;
    return loop;
}

static void start_word(RangeBuilder *builder, uint32_t word) {
    builder->word_count++;
    builder->summary[word / 64] |= UINT64_C(1) << word % 64;
    builder->lowest = MIN(builder->lowest, word);
    builder->highest = MAX(builder->highest, word);
}

static inline void mark(RangeBuilder *builder, uint64_t *words, Point first, Point last) {
    uint64_t bits = UINT64_MAX << first % 64;
    uint32_t word = first / 64;
    for (; word < last / 64; word++, bits = UINT64_MAX) {
        if (!words[word]) start_word(builder, word);
        words[word] |= bits;
    }
    if (!words[word]) start_word(builder, word);
    words[word] |= bits & UINT64_MAX >> (63 - last % 64);
}

static inline void mark_use(RangeBuilder *builder, Walk *walk, BlockSpan *span, Point point) {
    if (walk->words[point / 64] >> point % 64 & 1) return;
    bool is_defined = span == walk->home && walk->defined_at <= point;
    const Circuit *loop = loop_after(span, walk->defined_at);
    if (loop) {
        span = loop->header;
        point = loop->last;
    }
    mark(builder, walk->words, is_defined ? walk->defined_at : span->first, point);
    if (is_defined || span->stamp == walk->stamp) return;
    span->stamp = walk->stamp;
    *walk->top++ = span;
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
    Allocator *allocator = builder->allocator;
    Walk walk = {builder->words, builder->live_in,
                 variable->defined_at ? span_at(allocator, variable->defined_at) : NULL, variable->defined_at,
                 ++allocator->stamp};
    const Mention *latest_write = NULL;
    for (const Mention *mention = variable->mentions; mention; mention = mention->next) {
        if (mention->reads) mark_use(builder, &walk, span_at(allocator, mention->point), mention->point);
        if (mention->writes && !latest_write) latest_write = mention;
    }
    while (walk.top != builder->live_in) {
        const BlockSpan *span = *--walk.top;
        for (const FlowEdge *edge = span->in, *end = edge + span->in_count; edge < end; edge++)
            mark_use(builder, &walk, edge->from, edge->departure);
    }
    for (const Mention *mention = latest_write; mention; mention = mention->next)
        if (mention->writes) mark(builder, walk.words, mention->point, end_of(mention));
    return take_range(builder);
}

// A constant that only goes to an argument register is best made there, after the other arguments have moved.
static bool is_recomputed_at_sole_use(const Variable *variable) {
    const Mention *use = variable->mentions;
    return variable->definition && use->kind == MENTION_TRANSFER && is_fixed(use->other->variable) && !use->next->next;
}

static void find_local_range(Allocator *allocator, Variable *variable) {
    if (is_recomputed_at_sole_use(variable))
        variable->pieces = memory_of(allocator, variable);
    else
        range_append(allocator->arena, &variable->range, variable->defined_at, end_of(variable->mentions));
}

void find_live_ranges(Allocator *allocator) {
    uint32_t word_count = point_word_count(allocator);
    RangeBuilder builder = {
        allocator, NEW_ARRAY(allocator->arena, uint64_t, word_count),
        NEW_ARRAY(allocator->arena, uint64_t, word_count / 64 + 1),
        .live_in = NEW_UNINITIALIZED(allocator->arena, const BlockSpan *, allocator->function->blocks.count)};
    const MachineBlockVector *blocks = &allocator->function->blocks;
    for (uint32_t position = blocks->count; position--;)
        find_circuit(allocator, &allocator->spans[blocks->items[position]->index]);
    // Sorting them first, with no branch, is quicker than deciding on each.
    uint32_t count = allocator->function->registers.count, local_count = 0, first_global = count + 1;
    Variable **sorted = NEW_UNINITIALIZED(allocator->arena, Variable *, count + 1);
    for (Variable *variable = allocator->variables; variable < allocator->variables + count; variable++) {
        sorted[local_count] = sorted[first_global - 1] = variable;
        local_count += (variable->mentions != NULL) & !variable->is_global;
        first_global -= variable->is_global;
    }
    for (uint32_t index = 0; index < local_count; index++) find_local_range(allocator, sorted[index]);
    for (uint32_t index = first_global; index <= count; index++)
        sorted[index]->range = find_global_range(&builder, sorted[index]);
}
