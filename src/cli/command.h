// What the subcommands share. Each runs inside an attempt, and main turns its failure into a message and exit status.
#pragma once

#include <getopt.h>

#include "base/process.h"
#include "cli/progress.h"
#include "driver/assemble.h"

typedef struct {
    Arena *arena;
    int argument_count;
    char **arguments;       // the first is the subcommand's name
    VECTOR(Input) inputs;   // all that was read, for diagnostics to quote
    Words protected_paths;  // which no output may replace
    Buffer log;             // goes to standard error at the end
    bool has_failed;        // for a failure that another program has explained already
    bool has_included_file; // assembly has, by .include or .incbin
    ProgressLine progress;
} Command;

void run_compile(Command *command);
void run_opt(Command *command);
void run_llc(Command *command);
void run_as(Command *command);
void run_dis(Command *command);
void run_cc(Command *command);
void run_cxx(Command *command);
void run_report(Command *command);

// getopt_long, or with `has_llvm_style` getopt_long_only, that fails on a wrong option. `letters` starts with ':'.
int next_option(Command *command, const char *letters, const struct option *names, bool has_llvm_style);

uint64_t parse_number(const char *option, const char *text);

// Returns the index of `text` among `choices`, which end with null.
unsigned parse_choice(const char *option, const char *text, const char *const *choices);

// Applies what follows "-O".
void set_level(CompileOptions *options, const char *level);

// Applies what follows "-m", such as "cpu=cortex-m4" or "thumb". Returns false if it is not known.
bool set_machine_option(Arena *arena, TargetOptions *options, const char *option);

// The same, with the options that only the assembler has. It fails if the option is not known.
void set_assembly_machine_option(Command *command, AssemblyOptions *options, const char *option);

// Applies what follows "-f", if it chooses sections for functions or data.
bool set_section_option(TargetOptions *options, const char *option);

// Adds to a list that is separated by commas, and may be null.
const char *append_to_list(Arena *arena, const char *list, const char *more);

void print_warning(void *command, const char *message);

// Has the command print the warnings of a compilation, and protect the files that it includes.
void listen_to(Command *command, TargetOptions *options);

void print_text(Command *command, String text);
void print_version(Command *command);

// The path "-" is standard input. The contents last until the program ends.
Input read_input(Command *command, const char *path);

// Marks a file as an input, though another program may be the one that reads it.
void protect_input(Command *command, const char *path);

// Both refuse to replace an input.
void check_output_path(const Command *command, const char *path);
void write_output(Command *command, const char *path, SparseBuffer contents);

String without_extension(const char *path);
const char *with_extension(Arena *arena, const char *path, const char *extension);
const char *file_name_of(const char *path);

// The input's name with another extension, in the current folder; or "-" for standard input.
const char *default_output_path(Command *command, const char *input, const char *extension);

// The usual extension of an output, with its dot.
const char *output_extension(OutputKind kind);

// Prints warnings, and adds dumps to the command's log.
SparseBuffer compile_inputs(Command *command, const Input *inputs, uint32_t count, CompileOptions options);

// Compiles all that has been read, and writes the result.
void compile_to_file(Command *command, CompileOptions options, const char *path);
