// The report as tables for a terminal. Names come last on a line, so that long ones disturb no column.
#include <inttypes.h>

#include "report/report.h"

enum { NAMED_DOUBTS = 6 };

static bool has_changed(const Row *row) {
    return row->now.flash != row->before.flash || row->now.ram != row->before.ram;
}

static void write_amount(Buffer *out, const Report *report, int64_t now, int64_t before) {
    buffer_format(out, "%9" PRId64, now);
    if (report->earlier) buffer_format(out, now == before ? "         " : " %+8" PRId64, now - before);
}

static void write_row(Buffer *out, const Report *report, const Row *row) {
    write_amount(out, report, row->now.flash, row->before.flash);
    write_amount(out, report, row->now.ram, row->before.ram);
    buffer_format(out, "  %.*s\n", STRING_ARGUMENTS(row->name));
}

static void write_table(Buffer *out, const Report *report, Grouping by, uint64_t row_limit) {
    static const char *const titles[] = {[BY_SECTION] = "Section", [BY_FILE] = "File", [BY_SYMBOL] = "Symbol"};
    const char *change = report->earlier ? "   change" : "";
    buffer_format(out, "%s    Flash%s      RAM%s  %s\n", by ? "\n" : "", change, change, titles[by]);
    Row rest = {0};
    uint32_t shown = 0, hidden = 0;
    FOR_EACH(row, &report->tables[by]) {
        if (shown < row_limit && has_changed(row)) {
            write_row(out, report, row);
            shown++;
            continue;
        }
        add_footprint(&rest.now, row->now);
        add_footprint(&rest.before, row->before);
        hidden++;
    }
    rest.name = string_format(out->arena, "(%u more)", hidden);
    if (hidden) write_row(out, report, &rest);
    if (by == BY_SECTION) write_row(out, report, &report->total);
}

static void write_name(Buffer *out, const Report *report, uint32_t routine) {
    buffer_append_string(out, report->image->routines.items[routine].name);
}

static void write_entry(Buffer *out, const Report *report, const EntryPoint *entry) {
    const char *relation = entry_is_bounded(entry) ? "" : ">= ";
    buffer_format(out, "%9s  ", string_format(out->arena, "%s%" PRId64, relation, entry->depth).data);
    if (entry->exception_frame) buffer_format(out, "exception (%u) > ", entry->exception_frame);
    for (uint32_t at = entry->routine; at != NO_ROUTINE; at = report->stack.routines[at].deepest_callee) {
        write_name(out, report, at);
        const RoutineStack *routine = &report->stack.routines[at];
        buffer_format(out, " (%u)%s", routine->frame.size, routine->deepest_callee == NO_ROUTINE ? "\n" : " > ");
    }
    for (Doubt doubt = 0; doubt < DOUBT_COUNT; doubt++) {
        uint32_t count = entry->doubts[doubt].count;
        if (!count) continue;
        buffer_format(out, "%13s%s in ", "", doubt_names[doubt]);
        for (uint32_t i = 0; i < MIN(count, NAMED_DOUBTS); i++) {
            if (i) buffer_append_text(out, ", ");
            write_name(out, report, entry->doubts[doubt].items[i]);
        }
        buffer_format(out, count > NAMED_DOUBTS ? " and %u more\n" : "\n", count - NAMED_DOUBTS);
    }
}

void write_report_text(Buffer *out, const Report *report, uint64_t row_limit) {
    for (Grouping by = 0; by < GROUPING_COUNT; by++) write_table(out, report, by, row_limit);
    buffer_append_text(out, "\n    Stack  Deepest path from each entry point, with each frame's bytes\n");
    FOR_EACH(entry, &report->stack.entries) write_entry(out, report, entry);
    if (!report->stack.entries.count) buffer_append_text(out, "           No entry point has a symbol; see --entry\n");
}
