// Unwinding undoes the prologue from its end, so the opcodes are collected backwards. Adjacent paddings are merged.
#include "arch/arm/isa/unwind_opcodes.h"

#include "base/failure.h"
#include "obj/leb128.h"

enum {
    RAISE_STACK = 0x00,
    LOWER_STACK = 0x40,
    POP_HIGH_MASK = 0x8000,
    SET_STACK = 0x90,
    POP_RANGE = 0xa0,
    POP_RANGE_AND_LR = 0xa8,
    FINISH = 0xb0,
    POP_LOW_MASK = 0xb100,
    RAISE_STACK_FAR = 0xb2,
    POP_UPPER_DOUBLES = 0xc800,
    POP_DOUBLES = 0xc900,
    LARGEST_STEP = 0x100,
};

static void add_opcode(ArmUnwind *unwind, uint32_t opcode) {
    buffer_append_little_endian(&unwind->reversed, opcode, opcode > 0xff ? 2 : 1);
}

static void add_bytes(ArmUnwind *unwind, String bytes) {
    for (size_t index = bytes.length; index--;) buffer_append_byte(&unwind->reversed, bytes.data[index]);
}

static void raise_stack(ArmUnwind *unwind, int32_t bytes) {
    if (bytes > 2 * LARGEST_STEP) {
        Buffer far = {.arena = unwind->reversed.arena};
        buffer_append_byte(&far, (char)RAISE_STACK_FAR);
        buffer_append_uleb128(&far, (uint32_t)(bytes - 2 * LARGEST_STEP - 4) / 4);
        add_bytes(unwind, buffer_string(&far));
        return;
    }
    for (uint32_t rest = (uint32_t)magnitude_of(bytes); rest; rest -= MIN(rest, LARGEST_STEP))
        add_opcode(unwind, (bytes < 0 ? LOWER_STACK : RAISE_STACK) | (MIN(rest, LARGEST_STEP) - 1) / 4);
}

static void deepen(ArmUnwind *unwind, int32_t bytes) {
    if (__builtin_add_overflow(unwind->depth, bytes, &unwind->depth)) fail_input("a frame of 2 GiB cannot be unwound");
}

static void undo_padding(ArmUnwind *unwind) {
    raise_stack(unwind, unwind->padding);
    unwind->padding = 0;
}

void arm_unwind_save(ArmUnwind *unwind, uint32_t list) {
    undo_padding(unwind);
    deepen(unwind, 4 * (int32_t)count_ones(list));
    uint32_t high = list >> 4;
    uint32_t range = high & ~(ARM_CORE_BIT(ARM_LR) >> 4);
    if (range && range <= 0xff && is_power_of_two(range + 1))
        add_opcode(unwind, (range == high ? POP_RANGE : POP_RANGE_AND_LR) | (count_ones(range) - 1));
    else if (high)
        add_opcode(unwind, POP_HIGH_MASK | high);
    if (list & 15) add_opcode(unwind, POP_LOW_MASK | (list & 15));
}

void arm_unwind_save_doubles(ArmUnwind *unwind, uint32_t list) {
    undo_padding(unwind);
    deepen(unwind, 8 * (int32_t)count_ones(list));
    while (list) {
        unsigned end = bit_length(list);
        unsigned start = MAX(bit_length(~list & low_mask(end)), end > 16 ? 16 : 0);
        add_opcode(unwind, (start >= 16 ? POP_UPPER_DOUBLES : POP_DOUBLES) | start % 16 << 4 | (end - start - 1));
        list &= (uint32_t)low_mask(start);
    }
}

void arm_unwind_pad(ArmUnwind *unwind, int32_t bytes) {
    deepen(unwind, bytes);
    unwind->padding = (int32_t)((uint32_t)unwind->padding + (uint32_t)bytes);
}

void arm_unwind_set_pointer(ArmUnwind *unwind, unsigned pointer, unsigned base, int32_t offset) {
    unwind->pointer = (uint8_t)pointer;
    unwind->pointer_depth =
        (int32_t)((uint32_t)(base == ARM_SP ? unwind->depth : unwind->pointer_depth) - (uint32_t)offset);
}

void arm_unwind_move_stack(ArmUnwind *unwind, unsigned copy, int32_t offset) {
    undo_padding(unwind);
    unwind->pointer_depth = (int32_t)((uint32_t)unwind->depth - (uint32_t)offset);
    raise_stack(unwind, -offset);
    add_opcode(unwind, SET_STACK | (copy - ARM_R0));
}

void arm_unwind_raw(ArmUnwind *unwind, int32_t bytes, String opcodes) {
    undo_padding(unwind);
    deepen(unwind, bytes);
    add_bytes(unwind, opcodes);
}

// With a frame pointer, unwinding starts from it, and what came after the last save does not matter.
static void add_first_opcodes(ArmUnwind *unwind) {
    if (!unwind->pointer) {
        undo_padding(unwind);
        return;
    }
    raise_stack(unwind,
                (int32_t)((uint32_t)unwind->pointer_depth - (uint32_t)unwind->depth + (uint32_t)unwind->padding));
    add_opcode(unwind, SET_STACK | (unwind->pointer - ARM_R0));
}

ArmUnwindEntry arm_unwind_finish(ArmUnwind *unwind, unsigned personality) {
    enum { COMPACT = 0x80, SHORT_OPCODE_COUNT = 3, MAX_WORDS = 256 };
    add_first_opcodes(unwind);
    Buffer *bytes = &unwind->reversed;
    if (personality == ARM_PERSONALITY_SMALLEST) personality = bytes->count > SHORT_OPCODE_COUNT;
    bool is_compact = personality != ARM_PERSONALITY_CUSTOM;
    uint32_t count = (bytes->count + is_compact + (personality != 0) + 3) / 4;
    if (count > (personality ? MAX_WORDS : 1))
        fail_input("there are too many unwinding opcodes for their personality routine");
    if (personality) add_opcode(unwind, count - 1);
    if (is_compact) add_opcode(unwind, COMPACT | personality);

    uint32_t *words = NEW_ARRAY(bytes->arena, uint32_t, count);
    for (uint32_t index = 0; index < 4 * count; index++)
        words[index / 4] =
            words[index / 4] << 8 | (index < bytes->count ? (uint8_t)bytes->items[bytes->count - 1 - index] : FINISH);
    return (ArmUnwindEntry){personality, words, count};
}

McSection *arm_unwind_section(McObject *object, McSection *code, bool is_index) {
    SectionDescription table = code->description;
    String suffix = string_is(table.name, ".text") ? STRING("") : table.name;
    table.name = string_format(object->arena, ".ARM.%s%.*s", is_index ? "exidx" : "extab", STRING_ARGUMENTS(suffix));
    table.type = is_index ? ELF_SECTION_ARM_EXIDX : ELF_SECTION_PROGBITS;
    table.flags = ELF_FLAG_ALLOC;
    table.link = is_index ? code->symbol : NULL;
    return mc_section(object, &table);
}

McSymbol *arm_unwind_routine(McObject *object, unsigned personality) {
    return mc_symbol(object, string_format(object->arena, "__aeabi_unwind_cpp_pr%u", personality));
}
