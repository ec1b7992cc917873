// Writes code that has been laid out, as bytes or as text.
#pragma once

#include "arch/arm/emit/layout.h"
#include "codegen/emit/emitter.h"

typedef struct {
    Emitter *emitter;
    const Layout *layout;
    uint32_t
        first_label; // in text, the layout's labels are numbered from here, its literals' next, and then extra ones
    uint32_t next_label;
    const LaidFunction *function;
    uint32_t offset; // as the layout counts
} CodeWriter;

// Writes at the stream's current place. Returns the first number for a label that is still free.
uint32_t arm_write_code(Emitter *emitter, const Layout *layout, uint32_t first_label);
