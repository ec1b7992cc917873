// The names of the kinds of metadata that instructions keep.
#include "llvm/attachment_kinds.h"

static const char ATTACHMENT_NAMES[ATTACHMENT_KIND_COUNT][16] = {"",
                                                                 "dbg",
                                                                 "tbaa",
                                                                 "llvm.loop",
                                                                 "prof",
                                                                 "range",
                                                                 "noundef",
                                                                 "nonnull",
                                                                 "align",
                                                                 "dereferenceable",
                                                                 "invariant.load",
                                                                 "nontemporal",
                                                                 "tbaa.struct",
                                                                 "alias.scope",
                                                                 "noalias",
                                                                 "srcloc",
                                                                 "unpredictable"};

AttachmentKind attachment_named(String name) {
    for (AttachmentKind kind = ATTACHMENT_OTHER + 1; kind < ATTACHMENT_KIND_COUNT; kind++)
        if (string_is(name, ATTACHMENT_NAMES[kind])) return kind;
    return ATTACHMENT_OTHER;
}

const char *attachment_name(AttachmentKind kind) {
    return ATTACHMENT_NAMES[kind];
}
