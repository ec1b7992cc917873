// The kinds of metadata that instructions keep.
#pragma once

#include "base/text.h"

typedef enum {
    ATTACHMENT_OTHER, // dropped from instructions
    ATTACHMENT_DBG,
    ATTACHMENT_TBAA,
    ATTACHMENT_LOOP,
    ATTACHMENT_PROF,
    ATTACHMENT_RANGE,
    ATTACHMENT_NOUNDEF,
    ATTACHMENT_NONNULL,
    ATTACHMENT_ALIGN,
    ATTACHMENT_DEREFERENCEABLE,
    ATTACHMENT_INVARIANT_LOAD,
    ATTACHMENT_NONTEMPORAL,
    ATTACHMENT_TBAA_STRUCT,
    ATTACHMENT_ALIAS_SCOPE,
    ATTACHMENT_NOALIAS,
    ATTACHMENT_SRCLOC,
    ATTACHMENT_UNPREDICTABLE,
    ATTACHMENT_KIND_COUNT
} AttachmentKind;

AttachmentKind attachment_named(String name);
const char *attachment_name(AttachmentKind kind);
