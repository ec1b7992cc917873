// The text reader.
#pragma once

#include "llvm/import/importer.h"

static inline void read_text_module(Input *input) {
    fail_at((Position){input->file_name}, "IR text is not supported");
}
