// Bump allocation. All of Thimble's memory lives in arenas and is released in bulk. An arena belongs to one thread
// at a time, and a zeroed Arena is ready for use.
#pragma once

#include "base/common.h"

typedef struct ArenaChunk ArenaChunk;
typedef struct ChunkPool ChunkPool;

typedef struct {
    char *next;
    char *end;
    ArenaChunk *chunks; // in use, newest first
    ArenaChunk *spare;  // released, and kept so that reuse causes no page faults
    ChunkPool *pool;    // or null; see base/chunks.h
} Arena;

typedef struct {
    ArenaChunk *chunk;
    char *next;
} ArenaMark;

void *arena_allocate_in_new_chunk(Arena *arena, size_t size);

// Returns `size` uninitialized bytes, aligned to 8 and never null.
static inline void *arena_allocate(Arena *arena, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (UNLIKELY(size >= (size_t)(arena->end - arena->next))) return arena_allocate_in_new_chunk(arena, size);
    void *memory = arena->next;
    arena->next += size;
    return memory;
}

static inline void *arena_allocate_zeroed(Arena *arena, size_t size) {
    return memset(arena_allocate(arena, size), 0, size);
}

// Returns a block of `new_size` bytes that starts with the first `old_size` bytes of `old`, which stays readable.
void *arena_grow(Arena *arena, const void *old, size_t old_size, size_t new_size);

static inline void *arena_copy(Arena *arena, const void *source, size_t size) {
    return arena_grow(arena, source, size, size);
}

static inline ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->chunks, arena->next};
}

// Releases all that was allocated since `mark`.
void arena_release(Arena *arena, ArenaMark mark);

typedef struct ArenaImage ArenaImage;

// Copies, into the arena itself, all that was allocated from `start` to `end`. Null stands for nothing.
ArenaImage *arena_save(Arena *arena, ArenaMark start, ArenaMark end);

// Puts the saved bytes back where they were, which must not have been released.
void arena_restore(const ArenaImage *image);

// Releases everything, and keeps the memory for reuse.
static inline void arena_reset(Arena *arena) {
    arena_release(arena, (ArenaMark){0});
}

// Returns the memory to the pool or the system. The arena is then empty and usable.
void arena_destroy(Arena *arena);

// Runs `action`, then destroys `arena`, even if the action fails.
void with_arena(Arena *arena, void (*action)(void *), void *argument);

#define NEW(arena, Type) ((Type *)arena_allocate_zeroed(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate_zeroed(arena, sizeof(Type) * (size_t)(count)))
#define NEW_UNINITIALIZED(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))
