// Gives declarations of C library functions what the standard promises of them, so that alias analysis can see past
// their calls. A declaration counts only if its pointers are where the standard has them and it allows builtins.
#include <stdlib.h>

#include "opt/ipo/ipo.h"

typedef enum {
    EFFECTS_ANY,
    EFFECTS_ARGUMENTS, // it touches nothing but what its arguments point to, and returns
} Effects;

// A letter for each parameter: r is only read, w is only written and m may be both. A capital says that the result may
// point there, and a dash stands for anything but a pointer.
typedef struct {
    const char *name;
    const char *parameters;
    Effects effects;
} LibraryFunction;

// By name.
static const LibraryFunction LIBRARY[] = {
    {"atof", "r"},
    {"atoi", "r"},
    {"atol", "r"},
    {"bcmp", "rr-", EFFECTS_ARGUMENTS},
    {"fopen", "rr"},
    {"fprintf", "mr"},
    {"fputs", "rm"},
    {"fread", "m--m"},
    {"free", "m"},
    {"frexp", "-w", EFFECTS_ARGUMENTS},
    {"frexpf", "-w", EFFECTS_ARGUMENTS},
    {"fwrite", "r--m"},
    {"memchr", "R--", EFFECTS_ARGUMENTS},
    {"memcmp", "rr-", EFFECTS_ARGUMENTS},
    {"memcpy", "Wr-", EFFECTS_ARGUMENTS},
    {"memmove", "Wr-", EFFECTS_ARGUMENTS},
    {"memset", "W--", EFFECTS_ARGUMENTS},
    {"modf", "-w", EFFECTS_ARGUMENTS},
    {"modff", "-w", EFFECTS_ARGUMENTS},
    {"printf", "r"},
    {"puts", "r"},
    {"snprintf", "w-r"},
    {"sprintf", "wr"},
    {"sscanf", "rr"},
    {"stpcpy", "Wr", EFFECTS_ARGUMENTS},
    {"strcat", "Mr", EFFECTS_ARGUMENTS},
    {"strchr", "R-", EFFECTS_ARGUMENTS},
    {"strcmp", "rr", EFFECTS_ARGUMENTS},
    {"strcpy", "Wr", EFFECTS_ARGUMENTS},
    {"strcspn", "rr", EFFECTS_ARGUMENTS},
    {"strlen", "r", EFFECTS_ARGUMENTS},
    {"strncat", "Mr-", EFFECTS_ARGUMENTS},
    {"strncmp", "rr-", EFFECTS_ARGUMENTS},
    {"strncpy", "Wr-", EFFECTS_ARGUMENTS},
    {"strnlen", "r-", EFFECTS_ARGUMENTS},
    {"strpbrk", "Rr", EFFECTS_ARGUMENTS},
    {"strrchr", "R-", EFFECTS_ARGUMENTS},
    {"strspn", "rr", EFFECTS_ARGUMENTS},
    {"strstr", "Rr", EFFECTS_ARGUMENTS},
    {"strtod", "Rw"},
    {"strtol", "Rw-"},
    {"strtoul", "Rw-"},
};

static int compare_with_entry(const void *name, const void *entry) {
    return strcmp(name, ((const LibraryFunction *)entry)->name);
}

static bool has_prototype(const Signature *signature, const char *letters) {
    if (signature->count != strlen(letters)) return false;
    for (uint32_t position = 0; position < signature->count; position++)
        if (type_is_pointer(signature->parameters[position].type) == (letters[position] == '-')) return false;
    return true;
}

static uint32_t parameter_promises(char letter) {
    uint32_t flags = strchr("rwm", letter) ? PARAMETER_NOCAPTURE : 0;
    return flags | (strchr("rR", letter) ? PARAMETER_NO_WRITE : 0) | (strchr("wW", letter) ? PARAMETER_NO_READ : 0);
}

static void describe(Module *module, Symbol *symbol, const LibraryFunction *entry, Arena *scratch) {
    Signature *signature = copy_signature(scratch, symbol->signature);
    for (uint32_t position = 0; position < signature->count; position++)
        signature->parameters[position].flags |= parameter_promises(entry->parameters[position]);
    if (entry->effects == EFFECTS_ARGUMENTS) {
        signature->attributes.flags |= FUNCTION_NOUNWIND | FUNCTION_WILLRETURN | FUNCTION_NOFREE;
        signature->attributes.memory |=
            (NEVER_READS | NEVER_WRITES) & ~(NEVER_READS_ARGUMENTS | NEVER_WRITES_ARGUMENTS);
        if (!strpbrk(entry->parameters, "wWmM")) signature->attributes.memory |= NEVER_WRITES_ARGUMENTS;
    }
    symbol->signature = interned_data(module, intern_signature(module, signature));
}

static bool forbids_builtins(const Symbol *symbol) {
    return symbol->signature->attributes.flags & (FUNCTION_NOBUILTIN | FUNCTION_NO_BUILTINS);
}

// Once modules are linked a declaration may come from either, so one function that forbids builtins stops all of this.
void describe_library_functions(Module *module, Arena *scratch) {
    FOR_EACH_SYMBOL(symbol, module)
        if (symbol->kind == SYMBOL_FUNCTION && symbol->is_definition && forbids_builtins(symbol)) return;
    FOR_EACH_SYMBOL(symbol, module) {
        if (symbol->kind != SYMBOL_FUNCTION || symbol->is_definition || forbids_builtins(symbol) ||
            !symbol->name.length)
            continue;
        const LibraryFunction *entry =
            bsearch(symbol->name.data, LIBRARY, COUNT_OF(LIBRARY), sizeof *LIBRARY, compare_with_entry);
        if (entry && has_prototype(symbol->signature, entry->parameters)) describe(module, symbol, entry, scratch);
    }
}
