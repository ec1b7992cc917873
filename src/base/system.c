// Files, time and locks on POSIX.
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/failure.h"

static _Noreturn void fail_on_file(const char *verb, const char *path, int error) {
    fail_at((Position){0}, "cannot %s '%s': %s", verb, path, strerror(error));
}

// Returns 0, or the error number.
static int read_all(int descriptor, Buffer *buffer) {
    char block[16384];
    for (;;) {
        ssize_t count = read(descriptor, block, sizeof block);
        if (count == 0) return 0;
        if (count > 0) buffer_append(buffer, block, (size_t)count);
        if (count < 0 && errno != EINTR) return errno;
    }
}

static int load(Arena *arena, int descriptor, InputFile *file) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return errno;
    if (descriptor != STDIN_FILENO && S_ISREG(status.st_mode) && status.st_size > 0) {
        void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
        *file = (InputFile){{bytes, (size_t)status.st_size}, true};
        return bytes == MAP_FAILED ? errno : 0;
    }
    Buffer buffer = {.arena = arena};
    int error = read_all(descriptor, &buffer);
    *file = (InputFile){buffer_string(&buffer), false};
    return error;
}

InputFile input_file_open(Arena *arena, const char *path) {
    int descriptor = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) fail_on_file("read", path, errno);
    InputFile file = {0};
    int error = load(arena, descriptor, &file);
    if (descriptor != STDIN_FILENO) close(descriptor);
    if (error) fail_on_file("read", path, error);
    return file;
}

void input_file_close(InputFile *file) {
    if (file->is_mapped) munmap((void *)file->contents.data, file->contents.length);
    *file = (InputFile){0};
}

static int write_all(int descriptor, String contents) {
    while (contents.length) {
        ssize_t count = write(descriptor, contents.data, contents.length);
        if (count > 0) contents = string_drop(contents, (size_t)count);
        if (count < 0 && errno != EINTR) return errno;
    }
    return 0;
}

static int write_zeros(int descriptor, uint32_t count, bool is_new_file) {
    static const char zeros[4096];
    if (is_new_file && count)
        return lseek(descriptor, count - 1, SEEK_CUR) < 0 ? errno : write_all(descriptor, (String){zeros, 1});
    int error = 0;
    for (uint32_t size; count && !error; count -= size) {
        size = MIN(count, sizeof zeros);
        error = write_all(descriptor, (String){zeros, size});
    }
    return error;
}

static int write_pieces(int descriptor, const SparseBuffer *contents, bool is_new_file) {
    int error = 0;
    for (uint32_t index = 0; index <= contents->gaps.count && !error; index++) {
        SparsePiece piece = sparse_piece(contents, index);
        error = write_all(descriptor, piece.bytes);
        if (!error) error = write_zeros(descriptor, piece.zeros, is_new_file);
    }
    return error;
}

static int write_file(const char *path, int flags, const SparseBuffer *contents) {
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (descriptor < 0) return errno;
    int error = write_pieces(descriptor, contents, flags & O_TRUNC);
    return close(descriptor) != 0 && !error ? errno : error;
}

// Signals wait until the partial file has been renamed or removed.
static int replace_file(Arena *arena, const char *path, const SparseBuffer *contents) {
    // A symbolic link is written through, and stays. What it leads to may have no name, as a deleted file has none.
    char resolved[PATH_MAX];
    struct stat status;
    if (realpath(path, resolved))
        path = resolved;
    else if (lstat(path, &status) == 0)
        return write_file(path, O_CREAT | O_TRUNC, contents);
    const char *temporary = string_format(arena, "%s.%d.partial", path, (int)getpid()).data;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int error = write_file(temporary, O_CREAT | O_TRUNC | O_NOFOLLOW, contents);
    if (!error && rename(temporary, path) != 0) error = errno;
    if (error) unlink(temporary);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

void write_output_file(Arena *arena, const char *path, SparseBuffer contents) {
    struct stat status;
    int error = 0;
    if (strcmp(path, "-") == 0)
        error = write_pieces(STDOUT_FILENO, &contents, false);
    else if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        error = write_file(path, 0, &contents);
    else
        error = replace_file(arena, path, &contents);
    if (error) fail_on_file("write", path, error);
}

// Not from malloc, which would reserve 64 MiB of addresses for each thread that asks.
void *allocate_huge_pages(size_t size) {
    char *mapped = mmap(NULL, size + HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return NULL;
    size_t skipped = -(uintptr_t)mapped % HUGE_PAGE_SIZE;
    if (skipped) munmap(mapped, skipped);
    munmap(mapped + skipped + size, HUGE_PAGE_SIZE - skipped);
    madvise(mapped + skipped, size, MADV_HUGEPAGE);
    return mapped + skipped;
}

void free_huge_pages(void *memory, size_t size) {
    munmap(memory, size);
}

unsigned processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (unsigned)count : 1;
}

uint64_t thread_time_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void with_lock(Lock *lock, void (*action)(void *), void *argument) {
    Failure failure;
    pthread_mutex_lock(lock);
    bool succeeded = attempt(action, argument, &failure);
    pthread_mutex_unlock(lock);
    if (!succeeded) fail_again(&failure);
}
