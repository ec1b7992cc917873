// Writes code that has been laid out, as bytes or as text.
#pragma once

#include "arch/arm/emit/layout.h"
#include "codegen/emit/emitter.h"

// A place in the code: its label in text, and its offset in bytes.
typedef struct {
    uint32_t label, offset;
} Place;

typedef struct {
    Emitter *emitter;
    const Layout *layout;
    // In text, the layout's labels are numbered from `first_label`, its literals' next, and then extra ones.
    uint32_t first_label, next_label;
    bool has_unwind_index;
    const LaidFunction *function;
    uint32_t offset; // as the layout counts
    Place skip_end;  // of a skip that is being written; else its offset is 0
} CodeWriter;

static inline Place label_place(const CodeWriter *writer, uint32_t label) {
    return (Place){writer->first_label + label, label_offset(writer->layout, label)};
}

static inline Place new_place(CodeWriter *writer, uint32_t offset) {
    return (Place){writer->next_label++, offset};
}

// The place must be the current one.
void define_place(const CodeWriter *writer, Place place);

// Writes at the stream's current place. Returns the first number for a label that is still free. An entry
// of the unwind index covers all code up to the next, so in a module that has any, every function gets one.
uint32_t arm_write_code(Emitter *emitter, const Layout *layout, uint32_t first_label, bool has_unwind_index);
