// Self-contained HTML pages. A page is fixed text with a script that draws one JSON value, so no name from the user's
// program is ever markup.
#pragma once

#include "base/text.h"

// '<' is escaped too, so that the result can stand inside a script element.
void append_json_string(Buffer *out, String text);

// Appends `page` with `json` in the place of the word PAGE_DATA.
void append_page(Buffer *out, const char *page, String json);

// The page of --explain, from the compiler's dumps of one function.
void append_explanation(Buffer *out, const char *function, String dumps);
