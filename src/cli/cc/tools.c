// Finds clang and the GNU toolchain, and builds the commands that call them.
//
// On bare metal, arm-none-eabi-gcc knows the C library: it says where the headers are, and it links, so that its
// --specs and its choice of multilib hold. On Linux, clang finds the cross toolchain by itself.
#include <stdio.h>
#include <stdlib.h>

#include "cli/cc/job.h"

#define BARE_METAL_GCC "arm-none-eabi-gcc"

enum { OLDEST_CLANG = 14, NEWEST_CLANG = 22 };

const char *find_word(Words words, const char *prefix) {
    for (uint32_t i = words.count; i--;)
        if (string_starts_with(string_from(words.items[i]), string_from(prefix))) return words.items[i];
    return NULL;
}

bool run_tool(Job *job, Words words, Capture capture, String *captured) {
    if (job->is_verbose) {
        FOR_EACH(word, &words) fprintf(stderr, " %s", *word);
        fputc('\n', stderr);
    }
    return run_program(job->arena, words, capture, captured);
}

static bool is_bare_metal(const Job *job) {
    return !strstr(job->triple, "linux");
}

static bool has_bare_metal_gcc(Job *job) {
    return is_bare_metal(job) && program_is_installed(job->arena, BARE_METAL_GCC);
}

static const char *find_clang(Job *job) {
    const char *chosen = getenv("THIMBLE_CLANG");
    if (chosen && *chosen) return chosen;
    for (int version = NEWEST_CLANG; version >= OLDEST_CLANG; version--) {
        const char *name = string_format(job->arena, "clang-%d", version).data;
        if (program_is_installed(job->arena, name)) return name;
    }
    if (program_is_installed(job->arena, "clang")) return "clang";
    fail_input("clang is needed to parse C, and was not found; install the package 'clang', or set THIMBLE_CLANG");
}

static Words clang_command(Job *job) {
    Words words = {0};
    add_word(job, &words, find_clang(job));
    if (job->is_cxx) add_word(job, &words, "--driver-mode=g++");
    add_word(job, &words, string_format(job->arena, "--target=%s", job->triple).data);
    add_word(job, &words, "-Qunused-arguments");
    add_word(job, &words, "-Wno-unknown-warning-option");
    add_word(job, &words, "-Wno-ignored-optimization-argument");
    add_words(job, &words, job->machine_flags);
    return words;
}

// GCC takes no triple, so what the triple implies must be spelled out.
static void add_flags_for_triple(Job *job, Words *words) {
    static const struct {
        const char *version, *without_fpu, *with_fpu;
    } architectures[] = {
        {"v6m", "armv6s-m", "armv6s-m"},
        {"v7m", "armv7-m", "armv7-m"},
        {"v7em", "armv7e-m", "armv7e-m+fp"},
        {"v8m.base", "armv8-m.base", "armv8-m.base"},
        {"v8m.main", "armv8-m.main", "armv8-m.main+fp"},
        {"v8.1m.main", "armv8.1-m.main", "armv8.1-m.main+fp"},
        {"v7r", "armv7-r", "armv7-r+fp"},
        {"v7", "armv7-a", "armv7-a+fp"},
    };
    bool is_hard_float = string_ends_with(string_from(job->triple), STRING("hf"));
    if (is_hard_float) add_word(job, words, "-mfloat-abi=hard");
    if (string_starts_with(string_from(job->triple), STRING("thumb"))) add_word(job, words, "-mthumb");
    if (find_word(job->machine_flags, "-mcpu=") || find_word(job->machine_flags, "-march=")) return;
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        if (!strstr(job->triple, architectures[i].version)) continue;
        const char *name = is_hard_float ? architectures[i].with_fpu : architectures[i].without_fpu;
        add_word(job, words, string_format(job->arena, "-march=%s", name).data);
        return;
    }
}

static Words gcc_command(Job *job) {
    Words words = {0};
    add_word(job, &words, job->is_cxx ? "arm-none-eabi-g++" : BARE_METAL_GCC);
    add_flags_for_triple(job, &words);
    FOR_EACH(flag, &job->machine_flags) {
        if (strcmp(*flag, "-mfpu=none") != 0) add_word(job, &words, *flag);
    }
    add_words(job, &words, job->library_flags);
    return words;
}

static String ask_gcc(Job *job, const char *const *question) {
    Words words = gcc_command(job);
    while (*question) add_word(job, &words, *question++);
    String answer;
    if (!run_tool(job, words, CAPTURE_OUTPUT_AND_ERRORS, &answer)) {
        const char *error = strstr(string_copy(job->arena, answer).data, "error: ");
        String rest = string_from(error ? error + strlen("error: ") : "it failed"), line = string_split(&rest, '\n');
        fail_input("%s: %.*s", words.items[0], STRING_ARGUMENTS(line));
    }
    return answer;
}

// GCC's search list, without the folders of the headers that belong to a compiler: clang has its own.
static Words find_library_headers(Job *job, bool is_cxx) {
    Words flags = {0};
    String rest = ask_gcc(job, (const char *[]){is_cxx ? "-xc++" : "-xc", "-E", "-v", "/dev/null", NULL});
    while (rest.length && !string_starts_with(string_split(&rest, '\n'), STRING("#include <"))) continue;
    while (string_starts_with(rest, STRING(" "))) {
        String folder = string_copy(job->arena, string_drop(string_split(&rest, '\n'), 1));
        bool is_gcc_own = string_ends_with(folder, STRING("include-fixed")) ||
                          file_exists(string_format(job->arena, "%s/stdarg.h", folder.data).data);
        if (is_gcc_own) continue;
        add_word(job, &flags, "-isystem");
        add_word(job, &flags, folder.data);
    }
    return flags;
}

Words front_end_command(Job *job, bool is_cxx) {
    Words words = clang_command(job);
    // Two of GCC's defaults, which the user's own flags override. The libraries are built with short enums.
    if (is_bare_metal(job)) add_word(job, &words, "-fshort-enums");
    if (job->options.level) add_word(job, &words, "-fomit-frame-pointer");
    add_words(job, &words, job->front_end_flags);
    bool has_own_headers = find_word(job->front_end_flags, "-nostdinc") || find_word(job->front_end_flags, "--sysroot");
    if (!has_own_headers && has_bare_metal_gcc(job)) add_words(job, &words, find_library_headers(job, is_cxx));
    return words;
}

// Tells clang where the libraries are that GCC would link with.
static void add_gcc_libraries(Job *job, Words *words) {
    const char *const questions[] = {"-print-libgcc-file-name", "-print-file-name=libc.a"};
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        const char *path = string_copy(job->arena, ask_gcc(job, (const char *[]){questions[i], NULL})).data;
        int folder_length = (int)(file_name_of(path) - path);
        if (folder_length) add_word(job, words, string_format(job->arena, "-L%.*s", folder_length, path).data);
    }
    add_word(job, words, "--rtlib=libgcc");
    add_word(job, words, "--unwindlib=none");
}

Words link_driver_command(Job *job) {
    bool has_sysroot = find_word(job->front_end_flags, "--sysroot") != NULL;
    if (is_bare_metal(job) && !job->links_with_lld && !has_sysroot) {
        if (has_bare_metal_gcc(job)) return gcc_command(job);
        fail_input("linking needs " BARE_METAL_GCC "; install the packages 'gcc-arm-none-eabi' and "
                   "'libnewlib-arm-none-eabi', or use -fuse-ld=lld");
    }
    if (job->library_flags.count) fail_usage("'%s' needs GNU's linker for bare metal", job->library_flags.items[0]);
    Words words = clang_command(job);
    add_words(job, &words, job->front_end_flags);
    if (!has_sysroot && has_bare_metal_gcc(job)) add_gcc_libraries(job, &words);
    return words;
}
