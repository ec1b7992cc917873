// A mutator for text. Few random changes of bytes leave IR or assembly valid, so most changes here are of whole words
// and lines: a word gives way to another of its kind, at one place or at all.
#pragma once

#include <ctype.h>

#include "base/text.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

typedef struct {
    Arena arena;
    String text;
    VECTOR(String) words, lines;
    uint64_t random;
} Mutation;

// Words that can often stand for each other.
static const char *const FAMILIES[] = {
    "0 1 2 3 4 7 8 15 16 31 32 33 63 64 255 256 1020 4095 4096 65535 65536 1048576 2147483647 2147483648 4294967295 "
    "4294967296 9223372036854775807 -1 -2 -128 -4096 -2147483648 -9223372036854775808 undef poison zeroinitializer",
    "i1 i2 i7 i8 i16 i24 i31 i32 i33 i48 i63 i64 i65 i96 i128 i129 i256 ptr",
    "half float double fp128 bfloat x86_fp80 ppc_fp128 i32 i64 ptr {} {i8,i64} [0\tx\ti8] [3\tx\tfloat] <1\tx\ti1> "
    "<3\tx\ti8> <4\tx\ti32> <2\tx\tptr> <2\tx\tdouble> <4\tx\thalf> ptr\taddrspace(1)",
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor xchg nand max umin",
    "fadd fsub fmul fdiv frem",
    "eq ne ult ule ugt uge slt sle sgt sge",
    "oeq one olt ole ogt oge ord uno ueq une ult true false",
    "zext sext trunc bitcast ptrtoint inttoptr fptosi fptoui sitofp uitofp fpext fptrunc addrspacecast",
    "unordered monotonic acquire release acq_rel seq_cst",
    "internal private weak weak_odr linkonce linkonce_odr common appending available_externally external dso_local",
    "noundef signext zeroext inreg nest returned nonnull noalias byval(i64) byval({}) sret(i32) swiftself",
    "nounwind naked noinline alwaysinline optnone minsize optsize noreturn cold returns_twice sspreq uwtable",
    "call tail\tcall musttail\tcall",
    "r0 r1 r7 r8 r12 sp lr pc s0 s31 d0 d16 d31 q0 q15",
};

static uint32_t pick(Mutation *mutation, size_t count) {
    mutation->random = mutation->random * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)((mutation->random >> 33) % count);
}

#define PICK(mutation, vector) ((vector).items[pick(mutation, (vector).count)])

static bool is_word_part(char character) {
    return isalnum((unsigned char)character) || (character && strchr("%@!._-", character));
}

static void split_text(Mutation *mutation) {
    const char *end = mutation->text.data + mutation->text.length;
    for (const char *at = mutation->text.data; at < end; at++) {
        const char *start = at;
        while (at < end && is_word_part(*at)) at++;
        if (at != start) vector_push(&mutation->arena, &mutation->words, (String){start, (size_t)(at - start)});
    }
    for (String rest = mutation->text; rest.length;)
        vector_push(&mutation->arena, &mutation->lines, string_split(&rest, '\n'));
}

// A word of its family, or one from the text that starts as it does.
static String similar_word(Mutation *mutation, String word) {
    VECTOR(String) choices = {0};
    for (size_t index = 0; index < COUNT_OF(FAMILIES); index++) {
        uint32_t count = choices.count;
        bool is_member = index == 0 && isdigit((unsigned char)word.data[0]);
        for (String rest = string_from(FAMILIES[index]); rest.length;) {
            vector_push(&mutation->arena, &choices, string_split(&rest, ' '));
            is_member |= string_equals(vector_last(&choices), word);
        }
        if (!is_member) choices.count = count;
    }
    if (choices.count) return PICK(mutation, choices);
    FOR_EACH(other, &mutation->words)
        if (other->data[0] == word.data[0]) vector_push(&mutation->arena, &choices, *other);
    return PICK(mutation, choices);
}

// Copies the text up to `old`, and puts `replacement` in its place. `rest` is what is still to be copied.
static void replace(Buffer *out, String *rest, String old, String replacement) {
    buffer_append(out, rest->data, (size_t)(old.data - rest->data));
    buffer_append_string(out, replacement);
    *rest = string_drop(*rest, (size_t)(old.data - rest->data) + old.length);
}

static String mutate_words(Mutation *mutation) {
    Buffer out = {.arena = &mutation->arena};
    String rest = mutation->text, line = PICK(mutation, mutation->lines), other = PICK(mutation, mutation->lines);
    String word = PICK(mutation, mutation->words), similar = similar_word(mutation, word);
    switch (pick(mutation, 8)) {
    case 0: replace(&out, &rest, line, pick(mutation, 2) ? other : STRING("")); break;
    case 1:
        replace(&out, &rest, (String){line.data, 0}, other);
        buffer_append_byte(&out, '\n');
        break;
    case 2:
    case 3:
    case 4: replace(&out, &rest, word, similar); break;
    default:
        FOR_EACH(place, &mutation->words)
            if (string_equals(*place, word)) replace(&out, &rest, *place, similar);
    }
    buffer_append_string(&out, rest);
    return buffer_string(&out);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    Mutation mutation = {.text = {(const char *)bytes, size}, .random = seed};
    if (pick(&mutation, 3) && !memchr(bytes, 0, size)) split_text(&mutation);
    if (mutation.words.count) {
        String result = mutate_words(&mutation);
        size = MIN(result.length, capacity);
        memcpy(bytes, result.data, size);
    } else {
        size = LLVMFuzzerMutate(bytes, size, capacity);
    }
    arena_destroy(&mutation.arena);
    return size;
}
