// The names of the kinds of metadata that instructions keep.
#include "llvm/attachment_kinds.h"

// clang-format off
static const struct {
    uint8_t length;
    char text[16];
} ATTACHMENT_NAMES[ATTACHMENT_KIND_COUNT] = {
#define NAME(text) {sizeof(text) - 1, text}
    NAME(""), NAME("dbg"), NAME("tbaa"), NAME("llvm.loop"), NAME("prof"), NAME("range"), NAME("noundef"),
    NAME("nonnull"), NAME("align"), NAME("dereferenceable"), NAME("invariant.load"), NAME("nontemporal"),
    NAME("tbaa.struct"), NAME("alias.scope"), NAME("noalias"), NAME("srcloc"), NAME("unpredictable")};
#undef NAME
// clang-format on

AttachmentKind attachment_named(String name) {
    for (AttachmentKind kind = ATTACHMENT_OTHER + 1; kind < ATTACHMENT_KIND_COUNT; kind++)
        if (string_equals(name, (String){ATTACHMENT_NAMES[kind].text, ATTACHMENT_NAMES[kind].length})) return kind;
    return ATTACHMENT_OTHER;
}

const char *attachment_name(AttachmentKind kind) {
    return ATTACHMENT_NAMES[kind].text;
}
