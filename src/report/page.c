// Fills in the embedded HTML pages.
#include "report/page.h"

void append_json_string(Buffer *out, String text) {
    buffer_append_byte(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)text.data[i] < ' ' || strchr("\"\\<", text.data[i]))
            buffer_format(out, "\\u%04x", text.data[i]);
        else
            buffer_append_byte(out, text.data[i]);
    }
    buffer_append_byte(out, '"');
}

void append_page(Buffer *out, const char *page, String json) {
    static const char placeholder[] = "PAGE_DATA";
    const char *place = strstr(page, placeholder);
    buffer_append(out, page, (size_t)(place - page));
    buffer_append_string(out, json);
    buffer_append_text(out, place + strlen(placeholder));
}

void append_explanation(Buffer *out, const char *function, String dumps) {
    static const char page[] = {
#include "explain.html.inc"
        0};
    Buffer json = {.arena = out->arena};
    buffer_append_text(&json, "{\"name\": ");
    append_json_string(&json, string_from(function));
    buffer_append_text(&json, ", \"dumps\": ");
    append_json_string(&json, dumps);
    buffer_append_text(&json, "}");
    append_page(out, page, buffer_string(&json));
}
