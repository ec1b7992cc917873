// The report as JSON, and as a page that draws that JSON. docs/report.md describes the fields.
#include "report/page.h"
#include "report/report.h"

// Starts a member or an element, after a comma unless it is the first.
static void separate(Buffer *out, const char *space) {
    if (!strchr("{[", vector_last(out))) buffer_format(out, ",%s", space);
}

static void write_key(Buffer *out, const char *key) {
    separate(out, " ");
    buffer_format(out, "\"%s\": ", key);
}

static void write_text_member(Buffer *out, const char *key, String text) {
    write_key(out, key);
    append_json_string(out, text);
}

static void write_number_member(Buffer *out, const char *key, int64_t number) {
    write_key(out, key);
    buffer_append_signed(out, number);
}

static void open_list(Buffer *out, const char *key) {
    write_key(out, key);
    buffer_append_byte(out, '[');
}

static void open_element(Buffer *out, String name) {
    separate(out, "\n ");
    buffer_append_byte(out, '{');
    write_text_member(out, "name", name);
}

static void write_amounts(Buffer *out, const Report *report, const Row *row) {
    write_number_member(out, "flash", row->now.flash);
    write_number_member(out, "ram", row->now.ram);
    if (!report->earlier) return;
    write_number_member(out, "flash_change", row->now.flash - row->before.flash);
    write_number_member(out, "ram_change", row->now.ram - row->before.ram);
}

static void write_table(Buffer *out, const Report *report, Grouping by) {
    static const char *const keys[] = {[BY_SECTION] = "sections", [BY_FILE] = "files", [BY_SYMBOL] = "symbols"};
    open_list(out, keys[by]);
    FOR_EACH(row, &report->tables[by]) {
        open_element(out, row->name);
        if (by == BY_SYMBOL) write_text_member(out, "file", row->file);
        if (by == BY_SYMBOL) write_text_member(out, "section", row->section);
        write_amounts(out, report, row);
        buffer_append_byte(out, '}');
    }
    buffer_append_byte(out, ']');
}

static void write_frame(Buffer *out, const Report *report, uint32_t routine) {
    open_element(out, report->image->routines.items[routine].name);
    write_number_member(out, "frame", report->stack.routines[routine].frame.size);
    buffer_append_byte(out, '}');
}

static void write_entry(Buffer *out, const Report *report, const EntryPoint *entry) {
    open_element(out, report->image->routines.items[entry->routine].name);
    write_number_member(out, "depth", entry->depth);
    write_key(out, "is_bounded");
    buffer_append_text(out, entry_is_bounded(entry) ? "true" : "false");
    write_number_member(out, "exception_frame", entry->exception_frame);
    open_list(out, "path");
    for (uint32_t at = entry->routine; at != NO_ROUTINE; at = report->stack.routines[at].deepest_callee)
        write_frame(out, report, at);
    buffer_append_byte(out, ']');
    open_list(out, "doubts");
    for (Doubt doubt = 0; doubt < DOUBT_COUNT; doubt++) {
        FOR_EACH(routine, &entry->doubts[doubt]) {
            open_element(out, report->image->routines.items[*routine].name);
            write_text_member(out, "reason", string_from(doubt_names[doubt]));
            buffer_append_byte(out, '}');
        }
    }
    buffer_append_text(out, "]}");
}

void write_report_json(Buffer *out, const Report *report) {
    buffer_append_byte(out, '{');
    write_text_member(out, "image", report->image->name);
    if (report->earlier) write_text_member(out, "since", report->earlier->name);
    write_amounts(out, report, &report->total);
    for (Grouping by = 0; by < GROUPING_COUNT; by++) write_table(out, report, by);
    open_list(out, "stack");
    FOR_EACH(entry, &report->stack.entries) write_entry(out, report, entry);
    buffer_append_text(out, "]");
    open_list(out, "frames");
    for (uint32_t routine = 0; routine < report->image->routines.count; routine++) write_frame(out, report, routine);
    buffer_append_text(out, "]}\n");
}

void write_report_html(Buffer *out, const Report *report) {
    static const char page[] = {
#include "report.html.inc"
        0};
    Buffer json = {.arena = out->arena};
    write_report_json(&json, report);
    append_page(out, page, buffer_string(&json));
}
