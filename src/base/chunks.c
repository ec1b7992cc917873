// A pool cuts chunks from regions of huge pages, and joins them again when they come back. Memory that has been touched
// is used first, since fresh pages cost more than anything else that a huge function needs.
#include "base/chunks.h"

#include <stdlib.h>

#include "base/bits.h"
#include "base/failure.h"
#include "base/fuzzing.h"
#include "base/system.h"

enum { SMALLEST_REMAINDER = 4096 };

// Sizes in this file include the header.
static ArenaChunk *make_chunk(void *memory, size_t size, ArenaChunk *next) {
    if (!memory) fail_memory();
    ArenaChunk *chunk = memory;
    *chunk = (ArenaChunk){next, size - sizeof *chunk};
    return chunk;
}

static size_t whole_size(const ArenaChunk *chunk) {
    return sizeof *chunk + chunk->size;
}

static void join_next(ArenaChunk *chunk) {
    if (chunk->bytes + chunk->size != (char *)chunk->next) return;
    *chunk = (ArenaChunk){chunk->next->next, chunk->size + whole_size(chunk->next)};
}

static void put_back(ChunkPool *pool, ArenaChunk *chunk) {
    ArenaChunk *before = NULL, **link = &pool->unused;
    for (; *link && (uintptr_t)*link < (uintptr_t)chunk; link = &before->next) before = *link;
    chunk->next = *link;
    *link = chunk;
    join_next(chunk);
    if (before) join_next(before);
}

// Regions grow with their sum, so that there are few boundaries at which chunks cannot join.
static void add_region(ChunkPool *pool, size_t needed) {
    size_t size = align_up(MAX(needed + CACHE_LINE, pool->region_bytes / 2), HUGE_PAGE_SIZE);
    pool->regions = make_chunk(allocate_huge_pages(size), size, pool->regions);
    pool->region_bytes += size;
    if (pool->untouched) put_back(pool, pool->untouched);
    pool->untouched = make_chunk((char *)pool->regions + CACHE_LINE, size - CACHE_LINE, NULL);
}

// The link to the first chunk that is large enough, or to the end of the list.
static ArenaChunk **first_fit(ArenaChunk **link, size_t size) {
    while (*link && whole_size(*link) < size) link = &(*link)->next;
    return link;
}

typedef struct {
    ChunkPool *pool;
    size_t size;
    ArenaChunk *chunk;
} Request;

static void cut_chunk(void *argument) {
    Request *request = argument;
    ChunkPool *pool = request->pool;
    ArenaChunk **link = first_fit(&pool->unused, request->size);
    if (!*link) {
        link = &pool->untouched;
        if (!*first_fit(link, request->size)) add_region(pool, request->size);
    }
    ArenaChunk *chunk = request->chunk = *link;
    size_t remainder = whole_size(chunk) - request->size;
    *link = chunk->next;
    if (remainder < SMALLEST_REMAINDER) return;
    chunk->size -= remainder;
    *link = make_chunk(chunk->bytes + chunk->size, remainder, chunk->next);
}

static bool is_from_malloc(const ChunkPool *pool, size_t size) {
    return IS_FUZZED || (!pool && size <= HUGE_PAGE_SIZE / 2);
}

ArenaChunk *create_chunk(ChunkPool *pool, size_t size) {
    if (size > PTRDIFF_MAX / 2) fail_memory();
    size += sizeof(ArenaChunk);
    if (is_from_malloc(pool, size)) return make_chunk(malloc(size), size, NULL);
    if (!pool) {
        size = align_up(size, HUGE_PAGE_SIZE);
        return make_chunk(allocate_huge_pages(size), size, NULL);
    }
    Request request = {pool, align_up(size, CACHE_LINE)};
    with_lock(&pool->lock, cut_chunk, &request);
    return request.chunk;
}

void destroy_chunk(ChunkPool *pool, ArenaChunk *chunk) {
    if (is_from_malloc(pool, whole_size(chunk))) {
        free(chunk);
    } else if (!pool) {
        free_huge_pages(chunk, whole_size(chunk));
    } else {
        pthread_mutex_lock(&pool->lock);
        put_back(pool, chunk);
        pthread_mutex_unlock(&pool->lock);
    }
}

void destroy_chunk_pool(ChunkPool *pool) {
    while (pool->regions) {
        ArenaChunk *region = pool->regions;
        pool->regions = region->next;
        free_huge_pages(region, whole_size(region));
    }
    pool->unused = pool->untouched = NULL;
    pool->region_bytes = 0;
}
