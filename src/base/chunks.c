// A small chunk is cut from a pool's huge page or comes from malloc. A large one has huge pages of its own.
#include "base/chunks.h"

#include <stdlib.h>

#include "base/bits.h"
#include "base/failure.h"
#include "base/fuzzing.h"
#include "base/system.h"

enum { LARGEST_SMALL_CHUNK = HUGE_PAGE_SIZE / 2, SMALLEST_REMAINDER = 4096 };

static ArenaChunk *make_chunk(void *memory, size_t size, ArenaChunk *next, bool is_pooled) {
    if (!memory) fail_memory();
    ArenaChunk *chunk = memory;
    *chunk = (ArenaChunk){next, size - sizeof *chunk, is_pooled};
    return chunk;
}

typedef struct {
    ChunkPool *pool;
    size_t size; // with the header
    ArenaChunk *chunk;
} Request;

static void cut_chunk(void *argument) {
    Request *request = argument;
    ChunkPool *pool = request->pool;
    ArenaChunk **link = &pool->unused;
    while (*link && sizeof **link + (*link)->size < request->size) link = &(*link)->next;
    if (!*link) {
        pool->pages = make_chunk(allocate_huge_pages(HUGE_PAGE_SIZE), HUGE_PAGE_SIZE, pool->pages, false);
        *link = make_chunk((char *)pool->pages + CACHE_LINE, HUGE_PAGE_SIZE - CACHE_LINE, NULL, true);
    }
    ArenaChunk *chunk = request->chunk = *link;
    size_t remainder = sizeof *chunk + chunk->size - request->size;
    *link = chunk->next;
    if (remainder < SMALLEST_REMAINDER) return;
    chunk->size -= remainder;
    *link = make_chunk(chunk->bytes + chunk->size, remainder, chunk->next, true);
}

ArenaChunk *create_chunk(ChunkPool *pool, size_t size) {
    if (size > PTRDIFF_MAX / 2) fail_memory();
    size += sizeof(ArenaChunk);
    if (IS_FUZZED || (!pool && size <= LARGEST_SMALL_CHUNK)) return make_chunk(malloc(size), size, NULL, false);
    if (size > LARGEST_SMALL_CHUNK) {
        size = align_up(size, HUGE_PAGE_SIZE);
        return make_chunk(allocate_huge_pages(size), size, NULL, false);
    }
    Request request = {pool, align_up(size, CACHE_LINE)};
    with_lock(&pool->lock, cut_chunk, &request);
    return request.chunk;
}

void destroy_chunk(ChunkPool *pool, ArenaChunk *chunk) {
    if (!chunk->is_pooled) {
        free(chunk);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    chunk->next = pool->unused;
    pool->unused = chunk;
    pthread_mutex_unlock(&pool->lock);
}

void destroy_chunk_pool(ChunkPool *pool) {
    while (pool->pages) {
        ArenaChunk *page = pool->pages;
        pool->pages = page->next;
        free(page);
    }
    pool->unused = NULL;
}
