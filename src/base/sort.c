// A merge sort and a binary heap. Comparing keys inline makes the sort several times as fast as qsort.
#include "base/sort.h"

enum { SHORT_RUN = 16 };

static void insertion_sort(uint64_t *keys, uint32_t count) {
    for (uint32_t sorted = 1; sorted < count; sorted++) {
        uint64_t key = keys[sorted];
        uint32_t place = sorted;
        for (; place && keys[place - 1] > key; place--) keys[place] = keys[place - 1];
        keys[place] = key;
    }
}

static void merge_sort(uint64_t *keys, uint32_t count, uint64_t *spare) {
    if (count <= SHORT_RUN) {
        insertion_sort(keys, count);
        return;
    }
    uint32_t half = count / 2;
    merge_sort(keys, half, spare);
    merge_sort(keys + half, count - half, spare);
    if (keys[half - 1] <= keys[half]) return;
    memcpy(spare, keys, half * sizeof *keys);
    uint32_t left = 0, right = half, next = 0;
    while (left < half && right < count) {
        bool takes_right = keys[right] < spare[left];
        keys[next++] = MIN(keys[right], spare[left]);
        right += takes_right;
        left += !takes_right;
    }
    memcpy(keys + next, spare + left, (half - left) * sizeof *keys);
}

void sort_keys(Arena *scratch, uint64_t *keys, uint32_t count) {
    if (count <= SHORT_RUN) {
        insertion_sort(keys, count);
        return;
    }
    ArenaMark mark = arena_mark(scratch);
    merge_sort(keys, count, NEW_UNINITIALIZED(scratch, uint64_t, count / 2));
    arena_release(scratch, mark);
}

void heap_push(Arena *arena, KeyHeap *heap, uint64_t key) {
    vector_push(arena, heap, key);
    uint32_t place = heap->count - 1;
    for (; place && heap->items[(place - 1) / 2] < key; place = (place - 1) / 2)
        heap->items[place] = heap->items[(place - 1) / 2];
    heap->items[place] = key;
}

uint64_t heap_pop(KeyHeap *heap) {
    uint64_t greatest = heap->items[0];
    uint64_t key = vector_pop(heap);
    uint32_t place = 0;
    for (uint32_t child = 1; child < heap->count; place = child, child = 2 * place + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] > heap->items[child];
        if (heap->items[child] <= key) break;
        heap->items[place] = heap->items[child];
    }
    heap->items[place] = key;
    return greatest;
}
