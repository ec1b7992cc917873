// What the command line asks of the operating system beyond system.h: other programs, temporary files and signals.
// The library uses none of it.
#pragma once

#include "base/text.h"

typedef VECTOR(const char *) Words;

typedef enum { CAPTURE_NOTHING, CAPTURE_OUTPUT, CAPTURE_OUTPUT_AND_ERRORS } Capture;

// Runs a program, found on PATH, and waits for it. Returns whether it succeeded.
bool run_program(Arena *arena, Words words, Capture capture, String *captured);

bool program_is_installed(Arena *arena, const char *name);

bool file_exists(const char *path);
bool is_same_regular_file(const char *a, const char *b);
bool output_is_terminal(void);
bool errors_go_to_terminal(void); // one that takes control sequences
bool errors_may_have_colour(void);

uint64_t clock_milliseconds(void);

// A path in a folder that only this user can enter. `arena` must last until the files are removed, which a signal
// that ends the program does too.
const char *temporary_path(Arena *arena, const char *name);
void remove_temporary_files(void);

// From now on, a crash is an internal failure of the attempt that it happens in.
void report_crashes_as_failures(void);
