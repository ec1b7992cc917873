// Programs, temporary files and signals on POSIX.
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/failure.h"

static _Noreturn void fail_to_run(const char *name, int error) {
    fail_input("cannot run '%s': %s", name, strerror(error));
}

static String read_to_end(Arena *arena, int descriptor) {
    Buffer buffer = {.arena = arena};
    char block[65536];
    for (ssize_t count; (count = read(descriptor, block, sizeof block)) > 0;) buffer_append(&buffer, block, count);
    return buffer_string(&buffer);
}

bool run_program(Arena *arena, Words words, Capture capture, String *captured) {
    char **arguments = NEW_ARRAY(arena, char *, words.count + 1);
    memcpy(arguments, words.items, words.count * sizeof *arguments);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) fail_to_run(arguments[0], errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (capture != CAPTURE_NOTHING) posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (capture == CAPTURE_OUTPUT_AND_ERRORS) posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (capture != CAPTURE_NOTHING) *captured = read_to_end(arena, ends[0]);
    close(ends[0]);
    int status = 0;
    if (error || waitpid(child, &status, 0) < 0) fail_to_run(arguments[0], error ? error : errno);
    if (WIFSIGNALED(status)) fail_input("'%s' was stopped: %s", arguments[0], strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0;
}

bool program_is_installed(Arena *arena, const char *name) {
    const char *path = getenv("PATH");
    for (String rest = string_from(path ? path : ""); rest.length;) {
        String folder = string_split(&rest, ':');
        if (access(string_format(arena, "%.*s/%s", STRING_ARGUMENTS(folder), name).data, X_OK) == 0) return true;
    }
    return false;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool is_same_regular_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool output_is_terminal(void) {
    return isatty(STDOUT_FILENO);
}

bool errors_go_to_terminal(void) {
    const char *terminal = getenv("TERM");
    return terminal && strcmp(terminal, "dumb") != 0 && isatty(STDERR_FILENO);
}

bool errors_may_have_colour(void) {
    return errors_go_to_terminal() && !getenv("NO_COLOR");
}

uint64_t clock_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

typedef struct TemporaryPath {
    const char *path;
    const struct TemporaryPath *earlier;
} TemporaryPath;

// For a signal handler to find.
static const TemporaryPath *_Atomic temporary_paths;
static const char *temporary_folder;

static void remove_and_stop(int number) {
    for (const TemporaryPath *entry = temporary_paths; entry; entry = entry->earlier) unlink(entry->path);
    rmdir(temporary_folder);
    raise(number);
}

static void create_temporary_folder(Arena *arena) {
    const char *parent = getenv("TMPDIR");
    char *path = (char *)string_format(arena, "%s/thimble-XXXXXX", parent && *parent ? parent : P_tmpdir).data;
    if (!mkdtemp(path)) fail_input("cannot create '%s': %s", path, strerror(errno));
    temporary_folder = path;
    const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        sigaction(endings[i], NULL, &action);
        if (action.sa_handler == SIG_IGN) continue; // as under nohup
        sigaction(endings[i], &(struct sigaction){.sa_handler = remove_and_stop, .sa_flags = SA_RESETHAND}, NULL);
    }
}

const char *temporary_path(Arena *arena, const char *name) {
    if (!temporary_folder) create_temporary_folder(arena);
    TemporaryPath entry = {string_format(arena, "%s/%s", temporary_folder, name).data, temporary_paths};
    temporary_paths = arena_copy(arena, &entry, sizeof entry);
    return entry.path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

// The linker may have added files of its own.
void remove_temporary_files(void) {
    if (temporary_folder) nftw(temporary_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    temporary_paths = NULL;
}

static void fail_on_signal(int number) {
    fail_internal("%s", strsignal(number));
}

void report_crashes_as_failures(void) {
    signal(SIGXFSZ, SIG_IGN); // the write fails instead, and its partial file is removed
#ifdef __SANITIZE_ADDRESS__
    return; // the sanitizer's own report says more
#endif
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction action = {.sa_handler = fail_on_signal, .sa_flags = SA_ONSTACK | SA_NODEFER};
    const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < COUNT_OF(crashes); i++) sigaction(crashes[i], &action, NULL);
}
