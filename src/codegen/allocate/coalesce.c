// Joins the virtual registers that ties and phis connect, wherever their ranges do not overlap, and makes one piece of
// each variable. Ties go first and then the dearest transfers. Joining is eager, since splitting can undo it.
#include "base/sort.h"
#include "codegen/allocate/allocator.h"

// After longjmp, a value must be where it was when setjmp returned. So then no other value may share its place.
static bool join(Allocator *allocator, Variable *a, Variable *b) {
    a = leader_of(a);
    b = leader_of(b);
    if (a == b) return true;
    if (allocator->function->frame.calls_returns_twice || ranges_overlap(&a->range, &b->range)) return false;
    if (a->range.count < b->range.count) SWAP(a, b);
    range_unite(allocator->arena, &a->range, &b->range);
    a->definition = NULL;
    b->leader = a;
    return true;
}

static bool join_for_tie(Allocator *allocator, const Mention *input, const Mention *output) {
    return !range_contains(&leader_of(input->variable)->range, output->point) &&
           join(allocator, input->variable, output->variable);
}

static void add_tie_mention(Allocator *allocator, Mention *mention, Variable *variable) {
    mention->variable = variable;
    vector_push(allocator->arena, &allocator->tie_mentions, mention);
}

// Copies the input to the output's register just before the instruction, which then reads it there.
static void copy_tied_input(Allocator *allocator, const Tie *tie) {
    Variable *output = leader_of(tie->output->variable);
    Point point = tie->input->point;
    Transfer *transfer = create_transfer(allocator, output->register_class, point - 1, point, NULL);
    add_tie_mention(allocator, &transfer->from, tie->input->variable);
    add_tie_mention(allocator, &transfer->to, output);
    tie->input->variable = output;
    Chunk chunk = {UINT64_C(1) << point % 64, point / 64};
    range_unite(allocator->arena, &output->range, &(Range){&chunk, 1, 1});
}

static void resolve_tie(Allocator *allocator, const Tie *tie) {
    if (!tie->needs_copy && join_for_tie(allocator, tie->input, tie->output)) return;
    if (tie->needs_copy || !tie->alternative || !join_for_tie(allocator, tie->alternative, tie->output)) {
        copy_tied_input(allocator, tie);
        return;
    }
    SWAP(tie->input->operand->value, tie->alternative->operand->value);
    SWAP(tie->input->variable, tie->alternative->variable);
}

static void drop(Mention *end) {
    end->kind = end->other->kind = MENTION_DROPPED;
}

typedef VECTOR(Range *) RangeVector;

// Phis are joined in no order of place, so a huge range would take quadratic time to make room for each.
static void pad_if_huge(Allocator *allocator, Range *range, RangeVector *padded) {
    enum { FEWEST_WORDS = 256, MOST_GROWTH = 32 };
    uint32_t word_count = point_word_count(allocator);
    if (range->count < FEWEST_WORDS || range->count < word_count / MOST_GROWTH || range->count == word_count) return;
    range_pad(allocator->arena, range, word_count);
    vector_push(allocator->arena, padded, range);
}

static void coalesce_phis(Allocator *allocator) {
    RangeVector padded = {0};
    uint64_t *order = NEW_UNINITIALIZED(allocator->arena, uint64_t, allocator->transfers.count);
    uint32_t count = 0;
    for (; count < allocator->transfers.count && allocator->transfers.items[count]->edge; count++)
        order[count] = pair_key(~float_key(allocator->transfers.items[count]->to.weight), count);
    sort_keys(allocator->arena, order, count);
    for (uint32_t index = 0; index < count; index++) {
        Transfer *transfer = allocator->transfers.items[(uint32_t)order[index]];
        Variable *from = transfer->from.variable;
        if (is_fixed(from) || !join(allocator, from, transfer->to.variable)) continue;
        drop(&transfer->from);
        pad_if_huge(allocator, &leader_of(from)->range, &padded);
    }
    FOR_EACH(range, &padded) range_trim(*range);
}

// Drops the hints whose ends cannot share a register or must, and the copies whose result nothing reads.
static void drop_pointless_mentions(const Allocator *allocator) {
    FOR_EACH(hint, &allocator->hints) {
        const Variable *from = leader_of((*hint)->variable);
        if (from == leader_of((*hint)->other->variable) || range_contains(&from->range, (*hint)->point + 1))
            drop(*hint);
    }
    FOR_EACH(item, &allocator->transfers) {
        Transfer *transfer = *item;
        const Variable *from = transfer->from.variable;
        if (is_fixed(from) && !from->memory &&
            !range_contains(&leader_of(transfer->to.variable)->range, transfer->to.point + 1))
            drop(&transfer->from);
    }
}

// Mentions arrive from the last step to the first, but in any order within a step.
static inline void give_to_piece(Mention *mention, const Variable *variable) {
    mention->piece = variable->pieces;
    if (!variable->range.count) return;
    Mention **place = &mention->piece->mentions;
    const Mention *const rivals[] = {mention, *place};
    if (UNLIKELY(rivals[*place != NULL]->point < mention->point))
        while (*place && (*place)->point < mention->point) place = &(*place)->next;
    mention->next = *place;
    *place = mention;
}

// Gives away the last `*count` mentions of ties, as far as they come after `point`. Returns the point of the next.
static Point give_tie_mentions(const Allocator *allocator, uint32_t *count, Point point) {
    for (; *count; --*count) {
        Mention *mention = allocator->tie_mentions.items[*count - 1];
        if (mention->point <= point) return mention->point;
        give_to_piece(mention, leader_of(mention->variable));
    }
    return 0;
}

// Makes them in the order of their first mentions, and points each mention at its leader.
static void create_first_pieces(Allocator *allocator) {
    Variable **listed = NEW_UNINITIALIZED(allocator->arena, Variable *,
                                          allocator->function->registers.count + allocator->ties.count + 1);
    uint32_t count = 0;
    FOR_EACH(mention, &allocator->mentions) {
        Variable *variable = listed[count] = (*mention)->variable = leader_of((*mention)->variable);
        bool is_new = ((*mention)->kind != MENTION_DROPPED) & !variable->pieces & !variable->is_listed;
        variable->is_listed |= is_new;
        count += is_new;
    }
    vector_reserve(allocator->arena, &allocator->pieces, count + count / 4);
    vector_reserve(allocator->arena, &allocator->partners, 2 * allocator->transfers.count + 1);
    for (uint32_t index = 0; index < count; index++)
        create_piece(allocator, listed[index])->range = listed[index]->range;
}

static void hand_out_mentions(const Allocator *allocator) {
    uint32_t ties_left = allocator->tie_mentions.count;
    Point next_tie = UINT32_MAX;
    for (Mention **first = allocator->mentions.items, **item = first + allocator->mentions.count; item != first;) {
        Mention *mention = *--item;
        if (next_tie > mention->point) next_tie = give_tie_mentions(allocator, &ties_left, mention->point);
        if (mention->kind != MENTION_DROPPED) give_to_piece(mention, mention->variable);
    }
    give_tie_mentions(allocator, &ties_left, 0);
}

void coalesce(Allocator *allocator) {
    FOR_EACH(tie, &allocator->ties) resolve_tie(allocator, tie);
    coalesce_phis(allocator);
    drop_pointless_mentions(allocator);
    create_first_pieces(allocator);
    hand_out_mentions(allocator);
}
