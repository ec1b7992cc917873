// What the libFuzzer targets share.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "base/failure.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// The assembler's .include and .incbin would open the host's files.
static inline bool may_include_files(String input) {
    for (size_t index = 0; index + 4 <= input.length; index++)
        if (strncasecmp(input.data + index, ".inc", 4) == 0) return true;
    return false;
}

// Input may be refused. A bug that Thimble itself notices is a finding.
static inline void run_trial(void (*action)(void *), void *argument) {
    Failure failure;
    if (attempt(action, argument, &failure) || failure.kind != FAILURE_INTERNAL) return;
    fprintf(stderr, "%s\n", failure.message);
    abort();
}
