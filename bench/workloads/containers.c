// Fills, searches and empties a splay tree, a hash table and a Fibonacci heap with the same keys.
#include "workload.h"

#include <fibheap.h>
#include <hashtab.h>
#include <splay-tree.h>

enum { KEY_COUNT = 600, ROUNDS = 12 };

// The library leaves allocation to its user. The tree's nodes come from a pool, to keep malloc's share small.
static char pool[1 << 21] __attribute__((aligned(8)));
static size_t pool_used;

void *xmalloc(size_t size) {
    CHECK(pool_used + size <= sizeof pool);
    void *memory = pool + pool_used;
    pool_used += (size + 7) & ~(size_t)7;
    return memory;
}

void *xcalloc(size_t count, size_t size) {
    return calloc(count, size);
}

void *xrealloc(void *memory, size_t size) {
    return realloc(memory, size);
}

static void *allocate_node(int size, void *unused) {
    (void)unused;
    return xmalloc((size_t)size);
}

static void release_node(void *node, void *unused) {
    (void)node, (void)unused;
}

static void run_round(void) {
    splay_tree tree =
        splay_tree_new_with_allocator(splay_tree_compare_ints, NULL, NULL, allocate_node, release_node, NULL);
    htab_t table = htab_create(7, htab_hash_pointer, htab_eq_pointer, NULL);
    fibheap_t heap = fibheap_new();
    for (int index = 0; index < KEY_COUNT; index++) {
        uintptr_t key = 2 + random_below(2 * KEY_COUNT);
        void **slot = htab_find_slot(table, (void *)key, INSERT);
        CHECK(!*slot == !splay_tree_lookup(tree, key));
        if (*slot) continue;
        *slot = (void *)key;
        splay_tree_insert(tree, key, index);
        fibheap_insert(heap, (long)key, (void *)key);
    }
    while (!fibheap_empty(heap)) {
        uintptr_t key = (uintptr_t)fibheap_extract_min(heap);
        splay_tree_node least = splay_tree_min(tree);
        CHECK(least->key == key && htab_find(table, (void *)key));
        record(least->value);
        splay_tree_remove(tree, key);
        htab_remove_elt(table, (void *)key);
    }
    CHECK(htab_elements(table) == 0);
    fibheap_delete(heap);
    htab_delete(table);
}

int main(void) {
    for (int round = 0; round < ROUNDS; round++) run_round();
    return report();
}
