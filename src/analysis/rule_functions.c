// The rare paths of rule_functions.h.
#include "analysis/rule_functions.h"

bool is_wide_literal(const Function *function, const Instruction *constant, int64_t literal) {
    const uint64_t *words = interned_data(function->module, (Interned){constant->extra});
    unsigned width = type_width(constant->type);
    for (unsigned index = 0; index * 64 < width; index++)
        if (words[index] != ((uint64_t)(index ? literal >> 63 : literal) & low_mask(width - index * 64))) return false;
    return true;
}
