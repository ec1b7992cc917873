// The interned records that an instruction's Origin names. Neither has padding.
#pragma once

#include "ir/function.h"

typedef struct {
    uint32_t line, column;
    Metadata scope;
    Interned inlined_at; // the SourceLocation of the call
    uint32_t instance;   // tells apart inlined calls from one place
} SourceLocation;

typedef enum {
    ANNOTATION_NONNULL = 1 << 0,
    ANNOTATION_NOUNDEF = 1 << 1,
    ANNOTATION_INVARIANT_LOAD = 1 << 2,
    ANNOTATION_NONTEMPORAL = 1 << 3,
} AnnotationFlag;

// The metadata attachments that Thimble understands. Dropping any of them is always right.
typedef struct {
    uint32_t flags;
    uint32_t alignment; // of a loaded pointer
    uint32_t dereferenceable;
    Interned range; // a RangeFact that covers all of !range
    Metadata tbaa;
    Metadata tbaa_struct;
    Metadata alias_scope;
    Metadata noalias;
    Metadata loop;   // on the terminator of a latch
    Metadata srcloc; // of inline assembly
} Annotations;

// All zero for an instruction with none.
static inline Annotations annotations_of(const Function *function, Value value) {
    Interned interned = origin_of(function, value)->annotations;
    return interned.index ? *(const Annotations *)interned_data(function->module, interned) : (Annotations){0};
}
