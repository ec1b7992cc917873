// The words of IR text that stand for numbers, for its reader and its printer alike.
#pragma once

#include "base/text.h"
#include "ir/debug_info.h"

typedef enum {
    WORDS_LINKAGE,
    WORDS_VISIBILITY,
    WORDS_DLL_STORAGE,
    WORDS_THREAD_LOCAL_MODEL,
    WORDS_ADDRESS_SIGNIFICANCE,
    WORDS_COMDAT_KIND,
    WORDS_CONVENTION,
    WORDS_TYPE,
    WORDS_INSTRUCTION,
    WORDS_ADDRESS_FLAG,
    WORDS_VIRTUALITY,
    WORDS_INTEGER_PREDICATE,
    WORDS_FLOAT_PREDICATE,
    WORDS_ORDERING,
    WORDS_ATOMIC_OPERATION,
    WORDS_INTEGER_FLAG,
    WORDS_FLOAT_FLAG,
    WORDS_MEMORY_ACCESS,
    WORDS_ALLOCATION_KIND,
    WORDS_FLOAT_CLASS,
    WORDS_TAG,
    WORDS_ENCODING,
    WORDS_LANGUAGE,
    WORDS_DWARF_CONVENTION,
    WORDS_EMISSION_KIND,
    WORDS_NAME_TABLE_KIND,
    WORDS_CHECKSUM_KIND,
    WORDS_MACRO_TYPE,
    WORDS_DEBUG_FLAG,
    WORDS_SUBPROGRAM_FLAG,
    WORDS_DWARF_OPERATION,
} Vocabulary;

// Instructions stand for their opcodes: getelementptr for OP_PTRADD, and ptrtoaddr for this.
enum { PSEUDO_POINTER_TO_ADDRESS = OPCODE_COUNT };

// Tells nearly all words apart. The text must not be empty.
#define WORD_KEY(text, length) ((uint8_t)(length) | (uint8_t)(text)[0] << 8 | (uint8_t)(text)[(length)-1] << 16)

// Returns whether the vocabulary has `text`, and if so sets `number`.
bool look_up_word(Vocabulary vocabulary, String text, uint32_t *number);

// Null if no word stands for `number`.
const char *word_for(Vocabulary vocabulary, uint64_t number);

// Appends the words whose bits make up `bits`, with `separator` between them. Returns the bits that have no word.
uint64_t append_flag_words(Buffer *output, Vocabulary vocabulary, uint64_t bits, const char *separator);

// For the formats from FORMAT_TAG on.
static inline Vocabulary vocabulary_of_format(DebugFormat format) {
    return (Vocabulary)(WORDS_TAG + (format - FORMAT_TAG));
}
