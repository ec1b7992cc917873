// A line on the terminal that shows how far a long compilation has come.
#pragma once

#include "driver/compile.h"

typedef struct {
    uint64_t next_update; // in milliseconds
    bool is_shown;
} ProgressLine;

// Starts the wait after which the line may appear.
ProgressLine create_progress_line(void);

// A listener that draws the line, or none if standard error is no terminal.
ProgressListener progress_listener(ProgressLine *line);

// Must come before anything else is printed.
void erase_progress_line(ProgressLine *line);
