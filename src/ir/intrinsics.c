// Recognizes intrinsics by name, and knows what they promise. Each declaration costs one scan of the tables.
#include "ir/intrinsics.h"

typedef enum {
    NOUNWIND,
    STOPS,     // never returns
    RESUMES,   // may return twice
    RETURNS,   // may touch any memory
    READS,     // writes nothing
    ARGUMENTS, // touches only what its arguments point to
    HIDDEN,    // touches only state that the program cannot name
    FIXED,     // touches nothing, but must not run where it did not
    PURE,
} Effects;

static const struct {
    char name[32];
    char shape[8];
    uint8_t effects;
} INTRINSICS[] = {{"", "*:*", NOUNWIND},
#define INTRINSIC(identifier, name, shape, effects) {name, shape, effects},
#include "ir/intrinsics.def"
#undef INTRINSIC
                  {"", "*:*", NOUNWIND}};

static const struct {
    char name[9];
    uint8_t join;
} REDUCTIONS[] = {{"add", OP_ADD},          {"mul", OP_MUL},     {"and", OP_AND},     {"or", OP_OR},
                  {"xor", OP_XOR},          {"smin", OP_SMIN},   {"smax", OP_SMAX},   {"umin", OP_UMIN},
                  {"umax", OP_UMAX},        {"fmin", OP_MINNUM}, {"fmax", OP_MAXNUM}, {"fminimum", OP_MINIMUM},
                  {"fmaximum", OP_MAXIMUM}, {"fadd", OP_FADD},   {"fmul", OP_FMUL}};

const char *intrinsic_name(Intrinsic intrinsic) {
    return INTRINSICS[intrinsic].name;
}

const char *intrinsic_shape(Intrinsic intrinsic) {
    return INTRINSICS[MIN(intrinsic, INTRINSIC_UNKNOWN)].shape;
}

// The length of `words` if `name` starts with them and goes on, if at all, with a dot; or else 0.
static size_t match_words(String name, const char *words) {
    if (!name.length || name.data[0] != words[0]) return 0;
    String prefix = string_from(words);
    bool matches =
        string_starts_with(name, prefix) && (name.length == prefix.length || name.data[prefix.length] == '.');
    return matches ? prefix.length : 0;
}

Opcode reduction_named(String name) {
    String prefix = STRING("llvm.vector.reduce.");
    if (!string_starts_with(name, prefix)) return OP_ERASED;
    for (size_t index = 0; index < COUNT_OF(REDUCTIONS); index++)
        if (match_words(string_drop(name, prefix.length), REDUCTIONS[index].name)) return REDUCTIONS[index].join;
    return OP_ERASED;
}

const char *reduction_name(Opcode join) {
    for (size_t index = 0; index < COUNT_OF(REDUCTIONS); index++)
        if (REDUCTIONS[index].join == join) return REDUCTIONS[index].name;
    UNREACHABLE();
}

Intrinsic intrinsic_named(String name) {
    if (!string_starts_with(name, STRING("llvm."))) return INTRINSIC_NONE;
    String words = string_drop(name, strlen("llvm."));
    if (match_words(words, "dbg")) return INTRINSIC_DEBUG_RECORD;
    if (string_contains(words, STRING(".element.unordered")) || string_contains(words, STRING(".pattern")))
        return INTRINSIC_UNKNOWN;
    for (Opcode opcode = OP_ERASED; opcode < OPCODE_COUNT; opcode++)
        if (opcode_has(opcode, TRAIT_INTRINSIC) && match_words(words, opcode_name(opcode)))
            return INTRINSIC_FIRST_OPCODE + opcode;
    Intrinsic best = INTRINSIC_UNKNOWN;
    size_t best_length = 0;
    for (Intrinsic intrinsic = INTRINSIC_NONE + 1; intrinsic < INTRINSIC_UNKNOWN; intrinsic++) {
        size_t length = match_words(words, INTRINSICS[intrinsic].name);
        if (length <= best_length) continue;
        best = intrinsic;
        best_length = length;
    }
    return best == INTRINSIC_UNKNOWN && reduction_named(name) ? INTRINSIC_FIRST_OPCODE + OP_REDUCE : best;
}

void add_intrinsic_attributes(Intrinsic intrinsic, FunctionAttributes *attributes) {
    if (intrinsic == INTRINSIC_NONE || intrinsic >= INTRINSIC_UNKNOWN) return;
    Effects effects = INTRINSICS[intrinsic].effects;
    attributes->flags |= FUNCTION_NOUNWIND;
    if (effects == STOPS) attributes->flags |= FUNCTION_NORETURN | FUNCTION_COLD;
    if (effects == RESUMES) attributes->flags |= FUNCTION_RETURNS_TWICE;
    if (effects >= RETURNS) attributes->flags |= FUNCTION_WILLRETURN | FUNCTION_NOFREE | FUNCTION_NOSYNC;
    if (effects == PURE) attributes->flags |= FUNCTION_SPECULATABLE;
    if (effects == READS) attributes->memory |= NEVER_WRITES;
    if (effects == ARGUMENTS) attributes->memory |= NEVER_READS_OTHER | NEVER_WRITES_OTHER;
    if (effects == HIDDEN)
        attributes->memory |= NEVER_READS_OTHER | NEVER_WRITES_OTHER | NEVER_READS_ARGUMENTS | NEVER_WRITES_ARGUMENTS;
    if (effects >= FIXED) attributes->memory |= NEVER_READS | NEVER_WRITES;
}
