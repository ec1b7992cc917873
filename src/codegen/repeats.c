// Places are grouped by their first token, each group again by the next, and so on, so every group is a repeated run.
// Runs are then taken greedily, the largest saving first. A saving can only fall as other runs take its places, so it
// is worked out again only when it comes to the top of the queue. The cost is at most `longest` steps for each token,
// and usually about four.
#include "codegen/repeats.h"

typedef struct {
    uint32_t *starts;
    uint32_t count, length;
    int32_t saving;
    uint32_t first; // a copy of the first start, which spares the queue a cache miss for each tie
} Repeat;

typedef VECTOR(Repeat) RepeatVector;

typedef struct {
    const RepeatSearch *search;
    Arena *scratch;
    RepeatVector pending, queue; // the queue is a heap, with the best first
    uint32_t *counts;            // by token; zero between uses
    uint32_t *groups;            // by token: one more than the place in `pending` of its group
    uint32_t *usable;
    bool *is_taken;
} Finder;

static bool is_better(const Repeat *left, const Repeat *right) {
    if (left->saving != right->saving) return left->saving > right->saving;
    return left->length != right->length ? left->length > right->length : left->first < right->first;
}

static void enqueue(Finder *finder, Repeat repeat) {
    vector_push(finder->scratch, &finder->queue, repeat);
    Repeat *heap = finder->queue.items;
    for (uint32_t place = finder->queue.count - 1; place && is_better(&heap[place], &heap[(place - 1) / 2]);
         place = (place - 1) / 2)
        SWAP(heap[place], heap[(place - 1) / 2]);
}

static Repeat dequeue(Finder *finder) {
    Repeat *heap = finder->queue.items, best = heap[0];
    heap[0] = vector_pop(&finder->queue);
    for (uint32_t place = 0, child; (child = 2 * place + 1) < finder->queue.count; place = child) {
        if (child + 1 < finder->queue.count && is_better(&heap[child + 1], &heap[child])) child++;
        if (!is_better(&heap[child], &heap[place])) break;
        SWAP(heap[child], heap[place]);
    }
    return best;
}

// Leaves the places that are still free in `usable`, and their number in `*count`.
static int32_t present_saving(const Finder *finder, Repeat repeat, bool any_is_taken, uint32_t *count) {
    uint32_t free_from = 0;
    *count = 0;
    for (uint32_t index = 0; index < repeat.count; index++) {
        uint32_t start = repeat.starts[index];
        if (start < free_from || (any_is_taken && memchr(finder->is_taken + start, true, repeat.length))) continue;
        finder->usable[(*count)++] = start;
        free_from = start + repeat.length;
    }
    return *count < 2 ? 0 : finder->search->saving(finder->search->context, finder->usable, count, repeat.length);
}

static uint32_t token_after(const Finder *finder, Repeat repeat, uint32_t index) {
    uint32_t place = repeat.starts[index] + repeat.length;
    return place < finder->search->count ? finder->search->tokens[place] : 0;
}

static void extend(Finder *finder, Repeat repeat) {
    for (uint32_t index = 0; index < repeat.count; index++) finder->counts[token_after(finder, repeat, index)]++;
    for (uint32_t index = 0; index < repeat.count; index++) {
        uint32_t token = token_after(finder, repeat, index), count = finder->counts[token];
        if (count) {
            finder->counts[token] = finder->groups[token] = 0;
            if (count < 2 || !token) continue;
            vector_push(finder->scratch, &finder->pending,
                        (Repeat){NEW_UNINITIALIZED(finder->scratch, uint32_t, count), 0, repeat.length + 1});
            finder->groups[token] = finder->pending.count;
        }
        if (!finder->groups[token]) continue;
        Repeat *longer = &finder->pending.items[finder->groups[token] - 1];
        longer->starts[longer->count++] = repeat.starts[index];
    }
}

static void find_repeats(Finder *finder) {
    Repeat everywhere = {NEW_UNINITIALIZED(finder->scratch, uint32_t, finder->search->count), finder->search->count};
    for (uint32_t place = 0; place < everywhere.count; place++) everywhere.starts[place] = place;
    extend(finder, everywhere);
    while (finder->pending.count) {
        Repeat repeat = vector_pop(&finder->pending);
        repeat.first = repeat.starts[0];
        repeat.saving = present_saving(finder, repeat, false, &(uint32_t){0});
        if (repeat.saving > 0) enqueue(finder, repeat);
        if (repeat.length < finder->search->longest) extend(finder, repeat);
    }
}

void share_repeats(const RepeatSearch *search, Arena *scratch) {
    Finder finder = {search,
                     scratch,
                     .counts = NEW_ARRAY(scratch, uint32_t, search->token_bound),
                     NEW_ARRAY(scratch, uint32_t, search->token_bound),
                     NEW_UNINITIALIZED(scratch, uint32_t, search->count),
                     NEW_ARRAY(scratch, bool, search->count)};
    find_repeats(&finder);
    while (finder.queue.count) {
        Repeat repeat = dequeue(&finder);
        uint32_t count;
        int32_t saving = present_saving(&finder, repeat, true, &count);
        if (saving >= repeat.saving) {
            for (uint32_t index = 0; index < count; index++)
                memset(finder.is_taken + finder.usable[index], true, repeat.length);
            search->share(search->context, finder.usable, count, repeat.length);
        } else if (saving > 0) {
            repeat.saving = saving;
            enqueue(&finder, repeat);
        }
    }
}
