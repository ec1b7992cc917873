// What the libFuzzer targets share.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "base/failure.h"
#include "base/text.h"

// One input, and memory that lasts as long.
typedef struct {
    String input;
    Arena arena;
} Trial;

// Each target defines this.
static void run_trial(void *trial);

// Input may be refused. A bug that Thimble itself notices is a finding.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = {{(const char *)bytes, size}};
    Failure failure;
    bool has_passed = attempt(run_trial, &trial, &failure) || failure.kind != FAILURE_INTERNAL;
    arena_destroy(&trial.arena);
    if (has_passed) return 0;
    fprintf(stderr, "%s\n", failure.message);
    abort();
}

// The linker puts this in the place of `access`, so that .include and .incbin find none of the host's files.
int __wrap_access(const char *path, int mode) {
    (void)path, (void)mode;
    return -1;
}
