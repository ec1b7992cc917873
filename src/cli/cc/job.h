// `thimble cc`: what one command line asks for, and the steps that carry it out.
#pragma once

#include "cli/command.h"

// The last step to take. A step that is asked for wins over those listed before it.
typedef enum { STAGE_LINK, STAGE_OBJECT, STAGE_ASSEMBLY, STAGE_FRONT_END } Stage;

typedef enum {
    ITEM_SOURCE,
    ITEM_IR,
    ITEM_ASSEMBLY,
    ITEM_PREPROCESSED_ASSEMBLY,
    ITEM_LINK_INPUT,
    ITEM_LINK_OPTION,
} ItemKind;

// An input or a linker option. Their order matters to the linker.
typedef struct {
    ItemKind kind;
    const char *text;
    const char *language; // from -x, or null
} Item;

typedef struct {
    Command *command;
    Arena *arena;
    bool is_cxx;
    Stage stage;
    const char *triple;
    const char *output;
    CompileOptions options;
    VECTOR(Item) items;
    Words front_end_flags;
    Words machine_flags; // those that clang, GCC and the assembler all know
    Words library_flags; // those that choose GCC's C library
    Words assembler_flags;
    const char *query; // an option that asks about the toolchain, such as -print-libgcc-file-name
    bool emits_llvm, uses_lto, is_verbose, links_with_lld;
    bool has_assembler_context; // -I or --defsym after -Wa
    bool writes_dependencies, writes_stack_usage;
} Job;

void parse_job(Job *job);

static inline void add_word(Job *job, Words *words, const char *word) {
    vector_push(job->arena, words, word);
}

static inline void add_words(Job *job, Words *words, Words more) {
    FOR_EACH(word, &more) add_word(job, words, *word);
}

// Whether `word` is among `names`, which are separated by spaces.
bool is_one_of(const char *word, const char *names);

// The last of `words` that starts with `prefix`, or null.
const char *find_word(Words words, const char *prefix);

// clang with the job's flags and the C library's headers.
Words front_end_command(Job *job, bool is_cxx);

// The compiler driver that knows the target's libraries, with the flags that choose among them.
Words link_driver_command(Job *job);

// Shows the command under -v. A failure is the program's own to explain.
bool run_tool(Job *job, Words words, Capture capture, String *captured);

// Puts in the job's options what assembly needs wherever it stands: -I, and -I and --defsym after -Wa.
void take_assembly_context(Job *job);

// Returns an object.
SparseBuffer assemble_input(Job *job, Input input);

// Returns `object` with `ir` carried at its end, where linkers and archivers leave it alone.
void attach_ir(Buffer *object, String ir);

// Empty if `object` carries none.
String attached_ir(Arena *arena, String object);

// Given a link's `inputs` (one for each of the job's items), compiles as one program the IR of all the objects that
// the link uses, and returns the inputs for the link that uses the result.
Words optimize_whole_program(Job *job, Words inputs);
