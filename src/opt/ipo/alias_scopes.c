// Numbers a function's alias scopes, so that each access holds them as two masks. Scopes come from metadata, and from
// the noalias parameters of a function that may be inlined. Each pass is one walk over the values, in the few
// functions that have either.
#include "analysis/alias.h"
#include "analysis/loops.h"
#include "ir/effects.h"
#include "ir/intrinsics.h"
#include "ir/metadata.h"
#include "opt/ipo/ipo.h"

enum { LONGEST_LIST = 64, REPEATED = UINT32_MAX };

static bool has_scopes_to_hold(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    return (opcode == OP_LOAD || opcode == OP_STORE) && block_of(function, value).index &&
           access_is_plain(instruction_of(function, value));
}

typedef struct {
    Function *function;
    IntegerMap numbers; // by scope: its bit's position plus 1, or REPEATED
} Numbering;

// The bit of a scope, or 0 if it has none. A scope gets one from the first access that is in it.
static uint32_t scope_bit(Numbering *numbering, Metadata scope, bool may_be_new) {
    Symbol *symbol = numbering->function->symbol;
    if (!scope.index) return 0;
    uint32_t *number = integer_map_slot(numbering->function->scratch, &numbering->numbers, scope.index);
    if (!*number && may_be_new && symbol->scope_count < MOST_SCOPES) *number = ++symbol->scope_count;
    return *number && *number != REPEATED ? 1U << (*number - 1) : 0;
}

// An access that is in several scopes of one domain is apart only from what is outside them all, which masks cannot
// say.
static bool is_alone_in_domain(const Module *module, Metadata list, uint32_t position) {
    Metadata domain = metadata_operand(module, metadata_operand(module, list, position), 1);
    for (uint32_t other = 0; other < metadata_count(module, list); other++)
        if (other != position && SAME(metadata_operand(module, metadata_operand(module, list, other), 1), domain))
            return false;
    return true;
}

static uint32_t mask_of_list(Numbering *numbering, Metadata list, bool is_inside) {
    const Module *module = numbering->function->module;
    uint32_t count = metadata_count(module, list), mask = 0;
    for (uint32_t position = 0; position < count && count <= LONGEST_LIST; position++)
        if (!is_inside || is_alone_in_domain(module, list, position))
            mask |= scope_bit(numbering, metadata_operand(module, list, position), is_inside);
    return mask;
}

// A scope that is declared in a loop holds within each pass, and not between them.
static void take_declaration(Numbering *numbering, Value call) {
    Function *function = numbering->function;
    const Module *module = function->module;
    Metadata list = {instruction_of(function, call_argument(function, call, 0))->extra};
    if (may_repeat(loops_of(function), block_of(function, call)))
        for (uint32_t position = 0; position < metadata_count(module, list); position++) {
            Metadata scope = canonical_metadata(function->module, metadata_operand(module, list, position));
            if (scope.index) *integer_map_slot(function->scratch, &numbering->numbers, scope.index) = REPEATED;
        }
    erase_instruction(function, call);
}

bool import_alias_scopes(Function *function) {
    Numbering numbering = {function};
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (opcode_of(function, value) == OP_CALL && called_intrinsic(function, value) == INTRINSIC_NOALIAS_SCOPE_DECL)
            take_declaration(&numbering, value);
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (has_scopes_to_hold(function, value))
            mask_of_list(&numbering, annotations_of(function, value).alias_scope, true);
    for (Value value = {1}; value.index < function->value_count; value.index++) {
        Annotations annotations = annotations_of(function, value);
        if (!annotations.alias_scope.index && !annotations.noalias.index) continue;
        if (has_scopes_to_hold(function, value))
            annotations.scopes = (Scopes){mask_of_list(&numbering, annotations.alias_scope, true),
                                          mask_of_list(&numbering, annotations.noalias, false)};
        annotations.alias_scope = annotations.noalias = NO_METADATA;
        set_annotations(function, value, annotations);
    }
    return true;
}

static Scopes scopes_by_arguments(Aliasing *aliasing, const ValueVector *arguments, Value access) {
    const Function *function = aliasing->function;
    Location accessed = location_at(aliasing, operand(function, access, 0), UNKNOWN_SIZE);
    Scopes scopes = {0};
    if (opcode_of(function, accessed.object) == OP_ALLOCA) return scopes;
    for (uint32_t index = 0; index < arguments->count; index++) {
        Location reached = location_at(aliasing, arguments->items[index], UNKNOWN_SIZE);
        uint32_t bit = 1U << (function->symbol->scope_count + index);
        if (SAME(accessed.object, reached.object))
            scopes.inside |= bit;
        else if (!may_alias(aliasing, &accessed, &reached))
            scopes.outside |= bit;
    }
    return scopes;
}

bool scope_arguments(Function *function) {
    Symbol *symbol = function->symbol;
    ValueVector arguments = {0};
    for (uint32_t position = 0; position < function->argument_count; position++)
        if ((symbol->signature->parameters[position].flags & PARAMETER_NOALIAS) &&
            symbol->scope_count + arguments.count < MOST_SCOPES)
            vector_push(function->scratch, &arguments, argument_value(position));
    // Straight-line code has already had what the promise can give, and would use up the caller's scopes.
    if (!arguments.count || !loops_of(function)->all.count) return false;
    Aliasing aliasing = {function};
    for (Value value = {1}; value.index < function->value_count; value.index++) {
        if (!has_scopes_to_hold(function, value)) continue;
        Scopes scopes = scopes_by_arguments(&aliasing, &arguments, value);
        if (!scopes.inside && !scopes.outside) continue;
        Annotations annotations = annotations_of(function, value);
        annotations.scopes.inside |= scopes.inside;
        annotations.scopes.outside |= scopes.outside;
        set_annotations(function, value, annotations);
    }
    symbol->scope_count += arguments.count;
    return true;
}
