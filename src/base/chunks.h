// Where arenas get their memory.
#pragma once

#include <pthread.h>

#include "base/arena.h"

struct ArenaChunk {
    ArenaChunk *next;
    size_t size;
    _Alignas(8) char bytes[];
};

// Lets many arenas, on any threads, share huge pages. Touching one of those costs as much as touching thirty ordinary
// pages, and the smallest compilation touches more.
struct ChunkPool {
    pthread_mutex_t lock;
    ArenaChunk *unused;    // by address
    ArenaChunk *untouched; // the rest of the newest region, or null
    ArenaChunk *regions;
    size_t region_bytes;
};

#define CHUNK_POOL_INITIALIZER ((ChunkPool){PTHREAD_MUTEX_INITIALIZER})

// Returns a chunk of at least `size` bytes. `pool` may be null.
ArenaChunk *create_chunk(ChunkPool *pool, size_t size);
void destroy_chunk(ChunkPool *pool, ArenaChunk *chunk);

// The arenas that use the pool must be destroyed first.
void destroy_chunk_pool(ChunkPool *pool);
