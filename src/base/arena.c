// The slow paths of arenas: getting, recycling and freeing chunks.
#include "base/arena.h"

#include <stdlib.h>

#include "base/bits.h"
#include "base/failure.h"
#include "base/fuzzing.h"
#include "base/system.h"

// Chunks double up to this. The next are huge pages, which take far fewer faults and address translations.
enum { SMALLEST_CHUNK = 64 * 1024, LARGEST_SMALL_CHUNK = 512 * 1024 };

struct ArenaChunk {
    ArenaChunk *next;
    size_t size;
    char bytes[];
};

static ArenaChunk *take_spare_chunk(Arena *arena, size_t size) {
    for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->next) {
        ArenaChunk *chunk = *link;
        if (chunk->size < size) continue;
        *link = chunk->next;
        return chunk;
    }
    return NULL;
}

static ArenaChunk *create_chunk(const Arena *arena, size_t size) {
    if (size > PTRDIFF_MAX / 2) fail_memory();
    size_t regular_size = arena->chunks ? MIN(2 * arena->chunks->size, (size_t)HUGE_PAGE_SIZE) : SMALLEST_CHUNK;
    bool is_small = regular_size <= LARGEST_SMALL_CHUNK && size < HUGE_PAGE_SIZE / 2;
    if (IS_FUZZED) regular_size = 0, is_small = true;
    size += sizeof(ArenaChunk);
    size = is_small ? MAX(size, regular_size) : align_up(size, HUGE_PAGE_SIZE);
    ArenaChunk *chunk = is_small ? malloc(size) : allocate_huge_pages(size);
    if (!chunk) fail_memory();
    chunk->size = size - sizeof *chunk;
    return chunk;
}

void *arena_allocate_in_new_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = take_spare_chunk(arena, size);
    if (!chunk) chunk = create_chunk(arena, size);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->next = chunk->bytes + size;
    arena->end = chunk->bytes + chunk->size;
    return chunk->bytes;
}

void *arena_grow(Arena *arena, const void *old, size_t old_size, size_t new_size) {
    void *grown = arena_allocate(arena, new_size);
    return old_size ? memcpy(grown, old, old_size) : grown;
}

void arena_release(Arena *arena, ArenaMark mark) {
    while (arena->chunks != mark.chunk) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        chunk->next = arena->spare;
        if (IS_FUZZED)
            free(chunk);
        else
            arena->spare = chunk;
    }
    arena->next = mark.next;
    arena->end = mark.chunk ? mark.chunk->bytes + mark.chunk->size : NULL;
}

void arena_destroy(Arena *arena) {
    arena_reset(arena);
    while (arena->spare) {
        ArenaChunk *chunk = arena->spare;
        arena->spare = chunk->next;
        free(chunk);
    }
}

void with_arena(Arena *arena, void (*action)(void *), void *argument) {
    Failure failure;
    bool succeeded = attempt(action, argument, &failure);
    arena_destroy(arena);
    if (!succeeded) fail_again(&failure);
}
