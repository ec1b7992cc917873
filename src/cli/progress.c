// The line appears only once the command has taken long enough to be noticed, and is redrawn in place.
#include "cli/progress.h"

#include <stdio.h>

#include "base/process.h"

enum { FIRST_DELAY = 500, INTERVAL = 100 };

#define ERASE_LINE "\r\033[K"

static void draw(void *context, const char *stage, uint32_t started, uint32_t count) {
    ProgressLine *line = context;
    uint64_t now = clock_milliseconds();
    if (now < line->next_update) return;
    *line = (ProgressLine){now + INTERVAL, true};
    fprintf(stderr, ERASE_LINE "thimble: %s function %u of %u", stage, started, count);
    fflush(stderr);
}

ProgressLine create_progress_line(void) {
    return (ProgressLine){clock_milliseconds() + FIRST_DELAY};
}

ProgressListener progress_listener(ProgressLine *line) {
    return (ProgressListener){errors_go_to_terminal() ? draw : NULL, line};
}

void erase_progress_line(ProgressLine *line) {
    if (!line->is_shown) return;
    line->is_shown = false;
    fputs(ERASE_LINE, stderr);
    fflush(stderr);
}
