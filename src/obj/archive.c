// An archive is a magic line and then members, each behind a header of text.
#include "obj/archive.h"

#include <ctype.h>
#include <stdlib.h>

enum { NAME_SIZE = 16, SIZE_OFFSET = 48, HEADER_SIZE = 60 };

typedef struct {
    char header[HEADER_SIZE + 1];
    String contents;
} Member;

static String members_of(String archive) {
    const String magic = STRING("!<arch>\n");
    return string_starts_with(archive, magic) ? string_drop(archive, magic.length) : (String){0};
}

static bool take_member(String *rest, Member *member) {
    if (rest->length < HEADER_SIZE) return false;
    *member = (Member){0};
    memcpy(member->header, rest->data, HEADER_SIZE);
    *rest = string_drop(*rest, HEADER_SIZE);
    size_t size = MIN(strtoul(member->header + SIZE_OFFSET, NULL, 10), rest->length);
    member->contents = (String){rest->data, size};
    *rest = string_drop(*rest, MIN(size + size % 2, rest->length));
    return true;
}

String archive_member(String archive, String wanted) {
    String found = {0}, long_names = {0};
    Member member;
    for (String rest = members_of(archive); take_member(&rest, &member);) {
        String name = {member.header, NAME_SIZE};
        if (string_starts_with(name, STRING("//"))) long_names = member.contents;
        if (name.data[0] == '/' && isdigit((unsigned char)name.data[1]))
            name = string_drop(long_names, MIN(strtoul(name.data + 1, NULL, 10), long_names.length));
        if (!string_equals(string_split(&name, '/'), wanted)) continue;
        if (found.length) return (String){0};
        found = member.contents;
    }
    return found;
}

// It is the first member: a big-endian count, as many offsets, and the names.
String archive_index(String archive) {
    String rest = members_of(archive);
    Member index;
    if (!take_member(&rest, &index) || strncmp(index.header, "/ ", 2) != 0 || index.contents.length < 4)
        return (String){0};
    uint64_t count = 0;
    for (unsigned position = 0; position < 4; position++) count = count << 8 | (uint8_t)index.contents.data[position];
    return string_drop(index.contents, MIN(4 + 4 * count, index.contents.length));
}
