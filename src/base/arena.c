// The slow paths of arenas: getting, recycling and freeing chunks.
#include "base/arena.h"

#include "base/chunks.h"
#include "base/failure.h"
#include "base/fuzzing.h"
#include "base/system.h"

// A large chunk is not kept as a spare if a pool can pass it on.
enum { FIRST_CHUNK = 32 * 1024, LARGE_CHUNK = 256 * 1024 };

static ArenaChunk *take_spare_chunk(Arena *arena, size_t size) {
    for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->next) {
        ArenaChunk *chunk = *link;
        if (chunk->size < size) continue;
        *link = chunk->next;
        return chunk;
    }
    return NULL;
}

// Chunks grow slowly, since a pool's page is cleared whether or not it is used.
static size_t regular_chunk_size(const Arena *arena) {
    if (IS_FUZZED) return 0;
    if (!arena->chunks) return FIRST_CHUNK;
    if (arena->chunks->size < LARGE_CHUNK) return arena->chunks->size * 5 / 4;
    return arena->pool ? LARGE_CHUNK : HUGE_PAGE_SIZE - sizeof(ArenaChunk);
}

void *arena_allocate_in_new_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = take_spare_chunk(arena, size);
    if (!chunk) chunk = create_chunk(arena->pool, MAX(size, regular_chunk_size(arena) & ~(size_t)7));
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
        if (IS_FUZZED || (arena->pool && chunk->size >= LARGE_CHUNK))
            destroy_chunk(arena->pool, chunk);
        else
            arena->spare = chunk;
    }
    arena->next = mark.next;
    arena->end = mark.chunk ? mark.chunk->bytes + mark.chunk->size : NULL;
}

// One for each chunk.
struct ArenaImage {
    ArenaImage *next;
    char *origin;
    size_t size;
    char bytes[];
};

ArenaImage *arena_save(Arena *arena, ArenaMark start, ArenaMark end) {
    ArenaImage *images = NULL;
    for (ArenaChunk *chunk = end.chunk; chunk; chunk = chunk == start.chunk ? NULL : chunk->next) {
        char *origin = chunk == start.chunk ? start.next : chunk->bytes;
        size_t size = (size_t)((chunk == end.chunk ? end.next : chunk->bytes + chunk->size) - origin);
        ArenaImage *image = arena_allocate(arena, sizeof *image + size);
        *image = (ArenaImage){images, origin, size};
        memcpy(image->bytes, origin, size);
        images = image;
    }
    return images;
}

void arena_restore(const ArenaImage *image) {
    for (; image; image = image->next) memcpy(image->origin, image->bytes, image->size);
}

void arena_destroy(Arena *arena) {
    arena_reset(arena);
    while (arena->spare) {
        ArenaChunk *chunk = arena->spare;
        arena->spare = chunk->next;
        destroy_chunk(arena->pool, chunk);
    }
}

void with_arena(Arena *arena, void (*action)(void *), void *argument) {
    Failure failure;
    bool succeeded = attempt(action, argument, &failure);
    arena_destroy(arena);
    if (!succeeded) fail_again(&failure);
}
