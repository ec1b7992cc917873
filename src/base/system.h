// All that Thimble asks of the operating system, kept in one place for ports to other hosts.
#pragma once

#include <pthread.h>

#include "base/sparse.h"

typedef struct {
    String contents;
    bool is_mapped;
} InputFile;

// Maps a file, or reads a pipe into `arena`. The path "-" is standard input.
InputFile input_file_open(Arena *arena, const char *path);
void input_file_close(InputFile *file);

// Writes beside `path` and renames, so that a failure leaves an old file whole. Gaps become holes in the file.
// A device or pipe is written directly. The path "-" is standard output.
void write_output_file(Arena *arena, const char *path, SparseBuffer contents);

enum { HUGE_PAGE_SIZE = 2 * 1024 * 1024 };

// As malloc, for a multiple of that size. The system may still give ordinary pages.
void *allocate_huge_pages(size_t size);
void free_huge_pages(void *memory, size_t size);

unsigned processor_count(void);
uint64_t thread_time_nanoseconds(void);

typedef pthread_mutex_t Lock;
#define LOCK_INITIALIZER ((Lock)PTHREAD_MUTEX_INITIALIZER)

// Runs `action` holding `lock`, which is released even if the action fails.
void with_lock(Lock *lock, void (*action)(void *), void *argument);
