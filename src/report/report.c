// Sums the pieces of one image, or of two builds, by section, file and symbol.
#include "report/report.h"

#include <stdlib.h>

#include "base/map.h"

// Symbols of one name share a row, because a symbol's file is not always known in both builds.
static void add_pieces(Report *report, StringMap *row_numbers, const Image *image) {
    bool is_earlier = image != report->image;
    FOR_EACH(piece, &image->pieces) {
        const String names[] = {[BY_SECTION] = piece->section, [BY_FILE] = piece->file, [BY_SYMBOL] = piece->name};
        for (Grouping by = 0; by < GROUPING_COUNT; by++) {
            uint32_t *number = string_map_slot(image->arena, &row_numbers[by], names[by]);
            if (!*number) {
                vector_push(image->arena, &report->tables[by], (Row){names[by], piece->file, piece->section});
                *number = report->tables[by].count;
            }
            Row *row = &report->tables[by].items[*number - 1];
            if (!is_earlier && !string_equals(row->file, piece->file)) row->file = STRING("(several files)");
            add_footprint(is_earlier ? &row->before : &row->now, piece->footprint);
        }
        add_footprint(is_earlier ? &report->total.before : &report->total.now, piece->footprint);
    }
}

// With no earlier build, the change is the size.
static int64_t change_of(const Row *row) {
    return llabs(row->now.flash - row->before.flash) + llabs(row->now.ram - row->before.ram);
}

static int compare_rows(const void *left, const void *right) {
    const Row *a = left, *b = right;
    return change_of(a) != change_of(b) ? (change_of(a) > change_of(b) ? -1 : 1) : string_compare(a->name, b->name);
}

Report make_report(const Image *image, const Image *earlier, StackHints hints) {
    Report report = {image, earlier, {STRING("Total")}, .stack = analyse_stack(image, hints)};
    StringMap row_numbers[GROUPING_COUNT] = {0};
    add_pieces(&report, row_numbers, image);
    if (earlier) add_pieces(&report, row_numbers, earlier);
    for (Grouping by = 0; by < GROUPING_COUNT && report.tables[by].count; by++)
        qsort(report.tables[by].items, report.tables[by].count, sizeof(Row), compare_rows);
    return report;
}
