// The interned records that an instruction's Origin names. Neither has padding.
#pragma once

#include "ir/function.h"

typedef struct {
    uint32_t line, column;
    Metadata scope;
    Interned inlined_at; // the SourceLocation of the call
    uint32_t instance;   // tells apart inlined calls from one place
    uint32_t depth;      // the number of calls that it is inlined at; set_inlined_at keeps it
} SourceLocation;

typedef enum {
    ANNOTATION_NONNULL = 1 << 0,
    ANNOTATION_NOUNDEF = 1 << 1,
    ANNOTATION_INVARIANT_LOAD = 1 << 2,
    ANNOTATION_NONTEMPORAL = 1 << 3,
} AnnotationFlag;

// An access that is inside a scope never conflicts with one that is outside it. The bits are numbered within one
// function, and each holds for a whole run of that function, so loops may be analysed and copied without regard to
// them.
typedef struct {
    uint32_t inside, outside;
} Scopes;

enum { MOST_SCOPES = 32 };

static inline bool scopes_may_alias(Scopes a, Scopes b) {
    return !((a.inside & b.outside) | (b.inside & a.outside));
}

// The metadata attachments that Thimble understands. Dropping any of them is always right.
typedef struct {
    uint32_t flags;
    uint32_t alignment; // of a loaded pointer
    uint32_t dereferenceable;
    Interned range; // a RangeFact that covers all of !range
    Metadata tbaa;
    Metadata tbaa_struct;
    Metadata alias_scope; // this and the next become `scopes` when the optimizer starts
    Metadata noalias;
    Scopes scopes;
    Metadata loop;   // on the terminator of a latch
    Metadata srcloc; // of inline assembly
} Annotations;

// All zero for an instruction with none.
static inline Annotations annotations_of(const Function *function, Value value) {
    Interned interned = origin_of(function, value)->annotations;
    return interned.index ? *(const Annotations *)interned_data(function->module, interned) : (Annotations){0};
}

static inline void set_annotations(Function *function, Value value, Annotations annotations) {
    bool is_empty = !memcmp(&annotations, &(Annotations){0}, sizeof annotations);
    origin_of(function, value)->annotations =
        is_empty ? (Interned){0} : intern(function->module, &annotations, sizeof annotations);
}

static inline void drop_scopes(Function *function, Value value) {
    Annotations annotations = annotations_of(function, value);
    if (!annotations.scopes.inside && !annotations.scopes.outside) return;
    annotations.scopes = (Scopes){0};
    set_annotations(function, value, annotations);
}
