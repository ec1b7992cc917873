// What `thimble report` says about an image, and the forms that it says it in.
#pragma once

#include "report/stack.h"

typedef enum { BY_SECTION, BY_FILE, BY_SYMBOL, GROUPING_COUNT } Grouping;

typedef struct {
    String name;
    String file, section; // of a symbol
    Footprint now, before;
} Row;

typedef struct {
    const Image *image;
    const Image *earlier; // the build to compare with, or null
    Row total;
    VECTOR(Row) tables[GROUPING_COUNT]; // the largest, or the most changed, first
    StackReport stack;
} Report;

Report make_report(const Image *image, const Image *earlier, StackHints hints);

// Shows at most `row_limit` rows of each table.
void write_report_text(Buffer *out, const Report *report, uint64_t row_limit);
void write_report_json(Buffer *out, const Report *report);
void write_report_html(Buffer *out, const Report *report);
