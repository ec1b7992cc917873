// Hides the symbols of a whole program, so that the other passes may assume that they see every use.
#include <ctype.h>

#include "opt/ipo/ipo.h"

// libgcc's names end in a machine mode, such as si or df, and most have a count of operands after it.
static bool is_named_like_libgcc(String name) {
    if (!string_starts_with(name, STRING("__")) || memchr(name.data + 2, '_', name.length - 2)) return false;
    if (isdigit((unsigned char)name.data[name.length - 1])) name.length--;
    return name.length > 4 && strchr("qhsdtxb", name.data[name.length - 2]) &&
           strchr("ifc", name.data[name.length - 1]);
}

// These start the names that an ABI or a linker gives to what compiled code calls.
static bool has_runtime_prefix(String name) {
    static const char *const PREFIXES[] = {
        "__aeabi_",       "__atomic_", "__clear_cache", "__cxa_",  "__cyg_profile_", "__dso_handle",
        "__dynamic_cast", "__emutls_", "__gcc_",        "__gnu_",  "__gxx_",         "__mem",
        "__stack_chk_",   "__sync_",   "__tls_",        "__wrap_", "_Unwind_"};
    for (size_t index = 0; index < COUNT_OF(PREFIXES); index++)
        if (string_starts_with(name, string_from(PREFIXES[index]))) return true;
    return false;
}

bool is_runtime_symbol(const Symbol *symbol) {
    static const char *const NAMES[] = {
        "memcpy", "memmove",   "memset", "memcmp",    "bcmp",  "memchr", "strlen", "strcpy", "puts", "putchar",
        "abort",  "raise",     "fmod",   "sqrt",      "fma",   "fmin",   "fmax",   "floor",  "ceil", "trunc",
        "rint",   "nearbyint", "round",  "roundeven", "sin",   "cos",    "tan",    "asin",   "acos", "atan",
        "atan2",  "sinh",      "cosh",   "tanh",      "exp",   "exp2",   "exp10",  "log",    "log2", "log10",
        "pow",    "ldexp",     "lround", "llround",   "lrint", "llrint", "frexp",  "sincos", "modf"};
    if (string_starts_with(symbol->name, STRING("_")))
        return has_runtime_prefix(symbol->name) || is_named_like_libgcc(symbol->name);
    if (symbol->kind == SYMBOL_VARIABLE || !symbol->name.length) return false;
    for (size_t index = 0; index < COUNT_OF(NAMES); index++) {
        if (NAMES[index][0] != symbol->name.data[0]) continue;
        String name = string_from(NAMES[index]);
        if (!string_starts_with(symbol->name, name)) continue;
        String suffix = string_drop(symbol->name, name.length);
        if (!suffix.length || string_is(suffix, "f") || string_is(suffix, "l") || string_is(suffix, "f128"))
            return true;
    }
    return false;
}

void rename_runtime_namesakes(Module *module) {
    FOR_EACH_SYMBOL(symbol, module) {
        if (!symbol_is_local(symbol) || symbol->is_used || !is_runtime_symbol(symbol)) continue;
        rename_symbol(module, symbol, unused_symbol_name(module, &module->arena, symbol->name, symbol->index));
    }
}

void internalize(Module *module, String kept) {
    while (kept.length) {
        Symbol *symbol = find_symbol(module, string_split(&kept, ','));
        if (symbol) symbol->is_used = true;
    }
    FOR_EACH_SYMBOL(symbol, module) {
        if (!symbol->is_definition || symbol->is_used || symbol_is_local(symbol) || is_runtime_symbol(symbol)) continue;
        if (symbol->linkage == LINKAGE_APPENDING || symbol->linkage == LINKAGE_AVAILABLE_EXTERNALLY) continue;
        if (symbol->section.length) continue; // a linker script may keep it, as it does a vector table
        make_symbol_local(symbol);
    }
}
