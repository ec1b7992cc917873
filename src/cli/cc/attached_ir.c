// The IR that an object carries for `thimble cc -flto`.
#include "cli/cc/job.h"
#include "obj/elf_reader.h"

// An object ends with its IR, the IR's length in four bytes, and this.
#define IR_MARK STRING("thimble IR 1")

void attach_ir(Buffer *object, String ir) {
    buffer_append_string(object, ir);
    buffer_append_little_endian(object, ir.length, 4);
    buffer_append_string(object, IR_MARK);
}

String attached_ir(Arena *arena, String object) {
    size_t trailer = IR_MARK.length + 4;
    if (!is_arm_object(object) || !string_ends_with(object, IR_MARK)) return (String){0};
    size_t end = object.length - trailer, length = read_little_endian(object, end, 4);
    return length <= end ? string_copy(arena, (String){object.data + end - length, length}) : (String){0};
}
