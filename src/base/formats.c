// The marks that files start with.
#include "base/formats.h"

const char *describe_format(String contents) {
    static const char wide_text[] = "UTF-16 text (save it as UTF-8)";
    static const char *const marks[][2] = {{"\177ELF", "an object file"},  {"!<arch>\n", "an archive"},
                                           {"BC\xc0\xde", "LLVM bitcode"}, {"\x1f\x8b", "a compressed file"},
                                           {"\xff\xfe", wide_text},        {"\xfe\xff", wide_text}};
    for (size_t index = 0; index < COUNT_OF(marks); index++)
        if (string_starts_with(contents, string_from(marks[index][0]))) return marks[index][1];
    const char *start = contents.data;
    return contents.length > 3 && !start[0] != !start[1] && !start[2] != !start[3] ? wide_text : NULL;
}
